"""Inputs that several of this assignment's exercises draw."""

import numpy as np

from mlcourse.exercises import Array, Rng


def problem(rng: Rng, n: int, d: int, q: int) -> tuple[Array, Array, Array]:
    """Uncentred rows whose columns differ in spread, curved noisy targets, and queries."""
    rows = rng.normal(0.4, 1, (n + q, d)) * np.linspace(1, 0.4, d)
    return rows[:n], 1 + np.sin(2 * rows[:n].sum(axis=1)) + rng.uniform(-1, 1, n), rows[n:]


def whole_problem(rng: Rng, n: int, d: int, q: int) -> tuple[Array, Array, Array]:
    """The same in small integers, with no value repeated within a column."""
    rows = np.column_stack([rng.permutation(n + q) - 3 for _ in range(d)])
    return rows[:n], rng.choice(np.arange(-4, 10), n, replace=False), rows[n:]
