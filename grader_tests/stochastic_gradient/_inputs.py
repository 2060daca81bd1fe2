"""Inputs that several of this assignment's exercises draw."""

import math

from mlcourse.exercises import Array, Rng


def problem(rng: Rng, n: int, d: int) -> tuple[Array, Array]:
    """An uncentred design whose rows are short enough for any step below 0.4, and targets."""
    return rng.uniform(-1, 1.5, (n, d)) / math.sqrt(d), rng.normal(1, 2, n)


def bowl(rng: Rng, d: int) -> tuple[Array, Array]:
    """Curvatures in no order, at which any step below 0.6 is stable, and noise variances."""
    return rng.uniform(0.2, 3, d), rng.uniform(0.1, 4, d)
