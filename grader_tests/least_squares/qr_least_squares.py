import math
from typing import Any

import numpy as np
import scipy.linalg

from grader_tests._inputs import SCALES, away_from_zero, integer_design, whole_numbers, with_ones
from grader_tests.least_squares._answer_parts import back_substitute
from grader_tests.least_squares._inputs import problem, residual_of
from grader_tests.least_squares._rules import ALL_FITTERS, weights_agree
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import least_squares as solutions

qr = Exercise(solutions.qr_least_squares, banned=ALL_FITTERS)
qr.example(
    "a line through three points",
    "qr_least_squares(np.array([[0, 1], [1, 1], [2, 1]]), np.array([1, 2, 4]))",
)
qr.example(
    "columns that differ in the eighth decimal",
    """
    X = np.array([[1.0, 1.0], [1e-8, 0.0], [0.0, 1e-8]])
    qr_least_squares(X, X @ np.array([3.0, -1.0]))
    """,
    tolerance=1e-3,
)
qr.example(
    "many tiny columns",
    """
    sizes = np.geomspace(1e-6, 1e-14, 36)
    np.sum(qr_least_squares(np.diag(sizes), 2 * sizes))
    """,
)


@qr.judge
def within_a_ten_thousandth(got: Array, expected: Array, X: Array, y: Array) -> bool:
    return weights_agree(got, expected, X, y, 1e-4)


def close_fit(rng: Rng, n: int, p: int, condition: float, scale: float = 1) -> tuple[Array, Array]:
    """Ordinary weights, and a residual small enough to leave them well determined."""
    X = problem(rng, n, p, condition, scale)[0]
    y = X @ away_from_zero(rng, p)
    return X, y + (n > p) * np.linalg.norm(y) / condition * residual_of(rng, X)


@qr.case(points=1.5)
def easy_designs(rng: Rng) -> Calls:
    """Well-conditioned designs of every shape, of floats and of integers."""
    for n, p in [(3, 2), (3, 3), (4, 1), (1, 1), (150, 8)]:
        yield problem(rng, n, p)
    yield with_ones(rng, 6, 3), rng.normal(size=6)
    for n, p in [(3, 2), (7, 3)]:
        yield integer_design(rng, n, p), whole_numbers(rng, n)
        yield integer_design(rng, n, p), rng.normal(size=n)


@qr.case(points=4)
def hard_designs(rng: Rng) -> Calls:
    """Condition numbers from 1e4 to 1e9."""
    for condition in (9.9e8, 3e8, 1e8, 1e7, 9e6, 1e6, 1e5, 1e4):
        for n, p in [(3, 2), (4, 4), (25, 6)]:
            yield close_fit(rng, n, p, condition)


@qr.case(points=2.5)
def polynomial_designs(rng: Rng) -> Calls:
    """Powers of one input, whose columns look more and more alike."""
    for inputs, columns in [
        (1 + 1e-4 * np.arange(3), 2),
        (np.linspace(0, 1, 30), 12),
        (np.linspace(1, 2, 20), 8),
        (np.linspace(10, 11, 9), 4),
    ]:
        X = np.vander(inputs, columns)
        yield X, X @ away_from_zero(rng, columns)


@qr.corner(points=3)
def hard_scales(rng: Rng) -> Calls:
    """Ill-conditioned designs that are tiny or huge, and targets of any scale."""
    for scale in SCALES[::3]:
        yield close_fit(rng, 3, 2, 9.9e8, scale)
    yield close_fit(rng, 40, 36, 1e8, 1e-6)
    for size in (1e-20, 1e-9, 1e9, 1e20, 0):
        X, y = close_fit(rng, 6, 3, 1e8)
        yield X, size * y


@qr.mistake
def gram_matrix_formed(X: Array, y: Array) -> Array:
    """Forming $X^\\top X$ squares the condition number, and no solver can undo that."""
    return np.linalg.solve(X.T @ X, X.T @ y)


@qr.mistake
def gram_matrix_factorised(X: Array, y: Array) -> Array:
    """You factorise $X^\\top X$, whose digits are already lost. Factorise $X$ itself."""
    Q, R = np.linalg.qr(X.T @ X)
    return scipy.linalg.solve_triangular(R, Q.T @ (X.T @ y))


@qr.mistake
def wrong_triangle(X: Array, y: Array) -> Array:
    """Only the diagonal of $R$ is being used. On which side of it are the other entries?"""
    Q, R = np.linalg.qr(X)
    return scipy.linalg.solve_triangular(R, Q.T @ y, lower=True)


@qr.mistake
def gram_schmidt(X: Array, y: Array) -> Array:
    """Gram-Schmidt loses orthogonality when columns nearly agree. `np.linalg.qr` does not."""
    Q, R = X.astype(float), np.zeros((X.shape[1], X.shape[1]))
    for j in range(X.shape[1]):
        R[:j, j] = Q[:, :j].T @ X[:, j]
        Q[:, j] -= Q[:, :j] @ R[:j, j]
        R[j, j] = np.linalg.norm(Q[:, j])
        Q[:, j] /= R[j, j]
    return np.linalg.solve(R, Q.T @ y)


@qr.mistake
def triangle_refused(X: Array, y: Array) -> Array:
    """You refuse a design that has full rank. A determinant can underflow to exactly zero."""
    Q, R = np.linalg.qr(X)
    if np.linalg.det(R) == 0:
        raise ValueError("singular")
    return scipy.linalg.solve_triangular(R, Q.T @ y)


@qr.also_right
def qr_by_loop(X: Array, y: Array) -> Any:
    Q, R = scipy.linalg.qr(X)
    return back_substitute(R, (Q.T @ y)[: X.shape[1]])


@qr.also_right
def by_inverse_triangle(X: Array, y: Array) -> Array:
    Q, R = np.linalg.qr(X)
    return np.linalg.inv(R) @ Q.T @ y


@qr.also_right
def by_reflections(X: Array, y: Array) -> Any:
    A, p = np.column_stack([X, y]).astype(float), X.shape[1]
    for j in range(p):
        v = A[j:, j].copy()
        v[0] += math.copysign(np.linalg.norm(v), v[0])
        A[j:] -= 2 * np.outer(v, v @ A[j:]) / (v @ v)
    return back_substitute(A, A[:p, -1])
