from collections.abc import Callable
from typing import Any

import numpy as np

from grader_tests.honest_evaluation._answer_parts import central, central_by_hand, replicates
from grader_tests.honest_evaluation._inputs import (
    METRICS,
    SIZES,
    confidences,
    lopsided_draws,
    resamples,
    scored_cases,
)
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import honest_evaluation as solutions

paired = Exercise(solutions.paired_bootstrap_interval, rtol=0, banned=["seaborn.algorithms"])
paired.example(
    "accuracy on three resamples",
    """
    y = np.array([1, 0, 1, 0])
    p_a, p_b = np.array([0.9, 0.1, 0.4, 0.2]), np.array([0.8, 0.7, 0.3, 0.1])
    draws = np.array([[0, 1, 1, 3], [2, 2, 0, 3], [1, 0, 0, 3]])
    paired_bootstrap_interval(accuracy_at_half, y, p_a, p_b, draws)
    """,
)
paired.example(
    "log loss at 50%",
    "paired_bootstrap_interval(mean_log_loss, y, p_a, p_b, draws, confidence=0.5)",
)


@paired.case(points=3)
def paired_sizes(rng: Rng) -> Calls:
    """Three metrics, with as few as one case or one resample, and a model compared with itself."""
    for n, count in SIZES:
        for metric in METRICS:
            yield metric, *scored_cases(rng, n), resamples(rng, count, n)
    y, p, _ = scored_cases(rng, 6)
    yield solutions.accuracy_at_half, y, p, p.copy(), resamples(rng, 5, 6)
    # Scores need not be probabilities, a resample may hold one class, and a gap may exceed 1.
    yield solutions.pairwise_auc, y, y + p + 2, p - y + 3, lopsided_draws(y)
    wrong = np.abs(y - rng.uniform(0.9, 0.99, 6))
    yield solutions.mean_log_loss, y, wrong, 1 - wrong, resamples(rng, 3, 6)


@paired.case(points=2)
def paired_confidences(rng: Rng) -> Calls:
    """Confidence from 50% to 99.99%."""
    for n, confidence in zip([5, 20, 20, 20, 20, 20], confidences(rng), strict=True):
        cases = scored_cases(rng, n)
        yield call(solutions.pairwise_auc, *cases, resamples(rng, n, n), confidence=confidence)


@paired.corner(points=1)
def paired_bools(rng: Rng) -> Calls:
    """Boolean labels."""
    for n in (5, 20):
        yield solutions.pairwise_auc, *scored_cases(rng, n, bool), resamples(rng, n, n)


@paired.mistake
def b_minus_a(
    metric: Callable, y: Array, p_a: Array, p_b: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You compute B minus A. A positive difference must mean that A has the higher value."""
    return central(
        replicates(metric, y, p_b, draws) - replicates(metric, y, p_a, draws), confidence
    )


@paired.mistake
def ends_subtracted(
    metric: Callable, y: Array, p_a: Array, p_b: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You subtract the ends of two separate intervals, which loses the pairing. Subtract on each
    resample first.
    """
    a, b = (central(replicates(metric, y, p, draws), confidence) for p in (p_a, p_b))
    return a - b


@paired.mistake
def size_of_the_gap(
    metric: Callable, y: Array, p_a: Array, p_b: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You use absolute differences, so your interval cannot show which model is better."""
    gaps = replicates(metric, y, p_a, draws) - replicates(metric, y, p_b, draws)
    return central(np.abs(gaps), confidence)


@paired.mistake
def gap_clipped(
    metric: Callable, y: Array, p_a: Array, p_b: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You clip the ends to [-1, 1], but two losses can differ by more than that."""
    gaps = replicates(metric, y, p_a, draws) - replicates(metric, y, p_b, draws)
    return np.clip(central(gaps, confidence), -1, 1)


@paired.mistake
def opposite_ends_subtracted(
    metric: Callable, y: Array, p_a: Array, p_b: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You combine two separate intervals, which loses the pairing. Take the quantiles of the
    differences on each resample.
    """
    a, b = (central(replicates(metric, y, p, draws), confidence) for p in (p_a, p_b))
    return a[0] - b[1], a[1] - b[0]


@paired.mistake
def labels_not_resampled(
    metric: Callable, y: Array, p_a: Array, p_b: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You resample the scores but not the labels. A case is a label and its two scores together."""
    return central([metric(y, p_a[rows]) - metric(y, p_b[rows]) for rows in draws], confidence)


@paired.mistake
def tails_doubled(
    metric: Callable, y: Array, p_a: Array, p_b: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You remove `1 - confidence` from each tail. That is the fraction for both tails together."""
    gaps = replicates(metric, y, p_a, draws) - replicates(metric, y, p_b, draws)
    return np.quantile(gaps, [1 - confidence, confidence])


@paired.probe
def model_against_itself(rng: Rng) -> Script:
    """When `p_a` and `p_b` are the same, your interval is not 0 to 0. Compute the metric of each
    model on the same resample, and subtract the two values.
    """
    y, p, _ = scored_cases(rng, 8)
    ends = yield construct(solutions.pairwise_auc, y, p, p.copy(), resamples(rng, 12, 8))
    return np.allclose(ends, 0)


@paired.probe
def one_resample(rng: Rng) -> Script:
    """When all rows of `draws` are the same, your ends are not A's metric minus B's on that
    resample. Each row selects the labels and both scores, including repeats, and gives one
    difference. The ends are quantiles of these differences only.
    """
    y, p_a, p_b = scored_cases(rng, 6)
    metric, rows = solutions.mean_log_loss, np.array([4, 0, 0, 3, 1, 0])
    ends = yield construct(metric, y, p_a, p_b, np.tile(rows, (6, 1)))
    return np.allclose(ends, metric(y[rows], p_a[rows]) - metric(y[rows], p_b[rows]))


@paired.probe
def ends_are_quantiles(rng: Rng) -> Script:
    """Your ends are not the quantiles of the paired differences. Subtract on each resample first.
    Then take the two quantiles that leave `(1 - confidence) / 2` in each tail.
    """
    arguments = solutions.mean_log_loss, *scored_cases(rng, 8), resamples(rng, 12, 8)
    ends = yield construct(*arguments)
    return np.allclose(ends, solutions.paired_bootstrap_interval(*arguments))


@paired.also_right
def paired_by_loop(
    metric: Callable, y: Array, p_a: Array, p_b: Array, draws: Array, confidence: float = 0.95
) -> Any:
    gaps = []
    for rows in draws:
        labels, a, b = ([column[i] for i in rows] for column in (y, p_a, p_b))
        gaps.append(metric(labels, a) - metric(labels, b))
    return central_by_hand(gaps, confidence)


@paired.also_right
def one_model_at_a_time(
    metric: Callable, y: Array, p_a: Array, p_b: Array, draws: Array, confidence: float = 0.95
) -> Any:
    return central(
        replicates(metric, y, p_a, draws) - replicates(metric, y, p_b, draws), confidence
    )
