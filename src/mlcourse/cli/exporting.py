"""The command that writes grades for a spreadsheet or an LMS."""

from pathlib import Path

import click

from mlcourse.actions.exporting import LAYOUTS, ExportRequest, export_grades
from mlcourse.cli import common
from mlcourse.course.errors import CourseError
from mlcourse.course.targets import check_target
from mlcourse.records.gradebook import open_gradebook


@click.command()
@common.assignments_argument
@click.option("--to", "path", required=True, type=common.FILE, help="The CSV file to write.")
@click.option(
    "--format",
    "layout",
    default="csv",
    show_default=True,
    type=click.Choice(LAYOUTS, case_sensitive=False),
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
        names = [common.known_assignment(course, gradebook, name) for name in assignments]
        asked = ExportRequest(names, layout, missing_as_zero, final)
        made = export_grades(course, gradebook, asked)
        common.write_csv(course, path, made.text)
    common.print_reviews(made.unsettled, ", so no final grade" if final else ", left empty")
    for note in made.notes:
        common.say(note.words)
    click.echo(f"Wrote {made.size} to {path}{made.remark}.")
