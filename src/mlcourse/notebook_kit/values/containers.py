"""Text and None, and the sequences, dicts and sets that hold other values."""

import itertools
from collections import abc
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlcourse.notebook_kit.faults import Fault, Unusable
from mlcourse.notebook_kit.values.base import (
    MAX_ITEMS,
    Foreign,
    Malformed,
    ValueType,
    as_data,
    brief,
    close,
    conform,
    describe,
    difference,
    is_label,
    key,
    rebuilt,
    snapshot,
    thaw,
    type_of,
    wrong_type,
)
from mlcourse.notebook_kit.values.numbers import Items, same_data
from mlcourse.notebook_kit.values.writing import Writer, enclosed, prefixed

SHOWN = 12
MOST_DESCRIBED = 4


def as_label(value: Any, depth: int) -> Any:
    """Data with lists in place of arrays."""
    data = as_data(value, depth)
    if is_label(data):
        return data
    if isinstance(data, np.ndarray | list):
        return [as_label(item, depth + 1) for item in data]
    return Foreign(f"{type(value).__name__} inside a table, set or key")


class Nothing(ValueType):
    classes = (type(None), type(...))
    is_label = True

    def reduce(self, value: Any, depth: int) -> Any:
        return None

    def key(self, data: Any) -> str:
        """As a label, one missing value is as good as another."""
        return "nan"

    def describe(self, data: Any) -> str:
        return "None"

    def source(self, value: Any, writer: Writer) -> str:
        return "None"


class Text(ValueType):
    classes = (str,)
    is_label = True

    def reduce(self, value: Any, depth: int) -> Any:
        return str(value)

    def describe(self, data: Any) -> str:
        return "text"

    def brief(self, data: Any, digits: int) -> str:
        return repr(data)

    def source(self, value: Any, writer: Writer) -> str:
        return repr(str(value))


class Sequence(ValueType):
    """Anything else that can be looped over."""

    is_label = True
    _WHOLE = (abc.Sequence, abc.Iterator, abc.MappingView)

    def recognises(self, cls: type) -> bool:
        return issubclass(cls, abc.Iterable) and not issubclass(cls, bytes)

    def reduce(self, value: Any, depth: int) -> Any:
        items = list(itertools.islice(value, MAX_ITEMS + 1))
        if len(items) > MAX_ITEMS:
            return Foreign("very long sequence")
        items = [as_data(item, depth + 1) for item in items]
        return items if isinstance(value, self._WHOLE) else Items.of(items, self.origin(value))

    def origin(self, value: Any) -> str:
        return type(value).__name__

    def parts(self, data: Any) -> abc.Iterable[Any]:
        return data if isinstance(data, list | tuple) else ()

    def lost(self, data: Any) -> str:
        origin = getattr(data, "origin", "")
        return "" if origin in ("array", "index") else origin

    def snapshot(self, value: Any) -> Any:
        return [snapshot(item) for item in value] if isinstance(value, list | tuple) else value

    def size(self, value: Any) -> int:
        return len(value) if isinstance(value, list) else 1

    def items(self, data: Any, most: int) -> list[Any] | None:
        return data

    def conform(self, got: Any, expected: Any, any_shape: bool) -> Any:
        items = type_of(got).items(got, 100 * (len(expected) + 1))
        if items is None:
            raise wrong_type(got, expected)
        try:
            return self._conform_items(items, expected, any_shape)
        except Unusable as problem:
            if isinstance(got, list):
                raise
            # An array or a table can stand in for a sequence, but its rows are not parts.
            detail = f"it is {describe(got)}, not {_described_parts(expected)}"
            raise Unusable(problem.fault, detail) from None

    def _conform_items(self, items: list[Any], expected: Any, any_shape: bool) -> list[Any]:
        if len(items) != len(expected):
            if not (any_shape and expected):
                parts = "1 part" if len(items) == 1 else f"{len(items)} parts"
                raise Unusable(Fault.SHAPE, f"it has {parts}, not {len(expected)}")
            expected = [expected[0]] * len(items)
        pairs = enumerate(zip(items, expected, strict=True), 1)
        return [_conform_part(f"part {n}", g, e, any_shape) for n, (g, e) in pairs]

    def close(self, got: Any, expected: Any, rtol: float, atol: float) -> bool:
        return all(close(g, e, rtol, atol) for g, e in zip(got, expected, strict=True))

    def difference(self, got: Any, expected: Any, rtol: float, atol: float) -> str:
        found = (difference(g, e, rtol, atol) for g, e in zip(got, expected, strict=True))
        return next((f"in part {n}, {text}" for n, text in enumerate(found, 1) if text), "")

    def alike(self, a: Any, b: Any, atol: float) -> bool:
        return len(a) == len(b) and all(same_data(atol, *pair) for pair in zip(a, b, strict=True))

    def rebuild(self, conformed: Any, expected: Any) -> Any:
        models = expected if len(conformed) == len(expected) else itertools.repeat(expected[0])
        items = list(map(rebuilt, conformed, models))
        origin = getattr(expected, "origin", "")
        if origin == "index":
            import pandas

            return pandas.Index([tuple(x) if isinstance(x, list) else x for x in items])
        return _array_of(items) if origin == "array" else items

    def key(self, data: Any) -> str:
        return f"({', '.join(map(key, data))})"

    def thaw(self, data: Any, hashable: bool) -> Any:
        items = [thaw(item, hashable) for item in data]
        return tuple(items) if hashable else items

    def describe(self, data: Any) -> str:
        return f"a sequence of {len(data)}"

    def brief(self, data: Any, digits: int) -> str:
        return f"({_listed(data, digits)})"

    def source(self, value: Any, writer: Writer) -> str:
        if isinstance(value, range):
            return repr(value)
        if isinstance(value, tuple):
            return enclosed("(", map(writer, value), ",)" if len(value) == 1 else ")")
        if isinstance(value, list):
            return enclosed("[", map(writer, value), "]")
        return super().source(value, writer)


def _conform_part(name: str, got: Any, expected: Any, any_shape: bool) -> Any:
    """A problem names its part, so that it is not taken for one of the whole result."""
    try:
        return conform(got, expected, any_shape)
    except Unusable as problem:
        raise Unusable(problem.fault, f"in {name}, {problem.detail}") from None


def _described_parts(parts: list[Any]) -> str:
    """Such as "2 parts: an array of shape (3,) and a number"."""
    kinds = list(map(describe, parts))
    if len(set(kinds)) == 1:
        return f"{describe(parts)} in which each part is {kinds[0]}"
    if 1 < len(parts) <= MOST_DESCRIBED:
        return f"{len(parts)} parts: {', '.join(kinds[:-1])} and {kinds[-1]}"
    return f"{len(parts)} separate parts" if parts else "an empty sequence"


def _listed(items: abc.Sequence[Any], digits: int) -> str:
    return ", ".join(brief(item, digits, 200) for item in items[:SHOWN])


def _array_of(items: list[Any]) -> np.ndarray:
    try:
        array = np.array(items, dtype=object)
    except ValueError:
        return np.fromiter(items, object)
    # NumPy pads every text to the length of the longest.
    is_text = all(isinstance(item, str) and len(item) <= 1000 for item in array.flat)
    return array.astype(str) if is_text else array


class Key(str):
    """Stands in a dict for a `label` that is not text."""

    label: Any


class Keyed(dict[str, Any]):
    """A dict that has such keys."""


def _label_of(name: Any) -> Any:
    return name.label if isinstance(name, Key) else name


def brief_key(name: str) -> str:
    """A key of a dict that is data, for a sentence."""
    return brief(_label_of(name))


def _dict_of(labels: list[Any], items: list[Any]) -> dict[str, Any] | Foreign:
    made = Keyed()
    for label, item in zip(labels, items, strict=True):
        name = label
        if not isinstance(label, str):
            name = Key(key(label))
            name.label = label
        made[name] = item
    return made if len(made) == len(items) else Foreign("dict with keys that look alike")


class Dict(ValueType):
    classes = (abc.Mapping,)
    code = 4
    is_label = True

    def reduce(self, value: Any, depth: int) -> Any:
        items = [as_data(item, depth + 1) for item in value.values()]
        labels = [self._label(name, depth + 2) for name in value]
        if all(isinstance(label, str) for label in labels):
            return dict(zip(labels, items, strict=True))
        return _dict_of(labels, items)

    def _label(self, name: Any, depth: int) -> Any:
        """A key of an unknown type, such as a class or a symbol, goes by its text."""
        label = as_label(_label_of(name), depth)
        return str(name) if isinstance(label, Foreign) else label

    def parts(self, data: Any) -> abc.Iterable[Any]:
        return [*(name.label for name in data if isinstance(name, Key)), *data.values()]

    def is_stand_in(self, data: Any) -> bool:
        return isinstance(data, Keyed)

    def holds_floats(self, data: Any) -> bool:
        return any(type_of(item).holds_floats(item) for item in data.values())

    def send(self, data: Any) -> list[Any]:
        return [list(map(_label_of, data)), list(data.values())]

    def receive(self, sent: Any) -> Any:
        match sent:
            case [list(labels), list(items)] if len(labels) == len(items) and is_label(labels):
                return _dict_of(labels, items)
        raise Malformed("not a dict")

    def snapshot(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {name: snapshot(item) for name, item in value.items()}

    def conform(self, got: Any, expected: Any, any_shape: bool) -> Any:
        if not isinstance(got, dict) or set(got) != set(expected):
            raise Unusable(Fault.TYPE, f"it is not a dict with the keys {', '.join(expected)}")
        return {
            name: _conform_part(brief_key(name), got[name], item, any_shape)
            for name, item in expected.items()
        }

    def close(self, got: Any, expected: Any, rtol: float, atol: float) -> bool:
        return all(close(got[name], item, rtol, atol) for name, item in expected.items())

    def difference(self, got: Any, expected: Any, rtol: float, atol: float) -> str:
        found = ((name, difference(got[name], e, rtol, atol)) for name, e in expected.items())
        return next((f"in {brief_key(name)}, {text}" for name, text in found if text), "")

    def alike(self, a: Any, b: Any, atol: float) -> bool:
        return a.keys() == b.keys() and all(same_data(atol, a[name], b[name]) for name in a)

    def rebuild(self, conformed: Any, expected: Any) -> Any:
        return {thaw(_label_of(k)): rebuilt(conformed[k], item) for k, item in expected.items()}

    def key(self, data: Any) -> str:
        entries = sorted(f"{len(name)} {name}: {key(item)}" for name, item in data.items())
        return f"{{{', '.join(entries)}}}"

    def thaw(self, data: Any, hashable: bool) -> Any:
        pairs = [(thaw(_label_of(name)), thaw(item, hashable)) for name, item in data.items()]
        return tuple(pairs) if hashable else dict(pairs)

    def describe(self, data: Any) -> str:
        return "a dict"

    def source(self, value: Any, writer: Writer) -> str:
        entries = (prefixed(f"{writer.exactly(k)}: ", writer(item)) for k, item in value.items())
        return enclosed("{", entries, "}")


@dataclass(frozen=True)
class Members:
    """A set, in a fixed order."""

    labels: list[Any]
    frozen: bool = field(default=False, repr=False, compare=False)

    @classmethod
    def of(cls, labels: abc.Iterable[Any], frozen: bool = False) -> "Members":
        by_key = {key(label): label for label in labels}
        return cls([by_key[k] for k in sorted(by_key, key=lambda k: (len(k), k))], frozen)


class Set(ValueType):
    classes = (set, frozenset, Members)
    code = 5
    is_label = True

    def reduce(self, value: Any, depth: int) -> Any:
        if isinstance(value, Members):
            return value
        if len(value) > MAX_ITEMS:
            return Foreign("very large set")
        return Members.of((as_label(x, depth + 2) for x in value), isinstance(value, frozenset))

    def parts(self, data: Any) -> abc.Iterable[Any]:
        return data.labels if isinstance(data, Members) else ()

    def receive(self, sent: Any) -> Any:
        match sent:
            case [list(labels)] if is_label(labels):
                return Members.of(labels)
        raise Malformed("not a set")

    def snapshot(self, value: Any) -> Any:
        return frozenset(value)

    def size(self, value: Any) -> int:
        return len(value)

    def conform(self, got: Any, expected: Any, any_shape: bool) -> Any:
        count = len(super().conform(got, expected, any_shape).labels)
        # Members can be chosen to make a real set slow to build.
        if count > 10 * len(expected.labels) + 1000:
            raise Unusable(Fault.SHAPE, f"it has {count} members, not {len(expected.labels)}")
        return got

    def difference(self, got: Any, expected: Any, rtol: float, atol: float) -> str:
        for ours, theirs, text in ((expected, got, "is missing"), (got, expected, "is extra")):
            known = set(map(key, theirs.labels))
            for label in ours.labels:
                if key(label) not in known:
                    return f"the member {brief(label)} {text}"
        return ""

    def alike(self, a: Any, b: Any, atol: float) -> bool:
        return key(a) == key(b)

    def rebuild(self, conformed: Any, expected: Any) -> Any:
        return thaw(conformed, expected.frozen)

    def key(self, data: Any) -> str:
        return f"set({', '.join(map(key, data.labels))})"

    def thaw(self, data: Any, hashable: bool) -> Any:
        return (frozenset if hashable else set)(map(thaw, data.labels))

    def describe(self, data: Any) -> str:
        return "a set"

    def brief(self, data: Any, digits: int) -> str:
        return f"{{{_listed(data.labels, digits)}}}"

    def source(self, value: Any, writer: Writer) -> str:
        text = enclosed("{", sorted(map(writer.exactly, value)), "}") if value else ""
        return f"frozenset({text})" if isinstance(value, frozenset) else text or "set()"
