"""Run a few lines of code as a notebook would, and say what came of them."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from types import CodeType
from typing import Any, NamedTuple

from mlcourse.notebook_kit.calling.calls import Outcome, describe_error
from mlcourse.notebook_kit.values import as_data, snapshot
from mlcourse.notebook_kit.values.base import MAX_ITEMS

NOTEBOOK_WIDTH = 79


@dataclass(frozen=True)
class Snippet:
    """`inputs` binds the arguments, and `calls` uses the answer and ends in an expression."""

    inputs: str
    calls: str

    def __str__(self) -> str:
        return f"{self.inputs}\n{self.calls}".strip()

    def listed(self) -> "Snippet":
        """For an answer that is a generator, which would show nothing."""
        above, _, last = self.calls.rpartition("\n")
        return Snippet(self.inputs, f"{above}\nlist({last})".strip())


class Shown(NamedTuple):
    """Code to paste and what a kernel shows for it, and the same for a changed `argument`."""

    code: str
    text: str
    argument: str = ""
    argument_text: str = ""


@dataclass(frozen=True)
class Ran:
    """`value` is the result itself. `changed` holds the arguments that were, as they now are."""

    snippet: Snippet
    outcome: Outcome
    value: Any = None
    changed: Mapping[str, Any] = field(default_factory=dict)
    exception: BaseException | None = None

    def shown(self) -> Shown:
        if self.exception:
            return Shown(str(self.snippet), f"{self.outcome.error}: {self.outcome.message}")
        name = next(iter(self.changed), "")
        return Shown(str(self.snippet), printed(self.value), name, printed(self.changed.get(name)))


def printed(value: Any) -> str:
    """As a notebook shows it: each key of a long dict begins a line."""
    text = repr(value)
    if type(value) is not dict or (len(text) <= NOTEBOOK_WIDTH and "\n" not in text):
        return text
    entries = ",\n".join(f"{key!r}: {item!r}" for key, item in value.items())
    return "{" + entries.replace("\n", "\n ") + "}"


def run_snippet(
    snippet: Snippet, namespace: Mapping[str, Any], name: str, answer: Any, is_value: bool
) -> Ran:
    """The namespace is left as it was. A variable's `answer` is a function that gives a copy."""
    names = dict(namespace)
    try:
        names[name] = answer() if is_value else answer
        value_of(snippet.inputs, names)
        before = {key: snapshot(names[key]) for key in _assigned(snippet.inputs)}
        value = value_of(snippet.calls, names)
        if isinstance(value, Iterator):
            snippet, value = snippet.listed(), list(islice(value, MAX_ITEMS + 1))
        data = as_data(value)
    except (Exception, SystemExit) as error:
        return Ran(snippet, describe_error(error), exception=error)
    changed = {key: names[key] for key, was in before.items() if snapshot(names[key]) != was}
    return Ran(snippet, Outcome(data, bool(changed)), value, changed)


def inputs_of(snippet: Snippet, namespace: Mapping[str, Any]) -> dict[str, Any]:
    """Fresh copies, by name."""
    value_of(snippet.inputs, names := dict(namespace))
    return {name: names[name] for name in _assigned(snippet.inputs)}


def value_of(code: str, namespace: dict[str, Any]) -> Any:
    """Run the code, and give the value of its last line if that is an expression."""
    statements, last, _ = _compiled(code)
    exec(statements, namespace)
    return eval(last, namespace)


def _assigned(code: str) -> list[str]:
    return _compiled(code)[2]


@lru_cache(maxsize=1024)
def _compiled(code: str) -> tuple[CodeType, CodeType, list[str]]:
    tree = ast.parse(code)
    last = tree.body[-1] if tree.body else None
    expression = ast.parse("None", mode="eval")
    if isinstance(last, ast.Expr):
        expression.body, tree.body = last.value, tree.body[:-1]
    targets = [node.targets[0] for node in tree.body if isinstance(node, ast.Assign)]
    names = [target.id for target in targets if isinstance(target, ast.Name)]
    return compile(tree, "<check>", "exec"), compile(expression, "<check>", "eval"), names
