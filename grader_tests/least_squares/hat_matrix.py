from typing import Any

import numpy as np

from grader_tests._agreement import close
from grader_tests._inputs import SCALES, integer_design, with_ones
from grader_tests.least_squares._inputs import problem, residual_of
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import least_squares as solutions

hat = Exercise(solutions.hat_matrix, rtol=0, atol=1e-6)
hat.example("a line through three points", "hat_matrix(np.array([[0, 1], [1, 1], [2, 1]]))")
hat.example("with only an intercept, the fit is the mean", "hat_matrix(np.ones((2, 1)))")
hat.example("many very small columns", "np.trace(hat_matrix(1e-6 * np.eye(32, 30)))")


@hat.case(points=6.3)
def hat_shapes(rng: Rng) -> Calls:
    """Tall and square design matrices, with and without a column of ones."""
    for n, p in [(3, 2), (3, 1), (3, 3), (1, 1), (40, 6)]:
        yield problem(rng, n, p)[0]
    yield with_ones(rng, 7, 3)


@hat.corner(points=1.1)
def hat_integers(rng: Rng) -> Calls:
    """Integer design matrices."""
    yield integer_design(rng, 3, 2)
    yield integer_design(rng, 4, 1)
    yield integer_design(rng, 12, 3, high=10_000)


@hat.corner(points=1.6)
def hat_scales(rng: Rng) -> Calls:
    """Very small and very large design matrices, and nearly dependent columns."""
    for scale in SCALES:
        yield problem(rng, 3, 2, scale=scale)[0]
    for scale in (1e-6, 1, 1e6):
        yield problem(rng, 8, 3, 999, scale)[0]
    yield problem(rng, 32, 30, scale=1e-6)[0]


@hat.mistake
def stops_at_the_weights(X: Array) -> Array:
    """Your matrix turns targets into weights. One more product gives the fitted values."""
    return np.linalg.solve(X.T @ X, X.T)


@hat.mistake
def assumes_orthonormal(X: Array) -> Array:
    r"""$XX^\top$ is a projection only when the columns are orthonormal. Which matrix belongs
    between $X$ and $X^\top$?"""
    return X @ X.T


@hat.mistake
def residual_maker(X: Array) -> Array:
    """Your matrix gives the residuals, not the fitted values."""
    return np.eye(len(X)) - X @ np.linalg.solve(X.T @ X, X.T)


@hat.mistake(ridge=[1e-6, 1e-8, 1e-10, 1e-12])
def damped_hat(X: Array, ridge: float = 1e-8) -> Array:
    """You add a small number to the diagonal. When the entries of $X$ are very small, it changes
    the result. A matrix with full rank does not need it."""
    return X @ np.linalg.solve(X.T @ X + ridge * np.eye(X.shape[1]), X.T)


@hat.mistake
def zero_determinant_refused(X: Array) -> Array:
    """You reject a matrix that has full rank. A very small determinant can be rounded to exactly
    zero."""
    if np.linalg.det(X.T @ X) == 0:
        raise ValueError("singular")
    return X @ np.linalg.solve(X.T @ X, X.T)


@hat.mistake
def inverse_missing(X: Array) -> Any:
    r"""You multiply by $X^\top X$. The weights come from solving the normal equations, which needs
    the inverse of that matrix."""
    return X @ (X.T @ X) @ X.T


@hat.mistake
def columns_one_by_one(X: Array) -> Any:
    """You project onto each column separately and add the results. That is correct only when the
    columns are perpendicular."""
    return (X / np.sum(X**2, axis=0)) @ X.T


@hat.mistake
def intercept_added(X: Array) -> Any:
    """You add a column of ones. `X` is already the design matrix, so use it as given."""
    X = np.column_stack([X, np.ones(len(X))])
    return X @ np.linalg.pinv(X)


@hat.mistake
def identity(X: Array) -> Any:
    """Your matrix is the identity, so the fit would equal every target. With more rows than
    columns, $X$ has no inverse, and you cannot cancel it."""
    return np.eye(len(X))


@hat.mistake
def leverages_only(X: Array) -> Any:
    """You keep only the diagonal entries, which are the leverages. Each fitted value also depends
    on the other targets."""
    return np.diag(np.diag(X @ np.linalg.solve(X.T @ X, X.T)))


@hat.probe
def is_a_projection(rng: Rng) -> Script:
    """Applying your matrix twice gives a different result from applying it once. Fitted values are
    already in the column space, so a projection must leave them unchanged."""
    P = yield construct(problem(rng, 5, 2)[0])
    return close(P @ P, P)


@hat.probe
def keeps_the_columns(rng: Rng) -> Script:
    """Your matrix changes a column of `X`. A column is already in the column space, so its
    projection must be the column itself."""
    X = problem(rng, 5, 2)[0]
    return close((yield construct(X)) @ X, X)


@hat.probe
def removes_the_residual(rng: Rng) -> Script:
    """Your matrix does not give zero for a vector that is perpendicular to every column of `X`. It
    must project onto the column space of `X` as given, and onto nothing more."""
    X = problem(rng, 5, 2)[0]
    return close((yield construct(X)) @ residual_of(rng, X), 0)


@hat.also_right
def hat_by_inverse(X: Array) -> Array:
    return X @ np.linalg.inv(X.T @ X) @ X.T


@hat.also_right
def hat_by_qr(X: Array) -> Array:
    Q = np.linalg.qr(X)[0]
    return Q @ Q.T


@hat.also_right
def hat_by_loop(X: Array) -> Array:
    return np.column_stack([X @ np.linalg.lstsq(X, unit)[0] for unit in np.eye(len(X))])
