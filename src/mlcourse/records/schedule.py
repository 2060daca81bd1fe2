"""Each assignment's dates and rules, from the gradebook and the config together."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from functools import cached_property
from types import SimpleNamespace
from typing import Any, NamedTuple

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.rules import ConfiguredRules, Rules, rule_value
from mlcourse.course.times import format_moment, possible_moments
from mlcourse.records import schema
from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.schema import IS_OUTSIDE, outside, schedules
from mlcourse.records.sections import section_key, section_keys

DATES = ("opens", "due", "closes")
# In place of a section's name, for what holds for the whole class.
EVERYONE = ""


class SectionDates(NamedTuple):
    """What a section has in place of the assignment's own dates."""

    section: str
    opens: datetime | None = None
    due: datetime | None = None
    closes: datetime | None = None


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
    sections: tuple[SectionDates, ...] = ()

    def for_section(self, section: str) -> "Schedule":
        """As it is for a student whose roster gives this `section`, which may name several."""
        if not self.sections:
            return self
        if section not in self._by_section:
            keys = section_keys(section)
            own = [
                self.with_dates(one) for one in self.sections if section_key(one.section) in keys
            ]
            self._by_section[section] = _most_generous(own) if own else self
        return self._by_section[section]

    @cached_property
    def _by_section(self) -> dict[str, "Schedule"]:
        return {}

    @property
    def is_draft_for_all(self) -> bool:
        return not (self.is_set or any(one.opens or one.due for one in self.sections))

    @property
    def variants(self) -> dict[str, "Schedule"]:
        """As it is for `EVERYONE`, and for each section that has dates."""
        return {EVERYONE: self} | {one.section: self.with_dates(one) for one in self.sections}

    def with_dates(self, own: SectionDates) -> "Schedule":
        due, closes = own.due or self.due, own.closes or self.rules.closes
        # An edit of the config must not close it before this section's deadline.
        if isinstance(closes, datetime) and own.due and closes < own.due:
            closes = "due"
        return replace(
            self,
            due=due,
            rules=replace(self.rules, opens=own.opens or self.rules.opens, closes=closes),
            is_set=self.is_set or bool(own.opens or own.due),
            zone=None if own.due else self.zone,
        )


def _most_generous(several: list[Schedule]) -> Schedule:
    """The earliest opening, and the latest due date and closing."""
    several = [one for one in several if one.is_set] or several
    latest = max(several, key=lambda one: one.due or datetime.max)
    opens = min(
        (one.rules.opens for one in several),
        key=lambda at: at if isinstance(at, datetime) else datetime.max if at else datetime.min,
    )
    # Only a time can differ between sections. A rule goes by the due date.
    ends = [one.rules.closes for one in several]
    times = [at for at in ends if isinstance(at, datetime)]
    closes = "never" if "never" in ends else latest.rules.closes
    if (
        closes != "never"
        and times
        and latest.due
        and max(times) > latest.due
        or len(times) == len(ends)
    ):
        closes = max(times)
    return replace(latest, rules=replace(latest.rules, opens=opens, closes=closes))


def scheduled_rows(gradebook: api.Gradebook) -> dict[str, Any]:
    """For each assignment that the gradebook knows, in the order of nbgrader's export.

    Beside its columns, each has `given`: by section, the dates and rules that have been set.
    """
    known = api.Assignment
    query = sql.select(known.name, known.duedate, known.max_score, schedules)
    query = query.outerjoin(schedules, schedules.c.assignment == known.name)
    query = query.add_columns(outside.c.assignment.is_not(None).label("is_outside"))
    query = query.outerjoin(outside, IS_OUTSIDE)
    query = query.order_by(known.duedate.nulls_first(), known.name)
    found = {row.name: SimpleNamespace(**row._asdict()) for row in gradebook.db.execute(query)}
    for row in found.values():
        row.given = {EVERYONE: _without_none(opens=row.opens, due=row.duedate, closes=row.closes)}
    for name, setting, text in rows_of(gradebook, schema.rules):
        if name in found:
            found[name].given[EVERYONE].setdefault(setting, rule_value(setting, json.loads(text)))
    for name, section, *dates in rows_of(gradebook, schema.section_dates):
        if name in found:
            found[name].given[section] = _without_none(**dict(zip(DATES, dates, strict=True)))
    return found


def unregistered_row(name: str) -> Any:
    """What `scheduled_rows` would have for a release that the gradebook does not know yet."""
    empty = dict.fromkeys(("duedate", "is_outside", *schedules.c.keys()))
    return SimpleNamespace(name=name, max_score=0, given={EVERYONE: {}}, **empty)


def _without_none(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def schedule_of(name: str, row: Any, configured: ConfiguredRules, zone: str) -> Schedule:
    """`row` is one of `scheduled_rows`, or None for a release that is not yet registered."""
    row = row or unregistered_row(name)
    own = row.given[EVERYONE] | _without_none(published=row.published)
    due, points = own.pop("due", None), round(row.max_score, 6)
    rules = configured.of(name, own)
    if row.is_outside:
        rules = Rules(published=rules.published)
        return Schedule(name, points, None, rules, True, bool(row.frozen), is_outside=True)
    sections = [SectionDates(one, **dates) for one, dates in row.given.items() if one and dates]
    if configured.fixed_for(name).get("opens") == "never":
        sections = [one._replace(opens=None) for one in sections]
    # Publishing sets it, but not for students who were in no section that it was offered to.
    needs_no_date = row.is_set and not (sections and row.published is not None)
    is_set = bool(due or needs_no_date) or isinstance(rules.opens, datetime)
    return Schedule(
        *(name, points, due, rules, is_set, bool(row.frozen), _uncertain_zone(row, zone)),
        sections=tuple(sorted(sections, key=lambda one: one.section)),
    )


def store_schedule(
    gradebook: api.Gradebook, name: str, section: str, values: Mapping[str, Any]
) -> None:
    """`values` are dates and fields of `Rules`. None takes a date away. The caller commits."""
    if section:
        table = schema.section_dates
        put(gradebook, table, assignment=name, section=section, **values)
        gradebook.db.execute(table.delete().filter_by(**dict.fromkeys(DATES)))
        return
    for setting, value in values.items():
        gradebook.db.execute(schema.rules.delete().filter_by(assignment=name, name=setting))
        if setting == "due":
            set_due_date(gradebook, name, value)
        elif setting in DATES:
            moment = value if isinstance(value, datetime) else None
            put(gradebook, schedules, assignment=name, **{setting: moment})
        if setting not in DATES or isinstance(value, str):
            text = json.dumps(value, default=format_moment)
            put(gradebook, schema.rules, assignment=name, name=setting, value=text)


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


def due_date(gradebook: api.Gradebook, assignment: str, student: str) -> datetime | None:
    """The student's own, before any extension."""
    known, table, accounts = api.Assignment, schema.section_dates, schema.accounts
    due = gradebook.db.scalar(sql.select(known.duedate).filter_by(name=assignment))
    dated = rows_of(gradebook, table, assignment=assignment)
    sections = tuple(SectionDates(*row[1:]) for row in dated)
    own = gradebook.db.scalar(sql.select(accounts.c.section).filter_by(student_id=student))
    whole = Schedule(assignment, due=due, is_set=bool(due), sections=sections)
    return whole.for_section(own or "").due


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
