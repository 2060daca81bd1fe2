"""Pickle what the judge sends to the student's process, which cannot import the course.

Tables, tensors and estimators go in plain parts, to be made again on other versions of libraries.
"""

import dis
import functools
import inspect
import io
import os
import sys
from collections.abc import Collection
from pathlib import Path, PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from mlcourse.course.errors import CourseError
from mlcourse.exercises.base import BaseExercise
from mlcourse.exercises.course_code import as_spelt, is_course_module
from mlcourse.notebook_kit.calling import arguments
from mlcourse.notebook_kit.calling.arguments import Column
from mlcourse.notebook_kit.calling.calls import Given
from mlcourse.notebook_kit.values import as_array, is_tensor

_CACHED = type(functools.cache(len))
_PLAIN = {np.ndarray, np.float64, np.int64, np.bool_}
Reduced = tuple[Any, tuple[Any, ...]]


def pack(value: Any, secrets: Collection[object]) -> bytes:
    """Bytes for `pickle.loads`. The course's functions and classes go with the globals they use.

    Raise CourseError if one of `secrets` would go too.
    """
    file = io.BytesIO()
    try:
        (packer := _Packer(file, secrets)).dump(value)
    except CourseError:
        raise
    except Exception as error:
        cause = as_spelt(" ".join(str(error).split()))
        raise CourseError(f"an argument cannot be sent to the student's code: {cause}") from error
    packed = file.getvalue()
    if packer.sent_code and any(os.fsencode(root) + b"/" in packed for root in _course_roots()):
        raise _refusal("a path in the course folder", "Pass the data itself")
    return packed


def portable(argument: Any, secrets: Collection[object]) -> Any:
    """The argument as it is sent. A given function that calls an answer goes by its name."""
    if isinstance(argument, FunctionType) and argument not in secrets:
        module, name = argument.__module__, argument.__qualname__
        if as_spelt(module).startswith("solutions.") and name.isidentifier():
            try:
                pack(argument, secrets)
            except CourseError:
                return Given(module, name)
    return argument


class _Packer(cloudpickle.Pickler):
    # A plain dict is looked up several times faster than cloudpickle's chain of them.
    dispatch_table = dict(cloudpickle.Pickler.dispatch_table)

    def __init__(self, file: io.BytesIO, secrets: Collection[object]) -> None:
        # With protocol 5, a read-only array would arrive read-only.
        super().__init__(file, protocol=4)
        self.secrets = secrets
        self.sent_code = False

    def reducer_override(self, obj: Any) -> Any:
        if type(obj) in _PLAIN or obj is np.ndarray or obj is np.dtype:
            return NotImplemented
        self._require_public(obj)
        if reduced := _in_plain_parts(obj):
            return reduced
        if isinstance(obj, _CACHED) and _is_own(obj.__module__):
            return functools.cache, (obj.__wrapped__,)
        if isinstance(obj, FunctionType):
            # cloudpickle would fill these with the module's __file__.
            self.globals_ref.setdefault(id(obj.__globals__), {"__name__": obj.__module__})
        if not isinstance(obj, FunctionType | type) or not _is_own(obj.__module__):
            return super().reducer_override(obj)
        self.sent_code = True
        # The register is global, and Dask must not find the course in it.
        cloudpickle.register_pickle_by_value(module := sys.modules[obj.__module__])
        try:
            return super().reducer_override(obj)
        finally:
            cloudpickle.unregister_pickle_by_value(module)

    def _require_public(self, obj: Any) -> None:
        for secret in self.secrets:
            if obj is secret or (isinstance(obj, FunctionType | type) and _is_part(obj, secret)):
                name = getattr(secret, "__name__", type(secret).__name__)
                raise _refusal(f"the answer `{name}`", "Pass something that does not use it")
        if isinstance(obj, BaseExercise):
            raise _refusal(f"the exercise `{obj.name}`", "Pass something that does not use it")
        if isinstance(obj, ModuleType) and _is_own(obj.__name__):
            raise _whole_module(obj.__name__)
        if isinstance(obj, CodeType) and any(map(is_course_module, obj.co_names)):
            for step in dis.get_instructions(obj):
                if step.opname == "IMPORT_NAME" and is_course_module(step.argval):
                    raise _whole_module(step.argval)
        if isinstance(obj, PurePath) and any(map(obj.is_relative_to, _course_roots())):
            raise _refusal("a path in the course folder", "Pass the data itself")


def _is_part(obj: Any, secret: Any) -> bool:
    """A method of the secret, a function that it made, or what it wraps."""
    home = getattr(secret, "__module__", None)
    return obj.__module__ == home and f"{obj.__qualname__}.".startswith(
        f"{getattr(secret, '__qualname__', '')}."
    )


@functools.cache
def _is_own(name: str | None) -> bool:
    """Whether a module is in one of the course's two packages, or stands beside them."""
    if name not in sys.modules:
        return False
    top = sys.modules.get(name.partition(".")[0])
    places = getattr(top, "__path__", None) or [getattr(top, "__file__", None) or os.sep]
    return is_course_module(name) or any(Path(p).parent in _course_roots() for p in places)


def _course_roots() -> list[Path]:
    packages = [name for name in list(sys.modules) if "." not in name and is_course_module(name)]
    return [Path(p) for name in packages for p in getattr(sys.modules[name], "__path__", ())]


def _whole_module(name: str) -> CourseError:
    advice = "At the top of the file, import just the names that it needs"
    return _refusal(f"the whole module `{as_spelt(name)}`", advice)


def _refusal(what: str, advice: str) -> CourseError:
    return CourseError(f"an argument would take {what} to the student's code. {advice}.")


def _in_plain_parts(value: Any) -> Reduced | None:
    """What `__reduce__` should give, or None where the value's own will do."""
    library = type(value).__module__.partition(".")[0]
    if library == "pandas":
        return _of_pandas(value)
    if library == "torch":
        return _of_tensor(value)
    return _of_estimator(value) if library == "sklearn" else None


def _of_tensor(value: Any) -> Reduced | None:
    """PyTorch's own pickle of a slice holds all that it was cut from, hidden labels included."""
    if not is_tensor(value) or value.is_sparse or value.is_quantized:
        return None
    dtype, is_parameter = str(value.dtype).partition(".")[2], type(value).__name__ == "Parameter"
    return arguments.make_tensor, (as_array(value).copy(), dtype, value.requires_grad, is_parameter)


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
    """A Series or an Index as plain arrays."""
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
    is_named = settings.keys() <= inspect.signature(cls).parameters.keys()
    if not is_named or vars(value).keys() != vars(cls(**settings)).keys():
        return None
    return arguments.make_estimator, (cls, changed_settings(value))


def changed_settings(estimator: Any) -> dict[str, Any]:
    parameters = inspect.signature(type(estimator)).parameters
    found = estimator.get_params(deep=False).items()
    return {key: value for key, value in found if repr(value) != repr(parameters[key].default)}
