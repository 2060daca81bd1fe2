from typing import Any

import numpy as np

from grader_tests.metrics_calibration._inputs import awkward_scores, ranked, scored, tied_scores
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import metrics_calibration as solutions

isotonic = Exercise(
    solutions.fit_isotonic,
    banned=["sklearn", "statsmodels", "seaborn", "scipy.optimize.isotonic_regression"],
)
isotonic.example(
    "one pool", "fit_isotonic(np.array([0.1, 0.2, 0.3, 0.4, 0.5]), np.array([0, 1, 0, 0, 1]))"
)
isotonic.example(
    "out of order, with a tie",
    "fit_isotonic(np.array([7, 2, 2, -1]), np.array([True, False, True, False]))",
)
isotonic.equivalent("strict=True -> strict=False", "The two arrays have the same length.")
isotonic.equivalent(
    "blocks[-1][0] / blocks[-1][1] > total / count -> "
    "blocks[-1][0] / blocks[-1][1] >= total / count",
    "Merging two pools of equal value changes neither.",
)


@isotonic.case(points=2.8)
def sorted_scores(rng: Rng) -> Calls:
    """Rising scores, with pools that have to merge again."""
    for labels in ("01100", "0101101", "1010011011100001"):
        yield np.sort(rng.normal(size=len(labels))), np.array([int(label) for label in labels])


@isotonic.case(points=2.8)
def shuffled_scores(rng: Rng) -> Calls:
    """Scores in any order."""
    yield np.sort(rng.normal(size=4))[[2, 0, 3, 1]], np.array([0, 0, 1, 1])
    yield scored(rng, 30)
    yield scored(rng, 150, lift=1.5)


@isotonic.corner(points=1.5)
def isotonic_ties(rng: Rng) -> Calls:
    """Tied scores, in groups of different sizes."""
    yield ranked(rng, "1000", "1", "0")
    yield from tied_scores(rng)


@isotonic.corner(points=0.9)
def isotonic_extremes(rng: Rng) -> Calls:
    """One case, one class, perfect and reversed rankings, and scores of every type and size."""
    for groups in [("0", "0", "1"), ("1",), ("0",), ("1", "1"), ("0", "00"), ("1", "1", "0")]:
        yield ranked(rng, *groups)
    yield from awkward_scores(rng)


def pooled(values: Array, weights: Array, look_back: bool = True) -> Array:
    """Pool adjacent violators. Without `look_back`, a new pool is not checked again."""
    blocks: list[list[float]] = []
    for value, weight in zip(values.tolist(), weights.tolist(), strict=True):
        blocks.append([value, weight, 1])
        while len(blocks) > 1 and blocks[-2][0] > blocks[-1][0]:
            (a, m, i), (b, n, j) = blocks[-2:]
            blocks[-2:] = [[(a * m + b * n) / (m + n), m + n, i + j]]
            if not look_back:
                break
    return np.repeat([block[0] for block in blocks], [int(block[2]) for block in blocks])


def tie_groups(scores: Array, y: Array) -> tuple[Array, Array, Array]:
    _, group, counts = np.unique(scores, return_inverse=True, return_counts=True)
    return np.bincount(group, y) / counts, counts, group


@isotonic.mistake
def left_sorted(scores: Array, y: Array) -> Any:
    """Your values are right, but in the order of rising score. Put each back in its place."""
    means, counts, group = tie_groups(scores, y)
    return np.sort(pooled(means, counts)[group])


@isotonic.mistake
def ties_parted(scores: Array, y: Array) -> Any:
    """Equal scores get different values from you. Pool them before anything else."""
    order = np.argsort(scores, kind="stable")
    return pooled(y[order].astype(float), np.ones(len(y)))[np.argsort(order)]


@isotonic.mistake
def ties_count_once(scores: Array, y: Array) -> Any:
    """A group of tied cases weighs no more than one case in your pools."""
    means, _, group = tie_groups(scores, y)
    return pooled(means, np.ones(len(means)))[group]


@isotonic.mistake
def no_look_back(scores: Array, y: Array) -> Any:
    """Your fit still falls in places. A new pool may lie below the one before it."""
    means, counts, group = tie_groups(scores, y)
    return pooled(means, counts, look_back=False)[group]


@isotonic.mistake
def running_maximum(scores: Array, y: Array) -> Any:
    """A running maximum never falls, but is not the closest fit. Both sides must give way."""
    means, _, group = tie_groups(scores, y)
    return np.maximum.accumulate(means)[group]


@isotonic.also_right
def isotonic_by_loop(scores: Array, y: Array) -> Any:
    pools = [[i for i in range(len(y)) if scores[i] == s] for s in sorted(set(scores))]
    k = 0
    while k < len(pools) - 1:
        if y[pools[k]].mean() >= y[pools[k + 1]].mean():
            pools[k : k + 2] = [pools[k] + pools[k + 1]]
            k = max(k - 1, 0)
        else:
            k += 1
    fitted = np.zeros(len(y))
    for pool in pools:
        fitted[pool] = y[pool].mean()
    return fitted


@isotonic.also_right
def by_max_min_formula(scores: Array, y: Array) -> Any:
    means, counts, group = tie_groups(scores, y)
    total, size = np.r_[0, np.cumsum(means * counts)], np.r_[0, np.cumsum(counts)]
    spans = (total - total[:, None]) / (size - size[:, None])
    return np.array([spans[: i + 1, i + 1 :].min(axis=1).max() for i in range(len(means))])[group]
