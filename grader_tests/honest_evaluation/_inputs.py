"""Inputs that several of this assignment's exercises draw."""

import numpy as np

from mlcourse.exercises import Array, Rng
from solutions import honest_evaluation as solutions

METRICS = [solutions.accuracy_at_half, solutions.pairwise_auc, solutions.mean_log_loss]


def between(rng: Rng, low: int, high: int) -> int:
    """A Python int from low to high, both included."""
    return int(rng.integers(low, high + 1))


def confidences(rng: Rng) -> list[float]:
    return [rng.uniform(0.55, 0.88), 0.5, 0.9, 0.99, rng.uniform(0.96, 0.999), 0.9999]


def scored_cases(rng: Rng, n: int, dtype: type = int) -> tuple[Array, Array, Array]:
    """Labels of both classes, and two models' scores. Each model errs on some of the cases."""
    y = rng.permutation(np.arange(n) % 2)
    calls = [y ^ rng.permutation(np.arange(n) % period == 1) for period in (4, 3)]
    p_a, p_b = (called / 2 + rng.uniform(0.01, 0.49, n) for called in calls)
    return y.astype(dtype), p_a, p_b


def resamples(rng: Rng, count: int, n: int) -> Array:
    return rng.integers(n, size=(count, n))


def lopsided_draws(y: Array) -> Array:
    """Resamples of one class, twice over, and of every case."""
    return np.array([np.resize(np.flatnonzero(y == y[0]), len(y))] * 2 + [np.arange(len(y))])


# (N, R): fewer, as many and more resamples than cases, down to one of either.
SIZES = [(6, 4), (7, 7), (9, 1), (1, 3), (2, 5), (40, 6), (16, 41)]
