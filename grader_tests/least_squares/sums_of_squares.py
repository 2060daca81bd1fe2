import math
from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import SCALES, away_from_zero, whole_numbers, with_ones
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import least_squares as solutions

squares = Exercise(solutions.sums_of_squares, banned=["sklearn", "statsmodels", "seaborn"])
squares.example(
    "a least-squares line, where the two sums add up to the total",
    "sums_of_squares(np.array([1.0, 3.0, 2.0]), np.array([1.5, 2.0, 2.5]))",
)
squares.example(
    "a poor model, where they do not", "sums_of_squares(np.array([1, 3, 2]), np.array([4, 2, 3]))"
)


@squares.judge
def close_beside_the_total(got: list[Array], expected: list[float], *args: Array) -> bool:
    floors = [expected[0]] * 3 + [1]
    return bool(
        np.all(np.abs(np.subtract(got, expected)) <= 1e-6 * np.fmax(np.abs(expected), floors))
    )


def standard_scores(rng: Rng, n: int) -> Array:
    values = rng.normal(size=n)
    return (values - values.mean()) / values.std()


@squares.case(points=6.3)
def least_squares_fits(rng: Rng) -> Calls:
    """Least-squares fits with an intercept, from a constant model to a perfect fit."""
    for n, p in [(3, 2), (4, 1), (2, 2), (90, 4)]:
        X, y = with_ones(rng, n, p), standard_scores(rng, n) + rng.uniform(1, 3)
        yield y, X @ np.linalg.lstsq(X, y)[0]


@squares.corner(points=1.8)
def other_predictions(rng: Rng) -> Calls:
    """Predictions that are biased or worse than the mean, as floats and as integers."""
    for n in (3, 2, 50):
        y = standard_scores(rng, n) + rng.normal()
        yield y, y + rng.normal(0.3, 0.2, n)
        yield y, rng.normal(4, 1, n) - y
    y = rng.permutation([1, 2, 4]) + rng.integers(5)
    yield y, whole_numbers(rng, 3)
    yield y, rng.normal(size=3)
    yield rng.permutation(10_000)[:9], whole_numbers(rng, 9, high=10_000)
    yield y, y + 1000 * away_from_zero(rng, 3)


@squares.corner(points=0.9)
def target_units(rng: Rng) -> Calls:
    """Targets that vary very little or very much, or are far from zero."""
    for scale, offset in [*((scale, 2) for scale in SCALES), (1, 9990), (1e-6, -9990)]:
        y = standard_scores(rng, 4) + offset
        yield scale * y, scale * (y + 0.4 * away_from_zero(rng, 4))
    for scale in (1, 1e-6):
        y = standard_scores(rng, 4) + 9990
        yield scale * y, scale * (y + 0.04 * away_from_zero(rng, 4))


@squares.mistake
def explained_share(y: Array, fitted: Array) -> Any:
    """You compute $R^2$ as explained divided by total. That is correct only when explained and
    residual add up to the total. Use the residual."""
    total, explained = np.sum((y - y.mean()) ** 2), np.sum((fitted - y.mean()) ** 2)
    return total, explained, np.sum((y - fitted) ** 2), explained / total


@squares.mistake
def explained_by_difference(y: Array, fitted: Array) -> Any:
    """You compute `explained` as total minus residual. That is correct only for a least-squares
    fit, and these predictions can come from any model."""
    total, residual = np.sum((y - y.mean()) ** 2), np.sum((y - fitted) ** 2)
    return total, total - residual, residual, 1 - residual / total


@squares.mistake
def about_the_fitted_mean(y: Array, fitted: Array) -> Any:
    """You measure the predictions from their own mean. The docstring measures them from the mean of
    `y`."""
    total, residual = np.sum((y - y.mean()) ** 2), np.sum((y - fitted) ** 2)
    return total, np.sum((fitted - fitted.mean()) ** 2), residual, 1 - residual / total


@squares.mistake
def means_of_squares(y: Array, fitted: Array) -> Any:
    """Your first three numbers are means of squares, and the docstring asks for sums."""
    residual = np.mean((y - fitted) ** 2)
    return y.var(), np.mean((fitted - y.mean()) ** 2), residual, 1 - residual / y.var()


@squares.mistake
def clipped_at_zero(y: Array, fitted: Array) -> Any:
    """You replace a negative $R^2$ with zero. A model can be worse than predicting the mean, and
    $R^2$ should show this."""
    total, residual = np.sum((y - y.mean()) ** 2), np.sum((y - fitted) ** 2)
    return total, np.sum((fitted - y.mean()) ** 2), residual, max(0, 1 - residual / total)


@squares.mistake(floor=[1e-8, 1e-10, 1e-12])
def padded_total(y: Array, fitted: Array, floor: float = 1e-12) -> Any:
    """You add a small number to the total. When the targets are very small, it changes the result.
    The total is never zero, so you do not need it."""
    total, residual = np.sum((y - y.mean()) ** 2), np.sum((y - fitted) ** 2)
    return total, np.sum((fitted - y.mean()) ** 2), residual, 1 - residual / (total + floor)


@squares.mistake
def close_as_perfect(y: Array, fitted: Array) -> Any:
    """You score a close fit as perfect. `np.allclose` compares with the size of $y$, but $R^2$
    compares with the variation in $y$."""
    total, residual = np.sum((y - y.mean()) ** 2), np.sum((y - fitted) ** 2)
    r2 = 1 if np.allclose(y, fitted) else 1 - residual / total
    return total, np.sum((fitted - y.mean()) ** 2), residual, r2


@squares.mistake
def squared_correlation(y: Array, fitted: Array) -> Any:
    """Your $R^2$ is the squared correlation of `y` and `fitted`. That ignores a bias or a wrong
    scale in the predictions. Use the residual sum of squares."""
    total, explained = np.sum((y - y.mean()) ** 2), np.sum((fitted - y.mean()) ** 2)
    return total, explained, np.sum((y - fitted) ** 2), np.corrcoef(y, fitted)[0, 1] ** 2


@squares.mistake
def total_by_adding(y: Array, fitted: Array) -> Any:
    """You compute `total` as explained plus residual. That is correct only for a least-squares fit.
    The total depends only on `y`."""
    explained, residual = np.sum((fitted - y.mean()) ** 2), np.sum((y - fitted) ** 2)
    return explained + residual, explained, residual, 1 - residual / (explained + residual)


@squares.mistake
def residual_by_difference(y: Array, fitted: Array) -> Any:
    """You compute `residual` as total minus explained. That is correct only for a least-squares
    fit, and these predictions can come from any model."""
    total, explained = np.sum((y - y.mean()) ** 2), np.sum((fitted - y.mean()) ** 2)
    return total, explained, total - explained, explained / total


@squares.mistake
def about_zero(y: Array, fitted: Array) -> Any:
    """You measure `total` and `explained` from zero. Measure them from the mean of `y`, which is
    the baseline prediction."""
    residual = np.sum((y - fitted) ** 2)
    return y @ y, fitted @ fitted, residual, 1 - residual / (y @ y)


@squares.probe
def total_depends_only_on_y(rng: Rng) -> Script:
    """Your `total` changes when only the predictions change. It measures the variation in the
    targets, so it depends only on `y`."""
    y = rng.normal(size=5)
    before, after = (yield construct(y, rng.normal(size=5))), (yield construct(y, y + 2))
    return close(before[0], after[0])


@squares.probe
def measured_from_the_mean(rng: Rng) -> Script:
    """Your results change when the same constant is added to `y` and to `fitted`. Distances from
    the mean of `y`, and residuals, do not change."""
    y, fitted = rng.normal(size=(2, 5))
    before = yield construct(y, fitted)
    return close(before, (yield construct(y + 5, fitted + 5)))


@squares.probe
def bias_lowers_r2(rng: Rng) -> Script:
    """Your `r2` is 1 or more for predictions that are all too high by the same amount. Such
    predictions have residuals, so $R^2$ must be below 1."""
    y = rng.normal(size=5)
    return bool((yield construct(y, y + 2))[3] < 1 - 1e-6)


@squares.probe
def any_model(rng: Rng) -> Script:
    """Your results are correct for a least-squares fit, but not for other predictions. For those,
    explained and residual may not add up to the total, and the mean prediction may differ from the
    mean of `y`. Compute each result from its own definition."""
    X, y = with_ones(rng, 6, 2), rng.normal(size=6)
    best = yield from agrees(solutions.sums_of_squares, y, X @ np.linalg.lstsq(X, y)[0])
    return not best or (yield from agrees(solutions.sums_of_squares, y, 2 - y))


@squares.also_right
def squares_by_loop(y: Array, fitted: Array) -> Any:
    centre, total, explained, residual = sum(y) / len(y), 0.0, 0.0, 0.0
    for target, guess in zip(y, fitted, strict=True):
        total += (target - centre) ** 2
        explained += (guess - centre) ** 2
        residual += (target - guess) ** 2
    return [total, explained, residual, (total - residual) / total]


@squares.also_right
def by_raw_moments(y: Array, fitted: Array) -> Array:
    total, residual = y @ y - len(y) * y.mean() ** 2, math.dist(y, fitted) ** 2
    return np.array([total, np.linalg.norm(fitted - y.mean()) ** 2, residual, 1 - residual / total])
