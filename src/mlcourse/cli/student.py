"""One student's whole record."""

import sys
from collections.abc import Sequence

import click
from nbgrader.api import Gradebook

from mlcourse.actions.changes import Move, Requester
from mlcourse.actions.dropping import drop_student, take_back
from mlcourse.actions.renaming import Merges, rename_student
from mlcourse.cli import common
from mlcourse.cli.marking import change_table
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.judging.results import GRADED
from mlcourse.lms.canvas_columns import follow_canvas_excusals
from mlcourse.lms.tables import Students
from mlcourse.records.allowances import Accommodation, Allowances, read_allowances
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.loading import standings
from mlcourse.records.marking.history import history
from mlcourse.records.marking.regrades import regrade_requests
from mlcourse.records.people import Person, people_in
from mlcourse.records.standing import Standing
from mlcourse.reports.feedback import STATES
from mlcourse.reports.rendering import duration, points
from mlcourse.reports.student_record import (
    final_in_words,
    marked_items,
    slip_days,
    with_those_of_groups,
)


@click.command()
@click.argument("student", metavar="ID")
@common.assignments_argument
@click.option("--rename", "new", metavar="NEW", help="Carry the record over to this id, or merge.")
@click.option("--drop", is_flag=True, help="End their access, and keep their record.")
@click.option("--undo", is_flag=True, help="With --drop, take them back.")
@click.option("--why", default="", metavar="TEXT", help="For the log of changes.")
def student(
    student: str, assignments: tuple[str, ...], new: str | None, drop: bool, undo: bool, why: str
) -> None:
    """Show one student's whole record, rename them, or drop them.

    Name assignments for every exercise's mark.
    """
    if undo and not drop:
        raise CourseError("--undo goes with --drop; to undo a rename, rename them back")
    if sum((drop, new is not None, bool(assignments))) > 1:
        raise CourseError("give only one of --rename, --drop and the names of assignments")
    if new is not None:
        _rename(student, new, why)
    elif drop:
        _drop(student, undo, Requester(why=why))
    else:
        _show(student, assignments)


def _find(course: Course, gradebook: Gradebook, student: str) -> str:
    return Students(gradebook, [one for one, _ in course.submitted()]).find(student)


def _drop(student: str, undo: bool, by: Requester) -> None:
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        who = _find(course, gradebook, student)
        change = (take_back if undo else drop_student)(course, gradebook, by, who)
    if not change.is_new:
        common.say(f"Nothing has changed: {who} is {'not' if undo else 'already'} dropped.")
    elif undo:
        common.say(f"Took {who} back. Their links work again, and their marks count.")
    else:
        common.say(f"Dropped {who}. Their access has ended, and their record is kept.")


def _rename(student: str, new: str, why: str) -> None:
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        old = _find(course, gradebook, student)
        try:
            change = rename_student(course, gradebook, Requester(why=why, agreed=""), old, new)
        except Merges as merge:
            _announce(merge, new)
            change = rename_student(course, gradebook, Requester(why=why), old, new)
        is_behind = any(r.outdated for r in standings(course, gradebook, students=[new]))
    if not change.is_new:
        common.say(f"Nothing has changed: their id is {new} already.")
    elif change.is_merge:
        common.say(f"Merged {old} into {new}." + (" Run `mlcourse grade`." if is_behind else ""))
    else:
        common.say(f"Renamed {old} to {new}. No marks moved, and their links go on working.")


def _announce(merge: Merges, new: str) -> None:
    """At a terminal, it waits for a yes."""
    common.say(f"{new} exists, so the two records become one. This cannot be undone.")
    for note in merge.notes:
        common.say(f"note: {note}.")
    rows = [
        (one.student, one.assignment, one.old.score, one.new.score, _remark(one))
        for one in merge.moves
    ]
    if rows:
        common.print_table(("student", "assignment", "now", "then", ""), rows, text_columns=2)
    else:
        click.echo("No marks move.")
    if sys.stdin.isatty():
        click.confirm("Merge them?", abort=True)


def _remark(move: Move) -> str:
    if not move.new.counts:
        return "does not count"
    return "other work counts" if move.old.attempt not in ("", move.new.attempt) else ""


def _show(student: str, assignments: tuple[str, ...]) -> None:
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        follow_canvas_excusals(course, gradebook)
        who = _find(course, gradebook, student)
        names = [common.released_assignment(course, gradebook, one) for one in assignments]
        everyone, given = standings(course, gradebook), read_allowances(gradebook)[who]
        own = [row for row in everyone if row.student.id == who]
        _print_person(course, people_in(gradebook).get(who, Person(who)), given.accommodation, own)
        own = [row for row in own if row.assignment in names or not names]
        _print_work(given, own)
        _print_final(course, everyone, who)
        for row in own:
            _print_exercises(gradebook, row, in_full=bool(names))
        _print_regrades(gradebook, who, names)
        changes = [
            c
            for c in with_those_of_groups(gradebook, history, who)
            if not names or c.assignment in names
        ]
    if changes:
        _heading("Changes to marks")
        headings, rows = change_table(changes)
        without_id = [[*row[:2], *row[3:]] for row in (headings, *rows)]
        common.show_table(course, None, list(map(str, without_id[0])), without_id[1:])


def _heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def _print_person(
    course: Course, person: Person, given: Accommodation, own: Sequence[Standing]
) -> None:
    known = {key: text for key, text in vars(person).items() if text and isinstance(text, str)}
    common.say(", ".join(f"{key.replace('_', ' ')}: {text}" for key, text in known.items()))
    if person.former_ids:
        common.say(f"Former ids: {', '.join(person.former_ids)}.")
    if person.is_dropped:
        click.echo("Dropped: they have no access and no final grade. `--drop --undo` ends that.")
    if person.id in course.excluded:
        click.echo("Not graded, being in c.CourseDirectory.student_id_exclude.")
    parts = {
        f"{duration(given.length.total_seconds())} longer": given.length,
        common.count(given.slip_days, "more slip day"): given.slip_days,
    }
    if granted := " and ".join(words for words, amount in parts.items() if amount):
        common.say(f"Accommodation: {granted}. {given.why}".strip())
    left, total = slip_days(course, given, own)
    if total:
        click.echo(f"Slip days left: {left} of {total}.")


def _print_work(given: Allowances, own: Sequence[Standing]) -> None:
    table, notes = [], []
    for row in sorted(own, key=lambda row: row.assignment):
        name, kept = row.assignment, len(row.work.attempts)
        moments = [at and f"{at:%Y-%m-%d %H:%M}" for at in (row.window.due, row.timestamp)]
        table.append(
            (
                *(name, "to mark" if row.awaits_marker else row.status, *moments),
                *(duration(row.seconds_late), row.slip_days or "", row.penalty or ""),
                *(row.score if row.status == GRADED else "", row.max_score),
            )
        )
        extension = given.granted(name, row.duedate)
        facts = [
            f"excused. {given.excused[name]}".strip(". ") if row.excused else "",
            f"in the group {row.group.name}: {', '.join(row.members)}" if row.group else "",
            "frozen" if row.window.schedule.is_frozen else "",
            f"an extension of {duration(extension.total_seconds())}" if extension else "",
            f"{kept} attempts under attempts/" if kept > 1 else "",
            row.reason,
            row.warning,
        ]
        if any(facts):
            notes.append(f"{name}: {'; '.join(filter(None, facts))}.")
    click.echo()
    headings = "assignment", "status", "due (UTC)", "handed in", "late", "slip days", "penalty"
    common.print_table((*headings, "score", "out of"), table, text_columns=5)
    for note in notes:
        common.say(note)


def _print_final(course: Course, rows: Sequence[Standing], who: str) -> None:
    try:
        words = final_in_words(course, rows, who)
    except CourseError as error:
        words = f"No final grade: {error}."
    if words:
        click.echo(f"\n{words}")


def _print_exercises(gradebook: Gradebook, row: Standing, in_full: bool) -> None:
    """Unless it is `in_full`, only those that lost points or have a person's word on them."""
    items = marked_items(gradebook, row)
    table = [
        (
            *(item.name, STATES[item.state].lower()),
            f"{points(item.grade.score)} / {points(item.grade.points)}",
            item.comment or (item.mark.problem if item.mark.attempted else ""),
        )
        for item in items
        if in_full or item.state != "right" or item.has_remarks
    ]
    if table:
        _heading(
            f"{row.assignment}, less what is right" if len(table) < len(items) else row.assignment
        )
        common.print_table(("exercise", "result", "mark", "comment"), table, text_columns=4)


def _print_regrades(gradebook: Gradebook, who: str, names: Sequence[str]) -> None:
    requests = with_those_of_groups(gradebook, regrade_requests, who)
    for number, one in enumerate(r for r in requests if not names or r.assignment in names):
        if not number:
            _heading("Regrade requests")
        common.say(f"{one.asked:%Y-%m-%d %H:%M} {one.assignment}, {one.cell}: {one.request}")
        common.say(f"  {one.replier}: {one.reply}" if one.answered else "  Not answered yet.")
