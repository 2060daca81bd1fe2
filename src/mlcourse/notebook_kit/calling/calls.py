"""Carry out one of the judge's requests on an answer, and say what happened."""

import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from mlcourse.notebook_kit.calling.arguments import unpacked
from mlcourse.notebook_kit.values import as_data, snapshot

CELL_PREFIX = "<cell "


class Call(NamedTuple):
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


class Attribute(NamedTuple):
    name: str


class Item(NamedTuple):
    key: Any


@dataclass(frozen=True)
class Given:
    """Unpickles as the course's function in the judge, and elsewhere as the notebook's own."""

    module: str
    name: str

    def __reduce__(self) -> tuple[Any, ...]:
        return _given, (self.module, self.name)


def _given(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module, sys.modules["__main__"]), name, None)


@dataclass(frozen=True)
class Request:
    """Follow `links` from the answer, or from `start`: a kept result's number, or a function.

    A script numbers its steps from 0 in `keep`. Without `send`, the result is only kept, and the
    reply says whether it is more than None.
    """

    links: tuple[Call | Attribute | Item, ...] = ()
    start: int | Callable[..., Any] | None = None
    keep: int | None = None
    send: bool = True


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    changed: bool = False
    error: str = ""
    message: str = ""
    cell: int = -1
    line: int = 0

    @property
    def telling_error(self) -> tuple[int, str] | None:
        """What tells its error from others of that type. The inputs of one call must do so."""
        return None


def invoke(answer: Callable[..., Any], packed: bytes, kept: dict[int, Any]) -> Outcome:
    """`packed` is the judge's pickle of a request, so each gets its own copy of the arguments."""
    request: Request = unpacked(packed)
    if not request.keep:
        kept.clear()
    arguments = [[link.args, link.kwargs] for link in request.links if isinstance(link, Call)]
    before = snapshot(arguments)
    try:
        result = _follow(request, answer, kept)
        if request.keep is not None:
            kept[request.keep] = result
        value = as_data(result) if request.send else result is not None
    except (Exception, SystemExit) as error:
        return describe_error(error)
    return Outcome(value, changed=snapshot(arguments) != before)


def _follow(request: Any, answer: Any, kept: dict[int, Any]) -> Any:
    """An argument may be a request too, for an object that an earlier step made."""
    if not isinstance(request, Request):
        return request
    start = request.start
    value: Any = answer if start is None else kept[start] if isinstance(start, int) else start
    for link in request.links:
        if isinstance(link, Call):
            args = [_follow(arg, answer, kept) for arg in link.args]
            value = value(*args, **{k: _follow(v, answer, kept) for k, v in link.kwargs.items()})
        else:
            value = getattr(value, link.name) if isinstance(link, Attribute) else value[link.key]
    return value


def describe_error(error: BaseException) -> Outcome:
    """The error with the innermost line of notebook code that led to it."""
    places = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 0))
    cell, line = -1, 0
    for filename, number in places:
        if filename.startswith(CELL_PREFIX):
            cell, line = int(filename[len(CELL_PREFIX) : -1]), number or 0
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    try:
        message = str(error)[:500]
    except Exception:
        message = ""
    return Outcome(error=name, message=message, cell=cell, line=line)
