"""Inputs that several of this assignment's exercises draw."""

import math
from typing import Any

import numpy as np
from numpy.polynomial.legendre import legvander

from grader_tests._inputs import orthonormal, whole_numbers
from mlcourse.exercises import Array, Rng


def design(rng: Rng, n: int, p: int, spread: float = 3) -> Array:
    """A matrix of full rank whose largest and smallest singular values differ by `spread`."""
    rank = min(n, p)
    left, right = orthonormal(rng, n, rank), orthonormal(rng, p, rank)
    return math.sqrt(max(n, p)) * (left * np.geomspace(1, 1 / spread, rank)) @ right.T


def whole_design(rng: Rng, n: int, p: int) -> Array:
    """Integers with a heavy diagonal, so that the leading columns always have full rank."""
    return whole_numbers(rng, n, p, high=3) + 12 * np.eye(n, p, dtype=int)


def sine_problem(n: int, degree: int) -> tuple[Array, Array]:
    """The Legendre design and the noise-free targets at n evenly spaced inputs."""
    x = np.linspace(0, 1, n)
    return legvander(2 * x - 1, degree), np.sin(2 * np.pi * x)


def split(rng: Rng, X_train: Array, m: int) -> tuple[Array, Array, Array, Array]:
    n, p = X_train.shape
    return X_train, rng.normal(1, 1, (n,)), rng.normal(0.4, 1, (m, p)), rng.normal(1, 1, m)


def classes(rng: Rng, counts: Any, names: Any = None) -> Array:
    return rng.permutation(np.repeat(range(len(counts)) if names is None else names, counts))
