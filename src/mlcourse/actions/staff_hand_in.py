"""Hand in for a student, mend their work, or correct its time. Each makes a new attempt."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from nbgrader import api

from mlcourse.actions.changes import (
    Change,
    Move,
    Outcome,
    Requester,
    moves_between,
    outcomes,
    record,
)
from mlcourse.actions.filing import settle
from mlcourse.actions.hand_in import with_other_time
from mlcourse.actions.uploaded_work import gather_files
from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course
from mlcourse.course.times import format_moment, utc_now
from mlcourse.judging.repair.folder import Folder, list_folder
from mlcourse.judging.repair.locate import TIMESTAMP
from mlcourse.records import schema
from mlcourse.records.attempts import LARGEST_FILE, Attempt, Route, copy_files
from mlcourse.records.loading import load
from mlcourse.records.new_attempt import add_attempt
from mlcourse.records.people import require_student
from mlcourse.records.schedule import require_unfrozen
from mlcourse.records.standing import Standing, contenders

CLOCK_ERROR = timedelta(minutes=5)
# The new attempt's id until it is agreed, so that a page can ask twice about the same moves.
_UNAGREED = "new"


def hand_in_for(
    course: Course,
    gradebook: api.Gradebook,
    by: Requester,
    work: tuple[str, str],
    upload: Path,
    handed_in: datetime,
) -> Change:
    """`work` is an assignment and a student. It is their newest work, whatever its time."""
    _require_past(handed_in)
    row, (name, student) = _standing(course, gradebook, work), work
    change = Change(f"Hand in {upload.name} for {student} in {name}", name, [student])
    with _gathered(course, name, upload, None, handed_in) as files:
        new = Attempt(*work, Route.STAFF, utc_now(), handed_in, digest=files.digest(LARGEST_FILE))
        if not any(one.digest == new.digest for one in contenders(row.work.attempts)[-1:]):
            _add(course, gradebook, by, change, new, partial(_store, course, files))
    return change


def mend(
    course: Course,
    gradebook: api.Gradebook,
    by: Requester,
    work: tuple[str, str],
    attempt_id: str,
    upload: Path,
) -> Change:
    """The mended copy takes the attempt's place, and keeps its time."""
    row, (name, student) = _standing(course, gradebook, work), work
    old, latest = _with_successor(row, attempt_id)
    change = Change(f"Mend {old.label} of {student} in {name}", name, [student])
    with _gathered(course, name, upload, old.listing(course)) as files:
        if (digest := files.digest(LARGEST_FILE)) != latest.digest:
            new = replace(_in_place_of(old, latest), digest=digest, stamp=old.stamp)
            _add(course, gradebook, by, change, new, partial(_store, course, files))
    return change


def correct_time(
    course: Course,
    gradebook: api.Gradebook,
    by: Requester,
    work: tuple[str, str],
    attempt_id: str,
    handed_in: datetime,
) -> Change:
    _require_past(handed_in)
    row, (name, student) = _standing(course, gradebook, work), work
    old, latest = _with_successor(row, attempt_id)
    change = Change(f"Correct the time of {old.label} of {student} in {name}", name, [student])
    if handed_in != latest.handed_in:
        new = replace(_in_place_of(old, latest), handed_in=handed_in)
        _add(
            course,
            gradebook,
            by,
            change,
            new,
            lambda _: with_other_time(course, old, handed_in, new.id),
        )
    return change


def _require_past(moment: datetime) -> None:
    if moment > utc_now() + CLOCK_ERROR:
        raise CourseError("that time is in the future")


def _standing(course: Course, gradebook: api.Gradebook, work: tuple[str, str]) -> Standing:
    """Once all that lies in submitted/ is an attempt."""
    name, student = work
    require_unfrozen(gradebook, name)
    require_student(gradebook, student)
    if not course.released_notebooks(name):
        raise CourseError(f"{name} has no released notebook, so it takes no work")
    settle(course, gradebook, [name], [student])
    return load(course, gradebook, [name], [student]).standings()[0]


def _with_successor(row: Standing, attempt_id: str) -> tuple[Attempt, Attempt]:
    """The attempt, and the one that has replaced it or else itself."""
    kept = [one for one in row.work.attempts if one.folder and not one.is_passed_over]
    if not (old := next((one for one in kept if one.id == attempt_id), None)):
        raise CourseError("that attempt was taken back, or its files are not kept")
    return old, next((one for one in kept if old.id in one.replaces), old)


def _in_place_of(old: Attempt, latest: Attempt) -> Attempt:
    if latest != old:
        raise CourseError(f"{latest.label} has replaced {old.label}; change that one")
    place = old.assignment, old.student, Route.MENDED
    return Attempt(*place, old.order, old.handed_in, replaces=[old.id])


@contextmanager
def _gathered(
    course: Course, name: str, upload: Path, old: Folder | None, handed_in: datetime | None = None
) -> Iterator[Folder]:
    with tempfile.TemporaryDirectory(prefix="mlcourse-upload-") as scratch:
        gather_files(course, name, upload, old, folder := Path(scratch))
        if handed_in:
            write_atomically(folder / TIMESTAMP, format_moment(handed_in))
        yield list_folder(folder)


def _store(course: Course, files: Folder, new: Attempt) -> Attempt:
    templates = course.released_notebooks(new.assignment)
    return add_attempt(course, new, templates, partial(copy_files, files))


def _add(
    course: Course,
    gradebook: api.Gradebook,
    by: Requester,
    change: Change,
    new: Attempt,
    store: Callable[[Attempt], object],
) -> None:
    """As `changing` does. A folder cannot be rolled back, so a row stands for it until the end."""
    try:
        before = outcomes(course, gradebook, change)
        trial = replace(new, id=_UNAGREED, folder=_UNAGREED)
        gradebook.db.execute(schema.attempts.insert(), vars(trial))
        change.moves = moves_between(before, outcomes(course, gradebook, change))
        (row,) = load(course, gradebook, [change.assignment], change.students).standings()
        if not change.moves and trial in row.to_judge:
            # Only the judge can tell whether it will count.
            work = row.assignment, row.student.id
            change.moves = [Move(*work, before[work], Outcome(None, _UNAGREED))]
        gradebook.db.execute(schema.attempts.delete().filter_by(id=_UNAGREED))
        by.require_agreement(change.words, change.moves)
        record(gradebook, by, change, {"rows": [], "attempt": new.id})
        store(new)
        gradebook.db.commit()
    except BaseException:
        gradebook.db.rollback()
        raise
    change.is_new = True
    settle(course, gradebook, students=change.students)
