from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_4_honest_claim as solutions

from ._utilities import inspections

gap = Exercise(solutions.paired_gap)
gap.example(
    "three pumps",
    """
    a, b = np.array([1, 1, 1, 0, 1, 0]), np.array([0, 0, 1, 0, 1, 1])
    paired_gap(a, b, np.array([7, 7, 8, 8, 8, 9]))
    """,
)


def results(rng: Rng, pumps: int, kind: type) -> tuple[Array, Array, Array]:
    pump = inspections(rng, pumps, 4)
    a, b = rng.random((2, len(pump))) < [[0.75], [0.45]]
    return a.astype(kind), b.astype(kind), pump


@gap.case(points=6)
def uneven_pumps(rng: Rng) -> Calls:
    """Pumps with different numbers of rows, in random order."""
    for pumps in (6, 9, 200):
        yield results(rng, pumps, int)


@gap.corner(points=2)
def flags(rng: Rng) -> Calls:
    """Results as True and False, and a case with only two pumps."""
    for pumps in (7, 2, 60):
        yield results(rng, pumps, bool)


@gap.mistake
def by_row(right_a: Array, right_b: Array, pump: Array) -> Any:
    """You treat each row as an independent case. Average within each pump first."""
    gaps = right_a.astype(float) - right_b
    return gaps.mean(), stats.sem(gaps)


@gap.mistake
def unpaired(right_a: Array, right_b: Array, pump: Array) -> Any:
    """Both models were tested on the same pumps. Subtract for each pump before anything else."""
    a, b = (pd.Series(right, dtype=float).groupby(pump).mean() for right in (right_a, right_b))
    return a.mean() - b.mean(), np.hypot(a.sem(), b.sem())


@gap.mistake
def spread(right_a: Array, right_b: Array, pump: Array) -> Any:
    """That is the standard deviation of single pumps. Divide by $\\sqrt{n}$ for their mean."""
    gaps = pd.Series(right_a.astype(float) - right_b).groupby(pump).mean()
    return gaps.mean(), gaps.std()


@gap.mistake
def divides_by_n(right_a: Array, right_b: Array, pump: Array) -> Any:
    """NumPy's `std` divides by $n$ unless you pass `ddof=1`."""
    gaps = pd.Series(right_a.astype(float) - right_b).groupby(pump).mean()
    return gaps.mean(), gaps.sem(ddof=0)


@gap.also_right
def by_loop(right_a: Array, right_b: Array, pump: Array) -> Any:
    gaps = [right_a[pump == p].mean() - right_b[pump == p].mean() for p in set(pump)]
    return np.mean(gaps), np.std(gaps, ddof=1) / len(gaps) ** 0.5


@gap.also_right
def by_table(right_a: Array, right_b: Array, pump: Array) -> Any:
    table = pd.DataFrame({"a": right_a, "b": right_b, "pump": pump}).groupby("pump").mean()
    return (table.a - table.b).mean(), stats.sem(table.a - table.b)
