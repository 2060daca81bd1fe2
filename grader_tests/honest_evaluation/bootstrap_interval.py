from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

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
    """Three metrics, with as few as one case or one resample."""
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
    """Boolean labels."""
    for n in (6, 20):
        yield solutions.pairwise_auc, *scored_cases(rng, n, bool)[:2], resamples(rng, n, n)


@bootstrap.stated(points=0.5, values={"10.bootstrap_coverage": lambda ends: 100 * np.ptp(ends)})
def evenly_spread() -> tuple[Any, ...]:
    """The coverage in the course reading, on resamples whose accuracies are evenly spaced from 0 to
    1.
    """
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
    """You remove `1 - confidence` from each tail. That is the fraction for both tails together."""
    return np.quantile(replicates(metric, y, p, draws), [1 - confidence, confidence])


@bootstrap.mistake
def shares_as_percentages(
    metric: Callable, y: Array, p: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """Both your ends are near the lowest value. `np.percentile` takes values from 0 to 100."""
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
    """You clip the ends to [0, 1], but some metrics can be outside that range."""
    return np.clip(central(replicates(metric, y, p, draws), confidence), 0, 1)


@bootstrap.mistake
def one_class_skipped(
    metric: Callable, y: Array, p: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You skip resamples that contain only one class. Use all the resamples."""
    mixed = [rows for rows in draws if len(set(y[rows])) > 1]
    return central(replicates(metric, y, p, mixed or draws), confidence)


@bootstrap.mistake(ddof=[0, 1])
def normal_interval(
    metric: Callable, y: Array, p: Array, draws: Array, confidence: float = 0.95, ddof: float = 0
) -> Any:
    """You use the mean and standard deviation of the resampled values. The percentile interval uses
    their quantiles.
    """
    values = replicates(metric, y, p, draws)
    half_width = special.ndtri((1 + confidence) / 2) * values.std(ddof=ddof)
    return values.mean() - half_width, values.mean() + half_width


@bootstrap.mistake
def reflected_interval(
    metric: Callable, y: Array, p: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """You reflect the quantiles around the metric of the whole test set, which is the basic
    bootstrap. The percentile interval uses the quantiles directly.
    """
    return 2 * metric(y, p) - central(replicates(metric, y, p, draws), confidence)[::-1]


@bootstrap.mistake
def repeats_removed(
    metric: Callable, y: Array, p: Array, draws: Array, confidence: float = 0.95
) -> Any:
    """A case that is drawn twice is in your resample only once. The bootstrap keeps the repeats."""
    return central(replicates(metric, y, p, map(np.unique, draws)), confidence)


@bootstrap.probe
def uses_the_given_draws(rng: Rng) -> Script:
    """Two calls with the same arguments give different results. Use the resamples in `draws`, and
    draw no random numbers.
    """
    arguments = solutions.mean_log_loss, *scored_cases(rng, 8)[:2], resamples(rng, 20, 8)
    first = yield construct(*arguments)
    second = yield construct(*arguments)
    return np.allclose(first, second)


@bootstrap.probe
def one_resample(rng: Rng) -> Script:
    """When all rows of `draws` are the same, your ends are not the metric of that resample. Each
    row lists the cases of one resample, including repeats, and gives one value of the metric. The
    ends are quantiles of these values only: the metric of the original data is not used.
    """
    y, p, _ = scored_cases(rng, 6)
    rows = np.array([4, 0, 0, 3, 1, 0])
    ends = yield construct(solutions.mean_log_loss, y, p, np.tile(rows, (6, 1)))
    return np.allclose(ends, solutions.mean_log_loss(y[rows], p[rows]))


@bootstrap.probe
def ends_are_quantiles(rng: Rng) -> Script:
    """Your ends are not the quantiles of the resampled values that leave `(1 - confidence) / 2` in
    each tail. The percentile interval uses these two quantiles directly, with linear interpolation.
    """
    y, p, _ = scored_cases(rng, 8)
    draws = resamples(rng, 12, 8)
    ends = yield construct(solutions.mean_log_loss, y, p, draws)
    return np.allclose(ends, central(replicates(solutions.mean_log_loss, y, p, draws), 0.95))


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
