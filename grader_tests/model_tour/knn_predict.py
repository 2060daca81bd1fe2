import math
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from grader_tests._agreement import agrees
from grader_tests._inputs import SCALES
from grader_tests.model_tour._inputs import problem, whole_problem
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import model_tour as solutions

knn = Exercise(
    solutions.knn_predict,
    banned=["sklearn", "statsmodels", "seaborn", "scipy.spatial.KDTree", "scipy.spatial.cKDTree"],
)
knn.example(
    "two neighbours",
    """
    X, y = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 3.0], [4.0, 4.0]]), np.array([1, 2, 7, 20])
    knn_predict(X, y, np.array([[0.2, 0.1], [3.0, 4.0]]), 2)
    """,
)
knn.example(
    "in a tie, the earlier row is nearer",
    "knn_predict(np.array([[3], [1], [2]]), np.array([30, 10, 20]), np.array([[2]]), 2)",
)


@knn.case(points=4.9)
def neighbour_counts(rng: Rng) -> Calls:
    """From one neighbour to all of them, in one dimension and in many."""
    for n, d, q, k in [(4, 2, 2, 2), (3, 3, 3, 1), (5, 1, 1, 3), (1, 1, 2, 1), (4, 2, 2, 4)]:
        yield *problem(rng, n, d, q), k
    for n, d, q, k in [(60, 3, 25, 7), (150, 30, 4, 40)]:
        yield *problem(rng, n, d, q), k


@knn.corner(points=1.1)
def tied_distances(rng: Rng) -> Calls:
    """Points at exactly equal distances, and queries that are training rows."""
    yield np.array([[3], [1], [1], [2]]), rng.normal(size=4), np.array([[2], [1]]), 2
    X = rng.integers(-2, 3, (70, 2))
    for k in (1, 5, 18):
        yield X, rng.normal(size=70), np.r_[X[:4], rng.integers(-3, 4, (4, 2))], k


@knn.corner(points=1)
def knn_scales_and_types(rng: Rng) -> Calls:
    """Integer and boolean targets, integer rows, and features from tiny to huge."""
    yield rng.normal(size=(4, 1)), np.array([1, 0, 1, 0], bool), rng.normal(size=(2, 1)), 3
    yield *whole_problem(rng, 6, 2, 4), 4
    yield rng.integers(-9000, 9000, (8, 2)), rng.normal(size=8), rng.normal(0, 5000, (3, 2)), 3
    yield *whole_problem(rng, 6, 1, 1)[:2], rng.uniform(-3, 3, (12, 1)), 1
    for scale in SCALES:
        X, y, X_query = problem(rng, 9, 2, 3)
        yield scale * X, y, scale * X_query, 3
    # The later row is nearer by a hair, which is no tie.
    yield np.array([[9000, 1], [9000, 0]]), rng.normal(size=2), np.array([[0, 0]]), 1
    yield np.array([[1 + 1e-8], [-1]]) * 1e-6, rng.normal(size=2), np.zeros((1, 1)), 1
    yield np.array([[0.9], [-0.2]]), rng.normal(size=2), np.array([[0]]), 1


@knn.mistake
def city_blocks(X: Array, y: Array, X_query: Array, k: int) -> Array:
    """You add the absolute differences. The docstring asks for the Euclidean distance."""
    return y[np.argsort(cdist(X_query, X, "cityblock"), kind="stable")[:, :k]].mean(axis=1)


@knn.mistake
def later_row_wins(X: Array, y: Array, X_query: Array, k: int) -> Array:
    """In a tie you choose the later row. Which row does the docstring count as nearer?"""
    return y[np.argsort(-cdist(X_query, X), kind="stable")[:, -k:]].mean(axis=1)


@knn.mistake
def all_ties_kept(X: Array, y: Array, X_query: Array, k: int) -> Array:
    """You keep every row within the $k$th distance. In a tie that is more than $k$ rows."""
    return np.array([y[row <= np.sort(row)[k - 1]].mean() for row in cdist(X_query, X)])


@knn.mistake
def ties_by_target(X: Array, y: Array, X_query: Array, k: int) -> Array:
    """Sorting (distance, target) pairs breaks ties by the target, not by the position in `X`."""
    ranked = [sorted(zip(row, y, strict=True)) for row in cdist(X_query, X)]
    return np.array([np.mean([target for _, target in pairs[:k]]) for pairs in ranked])


@knn.mistake
def nearest_skipped(X: Array, y: Array, X_query: Array, k: int) -> Array:
    """You skip the nearest row. It is a neighbour, even when it equals the query."""
    return y[np.argsort(cdist(X_query, X), kind="stable")[:, 1 : k + 1]].mean(axis=1)


@knn.mistake
def unstable_sort(X: Array, y: Array, X_query: Array, k: int) -> Array:
    """Your tied rows have no fixed order. NumPy's default sort may reorder equal entries."""
    return y[np.argsort(cdist(X_query, X))[:, :k]].mean(axis=1)


@knn.mistake(decimals=[9, 12])
def distances_rounded(X: Array, y: Array, X_query: Array, k: int, decimals: int = 9) -> Array:
    """You treat distances that are only close as a tie. Compare them without rounding."""
    return y[np.argsort(cdist(X_query, X).round(decimals), kind="stable")[:, :k]].mean(axis=1)


@knn.mistake(eps=[1e-12, 1e-8])
def weighted_by_distance(X: Array, y: Array, X_query: Array, k: int, eps: float = 1e-12) -> Any:
    """You give nearer neighbours more weight. All $k$ neighbours must have the same weight."""
    distances = cdist(X_query, X)
    nearest = np.argsort(distances, kind="stable")[:, :k]
    weights = 1 / (np.take_along_axis(distances, nearest, axis=1) + eps)
    return np.average(y[nearest], axis=1, weights=weights)


@knn.mistake
def median_of_neighbours(X: Array, y: Array, X_query: Array, k: int) -> Any:
    """You take the median of the neighbours' targets. The prediction is their mean."""
    return np.median(y[np.argsort(cdist(X_query, X), kind="stable")[:, :k]].astype(float), axis=1)


@knn.mistake
def features_standardised(X: Array, y: Array, X_query: Array, k: int) -> Any:
    """You standardise the features, which changes the distances. Use the features as given."""
    scale = np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
    return y[np.argsort(cdist(X_query / scale, X / scale), kind="stable")[:, :k]].mean(axis=1)


@knn.mistake
def farthest_rows(X: Array, y: Array, X_query: Array, k: int) -> Any:
    """You use the $k$ farthest rows. The nearest rows have the smallest distances."""
    return y[np.argsort(-cdist(X_query, X), kind="stable")[:, :k]].mean(axis=1)


@knn.probe
def all_rows_give_the_mean(rng: Rng) -> Script:
    """With `k` equal to the number of rows, your prediction is not the mean of `y`. The prediction
    is the ordinary mean of the neighbours' targets, with no weights and no vote.
    """
    X, y, X_query = problem(rng, 5, 2, 2)
    predictions = yield construct(X, y, X_query, 5)
    return np.allclose(predictions, y.mean())


@knn.probe
def euclidean_distance(rng: Rng) -> Script:
    """With `k = 1` you do not always return the target of the nearest row. Each query has its own
    nearest row among all the training rows, by Euclidean distance on the features as given.
    """
    X, y, X_query = problem(rng, 12, 2, 40)
    predictions = yield construct(X, y, X_query, 1)
    return np.allclose(predictions, y[cdist(X_query, X).argmin(axis=1)])


@knn.probe
def mean_of_the_nearest(rng: Rng) -> Script:
    """With `k = 3`, your prediction is not the mean target of the three nearest training rows. Each
    neighbour is chosen by its own distance to the query, and all have the same weight.
    """
    return (yield from agrees(solutions.knn_predict, *problem(rng, 12, 2, 5), 3))


@knn.also_right
def knn_by_loop(X: Array, y: Array, X_query: Array, k: int) -> Any:
    predictions = []
    for query in X_query:
        ranked = sorted((math.dist(row, query), i) for i, row in enumerate(X))
        predictions.append(sum(float(y[i]) for _, i in ranked[:k]) / k)
    return predictions


@knn.also_right
def by_inner_products(X: Array, y: Array, X_query: Array, k: int) -> Array:
    order = np.argsort(np.sum(X**2, axis=1) - 2 * X_query @ X.T, kind="stable")
    return (np.argsort(order) < k) @ y.astype(float) / k
