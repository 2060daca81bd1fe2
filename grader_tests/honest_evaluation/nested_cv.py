import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng, slow_value
from solutions import honest_evaluation as solutions

nested = Exercise(
    solutions.nested_cv, rtol=1e-8, atol=0, banned=["sklearn", "statsmodels", "seaborn"]
)
nested.example(
    "three penalties",
    """
    X, y = np.arange(9.0)[:, None], np.array([0.0, 2.1, 0.7, 1.2, 4.0, 1.9, 5.5, 2.4, 3.3])
    nested_cv(ridge_forecast, X, y, [0.1, 10.0, 1000.0], 3, 2)
    """,
)
nested.example("another model", "nested_cv(neighbour_forecast, X**1.5, y, [2, 1], 2, 3)")
nested.equivalent(
    "np.mean([error(X_in, y_in, rows, s) for rows in inner]) -> "
    "np.sum([error(X_in, y_in, rows, s) for rows in inner])",
    "Every setting has as many folds, so sums rank them as means do.",
)
nested.equivalent("np.array(errors) -> errors", "A list counts as an array.")
nested.equivalent("np.array(chosen) -> chosen", "A list counts as an array.")


def noisy_line(rng: Rng, n: int, d: int) -> tuple[Array, Array]:
    X = rng.normal(size=(n, d))
    return X, X.sum(axis=1) / math.sqrt(d) + rng.normal(0.5, 1, n)


def penalties(rng: Rng, count: int) -> list[float]:
    return rng.permutation(np.geomspace(0.1, 30, count) * rng.uniform(0.8, 1.2)).tolist()


def slip_matters(rng: Rng, slip: str) -> tuple[Any, ...]:
    """Arguments on which this way of scoring the inner folds chooses another setting."""
    while True:
        args = solutions.ridge_forecast, *noisy_line(rng, 8, 1), [0.1, 3.0], 2, 3
        if nested_by(*args)[1] != nested_by(*args, slip=slip)[1]:
            return args


@nested.case(points=4)
def choosing_a_penalty(rng: Rng) -> Calls:
    """Ridge penalties in any order, with even and uneven folds."""
    for n, d, count, n_outer, n_inner in [(9, 1, 3, 3, 2), (11, 2, 5, 2, 3), (17, 3, 3, 4, 3)]:
        X, y = noisy_line(rng, n, d)
        yield solutions.ridge_forecast, X, y, penalties(rng, count), n_outer, n_inner
    for slip in ("pooled", "root", "median"):
        yield slip_matters(rng, slip)


@nested.case(points=3)
def choosing_neighbours(rng: Rng) -> Calls:
    """Another model, with tiny and huge targets, down to one row in a fold."""
    for n, n_outer, n_inner, scale in [(8, 2, 2, 1), (5, 5, 4, 1e-6), (14, 3, 2, 1e6)]:
        X, y = noisy_line(rng, n, 2)
        yield solutions.neighbour_forecast, X, scale * y, [2, 1, 3], n_outer, n_inner


@nested.corner(points=2)
def tied_settings(rng: Rng) -> Calls:
    """Settings that tie exactly or only nearly, and a single setting."""
    yield solutions.ridge_forecast, *noisy_line(rng, 8, 1), 2 * penalties(rng, 2), 2, 2
    yield solutions.ridge_forecast, *noisy_line(rng, 7, 2), [rng.uniform(0.5, 2)], 3, 2
    # Each of these takes in every training row, so they predict alike.
    yield solutions.neighbour_forecast, *noisy_line(rng, 8, 1), [30, 20, 40], 2, 2
    # Close scores are no tie: in one of these orders the last setting wins.
    X, y = noisy_line(rng, 8, 1)
    for first, last in [(1.0, 1 + 1e-9), (1 + 1e-9, 1.0)]:
        for scale in (1e-6, 1e6):
            yield solutions.ridge_forecast, X, scale * y, [first, first, last], 2, 2


def fold_errors(forecast: Callable, X: Array, y: Array, setting: Any, count: int) -> list[float]:
    masks = [np.arange(len(y)) % count == fold for fold in range(count)]
    return [np.mean((forecast(X[~m], y[~m], X[m], setting) - y[m]) ** 2) for m in masks]


def nested_by(
    forecast: Callable,
    X: Array,
    y: Array,
    settings: list,
    n_outer: int,
    n_inner: int,
    slip: str = "",
) -> tuple[list[float], list[int]]:
    """Nested cross-validation from a table of fold errors, with one slip or none."""
    outer = np.array([fold_errors(forecast, X, y, setting, n_outer) for setting in settings])
    errors, chosen = [], []
    for fold in range(n_outer):
        rows = (np.arange(len(y)) % n_outer != fold) | (slip == "all rows")
        inner = [fold_errors(forecast, X[rows], y[rows], s, n_inner) for s in settings]
        sizes = np.bincount(np.arange(rows.sum()) % n_inner) if slip == "pooled" else None
        scores = outer[:, fold] if slip == "outer" else np.average(inner, axis=1, weights=sizes)
        if slip in ("root", "median"):
            scores = np.sqrt(inner).mean(axis=1) if slip == "root" else np.median(inner, axis=1)
        if slip == "close":
            scores[np.isclose(scores, scores.min(), atol=0)] = scores.min()
        best = np.flatnonzero(scores == scores.min())[-1 if slip == "last" else 0]
        errors.append(scores[best] if slip == "inner score" else outer[best, fold])
        chosen.append(int(best))
    return errors, chosen


@nested.mistake
def chosen_on_the_outer_fold(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Any:
    """The outer fold picks your setting and then scores it. It must play no part in the choice."""
    return nested_by(forecast, X, y, settings, n_outer, n_inner, "outer")


@nested.mistake
def chosen_on_all_rows(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Any:
    """Your inner loop runs on all the rows, so the outer fold helps to choose the setting."""
    return nested_by(forecast, X, y, settings, n_outer, n_inner, "all rows")


@nested.mistake
def winning_score_reported(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Any:
    """You report the winner's inner score, which is the flattering one. Which rows are unused?"""
    return nested_by(forecast, X, y, settings, n_outer, n_inner, "inner score")


@nested.mistake
def inner_rows_pooled(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Any:
    """You pool the rows of the inner folds. The contract gives each fold the same weight."""
    return nested_by(forecast, X, y, settings, n_outer, n_inner, "pooled")


@nested.mistake
def last_of_a_tie(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Any:
    """When settings tie you keep the last. The contract keeps the first."""
    return nested_by(forecast, X, y, settings, n_outer, n_inner, "last")


@nested.mistake(slip=["root", "median"])
def another_summary(
    forecast: Callable,
    X: Array,
    y: Array,
    settings: list,
    n_outer: int,
    n_inner: int,
    slip: str = "root",
) -> Any:
    """You rank settings by roots or medians of the inner errors. Take their plain mean."""
    return nested_by(forecast, X, y, settings, n_outer, n_inner, slip)


@nested.mistake
def close_scores_tied(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Any:
    """You count scores that are merely close as a tie. Compare them exactly."""
    return nested_by(forecast, X, y, settings, n_outer, n_inner, "close")


@nested.also_right
def from_a_table(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Any:
    return nested_by(forecast, X, y, settings, n_outer, n_inner)


@nested.also_right
def nested_by_loop(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Any:
    def error(rows: list[int], held: list[int], setting: Any) -> float:
        train = [i for i in rows if i not in held]
        guesses = forecast(X[train], y[train], X[held], setting)
        return sum((guess - y[i]) ** 2 for guess, i in zip(guesses, held, strict=True)) / len(held)

    errors, chosen, everything = [], [], list(range(len(y)))
    for fold in range(n_outer):
        portion = [i for i in everything if i % n_outer != fold]
        best, lowest = 0, math.inf
        for position, setting in enumerate(settings):
            total = sum(error(portion, portion[j::n_inner], setting) for j in range(n_inner))
            if total < lowest:
                best, lowest = position, total
        errors.append(error(everything, everything[fold::n_outer], settings[best]))
        chosen.append(best)
    return errors, chosen


@slow_value("10.nested_fits")
def inner_fits() -> int:
    """The reading's count leaves out the five refits, which are the fits on 40 of the 50 rows."""
    sizes = []

    def counting(X_train: Array, y_train: Array, X_new: Array, setting: int) -> Array:
        sizes.append(len(X_train))
        return np.zeros(len(X_new))

    solutions.nested_cv(counting, np.zeros((50, 1)), np.zeros(50), list(range(20)), 5, 3)
    return sum(size < 40 for size in sizes)
