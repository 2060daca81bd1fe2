"""What several exercises ban, or accept as close enough."""

import numpy as np

from mlcourse.exercises import Array

FITTERS = [
    "numpy.linalg.lstsq",
    "numpy.linalg.pinv",
    "numpy.polyfit",
    "numpy.polynomial.polynomial.polyfit",
    "scipy.linalg.lstsq",
    "scipy.linalg.pinv",
    "scipy.linalg.pinvh",
    "sklearn",
    "statsmodels",
    "seaborn",
]
ALL_FITTERS = [
    *FITTERS,
    "scipy.sparse.linalg.lsqr",
    "scipy.sparse.linalg.lsmr",
    *(f"scipy.linalg.lapack.dgels{kind}" for kind in ("", "d", "s", "y")),
]


def weights_agree(got: Array, expected: Array, X: Array, y: Array, tolerance: float) -> bool:
    error, size = np.linalg.norm(got - expected), np.linalg.norm(expected)
    # Most answers pass here, which saves an SVD for the norm of X.
    if error <= tolerance * size:
        return True
    return bool(X.any() and error <= tolerance * np.linalg.norm(y) / np.linalg.norm(X, 2))
