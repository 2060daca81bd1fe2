"""Each assignment's dates and rules, from the gradebook and the config together."""

import shlex
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.rules import ConfiguredRules, Rules
from mlcourse.course.times import possible_moments
from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.schema import IS_OUTSIDE, outside, schedules


@dataclass(frozen=True)
class UncertainZone:
    """nbgrader takes a due date with no zone for UTC, and keeps no trace of what was typed.

    `due` is the date if it was meant in the course's zone. One that `is_inherited` was in use
    before zones were asked for, and must not unsettle its grades.
    """

    due: datetime
    question: str
    is_inherited: bool


@dataclass(frozen=True)
class Schedule:
    """One assignment's. Until it `is_set` it is a draft, which is not offered and gives no zero.

    One that `is_outside` has only scores from a file: no notebook, no dates and no hand-in.
    """

    name: str
    points: float = 0
    due: datetime | None = None
    rules: Rules = Rules()
    is_set: bool = False
    is_frozen: bool = False
    zone: UncertainZone | None = None
    is_outside: bool = False

    def for_section(self, section: str) -> "Schedule":
        """As it is for a student whose roster gives this `section`."""
        return self


def scheduled_rows(gradebook: api.Gradebook) -> dict[str, Any]:
    """For each assignment that the gradebook knows, in the order of nbgrader's export."""
    known = api.Assignment
    query = sql.select(known.name, known.duedate, known.max_score, schedules)
    query = query.outerjoin(schedules, schedules.c.assignment == known.name)
    query = query.add_columns(outside.c.assignment.is_not(None).label("is_outside"))
    query = query.outerjoin(outside, IS_OUTSIDE)
    query = query.order_by(known.duedate.nulls_first(), known.name)
    return {row.name: row for row in gradebook.db.execute(query)}


def schedule_of(name: str, row: Any, configured: ConfiguredRules, zone: str) -> Schedule:
    """`row` is one of `scheduled_rows`, or None for a release that is not yet registered."""
    stored = {key: getattr(row, key, None) for key in ("opens", "closes", "published")}
    rules = configured.of(name, {key: value for key, value in stored.items() if value is not None})
    has_opening = isinstance(rules.opens, datetime)
    if row is None:
        return Schedule(name, rules=rules, is_set=has_opening)
    if row.is_outside:
        points, rules = round(row.max_score, 6), Rules(published=rules.published)
        return Schedule(name, points, None, rules, True, bool(row.frozen), is_outside=True)
    is_set = bool(row.duedate or row.is_set) or has_opening
    points, uncertain = round(row.max_score, 6), _uncertain_zone(row, zone)
    return Schedule(name, points, row.duedate, rules, is_set, bool(row.frozen), uncertain)


def read_schedules(
    course: Course, gradebook: api.Gradebook, for_students: bool = False
) -> dict[str, Schedule]:
    rows = scheduled_rows(gradebook)
    configured = ConfiguredRules(course, rows, for_students)
    return {name: schedule_of(name, row, configured, course.timezone) for name, row in rows.items()}


def _uncertain_zone(row: Any, zone: str) -> UncertainZone | None:
    due = row.duedate
    if due is None or (due == row.known_due and row.has_zone):
        return None
    try:
        local = max(possible_moments(str(due), zone))
    except CourseError:  # `grade` reports a wrong zone, and an export of old grades needs none.
        return None
    meant = f"{due} {due.replace(tzinfo=timezone(due - local)):%z}"
    question = (
        f"the due date is stored as {due} UTC, but may have been meant in {zone}; "
        f'run `mlcourse release {shlex.quote(row.name)} --due "{meant}"`, '
        "or the same with UTC in place of the offset"
    )
    return None if local == due else UncertainZone(local, question, due == row.known_due)


def due_date(gradebook: api.Gradebook, assignment: str) -> datetime | None:
    return gradebook.db.scalar(sql.select(api.Assignment.duedate).filter_by(name=assignment))


def set_due_date(gradebook: api.Gradebook, assignment: str, due: datetime | None) -> None:
    """`due` was given with its zone. The caller commits."""
    put(gradebook, schedules, assignment=assignment, known_due=due, has_zone=True)
    gradebook.db.execute(sql.update(api.Assignment).filter_by(name=assignment).values(duedate=due))


def frozen_assignments(gradebook: api.Gradebook) -> set[str]:
    return {row.assignment for row in rows_of(gradebook, schedules) if row.frozen}


def how_to_thaw(assignment: str) -> str:
    return f"run `mlcourse freeze {shlex.quote(assignment)} --undo`"


def require_unfrozen(gradebook: api.Gradebook, assignment: str) -> None:
    if assignment in frozen_assignments(gradebook):
        raise CourseError(f"{assignment} is frozen; to change it, first {how_to_thaw(assignment)}")
