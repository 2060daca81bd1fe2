"""From formats 1 to 7, or from none: dates and allowances get one table each, and work its rows.

Those formats named no version, and each only added tables and columns.
"""

from datetime import timedelta
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from alembic import context
from nbgrader import api

from mlcourse.course.folder import Course
from mlcourse.judging.repair.folder import list_folder
from mlcourse.judging.repair.locate import RECEIPTS
from mlcourse.records import schema
from mlcourse.records.allowances import Kind, extensions_from_nbgrader
from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.migrations.old_attempts import OldWork
from mlcourse.records.people import CANVAS

revision, down_revision = "8", None
_DROPPED = ("result", "due_date", "freeze", "extension", "deadline", "accommodation", "excused")


def upgrade() -> None:
    course, gradebook = (context.config.attributes[name] for name in ("course", "gradebook"))
    connection, tables = gradebook.db.connection(), sql.MetaData()
    tables.reflect(connection, only=lambda name, _: name.removeprefix("mlcourse_") in _DROPPED)
    old: dict[str, list[Any]] = {name: [] for name in _DROPPED}
    for name, table in tables.tables.items():
        # SQLite keeps a length of time as a date.
        for column in (one for one in table.c if one.name in ("extension", "by_hand", "granted")):
            column.type = sql.Interval()
        old[name.removeprefix("mlcourse_")] = list(connection.execute(table.select()))
    schema.create_missing(connection)
    _schedules(gradebook, old)
    _allowances(gradebook, old)
    for name in OldWork(course, gradebook, old["result"]).record():
        put(gradebook, schema.schedules, assignment=name, is_set=True)
    _canvas_uploads(course, gradebook)
    tokens, is_enrolled = schema.tokens, schema.tokens.c.name.in_(sql.select(api.Student.id))
    connection.execute(tokens.delete().where(tokens.c.role == "student", ~is_enrolled))
    tables.drop_all(connection)


def _schedules(gradebook: api.Gradebook, old: dict[str, list[Any]]) -> None:
    dates = {row.assignment: (row.due, row.confirmed) for row in old["due_date"]}
    if old["result"] and not hasattr(old["result"][0], "cells"):
        # Format 1 never asked for a zone.
        dates = {one.name: (one.duedate, False) for one in gradebook.assignments if one.submissions}
    for name, (due, has_zone) in dates.items():
        put(gradebook, schema.schedules, assignment=name, known_due=due, has_zone=has_zone)
    for row in old["freeze"]:
        put(
            gradebook, schema.schedules, assignment=row.assignment, frozen=row.at, frozen_by=row.who
        )


def _allowances(gradebook: api.Gradebook, old: dict[str, list[Any]]) -> None:
    def add(name: str, student: str, kind: Kind, **values: object) -> None:
        put(gradebook, schema.allowances, assignment=name, student_id=student, kind=kind, **values)

    lengths = {(row.assignment, row.student_id): row.extension for row in old["extension"]}
    for name, student, length in extensions_from_nbgrader(gradebook):
        lengths[name, student] = length
        put(gradebook, schema.mirrors, assignment=name, student_id=student, extension=length)
    for row in old["deadline"]:
        key = row.assignment, row.student_id
        # Any other extension than the one that the deadline gave is the instructor's later word.
        is_overruled = row.granted not in (None, lengths.get(key, timedelta()))
        add(*key, Kind.OVERRULED_DEADLINE if is_overruled else Kind.LMS_DEADLINE, until=row.until)
        if row.granted is not None and not is_overruled:
            lengths[key] = row.by_hand
    for key, length in lengths.items():
        if length:
            add(*key, Kind.EXTENSION, length=length)
    for row in old["accommodation"]:
        given = {"length": row.extension, "slip_days": row.slip_days, "why": row.why}
        add("", row.student_id, Kind.ACCOMMODATION, **given)
    for row in old["excused"]:
        kind = Kind.LMS_EXCUSAL if row.from_lms else Kind.EXCUSAL
        add(row.assignment, row.student_id, kind, why=row.why)


def _canvas_uploads(course: Course, gradebook: api.Gradebook) -> None:
    """Format 1 kept only the highest number, which is the right one where there is one file."""
    for row in rows_of(gradebook, schema.collected, system=CANVAS):
        key = {"assignment": row.assignment, "student_id": row.student_id}
        files = list_folder(course.path("submitted", row.assignment, row.student_id)).files
        names = [name for name in files if "/" not in name and name not in RECEIPTS]
        if len(names) == 1 and not rows_of(gradebook, schema.canvas_uploads, **key):
            kind = Path(names[0]).suffix.lower()
            put(gradebook, schema.canvas_uploads, **key, attachment=row.attachment, kind=kind)
