"""How a method is scored on hidden data. Each file in this folder declares one exercise."""

import numpy as np

from mlcourse.authoring.starter import solutions
from mlcourse.exercises import Array, Exercise, Rng, Script, construct

predict_new_rows = Exercise(solutions.predict_new_rows)
predict_new_rows.example(
    "one prediction for each new row",
    """
    X = np.random.default_rng(0).normal(size=(40, 3))
    np.shape(predict_new_rows(X, X.sum(axis=1), X[:5]))
    """,
)


# The script returns a number. The points rise in a straight line from `nothing_at` to `full_at`.
@predict_new_rows.scored(points=10, nothing_at=2, full_at=1.2, simulated=True)
def on_hidden_rows(rng: Rng) -> Script:
    """The root mean squared error on rows that were not in the training data."""
    X = rng.normal(size=(2200, 3))
    y = X @ [2, -1, 1] + rng.normal(size=len(X))
    predicted = yield construct(X[:200], y[:200], X[200:])
    return np.sqrt(np.mean((predicted - y[200:]) ** 2))  # These targets never leave the judge.


# Declare the answers that skip your idea. The audit then proves that they lose marks.
@predict_new_rows.mistake
def one_column(X: Array, y: Array, X_new: Array) -> Array:
    """Your predictions use only the first column."""
    return np.polyval(np.polyfit(X[:, 0], y, 1), X_new[:, 0])
