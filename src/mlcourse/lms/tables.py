"""Read a spreadsheet that says something of each of some students, by its headings."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.lms.names import squash
from mlcourse.lms.roster.headings import TITLE_ROWS
from mlcourse.lms.roster.reading import NOTHING, identifier, refuse_ragged
from mlcourse.lms.spreadsheet import Sheet, read_sheets
from mlcourse.records.lms import members

SHOWN_ERRORS = 5
# In the order of preference, where a file has several.
STUDENT_HEADINGS = "studentid sisloginid sisuserid id username idnumber email emailaddress student"


@dataclass(frozen=True)
class Row:
    """Both go by field."""

    number: int
    cells: dict[str, str]
    untidied: dict[str, str]

    def __getitem__(self, field: str) -> str:
        text = self.cells.get(field, "")
        return "" if text.casefold() in NOTHING else text

    def amount(self, field: str) -> float | None:
        if not (text := unicodedata.normalize("NFKC", self[field])):
            return None
        if not re.fullmatch(r"[+-]?(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][+-]?0?\d)?", text):
            raise CourseError(f"{text[:40]!r} under `{field}` is not a plain number, such as 1.5")
        return float(text.replace(",", "."))


def read_rows(path: Path, headings: Mapping[str, str], *needed: Sequence[str]) -> list[Row]:
    """`headings` gives each field's. The header row must have one field of each of `needed`."""
    found = [
        (len(columns), not sheet.problem, -index, sheet, columns)
        for sheet in read_sheets(path)
        for index, (_, cells) in enumerate(sheet.rows[:TITLE_ROWS])
        if (columns := _columns(cells, headings))
        if all(columns.keys() & fields for fields in needed)
    ]
    if not found:
        wanted = ", and ".join(" or ".join(f"`{f}`" for f in fields) for fields in needed)
        raise CourseError(f"no row has the headings {wanted}")
    if len(names := dict.fromkeys(repr(sheet.name) for *_, sheet, _ in found)) > 1:
        raise CourseError(f"the sheets {', '.join(names)} could each be meant; keep only one")
    *_, index, sheet, columns = max(found, key=lambda one: one[:3])
    if sheet.problem:
        raise CourseError(sheet.problem)
    return _rows_below(sheet, -index, columns)


def _columns(cells: list[str], headings: Mapping[str, str]) -> dict[str, int]:
    keys = [squash(cell) for cell in cells]
    return {
        field: keys.index(heading)
        for field, words in headings.items()
        if (heading := next((word for word in words.split() if word in keys), None))
    }


def _rows_below(sheet: Sheet, index: int, columns: dict[str, int]) -> list[Row]:
    (top, header), rows = sheet.rows[index], []
    for heading in (header[place] for place in columns.values()):
        if [squash(cell) for cell in header].count(squash(heading)) > 1:
            raise CourseError(f"row {top}: two columns are headed {heading!r}; remove one")
    for number, cells in (row for row in sheet.rows[index + 1 :] if row[1] != header):
        try:
            # Some programs leave out the empty cells at the end of a row.
            refuse_ragged(sheet, header, cells + [""] * (len(header) - len(cells)))
        except CourseError as error:
            raise CourseError(f"row {number}: {error}") from error
        tidy, untidied = (
            {field: "".join(texts[place : place + 1]) for field, place in columns.items()}
            for texts in (cells, sheet.untidied[number])
        )
        rows.append(Row(number, tidy, untidied))
    if not rows:
        raise CourseError(f"there is nothing below the header in row {top}")
    return rows


def read_each(rows: Sequence[Row], read: Callable[[Row], None]) -> None:
    """One error names the first few rows that are wrong, so that they can be mended together."""
    errors = []
    for row in rows:
        try:
            read(row)
        except CourseError as error:
            errors.append(f"row {row.number}: {error}")
    if errors:
        more = len(errors) - SHOWN_ERRORS
        raise CourseError(". ".join(errors[:SHOWN_ERRORS] + [f"And {more} more rows"] * (more > 0)))


class Students:
    """Finds a student by their id, or by any other that a roster has given them."""

    def __init__(self, gradebook: api.Gradebook, others: Sequence[str] = ()) -> None:
        """`others` have handed in work, but may not be on the roster."""
        known = members(gradebook)
        self._aliases = {student: {student.casefold()} for student in others}
        self._aliases |= {student: member.aliases for student, member in known.items()}
        self._canvas = {member.canvas_id: student for student, member in known.items()}

    def find(self, text: str) -> str:
        if text in self._aliases:
            return text
        if not (text := identifier(text)):
            raise CourseError("the student is missing")
        found = [student for student, own in self._aliases.items() if text.casefold() in own]
        if len(found) > 1:
            raise CourseError(f"{text!r} could be any of the students {', '.join(found)}")
        if found or text in self._canvas:
            return found[0] if found else self._canvas[text]
        for student in (one for one in self._aliases if one.lstrip("0") == text.lstrip("0")):
            raise CourseError(
                f"{text!r} is {student!r} but for leading zeros, which spreadsheets drop; "
                "format that column as text, and write it in full"
            )
        raise CourseError(f"no student has the id {text[:60]!r}")
