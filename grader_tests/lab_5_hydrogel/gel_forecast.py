from typing import Any

import numpy as np
from scipy import stats

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_5_hydrogel as solutions
from solutions.lab_5_hydrogel import constants_and_covariance, stiffening_design

from ._simulator import QUICK_STRETCHES, new_stretches, quick_tests, supplier_test

forecast = Model(solutions.gel_forecast, seconds=560)
forecast.example(
    "on the practice gels, the typical miss is 0.95% or less",
    """
    typical_miss, rms = supplier_results(gel_forecast)
    typical_miss <= 0.95
    """,
)
forecast.example(
    "on the practice gels, the error bars are at most 1.5 times too narrow or too wide",
    """
    typical_miss, rms = supplier_results(gel_forecast)
    np.maximum(rms, 1 / rms).to_numpy().max() <= 1.5
    """,
)
forecast.example("on the quick tests, the ratio is 1.3 or less", "quick_ratio(gel_forecast) <= 1.3")
RIGS = {
    "rigs with little noise": [0, 2],
    "rigs with much noise": [1, 3],
    "rigs whose sigma is too small": [0, 1],
    "rigs whose sigma is too large": [2, 3],
}
WITHIN, BEYOND = "within the tested range", "beyond the tested range"
RANGES = {WITHIN: slice(4, None), BEYOND: slice(4)}


def predictions(rng: Rng, gels: int) -> Script:
    """(predicted, error, truth), each with a row for each gel."""
    rows = []
    for number in range(gels):
        (gel, readings), new = supplier_test(rng, number), new_stretches(rng)
        predicted, error = yield construct(*readings, new)
        rows.append((predicted, error, gel.stress(new)))
    return np.transpose(rows, (1, 0, 2))


@forecast.scored(points=12, nothing_at=1.3, full_at=0.95, simulated=True)
def typical_miss(rng: Rng) -> Script:
    """The typical miss: the geometric mean of your relative errors, in percent."""
    predicted, _, truth = yield from predictions(rng, 100)
    relative = predicted / truth - 1
    return 100 * stats.gmean(abs(relative), axis=None), why_inaccurate(relative)


def why_inaccurate(relative: Array) -> str:
    """Most answers match no declared mistake, so see how this one misses."""
    if abs(np.sign(relative).mean(axis=0)).max() > 0.7:
        return "At some stretches, nearly all your errors have one sign. Does your model fit?"
    return (
        "Do you weight the readings by sigma, fit the zero error but omit it from the prediction, "
        "and use no more terms than the gels need?"
    )


@forecast.scored(points=12, nothing_at=1.8, full_at=1.5, simulated=True)
def calibration(rng: Rng) -> Script:
    """Calibration: the largest value of the RMS of z, or of 1 / RMS, in the eight groups."""
    predicted, error, truth = yield from predictions(rng, 300)
    assert (error > 0).all(), "Each error must be positive, although the stress is negative."
    kind = np.arange(len(truth)) % 4
    with np.errstate(over="ignore", divide="ignore"):
        z = (predicted - truth) / error
        rms = {
            (where, rigs): np.sqrt(np.mean(z[np.isin(kind, kinds), columns] ** 2))
            for where, columns in RANGES.items()
            for rigs, kinds in RIGS.items()
        }
        where, rigs = worst = max(rms, key=lambda group: abs(np.log(rms[group])))
        factor = max(rms[worst], 1 / rms[worst])
    cause = why_miscalibrated(z[:, RANGES[where]], *(rms[where, one] for one in RIGS))
    return factor, f"On {rigs}, {where}, the RMS of z is {rms[worst]:.2f}. {cause}"


def why_miscalibrated(z: Array, quiet: float, noisy: float, small: float, large: float) -> str:
    """The last four arguments are the RMS of z on each kind of rig."""
    if min(quiet, noisy) > 1 and abs(np.sign(z).mean(axis=0)).max() > 0.6:
        return "Most of your errors have the same sign. Does your model have enough terms?"
    if small > 1.7 * large:
        return (
            "Your error bars depend on the unknown factor in sigma. Estimate it from the "
            "residuals, whether it is above or below 1. How does it change a covariance?"
        )
    if noisy > 2 * quiet:
        return "Your error bars do not grow enough with the noise. Compute them from each fit."
    if quiet * noisy < 1:
        return (
            "Your error bars are too wide. Give one standard error of the curve, from the whole "
            "covariance matrix of a fit that is weighted by sigma."
        )
    return (
        "Your error bars are too narrow. Do you weight the readings, and fit the zero error "
        "together with the other constants? It must not be part of the prediction."
    )


@forecast.scored(points=6, nothing_at=1.45, full_at=1.3, simulated=True)
def few_readings(rng: Rng) -> Script:
    """Quick tests: the RMS of (predicted - truth) divided by the RMS of your error bars."""
    gel, tests = quick_tests(rng, 500)
    rows = []
    for readings in tests:
        rows.append((yield construct(*readings, QUICK_STRETCHES)))
    predicted, error = np.transpose(rows, (1, 0, 2))
    assert (error > 0).all(), "Each error must be positive, although the stress is negative."
    # The mean of z squared would be too unsteady: so few residuals can all be tiny by chance.
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        squares = np.mean((predicted - gel.stress(QUICK_STRETCHES)) ** 2, axis=0)
        ratios = np.sqrt(squares / np.mean(error**2, axis=0))
    return ratios.mean(), (
        "With 7 readings, your error bars are too narrow. Do you fit the zero error, and count "
        "every fitted constant in the degrees of freedom?"
    )


def with_zero(stretch: Array, terms: int, zero: float) -> Array:
    return np.column_stack([stiffening_design(stretch, terms), np.full(len(stretch), zero)])


def fit(X: Array, stress: Array, sigma: Array) -> tuple[Array, Array, float]:
    """The constants, their covariance rescaled by the residuals, and the factor that did so."""
    c, C = constants_and_covariance(X, stress, sigma)
    reduced = np.sum(((stress - X @ c) / sigma) ** 2) / (len(X) - len(c))
    return c, reduced * C, reduced


def with_terms(terms: int, stretch: Array, stress: Array, sigma: Array, new: Array) -> Any:
    c, C, _ = fit(with_zero(stretch, terms, 1), stress, sigma)
    return solutions.stress_and_error(with_zero(new, terms, 0), c, C)


@forecast.mistake
def two_terms(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """Two terms are too few. Rescaling the error bars hides the misfit but does not remove it."""
    return with_terms(2, stretch, stress, sigma, new_stretch)


@forecast.mistake
def six_terms(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """Each unnecessary term makes the predictions noisier. Use no more than the gels need."""
    return with_terms(6, stretch, stress, sigma, new_stretch)


@forecast.mistake
def sigma_trusted(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """You treat the supplier's sigma as correct. The residuals show how wrong it is."""
    c, C = constants_and_covariance(with_zero(stretch, 3, 1), stress, sigma)
    return solutions.stress_and_error(with_zero(new_stretch, 3, 0), c, C)


@forecast.mistake
def only_widened(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """You widen the error bars but never narrow them. Some suppliers state too large a sigma."""
    c, C, reduced = fit(with_zero(stretch, 3, 1), stress, sigma)
    return solutions.stress_and_error(with_zero(new_stretch, 3, 0), c, C / min(reduced, 1))


@forecast.mistake
def freedom_ignored(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """Residuals are smaller than the noise. Divide by the degrees of freedom, and not by $N$."""
    predicted, error = with_terms(3, stretch, stress, sigma, new_stretch)
    return predicted, error * np.sqrt(1 - 4 / len(stretch))


@forecast.mistake
def unweighted(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """You ignore `sigma`. Its size is wrong, but it still shows which readings are noisier."""
    return with_terms(3, stretch, stress, np.ones(len(sigma)), new_stretch)


@forecast.mistake
def zero_taken_as_exact(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """You treat your estimate of the zero error as exact. Its uncertainty belongs in $C$."""
    c, _, _ = fit(with_zero(stretch, 3, 1), stress, sigma)
    c, C, _ = fit(stiffening_design(stretch, 3), stress - c[-1], sigma)
    return solutions.stress_and_error(stiffening_design(new_stretch, 3), c, C)


@forecast.mistake
def zero_ignored(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """The rig's zero error biases your constants. Include it in the model that you fit."""
    c, C, _ = fit(stiffening_design(stretch, 3), stress, sigma)
    return solutions.stress_and_error(stiffening_design(new_stretch, 3), c, C)


@forecast.mistake
def zero_predicted(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """You predict what the rig would read. The zero error is not part of the gel's stress."""
    c, C, _ = fit(with_zero(stretch, 3, 1), stress, sigma)
    return solutions.stress_and_error(with_zero(new_stretch, 3, 1), c, C)


@forecast.mistake
def diagonal_only(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """The errors of the constants mostly cancel. Use all of $C$, not only its diagonal."""
    c, C, _ = fit(with_zero(stretch, 3, 1), stress, sigma)
    return solutions.stress_and_error(with_zero(new_stretch, 3, 0), c, np.diag(np.diag(C)))


@forecast.mistake
def fixed_share(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """A fixed percentage is too wide for a quiet rig, or too narrow for a noisy one."""
    predicted, _ = with_terms(3, stretch, stress, sigma, new_stretch)
    return predicted, 0.01 * abs(predicted)


@forecast.also_right
def a_term_to_spare(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    return with_terms(4, stretch, stress, sigma, new_stretch)


@forecast.also_right
def by_bootstrap(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    A = with_zero(stretch, 3, 1) / sigma[:, None]
    inverse = np.linalg.pinv(A)
    c, X_new = inverse @ (stress / sigma), with_zero(new_stretch, 3, 0)
    residuals = (stress / sigma - A @ c) * np.sqrt(len(A) / (len(A) - len(c)))
    again = np.random.default_rng(0).choice(residuals, (len(A), 100))
    return X_new @ c, np.std(X_new @ inverse @ again, axis=1)


@forecast.also_right
def terms_that_matter(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """Three terms, and a fourth where it stands three errors clear of zero."""
    c, C, _ = fit(with_zero(stretch, 4, 1), stress, sigma)
    return with_terms(3 + int(c[3] ** 2 > 9 * C[3, 3]), stretch, stress, sigma, new_stretch)
