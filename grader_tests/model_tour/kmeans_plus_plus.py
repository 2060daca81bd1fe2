import bisect
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from grader_tests._inputs import SCALES
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import model_tour as solutions

seeding = Exercise(
    solutions.kmeans_plus_plus, banned=["sklearn", "statsmodels", "seaborn", "scipy.cluster"]
)
seeding.example(
    "three centres",
    """
    X = np.array([[0.0], [1.0], [4.0], [6.0], [10.0]])
    kmeans_plus_plus(X, np.array([0.3, 0.5, 0.3]))
    """,
)
seeding.example("a centre is never chosen twice", "kmeans_plus_plus(X, np.array([0.0, 0.0]))")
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
    """Integer rows with repeats, and numbers that are 0, nearly 1, or at or near a boundary."""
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
    """Your weights are the distances, not their squares. So distant rows are chosen too rarely."""
    return draw_centres(X, uniforms, lambda D: D.min(axis=1), "right")


@seeding.mistake
def latest_centre_only(X: Array, uniforms: Array) -> Any:
    """You measure the distance only to the latest centre.
    A row may be nearer to an earlier centre.
    """
    return draw_centres(X, uniforms, lambda D: D[:, -1] ** 2, "right")


@seeding.mistake
def reaching_is_enough(X: Array, uniforms: Array) -> Any:
    """You stop where the cumulative sum equals the limit. It must be greater, or $u = 0$ can repeat
    a centre.
    """
    return draw_centres(X, uniforms, lambda D: D.min(axis=1) ** 2, "left")


@seeding.mistake
def first_weights_kept(X: Array, uniforms: Array) -> Any:
    """None of your weights is above 1. The weights of 1 are only for the first centre, and are not
    distances.
    """
    return draw_centres(X, uniforms, lambda D: np.minimum(D.min(axis=1) ** 2, 1), "right")


@seeding.mistake
def mark_nudged(X: Array, uniforms: Array) -> Any:
    """You add a small number for rounding. That changes your choice when $u$ is slightly below a
    boundary.
    """
    return draw_centres(X, uniforms + 1e-12, lambda D: D.min(axis=1) ** 2, "right")


@seeding.mistake
def farthest_row(X: Array, uniforms: Array) -> Any:
    """You always choose the farthest row. k-means++ makes a weighted draw with the next number in
    `uniforms`.
    """
    picks = [int(uniforms[0] * len(X))]
    for _ in uniforms[1:]:
        picks.append(int(cdist(X, X[picks]).min(axis=1).argmax()))
    return picks


@seeding.mistake
def all_centres_summed(X: Array, uniforms: Array) -> Any:
    """You add or average the distances to all the centres. A row's weight uses only its nearest
    centre.
    """
    return draw_centres(X, uniforms, lambda D: np.sum(D**2, axis=1), "right")


@seeding.mistake
def farthest_centre(X: Array, uniforms: Array) -> Any:
    """You use the distance to the farthest centre. A row's weight uses its nearest centre."""
    return draw_centres(X, uniforms, lambda D: D.max(axis=1) ** 2, "right")


@seeding.mistake
def first_centre_only(X: Array, uniforms: Array) -> Any:
    """You measure the distance only to the first centre. Update the weights after every choice."""
    return draw_centres(X, uniforms, lambda D: D[:, 0] ** 2, "right")


@seeding.mistake
def squared_twice(X: Array, uniforms: Array) -> Any:
    """You square distances that are already squared. The weight is the squared distance."""
    return draw_centres(X, uniforms, lambda D: D.min(axis=1) ** 4, "right")


@seeding.probe
def first_draw_is_uniform(rng: Rng) -> Script:
    """Your first centre is not the row that `uniforms[0]` selects when every row has weight 1. The
    first centre is also a draw.
    """
    for u in (0.17, 0.58, 0.93):
        picks = yield construct(rng.normal(size=(10, 2)), np.array([u]))
        if picks[0] != int(10 * u):
            return False
    return True


@seeding.probe
def second_draw(rng: Rng) -> Script:
    """Your first centre is right, but your second is wrong. Give each row its squared distance to
    the first centre as its weight. Keep the rows in their order, and compare the cumulative sum
    with `uniforms[1]` times the total.
    """
    for _ in range(6):
        arguments = rng.normal(size=(20, 2)), rng.random(2)
        picks = yield construct(*arguments)
        right = solutions.kmeans_plus_plus(*arguments)
        if picks[0] == right[0] and picks[1] != right[1]:
            return False
    return True


@seeding.probe
def later_draws(rng: Rng) -> Script:
    """Your first two centres are right, but later ones are wrong. After each choice, a row's weight
    is its squared distance to the nearest of all the centres so far.
    """
    for _ in range(3):
        arguments = rng.normal(size=(20, 2)), rng.random(5)
        picks = yield construct(*arguments)
        is_right = picks == solutions.kmeans_plus_plus(*arguments)
        if is_right[:2].all() and not is_right.all():
            return False
    return True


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
