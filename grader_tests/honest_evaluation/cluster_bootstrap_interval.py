from collections.abc import Callable
from typing import Any

import numpy as np

from grader_tests._inputs import uneven_codes
from grader_tests.honest_evaluation._answer_parts import central, central_by_hand, replicates
from grader_tests.honest_evaluation._inputs import METRICS, confidences, resamples, scored_cases
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import honest_evaluation as solutions

cluster = Exercise(solutions.cluster_bootstrap_interval, rtol=0, banned=["seaborn.algorithms"])
cluster.example(
    "three groups of unequal size",
    """
    y, p = np.array([1, 0, 1, 0, 1, 0]), np.array([0.9, 0.6, 0.4, 0.2, 0.7, 0.1])
    groups, draws = np.array([0, 1, 1, 2, 0, 0]), np.array([[0, 0, 1], [2, 1, 1], [0, 1, 2]])
    cluster_bootstrap_interval(accuracy_at_half, y, p, groups, draws)
    """,
)
cluster.example(
    "AUC at 50%", "cluster_bootstrap_interval(pairwise_auc, y, p, groups, draws, confidence=0.5)"
)


@cluster.case(points=1.5)
def equal_groups(rng: Rng) -> Calls:
    """Groups of equal size whose rows are adjacent, with as few as one row each or one group."""
    for count, each, n_draws in [(3, 2, 4), (5, 1, 5), (1, 4, 2), (1, 1, 1), (8, 3, 10)]:
        for metric in METRICS:
            y, p, _ = scored_cases(rng, count * each)
            yield metric, y, p, np.repeat(np.arange(count), each), resamples(rng, n_draws, count)


@cluster.case(points=3)
def scattered_groups(rng: Rng) -> Calls:
    """Groups of unequal size whose rows are not adjacent."""
    for n, count, n_draws in [(7, 3, 4), (12, 4, 1), (40, 12, 12)]:
        for metric in METRICS:
            y, p, _ = scored_cases(rng, n)
            yield metric, y, p, uneven_codes(rng, n, count), resamples(rng, n_draws, count)
    # Scores need not be probabilities, a resample may hold one class, and a loss may exceed 1.
    y, draws = rng.permutation(5) % 2, np.array([[0, 0], [0, 1], [0, 0]])
    yield solutions.pairwise_auc, y, y + rng.uniform(2, 3, 5), y.copy(), draws
    yield solutions.mean_log_loss, y, np.abs(y - rng.uniform(0.7, 0.99, 5)), y.copy(), draws


@cluster.case(points=1.5)
def cluster_confidences(rng: Rng) -> Calls:
    """Confidence from 50% to 99.99%."""
    for n, confidence in zip([8, 20, 20, 20, 20, 20], confidences(rng), strict=True):
        y, p, _ = scored_cases(rng, n)
        groups, draws = uneven_codes(rng, n, n // 3), resamples(rng, n // 2, n // 3)
        yield call(solutions.pairwise_auc, y, p, groups, draws, confidence=confidence)


@cluster.corner(points=1)
def cluster_bools(rng: Rng) -> Calls:
    """Boolean labels."""
    for n in (8, 20):
        y, p, _ = scored_cases(rng, n, bool)
        groups, draws = uneven_codes(rng, n, n // 3), resamples(rng, n // 2, n // 3)
        yield solutions.pairwise_auc, y, p, groups, draws


@cluster.mistake
def repeats_dropped(
    metric: Callable, y: Array, p: Array, groups: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """A group that is drawn twice is in your resample only once. A mask cannot repeat a row."""
    return central(replicates(metric, y, p, [np.isin(groups, row) for row in draws]), confidence)


@cluster.mistake
def groups_averaged(
    metric: Callable, y: Array, p: Array, groups: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You average one value of the metric for each group. Compute the metric once, on all the cases
    of the resample.
    """
    scores = replicates(metric, y, p, [groups == group for group in np.unique(groups)])
    return central(scores[draws].mean(axis=1), confidence)


@cluster.mistake
def groups_as_rows(
    metric: Callable, y: Array, p: Array, groups: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You use the entries of `draws` as row numbers. Here each one names a whole group."""
    return central(replicates(metric, y, p, draws), confidence)


@cluster.mistake
def cluster_ends_clipped(
    metric: Callable, y: Array, p: Array, groups: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You clip the ends to [0, 1], but some metrics can be outside that range."""
    rows = [np.concatenate([np.flatnonzero(groups == g) for g in drawn]) for drawn in draws]
    return np.clip(central(replicates(metric, y, p, rows), confidence), 0, 1)


@cluster.mistake
def one_case_for_each_group(
    metric: Callable, y: Array, p: Array, groups: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You use only one case of each drawn group. A resample contains all the cases of the group."""
    first = np.unique(groups, return_index=True)[1]
    return central(replicates(metric, y, p, first[draws]), confidence)


@cluster.mistake
def draws_indexed_by_group(
    metric: Callable, y: Array, p: Array, groups: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You use `drawn[groups]` as row numbers. Instead, collect the rows of each group that is
    drawn.
    """
    return central(replicates(metric, y, p, [drawn[groups] for drawn in draws]), confidence)


@cluster.probe
def whole_groups(rng: Rng) -> Script:
    """When all rows of `draws` are the same and the metric counts its cases, your ends are not the
    size of that resample. A resample contains every case of a drawn group, once for each time that
    the group is drawn. It gives one value of the metric, and the ends are quantiles of these values
    only.
    """
    y, p, _ = scored_cases(rng, 7)
    groups, draws = np.repeat([0, 1, 2], [4, 2, 1]), np.tile([0, 0, 2], (3, 1))
    ends = yield construct(lambda labels, scores: float(len(labels)), y, p, groups, draws)
    return np.allclose(ends, 9)


@cluster.probe
def rows_in_any_order(rng: Rng) -> Script:
    """Your result changes when the cases are put in another order. The cases of one group are not
    always adjacent, so find them by their value in `groups`.
    """
    y, p, _ = scored_cases(rng, 7)
    groups, draws = np.repeat([0, 1, 2], [4, 2, 1]), resamples(rng, 6, 3)
    order = np.array([6, 0, 4, 1, 5, 2, 3])
    first = yield construct(solutions.mean_log_loss, y, p, groups, draws)
    again = yield construct(solutions.mean_log_loss, y, p, groups, draws)
    mixed = yield construct(solutions.mean_log_loss, y[order], p[order], groups[order], draws)
    return np.allclose(first, mixed) or not np.allclose(first, again)


@cluster.probe
def ends_are_quantiles(rng: Rng) -> Script:
    """Your result is right for one resample, but wrong for several. Use the given `draws`, and take
    the two quantiles that leave `(1 - confidence) / 2` in each tail.
    """
    y, p, _ = scored_cases(rng, 9)
    data, is_right = (solutions.mean_log_loss, y, p, uneven_codes(rng, 9, 4)), []
    for draws in (np.array([[0, 0, 2, 3]]), resamples(rng, 12, 4)):
        ends = yield construct(*data, draws)
        is_right.append(np.allclose(ends, solutions.cluster_bootstrap_interval(*data, draws)))
    return is_right != [True, False]


@cluster.also_right
def cluster_by_loop(
    metric: Callable, y: Array, p: Array, groups: Array, draws: Array, confidence: float = 0.95
) -> Any:
    values = []
    for drawn in draws:
        rows = [i for group in drawn for i in range(len(y)) if groups[i] == group]
        values.append(metric(y[rows], p[rows]))
    return central_by_hand(values, confidence)


@cluster.also_right
def by_multiplicity(
    metric: Callable, y: Array, p: Array, groups: Array, draws: Array, confidence: float = 0.95
) -> Any:
    copies = [np.bincount(drawn, minlength=len(drawn))[groups] for drawn in draws]
    return central([metric(y.repeat(c), p.repeat(c)) for c in copies], confidence)
