"""Show students their grades, and keep those grades as they are."""

from collections.abc import Sequence

from nbgrader import api

from mlcourse.actions.changes import Change, Requester, changing
from mlcourse.actions.dates import require_not_fixed
from mlcourse.actions.filing import mirror_scores
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.times import utc_now
from mlcourse.judging.results import GRADED, NEEDS_REVIEW
from mlcourse.records import schema
from mlcourse.records.gradebook import put
from mlcourse.records.loading import standings
from mlcourse.records.reasons import some
from mlcourse.records.schedule import frozen_assignments
from mlcourse.records.standing import FrozenGrade, Standing


def publish(course: Course, gradebook: api.Gradebook, by: Requester, name: str) -> list[Standing]:
    """It is refused while any work needs review. Return the standings of the class."""
    require_not_fixed(course, gradebook, name, "published")
    with changing(course, gradebook, by, Change(f"Publish {name}", name, can_move_marks=False)):
        _settled(course, gradebook, name, "published")
        put(gradebook, schema.schedules, assignment=name, published=True, is_set=True)
    return standings(course, gradebook, [name])


def withdraw(course: Course, gradebook: api.Gradebook, by: Requester, name: str) -> None:
    require_not_fixed(course, gradebook, name, "published")
    change = Change(f"Withdraw the grades of {name}", name, can_move_marks=False)
    with changing(course, gradebook, by, change):
        put(gradebook, schema.schedules, assignment=name, published=False)


def set_frozen(
    course: Course, gradebook: api.Gradebook, by: Requester, names: Sequence[str], is_frozen: bool
) -> Change:
    """Frozen grades outlast any change of tests, work, dates or policy."""
    words = f"{'Freeze' if is_frozen else 'Stop freezing'} {', '.join(names)}"
    own = {schema.frozen_grades: schema.frozen_grades.c.assignment.in_(names)}
    change = Change(words, names[0] if len(names) == 1 else "", also=own)
    mirror_scores(course, gradebook)
    with changing(course, gradebook, by, change):
        for name in names:
            if not is_frozen:
                _thaw(gradebook, name)
            elif name not in frozen_assignments(gradebook):
                _freeze(course, gradebook, name, by.who)
    return change


def _freeze(course: Course, gradebook: api.Gradebook, name: str, who: str) -> None:
    if not (
        graded := [r for r in _settled(course, gradebook, name, "frozen") if r.status == GRADED]
    ):
        raise CourseError(f"{name} has no grades to freeze")
    put(gradebook, schema.schedules, assignment=name, frozen=utc_now(), frozen_by=who)
    for row in graded:
        kept = {field: getattr(row, field) for field in FrozenGrade._fields}
        put(gradebook, schema.frozen_grades, assignment=name, student_id=row.student.id, **kept)


def _thaw(gradebook: api.Gradebook, name: str) -> None:
    put(gradebook, schema.schedules, assignment=name, frozen=None, frozen_by="")
    gradebook.db.execute(schema.frozen_grades.delete().filter_by(assignment=name))


def blocking(course: Course, rows: Sequence[Standing]) -> list[Standing]:
    """Those that need review. Students who are excused or excluded hold nothing up."""
    waiting = [row for row in rows if row.status == NEEDS_REVIEW and not row.excused]
    return [row for row in waiting if not row.is_excluded]


def _settled(course: Course, gradebook: api.Gradebook, name: str, aim: str) -> list[Standing]:
    rows = standings(course, gradebook, [name])
    if waiting := blocking(course, rows):
        raise CourseError(
            f"{name} cannot be {aim} while the work of "
            f"{some([row.student.id for row in waiting])} needs review. "
            f"For {waiting[0].student.id}: {waiting[0].reason}"
        )
    return rows
