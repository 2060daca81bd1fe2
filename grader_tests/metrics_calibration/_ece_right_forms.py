"""Other right ways to compute the ECE, each with its own rounding at the edges of the bins."""

import bisect
import math
from fractions import Fraction
from typing import Any

import numpy as np
from scipy.stats import binned_statistic

from grader_tests.metrics_calibration._answer_parts import weighted_gap
from mlcourse.exercises import Array


def ece_by_loop(p: Array, y: Array, n_bins: int = 10) -> Any:
    total, cases = 0.0, list(zip(p.tolist(), y.tolist(), strict=True))
    for i in range(n_bins):
        low, high = i / n_bins, (i + 1) / n_bins
        inside = [(q, label) for q, label in cases if low <= q < high or q == high == 1]
        if inside:
            mean_p, frequency = (sum(column) / len(inside) for column in zip(*inside, strict=True))
            total += len(inside) / len(cases) * abs(frequency - mean_p)
    return total


def masks_over_linspace(p: Array, y: Array, n_bins: int = 10) -> Any:
    edges, total = np.linspace(0, 1, n_bins + 1), 0.0
    for i in range(n_bins):
        inside = (p >= edges[i]) & (p <= edges[i + 1] if i == n_bins - 1 else p < edges[i + 1])
        if inside.any():
            total += inside.mean() * abs(y[inside].mean() - p[inside].mean())
    return total


def by_digitize(p: Array, y: Array, n_bins: int = 10) -> Any:
    bins = np.digitize(p, np.linspace(0, 1, n_bins + 1)[1:-1])
    return sum(abs(np.sum(y[bins == b]) - np.sum(p[bins == b])) for b in set(bins)) / len(p)


def by_searchsorted(p: Array, y: Array, n_bins: int = 10) -> Any:
    gaps = np.zeros(n_bins)
    np.add.at(gaps, np.searchsorted(np.arange(n_bins) / n_bins, p, side="right") - 1, p - y)
    return np.abs(gaps).sum() / len(p)


def by_histogram(p: Array, y: Array, n_bins: int = 10) -> Any:
    positives, _ = np.histogram(p[y == 1], n_bins, (0, 1))
    promised, _ = np.histogram(p, np.linspace(0, 1, n_bins + 1), weights=p)
    return np.abs(positives - promised).sum() / len(p)


def by_binned_statistic(p: Array, y: Array, n_bins: int = 10) -> Any:
    return np.abs(binned_statistic(p, y - p, "sum", n_bins, (0, 1)).statistic).sum() / len(p)


def by_bisection(p: Array, y: Array, n_bins: int = 10) -> Any:
    edges, gaps = [i * (1 / n_bins) for i in range(1, n_bins)], [0.0] * n_bins
    for q, label in zip(p.tolist(), y.tolist(), strict=True):
        gaps[bisect.bisect(edges, q)] += label - q
    return sum(map(abs, gaps)) / len(p)


def in_exact_arithmetic(p: Array, y: Array, n_bins: int = 10) -> Any:
    bins = [min(math.floor(Fraction(q) * n_bins), n_bins - 1) for q in p.tolist()]
    return weighted_gap(p, y, np.array(bins))


def one_pulled_inside(p: Array, y: Array, n_bins: int = 10) -> Any:
    return weighted_gap(p, y, np.floor(np.minimum(p, 1 - 1e-12) * n_bins).astype(int))


RIGHT_FORMS = [
    ece_by_loop,
    masks_over_linspace,
    by_digitize,
    by_searchsorted,
    by_histogram,
    by_binned_statistic,
    by_bisection,
    in_exact_arithmetic,
    one_pulled_inside,
]
