"""Group a notebook's cells into what it asks, declared exercises and ordinary ones alike."""

import builtins
from dataclasses import dataclass
from functools import lru_cache

from mlcourse.course import code_names
from mlcourse.course.naming import DECLARED_TEST, TEST_PREFIX
from mlcourse.course.notebooks import Cell, Notebook, grade_id, role


@dataclass(eq=False)
class CellGroup:
    """An answer cell and its tests, a cell that a person marks, or a test that stands alone."""

    cells: list[Cell]

    @property
    def name(self) -> str:
        return grade_id(self.cells[0])

    @property
    def graded(self) -> list[Cell]:
        return [cell for cell in self.cells if role(cell) != "answer"]

    @property
    def by_hand(self) -> bool:
        first = self.cells[0]
        in_words = role(first) == "test" and first["cell_type"] != "code"
        return role(first) in ("manual", "task") or in_words


def questions_of(notebook: Notebook) -> list[CellGroup]:
    found: list[CellGroup] = []
    for cell in notebook["cells"]:
        answers = [one for one in found[::-1] if role(one.cells[0]) == "answer"]
        if role(cell) == "test" and cell["cell_type"] == "code" and answers:
            _tested(cell, answers).cells.append(cell)
        elif role(cell) not in ("", "locked"):
            found.append(CellGroup([cell]))
    return found


def _tested(test: Cell, answers: list[CellGroup]) -> CellGroup:
    """The answer that it is named for, or else the nearest above that it uses, or the nearest."""
    for one in answers:
        if TEST_PREFIX + one.name == grade_id(test):
            return one
    used = names_used(test)
    return next((one for one in answers if used & names_bound(one.cells[0])), answers[0])


def is_declared(cell: Cell) -> bool:
    return DECLARED_TEST in cell["source"]


def names_bound(cell: Cell) -> frozenset[str]:
    return _names(cell["source"] if cell["cell_type"] == "code" else "")[0]


def names_used(cell: Cell) -> frozenset[str]:
    """Those that it takes from other cells."""
    return _names(cell["source"] if cell["cell_type"] == "code" else "")[1]


@lru_cache(maxsize=1024)
def _names(source: str) -> tuple[frozenset[str], frozenset[str]]:
    lines = (line for line in source.split("\n") if not line.lstrip().startswith(("%", "!")))
    bound = code_names.names_bound(code := "\n".join(lines))
    return frozenset(bound), frozenset(code_names.names_read(code) - bound - set(dir(builtins)))
