import math
from typing import Any

import numpy as np

from grader_tests.likelihood._rules import FITTERS
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import likelihood as solutions

hydrogel = Exercise(solutions.fit_hydrogel, rtol=1e-7, atol=1e-10, banned=FITTERS)
hydrogel.example(
    "three readings in compression",
    """
    stretch, stress = np.array([0.9, 0.8, 0.5]), np.array([-3.0, -8.0, -45.0])
    fit_hydrogel(stretch, stress, np.array([0.2, 0.3, 4.0]))
    """,
)
hydrogel.example(
    "integers, at rest and in tension",
    "fit_hydrogel(np.array([1.0, 2.0]), np.array([1, 7]), np.array([2, 3]))",
)


def gel(rng: Rng, stretch: Array, unit: float = 1) -> tuple[Array, Array, Array]:
    """Noisy readings from a gel that stiffens, so that the model does not quite fit."""
    stress = rng.uniform(4, 12) * (stretch - stretch**-2) * (1 + (stretch - 1) ** 2)
    sigma = rng.uniform(0.2, 2, len(stretch))
    return stretch, unit * (stress + sigma * rng.normal(size=len(stretch))), unit * sigma


@hydrogel.case(points=7)
def compression(rng: Rng) -> Calls:
    """Compression tests, from one reading to many."""
    for n in (3, 1, 2, 80):
        yield gel(rng, rng.uniform(0.4, 0.95, n))
    yield solutions.hydrogel_data()


@hydrogel.corner(points=1.6)
def tension_and_rest(rng: Rng) -> Calls:
    """Tension, the whole range of stretch, and readings at and near a stretch of one."""
    yield gel(rng, rng.uniform(1.1, 3, 3))
    yield gel(rng, np.r_[1, rng.uniform(0.5, 0.9, 2)])
    yield gel(rng, rng.permutation(np.r_[0.2, 3, 1, 1, rng.uniform(0.2, 3, 20)]))
    yield gel(rng, 1 + rng.uniform(0.001, 0.01, 4) * [1, -1, 1, -1])
    yield np.array([1 + 5e-6, 0.9]), rng.uniform([2, -2], [3, -1]), rng.uniform([0.1, 1], [0.2, 2])


@hydrogel.corner(points=1.4)
def stress_units(rng: Rng) -> Calls:
    """Stresses in tiny and huge units, as integers, and of zero or the unexpected sign."""
    for unit in np.geomspace(1e-6, 1e4, 6):
        yield gel(rng, rng.uniform(0.5, 0.9, 4), unit)
    stretch, stress, _ = gel(rng, rng.uniform(0.5, 0.9, 4), 10)
    yield stretch, stress.astype(int), rng.permutation(4) + 2
    stretch, stress = rng.uniform(0.7, 0.9, 3), np.r_[0, rng.uniform(0.5, 1, 2)]
    yield stretch, 2e-6 * stress, rng.uniform(2e-10, 8e-10, 3)
    yield stretch, 1e6 * stress, rng.uniform(5e5, 1e6, 3)


def gel_fit(g: Array, stress: Array, sigma: Array, weights: Array) -> tuple[Any, Any, Array]:
    c1 = np.sum(weights * g * stress) / np.sum(weights * g * g)
    return c1, np.sum(weights * g * g) ** -0.5, (stress - c1 * g) / sigma


@hydrogel.mistake
def two_left_out(stretch: Array, stress: Array, sigma: Array) -> Any:
    """Your curve is right, but its constant is $2c_1$. Which factors belong to $g$?"""
    return gel_fit(stretch - stretch**-2, stress, sigma, 1 / sigma**2)


@hydrogel.mistake
def weights_not_squared(stretch: Array, stress: Array, sigma: Array) -> Any:
    """You weight by one over the standard deviation. What does the likelihood divide by?"""
    return gel_fit(2 * (stretch - stretch**-2), stress, sigma, 1 / sigma)


@hydrogel.mistake
def variance_returned(stretch: Array, stress: Array, sigma: Array) -> Any:
    """Your second result is a variance. A standard error has the units of $c_1$."""
    c1, error, z = gel_fit(2 * (stretch - stretch**-2), stress, sigma, 1 / sigma**2)
    return c1, error**2, z


@hydrogel.mistake
def residuals_reversed(stretch: Array, stress: Array, sigma: Array) -> Any:
    """Your residuals have the opposite sign. A reading above the curve should give $z > 0$."""
    c1, error, z = gel_fit(2 * (stretch - stretch**-2), stress, sigma, 1 / sigma**2)
    return c1, error, -z


@hydrogel.mistake
def raw_residuals(stretch: Array, stress: Array, sigma: Array) -> Any:
    """Your residuals are still stresses. Measure each in its own standard deviations."""
    c1, error, z = gel_fit(2 * (stretch - stretch**-2), stress, sigma, 1 / sigma**2)
    return c1, error, z * sigma


@hydrogel.mistake(least=[1e-6, 1e-8, 1e-9])
def sigma_floored(stretch: Array, stress: Array, sigma: Array, least: float = 1e-8) -> Any:
    r"""A floor under $\sigma$ is not small when the units are. Use each one as it is given."""
    sigma = np.maximum(sigma, least)
    return gel_fit(2 * (stretch - stretch**-2), stress, sigma, 1 / sigma**2)


@hydrogel.mistake
def never_negative(stretch: Array, stress: Array, sigma: Array) -> Any:
    """You keep $c_1$ from going below 0. Report what the readings say, however unphysical."""
    g = 2 * (stretch - stretch**-2)
    c1, error, _ = gel_fit(g, stress, sigma, 1 / sigma**2)
    return max(c1, 0), error, (stress - max(c1, 0) * g) / sigma


@hydrogel.mistake
def nearly_at_rest_dropped(stretch: Array, stress: Array, sigma: Array) -> Any:
    """You drop readings whose stretch is close to 1. They do no harm, so use every one."""
    return gel_fit(2 * (stretch - stretch**-2), stress, sigma, ~np.isclose(stretch, 1) / sigma**2)


@hydrogel.also_right
def hydrogel_by_loop(stretch: Array, stress: Array, sigma: Array) -> Any:
    rows = [(2 * (s**3 - 1) / s**2, P, sd) for s, P, sd in zip(stretch, stress, sigma, strict=True)]
    A = sum(g * g / sd**2 for g, _, sd in rows)
    c1 = sum(g * P / sd**2 for g, P, sd in rows) / A
    return c1, math.sqrt(1 / A), [(P - c1 * g) / sd for g, P, sd in rows]


@hydrogel.also_right
def by_pseudo_inverse(stretch: Array, stress: Array, sigma: Array) -> Any:
    column = 2 * (stretch - 1 / stretch**2) / sigma
    influence = np.linalg.pinv(column[:, None])[0]
    c1 = influence @ (stress / sigma)
    return c1, np.linalg.norm(influence), stress / sigma - c1 * column
