"""The reference answers. Students see each function's signature and docstring, never its body."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.linear_model import LinearRegression

from mlcourse.exercises import Array, Steps


def mean_absolute_error(y: Array, predicted: Array) -> float:
    """The average size of the errors.

    y, predicted: 1-D float arrays of the same length, at least 1.
    Returns the mean of |y - predicted|.
    Tolerance: 1e-9, absolute or relative.
    """
    return np.mean(np.abs(y - predicted))


class MeanRemover:
    """Subtracts the training data's mean from each column. Tolerance: 1e-9."""

    def fit(self, X: Array) -> "MeanRemover":
        """Set mean_ to the mean of each column of X, and return self."""
        self.mean_ = X.mean(axis=0)
        return self

    def transform(self, X: Array) -> Array:
        """X minus the means that `fit` found."""
        return X - self.mean_


def predict_new_rows(X: Array, y: Array, X_new: Array) -> Array:
    """Learn from X and y by any method, and return one prediction for each row of X_new.

    It is scored by the root mean squared error on hidden rows: no points at 2, and all at 1.2.
    """
    return LinearRegression().fit(X, y).predict(X_new)


def standard_error() -> float:
    """The standard error of the mean of the five readings 3.1, 3.5, 4.8, 4.0 and 2.9."""
    return np.std([3.1, 3.5, 4.8, 4.0, 2.9], ddof=1) / np.sqrt(5)


def best_weight(w: float, a: float, b: float) -> Steps:
    """For the loss (w - a)^2 + (w - b)^2, give its slope in w and the w that minimises it."""
    slope = 2 * (w - a) + 2 * (w - b)
    best = (a + b) / 2
    return slope, best


def effects_of_a_penalty() -> dict[str, str]:
    """Say what each does as the penalty grows: "rises" or "falls".

    Return a dict with the keys "bias" and "variance".
    """
    return {"bias": "rises", "variance": "falls"}


def why_a_test_set() -> str:
    """Why is the error on the training data a poor estimate of the error on new data?"""
    return "The model was chosen to fit those rows, noise included, so that error is too low."


def plot_losses(losses: Array) -> None:
    """Draw the losses as a line against the epoch, which counts from 1.

    Use a logarithmic y axis, and label the axes "epoch" and "loss".
    """
    plt.semilogy(np.arange(1, len(losses) + 1), losses)
    plt.xlabel("epoch")
    plt.ylabel("loss")
