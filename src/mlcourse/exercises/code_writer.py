"""Write arguments as code, the course's functions included."""

import ast
import functools
import linecache
import sys
from collections.abc import Collection, Container
from types import FunctionType, MethodType, ModuleType
from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.exercises import sources
from mlcourse.exercises.course_code import as_spelt, is_course_module
from mlcourse.exercises.packing import changed_settings, pack
from mlcourse.notebook_kit.values import Unwritable, Writer
from mlcourse.notebook_kit.values.writing import enclosed, prefixed


class CodeWriter(Writer):
    """Writes values as code. A function of solutions/ that is `at_hand` goes by its name.

    `given` holds those. Without `at_hand`, the notebook is taken to have them all.
    """

    def __init__(self, secrets: Collection[object], at_hand: Container[str] | None = None) -> None:
        super().__init__()
        self.secrets, self.at_hand = secrets, at_hand
        self.given: dict[str, Any] = {}
        self._bound: dict[str, Any] = {}

    def code(self, *lines: str) -> str:
        """These lines, below all that they need."""
        imports = sorted(line for line in self.above if line.startswith(("import ", "from ")))
        others = [line for line in self.above if line not in imports]
        return "\n".join([*sorted(imports, key=lambda line: line[0] == "f"), *others, *lines])

    def assignment(self, name: str, value: Any) -> str:
        """The line that binds the name to the value, or nothing if it stands for that already."""
        text = self(value)
        if self._bound.setdefault(name, value) is not value:
            raise Unwritable(f"two things called {name}")
        return prefixed(f"{name} = ", text) if text != name else ""

    def routine(self, value: Any) -> str:
        if isinstance(value, functools.partial):
            self.need("from functools import partial")
            return self._call("partial", [value.func, *value.args], value.keywords)
        if isinstance(value, MethodType):
            return f"{self(value.__self__)}.{value.__name__}"
        if hasattr(value, "get_params") and not isinstance(value, type):
            return self._call(self(type(value)), [], changed_settings(value))
        module, name = getattr(value, "__module__", ""), getattr(value, "__name__", "")
        if not is_course_module(module):
            return self._imported(value, module or "numpy", name)
        if not isinstance(value, FunctionType | type):
            raise Unwritable(type(value).__name__)
        is_given = as_spelt(module).startswith("solutions.") and value.__qualname__ == name
        if (
            is_given
            and value not in self.secrets
            and (self.at_hand is None or name in self.at_hand)
        ):
            self.given[name] = value
            return name
        return self._defined(value)

    def _call(self, function: str, args: list[Any], kwargs: dict[str, Any]) -> str:
        keywords = [prefixed(f"{key}=", self(value)) for key, value in kwargs.items()]
        return enclosed(f"{function}(", [*map(self, args), *keywords], ")")

    def _imported(self, value: Any, module: str, name: str) -> str:
        parts = module.split(".")
        homes = [".".join(parts[:n]) for n in range(1, len(parts) + 1)]
        for home in (*homes, "numpy", "scipy.special"):
            if name and getattr(sys.modules.get(home), name, None) is value:
                if home == "numpy":
                    return self.name(f"np.{name}")
                if home != "builtins":
                    self.need(f"from {home} import {name}")
                return name
        raise Unwritable(type(value).__name__)

    def _defined(self, function: Any) -> str:
        """A lambda's own text, or the name of a definition that is put above."""
        name = function.__name__
        if self._bound.get(name) is function:
            return name
        try:
            pack(function, self.secrets)
            node: Any = _lambda(function) if name == "<lambda>" else sources.definition_of(function)
        except (CourseError, OSError) as error:
            raise Unwritable(name) from error
        known = dict(sources.globals_of(function))
        if isinstance(function, FunctionType):
            cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
            known |= {key: cell.cell_contents for key, cell in cells}
            defaults = [self(value) for value in function.__defaults__ or ()]
            node.args.defaults = [ast.parse(text, mode="eval").body for text in defaults]
        if name != "<lambda>":
            if self._bound.setdefault(name, function) is not function:
                raise Unwritable(f"two things called {name}")
            node.body = node.body[bool(ast.get_docstring(node)) :] or node.body
        for used in sorted(sources.global_names(node) & set(known) - {name}):
            self._supply(used, known[used])
        if name == "<lambda>":
            return ast.unparse(node)
        self.need(ast.unparse(node))
        return name

    def _supply(self, name: str, value: Any) -> None:
        if isinstance(value, ModuleType):
            module = value.__name__
            self.need(f"import {module}" if name == module else f"import {module} as {name}")
        elif line := self.assignment(name, value):
            self.need(line)


def _lambda(function: FunctionType) -> ast.Lambda:
    """Find a lambda's syntax tree: the innermost one on its line that holds all of its code."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    tree = ast.parse("".join(linecache.getlines(code.co_filename)))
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
    if not found:
        raise Unwritable("lambda")
    return found[-1]
