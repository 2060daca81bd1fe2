"""Merge a source notebook by cell. Where both changed the same lines, one whole cell stands."""

from difflib import SequenceMatcher
from typing import Any

from mlcourse.authoring.upkeep.edits import deliberate, generated_ids, parsed, written
from mlcourse.authoring.upkeep.text_merge import Merged, Side, merge_text
from mlcourse.course.naming import is_setup
from mlcourse.course.notebooks import Cell, Notebook, grade_id, notebook_text

# An edited cell that has lost its id is known by being at least this much like the original.
_LIKENESS = 0.6


def merge_notebook(name: str, base: bytes, yours: bytes, new: bytes, side: Side) -> Merged:
    books = [parsed(name, content) for content in (base, yours, new)]
    old = _keyed(books[0]["cells"], {})
    mine, ours = _keyed(books[1]["cells"], old, by_likeness=True), _keyed(books[2]["cells"], old)
    generated = [generated_ids(book) for book in books]
    cells: dict[str, Cell] = {}
    unsettled: list[str] = []
    for key in mine | ours:
        versions = [found.get(key) for found in (old, mine, ours)]
        was, now, to_be = (c and written(c, g) for c, g in zip(versions, generated, strict=True))
        if now in (was, to_be):
            cell = ours.get(key)
        elif to_be == was or now is None:
            cell = mine.get(key)
        elif was and to_be and (both := _both_edits(old[key], mine[key], ours[key], was, now)):
            cell = both
        else:
            cell = (ours if side is Side.NEW else mine).get(key)
            if side is Side.UNSAID:
                unsettled.append(key)
        if cell:
            cells[key] = cell
    is_reordered = [key for key in mine if key in old] != [key for key in old if key in mine]
    order = _woven(list(mine), list(ours)) if is_reordered else _woven(list(ours), list(mine))
    metadata = _merge_metadata(*(book["metadata"] for book in books))
    # An open conflict keeps its old base, so that the next run finds it again, and only it.
    bases = {key: cell for key, cell in ours.items() if key not in unsettled}
    bases |= {key: old[key] for key in unsettled if key in old}
    return Merged(
        _with_cells(books[2] | {"metadata": metadata}, cells, order),
        _with_cells(books[2], bases, _woven(list(ours), list(old))),
        [_label(mine[key]) for key in unsettled],
        in_code=any(is_setup(grade_id(mine[key])) for key in unsettled),
    )


def _with_cells(notebook: Notebook, cells: dict[str, Cell], order: list[str]) -> bytes:
    return notebook_text(notebook | {"cells": [cells[k] for k in order if k in cells]}).encode()


def _both_edits(
    base: Cell, yours: Cell, new: Cell, was: dict[str, Any], now: dict[str, Any]
) -> Cell | None:
    """The cell with the edits of both sides, unless they conflict."""
    cell = {**new, "metadata": _merge_metadata(*(one["metadata"] for one in (base, yours, new)))}
    if now.get("attachments"):
        cell["attachments"] = new.get("attachments", {}) | now["attachments"]
    if now.get("text") == was.get("text"):
        return cell
    texts = [one["source"].rstrip() for one in (base, yours, new)]
    source, conflicts = merge_text(texts[0], texts[1], texts[2], Side.UNSAID)
    is_one_type = base["cell_type"] == yours["cell_type"] == new["cell_type"]
    return cell | {"source": source} if is_one_type and not conflicts else None


def _merge_metadata(
    base: dict[str, Any], yours: dict[str, Any], new: dict[str, Any]
) -> dict[str, Any]:
    """Merge key by key. The instructor's value stands where both changed one."""
    was, now, merged = deliberate(base), deliberate(yours), dict(new)
    for key in (key for key in was | now if was.get(key) != now.get(key)):
        if key == "tags":
            added = [tag for tag in new.get(key, []) if tag not in was.get(key, [])]
            merged[key] = list(dict.fromkeys([*now.get(key, []), *added]))
        elif key in now:
            merged[key] = yours[key]
        else:
            merged.pop(key, None)
    return merged


def _woven(first: list[str], second: list[str]) -> list[str]:
    """`first`, with each key that only `second` has put after the one that it follows there."""
    order = list(first)
    for before, key in zip([None, *second], second, strict=False):
        if key not in order:
            order.insert(0 if before is None else order.index(before) + 1, key)
    return order


def _keyed(cells: list[Cell], base: dict[str, Cell], by_likeness: bool = False) -> dict[str, Cell]:
    """The cells in order, each under the key of the cell in `base` that it comes from, if any."""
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


def _label(cell: Cell) -> str:
    opening = " ".join(cell["source"].split())[:40]
    return f"the cell {grade_id(cell)}" if grade_id(cell) else f'the cell "{opening}..."'
