"""Who changed the course, when and why, with the rows that would undo it. The caller commits."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.times import utc_now
from mlcourse.records import schema
from mlcourse.records.marking.history import Author, record_restored

# Which rows of which tables a change may touch.
Scope = Mapping[sql.Table, sql.ColumnElement[bool]]
Rows = dict[tuple[str, tuple[Any, ...]], dict[str, Any]]
# A table's name, the columns of one row's key, and its other columns before and after. Only those
# that differ are kept, and None stands for no row.
Difference = dict[str, Any]
DATES_AND_ALLOWANCES: Scope = dict.fromkeys(
    (
        *(api.Assignment.__table__, schema.schedules, schema.section_dates, schema.rules),
        *(schema.allowances, schema.choices, schema.groups, schema.dropped),
    ),
    sql.true(),
)


def rows_in(gradebook: api.Gradebook, scope: Scope) -> Rows:
    return {
        (table.name, tuple(row[column.name] for column in table.primary_key)): dict(row)
        for table, chosen in scope.items()
        for row in gradebook.db.execute(table.select().where(chosen)).mappings()
    }


def differences(before: Rows, after: Rows) -> list[Difference]:
    tables, found = _tables(), []
    for place in before | after:
        if (old := before.get(place)) == (new := after.get(place)):
            continue
        key = dict(zip(tables[place[0]].primary_key.columns.keys(), place[1], strict=True))
        columns = [n for n in old or new or () if not (old and new) or old[n] != new[n]]
        old, new = (row and {n: _as_json(row[n]) for n in columns} for row in (old, new))
        found.append({"table": place[0], "key": key, "before": old, "after": new})
    return found


def restore(gradebook: api.Gradebook, found: Sequence[Difference], by: Author) -> None:
    """Put the rows back as they were, unless any has changed again."""
    tables, history = _tables(), schema.changes
    last = gradebook.db.scalar(sql.select(sql.func.max(history.c.id))) or 0
    # A row must be there before any that refers to it, and go only after them.
    places = {name: place for place, name in enumerate(tables)}
    for one in sorted(found, key=lambda d: places[d["table"]] * (1 if d["before"] else -1)):
        table, old, new = tables[one["table"]], one["before"], one["after"]
        row = gradebook.db.execute(table.select().filter_by(**one["key"])).mappings().first()
        if (row and {name: _as_json(row[name]) for name in new or row}) != new:
            raise CourseError("what it changed has changed again; first undo the later change")
        values = {name: _from_json(table.c[name], value) for name, value in (old or {}).items()}
        if table is api.Grade.__table__ and not (old and new):
            record_restored(gradebook, by, one["key"]["id"], new, old)
        if not old:
            gradebook.db.execute(table.delete().filter_by(**one["key"]))
        elif not new:
            gradebook.db.execute(table.insert(), values)
        else:
            gradebook.db.execute(table.update().filter_by(**one["key"]).values(values))
    # The trigger takes each changed mark for Formgrader's.
    gradebook.db.execute(history.update().where(history.c.id > last).values(**vars(by)))


def log_change(
    gradebook: api.Gradebook, by: Author, words: str, undo: dict[str, Any], **about: object
) -> None:
    """`about` is any of `assignment`, `student_id` and `moved`. With no `undo`, it is final."""
    row = {"at": utc_now(), "words": words, "undo": undo, **vars(by), **about}
    gradebook.db.execute(schema.change_log.insert(), row | {"can_undo": bool(undo)})


def logged_changes(gradebook: api.Gradebook, most: int, **where: object) -> list[Any]:
    """The newest first, and without their `undo`, which can be large."""
    table = schema.change_log
    query = sql.select(*(column for column in table.c if column.name != "undo")).filter_by(**where)
    return list(gradebook.db.execute(query.order_by(table.c.id.desc()).limit(most)))


def _tables() -> dict[str, sql.Table]:
    return {table.name: table for table in schema.every_table()}


def _as_json(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return value.total_seconds() if isinstance(value, timedelta) else value


def _from_json(column: sql.Column[Any], value: Any) -> Any:
    if value is not None and isinstance(column.type, sql.Interval):
        return timedelta(seconds=value)
    is_moment = value is not None and isinstance(column.type, sql.DateTime)
    return datetime.fromisoformat(value) if is_moment else value
