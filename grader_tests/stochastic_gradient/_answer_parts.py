"""What the mistakes and right forms of several exercises are built from."""

from typing import Any

import numpy as np

from mlcourse.exercises import Array


def descend(X: Array, y: Array, batches: Any, step: Any, divisor: Any = len) -> Array:
    path = [np.zeros(X.shape[1])]
    for t, rows in enumerate(batches):
        gradient = 2 * X[rows].T @ (X[rows] @ path[-1] - y[rows]) / divisor(rows)
        path.append(path[-1] - (step[t] if np.ndim(step) else step) * gradient)
    return np.array(path)
