"""The replies that travel from the student's process to the judge, which trusts none of them."""

import struct
from typing import Any

import msgpack
from msgpack import ExtType

from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.values.base import MAX_DEPTH, TYPES, Malformed, type_of

HEADER = struct.Struct("<Q")
MAX_VALUES = 500_000
# A type that is sent in parts is a list that begins with this extension, holding the type's code.
_PARTS = 0
_BY_CODE = {entry.code: entry for entry in TYPES if entry.code}
_LEAVES = {type(None), bool, int, float, str}


def framed(payload: bytes) -> bytes:
    return HEADER.pack(len(payload)) + payload


def encode(message: Any) -> bytes:
    return msgpack.packb(message, default=_extend, strict_types=True, unicode_errors="replace")


def _extend(value: Any) -> Any:
    if isinstance(value, Outcome):
        return list(vars(value).values())
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, str):
        return str.__str__(value)
    entry = type_of(value)
    if isinstance(sent := entry.send(value), bytes):
        return ExtType(entry.code, sent)
    return [ExtType(_PARTS, bytes([entry.code])), *sent]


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
        match msgpack.unpackb(
            payload,
            list_hook=counted,
            object_hook=counted,
            max_array_len=MAX_VALUES,
            max_map_len=MAX_VALUES,
        ):
            case [int(number), str(kind), content]:
                return number, kind, _received(content, MAX_DEPTH + 8)
    except (ValueError, TypeError, KeyError, OverflowError, struct.error) as error:
        raise Malformed(type(error).__name__) from error
    raise Malformed("not a reply")


def as_outcome(content: Any) -> Outcome:
    match content:
        case [value, bool(changed), str(error), str(message), int(cell), int(line)]:
            return Outcome(value, changed, error[:100], message[:500], cell, line)
    raise Malformed("not an outcome")


def _received(sent: Any, depth: int) -> Any:
    kind = type(sent)
    if kind in _LEAVES:
        return sent
    if kind is ExtType:
        return _BY_CODE[sent.code].receive(sent.data)
    if depth and kind is dict and all(type(key) is str for key in sent):
        return {key: _received(item, depth - 1) for key, item in sent.items()}
    if not depth or kind is not list:
        raise Malformed("not plain data")
    if sent and type(sent[0]) is ExtType and sent[0].code == _PARTS:
        return _BY_CODE[ord(sent[0].data)].receive([_received(x, depth - 1) for x in sent[1:]])
    return [item if type(item) in _LEAVES else _received(item, depth - 1) for item in sent]
