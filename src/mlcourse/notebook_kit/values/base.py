"""What a type of value must say about itself, and the walks that ask it.

A value is whatever code passes or returns. `as_data` reduces it to data, which can be sent.
`conform` puts data into the structure of the expected data, after which it can be compared.
"""

import functools
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from mlcourse.notebook_kit.faults import Fault, Unusable

MAX_DEPTH = 12
MAX_ITEMS = 200_000
# Two programs with the same mistake still round differently.
LIKENESS = 1e-6


class Malformed(Exception):
    """Bytes that no honest runner sends."""


class Unwritable(Exception):
    """A value that no short piece of code would make."""


@dataclass(frozen=True)
class Foreign:
    """An object that is not data. Only its type's name is kept."""

    type_name: str


class ValueType:
    """One entry in the table. The defaults are those of a type that is not data."""

    # Its own classes, and those of libraries, as "module:Class", which are never imported for this.
    classes: tuple[type | str, ...] = ()
    # Its number on the wire, where msgpack has no form for it.
    code = 0
    # Whether it can be a key, a member of a set, or a label or cell in a table.
    is_label = False

    def recognises(self, cls: type) -> bool:
        return any(issubclass(cls, _if_imported(known)) for known in self.classes)

    def reduce(self, value: Any, depth: int) -> Any:
        return Foreign(type(value).__name__)

    def parts(self, data: Any) -> Iterable[Any]:
        """The data directly inside."""
        return ()

    def lost(self, data: Any) -> str:
        """The name of the original type, if the data is not all of it."""
        return ""

    def is_stand_in(self, data: Any) -> bool:
        """Whether the data is a class of ours."""
        return is_dataclass(data)

    def send(self, data: Any) -> bytes | list[Any]:
        return [getattr(data, field.name) for field in fields(data) if field.repr]

    def receive(self, sent: Any) -> Any:
        """Check and undo `send`, or raise Malformed. What a list holds is already data."""
        raise Malformed("unknown type")

    def snapshot(self, value: Any) -> Any:
        """Unequal to an earlier one if the value has been changed."""
        return value

    def size(self, value: Any) -> int:
        return 1

    def conform(self, got: Any, expected: Any, any_shape: bool) -> Any:
        if type(got) is not type(expected):
            raise wrong_type(got, expected)
        return got

    def items(self, data: Any, most: int) -> list[Any] | None:
        """Its items, if it can stand in for a sequence and has no more than `most`."""
        return None

    def dense(self, data: Any, shape: tuple[int, ...]) -> Any:
        """The data, where an array of this shape is expected."""
        return data

    def close(self, got: Any, expected: Any, rtol: float, atol: float) -> bool:
        return key(got) == key(expected)

    def difference(self, got: Any, expected: Any, rtol: float, atol: float) -> str:
        """Why conformed data is not close, where printing both might not show it."""
        return ""

    def same_labels(self, a: Any, b: Any) -> bool:
        return True

    def alike(self, a: Any, b: Any, atol: float) -> bool:
        """Whether two results of this type, conformed or not, could come from one mistake."""
        return bool(a == b)

    def count_not_finite(self, data: Any) -> int:
        return sum(map(count_not_finite, self.parts(data)))

    def holds_floats(self, data: Any) -> bool:
        return any(map(holds_floats, self.parts(data)))

    def rebuild(self, conformed: Any, expected: Any) -> Any:
        return conformed

    def key(self, data: Any) -> str:
        """Text that two labels share when they are equal. Text cannot be made to hash slowly."""
        return repr(data)

    def thaw(self, data: Any, hashable: bool) -> Any:
        """A label as a real object."""
        return data

    def describe(self, data: Any) -> str:
        return f"an object of type {type(data).__name__}"

    def brief(self, data: Any, digits: int) -> str:
        """For a sentence."""
        return self.describe(data)

    def source(self, value: Any, writer: Any) -> str:
        """An expression that makes the value, with its types. `writer` is a `Writer`."""
        raise Unwritable(type(value).__name__)


# Filled in by the package. The first entry that recognises a class has it.
TYPES: list[ValueType] = []


def _if_imported(known: type | str) -> Any:
    if not isinstance(known, str):
        return known
    module, name = known.split(":")
    return getattr(sys.modules.get(module), name, ())


@functools.lru_cache(maxsize=1024)
def _entry_for(cls: Any) -> ValueType:
    return next(entry for entry in TYPES if entry.recognises(cls))


def type_of(value: Any) -> ValueType:
    return _entry_for(type(value))  # type: ignore[arg-type]


def wrong_type(got: Any, expected: Any) -> Unusable:
    return Unusable(Fault.TYPE, f"it is {describe(got)}, not {describe(expected)}")


def as_data(value: Any, depth: int = 0) -> Any:
    if value is None or type(value) in (bool, float, str):
        return value
    if depth > MAX_DEPTH:
        return Foreign("deeply nested object")
    return type_of(value).reduce(value, depth)


def walk(data: Any) -> Iterator[Any]:
    yield data
    for part in type_of(data).parts(data):
        yield from walk(part)


def unknown_type(data: Any) -> str:
    """The name of the first type of which this result of `as_data` has not kept everything."""
    return next(filter(None, (type_of(part).lost(part) for part in walk(data))), "")


def is_plain(data: Any) -> bool:
    """Whether code can use it without `rebuilt`: numbers and text, in lists and dicts."""
    return not any(type_of(part).is_stand_in(part) for part in walk(data))


def is_label(data: Any) -> bool:
    return type(data) is str or all(type_of(part).is_label for part in walk(data))


def snapshot(value: Any) -> Any:
    """What a callable or any other object keeps inside itself is its own business."""
    return id(value) if callable(value) else type_of(value).snapshot(value)


def size(value: Any) -> int:
    """About how many entries a reader must take in."""
    return type_of(value).size(value)


def conform(got: Any, expected: Any, any_shape: bool = False) -> Any:
    """Return `got` in the structure of `expected`, or raise Unusable. Nothing broadcasts."""
    return type_of(expected).conform(got, expected, any_shape)


def close(got: Any, expected: Any, rtol: float, atol: float) -> bool:
    """Whether a conformed result is within tolerance. Counts and flags must be exact."""
    return type_of(expected).close(got, expected, rtol, atol)


def difference(got: Any, expected: Any, rtol: float, atol: float) -> str:
    """Where a conformed table, set or sparse matrix first departs from the expected one."""
    return type_of(expected).difference(got, expected, rtol, atol)


def same_labels(a: Any, b: Any) -> bool:
    """False for two tables whose numbers do not stand for the same things."""
    return type(a) is not type(b) or type_of(a).same_labels(a, b)


def count_not_finite(data: Any) -> int:
    return type_of(data).count_not_finite(data)


def holds_floats(data: Any) -> bool:
    return type_of(data).holds_floats(data)


def rebuilt(conformed: Any, expected: Any) -> Any:
    """A conformed result as a script would want it: of the types that the reference gave."""
    return type_of(expected).rebuild(conformed, expected)


def key(data: Any) -> str:
    return type_of(data).key(data)


def thaw(data: Any, hashable: bool = True) -> Any:
    return type_of(data).thaw(data, hashable)


def describe(data: Any) -> str:
    return type_of(data).describe(data)


def brief(data: Any, digits: int = 12, width: int = 40) -> str:
    text = type_of(data).brief(data, digits)
    return text if len(text) <= width else f"{text[: width - 3]}..."
