"""Functions and other objects. They can be arguments, and are never results."""

import ast
import functools
import inspect
import linecache
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from mlcourse.values.base import Foreign, ValueType, brief, show, wrong_type


class Unknown(ValueType):
    classes = (object,)
    code = 3
    is_label = True

    def reduce(self, value: Any, depth: int) -> Any:
        return value if type(value) is Foreign else Foreign(type(value).__name__)

    def lost(self, data: Any) -> str:
        return data.type_name if isinstance(data, Foreign) else ""

    def send(self, data: Any) -> bytes:
        return data.type_name.encode(errors="replace")

    def receive(self, sent: Any) -> Any:
        return Foreign(str(sent[:80], errors="replace"))

    def conform(self, got: Any, expected: Any, any_shape: bool) -> Any:
        raise wrong_type(got, expected)

    def describe(self, data: Any) -> str:
        return f"an object of type {self.lost(data) or type(data).__name__}"

    def show(self, value: Any, indent: int, digits: int) -> str:
        if isinstance(value, Foreign):
            return self.describe(value)[:200]
        if type(value).__repr__ is not object.__repr__:
            return repr(value)[:200]
        # The default holds only an address and the name of the module.
        return f"{type(value).__name__}({_settings(getattr(value, '__dict__', {}), digits)})"[:200]


class Function(ValueType):
    classes = (FunctionType, MethodType, functools.partial, np.ufunc, type)

    def show(self, value: Any, indent: int, digits: int) -> str:
        if isinstance(value, functools.partial):
            given = [show(part, indent, digits) for part in (value.func, *value.args)]
            return (
                f"partial({', '.join(filter(None, [*given, _settings(value.keywords, digits)]))})"
            )
        if isinstance(value, MethodType):
            return f"{show(value.__self__, indent, digits)}.{value.__name__}"
        if not isinstance(value, FunctionType):
            return value.__name__
        is_lambda = value.__name__ == "<lambda>"
        text = _source_of_lambda(value) if is_lambda else value.__name__
        settings = _settings(_values_used(value, is_lambda), digits)
        return f"{text}  # with {settings}"[:600] if settings else text


def _settings(values: dict[str, Any], digits: int) -> str:
    def text(value: Any) -> str:
        """Objects are not followed, since one may refer to itself."""
        if callable(value) or type(value).__repr__ is object.__repr__:
            return getattr(value, "__name__", "...")
        return brief(value, digits, 200)

    return ", ".join(f"{name}={text(value)}" for name, value in values.items())


def _values_used(function: FunctionType, with_globals: bool) -> dict[str, Any]:
    try:
        found = inspect.getclosurevars(function)
    except ValueError:
        return {}
    used = dict(found.nonlocals)
    if with_globals:
        parameters = inspect.signature(function).parameters.values()
        used |= {
            **found.globals,
            **{p.name: p.default for p in parameters if p.default is not p.empty},
        }
    return {name: v for name, v in used.items() if not (callable(v) or inspect.ismodule(v))}


def _source_of_lambda(function: FunctionType) -> str:
    """A line may hold several, so take the innermost one whose body holds all of its code."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    try:
        tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    except SyntaxError:
        return "lambda"
    places = [(line, column) for line, _, column, end in code.co_positions() if line and end]

    def holds_code(body: Any) -> bool:
        start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
        return all(start <= place < end for place in places)

    found = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno
        if holds_code(node.body)
    ]
    return ast.unparse(found[-1])[:400] if found else "lambda"
