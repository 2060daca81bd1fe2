"""Follow results of SymPy's calculus that were computed outside a derivation's function.

Checking one's work with `diff` in a scratch cell is fine. Returning that result is not.
"""

import ast
import dis
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

from mlcourse.notebook_kit.calling.bans import CALCULUS, watching
from mlcourse.notebook_kit.calling.calls import CELL_PREFIX

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


class CalculusTracker:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.names: set[str] = set()

    def follow(self, statement: ast.stmt, run: Callable[[], Any]) -> Any:
        """Run a top-level statement, and mark the names that it binds by using calculus."""
        lines: set[int] = set()
        if isinstance(statement, ast.Import | ast.ImportFrom):
            result = run()
        else:
            with watching([CALCULUS], lambda ban: lines.add(_top_level_line()), once=False):
                result = run()
        for parts in _simple_statements(statement) if lines or self.names else ():
            bound, changed, read = _uses(parts)
            spans = (range(part.lineno, (part.end_lineno or 0) + 1) for part in parts)
            if any(lines.intersection(span) for span in spans) or read & self.names:
                self.names |= bound | changed
            elif not _has_body(statement) or isinstance(statement, _DEFINITIONS):
                self.names -= bound
        return result

    def reaches(self, name: str) -> bool:
        """Whether the function of this name, or a helper of it, reads a marked name."""
        seen: set[str] = set()
        pending = [name] if self.names else []
        while pending:
            seen.add(current := pending.pop())
            value = self.namespace.get(current)
            if inspect.isfunction(value) and value.__code__.co_filename.startswith(CELL_PREFIX):
                pending += set(_globals_read(value.__code__)) - seen
        return bool(seen & self.names)


def _top_level_line() -> int:
    for frame, line in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_filename.startswith(CELL_PREFIX) and frame.f_code.co_name == "<module>":
            return line
    return 0


def _has_body(node: ast.AST) -> bool:
    return hasattr(node, "body") or isinstance(node, ast.Match)


def _simple_statements(node: ast.AST) -> Iterator[list[Any]]:
    """Take a loop or block apart, since only some of its lines may use calculus."""
    if isinstance(node, _DEFINITIONS) or not _has_body(node):
        yield [node]
        return
    children = list(ast.iter_child_nodes(node))
    yield [child for child in children if isinstance(child, ast.expr)]
    for child in children:
        if isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case):
            yield from _simple_statements(child)


def _uses(parts: list[Any]) -> tuple[set[str], set[str], set[str]]:
    """The global names that are bound, changed in place, and read."""
    match parts:
        case [ast.FunctionDef(name=name)]:
            return {name}, set(), set()
        case [ast.Import(names=aliases) | ast.ImportFrom(names=aliases)]:
            return {alias.asname or alias.name for alias in aliases}, set(), set()
    bound, changed, read, local = set(), set(), set(), set()
    for node in (node for part in parts for node in ast.walk(part)):
        match node:
            case ast.comprehension():
                local |= {n.id for n in ast.walk(node.target) if isinstance(n, ast.Name)}
            case ast.ClassDef():
                bound.add(node.name)
            case ast.AugAssign(target=ast.Name(id=name)):
                read.add(name)
            case ast.Name(ctx=ast.Store()):
                bound.add(node.id)
            case ast.Name():
                read.add(node.id)
            case ast.Subscript(value=ast.Name(id=name), ctx=ast.Store()):
                changed.add(name)
            case ast.Attribute(value=ast.Name(id=name), attr="append" | "extend" | "update"):
                changed.add(name)
    return bound - local, changed, read


def _globals_read(code: CodeType) -> Iterator[str]:
    yield from (op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_read(constant)
