"""Evidence of copying."""

from pathlib import Path

import click

from mlcourse.cli import common
from mlcourse.course.files import write_atomically
from mlcourse.course.targets import check_target
from mlcourse.reports.similarity.comparison import Comparison, compare
from mlcourse.reports.similarity.writing import label, pairs_csv, pairs_page

SHOWN_PAIRS = 20


@click.command()
@click.argument("assignment")
@click.option(
    "--to",
    "path",
    metavar="FILE.csv",
    type=common.FILE,
    help="Write the pairs here, and the page beside it.",
)
@click.option(
    "--against",
    multiple=True,
    metavar="FOLDER",
    type=click.Path(path_type=Path),
    help="Also compare with an earlier term, or with notebooks or .py files. May be repeated.",
)
def similar(assignment: str, path: Path | None, against: tuple[Path, ...]) -> None:
    """List the pairs of students whose answers are most alike.

    This is evidence for a person to read. It changes no mark.
    """
    course = common.current_course()
    (name,) = course.assignments([assignment])
    if path:
        check_target(course, path, ".csv")
    page = path.with_suffix(".html") if path else Path(f"similar-{name}.html")
    check_target(course, page, ".html")
    comparison = compare(course, name, against)
    write_atomically(page, pairs_page(comparison))
    if path:
        write_atomically(path, pairs_csv(comparison))
    _print_summary(comparison)
    click.echo(f"Wrote {f'{path} and ' if path else ''}{page}.")


def _print_summary(comparison: Comparison) -> None:
    for note in comparison.notes:
        common.say(f"note: {note}")
    rows = [
        (
            label(p.first),
            label(p.second),
            p.summary,
            "yes" if p.stands_out else "no",
            f"{p.score:.1f}",
        )
        for p in comparison.pairs[:SHOWN_PAIRS]
    ]
    if rows:
        common.print_table(("student_a", "student_b", "evidence", "stands out", "score"), rows, 4)
    if (more := len(comparison.pairs) - len(rows)) > 0:
        click.echo(f"... and {more} more.")
    for group in comparison.ranking.groups():
        click.echo(f"A group of {len(group)}: {', '.join(map(label, group))}")
    found = sum(pair.stands_out for pair in comparison.pairs)
    compared = common.count(comparison.ranking.compared, "pair")
    verb = "stands" if found < 2 else "stand"
    advice = " That is a reason to read their work, and no verdict." if found else ""
    click.echo(f"Of {compared}, {found or 'none'} {verb} out.{advice}")
