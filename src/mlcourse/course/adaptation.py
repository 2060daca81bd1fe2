"""How a released notebook differs from its source, as the notebook's own metadata records it."""

from dataclasses import dataclass, field
from typing import Self

from mlcourse.course.notebooks import Cell, Notebook, points_of


@dataclass(frozen=True)
class Adaptation:
    """`left_out` and `points` go by nbgrader id, and hold only what the settings changed.

    `dropped` has the ids, Jupyter's too, of every cell that went, to know them in an older copy.
    """

    left_out: list[str] = field(default_factory=list)
    points: dict[str, float] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list, compare=False)

    @classmethod
    def of(cls, notebook: Notebook) -> Self:
        return cls(**notebook.get("metadata", {}).get("mlcourse", {}).get("adaptation", {}))


def source_points(cell: Cell) -> float:
    """What an ordinary test was written to be worth, and so what its partial credit is out of."""
    return cell["metadata"].get("mlcourse", {}).get("source_points", points_of(cell))


def rescaled(credit: float, cell: Cell) -> float:
    """An ordinary test's own result, in the points that the cell was released with."""
    points, written_for = points_of(cell), source_points(cell)
    if points == written_for:
        return credit
    return points if credit == written_for else round(credit * points / written_for, 6)
