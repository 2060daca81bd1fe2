import numpy as np

from grader_tests._inputs import SCALES, integer_design, with_ones
from grader_tests.least_squares._inputs import problem
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import least_squares as solutions

hat = Exercise(solutions.hat_matrix, rtol=0, atol=1e-6)
hat.example("a line through three points", "hat_matrix(np.array([[0, 1], [1, 1], [2, 1]]))")
hat.example("an intercept alone takes the mean", "hat_matrix(np.ones((2, 1)))")
hat.example("many tiny columns", "np.trace(hat_matrix(1e-6 * np.eye(32, 30)))")


@hat.case(points=6.3)
def hat_shapes(rng: Rng) -> Calls:
    """Tall and square designs, with and without a column of ones."""
    for n, p in [(3, 2), (3, 1), (3, 3), (1, 1), (40, 6)]:
        yield problem(rng, n, p)[0]
    yield with_ones(rng, 7, 3)


@hat.corner(points=1.1)
def hat_integers(rng: Rng) -> Calls:
    """Integer designs."""
    yield integer_design(rng, 3, 2)
    yield integer_design(rng, 4, 1)
    yield integer_design(rng, 12, 3, high=10_000)


@hat.corner(points=1.6)
def hat_scales(rng: Rng) -> Calls:
    """Tiny and huge designs, and nearly dependent columns."""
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
    """$XX^\\top$ is a projection only when the columns are orthonormal. What goes in between?"""
    return X @ X.T


@hat.mistake
def residual_maker(X: Array) -> Array:
    """Your matrix keeps the part of $\\mathbf{y}$ that the fit misses."""
    return np.eye(len(X)) - X @ np.linalg.solve(X.T @ X, X.T)


@hat.mistake(ridge=[1e-6, 1e-8, 1e-10, 1e-12])
def damped_hat(X: Array, ridge: float = 1e-8) -> Array:
    """A small number added to the diagonal is not small when $X$ is. Full rank needs none."""
    return X @ np.linalg.solve(X.T @ X + ridge * np.eye(X.shape[1]), X.T)


@hat.mistake
def zero_determinant_refused(X: Array) -> Array:
    """You refuse a design that has full rank. A determinant can underflow to exactly zero."""
    if np.linalg.det(X.T @ X) == 0:
        raise ValueError("singular")
    return X @ np.linalg.solve(X.T @ X, X.T)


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
