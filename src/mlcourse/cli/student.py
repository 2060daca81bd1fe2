"""One student's whole record."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from mlcourse.cli import common
from mlcourse.cli.marking import change_table
from mlcourse.course.errors import CourseError

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

    from mlcourse.course.folder import Course
    from mlcourse.records.allowances import Allowances
    from mlcourse.records.standings import Standing


@click.command()
@click.argument("student", metavar="ID")
@common.assignments_argument
def student(student: str, assignments: tuple[str, ...]) -> None:
    """Show one student's whole record. Name assignments for every exercise's mark."""
    from mlcourse.lms.canvas_columns import follow_canvas_excusals
    from mlcourse.lms.tables import Students
    from mlcourse.records.allowances import Allowances
    from mlcourse.records.lms import open_records
    from mlcourse.records.marking.history import history
    from mlcourse.records.standings import standings

    with common.locked_course() as course, open_records(course) as gradebook:
        follow_canvas_excusals(course, gradebook)
        who = Students(gradebook, [one for one, _ in course.submitted()]).find(student)
        names = [common.released_assignment(course, gradebook, one) for one in assignments]
        everyone, dates = standings(course, gradebook), Allowances.read(gradebook)
        own = [row for row in everyone if row.student.id == who]
        own = [row for row in own if row.assignment in names or not names]
        _print_person(course, gradebook, dates, who)
        _print_work(course, dates, own)
        _print_final(course, gradebook, everyone, who)
        for row in own:
            _print_exercises(gradebook, row, in_full=bool(names))
        _print_regrades(gradebook, who, names)
        changes = [
            c for c in history(gradebook, student_id=who) if not names or c.assignment in names
        ]
    if changes:
        _heading("Changes to marks")
        headings, rows = change_table(changes)
        without_id = [[*row[:2], *row[3:]] for row in (headings, *rows)]
        common.show_table(course, None, list(map(str, without_id[0])), without_id[1:])


def _heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def _print_person(course: Course, gradebook: Gradebook, dates: Allowances, who: str) -> None:
    from mlcourse.records.late import late_rules
    from mlcourse.records.lms import Member, members
    from mlcourse.reports.rendering import duration

    details = vars(members(gradebook).get(who, Member(who)))
    common.say(
        ", ".join(f"{key.replace('_', ' ')}: {text}" for key, text in details.items() if text)
    )
    if who in course.excluded:
        click.echo("Not graded, being in c.CourseDirectory.student_id_exclude.")
    if given := dates.accommodations.get(who):
        parts = [f"{duration(given.extension.total_seconds())} longer"] * bool(given.extension)
        parts += [f"{common.count(given.slip_days, 'more slip day')}"] * bool(given.slip_days)
        common.say(f"Accommodation: {' and '.join(parts)}. {given.why}".strip())
    if slip_days := dates.slip_days_given(rules := late_rules(course), who):
        click.echo(f"Slip days left: {dates.slip_days_left(rules, who)} of {slip_days}.")


def _print_work(course: Course, dates: Allowances, own: Sequence[Standing]) -> None:
    from mlcourse.judging.results import GRADED
    from mlcourse.lms.collecting.store import SubmissionStore
    from mlcourse.reports.rendering import duration

    table, notes = [], []
    for row in sorted(own, key=lambda row: row.assignment):
        work = row.assignment, row.student.id
        kept = len(list(SubmissionStore(course, *work).attempts.glob("[!.]*")))
        moments = [at and f"{at:%Y-%m-%d %H:%M}" for at in (dates.deadline(*work), row.timestamp)]
        table.append(
            (
                *(row.assignment, "to mark" if row.awaits_marker else row.status, *moments),
                *(duration(row.seconds_late), row.slip_days or "", row.penalty or ""),
                *(row.score if row.status == GRADED else "", row.max_score),
            )
        )
        extension = (
            duration(dates.extensions[work].total_seconds()) if work in dates.extensions else ""
        )
        facts = [
            *[f"excused. {dates.excused.get(work)}".strip(". ")] * row.excused,
            *["frozen"] * (row.assignment in dates.frozen),
            *[f"an extension of {extension}"] * bool(extension),
            *[f"{common.count(kept, 'attempt')} under attempts/"] * bool(kept),
            *filter(None, (row.reason, row.warning)),
        ]
        notes += [f"{row.assignment}: {'; '.join(facts)}."] * bool(facts)
    click.echo()
    headings = "assignment", "status", "due (UTC)", "handed in", "late", "slip days", "penalty"
    common.print_table((*headings, "score", "out of"), table, text_columns=5)
    for note in notes:
        common.say(note)


def _print_final(course: Course, gradebook: Gradebook, rows: Sequence[Standing], who: str) -> None:
    from mlcourse.reports.final import final_grades

    try:
        finals = final_grades(course, gradebook, rows).finals
    except CourseError as error:
        return click.echo(f"\nNo final grade: {error}.")
    for final in (one for one in finals if one.student.id == who):
        if final.percent is None:
            waits = ", ".join(row.assignment for row in final.held_back_by)
            click.echo(f"\nNo final grade yet{f', until {waits} is settled' * bool(waits)}.")
            continue
        parts = [f"{name} {share:.2f}%" for name, share in final.groups.items() if name]
        parts += [f"dropping {', '.join(final.dropped)}"] * bool(final.dropped)
        grade = f"{final.percent:.2f}% {final.letter}".strip()
        click.echo(
            f"\nFinal grade, on the work set so far: {grade}"
            + f" ({'; '.join(parts)})" * bool(parts)
        )
    return None


def _print_exercises(gradebook: Gradebook, row: Standing, in_full: bool) -> None:
    """Unless it is `in_full`, only those that lost points or have a person's word on them."""
    from mlcourse.records.findings import read_findings
    from mlcourse.reports.feedback import STATES, graded_items
    from mlcourse.reports.rendering import points

    found = dict(read_findings(gradebook, row.assignment, row.student.id)).get(row.student.id, [])
    items = [item for one in found if not one.result.review for item in graded_items(one)]
    table = [
        (
            *(item.name, STATES[item.state].lower()),
            f"{points(item.grade.score)} / {points(item.grade.points)}",
            item.comment or item.mark.problem * item.mark.attempted,
        )
        for item in items
        if in_full or item.state != "right" or item.has_remarks
    ]
    if table:
        _heading(row.assignment + ", less what is right" * (len(table) < len(items)))
        common.print_table(("exercise", "result", "mark", "comment"), table, text_columns=4)


def _print_regrades(gradebook: Gradebook, who: str, names: Sequence[str]) -> None:
    from mlcourse.records.marking.regrades import regrade_requests

    requests = regrade_requests(gradebook, student_id=who)
    for number, one in enumerate(r for r in requests if not names or r.assignment in names):
        if not number:
            _heading("Regrade requests")
        common.say(f"{one.asked:%Y-%m-%d %H:%M} {one.assignment}, {one.cell}: {one.request}")
        common.say(f"  {one.replier}: {one.reply}" if one.answered else "  Not answered yet.")
