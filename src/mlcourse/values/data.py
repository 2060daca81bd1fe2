"""Reduce whatever a function returns to plain data."""

import itertools
import numbers
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

MAX_DEPTH = 12
MAX_ITEMS = 200_000
MAX_TOKENS = 20_000


@dataclass(frozen=True)
class Formula:
    """A SymPy expression in postfix order: (head, arity), ("#", number) or ("$", symbol)."""

    tokens: tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Foreign:
    """An object that is not data. Only its type's name is kept."""

    type_name: str


def as_data(value: Any, depth: int = 0) -> Any:
    """Return None, a bool, number, string, array, list, dict, Formula or Foreign."""
    if value is None or type(value) in (bool, float, str):
        return value
    if depth > MAX_DEPTH:
        return Foreign("deeply nested object")
    if isinstance(value, np.ndarray | np.generic):
        return _array_data(np.asarray(value), depth)
    sympy = sys.modules.get("sympy")
    if sympy and isinstance(value, sympy.MatrixBase | sympy.MatrixExpr):
        return as_data(sympy.Matrix(value).tolist(), depth + 1)
    if sympy and isinstance(value, sympy.Expr):
        return float(value) if value.is_Number else _formula(value, sympy)
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, str):
        return str(value)
    if hasattr(type(value), "columns") and hasattr(value, "__array__"):
        # Looping over a table would give the names of its columns.
        return _array_data(np.asarray(value), depth)
    if isinstance(value, Mapping):
        return {str(key): as_data(item, depth + 1) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, bytes | set | frozenset):
        items = list(itertools.islice(value, MAX_ITEMS + 1))
        if len(items) > MAX_ITEMS:
            return Foreign("very long sequence")
        return [as_data(item, depth + 1) for item in items]
    return None if value is Ellipsis else Foreign(type(value).__name__)


def lost_in_plain(value: Any) -> str:
    """The name of a type in this value of which `as_data` would not keep everything, if any."""
    is_array = isinstance(value, np.ndarray) and not np.ma.isMaskedArray(value)
    if is_array and value.dtype == object:
        value = value.tolist()
    if isinstance(value, Mapping):
        value = value.values()
    if isinstance(value, Sequence | Iterator | ValuesView) and not isinstance(value, str | bytes):
        return next(filter(None, map(lost_in_plain, itertools.islice(value, MAX_ITEMS))), "")
    is_symbolic = type(value).__module__.startswith("sympy")
    if isinstance(value, Iterable) and not (is_array or is_symbolic or isinstance(value, str)):
        return type(value).__name__
    kept = as_data(value)
    return kept.type_name if isinstance(kept, Foreign) else ""


def _array_data(array: np.ndarray, depth: int) -> Any:
    kind = array.dtype.kind
    if kind == "c" and not array.imag.any():
        array, kind = array.real, "f"
    if kind in "OU":
        return as_data(array.tolist(), depth + 1)
    if kind not in "biuf":
        return Foreign(f"array of {array.dtype.name}")
    array = array.astype({"b": np.bool_, "f": np.float64}.get(kind, np.int64))
    return array if array.ndim else array.item()


def _formula(expression: Any, sympy: Any) -> Formula | Foreign:
    tokens: list[tuple[str, Any]] = []
    for node in sympy.postorder_traversal(expression):
        if len(tokens) >= MAX_TOKENS:
            return Foreign("very long expression")
        if node.is_Symbol:
            tokens.append(("$", node.name))
        elif node.is_Number or node.is_NumberSymbol:
            tokens.append(("#", float(node)))
        else:
            tokens.append((type(node).__name__, len(node.args)))
    return Formula(tuple(tokens))


def snapshot(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, value.tobytes()
    if isinstance(value, list | tuple):
        return [snapshot(item) for item in value]
    if isinstance(value, dict):
        return {key: snapshot(item) for key, item in value.items()}
    return value


def unknown_type(data: Any) -> str:
    """The name of the first object in this result of `as_data` that is not data, if any."""
    if isinstance(data, list | dict):
        items = data.values() if isinstance(data, dict) else data
        return next(filter(None, map(unknown_type, items)), "")
    return data.type_name if isinstance(data, Foreign) else ""
