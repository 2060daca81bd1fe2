"""Change the course in one transaction that says whose marks move, is logged and can be undone."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import sqlalchemy as sql
from nbgrader import api

from mlcourse.actions.filing import adopt_extensions, settle
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.page_settings import GROUPS, LETTERS, write_page_settings
from mlcourse.course.times import utc_now
from mlcourse.judging.provenance import sha256
from mlcourse.records import schema
from mlcourse.records.change_log import (
    DATES_AND_ALLOWANCES,
    Scope,
    differences,
    log_change,
    rows_in,
)
from mlcourse.records.loading import load
from mlcourse.records.marking.history import Author, local_user
from mlcourse.records.marking.marks import check_length
from mlcourse.records.standing import Reckoning, Standing
from mlcourse.reports.final import COLUMN, final_grades


class Outcome(NamedTuple):
    """What one student has for one assignment. `score` is None where nothing is graded.

    `out_of` is given only where a change can alter it.
    """

    score: float | None = None
    attempt: str = ""
    counts: bool = True
    out_of: float | None = None
    letter: str = ""


class Move(NamedTuple):
    assignment: str
    student: str
    old: Outcome
    new: Outcome


Outcomes = dict[tuple[str, str], Outcome]


class MovesMarks(CourseError):
    """Nothing was changed. To go on, ask again with a reason, and with this `digest` as agreed."""

    def __init__(self, words: str, moves: Sequence[Move]) -> None:
        super().__init__(f"{words}: this moves marks")
        self.words, self.moves, self.digest = words, moves, sha256(ascii(sorted(moves)))[:16]


@dataclass(frozen=True)
class Requester:
    """`agreed` is the digest of the moves that a page has shown them. A command is not asked."""

    who: str = field(default_factory=local_user)
    why: str = ""
    agreed: str | None = None

    @property
    def author(self) -> Author:
        check_length(self.why, "a reason")
        return Author(self.who, self.why)

    def require_agreement(self, words: str, moves: Sequence[Move]) -> None:
        if moves and self.agreed is not None:
            question = MovesMarks(words, moves)
            if self.agreed != question.digest or not self.why:
                raise question


@dataclass
class Change:
    """`words` say what it does, for the log. With no `assignment` or `students`, it is for all.

    It may write the rows of dates and allowances, and those that are `also` in its scope. `undo` is
    what else its undoing needs. Afterwards it has its `moves`, and `is_new` unless all was so.
    If it changes what the Settings page sets, `then` is the course with the new settings.
    """

    words: str
    assignment: str = ""
    students: Collection[str] = ()
    also: Scope = field(default_factory=dict)
    undo: dict[str, Any] = field(default_factory=dict)
    moves: Sequence[Move] = ()
    is_new: bool = False
    then: Course | None = None
    can_move_marks: bool = True


@contextmanager
def changing(
    course: Course, gradebook: api.Gradebook, by: Requester, change: Change
) -> Iterator[None]:
    """The block writes, and must not commit. All that follows from the change is done after it."""
    scope = {**DATES_AND_ALLOWANCES, **change.also}
    then, has_written = change.then or course, False
    try:
        # Nobody else writes from here on, so what is read next stays true.
        gradebook.db.execute(schema.change_log.delete().where(schema.change_log.c.id < 0))
        adopt_extensions(gradebook)
        rows, before = rows_in(gradebook, scope), outcomes(course, gradebook, change)
        yield
        gradebook.db.flush()
        found = differences(rows, rows_in(gradebook, scope))
        change.is_new = bool(found or change.undo)
        if change.is_new:
            change.moves = moves_between(before, outcomes(then, gradebook, change))
            by.require_agreement(change.words, change.moves)
            record(gradebook, by, change, {"rows": found, **change.undo})
        if change.then:
            write_page_settings(course.root, then.page_settings)
            has_written = True
        gradebook.db.commit()
    except BaseException:
        gradebook.db.rollback()
        if has_written:
            write_page_settings(course.root, course.page_settings)
        raise
    if change.can_move_marks:
        _follow(then, gradebook, change)


def _follow(course: Course, gradebook: api.Gradebook, change: Change) -> None:
    """The change is made, whatever happens here. The next command or the server does it again."""
    is_for_all = change.then or not change.assignment
    names = () if is_for_all else {change.assignment, *(one.assignment for one in change.moves)}
    try:
        settle(course, gradebook, names, change.students)
    except sql.exc.OperationalError:
        gradebook.db.rollback()


def record(gradebook: api.Gradebook, by: Requester, change: Change, undo: dict[str, Any]) -> None:
    student = next(iter(change.students)) if len(change.students) == 1 else ""
    about = {"assignment": change.assignment, "student_id": student, "moved": len(change.moves)}
    log_change(gradebook, by.author, change.words, undo, **about)


def outcomes(course: Course, gradebook: api.Gradebook, change: Change) -> Outcomes:
    """With those of every assignment and student that slip days or groups tie to it."""
    if not change.can_move_marks:
        return {}
    if {GROUPS, LETTERS} & set(change.undo.get("settings", {}).get("after", ())):
        return _final_outcomes(course, gradebook)
    names = [change.assignment] if change.assignment and not change.then else []
    loaded = load(course, gradebook, names, change.students, with_groups=True)
    reckoning = Reckoning(loaded.term, utc_now())
    return {
        (name, who): _outcome(row, student.is_excluded)
        for who, student in loaded.students.items()
        for name, row in reckoning.of(student).items()
    }


def _final_outcomes(course: Course, gradebook: api.Gradebook) -> Outcomes:
    rows = load(course, gradebook).standings()
    try:
        finals = final_grades(course, rows).finals
    except CourseError:  # Under these settings, nobody has a final grade.
        return {}
    return {(COLUMN, one.student.id): Outcome(one.percent, letter=one.letter) for one in finals}


def _outcome(row: Standing, is_excluded: bool) -> Outcome:
    if not (row.work.marks or row.attempt):
        return Outcome(counts=not row.excused)
    score = row.score if row.work.marks else None
    counts = not (row.excused or is_excluded)
    out_of = row.max_score if row.window.schedule.is_outside else None
    return Outcome(score, row.attempt.id if row.attempt else "", counts, out_of)


def moves_between(
    before: Mapping[tuple[str, str], Outcome], after: Mapping[tuple[str, str], Outcome]
) -> list[Move]:
    pairs = (
        (key, before.get(key, Outcome()), after.get(key, Outcome())) for key in {**before, **after}
    )
    return [Move(*key, old, new) for key, old, new in pairs if old != new]
