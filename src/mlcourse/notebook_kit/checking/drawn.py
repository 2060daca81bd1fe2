"""The public checks that are drawn from an exercise's hidden cases, as a notebook carries them."""

import base64
import json
import re
import zlib
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.calling.snippets import Shown, Snippet, inputs_of, printed, value_of
from mlcourse.notebook_kit.checking.evidence import Seen
from mlcourse.notebook_kit.checking.likeness import Sketch, Sketches
from mlcourse.notebook_kit.checking.rule import Arguments, Comparison, Rule
from mlcourse.notebook_kit.checking.traits import sizes_of, traits_of
from mlcourse.notebook_kit.faults import FailingExample, Fault
from mlcourse.notebook_kit.values import as_data

_NEGATIVE_ZERO = re.compile(r"(?<![\w.])-0\.0*(?:e\+00)?(?![\w.])")


@dataclass(frozen=True)
class DrawnCheck:
    """`expected` is code. Without it, the snippet only has to run."""

    label: str
    snippet: Snippet
    expected: str
    ordinary: bool = True

    def wanted(self) -> Any:
        return value_of(self.expected, {})

    def compare(self, outcome: Outcome, rule: Rule, name: str, given: dict[str, Any]) -> Comparison:
        """`name` is the answer's, and `given` holds the notebook's functions."""
        if outcome.error:
            return Comparison(Fault.ERROR, None)
        found = Comparison(None, None)
        if self.expected:
            arguments = self.arguments(name, given) if rule.accepts else ((), {})
            found = rule.compare(outcome.value, as_data(self.wanted()), arguments)
        return found._replace(fault=Fault.CHANGED) if outcome.changed and not found.fault else found

    def seen(self, outcome: Outcome, rule: Rule, name: str, given: dict[str, Any]) -> Seen:
        found, expected = self.compare(outcome, rule, name, given), as_data(self.wanted())
        inputs = inputs_of(self.snippet, given)
        passes = rule.accepts and partial(
            rule.passes, expected=expected, arguments=self.arguments(name, given)
        )
        about = self.ordinary, sizes_of(inputs), traits_of(inputs), passes, rule.atol, rule.rtol
        return Seen(found.fault, found.got, expected, outcome.error, outcome.message, *about)

    def example(
        self, found: Comparison, shown: Shown, rule: Rule, given: dict[str, Any], result: Any = None
    ) -> FailingExample:
        """`result` is the answer's, as data that is not conformed."""
        if found.fault == Fault.CHANGED:
            before = printed(inputs_of(self.snippet, given).get(shown.argument))
            code = f"{shown.code}\n{shown.argument}"
            return FailingExample(found.fault, "", code, shown.argument_text, before)
        wanted = _in_order_of(result, self.wanted())
        problem = rule.explain(found, as_data(wanted))[:300]
        expected = _NEGATIVE_ZERO.sub(_as_zero, printed(wanted)) if self.expected else "no error"
        return FailingExample(str(found.fault), problem, shown.code, shown.text, expected)

    def arguments(self, name: str, namespace: dict[str, Any]) -> Arguments:
        """Those of its one call. A script of several lines has none."""
        if "\n" in self.snippet.calls:
            return (), {}
        inputs = inputs_of(self.snippet, namespace)
        return value_of(self.snippet.calls, {**namespace, **inputs, name: lambda *a, **k: (a, k)})


@dataclass
class Drawn:
    """`options` are those of its Rule, where `accepts` is code. `digest` is of the declaration.

    A derivation has `steps`, each with its values at the `points`, in place of `checks`.
    Grading calls the answer `calls` times, and allows `seconds` of CPU time for them all.
    It has the usual libraries, and these further `modules`.
    """

    options: dict[str, Any] = field(default_factory=dict)
    banned: list[str] = field(default_factory=list)
    checks: list[DrawnCheck] = field(default_factory=list)
    points: dict[str, list[float]] = field(default_factory=dict)
    steps: dict[str, Any] = field(default_factory=dict)
    mistakes: list[tuple[str, Sketches]] = field(default_factory=list)
    digest: str = ""
    calls: int = 0
    seconds: float = 0
    modules: list[str] = field(default_factory=list)

    def rule(self) -> Rule:
        accepts = value_of(self.options.get("accepts", ""), {})
        return Rule(**{"rtol": 0, "atol": 0, **self.options, "accepts": accepts})

    def packed(self) -> str:
        return packed(asdict(self))

    @classmethod
    def unpacked(cls, text: str) -> "Drawn":
        drawn = cls(**(data := unpacked(text)))
        drawn.checks = [
            DrawnCheck(**{**one, "snippet": Snippet(**one["snippet"])}) for one in data["checks"]
        ]
        drawn.mistakes = [
            (hint, {int(place): one and Sketch(*one) for place, one in sketches.items()})
            for hint, sketches in data["mistakes"]
        ]
        return drawn


def packed(data: Any) -> str:
    return base64.b64encode(zlib.compress(json.dumps(data).encode(), 9)).decode()


def unpacked(text: str) -> Any:
    return json.loads(zlib.decompress(base64.b64decode(text)))


def _in_order_of(result: Any, wanted: Any) -> Any:
    """The expected value, with the keys of each dict in the order that the result has them."""
    if type(wanted) in (list, tuple) and isinstance(result, list) and len(result) == len(wanted):
        return type(wanted)(map(_in_order_of, result, wanted))
    if type(wanted) is not dict or not isinstance(result, dict):
        return wanted
    keys = dict(zip(as_data(dict.fromkeys(wanted)), wanted, strict=True))
    shared = [name for name in result if name in keys]
    ordered = {keys[name]: _in_order_of(result[name], wanted[keys[name]]) for name in shared}
    return ordered | {key: item for key, item in wanted.items() if key not in ordered}


def _as_zero(found: re.Match[str]) -> str:
    """In an array, a space takes the place of the sign, so that the columns stay in line."""
    return found[0].replace("-", "" if found[0] == "-0.0" else " ")
