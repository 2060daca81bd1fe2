"""What the mistakes and right forms of several exercises are built from."""

import numpy as np

from mlcourse.exercises import Array


def eigenvalues(X: Array) -> Array:
    return np.linalg.eigvalsh(2 * X.T @ X / len(X))
