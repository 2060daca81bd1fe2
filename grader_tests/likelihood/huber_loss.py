from typing import Any

import numpy as np

from grader_tests._inputs import whole_numbers
from grader_tests.likelihood._inputs import sweep
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import likelihood as solutions

SHAPES = [(), (1,), (0,), (3, 1), (1, 3), (2, 3), (2, 0), (2, 3, 2)]

huber = Exercise(
    solutions.huber_loss,
    atol=1e-12,
    banned=["scipy.special.huber", "sklearn", "statsmodels", "seaborn"],
)
huber.example("the default threshold", "huber_loss(np.array([0.5, -1.0, 3.0, -4.0]))")
huber.example("a matrix of integers", "huber_loss(np.array([[1, -2], [3, -7]]), delta=2)")


@huber.case(points=2)
def unit_threshold(rng: Rng) -> Calls:
    """The default threshold, with residuals from zero to 10,000 in size."""
    yield rng.uniform([0.1, 1.5, -4], [0.9, 3, -2])
    yield np.r_[0, 1, -1, sweep(rng, 1e-6, 1e4, 200)]


@huber.case(points=3)
def other_thresholds(rng: Rng) -> Calls:
    """Thresholds from 0.01 to 1000, with residuals at, below and above the threshold."""
    yield call(rng.uniform([1.1, 3, -9], [1.9, 5, -6]), delta=rng.uniform(2, 2.9))
    for delta in (0.01, rng.uniform(0.2, 0.8), rng.uniform(5, 50), 1000.0):
        yield np.r_[delta * np.r_[1, -1, sweep(rng, 0.5, 2, 20)], sweep(rng, 1e-3, 1e4, 20)], delta


@huber.corner(points=2)
def huber_shapes(rng: Rng) -> Calls:
    """Arrays of every shape, of floats and of integers."""
    for shape in SHAPES:
        yield np.asarray(rng.normal(0, 3, shape)), 1.5
        yield np.asarray(2 * whole_numbers(rng, *shape, high=9) + 1), 5
    yield rng.integers(-10_000, 10_001, 12), 2.5


@huber.mistake
def jump(r: Array, delta: float = 1.0) -> Array:
    r"""Your line has the right slope but does not meet the parabola. Try $r = \delta$ in both."""
    return np.where(np.abs(r) <= delta, r**2 / 2, delta * np.abs(r))


@huber.mistake
def unit_slope(r: Array, delta: float = 1.0) -> Array:
    r"""Your line always has slope 1. How steep is the parabola at $r = \delta$?"""
    return np.where(np.abs(r) <= delta, r**2 / 2, np.abs(r) - delta / 2)


@huber.mistake
def one_sided(r: Array, delta: float = 1.0) -> Array:
    """For large negative residuals you still use the parabola. What should be compared with the
    threshold?
    """
    return np.where(r <= delta, r**2 / 2, delta * (np.abs(r) - delta / 2))


@huber.mistake
def offset_not_squared(r: Array, delta: float = 1.0) -> Array:
    r"""Your pieces meet only when $\delta = 1$. Compare them at $r = \delta = 2$."""
    return np.where(np.abs(r) <= delta, r**2 / 2, delta * np.abs(r) - delta / 2)


@huber.mistake
def whole_losses(r: Array, delta: float = 1.0) -> Array:
    """With integer residuals your losses are whole numbers. Check the dtype of your result."""
    return np.where(np.abs(r) <= delta, r**2 / 2, delta * (np.abs(r) - delta / 2)).astype(r.dtype)


@huber.mistake
def constant_beyond(r: Array, delta: float = 1.0) -> Any:
    """Your loss is constant beyond the threshold. It should continue to rise along the tangent
    line.
    """
    return np.minimum(np.abs(r), delta) ** 2 / 2


@huber.mistake
def absolute_beyond(r: Array, delta: float = 1.0) -> Any:
    """Beyond the threshold you use plain absolute error. The line must have the same value and
    slope as the parabola at the threshold.
    """
    return np.where(np.abs(r) <= delta, r**2 / 2, np.abs(r))


@huber.mistake
def line_from_zero(r: Array, delta: float = 1.0) -> Any:
    """Your line starts from 0 at the threshold. It should start from the height that the parabola
    has there.
    """
    return np.where(np.abs(r) <= delta, r**2 / 2, delta * (np.abs(r) - delta))


@huber.mistake
def joined_with_unit_slope(r: Array, delta: float = 1.0) -> Any:
    """Your line meets the parabola, but its slope is always 1. How steep is the parabola at the
    threshold?
    """
    return np.where(np.abs(r) <= delta, r**2 / 2, delta**2 / 2 + np.abs(r) - delta)


@huber.mistake
def smooth_approximation(r: Array, delta: float = 1.0) -> Any:
    """This is the pseudo-Huber loss, a smooth approximation. Huber's loss is exactly a parabola
    inside the threshold and exactly a line outside it.
    """
    return delta**2 * (np.sqrt(1 + (r / delta) ** 2) - 1)


@huber.probe
def no_jump(rng: Rng) -> Script:
    """Your loss jumps at the threshold. The line must start at the height that the parabola has
    there.
    """
    delta = rng.uniform(2.5, 4)
    losses = yield construct(delta + np.array([-1e-6, 1e-6]), delta)
    return abs(losses[1] - losses[0]) < 1e-3


@huber.probe
def line_is_the_tangent(rng: Rng) -> Script:
    """Beyond the threshold, your loss does not keep the slope that the parabola $r^2/2$ has at the
    threshold. It should follow the tangent line.
    """
    delta = rng.uniform(2.5, 4)
    losses = yield construct(delta + np.array([1.0, 2.0, 3.0]), delta)
    return np.allclose(np.diff(losses), delta)


@huber.also_right
def huber_by_loop(r: Array, delta: float = 1.0) -> Array:
    losses = [v * v / 2 if abs(v) < delta else delta * abs(v) - delta**2 / 2 for v in r.flat]
    return np.reshape(losses, r.shape)


@huber.also_right
def parabola_less_excess(r: Array, delta: float = 1.0) -> Array:
    return (r**2 - np.maximum(np.abs(r) - delta, 0) ** 2) / 2
