"""Inputs that several of this assignment's exercises draw."""

from typing import Any

import numpy as np

from grader_tests._inputs import away_from_zero, orthonormal
from mlcourse.exercises import Array, Rng


def with_spectrum(rng: Rng, n: int, p: int, spectrum: Any, scale: float = 1) -> tuple[Array, Array]:
    """A design with singular values in these ratios, and targets with a part along each."""
    k = len(spectrum)
    left = orthonormal(rng, n, min(n, k + 1))
    X = (left[:, :k] * spectrum) @ orthonormal(rng, p, k).T
    return X / np.abs(X).max() * scale, left @ away_from_zero(rng, left.shape[1])


def problem(
    rng: Rng, n: int, p: int, condition: float = 4, scale: float = 1
) -> tuple[Array, Array]:
    return with_spectrum(rng, n, p, np.geomspace(1, 1 / condition, p), scale)


def residual_of(rng: Rng, X: Array) -> Array:
    """A unit vector at right angles to every column of a tall design."""
    return np.linalg.qr(np.c_[X, rng.normal(size=len(X))])[0][:, -1]
