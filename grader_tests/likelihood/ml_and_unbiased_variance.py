import math
from typing import Any

import numpy as np

from grader_tests._inputs import SCALES, whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import likelihood as solutions
from solutions.given import regression_data

variances = Exercise(solutions.ml_and_unbiased_variance, atol=0)
variances.example("two parameters", "ml_and_unbiased_variance(np.array([1.0, -2.0, 0.5, 0.5]), 2)")
variances.example("no intercept", "ml_and_unbiased_variance(np.array([2, 1, -1]), 1)")


@variances.case(points=3.9)
def parameter_counts(rng: Rng) -> Calls:
    """Residuals that sum to zero, with 1 to $N - 1$ parameters."""
    for n, p in [(4, 2), (2, 1), (6, 5), (300, 17)]:
        residuals = rng.normal(0, 2, n)
        yield residuals - residuals.mean(), p


@variances.corner(points=1.2)
def uncentred(rng: Rng) -> Calls:
    """Residuals that do not sum to zero, and models with no parameters."""
    for n, p in [(3, 1), (3, 0), (1, 0), (40, 3)]:
        yield rng.normal(2, 1, n), p


@variances.corner(points=0.9)
def residual_scales(rng: Rng) -> Calls:
    """Integer, tiny, huge and zero residuals."""
    yield whole_numbers(rng, 7, high=9), 2
    yield rng.integers(-10_000, 10_001, 50), 3
    yield rng.permutation(np.r_[0, whole_numbers(rng, 3, high=9)]), 1
    for scale in [0, *SCALES[::2]]:
        yield scale * rng.uniform(-1, 1, 5), 2


@variances.stated(
    points=1,
    values={
        "05.sigma_ml": lambda pair: math.sqrt(pair[0]),
        "05.sigma_corrected": lambda pair: math.sqrt(pair[1]),
    },
)
def regression_residuals() -> tuple[Array, int]:
    """The two noise estimates that the course reading gives for the regression data."""
    X, y = regression_data()
    return y - X @ np.linalg.lstsq(X, y)[0], 4


@variances.mistake
def recentred(residuals: Array, n_parameters: int) -> Any:
    """You subtract the mean of the residuals, as `np.var` does. That fits one more parameter."""
    return np.var(residuals), np.var(residuals, ddof=n_parameters)


@variances.mistake
def always_one_less(residuals: Array, n_parameters: int) -> Any:
    """$N - 1$ is right for a model with one parameter. How many does this one have?"""
    return np.mean(residuals**2), np.sum(residuals**2) / (len(residuals) - 1)


@variances.mistake
def intercept_twice(residuals: Array, n_parameters: int) -> Any:
    """You subtract one more for the intercept, but `n_parameters` already counts it."""
    return np.mean(residuals**2), np.sum(residuals**2) / (len(residuals) - n_parameters - 1)


@variances.mistake
def deviations(residuals: Array, n_parameters: int) -> Any:
    """These are standard deviations. The docstring asks for variances."""
    return np.sqrt(np.sum(residuals**2) / (len(residuals) - np.array([0, n_parameters])))


@variances.mistake
def exact_fits_uncounted(residuals: Array, n_parameters: int) -> Any:
    """You omit residuals of 0. A reading that is fitted exactly is still one of the $N$
    readings.
    """
    rss, n = np.sum(residuals**2), np.count_nonzero(residuals) or len(residuals)
    return rss / n, rss / (n - n_parameters)


@variances.mistake
def correction_reversed(residuals: Array, n_parameters: int) -> Any:
    """Your unbiased estimate is smaller than the maximum-likelihood one. The model has fitted some
    of the noise, so the correction must make the estimate larger.
    """
    return np.mean(residuals**2), np.mean(residuals**2) * (1 - n_parameters / len(residuals))


@variances.mistake
def sample_variances(residuals: Array, n_parameters: int) -> Any:
    """These are the two variances of a sample about its mean. Use the residuals as they are, and
    correct for all the fitted parameters, not only for one.
    """
    return np.var(residuals), np.var(residuals, ddof=1)


@variances.probe
def likelihood_ignores_the_count(rng: Rng) -> Script:
    """Your maximum-likelihood variance changes with `n_parameters`. Only the unbiased estimate
    corrects for the fitted parameters.
    """
    residuals = rng.normal(size=8)
    few, many = (yield construct(residuals, 1)), (yield construct(residuals, 4))
    return np.isclose(few[0], many[0])


@variances.probe
def correction_grows(rng: Rng) -> Script:
    """Your unbiased variance does not grow with `n_parameters`. Each parameter fits some of the
    noise, so the correction must grow with their number.
    """
    residuals = rng.normal(size=8)
    few, many = (yield construct(residuals, 1)), (yield construct(residuals, 4))
    return many[1] > few[1]


@variances.also_right
def variances_by_loop(residuals: Array, n_parameters: int) -> Any:
    rss, n = sum(value * value for value in residuals), len(residuals)
    return [rss / n, rss / (n - n_parameters)]


@variances.also_right
def by_correction_factor(residuals: Array, n_parameters: int) -> Any:
    likeliest = np.var(residuals) + np.mean(residuals) ** 2
    return likeliest, likeliest / (1 - n_parameters / len(residuals))
