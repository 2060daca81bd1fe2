from typing import Any

import numpy as np
import scipy.linalg

from grader_tests._agreement import agrees
from grader_tests._inputs import (
    SCALES,
    away_from_zero,
    integer_design,
    orthonormal,
    whole_numbers,
    with_ones,
)
from grader_tests.least_squares._answer_parts import back_substitute
from grader_tests.least_squares._inputs import problem, residual_of
from grader_tests.least_squares._rules import FITTERS, weights_agree
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import least_squares as solutions
from solutions.given import regression_data

normal = Exercise(solutions.normal_equations, banned=FITTERS)
normal.example(
    "a line through three points",
    """
    X, y = np.array([[0, 1], [1, 1], [2, 1]]), np.array([1, 2, 4])
    normal_equations(X, y)
    """,
    tolerance=1e-3,
)
normal.example("one column, no intercept", "normal_equations(X[:, :1], y)", tolerance=1e-3)
normal.example(
    "the same line with very small inputs", "normal_equations(1e-5 * X, y)", tolerance=1e-3
)


@normal.judge
def within_a_thousandth(got: Array, expected: Array, X: Array, y: Array) -> bool:
    return weights_agree(got, expected, X, y, 1e-3)


@normal.case(points=7.9)
def ordinary_designs(rng: Rng) -> Calls:
    """Tall design matrices, with a column of ones last, first or not at all."""
    for n, p in [(4, 2), (9, 3), (40, 6)]:
        yield problem(rng, n, p)
        X = with_ones(rng, n, p)
        yield X, X @ away_from_zero(rng, p) + rng.normal(size=n)
        # Column-major, which is the layout that LAPACK can overwrite.
        yield np.asfortranarray(X[:, ::-1]), rng.normal(3, 1, n)
    X = with_ones(rng, 6, 3)
    yield X, X @ np.r_[away_from_zero(rng, 2), 0]
    yield X, np.full(6, rng.uniform(1, 2))
    yield np.r_[np.zeros((1, 3)), X, X[:2], X[:2]], np.r_[rng.normal(size=7), 5, 0, 5, 0]
    yield X, rng.normal(size=6) + [0, 0, 0, 0, 0, 500]
    yield np.eye(3)[rng.permutation([0, 0, 0, 1, 1, 2])], rng.normal(size=6)


@normal.corner(points=0.6)
def extreme_shapes(rng: Rng) -> Calls:
    """Square design matrices, single columns, many columns and many rows."""
    for n, p in [(2, 2), (3, 1), (1, 1), (3, 3), (4, 3), (8, 8), (30, 1), (36, 32)]:
        yield problem(rng, n, p)
    yield np.ones((4, 1)), rng.normal(2, 1, 4)
    yield np.diag(away_from_zero(rng, 3))[::-1].copy(), away_from_zero(rng, 3)
    yield with_ones(rng, 1200, 2), rng.normal(size=1200) + np.linspace(0, 5, 1200)


@normal.corner(points=0.8)
def integer_inputs(rng: Rng) -> Calls:
    """Integer design matrices and integer targets, separately and together."""
    for n, p in [(3, 2), (3, 1), (3, 3), (7, 3)]:
        X = integer_design(rng, n, p)
        yield X, whole_numbers(rng, n)
        yield X, rng.normal(size=n)
        yield problem(rng, n, p)[0], whole_numbers(rng, n)
    yield np.c_[rng.permutation(9)[:5], np.ones(5, int)], whole_numbers(rng, 5)
    yield integer_design(rng, 120, 4, high=10_000), whole_numbers(rng, 120, high=10_000)
    yield np.c_[rng.permutation(9) + 140, np.ones(9, int)], whole_numbers(rng, 9, high=100)


@normal.corner(points=0.7)
def design_scales(rng: Rng) -> Calls:
    """Design matrices at every scale from 1e-6 to 1e6."""
    for scale in SCALES:
        yield problem(rng, 4, 2, scale=scale)
    for scale in (1e-6, 1e6):
        yield problem(rng, 3, 1, scale=scale)
        yield problem(rng, 3, 3, scale=scale)
        X, y = problem(rng, 12, 5, scale=scale)
        yield X, scale * y
    # A determinant of this many small factors underflows to exactly zero.
    yield problem(rng, 32, 30, scale=1e-6)


@normal.corner(points=0.9)
def nearly_dependent(rng: Rng) -> Calls:
    """Condition numbers up to 1e4, at ordinary and extreme scales."""
    for condition in (30, 300, 3000):
        yield problem(rng, 4, 2, condition)
    for scale in (1, 1e-6, 1e-3, 1e6):
        for n, p in [(4, 2), (3, 3), (20, 6)]:
            yield problem(rng, n, p, 9990, scale)
    yield orthonormal(rng, 6, 3) * [1, 1.01e-4, 0.02], rng.normal(size=6)
    # A close fit, then a poor one, which feels rounding in X at the square of the condition.
    # With more than two columns, a permitted inverse would come close to the tolerance here.
    for _ in range(3):
        X = problem(rng, 5, 2, 9990)[0]
        y = X @ away_from_zero(rng, 2)
        yield X, y
        yield X, y + residual_of(rng, X)


@normal.corner(points=0.6)
def target_scales(rng: Rng) -> Calls:
    """Targets that are very small, very large, all zero, or unrelated to the features."""
    for power in (-60, -20, -12, -8, -4, 4, 8, 12, 20, 60):
        X, y = problem(rng, 3, 2)
        yield X, y * 10.0**power
    for scale in (1e-6, 1e6):
        X, y = problem(rng, 5, 3, 1000, scale)
        yield X, y / scale**2
    # Tiny targets with ordinary weights, and the reverse, tell a guard on y from rounding w.
    for scale, size in [(1e-6, 1e-9), (1e6, 1e-5)]:
        X, y = problem(rng, 3, 2, scale=scale)
        yield X, size * y
    X = problem(rng, 4, 2)[0]
    yield X, np.zeros(4)
    yield integer_design(rng, 2, 2), np.zeros(2, int)
    yield X, residual_of(rng, X)
    yield np.array([[1, 1], [-1, 1], [0, 1]]), np.array([1, 1, -2]) * rng.integers(1, 9)


@normal.stated(
    points=0.5,
    values={
        "02.weights": lambda w: w,
        "02.residual_sum": lambda w: np.sum(regression_data()[1] - regression_data()[0] @ w),
    },
)
def stated_weights() -> tuple[Array, Array]:
    """The course reading's weights for the regression data."""
    return regression_data()


@normal.mistake(ridge=[1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-8, 1e-9, 1e-10, 1e-12, 1e-14, 1e-15])
def hidden_ridge(X: Array, y: Array, ridge: float = 1e-8) -> Array:
    """You add a small number to the diagonal. When the entries of $X$ are very small, it changes
    the result. A matrix with full rank does not need it."""
    return np.linalg.solve(X.T @ X + ridge * np.eye(X.shape[1]), X.T @ y)


@normal.mistake(floor=[1e-8, 1e-10, 1e-12])
def determinant_guard(X: Array, y: Array, floor: float = 1e-10) -> Array:
    """You reject matrices that have full rank. A determinant depends on the units of $X$, so its
    size cannot tell you whether a matrix is singular."""
    if abs(np.linalg.det(X.T @ X)) < floor:
        raise ValueError("singular")
    return np.linalg.solve(X.T @ X, X.T @ y)


@normal.mistake
def integer_weights(X: Array, y: Array) -> Array:
    """Your result has the dtype of `X`. With an integer matrix, the weights lose their fractional
    parts."""
    return np.linalg.solve(X.T @ X, X.T @ y).astype(X.dtype)


@normal.mistake
def column_of_weights(X: Array, y: Array) -> Array:
    """Your weights have shape `(p, 1)`. If `y` stays one-dimensional, the weights will also be
    one-dimensional."""
    return np.linalg.solve(X.T @ X, X.T @ y[:, None])


@normal.mistake
def squeezed(X: Array, y: Array) -> Array:
    """With one column you return a scalar. Squeezing removes every axis of length one."""
    return np.linalg.solve(X.T @ X, X.T @ y).squeeze()


@normal.mistake
def intercept_added(X: Array, y: Array) -> Array:
    """You add a column of ones. `X` is already the design matrix: return one weight for each of its
    columns."""
    X = np.column_stack([X, np.ones(len(X))])
    return np.linalg.solve(X.T @ X, X.T @ y)


@normal.mistake
def single_precision(X: Array, y: Array) -> Array:
    r"""A float32 stores 7 digits, and solving with $X^\top X$ can lose 8. Use float64."""
    X, y = X.astype(np.float32), y.astype(np.float32)
    return np.linalg.solve(X.T @ X, X.T @ y)


@normal.mistake(decimals=[3, 4, 6, 8, 10])
def rounded(X: Array, y: Array, decimals: int = 6) -> Array:
    """Rounding to a fixed number of decimals turns small weights into zero. Round only when you
    print."""
    return np.round(np.linalg.solve(X.T @ X, X.T @ y), decimals)


@normal.mistake
def columns_one_by_one(X: Array, y: Array) -> Array:
    """You fit each column as if it were alone, which works only when they are orthogonal."""
    return X.T @ y / np.sum(X**2, axis=0)


@normal.mistake
def tiny_targets_as_zero(X: Array, y: Array) -> Array:
    """You treat very small targets as zero. They may only be measured in large units, and they need
    no special case."""
    return np.zeros(X.shape[1]) if np.allclose(y, 0) else np.linalg.solve(X.T @ X, X.T @ y)


@normal.mistake
def divided_by_zero_targets(X: Array, y: Array) -> Array:
    """Your weights are NaN when every target is zero. Do you divide by the size of `y`?"""
    size = np.abs(y).max()
    return np.linalg.solve(X.T @ X, X.T @ (y / size)) * size


@normal.mistake
def solved_without_projecting(X: Array, y: Array) -> Any:
    r"""You solve $X\mathbf{w} = \mathbf{y}$, which needs a square matrix. With more rows than
    columns there is usually no exact solution. Solve the normal equations instead."""
    return np.linalg.solve(X, y)


@normal.mistake
def multiplied_not_solved(X: Array, y: Array) -> Any:
    r"""You multiply by $X^\top X$. That matrix multiplies $\mathbf{w}$ in the normal equations, so
    you must solve for $\mathbf{w}$."""
    return X.T @ X @ (X.T @ y)


@normal.mistake
def entrywise_inverse(X: Array, y: Array) -> Any:
    r"""You take the reciprocal of each entry of $X^\top X$. That is not the inverse of the
    matrix."""
    return (1 / (X.T @ X)) @ (X.T @ y)


def is_roughly_right(X: Array, y: Array) -> Script:
    return weights_agree((yield construct(X, y)), solutions.normal_equations(X, y), X, y, 1e-2)


@normal.probe
def intercept_is_not_assumed(rng: Rng) -> Script:
    """Your weights are correct when the last column is all ones, but not for other matrices. Use
    `X` as given: do not centre it, and do not assume an intercept."""
    X, y = with_ones(rng, 6, 2), rng.normal(size=6)
    with_intercept = yield from agrees(solutions.normal_equations, X, y)
    return not with_intercept or (yield from is_roughly_right(*problem(rng, 6, 2)))


@normal.probe
def columns_are_fitted_together(rng: Rng) -> Script:
    """Your weights are correct when the columns are perpendicular, but not when they are
    correlated. Each weight depends on the other columns, so solve the whole system together."""
    X, y = orthonormal(rng, 6, 2), rng.normal(size=6)
    separate = yield from agrees(solutions.normal_equations, X, y)
    return not separate or (yield from is_roughly_right(X @ [[1, 0.9], [0, 0.4]], y))


@normal.probe
def residual_is_perpendicular(rng: Rng) -> Script:
    """Your residual is not perpendicular to the columns of `X`. So your weights do not solve the
    normal equations, and other weights have a lower squared error."""
    X, y = problem(rng, 6, 3)
    w = yield construct(X, y)
    return bool(np.abs(X.T @ (y - X @ w)).max() < 1e-2)


@normal.probe
def units_do_not_matter(rng: Rng) -> Script:
    """Your weights change when `X` and `y` are both multiplied by the same small number. The exact
    solution of the normal equations stays the same, so no part of the method may depend on a number
    of fixed size.
    """
    X, y = problem(rng, 5, 2)
    before = yield construct(X, y)
    return weights_agree((yield construct(1e-6 * X, 1e-6 * y)), before, X, y, 1e-2)


@normal.also_right
def by_inverse(X: Array, y: Array) -> Array:
    return np.linalg.inv(X.T @ X) @ X.T @ y


@normal.also_right
def by_inverse_last(X: Array, y: Array) -> Array:
    return np.linalg.inv(X.T @ X) @ (X.T @ y)


@normal.also_right
def by_cholesky(X: Array, y: Array) -> Array:
    return scipy.linalg.cho_solve(scipy.linalg.cho_factor(X.T @ X), X.T @ y)


@normal.also_right
def by_lu(X: Array, y: Array) -> Array:
    return scipy.linalg.lu_solve(scipy.linalg.lu_factor(X.T @ X), X.T @ y)


@normal.also_right
def by_qr(X: Array, y: Array) -> Array:
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y)


@normal.also_right
def by_svd(X: Array, y: Array) -> Array:
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (U.T @ y / s)


@normal.also_right
def by_elimination(X: Array, y: Array) -> Any:
    columns = [*X.T.tolist(), y.tolist()]
    rows = [[sum(a * b for a, b in zip(u, v, strict=True)) for v in columns] for u in columns[:-1]]
    for i, pivot in enumerate(rows):
        for row in rows[i + 1 :]:
            factor = row[i] / pivot[i]
            row[:] = [a - factor * b for a, b in zip(row, pivot, strict=True)]
    return back_substitute(rows, [row[-1] for row in rows])
