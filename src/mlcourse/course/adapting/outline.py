"""A notebook as a run of pieces: its cells, with those of prose divided at each heading."""

import re
from dataclasses import dataclass

from mlcourse.course.notebooks import Cell, grade_id, role

_FENCE_OR_HEADING = re.compile(r"^(```|~~~)(?s:.*?)^\1|^(#{1,6}) ", re.MULTILINE)
POINTS_TABLE = "points"


@dataclass(eq=False)
class Piece:
    """`level` is that of the heading that it begins with, or 0."""

    cell: Cell
    text: str
    level: int = 0
    gone: bool = False

    @property
    def is_prose(self) -> bool:
        return is_prose(self.cell)

    @property
    def is_asked(self) -> bool:
        return role(self.cell) not in ("", "locked")


def is_prose(cell: Cell) -> bool:
    plain = role(cell) in ("", "locked") and grade_id(cell) != POINTS_TABLE
    return plain and cell["cell_type"] == "markdown"


def pieces_of(cells: list[Cell]) -> list[Piece]:
    pieces = []
    for cell in cells:
        text = cell["source"]
        found = _FENCE_OR_HEADING.finditer(text if is_prose(cell) else "")
        levels = {0: 0} | {match.start(): len(match[2]) for match in found if match[2]}
        for start, end in zip(levels, [*list(levels)[1:], len(text)], strict=True):
            pieces.append(Piece(cell, text[start:end], levels[start]))
    return pieces


def section(pieces: list[Piece], start: int) -> list[Piece]:
    """A heading and all that stands under it."""
    ends = (n for n in range(start + 1, len(pieces)) if 0 < pieces[n].level <= pieces[start].level)
    return pieces[start : next(ends, len(pieces))]


def headings_over(pieces: list[Piece], index: int) -> list[int]:
    """Innermost first."""
    found: list[int] = []
    for above in range(index, -1, -1):
        if 0 < pieces[above].level < (pieces[found[-1]].level if found else 7):
            found.append(above)
    return found
