import math
from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import away_from_zero, whole_numbers, with_ones
from grader_tests.least_squares._inputs import residual_of
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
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
    """Least-squares fits with an intercept, including fits with one degree of freedom."""
    for n, p in [(4, 2), (3, 2), (2, 1), (7, 6), (80, 5)]:
        X = with_ones(rng, n, p)
        w = rng.normal(size=p)
        yield X, X @ w + rng.uniform(0.5, 2) * residual_of(rng, X), w


@noise.corner(points=1.2)
def given_weights(rng: Rng) -> Calls:
    """Any weights, design matrices without an intercept or with dependent columns, and integers."""
    for n, p in [(3, 2), (5, 1), (12, 4)]:
        yield rng.normal(size=(n, p)), rng.normal(2, 1, n), rng.normal(size=p)
        yield whole_numbers(rng, n, p), whole_numbers(rng, n, high=99), whole_numbers(rng, p)
    yield np.outer(rng.normal(size=4), [1, 2]), rng.normal(2, 1, 4), rng.normal(size=2)
    yield np.outer(rng.normal(size=5), [1, 1, 0]), rng.normal(2, 1, 5), np.array([1.5, 0, 0])


@noise.corner(points=0.9)
def noise_levels(rng: Rng) -> Calls:
    """Residuals that are very small, very large or zero."""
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
    """The course reading's noise estimates for the regression data."""
    X, y = regression_data()
    return X, y, solutions.normal_equations(X, y)


@noise.mistake
def one_parameter(X: Array, y: Array, w: Array) -> Any:
    """You divide by $N - 1$, which is correct when only a mean is fitted. How many parameters are
    fitted here?"""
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
    """You subtract the mean of the residuals, as `np.std` does. These residuals may not have mean
    zero, and their mean is part of the error."""
    return np.std(y - X @ w), np.std(y - X @ w, ddof=len(w))


@noise.mistake
def rank_counted(X: Array, y: Array, w: Array) -> Any:
    """You subtract the rank of `X`. That is valid in statistics, but this docstring counts every
    column."""
    rss = np.sum((y - X @ w) ** 2)
    return np.sqrt(rss / len(y)), np.sqrt(rss / (len(y) - np.linalg.matrix_rank(X)))


@noise.mistake
def zero_weights_not_counted(X: Array, y: Array, w: Array) -> Any:
    """You count only the weights that are not zero. Every column counts as a parameter, even if its
    weight is zero."""
    rss = np.sum((y - X @ w) ** 2)
    return np.sqrt(rss / len(y)), np.sqrt(rss / (len(y) - np.count_nonzero(w)))


@noise.mistake
def intercept_not_counted(X: Array, y: Array, w: Array) -> Any:
    """You subtract one parameter too few. The intercept is also fitted, so its column counts like
    any other."""
    rss = np.sum((y - X @ w) ** 2)
    return np.sqrt(rss / len(y)), np.sqrt(rss / (len(y) - len(w) + 1))


@noise.mistake
def refitted(X: Array, y: Array, w: Array) -> Any:
    """You fit new weights. Compute the residuals from the given `w`, which may not be the best
    weights."""
    rss = np.sum((y - X @ np.linalg.lstsq(X, y)[0]) ** 2)
    return np.sqrt(rss / len(y)), np.sqrt(rss / (len(y) - len(w)))


@noise.mistake
def divided_by_parameters(X: Array, y: Array, w: Array) -> Any:
    """You divide by the number of parameters. The degrees of freedom are the directions that remain
    after the fit."""
    rss = np.sum((y - X @ w) ** 2)
    return np.sqrt(rss / len(y)), np.sqrt(rss / len(w))


@noise.mistake
def root_before_dividing(X: Array, y: Array, w: Array) -> Any:
    """You take the square root before you divide. Divide the sum of squares first, to get a
    variance, and then take the root."""
    length = np.linalg.norm(y - X @ w)
    return length / len(y), length / (len(y) - len(w))


@noise.mistake
def variance_factor_on_deviation(X: Array, y: Array, w: Array) -> Any:
    """You multiply a standard deviation by the correction factor for a variance. The degrees of
    freedom belong inside the square root."""
    rms = np.sqrt(np.mean((y - X @ w) ** 2))
    return rms, rms * len(y) / (len(y) - len(w))


@noise.probe
def uses_the_given_weights(rng: Rng) -> Script:
    """Your estimates do not change when `w` changes. Compute the residuals from the given weights,
    and do not fit again."""
    X, y = rng.normal(size=(6, 2)), rng.normal(size=6)
    before = yield construct(X, y, np.zeros(2))
    return not close(before, (yield construct(X, y, np.array([3.0, -2.0]))))


@noise.probe
def equal_residuals(rng: Rng) -> Script:
    """When every residual equals 3, your `rms` is not 3. It is the square root of the mean of the
    squared residuals, with no mean subtracted."""
    X, w = rng.normal(size=(6, 2)), rng.normal(size=2)
    rms, _ = yield construct(X, X @ w + 3, w)
    return close(rms, 3)


@noise.probe
def degrees_of_freedom(rng: Rng) -> Script:
    """Your `rms` is correct, but `corrected` is not. Divide the same sum of squares by the degrees
    of freedom before you take the root. Each column of `X` removes one degree of freedom."""
    args = with_ones(rng, 8, 3), rng.normal(size=8), rng.normal(size=3)
    rms = yield from agrees(solutions.residual_noise, *args, part=0)
    return not rms or (yield from agrees(solutions.residual_noise, *args, part=1))


@noise.also_right
def noise_by_loop(X: Array, y: Array, w: Array) -> Any:
    rss = sum((target - sum(row * w)) ** 2 for row, target in zip(X, y, strict=True))
    return [math.sqrt(rss / len(y)), math.sqrt(rss / (len(y) - len(w)))]


@noise.also_right
def by_the_norm(X: Array, y: Array, w: Array) -> Array:
    return np.linalg.norm(X @ w - y) / np.sqrt([len(y), len(y) - len(w)])
