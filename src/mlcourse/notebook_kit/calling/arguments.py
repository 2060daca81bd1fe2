"""Make arguments again from plain parts, as this process's own libraries would have made them.

A pickle of a table or an estimator holds the inside of one version of its library.
"""

import pickle
import warnings
from typing import Any, NamedTuple

import numpy as np


class UnreadableArgument(Exception):
    """This process's libraries cannot take what the judge's have made."""


class Column(NamedTuple):
    """`kind` says what `values` and `details` hold. Values of no kind are taken as they are."""

    kind: str
    values: Any
    details: Any = None


def unpacked(packed: bytes) -> Any:
    try:
        if b"_sklearn_version" not in packed:
            return pickle.loads(packed)
        # A fitted estimator of another version only warns, and then may work wrongly.
        from sklearn.exceptions import InconsistentVersionWarning

        with warnings.catch_warnings(action="error", category=InconsistentVersionWarning):
            return pickle.loads(packed)
    except MemoryError:
        raise
    except Exception as error:
        raise UnreadableArgument(f"{type(error).__name__}: {error}") from error


def make_estimator(cls: type, settings: dict[str, Any]) -> Any:
    return cls(**settings)


def make_tensor(values: np.ndarray, dtype: str, requires_grad: bool, is_parameter: bool) -> Any:
    import torch

    tensor = torch.from_numpy(values).to(getattr(torch, dtype), copy=True)
    if is_parameter:
        return torch.nn.Parameter(tensor, requires_grad)
    return tensor.requires_grad_(requires_grad)


def make_frame(columns: list[Column], header: Any, index: Any) -> Any:
    import pandas

    made = {n: _typed(column, index) for n, column in enumerate(columns)}
    frame = pandas.DataFrame(made, index=index)
    frame.columns = header
    return frame


def make_series(column: Column, index: Any, name: Any) -> Any:
    import pandas

    return pandas.Series(_typed(column, index), index=index, name=name)


def make_index(column: Column, name: Any, frequency: str | None) -> Any:
    import pandas

    values = make_array(column)
    index = pandas.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
    return type(index)(index, freq=frequency) if frequency else index


def make_levels(levels: list[Any], codes: list[Any], names: list[Any]) -> Any:
    import pandas

    return pandas.MultiIndex(levels, codes, names=names)


def make_array(column: Column) -> Any:
    import pandas

    kind, values, details = column
    is_before_3 = int(pandas.__version__.partition(".")[0]) < 3
    if kind == "text":
        return values if is_before_3 else pandas.array(values, dtype="str")
    if kind == "time":
        times = pandas.array(values)
        times = times.as_unit("ns") if is_before_3 else times
        return times.tz_localize("UTC").tz_convert(details) if details else times
    if kind == "category":
        return pandas.Categorical.from_codes(values, *details)
    return pandas.array(values, dtype=details) if kind == "named" else values


def _typed(column: Column, index: Any) -> Any:
    """pandas would look for a closer type in an array of objects."""
    import pandas

    values = make_array(column)
    if isinstance(values, np.ndarray) and values.dtype == object:
        return pandas.Series(values, index=index, dtype=object)
    return values
