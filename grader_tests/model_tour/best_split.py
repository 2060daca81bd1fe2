import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from grader_tests._inputs import SCALES
from grader_tests.model_tour._inputs import problem, whole_problem
from grader_tests.model_tour._rules import near
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import model_tour as solutions

split = Exercise(solutions.best_split, banned=["sklearn", "statsmodels", "seaborn"])
split.example(
    "the second feature is better",
    """
    X = np.array([[1.0, 9.0], [2.0, 1.0], [3.0, 5.0], [4.0, 2.0], [5.0, 3.0]])
    best_split(X, np.array([8.0, 1.0, 7.0, 2.0, 0.0]))
    """,
)
split.example(
    "equal values stay on the same side",
    "best_split(np.array([[1], [1], [2], [2]]), np.array([0, 1, 1, 1]))",
)

split.equivalent(
    "column <= thresholds[:, None] -> column < thresholds[:, None]", "No value is a midpoint."
)
split.equivalent(
    "column <= thresholds[:, None] -> column >= thresholds[:, None]",
    "The gain is the same with the two sides exchanged.",
)


def midpoints(column: Array) -> Array:
    values = np.unique(column)
    return (values[:-1] + values[1:]) / 2


def variance_gain(y: Array, left: Array) -> float:
    return y.var() - left.mean() * y[left].var() - (~left).mean() * y[~left].var()


def sides(y: Array, left: Array) -> list[list[float]]:
    """The targets on each side, in an order that depends on neither the rows nor the sides."""
    return sorted([sorted(y[left].tolist()), sorted(y[~left].tolist())])


@split.judge
def any_best_split(got: Any, expected: Any, X: Array, y: Array) -> bool:
    """The cases see to it that splits tie only if they part the same targets, or gain nothing."""
    feature, threshold, gain = map(float, got)
    slack = 1e-9 * np.mean(y**2)
    if feature not in range(X.shape[1]) or not near(gain, expected[2], slack):
        return False
    column = X[:, int(feature)]
    left = column <= threshold
    if left.all() or not left.any():
        return False
    below, above = threshold - column[left].max(), column[~left].min() - threshold
    if not near(below, above, 2e-9 * np.abs(column).max()):
        return False
    best = X[:, int(expected[0])] <= expected[1]
    return bool(expected[2] <= slack or sides(y, left) == sides(y, best))


def lead_of_the_best(X: Array, y: Array) -> float:
    """The share of the best gain that is lost by the next split that parts other targets."""
    lefts = np.vstack([column <= midpoints(column)[:, None] for column in X.T])
    sizes = lefts.sum(axis=1)
    gains = (lefts @ (y - y.mean())) ** 2 / (sizes * (len(y) - sizes))
    best, *others = np.argsort(-gains)
    parted = sides(y, lefts[best])
    rival = next((gains[n] for n in others if sides(y, lefts[n]) != parted), 0)
    return 1 - rival / gains[best] if gains[best] else 1


def with_a_lead(draw: Callable[[], tuple[Array, Array]], most: float = 1) -> tuple[Array, Array]:
    """Draw until the best split leads by `most` or less, and by too much for a tie."""
    while True:
        X, y = draw()
        if 1e-3 < lead_of_the_best(X, y) <= most:
            return X, y


def without_a_step(rng: Rng, n: int) -> tuple[Array, Array]:
    return rng.normal(size=(n, 2)), rng.normal(size=n)


def whole_numbers(rng: Rng, flags: bool) -> tuple[Array, Array]:
    X = rng.integers(-3, 4, (40, 3))
    if flags:
        return X, X[:, 1] + rng.normal(size=40) > 0
    return X * 3000, rng.integers(-9000, 9000, 40)


@split.case(points=6.3)
def distinct_values(rng: Rng) -> Calls:
    """From two rows to 200, with the best split in any column and at either end."""
    for n, d in [(5, 2), (2, 1), (3, 3), (7, 1), (25, 3), (200, 2)]:
        yield problem(rng, n, d, 1)[:2]
    for feature, end in enumerate([np.argmin, np.argmax] * 2 + [np.argmin]):
        X, y, _ = problem(rng, 9, 5, 1)
        y[end(X[:, feature])] += 30
        yield X, y
    X = rng.normal(size=(12, 5))
    yield X, rng.normal(size=12) + 9 * (X[:, 4] > np.median(X[:, 4]))
    # A search of every second candidate, or fewer, misses one of these neighbouring steps.
    X, place = rng.permutation(200)[:, None] / 8, rng.integers(20, 180)
    for edge in (place, place + 1):
        yield X, rng.normal(size=200) + 30 * (X[:, 0] > edge / 8)
    # Any criterion finds a clear step. Only the right one decides close contests rightly.
    for n in [*range(9, 25)] * 3:
        yield with_a_lead(partial(without_a_step, rng, n), 0.03)


@split.corner(points=1.1)
def repeated_values(rng: Rng) -> Calls:
    """Repeated values, constant columns, and integer and boolean arrays."""
    yield np.array([[1], [1], [2], [2]]), np.array([0, 9, 8, 7]) + rng.uniform(0, 0.5, 4)
    X = np.column_stack([np.full(6, 2.5), rng.permutation([0, 0, 1, 1, 4, 4]), np.zeros(6)])
    yield X, rng.normal(size=6)
    yield with_a_lead(lambda: whole_problem(rng, 8, 2, 1)[:2])
    for flags in (True, False):
        yield with_a_lead(partial(whole_numbers, rng, flags))


@split.corner(points=0.7)
def ties_and_no_gain(rng: Rng) -> Calls:
    """Several best splits, and data on which every split has a gain of 0."""
    x = np.cumsum(rng.uniform(0.5, 2, 4))
    yield np.column_stack([x, -x]), np.array([1.0, 0, 0, 1]) * rng.uniform(1, 3)
    yield np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) + rng.integers(2, 9), np.array([0, 1, 1, 0])
    yield np.column_stack([np.ones(4), x]), np.full(4, rng.integers(1, 5))


@split.corner(points=0.9)
def split_scales(rng: Rng) -> Calls:
    """Features and targets from tiny to huge."""
    for scale, other in zip(SCALES, rng.permutation(SCALES), strict=True):
        X, y, _ = problem(rng, 6, 2, 1)
        yield X * [other, scale], y * scale
    X, y, _ = problem(rng, 6, 2, 1)
    yield X * 1e-6, y * 1e6
    # The best split parts two values that are close, but distinct.
    X = 1e-6 * np.array([[0], [1], [1 + 1e-7], [2]])
    yield X, np.array([0, 0, 9, 9]) + rng.random(4)
    # The last candidate wins, though only just.
    yield rng.uniform(1, 2) * np.arange(4.0)[:, None], 1e-6 * np.array([1, 0, 0, 1 + 1e-6])


def search_splits(X: Array, gain_of: Callable[[Array], float]) -> tuple[int, float, float]:
    found = [(j, t, gain_of(X[:, j] <= t)) for j in range(X.shape[1]) for t in midpoints(X[:, j])]
    return max(found, key=lambda candidate: candidate[2])


@split.mistake
def sides_unweighted(X: Array, y: Array) -> Any:
    """You give the two sides equal weight. Weight each side by its number of rows."""
    return search_splits(X, lambda left: y.var() - (y[left].var() + y[~left].var()) / 2)


@split.mistake
def sides_added(X: Array, y: Array) -> Any:
    """You subtract the whole variance of each side. Multiply each by its fraction of the rows."""
    return search_splits(X, lambda left: y.var() - y[left].var() - y[~left].var())


@split.mistake
def threshold_on_a_value(X: Array, y: Array) -> Any:
    """You split the rows correctly, but your threshold equals a data value. Where should it be?"""
    feature, threshold, gain = search_splits(X, lambda left: variance_gain(y, left))
    return feature, X[X[:, feature] <= threshold, feature].max(), gain


@split.mistake
def cut_between_equals(X: Array, y: Array) -> Any:
    """You also split between rows with equal values, which no threshold can separate."""
    found = []
    for j, column in enumerate(X.T):
        order = np.argsort(column, kind="stable")
        for i in range(1, len(y)):
            gain = variance_gain(y[order], np.arange(len(y)) < i)
            found.append((j, (column[order[i - 1]] + column[order[i]]) / 2, gain))
    return max(found, key=lambda candidate: candidate[2])


@split.mistake
def needs_a_gain(X: Array, y: Array) -> Any:
    """When every gain is 0, you return your starting values. Always accept the first candidate."""
    best = search_splits(X, lambda left: variance_gain(y, left))
    return best if best[2] > 0 else (None, None, 0.0)


@split.mistake
def close_values_merged(X: Array, y: Array) -> Any:
    """You never split between values that are very close. They are still distinct."""
    found = [
        (j, (low + high) / 2, variance_gain(y, column <= low))
        for j, column in enumerate(X.T)
        for low, high in itertools.pairwise(np.unique(column))
        if high - low > 1e-12
    ]
    return max(found, key=lambda candidate: candidate[2])


@split.mistake
def sample_variances(X: Array, y: Array) -> Any:
    """Your variances divide by $n - 1$. The docstring divides by $n$."""

    def variance(values: Array) -> float:
        return values.var(ddof=1) if len(values) > 1 else 0

    def gain(left: Array) -> float:
        return variance(y) - left.mean() * variance(y[left]) - (~left).mean() * variance(y[~left])

    return search_splits(X, gain)


@split.mistake
def standard_deviations(X: Array, y: Array) -> Any:
    """You measure impurity by the standard deviation. The gain is a reduction of the variance."""
    return search_splits(
        X, lambda left: y.std() - left.mean() * y[left].std() - (~left).mean() * y[~left].std()
    )


@split.mistake
def remaining_variance_returned(X: Array, y: Array) -> Any:
    """You return the variance that remains after the split. The gain is the variance that the split
    removes.
    """
    feature, threshold, gain = search_splits(X, lambda left: variance_gain(y, left))
    return feature, threshold, y.var() - gain


@split.probe
def gain_of_a_perfect_split(rng: Rng) -> Script:
    """When one split separates the targets perfectly, your gain is not the variance of `y`. The
    gain is the variance of the targets before the split, minus the weighted variance after it.
    """
    X, y = np.arange(6.0)[:, None], np.repeat([0, rng.uniform(5, 9)], 3)
    _, _, gain = yield construct(X, y)
    return bool(np.isclose(gain, y.var()))


@split.probe
def every_candidate_is_tried(rng: Rng) -> Script:
    """You miss a perfect split near the end of the last column. Try every column, and every
    threshold between two neighbouring distinct values in sorted order.
    """
    X = rng.normal(size=(30, 3))
    y = 5.0 * (X[:, 2] == X[:, 2].max())
    X[y > 0, :2] = np.median(X[:, :2], axis=0)
    feature, threshold, _ = yield construct(X, y)
    return bool(feature == 2 and np.sum(X[:, 2] > threshold) == 1)


@split.probe
def threshold_is_midway(rng: Rng) -> Script:
    """Your threshold is not midway between two neighbouring values of its column. Sort the distinct
    values, and use only the midpoints as candidates.
    """
    X, y = without_a_step(rng, 9)
    feature, threshold, _ = yield construct(X, y)
    return bool(np.isclose(midpoints(X[:, int(feature)]), threshold).any())


@split.probe
def gain_fits_the_split(rng: Rng) -> Script:
    """The gain that you return is not the reduction of variance at your own split. Subtract the
    variance of the targets on each side, weighted by that side's fraction of the rows.
    """
    X, y = without_a_step(rng, 9)
    feature, threshold, gain = yield construct(X, y)
    return bool(np.isclose(gain, variance_gain(y, X[:, int(feature)] <= threshold)))


@split.probe
def largest_gain_is_chosen(rng: Rng) -> Script:
    """Another split has a larger gain than the one that you return. Compare all the candidates of
    all the columns by their gain, and by nothing else.
    """
    for _ in range(8):
        X, y = with_a_lead(partial(without_a_step, rng, 12), 0.1)
        _, _, gain = yield construct(X, y)
        if gain < 0.9999 * solutions.best_split(X, y)[2]:
            return False
    return True


@split.also_right
def split_by_loop(X: Array, y: Array) -> Any:
    best = (0, 0.0, -math.inf)
    for j in range(X.shape[1]):
        for low, high in itertools.pairwise(sorted(set(X[:, j]))):
            left, right = y[X[:, j] <= low], y[X[:, j] > low]
            gain = np.var(y) - (len(left) * np.var(left) + len(right) * np.var(right)) / len(y)
            if gain > best[2]:
                best = (j, (low + high) / 2, gain)
    return best


@split.also_right
def by_running_sums(X: Array, y: Array) -> Any:
    order, sizes = np.argsort(X, axis=0), np.arange(1, len(y))[:, None]
    values, sums = np.sort(X, axis=0), np.cumsum(y[order], axis=0, dtype=float)[:-1]
    gains = (sums**2 / sizes + (y.sum() - sums) ** 2 / (len(y) - sizes)) / len(y) - y.mean() ** 2
    gains[values[:-1] == values[1:]] = -np.inf
    i, j = np.unravel_index(gains.argmax(), gains.shape)
    return j, values[i : i + 2, j].mean(), gains[i, j]
