"""Inputs that several of this assignment's exercises draw."""

import numpy as np

from mlcourse.exercises import Array, Rng

SHAPES = [(), (1,), (0,), (3, 1), (1, 3), (2, 3), (3, 3), (2, 0), (2, 3, 2)]


def signs(rng: Rng, n: int) -> Array:
    return rng.permutation(np.resize([-1.0, 1.0], n))


def sweep(rng: Rng, low: float, high: float, n: int = 400) -> Array:
    """Both signs of magnitudes from low to high, leaving no gap for a cut-off to hide in."""
    sizes = np.r_[
        low, np.geomspace(low, high, n)[:-1] * rng.uniform(1, (high / low) ** (1 / n), n - 1), high
    ]
    return np.r_[sizes, -sizes]


def problem(rng: Rng, n: int, d: int) -> tuple[Array, Array, Array]:
    """An uncentred design that ends in ones, labels of both classes, and weights."""
    X = np.column_stack([rng.normal(0.4, 1, (n, d - 1)), np.ones(n)])
    return X, rng.permutation(np.arange(n) % 3 == 0).astype(float), rng.normal(size=d)
