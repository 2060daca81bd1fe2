"""Commands that carry a course into a new version, and into a new term."""

from __future__ import annotations

from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from mlcourse.cli import common
from mlcourse.course.errors import CourseError

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from mlcourse.course.folder import Course

_dry_run_option = click.option("--dry-run", is_flag=True, help="Change nothing; say what it would.")
_NOTHING_CHANGED = "This was a dry run, so nothing has changed."


def _names_option(flag: str, words: str) -> Any:
    return click.option(flag, multiple=True, metavar="NAME", help=words)


def _course(dry_run: bool) -> AbstractContextManager[Course]:
    """To take the lock would write to the course."""
    return nullcontext(common.current_course()) if dry_run else common.locked_course()


@click.command()
@common.assignments_argument
@_dry_run_option
@click.option("--diff", is_flag=True, help="A dry run that shows each change.")
@click.option("--include-graded", is_flag=True, help="Upgrade those with graded work too.")
@_names_option("--add", "Add an assignment that this course does not have.")
@_names_option("--keep-mine", "Settle the conflicts in this assignment or file your way.")
@_names_option("--take-new", "Settle them the new version's way.")
@_names_option("--replace", "Drop all your edits to this assignment or file.")
def upgrade(dry_run: bool, diff: bool, **asked: Any) -> None:
    """Bring the course up to the installed version.

    Your edits are kept. An assignment with graded work waits until you name it.
    """
    from mlcourse.authoring.scaffold import bundled_course
    from mlcourse.authoring.upkeep import upgrade_report as report
    from mlcourse.authoring.upkeep.applying import apply, journal_of, undo_unfinished
    from mlcourse.authoring.upkeep.contents import difference
    from mlcourse.authoring.upkeep.new_term import require_not_archived
    from mlcourse.authoring.upkeep.places import shown
    from mlcourse.authoring.upkeep.planning import Request, plan_upgrade
    from mlcourse.authoring.upkeep.writes import files_to_write

    root, dry_run = common.current_course().root, dry_run or diff
    if root.samefile(bundled_course()) or (root / "src/mlcourse/__init__.py").is_file():
        raise CourseError("this is a clone of mlcourse itself, so upgrade it with git: `git pull`")
    with _course(dry_run) as course:
        require_not_archived(course)
        if dry_run and journal_of(course).exists():
            raise CourseError("an upgrade was interrupted; run `mlcourse upgrade` to finish it")
        if undo_unfinished(course):
            click.echo("An upgrade was interrupted. It has been taken back, and starts again.")
            course = common.current_course()
        plan = plan_upgrade(
            course, Request(**asked), lambda name: click.echo(f"Trying {name}...", err=True)
        )
        files, parts = files_to_write(course, plan), report.changed_parts(plan)
        backup = apply(course, files) if files and not dry_run else None
    for part in parts if diff else ():
        for name, content in part.changes.items():
            click.echo(difference(name, part.yours.get(name), content), nl=False)
    lines, advice = list(report.part_lines(course, plan)), list(report.advice(plan))
    if not parts:
        lines.append("Nothing to do" + (" for now." if lines else ": the course is up to date."))
    elif dry_run:
        lines.insert(0, "This is what an upgrade would report:")
        advice.append(_NOTHING_CHANGED)
    else:
        if backup and backup.exists():
            advice.append(f"What was replaced or removed is in {shown(course, backup)}.")
        advice += report.next_steps(course, plan)
    click.echo("\n".join([*lines, *[""] * bool(advice), *advice]))


@click.command()
@click.argument("name", required=False)
@_dry_run_option
def new_term(name: str | None, dry_run: bool) -> None:
    """Archive the students' data, and draw a new seed.

    NAME is that of the term that has ended, and by default today's date. Nothing is deleted.
    """
    from datetime import date

    from mlcourse.authoring.upkeep import new_term as term
    from mlcourse.authoring.upkeep.applying import journal_of
    from mlcourse.authoring.upkeep.places import shown
    from mlcourse.authoring.upkeep.renaming import take_back
    from mlcourse.authoring.upkeep.term_files import SERVER_LOCK, loose_files_that_stay

    with _course(dry_run) as course:
        term.require_not_archived(course)
        if journal_of(course).exists():
            raise CourseError("an upgrade was interrupted; first run `mlcourse upgrade`")
        if dry_run and term.draft_of(course).exists():
            raise CourseError("a new term was interrupted; run `mlcourse new-term` to finish it")
        is_served = not dry_run or (course.state / SERVER_LOCK).exists()
        with term.server_stopped(course) if is_served else nullcontext():
            if take_back(term.draft_of(course)):
                click.echo("A new term was interrupted. It has been taken back, and starts again.")
            archiving = term.plan_archiving(course, str(date.today()) if name is None else name)
            if not dry_run:
                term.archive(course, archiving)
    folder = shown(course, archiving.folder)
    moved = ", ".join(dict.fromkeys(n.partition("/")[0] for n in archiving.moves.values()))
    click.echo(f"{'Would move' if dry_run else 'Moved'} to {folder}: {moved or 'nothing'}.")
    if dry_run:
        click.echo(f"It would copy the course's own files there too. {_NOTHING_CHANGED}")
    else:
        click.echo("That folder is a course too: `mlcourse export` there gives the old grades.")
        if fault := term.why_not_a_course(archiving.folder):
            click.echo(f"warning: first give it what its settings read: {fault}")
        click.echo("This course has a new seed, and no students, links or due dates.")
        click.echo("Next: `mlcourse roster FILE`, then `mlcourse release NAME --due TIME`.")
    if staying := loose_files_that_stay(course):
        click.echo(f"Your settings or tests name these, so they stay here: {', '.join(staying)}.")
    if settings := term.settings_of_last_term(course):
        click.echo(f"These settings may still speak of last term: {', '.join(settings)}.")
