"""Print the table of docs/staff.md: how long each of the staff's pages takes in a whole term."""

import os
import platform
import re
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click
import requests

from benchmarks import SCRIPTS
from mlcourse.sandbox.support import ONE_THREAD

os.environ.update(ONE_THREAD)

from benchmarks.measure import row, verdict  # noqa: E402
from benchmarks.whole_term import MODELS, enlarge, in_order, make_models  # noqa: E402
from mlcourse.course.folder import Course  # noqa: E402

REPEATS, PATIENCE = 9, 600
MOST_SECONDS, MOST_GROWTH = 0.3, 10
FIRST = "The first page after a start"
_ONE_MARK = """UPDATE grade SET extra_credit = coalesce(extra_credit, 0) + ?
    WHERE id = (SELECT id FROM grade WHERE NOT needs_manual_grade LIMIT 1 OFFSET ?)"""


@contextmanager
def staff_session(folder: Path) -> Iterator[tuple[requests.Session, str]]:
    """Signed in to a new server, whose address comes with it."""
    with (folder / "serve.log").open("w") as log:
        command = [SCRIPTS / "mlcourse", "serve", "--port", "0"]
        server = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True
        )
    try:
        link = next(filter(None, (re.search(r"(\S+)/sign-in#(\S+)", one) for one in server.stdout)))
        with requests.Session() as browser:
            browser.trust_env = False
            form = browser.get(f"{link[1]}/sign-in").text
            fields = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', form))
            browser.post(f"{link[1]}/sign-in", fields | {"token": link[2]}, allow_redirects=False)
            yield browser, link[1]
    finally:
        server.kill()
        server.wait()


def page_times(folder: Path) -> dict[str, list[float]]:
    """A mark changes before each request, as it does while markers are at work."""
    *_, published, marking, still_open = in_order(Course.open(folder))
    pages = {
        "Course": "/staff",
        "Assignment, open": f"/staff/assignments/{still_open}",
        "Assignment, being marked": f"/staff/assignments/{marking}",
        "Assignment, published": f"/staff/assignments/{published}",
        "Students": "/staff/students",
        "Student": f"/staff/students/{max(MODELS)}",
        "Grades": "/staff/grades",
        "Marking": "/marking",
        "Settings": "/staff/settings",
    }
    times: dict[str, list[float]] = {FIRST: [], **{label: [] for label in pages}}
    with staff_session(folder) as (browser, url):

        def seconds(path: str) -> float:
            start = time.perf_counter()
            reply = browser.get(url + path, timeout=PATIENCE)
            if not reply.ok or "out of date: cannot" in reply.text:
                raise SystemExit(f"{path} gave {reply.status_code}: {reply.text[-2000:]}")
            return time.perf_counter() - start

        times[FIRST].append(seconds("/staff"))
        for path in pages.values():
            seconds(path)
        for turn in range(REPEATS):
            for number, (label, path) in enumerate(pages.items(), turn * len(pages)):
                book = sqlite3.connect(folder / "gradebook.db", timeout=PATIENCE)
                with closing(book), book:
                    book.execute(_ONE_MARK, (0.5, 31 * number))
                times[label].append(seconds(path))
    return times


@click.command()
@click.option("--size", default=300, show_default=True, help="Students, and then ten times that.")
def main(size: int) -> None:
    click.echo(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n"
    )
    found = []
    with tempfile.TemporaryDirectory(prefix="mlcourse-bench-") as name:
        make_models(models := Path(name, "models"))
        for students in (size, 10 * size):
            shutil.copytree(models, folder := Path(name, str(students)))
            enlarge(folder, students)
            found.append(page_times(folder))
    row(
        "Page",
        *(f"{n:,} students, {kind}" for n in (size, 10 * size) for kind in ("median", "slowest")),
    )
    row(":--", *["--:"] * 4)
    for label in found[0]:
        row(label, *(f"{f(one[label]):.2f}" for one in found for f in (statistics.median, max)))
    small, large = (
        {label: statistics.median(times) for label, times in one.items() if label != FIRST}
        for one in found
    )
    growth = max(large[label] / small[label] for label in small)
    click.echo()
    click.echo(
        verdict(f"The slowest page at {size}, median", max(small.values()), MOST_SECONDS, " s")
    )
    click.echo(verdict("The most that a page grows with ten times the class", growth, MOST_GROWTH))


if __name__ == "__main__":
    main()
