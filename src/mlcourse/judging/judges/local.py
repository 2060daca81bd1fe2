"""Judge processes on this machine. Each imports the course afresh, so none can be stale."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Protocol

from mlcourse.course.errors import CourseError
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.judges.faults import GraderFault
from mlcourse.judging.judges.second_judgement import Final, Graded, Job, with_second_judgements
from mlcourse.judging.judges.unread import Unread
from mlcourse.judging.repair.locate import Submission
from mlcourse.judging.results import GradedSubmission
from mlcourse.judging.ungraded import our_fault
from mlcourse.sandbox.support import ONE_THREAD, import_path, require_support, start_python

# A judge takes about as long to start as to grade this many.
SUBMISSIONS_PER_JUDGE = 4
EXIT_SECONDS = 5


class Judges(Protocol):
    def grade(self, assignment: Assignment, jobs: Iterable[Job]) -> Graded:
        """Yield each job's tag with its result, in the order of finishing."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Setup:
    """How judges are started. `private` are the paths that student code must not read.

    `logs` is the folder for the tracebacks of faults. To save memory, a judge can keep
    `one_zygote` at a time.
    """

    sandbox: bool
    private: tuple[Path, ...]
    preload: tuple[str, ...]
    logs: Path | None = None
    one_zygote: bool = False

    def result(
        self, assignment: Assignment, reply: GradedSubmission | GraderFault
    ) -> GradedSubmission:
        if isinstance(reply, GraderFault):
            return our_fault(assignment.templates, reply.logged(assignment.name, self.logs))
        return reply


class JudgeProcess:
    """Starts when first used, and again after a fault."""

    def __init__(self, setup: Setup) -> None:
        require_support(setup.sandbox)
        self.setup = setup
        self._process: subprocess.Popen[bytes] | None = None
        self._assignment: Assignment | None = None

    def start(self) -> None:
        if self._process:
            return
        self._errors = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        arguments = "-Xfaulthandler", "-m", "mlcourse.judging.judges.judge_main"
        environment = {**os.environ, **ONE_THREAD, **import_path()}
        self._process, self.connection = start_python(arguments, environment, stderr=self._errors)
        setup = self.setup
        self.connection.send((setup.sandbox, setup.private, setup.preload, setup.one_zygote))

    def send(self, assignment: Assignment, submission: Submission | Unread | Final) -> None:
        self.start()
        news = None if assignment is self._assignment else assignment
        self._assignment = assignment
        # If the judge has died, `receive` says so.
        with contextlib.suppress(OSError):
            self.connection.send((news, submission))

    def receive(self) -> GradedSubmission | GraderFault:
        try:
            reply = self.connection.recv()
        except (EOFError, OSError):
            reply = self._last_words()
        if not isinstance(reply, GradedSubmission):
            self.close()
        if isinstance(reply, CourseError):
            raise reply
        return reply

    def _last_words(self) -> GraderFault:
        assert self._process
        # Python closes the connection before it has ended, and its own status is the telling one.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(EXIT_SECONDS)
        status = self._process.returncode or 0
        ending = f"by signal {-status}" if status < 0 else f"with status {status}"
        self._errors.seek(0)
        details = f"It ended {ending}, having printed:\n{self._errors.read()}"
        return GraderFault("the judge's process ended unexpectedly", details)

    def close(self) -> None:
        if self._process:
            self.connection.close()
            self._process.kill()
            self._process.wait()
            self._errors.close()
        self._process = self._assignment = None


class LocalJudges:
    def __init__(self, setup: Setup, count: int) -> None:
        self._judges = [JudgeProcess(setup) for _ in range(count)]

    def grade(self, assignment: Assignment, jobs: Iterable[Job]) -> Graded:
        few = self._judges[: max(1, usable_cores() // 2)]
        on_all, on_few = (partial(self._grade, j, assignment) for j in (self._judges, few))
        return with_second_judgements(jobs, on_all, on_few)

    def _grade(
        self, judges: list[JudgeProcess], assignment: Assignment, jobs: Iterable[Job]
    ) -> Graded:
        for judge in judges:
            judge.start()
        pending = iter(jobs)
        busy: dict[Connection, tuple[JudgeProcess, Any]] = {}

        def keep_busy(judge: JudgeProcess) -> None:
            if job := next(pending, None):
                judge.send(assignment, job[1])
                busy[judge.connection] = judge, job[0]

        try:
            for judge in judges:
                keep_busy(judge)
            while busy:
                ready = wait(list(busy))
                for connection in [c for c in busy if c in ready]:
                    judge, tag = busy.pop(connection)
                    graded = judge.setup.result(assignment, judge.receive())
                    keep_busy(judge)
                    yield tag, graded
        finally:
            # Their answers would otherwise be taken for the next assignment's.
            for judge, _ in busy.values():
                judge.close()

    def close(self) -> None:
        for judge in self._judges:
            judge.close()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
