from typing import Any

import numpy as np

from grader_tests._agreement import agrees
from grader_tests.likelihood._rules import FITTERS
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import likelihood as solutions

weighted = Exercise(solutions.weighted_least_squares, banned=FITTERS)
weighted.example(
    "a line through three readings",
    """
    X, y = np.array([[0.0, 1.0], [1.0, 1.0], [2.0, 1.0]]), np.array([0.0, 1.0, 5.0])
    weighted_least_squares(X, y, np.array([0.1, 0.2, 2.0]))
    """,
)
weighted.example(
    "a constant, all in integers",
    "weighted_least_squares(np.array([[1], [1]]), np.array([10, 20]), np.array([1, 2]))",
)


@weighted.judge
def close_in_norm(got: Array, expected: Array, *args: Array) -> bool:
    return bool(np.linalg.norm(got - expected) <= 1e-6 * np.linalg.norm(expected) + 1e-12)


def readings_with(rng: Rng, sigma: Array, p: int, spread: float = 3) -> tuple[Array, Array, Array]:
    """A problem whose design, once divided by sigma, has the condition number `spread`."""
    n = len(sigma)
    left, right = np.linalg.qr(rng.normal(size=(n, p)))[0], np.linalg.qr(rng.normal(size=(p, p)))[0]
    X = sigma[:, None] * (left * np.geomspace(spread, 1, p)) @ right
    return X, X @ rng.uniform(2, 5, p) + sigma * rng.normal(size=n), sigma


@weighted.case(points=6.3)
def weighted_designs(rng: Rng) -> Calls:
    """`X` with more rows than columns, square, or with one column. Unequal and equal `sigma`."""
    for n, p in [(3, 1), (4, 2), (3, 3), (1, 1), (500, 4)]:
        yield readings_with(rng, rng.uniform(0.2, 3, n), p)
    yield readings_with(rng, np.full(5, 0.3), 2)


@weighted.corner(points=1.6)
def precision_scales(rng: Rng) -> Calls:
    """Tiny, huge and very different values of `sigma`, and nearly equal columns."""
    for scale in np.geomspace(1e-6, 2e5, 7):
        sigma = scale * rng.uniform(1, 5, 5)
        yield readings_with(rng, sigma, 2)
        yield *readings_with(rng, sigma / scale, 2)[:2], sigma
    yield readings_with(rng, rng.permutation(np.geomspace(1e-6, 1e6, 13)), 3)
    yield readings_with(rng, rng.uniform(0.5, 2, 12), 3, spread=99)


@weighted.corner(points=1.1)
def weighted_types(rng: Rng) -> Calls:
    """Integers in `X`, `y` and `sigma`."""
    X = np.column_stack([rng.permutation(5) - 1, np.ones(5, int)])
    y = X[:, 0] ** 2 + rng.integers(3, 9)
    yield X, y, rng.permutation(5) + 1
    yield X, -y, rng.uniform(0.5, 2, 5)


def fit_with_weights(X: Array, y: Array, weights: Array) -> Array:
    return np.linalg.lstsq(X * np.sqrt(weights)[:, None], y * np.sqrt(weights))[0]


@weighted.mistake
def unweighted(X: Array, y: Array, sigma: Array) -> Array:
    """This is ordinary least squares: a noisy reading has the same weight as a precise one."""
    return np.linalg.lstsq(X, y)[0]


@weighted.mistake
def weights_too_mild(X: Array, y: Array, sigma: Array) -> Array:
    r"""You give each squared residual the weight $1/\sigma$. Which power of $\sigma$ is in
    $\chi^2$?
    """
    return fit_with_weights(X, y, 1 / sigma)


@weighted.mistake
def weights_squared_twice(X: Array, y: Array, sigma: Array) -> Array:
    r"""Your weights are $1/\sigma^4$. If you multiply a row by a factor, the fit squares that
    factor.
    """
    return fit_with_weights(X, y, (1 / sigma) ** 4)


@weighted.mistake
def readings_unscaled(X: Array, y: Array, sigma: Array) -> Array:
    """You rescale `X` but not `y`. Both sides of each equation need the same factor."""
    return np.linalg.lstsq(X / sigma[:, None], y)[0]


@weighted.mistake(eps=[1e-6, 1e-8, 1e-9, 1e-10, 1e-12])
def padded_variances(X: Array, y: Array, sigma: Array, eps: float = 1e-8) -> Array:
    """You add a small number to each variance. That changes the weights when the variances are
    tiny.
    """
    return fit_with_weights(X, y, 1 / (sigma**2 + eps))


@weighted.mistake(power=[2, 1, 4])
def noisy_readings_preferred(X: Array, y: Array, sigma: Array, power: int = 2) -> Any:
    r"""You give the noisiest readings the largest weights. A reading with a large $\sigma$ should
    have a small weight.
    """
    return fit_with_weights(X, y, (1.0 * sigma) ** power)


@weighted.mistake(power=[1, 2])
def inputs_unscaled(X: Array, y: Array, sigma: Array, power: int = 1) -> Any:
    """Your weights act on `y`, but not on the matrix of the system that you solve. Both sides need
    the weights.
    """
    return np.linalg.lstsq(X, y / sigma**power)[0]


@weighted.mistake
def weights_only_on_the_left(X: Array, y: Array, sigma: Array) -> Any:
    """In your normal equations, the weights are in the matrix but not in the right-hand side. Both
    come from the same weighted sum.
    """
    return np.linalg.solve((X.T / sigma**2) @ X, X.T @ y)


@weighted.mistake
def each_column_alone(X: Array, y: Array, sigma: Array) -> Any:
    """You apply the one-parameter formula to each column separately. That is right only for
    orthogonal columns. Solve for all the parameters together.
    """
    return (X.T @ (y / sigma**2)) / ((X**2).T @ (1 / sigma**2))


@weighted.probe
def common_factor_cancels(rng: Rng) -> Script:
    """Your parameters change when every `sigma` is multiplied by the same number. The fit minimises
    a weighted sum of the squared residuals and nothing else. A common factor in the weights does
    not move that minimum.
    """
    X, y, sigma = readings_with(rng, rng.uniform(0.5, 2, 6), 2)
    return np.allclose((yield construct(X, y, sigma)), (yield construct(X, y, 3 * sigma)))


@weighted.probe
def weight_is_inverse_variance(rng: Rng) -> Script:
    r"""In your fit, a reading with half the standard deviation does not have the same effect as
    four copies of the reading. Each squared residual needs the weight $1/\sigma^2$.
    """
    X, y, sigma = readings_with(rng, rng.uniform(0.5, 2, 6), 2)
    rows = np.r_[0, 0, 0, np.arange(6)]
    copied = yield construct(X[rows], y[rows], sigma[rows])
    return np.allclose(copied, (yield construct(X, y, sigma / [2, 1, 1, 1, 1, 1])))


@weighted.probe
def weighted_error_minimised(rng: Rng) -> Script:
    r"""Other parameters have a lower weighted sum of squared residuals than yours. Fit all the
    parameters together, with `X` as given, and give each squared residual the weight $1/\sigma^2$.
    """
    return (
        yield from agrees(
            solutions.weighted_least_squares, *readings_with(rng, rng.uniform(0.5, 2, 6), 2)
        )
    )


@weighted.also_right
def by_inverse(X: Array, y: Array, sigma: Array) -> Array:
    W = np.diag(1 / sigma**2)
    return np.linalg.inv(X.T @ W @ X) @ X.T @ W @ y


@weighted.also_right
def weighted_by_loop(X: Array, y: Array, sigma: Array) -> Array:
    left, right = np.zeros((X.shape[1], X.shape[1])), np.zeros(X.shape[1])
    for row, reading, deviation in zip(X, y, sigma, strict=True):
        left += np.outer(row, row) / deviation**2
        right += row * reading / deviation**2
    return np.linalg.solve(left, right)
