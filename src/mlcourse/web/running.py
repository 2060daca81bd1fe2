"""Start the server's parts, listen, and stop them again."""

import secrets
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import filelock

from mlcourse.actions.grading import judge_setup, spare_judges
from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.judging.judges.local import Judges, LocalJudges, usable_cores
from mlcourse.web.app import make_app
from mlcourse.web.context import Parts
from mlcourse.web.deployment.address import IDENTITY_PREFIX
from mlcourse.web.final_grades import FinalGrades
from mlcourse.web.http_server import http_server
from mlcourse.web.jobs.backups import back_up_if_due
from mlcourse.web.lti.passback import Passback
from mlcourse.web.lti.tool import Tool
from mlcourse.web.receiving import Receiver
from mlcourse.web.served_course import ServedCourse
from mlcourse.web.state import ADDRESS, IDENTITY, LOCK, state_file
from mlcourse.web.watching import log

# A chore is done this often, or sooner if that takes less than this share of a core.
CHORE_SECONDS, CHORE_SHARE = 1, 0.2


def serve(
    root: Path, host: str, port: int, scheduler: str, on_ready: Callable[[ServedCourse, str], None]
) -> None:
    """Until it is interrupted. `on_ready` is given the address at which it listens."""
    served = ServedCourse(root)
    try:
        # `mlcourse doctor` takes it for a moment.
        only_server = filelock.FileLock(state_file(served.course, LOCK)).acquire(timeout=0.5)
    except filelock.Timeout:
        raise CourseError("this course is being served already; stop that server first") from None
    with only_server, _listen(host, port) as listening:
        _run(served, listening, scheduler, on_ready)


def _run(
    served: ServedCourse,
    listening: socket.socket,
    scheduler: str,
    on_ready: Callable[[ServedCourse, str], None],
) -> None:
    new_judge, lanes = _judges(served, scheduler)
    receiver = Receiver(served, new_judge, lanes)
    idle_judges = partial(spare_judges, served.course, scheduler, lanes)
    grades, tool = FinalGrades(served), Tool(served)
    passback = Passback(served, grades, tool)
    server = Parts(served, receiver, grades, tool, passback)
    scheme = "https" if served.settings.url.startswith("https:") else "http"
    web = http_server(make_app(server), listening, server.arrivals, scheme)
    host, port = listening.getsockname()[:2]
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}"
    write_atomically(state_file(served.course, ADDRESS), address)
    write_atomically(state_file(served.course, IDENTITY), IDENTITY_PREFIX + secrets.token_hex(16))
    stopping = threading.Event()
    # No student may be shown a score of tests that changed while the server was stopped.
    receiver.load_tests()
    receiver.pool.start()
    for chore in (
        (receiver.save, receiver.has_news),
        (grades.record.keep_up, threading.Event()),
        (partial(receiver.grader.run_once, grades.record, idle_judges), receiver.grader.has_news),
        (partial(back_up_if_due, served, server.jobs), threading.Event()),
        (partial(server.jobs.run_once, scheduler), server.jobs.has_news),
        (passback.run_once, passback.has_news),
        (partial(server.checks.run_if_due, served), server.checks.wanted),
    ):
        threading.Thread(target=_repeat, args=(*chore, stopping), daemon=True).start()
    # waitress takes this, like Ctrl-C, as the sign to finish its requests and return.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        on_ready(served, address)
        web.run()
    finally:
        stopping.set()
        receiver.pool.close()
        receiver.grader.close()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise CourseError(f"cannot listen on {host}, port {port}: {cause}") from error


def _judges(served: ServedCourse, scheduler: str) -> tuple[Callable[[], Judges], int]:
    """How to make one, and how many work at once. With one alone, a hang would stop everybody."""
    jobs = served.course.settings.jobs
    if not scheduler:
        return lambda: LocalJudges(judge_setup(served.course, True), 1), max(
            2, jobs or usable_cores()
        )
    from mlcourse.judging.judges.cluster import ClusterJudges

    new_judge = partial(ClusterJudges, scheduler, judge_setup(served.course, True))
    with closing(new_judge()) as cluster:
        return new_judge, max(2, jobs or cluster.threads())


def _repeat(chore: Callable[[], None], wanted: threading.Event, stopping: threading.Event) -> None:
    """It is done sooner if it is `wanted`."""
    last, used = "", 0.0
    while not stopping.wait(min(used / CHORE_SHARE, CHORE_SECONDS) if wanted.is_set() else used):
        wanted.wait(max(CHORE_SECONDS, used / CHORE_SHARE))
        wanted.clear()
        start = time.thread_time()
        try:
            chore()
        except Exception as error:
            if str(error) != last:
                log.warning("%s", error, exc_info=not isinstance(error, CourseError | OSError))
            last = str(error)
        used = time.thread_time() - start
