"""The replies that travel from the student's process to the judge, which trusts none of them."""

import math
import struct
from typing import Any

import msgpack
import numpy as np

from mlcourse.runner.calls import Outcome
from mlcourse.values.data import MAX_DEPTH, MAX_TOKENS, Foreign, Formula

HEADER = struct.Struct("<Q")
MAX_VALUES = 500_000
_ARRAY, _FORMULA, _FOREIGN = 1, 2, 3
_DTYPES = {b"b": np.uint8, b"i": np.int64, b"f": np.float64}


class Malformed(Exception):
    """Bytes that no honest runner sends."""


def framed(payload: bytes) -> bytes:
    return HEADER.pack(len(payload)) + payload


def encode(message: Any) -> bytes:
    return msgpack.packb(message, default=_extend, unicode_errors="replace")


def _extend(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        head = struct.pack(f"<cB{value.ndim}I", value.dtype.kind.encode(), value.ndim, *value.shape)
        return msgpack.ExtType(_ARRAY, head + value.tobytes())
    if isinstance(value, Formula):
        return msgpack.ExtType(_FORMULA, encode(value.tokens))
    if isinstance(value, Outcome):
        return list(vars(value).values())
    return msgpack.ExtType(_FOREIGN, value.type_name.encode(errors="replace"))


def decode(payload: bytes) -> tuple[int, str, Any]:
    """Return (request number, kind, content), where content is plain data of bounded size."""
    budget = MAX_VALUES

    def counted(container: Any) -> Any:
        nonlocal budget
        budget -= len(container) + 1
        if budget < 0:
            raise Malformed("too many values")
        return container

    try:
        message = msgpack.unpackb(
            payload,
            ext_hook=_restore,
            list_hook=counted,
            object_hook=counted,
            max_array_len=MAX_VALUES,
            max_map_len=MAX_VALUES,
        )
    except (ValueError, TypeError, KeyError, OverflowError, struct.error) as error:
        raise Malformed(type(error).__name__) from error
    match message:
        case [int(number), str(kind), content]:
            _require_data(content, MAX_DEPTH + 4)
            return number, kind, content
    raise Malformed("not a reply")


def as_outcome(content: Any) -> Outcome:
    match content:
        case [value, bool(changed), str(error), str(message), int(cell), int(line)]:
            return Outcome(value, changed, error[:100], message[:500], cell, line)
    raise Malformed("not an outcome")


def _restore(code: int, data: bytes) -> Any:
    if code == _ARRAY:
        kind, ndim = struct.unpack_from("<cB", data)
        shape = struct.unpack_from(f"<{ndim}I", data, 2)
        # An empty array could claim billions of rows at no cost in bytes.
        if not 0 < ndim <= 8 or math.prod(max(size, 1) for size in shape) > max(len(data), 10_000):
            raise Malformed("impossible shape")
        array = np.frombuffer(data[2 + 4 * ndim :], _DTYPES[kind]).reshape(shape)
        return array != 0 if kind == b"b" else array
    if code == _FORMULA:
        if len(data) > 40 * MAX_TOKENS:
            raise Malformed("formula too long")
        return Formula(tuple(map(_token, msgpack.unpackb(data, max_array_len=MAX_TOKENS))))
    if code == _FOREIGN:
        return Foreign(data[:80].decode(errors="replace"))
    raise Malformed("unknown type")


def _token(token: Any) -> tuple[str, Any]:
    match token:
        case ["#", float(number)]:
            return "#", number
        case ["$", str(name)]:
            return "$", name[:80]
        case [str(head), int(arity)] if head not in ("#", "$") and 0 <= arity <= MAX_TOKENS:
            return head[:80], arity
    raise Malformed("not a formula")


_LEAVES = {type(None), bool, int, float, str, np.ndarray, Formula, Foreign}


def _require_data(value: Any, depth: int) -> None:
    if type(value) in _LEAVES:
        return
    if depth == 0 or not isinstance(value, list | dict):
        raise Malformed("not plain data")
    if isinstance(value, dict) and not all(isinstance(key, str) for key in value):
        raise Malformed("not plain data")
    for item in value.values() if isinstance(value, dict) else value:
        _require_data(item, depth - 1)
