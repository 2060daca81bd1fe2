import math
from decimal import Decimal
from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import gradient_descent as solutions

count = Exercise(solutions.steps_to_tolerance)
count.example("six digits at kappa = 10", "steps_to_tolerance(10)")
count.example("one digit at kappa = 100", "steps_to_tolerance(100.0, shrink=0.1)")
count.example("kappa = 1", "steps_to_tolerance(1.0)")
count.example("a very large kappa", "steps_to_tolerance(7e11, 0.5)", tolerance=1e-5)


@count.judge
def rounded_up(got: Array, expected: int, *args: float, **kwargs: float) -> bool:
    """Large counts are drawn midway between whole numbers, where this is the stated tolerance."""
    return bool(got == np.round(got) and abs(got - expected) <= round(1e-9 * expected))


@count.case(points=5.8)
def moderate_valleys(rng: Rng) -> Calls:
    """Condition numbers up to 10,000, with the default `shrink` and with other values."""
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
    """Condition numbers equal or close to 1, where a few steps are enough."""
    yield from (1, 1.0, (1.0, 1e-15), 1 + 1e-9, (1 + 1e-4, 1e-15))
    yield rng.uniform(1.1, 1.5), 0.9
    yield rng.uniform(1.01, 1.1)
    for excess in (1e-6, 1e-13):
        yield 1 + excess * rng.uniform(1, 2), 1e-15


@count.corner(points=1.6)
def long_valleys(rng: Rng) -> Calls:
    """Condition numbers up to 1e12, where the error factor is extremely close to 1."""
    for kappa in np.geomspace(1e4, 5e11, 16) * rng.uniform(1, 2, 16):
        per_step = math.log1p(-2 / (kappa + 1))
        steps = math.floor(math.log(10 ** rng.uniform(-15, -1)) / per_step) - 0.5
        yield float(kappa), math.exp(steps * per_step)


@count.stated(points=0.5, values={"03.units_iterations": lambda steps: steps})
def stated_count() -> tuple[float, float]:
    """The course reading's count for six digits at a condition number of 1e12."""
    return 1e12, 1e-6


@count.mistake
def rounded_down(kappa: float, shrink: float = 1e-6) -> int:
    """You round down. After your number of steps, the error is not yet small enough."""
    return 1 if kappa == 1 else int(math.log(shrink) / math.log1p(-2 / (kappa + 1)))


@count.mistake(above=[1, 10, 100, 1000])
def rule_of_thumb(kappa: float, shrink: float = 1e-6, above: float = 1) -> int:
    """That is the approximation for large $\\kappa$. The docstring asks for the exact count."""
    if kappa <= above:
        return 1 if kappa == 1 else math.ceil(math.log(shrink) / math.log1p(-2 / (kappa + 1)))
    return math.ceil(-kappa / 2 * math.log(shrink))


@count.mistake
def factor_rounded_first(kappa: float, shrink: float = 1e-6) -> int:
    r"""When $\rho$ is very close to 1, a float that stores $\rho$ loses most digits of $1 - \rho$.
    Use `np.log1p`."""
    return 1 if kappa == 1 else math.ceil(math.log(shrink) / math.log((kappa - 1) / (kappa + 1)))


@count.mistake
def no_steps_for_a_round_bowl(kappa: float, shrink: float = 1e-6) -> Any:
    r"""At $\kappa = 1$ you return 0. Even then, one step is needed to remove the error."""
    return np.ceil(np.log(shrink) / np.log1p(-2 / (kappa + 1)))


@count.mistake(margin=[1e-5, 1e-9])
def close_to_one_as_one(kappa: float, shrink: float = 1e-6, margin: float = 1e-5) -> int:
    r"""You treat a $\kappa$ close to 1 as equal to 1. The error factor is exactly 0 only at
    $\kappa = 1$."""
    return 1 if kappa < 1 + margin else math.ceil(math.log(shrink) / math.log1p(-2 / (kappa + 1)))


def steps_for_gap(gap: float, shrink: float) -> int:
    """The count for an error factor of 1 - gap."""
    return 1 if gap >= 1 else math.ceil(math.log(shrink) / math.log1p(-gap))


@count.mistake
def steepest_rate(kappa: float, shrink: float = 1e-06) -> Any:
    r"""You use the error factor $1 - 1/\kappa$, which belongs to the rate $1/\lambda_{\max}$. Use
    the factor at the best fixed rate."""
    return steps_for_gap(1 / kappa, shrink)


@count.mistake
def root_of_kappa(kappa: float, shrink: float = 1e-06) -> Any:
    r"""You use the square root of $\kappa$. `kappa` is already the condition number of the Hessian,
    and plain gradient descent depends on $\kappa$ itself."""
    return steps_for_gap(2 / (math.sqrt(kappa) + 1), shrink)


@count.mistake
def kappa_squared(kappa: float, shrink: float = 1e-06) -> Any:
    r"""You square $\kappa$. `kappa` is already the condition number of the Hessian, not of $X$."""
    return steps_for_gap(2 / (kappa**2 + 1), shrink)


@count.mistake
def loss_not_error(kappa: float, shrink: float = 1e-06) -> Any:
    r"""You count the steps for the loss, which shrinks by $\rho^2$ in each step. The docstring asks
    about the norm of the error."""
    return steps_for_gap(2 / (kappa + 1), math.sqrt(shrink))


@count.mistake
def share_removed(kappa: float, shrink: float = 1e-06) -> Any:
    """You treat `shrink` as the fraction of the error to remove. It is the fraction that may
    remain."""
    return steps_for_gap(2 / (kappa + 1), 1 - shrink)


@count.mistake
def factor_at_the_limit(kappa: float, shrink: float = 1e-06) -> Any:
    r"""You use the error factor $1 - 2/\kappa$, which is the flattest direction's factor at the
    stability limit. Use the factor at the best fixed rate."""
    return steps_for_gap(2 / kappa, shrink)


@count.mistake
def logarithm_linearised(kappa: float, shrink: float = 1e-06) -> Any:
    r"""You replace $\ln\rho$ by $\rho - 1$. That is only an approximation for large $\kappa$.
    `np.log1p` gives the exact value."""
    return 1 if kappa == 1 else math.ceil(-math.log(shrink) * (kappa + 1) / 2)


@count.mistake
def rounded_to_nearest(kappa: float, shrink: float = 1e-06) -> Any:
    """You round to the nearest whole number. When that rounds down, the error is not yet small
    enough."""
    return 1 if kappa == 1 else max(1, round(math.log(shrink) / math.log1p(-2 / (kappa + 1))))


@count.probe
def is_enough(rng: Rng) -> Script:
    r"""After your number of steps at the best rate, $\rho^t$ is still above `shrink`. Each step
    multiplies the error by the exact $\rho$ of the best fixed rate. The result is the smallest
    whole number of steps that is enough.
    """
    for kappa in rng.uniform(3, 30, 4).tolist():
        if ((kappa - 1) / (kappa + 1)) ** (yield construct(kappa, 1e-3)) > 1e-3:
            return False
    return True


@count.probe
def is_smallest(rng: Rng) -> Script:
    r"""At the best rate, fewer steps than yours already bring $\rho^t$ below `shrink`. Use the
    exact $\rho$ of the best fixed rate, and return the smallest number of steps that is enough."""
    for kappa in rng.uniform(3, 30, 4).tolist():
        if ((kappa - 1) / (kappa + 1)) ** ((yield construct(kappa, 1e-3)) - 1) <= 1e-3:
            return False
    return True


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
