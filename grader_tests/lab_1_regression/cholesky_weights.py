from typing import Any

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_1_regression as solutions

SOLVERS = [
    f"{library}.linalg.{name}"
    for library in ("numpy", "scipy")
    for name in ("solve", "inv", "pinv", "lstsq")
]
solver = Exercise(
    solutions.cholesky_weights,
    rtol=1e-6,
    atol=1e-6,
    banned=[*SOLVERS, "sklearn", "statsmodels", "seaborn"],
)
solver.example(
    "a line through three points",
    "cholesky_weights(np.array([[0.0, 1.0], [1.0, 1.0], [3.0, 1.0]]), np.array([1.0, 2.0, 6.0]))",
)


def problem(rng: Rng, n: int, p: int) -> tuple[Array, Array]:
    while np.linalg.cond(X := rng.normal(1, 1, (n, p))) > 100:
        pass
    return X, rng.normal(0, 3, n)


@solver.case(points=6)
def tall(rng: Rng) -> Calls:
    """Designs with more rows than columns."""
    for n, p in [(4, 2), (6, 3), (300, 12)]:
        yield problem(rng, n, p)


@solver.corner(points=2)
def small_and_whole(rng: Rng) -> Calls:
    """Integers, a single column, and a square design."""
    for n, p in [(5, 2), (4, 1), (3, 3)]:
        X, y = problem(rng, n, p)
        yield np.rint(200 * X).astype(int), np.rint(200 * y).astype(int)


@solver.mistake
def one_solve(X: Array, y: Array) -> Any:
    """You have solved only the system with $L$. Now solve the one with its transpose."""
    L = np.linalg.cholesky(X.T @ X)
    return solve_triangular(L, X.T @ y, lower=True), L


@solver.mistake
def read_as_upper(X: Array, y: Array) -> Any:
    """`solve_triangular` reads only the upper triangle unless you pass `lower=True`."""
    L = np.linalg.cholesky(X.T @ X)
    return solve_triangular(L.T, solve_triangular(L, X.T @ y)), L


@solver.mistake
def wrong_order(X: Array, y: Array) -> Any:
    """In $L L^\\top w = b$ the left factor is $L$, so solve with $L$ first."""
    L = np.linalg.cholesky(X.T @ X)
    return solve_triangular(L, solve_triangular(L.T, X.T @ y), lower=True), L


@solver.mistake
def upper_factor(X: Array, y: Array) -> Any:
    """Your factor is upper-triangular, as SciPy's is by default. Return its transpose."""
    w, L = solutions.cholesky_weights(X, y)
    return w, L.T


@solver.also_right
def by_scipy(X: Array, y: Array) -> Any:
    L = cholesky(X.T @ X, lower=True)
    return cho_solve((L, True), X.T @ y), L


@solver.also_right
def by_hand(X: Array, y: Array) -> Any:
    p = X.shape[1]
    A, b, L, z, w = X.T @ X, X.T @ y, np.zeros((p, p)), np.zeros(p), np.zeros(p)
    for j in range(p):
        rest = A[j:, j] - L[j:] @ L[j]
        L[j:, j] = rest / np.sqrt(rest[0])
        z[j] = (b[j] - L[j] @ z) / L[j, j]
    for j in reversed(range(p)):
        w[j] = (z[j] - L[:, j] @ w) / L[j, j]
    return w, L
