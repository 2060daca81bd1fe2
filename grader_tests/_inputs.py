"""Inputs that several assignments draw."""

import numpy as np

from mlcourse.exercises import Array, Rng

SCALES = [10.0**power for power in range(-6, 7)]


def whole_numbers(rng: Rng, *shape: int, high: int = 5) -> Array:
    """Integers of both signs, from 1 to `high` in size."""
    return np.asarray(rng.integers(1, high + 1, shape) * rng.choice([-1, 1], shape))


def away_from_zero(rng: Rng, *shape: int) -> Array:
    return rng.uniform(0.5, 2, shape) * rng.choice([-1, 1], shape)


def uneven_codes(rng: Rng, n: int, k: int) -> Array:
    """n >= k codes in which every category occurs, some more often than others."""
    return rng.permutation(np.r_[np.arange(k), rng.integers(0, (k + 1) // 2, n - k)])


def orthonormal(rng: Rng, n: int, k: int) -> Array:
    return np.linalg.qr(rng.normal(size=(n, k)))[0]


def integer_design(rng: Rng, n: int, p: int, high: int = 5, max_condition: float = 20) -> Array:
    while np.linalg.cond(X := whole_numbers(rng, n, p, high=high)) > max_condition:
        pass
    return X


def with_ones(rng: Rng, n: int, p: int, mean: float = 1) -> Array:
    """Uncentred features and a last column of ones, with a condition number below 100."""
    while np.linalg.cond(X := np.c_[rng.normal(mean, 1, (n, p - 1)), np.ones(n)]) > 100:
        pass
    return X
