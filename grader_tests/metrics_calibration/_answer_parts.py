"""What the mistakes and right forms of several exercises are built from."""

from typing import Any

import numpy as np

from mlcourse.exercises import Array


def bin_of(p: Array, n_bins: int) -> Array:
    return np.clip(np.floor(p * n_bins).astype(int), 0, n_bins - 1)


def shares_and_gaps(p: Array, y: Array, bins: Array) -> tuple[Array, Array]:
    """Each occupied bin's share of the cases, and its frequency less its mean probability."""
    counts = np.bincount(bins)
    return counts[counts > 0] / len(p), np.bincount(bins, y - p)[counts > 0] / counts[counts > 0]


def weighted_gap(p: Array, y: Array, bins: Array) -> Any:
    """The ECE for these bins. A case in bin -1 is lost, but still counts towards N."""
    return np.abs(np.bincount(bins + 1, y - p)[1:]).sum() / len(p)
