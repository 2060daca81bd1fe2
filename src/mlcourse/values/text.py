"""Values as text, for feedback and for the public checks."""

import inspect
import math
from typing import Any

import numpy as np

from mlcourse.values.compare import describe
from mlcourse.values.data import Foreign, Formula


def show(value: Any, indent: int = 0, digits: int = 10) -> str:
    """Text close to what a student would type."""
    if isinstance(value, np.ndarray | np.generic):
        return np.array2string(
            np.asarray(value),
            max_line_width=60,
            separator=", ",
            prefix=" " * indent,
            threshold=60,
            formatter={"float_kind": lambda number: show(float(number), 0, digits)},
        )[:1500]
    if isinstance(value, float):
        return repr(float(f"{value:.{digits}g}"))
    if isinstance(value, list | tuple):
        items = [show(item, indent + 1, digits) for item in value[:12]] + ["..."] * (
            len(value) > 12
        )
        glue = ", " if sum(map(len, items)) < 50 else ",\n" + " " * (indent + 1)
        return f"({glue.join(items)})"[:1500]
    if isinstance(value, dict):
        entries = [f"{key!r}: {show(value[key], indent, digits)}" for key in list(value)[:12]]
        return ("{" + ",\n ".join(entries) + "}")[:1500]
    if isinstance(value, Foreign | Formula):
        return describe(value)[:200]
    return value.__name__ if inspect.isfunction(value) else repr(value)[:200]


def literal(value: Any, in_array: bool = False) -> str:
    """Source text for plain data. Arrays become lists and sequences tuples."""
    if isinstance(value, np.ndarray):
        return literal(value.tolist(), in_array=True)
    if isinstance(value, list):
        items = ", ".join(literal(item, in_array) for item in value)
        return f"[{items}]" if in_array else f"({items}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, float):
        # Rounding noise about zero would differ from machine to machine.
        rounded = float(f"{value:.6g}") if not abs(value) < 1e-11 else 0.0
        return repr(rounded) if math.isfinite(value) else f"float('{value}')"
    if value is None or isinstance(value, int | str):
        return repr(value)
    raise TypeError(f"the result is not plain data: {value}")
