"""Commands for excusals, accommodations and frozen grades."""

from datetime import timedelta

import click

from mlcourse.cli import common
from mlcourse.course.errors import CourseError

_why_option = click.option("--why", default="", metavar="TEXT", help="A note for your records.")


@click.command()
@click.argument("assignment", default="")
@click.argument("students", nargs=-1, metavar="[STUDENT]...")
@_why_option
@click.option("--undo", is_flag=True, help="Let it count again.")
def excuse(assignment: str, students: tuple[str, ...], why: str, undo: bool) -> None:
    """Leave work out of final grades, or list who is excused."""
    from mlcourse.lms.canvas_columns import excused_work, follow_canvas_excusals
    from mlcourse.records import allowances
    from mlcourse.records.lms import open_records
    from mlcourse.records.penalties import apply_late_policy

    if (why or undo) and not students:
        raise CourseError("name an assignment, and then the students")
    with common.locked_course() as course, open_records(course) as gradebook:
        follow_canvas_excusals(course, gradebook)
        name = assignment and common.known_assignment(course, gradebook, assignment)
        if not students:
            excused = sorted(allowances.Allowances.read(gradebook).excused.items())
            rows = [(*work, reason) for work, reason in excused if name in ("", work[0])]
            return common.show_table(course, None, ("assignment", "student_id", "why"), rows)
        for student in students:
            if undo and (name, student) in excused_work(gradebook, [name]):
                raise CourseError(
                    f"Canvas excuses {student}; end that there, and import its roster"
                )
            allowances.excuse(gradebook, name, student, None if undo else why)
        gradebook.db.commit()
        apply_late_policy(course, gradebook)
    verdict = "counts towards" if undo else "is left out of"
    return click.echo(f"{name} {verdict} the final grade of {', '.join(students)}.")


@click.command()
@click.argument("student", default="")
@click.option("--days", type=common.DAYS, help="Days after every due date; 0 withdraws them.")
@click.option("--slip-days", type=click.IntRange(0, 365), help="Slip days on top of everyone's.")
@_why_option
def accommodate(student: str, days: float | None, slip_days: int | None, why: str) -> None:
    """Give a student longer for everything, or list who has."""
    from mlcourse.records import allowances
    from mlcourse.records.gradebook import open_gradebook
    from mlcourse.records.penalties import apply_late_policy

    if bool(student) == (days is None and slip_days is None):
        raise CourseError(
            "name a student and give --days or --slip-days, or give nothing for a list"
        )
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        known = allowances.Allowances.read(gradebook).accommodations
        if student:
            old = known.get(student, allowances.Accommodation())
            new = allowances.Accommodation(
                old.extension if days is None else timedelta(days=days),
                old.slip_days if slip_days is None else slip_days,
                why or old.why,
            )
            allowances.accommodate(gradebook, student, new)
            gradebook.db.commit()
            apply_late_policy(course, gradebook)
            known = {student: new}
    rows = [(who, a.extension / timedelta(days=1), *a[1:]) for who, a in sorted(known.items())]
    common.show_table(course, None, ("student_id", "days", "slip_days", "why"), rows)


@click.command()
@click.argument("assignments", nargs=-1, metavar="[ASSIGNMENT]...")
@click.option("--undo", is_flag=True, help="Let its grades follow the tests and dates again.")
def freeze(assignments: tuple[str, ...], undo: bool) -> None:
    """Keep published grades as they are, or list what is frozen."""
    from mlcourse.records import freezing
    from mlcourse.records.lms import open_records
    from mlcourse.records.marking.history import local_user
    from mlcourse.records.marking.marks import take_turn
    from mlcourse.records.penalties import apply_late_policy
    from mlcourse.records.standings import standings

    if undo and not assignments:
        raise CourseError("name the assignment that --undo is for")
    with common.locked_course() as course, open_records(course) as gradebook:
        frozen, lines = freezing.frozen_assignments(gradebook), []
        apply_late_policy(course, gradebook)
        for name in dict.fromkeys(
            common.released_assignment(course, gradebook, a) for a in assignments
        ):
            take_turn(gradebook, name)
            if undo:
                freezing.thaw(gradebook, name)
                lines.append(f"{name} is not frozen. Its grades follow the tests and dates again.")
            elif name in frozen:
                lines.append(f"{name} is frozen already.")
            else:
                rows = standings(course, gradebook, [name])
                count = freezing.freeze(gradebook, name, rows, local_user())
                lines.append(f"{name} is frozen, with {common.count(count, 'grade')}.")
        gradebook.db.commit()
        apply_late_policy(course, gradebook)
    click.echo("\n".join(lines) or f"Frozen: {', '.join(sorted(frozen)) or 'nothing'}.")
