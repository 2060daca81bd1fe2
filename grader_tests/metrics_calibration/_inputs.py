"""Inputs that several of this assignment's exercises draw."""

from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Rng


def mixed_labels(rng: Rng, n: int, share: float = 0.35) -> Array:
    """Shuffled int labels, of both classes unless n is 1."""
    return rng.permutation(np.arange(n) < max(1, round(share * n))).astype(int)


def scored(rng: Rng, n: int, share: float = 0.35, lift: float = 1) -> tuple[Array, Array]:
    """Distinct scores of both signs, higher by `lift` for the positives, and the labels."""
    y = mixed_labels(rng, n, share)
    return rng.normal(lift * y), y


def ranked(rng: Rng, *groups: str) -> tuple[Array, Array]:
    """Shuffled scores and labels. Each group lists the labels at one score, from the top."""
    levels = 1 - np.cumsum(rng.uniform(0.2, 0.7, len(groups)))
    scores = np.repeat(levels, [len(group) for group in groups])
    order = rng.permutation(len(scores))
    return scores[order], np.array([int(label) for label in "".join(groups)])[order]


def tied_scores(rng: Rng) -> Calls:
    yield ranked(rng, "1", "100", "01")
    yield ranked(rng, "110", "0", "11", "00", "1000")
    yield ranked(rng, "10010")
    for n, steps in [(40, 1), (150, 4)]:
        scores, y = scored(rng, n)
        yield np.round(scores * steps) / steps, y


def awkward_scores(rng: Rng) -> Calls:
    """Bool labels, int scores, and scores that are tiny, huge or nearly tied."""
    scores, y = ranked(rng, "1", "0", "1", "0", "0", "1")
    yield scores, y.astype(bool)
    yield 0.5 + 1e-11 * scores, y
    yield 1e-20 * scores, y
    yield 1e20 * scores, y
    yield scores - 100, y
    yield scores + 100, y
    steps = np.argsort(np.argsort(scores))
    yield 0.5 + 2.0**-52 * steps, y
    # The lowest or the highest score is a value that might stand for "no score".
    for shift in (0, 1, 5, 6):
        yield steps - shift, y
    scores, y = scored(rng, 30)
    yield np.round(2 * scores).astype(int), y
    yield np.round(1000 * scores).astype(int), y.astype(bool)


def forecasts(rng: Rng, n: int, low: float = 0, high: float = 1) -> tuple[Array, Array]:
    """Probabilities, and labels that make them too high in places and too low in others."""
    p = rng.uniform(low, high, n)
    return p, (rng.random(n) < p + 0.25 * np.sin(9 * p)).astype(int)


def three_groups() -> tuple[Array, Array]:
    p = np.repeat([0.2, 0.5, 0.9], [50, 30, 20])
    return p, np.repeat([1, 0, 1, 0, 1, 0], [5, 45, 15, 15, 14, 6])


# Moving a case between two bins that err in the same direction leaves the ECE as it was.
# So wherever membership is the point, neighbouring bins are made to err in opposite ways.
def striped(rng: Rng, n_bins: int, p: Any, bins: Any) -> tuple[Array, Array, int]:
    """Cases p, which belong in `bins`, with company in their own and the adjacent bins.

    Labels alternate from bin to bin, so a case that strays cancels part of a neighbour's gap.
    """
    near = np.unique(np.clip(np.add.outer(bins, [-1, 0, 1]), 0, n_bins - 1))
    p = np.r_[p, (near + rng.uniform(0.2, 0.8, len(near))) / n_bins]
    y = (np.r_[bins, near] + rng.integers(2)) % 2
    order = rng.permutation(len(p))
    return p[order], y[order], n_bins
