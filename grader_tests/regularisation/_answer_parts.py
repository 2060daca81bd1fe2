"""What the mistakes and right forms of several exercises are built from."""

from typing import Any

import numpy as np

from mlcourse.exercises import Array

Pair = tuple[Any, Any]


def shrunk(value: Any, t: float) -> Any:
    return value - np.clip(value, -t, t)


def swept(X: Array, y: Array, w: Array, t: float, divisors: Array, n_sweeps: int = 1) -> Array:
    """Coordinate descent with any threshold and divisors, for the mistakes to vary."""
    w = w.astype(float)
    for _ in range(n_sweeps):
        for j in np.flatnonzero(X.any(axis=0)):
            w[j] = 0
            w[j] = shrunk(X[:, j] @ (y - X @ w) / len(X), t) / divisors[j]
    return w
