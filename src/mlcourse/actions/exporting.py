"""Make a file of grades for a spreadsheet or an LMS, with all that its reader must be told."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.listing import count, listing
from mlcourse.course.times import format_moment
from mlcourse.judging.results import GRADED, MISSING
from mlcourse.lms import grade_files
from mlcourse.lms.canvas_columns import excused_work, follow_canvas_excusals
from mlcourse.records.loading import standings, warnings
from mlcourse.records.marking.regrades import count_waiting
from mlcourse.records.people import marked_late
from mlcourse.records.standing import Grade, Standing
from mlcourse.reports.final import final_csv, final_grades
from mlcourse.reports.grades_csv import grades_csv, is_exported

LAYOUTS = ("csv", "canvas", "moodle")
SHOWN_STUDENTS = 20
_NOTHING = "there is nothing to export: no work has been handed in yet"


@dataclass(frozen=True)
class ExportRequest:
    """With no `assignments` it is for all. One that `is_final` gives the course's grade."""

    assignments: Sequence[str] = ()
    layout: str = "csv"
    missing_as_zero: bool = False
    is_final: bool = False


class Note(NamedTuple):
    """`on_page` takes the place of `words` that name a command, an option or one `student`."""

    words: str
    on_page: str = ""
    student: str = ""


@dataclass
class Export:
    """`size` counts its rows, and `remark` follows that. `unsettled` work has no score in it."""

    text: str
    size: str
    remark: str = ""
    notes: list[Note] = field(default_factory=list)
    unsettled: Sequence[Standing] = ()

    def notes_on_page(self) -> list[str]:
        """Students with the same note share a line, so that hundreds cannot hide another note."""
        students: dict[str, list[str]] = {}
        for note in self.notes:
            words = note.on_page or note.words.removeprefix("note: ")
            students.setdefault(words, []).extend(filter(None, [note.student]))
        return [f"{words}: {_some(ids)}" if ids else words for words, ids in students.items()]


def export_grades(course: Course, gradebook: api.Gradebook, asked: ExportRequest) -> Export:
    follow_canvas_excusals(course, gradebook)
    rows = standings(course, gradebook, asked.assignments)
    if asked.is_final:
        made = _finals(course, gradebook, rows, asked.layout)
    else:
        made = _scores(gradebook, _exported(rows, asked), asked)
    made.notes[:0] = [Note(f"Warning: {line}") for line in warnings(course, rows)]
    return made


def _exported(rows: Sequence[Standing], asked: ExportRequest) -> list[Standing]:
    if asked.layout == "csv":
        return list(filter(is_exported, rows))
    rows = [row for row in rows if not row.is_excluded]
    # An empty column would erase whatever grades the LMS has for that assignment.
    begun = {row.assignment for row in rows if row.status != MISSING}
    return [row for row in rows if asked.assignments or row.assignment in begun]


def _for_lms(
    gradebook: api.Gradebook, rows: Sequence[Grade], layout: str, zeros: Sequence[Grade] = ()
) -> Export:
    if not rows:
        raise CourseError(_NOTHING)
    make = grade_files.canvas_file if layout == "canvas" else grade_files.moodle_file
    made = make(grade_files.Grades(gradebook, rows, zeros))
    notes = [Note(f"unmatched: {who}: {why}", why, who) for who, why in made.unmatched.items()]
    notes += [Note(f"note: {note}") for note in made.notes]
    return Export(made.text, count(made.students, "student"), f", for {made.destination}", notes)


def _scores(gradebook: api.Gradebook, rows: Sequence[Standing], asked: ExportRequest) -> Export:
    notes = list(_excusals(gradebook, rows, asked.layout))
    if asked.layout == "csv":
        made, shown, missing = Export(grades_csv(rows), count(len(rows), "row")), rows, []
    else:
        shown = [row for row in rows if not row.excused]
        missing = [row for row in shown if row.status == MISSING]
        zeros = [row for row in missing if asked.missing_as_zero and row.window.schedule.is_set]
        made = _for_lms(gradebook, rows, asked.layout, zeros)
    notes += [*_late_for_canvas(gradebook, shown), *_missing(missing, asked.missing_as_zero)]
    made.notes[:0], made.unsettled = notes, [row for row in shown if row.reason]
    return made


def _finals(
    course: Course, gradebook: api.Gradebook, rows: Sequence[Standing], layout: str
) -> Export:
    grades = final_grades(course, rows)
    if not (finals := grades.finals):
        raise CourseError(_NOTHING)
    if layout == "csv":
        ready = sum(final.percent is not None for final in finals)
        made = Export(final_csv(grades), count(len(finals), "student"), f", {ready} with a grade")
    else:
        made = _for_lms(gradebook, [final.as_grade for final in finals], layout)
    lines = [
        f"not yet due, so left out for now: {name}: {_some(ids)}"
        for name in grades.assignments
        if (ids := [final.student.id for final in finals if name in final.not_yet_due])
    ]
    if ids := [final.student.id for final in finals if final.status == MISSING]:
        lines.append(f"no final grade, as nothing counts yet: {_some(ids)}")
    if grades.not_set:
        names = ", ".join(grades.not_set)
        lines.append(f"note: nobody has handed in, so these do not count: {names}")
    if waiting := count_waiting(course, gradebook):
        lines.append(f"note: {count(waiting, 'regrade request')} not answered yet")
    made.notes[:0] = map(Note, lines)
    made.unsettled = [row for final in finals for row in final.held_back_by]
    return made


def _late_for_canvas(gradebook: api.Gradebook, rows: Sequence[Standing]) -> Iterator[Note]:
    """Of work that Canvas calls late and we do not."""
    marked = marked_late(gradebook)
    for row in rows:
        if (row.assignment, row.student.id) not in marked or row.seconds_late:
            continue
        if row.duedate and (extension := row.window.extension):
            until = format_moment(row.duedate + extension)
            verdict = (
                f"on time, within an extension until {until} that Canvas may not know of"
                if row.timestamp
                else f"has an extension until {until}, and Canvas gave no hand-in time to check"
            )
        elif row.duedate and row.timestamp:
            verdict = "marked LATE by Canvas, but on time by its timestamp.txt"
        else:
            verdict = "marked LATE by Canvas, with no penalty here"
        yield _note_on(row, verdict)


def _excusals(gradebook: api.Gradebook, rows: Sequence[Standing], layout: str) -> Iterator[Note]:
    in_canvas = excused_work(gradebook, {row.assignment for row in rows if row.excused})
    treatments = {"canvas": "so given EX", "moodle": "so left empty"}
    for row in (row for row in rows if row.excused):
        treatment = treatments.get(layout, "which this file does not show")
        if row.status == GRADED and layout != "csv":
            treatment += f" in place of {row.score:g}"
        where = " in Canvas" if (row.assignment, row.student.id) in in_canvas else ""
        yield _note_on(row, f"excused{where}, {treatment}")


def _missing(rows: Sequence[Standing], as_zero: bool) -> Iterator[Note]:
    """An assignment can be a draft for one section and set for another."""
    missing: dict[tuple[str, bool], list[str]] = {}
    for row in rows:
        is_draft = as_zero and not row.window.schedule.is_set
        missing.setdefault((row.assignment, is_draft), []).append(row.student.id)
    for (name, is_draft), students in missing.items():
        if is_draft:
            reason = "left empty, since it is a draft until"
            treatments = f"{reason} `mlcourse schedule` gives it a date", f"{reason} it has a date"
        elif as_zero:
            treatments = "given 0", "given 0"
        else:
            treatments = "left empty (--missing-as-zero gives 0)", "left empty"
        yield Note(*(f"missing, {one}: {name}: {_some(students)}" for one in treatments))


def _note_on(row: Standing, verdict: str) -> Note:
    words = f"{verdict}: {row.assignment}"
    return Note(f"{words}, {row.student.id}", words, row.student.id)


def _some(students: Sequence[str]) -> str:
    return listing(students, SHOWN_STUDENTS)
