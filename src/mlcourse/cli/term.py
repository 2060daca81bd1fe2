"""Commands for excusals and accommodations, and to publish and freeze grades."""

from datetime import timedelta

import click

from mlcourse.actions import dates, publishing
from mlcourse.actions.changes import Requester
from mlcourse.actions.filing import mirror_scores
from mlcourse.cli import common
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.lms.canvas_columns import follow_canvas_excusals
from mlcourse.records.allowances import Accommodation, read_allowances
from mlcourse.records.gradebook import open_gradebook, rows_of
from mlcourse.records.loading import standings
from mlcourse.records.schedule import frozen_assignments
from mlcourse.records.schema import frozen_grades

_why_option = click.option("--why", default="", metavar="TEXT", help="A note for your records.")


@click.command()
@click.argument("assignment", default="")
@click.argument("students", nargs=-1, metavar="[STUDENT]...")
@_why_option
@click.option("--undo", is_flag=True, help="Let it count again.")
def excuse(assignment: str, students: tuple[str, ...], why: str, undo: bool) -> None:
    """Leave work out of final grades, or list who is excused."""
    if (why or undo) and not students:
        raise CourseError("name an assignment, and then the students")
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        follow_canvas_excusals(course, gradebook)
        name = assignment and common.known_assignment(course, gradebook, assignment)
        if not students:
            given = read_allowances(gradebook)
            rows = [(n, who, why) for who, own in given.items() for n, why in own.excused.items()]
            rows = sorted(row for row in rows if name in ("", row[0]))
            return common.show_table(course, None, ("assignment", "student_id", "why"), rows)
        dates.excuse(course, gradebook, Requester(why=why), name, students, None if undo else why)
    verdict = "counts towards" if undo else "is left out of"
    return click.echo(f"{name} {verdict} the final grade of {', '.join(students)}.")


@click.command()
@click.argument("student", default="")
@click.option("--days", type=common.DAYS, help="Days after every due date; 0 withdraws them.")
@click.option("--slip-days", type=click.IntRange(0, 365), help="Slip days on top of everyone's.")
@_why_option
def accommodate(student: str, days: float | None, slip_days: int | None, why: str) -> None:
    """Give a student longer for everything, or list who has."""
    if bool(student) == (days is None and slip_days is None):
        raise CourseError(
            "name a student and give --days or --slip-days, or give nothing for a list"
        )
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        given = read_allowances(gradebook)
        known = {who: own.accommodation for who, own in given.items() if any(own.accommodation)}
        if student:
            old = given[student].accommodation
            new = Accommodation(
                old.length if days is None else timedelta(days=days),
                old.slip_days if slip_days is None else slip_days,
                why or old.why,
            )
            dates.accommodate(course, gradebook, Requester(why=why), student, new)
            known = {student: new}
    rows = [(who, a.length / timedelta(days=1), *a[1:]) for who, a in sorted(known.items())]
    common.show_table(course, None, ("student_id", "days", "slip_days", "why"), rows)


@click.command()
@click.argument("assignments", nargs=-1, metavar="[ASSIGNMENT]...")
@click.option("--undo", is_flag=True, help="Let its grades follow the tests and dates again.")
def freeze(assignments: tuple[str, ...], undo: bool) -> None:
    """Keep published grades as they are, or list what is frozen."""
    if undo and not assignments:
        raise CourseError("name the assignment that --undo is for")
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        frozen = frozen_assignments(gradebook)
        names = [
            *dict.fromkeys(common.released_assignment(course, gradebook, a) for a in assignments)
        ]
        if names:
            publishing.set_frozen(course, gradebook, Requester(), names, not undo)
        else:
            mirror_scores(course, gradebook)
        kept = {name: len(rows_of(gradebook, frozen_grades, assignment=name)) for name in names}
    lines = []
    for name in names:
        if undo:
            lines.append(f"{name} is not frozen. Its grades follow the tests and dates again.")
        elif name in frozen:
            lines.append(f"{name} is frozen already.")
        else:
            lines.append(f"{name} is frozen, with {common.count(kept[name], 'grade')}.")
    click.echo("\n".join(lines) or f"Frozen: {', '.join(sorted(frozen)) or 'nothing'}.")


@click.command()
@click.argument("assignment")
@click.option("--undo", is_flag=True, help="Hold them back again.")
def publish(assignment: str, undo: bool) -> None:
    """Show students their grades on the server, or say what blocks that."""
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        name = common.released_assignment(course, gradebook, assignment)
        if undo:
            publishing.withdraw(course, gradebook, Requester(), name)
            return click.echo(f"{name} is not published.")
        common.print_reviews(publishing.blocking(course, standings(course, gradebook, [name])))
        rows = publishing.publish(course, gradebook, Requester(), name)
    if later := [row.student.id for row in rows if not row.window.is_closed]:
        common.say(f"These can still hand in, and see nothing new until then: {common.some(later)}")
    click.echo(f"{name} is published.")
    return _make_solutions(course, name)


def _make_solutions(course: Course, name: str) -> None:
    """A failure does not hold the grades back."""
    from mlcourse.authoring.publishing import solutions

    try:
        is_lacking = solutions.lacks_solutions(course, name)
        for warning in solutions.make_solutions(course, name):
            common.say(f"warning: {warning}")
        if is_lacking:
            click.echo("Made the worked solutions.")
    except (CourseError, OSError) as error:
        common.say(f"warning: the worked solutions could not be made: {error}")
