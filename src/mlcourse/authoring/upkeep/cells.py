"""What an author wrote in a source notebook, apart from what Jupyter and `release` put there."""

import json
from difflib import SequenceMatcher
from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.course.naming import (
    GIVEN_PREFIX,
    QUESTION_PREFIX,
    SUMMARY,
    TEST_PREFIX,
    is_declared_text,
)
from mlcourse.course.notebooks import Cell, Notebook, grade_id

# Metadata that comes of running, viewing or saving a notebook.
_INCIDENTAL = {
    *("collapsed", "scrolled", "execution", "ExecuteTime", "executionInfo", "outputId", "trusted"),
    *("id", "editable", "deletable", "jupyter", "vscode", "colab", "pycharm", "celltoolbar"),
    *("language_info", "widgets", "display_name", "checksum", "cell_type"),
}
# An edited cell that has lost its id is known by being at least this much like the original.
_LIKENESS = 0.6


def parsed(name: str, content: bytes) -> Notebook:
    """Less its empty cells, such as Jupyter adds when the last one is run."""
    try:
        notebook = json.loads(content)
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"]).replace("\r\n", "\n")
            cell["metadata"], cell["cell_type"] = dict(cell["metadata"]), str(cell["cell_type"])
        cells = [cell for cell in notebook["cells"] if cell["source"].strip() or grade_id(cell)]
        return {**notebook, "cells": cells, "metadata": dict(notebook["metadata"])}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(f"cannot read the notebook {name}: {error}") from error


def generated_ids(notebook: Notebook) -> set[str]:
    """The grade ids of the cells that `mlcourse release` writes anew."""
    ids = {"toolkit", "points", SUMMARY}
    for cell in notebook["cells"]:
        if (name := grade_id(cell)).startswith(GIVEN_PREFIX):
            ids.add(name)
        elif name and is_declared_text(cell["source"]):
            ids |= {name, name.removeprefix(TEST_PREFIX), name.removeprefix(QUESTION_PREFIX)}
    return ids


def deliberate(metadata: dict[str, Any]) -> dict[str, Any]:
    kept = {
        key: deliberate(value) if isinstance(value, dict) else value
        for key, value in metadata.items()
        if key not in _INCIDENTAL
    }
    return {key: value for key, value in kept.items() if value not in ("", [], {}, None)}


def written(cell: Cell, generated: set[str]) -> dict[str, Any]:
    """Two cells in which the author wrote the same give equal results."""
    metadata = deliberate(cell["metadata"])
    if grade_id(cell) in generated:
        return {"metadata": metadata | {"nbgrader": grade_id(cell)}}
    return {
        "metadata": metadata,
        "text": (cell["cell_type"], cell["source"].rstrip()),
        "attachments": cell.get("attachments") or None,
    }


def all_written(notebook: Notebook, generated: set[str]) -> list[dict[str, Any]]:
    cells = [cell for cell in notebook["cells"] if grade_id(cell) != SUMMARY]
    return [deliberate(notebook["metadata"]), *(written(cell, generated) for cell in cells)]


def keyed(cells: list[Cell], base: dict[str, Cell], by_likeness: bool = False) -> dict[str, Cell]:
    """In order, each under the key of the cell in `base` that it comes from, or under its own."""
    keys: dict[int, str] = {}
    free = dict(base)
    for trait in (grade_id, lambda cell: cell.get("id"), lambda cell: cell["source"]):
        for index, cell in enumerate(cells):
            value = index not in keys and trait(cell)
            if value and (key := next((k for k in free if trait(free[k]) == value), "")):
                keys[index] = key
                del free[key]
    for index, cell in enumerate(cells):
        if index not in keys:
            key = _most_alike(cell, free) if by_likeness else ""
            free.pop(key, None)
            own = grade_id(cell) or cell.get("id", "")
            is_taken = not own or own in base or own in keys.values()
            keys[index] = key or (f"{own}\0{id(cell)}" if is_taken else own)
    return {keys[index]: cell for index, cell in enumerate(cells)}


def _most_alike(cell: Cell, others: dict[str, Cell]) -> str:
    words = cell["source"].split()
    likeness = {
        key: SequenceMatcher(None, words, other["source"].split(), autojunk=False).ratio()
        for key, other in others.items()
        if other["cell_type"] == cell["cell_type"]
    }
    alike = [key for key in likeness if likeness[key] >= _LIKENESS]
    return max(alike, key=likeness.__getitem__, default="")


def label(cell: Cell) -> str:
    opening = " ".join(cell["source"].split())[:40]
    return f"the cell {grade_id(cell)}" if grade_id(cell) else f'the cell "{opening}..."'
