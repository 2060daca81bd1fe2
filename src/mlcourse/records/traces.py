"""Find whose marks have changed, in far less time than it takes to read the marks."""

from dataclasses import dataclass, field
from typing import Self

import sqlalchemy as sql
from nbgrader import api

from mlcourse.records import schema

# An assignment and a student. Either is empty if it stands for all.
Place = tuple[str, str]
_RESULTS, _ATTEMPTS = schema.results, schema.attempts
_WORK = api.SubmittedAssignment.__table__
# For each table that only grows: its serial, and the query for the places of its rows.
_LOGS = [
    (schema.changes.c.id, sql.select(*schema.changes.c["assignment", "student_id"])),
    (schema.change_log.c.id, sql.select(*schema.change_log.c["assignment", "student_id"])),
    (_ATTEMPTS.c.serial, sql.select(*_ATTEMPTS.c["assignment", "student"])),
    (
        _RESULTS.c.serial,
        sql.select(*_ATTEMPTS.c["assignment", "student"]).join(
            _RESULTS, _RESULTS.c.attempt == _ATTEMPTS.c.id
        ),
    ),
]
_SUBMISSIONS = sql.select(
    sql.literal(""),
    _WORK.c.student_id,
    sql.func.count(),
    sql.func.aggregate_strings(sql.cast(_WORK.c.timestamp, sql.Text), " "),
).group_by(_WORK.c.student_id)
_WAITING = (
    sql.select(api.Assignment.name, _WORK.c.student_id, sql.func.count())
    .select_from(api.Grade.__table__.join(api.SubmittedNotebook.__table__).join(_WORK))
    .join(api.Assignment.__table__, api.Assignment.id == _WORK.c.assignment_id)
    .where(api.Grade.needs_manual_grade)
    .group_by(api.Assignment.name, _WORK.c.student_id)
)


@dataclass(frozen=True)
class Traces:
    """The last `serials` of the logs, and the `rows` that nbgrader can change with no log."""

    serials: list[int] = field(default_factory=list)
    rows: frozenset[tuple] = frozenset()

    @classmethod
    def read(cls, gradebook: api.Gradebook) -> Self:
        db = gradebook.db.connection()
        serials = [db.scalar(sql.select(sql.func.max(serial))) or 0 for serial, _ in _LOGS]
        rows = (tuple(row) for query in (_SUBMISSIONS, _WAITING) for row in db.execute(query).all())
        return cls(serials, frozenset(rows))

    def changed_since(self, earlier: Self, gradebook: api.Gradebook) -> set[Place]:
        pairs = list(zip(earlier.serials, self.serials, strict=False))
        # There is no earlier reading, or a backup has been restored.
        if not pairs or any(then > now for then, now in pairs):
            return {("", "")}
        found = {(row[0], row[1]) for row in self.rows ^ earlier.rows}
        for (serial, places), (then, now) in zip(_LOGS, pairs, strict=True):
            if now > then:
                found.update(map(tuple, gradebook.db.execute(places.where(serial > then))))
        return found
