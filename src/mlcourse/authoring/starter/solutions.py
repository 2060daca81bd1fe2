"""The reference answers. Students see each function's signature and docstring, never its body."""

import numpy as np

from mlcourse.exercises import Array


def mean_absolute_error(y: Array, predicted: Array) -> float:
    """The average size of the errors.

    y, predicted: 1-D float arrays of the same length, at least 1.
    Returns the mean of |y - predicted|.
    Tolerance: 1e-9, absolute or relative.
    """
    return np.mean(np.abs(y - predicted))
