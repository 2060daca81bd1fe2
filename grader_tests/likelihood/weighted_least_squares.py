import numpy as np

from grader_tests.likelihood._rules import FITTERS
from mlcourse.exercises import Array, Calls, Exercise, Rng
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
    """Tall and square designs, down to one column, with unequal and equal precision."""
    for n, p in [(3, 1), (4, 2), (3, 3), (1, 1), (500, 4)]:
        yield readings_with(rng, rng.uniform(0.2, 3, n), p)
    yield readings_with(rng, np.full(5, 0.3), 2)


@weighted.corner(points=1.6)
def precision_scales(rng: Rng) -> Calls:
    """Tiny, huge and wildly different uncertainties, and similar columns."""
    for scale in np.geomspace(1e-6, 2e5, 7):
        sigma = scale * rng.uniform(1, 5, 5)
        yield readings_with(rng, sigma, 2)
        yield *readings_with(rng, sigma / scale, 2)[:2], sigma
    yield readings_with(rng, rng.permutation(np.geomspace(1e-6, 1e6, 13)), 3)
    yield readings_with(rng, rng.uniform(0.5, 2, 12), 3, spread=99)


@weighted.corner(points=1.1)
def weighted_types(rng: Rng) -> Calls:
    """Integer designs, readings and uncertainties."""
    X = np.column_stack([rng.permutation(5) - 1, np.ones(5, int)])
    y = X[:, 0] ** 2 + rng.integers(3, 9)
    yield X, y, rng.permutation(5) + 1
    yield X, -y, rng.uniform(0.5, 2, 5)


def fit_with_weights(X: Array, y: Array, weights: Array) -> Array:
    return np.linalg.lstsq(X * np.sqrt(weights)[:, None], y * np.sqrt(weights))[0]


@weighted.mistake
def unweighted(X: Array, y: Array, sigma: Array) -> Array:
    """This is ordinary least squares: a poor reading pulls as hard as a precise one."""
    return np.linalg.lstsq(X, y)[0]


@weighted.mistake
def weights_too_mild(X: Array, y: Array, sigma: Array) -> Array:
    r"""Each squared residual gets the weight $1/\sigma$. Look where $\sigma$ stands in the sum."""
    return fit_with_weights(X, y, 1 / sigma)


@weighted.mistake
def weights_squared_twice(X: Array, y: Array, sigma: Array) -> Array:
    r"""Your weights come out as $1/\sigma^4$. Whatever multiplies a row is squared by the fit."""
    return fit_with_weights(X, y, (1 / sigma) ** 4)


@weighted.mistake
def readings_unscaled(X: Array, y: Array, sigma: Array) -> Array:
    """You rescale the design but not the readings, so the two no longer describe one model."""
    return np.linalg.lstsq(X / sigma[:, None], y)[0]


@weighted.mistake(eps=[1e-6, 1e-8, 1e-9, 1e-10, 1e-12])
def padded_variances(X: Array, y: Array, sigma: Array, eps: float = 1e-8) -> Array:
    """A small number added to each variance is not small when the variances are."""
    return fit_with_weights(X, y, 1 / (sigma**2 + eps))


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
