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
from mlcourse.exercises import Array, Calls, Exercise, Rng, call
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
    """Three metrics, down to one case or one resample, and a model against itself."""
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
    """Bool labels."""
    for n in (5, 20):
        yield solutions.pairwise_auc, *scored_cases(rng, n, bool), resamples(rng, n, n)


@paired.mistake
def b_minus_a(
    metric: Callable, y: Array, p_a: Array, p_b: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """Your interval is the mirror image. A positive difference should mean that A scores more."""
    return central(
        replicates(metric, y, p_b, draws) - replicates(metric, y, p_a, draws), confidence
    )


@paired.mistake
def ends_subtracted(
    metric: Callable, y: Array, p_a: Array, p_b: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You subtract the ends of two intervals, which loses the pairing. What should come first?"""
    a, b = (central(replicates(metric, y, p, draws), confidence) for p in (p_a, p_b))
    return a - b


@paired.mistake
def size_of_the_gap(
    metric: Callable, y: Array, p_a: Array, p_b: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """Your differences have no sign, so the interval could never show that B may be better."""
    gaps = replicates(metric, y, p_a, draws) - replicates(metric, y, p_b, draws)
    return central(np.abs(gaps), confidence)


@paired.mistake
def gap_clipped(
    metric: Callable, y: Array, p_a: Array, p_b: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You clip the ends to [-1, 1], but two losses can differ by more than that."""
    gaps = replicates(metric, y, p_a, draws) - replicates(metric, y, p_b, draws)
    return np.clip(central(gaps, confidence), -1, 1)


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
