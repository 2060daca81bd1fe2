"""Find a roster's header row, and tell what each column holds and which system wrote it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mlcourse.course.errors import CourseError
from mlcourse.lms.names import squash
from mlcourse.lms.spreadsheet import Sheet
from mlcourse.records.lms import CANVAS, MOODLE, PLAIN

WORKSHEET = "Moodle grading worksheet"
TITLE_ROWS = 30

_SYNONYMS = {
    "id": "id studentid studentnumber studentno studentidnumber sid uid userid netid identifier "
    "matriculationnumber matricno matrikelnummer rollno rollnumber registrationnumber",
    "id_number": "idnumber",
    "username": "username login loginid",
    "sis_user_id": "sisuserid sisid",
    "sis_login_id": "sisloginid",
    "canvas_id": "canvasid canvasuserid",
    "lms_user_id": "lmsuserid",
    "first_name": "firstname firstnames first givenname givennames forename forenames vorname",
    "last_name": "lastname last surname familyname nachname",
    "name": "name fullname student studentname sortablename",
    "email": "email emailaddress mail studentemail emailadresse",
    "section": "section",
    "status": "status",
    "maximum": "maximumgrade",
    "handed_in": "lastmodifiedsubmission",
    "grade_modified": "lastmodifiedgrade",
}
_FIELDS = {heading: name for name, words in _SYNONYMS.items() for heading in words.split()}
_IDS = ("id", "id_number", "username", "sis_user_id", "sis_login_id")
_MOODLE_ONLY = {"institution", "lastdownloadedfromthiscourse", "coursetotalreal"}
# Where an LMS gives several ids, a new student gets the first of these that is filled in.
_PREFERRED = {
    CANVAS: ("sis_login_id", "sis_user_id", "canvas_id"),
    MOODLE: ("username", "id_number", "email"),
    WORKSHEET: ("username", "id_number", "email"),
}


@dataclass
class Table:
    """`columns` gives each field's place, and `id_columns` where to look for a student's id."""

    sheet: Sheet
    header_row: int
    headings: list[str]
    rows: list[tuple[int, list[str]]]
    kind: str
    columns: dict[str, int]
    id_columns: list[int]


def find_table(sheets: Sequence[Sheet], id_column: str = "", sheet_name: str = "") -> Table:
    names = [sheet.name for sheet in sheets]
    if sheet_name and not (sheets := [s for s in sheets if squash(s.name) == squash(sheet_name)]):
        raise CourseError(f"it has no sheet {sheet_name!r}, only: {', '.join(names)}")
    found = [(*best, sheet) for sheet in sheets if (best := _header(sheet, id_column))]
    if not found:
        wanted = f"a column {id_column!r}" if id_column else "an id or email column"
        hint = "" if id_column else "; head one `id`, or name it with --id-column"
        raise CourseError(
            next((s.problem for s in sheets[:1] if s.problem), f"no row heads {wanted}{hint}")
        )
    if len(found) > 1 and found[0][2].name:
        listing = ", ".join(repr(sheet.name) for *_, sheet in found)
        raise CourseError(f"the sheets {listing} each look like a roster; choose one with --sheet")
    _, index, sheet = max(found, key=lambda candidate: (candidate[0], not candidate[2].problem))
    if sheet.problem:
        raise CourseError(sheet.problem)
    (number, headings), rows = sheet.rows[index], sheet.rows[index + 1 :]
    table = Table(sheet, number, headings, rows, _kind(headings, rows), {}, [])
    _assign_columns(table, id_column)
    return table


def is_points_row(cells: list[str]) -> bool:
    return any(cell.casefold() == "points possible" for cell in cells)


def _header(sheet: Sheet, id_column: str) -> tuple[int, int] | None:
    """How many headings the likeliest row has that we know, and its index."""
    candidates = []
    for index, (_, cells) in enumerate(sheet.rows[:TITLE_ROWS]):
        keys = set(map(squash, cells))
        fields = {_FIELDS[key] for key in keys if key in _FIELDS}
        if squash(id_column) in keys if id_column else fields & {*_IDS, "email"}:
            candidates.append((len(fields), index))
    return max(candidates, key=lambda candidate: candidate[0], default=None)


def _kind(headings: list[str], rows: list[tuple[int, list[str]]]) -> str:
    keys = set(map(squash, headings))
    has_points = any(is_points_row(cells) for _, cells in rows)
    if "id" in keys and (has_points or keys & {"sisuserid", "sisloginid"}):
        return CANVAS
    if "identifier" in keys and keys & {"maximumgrade", "lastmodifiedgrade", "grade"}:
        return WORKSHEET
    return MOODLE if "emailaddress" in keys and keys & _MOODLE_ONLY else PLAIN


def _assign_columns(table: Table, id_column: str) -> None:
    own = {CANVAS: {"id": "canvas_id"}, WORKSHEET: {"identifier": "participant"}}
    fields = _FIELDS | own.get(table.kind, {})
    keys = [squash(heading) for heading in table.headings]
    places: dict[str, list[int]] = {}
    for place, key in enumerate(keys):
        if key in fields:
            places.setdefault(fields[key], []).append(place)
    table.columns = {name: found[0] for name, found in places.items() if name != "id"}
    for name in ("email", "first_name", "last_name", "canvas_id", "participant"):
        _only_one(table, places.get(name, []), f"the {name.replace('_', ' ')}; remove one")
    if id_column:
        table.id_columns = [place for place, key in enumerate(keys) if key == squash(id_column)]
        _only_one(table, table.id_columns, "the id; remove one")
    elif table.kind == PLAIN:
        ids = sorted(place for name in _IDS for place in places.get(name, []))
        _only_one(table, ids, "the id; choose one with --id-column")
        table.id_columns = ids or places["email"]
    else:
        table.id_columns = [places[name][0] for name in _PREFERRED[table.kind] if name in places]


def _only_one(table: Table, places: list[int], what: str) -> None:
    if len(places) > 1:
        listing = " and ".join(repr(table.headings[place]) for place in places)
        raise CourseError(f"row {table.header_row}: the columns {listing} could each be {what}")


def canvas_assignments(table: Table) -> dict[str, str]:
    """Each assignment's heading, with its points."""
    points = next((cells for _, cells in table.rows if is_points_row(cells)), [])
    return {
        heading: "".join(points[place : place + 1])
        for place, heading in enumerate(table.headings)
        if re.fullmatch(r".+ \(\d+\)", heading)
    }
