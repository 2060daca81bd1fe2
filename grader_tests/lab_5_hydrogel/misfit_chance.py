from typing import Any

import numpy as np
from scipy import special, stats

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_5_hydrogel as solutions

misfit = Exercise(solutions.misfit_chance)
misfit.example(
    "four readings and one constant",
    "misfit_chance(np.array([0.5, -1.0, 3.0, 0.2]), np.array([0.5, 0.5, 2.0, 0.4]), 1)",
)


def residuals_and_sigma(rng: Rng, n: int, excess: float) -> tuple[Array, Array]:
    sigma = rng.uniform(0.2, 4, n)
    return excess * sigma * rng.normal(size=n), sigma


@misfit.case(points=6)
def good_and_bad_fits(rng: Rng) -> Calls:
    """Residuals that are about as large as their sigmas, or larger."""
    for n, p, excess in [(5, 2, 1), (7, 3, 1.4), (200, 4, 1), (40, 1, 6)]:
        yield *residuals_and_sigma(rng, n, excess), p


@misfit.corner(points=2)
def edges(rng: Rng) -> Calls:
    """Integers, no fitted constant, and one degree of freedom."""
    for n, p in [(6, 2), (4, 0), (4, 3)]:
        yield rng.integers(1, 30, n) * rng.choice([-1, 1], n), rng.integers(10, 30, n), p


@misfit.mistake
def constants_forgotten(residuals: Array, sigma: Array, n_constants: int) -> Any:
    """Each fitted constant removes one degree of freedom."""
    return solutions.misfit_chance(residuals, sigma, 0)


@misfit.mistake
def lower_tail(residuals: Array, sigma: Array, n_constants: int) -> Any:
    """That is the probability of a smaller chi-squared. A bad fit should give a small value."""
    reduced, chance = solutions.misfit_chance(residuals, sigma, n_constants)
    return reduced, 1 - chance


@misfit.mistake
def tail_of_the_reduced(residuals: Array, sigma: Array, n_constants: int) -> Any:
    """Compute the probability from chi-squared itself, not from the reduced chi-squared."""
    reduced, _ = solutions.misfit_chance(residuals, sigma, n_constants)
    return reduced, stats.chi2.sf(reduced, len(sigma) - n_constants)


@misfit.mistake
def sigma_unsquared(residuals: Array, sigma: Array, n_constants: int) -> Any:
    """Divide each residual by its sigma first, and then square."""
    return solutions.misfit_chance(residuals, np.sqrt(sigma), n_constants)


@misfit.also_right
def by_cdf(residuals: Array, sigma: Array, n_constants: int) -> Any:
    z, freedom = residuals / sigma, len(sigma) - n_constants
    return z @ z / freedom, 1 - stats.chi2.cdf(z @ z, df=freedom)


@misfit.also_right
def by_gamma_function(residuals: Array, sigma: Array, n_constants: int) -> Any:
    total, freedom = sum(residuals**2 / sigma**2), sigma.size - n_constants
    return total / freedom, special.gammaincc(freedom / 2, total / 2)
