from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_3_capacity as solutions

from ._readings import readings

curve = Exercise(solutions.measured_learning_curve, rtol=1e-6, atol=1e-6)
curve.example(
    "a straight line on the sine",
    """
    def straight(x, y, x_new):
        return np.polyval(np.polyfit(x, y, 1), x_new)
    shuffles = np.arange(20) * np.array([[3], [7], [9]]) % 20
    measured_learning_curve(straight, *load_sensors('sine')[0][:2], np.array([4, 15]), shuffles)
    """,
)


def line(x: Array, y: Array, x_new: Array) -> Array:
    return np.polyval(np.polyfit(x, y, 1), x_new)


def level(x: Array, y: Array, x_new: Array) -> Array:
    return np.full(len(x_new), np.mean(y))


def shuffles(rng: Rng, count: int, n: int) -> Array:
    return np.array([rng.permutation(n) for _ in range(count)])


@curve.case(points=7)
def several_sizes(rng: Rng) -> Calls:
    """Several sizes and shuffles."""
    yield level, *readings(rng, 6), np.array([2, 4]), shuffles(rng, 3, 6)
    yield line, *readings(rng, 8), np.array([3, 5]), shuffles(rng, 3, 8)
    yield line, *readings(rng, 60), np.array([5, 10, 20, 40]), shuffles(rng, 10, 60)


@curve.corner(points=2)
def extremes(rng: Rng) -> Calls:
    """One shuffle, the smallest and largest sizes, and sizes that are not sorted."""
    yield level, *readings(rng, 6), np.array([5, 1, 3]), shuffles(rng, 1, 6)
    yield line, *readings(rng, 9), np.array([8, 3]), shuffles(rng, 4, 9)


def errors(fit: Any, x: Array, y: Array, sizes: Array, orders: Array, held: Any = None) -> Array:
    """Of shape (2, sizes, shuffles). `held(n)` slices the validation rows from a shuffle."""
    found = np.zeros((2, len(sizes), len(orders)))
    for side, s, r in np.ndindex(found.shape):
        n, order = sizes[s], orders[r]
        rows = (order[:n], order[held(n)] if held else order[n:])[side]
        found[side, s, r] = np.mean((fit(x[order[:n]], y[order[:n]], x[rows]) - y[rows]) ** 2)
    return found


@curve.mistake
def mean_of_shuffles(fit: Any, x: Array, y: Array, sizes: Array, orders: Array) -> Any:
    """Take the median over the shuffles. One very bad fit would change their mean too much."""
    return tuple(errors(fit, x, y, sizes, orders).mean(axis=2))


@curve.mistake
def validates_on_all(fit: Any, x: Array, y: Array, sizes: Array, orders: Array) -> Any:
    """Your validation readings include those that you trained on."""
    return tuple(np.median(errors(fit, x, y, sizes, orders, lambda n: slice(None)), axis=2))


@curve.mistake
def unshuffled(fit: Any, x: Array, y: Array, sizes: Array, orders: Array) -> Any:
    """You train on the first $n$ readings of `x`. Use each shuffle's first $n$ positions."""
    return tuple(np.median(errors(fit, x, y, sizes, np.sort(orders)), axis=2))


@curve.also_right
def by_table(fit: Any, x: Array, y: Array, sizes: Array, orders: Array) -> Any:
    return tuple(np.median(errors(fit, x, y, sizes, orders), axis=2))


@curve.also_right
def by_masks(fit: Any, x: Array, y: Array, sizes: Array, orders: Array) -> Any:
    def pair(used: Array) -> tuple[float, float]:
        squares = (y - fit(x[used], y[used], x)) ** 2
        return squares[used].mean(), squares[~used].mean()

    places = np.argsort(orders)
    return tuple(np.median([[pair(place < n) for n in sizes] for place in places], axis=0).T)
