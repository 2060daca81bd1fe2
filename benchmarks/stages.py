"""Where a judge's time goes: run one in this process, on one core, and time its stages."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.floor import Floor
from benchmarks.measure import on_cores
from benchmarks.workload import Class
from mlcourse.actions.grading import judge_setup
from mlcourse.course.folder import Course
from mlcourse.judging import exercise_marks, judge, judged_answers, notebook_run, submission_run
from mlcourse.judging.judges.unread import Unread
from mlcourse.judging.repair.folder import list_folder
from mlcourse.judging.student_session import StudentSession
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.released import load_released
from mlcourse.sandbox.zygote_client import ZygoteClient
from mlcourse.sandbox.zygotes import Zygotes

FLOOR, REST = "the floor", "digests and the graded notebook"
_STAGES: list[tuple[Any, str, str | Callable[..., str]]] = [
    (Unread, "read", "reading and repairing"),
    (submission_run, "align", "reading and repairing"),
    (ZygoteClient, "spawn", "forking, confining and ending"),
    (ZygoteClient, "end", "forking, confining and ending"),
    (StudentSession, "_run", "running cells"),
    (StudentSession, "ask", lambda session, exercise, *_: _asking(exercise.kind)),
    (judged_answers, "_judge", "comparing"),
    (exercise_marks, "mark_exercise", "hints"),
    (
        notebook_run.NotebookRun,
        "_gather_for_feedback",
        "the second process, for examples and outputs",
    ),
]


def _asking(kind: str) -> str:
    return f"calling {'derivations' if kind == 'derivation' else 'functions'}"


class _Clock:
    """A stage within another counts towards the outer one."""

    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()
        self._is_running = False

    def timing(self, function: Any, stage: str | Callable[..., str]) -> Any:
        def timed(*args: Any) -> Any:
            if self._is_running:
                return function(*args)
            self._is_running, start = True, time.perf_counter()
            try:
                return function(*args)
            finally:
                name = stage if isinstance(stage, str) else stage(*args)
                self.seconds[name] += time.perf_counter() - start
                self._is_running = False

        return timed


def stage_seconds(folder: Path, assignment: str, students: Class) -> dict[str, float]:
    """For each submission, with its floor, which is timed right after it."""
    course, clock, floor = Course.open(folder), _Clock(), Floor(assignment)
    with open_gradebook(course) as gradebook:
        released = load_released(course, gradebook, assignment)
    setup, keys = judge_setup(course, sandbox=True), judge.make_keys(released)

    def grade(student: str) -> float:
        unread = Unread(list_folder(course.path("submitted", assignment, student)))
        start = time.perf_counter()
        judge.grade_submission(released, keys, unread.read(released), zygotes, is_final=False)
        return time.perf_counter() - start

    with on_cores(1), ExitStack() as stack:
        zygotes = Zygotes(setup.sandbox, setup.private, setup.preload)
        stack.enter_context(closing(zygotes))
        grade(next(iter(students)))  # It waits for the zygote to start.
        for owner, name, stage in _STAGES:
            stack.enter_context(
                patch.object(owner, name, clock.timing(getattr(owner, name), stage))
            )
        pairs = [(grade(student), floor.seconds(answers)) for student, answers in students.items()]
    whole, least = map(sum, zip(*pairs, strict=True))
    found = {**dict(clock.seconds.most_common()), REST: whole - clock.seconds.total(), FLOOR: least}
    return {stage: seconds / len(students) for stage, seconds in found.items()}
