"""Try a student's functions with one small edit at a time, inside their own process."""

import ast
import inspect
import linecache
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import CodeType
from typing import Any, NamedTuple

from mlcourse.course.time_limit import OutOfTime, time_limit
from mlcourse.notebook_kit.calling.calls import CELL_PREFIX, Outcome
from mlcourse.notebook_kit.calling.definitions import reached_from
from mlcourse.sandbox.runner.edits import Bug, Edit, edits_of

MOST_EDITS, MOST_FUNCTIONS, MOST_NODES = 3000, 6, 1500
# An edit may make a loop endless. Counting turns, unlike a clock, gives the same hint every time.
SPARE_TURNS, COUNTLESS, SECONDS = 300, 10**9, 0.5
_TURN = "__turn__"
_WHILE = re.compile(r"^( *)while (.*):$", re.MULTILINE)


class _Editable(NamedTuple):
    """A student's function. `statement` is its own definition, or that of its class."""

    function: Any
    cell: int
    statement: ast.stmt


class Editor:
    """Tries edits on the functions that an answer reaches in `cells`, which the student wrote."""

    def __init__(self, answer: Any, namespace: dict[str, Any], cells: Collection[int]) -> None:
        self._namespace, self._turns_left = namespace, 0
        files = {f"{CELL_PREFIX}{cell}>": cell for cell in cells}
        functions = filter(inspect.isfunction, reached_from(answer, namespace))
        own = [function for function in functions if function.__code__.co_filename in files]
        edits: list[tuple[_Editable, Edit]] = []
        for function in own[:MOST_FUNCTIONS]:
            for statement, node in _definition(function.__code__):
                editable = _Editable(function, files[function.__code__.co_filename], statement)
                edits += [(editable, edit) for edit in edits_of(node)]
        # An added operation can make up for a bug anywhere, so those come last.
        rank = {bug: place for place, bug in enumerate(Bug)}
        edits.sort(key=lambda pair: (pair[1].adds, rank[pair[1].bug]))
        self._edits = edits[:MOST_EDITS]

    def tried(
        self, numbers: Collection[int], ask: Callable[[], list[Outcome]]
    ) -> Iterator[list[Any]]:
        """For each of these edits under which nothing raises: where and what it is, and results."""
        chosen = [(n, *pair) for n, pair in enumerate(self._edits) if n in numbers]
        if not chosen:
            return
        self._namespace[_TURN], self._turns_left = self._turn, COUNTLESS
        with ExitStack() as counting:
            for editable in {editable for _, editable, _ in chosen}:
                counting.enter_context(_recompiled(editable))
            ask()
        most = SPARE_TURNS + 5 * (COUNTLESS - self._turns_left)
        for number, editable, edit in chosen:
            self._turns_left, outcomes = most, []
            with (
                suppress(Exception, OutOfTime),
                edit.applied(),
                _recompiled(editable),
                time_limit(SECONDS),
            ):
                outcomes = ask()
            if outcomes and not any(outcome.error for outcome in outcomes):
                yield [number, editable.cell, edit.line, edit.bug.name, edit.adds, outcomes]

    def _turn(self) -> bool:
        self._turns_left -= 1
        if self._turns_left < 0:
            raise OutOfTime
        return True


def _definition(code: CodeType) -> Iterator[tuple[ast.stmt, ast.FunctionDef]]:
    """A function's syntax tree, unless it is a lambda, is inside another or is very long."""
    lines = [re.sub(r"^[%!]", "#", line) for line in linecache.getlines(code.co_filename)]
    try:
        statements = ast.parse("".join(lines)).body
    except SyntaxError:
        return
    for statement in statements:
        for node in statement.body if isinstance(statement, ast.ClassDef) else [statement]:
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                first = min([node.lineno, *(one.lineno for one in node.decorator_list)])
                if first == code.co_firstlineno and len(list(ast.walk(node))) <= MOST_NODES:
                    yield statement, node


@contextmanager
def _recompiled(editable: _Editable) -> Iterator[None]:
    """The function keeps its identity, so whatever calls it runs the new code."""
    function, before = editable.function, editable.function.__code__
    text = _WHILE.sub(rf"\1while {_TURN}() and (\2):", ast.unparse(editable.statement))
    codes = [compile(text, before.co_filename, "exec")]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    function.__code__ = next(code for code in codes if code.co_qualname == before.co_qualname)
    try:
        yield
    finally:
        function.__code__ = before
