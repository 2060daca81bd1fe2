import math

import numpy as np
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import honest_evaluation as solutions

repaired = Exercise(solutions.repaired_pipeline, rtol=1e-7, atol=1e-7)
repaired.example(
    "no gaps, every column kept",
    """
    X = np.array([[1.0, 7.0], [2.0, 3.0], [4.0, 8.0], [3.0, 1.0], [9.0, 4.0], [5.0, 6.0]])
    y, folds = np.array([1.0, 4.0, 0.5, 6.0, 5.0, 4.5]), np.array([0, 1, 2, 0, 1, 2])
    repaired_pipeline(X, y, folds, 2)
    """,
)
repaired.example(
    "a gap, one column kept", "repaired_pipeline(np.where(X == 3, np.nan, X), y, folds, 1)"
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
    """Complete data with a few columns kept, down to one row in a fold."""
    yield *table(rng, 5, 8, 5, gaps=False), 1
    yield *table(rng, 20, 60, 3, gaps=False), 5


@repaired.case(points=3)
def missing_values(rng: Rng) -> Calls:
    """Gaps in the training rows and in the held-out ones, with float or integer targets."""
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
    # One row lies far outside the rest, so its prediction magnifies any error in the spread.
    X, y, folds = table(rng, 6, 1, 3, gaps=False)
    X[0], X[1] = 0, 90 * X.std()
    yield 3e-6 * X / X.std(), y, folds, 1
    X, y, folds = table(rng, 8, 12, 2, gaps=False)
    yield X * np.resize([1e-6, 1e6], 12), y, folds, 6


def pipeline_by(X: Array, y: Array, folds: Array, n_keep: int, slip: str) -> Array:
    """The pipeline, with the steps that `slip` names done wrongly."""
    predictions = np.zeros(len(y))
    for fold in np.unique(folds):
        train, held = folds != fold, folds == fold
        fill, scale, select = (train | (step in slip) for step in ("fill", "scale", "select"))
        filled = np.where(np.isnan(X), np.nanmean(X[fill], axis=0), X)
        Z = (filled - filled[scale].mean(axis=0)) / filled[scale].std(axis=0)
        if slip == "padded":
            Z /= 1 + 1e-12 / filled[train].std(axis=0)
        if slip == "own units":
            Z[held] = (filled[held] - filled[held].mean(axis=0)) / filled[held].std(axis=0)
        strength = Z[select].T @ (y[select] - y[select].mean()) / Z[select].std(axis=0)
        Z = Z[:, np.argsort(-np.abs(strength))[:n_keep]]
        Z -= Z[train].mean(axis=0)
        w = np.linalg.solve(Z[train].T @ Z[train] + np.eye(n_keep), Z[train].T @ y[train])
        predictions[held] = Z[held] @ w + y[train].mean()
    return predictions


@repaired.mistake
def still_leaking(X: Array, y: Array, folds: Array, n_keep: int) -> Array:
    """These are the predictions of `leaky_pipeline`. Which of its lines see the held-out rows?"""
    return pipeline_by(X, y, folds, n_keep, "fill, scale, select")


@repaired.mistake
def selection_leaks(X: Array, y: Array, folds: Array, n_keep: int) -> Array:
    """The held-out targets still help to choose your columns, and that is the worst leak."""
    return pipeline_by(X, y, folds, n_keep, "select")


@repaired.mistake
def filling_leaks(X: Array, y: Array, folds: Array, n_keep: int) -> Array:
    """The means that fill your gaps still include the held-out rows."""
    return pipeline_by(X, y, folds, n_keep, "fill")


@repaired.mistake
def scaling_leaks(X: Array, y: Array, folds: Array, n_keep: int) -> Array:
    """The means and spreads with which you standardise still include the held-out rows."""
    return pipeline_by(X, y, folds, n_keep, "scale")


@repaired.mistake
def held_out_rescaled(X: Array, y: Array, folds: Array, n_keep: int) -> Array:
    """You standardise the held-out rows by their own statistics. The model learnt other units."""
    return pipeline_by(X, y, folds, n_keep, "own units")


@repaired.mistake
def integer_predictions(X: Array, y: Array, folds: Array, n_keep: int) -> Array:
    """With integer targets your predictions lose their fractions. Check the dtype of the result."""
    return pipeline_by(X, y, folds, n_keep, "").astype(y.dtype)


@repaired.mistake
def spread_padded(X: Array, y: Array, folds: Array, n_keep: int) -> Array:
    """A small number added to the spread is not small for a tiny column. None is needed."""
    return pipeline_by(X, y, folds, n_keep, "padded")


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
