from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_6_models as solutions

svm = Exercise(solutions.svm_scores, rtol=1e-9, atol=0.01)
svm.example(
    "twelve flakes, with the second column in other units",
    """
    flakes, labels, new_flakes, _ = load_flakes("pilot")[0]
    svm_scores(flakes[:12] * [1, 50], labels[:12], new_flakes[:3] * [1, 50], 10, 0.3)
    """,
)


def problem(rng: Rng, n: int, width: int) -> tuple[Array, Array, Array]:
    y = (np.arange(n) + 1) % 2
    X = rng.normal(size=(n + 3, width)) + 2 * np.r_[y, 0, 1, 1][:, None]
    X = (X + 4) * np.geomspace(0.1, 30, width)
    return X[:n], y, X[n:]


@svm.case(points=6)
def uneven_units(rng: Rng) -> Calls:
    """Columns in different units, and several settings."""
    for n, width, C, gamma in (8, 2, 5, 0.1), (10, 2, 0.3, 1.0), (60, 4, 10, 0.05):
        yield *problem(rng, n, width), C * rng.uniform(1, 2), gamma * rng.uniform(1, 2)


@svm.corner(points=1)
def dead_sensor(rng: Rng) -> Calls:
    """A column that is constant, and a single query."""
    for n in (8, 30):
        X, y, X_query = problem(rng, n, 3)
        X[:, 0] = X_query[:, 0] = 2.0
        yield X, y, X_query[:1], rng.uniform(2, 5), rng.uniform(0.1, 0.4)


def fitted(Z: Array, y: Array, Z_query: Array, **settings: float) -> tuple[Array, Array]:
    model = SVC(**settings).fit(Z, y)
    return model.decision_function(Z_query), np.sort(model.support_)


@svm.mistake
def unscaled(X: Array, y: Array, X_query: Array, C: float, gamma: float) -> Any:
    """The kernel uses distances, so the column with the largest values decides it. Standardise
    first.
    """
    return fitted(X, y, X_query, C=C, gamma=gamma)


@svm.mistake
def queries_scaled_apart(X: Array, y: Array, X_query: Array, C: float, gamma: float) -> Any:
    """Scale the queries with the means and standard deviations of the training rows, not with their
    own.
    """
    return fitted(scale(X), y, scale(X_query), C=C, gamma=gamma)


@svm.mistake
def labels(X: Array, y: Array, X_query: Array, C: float, gamma: float) -> Any:
    """`predict` gives only the side of the boundary. The score is `decision_function`."""
    scores, support = solutions.svm_scores(X, y, X_query, C, gamma)
    return (scores > 0).astype(int), support


@svm.mistake
def class_by_class(X: Array, y: Array, X_query: Array, C: float, gamma: float) -> Any:
    """`support_` lists one class first and then the other. Sort it."""
    scores, support = solutions.svm_scores(X, y, X_query, C, gamma)
    return scores, support[np.argsort(y[support], kind="stable")]


@svm.also_right
def scaled_by_hand(X: Array, y: Array, X_query: Array, C: float, gamma: float) -> Any:
    centre, deviation = X.mean(axis=0), np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
    return fitted((X - centre) / deviation, y, (X_query - centre) / deviation, C=C, gamma=gamma)


@svm.also_right
def from_the_bumps(X: Array, y: Array, X_query: Array, C: float, gamma: float) -> Any:
    scaler = StandardScaler().fit(X)
    model = SVC(C=C, gamma=gamma).fit(scaler.transform(X), y)
    bumps = np.exp(-gamma * cdist(scaler.transform(X_query), model.support_vectors_) ** 2)
    return bumps @ model.dual_coef_[0] + model.intercept_, sorted(model.support_)
