from typing import Any

import numpy as np

from mlcourse.exercises import Array, Model, Rng, Script, Share, construct
from solutions import lab_5_hydrogel as solutions
from solutions.lab_5_hydrogel import constants_and_covariance, stiffening_design

forecast = Model(solutions.gel_forecast, seconds=250)
PRACTICE = """
new = np.array({})
rows = [(*gel_forecast(s, P, sd, new), true(new)) for s, P, sd, true in supplied_gels(0, 80)]
predicted, error, truth = np.transpose(rows, (1, 0, 2))
"""
HONEST = """\
z = (predicted - truth) / error
honesty = [np.sqrt(np.mean(z[kind::4] ** 2)) for kind in range(4)]
0.55 < max(honesty, key=lambda one: max(one / 1.7, 0.55 / one)) < 1.7
"""
for where, stretches, widest in [
    ("within", [0.9, 0.7, 0.6], 0.0065),
    ("beyond", [0.5, 0.47], 0.038),
]:
    practice = PRACTICE.format(stretches)
    forecast.example(f"{where} the tested range, a miss is roughly 1 bar long", practice + HONEST)
    forecast.example(
        f"{where} it, they are narrow enough",
        practice + f"np.exp(np.mean(np.log(error / abs(truth)))) < {widest}",
    )
GELS = 200
_KIND = np.arange(GELS) % 4
HALVES = {
    "quiet rigs": _KIND % 2 == 0,
    "noisy rigs": _KIND % 2 == 1,
    "rigs whose sigma is too small": _KIND < 2,
    "rigs whose sigma is too large": _KIND >= 2,
}


def rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))


def honesty(spread: float) -> float:
    return float(np.interp(spread, [0.35, 0.7, 1.5, 2.5], [0, 1, 1, 0]))


def judged(rng: Rng, low: float, high: float, narrow: float, wide: float) -> Script:
    rows = []
    for stretch, stress, sigma, true_stress in solutions.supplied_gels(rng, GELS):
        new = low + (high - low) * (np.arange(4) + rng.random(4)) / 4
        predicted, error = yield construct(stretch, stress, sigma, new)
        assert (error > 0).all(), "Each error must be positive, though the stress is negative."
        rows.append((predicted, error, true_stress(new)))
    predicted, error, truth = np.transpose(rows, (1, 0, 2))
    with np.errstate(over="ignore"):
        z = (predicted - truth) / error
        spreads = {name: rms(z[half]) for name, half in HALVES.items()}
        worst = min(spreads, key=lambda name: (honesty(spreads[name]), -abs(spreads[name] - 1)))
        width = 100 * np.exp(np.mean(np.log(error / abs(truth))))
        shares = honesty(spreads[worst]), np.interp(width, [narrow, wide], [1, 0])
        told = (
            f"On {worst}, your miss over your error is {spreads[worst]:.2f} in RMS (full marks "
            f"from 0.7 to 1.5, none at 0.35 or 2.5). Your width is {width:.2f}% (full at "
            f"{narrow:g}%, none at {wide:g}%)."
        )
        if shares[0] < 1:
            told += " " + cause_of(z, *spreads.values())
        elif shares[1] < 1:
            told += " Honest, but wide. Weight the readings, and use no more terms than you need."
    return Share(np.prod(shares), told)


def cause_of(z: Array, quiet: float, noisy: float, small: float, large: float) -> str:
    """From how the bars fail, since most answers match no declared mistake."""
    if min(quiet, noisy) > 1 and abs(np.sign(z).mean(axis=0)).max() > 0.6:
        return "You miss to the same side at most gels. Does your model have enough terms?"
    if small > 2.5 * large:
        return "Your bars follow the stated sigma. Let the residuals say how large the noise is."
    if noisy > 2 * quiet:
        return "Your bars are much the same for quiet and noisy rigs. Work them out from each fit."
    if max(quiet, noisy) < 0.85:
        return "Your bars are too wide. Use the whole covariance, and do not add a reading's noise."
    return (
        "Your bars are too narrow. Fit the rig's zero error, leave it out of the prediction, "
        "and keep every term that could matter."
    )


@forecast.scored(points=14, simulated=True)
def within_the_range(rng: Rng) -> Script:
    """Predictions and error bars between the readings."""
    return (yield from judged(rng, 0.58, 0.95, 0.6, 1.5))


@forecast.scored(points=16, simulated=True)
def beyond_the_range(rng: Rng) -> Script:
    """Predictions and error bars beyond the last reading."""
    return (yield from judged(rng, 0.45, 0.52, 3.5, 10))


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
    """Two terms are too few, and rescaling the bars hides the misfit without curing it."""
    return with_terms(2, stretch, stress, sigma, new_stretch)


@forecast.mistake
def six_terms(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """Each spare term widens the bars beyond the data. Use no more than the gels need."""
    return with_terms(6, stretch, stress, sigma, new_stretch)


@forecast.mistake
def sigma_trusted(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """You take the supplier's sigma at its word. The residuals tell you how far it is out."""
    c, C = constants_and_covariance(with_zero(stretch, 3, 1), stress, sigma)
    return solutions.stress_and_error(with_zero(new_stretch, 3, 0), c, C)


@forecast.mistake
def zero_ignored(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """The rig's zero error is bending your constants. Give it a column of its own."""
    c, C, _ = fit(stiffening_design(stretch, 3), stress, sigma)
    return solutions.stress_and_error(stiffening_design(new_stretch, 3), c, C)


@forecast.mistake
def zero_predicted(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """You predict what the rig would read. The zero error is no part of the gel's stress."""
    c, C, _ = fit(with_zero(stretch, 3, 1), stress, sigma)
    return solutions.stress_and_error(with_zero(new_stretch, 3, 1), c, C)


@forecast.mistake
def diagonal_only(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """The constants' errors largely cancel. Use the whole covariance, and not its diagonal."""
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
    again = np.random.default_rng(0).choice(stress / sigma - A @ c, (len(A), 100))
    return X_new @ c, np.std(X_new @ inverse @ again, axis=1)


@forecast.also_right
def terms_that_matter(stretch: Array, stress: Array, sigma: Array, new_stretch: Array) -> Any:
    """Three terms, and a fourth where it stands three errors clear of zero."""
    c, C, _ = fit(with_zero(stretch, 4, 1), stress, sigma)
    return with_terms(3 + int(c[3] ** 2 > 9 * C[3, 3]), stretch, stress, sigma, new_stretch)
