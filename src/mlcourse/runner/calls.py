"""Call one function on one set of arguments and say what happened."""

import pickle
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from mlcourse.values import as_data, snapshot

CELL_PREFIX = "<cell "


@dataclass(frozen=True)
class Given:
    """Stands for a function that the notebook gives to every student."""

    name: str


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    changed: bool = False
    error: str = ""
    message: str = ""
    cell: int = -1
    line: int = 0


def invoke(function: Callable[..., Any], packed: bytes, given: Mapping[str, Any]) -> Outcome:
    """`packed` is the judge's pickle of (args, kwargs), so each call gets its own copy."""
    args, kwargs = pickle.loads(packed)
    args = [given[arg.name] if isinstance(arg, Given) else arg for arg in args]
    kwargs = {key: given[v.name] if isinstance(v, Given) else v for key, v in kwargs.items()}
    before = snapshot([args, kwargs])
    try:
        value = as_data(function(*args, **kwargs))
    except (Exception, SystemExit) as error:
        return describe_error(error)
    return Outcome(value, changed=snapshot([args, kwargs]) != before)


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
