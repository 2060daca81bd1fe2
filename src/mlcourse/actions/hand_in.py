"""Take a student's upload if the rules allow it, and give an attempt another time."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course
from mlcourse.course.notebooks import Notebook
from mlcourse.course.times import format_moment
from mlcourse.judging.repair.locate import TIMESTAMP
from mlcourse.records.attempts import Attempt, Route, copy_files, receipts
from mlcourse.records.new_attempt import add_attempt
from mlcourse.records.results import Result
from mlcourse.records.standing import Standing
from mlcourse.reports.rendering import duration

HOUR = timedelta(hours=1)


class Closed(CourseError):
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
            f"{'Your group has used all its' if row.group else 'You have used all your'} attempts: "
            f"the limit is {window.rules.attempts}."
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

    number = len(receipts(row.work.attempts)) + 1
    place = row.assignment, row.student.id, Route.SERVER
    attempt = Attempt(*place, window.now, window.now, number=number)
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


def with_other_time(
    course: Course, attempt: Attempt, handed_in: datetime, new_id: str = ""
) -> Attempt:
    """The same files as a new attempt, which takes this one's place."""

    def fill(folder: Path) -> None:
        copy_files(attempt.listing(course), folder)
        write_atomically(folder / TIMESTAMP, format_moment(handed_in))

    place = attempt.assignment, attempt.student, Route.MENDED, attempt.order
    mended = Attempt(*place, handed_in, problem=attempt.problem, replaces=[attempt.id])
    mended = replace(mended, id=new_id or mended.id)
    return add_attempt(course, mended, course.released_notebooks(attempt.assignment), fill)
