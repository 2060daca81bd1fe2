from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_5_hydrogel as solutions

fit = Exercise(
    solutions.constants_and_covariance,
    rtol=1e-6,
    banned=[
        "scipy.optimize.curve_fit",
        "statsmodels.regression",
        "statsmodels.genmod",
        "statsmodels.miscmodels",
    ],
)
fit.example(
    "a line through three readings, one of them noisy",
    """
    rows = np.array([[0.0, 1.0], [1.0, 1.0], [3.0, 1.0]])
    constants_and_covariance(rows, np.array([1.0, 2.0, 6.0]), np.array([0.5, 0.5, 2.0]))
    """,
)


def readings(rng: Rng, n: int, p: int) -> tuple[Array, Array, Array]:
    sigma = rng.permutation(np.geomspace(0.4, 3, n)) * rng.uniform(0.8, 1.2, n)
    while np.linalg.cond(X := rng.normal(1, 1, (n, p))) > 30:
        pass
    return X, rng.normal(0, 8, n), sigma


@fit.case(points=9)
def unequal_precision(rng: Rng) -> Calls:
    """Several constants, and readings that differ in precision."""
    for n, p in [(4, 2), (6, 3), (200, 5)]:
        yield readings(rng, n, p)


@fit.corner(points=2)
def small_and_whole(rng: Rng) -> Calls:
    """Integers, a single constant, and as many constants as readings."""
    for n, p in [(5, 2), (4, 1), (3, 3)]:
        X, y, sigma = readings(rng, n, p)
        yield tuple(np.rint(one).astype(int) for one in (50 * X, 20 * y, 10 * sigma))


@fit.mistake
def unweighted(X: Array, y: Array, sigma: Array) -> Any:
    """Your constants ignore `sigma`. Divide each row, and its reading, by that row's sigma."""
    return np.linalg.lstsq(X, y, rcond=None)[0], solutions.constants_and_covariance(X, y, sigma)[1]


@fit.mistake
def weights_unsquared(X: Array, y: Array, sigma: Array) -> Any:
    """You weight each squared residual by $1/\\sigma$. The weight should be $1/\\sigma^2$."""
    return solutions.constants_and_covariance(X, y, np.sqrt(sigma))


@fit.mistake
def weights_squared_twice(X: Array, y: Array, sigma: Array) -> Any:
    """Divide the rows by $\\sigma$ and not $\\sigma^2$: least squares does the squaring."""
    return solutions.constants_and_covariance(X, y, sigma**2)


@fit.mistake
def not_inverted(X: Array, y: Array, sigma: Array) -> Any:
    """Your matrix grows when readings are added. The covariance matrix is its inverse."""
    c, C = solutions.constants_and_covariance(X, y, sigma)
    return c, np.linalg.inv(C)


@fit.mistake
def rescaled(X: Array, y: Array, sigma: Array) -> Any:
    """You scale the covariance by the residuals. Here, treat `sigma` as correct."""
    c, C = solutions.constants_and_covariance(X, y, sigma)
    return c, C * np.sum(((y - X @ c) / sigma) ** 2) / max(len(y) - len(c), 1)


@fit.also_right
def by_pseudoinverse(X: Array, y: Array, sigma: Array) -> Any:
    inverse = np.linalg.pinv((X.T / sigma).T)
    return inverse @ (y / sigma), inverse @ inverse.T


@fit.also_right
def by_weight_matrix(X: Array, y: Array, sigma: Array) -> Any:
    W = np.diag(1 / sigma**2)
    return np.linalg.solve(X.T @ W @ X, X.T @ W @ y), np.linalg.inv(X.T @ W @ X)
