"""Commands that grade, and that show the results."""

import sys
from pathlib import Path
from typing import NoReturn

import click

from mlcourse.actions import grading
from mlcourse.actions.grading import GradingSummary
from mlcourse.cli import common
from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.targets import check_target
from mlcourse.judging.results import MISSING, NEEDS_REVIEW
from mlcourse.lms.handback import feedback_zip
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.loading import standings, warnings
from mlcourse.records.people import excluded_students
from mlcourse.records.standing import Standing
from mlcourse.records.unmatched import ungraded_strays
from mlcourse.reports.feedback import write_feedback
from mlcourse.reports.report import report_page

SHOWN_REPAIRS = 15


@click.command()
@common.assignments_argument
@click.option("--student", "students", multiple=True, metavar="ID", help="Only this student.")
@common.jobs_option
@click.option("--force", is_flag=True, help="Also grade work that has not changed.")
@common.sandbox_option
@click.option("--scheduler", default="", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--dry-run", is_flag=True, help="Change nothing; show whose marks would move.")
def grade(
    assignments: tuple[str, ...],
    students: tuple[str, ...],
    jobs: int | None,
    force: bool,
    no_sandbox: bool,
    scheduler: str,
    dry_run: bool,
) -> None:
    """Grade what is new or changed."""
    options = grading.Options(students, force, jobs or 0, not no_sandbox, scheduler)
    with common.locked_course() as course:
        names = course.assignments(assignments)
        if dry_run:
            from mlcourse.cli import dry_run as trial

            _exit_with(trial.dry_run(course, names, options))
        with common.progress_bar("Grading") as update:
            summary = grading.grade(course, names, options, update)
        with open_gradebook(course) as gradebook:
            shown = [*summary.graded, *summary.frozen]
            rows = standings(course, gradebook, shown) if shown else []
            skipped = excluded_students(course, gradebook).intersection(students)
            strays = ungraded_strays(course, gradebook)
        remarks = warnings(course, rows)
    rows = [row for row in rows if not row.student.is_dropped]
    for student in sorted(skipped):
        cause = (
            "in c.CourseDirectory.student_id_exclude" if student in course.excluded else "dropped"
        )
        click.echo(f"note: {student} is skipped, being {cause}")
    if summary.graded:
        _print_summary(summary, [r for r in rows if not students or r.student.id in students])
    elif not (summary.problems or summary.frozen or remarks or students):
        click.echo("Nothing to grade: there is no work under submitted/<student>/<assignment>/.")
    if summary.frozen:
        click.echo(f"Frozen, so left as it is: {', '.join(summary.frozen)}.")
    for remark in remarks:
        click.echo(f"Warning: {remark}", err=True)
    if no_sandbox or not course.settings.sandbox:
        click.echo("Student code was not confined.")
    _exit_with(summary.problems, strays and not assignments and not students)


def _exit_with(problems: list[str], has_failed: bool = False) -> NoReturn:
    for problem in dict.fromkeys(problems):
        click.echo(f"Error: {problem}", err=True)
    sys.exit(1 if problems or has_failed else 0)


def _print_summary(summary: GradingSummary, rows: list[Standing]) -> None:
    for name, student, notes in summary.repaired[:SHOWN_REPAIRS]:
        text = "".join(char if char.isprintable() else " " for char in notes)
        click.echo(f"note: {name}, {student}: {text[:160]}{'...' if len(text) > 160 else ''}")
    if len(summary.repaired) > SHOWN_REPAIRS:
        more = len(summary.repaired) - SHOWN_REPAIRS
        click.echo(f"note: {more} more have notes, at the top of their notebooks in autograded/")
    common.print_reviews(rows)
    table = []
    for name, graded in summary.graded.items():
        own = [row for row in rows if row.assignment == name]
        scores = [row.score for row in own if row.is_scored]
        statuses, to_mark = [row.status for row in own], sum(row.awaits_marker for row in own)
        mean = f"{sum(scores) / len(scores):.1f}{' so far' if to_mark else ''}" if scores else "-"
        counts = to_mark, statuses.count(NEEDS_REVIEW) - to_mark, statuses.count(MISSING)
        table.append((name, len(graded), summary.unchanged[name], *counts, mean))
    headings = "assignment", "graded", "unchanged", "to mark", "to review", "missing", "mean"
    common.print_table(headings, table)


@click.command()
@common.assignments_argument
@click.option(
    "--zip",
    "archive",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also pack the pages into this file.",
)
def feedback(assignments: tuple[str, ...], archive: Path | None) -> None:
    """Write a page for each graded submission under feedback/."""
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        pages = list(write_feedback(course, gradebook, course.assignments(assignments)))
        if not pages:
            raise CourseError("nothing has been graded yet; run `mlcourse grade` first")
        folder = course.directory.feedback_directory
        click.echo(f"Wrote {common.count(len(pages), 'page')} under {folder}/.")
        if archive:
            feedback_zip(course, pages, archive)
            click.echo(f"Packed them into {archive}.")


@click.command()
@common.assignments_argument
@click.option(
    "--to",
    "path",
    default="report.html",
    show_default=True,
    type=click.Path(dir_okay=False, path_type=Path),
)
def report(assignments: tuple[str, ...], path: Path) -> None:
    """Write one page on how the class did and what to reteach."""
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        check_target(course, path, ".html")
        names = [common.known_assignment(course, gradebook, name) for name in assignments]
        write_atomically(path, report_page(course, gradebook, names, path))
    click.echo(f"Wrote {path}.")
