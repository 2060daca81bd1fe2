import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct, slow_value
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


def summary_matters(rng: Rng, summary: str) -> tuple[Any, ...]:
    """Arguments on which this way of scoring the inner folds chooses another setting."""
    while True:
        args = solutions.ridge_forecast, *noisy_line(rng, 8, 1), [0.1, 3.0], 2, 3
        if nested_by(*args)[1] != nested_by(*args, summary=summary)[1]:
            return args


@nested.case(points=4)
def choosing_a_penalty(rng: Rng) -> Calls:
    """Ridge penalties in any order, with folds of equal and unequal size."""
    for n, d, count, n_outer, n_inner in [(9, 1, 3, 3, 2), (11, 2, 5, 2, 3), (17, 3, 3, 4, 3)]:
        X, y = noisy_line(rng, n, d)
        yield solutions.ridge_forecast, X, y, penalties(rng, count), n_outer, n_inner
    for summary in ("pooled", "root", "median"):
        yield summary_matters(rng, summary)


@nested.case(points=3)
def choosing_neighbours(rng: Rng) -> Calls:
    """Another model, with tiny and huge targets, and with as few as one row in a fold."""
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
    summary: str = "mean",
) -> tuple[list[float], list[int]]:
    """Nested cross-validation from a table of fold errors, which `summary` turns into scores."""
    outer = np.array([fold_errors(forecast, X, y, setting, n_outer) for setting in settings])
    errors, chosen = [], []
    for fold in range(n_outer):
        rows = np.arange(len(y)) % n_outer != fold
        inner = [fold_errors(forecast, X[rows], y[rows], s, n_inner) for s in settings]
        sizes = np.bincount(np.arange(rows.sum()) % n_inner) if summary == "pooled" else None
        scores = np.average(inner, axis=1, weights=sizes)
        if summary in ("root", "median"):
            scores = np.sqrt(inner).mean(axis=1) if summary == "root" else np.median(inner, axis=1)
        best = scores.argmin()
        errors.append(outer[best, fold])
        chosen.append(int(best))
    return errors, chosen


def inner_scores(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Array:
    """The mean inner error, with a row for each outer fold and a column for each setting."""
    masks = [np.arange(len(y)) % n_outer != fold for fold in range(n_outer)]
    errors = [[fold_errors(forecast, X[m], y[m], s, n_inner) for s in settings] for m in masks]
    return np.mean(errors, axis=2)


def outer_errors(forecast: Callable, X: Array, y: Array, settings: list, chosen: Any) -> Any:
    """The error on each outer fold, with the setting that was chosen for it."""
    return [fold_errors(forecast, X, y, settings[i], len(chosen))[f] for f, i in enumerate(chosen)]


def constant_forecast(X_train: Array, y_train: Array, X_new: Array, setting: float) -> Array:
    """A model for the probes, which predicts its setting."""
    return np.full(len(X_new), float(setting))


@nested.mistake
def inner_rows_pooled(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Any:
    """You average over all the rows of the inner folds together. Each fold must have the same
    weight.
    """
    return nested_by(forecast, X, y, settings, n_outer, n_inner, "pooled")


@nested.mistake(summary=["root", "median"])
def another_summary(
    forecast: Callable,
    X: Array,
    y: Array,
    settings: list,
    n_outer: int,
    n_inner: int,
    summary: str = "root",
) -> Any:
    """You compare settings by the square roots or the median of the inner errors. Use the mean of
    the errors.
    """
    return nested_by(forecast, X, y, settings, n_outer, n_inner, summary)


@nested.mistake
def chosen_on_the_outer_fold(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Any:
    """You use the outer fold both to choose the setting and to score it. The choice must not use
    the outer fold.
    """
    errors = np.array([fold_errors(forecast, X, y, setting, n_outer) for setting in settings])
    return errors.min(axis=0), errors.argmin(axis=0)


@nested.mistake
def chosen_on_all_rows(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Any:
    """Your inner loop uses all the rows, so the outer fold helps to choose the setting."""
    best = np.argmin([np.mean(fold_errors(forecast, X, y, s, n_inner)) for s in settings])
    return outer_errors(forecast, X, y, settings, [best] * n_outer), [best] * n_outer


@nested.mistake
def winning_score_reported(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Any:
    """You report the inner score of the best setting, which is too optimistic. Report its error on
    the outer fold.
    """
    scores = inner_scores(forecast, X, y, settings, n_outer, n_inner)
    return scores.min(axis=1), scores.argmin(axis=1)


@nested.mistake
def last_of_a_tie(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Any:
    """When settings tie, you keep the last. The docstring asks for the first."""
    scores = inner_scores(forecast, X, y, settings, n_outer, n_inner)
    chosen = [np.flatnonzero(row == row.min())[-1] for row in scores]
    return outer_errors(forecast, X, y, settings, chosen), chosen


@nested.mistake
def close_scores_tied(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Any:
    """You treat scores that are only close as a tie. Compare them exactly."""
    scores = inner_scores(forecast, X, y, settings, n_outer, n_inner)
    chosen = [np.isclose(row, row.min(), atol=0).argmax() for row in scores]
    return outer_errors(forecast, X, y, settings, chosen), chosen


@nested.mistake
def one_choice_for_all_folds(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> Any:
    """You choose one setting for all the outer folds, so every row helps to choose it. Each outer
    fold needs its own choice.
    """
    best = inner_scores(forecast, X, y, settings, n_outer, n_inner).mean(axis=0).argmin()
    return outer_errors(forecast, X, y, settings, [best] * n_outer), [best] * n_outer


@nested.probe
def errors_are_mean_squares(rng: Rng) -> Script:
    """When every prediction is wrong by 3, your errors are not 9. Each error is the mean squared
    error on one outer fold.
    """
    errors, _ = yield construct(
        constant_forecast, rng.normal(size=(12, 1)), np.zeros(12), [3], 3, 2
    )
    return np.allclose(errors, 9)


@nested.probe
def errors_are_on_outer_folds(rng: Rng) -> Script:
    """With one setting and a constant prediction, your errors are not those of the outer folds.
    Outer fold `f` holds the rows with `i % n_outer == f`, and the reported error must come from
    those rows only.
    """
    X, y = noisy_line(rng, 12, 1)
    errors, _ = yield construct(constant_forecast, X, y, [0], 3, 2)
    return np.allclose(errors, [np.mean(y[fold::3] ** 2) for fold in range(3)])


@nested.probe
def refitted_on_the_training_set(rng: Rng) -> Script:
    """With a single setting, your errors are not those of ordinary cross-validation on the outer
    folds. Each outer fold is predicted by one model, which is fitted with the chosen setting on all
    the rows outside that fold.
    """
    arguments = solutions.ridge_forecast, *noisy_line(rng, 12, 1), [1.0], 3, 2
    errors, _ = yield construct(*arguments)
    return np.allclose(errors, solutions.nested_cv(*arguments)[0])


@nested.probe
def best_setting_wins(rng: Rng) -> Script:
    """One setting predicts every row perfectly, but `chosen` does not give its position in
    `settings`. Choose the setting with the lowest error, and return its index.
    """
    X = rng.normal(size=(12, 1))
    _, chosen = yield construct(constant_forecast, X, np.full(12, 7.0), [4, 9, 7, 3], 3, 2)
    return np.array_equal(chosen, [2, 2, 2])


@nested.probe
def outer_fold_does_not_choose(rng: Rng) -> Script:
    """The setting that you choose for an outer fold changes when only the targets in that fold
    change. That is a leak. Each choice must use only the rows outside its outer fold.
    """
    X, y = noisy_line(rng, 12, 1)
    _, before = yield construct(constant_forecast, X, y, [0, 100], 3, 2)
    _, after = yield construct(constant_forecast, X, y + np.tile([900, 0, 0], 4), [0, 100], 3, 2)
    return bool(before[0] == after[0])


@nested.probe
def chosen_on_held_out_rows(rng: Rng) -> Script:
    """You prefer a setting that is perfect on its own training rows and poor on all other rows.
    Compare the settings on inner folds that are held out from the fit.
    """

    def memorise(X_train: Array, y_train: Array, X_new: Array, setting: int) -> Array:
        if setting == 0:
            return np.full(len(X_new), 0.9)
        return np.isin(X_new[:, 0], X_train[:, 0]).astype(float)

    _, chosen = yield construct(memorise, rng.normal(size=(12, 1)), np.ones(12), [1, 0], 3, 2)
    return np.array_equal(chosen, [1, 1, 1])


@nested.probe
def inner_folds(rng: Rng) -> Script:
    """Your outer errors are right for a single setting, but you choose other settings than the
    inner cross-validation should. Number the training rows again from 0, put row `j` in inner fold
    `j % n_inner`, and compare the mean error over all the inner folds.
    """
    for n in (11, 13, 14, 17):
        arguments = solutions.ridge_forecast, *noisy_line(rng, n, 2), penalties(rng, 6), 3, 3
        _, chosen = yield construct(*arguments)
        if not np.array_equal(chosen, solutions.nested_cv(*arguments)[1]):
            return False
    return True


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
