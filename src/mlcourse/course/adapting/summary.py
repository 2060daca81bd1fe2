"""A notebook's last cell, which sums up the checks."""

import re
from collections.abc import Collection, Iterable

from mlcourse.course.naming import SUMMARY
from mlcourse.course.notebooks import Cell
from mlcourse.notebook_kit.values.writing import enclosed


def summary_source(names: Iterable[str]) -> str:
    call = enclosed(f"{SUMMARY}(", (f'"{name}"' for name in names), ")")
    return f"# Restart the kernel and run all cells, then look here before you hand in.\n{call}"


def summary_without(cell: Cell, left_out: Collection[str]) -> Cell:
    names = re.findall(r'"(\w+)"', cell["source"])
    return {**cell, "source": summary_source(name for name in names if name not in left_out)}
