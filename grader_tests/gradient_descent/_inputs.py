"""Inputs that several of this assignment's exercises draw."""

import numpy as np

from grader_tests._inputs import orthonormal
from mlcourse.exercises import Array, Rng

# Two columns with mean 0 and standard deviation 1 that are exactly uncorrelated.
CORNERS = np.array([[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]])


def conditioned(rng: Rng, n: int, p: int, kappa: float = 0, scale: float = 1) -> Array:
    """A design whose Hessian has this condition number, or else a moderate one."""
    k = min(n, p)
    left, right = orthonormal(rng, n, k), orthonormal(rng, p, k)
    X = (left * np.geomspace(1, (kappa or rng.uniform(3, 30)) ** -0.5, k)) @ right.T
    return X / np.abs(X).max() * scale
