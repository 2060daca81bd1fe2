"""The comparison as a table and as a page."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mlcourse.judging.repair.folder import printable
from mlcourse.reports.grades_csv import csv_text
from mlcourse.reports.rendering import render
from mlcourse.reports.similarity.comparison import Comparison
from mlcourse.reports.similarity.evidence import Evidence
from mlcourse.reports.similarity.parts import Part
from mlcourse.reports.similarity.reading import Author

COLUMNS = (
    *("student_a", "student_b", "score", "stands_out", "b_is_outside", "evidence"),
    *("parts_alike", "parts_nobody_else_has", "same_wrong_results"),
)
# These keep the page to a size that a browser opens at once.
ALL_SHOWN, MOST_SHOWN, MOST_LISTED = 50, 150, 500
MOST_PARTS, MOST_LINES, LONGEST_LINE = 16, 80, 3000


class Line(NamedTuple):
    text: str
    is_marked: bool


def label(author: Author) -> str:
    """The name to show. A long path keeps its end, which is what tells it from the others."""
    name = printable(author.name[-150:])
    return f"outside: {name}" if author.is_outside else name


def pairs_csv(comparison: Comparison) -> str:
    rows = [
        (
            *(label(pair.first), label(pair.second), pair.score),
            *("yes" if fact else "no" for fact in (pair.stands_out, pair.second.is_outside)),
            *(pair.summary, *map("; ".join, (pair.alike, pair.unique, pair.same_wrong_results))),
        )
        for pair in comparison.pairs
    ]
    return csv_text([COLUMNS, *rows])


def pairs_page(comparison: Comparison, link: Callable[[str], str] | None = None) -> str:
    """On the server, `link` gives the address of a student's page."""
    listed = comparison.pairs[:MOST_LISTED]
    return render(
        "similar.html",
        comparison=comparison,
        listed=listed,
        shown=list(_side_by_side(listed))[:MOST_SHOWN],
        most_parts=MOST_PARTS,
        label=label,
        link=link,
        excerpt=_excerpt,
    )


def _side_by_side(pairs: Sequence[Evidence]) -> Iterator[int]:
    """After the first few, only those that bring in someone new: a ring of 10 makes 45 pairs."""
    seen: set[str] = set()
    for place, pair in enumerate(pairs):
        names = {label(pair.first), label(pair.second)}
        if place < ALL_SHOWN or not names <= seen:
            yield place
        seen |= names


def _excerpt(part: Part, marked: set[int]) -> list[Line]:
    """The lines to show, without blank ones or the docstring that every student was given."""
    numbers = [n for n, text in part.lines.items() if text.strip() and n not in part.contract]
    start = next((place for place, n in enumerate(numbers) if n in marked), 0)
    start = max(min(start - 3, len(numbers) - MOST_LINES), 0)
    lines = [Line(_short(part.lines[n]), n in marked) for n in numbers[start : start + MOST_LINES]]
    gap = [Line("…", False)]
    above, below = gap if start else [], gap if start + MOST_LINES < len(numbers) else []
    return above + lines + below


def _short(text: str) -> str:
    return text if len(text) <= LONGEST_LINE else f"{text[:LONGEST_LINE]}…"
