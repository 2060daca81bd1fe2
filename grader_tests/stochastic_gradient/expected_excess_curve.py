from typing import Any

import numpy as np

from grader_tests._inputs import whole_numbers
from grader_tests.stochastic_gradient._inputs import bowl
from mlcourse.exercises import Array, Calls, Exercise, Rng, call
from solutions import stochastic_gradient as solutions

excess = Exercise(solutions.expected_excess_curve, rtol=1e-8, atol=1e-12)
excess.example(
    "no noise",
    "expected_excess_curve(np.array([2.0]), np.zeros(1), np.array([-3.0]), np.array([0.1, 0.2]))",
)
excess.example(
    "two directions and a batch",
    """
    curvatures, variances = np.array([1.0, 3.0]), np.array([0.5, 2.0])
    expected_excess_curve(curvatures, variances, np.array([1, -2]), np.array([0.3, 0.2, 0.1]), 4)
    """,
)


@excess.case(points=5.6)
def excess_schedules(rng: Rng) -> Calls:
    """Steps that vary, with the default batch size and with others."""
    for d, n in [(1, 2), (2, 2), (2, 3), (12, 40)]:
        yield *bowl(rng, d), rng.normal(size=d), rng.uniform(0.05, 0.6, n)
        size = int(rng.integers(2, 50))
        yield call(*bowl(rng, d), rng.normal(size=d), rng.uniform(0.05, 0.6, n), batch_size=size)


@excess.corner(points=1.2)
def excess_lengths(rng: Rng) -> Calls:
    """Runs from no updates to 2,000, with constant, zero and unstable steps."""
    for steps in ([], [0.3], [0.2, 0.0, 0.0, 0.1], [12.0, 0.3, 15.0, 11.0], [0.4] * 60):
        yield *bowl(rng, 2), rng.normal(size=2), np.array(steps), 2
    yield *bowl(rng, 2), rng.normal(size=2), 0.5 / (1 + np.arange(2000) / 5), 2
    # Error factors of exactly 0 and -1, at which closed forms divide by zero, and of -239.
    for step, n in [(0.25, 3), (0.5, 3), (60.0, 25)]:
        yield np.array([1.0, 4.0]), rng.uniform(1, 2, 2), rng.normal(size=2), np.full(n, step)


@excess.corner(points=1.2)
def excess_types(rng: Rng) -> Calls:
    """Integer arguments, no noise, and a start at the minimum."""
    steps = rng.uniform(0.05, 0.3, 3)
    yield rng.integers(1, 4, 2), rng.integers(1, 9, 2), whole_numbers(rng, 2, high=3), steps, 3
    yield bowl(rng, 2)[0], np.zeros(2), rng.normal(size=2), np.repeat(steps, 20)
    yield *bowl(rng, 2), np.zeros(2), steps


def recursion(V: Array, kept: Array, added: Array) -> Array:
    rows = [V]
    for factor, noise in zip(kept, added, strict=True):
        rows.append(factor * rows[-1] + noise)
    return np.array(rows)


@excess.mistake
def errors_not_squared(
    curvatures: Array, variances: Array, errors: Array, steps: Array, batch_size: int = 1
) -> Array:
    """You start the recursion from the errors themselves. What is $V$ the mean of?"""
    kept, added = (1 - np.outer(steps, curvatures)) ** 2, np.outer(steps**2, variances)
    return recursion(errors, kept, added / batch_size) @ curvatures / 2


@excess.mistake
def noise_left_out(
    curvatures: Array, variances: Array, errors: Array, steps: Array, batch_size: int = 1
) -> Array:
    """This is the curve without noise. The mean of $e^2$ is not the square of the mean of $e$."""
    return recursion(errors**2, (1 - np.outer(steps, curvatures)) ** 2, 0 * steps) @ curvatures / 2


@excess.mistake
def batch_size_unused(
    curvatures: Array, variances: Array, errors: Array, steps: Array, batch_size: int = 1
) -> Array:
    """Your curve is right for a batch of one, and stays the same for any other."""
    kept, added = (1 - np.outer(steps, curvatures)) ** 2, np.outer(steps**2, variances)
    return recursion(errors**2, kept, added) @ curvatures / 2


@excess.mistake
def start_left_out(
    curvatures: Array, variances: Array, errors: Array, steps: Array, batch_size: int = 1
) -> Array:
    """Your curve is one entry short. Entry 0 comes before any update."""
    kept, added = (1 - np.outer(steps, curvatures)) ** 2, np.outer(steps**2, variances)
    return recursion(errors**2, kept, added / batch_size)[1:] @ curvatures / 2


@excess.mistake
def divided_by_the_product(
    curvatures: Array, variances: Array, errors: Array, steps: Array, batch_size: int = 1
) -> Array:
    """You divide by a product of error factors, and one of them can be 0. A loop is safe."""
    kept = np.cumprod((1 - np.outer(steps, curvatures)) ** 2, axis=0)
    added = np.cumsum(np.outer(steps**2, variances) / batch_size / kept, axis=0)
    return np.vstack([errors**2, kept * (errors**2 + added)]) @ curvatures / 2


@excess.also_right
def excess_by_loop(
    curvatures: Array, variances: Array, errors: Array, steps: Array, batch_size: int = 1
) -> Any:
    curve = [0.0] * (len(steps) + 1)
    for h, variance, error in zip(curvatures, variances, errors, strict=True):
        loss = h * error**2 / 2
        curve[0] += loss
        for t, step in enumerate(steps, 1):
            loss = (1 - step * h) ** 2 * loss + h * step**2 * variance / (2 * batch_size)
            curve[t] += loss
    return curve


@excess.also_right
def mean_and_spread(
    curvatures: Array, variances: Array, errors: Array, steps: Array, batch_size: int = 1
) -> Array:
    factors = 1 - np.outer(steps, curvatures)
    means = np.cumprod(np.vstack([errors, factors]), axis=0)
    spreads = recursion(0 * errors, factors**2, np.outer(steps**2, variances) / batch_size)
    return np.sum(curvatures * (means**2 + spreads), axis=1) / 2
