import math
from typing import Any

import numpy as np

from grader_tests._agreement import agrees
from grader_tests.regularisation._answer_parts import Pair
from grader_tests.regularisation._inputs import ladder
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import regularisation as solutions

stopping = Exercise(solutions.early_stopping_factors)
stopping.example("one step", "early_stopping_factors(np.array([4.0, 1.0, 0.0]), 0.1, 1)")
stopping.example("five steps", "early_stopping_factors(np.array([1, 15, 4]), 0.1, 5)")


@stopping.case(points=4.2)
def short_runs(rng: Rng) -> Calls:
    """A few steps, with float or integer eigenvalues in any order."""
    for d, n_steps in [(3, 2), (1, 1), (6, 7)]:
        yield rng.uniform(0.1, 3, d), rng.uniform(0.1, 0.3), n_steps
    yield rng.permutation(5), rng.uniform(0.05, 0.2), 3


@stopping.corner(points=1)
def overshooting(rng: Rng) -> Calls:
    """Flat directions, and steps that reach the minimum exactly or go past it."""
    for n_steps in (3, 1, 4, 51):
        yield np.array([rng.uniform(4.4, 7.6), 0, 4, 8]), 0.25, n_steps


@stopping.corner(points=0.8)
def long_runs(rng: Rng) -> Calls:
    """Up to 10,000 steps, with step sizes and eigenvalues from tiny to huge."""
    for step, n_steps in [(1e-6, 10_000), (100.0, 10_000), (rng.random() + 0.01, 300)]:
        yield rng.permutation(ladder(rng, 1e-12, 1.9, 30)) / step, step, n_steps
    yield np.array([2 - rng.uniform(1e-5, 1e-4), 2]) / 0.25, 0.25, 9999
    yield rng.uniform(1e4, 1e6, 2), 1e-6, 1


@stopping.mistake
def error_left(h: Array, step: float, n_steps: int) -> Pair:
    """You return the fraction of the distance that remains.
    Return the fraction that is completed.
    """
    return (1 - step * h) ** n_steps, 1 / (2 * step * n_steps)


@stopping.mistake
def continuous_time(h: Array, step: float, n_steps: int) -> Pair:
    """The exponential is right only in the limit of tiny steps. Apply the factor of one step
    repeatedly.
    """
    return 1 - np.exp(-step * h * n_steps), 1 / (2 * step * n_steps)


@stopping.mistake
def match_doubled(h: Array, step: float, n_steps: int) -> Pair:
    """The factors are right. Look again at the slope of ridge's factor at $h = 0$."""
    return 1 - (1 - step * h) ** n_steps, 1 / (step * n_steps)


@stopping.mistake
def sign_of_error_lost(h: Array, step: float, n_steps: int) -> Pair:
    """A large step goes past the minimum.
    Then the error changes sign, and a factor can be above 1.
    """
    return 1 - np.abs(1 - step * h) ** n_steps, 1 / (2 * step * n_steps)


@stopping.mistake(eps=[1e-8, 1e-12])
def match_padded(h: Array, step: float, n_steps: int, eps: float = 1e-8) -> Pair:
    """A small number added to the denominator makes `lam` wrong for tiny steps. Can the denominator
    be 0?
    """
    return 1 - (1 - step * h) ** n_steps, 1 / (2 * step * n_steps + eps)


@stopping.mistake
def ridge_factors(h: Array, step: float, n_steps: int) -> Any:
    """You return the factors of ridge at your `lam`. Return the factors of gradient descent, which
    are only similar.
    """
    lam = 1 / (2 * step * n_steps)
    return h / (h + 2 * lam), lam


@stopping.mistake(cap=[1e300, 1.0])
def linear_factors(h: Array, step: float, n_steps: int, cap: float = 1e300) -> Any:
    """Your factors grow in proportion to the number of steps. That approximation is only for the
    slope at $h = 0$. Each step covers a fraction of the remaining distance.
    """
    return np.minimum(n_steps * step * h, cap), 1 / (2 * step * n_steps)


@stopping.mistake(factor=[2, 1])
def hessian_doubled(h: Array, step: float, n_steps: int, factor: float = 2) -> Any:
    """You multiply `h` by 2. It is already an eigenvalue of the Hessian, so it includes that 2."""
    return 1 - (1 - 2 * step * h) ** n_steps, 1 / (2 * factor * step * n_steps)


@stopping.probe
def longer_is_weaker(rng: Rng) -> Script:
    r"""Your `lam` does not fall when `n_steps` grows. Longer training acts like a weaker penalty.
    Set the two slopes at $h = 0$ equal, and solve for $\lambda$.
    """
    h = rng.uniform(0.5, 2, 3)
    _, short = yield construct(h, 0.1, 3)
    _, long = yield construct(h, 0.1, 30)
    return bool(long < short)


@stopping.probe
def penalty_ignores_eigenvalues(rng: Rng) -> Script:
    """Your `lam` changes with `h`. The slopes are compared at $h = 0$, so `lam` depends only on the
    step size and the number of steps.
    """
    h = rng.uniform(0.5, 2, 3)
    _, first = yield construct(h, 0.1, 5)
    _, second = yield construct(2 * h, 0.1, 5)
    return np.allclose(first, second)


@stopping.probe
def one_step(rng: Rng) -> Script:
    r"""After one step your factors are not `step * h`. One step multiplies the remaining distance
    by $1 - \eta h$, and the factor is the part that is completed.
    """
    h = rng.uniform(0.5, 2, 3)
    factors, _ = yield construct(np.sort(h), 0.1, 1)
    return np.allclose(np.sort(factors), 0.1 * np.sort(h))


@stopping.probe
def several_steps(rng: Rng) -> Script:
    """Your factors are right after one step, but wrong after several. Every step multiplies the
    remaining distance by the same number. The factor is the part of the whole distance that is
    completed.
    """
    return (
        yield from agrees(solutions.early_stopping_factors, rng.uniform(0.5, 2, 1), 0.1, 5, part=0)
    )


@stopping.probe
def slopes_match(rng: Rng) -> Script:
    """For tiny `h`, ridge's factor with your `lam` is not equal to your own factors. The two must
    have the same slope at $h = 0$.
    """
    h = rng.uniform(1e-6, 2e-6, 1)
    factors, lam = yield construct(h, 0.1, 5)
    return np.allclose(factors * (h + 2 * lam) / h, 1, rtol=1e-3)


@stopping.also_right
def by_descending(h: Array, step: float, n_steps: int) -> Pair:
    w = np.zeros(len(h))
    for _ in range(n_steps):
        w -= step * h * (w - 1)
    return w, 0.5 / step / n_steps


@stopping.also_right
def stopping_by_loop(h: Array, step: float, n_steps: int) -> Pair:
    return [1 - math.pow(1 - step * value, n_steps) for value in h], (2 * step * n_steps) ** -1
