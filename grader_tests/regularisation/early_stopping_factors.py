import math

import numpy as np

from grader_tests.regularisation._answer_parts import Pair
from grader_tests.regularisation._inputs import ladder
from mlcourse.exercises import Array, Calls, Exercise, Rng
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
    """Flat directions, and steps that land on the minimum or overshoot it."""
    for n_steps in (3, 1, 4, 51):
        yield np.array([rng.uniform(4.4, 7.6), 0, 4, 8]), 0.25, n_steps


@stopping.corner(points=0.8)
def long_runs(rng: Rng) -> Calls:
    """Up to 10,000 steps, from tiny to huge, with eigenvalues over many decades."""
    for step, n_steps in [(1e-6, 10_000), (100.0, 10_000), (rng.random() + 0.01, 300)]:
        yield rng.permutation(ladder(rng, 1e-12, 1.9, 30)) / step, step, n_steps
    yield np.array([2 - rng.uniform(1e-5, 1e-4), 2]) / 0.25, 0.25, 9999
    yield rng.uniform(1e4, 1e6, 2), 1e-6, 1


@stopping.mistake
def error_left(h: Array, step: float, n_steps: int) -> Pair:
    """You return the fraction of the way that is still to go."""
    return (1 - step * h) ** n_steps, 1 / (2 * step * n_steps)


@stopping.mistake
def continuous_time(h: Array, step: float, n_steps: int) -> Pair:
    """The exponential is only the limit of tiny steps. Apply the factor of one step repeatedly."""
    return 1 - np.exp(-step * h * n_steps), 1 / (2 * step * n_steps)


@stopping.mistake
def match_doubled(h: Array, step: float, n_steps: int) -> Pair:
    """The factors are right. Look again at the slope of ridge's factor at $h = 0$."""
    return 1 - (1 - step * h) ** n_steps, 1 / (step * n_steps)


@stopping.mistake
def sign_of_error_lost(h: Array, step: float, n_steps: int) -> Pair:
    """A long step overshoots, so the error changes sign and a factor can exceed 1."""
    return 1 - np.abs(1 - step * h) ** n_steps, 1 / (2 * step * n_steps)


@stopping.mistake(eps=[1e-8, 1e-12])
def match_padded(h: Array, step: float, n_steps: int, eps: float = 1e-8) -> Pair:
    """A small number in the denominator spoils `lam` for tiny steps. Can it ever be 0?"""
    return 1 - (1 - step * h) ** n_steps, 1 / (2 * step * n_steps + eps)


@stopping.also_right
def by_descending(h: Array, step: float, n_steps: int) -> Pair:
    w = np.zeros(len(h))
    for _ in range(n_steps):
        w -= step * h * (w - 1)
    return w, 0.5 / step / n_steps


@stopping.also_right
def stopping_by_loop(h: Array, step: float, n_steps: int) -> Pair:
    return [1 - math.pow(1 - step * value, n_steps) for value in h], (2 * step * n_steps) ** -1
