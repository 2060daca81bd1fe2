"""Expressions in a standard form, so that `a - b` and `-b + a` have the same digests."""

from collections.abc import Hashable, Sequence
from typing import Any

# A term is digested whole, and also cut off at each depth up to this, so that a change in one
# place leaves most digests as they were.
DEPTH = 3
_MOST_OPERANDS = 8
_ANY_ORDER = {"Add", "Mult", "BitAnd", "BitOr", "And", "Or", "Eq", "NotEq", "maximum", "minimum"}
_MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
_CONVERSIONS = {"array", "asarray", "copy", "float"}
_SYNONYMS = {
    "dot": "MatMult",
    "matmul": "MatMult",
    "multiply": "Mult",
    "divide": "Div",
    "add": "Add",
    "subtract": "Sub",
    "negative": "USub",
    "power": "Pow",
    "pow": "Pow",
    "transpose": "T",
    "absolute": "abs",
    "amax": "max",
    "amin": "min",
}


class Term:
    """An operation, written on `line`. A constant's label is its value in a tuple."""

    __slots__ = ("digests", "label", "line", "operands")

    def __init__(self, label: Hashable, operands: Sequence["Term"] = (), line: int = 0) -> None:
        self.label, self.operands, self.line = label, operands, line
        arrange: Any = sorted if label in _ANY_ORDER else list
        below = [*range(DEPTH), DEPTH + 1]
        own = (hash((label, *arrange(one.digests[n] for one in operands))) for n in below)
        self.digests: list[int] = [0 if operands else hash((label,)), *own]


def unknown(which: int = 0) -> Term:
    """A term that could be anything. Only the whole digest tells one argument from another."""
    term = Term("")
    term.digests = [0] * (DEPTH + 1) + [which]
    return term


def operation(name: str, operands: Sequence[Term], line: int) -> Term:
    name = _SYNONYMS.get(name, name)
    match name, operands:
        case _, [value, *_] if name in _CONVERSIONS:
            return value
        case _ if name in _MIRRORED:
            return Term(_MIRRORED[name], operands[::-1], line)
        case "USub", [value]:
            return _joined("Mult", [Term(("minus",)), value], line)
        case "Sub", [left, right]:
            return _joined("Add", [left, operation("USub", [right], line)], line)
        case "Div", [left, right]:
            return _joined("Mult", [left, Term("inverse", [right], line)], line)
        case ("Pow", [value, Term(label=(2,))]) | ("square", [value]):
            return _joined("Mult", [value, value], line)
        case "Add" | "Mult", _:
            return _joined(name, operands, line)
    return Term(name, operands, line)


def _joined(name: str, operands: Sequence[Term], line: int) -> Term:
    """A sum of sums is one sum, and to add 0 or multiply by 1 is to do nothing."""
    flat = [x for one in operands for x in (one.operands if one.label == name else [one])]
    flat = [one for one in flat if one.label != (int(name == "Mult"),)] or flat
    if len(flat) == 1:
        return flat[0]
    return Term(name, flat if len(flat) <= _MOST_OPERANDS else operands, line)
