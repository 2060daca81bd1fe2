import math
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from grader_tests._agreement import agrees
from grader_tests._inputs import SCALES
from grader_tests.model_tour._rules import near
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import model_tour as solutions

lloyd = Exercise(
    solutions.lloyd_kmeans, banned=["sklearn", "statsmodels", "seaborn", "scipy.cluster"]
)
lloyd.example(
    "one round, after which a row changes its cluster",
    """
    X = np.array([[0.0, 0.0], [1.0, 1.0], [8.0, 0.0], [9.0, 2.0]])
    lloyd_kmeans(X, X[:2], 1)
    """,
)
lloyd.example("a centre with no rows", "lloyd_kmeans(X, np.array([[0, 0], [50, 50], [9, 0]]), 3)")
lloyd.equivalent("set(labels) -> labels", "Moving a centre to the same mean again changes nothing.")


@lloyd.judge
def same_clusters(got: Any, expected: Any, X: Array, start: Array, n_rounds: int) -> bool:
    size = float(max(np.abs(X).max(), np.abs(start).max()))
    tolerances = [1e-9 * size, 0, 1e-9 * len(X) * size**2]
    return all(map(near, got, expected, tolerances))


@lloyd.case(points=5.6)
def rounds(rng: Rng) -> Calls:
    """From 0 to 50 rounds, with one centre or many."""
    X = np.array([[0], [1], [8], [9]]) + rng.uniform(0, 0.5, (4, 1))
    yield X, X[:2].copy(), 1
    for n, d, k, n_rounds in [
        (4, 2, 2, 0),
        (3, 3, 3, 2),
        (1, 1, 1, 1),
        (5, 2, 1, 2),
        (60, 4, 5, 3),
    ]:
        X = rng.normal(0.4, 1, (n, d))
        yield X, X[:k] + rng.normal(0, 0.1, (k, d)), n_rounds
    # Centres bunched at one end creep apart for dozens of rounds.
    X = (np.arange(150)[:, None] + rng.uniform(0, 0.2, (150, 1))) / 150
    yield X, X[:8].copy(), 50


@lloyd.corner(points=1)
def empty_clusters(rng: Rng) -> Calls:
    """Centres that have no rows, in every round or in one round, and more centres than rows."""
    for place in range(3):
        X = rng.normal(size=(4, 1))
        yield X, np.insert(X[:2], place, rng.uniform(20, 30), axis=0), 2
    yield rng.normal(size=(2, 2)), rng.normal(size=(4, 2)), 3
    yield np.array([[0], [1], [9]]) + rng.uniform(0, 0.2, (3, 1)), np.array([[1.0], [-1.5]]), 3


@lloyd.corner(points=0.7)
def integers_and_ties(rng: Rng) -> Calls:
    """Integer rows and centres, and rows exactly midway between two centres."""
    X = np.array([[0], [1], [2]]) * rng.choice([1, 3, 5]) + rng.integers(1, 9)
    for n_rounds in (0, 2):
        for start in ([0, 2], [2, 0]):
            yield X, X[start], n_rounds
    yield X, X[[0, 0]], 1
    yield np.array([[0], [0], [rng.integers(8, 20)]]), np.array([[1], [7]]), 1
    X = rng.integers(-9000, 9000, (12, 2))
    yield X, X[:3].copy(), 3


@lloyd.corner(points=0.7)
def lloyd_scales(rng: Rng) -> Calls:
    """Rows from tiny to huge, and rows close together far from the origin."""
    for scale in SCALES:
        X = scale * np.sort(rng.random((14, 1)), axis=0)
        yield X, X[:3].copy(), 4
    # Here every move is tiny beside the centres themselves, yet far above the tolerance.
    X = rng.uniform(1, 2) + 1e-5 * np.array([[0], [1], [3], [8], [9]]) / 9
    yield X, X[:2].copy(), 4
    yield 1e-6 * X, 1e-6 * X[:2], 4
    # The later centre is nearer by a hair, which is no tie.
    yield np.zeros((1, 1)), 1e-6 * np.array([[1 + 1e-8], [-1]]), 1


def moved(X: Array, centres: Array, n_rounds: int, if_empty: float | None = None) -> Array:
    """Move the centres in place. One with no rows goes to `if_empty`, or else stays."""
    for _ in range(n_rounds):
        labels = cdist(X, centres).argmin(axis=1)
        for j in range(len(centres)):
            if j in labels:
                centres[j] = X[labels == j].mean(axis=0)
            elif if_empty is not None:
                centres[j] = if_empty
    return centres


def assigned(X: Array, centres: Array) -> tuple[Array, Array, float]:
    squared = cdist(X, centres, "sqeuclidean")
    return centres, squared.argmin(axis=1), squared.min(axis=1).sum()


@lloyd.mistake
def mean_of_nothing(X: Array, start: Array, n_rounds: int) -> Any:
    """The mean of no rows is NaN. What does the docstring say about a centre that has no rows?"""
    return assigned(X, moved(X, start.astype(float), n_rounds, np.nan))


@lloyd.mistake
def empty_to_origin(X: Array, start: Array, n_rounds: int) -> Any:
    """You move a centre that has no rows to the origin. It must stay where it is."""
    return assigned(X, moved(X, start.astype(float), n_rounds, 0))


@lloyd.mistake
def integer_centres(X: Array, start: Array, n_rounds: int) -> Any:
    """A copy of an integer array holds integers, so the means lose their fractional part."""
    return assigned(X, moved(X, start.copy(), n_rounds))


@lloyd.mistake
def stale_labels(X: Array, start: Array, n_rounds: int) -> Any:
    """Your labels are from before the last move of the centres. Compute them again at the end."""
    centres, labels, _ = assigned(X, moved(X, start.astype(float), n_rounds - 1))
    centres = moved(X, centres, min(n_rounds, 1))
    return centres, labels, np.sum((X - centres[labels]) ** 2)


@lloyd.mistake
def cost_unsquared(X: Array, start: Array, n_rounds: int) -> Any:
    """Your cost is the sum of the distances. It must be the sum of their squares."""
    centres, labels, _ = assigned(X, moved(X, start.astype(float), n_rounds))
    return centres, labels, cdist(X, centres).min(axis=1).sum()


@lloyd.mistake
def nearly_settled(X: Array, start: Array, n_rounds: int) -> Any:
    """You stop when the centres move very little.
    You may stop only when they do not move at all.
    """
    centres = start.astype(float)
    for _ in range(n_rounds):
        if np.allclose(centres.copy(), moved(X, centres, 1)):
            break
    return assigned(X, centres)


@lloyd.mistake
def zeros_taken_for_none(X: Array, start: Array, n_rounds: int) -> Any:
    """You treat a cluster of rows at the origin as empty. Count its rows, whatever their values
    are.
    """
    centres = start.astype(float)
    for _ in range(n_rounds):
        labels = cdist(X, centres).argmin(axis=1)
        for j in set(labels[X.any(axis=1)]):
            centres[j] = X[labels == j].mean(axis=0)
    return assigned(X, centres)


@lloyd.mistake(tol=[1e-8, 1e-10])
def small_moves_ignored(X: Array, start: Array, n_rounds: int, tol: float = 1e-8) -> Any:
    """You stop when the moves are below a fixed size. When the data are tiny, every move is below
    that size.
    """
    centres = start.astype(float)
    for _ in range(n_rounds):
        if np.abs(centres.copy() - moved(X, centres, 1)).max() < tol:
            break
    return assigned(X, centres)


@lloyd.mistake
def medians(X: Array, start: Array, n_rounds: int) -> Any:
    """You move each centre to the median of its rows. The mean is the point that minimises the
    squared distances.
    """
    centres = start.astype(float)
    for _ in range(n_rounds):
        labels = cdist(X, centres).argmin(axis=1)
        for j in set(labels):
            centres[j] = np.median(X[labels == j], axis=0)
    return assigned(X, centres)


@lloyd.mistake
def assigned_once(X: Array, start: Array, n_rounds: int) -> Any:
    """You assign the rows only once. Every round must assign them again, to the centres that have
    moved.
    """
    return assigned(X, moved(X, start.astype(float), min(n_rounds, 1)))


@lloyd.probe
def labels_fit_final_centres(rng: Rng) -> Script:
    """Your labels are not the nearest of the centres that you return. After the last move, assign
    every row again by Euclidean distance.
    """
    X = rng.normal(size=(40, 2))
    centres, labels, _ = yield construct(X, X[:4].copy(), 1)
    return np.array_equal(labels, cdist(X, centres).argmin(axis=1))


@lloyd.probe
def cost_fits_final_centres(rng: Rng) -> Script:
    """Your cost is not the sum of the squared distances from the rows to their nearest final
    centres. It is a sum over all the rows, computed after the last move.
    """
    X = rng.normal(size=(40, 2))
    centres, _, cost = yield construct(X, X[:4].copy(), 1)
    return bool(np.isclose(cost, assigned(X, centres)[2]))


@lloyd.probe
def one_round(rng: Rng) -> Script:
    """After one round, your centres are not the means of the rows that were nearest to the starting
    centres. One round first assigns all the rows, and then moves every centre once.
    """
    X = rng.normal(size=(40, 2))
    centres, _, _ = yield construct(X, X[:4].copy(), 1)
    return np.allclose(centres, moved(X, X[:4].copy(), 1))


@lloyd.probe
def empty_centre_stays(rng: Rng) -> Script:
    """You move a centre that has no rows. Such a centre must stay where it is."""
    X = rng.normal(size=(8, 2))
    centres, _, _ = yield construct(X, np.r_[X[:2], [[50, 50]]], 1)
    return np.allclose(centres[2], 50)


@lloyd.probe
def later_rounds(rng: Rng) -> Script:
    """Your first round is right, but your centres after several rounds are not. Every round assigns
    all the rows again, to the latest centres, and then moves each centre to the mean of its rows.
    """
    X = rng.normal(size=(40, 2))
    return (yield from agrees(solutions.lloyd_kmeans, X, X[:4].copy(), 4, part=0))


@lloyd.also_right
def lloyd_by_loop(X: Array, start: Array, n_rounds: int) -> Any:
    rows, centres = X.tolist(), start.tolist()
    for done in range(n_rounds + 1):
        distances = [[math.dist(row, centre) for centre in centres] for row in rows]
        labels = [row.index(min(row)) for row in distances]
        for j in set(labels) if done < n_rounds else []:
            members = [row for row, label in zip(rows, labels, strict=True) if label == j]
            centres[j] = [sum(column) / len(members) for column in zip(*members, strict=True)]
    return centres, labels, sum(min(row) ** 2 for row in distances)


@lloyd.also_right
def until_settled(X: Array, start: Array, n_rounds: int) -> Any:
    centres = start
    for done in range(n_rounds + 1):
        labels = np.argmin(np.sum(centres**2, axis=1) - 2 * X @ centres.T, axis=1)
        members = np.eye(len(start))[labels].T
        counts = members.sum(axis=1, keepdims=True)
        new = np.where(counts > 0, members @ X / np.maximum(counts, 1), centres)
        if done == n_rounds or np.array_equal(new, centres):
            break
        centres = new
    return centres, labels, np.sum((X - centres[labels]) ** 2)
