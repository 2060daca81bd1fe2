from typing import Any

import numpy as np
from scipy.stats import rankdata

from grader_tests.metrics_calibration._inputs import awkward_scores, ranked, scored, tied_scores
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import metrics_calibration as solutions

roc = Exercise(solutions.roc_and_auc, banned=["sklearn", "statsmodels", "seaborn"])
roc.example(
    "five scores", "roc_and_auc(np.array([0.1, 0.9, 0.4, 0.6, 0.3]), np.array([0, 1, 1, 0, 0]))"
)
roc.example("a tie", "roc_and_auc(np.array([2, 5, 2, -1]), np.array([True, True, False, False]))")


@roc.case(points=7)
def distinct_scores(rng: Rng) -> Calls:
    """Scores with no ties."""
    yield ranked(rng, "1", "0", "1", "0", "0")
    yield scored(rng, 25)
    yield scored(rng, 300, share=0.05)


@roc.corner(points=1.5)
def roc_ties(rng: Rng) -> Calls:
    """Ties within a class and across the classes, up to one score for all."""
    yield from tied_scores(rng)


@roc.corner(points=0.6)
def best_and_worst(rng: Rng) -> Calls:
    """Rankings that are perfect, reversed or worse than chance."""
    yield ranked(rng, "0", "1", "0", "1")
    yield ranked(rng, "1", "0")
    yield ranked(rng, "0", "1")
    yield scored(rng, 12, lift=20)
    yield scored(rng, 30, share=0.8, lift=-1)


@roc.corner(points=0.9)
def roc_types(rng: Rng) -> Calls:
    """Bool labels, integer scores, and scores that are tiny, huge or nearly tied."""
    yield from awkward_scores(rng)


def curve_at(scores: Array, y: Array, thresholds: Array) -> tuple[Array, Array]:
    flags = scores >= np.r_[np.inf, thresholds][:, None]
    return flags[:, y == 0].mean(axis=1), flags[:, y == 1].mean(axis=1)


@roc.mistake
def point_per_case(scores: Array, y: Array) -> Any:
    """You add a point for every case, but no threshold can part two equal scores."""
    hits = y[np.argsort(-scores)] == 1
    fpr, tpr = np.r_[0, np.cumsum(~hits) / np.sum(~hits)], np.r_[0, np.cumsum(hits) / np.sum(hits)]
    return fpr, tpr, np.trapezoid(tpr, fpr)


@roc.mistake
def origin_missing(scores: Array, y: Array) -> Any:
    """Your curve is one point short. Where is it before anything has been flagged?"""
    fpr, tpr = curve_at(scores, y, np.unique(scores)[::-1])
    return fpr[1:], tpr[1:], np.trapezoid(tpr[1:], fpr[1:])


@roc.mistake(credit=[0, 1])
def ties_all_or_nothing(scores: Array, y: Array, credit: int = 0) -> Any:
    """Your curve is right, but a tie makes a sloping piece, and its area is no rectangle."""
    fpr, tpr = curve_at(scores, y, np.unique(scores)[::-1])
    return fpr, tpr, np.diff(fpr) @ (tpr[1:] if credit else tpr[:-1])


@roc.mistake
def lowest_first(scores: Array, y: Array) -> Any:
    """You flag the lowest scores first. A high score is the sign of a positive."""
    fpr, tpr = curve_at(-scores, y, -np.unique(scores))
    return fpr, tpr, np.trapezoid(tpr, fpr)


@roc.mistake
def one_above_the_top(scores: Array, y: Array) -> Any:
    """Adding 1 to a huge score leaves it as it was, so your curve misses the origin."""
    fpr, tpr = curve_at(scores, y, np.r_[scores.max() + 1, np.unique(scores)[::-1]])
    return fpr[1:], tpr[1:], np.trapezoid(tpr[1:], fpr[1:])


@roc.mistake
def never_below_a_half(scores: Array, y: Array) -> Any:
    """You turn a small area round. A ranking that is worse than chance has an AUC below 0.5."""
    fpr, tpr = curve_at(scores, y, np.unique(scores)[::-1])
    return fpr, tpr, 0.5 + abs(np.trapezoid(tpr, fpr) - 0.5)


@roc.mistake(end=[0, -1])
def end_marked_by_a_score(scores: Array, y: Array, end: int = 0) -> Any:
    """Your curve can lose its last point. Could a real score equal your marker for the end?"""
    ordered = np.sort(scores)[::-1]
    fpr, tpr = curve_at(scores, y, ordered[np.diff(ordered, append=end) != 0])
    return fpr, tpr, np.trapezoid(tpr, fpr)


@roc.mistake(rtol=[1e-5, 1e-12])
def close_scores_tied(scores: Array, y: Array, rtol: float = 1e-12) -> Any:
    """You merge scores that are merely close. Only exactly equal ones tie."""
    levels = np.unique(scores)[::-1]
    apart = ~np.isclose(levels[:-1], levels[1:], rtol=rtol, atol=0)
    fpr, tpr = curve_at(scores, y, levels[np.r_[apart, True]])
    return fpr, tpr, np.trapezoid(tpr, fpr)


@roc.also_right
def roc_by_loop(scores: Array, y: Array) -> Any:
    positives = [s for s, label in zip(scores.tolist(), y, strict=True) if label]
    negatives = [s for s, label in zip(scores.tolist(), y, strict=True) if not label]
    fpr, tpr = [0.0], [0.0]
    for t in sorted(set(scores.tolist()), reverse=True):
        fpr.append(sum(s >= t for s in negatives) / len(negatives))
        tpr.append(sum(s >= t for s in positives) / len(positives))
    wins = sum((a > b) + (a == b) / 2 for a in positives for b in negatives)
    return fpr, tpr, wins / len(positives) / len(negatives)


@roc.also_right
def area_by_ranks(scores: Array, y: Array) -> Any:
    n = np.sum(y)
    auc = (rankdata(scores)[y == 1].sum() - n * (n + 1) / 2) / (n * (len(y) - n))
    return *curve_at(scores, y, np.unique(scores)[::-1]), auc
