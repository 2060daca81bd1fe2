import math
from decimal import Decimal
from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng, call
from solutions import gradient_descent as solutions

count = Exercise(solutions.steps_to_tolerance)
count.example("six digits at kappa = 10", "steps_to_tolerance(10)")
count.example("one digit at kappa = 100", "steps_to_tolerance(100.0, shrink=0.1)")
count.example("a round bowl", "steps_to_tolerance(1.0)")
count.example("a very long valley", "steps_to_tolerance(7e11, 0.5)", tolerance=1e-5)


@count.judge
def rounded_up(got: Array, expected: int, *args: float, **kwargs: float) -> bool:
    """Large counts are drawn midway between whole numbers, where this is the stated tolerance."""
    return bool(got == np.round(got) and abs(got - expected) <= round(1e-9 * expected))


@count.case(points=5.8)
def moderate_valleys(rng: Rng) -> Calls:
    """Condition numbers up to 10,000, with the default factor and with others."""
    for kappa in np.geomspace(2, 5000, 12) * rng.uniform(1, 2, 12):
        yield float(kappa)
        yield call(int(kappa), shrink=float(10 ** rng.uniform(-12, -1)))
    for shrink in (1e-15, 0.99):
        yield rng.uniform(300, 900), shrink
    # Just either side of a whole count, where rounding up cannot hide an approximation.
    for kappa in np.array([12, 120, 1200]) * rng.uniform(1, 2, 3):
        for nudge in (-1e-8, 1e-8):
            yield float(kappa), float(((kappa - 1) / (kappa + 1)) ** (int(kappa) * (1 + nudge)))


@count.corner(points=1.1)
def round_bowls(rng: Rng) -> Calls:
    """Bowls that are exactly or nearly round, where a few steps are enough."""
    yield from (1, 1.0, (1.0, 1e-15), 1 + 1e-9, (1 + 1e-4, 1e-15))
    yield rng.uniform(1.1, 1.5), 0.9
    yield rng.uniform(1.01, 1.1)
    for excess in (1e-6, 1e-13):
        yield 1 + excess * rng.uniform(1, 2), 1e-15


@count.corner(points=1.6)
def long_valleys(rng: Rng) -> Calls:
    """Condition numbers up to 1e12, where the factor is within a whisker of 1."""
    for kappa in np.geomspace(1e4, 5e11, 16) * rng.uniform(1, 2, 16):
        per_step = math.log1p(-2 / (kappa + 1))
        steps = math.floor(math.log(10 ** rng.uniform(-15, -1)) / per_step) - 0.5
        yield float(kappa), math.exp(steps * per_step)


@count.stated(points=0.5, values={"03.units_iterations": lambda steps: steps})
def stated_count() -> tuple[float, float]:
    """The reading's count for six digits at a condition number of 1e12."""
    return 1e12, 1e-6


@count.mistake
def rounded_down(kappa: float, shrink: float = 1e-6) -> int:
    """You stop just short. After your count of steps, is the error small enough yet?"""
    return 1 if kappa == 1 else int(math.log(shrink) / math.log1p(-2 / (kappa + 1)))


@count.mistake(above=[1, 10, 100, 1000])
def rule_of_thumb(kappa: float, shrink: float = 1e-6, above: float = 1) -> int:
    """That is the approximation for large $\\kappa$. The contract asks for the exact count."""
    if kappa <= above:
        return 1 if kappa == 1 else math.ceil(math.log(shrink) / math.log1p(-2 / (kappa + 1)))
    return math.ceil(-kappa / 2 * math.log(shrink))


@count.mistake
def factor_rounded_first(kappa: float, shrink: float = 1e-6) -> int:
    """So close to 1, storing $\\rho$ loses most digits of $1 - \\rho$. See `np.log1p`."""
    return 1 if kappa == 1 else math.ceil(math.log(shrink) / math.log((kappa - 1) / (kappa + 1)))


@count.mistake
def no_steps_for_a_round_bowl(kappa: float, shrink: float = 1e-6) -> Any:
    """At $\\kappa = 1$ you return 0, but even a round bowl takes some work."""
    return np.ceil(np.log(shrink) / np.log1p(-2 / (kappa + 1)))


@count.mistake(margin=[1e-5, 1e-9])
def close_to_one_as_one(kappa: float, shrink: float = 1e-6, margin: float = 1e-5) -> int:
    """You treat a nearly round bowl as round. Only at $\\kappa = 1$ is the factor exactly 0."""
    return 1 if kappa < 1 + margin else math.ceil(math.log(shrink) / math.log1p(-2 / (kappa + 1)))


@count.also_right
def by_hyperbolic_tangent(kappa: float, shrink: float = 1e-6) -> Any:
    return max(1.0, np.ceil(-np.log(shrink) / (2 * np.arctanh(1 / kappa))))


@count.also_right
def by_binary_search(kappa: float, shrink: float = 1e-6) -> int:
    rho = (Decimal(kappa) - 1) / (Decimal(kappa) + 1)
    low, high = 0, 1
    while rho**high > shrink:
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if rho**middle > shrink else (low, middle)
    return high
