"""Commands for dates, extensions and hand-in times, one by one or from a spreadsheet."""

from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import click
from nbgrader.api import Gradebook

from mlcourse.actions import dates
from mlcourse.actions.changes import Requester
from mlcourse.actions.date_files import Imported, import_extensions, import_times, newest_attempts
from mlcourse.actions.schedule_file import (
    COLUMNS,
    date_in,
    import_schedule,
    rows_to_schedule,
    schedule_table,
)
from mlcourse.cli import common
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.rules import ConfiguredRules
from mlcourse.course.times import TimeReader, format_moment, parse_moment, utc_now, zone_of_file
from mlcourse.records.allowances import Accommodation, read_allowances
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.late import late_rules
from mlcourse.records.people import Person, is_excluded, people_in
from mlcourse.records.schedule import read_schedules, schedule_of, scheduled_rows
from mlcourse.records.sections import find_section
from mlcourse.records.window import Window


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
    return TimeReader(zone_of_file(timezone, course.chosen_zone), day_first)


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
    is_one = bool(student) or days is not None or until is not None
    if is_one + bool(source) + (listing or bool(target)) != 1 or (is_one and not student):
        raise CourseError("name an assignment and a student, or give one of --from and --list")
    if is_one and (days is None) == (until is None):
        raise CourseError("give either --days or --until")
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        name = course.assignments([assignment])[0] if assignment else ""
        if source:
            with common.importing(gradebook, source):
                reader = _time_reader(course, timezone, day_first)
                done = import_extensions(course, gradebook, Requester(), source, name, reader)
            _print_import(done, "extension")
        elif is_one:
            zone = zone_of_file(timezone, course.chosen_zone)
            deadline = timedelta(days=days or 0) if until is None else parse_moment(until, zone)
            dates.extend(course, gradebook, Requester(), name, student, deadline)
            due, given = (
                dates.own_due_date(gradebook, name, student),
                read_allowances(gradebook)[student],
            )
            own, later = due + given.granted(name, due), due + given.extension(name, due)
            click.echo(f"{name} is due from {student} at {format_moment(own)}.")
            if later > own:
                click.echo(f"Their accommodation gives them until {format_moment(later)}.")
        else:
            _list_extensions(course, gradebook, name, target)


def _list_extensions(course: Course, gradebook: Gradebook, only: str, target: Path | None) -> None:
    given, people, rows = read_allowances(gradebook), people_in(gradebook), []
    for name, schedule in sorted(read_schedules(course, gradebook).items()):
        for student, own in sorted(given.items()) if only in ("", name) else ():
            due = schedule.for_section(people.get(student, Person(student)).section).due
            if length := own.granted(name, due):
                rows.append((name, student, due and format_moment(due + length)))
    common.show_table(course, target, ("assignment", "student_id", "until"), rows)
    if not target and any(own.accommodation != Accommodation() for own in given.values()):
        click.echo("Some students have longer for everything: `mlcourse accommodate` lists them.")


@click.command()
@click.argument("assignment", default="")
@click.option("--opens", metavar="TIME", help="When students are offered it.")
@click.option("--due", metavar="TIME", help='Such as "2026-01-10 23:59 America/New_York".')
@click.option(
    "--closes", metavar="TIME", help="When the server stops taking work, `due` or `never`."
)
@click.option("--section", default="", metavar="NAME", help="Only for this section of the roster.")
@_file_options
def schedule(
    assignment: str,
    section: str,
    source: Path | None,
    timezone: str,
    day_first: bool | None,
    target: Path | None,
    **given: str | None,
) -> None:
    """Set dates, for a section or a whole term too, or list them.

    The time `none` takes one away. A file has the columns assignment, section, opens, due and
    closes, and an empty cell changes nothing.
    """
    texts = {word: text for word, text in given.items() if text is not None}
    if bool(texts or section) + bool(source) + bool(target) > 1:
        raise CourseError("give --from or --to alone, with no dates and no --section")
    if texts and not assignment:
        raise CourseError("name the assignment that these dates are for")
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        reader = _time_reader(course, timezone, day_first)
        wanted = {word: date_in(text, reader) for word, text in texts.items()}
        name = assignment and common.known_assignment(course, gradebook, assignment)
        if target:
            table = schedule_table(course, gradebook, name)
            return common.show_table(course, target, COLUMNS, table)
        if source:
            with common.importing(gradebook, source):
                done = import_schedule(course, gradebook, Requester(), source, name, reader)
            click.echo(done.words)
        elif wanted:
            dates.set_dates(course, gradebook, Requester(), name, section, **wanted)
        return _list_schedule(course, gradebook, name, "" if wanted else section)


def _list_schedule(course: Course, gradebook: Gradebook, only: str, section: str) -> None:
    """With a `section`, as its students have it."""
    stored, late = rows_to_schedule(course, gradebook), late_rules(course)
    rules, people = ConfiguredRules(course, scheduled_rows(gradebook)), people_in(gradebook)
    texts = [one.section for one in people.values() if not is_excluded(course, one)]
    section = section and find_section(section, texts)
    rows, notes = [], []
    for name in (name for name in stored if only in ("", name)):
        whole = schedule_of(name, stored[name], rules, course.timezone)
        for own, one in (
            {section: whole.for_section(section)} if section else whole.variants
        ).items():
            window = Window(one, late, utc_now())
            moments = map(_in_words, (one.rules.opens, window.due, window.closes))
            rows.append((name, window.state, *moments, own))
        if whole.sections and (left := sum(not whole.for_section(t).is_set for t in texts)):
            notes.append(
                f"note: {name} is still a draft for {common.count(left, 'student')}, "
                "in no section that has dates"
            )
    width = 6 if any(row[-1] for row in rows) else 5
    headings = ("assignment", "state", "opens", "due", "closes", "section")
    common.show_table(course, None, headings[:width], [row[:width] for row in rows])
    for note in notes:
        click.echo(note)


def _in_words(moment: datetime | str | None) -> str | None:
    return format_moment(moment) if isinstance(moment, datetime) else moment


@click.command()
@click.argument("assignment", default="")
@_file_options
def times(
    assignment: str, source: Path | None, timezone: str, day_first: bool | None, target: Path | None
) -> None:
    """List when work was handed in, or import the times."""
    if source and target:
        raise CourseError("give either --from or --to")
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        names = course.assignments([assignment] if assignment else [])
        if not source:
            newest = sorted(newest_attempts(course, gradebook).items())
            rows = [(*work, _in_words(one.handed_in)) for work, one in newest if work[0] in names]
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
    click.echo(f"Read {read}: {new} new or changed.{step if new else ''}")
