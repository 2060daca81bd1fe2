"""Tell whether a wrong step of a derivation follows rightly from a student's own earlier steps.

A rule is applied to stand-ins for the steps, and then evaluated with the student's formulas in
their place. So nothing of theirs reaches SymPy.
"""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mlcourse.exercises.base import Function
from mlcourse.exercises.trials import Question, Verdict
from mlcourse.notebook_kit.checking.formulas import evaluate
from mlcourse.notebook_kit.checking.steps import Points
from mlcourse.notebook_kit.faults import Fault, Unusable
from mlcourse.notebook_kit.values import Formula, as_data
from mlcourse.notebook_kit.values.base import walk

NUDGE, TOLERANCE = 1e-5, 1e-6


@dataclass(frozen=True)
class Link:
    """Two sides that are equal where `step` follows from the steps that it `uses`."""

    step: str
    uses: tuple[str, ...]
    sides: tuple[Any, Any]
    symbols: tuple[str, ...]
    is_equation: bool

    def holds(self, steps: Mapping[str, Any], points: Points) -> bool:
        """Whether the sides agree for these `steps`, which are data shaped like the reference's."""
        known: dict[str, Any] = dict(points)
        for name in (self.step, *self.uses):
            for (row, column), entry in _entries(steps[name]).items():
                known[f"{name} {row} {column}"] = partial(self._value, entry)
        try:
            left, right = (evaluate(side, known) for side in self.sides)
            used = [evaluate(steps[name], points) for name in self.uses]
        except Unusable:
            return False
        # In an equation both sides may be zero, so the steps that it is made of give the scale.
        scale = max(np.median(np.abs(one)) for one in used) if self.is_equation else 1e-3
        with np.errstate(all="ignore"):
            gap = np.abs(left.reshape(len(left), -1) - right.reshape(len(left), -1))
            room = TOLERANCE * (np.abs(left).reshape(gap.shape) + scale)
            return bool((np.isfinite(gap) & (gap <= room)).all())

    def _value(self, entry: Any, *values: Any) -> np.ndarray:
        return evaluate(entry, dict(zip(self.symbols, np.broadcast_arrays(*values), strict=True)))


def link_for(
    step: str, rule: Function, arguments: Mapping[str, Any], reference: Mapping[str, Any]
) -> Link:
    """Turn a rule into a Link. `arguments` holds the symbols, and `reference` its own steps."""
    import sympy

    scalars = [s for one in arguments.values() for s in (one if one.is_Matrix else [one])]

    def stand_in(name: str) -> Any:
        def entry(row: int, column: int) -> Any:
            return sympy.Function(f"{name} {row} {column}")(*scalars)

        shape = getattr(reference[name], "shape", (1, 1))
        return entry(0, 0) if shape == (1, 1) else sympy.ImmutableMatrix(*shape, entry)

    def by_differences(slope: Any) -> Any:
        found = slope.expr
        for symbol in slope.variables:
            ahead, behind = (found.subs(symbol, symbol + h) for h in (NUDGE, -NUDGE))
            found = (ahead - behind) / (2 * NUDGE)
        return found

    names = list(inspect.signature(rule).parameters)
    result = rule(*(stand_in(name) if name in reference else arguments[name] for name in names))
    is_equation = isinstance(result, sympy.Equality)
    sides = result.args if is_equation else (stand_in(step), sympy.sympify(result))
    left, right = (
        as_data(side.replace(lambda e: e.is_Derivative, by_differences).doit()) for side in sides
    )
    uses = tuple(name for name in names if name in reference and name != step)
    return Link(step, uses, (left, right), tuple(map(str, scalars)), is_equation)


def carried_errors(
    step: str,
    found: Mapping[str, tuple[Question, Verdict]],
    links: Sequence[Link],
    reference: Mapping[str, Any],
) -> list[str]:
    """The earlier wrong steps from which this wrong one follows, if it does."""
    question, verdict = found[step]
    if verdict.fault != Fault.VALUE:
        return []
    steps = dict(zip(reference, verdict.outcome.value, strict=True))

    def may_be_carried(name: str) -> bool:
        asked, judged = found[name]
        if judged.fault != Fault.VALUE:
            return not judged.fault
        return _is_an_attempt(steps[name], reference[name], judged.got, asked.expected)

    for link in (link for link in links if link.step == step and set(link.uses) <= set(found)):
        wrong = [name for name in link.uses if found[name][1].fault]
        is_fair = wrong and all(map(may_be_carried, (step, *link.uses)))
        if is_fair and link.holds(steps, question.trial.shown or {}):
            return wrong
    return []


def _is_an_attempt(step: Any, reference: Any, values: np.ndarray, expected: np.ndarray) -> bool:
    """Anything follows from 0, or from a lone symbol. An attempt keeps more of the step."""
    if not np.isfinite(values).all() or not values.any():
        return False
    varies, should = (not np.allclose(one, one[0], 1e-9, 0) for one in (values, expected))
    return varies >= should and 2 * len(_symbols_in(step)) >= len(_symbols_in(reference))


def _symbols_in(data: Any) -> set[str]:
    formulas = (part for part in walk(data) if isinstance(part, Formula))
    return {name for formula in formulas for head, name in formula.tokens if head == "$"}


def _entries(step: Any) -> dict[tuple[int, int], Any]:
    step = step.tolist() if isinstance(step, np.ndarray) else step
    rows: Sequence[Any] = step if isinstance(step, list) else [step]
    return {
        (i, j): entry
        for i, row in enumerate(rows)
        for j, entry in enumerate(row if isinstance(row, list) else [row])
    }
