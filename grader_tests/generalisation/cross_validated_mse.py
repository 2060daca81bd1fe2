import math
from typing import Any

import numpy as np

from grader_tests._inputs import whole_numbers
from grader_tests.generalisation._answer_parts import mse
from grader_tests.generalisation._inputs import classes, design
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import generalisation as solutions

validated = Exercise(solutions.cross_validated_mse, rtol=1e-6, banned=["sklearn.model_selection"])
validated.example(
    "a constant, two folds",
    "cross_validated_mse(np.ones((4, 1)), np.array([1, 2, 3, 8]), np.array([0, 1, 0, 1]))",
)
validated.example(
    "a line, three unequal folds",
    """
    X, y = np.column_stack([np.ones(5), np.arange(5)]), np.array([0.0, 2.0, 1.0, 4.0, 3.0])
    cross_validated_mse(X, y, np.array([1, 0, 2, 0, 1]))
    """,
)


def folded(rng: Rng, sizes: Any, p: int, spread: float = 1) -> tuple[Array, Array, Array]:
    """A problem in which every training set is well conditioned, apart from `spread`."""
    folds = classes(rng, sizes)
    while True:
        X = rng.normal(0.4, 1, (len(folds), p))
        if all(np.linalg.cond(X[folds != fold]) < 5 for fold in range(len(sizes))):
            return X @ design(rng, p, p, spread), rng.normal(1, 1, len(folds)), folds


@validated.case(points=6.3)
def even_folds(rng: Rng) -> Calls:
    """Folds of equal size, from two of them to leave-one-out."""
    for sizes, p in [((2, 2), 1), ((2, 2), 2), ((2, 2, 2), 2), ((1, 1), 1), ((1,) * 12, 2)]:
        yield folded(rng, sizes, p)
    yield folded(rng, (8,) * 5, 4)


@validated.corner(points=1.6)
def uneven_folds(rng: Rng) -> Calls:
    """Folds of different sizes."""
    for sizes, p in [((2, 1), 1), ((1, 3, 2), 2), ((3, 20, 9, 1), 3), (rng.integers(2, 9, 10), 3)]:
        yield folded(rng, sizes, p)


@validated.corner(points=1.1)
def validation_types(rng: Rng) -> Calls:
    """Integer data, and columns that are nearly dependent, tiny or huge."""
    X = np.column_stack([np.ones(7, int), rng.permutation(7) - 2])
    yield X, whole_numbers(rng, 7, high=3), classes(rng, (3, 2, 2))
    yield folded(rng, (5, 5, 5), 3, spread=190)
    for scale in (1e-4, 1e4):
        X, y, folds = folded(rng, (2, 2, 2), 2)
        yield scale * X, y, folds


def fold_errors(X: Array, y: Array, folds: Array) -> Array:
    masks = [folds == fold for fold in range(folds.max() + 1)]
    return np.array([mse(X[m] @ np.linalg.pinv(X[~m]) @ y[~m], y[m]) for m in masks])


def summary(errors: Any) -> tuple[Any, Any]:
    return np.mean(errors), math.sqrt(np.var(errors) / (len(errors) - 1))


@validated.mistake
def population_deviation(X: Array, y: Array, folds: Array) -> Any:
    """Your standard error is a little small. Which divisor does `np.std` use by default?"""
    errors = fold_errors(X, y, folds)
    return errors.mean(), errors.std() / math.sqrt(len(errors))


@validated.mistake
def deviation_not_error(X: Array, y: Array, folds: Array) -> Any:
    """Your second part is the spread of one fold's error. Their mean varies less than that."""
    errors = fold_errors(X, y, folds)
    return errors.mean(), errors.std(ddof=1)


@validated.mistake
def rows_pooled(X: Array, y: Array, folds: Array) -> Any:
    """You average over rows, so large folds count for more. Here each fold counts the same."""
    errors = fold_errors(X, y, folds)
    return errors[folds].mean(), summary(errors)[1]


@validated.mistake
def fitted_on_everything(X: Array, y: Array, folds: Array) -> Any:
    """Your model has seen the rows that score it. Each fold needs a fit that leaves it out."""
    predictions = X @ np.linalg.lstsq(X, y)[0]
    return summary([mse(predictions[folds == f], y[folds == f]) for f in np.unique(folds)])


@validated.mistake
def roles_swapped(X: Array, y: Array, folds: Array) -> Any:
    """You train on one fold and score on the rest. It should be the other way round."""
    masks = [folds != fold for fold in np.unique(folds)]
    return summary([mse(X[m] @ np.linalg.pinv(X[~m]) @ y[~m], y[m]) for m in masks])


@validated.mistake
def predictions_in_int_array(X: Array, y: Array, folds: Array) -> Any:
    """With integer targets your predictions lose their fractions. Where do you store them?"""
    masks = [folds == fold for fold in np.unique(folds)]
    fits = [X[m] @ np.linalg.lstsq(X[~m], y[~m])[0] for m in masks]
    return summary([mse(fit.astype(y.dtype), y[m]) for fit, m in zip(fits, masks, strict=True)])


@validated.also_right
def validation_by_loop(X: Array, y: Array, folds: Array) -> Any:
    errors = []
    for fold in range(max(folds) + 1):
        train = [i for i in range(len(y)) if folds[i] != fold]
        w = np.linalg.solve(X[train].T @ X[train], X[train].T @ y[train])
        squares = [(X[i] @ w - y[i]) ** 2 for i in range(len(y)) if folds[i] == fold]
        errors.append(sum(squares) / len(squares))
    return summary(errors)


@validated.also_right
def without_refitting(X: Array, y: Array, folds: Array) -> Any:
    Q = np.linalg.qr(X)[0]
    residual = np.eye(len(y)) - Q @ Q.T
    masks = [folds == fold for fold in np.unique(folds)]
    misses = [np.linalg.solve(residual[np.ix_(m, m)], residual[m] @ y) for m in masks]
    return summary([np.mean(miss**2) for miss in misses])
