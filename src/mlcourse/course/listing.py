"""Name the first few of many in a message, or the one that was probably meant."""

from collections.abc import Sequence
from difflib import get_close_matches


def listing(names: Sequence[str], most: int) -> str:
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def suggestion(name: str, known: Sequence[str]) -> str:
    close = [one for one in known if one.startswith(name)] or get_close_matches(name, known, 1)
    return f"did you mean {close[0]}?" if close else f"there are: {', '.join(known) or 'none'}"
