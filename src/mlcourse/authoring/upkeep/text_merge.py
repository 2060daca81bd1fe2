"""Merge the instructor's edits and ours, line by line. No result holds a conflict marker."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from enum import Enum, auto

Lines = list[str]


class Side(Enum):
    """Whose lines stand where both changed the same ones. Until that is said, the instructor's."""

    UNSAID = auto()
    MINE = auto()
    NEW = auto()
    NEW_WHOLE = auto()  # Without any of the instructor's edits.


@dataclass
class Merged:
    """A file's content, or None for no file, and the base for its next merge.

    A conflict `in_code` is one that the rest of the assignment depends on.
    """

    content: bytes | None
    base: bytes | None
    conflicts: list[str] = field(default_factory=list)
    in_code: bool = False


def merge_text(
    base: str, yours: str, new: str, side: Side, is_list: bool = True
) -> tuple[str, list[int]]:
    """The text, and the lines of `yours` at which a conflict is still open.

    In a list, such as one of settings or paragraphs, both may add at one place.
    """
    lines: list[str] = []
    conflicts: list[int] = []
    for line, old, mine, ours in _stretches(*(text.split("\n") for text in (base, yours, new))):
        if old == mine:
            lines += ours
        elif ours in (old, mine):
            lines += mine
        elif (old or is_list) and (both := _side_by_side(old, mine, ours)) is not None:
            lines += both
        else:
            lines += ours if side is Side.NEW else mine
            if side is Side.UNSAID:
                conflicts.append(line)
    return "\n".join(lines), conflicts


def _stretches(old: Lines, mine: Lines, ours: Lines) -> Iterator[tuple[int, Lines, Lines, Lines]]:
    """Cut all three at each line that both sides kept. Each stretch has its place in `mine`.

    The usual library for this, merge3, is under the GPL, which this package should not take on.
    """
    in_mine, in_ours = _places(old, mine), _places(old, ours)
    a = b = c = 0
    for kept in (*sorted(in_mine.keys() & in_ours.keys()), len(old)):
        until_mine, until_ours = in_mine.get(kept, len(mine)), in_ours.get(kept, len(ours))
        yield b + 1, old[a:kept], mine[b:until_mine], ours[c:until_ours]
        yield until_mine + 1, (same := old[kept : kept + 1]), same, same
        a, b, c = kept + 1, until_mine + 1, until_ours + 1


def _places(old: Lines, edited: Lines) -> dict[int, int]:
    blocks = SequenceMatcher(None, old, edited, autojunk=False).get_matching_blocks()
    return {block.a + n: block.b + n for block in blocks for n in range(block.size)}


def _side_by_side(base: Lines, yours: Lines, new: Lines) -> Lines | None:
    """Both edits, if one only adds lines next to those that the other changed."""
    for adding, changed in (new, yours), (yours, new):
        for start in range(len(adding) - len(base) + 1):
            before, after = adding[:start], adding[start + len(base) :]
            is_there_already = any(line.strip() and line in changed for line in (*before, *after))
            if adding[start : start + len(base)] == base and not is_there_already:
                return [*before, *changed, *after]
    return None
