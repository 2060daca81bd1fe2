import math
from typing import Any

import numpy as np

from grader_tests.likelihood._rules import FITTERS
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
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
    "integers, with stretches of 1 and 2",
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
    """Stretches above 1, stretches over the whole range, and stretches at or near 1."""
    yield gel(rng, rng.uniform(1.1, 3, 3))
    yield gel(rng, np.r_[1, rng.uniform(0.5, 0.9, 2)])
    yield gel(rng, rng.permutation(np.r_[0.2, 3, 1, 1, rng.uniform(0.2, 3, 20)]))
    yield gel(rng, 1 + rng.uniform(0.001, 0.01, 4) * [1, -1, 1, -1])
    yield np.array([1 + 5e-6, 0.9]), rng.uniform([2, -2], [3, -1]), rng.uniform([0.1, 1], [0.2, 2])


@hydrogel.corner(points=1.4)
def stress_units(rng: Rng) -> Calls:
    """Tiny, huge and integer stresses, and stresses that are zero or have the unexpected sign."""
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
    """Your weights are one divided by the standard deviation. What does the Gaussian NLL divide
    each squared residual by?
    """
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
    """Your residuals still have the units of stress. A standardised residual is measured in
    standard deviations of its own reading.
    """
    c1, error, z = gel_fit(2 * (stretch - stretch**-2), stress, sigma, 1 / sigma**2)
    return c1, error, z * sigma


@hydrogel.mistake(least=[1e-6, 1e-8, 1e-9])
def sigma_floored(stretch: Array, stress: Array, sigma: Array, least: float = 1e-8) -> Any:
    r"""You replace small values of $\sigma$ by a minimum value, which matters when all the stresses
    are tiny. Use each $\sigma$ as it is given.
    """
    sigma = np.maximum(sigma, least)
    return gel_fit(2 * (stretch - stretch**-2), stress, sigma, 1 / sigma**2)


@hydrogel.mistake
def never_negative(stretch: Array, stress: Array, sigma: Array) -> Any:
    """You do not let $c_1$ be negative. Return the fitted value, even if it is physically
    impossible.
    """
    g = 2 * (stretch - stretch**-2)
    c1, error, _ = gel_fit(g, stress, sigma, 1 / sigma**2)
    return max(c1, 0), error, (stress - max(c1, 0) * g) / sigma


@hydrogel.mistake
def nearly_at_rest_dropped(stretch: Array, stress: Array, sigma: Array) -> Any:
    """You remove readings whose stretch is close to 1. They cause no problem, so use every one."""
    return gel_fit(2 * (stretch - stretch**-2), stress, sigma, ~np.isclose(stretch, 1) / sigma**2)


@hydrogel.mistake(error=["weighted", "propagated", "unit", "residuals"])
def unweighted_fit(stretch: Array, stress: Array, sigma: Array, error: str = "weighted") -> Any:
    """Your $c_1$ comes from ordinary least squares. With unequal noise, maximum likelihood gives
    precise readings more weight than noisy ones.
    """
    g = 2 * (stretch - stretch**-2)
    c1, unit_error, z = gel_fit(g, stress, sigma, np.ones(len(g)))
    errors = {
        "weighted": 1 / np.linalg.norm(g / sigma),
        "propagated": np.linalg.norm(g * sigma) / (g @ g),
        "unit": unit_error,
        "residuals": unit_error * np.linalg.norm(z * sigma) / np.sqrt(max(len(g) - 1, 1)),
    }
    return c1, errors[error], z


@hydrogel.mistake
def weights_squared_again(stretch: Array, stress: Array, sigma: Array) -> Any:
    r"""Your weights are $1/\sigma^4$. If you multiply a row by a weight before a least-squares fit,
    the fit squares that weight.
    """
    return gel_fit(2 * (stretch - stretch**-2), stress, sigma, (1 / sigma) ** 4)


@hydrogel.mistake
def weighted_by_variance(stretch: Array, stress: Array, sigma: Array) -> Any:
    """You give the noisiest readings the largest weights. A reading with a large variance should
    have a small weight.
    """
    return gel_fit(2 * (stretch - stretch**-2), stress, sigma, 1.0 * sigma**2)


@hydrogel.mistake(fitted=[1, 0])
def error_rescaled(stretch: Array, stress: Array, sigma: Array, fitted: int = 1) -> Any:
    r"""You rescale the standard error by the size of the residuals. Here each $\sigma$ is known, so
    the standard error does not depend on the measured stresses.
    """
    c1, error, z = gel_fit(2 * (stretch - stretch**-2), stress, sigma, 1 / sigma**2)
    return c1, error * np.sqrt(z @ z / max(len(z) - fitted, 1)), z


@hydrogel.mistake
def error_divided_by_root_n(stretch: Array, stress: Array, sigma: Array) -> Any:
    r"""You also divide the standard error by $\sqrt N$. The sum over the readings already includes
    the effect of their number.
    """
    c1, error, z = gel_fit(2 * (stretch - stretch**-2), stress, sigma, 1 / sigma**2)
    return c1, error / np.sqrt(len(z)), z


@hydrogel.mistake
def error_of_a_weighted_mean(stretch: Array, stress: Array, sigma: Array) -> Any:
    """Your standard error is that of a weighted mean of the stresses. The standard error of $c_1$
    also depends on $g$, the factor that multiplies $c_1$.
    """
    c1, _, z = gel_fit(2 * (stretch - stretch**-2), stress, sigma, 1 / sigma**2)
    return c1, 1 / np.linalg.norm(1 / sigma), z


@hydrogel.mistake
def mean_of_ratios(stretch: Array, stress: Array, sigma: Array) -> Any:
    """You estimate $c_1$ from each reading and take the plain mean. These estimates are not equally
    precise, so minimise the weighted sum of squares instead.
    """
    g = 2 * (stretch - stretch**-2)
    c1 = np.mean(stress[g != 0] / g[g != 0])
    return c1, 1 / np.linalg.norm(g / sigma), (stress - c1 * g) / sigma


@hydrogel.probe
def exact_readings_recovered(rng: Rng) -> Script:
    """For readings that follow the model exactly, you do not return the true $c_1$. That value
    makes every residual 0, so it is the best fit for any noise levels. The fitted stress is
    $c_1 g$, where $g$ is everything in the model that multiplies $c_1$.
    """
    stretch, _, sigma = gel(rng, rng.uniform(0.4, 0.9, 5))
    c1, _, _ = yield construct(stretch, 6 * (stretch - stretch**-2), sigma)
    return np.isclose(c1, 3)


@hydrogel.probe
def weight_is_inverse_variance(rng: Rng) -> Script:
    r"""In your $c_1$, a reading with half the standard deviation does not have the same effect as
    four copies of the reading. Maximum likelihood gives each squared residual the weight
    $1/\sigma^2$.
    """
    stretch, stress, sigma = gel(rng, rng.uniform(0.4, 0.9, 5))
    rows = np.r_[0, 0, 0, np.arange(5)]
    copied = yield construct(stretch[rows], stress[rows], sigma[rows])
    precise = yield construct(stretch, stress, sigma / [2, 1, 1, 1, 1])
    return np.isclose(copied[0], precise[0])


@hydrogel.probe
def chi_squared_minimised(rng: Rng) -> Script:
    r"""Your $c_1$ does not minimise the weighted sum of the squared residuals. The noise is in the
    stress, so each residual is a difference of two stresses, and its square has the weight
    $1/\sigma^2$.
    """
    stretch, stress, sigma = gel(rng, rng.uniform(0.4, 0.9, 5))
    c1, _, _ = yield construct(stretch, stress, sigma)
    return np.isclose(c1, solutions.fit_hydrogel(stretch, stress, sigma)[0])


@hydrogel.probe
def error_ignores_the_stresses(rng: Rng) -> Script:
    """Your standard error changes when the measured stresses change. The noise levels are known, so
    it depends only on `sigma` and `stretch`, and not on the residuals.
    """
    stretch, stress, sigma = gel(rng, rng.uniform(0.4, 0.9, 5))
    first = yield construct(stretch, stress, sigma)
    second = yield construct(stretch, stress + rng.normal(size=5), sigma)
    return np.isclose(first[1], second[1])


@hydrogel.probe
def error_propagates_the_noise(rng: Rng) -> Script:
    """Your standard error is not the standard deviation of your $c_1$ over repeated experiments.
    $c_1$ is a weighted sum of the stresses: add the variances of its terms, and take the square
    root.
    """
    stretch, stress, sigma = gel(rng, rng.uniform(0.4, 0.9, 3))
    c1, error, _ = yield construct(stretch, stress, sigma)
    effects = []
    for shift in np.diag(sigma):
        effects.append((yield construct(stretch, stress + shift, sigma))[0] - c1)
    return np.isclose(error, np.linalg.norm(effects))


@hydrogel.probe
def residuals_have_unit_noise(rng: Rng) -> Script:
    """Your `z` is not each residual divided by the `sigma` of its own reading. A standardised
    residual is the measured stress minus the fitted stress, in units of that known standard
    deviation.
    """
    stretch, stress, sigma = gel(rng, rng.uniform(0.4, 0.9, 5))
    c1, _, z = yield construct(stretch, stress, sigma)
    return np.allclose(z * sigma, stress - 2 * c1 * (stretch - stretch**-2))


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
