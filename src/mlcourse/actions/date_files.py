"""Extensions and hand-in times from a spreadsheet: all of them, or none."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Generic, TypeVar

from nbgrader import api

from mlcourse.actions.changes import Change, Requester, changing
from mlcourse.actions.dates import extension_length, own_due_date
from mlcourse.actions.filing import settle
from mlcourse.actions.hand_in import with_other_time
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.times import TimeReader, utc_now
from mlcourse.lms.tables import STUDENT_HEADINGS, Row, Students, read_each, read_rows
from mlcourse.records.allowances import read_allowances, set_extension
from mlcourse.records.attempts import Attempt, in_turn
from mlcourse.records.groups import read_groups
from mlcourse.records.loading import load
from mlcourse.records.schedule import require_unfrozen
from mlcourse.records.standing import contenders

# An assignment and a student.
Work = tuple[str, str]
T = TypeVar("T")
MOST_DAYS = 3650
_WORK = {"student_id": STUDENT_HEADINGS, "assignment": "assignment assignmentid assignmentname"}
_EXTENSION = {
    "days": "days extradays extensiondays",
    "until": "until newduedate duedate due deadline",
}
_TIME = {"handed_in": "handedin timestamp submittedat submitted submissiontime submissiondate time"}


@dataclass(frozen=True)
class Imported(Generic[T]):
    """`values` has each one's old value and its new. `empty_rows` gave none."""

    values: dict[Work, tuple[T | None, T]]
    empty_rows: list[int]

    @property
    def changes(self) -> dict[Work, tuple[T | None, T]]:
        return {work: (old, new) for work, (old, new) in self.values.items() if old != new}


def import_extensions(
    course: Course,
    gradebook: api.Gradebook,
    by: Requester,
    path: Path,
    assignment: str,
    times: TimeReader,
) -> Imported[timedelta]:
    before = read_allowances(gradebook)

    def length(row: Row, work: Work) -> timedelta:
        due = own_due_date(gradebook, *work)
        if (days := row.amount("days")) is not None and not 0 <= days <= MOST_DAYS:
            raise CourseError(f"an extension of {days:g} days is not between 0 and {MOST_DAYS}")
        if row["until"].endswith(" 00:00:00"):
            raise CourseError(f"{row['until']!r} may be only a date; give a time, such as 23:59")
        given = {timedelta(days=days)} if days is not None else set()
        given |= {times.read(row["until"]) - due} if row["until"] else set()
        if len(given) > 1:
            raise CourseError("`days` and `until` give different deadlines; empty one of them")
        return extension_length(gradebook, *work, given.pop())

    found, empty = _by_work(course, gradebook, path, assignment, _EXTENSION, length)
    with changing(course, gradebook, by, Change(f"Extensions from {path.name}", assignment)):
        for work, new in found.items():
            set_extension(gradebook, *work, new)
    old = {(name, who): before[who].extensions.get(name, timedelta()) for name, who in found}
    return Imported({work: (old[work], new) for work, new in found.items()}, empty)


def import_times(
    course: Course, gradebook: api.Gradebook, path: Path, assignment: str, times: TimeReader
) -> Imported[datetime]:
    """Each is the time of the student's newest work."""
    newest, groups = newest_attempts(course, gradebook), read_groups(gradebook)

    def as_sent(work: Work) -> Work:
        """A member who sent nothing stands for the newest work of their group."""
        name, _ = work
        sent = in_turn(
            [newest[name, who] for who in groups.members(*work) if (name, who) in newest]
        )
        return (name, sent[-1].student) if sent and work not in newest else work

    def moment(row: Row, work: Work) -> datetime:
        if work not in newest:
            raise CourseError(
                f"{work[1]} has no work for {work[0]} in submitted/; collect it first"
            )
        if (found := times.read(row["handed_in"])) > utc_now() + timedelta(minutes=5):
            raise CourseError(f"{row['handed_in']!r} is in the future")
        return found

    found, empty = _by_work(course, gradebook, path, assignment, _TIME, moment, as_sent)
    done = Imported({work: (newest[work].handed_in, new) for work, new in found.items()}, empty)
    for work, (_, new) in done.changes.items():
        with_other_time(course, newest[work], new)
    settle(course, gradebook)
    return done


def newest_attempts(course: Course, gradebook: api.Gradebook) -> dict[Work, Attempt]:
    settle(course, gradebook)
    return {
        (name, who): attempt
        for who, student in load(course, gradebook).students.items()
        for name, work in student.work.items()
        for attempt in contenders(work.attempts)[-1:]
        if attempt.folder
    }


def _by_work(
    course: Course,
    gradebook: api.Gradebook,
    path: Path,
    assignment: str,
    headings: Mapping[str, str],
    read: Callable[[Row, Work], T],
    stands_for: Callable[[Work], Work] = lambda work: work,
) -> tuple[dict[Work, T], list[int]]:
    """Rows with nothing under `headings` are passed over, as in a list of the whole class."""
    needed = [["student_id"], [*headings]]
    if not assignment:
        needed.append(["assignment"])
    rows = read_rows(path, _WORK | dict(headings), *needed)
    students = Students(gradebook, [student for student, _ in course.submitted()])
    names = {name.casefold(): name for name in course.assignments()}
    found: dict[Work, tuple[int, T]] = {}

    def take(row: Row) -> None:
        if not (name := row["assignment"] or assignment):
            raise CourseError("the assignment is missing")
        name = names.get(name.casefold()) or course.assignments([name])[0]
        if assignment not in ("", name):
            raise CourseError(f"it is for {name}, not {assignment}")
        require_unfrozen(gradebook, name)
        value = read(row, work := stands_for((name, students.find(row["student_id"]))))
        if found.setdefault(work, (row.number, value))[1] != value:
            raise CourseError(f"row {found[work][0]} says otherwise of {work[1]} and {name}")

    empty = [row.number for row in rows if not any(row[field] for field in headings)]
    read_each([row for row in rows if any(row[field] for field in headings)], take)
    return {work: value for work, (_, value) in found.items()}, empty
