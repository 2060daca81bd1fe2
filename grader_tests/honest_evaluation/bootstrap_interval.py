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

bootstrap = Exercise(solutions.bootstrap_interval, rtol=0, banned=["seaborn.algorithms"])
bootstrap.example(
    "accuracy on three resamples",
    """
    y, p = np.array([1, 0, 1, 0]), np.array([0.9, 0.6, 0.4, 0.2])
    draws = np.array([[0, 0, 3, 1], [1, 2, 2, 3], [3, 0, 0, 3]])
    bootstrap_interval(accuracy_at_half, y, p, draws)
    """,
)
bootstrap.example("AUC at 50%", "bootstrap_interval(pairwise_auc, y, p, draws, confidence=0.5)")


@bootstrap.case(points=2.5)
def plain_sizes(rng: Rng) -> Calls:
    """Three metrics, down to one case or one resample."""
    for n, count in SIZES:
        for metric in METRICS:
            yield metric, *scored_cases(rng, n)[:2], resamples(rng, count, n)
    # Every call is confident and wrong, so the loss is above 1.
    y = rng.permutation(5) % 2
    yield solutions.mean_log_loss, y, np.abs(y - rng.uniform(0.7, 0.99, 5)), resamples(rng, 4, 5)
    # Scores need not be probabilities, and a resample may hold one class.
    yield solutions.pairwise_auc, y, y + rng.uniform(2, 3, 5), lopsided_draws(y)


@bootstrap.case(points=2)
def plain_confidences(rng: Rng) -> Calls:
    """Confidence from 50% to 99.99%."""
    for n, confidence in zip([6, 20, 20, 20, 20, 20], confidences(rng), strict=True):
        y, p, _ = scored_cases(rng, n)
        yield call(solutions.pairwise_auc, y, p, resamples(rng, n, n), confidence=confidence)


@bootstrap.corner(points=1)
def plain_bools(rng: Rng) -> Calls:
    """Bool labels."""
    for n in (6, 20):
        yield solutions.pairwise_auc, *scored_cases(rng, n, bool)[:2], resamples(rng, n, n)


@bootstrap.stated(points=0.5, values={"10.bootstrap_coverage": lambda ends: 100 * np.ptp(ends)})
def evenly_spread() -> tuple[Any, ...]:
    """The reading's coverage, on resamples whose accuracies run evenly from 0 to 1."""
    return solutions.accuracy_at_half, np.arange(10) % 2, np.ones(10), np.tri(11, 10, -1, int)


@bootstrap.mistake
def labels_left_behind(
    metric: Callable, y: Array, p: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You resample the scores but not the labels. A case is a label and its score together."""
    return central([metric(y, p[rows]) for rows in draws], confidence)


@bootstrap.mistake
def tails_doubled(
    metric: Callable, y: Array, p: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You cut `1 - confidence` from each tail. That is the share for the two together."""
    return np.quantile(replicates(metric, y, p, draws), [1 - confidence, confidence])


@bootstrap.mistake
def shares_as_percentages(
    metric: Callable, y: Array, p: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """Both your ends are near the lowest value. `np.percentile` counts from 0 to 100."""
    tail = (1 - confidence) / 2
    return np.percentile(replicates(metric, y, p, draws), [tail, 1 - tail])


@bootstrap.mistake
def always_ninety_five(
    metric: Callable, y: Array, p: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You return the 95% interval whatever `confidence` is."""
    return central(replicates(metric, y, p, draws), 0.95)


@bootstrap.mistake
def clipped_to_a_share(
    metric: Callable, y: Array, p: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You clip the ends to [0, 1], but not every metric is a share."""
    return np.clip(central(replicates(metric, y, p, draws), confidence), 0, 1)


@bootstrap.mistake
def one_class_skipped(
    metric: Callable, y: Array, p: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You skip resamples that hold only one class. The contract uses all of them."""
    mixed = [rows for rows in draws if len(set(y[rows])) > 1]
    return central(replicates(metric, y, p, mixed or draws), confidence)


@bootstrap.also_right
def bootstrap_by_loop(
    metric: Callable, y: Array, p: Array, draws: Array, confidence: float = 0.95
) -> Any:
    values = [metric([y[i] for i in rows], [p[i] for i in rows]) for rows in draws]
    return central_by_hand(values, confidence)


@bootstrap.also_right
def indexed_at_once(
    metric: Callable, y: Array, p: Array, draws: Array, confidence: float = 0.95
) -> Any:
    tail = 50 * (1 - confidence)
    return np.percentile(list(map(metric, y[draws], p[draws])), [tail, 100 - tail])
