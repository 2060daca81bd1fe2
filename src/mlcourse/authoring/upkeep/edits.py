"""Tell an author's edit of a file from what Jupyter, git and `mlcourse release` do to it."""

import json
from difflib import unified_diff
from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.course.naming import (
    GIVEN_PREFIX,
    QUESTION_PREFIX,
    SUMMARY,
    TEST_PREFIX,
    is_declared_text,
)
from mlcourse.course.notebooks import Cell, Notebook, grade_id, notebook_text

# Metadata that comes of running, viewing, saving or releasing a notebook.
_INCIDENTAL = {
    *("collapsed", "scrolled", "execution", "ExecuteTime", "executionInfo", "outputId", "trusted"),
    *("id", "editable", "deletable", "jupyter", "vscode", "colab", "pycharm", "celltoolbar"),
    *("language_info", "widgets", "display_name", "checksum", "cell_type", "cellView", "mlcourse"),
}
# Whether these cells are there at all is up to `mlcourse release`.
_CHECKING_CELLS = ("toolkit", SUMMARY)


def is_same(
    name: str, one: bytes | None, other: bytes | None, one_is_released: bool = False
) -> bool:
    """Whether the author wrote the same in both versions. None stands for a missing file."""
    if one is None or other is None or one == other:
        return one == other
    if not is_notebook(name):
        return as_text(one) == as_text(other)
    first, second = parsed(name, one), parsed(name, other)
    generated = generated_ids(second)
    # A students' copy lacks the marks by which generated cells are known.
    own = generated if one_is_released else generated_ids(first)
    return _all_written(first, own) == _all_written(second, generated)


def differing(one: dict[str, bytes], other: dict[str, bytes]) -> set[str]:
    return {name for name in one | other if not is_same(name, one.get(name), other.get(name))}


def difference(name: str, before: bytes | None, after: bytes | None) -> str:
    """A unified diff. That of a notebook is of the cells that are written by hand."""
    lines = [_readable(name, content or b"").splitlines() for content in (before, after)]
    found = unified_diff(lines[0], lines[1], f"a/{name}", f"b/{name}", lineterm="")
    return "".join(f"{line}\n" for line in found)


def as_base(name: str, content: bytes) -> bytes:
    """The file as it is kept for later merges, which never read a notebook's large toolkit."""
    if not is_notebook(name):
        return content
    notebook = parsed(name, content)
    for cell in notebook["cells"]:
        if grade_id(cell) == "toolkit":
            cell["source"] = ""
    return notebook_text(notebook).encode()


def is_notebook(name: str) -> bool:
    return name.endswith(".ipynb")


def as_text(content: bytes) -> str:
    """Decode with plain line ends. `as_bytes` gives back whatever was not UTF-8."""
    return content.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")


def as_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def parsed(name: str, content: bytes) -> Notebook:
    """The notebook without its empty cells, such as Jupyter adds when the last one is run."""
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
    ids = {"points", *_CHECKING_CELLS}
    for cell in notebook["cells"]:
        if (name := grade_id(cell)).startswith(GIVEN_PREFIX):
            ids.add(name)
        elif name and is_declared_text(cell["source"]):
            ids |= {name, name.removeprefix(TEST_PREFIX), name.removeprefix(QUESTION_PREFIX)}
    return ids


def deliberate(metadata: dict[str, Any]) -> dict[str, Any]:
    """The metadata that an author can have set on purpose."""
    kept = {
        key: deliberate(value) if isinstance(value, dict) else value
        for key, value in metadata.items()
        if key not in _INCIDENTAL
    }
    return {key: value for key, value in kept.items() if value not in ("", [], {}, None)}


def written(cell: Cell, generated: set[str]) -> dict[str, Any]:
    """What the author wrote in a cell, in a form that can be compared."""
    metadata = deliberate(cell["metadata"])
    if grade_id(cell) in generated:
        return {"metadata": metadata | {"nbgrader": grade_id(cell)}}
    return {
        "metadata": metadata,
        "text": (cell["cell_type"], cell["source"].rstrip()),
        "attachments": cell.get("attachments") or None,
    }


def _all_written(notebook: Notebook, generated: set[str]) -> list[dict[str, Any]]:
    cells = [cell for cell in notebook["cells"] if grade_id(cell) not in _CHECKING_CELLS]
    return [deliberate(notebook["metadata"]), *(written(cell, generated) for cell in cells)]


def _readable(name: str, content: bytes) -> str:
    if not (content and is_notebook(name)):
        return content.decode(errors="replace")
    notebook = parsed(name, content)
    generated, lines = generated_ids(notebook), []
    for cell in notebook["cells"]:
        lines.append(f"# %% {cell['cell_type']} {grade_id(cell)}".rstrip())
        if grade_id(cell) not in generated:
            lines.append(cell["source"])
    return "\n".join(lines)
