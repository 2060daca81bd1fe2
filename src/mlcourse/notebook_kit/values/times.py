"""Dates, times, durations, periods and intervals."""

import datetime
import math
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlcourse.notebook_kit.values.base import (
    Malformed,
    ValueType,
    as_data,
    brief,
    key,
    thaw,
    wrong_type,
)
from mlcourse.notebook_kit.values.writing import Writer

_DAY = r"\d{4}-\d\d-\d\d"
_CLOCK = r"\d\d:\d\d:\d\d(\.\d{1,9})?([+-][\d:]{5,8})?"
_FORMS = {
    "Timestamp": rf"{_DAY}( {_CLOCK})?",
    "Timedelta": r"-?\d{1,30}",
    "Period": r"[\d\-:/. Q]{1,40} \d{0,6}[A-Za-z-]{1,10}",
    "time": _CLOCK,
}
_CLOSED = {"right": ("(", "]"), "left": ("[", ")"), "both": ("[", "]"), "neither": ("(", ")")}


@dataclass(frozen=True)
class Moment:
    """`text` is ISO with any offset from UTC, nanoseconds, or a period and its frequency."""

    kind: str
    text: str
    zone: Any = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Span:
    left: Any
    right: Any
    closed: str


class Missing(ValueType):
    classes = ("pandas.api.typing:NAType", "pandas.api.typing:NaTType")

    def reduce(self, value: Any, depth: int) -> Any:
        return math.nan

    def source(self, value: Any, writer: Writer) -> str:
        return writer.name("pd.NaT" if str(value) == "NaT" else "pd.NA")


class Time(ValueType):
    classes = (
        *(Moment, datetime.date, datetime.time, datetime.timedelta),
        *(np.datetime64, np.timedelta64, "pandas:Period"),
    )
    code = 6
    is_label = True

    def reduce(self, value: Any, depth: int) -> Any:
        if isinstance(value, np.generic):
            import pandas

            made = pandas.Timestamp if isinstance(value, np.datetime64) else pandas.Timedelta
            return as_data(made(value), depth)
        if isinstance(value, Moment):
            return value
        if isinstance(value, datetime.datetime):
            kind, text = "Timestamp", value.isoformat(" ").removesuffix(" 00:00:00")
        elif isinstance(value, datetime.date | datetime.time):
            kind = "time" if isinstance(value, datetime.time) else "Timestamp"
            text = value.isoformat()
        elif isinstance(value, datetime.timedelta):
            micro = (value.days * 86400 + value.seconds) * 10**6 + value.microseconds
            kind, text = "Timedelta", str(micro * 1000 + getattr(value, "nanoseconds", 0))
        else:
            kind, text = "Period", f"{value} {value.freqstr}"
        if not re.fullmatch(_FORMS[kind], text):
            return super().reduce(value, depth)
        return Moment(kind, text, getattr(value, "tzinfo", None))

    def receive(self, sent: Any) -> Any:
        match sent:
            case [str(kind), str(text)] if kind in _FORMS and re.fullmatch(_FORMS[kind], text):
                return Moment(kind, text)
        raise Malformed("not a time")

    def conform(self, got: Any, expected: Any, any_shape: bool) -> Any:
        if not isinstance(got, Moment) or got.kind != expected.kind:
            raise wrong_type(got, expected)
        return got

    def rebuild(self, conformed: Any, expected: Any) -> Any:
        made = thaw(conformed)
        if expected.zone and isinstance(made, datetime.datetime) and made.tzinfo:
            with suppress(ValueError, OverflowError, NotImplementedError):
                if as_data(local := made.astimezone(expected.zone)) == conformed:
                    return local
        return made

    def key(self, data: Any) -> str:
        return f"{data.kind} {data.text}"

    def thaw(self, data: Any, hashable: bool) -> Any:
        import pandas

        try:
            if data.kind == "time":
                return datetime.time.fromisoformat(data.text)
            if data.kind == "Timedelta":
                return pandas.Timedelta(int(data.text))
            if data.kind == "Period":
                return pandas.Period(*data.text.rsplit(" ", 1))
            return pandas.Timestamp(data.text)
        except Exception:
            # Such as the 31st of February. pandas has many errors for those.
            return pandas.NaT

    def describe(self, data: Any) -> str:
        return f"a {data.kind}"

    def brief(self, data: Any, digits: int) -> str:
        if data.kind != "Timedelta":
            return data.text.rsplit(" ", 1)[0] if data.kind == "Period" else data.text
        seconds, nano = divmod(abs(int(data.text)), 10**9)
        days, seconds = divmod(seconds, 86400)
        clock = f"{datetime.timedelta(seconds=seconds)}{f'.{nano:09}'.rstrip('0.')}"
        sign = "-" if data.text.startswith("-") else ""
        return f"{sign}{days} days {clock}"

    def source(self, value: Any, writer: Writer) -> str:
        if isinstance(value, np.generic):
            return f"{writer.name('np.array')}({value.astype(np.int64)}, '{value.dtype}')[()]"
        if type(value).__module__.startswith("pandas"):
            return writer.name(f"pd.{value!r}")
        if isinstance(value, datetime.timedelta) or not getattr(value, "tzinfo", None):
            return writer.name(repr(value))
        return f"{writer.name(f'datetime.{type(value).__name__}')}.fromisoformat('{value}')"


class Interval(ValueType):
    classes = (Span, "pandas:Interval")
    code = 7
    is_label = True

    def reduce(self, value: Any, depth: int) -> Any:
        ends = as_data(value.left), as_data(value.right)
        if not all(isinstance(end, int | float | Moment) for end in ends):
            return super().reduce(value, depth)
        return Span(*ends, value.closed)

    def receive(self, sent: Any) -> Any:
        match sent:
            case [int() | float() | Moment(), int() | float() | Moment(), str(closed)]:
                if closed in _CLOSED:
                    return Span(*sent)
        raise Malformed("not an interval")

    def alike(self, a: Any, b: Any, atol: float) -> bool:
        return key(a) == key(b)

    def rebuild(self, conformed: Any, expected: Any) -> Any:
        return thaw(conformed)

    def key(self, data: Any) -> str:
        return f"Interval({key(data.left)}, {key(data.right)}, {data.closed})"

    def thaw(self, data: Any, hashable: bool) -> Any:
        import pandas

        try:
            return pandas.Interval(thaw(data.left), thaw(data.right), data.closed)
        except (ValueError, TypeError):
            return math.nan

    def describe(self, data: Any) -> str:
        return "an interval"

    def brief(self, data: Any, digits: int) -> str:
        opening, closing = _CLOSED[data.closed]
        return f"{opening}{brief(data.left, digits)}, {brief(data.right, digits)}{closing}"

    def source(self, value: Any, writer: Writer) -> str:
        ends = ", ".join(map(writer.exactly, (value.left, value.right, value.closed)))
        return f"{writer.name('pd.Interval')}({ends})"
