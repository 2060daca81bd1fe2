"""Take tables and estimators apart, for `runner.arguments` to make again on other libraries."""

import inspect
import sys
from typing import Any

import numpy as np

from mlcourse.notebook_kit.calling import arguments
from mlcourse.notebook_kit.calling.arguments import Column

Reduced = tuple[Any, tuple[Any, ...]]


def in_plain_parts(value: Any) -> Reduced | None:
    """What `__reduce__` should give, or None where the value's own will do."""
    library = type(value).__module__.partition(".")[0]
    if library == "pandas":
        return _of_pandas(value)
    return _of_estimator(value) if library == "sklearn" else None


def _of_pandas(value: Any) -> Reduced | None:
    pandas = sys.modules["pandas"]
    if type(value) is pandas.DataFrame:
        columns = [_column(column) for _, column in value.items()]
        return arguments.make_frame, (columns, value.columns, value.index)
    if type(value) is pandas.Series:
        return arguments.make_series, (_column(value), value.index, value.name)
    if isinstance(value, pandas.RangeIndex):
        return None
    if isinstance(value, pandas.MultiIndex):
        return arguments.make_levels, (list(value.levels), list(value.codes), list(value.names))
    if isinstance(value, pandas.Index):
        has_steps = isinstance(value, pandas.DatetimeIndex | pandas.TimedeltaIndex)
        frequency = value.freqstr if has_steps else None
        return arguments.make_index, (_column(value), value.name, frequency)
    if isinstance(value, pandas.api.extensions.ExtensionArray):
        column = _column(pandas.Series(value))
        return (arguments.make_array, (column,)) if column.kind else None
    return None


def _column(values: Any) -> Column:
    """`values` is a Series or an Index."""
    pandas, dtype = sys.modules["pandas"], values.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        return Column("category", np.array(values.array.codes), (dtype.categories, dtype.ordered))
    if isinstance(dtype, pandas.DatetimeTZDtype):
        # By name, since pandas 2 and 3 take their zones from different libraries.
        zone = getattr(dtype.tz, "key", None) or getattr(dtype.tz, "zone", None) or dtype.tz
        return Column("time", values.array.tz_convert(None).to_numpy(), zone)
    if isinstance(dtype, np.dtype) and dtype.kind in "mM":
        return Column("time", values.to_numpy())
    # Text has the type `str` from pandas 3 on, and before that `object`.
    if dtype == pandas.Series([""]).dtype and pandas.api.types.infer_dtype(values) == "string":
        return Column("text", values.to_numpy(object))
    if isinstance(dtype, np.dtype):
        return Column("", values.to_numpy())
    if isinstance(dtype, pandas.StringDtype) or dtype.kind in "biuf" and str(dtype).isalnum():
        return Column("named", values.to_numpy(object), str(dtype))
    return Column("", values.array)


def _of_estimator(value: Any) -> Reduced | None:
    """One that is not fitted goes as its class and the settings that are not the defaults."""
    if not hasattr(value, "get_params"):
        return None
    cls, settings = type(value), value.get_params(deep=False)
    defaults = {name: one.default for name, one in inspect.signature(cls).parameters.items()}
    if not settings.keys() <= defaults.keys() or vars(value).keys() != vars(cls(**settings)).keys():
        return None
    changed = {name: one for name, one in settings.items() if repr(one) != repr(defaults[name])}
    return arguments.make_estimator, (cls, changed)
