"""Keep what a Moodle grading worksheet knows: participant numbers, hand-ins and extensions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.times import format_moment, possible_moments
from mlcourse.lms.roster.reading import RosterRow
from mlcourse.records import schema
from mlcourse.records.allowances import read_allowances, set_deadlines
from mlcourse.records.gradebook import put
from mlcourse.records.schedule import due_date

# Moodle joins the parts of a status with " - ".
_EXTENSION = re.compile(r"extension granted until:? *(.*?)(?: -(?: |$)|$)", re.IGNORECASE)


@dataclass
class Times:
    """By student, in UTC. `extended` has only those whose status the worksheet gives."""

    handed_in: dict[str, datetime | None] = field(default_factory=dict)
    extended: dict[str, datetime | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read_times(entries: Mapping[str, RosterRow], zone: str) -> Times:
    """Of two readings of an hour that the clocks repeat or skip, the student gets the better."""
    times = Times()

    def choose(entry: RosterRow, what: str, text: str, later: bool) -> datetime:
        if not zone:
            raise CourseError(
                "the worksheet's times name no zone; "
                "give that of your Moodle profile, such as --timezone Europe/London"
            )
        try:
            moments = possible_moments(text, zone)
        except CourseError as error:
            raise CourseError(f"row {entry.row}: {error}") from error
        moment = moments[-1 if later else 0]
        if len(moments) > 1:
            times.notes.append(
                f"row {entry.row}: the clocks change at {text}; the {what} was taken as "
                f"{format_moment(moment)}, the {'later' if later else 'earlier'} of two readings"
            )
        return moment

    for student, entry in entries.items():
        if text := entry.cells.get("handed_in"):
            times.handed_in[student] = choose(entry, "hand-in", text, later=False)
        if "status" in entry.cells:
            found = _EXTENSION.search(entry.cells["status"])
            times.extended[student] = found and choose(entry, "extension", found[1], later=True)
    return times


def store_worksheet(
    gradebook: api.Gradebook, entries: Mapping[str, RosterRow], assignment: str, times: Times
) -> None:
    table = schema.participants
    for student, entry in entries.items():
        cells = entry.cells
        if assignment:
            gradebook.db.execute(
                table.delete().filter_by(assignment=assignment, student_id=student)
            )
        put(
            gradebook,
            table,
            assignment=assignment,
            student_id=student,
            full_name=cells.get("name", ""),
            handed_in=times.handed_in.get(student),
            **{n: cells.get(n, "") for n in ("participant", "status", "maximum", "grade_modified")},
        )


def store_extensions(gradebook: api.Gradebook, assignment: str, times: Times) -> list[str]:
    """Return what the instructor should know of them."""
    ended = set_deadlines(gradebook, assignment, times.extended)
    given = read_allowances(gradebook)
    notes = [f"Moodle no longer gives {student} an extension" for student in ended]
    has_all = True
    for student, until in times.extended.items():
        if not until:
            continue
        note = f"{student} has an extension from Moodle, until {format_moment(until)}"
        due = due_date(gradebook, assignment, student)
        has_all &= bool(due)
        ours = due and due + given[student].granted(assignment, due)
        if due and ours and ours != max(due, until):
            note += f"; the one given by hand stands, until {format_moment(ours)}"
        notes.append(note)
    if not has_all:
        notes.append(f"{assignment} has no due date; the extensions count once it has one")
    return notes
