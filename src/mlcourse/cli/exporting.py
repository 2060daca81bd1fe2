"""The command that writes grades for a spreadsheet or an LMS."""

from collections.abc import Collection, Sequence
from pathlib import Path

import click
from nbgrader.api import Gradebook

from mlcourse.cli import common
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.targets import check_target
from mlcourse.course.times import format_moment
from mlcourse.judging.results import GRADED, MISSING
from mlcourse.lms import grade_files
from mlcourse.lms.canvas_columns import excused_work, follow_canvas_excusals
from mlcourse.lms.grade_files import GradeFile
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.loading import standings, warnings
from mlcourse.records.marking.regrades import regrade_requests
from mlcourse.records.people import marked_late
from mlcourse.records.standing import Grade, Standing
from mlcourse.reports.final import final_csv, final_grades
from mlcourse.reports.grades_csv import grades_csv, is_exported

_NOTHING = "there is nothing to export: no work has been handed in yet"


@click.command()
@common.assignments_argument
@click.option("--to", "path", required=True, type=common.FILE, help="The CSV file to write.")
@click.option(
    "--format",
    "layout",
    default="csv",
    show_default=True,
    type=click.Choice(["csv", "canvas", "moodle"], case_sensitive=False),
)
@click.option(
    "--missing-as-zero", is_flag=True, help="Give an LMS 0 for missing work, not a blank."
)
@click.option("--final", is_flag=True, help="Each student's grade for the whole course.")
def export(
    assignments: tuple[str, ...], path: Path, layout: str, missing_as_zero: bool, final: bool
) -> None:
    """Write the grades as plain CSV, or for Canvas or Moodle."""
    if final and assignments:
        raise CourseError("--final is for the whole course; c.FinalGrade.groups says what counts")
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        check_target(course, path, ".csv")
        follow_canvas_excusals(course, gradebook)
        names = [common.known_assignment(course, gradebook, name) for name in assignments]
        rows = standings(course, gradebook, names)
        for line in warnings(course, rows):
            common.say(f"Warning: {line}")
        if final:
            _export_finals(course, gradebook, rows, path, layout)
        else:
            rows = [
                row
                for row in rows
                if (is_exported(row) if layout == "csv" else not row.is_excluded)
            ]
            rows = rows if assignments or layout == "csv" else _begun(rows)
            _export_scores(course, gradebook, rows, path, layout, missing_as_zero)


def _begun(rows: Sequence[Standing]) -> list[Standing]:
    """An empty column would erase whatever grades the LMS has for that assignment."""
    begun = {row.assignment for row in rows if row.status != MISSING}
    return [row for row in rows if row.assignment in begun]


def _for_lms(
    gradebook: Gradebook, rows: Sequence[Grade], layout: str, zero_if_missing: Collection[str]
) -> GradeFile:
    if not rows:
        raise CourseError(_NOTHING)
    make = grade_files.canvas_file if layout == "canvas" else grade_files.moodle_file
    return make(grade_files.Grades(gradebook, rows, zero_if_missing))


def _print_lms_notes(made: GradeFile, path: Path) -> None:
    for student, reason in made.unmatched.items():
        common.say(f"unmatched: {student}: {reason}")
    for note in made.notes:
        common.say(f"note: {note}")
    click.echo(f"Wrote {common.count(made.students, 'student')} to {path}, for {made.destination}.")


def _export_scores(
    course: Course,
    gradebook: Gradebook,
    rows: Sequence[Standing],
    path: Path,
    layout: str,
    missing_as_zero: bool,
) -> None:
    zeros = {row.assignment for row in rows if missing_as_zero and row.window.schedule.is_set}
    made = None if layout == "csv" else _for_lms(gradebook, rows, layout, zeros)
    common.write_csv(course, path, made.text if made else grades_csv(rows))
    _print_excusals(gradebook, rows, layout)
    rows = [row for row in rows if not (made and row.excused)]
    common.print_reviews(rows, ", left empty")
    for (name, student), verdict in _late_for_canvas(gradebook, rows).items():
        common.say(f"{verdict}: {name}, {student}")
    if made:
        _print_missing(rows, missing_as_zero)
        _print_lms_notes(made, path)
    else:
        click.echo(f"Wrote {common.count(len(rows), 'row')} to {path}.")


def _export_finals(
    course: Course, gradebook: Gradebook, rows: Sequence[Standing], path: Path, layout: str
) -> None:
    grades = final_grades(course, rows)
    if not (finals := grades.finals):
        raise CourseError(_NOTHING)
    column = [final.as_grade for final in finals]
    made = None if layout == "csv" else _for_lms(gradebook, column, layout, ())
    common.write_csv(course, path, made.text if made else final_csv(grades))
    common.print_reviews([row for one in finals for row in one.held_back_by], ", so no final grade")
    for name in grades.assignments:
        if ids := [final.student.id for final in finals if name in final.not_yet_due]:
            common.say(f"not yet due, so left out for now: {name}: {common.some(ids)}")
    if ids := [final.student.id for final in finals if final.status == MISSING]:
        common.say(f"no final grade, as nothing counts yet: {common.some(ids)}")
    if grades.not_set:
        click.echo(
            f"note: nobody has handed in, so these do not count: {', '.join(grades.not_set)}"
        )
    if waiting := regrade_requests(gradebook, answered=None):
        click.echo(f"note: {common.count(len(waiting), 'regrade request')} not answered yet")
    if made:
        _print_lms_notes(made, path)
    else:
        ready = sum(final.percent is not None for final in finals)
        click.echo(f"Wrote {common.count(len(finals), 'student')} to {path}, {ready} with a grade.")


def _late_for_canvas(gradebook: Gradebook, rows: Sequence[Standing]) -> dict[tuple[str, str], str]:
    """What to say, by assignment and student, of work that Canvas calls late and we do not."""
    marked, verdicts = marked_late(gradebook), {}
    for row in rows:
        if (key := (row.assignment, row.student.id)) not in marked or row.seconds_late:
            continue
        if row.duedate and (extension := row.window.extension):
            until = format_moment(row.duedate + extension)
            verdicts[key] = (
                f"on time, within an extension until {until} that Canvas may not know of"
                if row.timestamp
                else f"has an extension until {until}, and Canvas gave no hand-in time to check"
            )
        elif row.duedate and row.timestamp:
            verdicts[key] = "marked LATE by Canvas, but on time by its timestamp.txt"
        else:
            verdicts[key] = "marked LATE by Canvas, with no penalty here"
    return verdicts


def _print_excusals(gradebook: Gradebook, rows: Sequence[Standing], layout: str) -> None:
    in_canvas = excused_work(gradebook, {row.assignment for row in rows if row.excused})
    treatments = {"canvas": "so given EX", "moodle": "so left empty"}
    for row in (row for row in rows if row.excused):
        treatment = treatments.get(layout, "which this file does not show")
        if row.status == GRADED and layout != "csv":
            treatment += f" in place of {row.score:g}"
        where = " in Canvas" if (row.assignment, row.student.id) in in_canvas else ""
        common.say(f"excused{where}, {treatment}: {row.assignment}, {row.student.id}")


def _print_missing(rows: Sequence[Standing], as_zero: bool) -> None:
    missing: dict[str, list[str]] = {}
    for row in rows:
        if row.status == MISSING:
            missing.setdefault(row.assignment, []).append(row.student.id)
    drafts = {row.assignment for row in rows if not row.window.schedule.is_set}
    for name, students in missing.items():
        treatment = "given 0" if as_zero else "left empty (--missing-as-zero gives 0)"
        if as_zero and name in drafts:
            treatment = "left empty, since it is a draft until `mlcourse schedule` gives it a date"
        common.say(f"missing, {treatment}: {name}: {common.some(students)}")
