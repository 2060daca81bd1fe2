"""Reference solutions for 07-metrics-calibration."""

import numpy as np
import sympy as sp
from scipy.optimize import minimize, minimize_scalar

from solutions import Array


def weld_scores() -> tuple[Array, Array, Array, Array]:
    """Return (s_val, y_val, s_test, y_test): 1,000 and 10,000 simulated welds, 1 for cracked.

    One weld in ten is cracked. s is the logit of a simulated crack detector, so the
    probability that it predicts is expit(s).
    """
    rng = np.random.default_rng(7)
    y = (rng.random(11_000) < 0.1).astype(int)
    s = rng.normal(10 * y - 8.5, 5)
    return s[:1000], y[:1000], s[1000:], y[1000:]


def regression_metrics(y: Array, predicted: Array) -> tuple[float, float, float]:
    """Score a set of predictions by their MAE, RMSE and R squared.

    y, predicted: (N,) targets and predictions.
    Returns three floats: (mae, rmse, r2).

    >>> np.round(regression_metrics(np.array([1, 3, 5]), np.array([1, 4, 3])), 3)
    array([1.   , 1.291, 0.375])

    Details
    -------
    Both arrays are float or int, with N >= 2, at any overall scale from 1e-6 to 1e6. The
    targets are not all the same. The baseline of r2 is the mean of y, and r2 may be negative.
    Tolerance: 1e-9 relative, or 1e-12 absolute.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    errors = predicted - y
    mse = np.mean(errors**2)
    return np.mean(np.abs(errors)), np.sqrt(mse), 1 - mse / np.var(y)


def confusion_and_rates(y: Array, flagged: Array) -> tuple[Array, dict[str, float]]:
    """Count the four outcomes of a set of decisions, and compute their rates.

    y, flagged: (N,) true labels and decisions.
    Returns (matrix, rates): the 2 x 2 array of counts [[TN, FP], [FN, TP]], and a dict of
    fractions with the keys "accuracy", "precision", "recall", "fpr" and "f1".

    >>> matrix, rates = confusion_and_rates(np.array([1, 1, 1, 0]), np.array([1, 0, 0, 0]))
    >>> matrix.tolist(), float(rates["f1"])
    ([[1, 0], [2, 1]], 0.5)

    Details
    -------
    N >= 1. Each array is bools, or ints 0 and 1, and its entries may all be equal.
    Take f1 = 2 TP / (2 TP + FP + FN). A rate whose denominator is 0 is np.nan.
    Tolerance: counts exact, rates 1e-9.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    tn, fp, fn, tp = np.bincount(2 * y + flagged, minlength=4)
    with np.errstate(invalid="ignore"):
        rates = {
            "accuracy": (tp + tn) / len(y),
            "precision": tp / (tp + fp),
            "recall": tp / (tp + fn),
            "fpr": fp / (fp + tn),
            "f1": 2 * tp / (2 * tp + fp + fn),
        }
    return np.array([[tn, fp], [fn, tp]]), rates


def precision_from_prevalence(q: sp.Expr, r: sp.Expr, f: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find the precision of a detector from the prevalence.

    A fraction q of all cases is positive (the prevalence). The detector flags a fraction r
    of the positives (its recall) and a fraction f of the negatives (its FPR).
    Return three SymPy expressions in q, r and f:
        true_alarms    the fraction of all cases that are positive and flagged
        false_alarms   the fraction of all cases that are negative and flagged
        precision      the probability that a flagged case is positive

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    true_alarms = r * q
    false_alarms = f * (1 - q)
    precision = true_alarms / (true_alarms + false_alarms)
    return true_alarms, false_alarms, precision


def roc_and_auc(scores: Array, y: Array) -> tuple[Array, Array, float]:
    """Compute the ROC curve, and find the area under it.

    scores, y: (N,) scores and labels. A threshold t flags the cases with scores >= t.
    Returns (fpr, tpr, auc): two arrays of shape (D + 1,) for D distinct scores, and a float.
    The curve starts at (0, 0). Then each distinct score, from highest to lowest, is used as t
    and adds one point.

    >>> fpr, tpr, auc = roc_and_auc(np.array([0.2, 0.9, 0.5]), np.array([1, 1, 0]))
    >>> fpr, tpr, float(auc)
    (array([0., 0., 1., 1.]), array([0. , 0.5, 0.5, 1. ]), 0.5)

    Details
    -------
    The scores are floats or ints of any sign and size, in any order. Two tie only when they
    are exactly equal. y is bools, or ints 0 and 1, and both classes occur.
    auc is the area under the straight lines that join the points. np.trapezoid is allowed,
    and so is np.trapz, its name before NumPy 2.
    Tolerance: 1e-9.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    _, group = np.unique(-scores, return_inverse=True)
    tpr = np.r_[0, np.cumsum(np.bincount(group, y))] / np.sum(y)
    fpr = np.r_[0, np.cumsum(np.bincount(group, 1 - y))] / np.sum(1 - y)
    return fpr, tpr, np.diff(fpr) @ (tpr[1:] + tpr[:-1]) / 2


def average_precision(scores: Array, y: Array) -> float:
    """Average the precision over the thresholds, weighting each by the recall that it adds.

    scores, y: (N,) scores and labels. A threshold t flags the cases with scores >= t.
    Returns a float.

    >>> round(float(average_precision(np.array([0.2, 0.9, 0.5]), np.array([1, 1, 0]))), 3)
    0.833

    Details
    -------
    The scores are floats or ints of any sign and size, in any order, with N >= 1. Two tie
    only when they are exactly equal.
    y is bools, or ints 0 and 1, with at least one positive. There may be no negative.
    The thresholds are the distinct scores, from the highest to the lowest. Recall starts
    from 0. Do not interpolate.
    Tolerance: 1e-9.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    _, group = np.unique(-scores, return_inverse=True)
    found = np.bincount(group, y)
    precision = np.cumsum(found) / np.cumsum(np.bincount(group))
    return precision @ found / np.sum(y)


def threshold_from_costs(p: sp.Expr, c_fp: sp.Expr, c_fn: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find the threshold that minimises the expected cost.

    A case is positive with probability p. A false positive costs c_fp, a false negative
    costs c_fn, and a right decision costs nothing. Return three SymPy expressions:
        if_flagged   the expected cost of flagging the case, in p and the costs
        if_passed    the expected cost of passing the case, in p and the costs
        threshold    the p above which flagging is cheaper, in the costs alone

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    if_flagged = (1 - p) * c_fp
    if_passed = p * c_fn
    threshold = c_fp / (c_fp + c_fn)
    return if_flagged, if_passed, threshold


def threshold_for_recall(scores: Array, y: Array, target: float) -> float:
    """Find the highest threshold whose recall is at least the target.

    scores, y: (N,) scores and labels. A threshold t flags the cases with scores >= t.
    target: the recall that is required.
    Returns t, which is one of the scores.

    >>> float(threshold_for_recall(np.array([2, 9, 7, 5]), np.array([1, 1, 0, 1]), 0.6))
    5.0

    Details
    -------
    The scores are floats or ints of any sign and size, in any order, with N >= 1. They may tie.
    y is bools, or ints 0 and 1, with at least one positive. There may be no negative.
    target is a float with 0 < target <= 1. A recall exactly equal to it is enough. You may
    ignore rounding: no target is given for which it could change the answer.
    Tolerance: 1e-12 relative.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    positives = np.sort(scores[y == 1])
    return positives[-int(np.ceil(target * len(positives)))]


def reliability_bins(p: Array, y: Array, edges: Array) -> tuple[Array, Array, Array]:
    """Find the count, the mean probability and the fraction of positives in each bin.

    p, y: (N,) probabilities and labels.
    edges: (B + 1,) floats that rise from 0 to 1. Bin b lies between edges[b] and edges[b + 1].
    Returns (counts, mean_p, frequency), each of shape (B,).

    >>> p, y = np.array([0.1, 0.3, 0.8]), np.array([0, 1, 1])
    >>> reliability_bins(p, y, np.array([0, 0.5, 1]))
    (array([2, 1]), array([0.2, 0.8]), array([0.5, 1. ]))

    Details
    -------
    p is floats in any order, with N >= 1, and none is equal to an edge. y is bools, or ints
    0 and 1. B >= 1, and the bins may differ in width.
    An empty bin has the count 0, and np.nan in the other two.
    Tolerance: counts exact, the rest 1e-9.
    Banned: scikit-learn, statsmodels and seaborn; scipy.stats.binned_statistic and
    binned_statistic_dd.
    """
    counts, sum_p, sum_y = (np.histogram(p, edges, weights=w)[0] for w in (None, p, y.astype(int)))
    with np.errstate(invalid="ignore"):
        return counts, sum_p / counts, sum_y / counts


def expected_calibration_error(p: Array, y: Array, n_bins: int = 10) -> float:
    """Measure the binary expected calibration error, with bins of equal width.

    p, y: (N,) probabilities of the positive class, and labels.
    n_bins: the number of equal parts into which [0, 1] is cut.
    Returns a float: the sum, over the bins that are not empty, of the bin's fraction of all
    cases times |mean of y - mean of p| in that bin.

    >>> p, y = np.array([0.1, 0.3, 0.8]), np.array([0, 1, 1])
    >>> round(float(expected_calibration_error(p, y, 2)), 3)
    0.267

    Details
    -------
    p is floats in [0, 1], in any order, with N >= 1. y is bools, or ints 0 and 1.
    n_bins is an int >= 1, and may exceed N.
    Each bin is [lo, hi), and the last is closed, so that it contains p = 1. A p on an edge is
    in the upper bin: with 10 bins, 0.5 is in [0.5, 0.6). A p within rounding (1e-15) of an
    edge that floats cannot store exactly, such as 0.3, may be in either bin.
    Tolerance: 1e-9.
    """
    bins = np.minimum((p * n_bins).astype(int), n_bins - 1)
    # A bin's count cancels between its share and its means.
    return np.abs(np.bincount(bins, y - p)).sum() / len(p)


def top_label_ece(P: Array, labels: Array, n_bins: int = 10) -> tuple[float, float, float]:
    """Measure how well a model's confidence in its predicted class is calibrated.

    P: (N, K) probabilities. A row predicts the class with its largest entry, and that entry
    is its confidence.
    labels: (N,) true classes, from 0 to K - 1.
    n_bins: the number of equal parts into which [0, 1] is cut, whatever K is.
    Returns three floats: (ece, mean_confidence, accuracy).

    >>> P = np.array([[0.9, 0.1], [0.3, 0.7]])
    >>> np.round(top_label_ece(P, np.array([0, 0]), 4), 3)
    array([0.4, 0.8, 0.5])

    Details
    -------
    P is floats with N >= 1 and K >= 2, and each row sums to one. The labels are ints, and
    some classes may not occur. n_bins is an int >= 1.
    If several entries tie for the largest, the row predicts the first. Every confidence is
    below 1, and none is within 1e-9 of an edge between two bins.
    Tolerance: 1e-9.
    """
    confidence, correct = P.max(axis=1), P.argmax(axis=1) == labels
    gaps, _ = np.histogram(confidence, n_bins, (0, 1), weights=correct - confidence)
    return np.abs(gaps).sum() / len(P), confidence.mean(), correct.mean()


def brier_score(p: Array, y: Array) -> float:
    """Find the Brier score: the mean squared difference between probabilities and labels.

    p, y: (N,) probabilities of the positive class, and labels.
    Returns a float from 0 (certain and right) to 1 (certain and wrong).

    >>> round(float(brier_score(np.array([0.9, 0.3]), np.array([1, 0]))), 3)
    0.05

    Details
    -------
    p is floats in [0, 1], with N >= 1. y is bools, or ints 0 and 1, perhaps of one class only.
    Tolerance: 1e-9.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    return np.mean((p - y) ** 2)


def fit_platt(scores: Array, y: Array) -> tuple[float, float]:
    """Fit the slope and intercept that turn scores into probabilities.

    scores, y: (N,) scores and labels.
    Returns the (a, b) that minimise the mean cross-entropy of sigma(a * scores + b) against y.

    >>> np.round(fit_platt(np.array([0, 0, 0, 1, 1]), np.array([0, 0, 1, 0, 1])), 2)
    array([ 0.69, -0.69])

    Details
    -------
    The scores are floats or ints with |scores| <= 50. y is bools, or ints 0 and 1. The
    classes overlap, so one finite fit is best. Either of a and b may be negative.
    Use no penalty, and use the labels as they are. Include the whole loss of every case, even
    if the best fit is confidently wrong about it and its loss is very large.
    scipy.optimize is allowed, and the default method of minimize is accurate enough.
    Nelder-Mead and Powell are not always accurate enough: they can stop before the minimum.
    Tolerance: a mean cross-entropy within 1e-6 of the minimum.
    Banned: scikit-learn, statsmodels and seaborn.
    """

    def loss(line: np.ndarray) -> float:
        z = line[0] * scores + line[1]
        return np.mean(np.logaddexp(0, z) - y * z)

    a, b = minimize(loss, np.zeros(2)).x
    return a, b


def fit_temperature(Z: Array, labels: Array) -> float:
    """Fit the temperature: the one number by which to divide all the logits.

    Z: (N, K) logits, a row for each case.
    labels: (N,) true classes, from 0 to K - 1.
    Returns the float T > 0 that minimises the mean cross-entropy of softmax(Z / T), taken
    along each row, against the labels.

    >>> Z = np.array([[2, 0], [2, 0], [2, 0]])
    >>> round(float(fit_temperature(Z, np.array([0, 0, 1]))), 1)
    2.9

    Details
    -------
    Z is float or int, with N, K >= 2 and |Z| <= 1e4. The labels are ints, and some classes
    may not occur. The best T lies between 0.1 and 10.
    Include the whole loss of every row, even if it is confidently wrong and its loss is huge.
    scipy.optimize and scipy.special are allowed.
    Tolerance: a mean cross-entropy within 1e-6 of the minimum.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    margins = Z - Z[np.arange(len(Z)), labels, None]

    def loss(T: float) -> float:
        return float(np.mean(np.logaddexp.reduce(margins / T, axis=1)))

    return minimize_scalar(loss, bounds=(0.1, 10)).x


def fit_isotonic(scores: Array, y: Array) -> Array:
    """Find the closest fit to the labels that never falls as the score rises.

    scores, y: (N,) scores and labels.
    Returns (N,) fitted probabilities q, as floats in the order of the input.

    >>> fit_isotonic(np.array([4, 1, 2, 3]), np.array([1, 0, 1, 0]))
    array([1. , 0. , 0.5, 0.5])

    Details
    -------
    q minimises sum((q - y) ** 2), while a higher score never has a lower q and exactly equal
    scores have the same q.
    The scores are floats or ints of any sign and size, in any order, with N >= 1. y is bools,
    or ints 0 and 1, perhaps of one class only.
    Tolerance: 1e-9.
    Banned: scikit-learn, statsmodels and seaborn; scipy.optimize.isotonic_regression.
    """
    _, group = np.unique(scores, return_inverse=True)
    blocks: list[tuple[float, int, int]] = []  # positives, cases, distinct scores
    for total, count in zip(np.bincount(group, y), np.bincount(group), strict=True):
        width = 1
        while blocks and blocks[-1][0] / blocks[-1][1] > total / count:
            last = blocks.pop()
            total, count, width = total + last[0], count + last[1], width + last[2]
        blocks.append((total, count, width))
    return np.array([total / count for total, count, width in blocks for _ in range(width)])[group]
