"""Make an attempt of work, whichever way it came."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course
from mlcourse.course.notebooks import Notebook
from mlcourse.course.times import format_moment
from mlcourse.judging.repair import Unreadable
from mlcourse.judging.repair.align import align
from mlcourse.judging.repair.folder import list_folder
from mlcourse.judging.repair.locate import (
    TIMESTAMP,
    NotHandedIn,
    NotRead,
    Submission,
    read_submission,
)
from mlcourse.records.attempts import Attempt, Route, copy_files, receipts, staging, store
from mlcourse.records.blank import has_no_answers
from mlcourse.records.results import Result
from mlcourse.records.standing import Standing
from mlcourse.reports.rendering import duration

HOUR = timedelta(hours=1)


class Closed(CourseError):
    pass


class NotGradable(CourseError):
    pass


class LimitReached(CourseError):
    """`wait` is in seconds, if waiting helps."""

    def __init__(self, message: str, wait: int | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class AttemptsLeft(NamedTuple):
    """`number` is None where there is no limit. `wait` is in seconds."""

    number: int | None
    wait: int


def add_attempt(
    course: Course,
    attempt: Attempt,
    templates: Mapping[str, Notebook],
    fill: Callable[[Path], None],
) -> Attempt:
    """`fill` writes its files into a folder. The attempt gets its row from `filing.settle`."""
    with staging(course, attempt.assignment, attempt.student) as staged:
        fill(staged)
        submission = read_submission(list_folder(staged), templates, course.settings.limits)
        is_blank = has_no_answers(course, attempt.assignment, submission, templates)
        if attempt.route == Route.SERVER:
            _require_gradable(submission, templates)
            if is_blank:
                raise NotGradable(
                    "This notebook has no answers. It may be the one that you downloaded. "
                    "Save your work, and choose the file that holds it."
                )
        return store(course, replace(attempt, is_blank=is_blank), staged)


def hand_in(
    course: Course,
    row: Standing,
    practice: Mapping[str, Result],
    templates: Mapping[str, Notebook],
    files: Mapping[str, bytes],
) -> Attempt:
    """A student's own upload, which is refused unless the rules allow it and it can be graded."""
    window, left = row.window, attempts_left(row, practice)
    if window.is_closed:
        raise Closed("This assignment has closed. Ask your instructor if you need longer.")
    if left.number == 0:
        raise LimitReached(
            f"You have used all your attempts: the limit is {window.rules.attempts}."
        )
    if left.wait:
        raise LimitReached(
            f"The limit is {window.rules.attempts_per_hour} an hour. "
            f"You can hand in again in {duration(left.wait)}.",
            left.wait,
        )

    def fill(folder: Path) -> None:
        for name, content in {**files, TIMESTAMP: format_moment(window.now).encode()}.items():
            write_atomically(folder / name, content)

    attempt = Attempt(row.assignment, row.student.id, Route.SERVER, window.now, window.now)
    return add_attempt(course, attempt, templates, fill)


def attempts_left(row: Standing, practice: Mapping[str, Result]) -> AttemptsLeft:
    """An attempt on which the grader itself failed is not held against the student."""
    rules, now = row.window.rules, row.window.now
    failed = {one.id for one in row.work.attempts if one.id in practice and practice[one.id].retry}
    used = [one.order for one in receipts(row.work.attempts) if one.id not in failed]
    hourly = rules.attempts_per_hour
    free_at = used[-hourly] + HOUR if hourly and len(used) >= hourly else now
    count = rules.attempts and max(0, rules.attempts - len(used))
    return AttemptsLeft(count, max(0, math.ceil((free_at - now).total_seconds())))


def with_other_time(course: Course, attempt: Attempt, handed_in: datetime) -> Attempt:
    """The same files as a new attempt, which takes this one's place."""

    def fill(folder: Path) -> None:
        copy_files(attempt.listing(course), folder)
        write_atomically(folder / TIMESTAMP, format_moment(handed_in))

    place = attempt.assignment, attempt.student, Route.MENDED, attempt.order
    mended = Attempt(*place, handed_in, problem=attempt.problem, replaces=[attempt.id])
    return add_attempt(course, mended, course.released_notebooks(attempt.assignment), fill)


def _require_gradable(submission: Submission, templates: Mapping[str, Notebook]) -> None:
    try:
        for name, found in submission.notebooks.items():
            if isinstance(found, NotRead):
                raise Unreadable(found.cause)
            if isinstance(found, NotHandedIn):
                raise Unreadable(
                    f"{name}.ipynb is missing. An attempt replaces the whole of the last one, "
                    "so send every notebook, even one that you have not begun"
                )
            align(found, templates[name])
    except Unreadable as problem:
        raise NotGradable(f"This cannot be graded: {problem}".rstrip(".?") + ".") from problem
