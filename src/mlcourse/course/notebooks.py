"""The course's own notebooks as plain dicts. Importing nbformat would cost a second."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

from mlcourse.course.errors import CourseError
from mlcourse.course.naming import EXPERIMENT_PREFIX, is_setup

Cell: TypeAlias = dict[str, Any]
Notebook: TypeAlias = dict[str, Any]


def read_notebook(path: Path) -> Notebook:
    """Read a trusted notebook. Submissions go through mlcourse.repair instead."""
    try:
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CourseError(f"cannot read the notebook {path}: {error}") from error
    return notebook


def notebook_text(notebook: Notebook) -> str:
    """The text that Jupyter itself would save."""
    cells = [{**cell, "source": cell["source"].splitlines(True)} for cell in notebook["cells"]]
    return (
        json.dumps({**notebook, "cells": cells}, indent=1, sort_keys=True, ensure_ascii=False)
        + "\n"
    )


def in_run_order(names: Iterable[str]) -> list[str]:
    """nbgrader's order, which matters since a notebook may read what an earlier one wrote."""
    return sorted(names, key="{}.ipynb".format)


def grade_id(cell: Cell) -> str:
    return cell.get("metadata", {}).get("nbgrader", {}).get("grade_id", "")


def role(cell: Cell) -> str:
    """`answer`, `manual`, `test`, `task` or `locked` as nbgrader sees it, or nothing."""
    marks = cell.get("metadata", {}).get("nbgrader", {})
    if marks.get("solution"):
        return "manual" if marks.get("grade") else "answer"
    if marks.get("task"):
        return "task"
    if marks.get("grade"):
        return "test"
    return "locked" if marks.get("locked") else ""


def is_experiment(cell: Cell) -> bool:
    return not role(cell) and grade_id(cell).startswith(EXPERIMENT_PREFIX)


def is_illustration(cell: Cell) -> bool:
    return is_experiment(cell) or (role(cell) == "locked" and not is_setup(grade_id(cell)))


def points_of(cell: Cell) -> float:
    return float(cell["metadata"]["nbgrader"]["points"])


def answer_texts(folder: Path, names: Iterable[str]) -> dict[str, dict[str, str]]:
    """The text of each answer cell, by notebook and grade id, of those that the folder has."""
    return {
        name: {
            grade_id(cell): cell["source"]
            for cell in read_notebook(path)["cells"]
            if role(cell) in ("answer", "manual")
        }
        for name in names
        if (path := folder / f"{name}.ipynb").is_file()
    }
