"""What the mistakes and right forms of several exercises are built from."""

import numpy as np
from scipy.spatial.distance import cdist

from mlcourse.exercises import Array


def rbf(A: Array, B: Array, gamma: float) -> Array:
    return np.exp(-gamma * cdist(A, B, "sqeuclidean"))
