"""Turn a file's bytes into cells, keeping nothing else of what it holds."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from mlcourse.course.limits import MB, Limits
from mlcourse.course.notebooks import Cell
from mlcourse.judging.repair import Unreadable
from mlcourse.notebook_kit.versions import records_in

MAX_SOURCE = 4 * MB
MAX_ATTACHMENTS = 16 * MB
_SIGNATURES = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip archive or an Office document",
    b"\x1f\x8b": "a gzip archive",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"{\\rtf": "a rich text document",
    b"\x00\x05\x16\x07": "a macOS resource file",
    b"version https://git-lfs": "a Git LFS pointer",
}
_PYTHON = re.compile(r"(3)\.([0-9]{1,2})")
_CONTAINERS = {dict, list}
_UNPRINTABLE = re.compile("[\ud800-\udfff\x00]")


@dataclass(frozen=True)
class SubmittedCell:
    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    attachments: dict[str, Any] = field(default_factory=dict)
    # Its checksum shows that this is the text of some release, perhaps an earlier one.
    as_released: bool = False
    ran_without_error: bool = False


@dataclass
class Work:
    """One submitted notebook. `notes` tells what had to be repaired to read it.

    `records` are the versions of the libraries that its checks have printed.
    `python` is the version that it was last run on, if it says.
    """

    cells: list[SubmittedCell]
    notes: list[str] = field(default_factory=list)
    assignment: str = ""
    records: list[dict[str, str]] = field(default_factory=list)
    from_colab: bool = False
    python: tuple[int, ...] = ()
    file: str = field(default="", compare=False)


def decode_notebook(content: bytes, limits: Limits, released: Sequence[Cell] = ()) -> Work:
    """Read a notebook, or raise Unreadable. Checksums of `released` cells need no computing."""
    notes: list[str] = []
    document = _parse(text := _text(content, notes))
    if _deeper_than(document, limits.notebook_depth):
        raise Unreadable(f"it is nested more than {limits.notebook_depth} levels deep")
    raw_cells = _raw_cells(document, notes)
    if len(raw_cells) > limits.notebook_cells:
        raise Unreadable(f"it has more than {limits.notebook_cells} cells")
    known = {_checksum(cell): cell for cell in released}
    cells = [_cell(raw, number, known) for number, raw in enumerate(raw_cells, 1)]
    if sum(len(cell.source) for cell in cells) > MAX_SOURCE:
        raise Unreadable(f"its cells hold more than {MAX_SOURCE // MB} MB of text")
    if len(json.dumps([cell.attachments for cell in cells])) > MAX_ATTACHMENTS:
        cells = [replace(cell, attachments={}) for cell in cells]
        notes.append("Pictures pasted into the notebook were too large to keep.")
    kernel = _string(document, "metadata", "kernelspec", "name")
    if kernel not in ("", "python3"):
        notes.append("The notebook names another kernel. It was run with the course's Python.")
    assignment = _string(document, "metadata", "mlcourse", "assignment")
    from_colab = isinstance(metadata := document.get("metadata"), dict) and "colab" in metadata
    version = _PYTHON.match(_string(document, "metadata", "language_info", "version"))
    python = tuple(map(int, version.groups())) if version else ()
    return Work(cells, notes, assignment, records_in(text), from_colab, python)


def saved_outputs(content: bytes) -> list[list[Any]]:
    """The outputs in the file, by cell and unchecked. They are only for a person to look at."""
    cells = _raw_cells(_parse(_text(content, [])), [])
    found = (cell.get("outputs") if isinstance(cell, dict) else None for cell in cells)
    return [outputs if isinstance(outputs, list) else [] for outputs in found]


def _text(content: bytes, notes: list[str]) -> str:
    for signature, what in _SIGNATURES.items():
        if content.startswith(signature):
            raise Unreadable(f"it is {what}, not a notebook")
    encoding: str = json.detect_encoding(content)
    text = content.decode(encoding, "replace")
    if text.count("\ufffd") > content.count("\ufffd".encode()):
        notes.append("Some characters of the file were damaged, and were read as \ufffd.")
    if encoding != "utf-8":
        name = "UTF-8 with a byte-order mark" if encoding == "utf-8-sig" else encoding.upper()
        notes.append(f"The file was saved as {name}, and was read in that encoding.")
    return text.strip("\ufeff\x00\x1a \t\r\n")


def _parse(text: str) -> Any:
    if not text:
        raise Unreadable("the file is empty")
    if text.startswith("<"):
        raise Unreadable("it is a web page, not a notebook")
    if not text.startswith(("{", "[")):
        raise Unreadable("it is plain text or a Python script, not a notebook")
    # Parsing takes some thirty times the size of a file that is all brackets.
    if text.count("{") + text.count("[") + text.count(",") > 10_000_000:
        raise Unreadable("it holds too many parts to read")
    try:
        return json.loads(text, strict=False)
    except RecursionError as error:
        raise Unreadable("it is nested too deeply") from error
    except ValueError as error:
        if re.search(r"^<{7} ", text, re.MULTILINE):
            raise Unreadable("it holds an unresolved merge conflict") from error
        raise Unreadable(f"it is incomplete or damaged ({str(error)[:100]})") from error


def _deeper_than(document: Any, limit: int) -> bool:
    level = [document]
    for _ in range(limit):
        level = [
            child
            for node in level
            for child in (node.values() if isinstance(node, dict) else node)
            if type(child) in _CONTAINERS
        ]
        if not level:
            return False
    return True


def _raw_cells(document: Any, notes: list[str]) -> list[Any]:
    match document:
        case {"cells": list(cells)}:
            return cells
        case {"worksheets": [{"cells": list(cells)}]}:
            notes.append("The notebook is in the old format 3, and was converted.")
            return cells
    raise Unreadable("it is JSON with no cells, not a notebook")


def _cell(raw: Any, number: int, known: Mapping[str, Cell]) -> SubmittedCell:
    source = raw.get("source", raw.get("input")) or "" if isinstance(raw, dict) else None
    if isinstance(source, list) and set(map(type, source)) <= {str}:
        source = "".join(source)
    if not isinstance(source, str):
        raise Unreadable(f"its cell {number} is damaged")
    if not source.isascii() or "\r" in source or "\x00" in source:
        source = _UNPRINTABLE.sub("\ufffd", re.sub(r"\r+\n?", "\n", source)).lstrip("\ufeff")
    kind = _string(raw, "cell_type") or "code"
    attachments = raw.get("attachments")
    return SubmittedCell(
        kind=kind if kind in ("code", "raw") else "markdown",
        source=source,
        id=_string(raw, "id") or _string(raw, "metadata", "id"),
        grade_id=_string(raw, "metadata", "nbgrader", "grade_id"),
        attachments=attachments if isinstance(attachments, dict) else {},
        as_released=_has_own_checksum(raw, source, known),
        ran_without_error=_ran_without_error(raw),
    )


def _ran_without_error(raw: dict[str, Any]) -> bool:
    outputs = raw.get("outputs")
    kinds = [_string(one, "output_type") for one in outputs] if isinstance(outputs, list) else []
    return isinstance(raw.get("execution_count"), int) and "error" not in kinds


def _checksum(raw: Any) -> str:
    return _string(raw, "metadata", "nbgrader", "checksum")


def _has_own_checksum(raw: Any, source: str, known: Mapping[str, Cell]) -> bool:
    if not (checksum := _checksum(raw)):
        return False
    if ours := known.get(checksum):
        if source != ours["source"]:
            return False
        same_marks = raw["metadata"]["nbgrader"] == ours["metadata"]["nbgrader"]
        if same_marks and raw.get("cell_type") == ours["cell_type"]:
            return True
    # Imported late: it takes a judge a second, and is needed only for an earlier release's cells.
    from nbformat import NotebookNode
    from nbgrader.utils import compute_checksum

    metadata = NotebookNode(nbgrader=raw["metadata"]["nbgrader"])
    cell = NotebookNode(source=source, cell_type=_string(raw, "cell_type"), metadata=metadata)
    try:
        return compute_checksum(cell) == checksum
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        return False


def _string(node: Any, *keys: str) -> str:
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return _UNPRINTABLE.sub("", node[:200]) if isinstance(node, str) else ""
