"""Options and output that several commands share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
from nbgrader.api import Gradebook

from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course, chosen_assignments
from mlcourse.course.listing import count as count
from mlcourse.course.listing import listing
from mlcourse.course.targets import check_target
from mlcourse.records.standing import Standing
from mlcourse.reports.grades_csv import csv_text

SHOWN_STUDENTS = 20
# More students than this who wait for the same reason share a line.
SEPARATE_LINES = 5
DAYS = click.FloatRange(0, 3650)
FILE = click.Path(dir_okay=False, path_type=Path)
assignments_argument = click.argument("assignments", nargs=-1, metavar="[ASSIGNMENT]...")
jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    help="Processes to use. [default: one for each core]",
)
sandbox_option = click.option(
    "--no-sandbox", is_flag=True, help="Run notebooks unconfined, where the system cannot confine."
)


def current_course() -> Course:
    return Course.open(Path.cwd())


@contextmanager
def locked_course() -> Iterator[Course]:
    """The course in the current folder, once no other command is writing to it."""
    course = current_course()
    with course.lock(lambda: click.echo("Waiting for another mlcourse command...", err=True)):
        yield course


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields `update(done, total)`. The bar appears at the first update, on a terminal only."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(label, visible=False)
        yield lambda done, total: bar.update(task, completed=done, total=total, visible=True)


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1
) -> None:
    """The first columns are text, aligned left, and the others numbers. Nothing is cut."""
    lines = [list(headings), *([_cell(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        cells = [
            cell.ljust(width) if index < text_columns else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(line, widths, strict=True))
        ]
        click.secho("  ".join(cells).rstrip(), bold=number == 0)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 2):g}"
    return "" if value is None else _printable(str(value))


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else " " if char.isspace() else "?" for char in text)


def say(line: str) -> None:
    """What students have typed or named must not reach the terminal as control codes."""
    click.echo(_printable(line))


def some(students: Sequence[str]) -> str:
    return listing(students, SHOWN_STUDENTS)


def print_reviews(rows: Sequence[Standing], result: str = "") -> None:
    """Work that only waits for a marker comes first, so that it hides none that needs mending."""
    waiting: dict[tuple[bool, str, str], list[str]] = {}
    for row in sorted((row for row in rows if row.reason), key=lambda row: not row.awaits_marker):
        key = row.awaits_marker, row.assignment, row.reason
        waiting.setdefault(key, []).append(row.student.id)
    for (awaits_marker, name, reason), ids in waiting.items():
        for who in ids if len(ids) <= SEPARATE_LINES else [", ".join(ids)]:
            status = "needs_review (to mark)" if awaits_marker else "needs_review"
            say(f"{status}{result}: {name}, {who}: {reason}")


def show_table(
    course: Course, path: Path | None, headings: Sequence[str], rows: Sequence[Sequence[object]]
) -> None:
    """On the screen, or as CSV in `path`."""
    if path:
        write_csv(course, path, csv_text([headings, *rows]))
        click.echo(f"Wrote {count(len(rows), 'row')} to {path}.")
    elif rows:
        print_table(headings, rows, text_columns=len(headings))
    else:
        click.echo("There are none.")


def write_csv(course: Course, path: Path, text: str) -> None:
    check_target(course, path, ".csv")
    write_atomically(path, text)


@contextmanager
def importing(gradebook: Gradebook, path: Path) -> Iterator[None]:
    """One transaction for all that the file says."""
    try:
        yield
    except CourseError as error:
        gradebook.db.rollback()
        raise CourseError(_printable(f"nothing was imported from {path}: {error}")) from error
    gradebook.db.commit()


def known_assignment(course: Course, gradebook: Gradebook, name: str) -> str:
    """It may have left source/, if the gradebook still has it."""
    known = {*course.assignments(), *(one.name for one in gradebook.assignments)}
    return chosen_assignments([name], sorted(known))[0]


def released_assignment(course: Course, gradebook: Gradebook, name: str) -> str:
    name = known_assignment(course, gradebook, name)
    if name not in (one.name for one in gradebook.assignments):
        raise CourseError(f"the gradebook does not know {name} yet; release and grade it first")
    return name
