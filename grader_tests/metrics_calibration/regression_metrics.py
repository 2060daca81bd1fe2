import math
from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import metrics_calibration as solutions

regression = Exercise(
    solutions.regression_metrics, atol=1e-12, banned=["sklearn", "statsmodels", "seaborn"]
)
regression.example(
    "four predictions",
    "regression_metrics(np.array([1.0, 2.0, 4.0, 7.0]), np.array([1.5, 2.0, 3.0, 9.0]))",
)
regression.example(
    "worse than the mean", "regression_metrics(np.array([1, 2, 3]), np.array([3, 3, 0]))"
)


@regression.case(points=4.4)
def fair_predictions(rng: Rng) -> Calls:
    """Predictions with errors of both signs and a bias."""
    for n in (3, 2, 8, 200):
        y = rng.normal(5, 2, n)
        yield y, y + rng.normal(0.3, 0.6, n)


@regression.corner(points=1.1)
def poor_and_perfect(rng: Rng) -> Calls:
    """Predictions that are worse than the mean, constant, perfect or very wrong for one case."""
    y = rng.normal(2, 1, 4)
    yield y, 7 - 2 * y
    yield y, np.full(4, y.max())
    yield y, y.copy()
    yield y, y + [0, 0, 1000, 0]
    yield y, y * (1 + rng.uniform(1e-6, 5e-6, 4))


@regression.corner(points=1)
def units_and_integers(rng: Rng) -> Calls:
    """Integers, and scales from tiny to huge."""
    yield rng.permutation(4), rng.permutation(4) + [0, 1, 0, 5]
    yield rng.integers(-10_000, 10_001, 30), rng.integers(-10_000, 10_001, 30)
    yield rng.permutation(5), rng.normal(2, 1, 5)
    for power in range(-6, 7, 2):
        y = rng.normal(size=6)
        yield y * 10.0**power, (y + rng.normal(0, 0.5, 6)) * 10.0**power


@regression.stated(
    points=0.5,
    values={
        "07.sag_ratio": lambda *results: results[0][1] / results[1][1],
        "07.sag_r2": lambda *results: results[0][2],
        "07.r2_mean_forecast": lambda *results: results[2][2],
        "07.r2_perfect": lambda *results: results[3][2],
        "07.mae_ratio": lambda *results: results[4][0] / results[5][0],
    },
)
def beam_sag() -> Calls:
    """The metrics for the sag of a beam, as in the course reading."""
    side = np.resize([1.0, -1.0], 10)
    y = 5 + 1.1 * side
    for errors in (0.3 * side, 0.05 * side, 5 - y, 0, 10 * np.eye(10)[0], 1):
        yield y, y + errors


@regression.mistake
def root_forgotten(y: Array, predicted: Array) -> Any:
    """Your second result is in squared units. What does the R in RMSE mean?"""
    mse = np.mean((predicted - y) ** 2)
    return np.mean(np.abs(predicted - y)), mse, 1 - mse / np.var(y)


@regression.mistake
def squared_correlation(y: Array, predicted: Array) -> Any:
    """A squared correlation ignores any bias or wrong scale. $R^2$ compares squared errors."""
    errors = predicted - y
    return np.mean(abs(errors)), np.sqrt(np.mean(errors**2)), np.corrcoef(y, predicted)[0, 1] ** 2


@regression.mistake
def floored_at_zero(y: Array, predicted: Array) -> Any:
    """Your $R^2$ is never below 0, but a model can be worse than predicting the mean."""
    mse = np.mean((predicted - y) ** 2)
    return np.mean(np.abs(predicted - y)), np.sqrt(mse), max(0, 1 - mse / np.var(y))


@regression.mistake
def sample_variance(y: Array, predicted: Array) -> Any:
    """In $R^2$ you divide one sum of squares by $N$ and the other by $N - 1$."""
    mse = np.mean((predicted - y) ** 2)
    return np.mean(np.abs(predicted - y)), np.sqrt(mse), 1 - mse / np.var(y, ddof=1)


@regression.mistake
def spread_of_predictions(y: Array, predicted: Array) -> Any:
    """Your denominator is the variance of the predictions. The baseline predicts the mean of the
    targets, so its error is the variance of the targets.
    """
    mse = np.mean((predicted - y) ** 2)
    return np.mean(np.abs(predicted - y)), np.sqrt(mse), 1 - mse / np.var(predicted)


@regression.mistake
def bias_forgiven(y: Array, predicted: Array) -> Any:
    """Your $R^2$ uses the variance of the errors, which ignores a constant offset."""
    errors = predicted - y
    return np.mean(abs(errors)), np.sqrt(np.mean(errors**2)), 1 - np.var(errors) / np.var(y)


@regression.mistake(eps=[1e-8, 1e-10, 1e-12])
def padded_baseline(y: Array, predicted: Array, eps: float = 1e-12) -> Any:
    """You add a small number to the denominator of $R^2$. That changes the result when the targets
    are tiny.
    """
    errors = predicted - y
    r2 = 1 - errors @ errors / (len(y) * np.var(y) + eps)
    return np.mean(abs(errors)), np.sqrt(np.mean(errors**2)), r2


@regression.mistake
def nearly_perfect(y: Array, predicted: Array) -> Any:
    """You return zero error when the predictions are close to the targets but not equal. Small
    errors must be included.
    """
    errors = (predicted - y) * (not np.allclose(y, predicted))
    return np.mean(abs(errors)), np.sqrt(np.mean(errors**2)), 1 - np.mean(errors**2) / np.var(y)


@regression.mistake
def explained_variance_ratio(y: Array, predicted: Array) -> Any:
    """Your $R^2$ is the variation of the predictions divided by that of the targets. That equals
    $R^2$ only for a least-squares fit on its training data. Use the errors.
    """
    r2 = np.sum((predicted - y.mean()) ** 2) / np.sum((y - y.mean()) ** 2)
    return *solutions.regression_metrics(y, predicted)[:2], r2


@regression.mistake
def baseline_of_zero(y: Array, predicted: Array) -> Any:
    """Your $R^2$ compares the model with always predicting 0. The baseline predicts the mean of the
    targets.
    """
    return *solutions.regression_metrics(y, predicted)[:2], 1 - np.sum((predicted - y) ** 2) / (
        y @ y
    )


@regression.mistake
def deviation_as_rmse(y: Array, predicted: Array) -> Any:
    """Your RMSE is the standard deviation of the errors, which ignores a constant offset. Do not
    subtract their mean.
    """
    mae, _, r2 = solutions.regression_metrics(y, predicted)
    return mae, np.std(predicted - y), r2


@regression.probe
def errors_do_not_cancel(rng: Rng) -> Script:
    """For errors of $+1$ and $-1$, your MAE and RMSE are not both 1. Take the absolute value or the
    square of each error before you average.
    """
    y = rng.normal(5, 2, 4)
    return np.allclose((yield construct(y, y + [1, -1, 1, -1]))[:2], 1)


@regression.probe
def baseline_scores_zero(rng: Rng) -> Script:
    """Your $R^2$ is not 0 for a model that is exactly as good as the mean of the targets. It is 1
    minus the model's squared error divided by the squared error of that baseline.
    """
    y = rng.normal(5, 2, 5)
    return abs((yield construct(y, 2 * y - y.mean()))[2]) < 1e-6


@regression.also_right
def metrics_by_loop(y: Array, predicted: Array) -> Any:
    n, absolute, squared, total = len(y), 0.0, 0.0, 0.0
    centre = sum(y) / n
    for truth, guess in zip(y, predicted, strict=True):
        absolute += abs(truth - guess)
        squared += (truth - guess) ** 2
        total += (truth - centre) ** 2
    return absolute / n, math.sqrt(squared / n), (total - squared) / total


@regression.also_right
def metrics_by_norms(y: Array, predicted: Array) -> Any:
    length, baseline = np.linalg.norm(y - predicted), np.linalg.norm(y - y.mean())
    mae = np.linalg.norm(y - predicted, 1) / len(y)
    return np.array([mae, length / np.sqrt(len(y)), 1 - (length / baseline) ** 2])
