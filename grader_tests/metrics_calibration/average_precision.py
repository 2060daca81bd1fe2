from typing import Any

import numpy as np

from grader_tests._agreement import agrees
from grader_tests.metrics_calibration._inputs import awkward_scores, ranked, scored, tied_scores
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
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
    """Ties within a class and between the classes, including equal scores for all cases."""
    yield from tied_scores(rng)


@ap.corner(points=0.5)
def few_positives(rng: Rng) -> Calls:
    """One positive, no negative, and a negative with the highest score."""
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
    """Your result depends on the order of tied cases. A threshold flags all tied cases together."""
    order = np.argsort(scores, kind="stable")[::-1] if flip else np.argsort(-scores, kind="stable")
    return np.mean((np.cumsum(y[order]) / np.arange(1, len(y) + 1))[y[order] == 1])


@ap.mistake
def trapezoids(scores: Array, y: Array) -> Any:
    """You join the points with straight lines, as for the AUC. In the AP, each increase in recall
    is multiplied by only one precision.
    """
    precision, recall = precision_and_recall(scores, y)
    return np.trapezoid(np.r_[1, precision], np.r_[0, recall])


@ap.mistake
def every_threshold_alike(scores: Array, y: Array) -> Any:
    """You give all thresholds the same weight. What is the weight of a threshold that finds no new
    positive?
    """
    return precision_and_recall(scores, y)[0].mean()


@ap.mistake
def first_gain_lost(scores: Array, y: Array) -> Any:
    """The highest threshold adds nothing to your sum. What was the recall before it?"""
    precision, recall = precision_and_recall(scores, y)
    return precision[1:] @ np.diff(recall)


@ap.mistake
def best_precision_ahead(scores: Array, y: Array) -> Any:
    """You replace each precision by the best precision at any higher recall. That is
    interpolation.
    """
    precision, recall = precision_and_recall(scores, y)
    return np.maximum.accumulate(precision[::-1])[::-1] @ np.diff(recall, prepend=0)


@ap.mistake(flat_start=[False, True])
def trapezoids_between_points(scores: Array, y: Array, flat_start: bool = False) -> Any:
    """You use the trapezoid rule, as for the AUC. The AP multiplies each increase in recall by the
    precision at the new threshold only.
    """
    precision, recall = precision_and_recall(scores, y)
    if flat_start:
        return np.trapezoid(np.r_[precision[0], precision], np.r_[0, recall])
    return np.trapezoid(precision, recall)


@ap.mistake
def previous_precision(scores: Array, y: Array) -> Any:
    """You multiply each increase in recall by the precision at the previous threshold. Use the
    precision after the new cases are flagged.
    """
    precision, recall = precision_and_recall(scores, y)
    return np.r_[1, precision[:-1]] @ np.diff(recall, prepend=0)


@ap.mistake(normalised=[False, True])
def weighted_by_recall(scores: Array, y: Array, normalised: bool = False) -> Any:
    """You weight each precision by the recall itself. The weight is the increase in recall since
    the previous threshold.
    """
    precision, recall = precision_and_recall(scores, y)
    return precision @ recall / (recall.sum() if normalised else 1)


@ap.mistake
def lowest_scores_first(scores: Array, y: Array) -> Any:
    """You flag the lowest scores first. A threshold flags the cases whose score is at least that
    threshold.
    """
    return solutions.average_precision(-scores, y)


@ap.mistake
def area_under_roc(scores: Array, y: Array) -> Any:
    """This is the area under the ROC curve. The AP uses precision, which is a fraction of the
    flagged cases.
    """
    return solutions.roc_and_auc(scores, y)[2]


@ap.mistake
def divided_by_all_cases(scores: Array, y: Array) -> Any:
    """You divide by the number of all cases. Recall is a fraction of the positives."""
    precision, recall = precision_and_recall(scores, y)
    return precision @ np.diff(recall * np.sum(y), prepend=0) / len(y)


@ap.probe
def only_the_ranking_matters(rng: Rng) -> Script:
    """Your AP changes when the scores change but their order does not. AP depends only on that
    order: every distinct score is a threshold, and the weight of a threshold is the recall that it
    adds.
    """
    scores, y = scored(rng, 20)
    return np.isclose((yield construct(scores, y)), (yield construct(np.exp(3 * scores), y)))


@ap.probe
def late_negatives_add_nothing(rng: Rng) -> Script:
    """Your AP changes when negatives are added below all other scores. Each precision is weighted
    by the increase in recall. Recall is a fraction of the positives, so these negatives have no
    weight.
    """
    scores, y = ranked(rng, "1", "0", "1", "0", "1", "0")
    longer = yield construct(np.r_[scores, -8, -9], np.r_[y, 0, 0])
    return np.isclose(longer, (yield construct(scores, y)))


@ap.probe
def one_positive(rng: Rng) -> Script:
    """With a single positive in third place, your AP is not 1/3. All the recall is gained at that
    threshold, so the AP is the precision there, with no interpolation.
    """
    return np.isclose((yield construct(*ranked(rng, "0", "0", "1", "0"))), 1 / 3)


@ap.probe
def precision_weighted_by_recall(rng: Rng) -> Script:
    """Even with no tied scores, your result is not the AP. At each threshold, the precision is the
    fraction of positives among all the flagged cases. Its weight is the recall that this threshold
    adds.
    """
    return (yield from agrees(solutions.average_precision, *ranked(rng, *"01101001")))


@ap.probe
def ties_flagged_together(rng: Rng) -> Script:
    """With one score for all cases, your AP is not the fraction of positives. A threshold flags all
    tied cases together.
    """
    return np.isclose((yield construct(*ranked(rng, "11000"))), 0.4)


@ap.probe
def ties_add_more_recall(rng: Rng) -> Script:
    """Your AP is right with no ties, but wrong when several positives have the same score. That
    score is one threshold, which flags all its cases together. Its weight is all the recall that it
    adds, so the thresholds do not have equal weights.
    """
    return (
        yield from agrees(solutions.average_precision, *ranked(rng, "1", "0", "1110", "0", "10"))
    )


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
