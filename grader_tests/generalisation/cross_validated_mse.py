import math
from typing import Any

import numpy as np

from grader_tests._agreement import agrees
from grader_tests._inputs import whole_numbers
from grader_tests.generalisation._answer_parts import mse
from grader_tests.generalisation._inputs import classes, design
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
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
    """Folds of equal size, from two folds to one fold for each row."""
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
    """Your standard error is a little too small. Which divisor does `np.std` use by default?"""
    errors = fold_errors(X, y, folds)
    return errors.mean(), errors.std() / math.sqrt(len(errors))


@validated.mistake
def deviation_not_error(X: Array, y: Array, folds: Array) -> Any:
    """Your second result is the standard deviation of one fold's error. The mean of the fold errors
    varies less than that.
    """
    errors = fold_errors(X, y, folds)
    return errors.mean(), errors.std(ddof=1)


@validated.mistake
def rows_pooled(X: Array, y: Array, folds: Array) -> Any:
    """You average over rows, so large folds have more weight. Here every fold has the
    same weight.
    """
    errors = fold_errors(X, y, folds)
    return errors[folds].mean(), summary(errors)[1]


@validated.mistake
def fitted_on_everything(X: Array, y: Array, folds: Array) -> Any:
    """Your model was fitted on the rows that it is tested on. Each fold needs a fit without the
    rows of that fold.
    """
    predictions = X @ np.linalg.lstsq(X, y)[0]
    return summary([mse(predictions[folds == f], y[folds == f]) for f in np.unique(folds)])


@validated.mistake
def roles_swapped(X: Array, y: Array, folds: Array) -> Any:
    """You train on one fold and test on the others. Test on one fold, and train on the others."""
    masks = [folds != fold for fold in np.unique(folds)]
    return summary([mse(X[m] @ np.linalg.pinv(X[~m]) @ y[~m], y[m]) for m in masks])


@validated.mistake
def predictions_in_int_array(X: Array, y: Array, folds: Array) -> Any:
    """With integer targets your predictions lose their fractions. Where do you store them?"""
    masks = [folds == fold for fold in np.unique(folds)]
    fits = [X[m] @ np.linalg.lstsq(X[~m], y[~m])[0] for m in masks]
    return summary([mse(fit.astype(y.dtype), y[m]) for fit, m in zip(fits, masks, strict=True)])


@validated.mistake
def training_errors(X: Array, y: Array, folds: Array) -> Any:
    """You measure each fit on its own training rows. Measure it on the fold that was held out."""
    masks = [folds != fold for fold in np.unique(folds)]
    return summary([mse(X[m] @ np.linalg.pinv(X[m]) @ y[m], y[m]) for m in masks])


@validated.mistake
def fitted_within_the_fold(X: Array, y: Array, folds: Array) -> Any:
    """You fit and test on the same fold. Fit on all the other rows."""
    masks = [folds == fold for fold in np.unique(folds)]
    return summary([mse(X[m] @ np.linalg.pinv(X[m]) @ y[m], y[m]) for m in masks])


@validated.mistake
def root_of_row_count(X: Array, y: Array, folds: Array) -> Any:
    """You divide by the square root of the number of rows. Your estimate is a mean of $k$ fold
    errors.
    """
    errors = fold_errors(X, y, folds)
    return errors.mean(), errors.std(ddof=1) / math.sqrt(len(y))


@validated.mistake(pooled=[False, True])
def error_over_rows(X: Array, y: Array, folds: Array, pooled: bool = False) -> Any:
    """Your standard error comes from the squared errors of single rows. Compute one error for each
    fold, and use those $k$ numbers.
    """
    squares = np.zeros(len(y))
    for m in folds == np.unique(folds)[:, None]:
        squares[m] = (X[m] @ np.linalg.pinv(X[~m]) @ y[~m] - y[m]) ** 2
    return np.mean(squares if pooled else fold_errors(X, y, folds)), summary(squares)[1]


@validated.mistake
def roots_of_fold_errors(X: Array, y: Array, folds: Array) -> Any:
    """You take the square root of each fold's error. The docstring asks for mean squared errors."""
    return summary(np.sqrt(fold_errors(X, y, folds)))


@validated.mistake
def intercept_added(X: Array, y: Array, folds: Array) -> Any:
    """Your fits have an extra intercept. Use `X` as it is given, and add no column."""
    return summary(fold_errors(np.c_[X, np.ones(len(X))], y, folds))


@validated.mistake
def squares_summed(X: Array, y: Array, folds: Array) -> Any:
    """You sum the squared errors within each fold. A fold's error is their mean."""
    return summary(fold_errors(X, y, folds) * np.bincount(folds))


@validated.probe
def held_out_rows_stay_out(rng: Rng) -> Script:
    """Your error is too small when each fold has a different level of `y` and the model is a
    constant. The rows of a fold must have no influence on the weights that predict them.
    """
    X, folds, level = np.ones((6, 1)), np.arange(6) % 2, rng.uniform(2, 4)
    mean, _ = yield construct(X, level * folds, folds)
    return not any(np.isclose(mean, level**2 * share) for share in (0, 1 / 4))


@validated.probe
def given_folds_are_used(rng: Rng) -> Script:
    """Your result changes when the rows are reordered together with their fold numbers. The array
    `folds` says which rows belong to each fold.
    """
    (X, y, folds), order = folded(rng, (4, 4, 4), 2), rng.permutation(12)
    return np.allclose(
        (yield construct(X, y, folds)), (yield construct(X[order], y[order], folds[order]))
    )


@validated.probe
def only_fold_errors_count(rng: Rng) -> Script:
    """Your result changes when every row is repeated within its fold. A fold's error is a mean, so
    it does not change. Compute both results from the $k$ fold errors only.
    """
    X, y, folds = folded(rng, (4, 4, 4), 2)
    repeated = yield construct(np.tile(X, (2, 1)), np.tile(y, 2), np.tile(folds, 2))
    return np.allclose(repeated, (yield construct(X, y, folds)))


@validated.probe
def folds_have_equal_weight(rng: Rng) -> Script:
    """Your mean is right for folds of equal size, but not for unequal folds. Take the plain mean of
    the fold errors, so that every fold has the same weight.
    """
    right = []
    for sizes in [(4, 4, 4), (2, 4, 7)]:
        problem = folded(rng, sizes, 2)
        right.append(np.isclose((yield construct(*problem))[0], fold_errors(*problem).mean()))
    return right[1] or not right[0]


@validated.probe
def mean_of_fold_errors(rng: Rng) -> Script:
    """Your mean is not the mean of the fold errors. Each fold has its own least-squares fit, to all
    the rows outside it. The fold's error is the mean squared error of that fit on the rows inside
    it.
    """
    return (yield from agrees(solutions.cross_validated_mse, *folded(rng, (4, 4, 4), 2), part=0))


@validated.probe
def standard_error_of_the_mean(rng: Rng) -> Script:
    """Your mean is right, but your standard error is not. It is the standard error of a mean of $k$
    fold errors, and it uses their sample standard deviation, with the divisor $k - 1$.
    """
    return (yield from agrees(solutions.cross_validated_mse, *folded(rng, (4, 4, 4), 2)))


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
