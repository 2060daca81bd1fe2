"""Commands that exchange files with a learning management system."""

from collections.abc import Iterable
from pathlib import Path

import click

from mlcourse.actions import collecting
from mlcourse.actions.changes import Requester
from mlcourse.actions.collecting import BLANK, NEW, OLDER, REPLACED, UNCHANGED, Collection
from mlcourse.actions.enrolling import RosterFile, import_roster
from mlcourse.cli import common
from mlcourse.course.errors import CourseError
from mlcourse.course.targets import check_target
from mlcourse.course.times import zone_of_file
from mlcourse.lms.gradescope.container import MEMORY_MB, MINUTES, Container
from mlcourse.lms.gradescope.manifest import Manifest
from mlcourse.lms.gradescope.package import write_autograder
from mlcourse.lms.roster.headings import WORKSHEET
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.people import CANVAS, MOODLE
from mlcourse.records.registered import behind_settings
from mlcourse.records.released import load_released


def _say_notes(notes: Iterable[str]) -> None:
    for note in notes:
        common.say(f"note: {note}")


@click.command()
@click.argument("path", metavar="FILE", type=common.FILE)
@click.option("--id-column", default="", metavar="HEADING", help="The column of student ids.")
@click.option("--sheet", default="", metavar="NAME", help="The sheet of a workbook to read.")
@click.option("--encoding", default="", metavar="NAME", help="Such as cp1250. [default: detected]")
@click.option("--assignment", default="", metavar="NAME", help="What a Moodle worksheet is for.")
@click.option("--timezone", default="", metavar="ZONE", help="The zone of a worksheet's times.")
def roster(
    path: Path, id_column: str, sheet: str, encoding: str, assignment: str, timezone: str
) -> None:
    """Add or update students from a plain, Canvas or Moodle list."""
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        name = course.assignments([assignment])[0] if assignment else ""
        zone = zone_of_file(timezone, course.chosen_zone) if timezone or name else ""
        with common.importing(gradebook, path):
            source = RosterFile(path, id_column, sheet, encoding, name, zone)
            listed, changes, _ = import_roster(course, gradebook, Requester(), source)
    added, updated = len(changes.added), len(changes.updated)
    click.echo(
        f"Read {common.count(len(listed.entries), 'student')} from a {listed.label}: "
        f"{added} added, {updated} updated, {len(listed.entries) - added - updated} unchanged."
    )
    _say_notes([*listed.notes, *changes.notes])
    if excusals := sum(len(entry.excused) for entry in listed.entries):
        click.echo(f"It has {common.count(excusals, 'excusal')}, which exports will keep.")
    if changes.absent:
        common.say(f"Not in this file, and kept with their grades: {common.some(changes.absent)}")
    if name:
        click.echo(f"`mlcourse collect {name}` takes its hand-in times from this worksheet.")
    elif listed.kind == WORKSHEET:
        click.echo(
            "Its extensions and hand-in times were not kept; add --assignment and --timezone."
        )


@click.command()
@click.argument("assignment")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--student", "students", multiple=True, metavar="ID", help="Only this student.")
@click.option("--force", is_flag=True, help="Take this work even where it seems to be older.")
@click.option(
    "--max-mb",
    default=collecting.MOST_MB,
    show_default=True,
    type=click.IntRange(min=1),
    help="The most that the download may hold, unpacked.",
)
def collect(
    assignment: str, path: Path, students: tuple[str, ...], force: bool, max_mb: int
) -> None:
    """Take a Canvas, Moodle or plain zip or folder into submitted/."""
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        (name,) = course.assignments([assignment])
        result = collecting.collect(course, gradebook, name, path, max_mb, students, force)
    for label, reason in result.matches.unmatched:
        common.say(f"unmatched: {label}: {reason}")
    if not result.outcomes:
        raise CourseError(f"nothing in {path} could be matched to the roster")
    _print_collection(result)
    _print_lateness(result)


def _print_collection(result: Collection) -> None:
    meanings = {
        REPLACED: "the earlier work is kept under attempts/",
        OLDER: "submitted/ seems to hold newer work, so this is under attempts/; --force takes it",
        BLANK: "it has no answers, so their earlier work counts and this is under attempts/",
    }
    for outcome in result.outcomes:
        _say_notes(f"{outcome.student}: {note}" for note in outcome.notes)
        if outcome.state in meanings:
            common.say(f"{outcome.state}: {outcome.student}: {meanings[outcome.state]}")
    if result.matches.by_name:
        common.say(f"Matched by name alone: {common.some(result.matches.by_name)}")
    if result.missing:
        common.say(f"No work yet from: {common.some(result.missing)}")
    states = [outcome.state for outcome in result.outcomes]
    counts = [f"{states.count(state)} {state}" for state in (NEW, REPLACED, UNCHANGED, OLDER)]
    if BLANK in states:
        counts.append(f"{states.count(BLANK)} {BLANK}")
    click.echo(
        f"Found work from {common.count(len(states), 'student')}: {', '.join(counts)}; "
        f"{len(result.matches.unmatched)} unmatched."
    )


def _print_lateness(result: Collection) -> None:
    untimed = [outcome for outcome in result.outcomes if not outcome.timed]
    if late := [outcome.student for outcome in result.outcomes if outcome.late]:
        common.say(f"Marked LATE by Canvas: {', '.join(late)}")
    if not untimed:
        click.echo("Every hand-in time is known, so the late policy applies.")
        return
    cause = {
        CANVAS: "Canvas says who was late, but not by how much; see `mlcourse times`",
        MOODLE: "import the worksheet with `mlcourse roster --assignment`, and collect again",
    }.get(untimed[0].system, "the dates of files prove nothing")
    is_everyone = len(untimed) == len(result.outcomes)
    who = "" if is_everyone else f" ({common.some([o.student for o in untimed])})"
    common.say(
        f"No hand-in time is known for {common.count(len(untimed), 'submission')}{who}, "
        f"so the late policy cannot judge them: {cause}."
    )


@click.command()
@click.argument("assignment")
@click.option("--to", "path", type=common.FILE, help="[default: ASSIGNMENT-autograder.zip]")
@click.option(
    "--visibility",
    default="visible",
    show_default=True,
    type=click.Choice(["visible", "after_due_date", "after_published"]),
    help="When students see their scores and findings.",
)
@click.option("--library", "libraries", multiple=True, metavar="NAME", help="Install this too.")
@click.option(
    "--memory-mb",
    type=click.IntRange(min=512),
    help="The container's memory, as set in Gradescope. [default: 768]",
)
@click.option(
    "--minutes",
    type=click.FloatRange(1, 1440),
    help="The autograder's timeout, as set in Gradescope. [default: 10]",
)
@common.sandbox_option
def gradescope(
    assignment: str,
    path: Path | None,
    visibility: str,
    libraries: tuple[str, ...],
    memory_mb: int | None,
    minutes: float | None,
    no_sandbox: bool,
) -> None:
    """Write an autograder zip for Gradescope."""
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        (name,) = course.assignments([assignment])
        path = path or Path(f"{name}-autograder.zip")
        check_target(course, path, ".zip")
        if behind_settings(course, name):
            raise CourseError(
                f"nbgrader_config.py has adapted {name} since its release; "
                f"run `mlcourse release {name}` first"
            )
        released = load_released(course, gradebook, name)
        container = Container(memory_mb or MEMORY_MB, minutes or MINUTES)
        preload = list(course.settings.preload)
        manifest = Manifest(released, preload, visibility, no_sandbox, container)
        write_autograder(manifest, path, libraries)
        points = gradebook.find_assignment(name).max_code_score
    click.echo(f"Wrote {path}. It holds the solutions and the seed, so keep it private.")
    click.echo(
        f"Set Gradescope's autograder points to {points:g}, and try it with Test Autograder."
    )
    if (fitted := container.fit(released)) != released:
        click.echo(
            f"To fit a container of {container.memory_mb} MB and {container.minutes:g} minutes, "
            f"student code gets {fitted.limits.memory_mb} MB, an exercise "
            f"{fitted.limits.exercise_seconds:g} s and a plain cell "
            f"{fitted.ordinary_cell_seconds:g} s. "
            "If you give it more in Gradescope, say so with --memory-mb and --minutes."
        )
    click.echo(
        "Where Gradescope cannot confine student code, "
        + (
            "it will run unconfined and could read the solutions or forge its score."
            if no_sandbox
            else "nothing is graded, and the results say so."
        )
    )
