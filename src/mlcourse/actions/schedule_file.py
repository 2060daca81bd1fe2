"""A whole term's dates in a spreadsheet. What is written here reads back unchanged."""

from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from nbgrader import api

from mlcourse.actions.changes import Change, Requester
from mlcourse.actions.scheduling import OutOfOrder, Plan
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course, chosen_assignments
from mlcourse.course.listing import count
from mlcourse.course.times import TimeReader, local_text
from mlcourse.lms.tables import Row, read_each, read_rows
from mlcourse.records.schedule import DATES, EVERYONE, scheduled_rows, unregistered_row

COLUMNS = ("assignment", "section", *DATES)
_HEADINGS = {
    "assignment": "assignment assignmentid assignmentname",
    "section": "section sections sectionname sectionid",
    "opens": "opens open opensat opendate opening availablefrom unlockat start startdate",
    "due": "due duedate dueat deadline",
    "closes": "closes close closesat closedate closing availableuntil lockat cutoffdate enddate",
}


class ImportedSchedule(NamedTuple):
    """Of its `rows`, so many gave `new` dates. `kept` dates have an empty cell in the file."""

    change: Change
    rows: int
    new: int
    kept: int

    @property
    def words(self) -> str:
        words = f"Read {count(self.rows, 'row')}: {self.new} new or changed."
        note = f" An empty cell changes nothing, so {count(self.kept, 'date')} stayed."
        return f"{words}{note} To take a date away, write none." if self.kept else words


def date_in(text: str, times: TimeReader) -> datetime | str | None:
    """A time, `none`, or a word that stands for a closing time."""
    word = text.strip().casefold()
    return None if word == "none" else word if word in ("due", "never") else times.read(text)


def rows_to_schedule(course: Course, gradebook: api.Gradebook) -> dict[str, Any]:
    """The `scheduled_rows` that can have dates, and the releases that are not yet among them."""
    known = scheduled_rows(gradebook)
    released = filter(course.is_released, course.assignments())
    rows = known | {name: unregistered_row(name) for name in released if name not in known}
    return {name: row for name, row in rows.items() if not row.is_outside}


def schedule_table(course: Course, gradebook: api.Gradebook, only: str = "") -> list[list[str]]:
    """Under `COLUMNS`. It has only what was set by page or command, and a row for each draft."""

    def cell(value: Any) -> str:
        return local_text(value, course.timezone) if isinstance(value, datetime) else value or ""

    return [
        [name, section, *(cell(own.get(word)) for word in DATES)]
        for name, row in sorted(rows_to_schedule(course, gradebook).items())
        for section, own in sorted({EVERYONE: {}, **row.given}.items())
        if only in ("", name)
    ]


def import_schedule(
    course: Course,
    gradebook: api.Gradebook,
    by: Requester,
    path: Path,
    only: str,
    times: TimeReader,
    new_zone: str = "",
) -> ImportedSchedule:
    """With `only` an assignment, its column can be left out. See `Plan` for a `new_zone`."""
    rows = read_rows(path, _HEADINGS, *([] if only else [["assignment"]]), list(DATES))
    stored, plan = scheduled_rows(gradebook), Plan(course, gradebook, new_zone)
    known = sorted({*course.assignments(), *stored})
    spellings = {name.casefold(): name for name in known}
    said: dict[tuple[str, str, str], tuple[int, Any]] = {}
    empty, numbers = set[tuple[str, str, str]](), dict[str, dict[str, int]]()

    def take(row: Row) -> None:
        if not (name := row["assignment"] or only):
            raise CourseError("the assignment is missing")
        if name not in known:
            name = spellings.get(name.casefold()) or chosen_assignments([name], known)[0]
        if only not in ("", name):
            raise CourseError(f"it is for {name}, not {only}")
        section = plan.section_named(name, row["section"])
        values = {word: _date(row, word, times) for word in DATES if row[word]}
        for word, value in values.items():
            number, first = said.setdefault((name, section, word), (row.number, value))
            if first != value:
                raise CourseError(f"row {number} says otherwise of `{word}` for {name}")
        empty.update((name, section, word) for word in DATES if word in row.columns)
        plan.set(name, section, values, confirms_zone=False)
        if (name, section) in plan.new:
            numbers.setdefault(name, {})[section] = row.number

    read_each([row for row in rows if any(row[column] for column in COLUMNS)], take)
    for name, own in numbers.items():
        try:
            plan.require_order(name)
        except OutOfOrder as error:
            number = own.get(error.section, min(own.values()))
            raise CourseError(f"row {number}: {error}") from error
    kept = sum(
        name in stored and word in stored[name].given.get(section, ())
        for name, section, word in empty - said.keys()
    )
    return ImportedSchedule(plan.apply(by, path.name), len(rows), len(plan.new), kept)


def _date(row: Row, word: str, times: TimeReader) -> datetime | str | None:
    # A spreadsheet gives a day with no time as its midnight, which suits only an opening.
    if word != "opens" and row[word].endswith(" 00:00:00"):
        raise CourseError(f"{row[word]!r} may be only a date; give a time, such as 23:59")
    return date_in(row[word], times)
