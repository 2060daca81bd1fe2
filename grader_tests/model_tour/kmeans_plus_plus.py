import bisect
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from grader_tests._inputs import SCALES
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import model_tour as solutions

seeding = Exercise(
    solutions.kmeans_plus_plus, banned=["sklearn", "statsmodels", "seaborn", "scipy.cluster"]
)
seeding.example(
    "three picks",
    """
    X = np.array([[0.0], [1.0], [4.0], [6.0], [10.0]])
    kmeans_plus_plus(X, np.array([0.3, 0.5, 0.3]))
    """,
)
seeding.example("a centre is never picked twice", "kmeans_plus_plus(X, np.array([0.0, 0.0]))")
seeding.equivalent("np.array(picks) -> picks", "A list of row numbers counts as an array.")


@seeding.case(points=4.2)
def random_picks(rng: Rng) -> Calls:
    """From one centre to one for every row."""
    for n, d, k in [(5, 1, 3), (6, 2, 4), (1, 1, 1), (7, 3, 1), (5, 2, 5), (150, 4, 12)]:
        yield rng.normal(0.4, 1, (n, d)), rng.random(k)
    for _ in range(4):
        yield rng.normal(0.4, 1, (20, 2)), rng.random(6)


@seeding.corner(points=0.9)
def exact_draws(rng: Rng) -> Calls:
    """Integer rows with repeats, and numbers that are 0, nearly 1, or on or beside a boundary."""
    X = np.array([[0], [0], [2], [-2]]) + rng.integers(-9, 9)
    for uniforms in ([0, 0, 0], [0.25, 0.5], [0.5, 0], [0.75, 1 - 1e-9], [1 - 1e-9, 0, 0.9]):
        yield X, np.array(uniforms, float)
    yield X, np.array([0.25 - 1e-13, 0.5 - 1e-13])
    yield np.array([[0], [9000], [1]]), np.array([0, 1 - 1e-9])
    yield rng.integers(-9000, 9000, (12, 2)).repeat(2, axis=0), rng.random(6)


@seeding.corner(points=0.9)
def seeding_scales(rng: Rng) -> Calls:
    """Rows from tiny to huge."""
    for scale in SCALES:
        yield scale * rng.normal(0.4, 1, (25, 2)), rng.random(6)
    yield 1e-6 * np.array([[0], [1e-3], [1]]), np.array([0.1, 0.5, rng.random()])


def draw_centres(X: Array, uniforms: Array, weigh: Callable[[Array], Array], side: Any) -> Any:
    """`weigh` makes the weights from each row's distances to the picks so far."""
    picks: list[Any] = []
    for u in uniforms:
        running = np.cumsum(weigh(cdist(X, X[picks])) if picks else np.ones(len(X)))
        picks.append(np.searchsorted(running, u * running[-1], side))
    return picks


@seeding.mistake
def plain_distance(X: Array, uniforms: Array) -> Any:
    """Your weights are plain distances, so far rows are favoured too little."""
    return draw_centres(X, uniforms, lambda D: D.min(axis=1), "right")


@seeding.mistake
def latest_centre_only(X: Array, uniforms: Array) -> Any:
    """You measure from the latest pick alone. A row may lie nearer to an earlier one."""
    return draw_centres(X, uniforms, lambda D: D[:, -1] ** 2, "right")


@seeding.mistake
def reaching_is_enough(X: Array, uniforms: Array) -> Any:
    """You stop where the running sum merely reaches the mark. At $u = 0$ that can repeat a pick."""
    return draw_centres(X, uniforms, lambda D: D.min(axis=1) ** 2, "left")


@seeding.mistake
def first_weights_kept(X: Array, uniforms: Array) -> Any:
    """None of your weights exceeds 1. The ones of the first pick are not distances to keep."""
    return draw_centres(X, uniforms, lambda D: np.minimum(D.min(axis=1) ** 2, 1), "right")


@seeding.mistake
def mark_nudged(X: Array, uniforms: Array) -> Any:
    """A margin for rounding moves your pick on when $u$ is just short of a boundary."""
    return draw_centres(X, uniforms + 1e-12, lambda D: D.min(axis=1) ** 2, "right")


@seeding.also_right
def seeding_by_loop(X: Array, uniforms: Array) -> Any:
    picks = [int(uniforms[0] * len(X))]
    for u in uniforms[1:]:
        weights = [min(math.dist(row, X[i]) for i in picks) ** 2 for row in X]
        picks.append(bisect.bisect_right(list(itertools.accumulate(weights)), u * sum(weights)))
    return picks


@seeding.also_right
def by_running_minimum(X: Array, uniforms: Array) -> Array:
    picks, nearest = np.zeros(len(uniforms), int), np.full(len(X), np.inf)
    for j, u in enumerate(uniforms):
        p = nearest / nearest.sum() if j else np.full(len(X), 1 / len(X))
        picks[j] = np.sum(np.cumsum(p) <= u)
        nearest = np.minimum(nearest, np.linalg.norm(X - X[picks[j]], axis=1) ** 2)
    return picks
