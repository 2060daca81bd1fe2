import math
from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests.stochastic_gradient._inputs import bowl
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import stochastic_gradient as solutions

floor = Exercise(solutions.sgd_noise_floor, rtol=1e-6, atol=0)
floor.example("one direction", "sgd_noise_floor(np.array([1.0]), np.array([0.09]), 0.1)")
floor.example(
    "two directions and a batch",
    "sgd_noise_floor(np.array([1, 4]), np.array([2, 3]), 0.4, batch_size=8)",
)
floor.example("an unstable step size", "sgd_noise_floor(np.array([5.0]), np.array([1.0]), 1.0)")


@floor.case(points=5.3)
def floor_directions(rng: Rng) -> Calls:
    """One direction and many, with the default batch size and with others."""
    for d in (1, 2, 30):
        yield *bowl(rng, d), rng.uniform(0.05, 0.6)
        yield call(*bowl(rng, d), rng.uniform(0.05, 0.6), batch_size=int(rng.integers(2, 500)))


@floor.corner(points=1.5)
def floor_stability(rng: Rng) -> Calls:
    """Step sizes just below the stability limit, at it and above it, in any one direction."""
    for place in range(3):
        curvatures, variances = bowl(rng, 3)
        curvatures[place] = 4
        for step in (0.5 - 1e-7, 0.499, 0.5, 0.5 + 1e-7, rng.uniform(0.51, 0.6), 50.0):
            yield curvatures, variances, step, 2
    for step in (0.25, 0.5, 0.75):
        yield np.array([1.0, 4.0]), np.array([rng.uniform(1, 2), 0]), step
    yield np.array([4.0]), np.zeros(1), rng.uniform(0.6, 2)
    # Powers of two keep the distance from the limit exact, however it is computed.
    yield np.array([4.0]), rng.uniform(1, 2, 1), 0.5 - 2.0**-44


@floor.corner(points=1.2)
def floor_scales(rng: Rng) -> Calls:
    """Integers, no noise, and curvatures and step sizes from very small to very large."""
    yield rng.integers(1, 4, 3), rng.integers(1, 9, 3), rng.uniform(0.1, 0.6), 3
    yield np.array([1, 1]), rng.integers(1, 9, 2), 1, 7
    yield bowl(rng, 2)[0], np.zeros(2), 0.1
    for scale in (1e-6, 1e-3, 1e2, 5e5):
        for step in (2e-8, 0.5):
            yield scale * rng.uniform(1, 2, 2), scale**2 * rng.uniform(1, 2, 2), step / scale
    yield np.array([1e-2, 1e4]), rng.uniform(1, 2, 2), 1e-4
    yield np.array([1e4, 1e-4]), rng.uniform(1, 2, 2), 1.5e-4
    yield *bowl(rng, 2), 3e-5


@floor.stated(
    points=1,
    values={
        "04.floor_eta_005": lambda *floors: floors[0],
        "04.floor_eta_010": lambda *floors: floors[1],
        "04.floor_eta_050": lambda *floors: floors[2],
        "04.floor_eta_100": lambda *floors: floors[3],
    },
)
def stated_floors() -> Calls:
    """The course reading's floors for the curvatures 1 and 1/20."""
    for step in (0.05, 0.1, 0.5, 1.0):
        yield np.array([1, 0.05]), np.array([0.09, 0.09]), step


def floor_terms(h: Array, variances: Array, step: float, batch_size: int) -> Array:
    terms = step * variances / (2 * batch_size * (2 - step * h))
    return terms if step * max(h) < 2 else np.full(len(h), np.inf)


@floor.mistake
def limit_unchecked(curvatures: Array, variances: Array, step: float, batch_size: int = 1) -> Any:
    """You use the fixed point even for an unstable step size. Above the stability limit the error
    keeps growing, and never reaches that fixed point."""
    return np.sum(step * variances / (2 * batch_size * (2 - step * curvatures)))


@floor.mistake
def assumed_rising(curvatures: Array, variances: Array, step: float, batch_size: int = 1) -> Any:
    """You test only the last direction for stability, but the curvatures may be in any order."""
    if step * curvatures[-1] >= 2:
        return np.inf
    return np.sum(step * variances / (2 * batch_size * (2 - step * curvatures)))


@floor.mistake
def steepest_only(curvatures: Array, variances: Array, step: float, batch_size: int = 1) -> Any:
    """You count only the steepest direction. The noise also causes an error in every other
    direction."""
    return floor_terms(curvatures, variances, step, batch_size)[np.argmax(curvatures)]


@floor.mistake
def distance_not_loss(curvatures: Array, variances: Array, step: float, batch_size: int = 1) -> Any:
    """This is the expected squared distance from the minimum. Convert it into a loss, with each
    direction's curvature."""
    return np.sum(2 * floor_terms(curvatures, variances, step, batch_size) / curvatures)


@floor.mistake
def variances_squared(curvatures: Array, variances: Array, step: float, batch_size: int = 1) -> Any:
    """You square `variances`, but it already contains $s^2$."""
    return np.sum(floor_terms(curvatures, variances**2, step, batch_size))


@floor.mistake
def floors_averaged(curvatures: Array, variances: Array, step: float, batch_size: int = 1) -> Any:
    """You take the mean over the directions. The excess loss is their sum."""
    return np.mean(floor_terms(curvatures, variances, step, batch_size))


@floor.mistake(below=[1e-2, 1e-3, 1e-4])
def small_steps_approximated(
    curvatures: Array, variances: Array, step: float, batch_size: int = 1, below: float = 1e-3
) -> Any:
    """You use an approximation for small step sizes. The exact formula is also accurate there."""
    kept = np.where(step * curvatures < below, 0, curvatures)
    return np.sum(floor_terms(kept, variances, step, batch_size))


@floor.mistake(margin=[1e-9, 1e-12])
def limit_with_a_margin(
    curvatures: Array, variances: Array, step: float, batch_size: int = 1, margin: float = 1e-12
) -> Any:
    """You treat a step size just below the limit as unstable. The floor there is very large, but
    finite."""
    if step * curvatures.max() >= 2 - margin:
        return np.inf
    return np.sum(floor_terms(curvatures, variances, step, batch_size))


@floor.mistake
def no_noise_no_floor(curvatures: Array, variances: Array, step: float, batch_size: int = 1) -> Any:
    """Without noise you always return 0. An unstable run diverges even without noise, so test the
    stability first."""
    return np.sum(floor_terms(curvatures, variances, step, batch_size)) if variances.any() else 0.0


@floor.mistake
def small_step_formula(
    curvatures: Array, variances: Array, step: float, batch_size: int = 1
) -> Any:
    """You use the approximation for very small step sizes, in which the curvature cancels. The
    exact floor grows as the step size approaches the stability limit."""
    if step * curvatures.max() >= 2:
        return np.inf
    return step * variances.sum() / (4 * batch_size)


@floor.mistake
def unstable_directions_skipped(
    curvatures: Array, variances: Array, step: float, batch_size: int = 1
) -> Any:
    """You omit the unstable directions and sum the others. If any direction is unstable, the whole
    loss grows without limit."""
    stable = step * curvatures < 2
    return np.sum(step * variances[stable] / (2 * batch_size * (2 - step * curvatures[stable])))


@floor.mistake
def overshoot_as_unstable(
    curvatures: Array, variances: Array, step: float, batch_size: int = 1
) -> Any:
    """You treat a run as unstable as soon as it overshoots. It is still stable while every error
    factor is above $-1$."""
    if step * curvatures.max() >= 1:
        return np.inf
    return np.sum(floor_terms(curvatures, variances, step, batch_size))


@floor.mistake(power=[0.0, 0.5, 2.0])
def wrong_power_of_the_size(
    curvatures: Array, variances: Array, step: float, batch_size: int = 1, power: float = 0.0
) -> Any:
    """Your floor is right for a batch of one row, but not for larger batches. The floor is
    proportional to the variance of the mean of a batch."""
    return np.sum(floor_terms(curvatures, variances, step, 1)) / batch_size**power


@floor.probe
def proportional_to_the_variance(rng: Rng) -> Script:
    """When every variance is doubled, your floor is not doubled. `variances` already contains
    $s^2$, and the floor is proportional to it."""
    curvatures, variances = bowl(rng, 2)
    once = yield construct(curvatures, variances, 0.2, 1)
    return close(2 * once, (yield construct(curvatures, 2 * variances, 0.2, 1)))


@floor.probe
def falls_with_the_batch_size(rng: Rng) -> Script:
    """When the batch size is doubled, your floor is not halved. The floor is proportional to the
    variance of the mean of a batch."""
    args = *bowl(rng, 2), 0.2
    return close((yield construct(*args, 2)) / 2, (yield construct(*args, 4)))


@floor.probe
def directions_add(rng: Rng) -> Script:
    """Your floor for two directions is not the sum of your floors for each direction alone. Each
    direction has its own curvature and variance, and adds its own term to the loss."""
    curvatures, variances = bowl(rng, 2)
    first = yield construct(curvatures[:1], variances[:1], 0.2, 1)
    second = yield construct(curvatures[1:], variances[1:], 0.2, 1)
    return close(first + second, (yield construct(curvatures, variances, 0.2, 1)))


@floor.probe
def one_direction(rng: Rng) -> Script:
    """Even for one stable direction and a batch of one row, your floor is not correct. Find the
    exact $V$ that an update leaves unchanged, with no approximation for small step sizes. Then
    convert that squared error into an excess loss."""
    return (yield from agrees(solutions.sgd_noise_floor, *bowl(rng, 1), 0.2, 1))


@floor.probe
def stability_limit(rng: Rng) -> Script:
    """Your floor is correct for small step sizes, but you decide wrongly whether a run is unstable.
    It is unstable when at least one direction has `step * curvature` of 2 or more."""
    for step in (0.4, 0.6):
        found = yield construct(np.array([1.0, 4.0, 0.5]), rng.uniform(1, 2, 3), step, 1)
        if np.isinf(found) != (step > 0.5):
            return False
    return True


@floor.also_right
def floor_by_loop(curvatures: Array, variances: Array, step: float, batch_size: int = 1) -> Any:
    total = 0.0
    for h, variance in zip(curvatures, variances, strict=True):
        if abs(1 - step * h) >= 1:
            return math.inf
        total += h / 2 * step**2 * variance / batch_size / (1 - (1 - step * h) ** 2)
    return total


@floor.also_right
def by_margins(curvatures: Array, variances: Array, step: float, batch_size: int = 1) -> Any:
    margins = 2 / step - curvatures
    return variances @ (1 / margins) / (2 * batch_size) if min(margins) > 0 else np.inf
