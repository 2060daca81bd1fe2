"""Inputs that several of this assignment's exercises draw."""

import numpy as np

from grader_tests._inputs import orthonormal
from mlcourse.exercises import Array, Rng

DESIGNS = [(3, 2), (4, 4), (2, 5), (1, 3), (5, 1), (1, 1), (60, 7)]


def ladder(rng: Rng, low: float, high: float, n: int) -> Array:
    """Both ends and a draw from each of n equal ratios between, so that no cut-off can hide."""
    return np.r_[
        low, np.geomspace(low, high, n + 1)[:-1] * (high / low) ** (rng.random(n) / n), high
    ]


def problem(rng: Rng, n: int, d: int) -> tuple[Array, Array]:
    """Uncentred, correlated columns of unequal spread, and an uncentred target."""
    X = (rng.normal(0.5, 1, (n, d)) + rng.normal(0, 0.6, (n, 1))) * rng.uniform(0.6, 1.6, d)
    X += np.copysign(0.1, X)
    return X, X @ rng.normal(0, 2, d) + rng.normal(2, 1, n)


def with_spectrum(rng: Rng, n: int, values: Array) -> Array:
    """Centred columns with these singular values."""
    d = len(values)
    left = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(size=(n, d))]))[0][:, 1:]
    return (left * values) @ orthonormal(rng, d, d)


def some_penalty(rng: Rng, X: Array, y: Array) -> float:
    """Less than the penalty that would zero every weight."""
    return float(rng.uniform(0.1, 0.5) * np.abs(X.T @ y).max() / len(X))
