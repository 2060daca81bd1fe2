import math
from typing import Any

import numpy as np
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from grader_tests._agreement import agrees
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import honest_evaluation as solutions
from solutions.honest_evaluation import ridge_forecast

repaired = Exercise(solutions.repaired_pipeline, rtol=1e-7, atol=1e-7)
repaired.example(
    "no missing values, every column kept",
    """
    X = np.array([[1.0, 7.0], [2.0, 3.0], [4.0, 8.0], [3.0, 1.0], [9.0, 4.0], [5.0, 6.0]])
    y, folds = np.array([1.0, 4.0, 0.5, 6.0, 5.0, 4.5]), np.array([0, 1, 2, 0, 1, 2])
    repaired_pipeline(X, y, folds, 2)
    """,
)
repaired.example(
    "a missing value, one column kept",
    "repaired_pipeline(np.where(X == 3, np.nan, X), y, folds, 1)",
)
repaired.equivalent("np.zeros(len(y)) -> np.ones(len(y))", "Every entry is overwritten.")
repaired.equivalent("np.unique(folds) -> folds", "A fold done again gives the same predictions.")


def table(rng: Rng, n: int, d: int, n_folds: int, gaps: bool) -> tuple[Array, Array, Array]:
    """Uncentred noise in scattered folds. With gaps, each column loses a fifth of its values."""
    X = rng.normal(rng.uniform(-3, 3, d), rng.uniform(0.5, 3, d), (n, d))
    if gaps:
        X[rng.random((n, d)).argsort(axis=0) < n // 5] = np.nan
    return X, rng.normal(1, 1, n), rng.permutation(np.arange(n) % n_folds)


@repaired.case(points=1.5)
def every_column(rng: Rng) -> Calls:
    """Complete data with every column kept."""
    yield *table(rng, 6, 1, 2, gaps=False), 1
    yield *table(rng, 11, 3, 3, gaps=False), 3


@repaired.case(points=2.5)
def some_columns(rng: Rng) -> Calls:
    """Complete data with a few columns kept, and with as few as one row in a fold."""
    yield *table(rng, 5, 8, 5, gaps=False), 1
    yield *table(rng, 20, 60, 3, gaps=False), 5


@repaired.case(points=3)
def missing_values(rng: Rng) -> Calls:
    """Missing values in the training rows and in the held-out rows, with float or
    integer targets.
    """
    yield *table(rng, 9, 2, 3, gaps=True), 2
    X, _, folds = table(rng, 6, 1, 3, gaps=True)
    yield X, rng.permutation(6), folds, 1
    X, _, folds = table(rng, 20, 30, 4, gaps=True)
    yield X, rng.permutation(20) - 5, folds, 4
    yield *table(rng, 10, 40, 2, gaps=True), 12


@repaired.corner(points=1)
def column_scales(rng: Rng) -> Calls:
    """Columns at scales from tiny to huge."""
    X, y, folds = table(rng, 11, 3, 3, gaps=False)
    yield X / X.std(axis=0) * [1e-6, 1, 1e6], y, folds, 3
    # One row lies far outside the rest, so its prediction magnifies any error in the scale.
    X, y, folds = table(rng, 6, 1, 3, gaps=False)
    X[0], X[1] = 0, 90 * X.std()
    yield 3e-6 * X / X.std(), y, folds, 1
    X, y, folds = table(rng, 8, 12, 2, gaps=False)
    yield X * np.resize([1e-6, 1e6], 12), y, folds, 6


def filled_from(X: Array, rows: Any) -> Array:
    return np.where(np.isnan(X), np.nanmean(X[rows], axis=0), X)


def scaled_from(X: Array, rows: Any) -> Array:
    return (X - X[rows].mean(axis=0)) / X[rows].std(axis=0)


def most_correlated(Z: Array, y: Array, n_keep: int) -> Array:
    return np.argsort(-np.abs(Z.T @ (y - y.mean()) / Z.std(axis=0)))[:n_keep]


def held_out_predictions(Z: Array, y: Array, train: Array, n_keep: int) -> Array:
    """Select columns and fit on the training rows, and predict the other rows."""
    Z = Z[:, most_correlated(Z[train], y[train], n_keep)]
    return ridge_forecast(Z[train], y[train], Z[~train], 1.0)


@repaired.mistake
def still_leaking(X: Array, y: Array, folds: Array, n_keep: int) -> Any:
    """These are the predictions of `leaky_pipeline`. Which of its lines use the held-out rows?"""
    Z = scaled_from(filled_from(X, slice(None)), slice(None))
    Z = Z[:, most_correlated(Z, y, n_keep)]
    predictions = np.zeros(len(y))
    for fold in np.unique(folds):
        train = folds != fold
        predictions[~train] = ridge_forecast(Z[train], y[train], Z[~train], 1.0)
    return predictions


@repaired.mistake
def selection_leaks(X: Array, y: Array, folds: Array, n_keep: int) -> Any:
    """You still use the held-out targets to choose your columns. That is the worst of the leaks."""
    predictions = np.zeros(len(y))
    for fold in np.unique(folds):
        train = folds != fold
        Z = scaled_from(filled_from(X, train), train)
        Z = Z[:, most_correlated(Z, y, n_keep)]
        predictions[~train] = ridge_forecast(Z[train], y[train], Z[~train], 1.0)
    return predictions


@repaired.mistake
def filling_leaks(X: Array, y: Array, folds: Array, n_keep: int) -> Any:
    """The means that fill your missing values still include the held-out rows."""
    filled = filled_from(X, slice(None))
    predictions = np.zeros(len(y))
    for fold in np.unique(folds):
        train = folds != fold
        Z = scaled_from(filled, train)
        predictions[~train] = held_out_predictions(Z, y, train, n_keep)
    return predictions


@repaired.mistake
def scaling_leaks(X: Array, y: Array, folds: Array, n_keep: int) -> Any:
    """The means and standard deviations that you use to standardise still include the held-out
    rows.
    """
    predictions = np.zeros(len(y))
    for fold in np.unique(folds):
        train = folds != fold
        Z = scaled_from(filled_from(X, train), slice(None))
        predictions[~train] = held_out_predictions(Z, y, train, n_keep)
    return predictions


@repaired.mistake
def held_out_rescaled(X: Array, y: Array, folds: Array, n_keep: int) -> Any:
    """You standardise the held-out rows with their own statistics. Use the means and standard
    deviations of the training rows.
    """
    predictions = np.zeros(len(y))
    for fold in np.unique(folds):
        train, filled = folds != fold, filled_from(X, folds != fold)
        Z = np.where(train[:, None], scaled_from(filled, train), scaled_from(filled, ~train))
        predictions[~train] = held_out_predictions(Z, y, train, n_keep)
    return predictions


@repaired.mistake
def integer_predictions(X: Array, y: Array, folds: Array, n_keep: int) -> Any:
    """With integer targets, your predictions lose their fractional part. Check the dtype of the
    result.
    """
    predictions = np.zeros_like(y)
    for fold in np.unique(folds):
        train = folds != fold
        Z = scaled_from(filled_from(X, train), train)
        predictions[~train] = held_out_predictions(Z, y, train, n_keep)
    return predictions


@repaired.mistake
def deviation_padded(X: Array, y: Array, folds: Array, n_keep: int) -> Any:
    """A small number added to the standard deviation is not small for a tiny column. You do not
    need it.
    """
    predictions = np.zeros(len(y))
    for fold in np.unique(folds):
        train, filled = folds != fold, filled_from(X, folds != fold)
        Z = (filled - filled[train].mean(axis=0)) / (filled[train].std(axis=0) + 1e-12)
        predictions[~train] = held_out_predictions(Z, y, train, n_keep)
    return predictions


@repaired.mistake
def scaled_before_filling(X: Array, y: Array, folds: Array, n_keep: int) -> Any:
    """You compute the standard deviations before you fill the missing values. Fill first, and then
    standardise.
    """
    predictions = np.zeros(len(y))
    for fold in np.unique(folds):
        train = folds != fold
        Z = np.nan_to_num((X - np.nanmean(X[train], axis=0)) / np.nanstd(X[train], axis=0))
        predictions[~train] = held_out_predictions(Z, y, train, n_keep)
    return predictions


@repaired.mistake
def sample_deviation(X: Array, y: Array, folds: Array, n_keep: int) -> Any:
    """Your standard deviations divide by $n - 1$. The docstring asks for `ddof=0`."""
    predictions = np.zeros(len(y))
    for fold in np.unique(folds):
        train = folds != fold
        Z = scaled_from(filled_from(X, train), train) * np.sqrt(1 - 1 / train.sum())
        predictions[~train] = held_out_predictions(Z, y, train, n_keep)
    return predictions


@repaired.mistake(selection=["as in leaky_pipeline", "by correlation"])
def filling_and_scaling_leak(
    X: Array, y: Array, folds: Array, n_keep: int, selection: str = "as in leaky_pipeline"
) -> Any:
    """You choose the columns on the training rows, but you still fill and standardise with all the
    rows. Those two steps also learn from the data, so they leak too.
    """
    Z = scaled_from(filled_from(X, slice(None)), slice(None))
    predictions = np.zeros(len(y))
    for fold in np.unique(folds):
        train = folds != fold
        if selection == "by correlation":
            keep = most_correlated(Z[train], y[train], n_keep)
        else:
            keep = np.argsort(-np.abs(Z[train].T @ y[train]))[:n_keep]
        predictions[~train] = ridge_forecast(Z[train][:, keep], y[train], Z[~train][:, keep], 1.0)
    return predictions


@repaired.probe
def rows_keep_their_order(rng: Rng) -> Script:
    """Your predictions do not follow the rows when the rows and their fold numbers are put in
    another order. Only `folds` says which rows are held out together, and entry `i` of the result
    must be the prediction for row `i`.
    """
    X, y, folds = table(rng, 12, 3, 3, gaps=False)
    order = rng.permutation(12)
    first = yield construct(X, y, folds, 3)
    mixed = yield construct(X[order], y[order], folds[order], 3)
    return np.allclose(first[order], mixed)


@repaired.probe
def held_out_targets_stay_out(rng: Rng) -> Script:
    """Your predictions for a fold change when the targets of that fold change. That is a leak.
    Those targets must have no influence on the choice of columns or on the model that predicts this
    fold.
    """
    X, y, folds = table(rng, 12, 20, 3, gaps=False)
    held = folds == 0
    first = yield construct(X, y, folds, 2)
    second = yield construct(X, y + held * rng.normal(0, 30, 12), folds, 2)
    return np.allclose(first[held], second[held])


@repaired.probe
def scaling_uses_training_rows(rng: Rng) -> Script:
    """Your prediction for a held-out row changes when another row of the same fold changes. That is
    a leak. Compute the statistics for standardising and for filling from the training rows only,
    and apply them to the held-out rows.
    """
    X, y, _ = table(rng, 12, 3, 3, gaps=False)
    folds, changed = np.arange(12) % 3, X.copy()
    changed[0] += 20
    first = yield construct(X, y, folds, 3)
    second = yield construct(changed, y, folds, 3)
    return np.allclose(first[3::3], second[3::3])


@repaired.probe
def filling_uses_training_rows(rng: Rng) -> Script:
    """With missing values, your prediction for a held-out row changes when another row of the same
    fold changes. That is a leak. Fill every missing value with the mean of the training rows.
    """
    X, y, _ = table(rng, 12, 3, 3, gaps=False)
    X[3, 0] = X[4, 1] = np.nan
    folds, changed = np.arange(12) % 3, X.copy()
    changed[0] += 20
    first = yield construct(X, y, folds, 3)
    second = yield construct(changed, y, folds, 3)
    return np.allclose(first[3::3], second[3::3], equal_nan=True)


@repaired.probe
def units_do_not_matter(rng: Rng) -> Script:
    """Your predictions change when a column is given in other units. Standardise both the training
    rows and the held-out rows, before you choose the columns and fit.
    """
    X, y, folds = table(rng, 12, 6, 3, gaps=False)
    first = yield construct(X, y, folds, 2)
    second = yield construct(X * np.geomspace(0.1, 100, 6) + 5, y, folds, 2)
    return np.allclose(first, second)


@repaired.probe
def signs_do_not_matter(rng: Rng) -> Script:
    """Your predictions change when the columns change sign. A strong negative correlation is as
    useful as a strong positive one, so compare absolute values.
    """
    X, y, folds = table(rng, 12, 10, 3, gaps=False)
    first = yield construct(X, y, folds, 2)
    second = yield construct(-X, y, folds, 2)
    return np.allclose(first, second)


@repaired.probe
def selection_step(rng: Rng) -> Script:
    """Your predictions are right when every column is kept, but wrong when only some are. In each
    fold, keep the columns with the largest absolute correlation with `y` on the training rows, and
    use the same columns for the held-out rows.
    """
    data, is_right = table(rng, 12, 8, 3, gaps=False), []
    for n_keep in (8, 2):
        predictions = yield construct(*data, n_keep)
        is_right.append(np.allclose(predictions, solutions.repaired_pipeline(*data, n_keep)))
    return is_right != [True, False]


@repaired.probe
def filling_step(rng: Rng) -> Script:
    """Your predictions are right on complete data, but wrong with missing values. First fill both
    the training rows and the held-out rows with the training means. Then standardise.
    """
    is_right = []
    for gaps in (False, True):
        data = table(rng, 15, 3, 3, gaps=gaps)
        predictions = yield construct(*data, 3)
        is_right.append(np.allclose(predictions, solutions.repaired_pipeline(*data, 3)))
    return is_right != [True, False]


@repaired.probe
def fitting_step(rng: Rng) -> Script:
    """Even with complete data and every column kept, your predictions are wrong. In each fold,
    standardise with the statistics of the training rows (`ddof=0`). Then predict the held-out rows
    with `ridge_forecast`, at a penalty of 1.
    """
    return (yield from agrees(solutions.repaired_pipeline, *table(rng, 12, 3, 3, gaps=False), 3))


@repaired.also_right
def by_library_pipeline(X: Array, y: Array, folds: Array, n_keep: int) -> Array:
    steps = SimpleImputer(), StandardScaler(), SelectKBest(f_regression, k=n_keep), Ridge(alpha=1)
    predictions = np.zeros(len(y))
    for fold in set(folds):
        held = folds == fold
        predictions[held] = make_pipeline(*steps).fit(X[~held], y[~held]).predict(X[held])
    return predictions


@repaired.also_right
def column_by_column(X: Array, y: Array, folds: Array, n_keep: int) -> Array:
    predictions = np.zeros(len(y))
    for fold in range(max(folds) + 1):
        train, columns = folds != fold, []
        for column in X.T:
            centre = np.mean([value for value in column[train] if not math.isnan(value)])
            centred = np.nan_to_num(column - centre)
            columns.append(centred / centred[train].std())
        columns.sort(key=lambda column: abs(np.corrcoef(column[train], y[train])[0, 1]))
        Z = np.column_stack(columns[-n_keep:])
        dual = np.linalg.solve(Z[train] @ Z[train].T + np.eye(train.sum()), y[train])
        predictions[~train] = Z[~train] @ Z[train].T @ dual + y[train].mean()
    return predictions
