"""Inputs that several of this assignment's exercises draw."""

import numpy as np

from mlcourse.exercises import Array, Rng


def sweep(rng: Rng, low: float, high: float, n: int = 100) -> Array:
    """Both signs of magnitudes from low to high, leaving no gap for a cut-off to hide in."""
    edges = np.geomspace(low, high, n)
    sizes = np.r_[low, rng.uniform(edges[:-1], edges[1:]), high]
    return np.r_[sizes, -sizes]


def distribution(rng: Rng, *shape: int) -> Array:
    masses = rng.uniform(0.1, 1, shape)
    return masses / masses.sum(axis=-1, keepdims=True)
