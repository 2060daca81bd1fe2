"""Marking without the server."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from nbgrader.api import Gradebook

from mlcourse.actions.filing import mirror_scores
from mlcourse.actions.mark_import import import_marks
from mlcourse.cli import common
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.listing import suggestion
from mlcourse.course.times import format_moment
from mlcourse.lms.marking_sheet import marking_sheet
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.marking.history import Author, local_user
from mlcourse.records.marking.history import history as changes_to
from mlcourse.records.marking.prompts import questions_in_order
from mlcourse.records.marking.settings import MarkingSettings, marking_settings
from mlcourse.records.marking.shares import Pile, Shares


@click.command()
@click.argument("assignment")
@click.option("--to", "target", metavar="FILE.csv", type=common.FILE, help="Write the answers.")
@click.option("--question", "questions", multiple=True, metavar="NAME", help="Only this one.")
@click.option("--marker", default="", metavar="NAME", help="Whose share, or whose marks, they are.")
@click.option("--names", is_flag=True, help="Give the students' ids too.")
@click.option("--from", "source", metavar="FILE", type=common.FILE, help="Take marks from it.")
@click.option("--why", default="", metavar="TEXT", help="The reason, for rows that give none.")
@click.option("--overwrite", is_flag=True, help="Even over marks that the file has not seen.")
@click.option("--history", is_flag=True, help="List every change to a mark.")
def marks(
    assignment: str,
    target: Path | None,
    questions: tuple[str, ...],
    marker: str,
    names: bool,
    source: Path | None,
    why: str,
    overwrite: bool,
    history: bool,
) -> None:
    """Show what is left to mark, or mark in a spreadsheet."""
    if source and (target or history or questions or names):
        raise CourseError("--from goes only with --marker, --why and --overwrite")
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        name = common.released_assignment(course, gradebook, assignment)
        if source:
            return _import(course, gradebook, name, source, marker, why, overwrite)
        if history:
            return common.show_table(
                course, target, *change_table(changes_to(gradebook, assignment=name))
            )
        settings = marking_settings(course)
        piles = _piles(course, gradebook, settings, name, questions, marker)
        if not target:
            return _print_progress(piles, marker)
        answers = [one for pile in piles for one in (pile.of(marker) if marker else pile.answers)]
        if not answers:
            raise CourseError(f"{name} has no answer for {marker or 'a person'} to mark")
        with_ids = names or not settings.anonymous
        common.write_csv(course, target, marking_sheet(gradebook, answers, with_ids))
    waiting = sum(answer.is_waiting for answer in answers)
    click.echo(f"Wrote {common.count(len(answers), 'answer')} to {target}; {waiting} to mark.")
    return click.echo("Fill in `items` or `mark`, and `comment`. Then pass the file to --from.")


def _piles(
    course: Course,
    gradebook: Gradebook,
    settings: MarkingSettings,
    name: str,
    wanted: Sequence[str],
    marker: str,
) -> list[Pile]:
    questions = {one.name: one for one in questions_in_order(course, gradebook, name)}
    if not questions:
        raise CourseError(f"{name} has nothing that is marked by hand")
    for unknown in set(wanted) - set(questions):
        raise CourseError(f"no question is called {unknown!r}; {suggestion(unknown, [*questions])}")
    if marker and marker not in settings.markers:
        raise CourseError(
            f"c.Marking.markers has no {marker!r}; {suggestion(marker, settings.markers)}"
        )
    shares = Shares(course, gradebook, settings)
    for problem in shares.problems:
        common.say(f"Warning: {problem}")
    return [shares.pile(questions[one]) for one in dict.fromkeys(wanted or questions)]


def _print_progress(piles: Sequence[Pile], marker: str) -> None:
    rows = []
    for pile in piles:
        for owner in [marker] if marker else sorted(set(pile.owners.values())) or [""]:
            waiting = [answer.is_waiting for answer in pile.of(owner)]
            rows.append((pile.question.name, owner or "anyone", waiting.count(False), sum(waiting)))
    common.print_table(("question", "marker", "marked", "to mark"), rows, text_columns=2)


def _import(
    course: Course, gradebook: Gradebook, name: str, path: Path, who: str, why: str, overwrite: bool
) -> None:
    by = Author(who or local_user(), why or f"imported from {path.name}")
    with common.importing(gradebook, path):
        done = import_marks(course, gradebook, name, path, by, overwrite)
    mirror_scores(course, gradebook)
    click.echo(
        f"Read {common.count(done.rows, 'row')}, {done.without_mark} with no mark. New or changed: "
        f"{common.count(done.marks, 'mark')} and {common.count(done.comments, 'comment')}."
    )


def change_table(changes: Sequence[Any]) -> tuple[Sequence[str], list[Sequence[object]]]:
    return ("when", "assignment", "student_id", "cell", "from", "to", "who", "why"), [
        (
            *(format_moment(one.at.replace(microsecond=0)), one.assignment, one.student_id),
            *(one.cell, one.old_score, one.new_score, one.who, one.why),
        )
        for one in changes
    ]
