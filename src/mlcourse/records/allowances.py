"""What moves or waives a student's deadline: extensions, accommodations and excusals.

Each function that writes leaves the commit to its caller.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

import sqlalchemy as sql
from nbgrader import api

from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.late import LateRules
from mlcourse.records.schema import allowances, mirrors


class Kind(StrEnum):
    EXTENSION = "extension"
    ACCOMMODATION = "accommodation"
    EXCUSAL = "excusal"
    LMS_EXCUSAL = "lms_excusal"
    LMS_DEADLINE = "lms_deadline"
    # An extension was given by hand after it. It is kept so that the same import changes nothing.
    OVERRULED_DEADLINE = "overruled_deadline"


class Accommodation(NamedTuple):
    """It holds for every assignment. `slip_days` come on top of everyone's."""

    length: timedelta = timedelta()
    slip_days: int = 0
    why: str = ""


@dataclass
class Allowances:
    """One student's, by assignment. `deadlines` are from an LMS, and `excused` gives the reason."""

    extensions: dict[str, timedelta] = field(default_factory=dict)
    deadlines: dict[str, datetime] = field(default_factory=dict)
    accommodation: Accommodation = Accommodation()
    excused: dict[str, str] = field(default_factory=dict)

    def granted(self, assignment: str, due: datetime | None) -> timedelta:
        """The extension for this assignment alone."""
        by_hand, until = (
            self.extensions.get(assignment, timedelta()),
            self.deadlines.get(assignment),
        )
        return max(by_hand, until - due) if until and due else by_hand

    def extension(self, assignment: str, due: datetime | None) -> timedelta:
        return max(self.granted(assignment, due), self.accommodation.length)


def gives_slip_days(late: LateRules, given: Mapping[str, Allowances]) -> bool:
    """Whether any student has some."""
    return bool(late.slip_days) or any(own.accommodation.slip_days for own in given.values())


def read_allowances(gradebook: api.Gradebook) -> dict[str, Allowances]:
    """By student. One who has none gets an empty set."""
    found: dict[str, Allowances] = defaultdict(Allowances)
    for row in rows_of(gradebook, allowances):
        own = found[row.student_id]
        if row.kind == Kind.EXTENSION:
            own.extensions[row.assignment] = row.length
        elif row.kind == Kind.LMS_DEADLINE:
            own.deadlines[row.assignment] = row.until
        elif row.kind == Kind.ACCOMMODATION:
            own.accommodation = Accommodation(row.length, row.slip_days, row.why)
        elif row.kind in (Kind.EXCUSAL, Kind.LMS_EXCUSAL):
            own.excused[row.assignment] = row.why
    for name, student, length in extensions_from_nbgrader(gradebook):
        found[student].extensions[name] = length or timedelta()
        found[student].deadlines.pop(name, None)
    return found


def extensions_from_nbgrader(gradebook: api.Gradebook) -> list[sql.Row]:
    """The assignment, student and length of each that was changed through nbgrader's API."""
    work, name = api.SubmittedAssignment, api.Assignment.name
    is_its_mirror = (mirrors.c.assignment == name) & (mirrors.c.student_id == work.student_id)
    query = sql.select(name, work.student_id, work.extension).select_from(work).join(api.Assignment)
    query = query.outerjoin(mirrors, is_its_mirror)
    return gradebook.db.execute(
        query.where(work.extension.is_distinct_from(mirrors.c.extension))
    ).all()


def _remove(gradebook: api.Gradebook, assignment: str, student: str, *kinds: Kind) -> None:
    own = allowances.delete().filter_by(student_id=student, assignment=assignment)
    gradebook.db.execute(own.where(allowances.c.kind.in_(kinds)))


def _add(gradebook: api.Gradebook, name: str, student: str, kind: Kind, **values: object) -> None:
    put(gradebook, allowances, student_id=student, assignment=name, kind=kind, **values)


def set_extension(gradebook: api.Gradebook, name: str, student: str, length: timedelta) -> None:
    """The later word counts, so it overrules a deadline from an LMS."""
    own = allowances.update().filter_by(student_id=student, assignment=name, kind=Kind.LMS_DEADLINE)
    gradebook.db.execute(own.values(kind=Kind.OVERRULED_DEADLINE))
    _remove(gradebook, name, student, Kind.EXTENSION)
    if length:
        _add(gradebook, name, student, Kind.EXTENSION, length=length)


def set_deadlines(
    gradebook: api.Gradebook, name: str, dates: Mapping[str, datetime | None]
) -> list[str]:
    """An LMS's own deadlines, by student. Return those who had one and now have none."""
    rows = rows_of(gradebook, allowances, assignment=name)
    known = {row.student_id: row.until for row in rows if row.until}
    for student, until in dates.items():
        if known.get(student) != until:
            _remove(gradebook, name, student, Kind.LMS_DEADLINE, Kind.OVERRULED_DEADLINE)
            if until:
                _add(gradebook, name, student, Kind.LMS_DEADLINE, until=until)
    return [student for student, until in dates.items() if student in known and not until]


def set_accommodation(gradebook: api.Gradebook, student: str, given: Accommodation) -> None:
    _remove(gradebook, "", student, Kind.ACCOMMODATION)
    if given.length or given.slip_days:
        _add(gradebook, "", student, Kind.ACCOMMODATION, **given._asdict())


def set_excusal(gradebook: api.Gradebook, name: str, student: str, why: str | None) -> None:
    """With no reason at all, the excusal ends."""
    _remove(gradebook, name, student, Kind.EXCUSAL, Kind.LMS_EXCUSAL)
    if why is not None:
        _add(gradebook, name, student, Kind.EXCUSAL, why=why)


def mirror_excusals(gradebook: api.Gradebook, in_lms: set[tuple[str, str]], why: str) -> None:
    """`in_lms` has each one's assignment and student. Those given here stand, whatever it says."""
    by_hand, known = (
        {(row.assignment, row.student_id) for row in rows_of(gradebook, allowances, kind=kind)}
        for kind in (Kind.EXCUSAL, Kind.LMS_EXCUSAL)
    )
    for name, student in known - in_lms:
        _remove(gradebook, name, student, Kind.LMS_EXCUSAL)
    for name, student in in_lms - known - by_hand:
        _add(gradebook, name, student, Kind.LMS_EXCUSAL, why=why)
