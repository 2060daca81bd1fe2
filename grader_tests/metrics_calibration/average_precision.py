from typing import Any

import numpy as np

from grader_tests.metrics_calibration._inputs import awkward_scores, ranked, scored, tied_scores
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import metrics_calibration as solutions

ap = Exercise(solutions.average_precision, banned=["sklearn", "statsmodels", "seaborn"])
ap.example(
    "five scores",
    "average_precision(np.array([0.1, 0.9, 0.4, 0.6, 0.3]), np.array([0, 1, 1, 0, 0]))",
)
ap.example(
    "a tie", "average_precision(np.array([2, 5, 2, -1]), np.array([True, True, False, False]))"
)


@ap.case(points=4.9)
def untied(rng: Rng) -> Calls:
    """Scores with no ties, where positives are common and where they are rare."""
    yield ranked(rng, "1", "0", "0", "1", "1")
    yield scored(rng, 25)
    yield scored(rng, 300, share=0.05)


@ap.corner(points=0.9)
def ap_ties(rng: Rng) -> Calls:
    """Ties within a class and across the classes, up to one score for all."""
    yield from tied_scores(rng)


@ap.corner(points=0.5)
def few_positives(rng: Rng) -> Calls:
    """One positive, no negative, and a negative at the top."""
    yield ranked(rng, "0", "1", "1")
    yield ranked(rng, "1")
    yield ranked(rng, "1", "11")
    yield scored(rng, 20, share=0, lift=-1)


@ap.corner(points=0.7)
def ap_types(rng: Rng) -> Calls:
    """Bool labels, integer scores, and scores that are tiny, huge or nearly tied."""
    yield from awkward_scores(rng)


def precision_and_recall(scores: Array, y: Array) -> tuple[Array, Array]:
    flags = scores >= np.unique(scores)[::-1, None]
    found = flags[:, y == 1].sum(axis=1)
    return found / flags.sum(axis=1), found / np.sum(y)


@ap.mistake(flip=[False, True])
def ties_in_order(scores: Array, y: Array, flip: bool = False) -> Any:
    """Your result depends on the order of tied cases. A threshold flags them all at once."""
    order = np.argsort(scores, kind="stable")[::-1] if flip else np.argsort(-scores, kind="stable")
    return np.mean((np.cumsum(y[order]) / np.arange(1, len(y) + 1))[y[order] == 1])


@ap.mistake
def trapezoids(scores: Array, y: Array) -> Any:
    """You join the points with straight lines. Each gain in recall has just one precision."""
    precision, recall = precision_and_recall(scores, y)
    return np.trapezoid(np.r_[1, precision], np.r_[0, recall])


@ap.mistake
def every_threshold_alike(scores: Array, y: Array) -> Any:
    """You weigh all thresholds alike. What weight has one that finds no new positive?"""
    return precision_and_recall(scores, y)[0].mean()


@ap.mistake
def first_gain_lost(scores: Array, y: Array) -> Any:
    """The highest threshold adds nothing to your sum. What was the recall before it?"""
    precision, recall = precision_and_recall(scores, y)
    return precision[1:] @ np.diff(recall)


@ap.mistake
def best_precision_ahead(scores: Array, y: Array) -> Any:
    """You replace each precision by the best at any higher recall. That is interpolation."""
    precision, recall = precision_and_recall(scores, y)
    return np.maximum.accumulate(precision[::-1])[::-1] @ np.diff(recall, prepend=0)


@ap.also_right
def mean_over_positives(scores: Array, y: Array) -> Any:
    return np.mean([y[scores >= score].mean() for score in scores[y == 1]])


@ap.also_right
def ap_by_loop(scores: Array, y: Array) -> Any:
    total, before, cases = 0.0, 0, list(zip(scores.tolist(), y.tolist(), strict=True))
    for t in sorted(set(scores.tolist()), reverse=True):
        flagged = [label for score, label in cases if score >= t]
        total += (sum(flagged) - before) * sum(flagged) / len(flagged)
        before = sum(flagged)
    return total / before
