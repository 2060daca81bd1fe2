from typing import Any

import numpy as np
from scipy.interpolate import make_smoothing_spline

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_5_hydrogel as solutions
from solutions.lab_5_hydrogel import constants_and_covariance, stiffening_design

from ._simulator import own_test, random_allowances

limit = Model(solutions.neo_hookean_limits, seconds=90)
limit.example(
    "on the 60 practice gels, the mean absolute error is at most 0.009",
    """
    differences = [
        neo_hookean_limits(s, P, sd, np.array(truth["allowance"])) - np.array(truth["stretch"])
        for s, P, sd, truth in read_tests("own")
    ]
    np.mean(np.abs(differences)) <= 0.009
    """,
)
GELS = 120


def grid() -> Array:
    return np.linspace(0.5, 0.9999, 500)


def neo_hookean() -> Array:
    return 2 * (grid() - 1 / grid() ** 2)


def crossings(allowances: Array, stress: Array, c1: float | None = None) -> float:
    """Where stresses on the grid first come within each allowance of the neo-Hookean curve."""
    stiffness = stress / neo_hookean()
    return grid()[np.argmax(stiffness / (c1 or stiffness[-1]) < 1 + allowances[:, None], axis=1)]


@limit.scored(points=14, nothing_at=0.018, full_at=0.009, simulated=True)
def at_hidden_gels(rng: Rng) -> Script:
    """The mean absolute error of your limits, on 120 hidden gels."""
    pairs = []
    for _ in range(GELS):
        (gel, readings), allowances = own_test(rng), random_allowances(rng)
        limits = yield construct(*readings, allowances)
        pairs.append((limits, gel.limits(allowances)))
    yours, truth = np.transpose(pairs, (1, 0, 2))
    return np.mean(abs(yours - truth)), weakness(yours, truth)


def weakness(yours: Array, truth: Array) -> str:
    """Most answers match no declared mistake, so see how this one misses."""
    miss = yours - truth
    if np.std(yours[:, 1]) < 0.3 * np.std(truth[:, 1]):
        return "You give almost the same limit for every gel. Compute it from each gel's readings."
    if abs(miss.mean()) < 0.7 * abs(miss).mean():
        return (
            "Your limits are too high for some gels and too low for others, so noise affects them "
            "too much. Do you use all the readings, weight them by sigma, and fit few terms?"
        )
    if miss.mean() < 0:
        return (
            f"Your limits are too low, by {-miss.mean():.3f} on average. Is your c1 the stiffness "
            "at small strain, from a weighted fit, or does it include some of the stiffening?"
        )
    return (
        f"Your limits are too high, by {miss.mean():.3f} on average. Does your model fit the "
        "readings? Do you compare a fitted curve, and not single readings, with the allowance?"
    )


def curve(stretch: Array, stress: Array, sigma: Array, terms: int) -> Array:
    c, _ = constants_and_covariance(stiffening_design(stretch, terms), stress, sigma)
    return stiffening_design(grid(), terms) @ c


@limit.mistake
def same_everywhere(stretch: Array, stress: Array, sigma: Array, allowances: Array) -> Any:
    """Each gel has different limits. Compute them from its readings."""
    return 0.88 - allowances


@limit.mistake
def stiffness_from_all_readings(
    stretch: Array, stress: Array, sigma: Array, allowances: Array
) -> Any:
    """A one-term fit to all the readings has too large a $c_1$. Use a model that fits them."""
    c1 = curve(stretch, stress, sigma, 1)[0] / neo_hookean()[0]
    return crossings(allowances, curve(stretch, stress, sigma, 3), c1)


@limit.mistake
def two_terms(stretch: Array, stress: Array, sigma: Array, allowances: Array) -> Any:
    """Two terms do not fit these gels, so their $c_1$ is too low. Look at the residuals."""
    return crossings(allowances, curve(stretch, stress, sigma, 2))


@limit.mistake
def unweighted(stretch: Array, stress: Array, sigma: Array, allowances: Array) -> Any:
    """Your fit ignores `sigma`, so a few very noisy readings change it a lot. Weight them."""
    return crossings(allowances, curve(stretch, stress, np.ones(len(sigma)), 3))


@limit.mistake
def smoothing_spline(stretch: Array, stress: Array, sigma: Array, allowances: Array) -> Any:
    """A general smoother gives a poor $c_1$. Fit the physical model, with `sigma` for weights."""
    spline = make_smoothing_spline(stretch[::-1], stress[::-1], lam=1e-4)
    return crossings(allowances, spline(grid()), float(spline(1.0, 1)) / 6)


@limit.mistake
def first_large_residual(stretch: Array, stress: Array, sigma: Array, allowances: Array) -> Any:
    """One residual above two sigma may be noise, and it ignores the allowance. Fit a curve."""
    X = stiffening_design(stretch, 1)
    c, _ = constants_and_covariance(X[:10], stress[:10], sigma[:10])
    return np.full(len(allowances), stretch[np.argmax(abs(stress - X @ c) > 2 * sigma)])


@limit.also_right
def four_terms(stretch: Array, stress: Array, sigma: Array, allowances: Array) -> Any:
    return crossings(allowances, curve(stretch, stress, sigma, 4))


@limit.also_right
def terms_until_it_fits(stretch: Array, stress: Array, sigma: Array, allowances: Array) -> Any:
    for terms in range(2, 5):
        X = stiffening_design(stretch, terms)
        c, _ = constants_and_covariance(X, stress, sigma)
        if solutions.misfit_chance(stress - X @ c, sigma, terms)[1] > 0.05:
            break
    return crossings(allowances, stiffening_design(grid(), terms) @ c)


@limit.also_right
def logarithm_of_the_stiffness(
    stretch: Array, stress: Array, sigma: Array, allowances: Array
) -> Any:
    ratio = abs(stress / (stretch - stretch**-2))
    x, x_grid = (s**2 + 2 / s - 3 for s in (stretch, grid()))
    line = np.polyfit(x, np.log(ratio), 2, w=abs(stress) / sigma)
    return crossings(allowances, neo_hookean() * np.exp(np.polyval(line, x_grid)))
