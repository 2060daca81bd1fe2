"""Turn a roster file into checked entries, or say which row is wrong and why."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import is_safe_id
from mlcourse.lms.names import split_name, squash
from mlcourse.lms.roster.headings import (
    WORKSHEET,
    is_points_row,
    roster_columns,
    roster_kind,
    roster_table,
)
from mlcourse.lms.spreadsheet import read_sheets
from mlcourse.lms.tables import Row, identifier, read_each
from mlcourse.records.people import CANVAS, STUDENT_FIELDS, Person
from mlcourse.records.schema import ACCOUNT_FIELDS

_ID_FIELDS = ("canvas_id", "sis_user_id", "sis_login_id", "id_number", "username", "lms_user_id")
_PARTICIPANT = re.compile(r"participant ?(\d+)", re.IGNORECASE)
_TOTAL = re.compile(r"((grand )?totals?|count|average)\W*\d*|# .*", re.IGNORECASE)


@dataclass
class RosterRow:
    """`cells` holds every column that we know, by field. `excused` are Canvas's headings."""

    row: int
    member: Person
    cells: dict[str, str]
    excused: list[str] = field(default_factory=list)


@dataclass
class Roster:
    kind: str
    entries: list[RosterRow] = field(default_factory=list)
    canvas_columns: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return self.kind if self.kind == WORKSHEET else f"{self.kind} roster"


def read_roster(path: Path, id_column: str = "", sheet: str = "", encoding: str = "") -> Roster:
    table = roster_table(read_sheets(path, encoding), id_column, sheet)
    roster = Roster(kind := roster_kind(table))
    columns, id_fields = roster_columns(table, kind)
    rows = list(table.rows(columns, allow_short=False))
    if kind == CANVAS:
        roster.canvas_columns = _canvas_assignments(table.headings, rows)
        rows = [row for row in rows if not _is_about_assignments(row)]

    def take(row: Row) -> None:
        entry = _entry(row, kind, id_fields)
        entry.excused = [
            heading
            for heading, cell in zip(table.headings, row.cells, strict=False)
            if heading in roster.canvas_columns and cell.casefold() in ("ex", "excused")
        ]
        if kind == CANVAS and _is_test_student(entry.member):
            roster.notes.append(f"row {row.number} is Canvas's test student, and was left out")
        else:
            roster.entries.append(entry)

    read_each(rows, take)
    if not roster.entries:
        raise CourseError(f"there are no students below the header in row {table.header_row}")
    _refuse_duplicates(roster.entries)
    if guess := table.sheet.guessed_encoding:
        texts = (text for entry in roster.entries for text in entry.cells.values())
        sample = next((f", which gives {text!r}" for text in texts if not text.isascii()), "")
        roster.notes.append(f"the file was read as {guess}{sample}; --encoding chooses another")
    return roster


def _canvas_assignments(headings: list[str], rows: list[Row]) -> dict[str, str]:
    """Each assignment's heading, with its points."""
    points = next((row.cells for row in rows if is_points_row(row.cells)), [""] * len(headings))
    pairs = zip(headings, points, strict=False)
    return {heading: cell for heading, cell in pairs if re.fullmatch(r".+ \(\d+\)", heading)}


def _is_about_assignments(row: Row) -> bool:
    """Canvas's row of posting policies has nothing in any column that describes a student."""
    return is_points_row(row.cells) or not any(row[name] for name in row.columns)


def _is_test_student(member: Person) -> bool:
    named = squash(member.first_name + member.last_name) == "teststudent"
    return not member.sis_user_id and (
        named or bool(re.fullmatch("[0-9a-f]{40}", member.sis_login_id))
    )


def _entry(row: Row, kind: str, id_fields: Sequence[str]) -> RosterRow:
    values = {name: row[name] for name in row.columns}
    values |= {name: identifier(values[name]) for name in _ID_FIELDS if name in values}
    student = next(filter(None, (identifier(row[name]) for name in id_fields)), "")
    known: dict[str, Any] = {n: values.get(n, "") for n in (*STUDENT_FIELDS, *ACCOUNT_FIELDS)}
    member = Person(student, **known)
    if name := values.get("name"):
        if not member.first_name and not member.last_name:
            member.first_name, member.last_name = split_name(name)
        elif "last_name" not in values:
            member.last_name = name.removeprefix(f"{member.first_name} ")
    if member.email and not is_email(member.email):
        raise CourseError(f"{member.email!r} is no email address; have the columns shifted?")
    if member.canvas_id and not member.canvas_id.isdecimal():
        raise CourseError(f"Canvas's ID is a number, and {member.canvas_id!r} is not")
    if kind == WORKSHEET:
        if not (found := _PARTICIPANT.fullmatch(values["participant"])):
            raise CourseError(f"the identifier {values['participant']!r} is not `Participant N`")
        values["participant"] = found[1]
    # A worksheet may give only names, which are then looked up in the gradebook.
    if student or kind != WORKSHEET:
        check_id(member)
    return RosterRow(row.number, member, values)


def is_email(text: str) -> bool:
    return bool(re.fullmatch(r"[^@\s]+@[^@\s]+", text))


def check_id(member: Person) -> None:
    if not member.id:
        raise CourseError("the id is missing")
    if not is_safe_id(member.id):
        raise CourseError(
            f"{member.id[:60]!r} cannot be a student id, which names a folder: it must have at "
            'most 128 characters, no leading dot and none of < > " ` \\ / * ? [ ]'
        )
    if _PARTICIPANT.fullmatch(member.id):
        raise CourseError("this looks like a Moodle worksheet; download it again in English")
    if not member.email and not (member.first_name and member.last_name):
        for label in filter(_TOTAL.fullmatch, (member.id, member.first_name, member.last_name)):
            raise CourseError(f"{label!r} looks like a total or a remark; delete that row")


def _refuse_duplicates(entries: list[RosterRow]) -> None:
    seen: dict[tuple[str, str], int] = {}
    for entry in entries:
        keys = {
            "id": entry.member.id,
            "Canvas ID": entry.member.canvas_id,
            "participant": entry.cells.get("participant", ""),
        }
        for label, value in keys.items():
            # Ids name folders, and many file systems ignore case.
            first = seen.setdefault((label, value.casefold()), entry.row)
            if value and first != entry.row:
                raise CourseError(f"row {entry.row}: the {label} {value!r} is also in row {first}")
