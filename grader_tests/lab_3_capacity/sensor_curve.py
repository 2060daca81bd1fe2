from typing import Any

import numpy as np
from scipy.interpolate import make_smoothing_spline
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR

from mlcourse.exercises import Array, Model, Rng, Script, Share, construct
from solutions import lab_3_capacity as solutions
from solutions.lab_3_capacity import oracle_error, ridge_curve

from ._readings import design
from ._simulator import GRID, GROUPS, Sensor, sensors_of, sine_sensor

NOTHING_AT, FULL_AT = 3.3, 2.3

procedure = Model(solutions.sensor_curve, seconds=240)
procedure.example(
    "one prediction for each new input",
    "np.shape(sensor_curve(*load_sensors('sine')[0][:2], np.array([0.9, 0.0, 0.4])))",
)
for group in GROUPS:
    procedure.example(
        f"the score on the {group} practice sensors is at most {FULL_AT}",
        f"practice_score(sensor_curve, {group!r}) <= {FULL_AT}",
    )
procedure.example(
    "every reading is used: a small change to it can change the curve",
    """
    sines = load_sensors("sine")[:40]
    def changes_the_curve(step):
        pairs = ((sensor_curve(x, y + step, x), sensor_curve(x, y, x)) for x, y, _, _ in sines)
        return any(abs(np.subtract(*pair)).max() > 1e-9 for pair in pairs)
    all(changes_the_curve(step) for step in 1e-4 * np.eye(20))
    """,
)


@procedure.scored(points=11, nothing_at=NOTHING_AT, full_at=FULL_AT, simulated=True)
def on_simple_sensors(rng: Rng) -> Script:
    """Your squared distance divided by the oracle's, on 40 hidden sensors with few bends."""
    sensors = sensors_of(rng, "simple")
    return (yield from score_on(sensors))


@procedure.scored(points=11, nothing_at=NOTHING_AT, full_at=FULL_AT, simulated=True)
def on_detailed_sensors(rng: Rng) -> Script:
    """The same ratio, on 40 hidden sensors with many bends and little noise."""
    sensors = sensors_of(rng, "detailed")
    return (yield from score_on(sensors))


@procedure.scored(points=8, nothing_at=NOTHING_AT, full_at=FULL_AT, simulated=True)
def on_damped_sensors(rng: Rng) -> Script:
    """The same ratio, on 40 hidden sensors whose bends are all near one end."""
    sensors = sensors_of(rng, "damped")
    return (yield from score_on(sensors))


@procedure.scored(points=6, simulated=True)
def uses_every_reading(rng: Rng) -> Script:
    """The final curve is fitted to all the readings."""
    samples = [sine_sensor(rng)[:2] for _ in range(40)]
    if np.ptp((yield construct(*samples[0], GRID))) == 0:
        return Share(0, "Your curve is constant, although the readings follow a sine.")
    for place in range(20):
        if not (yield from responds_to(place, samples)):
            told = f"Changing `y[{place}]` a little never changes your curve."
            return Share(0, f"{told} After you choose a setting, fit it to all the readings.")
    return Share(1)


def responds_to(place: int, samples: list[tuple[Array, Array]]) -> Script:
    """One sample is not enough, since a robust fit ignores small changes to some readings."""
    for x, y in samples:
        before = yield construct(x, y, GRID)
        # The step is too small to change which setting wins.
        after = yield construct(x, y + 1e-4 * (np.arange(len(y)) == place), GRID)
        if np.max(abs(after - before)) > 1e-9:
            return True
    return False


def score_on(sensors: list[Sensor]) -> Script:
    ratios, underfits = [], []
    for x, y, grid, truth in sensors:
        predicted = yield construct(x, y, grid)
        ratios.append(np.mean((predicted - truth) ** 2) / oracle_error(x, y, grid, truth))
        yours, noise = (np.mean((np.interp(x, grid, f) - y) ** 2) for f in (predicted, truth))
        underfits.append(yours > noise)
    return np.exp(np.mean(np.log(ratios))), weakness(np.array(ratios), np.array(underfits))


def weakness(ratios: Array, underfits: Array) -> str:
    """A poor fit underfits if it lies further from the readings than the true curve does."""
    poor = ratios > FULL_AT
    under, over = np.sum(poor & underfits), np.sum(poor & ~underfits)
    told = (
        f"Of your fits with a ratio above {FULL_AT}, {under} are further from the readings than "
        f"the true curve is, and {over} are closer. "
    )
    cost = np.log(ratios) * poor
    if cost[underfits].sum() > 3 * cost[~underfits].sum():
        return told + (
            "So you probably underfit. Does your search include very flexible fits, with almost "
            "no penalty or smoothing? If you use folds, are they shuffled?"
        )
    if cost[~underfits].sum() > 3 * cost[underfits].sum():
        return told + (
            "So you probably overfit. Does your search include very simple fits? Does it judge "
            "each fit on readings that were not used to make that fit?"
        )
    return told + (
        "Choose the flexibility again for each sensor, from a wide range, and then fit all the "
        "readings."
    )


def nested_fits(x: Array, y: Array, x_new: Array, top: int) -> Array:
    """Column k holds the predictions of the unpenalised fit of degree k."""
    Q, R = np.linalg.qr(design(x, top))
    return np.cumsum(design(x_new, top) @ np.linalg.inv(R) * (y @ Q), axis=1)


def by_folds(x: Array, y: Array, x_new: Array, folds: Any, top: int = 22) -> Array:
    top = min(top, len(x) // 2)
    errors = sum(
        np.sum((nested_fits(x[used], y[used], x[held], top) - y[held, None]) ** 2, axis=0)
        for used, held in folds.split(x)
    )
    return ridge_curve(x, y, x_new, int(np.argmin(errors)), 0)


@procedure.mistake
def the_sine(x: Array, y: Array, x_new: Array) -> Array:
    """Only the first sensor follows $\\sin 2\\pi x$. Use the readings that you are given."""
    return np.sin(2 * np.pi * x_new)


@procedure.mistake
def always_cubic(x: Array, y: Array, x_new: Array) -> Array:
    """The cubic was good for one sensor. Choose the degree from each sensor's own readings."""
    return ridge_curve(x, y, x_new, 3, 0)


@procedure.mistake
def one_compromise(x: Array, y: Array, x_new: Array) -> Array:
    """No fixed degree and penalty are good for every group. Choose them for each sensor."""
    return ridge_curve(x, y, x_new, 16, 3e-4)


@procedure.mistake
def by_training_error(x: Array, y: Array, x_new: Array) -> Array:
    """Your fit is always very flexible. Training error always prefers such a fit, so choose by the
    error on left-out readings.
    """
    return ridge_curve(x, y, x_new, 20, 1e-6)


@procedure.mistake
def unshuffled_folds(x: Array, y: Array, x_new: Array) -> Array:
    """The readings are sorted by $x$, so each of your folds removes a whole part of the range.
    Shuffle the readings before you make the folds.
    """
    return by_folds(x, y, x_new, KFold(5))


@procedure.mistake
def unshuffled_folds_with_ridge(x: Array, y: Array, x_new: Array) -> Array:
    """Each of your folds is one whole part of the range, and the other parts of a damped curve
    cannot predict it. Shuffle the readings before you make the folds.
    """
    folds = list(KFold(5).split(x))

    def error(setting: tuple[int, float]) -> float:
        return sum(np.sum((ridge_curve(x[a], y[a], x[b], *setting) - y[b]) ** 2) for a, b in folds)

    settings = [(degree, lam) for degree in range(2, 23, 4) for lam in (1e-5, 1e-3, 0.1)]
    return ridge_curve(x, y, x_new, *min(settings, key=error))


@procedure.mistake
def never_refitted(x: Array, y: Array, x_new: Array) -> Array:
    """Your final curve does not use the validation readings. After you choose a setting, fit it to
    all the readings.
    """
    held = np.arange(len(x)) % 5 == 2
    fits = nested_fits(x[~held], y[~held], x[held], min(22, len(x) // 2))
    degree = np.argmin(np.sum((fits - y[held, None]) ** 2, axis=0))
    return ridge_curve(x[~held], y[~held], x_new, int(degree), 0)


@procedure.mistake
def low_degrees_only(x: Array, y: Array, x_new: Array) -> Array:
    """Your highest degree is too low. If the highest degree often wins, try higher ones."""
    return by_folds(x, y, x_new, KFold(5, shuffle=True, random_state=0), top=8)


@procedure.mistake
def degrees_of_the_experiment(x: Array, y: Array, x_new: Array) -> Array:
    """Degrees up to 12 were enough for the sine. The detailed sensors need higher degrees."""
    settings = [(degree, lam) for degree in range(1, 13) for lam in (1e-5, 1e-3, 1e-2)]
    best = min(settings, key=lambda one: np.mean(solutions.left_out_residuals(x, y, *one) ** 2))
    return ridge_curve(x, y, x_new, *best)


@procedure.mistake
def penalty_only(x: Array, y: Array, x_new: Array) -> Array:
    """You choose the penalty but fix the degree. Ridge shrinks the useful terms as much as the
    useless ones, so choose the degree too.
    """
    model = RidgeCV(np.geomspace(1e-6, 100, 9)).fit(design(x, 20), y)
    return model.predict(design(x_new, 20))


@procedure.mistake
def default_spline(x: Array, y: Array, x_new: Array) -> Array:
    """SciPy's own choice of smoothing is too strong for the detailed sensors. Make the choice
    yourself, from the errors on left-out readings, and include much weaker smoothing.
    """
    return make_smoothing_spline(x, y)(x_new)


@procedure.mistake
def default_neighbours(x: Array, y: Array, x_new: Array) -> Array:
    """Five neighbours is one fixed flexibility, and it gives a curve with steps. Use a smooth
    model, and choose its flexibility for each sensor.
    """
    return KNeighborsRegressor().fit(x[:, None], y).predict(x_new[:, None])


@procedure.mistake
def default_support_vectors(x: Array, y: Array, x_new: Array) -> Array:
    """The default settings of `SVR` do not adapt to a sensor's bends, noise or units. Choose the
    flexibility for each sensor, from the errors on left-out readings.
    """
    return SVR().fit(x[:, None], y).predict(x_new[:, None])


@procedure.mistake
def one_lasso(x: Array, y: Array, x_new: Array) -> Array:
    """The right penalty depends on each sensor's noise and units. Choose it from the readings."""
    return design(x_new, 18) @ solutions.lasso_terms(x, y, 18, 0.003)


@procedure.also_right
def shuffled_folds(x: Array, y: Array, x_new: Array) -> Array:
    return by_folds(x, y, x_new, KFold(5, shuffle=True, random_state=0))


@procedure.also_right
def by_information_criterion(x: Array, y: Array, x_new: Array) -> Array:
    n, top = len(x), min(25, len(x) // 2)
    errors = np.mean((nested_fits(x, y, x, top) - y[:, None]) ** 2, axis=0)
    degree = np.argmin(n * np.log(errors) + np.log(n) * np.arange(top + 1))
    return ridge_curve(x, y, x_new, int(degree), 0)


@procedure.also_right
def gaussian_process(x: Array, y: Array, x_new: Array) -> Array:
    """No polynomials at all. The width and the noise maximise the marginal likelihood."""
    centred, shares, fits = y - y.mean(), np.geomspace(1e-5, 3, 14)[:, None], []
    for width in (0.07, 0.15, 0.4, 1.5):
        sizes, axes = np.linalg.eigh(np.exp(-0.5 * (np.subtract.outer(x, x) / width) ** 2))
        along, variances = centred @ axes, sizes + shares
        costs = len(x) * np.log(np.sum(along**2 / variances, axis=1))
        costs += np.log(variances).sum(axis=1)
        fits.append((costs.min(), width, axes @ (along / variances[costs.argmin()])))
    _, width, weights = min(fits, key=lambda fit: fit[0])
    return y.mean() + np.exp(-0.5 * (np.subtract.outer(x_new, x) / width) ** 2) @ weights
