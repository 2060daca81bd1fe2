"""What the mistakes and right forms of several exercises are built from."""

from typing import Any

import numpy as np

from mlcourse.exercises import Array

Curves = tuple[Array, Array]


def mse(predictions: Array, targets: Array) -> Any:
    return np.mean((predictions - targets) ** 2)


def blocks(n: int, k: int) -> Array:
    return np.repeat(np.arange(k), n // k + (np.arange(k) < n % k))
