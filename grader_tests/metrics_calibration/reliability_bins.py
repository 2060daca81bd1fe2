import math
from typing import Any

import numpy as np

from grader_tests.metrics_calibration._inputs import forecasts
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import metrics_calibration as solutions

reliability = Exercise(
    solutions.reliability_bins,
    banned=[
        "sklearn",
        "statsmodels",
        "seaborn",
        "scipy.stats.binned_statistic",
        "scipy.stats.binned_statistic_dd",
    ],
)
reliability.example(
    "two bins",
    """
    p, y = np.array([0.1, 0.9, 0.3, 0.8, 0.95]), np.array([0, 1, 1, 0, 1])
    reliability_bins(p, y, np.array([0.0, 0.5, 1.0]))
    """,
)
reliability.example("an empty bin", "reliability_bins(p, y, np.array([0.0, 0.4, 0.7, 1.0]))")


@reliability.case(points=2.7)
def equal_widths(rng: Rng) -> Calls:
    """Bins of equal width, from one to many, with int or bool labels."""
    for n, n_bins in [(5, 2), (4, 1), (60, 5), (400, 15)]:
        p, y = forecasts(rng, n)
        yield p, y, np.linspace(0, 1, n_bins + 1)
    yield rng.uniform(0, 0.5, 4), np.array([True, True, False, True]), np.array([0, 0.5, 1])


@reliability.case(points=2.2)
def unequal_widths(rng: Rng) -> Calls:
    """Bins of different widths, with probabilities close to their edges."""
    edge = rng.uniform(0.1, 0.3)
    p = np.array([edge + 1e-9, 1 - 1e-12, edge - 1e-9, 1e-12, 0.4])
    yield p, np.array([1, 1, 0, 1, 0]), np.array([0, edge, 1])
    yield *forecasts(rng, 80), np.r_[0, np.sort(rng.random(5)), 1]
    yield edge + np.array([1e-13, -1e-13]), np.array([0, 1]), np.array([0, edge, 1])


@reliability.corner(points=2.1)
def empty_bins(rng: Rng) -> Calls:
    """Empty bins at either end and in the middle, including inputs with a single case."""
    quarters = np.linspace(0, 1, 5)
    yield *forecasts(rng, 4, 0.3, 0.7), quarters
    yield rng.uniform([0.8, 0.1, 0.8], [0.9, 0.2, 0.9]), np.array([1, 0, 0]), quarters
    yield *forecasts(rng, 1), quarters
    yield *forecasts(rng, 10), np.linspace(0, 1, 41)


def bin_table(p: Array, y: Array, edges: Array) -> tuple[Array, Array, Array]:
    member = np.digitize(p, edges) - 1 == np.arange(len(edges) - 1)[:, None]
    counts = member.sum(axis=1)
    return counts, member @ p / counts, member @ y.astype(float) / counts


@reliability.mistake
def centre_of_bin(p: Array, y: Array, edges: Array) -> Any:
    """You return the middle of each bin. The mean of the probabilities in a bin can be far from its
    middle.
    """
    counts, _, frequency = bin_table(p, y, edges)
    return counts, np.where(counts > 0, (edges[:-1] + edges[1:]) / 2, np.nan), frequency


@reliability.mistake
def zero_when_empty(p: Array, y: Array, edges: Array) -> Any:
    """A frequency of 0 means that no case was positive. An empty bin has no cases, so its means are
    undefined.
    """
    return [np.nan_to_num(part) for part in bin_table(p, y, edges)]


@reliability.mistake
def empty_left_out(p: Array, y: Array, edges: Array) -> Any:
    """You omit the empty bins. The result needs an entry for every bin."""
    table = bin_table(p, y, edges)
    return [part[table[0] > 0] for part in table]


@reliability.mistake
def widths_assumed_equal(p: Array, y: Array, edges: Array) -> Any:
    """You use only the number of edges. The bins may have different widths."""
    return bin_table(p, y, np.linspace(0, 1, len(edges)))


@reliability.mistake
def last_bins_missing(p: Array, y: Array, edges: Array) -> Any:
    """Your result stops at the last bin that contains a case. The empty bins after it need entries
    too.
    """
    return [part[: np.digitize(p.max(), edges)] for part in bin_table(p, y, edges)]


@reliability.mistake(shift=[1e-8, 1e-12, -1e-12])
def edges_shifted(p: Array, y: Array, edges: Array, shift: float = 1e-12) -> Any:
    """A tiny shift moves a case near an edge into the next bin. Compare with the edges as given."""
    return bin_table(p, y, np.r_[0, edges[1:-1] + shift, 1])


@reliability.mistake
def accuracy_as_frequency(p: Array, y: Array, edges: Array) -> Any:
    """Your frequency is the fraction of correct decisions in each bin. It should be the fraction of
    labels that are 1.
    """
    return bin_table(p, (p >= 0.5) == y, edges)


@reliability.mistake
def decisions_as_frequency(p: Array, y: Array, edges: Array) -> Any:
    """Your frequency is the fraction of cases that are predicted to be positive. It should come
    from the true labels.
    """
    return bin_table(p, p >= 0.5, edges)


@reliability.mistake
def divided_by_all_cases(p: Array, y: Array, edges: Array) -> Any:
    """You divide the positives in a bin by the total number of cases. Divide by the number of cases
    in that bin.
    """
    counts, mean_p, frequency = bin_table(p, y, edges)
    return counts, mean_p, frequency * counts / len(p)


@reliability.mistake
def divided_by_all_positives(p: Array, y: Array, edges: Array) -> Any:
    """You divide the positives in a bin by the total number of positives. Divide by the number of
    cases in that bin.
    """
    counts, mean_p, frequency = bin_table(p, y, edges)
    return counts, mean_p, frequency * counts / y.sum()


@reliability.probe
def each_case_in_one_bin(rng: Rng) -> Script:
    """Your counts do not sum to the number of cases. Each case belongs to exactly one bin, between
    two neighbouring edges.
    """
    counts, _, _ = yield construct(
        np.linspace(0.05, 0.95, 12), forecasts(rng, 12)[1], np.linspace(0, 1, 4)
    )
    return counts.sum() == 12


@reliability.probe
def frequency_of_positives(rng: Rng) -> Script:
    """When every label is 1, your frequency is not 1 in every bin. It is the fraction of the cases
    in that bin whose label is 1.
    """
    p = rng.permutation(np.linspace(0.05, 0.95, 12))
    return np.allclose((yield construct(p, np.ones(12, int), np.linspace(0, 1, 4)))[2], 1)


@reliability.also_right
def bins_by_loop(p: Array, y: Array, edges: Array) -> Any:
    rows = []
    for low, high in zip(edges[:-1], edges[1:], strict=True):
        inside = [i for i in range(len(p)) if low < p[i] <= high]
        means = (p[inside].mean(), y[inside].mean()) if inside else (math.nan, math.nan)
        rows.append((len(inside), *means))
    return np.array(rows).T


@reliability.also_right
def bins_by_bincount(p: Array, y: Array, edges: Array) -> Any:
    bins, size = np.searchsorted(edges, p) - 1, len(edges) - 1
    counts = np.bincount(bins, minlength=size)
    return counts, np.bincount(bins, p, size) / counts, np.bincount(bins, y, size) / counts
