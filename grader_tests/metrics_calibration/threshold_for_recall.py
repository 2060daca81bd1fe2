import math
from typing import Any

import numpy as np

from grader_tests.metrics_calibration._inputs import awkward_scores, ranked, scored, tied_scores
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import metrics_calibration as solutions

for_recall = Exercise(
    solutions.threshold_for_recall, rtol=1e-12, atol=0, banned=["sklearn", "statsmodels", "seaborn"]
)
for_recall.example(
    "three of four positives are needed",
    """
    scores, y = np.array([0.2, 0.9, 0.5, 0.7, 0.4, 0.1]), np.array([1, 1, 0, 1, 1, 0])
    threshold_for_recall(scores, y, 0.6)
    """,
)
for_recall.example("a target met exactly", "threshold_for_recall(scores, y, 0.5)")


@for_recall.case(points=4.2)
def between_recalls(rng: Rng) -> Calls:
    """Targets that lie between two possible recalls, from almost 0 to almost 1."""
    scores, y = ranked(rng, "0", "1", "1", "0", "1", "0")
    for target in (rng.uniform(0.35, 0.45), rng.uniform(0.85, 0.95), 1e-6, 1 - 1e-6):
        yield scores, y, target
    scores, y = scored(rng, 100, share=0.4)
    for needed in rng.choice(39, 4, replace=False):
        yield scores, y, (needed + rng.uniform(0.1, 0.9)) / 40


@for_recall.corner(points=1)
def exact_recalls(rng: Rng) -> Calls:
    """Targets that are met exactly or missed by a tiny amount, full recall, and one positive."""
    scores, y = ranked(rng, "1", "0", "1", "1", "0", "1", "0")
    for target in (0.5, 0.25, 0.75, 1.0, 0.5 + 1e-7, 0.5 - 1e-7):
        yield scores, y, target
    yield *ranked(rng, "1"), 1.0
    yield *ranked(rng, "0", "1", "0"), 0.3
    yield *ranked(rng, "1", "1"), 0.5


@for_recall.corner(points=0.8)
def recall_ties_and_types(rng: Rng) -> Calls:
    """Tied scores, bool labels, integer scores, and scores of every size."""
    yield *ranked(rng, "111", "0", "1", "1"), 0.55
    yield np.array([0, -2, 3, -1]), np.array([1, 1, 1, 0]), rng.uniform(0.4, 0.6)
    for scores, y in [*tied_scores(rng), *awkward_scores(rng)]:
        yield scores, y, (y.sum() // 2 + rng.uniform(0.1, 0.9)) / y.sum()


@for_recall.mistake
def interpolated(scores: Array, y: Array, target: float) -> Any:
    """A quantile interpolates between two scores. Count the positives that you need."""
    return np.quantile(scores[y == 1], 1 - target)


@for_recall.mistake
def strictly_above(scores: Array, y: Array, target: float) -> Any:
    """When a recall equals the target you continue to the next positive. A recall equal to the
    target is enough.
    """
    positives = np.sort(scores[y == 1])[::-1]
    return positives[min(int(target * len(positives)), len(positives) - 1)]


@for_recall.mistake(nearest=[False, True])
def too_few_positives(scores: Array, y: Array, target: float, nearest: bool = False) -> Any:
    """Your recall can be below the target. Should the required number of positives be rounded up or
    down?
    """
    positives = np.sort(scores[y == 1])
    return positives[-max(1, int(target * len(positives) + nearest / 2))]


@for_recall.mistake
def lowest_that_works(scores: Array, y: Array, target: float) -> Any:
    """The lowest score meets every target, by flagging everything. Look for the highest."""
    return scores.min()


@for_recall.mistake
def never_negative(scores: Array, y: Array, target: float) -> Any:
    """Your threshold never goes below 0, but scores can. Where does your search start?"""
    return max(0, np.sort(scores[y == 1])[-math.ceil(target * np.sum(y))])


@for_recall.mistake
def zero_as_not_found(scores: Array, y: Array, target: float) -> Any:
    """You take a threshold of 0 to mean that none was found. But 0 is a possible score."""
    return np.sort(scores[y == 1])[-math.ceil(target * np.sum(y))] or scores.min()


@for_recall.mistake(interpolate=[False, True])
def fraction_of_all_cases(scores: Array, y: Array, target: float, interpolate: bool = False) -> Any:
    """You flag the target fraction of all cases. Recall is a fraction of the positives only."""
    if interpolate:
        return np.quantile(scores, 1 - target)
    return np.sort(scores)[-math.ceil(target * len(scores))]


@for_recall.mistake
def counted_from_the_bottom(scores: Array, y: Array, target: float) -> Any:
    """You count the positives from the lowest score. A threshold flags the scores above it, so
    count from the highest.
    """
    return np.sort(scores[y == 1])[math.ceil(target * np.sum(y)) - 1]


@for_recall.mistake
def lowest_positive(scores: Array, y: Array, target: float) -> Any:
    """Your threshold always flags every positive. A higher threshold may still meet the target,
    with fewer false alarms.
    """
    return scores[y == 1].min()


@for_recall.probe
def negatives_do_not_matter(rng: Rng) -> Script:
    """Your threshold changes when only the scores of the negatives change. Recall depends only on
    the positives, and the highest threshold that meets the target is the score of a positive.
    """
    scores, y = scored(rng, 20)
    moved = np.where(y == 1, scores, rng.normal(1, 1, 20))
    return np.isclose((yield construct(scores, y, 0.6)), (yield construct(moved, y, 0.6)))


@for_recall.probe
def target_is_met(rng: Rng) -> Script:
    """The recall at your threshold is below the target. It must be at least the target, and not
    only close to it.
    """
    scores, y = scored(rng, 20)
    return np.mean(scores[y == 1] >= (yield construct(scores, y, 0.6))) >= 0.6


@for_recall.probe
def no_higher_threshold(rng: Rng) -> Script:
    """A higher threshold than yours also meets the target. Find the highest one, and remember that
    a score equal to the threshold is flagged.
    """
    scores, y = scored(rng, 20)
    return np.mean(scores[y == 1] > (yield construct(scores, y, 0.6))) < 0.6


@for_recall.also_right
def threshold_by_loop(scores: Array, y: Array, target: float) -> Any:
    for t in sorted(scores, reverse=True):
        if np.sum((scores >= t) & (y == 1)) / np.sum(y) >= target:
            return t
    return None


@for_recall.also_right
def by_running_recall(scores: Array, y: Array, target: float) -> Any:
    order = np.argsort(-scores)
    return scores[order][np.searchsorted(np.cumsum(y[order]) / np.sum(y), target)]
