from typing import Any

import numpy as np

from grader_tests.metrics_calibration._inputs import awkward_scores, ranked, scored, tied_scores
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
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
    """Sorted scores, with pools that must be merged more than once."""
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
    """Your values are right, but they are in the order of increasing score. Return them in the
    order of the input.
    """
    means, counts, group = tie_groups(scores, y)
    return np.sort(pooled(means, counts)[group])


@isotonic.mistake
def ties_parted(scores: Array, y: Array) -> Any:
    """You give different values to equal scores. Put tied cases in one pool before you merge any
    pools.
    """
    order = np.argsort(scores, kind="stable")
    return pooled(y[order].astype(float), np.ones(len(y)))[np.argsort(order)]


@isotonic.mistake
def ties_count_once(scores: Array, y: Array) -> Any:
    """Your merged pools give a group of tied cases the same weight as one case. Weight each pool by
    its number of cases.
    """
    means, _, group = tie_groups(scores, y)
    return pooled(means, np.ones(len(means)))[group]


@isotonic.mistake
def no_look_back(scores: Array, y: Array) -> Any:
    """Your fit still decreases in some places. After a merge, the new pool's value may be below
    that of the previous pool.
    """
    means, counts, group = tie_groups(scores, y)
    return pooled(means, counts, look_back=False)[group]


@isotonic.mistake
def running_maximum(scores: Array, y: Array) -> Any:
    """A running maximum never decreases, but it is not the closest fit. When two pools are in the
    wrong order, both values must change.
    """
    means, _, group = tie_groups(scores, y)
    return np.maximum.accumulate(means)[group]


@isotonic.mistake
def pool_sizes_ignored(scores: Array, y: Array) -> Any:
    """When you merge two pools, you take the plain mean of their two values. A pool's value is the
    mean label of all its cases, so the larger pool needs more weight.
    """
    means, _, group = tie_groups(scores, y)
    values: list[float] = []
    widths: list[int] = []
    for value in means:
        width = 1
        while values and values[-1] > value:
            value, width = (values.pop() + value) / 2, widths.pop() + width
        values.append(value)
        widths.append(width)
    return np.repeat(values, widths)[group]


@isotonic.mistake
def scores_unused(scores: Array, y: Array) -> Any:
    """You pool the cases in the order of the input. The fit must not decrease as the score
    increases, so sort by score first.
    """
    return pooled(y.astype(float), np.ones(len(y)))


@isotonic.mistake
def labels_sorted(scores: Array, y: Array) -> Any:
    """You sort the labels, so the highest scores get 1 and the others get 0. Isotonic regression
    replaces labels that are in the wrong order by their mean.
    """
    return np.sort(y).astype(float)[np.argsort(np.argsort(scores, kind="stable"))]


@isotonic.mistake
def sorted_twice(scores: Array, y: Array) -> Any:
    """You apply the sorting permutation a second time. To restore the order of the input, you need
    its inverse.
    """
    order = np.argsort(scores, kind="stable")
    return solutions.fit_isotonic(scores, y)[order][order]


@isotonic.mistake
def decreasing_fit(scores: Array, y: Array) -> Any:
    """Your fit decreases as the score increases. Merge two pools when the one with the lower scores
    has the higher value.
    """
    return solutions.fit_isotonic(-scores, y)


@isotonic.probe
def never_decreases(rng: Rng) -> Script:
    """Your fit gives a higher score a lower probability. Sort by score, repeat the merging until no
    pool is above the next one, and then restore the order of the input.
    """
    scores, y = ranked(rng, *"1000110100")
    fitted = yield construct(scores, y)
    return np.diff(fitted[np.argsort(scores)]).min() > -1e-6


@isotonic.probe
def pools_are_means(rng: Rng) -> Script:
    """Among the cases that get the same fitted value from you, the mean label is not that value.
    Isotonic regression joins neighbouring cases that are in the wrong order into a pool. Every case
    in a pool gets the mean label of all the cases in that pool.
    """
    scores, y = ranked(rng, *"1000110100")
    fitted = (yield construct(scores, y)).round(6)
    return all(abs(y[fitted == value].mean() - value) < 1e-4 for value in np.unique(fitted))


@isotonic.probe
def ties_share_a_value(rng: Rng) -> Script:
    """You give different values to equal scores. Put tied cases in one pool before you merge any
    pools.
    """
    scores, y = np.repeat(np.sort(rng.normal(size=2)), 3), np.array([0, 0, 1, 0, 1, 1])
    return np.ptp((yield construct(scores, y)).reshape(2, 3), axis=1).max() < 1e-6


@isotonic.probe
def ties_keep_their_weight(rng: Rng) -> Script:
    """With tied scores, your fitted values do not have the same mean as the labels. A pool of tied
    cases needs the weight of all its cases.
    """
    scores, y = ranked(rng, "1000", "1", "0")
    return np.isclose((yield construct(scores, y)).mean(), y.mean())


@isotonic.probe
def least_squared_error(rng: Rng) -> Script:
    """Another fit that never decreases has a lower squared error than yours. Merge two neighbouring
    pools only when their means are in the wrong order, and keep all other pools separate.
    """
    scores, y = ranked(rng, "1", "10", "1", "110", "0", "1", "0", "0", "100", "0")
    fitted = yield construct(scores, y)
    return np.sum((fitted - y) ** 2) < np.sum((solutions.fit_isotonic(scores, y) - y) ** 2) + 1e-6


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
