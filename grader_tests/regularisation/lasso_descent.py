import math
from typing import Any

import numpy as np

from grader_tests._inputs import whole_numbers
from grader_tests.regularisation._answer_parts import shrunk, swept
from grader_tests.regularisation._inputs import (
    DESIGNS,
    ladder,
    problem,
    some_penalty,
    with_spectrum,
)
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import regularisation as solutions

lasso = Exercise(
    solutions.lasso_descent, rtol=1e-7, atol=1e-7, banned=["sklearn", "statsmodels", "seaborn"]
)
lasso.example(
    "an orthonormal design, where one sweep is enough",
    "lasso_descent(np.array([[1, 1], [1, -1]]), np.array([3.2, 2.8]), 1.0, 1)",
)
lasso.example(
    "two sweeps over correlated columns",
    """
    X, y = np.array([[1.0, 2.0], [2.0, 1.0], [-1.0, 0.5]]), np.array([4.0, 1.0, 2.0])
    lasso_descent(X, y, 0.4, 2)
    """,
)


@lasso.case(points=4.1)
def first_sweeps(rng: Rng) -> Calls:
    """The first few sweeps on tall, square and wide designs, and no sweep at all."""
    for (n, d), n_sweeps in zip(DESIGNS, [2, 1, 3, 2, 1, 2, 4], strict=True):
        X, y = problem(rng, n, d)
        yield X, y, some_penalty(rng, X, y), n_sweeps
    yield *problem(rng, 3, 2), 0.1, 0


@lasso.case(points=2.9)
def many_sweeps(rng: Rng) -> Calls:
    """Long runs, with penalties from none to one that zeroes every weight."""
    X, y = problem(rng, 12, 5)
    for share in (0, 0.01, 0.3, 0.9, 1.1):
        yield X, y, float(share * 2 * np.abs(X.T @ y).max() / len(X)), 25
    # Columns this alike are still converging at the last sweep.
    X = rng.uniform(1, 2, (4, 1)) + with_spectrum(rng, 4, np.array([0.3, 0.3]))
    y = X @ rng.uniform([1, -4], [2, -3])
    # With small targets, moves that each look negligible add up to more than the tolerance.
    for size in (1, 1e-3, 1e-5, 2e-6):
        yield X, size * y, size * 1e-4, 200
    # The first weight stays 0 for a few sweeps, until the other two have drawn apart.
    X = np.array([[0, 1, 1], [1, 0, 0.3], [1, 0, 0]])
    yield X, np.array([0, 1, -1]) * rng.uniform(0.99, 1.01), 0.075, 20


@lasso.corner(points=1.5)
def awkward_columns(rng: Rng) -> Calls:
    """Zero, repeated, constant and centred columns, and integer data."""
    X, y = problem(rng, 3, 2)
    lam = some_penalty(rng, X, y)
    yield np.column_stack([np.zeros(3), X]), y, lam, 2
    yield np.column_stack([X, np.zeros(3)]), y, 0.0, 2
    yield np.column_stack([X[:, [0, 0]], np.ones(3)]), y, lam, 3
    yield np.triu(rng.uniform(1, 2, (3, 3))), y, lam / 10, 2
    yield np.array([[1, 2], [0, -1], [-1, -1]]), np.array([4, 1, -2]) + rng.random(3), 0.1, 2
    for lam in (rng.uniform(0.1, 0.5), 1):
        X = whole_numbers(rng, 5, 2)
        yield X, X @ whole_numbers(rng, 2) + whole_numbers(rng, 5), lam, 2


@lasso.corner(points=1.5)
def lasso_scales(rng: Rng) -> Calls:
    """Designs from tiny to huge."""
    for scale in ladder(rng, 1e-6, 1e3, 6):
        X, y = problem(rng, 4, 2)
        yield scale * X, y, some_penalty(rng, scale * X, y), 3
    X = 1e-6 * rng.uniform(1, 2, (3, 2)) * [0.1, 1]
    yield X, rng.uniform(1, 2, 3), 1e-9, 2
    yield np.full((2, 1), 1e3), rng.uniform(4e-4, 8e-4, 2), 0.01, 1


@lasso.mistake
def threshold_doubled(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """Your threshold is too high. Which cut-off did you derive for this objective?"""
    return swept(X, y, np.zeros(X.shape[1]), lam, np.mean(X**2, axis=0), n_sweeps)


@lasso.mistake
def sums_thresholded(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """Your penalty is too weak: it suits a sum of squared errors, and ours is a mean."""
    return swept(X, y, np.zeros(X.shape[1]), lam / 2 / len(X), np.mean(X**2, axis=0), n_sweeps)


@lasso.mistake
def unit_columns_assumed(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """Your update is right only for columns whose mean square is 1."""
    return swept(X, y, np.zeros(X.shape[1]), lam / 2, np.ones(X.shape[1]), n_sweeps)


@lasso.mistake
def all_at_once(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """Each update uses the weights of the last sweep. It should see those that just changed."""
    w, squares = np.zeros(X.shape[1]), np.mean(X**2, axis=0)
    for _ in range(n_sweeps):
        rho = X.T @ (y - X @ w) / len(X) + squares * w
        w = shrunk(rho, lam / 2) / np.where(squares > 0, squares, 1)
    return w


@lasso.mistake
def own_share_kept(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """Your residual still subtracts feature $j$'s own share, so a second sweep undoes the first."""
    w = np.zeros(X.shape[1])
    for _ in range(n_sweeps):
        for j in np.flatnonzero(X.any(axis=0)):
            w[j] = shrunk(X[:, j] @ (y - X @ w) / len(X), lam / 2) / np.mean(X[:, j] ** 2)
    return w


@lasso.mistake
def zero_column_divided(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """A column of zeros makes you divide 0 by 0. What does the contract say about its weight?"""
    w = np.zeros(X.shape[1])
    for _ in range(n_sweeps):
        for j, x in enumerate(X.T):
            w[j] = shrunk(np.mean(x * (y - X @ w + x * w[j])), lam / 2) / np.mean(x**2)
    return w


@lasso.mistake(tol=[1e-4, 1e-6, 1e-7])
def stopped_early(X: Array, y: Array, lam: float, n_sweeps: int, tol: float = 1e-6) -> Array:
    """You stop once the weights hardly move. Small moves add up, so make every sweep."""
    w = np.zeros(X.shape[1])
    for _ in range(n_sweeps):
        old, w = w, swept(X, y, w, lam / 2, np.mean(X**2, axis=0))
        if np.abs(w - old).max() < tol:
            break
    return w


@lasso.mistake
def centred_column_skipped(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """You skip a column whose entries add up to 0. That is not the same as a column of zeros."""
    kept = X * (X.sum(axis=0) != 0)
    return swept(kept, y, np.zeros(X.shape[1]), lam / 2, np.mean(X**2, axis=0), n_sweeps)


@lasso.mistake
def small_column_skipped(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """You take a column of tiny numbers for a column of zeros. Test for zero exactly."""
    kept = X * (np.sum(X**2, axis=0) > 1e-12)
    return swept(kept, y, np.zeros(X.shape[1]), lam / 2, np.mean(X**2, axis=0), n_sweeps)


@lasso.mistake
def zeros_never_revisited(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """Once a weight is 0 you leave it there. It can come back when the others have moved."""
    w, kept = np.zeros(X.shape[1]), X
    for _ in range(n_sweeps):
        w = swept(kept, y, w, lam / 2, np.mean(X**2, axis=0))
        kept = X * (w != 0)
    return w


@lasso.also_right
def running_residual(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    w, residual, norms = np.zeros(X.shape[1]), y.astype(float), np.sum(X**2, axis=0)
    for _ in range(n_sweeps):
        for j in np.flatnonzero(norms):
            new = shrunk(w[j] + X[:, j] @ residual / norms[j], len(X) * lam / (2 * norms[j]))
            residual -= (new - w[j]) * X[:, j]
            w[j] = new
    return w


@lasso.also_right
def lasso_by_loop(X: Array, y: Array, lam: float, n_sweeps: int) -> Any:
    n, d = X.shape
    w = [0.0] * d
    for _ in range(n_sweeps):
        for j in range(d):
            rho = square = 0.0
            for i in range(n):
                rho += X[i, j] * (y[i] - sum(X[i, k] * w[k] for k in range(d) if k != j)) / n
                square += X[i, j] ** 2 / n
            w[j] = (rho - math.copysign(lam / 2, rho)) / square if abs(rho) > lam / 2 else 0.0
    return w
