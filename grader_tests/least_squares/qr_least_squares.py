import math
from typing import Any

import numpy as np
import scipy.linalg

from grader_tests._inputs import SCALES, away_from_zero, integer_design, whole_numbers, with_ones
from grader_tests.least_squares._answer_parts import back_substitute
from grader_tests.least_squares._inputs import problem, residual_of
from grader_tests.least_squares._rules import ALL_FITTERS, weights_agree
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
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
    "many very small columns",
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
    """Matrices of every shape with a small condition number, of floats and of integers."""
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
    """Powers of one input, which give nearly dependent columns."""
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
    """Very small and very large matrices with a large condition number, and targets of any
    scale."""
    for scale in SCALES[::3]:
        yield close_fit(rng, 3, 2, 9.9e8, scale)
    yield close_fit(rng, 40, 36, 1e8, 1e-6)
    for size in (1e-20, 1e-9, 1e9, 1e20, 0):
        X, y = close_fit(rng, 6, 3, 1e8)
        yield X, size * y


@qr.mistake
def gram_matrix_formed(X: Array, y: Array) -> Array:
    r"""You compute $X^\top X$. That squares the condition number, and no solver can recover the
    lost digits."""
    return np.linalg.solve(X.T @ X, X.T @ y)


@qr.mistake
def gram_matrix_factorised(X: Array, y: Array) -> Array:
    r"""You factorise $X^\top X$, which has already lost digits. Factorise $X$ itself."""
    Q, R = np.linalg.qr(X.T @ X)
    return scipy.linalg.solve_triangular(R, Q.T @ (X.T @ y))


@qr.mistake
def wrong_triangle(X: Array, y: Array) -> Array:
    """Your solver uses only the diagonal of $R$. Are the other entries above the diagonal or below
    it?"""
    Q, R = np.linalg.qr(X)
    return scipy.linalg.solve_triangular(R, Q.T @ y, lower=True)


@qr.mistake
def gram_schmidt(X: Array, y: Array) -> Array:
    """With Gram-Schmidt, rounding makes $Q$ far from orthonormal when the columns are nearly
    dependent. `np.linalg.qr` does not have this problem."""
    Q, R = X.astype(float), np.zeros((X.shape[1], X.shape[1]))
    for j in range(X.shape[1]):
        R[:j, j] = Q[:, :j].T @ X[:, j]
        Q[:, j] -= Q[:, :j] @ R[:j, j]
        R[j, j] = np.linalg.norm(Q[:, j])
        Q[:, j] /= R[j, j]
    return np.linalg.solve(R, Q.T @ y)


@qr.mistake
def triangle_refused(X: Array, y: Array) -> Array:
    """You reject a matrix that has full rank. A very small determinant can be rounded to exactly
    zero."""
    Q, R = np.linalg.qr(X)
    if np.linalg.det(R) == 0:
        raise ValueError("singular")
    return scipy.linalg.solve_triangular(R, Q.T @ y)


@qr.mistake
def transpose_not_cancelled(X: Array, y: Array) -> Any:
    r"""You solve a system with $R^\top R$, which equals $X^\top X$ and has the squared condition
    number. Cancel $R^\top$ on paper first."""
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R.T @ R, R.T @ (Q.T @ y))


@qr.mistake
def triangle_ignored(X: Array, y: Array) -> Any:
    r"""You return $Q^\top\mathbf{y}$, which gives the weights for the columns of $Q$. To get the
    weights for $X$, you must still solve a system with $R$."""
    return np.linalg.qr(X)[0].T @ y


@qr.mistake(transposed=[False, True])
def triangle_multiplied(X: Array, y: Array, transposed: bool = False) -> Any:
    r"""You multiply by $R$ or $R^\top$. $R$ is not orthogonal, and it multiplies $\mathbf{w}$, so
    you must solve a system with it."""
    Q, R = np.linalg.qr(X)
    return (R.T if transposed else R) @ (Q.T @ y)


@qr.mistake
def right_side_not_simplified(X: Array, y: Array) -> Any:
    r"""You solve with $R$, but your right-hand side is still $X^\top\mathbf{y}$. Substitute
    $X = QR$ and cancel $R^\top$ on both sides."""
    return scipy.linalg.solve_triangular(np.linalg.qr(X)[1], X.T @ y)


@qr.mistake
def wrong_factor_cancelled(X: Array, y: Array) -> Any:
    r"""You solve a system with $R^\top$. That is the factor that cancels on both sides. The factor
    that remains is $R$."""
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R.T, Q.T @ y)


@qr.probe
def residual_is_perpendicular(rng: Rng) -> Script:
    """Even with a small condition number, your residual is not perpendicular to the columns of `X`.
    So your system is not equivalent to the normal equations. Substitute $X = QR$ on both sides, and
    check what cancels."""
    X, y = problem(rng, 6, 3)
    w = yield construct(X, y)
    return bool(np.abs(X.T @ (y - X @ w)).max() < 1e-3)


@qr.probe
def condition_is_not_squared(rng: Rng) -> Script:
    r"""Your weights are correct when the condition number is small, but inaccurate when it is
    $10^7$. This happens when a method squares the condition number (as $X^\top X$, $R^\top R$ and
    $X^\top\mathbf{y}$ do), or changes or removes small values. Solve directly with $Q$ and $R$."""
    for _ in range(2):
        X, y = close_fit(rng, 6, 3, 1e7)
        if not weights_agree((yield construct(X, y)), solutions.qr_least_squares(X, y), X, y, 1e-4):
            return False
    return True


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
