"""Tell which system wrote a roster, and what each of its columns holds."""

from collections.abc import Sequence

from mlcourse.course.errors import CourseError
from mlcourse.lms.names import squash
from mlcourse.lms.spreadsheet import Sheet
from mlcourse.lms.tables import Table, find_table
from mlcourse.records.people import CANVAS, MOODLE, PLAIN

WORKSHEET = "Moodle grading worksheet"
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
_IDS = ("id", "id_number", "username", "sis_user_id", "sis_login_id")
_MOODLE_ONLY = {"institution", "lastdownloadedfromthiscourse", "coursetotalreal"}
# Under these headings an LMS gives a number of its own, and no student id.
_OWN_ID = {CANVAS: ("id", "canvas_id"), WORKSHEET: ("identifier", "participant")}
# Where an LMS gives several ids, a new student gets the first of these that is filled in.
_PREFERRED = {
    CANVAS: ("sis_login_id", "sis_user_id", "canvas_id"),
    MOODLE: ("username", "id_number", "email"),
    WORKSHEET: ("username", "id_number", "email"),
}


def roster_table(sheets: Sequence[Sheet], id_column: str, sheet_name: str) -> Table:
    """The column that the user has named is the field `chosen`."""
    names = [sheet.name for sheet in sheets]
    if sheet_name and not (sheets := [s for s in sheets if squash(s.name) == squash(sheet_name)]):
        others = f"only: {', '.join(names)}" if any(names) else "since it is no workbook"
        raise CourseError(f"it has no sheet {sheet_name!r}, {others}")
    if id_column:
        needed, if_none = ["chosen"], f"no row heads a column {id_column!r}"
    else:
        needed = [*_IDS, "email"]
        if_none = "no row heads an id or email column; head one `id`, or name it with --id-column"
    headings = _SYNONYMS | {"chosen": squash(id_column)}
    return find_table(sheets, headings, [needed], if_none, "choose one with --sheet")


def is_points_row(cells: list[str]) -> bool:
    return any(cell.casefold() == "points possible" for cell in cells)


def roster_kind(table: Table) -> str:
    keys = set(map(squash, table.headings))
    has_points = any(map(is_points_row, table.sheet.rows.values()))
    if "id" in keys and (has_points or keys & {"sisuserid", "sisloginid"}):
        return CANVAS
    if "identifier" in keys and keys & {"maximumgrade", "lastmodifiedgrade", "grade"}:
        return WORKSHEET
    return MOODLE if "emailaddress" in keys and keys & _MOODLE_ONLY else PLAIN


def roster_columns(table: Table, kind: str) -> tuple[dict[str, int], Sequence[str]]:
    """Each field's column, and the fields in which to look for a student's id."""
    places = dict(table.places)
    if kind in _OWN_ID:
        heading, field = _OWN_ID[kind]
        own = [place for place in places.pop("id") if squash(table.headings[place]) == heading]
        places[field] = places.get(field, []) + own
    for name in ("email", "first_name", "last_name", "canvas_id", "participant"):
        table.require_one(places.get(name, []), f"the {name.replace('_', ' ')}; remove one")
    table.require_one(places.get("chosen", []), "the id; remove one")
    if kind == PLAIN and "chosen" not in places:
        ids = sorted(place for name in _IDS for place in places.get(name, []))
        table.require_one(ids, "the id; choose one with --id-column")
        places["chosen"] = ids or places["email"]
    columns = {name: min(found) for name, found in places.items()}
    return columns, ["chosen"] if "chosen" in columns else _PREFERRED[kind]
