from collections.abc import Callable
from typing import Any

import numpy as np

from grader_tests._inputs import uneven_codes
from grader_tests.honest_evaluation._answer_parts import central, central_by_hand, replicates
from grader_tests.honest_evaluation._inputs import METRICS, confidences, resamples, scored_cases
from mlcourse.exercises import Array, Calls, Exercise, Rng, call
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
    """Groups of one size whose rows lie together, down to one row each or one group."""
    for count, each, n_draws in [(3, 2, 4), (5, 1, 5), (1, 4, 2), (1, 1, 1), (8, 3, 10)]:
        for metric in METRICS:
            y, p, _ = scored_cases(rng, count * each)
            yield metric, y, p, np.repeat(np.arange(count), each), resamples(rng, n_draws, count)


@cluster.case(points=3)
def scattered_groups(rng: Rng) -> Calls:
    """Groups of unequal size whose rows are scattered."""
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
    """Bool labels."""
    for n in (8, 20):
        y, p, _ = scored_cases(rng, n, bool)
        groups, draws = uneven_codes(rng, n, n // 3), resamples(rng, n // 2, n // 3)
        yield solutions.pairwise_auc, y, p, groups, draws


@cluster.mistake
def repeats_dropped(
    metric: Callable, y: Array, p: Array, groups: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """A group drawn twice counts only once in your resample. A mask cannot repeat a row."""
    return central(replicates(metric, y, p, [np.isin(groups, row) for row in draws]), confidence)


@cluster.mistake
def groups_averaged(
    metric: Callable, y: Array, p: Array, groups: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You average a score for each group. The metric should see all the drawn cases at once."""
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
    """You clip the ends to [0, 1], but not every metric is a share."""
    rows = [np.concatenate([np.flatnonzero(groups == g) for g in drawn]) for drawn in draws]
    return np.clip(central(replicates(metric, y, p, rows), confidence), 0, 1)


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
