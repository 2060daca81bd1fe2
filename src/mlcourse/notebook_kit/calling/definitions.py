"""Keep track of the student's own definition of each exercise, whatever later takes its name."""

import ast
import inspect
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import CodeType
from typing import Any

from mlcourse.notebook_kit.values import fresh_copy

_ABSENT = object()
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


class Definitions:
    """A `def`, a `class` or a callable assigned to the name is the student's own.

    Importing a library's routine is not, unless that is all that the answer cell offers.
    `names` says of each exercise whether it asks for a value, in which case any binding counts.
    """

    def __init__(self, namespace: dict[str, Any], names: Mapping[str, bool]) -> None:
        self.namespace = namespace
        self.original = dict(namespace)
        self._is_value = names
        self.latest: dict[str, Any] = {}
        self._bound = {name: namespace.get(name) for name in names}
        self._before_cell = self.original
        self._defined_in_cell: set[str] = set()

    def notice(self, statement: ast.stmt, answer_to: str) -> None:
        """Call after each statement. `answer_to` names the exercise whose cell it is in."""
        for name, before in self._bound.items():
            value = self._bound[name] = self.namespace.get(name)
            if value is before or value is ...:
                continue
            if self._is_value[name]:
                if name in self.namespace:
                    self.latest[name] = value
                    self._defined_in_cell.add(name)
                continue
            if value is self.original.get(name) or not _is_routine(value):
                continue
            only_offer = name == answer_to and name not in self.latest
            if value is not self.latest.get(name) and (
                only_offer or self._is_own(value, _ways_of_binding(statement, name))
            ):
                self.latest[name] = value
                self._defined_in_cell.add(name)

    def end_cell(self) -> tuple[list[str], list[str]]:
        """The exercises that this cell defined, and those for which it bound a name they read."""
        before, self._before_cell = self._before_cell, dict(self.namespace)
        bound = {name for name, new in self._before_cell.items() if before.get(name) is not new}
        defined, self._defined_in_cell = self._defined_in_cell, set()
        others = [name for name in self.latest if bound and name not in defined]
        return sorted(defined), [name for name in others if bound & (self._read(name) - {name})]

    @contextmanager
    def restored(self, name: str) -> Iterator[Any]:
        """The definition, back under its name so that it can call itself."""
        if self._is_value[name]:
            yield lambda: fresh_copy(self.latest[name])
            return
        displaced = self.namespace.get(name, _ABSENT)
        self.namespace[name] = self.latest[name]
        try:
            yield self.latest[name]
        finally:
            self.namespace[name] = displaced
            if displaced is _ABSENT:
                del self.namespace[name]

    def _is_own(self, value: Any, ways: set[str]) -> bool:
        module = getattr(value, "__module__", None)
        file = getattr(sys.modules.get(str(module)), "__file__", None) or ""
        installed = not file or file.startswith(_STANDARD_LIBRARY) or "-packages" in file
        if module == "__main__" or not installed:
            return ways != {"loop"}
        return "definition" in ways and "import" not in ways

    def _read(self, name: str) -> set[str]:
        """Every name that the definition or its helpers mention, which may be a few too many."""
        reached = reached_from(self.latest[name], self.namespace)
        own = (one for one in reached if is_defined_in(one, self.namespace))
        return {found for function in own for found in _mentioned(function.__code__)}


def reached_from(answer: Any, namespace: dict[str, Any]) -> list[Any]:
    """The answer, what it holds, and what its functions mention, nearest first."""
    reached, seen = [answer], {id(answer)}
    for value in reached:
        mentioned = _mentioned(value.__code__) if is_defined_in(value, namespace) else ()
        for other in (*map(namespace.get, mentioned), *_wrapped(value)):
            if id(other) not in seen:
                reached.append(other)
                seen.add(id(other))
    return reached


def is_defined_in(value: Any, namespace: dict[str, Any]) -> bool:
    return inspect.isfunction(value) and value.__globals__ is namespace


def _is_routine(value: Any) -> bool:
    """SymPy's symbols for functions can be called, but compute nothing."""
    return callable(value) and type(value).__name__ not in ("Symbol", "UndefinedFunction")


def _ways_of_binding(statement: ast.stmt, name: str) -> set[str]:
    ways = set()
    for node in ast.walk(statement):
        match node:
            case ast.FunctionDef() | ast.ClassDef() if node.name == name:
                ways.add("definition")
            case ast.alias() if (node.asname or node.name) in (name, "*"):
                ways.add("import")
            case ast.Assign() if any(_names(target, name) for target in node.targets):
                ways.add("definition")
            case ast.AnnAssign() | ast.NamedExpr() if _names(node.target, name):
                ways.add("definition")
            case ast.For() if _names(node.target, name):
                ways.add("loop")
    return ways


def _names(target: ast.expr, name: str) -> bool:
    return any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(target))


def _mentioned(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _mentioned(constant)


def _wrapped(value: Any) -> list[Any]:
    """What a decorator or the student's own class holds. None of their code is run."""
    if isinstance(value, type):
        return list(vars(value).values()) if value.__module__ == "__main__" else []
    if not callable(value):
        return []
    return [type(value), inspect.getattr_static(value, "__wrapped__", None)]
