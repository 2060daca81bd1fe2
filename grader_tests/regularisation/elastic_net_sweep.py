from typing import Any

import numpy as np

from grader_tests._inputs import whole_numbers
from grader_tests.regularisation._answer_parts import shrunk, swept
from grader_tests.regularisation._inputs import DESIGNS, ladder, problem, some_penalty
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import regularisation as solutions

net = Exercise(
    solutions.elastic_net_sweep, rtol=1e-7, atol=1e-7, banned=["sklearn", "statsmodels", "seaborn"]
)
net.example(
    "from zero",
    """
    X, y = np.array([[1.0, 2.0], [2.0, 1.0], [-1.0, 0.5]]), np.array([4.0, 1.0, 2.0])
    elastic_net_sweep(X, y, np.zeros(2), 0.4, 0.5)
    """,
)
net.example("from integer weights", "elastic_net_sweep(X, y, np.array([1, 2]), 0.4, 0.5)")


@net.case(points=5.6)
def both_penalties(rng: Rng) -> Calls:
    """Both penalties on tall, square and wide designs, from zero and from other weights."""
    for n, d in DESIGNS:
        X, y = problem(rng, n, d)
        for w in (rng.normal(size=d), np.zeros(d)):
            yield X, y, w, some_penalty(rng, X, y), rng.uniform(0.2, 2)


@net.corner(points=1)
def extreme_penalties(rng: Rng) -> Calls:
    """Either penalty absent or overwhelming, and repeated columns."""
    X, y = problem(rng, 4, 2)
    for lam1 in (0, some_penalty(rng, X, y), 1e4):
        for lam2 in (0, rng.uniform(0.2, 2), 1e4):
            yield X[:, [0, 1, 0]], y, rng.normal(size=3), lam1, lam2
    # This penalty makes 0 the minimiser, but one sweep from so far away does not reach it.
    X, y = rng.uniform(1, 2, (3, 2)), rng.uniform(0.1, 0.5, 3)
    yield X, y, rng.uniform(20, 30, 2), 3.0, rng.uniform(0.2, 2)


@net.corner(points=0.7)
def net_integers(rng: Rng) -> Calls:
    """Integer designs, targets and starting weights."""
    for lam1, lam2 in [(rng.uniform(0.1, 0.5), rng.uniform(0.2, 2)), (1, 2)]:
        X = whole_numbers(rng, 4, 3)
        yield X, X @ whole_numbers(rng, 3) + 1, whole_numbers(rng, 3), lam1, lam2
    X = np.array([[1, 2], [0, -1], [-1, -1]])
    yield X, np.array([9, 1, -7]) + whole_numbers(rng, 3), np.array([1, 0]), 0.1, 0.5


@net.corner(points=0.7)
def net_scales(rng: Rng) -> Calls:
    """Designs from tiny to huge."""
    for scale in ladder(rng, 1e-6, 1e3, 6).tolist():
        X, y = problem(rng, 4, 2)
        lam1, lam2 = scale * some_penalty(rng, X, y), scale**2 * rng.uniform(0.2, 2)
        yield scale * X, y, rng.normal(size=2) / scale, lam1, lam2
    X = 1e-6 * rng.uniform(1, 2, (3, 2)) * [0.1, 1]
    yield X, rng.uniform(1, 2, 3), rng.normal(size=2), 1e-9, 0.0
    yield np.full((2, 1), 1e3), rng.uniform(4e-4, 8e-4, 2), np.zeros(1), 0.01, 0.5


@net.mistake(factor=[2, 0.5])
def ridge_misweighted(
    X: Array, y: Array, w: Array, lam1: float, lam2: float, factor: float = 2
) -> Array:
    """The squared penalty is off by a factor of 2. Set the whole slope to zero, term by term."""
    return swept(X, y, w, lam1 / 2, np.mean(X**2, axis=0) + factor * lam2)


@net.mistake
def orthonormal_divisor(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Array:
    """Your divisor is right only for columns whose mean square is 1."""
    return swept(X, y, w, lam1 / 2, np.full(len(w), 1 + lam2))


@net.mistake
def lasso_then_ridge(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Array:
    """You rescale the lasso's update as if the design were orthonormal. Collect the $w_j^2$."""
    return swept(X, y, w, lam1 / 2, np.mean(X**2, axis=0) * (1 + lam2))


@net.mistake
def net_threshold_doubled(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Array:
    """Your threshold is too high. With `lam2 = 0` the update should be the lasso's."""
    return swept(X, y, w, lam1, np.mean(X**2, axis=0) + lam2)


@net.mistake
def integer_copy(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Array:
    """A copy of integer weights holds integers, so each update loses its fraction."""
    w = w.copy()
    for j, x in enumerate(X.T):
        w[j] = shrunk(np.mean(x * (y - X @ w + x * w[j])), lam1 / 2) / (np.mean(x**2) + lam2)
    return w


@net.mistake
def straight_to_zero(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Array:
    """For a large `lam1` you return zeros at once. One sweep from `w` need not get that far."""
    if lam1 >= 2 * np.abs(X.T @ y).max() / len(X):
        return np.zeros(len(w))
    return swept(X, y, w, lam1 / 2, np.mean(X**2, axis=0) + lam2)


@net.also_right
def by_gram_matrix(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Array:
    gram, pull = X.T @ X + len(X) * lam2 * np.eye(len(w)), X.T @ y
    w = np.array(w, float)
    for j, row in enumerate(gram):
        w[j] = shrunk(pull[j] - np.delete(row, j) @ np.delete(w, j), len(X) * lam1 / 2) / row[j]
    return w


@net.also_right
def net_by_loop(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Any:
    n, d = X.shape
    new = w.tolist()
    for j in range(d):
        slope, curvature = 0.0, 2 * lam2
        for i in range(n):
            slope += 2 * X[i, j] * (y[i] - sum(X[i, k] * new[k] for k in range(d) if k != j)) / n
            curvature += 2 * X[i, j] ** 2 / n
        new[j] = (max(slope - lam1, 0) + min(slope + lam1, 0)) / curvature
    return new
