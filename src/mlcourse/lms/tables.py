"""Find the header row of a spreadsheet that people have saved, and read the rows below it."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.lms.names import squash
from mlcourse.lms.spreadsheet import Sheet, read_sheets
from mlcourse.records.people import people_in

TITLE_ROWS = 30
SHOWN_ERRORS = 5
# In the order of preference, where a file has several.
STUDENT_HEADINGS = "studentid sisloginid sisuserid id username idnumber email emailaddress student"
# Scientific notation, digit groups, a date, and the errors of a formula.
_MANGLED = re.compile(
    r"\d([.,]\d+[eE]\+?|[eE]\+)\d+|\d{1,3}([,. ]\d{3})+([.,]0+)?"
    r"|[\d-]{10} 00:00:00|#+|#[A-Z/0]+[!?]"
)
_NOTHING = {"-", "–", "n/a", "#n/a", "null", "nan"}


@dataclass(frozen=True)
class Row:
    """`row[field]` is the tidied text of that column, and empty if the file has none."""

    number: int
    cells: list[str]
    untidied: list[str]
    columns: Mapping[str, int]

    def __getitem__(self, field: str) -> str:
        text = self.cells[self.columns[field]] if field in self.columns else ""
        return "" if text.casefold() in _NOTHING else text

    def as_saved(self, field: str) -> str:
        return self.untidied[self.columns[field]]

    def amount(self, field: str) -> float | None:
        if not (text := unicodedata.normalize("NFKC", self[field])):
            return None
        if (number := plain_number(text)) is None:
            raise CourseError(f"{text[:40]!r} under `{field}` is not a plain number, such as 1.5")
        return number


def plain_number(text: str) -> float | None:
    """With a decimal point or a decimal comma."""
    is_number = re.fullmatch(r"[+-]?(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][+-]?0?\d)?", text)
    return float(text.replace(",", ".")) if is_number else None


@dataclass(frozen=True)
class Table:
    """`places` has the columns that could hold each field, the preferred one first."""

    sheet: Sheet
    header_row: int
    headings: list[str]
    places: dict[str, list[int]]

    def rows(self, columns: Mapping[str, int], allow_short: bool) -> Iterator[Row]:
        """Those below the header. Some programs leave out the empty cells at the end of a row."""
        width = max(place for place, heading in enumerate(self.headings, 1) if heading)
        for number, cells in self.sheet.rows.items():
            if number <= self.header_row or cells == self.headings:
                continue
            if not self.sheet.name and len(cells) != len(self.headings):
                size = f"{len(cells)} cells" if cells[1:] else "1 cell"
                problem = f"row {number}: it has {size} but the header has {width}"
                if any(cells[width:]):
                    raise CourseError(
                        f"{problem}; put quotes around a cell that holds the separator"
                    )
                if len(cells) < width and not allow_short:
                    raise CourseError(f"{problem}; complete the row or delete it")
            gap = [""] * (width - len(cells))
            yield Row(number, cells + gap, self.sheet.untidied[number] + gap, columns)

    def require_one(self, places: Sequence[int], meaning: str) -> None:
        if len(places) > 1:
            named = " and ".join(repr(self.headings[place]) for place in places)
            raise CourseError(f"row {self.header_row}: the columns {named} could each be {meaning}")


def find_table(
    sheets: Sequence[Sheet],
    headings: Mapping[str, str],
    needed: Sequence[Sequence[str]],
    if_none: str,
    if_several: str = "keep only one",
) -> Table:
    """The row near the top with the most fields is the header. It needs one of each of `needed`.

    `headings` gives the squashed headings of each field, in the order of preference.
    """
    found = [
        Table(sheet, number, cells, places)
        for sheet in sheets
        for number, cells in list(sheet.rows.items())[:TITLE_ROWS]
        if (places := _places(cells, headings))
        if all(places.keys() & fields for fields in needed)
    ]
    if not found:
        raise CourseError(sheets[0].problem if sheets and sheets[0].problem else if_none)
    if len(names := dict.fromkeys(repr(table.sheet.name) for table in found)) > 1:
        raise CourseError(f"the sheets {', '.join(names)} could each be meant; {if_several}")
    table = max(found, key=lambda one: (len(one.places), not one.sheet.problem, -one.header_row))
    if table.sheet.problem:
        raise CourseError(table.sheet.problem)
    return table


def _places(cells: list[str], headings: Mapping[str, str]) -> dict[str, list[int]]:
    keys = [squash(cell) for cell in cells]
    places = {
        field: [place for word in words.split() for place, key in enumerate(keys) if key == word]
        for field, words in headings.items()
    }
    return {field: found for field, found in places.items() if found}


def read_rows(
    path: Path, headings: Mapping[str, str], *needed: Sequence[str], wanted: str = ""
) -> list[Row]:
    """For a file of marks, extensions or times. Each field is read from its preferred column.

    An error names the headings as `wanted`, or else all that are `needed`.
    """
    wanted = wanted or ", and ".join(
        " or ".join(f"`{field}`" for field in fields) for fields in needed
    )
    table = find_table(read_sheets(path), headings, needed, f"no row has the headings {wanted}")
    for field, places in table.places.items():
        keys = {place: squash(table.headings[place]) for place in places}
        twins = [place for place in places if keys[place] == keys[places[0]]]
        table.require_one(twins, f"`{field}`; remove one")
    columns = {field: places[0] for field, places in table.places.items()}
    if not (rows := list(table.rows(columns, allow_short=True))):
        raise CourseError(f"there is nothing below the header in row {table.header_row}")
    return rows


def read_each(rows: Sequence[Row], read: Callable[[Row], None]) -> None:
    """One error names the first few rows that are wrong, so that they can be mended together."""
    errors = []
    for row in rows:
        try:
            read(row)
        except CourseError as error:
            errors.append(f"row {row.number}: {error}")
    if len(errors) > SHOWN_ERRORS:
        errors[SHOWN_ERRORS:] = [f"And {len(errors) - SHOWN_ERRORS} more rows"]
    if errors:
        raise CourseError(". ".join(errors))


def identifier(text: str) -> str:
    """An id as it was typed, unless a spreadsheet has taken it for a number and damaged it."""
    text = unicodedata.normalize("NFKC", text)
    if _MANGLED.fullmatch(text):
        raise CourseError(
            f"a spreadsheet has turned an id into {text!r}; "
            "use the original download, or format that column as text and enter the ids again"
        )
    return re.sub(r"^(\d+)[.,]00?$", r"\1", text)


class Students:
    """Finds a student by their id, or by any other that a roster has given them."""

    def __init__(self, gradebook: api.Gradebook, others: Sequence[str] = ()) -> None:
        """`others` have handed in work, but may not be on the roster."""
        known = people_in(gradebook)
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
