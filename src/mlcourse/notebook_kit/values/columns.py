"""One column of a table, or its labels, without the dtype: an array of numbers or a list of cells.

A missing cell is NaN in an array and None in a list.
"""

import math
import warnings
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from mlcourse.notebook_kit.values.base import as_data, is_label, key, thaw
from mlcourse.notebook_kit.values.containers import as_label
from mlcourse.notebook_kit.values.numbers import within

Column: TypeAlias = np.ndarray | list[Any]


def as_column(values: Any, depth: int = 0) -> Column:
    """`values` is a Series or an Index."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
        return as_data(values.to_numpy())
    if getattr(values, "nlevels", 0) == 1:
        values = values.get_level_values(0)
    cells = [cell if type(cell) is str else _cell(cell, depth) for cell in values.tolist()]
    if all(cell is None or isinstance(cell, int | float) for cell in cells):
        return np.array([math.nan if cell is None else cell for cell in cells])
    return cells


def _cell(value: Any, depth: int) -> Any:
    cell = as_label(value, depth)
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def is_column(sent: Any, length: int | None = None) -> bool:
    is_one = sent.ndim == 1 if isinstance(sent, np.ndarray) else isinstance(sent, list)
    if not is_one or length not in (None, len(sent)):
        return False
    return isinstance(sent, np.ndarray) or all(map(is_label, sent))


def cells_of(column: Column) -> list[Any]:
    return column.tolist() if isinstance(column, np.ndarray) else column


def keys_of(column: Column) -> list[str]:
    return list(map(key, cells_of(column)))


def same_keys(a: Column, b: Column) -> bool:
    if len(a) != len(b):
        return False
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and np.array_equal(a, b):
        return True
    return keys_of(a) == keys_of(b)


def first_wrong(got: Column, expected: Column, rtol: float, atol: float) -> int | None:
    if isinstance(got, np.ndarray) and isinstance(expected, np.ndarray):
        wrong = np.flatnonzero(~within(got, expected, rtol, atol))
        return int(wrong[0]) if len(wrong) else None
    pairs = enumerate(zip(cells_of(got), cells_of(expected), strict=True))
    return next((n for n, (g, e) in pairs if not _same_cell(g, e, rtol, atol)), None)


def _same_cell(got: Any, expected: Any, rtol: float, atol: float) -> bool:
    if isinstance(expected, str):
        return bool(got == expected)
    if isinstance(got, int | float) and isinstance(expected, float):
        return bool(within(np.asarray(float(got)), np.asarray(expected), rtol, atol))
    if isinstance(got, list) and isinstance(expected, list):
        return len(got) == len(expected) and first_wrong(got, expected, rtol, atol) is None
    return key(got) == key(expected)


def as_series(column: Column, dtype: Any, hashable: bool = False) -> Any:
    """A real Series, of the reference's dtype if that changes no value."""
    import pandas

    if isinstance(column, np.ndarray):
        series = pandas.Series(column.copy())
    else:
        series = pandas.Series(np.fromiter((thaw(c, hashable) for c in column), object))
    # The cast may fail in any way on values that the reference would not give.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        if dtype is not None and same_keys(as_column(cast := series.astype(dtype)), column):
            return cast
    return series


def as_index(labels: Column, model: Any) -> Any:
    """A real Index, with the levels and names of the reference's."""
    import pandas

    if model is not None and same_keys(labels, as_column(model)):
        return model.copy()
    levels = getattr(model, "nlevels", 1)
    if levels > 1 and all(isinstance(label, list) and len(label) == levels for label in labels):
        parts = [[label[n] for label in labels] for n in range(levels)]
        arrays = [as_series(*pair, True) for pair in zip(parts, model.dtypes, strict=True)]
        with suppress(Exception), warnings.catch_warnings(action="error"):
            return pandas.MultiIndex.from_arrays(arrays, names=model.names)
    series = as_series(labels, getattr(model, "dtype", None), True)
    return pandas.Index(series.array, dtype=series.dtype).rename(getattr(model, "name", None))
