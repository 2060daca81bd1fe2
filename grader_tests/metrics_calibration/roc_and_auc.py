from typing import Any

import numpy as np
from scipy.stats import rankdata

from grader_tests._agreement import agrees
from grader_tests.metrics_calibration._inputs import awkward_scores, ranked, scored, tied_scores
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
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
    """Ties within a class and between the classes, including equal scores for all cases."""
    yield from tied_scores(rng)


@roc.corner(points=0.6)
def best_and_worst(rng: Rng) -> Calls:
    """Rankings that are perfect, reversed or worse than random guessing."""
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
    """You add a point for every case, but no threshold can separate two equal scores."""
    hits = y[np.argsort(-scores)] == 1
    fpr, tpr = np.r_[0, np.cumsum(~hits) / np.sum(~hits)], np.r_[0, np.cumsum(hits) / np.sum(hits)]
    return fpr, tpr, np.trapezoid(tpr, fpr)


@roc.mistake
def origin_missing(scores: Array, y: Array) -> Any:
    """Your curve has one point too few. Where is the curve before any case is flagged?"""
    fpr, tpr = curve_at(scores, y, np.unique(scores)[::-1])
    return fpr[1:], tpr[1:], np.trapezoid(tpr[1:], fpr[1:])


@roc.mistake(credit=[0, 1])
def ties_all_or_nothing(scores: Array, y: Array, credit: int = 0) -> Any:
    """Your curve is right, but a tie gives a diagonal line, and the area under it is not a
    rectangle.
    """
    fpr, tpr = curve_at(scores, y, np.unique(scores)[::-1])
    return fpr, tpr, np.diff(fpr) @ (tpr[1:] if credit else tpr[:-1])


@roc.mistake
def lowest_first(scores: Array, y: Array) -> Any:
    """You flag the lowest scores first. A high score indicates a positive."""
    fpr, tpr = curve_at(-scores, y, -np.unique(scores))
    return fpr, tpr, np.trapezoid(tpr, fpr)


@roc.mistake
def one_above_the_top(scores: Array, y: Array) -> Any:
    """Adding 1 to a huge score does not change it in floating point, so your curve does not start
    at (0, 0).
    """
    fpr, tpr = curve_at(scores, y, np.r_[scores.max() + 1, np.unique(scores)[::-1]])
    return fpr[1:], tpr[1:], np.trapezoid(tpr[1:], fpr[1:])


@roc.mistake
def never_below_a_half(scores: Array, y: Array) -> Any:
    """You replace an area below 0.5 by 1 minus that area. A ranking that is worse than random
    guessing has an AUC below 0.5.
    """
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
    """You merge scores that are close but not equal. Only exactly equal scores are tied."""
    levels = np.unique(scores)[::-1]
    apart = ~np.isclose(levels[:-1], levels[1:], rtol=rtol, atol=0)
    fpr, tpr = curve_at(scores, y, levels[np.r_[apart, True]])
    return fpr, tpr, np.trapezoid(tpr, fpr)


@roc.mistake(closed=[False, True])
def strictly_above_threshold(scores: Array, y: Array, closed: bool = False) -> Any:
    """You flag only the scores above each threshold. A score that equals the threshold is flagged
    too, so the lowest score gives the point (1, 1).
    """
    fpr, tpr = curve_at(scores, y, np.r_[np.inf, np.unique(scores)[:0:-1]])
    if closed:
        fpr, tpr = np.r_[fpr, 1], np.r_[tpr, 1]
    return fpr, tpr, np.trapezoid(tpr, fpr)


@roc.mistake
def thresholds_increasing(scores: Array, y: Array) -> Any:
    """You go through the thresholds from lowest to highest. Start with the highest, so that the
    curve goes from (0, 0) to (1, 1).
    """
    fpr, tpr = curve_at(scores, y, np.unique(scores))
    return fpr, tpr, np.trapezoid(tpr, fpr)


@roc.mistake
def fractions_of_all_cases(scores: Array, y: Array) -> Any:
    """You divide the counts by the number of all cases. The TPR is a fraction of the positives, and
    the FPR is a fraction of the negatives.
    """
    fpr, tpr = curve_at(scores, y, np.unique(scores)[::-1])
    fpr, tpr = fpr * np.mean(y == 0), tpr * np.mean(y == 1)
    return fpr, tpr, np.trapezoid(tpr, fpr)


@roc.mistake
def fpr_among_alarms(scores: Array, y: Array) -> Any:
    """Your FPR is a fraction of the flagged cases. It should be a fraction of the negatives."""
    _, tpr = curve_at(scores, y, np.unique(scores)[::-1])
    fpr = np.r_[0, [np.mean(y[scores >= t] == 0) for t in np.unique(scores)[::-1]]]
    return fpr, tpr, np.trapezoid(tpr, fpr)


@roc.mistake(size=[101, 100, 11])
def fixed_grid(scores: Array, y: Array, size: int = 101) -> Any:
    """You use a fixed grid of thresholds. The scores can have any size, so use each distinct score
    as a threshold.
    """
    fpr, tpr = curve_at(scores, y, np.linspace(1, 0, size))
    return fpr, tpr, np.trapezoid(tpr, fpr)


@roc.probe
def from_corner_to_corner(rng: Rng) -> Script:
    """Your curve does not go from (0, 0) to (1, 1). At the start no case is flagged. At the lowest
    score every case is flagged, so both rates are 1.
    """
    fpr, tpr, _ = yield construct(*scored(rng, 9))
    return np.allclose([fpr[0], tpr[0], fpr[-1], tpr[-1]], [0, 0, 1, 1])


@roc.probe
def area_under_the_points(rng: Rng) -> Script:
    """Your AUC is not the area under the straight lines that join your points, with the FPR on the
    horizontal axis. Each pair of neighbouring points gives a trapezoid, and a tie counts as one
    half.
    """
    fpr, tpr, auc = yield construct(*ranked(rng, "1", "110", "0", "1", "100", "0"))
    return np.isclose(auc, np.trapezoid(tpr, fpr))


@roc.probe
def ties_flagged_together(rng: Rng) -> Script:
    """Your curve changes when tied cases are reordered. A threshold flags all cases with that score
    together, so record each point after the whole group.
    """
    scores = np.sort(rng.normal(size=3))[[0, 1, 1, 2]]
    first = yield construct(scores, np.array([0, 0, 1, 1]))
    second = yield construct(scores, np.array([0, 1, 0, 1]))
    return np.allclose(first[:2], second[:2])


@roc.probe
def points_are_the_two_rates(rng: Rng) -> Script:
    """Your points are not the two rates at each distinct score, from the highest score to the
    lowest. The TPR is the fraction of the positives that are flagged, and the FPR is the fraction
    of the negatives that are flagged.
    """
    return (yield from agrees(solutions.roc_and_auc, *scored(rng, 9)))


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
