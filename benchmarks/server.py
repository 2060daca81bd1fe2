"""Print the tables of docs/server.md: the wait for feedback, a rush of attempts, and kills."""

import csv
import os
import platform
import random
import re
import sqlite3
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click
import psutil
import requests

from benchmarks import ASSIGNMENT, SCRIPTS
from mlcourse.course.limits import MB
from mlcourse.sandbox.support import ONE_THREAD

os.environ.update(ONE_THREAD)

from benchmarks import peers  # noqa: E402
from benchmarks.measure import row, timed, verdict  # noqa: E402
from benchmarks.workload import findings, make_class, submitted, synthetic_class  # noqa: E402

PATIENCE = 600
# submitted/ follows the receipts within this time.
FILING_SECONDS = 3


@dataclass
class Receipt:
    student: str
    reply: dict
    seconds: float


class Server:
    """On a course of its own, whose students have written their notebooks but not sent them."""

    def __init__(self, folder: Path, size: int) -> None:
        # The server refuses a notebook with no answers.
        answered = [pair for pair in synthetic_class(2 * size).items() if pair[1]]
        make_class(folder, students := dict(answered[:size]))
        self.folder, self.url = folder, ""
        self.work = {student: submitted(folder, student).read_bytes() for student in students}
        (folder / "submitted").rename(folder / "written")
        (folder / "roster.csv").write_text("\n".join(["id", *students]))
        timed(folder, ["mlcourse", "roster", "roster.csv"])
        timed(folder, ["mlcourse", "schedule", ASSIGNMENT, "--due", "2999-01-01 09:00 UTC"])
        timed(folder, ["mlcourse", "links", "--to", "links.csv"])
        with (folder / "links.csv").open() as file:
            self.tokens = {row["student_id"]: row["token"] for row in csv.DictReader(file)}

    def start(self) -> None:
        command = [SCRIPTS / "mlcourse", "serve", "--port", self.url.rpartition(":")[2] or "0"]
        with (self.folder / "serve.log").open("a") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, stdout=subprocess.PIPE, stderr=log, text=True
            )
        self.url = re.search(r"http\S+\d", self.process.stdout.readline())[0]

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def stored(self) -> int:
        return len(list(self.folder.glob("attempts/*/*/server-*")))

    def judged(self) -> int:
        with closing(sqlite3.connect(self.folder / "gradebook.db")) as database:
            query = "SELECT count(*) FROM mlcourse_attempt_result WHERE is_practice"
            return database.execute(query).fetchone()[0]

    def memory_mb(self) -> float:
        first = psutil.Process(self.process.pid)
        return sum(one.memory_full_info().pss for one in [first, *first.children(True)]) / MB

    def call(self, method: str, path: str, student: str, body: bytes | None = None) -> dict:
        headers = {"Authorization": f"Bearer {self.tokens[student]}"}
        with requests.Session() as session:
            session.trust_env = False
            reply = session.request(method, self.url + path, None, body, headers, timeout=PATIENCE)
        if not reply.ok:
            raise SystemExit(f"{method} {path} gave {reply.status_code}: {reply.text}")
        return reply.json()

    def hand_in(self, student: str) -> Receipt:
        """While the server is down, the student keeps trying."""
        path, start = f"/api/assignments/{ASSIGNMENT}/attempts", time.perf_counter()
        while time.perf_counter() < start + PATIENCE:
            try:
                reply = self.call("POST", path, student, self.work[student])
                return Receipt(student, reply, time.perf_counter() - start)
            except requests.RequestException:
                time.sleep(0.5)
        raise SystemExit("the server did not come back")

    def result(self, receipt: Receipt, pause: float = 0.25) -> dict:
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            found = self.call("GET", receipt.reply["url"], receipt.student)
            if found["status"] not in ("queued", "grading"):
                return found
            time.sleep(pause)
        raise SystemExit("an attempt was never judged")

    def seconds_to_feedback(self, student: str) -> float:
        with requests.Session() as browser:
            browser.trust_env = False
            form = browser.get(f"{self.url}/sign-in").text
            csrf = re.search(r'name="csrf_token" value="(.*?)"', form)[1]
            browser.post(f"{self.url}/sign-in", {"csrf_token": csrf, "token": self.tokens[student]})
            start = time.perf_counter()
            page = browser.get(self.url + self.result(self.hand_in(student), 0.03)["page"]).text
            seconds = time.perf_counter() - start
        if "Practice score of" not in page:
            raise SystemExit("the page holds no feedback")
        return seconds

    def rush(self, seconds: float, beside: Callable[[], None] = lambda: None) -> list[Receipt]:
        """Every student hands in once, at a random moment, whether or not others have replies."""
        rng, start = random.Random(1), time.monotonic()

        def at_their_moment(student: str, moment: float) -> Receipt:
            time.sleep(max(0, start + moment - time.monotonic()))
            return self.hand_in(student)

        moments = sorted(rng.uniform(0, seconds) for _ in self.work)
        (other := threading.Thread(target=beside)).start()
        with ThreadPoolExecutor(len(moments)) as students:
            receipts = list(students.map(at_their_moment, self.work, moments))
        other.join()
        return receipts

    def lost(self, receipts: list[Receipt]) -> int:
        """Those not judged, or not whole in submitted/ with the time on their receipt."""
        found = [(one, self.result(one)) for one in receipts]
        time.sleep(FILING_SECONDS)

        def is_whole(receipt: Receipt, result: dict) -> bool:
            path, received = submitted(self.folder, receipt.student), receipt.reply["received"]
            stamp = path.with_name("timestamp.txt")
            return (
                (result["status"], result["received"]) == ("graded", received)
                and stamp.exists()
                and stamp.read_text() == f"{received[:-1].replace('T', ' ')} UTC"
                and path.read_bytes() == self.work[receipt.student]
            )

        return sum(not is_whole(*pair) for pair in found)


def percentile(values: list[float], which: int) -> float:
    return statistics.quantiles(values, n=100, method="inclusive")[which - 1]


@click.command()
@click.option("--size", default=300, show_default=True, help="Students, who hand in within 60 s.")
@click.option("--sample", default=10, show_default=True, help="Submissions for stock nbgrader.")
@click.option("--kills", default=10, show_default=True)
def main(size: int, sample: int, kills: int) -> None:
    click.echo(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n"
    )
    with tempfile.TemporaryDirectory(prefix="mlcourse-bench-") as name:
        folder = Path(name)
        run, _ = peers.stock_nbgrader(folder / "stock", synthetic_class(sample), 1)
        stock, server = run.seconds / sample, Server(folder / "rush", size)
        server.start()
        try:
            cold, *warm = map(server.seconds_to_feedback, list(server.work)[: 4 * sample + 1])
            start = time.monotonic()
            receipts = server.rush(60)
            lost = server.lost(receipts)
            drained, memory = time.monotonic() - start - FILING_SECONDS, server.memory_mb()
        finally:
            server.kill()

        server, busy, rng = Server(folder / "kills", size), [], random.Random(2)

        def kill_and_restart(times: int) -> None:
            for _ in range(times):
                time.sleep(rng.uniform(0.1, 16))
                server.kill()
                busy.append(f"{server.judged()} of {server.stored()}")
                server.start()

        server.start()
        try:
            # Spread over two rushes, so that the judges have time to be at work when a kill comes.
            survivors, lost_to_kills = [], 0
            for times in (kills // 2, kills - kills // 2):
                survivors += (latest := server.rush(60, partial(kill_and_restart, times)))
                lost_to_kills += server.lost(latest)
            unanswered = server.stored() - len(survivors)
            timed(server.folder, ["mlcourse", "grade"])
        finally:
            server.kill()
        graded = len(findings(server.folder))

    waits = [receipt.seconds for receipt in receipts]
    row("Measure", "Seconds")
    row(":--", "--:")
    for label, seconds in {
        "Stock nbgrader, for one submission": stock,
        "Upload to feedback page, the first after a start": cold,
        f"The same once warm, median of {len(warm)}": statistics.median(warm),
        "The same, slowest": max(warm),
        f"Receipt with {size} attempts in a minute, median": statistics.median(waits),
        "The same, slowest ": max(waits),
        "From the start of that minute until all are judged": drained,
    }.items():
        row(label.strip(), f"{seconds:.3g}")
    click.echo(f"\nThe server and its judges then held {memory:.0f} MB.")
    click.echo(f"Attempts judged at each kill, of those stored: {', '.join(busy)}.")
    click.echo(f"Stored, but killed before the receipt was sent: {unanswered}.\n")
    verdicts = [
        verdict("Warm feedback over stock's, 95th percentile", percentile(warm, 95) / stock, 0.25),
        verdict("Receipt in the rush, 95th percentile", percentile(waits, 95), 1, " s"),
        verdict(f"Receipted attempts lost in the rush, of {len(receipts)}", lost, 0),
        verdict(f"Those lost to {len(busy)} kills, of {len(survivors)}", lost_to_kills, 0),
        verdict("Students whom `mlcourse grade` then found", graded, size, least=True),
    ]
    click.echo("\n".join(verdicts))


main()
