"""Judges on a Dask cluster. Each task calls the same judge process as local grading does."""

import atexit
import pickle
import shutil
import tempfile
import threading
import traceback
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.judges.faults import GraderFault
from mlcourse.judging.judges.local import JudgeProcess, Setup
from mlcourse.judging.judges.second_judgement import Graded, Job, with_second_judgements
from mlcourse.judging.provenance import digest_of, grading_files, versions
from mlcourse.judging.results import GradedSubmission
from mlcourse.sandbox.scratch import write_files

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 60
TASKS_PER_THREAD = 4

# What a worker's thread keeps, by `in_idle_time`, so that such work leaves the other judge warm.
_kept = {False: threading.local(), True: threading.local()}


@dataclass(frozen=True)
class WorkerInput:
    """All that a worker needs, so that it needs no disk in common with us."""

    assignment: Assignment
    code: dict[str, bytes]
    versions: dict[str, str]
    preload: tuple[str, ...]
    in_idle_time: bool


def grade_on_worker(inputs: WorkerInput, pickled: bytes) -> GradedSubmission | GraderFault:
    """Grade one submission. It comes pickled, or Dask would search all its cells for tasks."""
    if differing := [name for name, v in inputs.versions.items() if versions().get(name) != v]:
        name = differing[0]
        raise CourseError(f"it has {name} {versions().get(name)}, not {inputs.versions[name]}")
    kept = _kept[inputs.in_idle_time]
    previous = getattr(kept, "inputs", None)
    if previous is not inputs and previous != inputs:
        _prepare(kept, inputs)
    kept.judge.send(kept.assignment, pickle.loads(pickled))
    return kept.judge.receive()


def _prepare(kept: threading.local, inputs: WorkerInput) -> None:
    """A worker started in a course folder uses that copy of the tests; any other gets ours."""
    kept.inputs = None
    if judge := getattr(kept, "judge", None):
        judge.close()
    name, root = inputs.assignment.name, Path.cwd()
    if not (root / "grader_tests").is_dir():
        root = Path(tempfile.mkdtemp(prefix="mlcourse-tests-"))
        atexit.register(shutil.rmtree, root, ignore_errors=True)
        write_files(inputs.code, root)
    if digest_of(grading_files(root, name)) != inputs.assignment.code_digest:
        raise CourseError(f"its folder holds another version of the tests of {name}")
    kept.judge = JudgeProcess(Setup(sandbox=True, private=(root,), preload=inputs.preload))
    kept.assignment, kept.inputs = replace(inputs.assignment, root=root), inputs


class ClusterJudges:
    """`in_idle_time`, they take half the threads, and their tasks go behind all others."""

    def __init__(self, address: str, setup: Setup, in_idle_time: bool = False) -> None:
        if not setup.sandbox:
            raise CourseError("Dask workers always confine student code; drop --no-sandbox")
        try:
            from distributed import Client
        except ImportError as error:
            raise CourseError(
                '--scheduler needs Dask: install this project with ".[dask]"'
            ) from error
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise CourseError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        self._address, self._setup, self._in_idle_time = address, setup, in_idle_time

    def grade(self, assignment: Assignment, jobs: Iterable[Job]) -> Graded:
        on_all, on_half = (partial(self._grade, assignment, n) for n in (TASKS_PER_THREAD, 0.5))
        return with_second_judgements(jobs, on_half if self._in_idle_time else on_all, on_half)

    def _grade(self, assignment: Assignment, per_thread: float, jobs: Iterable[Job]) -> Graded:
        from distributed import KilledWorker

        code = grading_files(assignment.root, assignment.name)
        contents = WorkerInput(
            assignment, code, versions(), self._setup.preload, self._in_idle_time
        )
        submit = partial(self._client.submit, pure=False, priority=-int(self._in_idle_time))
        pending = iter(jobs)
        running: dict[Any, Any] = {}
        try:
            # As a task it is sent once, and Dask can restore it after a worker's death.
            inputs = submit(pickle.loads, pickle.dumps(contents))
            window = max(1, int(per_thread * self.threads()))
            while True:
                for tag, submission in islice(pending, window - len(running)):
                    running[submit(grade_on_worker, inputs, pickle.dumps(submission))] = tag
                if not running:
                    return
                for task in self._finished(running):
                    try:
                        reply = task.result()
                    except KilledWorker:
                        reply = GraderFault("several Dask workers died", traceback.format_exc())
                    yield running.pop(task), self._setup.result(assignment, reply)
        except CourseError as error:
            raise CourseError(f"the cluster at {self._address} will not grade: {error}") from error
        except Exception as error:
            cause = f"{type(error).__name__}: {str(error).splitlines()[0] if str(error) else ''}"
            fault = GraderFault(
                f"the cluster at {self._address} failed ({cause})", traceback.format_exc()
            )
            logged = fault.logged(assignment.name, self._setup.logs)
            raise CourseError(f"{logged}; grade again") from error

    def threads(self) -> int:
        try:
            self._client.wait_for_workers(1, timeout=WORKERLESS_SECONDS)
        except TimeoutError as error:
            raise CourseError(f"it has had no workers for {WORKERLESS_SECONDS} s") from error
        return max(1, sum(self._client.nthreads().values()))

    def _finished(self, running: Iterable[Any]) -> set[Any]:
        from distributed import wait

        while True:
            try:
                return wait(list(running), timeout=5, return_when="FIRST_COMPLETED").done
            except TimeoutError:
                self.threads()

    def close(self) -> None:
        self._client.close()
