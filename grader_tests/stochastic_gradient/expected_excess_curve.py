from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import whole_numbers
from grader_tests.stochastic_gradient._inputs import bowl
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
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
    """Step sizes that vary, with the default batch size and with others."""
    for d, n in [(1, 2), (2, 2), (2, 3), (12, 40)]:
        yield *bowl(rng, d), rng.normal(size=d), rng.uniform(0.05, 0.6, n)
        size = int(rng.integers(2, 50))
        yield call(*bowl(rng, d), rng.normal(size=d), rng.uniform(0.05, 0.6, n), batch_size=size)


@excess.corner(points=1.2)
def excess_lengths(rng: Rng) -> Calls:
    """Runs from no updates to 2,000, with constant, zero and unstable step sizes."""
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
    """You start with $V$ equal to the errors. $V$ is the expected value of the squared error."""
    kept, added = (1 - np.outer(steps, curvatures)) ** 2, np.outer(steps**2, variances)
    return recursion(errors, kept, added / batch_size) @ curvatures / 2


@excess.mistake
def noise_left_out(
    curvatures: Array, variances: Array, errors: Array, steps: Array, batch_size: int = 1
) -> Array:
    """This is the curve without noise. The expected value of $e^2$ also includes the variance that
    each batch adds."""
    return recursion(errors**2, (1 - np.outer(steps, curvatures)) ** 2, 0 * steps) @ curvatures / 2


@excess.mistake
def batch_size_unused(
    curvatures: Array, variances: Array, errors: Array, steps: Array, batch_size: int = 1
) -> Array:
    """Your curve is right for a batch of one row, but it does not change with the batch size."""
    kept, added = (1 - np.outer(steps, curvatures)) ** 2, np.outer(steps**2, variances)
    return recursion(errors**2, kept, added) @ curvatures / 2


@excess.mistake
def start_left_out(
    curvatures: Array, variances: Array, errors: Array, steps: Array, batch_size: int = 1
) -> Array:
    """Your curve has one entry too few. Entry 0 is the loss before any update."""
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


@excess.mistake
def factor_not_squared(
    curvatures: Array, variances: Array, errors: Array, steps: Array, batch_size: int = 1
) -> Any:
    """You multiply $V$ by the error factor. $V$ is a squared error, so the factor must also be
    squared."""
    kept, added = 1 - np.outer(steps, curvatures), np.outer(steps**2, variances)
    return recursion(errors**2, kept, added / batch_size) @ curvatures / 2


@excess.mistake
def step_not_squared(
    curvatures: Array, variances: Array, errors: Array, steps: Array, batch_size: int = 1
) -> Any:
    """You multiply the noise variance by the step size. Multiplying the noise by a number
    multiplies its variance by the square of that number."""
    kept, added = (1 - np.outer(steps, curvatures)) ** 2, np.outer(steps, variances)
    return recursion(errors**2, kept, added / batch_size) @ curvatures / 2


@excess.mistake
def variances_squared(
    curvatures: Array, variances: Array, errors: Array, steps: Array, batch_size: int = 1
) -> Any:
    """You square `variances`, but it already contains $s^2$."""
    return solutions.expected_excess_curve(curvatures, variances**2, errors, steps, batch_size)


@excess.mistake(factor=[1.0, 0.5])
def distance_not_loss(
    curvatures: Array,
    variances: Array,
    errors: Array,
    steps: Array,
    batch_size: int = 1,
    factor: float = 1.0,
) -> Any:
    """You sum $V$ over the directions, which measures the squared distance from the minimum. For
    the loss, weight each direction by its curvature."""
    kept, added = (1 - np.outer(steps, curvatures)) ** 2, np.outer(steps**2, variances)
    return factor * recursion(errors**2, kept, added / batch_size).sum(axis=1)


@excess.mistake
def noise_not_accumulated(
    curvatures: Array, variances: Array, errors: Array, steps: Array, batch_size: int = 1
) -> Any:
    """You add only the noise of the latest update. The noise of earlier updates stays in the error,
    so carry it in $V$ to the next update."""
    curve = solutions.expected_excess_curve(curvatures, 0 * variances, errors, steps)
    return curve + np.r_[0, steps**2] * (variances @ curvatures) / (2 * batch_size)


@excess.probe
def is_exact(rng: Rng) -> Script:
    """Your curve is different each time for the same arguments. Compute the expectation from the
    equation for $V$, with no random numbers."""
    args = *bowl(rng, 2), rng.normal(size=2), rng.uniform(0.1, 0.5, 3)
    return close((yield construct(*args)), (yield construct(*args)))


@excess.probe
def starts_at_the_given_errors(rng: Rng) -> Script:
    """Entry 0 of your curve is not the excess loss of the given `errors`. Nothing is random before
    the first update, so use the docstring's formula for the excess loss."""
    args = *bowl(rng, 2), rng.normal(size=2), rng.uniform(0.1, 0.5, 3)
    return (yield from agrees(solutions.expected_excess_curve, *args, part=0))


@excess.probe
def uses_every_step_size(rng: Rng) -> Script:
    """Your curve is correct for a constant step size, but not when the step size changes. Each
    update uses its own step size, and starts from the $V$ that the previous update gave."""
    args, right = (*bowl(rng, 2), rng.normal(size=2)), solutions.expected_excess_curve
    constant = yield from agrees(right, *args, np.full(4, 0.3))
    return not constant or (yield from agrees(right, *args, rng.uniform(0.1, 0.5, 4)))


@excess.probe
def without_noise(rng: Rng) -> Script:
    """Even when the variances are zero, your curve is not correct. Without noise, each update
    multiplies each direction's error by its own factor. So it multiplies $V$ by the square of that
    factor."""
    args = bowl(rng, 2)[0], np.zeros(2), rng.normal(size=2), rng.uniform(0.1, 0.5, 3)
    return (yield from agrees(solutions.expected_excess_curve, *args))


@excess.probe
def noise_of_one_update(rng: Rng) -> Script:
    """Your curve is correct without noise, but one update adds the wrong amount of noise. It adds
    to $V$ the variance of the step size times the mean of a batch. `variances` is already $s^2$,
    for one example."""
    args = *bowl(rng, 2), rng.normal(size=2), rng.uniform(0.1, 0.5, 1), 3
    return (yield from agrees(solutions.expected_excess_curve, *args))


@excess.probe
def noise_accumulates(rng: Rng) -> Script:
    """Your first update is correct, but later updates with noise are not. The noise of earlier
    updates stays in $V$, and each later update multiplies it like the rest of $V$."""
    args = *bowl(rng, 2), rng.normal(size=2), rng.uniform(0.1, 0.5, 4), 3
    return (yield from agrees(solutions.expected_excess_curve, *args))


@excess.probe
def unstable_steps(rng: Rng) -> Script:
    """Your curve is correct for stable step sizes, but not when one is above the stability limit.
    The equation for $V$ is valid for every step size."""
    args = *bowl(rng, 2), rng.normal(size=2), np.array([0.2, 12.0, 0.1]), 3
    return (yield from agrees(solutions.expected_excess_curve, *args))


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
