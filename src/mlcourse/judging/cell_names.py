"""What a cell does with the notebook's global names, read from its code alone."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from mlcourse.course.code_names import names_bound, names_read
from mlcourse.sandbox.runner.newer_python import readable_here
from mlcourse.sandbox.runner.statements import only_shows

# A longer cell is taken to read every word in it.
MAX_PARSED = 20_000
# Read by code that can reach any name, and bound by `from ... import *`.
ANY_NAME = "*"
_BY_COMPUTED_NAME = {"globals", "vars", "eval", "exec"}
_TIMING_MAGIC = re.compile(r"(?m)^([ \t]*)%(?:time|timeit|prun)[ \t]+(?:-\w+[ \t]*\d*[ \t]+)*")
_OTHER_MAGIC = re.compile(r"(?m)^([ \t]*)[%!](?!=)")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


@dataclass
class CellNames:
    """A cell's names. `reads` come from other cells, and `reads_later` when its functions run.

    `binds` are bound whenever it runs to its end. `may_change` are bound on some paths only, or
    have a part set or a method called. `imports` are among the one or the other.
    """

    reads: set[str] = field(default_factory=set)
    reads_later: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    may_change: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    # The number of the step that first reads or binds each name.
    first_step: dict[str, int] = field(default_factory=dict)

    def reads_before(self, name: str) -> set[str]:
        """Those of `reads` that the cell needs in order to get as far as this name."""
        return {read for read in self.reads if self.first_step[read] <= self.first_step[name]}


@lru_cache(maxsize=1024)
def cell_names(source: str, shows: bool | None = None) -> CellNames:
    """Its names. With `shows`, only in statements that are, or are not, the course's figures."""
    statements = _statements(source)
    if statements is not None:
        chosen = [one for one in statements if shows in (None, only_shows(one))]
        try:
            return _names_in(chosen)
        except RecursionError:
            pass
    words = set() if shows else set(re.findall(r"[^\W\d]\w*", source))
    return CellNames(reads=words, reads_later=words, may_change=words)


def _statements(source: str) -> list[ast.stmt] | None:
    if len(source) > MAX_PARSED:
        return None
    for attempt in (str, lambda text: readable_here(_without_magics(text))):
        try:
            return ast.parse(attempt(source)).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


def _without_magics(source: str) -> str:
    return _OTHER_MAGIC.sub(r"\1pass  # ", _TIMING_MAGIC.sub(r"\1", source))


def _names_in(statements: Iterable[ast.stmt]) -> CellNames:
    names = CellNames()
    for number, (step, is_certain) in enumerate(_in_order(statements)):
        code = ast.unparse(step)
        read, bound = names_read(code), names_bound(code)
        for node in ast.walk(step):
            _add_uses(node, names, read, bound)
        if read & _BY_COMPUTED_NAME:
            read.add(ANY_NAME)
        if any(isinstance(node, _SCOPES) for node in ast.walk(step)):
            names.reads_later |= read
        names.reads |= read - names.binds
        (names.binds if is_certain else names.may_change).update(bound)
        for name in read | bound:
            names.first_step.setdefault(name, number)
    return names


def _in_order(statements: Iterable[ast.stmt]) -> Iterator[tuple[ast.stmt, bool]]:
    """Each step, and whether it always binds what it can. A loop is taken to run."""
    for statement in statements:
        match statement:
            case ast.With(items=items, body=body):
                yield ast.copy_location(ast.With(items, [ast.Pass()]), statement), True
                yield from _in_order(body)
            case ast.For(target=target, iter=source, body=body, orelse=orelse):
                yield ast.copy_location(ast.For(target, source, [ast.Pass()], []), statement), True
                yield from _in_order([*body, *orelse])
            case ast.If() | ast.While() | ast.Try() | ast.Match():
                yield statement, False
            case _:
                yield statement, True


def _add_uses(node: ast.AST, names: CellNames, read: set[str], bound: set[str]) -> None:
    """Those that the table of symbols does not tell."""
    match node:
        case ast.AugAssign(target=ast.Name(id=name)) if name in bound:
            read.add(name)
        case ast.alias(name="*"):
            names.may_change.add(ANY_NAME)
        case ast.alias(name=module, asname=alias):
            names.imports.add(name := alias or module.partition(".")[0])
            if not alias and "." in module:
                read.add(name)  # It adds to what earlier imports of the package gave.
        case ast.Constant(str(text)) if "@" in text:
            read.update(re.findall(r"@(\w+)", text))  # As in a table's `query`.
        case (
            ast.Call(func=ast.Attribute(value=owner))
            | ast.Attribute(value=owner, ctx=ast.Store() | ast.Del())
            | ast.Subscript(value=owner, ctx=ast.Store() | ast.Del())
        ):
            while isinstance(owner, ast.Attribute | ast.Subscript):
                owner = owner.value
            if isinstance(owner, ast.Name) and owner.id in read:
                names.may_change.add(owner.id)
