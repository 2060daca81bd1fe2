"""Numbers and arrays of them."""

import math
import numbers
import struct
import sys
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from mlcourse.notebook_kit.faults import Fault, Unusable
from mlcourse.notebook_kit.values.base import (
    LIKENESS,
    Foreign,
    Malformed,
    Unwritable,
    ValueType,
    as_data,
    brief,
    type_of,
    wrong_type,
)
from mlcourse.notebook_kit.values.writing import Writer, enclosed, prefixed

_DTYPES = {b"b": np.uint8, b"i": np.int64, b"f": np.float64}


class Items(list[Any]):
    """A list that remembers what it was made from: "array", "index" or some other `origin`."""

    origin = ""

    @classmethod
    def of(cls, items: Any, origin: str) -> Any:
        if not isinstance(items, list):
            return items
        made = cls(items)
        made.origin = origin
        return made


class Stripped(np.ndarray):
    """The numbers of something that was more than an array. It is sent as a plain one."""

    origin = ""


def is_tensor(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def as_array(value: Any) -> np.ndarray:
    """Like `np.asarray`, which refuses a tensor that has gradients or a type that NumPy lacks."""
    if is_tensor(value):
        value = value.detach().to_dense()
        is_short = value.is_floating_point() and value.element_size() < 4
        return (value.float() if is_short else value).numpy(force=True)
    return np.asarray(value)


def numeric(value: Any) -> np.ndarray | None:
    """A float array, if the value is numbers in a regular shape."""
    if not _only_numbers(value):
        return None
    try:
        array = as_array(value)
    except (ValueError, RuntimeError):
        return None
    return array.astype(float, copy=False) if array.dtype.kind in "biuf" else None


def _only_numbers(value: Any) -> bool:
    """Asked first, since NumPy would pad every text in a list to the length of the longest."""
    if isinstance(value, list):
        return set(map(type, value)) <= {float, int} or all(map(_only_numbers, value))
    return isinstance(value, int | float) or hasattr(value, "__array__")


def within(got: np.ndarray, expected: np.ndarray, rtol: float, atol: float) -> np.ndarray:
    same = got == expected
    if expected.dtype.kind != "f" or same.all():
        return same
    with np.errstate(all="ignore"):
        inside = np.abs(got - expected) <= np.maximum(atol, rtol * np.abs(expected))
    return same | (inside & np.isfinite(expected)) | (np.isnan(got) & np.isnan(expected))


def near(got: np.ndarray, wanted: np.ndarray, atol: float = np.inf) -> bool:
    if got.shape != wanted.shape:
        return False
    scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
    return bool(within(got, wanted, LIKENESS, min(atol, 1e-12 * max(scale, 1e-3))).all())


def same_data(atol: float, a: Any, b: Any) -> bool:
    """Whether two results could come from one mistake."""
    if (entry := type_of(a)) is type_of(b):
        return entry.alike(a, b, atol)
    return _alike_as_numbers(a, b, atol)


def _alike_as_numbers(a: Any, b: Any, atol: float) -> bool:
    left, right = numeric(a), numeric(b)
    return left is not None and right is not None and near(left, right, atol)


def narrowed(array: np.ndarray, dtype: Any) -> np.ndarray:
    """A copy, of this dtype if that changes no value."""
    with np.errstate(all="ignore"):
        cast = array.astype(dtype)
    return cast if np.array_equal(cast, array) else array.copy()


class _Numeric(ValueType):
    def conform(self, got: Any, expected: Any, any_shape: bool) -> Any:
        shape = np.shape(expected)
        array = numeric(type_of(got).dense(got, shape))
        if array is None:
            raise wrong_type(got, expected)
        if array.shape != shape and not (any_shape and array.ndim == len(shape)):
            raise Unusable(Fault.SHAPE, f"its shape is {array.shape}, not {shape}")
        return array

    def close(self, got: Any, expected: Any, rtol: float, atol: float) -> bool:
        return bool(within(got, np.asarray(expected), rtol, atol).all())

    def alike(self, a: Any, b: Any, atol: float) -> bool:
        return _alike_as_numbers(a, b, atol)

    def count_not_finite(self, data: Any) -> int:
        array = numeric(data)
        return 0 if array is None else int((~np.isfinite(array)).sum())

    def holds_floats(self, data: Any) -> bool:
        return np.asarray(data).dtype.kind == "f"

    def rebuild(self, conformed: Any, expected: Any) -> Any:
        array = narrowed(np.asarray(conformed), np.asarray(expected).dtype)
        return array if array.ndim else array.item()


class Number(_Numeric):
    classes = (numbers.Real, Decimal)
    is_label = True

    def reduce(self, value: Any, depth: int) -> Any:
        is_whole = isinstance(value, numbers.Integral) and abs(int(value)) < 2**63
        return int(value) if is_whole else float(value)

    def key(self, data: Any) -> str:
        if isinstance(data, float) and not data.is_integer():
            data = float(f"{data:.12g}")
        return str(int(data)) if isinstance(data, int) or data.is_integer() else repr(data)

    def describe(self, data: Any) -> str:
        return "a number"

    def brief(self, data: Any, digits: int) -> str:
        return repr(float(f"{data:z.{digits}g}")) if isinstance(data, float) else repr(data)

    def source(self, value: Any, writer: Writer) -> str:
        if type(value) not in (bool, int, float):
            return super().source(value, writer)
        return _number(writer.floats(np.array(value)).item() if type(value) is float else value)


def _number(number: float) -> str:
    if not isinstance(number, float):
        return repr(number)
    if not math.isfinite(number):
        return f"float('{number}')"
    if len(text := repr(number)) > 15 and (fraction := simple_fraction(number)):
        return str(fraction)
    return f"{number:g}" if text.endswith("00000.0") and float(f"{number:g}") == number else text


def simple_fraction(number: float) -> Fraction | None:
    """Such as 1/3, if that is exactly this float."""
    fraction = Fraction(number).limit_denominator(200) if 1e-3 < abs(number) < 1e3 else None
    return fraction if fraction and float(fraction) == number else None


def nested(array: np.ndarray, writer: Writer) -> str:
    entry = _number if array.dtype.kind in "biuf" else writer
    if array.ndim < 2:
        entries = array.tolist() if array.dtype.kind not in "Mm" else array.astype(str).tolist()
        return enclosed("[", map(entry, entries), "]") if array.ndim else entry(entries)
    return prefixed("[", ",\n".join(nested(row, writer) for row in array)) + "]"


class Array(_Numeric):
    classes = (np.ndarray, np.generic)
    code = 1

    def reduce(self, value: Any, depth: int) -> Any:
        array = np.asarray(value)
        kind = array.dtype.kind
        if kind == "c" and not array.imag.any():
            array, kind = array.real, "f"
        if kind in "OUT":
            return Items.of(as_data(array.tolist(), depth + 1), "array")
        if kind in "Mm":
            return Items.of(as_data(list(array) if array.ndim else array[()], depth + 1), "array")
        if kind not in "biuf":
            return Foreign(f"array of {array.dtype.name}")
        array = array.astype({"b": np.bool_, "f": np.float64}.get(kind, np.int64))
        if not array.ndim:
            return array.item()
        if hasattr(value, "mask") or not isinstance(value, np.ndarray):
            stripped = array.view(Stripped)
            stripped.origin = type(value).__name__
            return stripped
        return array

    def lost(self, data: Any) -> str:
        return getattr(data, "origin", "")

    def send(self, data: Any) -> bytes:
        head = struct.pack(f"<cB{data.ndim}I", data.dtype.kind.encode(), data.ndim, *data.shape)
        return head + data.tobytes()

    def receive(self, sent: Any) -> Any:
        kind, ndim = struct.unpack_from("<cB", sent)
        shape = struct.unpack_from(f"<{ndim}I", sent, 2)
        # An empty array could claim billions of rows at no cost in bytes.
        if not 0 < ndim <= 8 or math.prod(max(size, 1) for size in shape) > max(len(sent), 10_000):
            raise Malformed("impossible shape")
        array = np.frombuffer(sent[2 + 4 * ndim :], _DTYPES[kind]).reshape(shape)
        return array != 0 if kind == b"b" else array

    def snapshot(self, value: Any) -> Any:
        return value.shape, value.dtype, value.tobytes()

    def size(self, value: Any) -> int:
        return int(value.size)

    def items(self, data: Any, most: int) -> list[Any] | None:
        return list(data) if data.ndim and len(data) <= most else None

    def describe(self, data: Any) -> str:
        return f"an array of shape {data.shape}" if isinstance(data, np.ndarray) else "a number"

    def brief(self, data: Any, digits: int) -> str:
        if np.ndim(data):
            return f"[{', '.join(self.brief(item, digits) for item in data[:12])}]"
        return brief(data.item(), digits)

    def source(self, value: Any, writer: Writer) -> str:
        if type(value) is not np.ndarray and not isinstance(value, np.generic):
            raise Unwritable(type(value).__name__)
        array = np.asarray(value)
        dtype, kind = array.dtype, array.dtype.kind
        if dtype == np.float64:
            array = writer.floats(array)
        if isinstance(value, np.generic):
            maker = {"b": "bool_", "U": "str_"}.get(kind, dtype.name)
            return f"{writer.name(f'np.{maker}')}({nested(array, writer)})"
        is_usual = kind == "U" or dtype in (np.float64, np.int64, np.bool_)
        is_inferred = is_usual if array.size else dtype == np.float64
        more = [] if is_inferred else [f"dtype={str(dtype)!r}"]
        if value.flags.f_contiguous and not value.flags.c_contiguous:
            more.append('order="F"')
        if not array.size:
            return enclosed(writer.name("np.zeros("), [str(array.shape), *more], ")")
        if array.size > 12 and kind in "biuf" and (array == (first := array.flat[0].item())).all():
            return enclosed(writer.name("np.full("), [str(array.shape), _number(first), *more], ")")
        return enclosed(writer.name("np.array("), [nested(array, writer), *more], ")")


class OtherTable(Array):
    """Looping over another library's table would give the names of its columns."""

    code = 0

    def recognises(self, cls: type) -> bool:
        return hasattr(cls, "columns") and hasattr(cls, "__array__")

    def snapshot(self, value: Any) -> Any:
        return value

    def size(self, value: Any) -> int:
        return int(np.size(value))
