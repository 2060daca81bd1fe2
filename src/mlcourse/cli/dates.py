"""Commands for extensions and hand-in times, one by one or from a spreadsheet."""

from __future__ import annotations

from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlcourse.cli import common
from mlcourse.course.errors import CourseError

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

    from mlcourse.actions.date_files import Imported
    from mlcourse.course.folder import Course
    from mlcourse.course.times import TimeReader


def _file_options(command: Callable[..., None]) -> Any:
    for option in (
        click.option(
            "--to", "target", metavar="FILE.csv", type=common.FILE, help="List them there."
        ),
        click.option(
            "--day-first/--month-first", default=None, help="How the file writes 1/2/2026."
        ),
        click.option("--timezone", default="", metavar="ZONE", help="That of the file's times."),
        click.option("--from", "source", metavar="FILE", type=common.FILE, help="Import them."),
    ):
        command = option(command)
    return command


def _time_reader(course: Course, timezone: str, day_first: bool | None) -> TimeReader:
    from mlcourse.course.times import TimeReader, zone_of_file

    return TimeReader(zone_of_file(timezone, course.timezone), day_first)


@click.command()
@click.argument("assignment", default="")
@click.argument("student", default="")
@click.option("--days", type=common.DAYS, help="Days after the due date; 0 withdraws it.")
@click.option("--until", metavar="TIME", help='Such as "2026-01-12 23:59 America/New_York".')
@click.option("--list", "listing", is_flag=True, help="List them.")
@_file_options
def extend(
    assignment: str,
    student: str,
    days: float | None,
    until: str | None,
    listing: bool,
    source: Path | None,
    timezone: str,
    day_first: bool | None,
    target: Path | None,
) -> None:
    """Give students longer, before or after they submit."""
    from mlcourse.actions.date_files import import_extensions
    from mlcourse.course.times import format_moment, parse_moment
    from mlcourse.records.allowances import Allowances
    from mlcourse.records.freezing import require_unfrozen
    from mlcourse.records.late import grant_extension
    from mlcourse.records.lms import open_records
    from mlcourse.records.penalties import apply_late_policy

    is_one = bool(student) or days is not None or until is not None
    if is_one + bool(source) + (listing or bool(target)) != 1 or (is_one and not student):
        raise CourseError("name an assignment and a student, or give one of --from and --list")
    if is_one and (days is None) == (until is None):
        raise CourseError("give either --days or --until")
    deadline = parse_moment(until) if until is not None else timedelta(days=days or 0)
    with common.locked_course() as course, open_records(course) as gradebook:
        name = course.assignments([assignment])[0] if assignment else ""
        if source:
            with common.importing(gradebook, source):
                reader = _time_reader(course, timezone, day_first)
                done = import_extensions(course, gradebook, source, name, reader)
            _print_import(done, "extension")
        elif is_one:
            require_unfrozen(gradebook, name)
            due = grant_extension(gradebook, name, student, deadline)
            gradebook.db.commit()
            later = Allowances.read(gradebook).deadline(name, student) or due
            more = f" Their accommodation gives them until {format_moment(later)}." * (later > due)
            click.echo(f"{name} is due from {student} at {format_moment(due)}.{more}")
        else:
            return _list_extensions(course, gradebook, name, target)
        return apply_late_policy(course, gradebook)


def _list_extensions(course: Course, gradebook: Gradebook, only: str, target: Path | None) -> None:
    from mlcourse.course.times import format_moment
    from mlcourse.records.allowances import Allowances

    dates = Allowances.read(gradebook)
    rows = [
        (name, student, (due := dates.due.get(name)) and format_moment(due + length))
        for (name, student), length in sorted(dates.extensions.items())
        if only in ("", name)
    ]
    common.show_table(course, target, ("assignment", "student_id", "until"), rows)
    if dates.accommodations and not target:
        click.echo("Some students have longer for everything: `mlcourse accommodate` lists them.")


@click.command()
@click.argument("assignment", default="")
@_file_options
def times(
    assignment: str, source: Path | None, timezone: str, day_first: bool | None, target: Path | None
) -> None:
    """List when work was handed in, or import the times."""
    from mlcourse.actions.date_files import import_times, time_of
    from mlcourse.course.times import format_moment
    from mlcourse.records.lms import open_records

    if source and target:
        raise CourseError("give either --from or --to")
    with common.locked_course() as course, open_records(course) as gradebook:
        names = course.assignments([assignment] if assignment else [])
        if not source:
            works = [(name, student) for name in names for student in course.submitters(name)]
            rows = [(*w, (at := time_of(course, w)) and format_moment(at)) for w in works]
            return common.show_table(
                course, target, ("assignment", "student_id", "handed_in"), rows
            )
        with common.importing(gradebook, source):
            reader = _time_reader(course, timezone, day_first)
            done = import_times(course, gradebook, source, assignment and names[0], reader)
    for (name, student), (old, new) in done.changes.items():
        if old:
            common.say(f"replaced: {name}, {student}: {format_moment(old)} by {format_moment(new)}")
    return _print_import(done, "time", " Run `mlcourse grade` to apply them.")


def _print_import(done: Imported[Any], noun: str, step: str = "") -> None:
    if done.empty_rows:
        click.echo(f"note: no {noun} is in these rows: {common.some([*map(str, done.empty_rows)])}")
    read, new = common.count(len(done.values), noun), len(done.changes)
    click.echo(f"Read {read}: {new} new or changed.{step * bool(new)}")
