from typing import Any

import numpy as np

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_5_hydrogel as solutions
from solutions.lab_5_hydrogel import constants_and_covariance, stiffening_design

limit = Model(solutions.neo_hookean_limits, seconds=90)
limit.example(
    "on 100 practice gels, the mean error is at most 0.02",
    """
    grid, misses = np.linspace(0.5, 0.999, 500), []
    allowed = np.array([0.03, 0.1, 0.2])
    for s, P, sd, true in map(squeezed_gel, range(100)):
        stiffness = true(grid) / (grid - grid**-2)
        limits = grid[np.argmax(stiffness / stiffness[-1] < 1 + allowed[:, None], axis=1)]
        misses.append(abs(neo_hookean_limits(s, P, sd, allowed) - limits))
    np.mean(misses) <= 0.02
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


@limit.scored(points=14, nothing_at=0.04, full_at=0.02, simulated=True)
def at_hidden_gels(rng: Rng) -> Script:
    """The mean distance from your limits to the true ones, over 120 hidden gels."""
    pairs = []
    for _ in range(GELS):
        stretch, stress, sigma, true_stress = solutions.squeezed_gel(rng)
        allowances = rng.uniform([0.03, 0.08, 0.17], [0.04, 0.12, 0.2])
        limits = yield construct(stretch, stress, sigma, allowances)
        pairs.append((limits, crossings(allowances, true_stress(grid()))))
    yours, truth = np.transpose(pairs, (1, 0, 2))
    return np.mean(abs(yours - truth)), weakness(yours, truth)


def weakness(yours: Array, truth: Array) -> str:
    """Most answers match no declared mistake, so see how this one misses."""
    miss = yours - truth
    if np.std(yours[:, 1]) < 0.3 * np.std(truth[:, 1]):
        return "You give much the same limit for every gel. Work it out from each one's readings."
    if abs(miss.mean()) < 0.6 * abs(miss).mean():
        return (
            "Your limits are right on average, but scatter. Read them from a weighted fit with no "
            "more terms than it needs, and not from single readings."
        )
    if miss.mean() < 0:
        return (
            f"You trust the model too far, by {-miss.mean():.3f} on average. Is your c1 the "
            "stiffness at small strain, or has it taken in some of the stiffening?"
        )
    return (
        f"You give up too early, by {miss.mean():.3f} on average. Does your model fit the "
        "readings, and are you looking for the allowance, and not the first sign of a misfit?"
    )


def curve(stretch: Array, stress: Array, sigma: Array, terms: int) -> Array:
    c, _ = constants_and_covariance(stiffening_design(stretch, terms), stress, sigma)
    return stiffening_design(grid(), terms) @ c


@limit.mistake
def same_everywhere(stretch: Array, stress: Array, sigma: Array, allowances: Array) -> Any:
    """Each gel has a limit of its own."""
    return 0.88 - allowances


@limit.mistake
def stiffness_from_all_readings(
    stretch: Array, stress: Array, sigma: Array, allowances: Array
) -> Any:
    """A one-term fit to all the readings has too large a $c_1$. Take it from a model that fits."""
    c1 = curve(stretch, stress, sigma, 1)[0] / neo_hookean()[0]
    return crossings(allowances, curve(stretch, stress, sigma, 3), c1)


@limit.mistake
def two_terms(stretch: Array, stress: Array, sigma: Array, allowances: Array) -> Any:
    """Two terms do not fit these gels, so their $c_1$ is too low. Look at the residuals."""
    return crossings(allowances, curve(stretch, stress, sigma, 2))


@limit.mistake
def first_large_residual(stretch: Array, stress: Array, sigma: Array, allowances: Array) -> Any:
    """One reading beyond two sigma may be noise, whatever the allowance. Use a fitted curve."""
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
