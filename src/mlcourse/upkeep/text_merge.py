"""Merge the instructor's edits and ours, line by line. No result holds a conflict marker."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from merge3 import Merge3


class Side(Enum):
    """Whose lines stand where both changed the same ones. Until that is said, the instructor's."""

    UNSAID = auto()
    MINE = auto()
    NEW = auto()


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
    old, mine, ours = (text.split("\n") for text in (base, yours, new))
    lines: list[str] = []
    conflicts: list[int] = []
    merge = Merge3(old, mine, ours)
    for region, group in zip(merge.merge_regions(), merge.merge_groups(), strict=True):
        if group[0] != "conflict":
            lines += group[1]
        elif (both := _side_by_side(*group[1:], is_list)) is not None:
            lines += both
        else:
            lines += group[3] if side is Side.NEW else group[2]
            conflicts += [line + 1 for line in region[3:4] if side is Side.UNSAID]
    return "\n".join(lines), conflicts


def _side_by_side(
    base: Sequence[str], yours: Sequence[str], new: Sequence[str], is_list: bool
) -> list[str] | None:
    """merge3 calls it a conflict when one only adds lines next to those that the other changed."""
    for adding, changed in [(new, yours), (yours, new)] if base or is_list else []:
        for start in range(len(adding) - len(base) + 1):
            before, after = adding[:start], adding[start + len(base) :]
            is_there_already = any(line.strip() and line in changed for line in (*before, *after))
            if adding[start : start + len(base)] == base and not is_there_already:
                return [*before, *changed, *after]
    return None
