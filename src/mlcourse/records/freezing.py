"""A frozen assignment keeps its grades, whatever becomes of its tests, work, dates or policy."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.times import utc_now
from mlcourse.judging.results import GRADED, NEEDS_REVIEW
from mlcourse.records.late import Lateness, LateRules
from mlcourse.records.reasons import some
from mlcourse.records.term_tables import freezes, frozen_grades

if TYPE_CHECKING:
    from mlcourse.records.standings import Standing

KEPT = ("timestamp", "raw_score", "penalty", "seconds_late", "slip_days")


def frozen_assignments(gradebook: api.Gradebook) -> set[str]:
    return set(gradebook.db.scalars(sql.select(freezes.c.assignment)))


def how_to_thaw(assignment: str) -> str:
    return f"run `mlcourse freeze {shlex.quote(assignment)} --undo`"


def require_unfrozen(gradebook: api.Gradebook, assignment: str) -> None:
    if assignment in frozen_assignments(gradebook):
        raise CourseError(f"{assignment} is frozen; to change it, first {how_to_thaw(assignment)}")


def freeze(gradebook: api.Gradebook, assignment: str, rows: Sequence[Standing], who: str) -> int:
    """`rows` are its standings now. Return how many are graded. The caller commits."""
    if waiting := [row for row in rows if row.status == NEEDS_REVIEW and not row.excused]:
        raise CourseError(
            f"{assignment} cannot be frozen while the work of "
            f"{some([row.student.id for row in waiting])} needs review. "
            f"For {waiting[0].student.id}: {waiting[0].reason}"
        )
    if not (graded := [row for row in rows if row.status == GRADED]):
        raise CourseError(f"{assignment} has no grades to freeze")
    gradebook.db.execute(freezes.insert(), {"assignment": assignment, "at": utc_now(), "who": who})
    kept = [
        {"assignment": assignment, "student_id": row.student.id}
        | {name: getattr(row, name) for name in KEPT}
        for row in graded
    ]
    gradebook.db.execute(frozen_grades.insert(), kept)
    return len(graded)


def thaw(gradebook: api.Gradebook, assignment: str) -> None:
    """The caller commits."""
    for table in freezes, frozen_grades:
        gradebook.db.execute(table.delete().filter_by(assignment=assignment))


def grades_as_frozen(gradebook: api.Gradebook, assignment: str) -> dict[str, Any]:
    found = gradebook.db.execute(frozen_grades.select().filter_by(assignment=assignment))
    return {row.student_id: row for row in found}


def move_frozen_grade(
    gradebook: api.Gradebook, assignment: str, student: str, gain: float, rules: LateRules
) -> None:
    """For the answer to a regrade request. The late penalty stays the same share of the score."""
    if row := grades_as_frozen(gradebook, assignment).get(student):
        raw = round(row.raw_score + gain, 6)
        late = Lateness(row.seconds_late, row.slip_days).charged
        share = row.penalty / row.raw_score if row.raw_score else rules.penalty(student, 1, late)
        own = frozen_grades.update().filter_by(assignment=assignment, student_id=student)
        gradebook.db.execute(own.values(raw_score=raw, penalty=round(raw * share, 6)))
