import math
from typing import Any

import numpy as np

from grader_tests._inputs import SCALES, whole_numbers
from grader_tests.likelihood._inputs import sweep
from mlcourse.exercises import Array, Calls, Exercise, Rng, call
from solutions import likelihood as solutions

density = Exercise(
    solutions.noise_log_density, banned=["scipy.stats", "sklearn", "statsmodels", "seaborn"]
)
density.example("Gaussian, the default", "noise_log_density(np.array([0.0, 1.0, -3.0]), 2.0)")
density.example("Laplace", 'noise_log_density(np.array([0, 1, -3]), 2.0, "laplace")')
density.example("far out in the tail", "noise_log_density(np.array([50.0]), 0.5)")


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
    """The reading's peaks of both densities at unit variance."""
    yield np.zeros(1), 1.0, "gaussian"
    yield np.zeros(1), 1.0, "laplace"


def log_density(r: Array, sigma: float, b: float, noise: str) -> Array:
    if noise == "gaussian":
        return -(np.log(2 * np.pi * sigma**2) + r**2 / sigma**2) / 2
    return -np.log(2 * b) - np.abs(r) / b


@density.mistake
def density_first(r: Array, sigma: float, noise: str = "gaussian") -> Array:
    """Far out, the density underflows to 0 before you take its logarithm. Simplify on paper."""
    return np.log(np.exp(log_density(r, sigma, sigma / np.sqrt(2), noise)))


@density.mistake
def laplace_density_first(r: Array, sigma: float, noise: str = "gaussian") -> Array:
    """Your Gaussian holds up far out, but the Laplace density underflows to 0 there too."""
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


@density.also_right
def density_by_loop(r: Array, sigma: float, noise: str = "gaussian") -> Any:
    if noise == "laplace":
        return [-math.log(2 * sigma**2) / 2 - math.sqrt(2) * abs(value) / sigma for value in r]
    return [-math.log(math.tau * sigma**2) / 2 - value**2 / (2 * sigma**2) for value in r]


@density.also_right
def by_standardising(r: Array, sigma: float, noise: str = "gaussian") -> Array:
    return log_density(r / sigma, 1.0, 0.5**0.5, noise) - np.log(sigma)
