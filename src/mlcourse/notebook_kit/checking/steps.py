"""The steps of a derivation: their values, and what to say of the first wrong one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlcourse.notebook_kit.checking.evidence import Seen
from mlcourse.notebook_kit.checking.formulas import evaluate
from mlcourse.notebook_kit.checking.likeness import Sketches, resembled
from mlcourse.notebook_kit.checking.relations import relation_in
from mlcourse.notebook_kit.checking.rule import Rule
from mlcourse.notebook_kit.faults import Fault, Unusable
from mlcourse.notebook_kit.values import Foreign, near

Points = Mapping[str, np.ndarray]
RTOL, ATOL = 1e-7, 1e-10


def step_value(steps: Any, names: Sequence[str], index: int, points: Points) -> np.ndarray:
    """`steps` is the answer's result, as data. The first axis runs over the points."""
    if not isinstance(steps, list) or len(steps) != len(names):
        raise Unusable(Fault.SHAPE, f"return the steps {', '.join(names)}, in that order")
    if (step := steps[index]) is None:
        raise Unusable(Fault.BLANK, "it is not written yet")
    if isinstance(step, str):
        raise Unusable(Fault.TYPE, "it is text; write the expression without quotes")
    if isinstance(step, Foreign) and step.type_name == "Equality":
        raise Unusable(Fault.TYPE, "it is an equation; give only the side that the step equals")
    return evaluate(step, points)


def seen_steps(steps: Any, expected: Mapping[str, np.ndarray], points: Points) -> list[Seen]:
    """The `message` of each says what makes the step unusable, if anything does."""
    seen = []
    for index, wanted in enumerate(expected.values()):
        try:
            value = step_value(steps, list(expected), index, points)
            fault, got, detail = Rule(RTOL, ATOL).compare(value, wanted)
            if fault == Fault.SHAPE:
                detail = f"its shape is {value.shape[1:]}, not {wanted.shape[1:]}"
        except Unusable as problem:
            fault, got, detail = problem.fault, None, problem.detail
        seen.append(Seen(fault, got, wanted, message=detail, atol=ATOL, rtol=RTOL))
    return seen


def first_wrong(seen: Sequence[Seen]) -> int | None:
    """Among the steps that were attempted."""
    wrong = (n for n, one in enumerate(seen) if one.is_wrong and one.fault != Fault.BLANK)
    return next(wrong, None)


def step_hint(
    names: Sequence[str],
    seen: Sequence[Seen],
    points: Sequence[Points],
    known: Sequence[tuple[str, Sketches]],
    matched: str = "",
) -> str:
    """`known` holds each mistake's hint, and `matched` that of one that fits every step."""
    first = first_wrong(seen)
    if first is None or all(one.error for one in seen):
        return matched
    step = seen[first]
    # What comes after the first wrong step may be anything.
    starting_here = [
        (hint, {0: found[first]}) for hint, found in known if min(found, default=-1) == first
    ]
    cause = matched or resembled([step], starting_here) or _relation(step, points[first])
    if step.fault not in (Fault.VALUE, Fault.NAN) and not cause:
        cause = "It must be an expression in the given symbols, with the required shape."
    return f"The first wrong step is `{names[first]}`. {cause}".strip()


def _relation(step: Seen, points: Points) -> str:
    if (
        not isinstance(step.got, np.ndarray)
        or step.fault not in (Fault.VALUE, Fault.NAN, Fault.SHAPE)
        or step.got.shape[:1] != step.expected.shape[:1]
    ):
        return ""
    at_each_point = [
        replace(
            step,
            got=np.asarray(got),
            expected=np.asarray(expected),
            sizes={name: values[n] for name, values in points.items()},
        )
        for n, (got, expected) in enumerate(zip(step.got[:12], step.expected, strict=False))
    ]
    if found := relation_in(at_each_point, "it"):
        return found
    if near(step.got, -step.expected):
        return "It has the right size and the opposite sign."
    return (
        _one_term(step.got - step.expected, points)
        if step.got.ndim == step.expected.ndim == 1
        else ""
    )


def _one_term(gap: np.ndarray, points: Points) -> str:
    """Where the gap is a product of powers of symbols, its logarithm is linear in theirs."""
    with np.errstate(all="ignore"):
        logs = np.log(np.abs([gap, np.full(len(gap), math.e), *points.values()])).T
    if not np.isfinite(logs).all() or len(gap) < logs.shape[1] + 3:
        return ""
    powers, _, rank, _ = np.linalg.lstsq(logs[:, 1:], logs[:, 0], rcond=None)
    if rank < len(powers) or not np.allclose(logs[:, 1:] @ powers, logs[:, 0], 0, 1e-6):
        return ""
    held = [f"`{name}`" for name, power in zip(points, powers[1:], strict=True) if abs(power) > 0.1]
    term = f"in {' and '.join(held)}" if held else "that is a constant"
    return f"It differs from the right one by a single term {term}. Check signs and constants."
