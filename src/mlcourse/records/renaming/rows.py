"""Give every row of one student to another id, and join two where only one can stay.

The caller commits.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.records import schema
from mlcourse.records.access import Role
from mlcourse.records.attempts import FIELDS, Attempt, in_turn
from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.renaming.folders import folder_for

Row = dict[str, Any]
STUDENTS, SUBMISSIONS = api.Student.__table__, api.SubmittedAssignment.__table__
# What only tells of the past does not make an id one that is in use.
_LOGS = (schema.change_log, schema.changes)


def student_column(table: sql.Table) -> sql.Column[str] | None:
    """A table names its student in a column called `student_id` or `student`, but for two."""
    names = {STUDENTS: ["id"], schema.tokens: ["name"]}.get(table, ["student_id", "student"])
    return next((table.c[name] for name in names if name in table.c), None)


def _columns() -> Iterator[sql.Column[str]]:
    return (one for one in map(student_column, schema.every_table()) if one is not None)


def _is_of(column: sql.Column[str], student: str) -> sql.ColumnElement[bool]:
    if column.table is schema.tokens:
        return (column == student) & (schema.tokens.c.role == Role.STUDENT)
    return column == student


def has_rows(gradebook: api.Gradebook, student: str) -> bool:
    queries = (sql.select(c).where(_is_of(c, student)) for c in _columns() if c.table not in _LOGS)
    return any(gradebook.db.execute(query.limit(1)).first() for query in queries)


def _filled(old: Row, new: Row) -> Row:
    return {name: value or old[name] for name, value in new.items()}


def _more_generous(old: Row, new: Row) -> Row:
    amounts = {
        name: max((row[name] for row in (old, new) if row[name] is not None), default=None)
        for name in ("length", "until", "slip_days")
    }
    reasons = dict.fromkeys(filter(None, (new["why"], old["why"])))
    return new | amounts | {"why": "; ".join(reasons)}


def _in_other_groups(old: Row, new: Row) -> Row:
    raise CourseError(
        f"for {new['assignment']}, they are in the groups {old['name']} and {new['name']}; "
        "first put both in the same group, or take one of them out"
    )


def _frozen_twice(_: Row, new: Row) -> Row:
    raise CourseError(f"both have a frozen grade for {new['assignment']}; first end its freeze")


# How two rows that differ and have the same key become one. Any other table's are refused.
JOINS: dict[sql.Table, Callable[[Row, Row], Row]] = {
    STUDENTS: _filled,
    schema.accounts: _filled,
    schema.allowances: _more_generous,
    schema.groups: _in_other_groups,
    schema.frozen_grades: _frozen_twice,
    schema.choices: lambda *rows: max(rows, key=lambda row: row["at"]),
    schema.collected: lambda *rows: max(rows, key=lambda row: (row["attachment"], row["modified"])),
    schema.canvas_uploads: lambda *rows: max(rows, key=lambda row: row["attachment"]),
    **dict.fromkeys((schema.mirrors, schema.dropped, schema.excusals), lambda _, new: new),
}


def move_rows(gradebook: api.Gradebook, old: str, new: str) -> None:
    """All but attempts and submissions. The row of `old` in nbgrader's students stays for now."""
    choices = schema.choices
    gradebook.db.execute(choices.update().filter_by(student_id=old, who=old).values(who=new))
    for column in (one for one in _columns() if one.table not in (schema.attempts, SUBMISSIONS)):
        table, is_old = column.table, _is_of(column, old)
        if not column.primary_key:
            gradebook.db.execute(table.update().where(is_old).values({column: new}))
            continue
        for found in gradebook.db.execute(table.select().where(is_old)).mappings().all():
            put(gradebook, table, **_joined(gradebook, table, {**found, column.name: new}))
        if table is not STUDENTS:
            gradebook.db.execute(table.delete().where(is_old))
    _move_undoings(gradebook, old, new)


def _joined(gradebook: api.Gradebook, table: sql.Table, row: Row) -> Row:
    key = {column.name: row[column.name] for column in table.primary_key}
    for other in (one._asdict() for one in rows_of(gradebook, table, **key)):
        if other != row and table not in JOINS:
            raise CourseError(f"both have a row in {table.name}; first remove one of them")
        return row if other == row else JOINS[table](row, other)
    return row


def _move_undoings(gradebook: api.Gradebook, old: str, new: str) -> None:
    """So that an earlier change is undone for the same student."""
    log, names = schema.change_log, {column.table.name: column.name for column in _columns()}
    for number, undo in gradebook.db.execute(sql.select(log.c.id, log.c.undo)).all():
        places = [
            (part, name)
            for one in undo.get("rows", ())
            for part in filter(None, (one["key"], one["before"], one["after"]))
            if part.get(name := names.get(one["table"])) == old
            if part.get("role", Role.STUDENT) == Role.STUDENT
        ]
        for part, name in places:
            part[name] = new
        if places:
            put(gradebook, log, id=number, undo=undo)


def attempts_of(gradebook: api.Gradebook, student: str) -> list[Attempt]:
    query = sql.select(*schema.attempts.c[tuple(FIELDS)]).filter_by(student=student)
    return [Attempt(*row) for row in gradebook.db.execute(query)]


def move_attempts(gradebook: api.Gradebook, old: str, new: str) -> list[tuple[str, str, int]]:
    """Return each folder's old and new place, and its number. Two lists are numbered as one."""
    table, by_route, moves = schema.attempts, defaultdict(list), []
    for one in in_turn([*attempts_of(gradebook, new), *attempts_of(gradebook, old)]):
        by_route[one.assignment, one.route, bool(one.number)].append(one)
    for own in by_route.values():
        is_mixed, places = len({one.student for one in own}) > 1, {one.folder for one in own}
        for place, one in enumerate(own, 1):
            number = place if is_mixed and one.number else one.number
            if (one.student, one.number) == (new, number):
                continue
            folder = folder_for(one, new, number)
            # The name of an old format's folder may have no id in it.
            folder += f"-{one.id}" if folder and folder in places else ""
            # As a new row, which a running server then reads.
            gradebook.db.execute(table.delete().filter_by(id=one.id))
            changed = {"student": new, "number": number, "folder": folder}
            gradebook.db.execute(table.insert(), vars(one) | changed)
            if folder:
                moves.append((one.folder, folder, number))
    return moves
