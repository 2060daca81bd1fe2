from typing import Any

import numpy as np
from sklearn.model_selection import KFold

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_3_capacity as solutions
from solutions.lab_3_capacity import bench, oracle_error, ridge_curve

from ._readings import design

procedure = Model(solutions.sensor_curve, seconds=120)
procedure.example(
    "one prediction for each new input",
    "np.shape(sensor_curve(*sine_sensor()[:2], np.array([0.9, 0.0, 0.4])))",
)
procedure.example(
    "it follows a quiet sensor with many bends",
    """
    at, read, between, real = sensor(1, cycles=4, noise=0.03, n=150)
    np.mean((sensor_curve(at, read, between) - real) ** 2) < 0.001
    """,
)
procedure.example(
    "it does as well in other units",
    """
    at, read, between, real = sensor(1, cycles=4, noise=0.03, n=150)
    np.mean((30 * sensor_curve(at, read / 30, between) - real) ** 2) < 0.002
    """,
)
procedure.example(
    "its score on 20 practice sensors is below 3 (full marks need 2.3)",
    """
    times = [np.mean((sensor_curve(*s[:3]) - s[3]) ** 2) / oracle_error(*s) for s in bench(2, 20)]
    np.exp(np.mean(np.log(times))) < 3
    """,
)
SENSORS = 80


@procedure.scored(points=36, nothing_at=3.3, full_at=2.3, simulated=True)
def on_hidden_sensors(rng: Rng) -> Script:
    """Your distance from the truth as a multiple of the oracle's, over 80 hidden sensors."""
    ratios, stiff = [], []
    for x, y, grid, truth in bench(rng, SENSORS):
        predicted = yield construct(x, y, grid)
        ratios.append(np.mean((predicted - truth) ** 2) / oracle_error(x, y, grid, truth))
        yours, noise = (np.mean((np.interp(x, grid, f) - y) ** 2) for f in (predicted, truth))
        stiff.append(yours > noise)
    return np.exp(np.mean(np.log(ratios))), weakness(np.array(ratios), np.array(stiff))


def weakness(ratios: Array, stiff: Array) -> str:
    """A poor fit is too stiff if it lies further from the readings than the truth does."""
    poor = ratios > 3
    under, over = np.sum(poor & stiff), np.sum(poor & ~stiff)
    told = f"Of your fits above 3, {under} miss the curve's shape and {over} follow the noise. "
    cost = np.log(ratios) * poor
    if cost[stiff].sum() > 3 * cost[~stiff].sum():
        return told + "Does your search reach degree 20, and penalties near 0? Shuffle any folds."
    if cost[~stiff].sum() > 3 * cost[stiff].sum():
        return told + (
            "Does your search include low degrees, and judge each by readings that it was not "
            "fitted to?"
        )
    return told + "Choose the degree afresh for each sensor, and let every reading have a say."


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
    """Only the first sensor follows $\\sin 2\\pi x$. Work from the readings that you are given."""
    return np.sin(2 * np.pi * x_new)


@procedure.mistake
def always_cubic(x: Array, y: Array, x_new: Array) -> Array:
    """The cubic suited one sensor. Choose the degree afresh from each sensor's readings."""
    return ridge_curve(x, y, x_new, 3, 0)


@procedure.mistake
def one_compromise(x: Array, y: Array, x_new: Array) -> Array:
    """No one degree and penalty suit both straight, noisy sensors and bent, quiet ones."""
    return ridge_curve(x, y, x_new, 16, 3e-4)


@procedure.mistake
def by_training_error(x: Array, y: Array, x_new: Array) -> Array:
    """Training error always picks the most flexible fit. Judge by left-out readings."""
    return ridge_curve(x, y, x_new, 20, 1e-6)


@procedure.mistake
def unshuffled_folds(x: Array, y: Array, x_new: Array) -> Array:
    """The readings are in order, so unshuffled folds test extrapolation. Shuffle them."""
    return by_folds(x, y, x_new, KFold(5))


@procedure.mistake
def low_degrees_only(x: Array, y: Array, x_new: Array) -> Array:
    """Your search stops too soon. When its highest degree wins, look further."""
    return by_folds(x, y, x_new, KFold(5, shuffle=True, random_state=0), top=8)


@procedure.mistake
def one_lasso(x: Array, y: Array, x_new: Array) -> Array:
    """The lasso's penalty must suit each sensor's noise and units. Choose it from the readings."""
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
        along, spread = centred @ axes, sizes + shares
        costs = len(x) * np.log(np.sum(along**2 / spread, axis=1)) + np.log(spread).sum(axis=1)
        fits.append((costs.min(), width, axes @ (along / spread[costs.argmin()])))
    _, width, weights = min(fits, key=lambda fit: fit[0])
    return y.mean() + np.exp(-0.5 * (np.subtract.outer(x_new, x) / width) ** 2) @ weights
