import math
from typing import Any

import numpy as np

from grader_tests._inputs import away_from_zero, whole_numbers, with_ones
from grader_tests.least_squares._inputs import residual_of
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import least_squares as solutions
from solutions.given import regression_data

noise = Exercise(solutions.residual_noise, rtol=1e-6, atol=1e-12, banned=["statsmodels"])
noise.example(
    "four rows, two parameters",
    """
    X, y = np.array([[0, 1], [1, 1], [2, 1], [3, 1]]), np.array([1.0, 3.0, 2.0, 6.0])
    residual_noise(X, y, np.array([1.4, 0.9]))
    """,
)
noise.example("weights that are not the best", "residual_noise(X, y, np.array([1, 0]))")


@noise.case(points=4.4)
def fitted_weights(rng: Rng) -> Calls:
    """Least-squares fits with an intercept, down to one spare row."""
    for n, p in [(4, 2), (3, 2), (2, 1), (7, 6), (80, 5)]:
        X = with_ones(rng, n, p)
        w = rng.normal(size=p)
        yield X, X @ w + rng.uniform(0.5, 2) * residual_of(rng, X), w


@noise.corner(points=1.2)
def given_weights(rng: Rng) -> Calls:
    """Any weights, designs without an intercept or with dependent columns, and integers."""
    for n, p in [(3, 2), (5, 1), (12, 4)]:
        yield rng.normal(size=(n, p)), rng.normal(2, 1, n), rng.normal(size=p)
        yield whole_numbers(rng, n, p), whole_numbers(rng, n, high=99), whole_numbers(rng, p)
    yield np.outer(rng.normal(size=4), [1, 2]), rng.normal(2, 1, 4), rng.normal(size=2)
    yield np.outer(rng.normal(size=5), [1, 1, 0]), rng.normal(2, 1, 5), np.array([1.5, 0, 0])


@noise.corner(points=0.9)
def noise_levels(rng: Rng) -> Calls:
    """Residuals that are tiny, huge or zero."""
    for scale in (1e-9, 1e-6, 1e-3, 1e3, 4e5):
        yield rng.normal(size=(3, 1)), scale * away_from_zero(rng, 3), scale * rng.normal(size=1)
    X, w = whole_numbers(rng, 3, 2), whole_numbers(rng, 2)
    yield X, X @ w, w
    X, w = rng.uniform(1, 2, (3, 1)), rng.uniform(1000, 2000, 1)
    yield X, X @ w + 1e-3 * away_from_zero(rng, 3), w


@noise.stated(
    points=0.5,
    values={"02.residual_rms": lambda both: both[0], "02.sigma_corrected": lambda both: both[1]},
)
def stated_noise() -> tuple[Array, Array, Array]:
    """The reading's noise estimates for the regression data."""
    X, y = regression_data()
    return X, y, solutions.normal_equations(X, y)


@noise.mistake
def one_parameter(X: Array, y: Array, w: Array) -> Any:
    """$N - 1$ allows for fitting a mean. How many numbers were fitted here?"""
    rss = np.sum((y - X @ w) ** 2)
    return np.sqrt(rss / len(y)), np.sqrt(rss / (len(y) - 1))


@noise.mistake
def intercept_counted_twice(X: Array, y: Array, w: Array) -> Any:
    """You subtract one parameter too many. An intercept is already a column of `X`."""
    rss = np.sum((y - X @ w) ** 2)
    return np.sqrt(rss / len(y)), np.sqrt(rss / (len(y) - len(w) - 1))


@noise.mistake
def variances(X: Array, y: Array, w: Array) -> Any:
    """These are variances. The estimates should be in the units of $y$."""
    rss = np.sum((y - X @ w) ** 2)
    return rss / len(y), rss / (len(y) - len(w))


@noise.mistake
def residuals_centred(X: Array, y: Array, w: Array) -> Any:
    """`np.std` removes the mean first, and these residuals need not have mean zero."""
    return np.std(y - X @ w), np.std(y - X @ w, ddof=len(w))


@noise.mistake
def rank_counted(X: Array, y: Array, w: Array) -> Any:
    """Using the rank is sound statistics, but this contract counts every column."""
    rss = np.sum((y - X @ w) ** 2)
    return np.sqrt(rss / len(y)), np.sqrt(rss / (len(y) - np.linalg.matrix_rank(X)))


@noise.mistake
def zero_weights_not_counted(X: Array, y: Array, w: Array) -> Any:
    """You count only the weights that are not zero. Each column is a parameter all the same."""
    rss = np.sum((y - X @ w) ** 2)
    return np.sqrt(rss / len(y)), np.sqrt(rss / (len(y) - np.count_nonzero(w)))


@noise.also_right
def noise_by_loop(X: Array, y: Array, w: Array) -> Any:
    rss = sum((target - sum(row * w)) ** 2 for row, target in zip(X, y, strict=True))
    return [math.sqrt(rss / len(y)), math.sqrt(rss / (len(y) - len(w)))]


@noise.also_right
def by_the_norm(X: Array, y: Array, w: Array) -> Array:
    return np.linalg.norm(X @ w - y) / np.sqrt([len(y), len(y) - len(w)])
