import math
from typing import Any

import numpy as np

from grader_tests._inputs import SCALES, whole_numbers
from grader_tests.likelihood._inputs import sweep
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import likelihood as solutions

density = Exercise(
    solutions.noise_log_density, banned=["scipy.stats", "sklearn", "statsmodels", "seaborn"]
)
density.example("Gaussian, the default", "noise_log_density(np.array([0.0, 1.0, -3.0]), 2.0)")
density.example("Laplace", 'noise_log_density(np.array([0, 1, -3]), 2.0, "laplace")')
density.example("a residual far from zero", "noise_log_density(np.array([50.0]), 0.5)")


def noise_levels(rng: Rng) -> Calls:
    """Residuals within a few standard deviations, of every scale and dtype."""
    for n in (3, 1):
        yield rng.normal(0, 2, n), rng.uniform(1.5, 3)
    yield np.r_[0, whole_numbers(rng, 3, high=9)], 3
    for sigma in SCALES[::2]:
        yield sigma * np.r_[0, sweep(rng, 1e-3, 5, 8)], sigma


@density.case(points=3)
def gaussian_noise(rng: Rng) -> Calls:
    """Gaussian noise, from very narrow to very wide."""
    yield from noise_levels(rng)
    yield call(rng.normal(size=2), rng.uniform(0.5, 0.9), noise="gaussian")


@density.case(points=3)
def laplace_noise(rng: Rng) -> Calls:
    """Laplace noise of a given standard deviation, from very narrow to very wide."""
    for pair in noise_levels(rng):
        yield call(*pair, noise="laplace")


@density.corner(points=2)
def distant_residuals(rng: Rng) -> Calls:
    """Residuals up to 10,000 standard deviations from zero."""
    for noise in ("gaussian", "laplace"):
        sigma = rng.uniform(0.3, 0.7)
        yield rng.uniform(600, 900, 2) * [1, -1], sigma, noise
        yield sigma * sweep(rng, 5, 1e4), sigma, noise


@density.stated(
    points=1,
    values={
        "05.gaussian_peak": lambda normal, _: np.exp(normal[0]),
        # The peak falls as 1 / sigma, so it is 1 where sigma equals the peak of unit variance.
        "05.peak_one_sigma": lambda normal, _: np.exp(normal[0]),
        "05.laplace_peak": lambda _, pointed: np.exp(pointed[0]),
    },
)
def peaks() -> Calls:
    """The maximum of each density with variance 1, as in the course reading."""
    yield np.zeros(1), 1.0, "gaussian"
    yield np.zeros(1), 1.0, "laplace"


def log_density(r: Array, sigma: float, b: float, noise: str) -> Array:
    if noise == "gaussian":
        return -(np.log(2 * np.pi * sigma**2) + r**2 / sigma**2) / 2
    return -np.log(2 * b) - np.abs(r) / b


@density.mistake
def density_first(r: Array, sigma: float, noise: str = "gaussian") -> Array:
    """Far from zero, the density underflows to 0 before you take its logarithm. Simplify the
    logarithm on paper first.
    """
    return np.log(np.exp(log_density(r, sigma, sigma / np.sqrt(2), noise)))


@density.mistake
def laplace_density_first(r: Array, sigma: float, noise: str = "gaussian") -> Array:
    """Your Gaussian is right far from zero, but your Laplace density underflows to 0 there before
    you take its logarithm.
    """
    logs = log_density(r, sigma, sigma / np.sqrt(2), noise)
    return logs if noise == "gaussian" else np.log(np.exp(logs))


@density.mistake
def sigma_as_scale(r: Array, sigma: float, noise: str = "gaussian") -> Array:
    r"""You use $\sigma$ as the Laplace scale $b$. Which $b$ gives the variance $\sigma^2$?"""
    return log_density(r, sigma, sigma, noise)


@density.mistake(factor=[2**0.5, 0.5])
def scale_misconverted(r: Array, sigma: float, noise: str = "gaussian", factor: float = 0.5) -> Any:
    r"""Your Laplace noise has the wrong width. Solve $2b^2 = \sigma^2$ for $b$ once more."""
    return log_density(r, sigma, factor * sigma, noise)


@density.mistake
def negated(r: Array, sigma: float, noise: str = "gaussian") -> Array:
    """This is the loss that you derived. The log-density falls as the residual grows."""
    return -log_density(r, sigma, sigma / np.sqrt(2), noise)


@density.mistake
def without_constants(r: Array, sigma: float, noise: str = "gaussian") -> Any:
    """You omit the factor outside the exponential. A loss can omit it, but a density needs it to
    have an area of 1.
    """
    return -((r / sigma) ** 2) / 2 if noise == "gaussian" else -np.sqrt(2) * np.abs(r) / sigma


@density.mistake
def sigma_as_variance(r: Array, sigma: float, noise: str = "gaussian") -> Any:
    """You treat `sigma` as the variance. It is the standard deviation."""
    return log_density(r, np.sqrt(sigma), np.sqrt(sigma / 2), noise)


@density.mistake
def density_of_standardised(r: Array, sigma: float, noise: str = "gaussian") -> Any:
    r"""This is the log-density of $r/\sigma$. The density of $r$ itself is lower when the noise is
    wider, because its area must stay 1.
    """
    return log_density(r / sigma, 1.0, np.sqrt(0.5), noise)


@density.probe
def area_is_one(rng: Rng) -> Script:
    """The exponential of your result does not have an area of 1, so your result is not the natural
    logarithm of a density. The area must be 1 for every `sigma` and for each kind of noise, so a
    wider density is also lower.
    """
    r, areas = np.linspace(-30, 30, 601), []
    for noise in ("gaussian", "laplace"):
        logs = yield construct(r, rng.uniform(2, 3), noise)
        areas.append(np.trapezoid(np.exp(logs), r))
    return np.allclose(areas, 1, atol=0.01)


@density.probe
def sigma_is_the_standard_deviation(rng: Rng) -> Script:
    """One of your densities does not have the standard deviation `sigma`. The Laplace scale $b$,
    the standard deviation and the variance are three different numbers.
    """
    r, sigma, variances = np.linspace(-30, 30, 601), rng.uniform(2, 3), []
    for noise in ("gaussian", "laplace"):
        logs = yield construct(r, sigma, noise)
        variances.append(np.trapezoid(r**2 * np.exp(logs), r))
    return np.allclose(variances, sigma**2, rtol=0.01)


@density.also_right
def density_by_loop(r: Array, sigma: float, noise: str = "gaussian") -> Any:
    if noise == "laplace":
        return [-math.log(2 * sigma**2) / 2 - math.sqrt(2) * abs(value) / sigma for value in r]
    return [-math.log(math.tau * sigma**2) / 2 - value**2 / (2 * sigma**2) for value in r]


@density.also_right
def by_standardising(r: Array, sigma: float, noise: str = "gaussian") -> Array:
    return log_density(r / sigma, 1.0, 0.5**0.5, noise) - np.log(sigma)
