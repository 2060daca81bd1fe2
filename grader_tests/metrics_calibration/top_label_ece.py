from typing import Any

import numpy as np

from grader_tests._agreement import agrees
from grader_tests.metrics_calibration._answer_parts import bin_of, shares_and_gaps, weighted_gap
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import metrics_calibration as solutions
from solutions.given import tumour_predictions

top_label = Exercise(solutions.top_label_ece)
top_label.example(
    "three classes",
    """
    P = np.array([[0.72, 0.18, 0.1], [0.05, 0.2, 0.75], [0.3, 0.44, 0.26], [0.02, 0.95, 0.03]])
    top_label_ece(P, np.array([0, 1, 1, 1]))
    """,
)
top_label.example("one bin", "top_label_ece(P, np.array([0, 1, 1, 1]), n_bins=1)")


def class_forecasts(rng: Rng, n: int, k: int) -> tuple[Array, Array]:
    """Calibrated rows, whose bins err either way by chance, and their labels."""
    P = rng.dirichlet(np.full(k, 2 / k), n)
    return P, np.argmax(np.log(P + 1e-300) + rng.gumbel(size=(n, k)), axis=1)


@top_label.case(points=2)
def class_counts(rng: Rng) -> Calls:
    """Two classes and more, in the default ten bins."""
    top = rng.uniform([0.61, 0.66, 0.81], [0.64, 0.69, 0.89])
    yield np.column_stack([0.3 * (1 - top), top, 0.7 * (1 - top)]), np.array([1, 2, 1])
    for n, k in [(1, 3), (4, 4), (60, 2), (200, 3), (80, 12)]:
        yield class_forecasts(rng, n, k)


@top_label.case(points=2)
def other_binnings(rng: Rng) -> Calls:
    """From one bin to more bins than cases, and confidences close to an edge."""
    top = rng.uniform([0.55, 0.85], [0.6, 0.9])
    yield call(np.column_stack([top, 1 - top]), np.array([0, 1]), n_bins=1)
    for n_bins in (2, 3, 5, 15, 100):
        yield call(*class_forecasts(rng, 60, 4), n_bins=n_bins)
    top = 0.75 + rng.uniform(2e-9, 8e-9, 2) * [1, -1]
    yield call(np.column_stack([top, 1 - top]), np.array([0, 1]), n_bins=4)


@top_label.corner(points=1.5)
def ties_and_certainty(rng: Rng) -> Calls:
    """Tied and nearly tied classes, classes that never occur, and a confidence of almost 1."""
    a, b = rng.uniform(0.41, 0.49), rng.uniform(0.91, 0.97)
    P = np.array([[a, a, 1 - 2 * a], [1 - 2 * a, a, a], [a, 1 - 2 * a, a]])
    yield P, np.array([0, 1, 0])
    yield P, np.array([1, 1, 1])
    yield P[:1] + [-1e-13, 1e-13, 0], np.array([1])
    yield np.array([[1 - 1e-12, 1e-12], [1 - b, b], [1e-12, 1 - 1e-12]]), np.array([1, 1, 1])


@top_label.stated(
    points=0.5,
    values={"07.mean_confidence": lambda result: result[1], "07.accuracy": lambda r: r[2]},
)
def tumour_confidence() -> tuple[Array, Array, int]:
    """The confidence and accuracy of the tumour classifier, as in the course reading."""
    p, y = tumour_predictions()
    return np.column_stack([1 - p, p]), y, 5


def summary(confidence: Array, correct: Array, bins: Array) -> Any:
    return weighted_gap(confidence, correct, bins), confidence.mean(), correct.mean()


@top_label.mistake
def true_class_confidence(P: Array, labels: Array, n_bins: int = 10) -> Any:
    """You use the probability of the true class. The confidence is the largest probability, so it
    does not depend on the label.
    """
    confidence = P[np.arange(len(P)), labels]
    return summary(confidence, P.argmax(axis=1) == labels, bin_of(confidence, n_bins))


@top_label.mistake
def overall_gap(P: Array, labels: Array, n_bins: int = 10) -> Any:
    """Your ECE is the gap between the two overall means, in which the bins' errors cancel."""
    return summary(P.max(axis=1), P.argmax(axis=1) == labels, np.zeros(len(P), int))


@top_label.mistake
def every_tie_wins(P: Array, labels: Array, n_bins: int = 10) -> Any:
    """You count a row as right when its label is one of several tied classes. A row predicts only
    one class.
    """
    confidence = P.max(axis=1)
    correct = P[np.arange(len(P)), labels] == confidence
    return summary(confidence, correct, bin_of(confidence, n_bins))


@top_label.mistake
def bins_count_alike(P: Array, labels: Array, n_bins: int = 10) -> Any:
    """Your bins all have the same weight. The weight of a bin is its fraction of the rows."""
    confidence, correct = P.max(axis=1), P.argmax(axis=1) == labels
    _, gaps = shares_and_gaps(confidence, correct, bin_of(confidence, n_bins))
    return np.abs(gaps).mean(), confidence.mean(), correct.mean()


@top_label.mistake
def last_tie_wins(P: Array, labels: Array, n_bins: int = 10) -> Any:
    """When several classes have the largest probability, you predict the last. The docstring asks
    for the first.
    """
    confidence, predicted = P.max(axis=1), np.argsort(P, axis=1, kind="stable")[:, -1]
    return summary(confidence, predicted == labels, bin_of(confidence, n_bins))


@top_label.mistake
def near_ties(P: Array, labels: Array, n_bins: int = 10) -> Any:
    """You treat entries that are close but not equal as tied. Predict the largest, even if the
    difference is tiny.
    """
    confidence = P.max(axis=1)
    predicted = np.isclose(P, confidence[:, None]).argmax(axis=1)
    return summary(confidence, predicted == labels, bin_of(confidence, n_bins))


@top_label.mistake(digits=[3, 6])
def confidence_rounded(P: Array, labels: Array, n_bins: int = 10, digits: int = 6) -> Any:
    """Rounding, or a tiny shift, moves a confidence near an edge into the next bin."""
    confidence = P.max(axis=1)
    return summary(confidence, P.argmax(axis=1) == labels, bin_of(confidence.round(digits), n_bins))


@top_label.mistake
def row_by_row(P: Array, labels: Array, n_bins: int = 10) -> Any:
    """You take the absolute error of each row. Average the confidence and the outcome within each
    bin first.
    """
    return summary(P.max(axis=1), P.argmax(axis=1) == labels, np.arange(len(P)))


@top_label.mistake
def bins_from_chance(P: Array, labels: Array, n_bins: int = 10) -> Any:
    """Your bins extend from $1/K$ to 1. They should divide the whole interval from 0 to 1, for
    every $K$.
    """
    confidence, low = P.max(axis=1), 1 / P.shape[1]
    bins = bin_of((confidence - low) / (1 - low), n_bins)
    return summary(confidence, P.argmax(axis=1) == labels, bins)


@top_label.mistake
def averaged_over_classes(P: Array, labels: Array, n_bins: int = 10) -> Any:
    """You compute an ECE for each class and average them. The top-label ECE uses only the predicted
    class of each row.
    """
    errors = [weighted_gap(p, labels == k, bin_of(p, n_bins)) for k, p in enumerate(P.T)]
    return np.mean(errors), *solutions.top_label_ece(P, labels, n_bins)[1:]


@top_label.mistake
def equal_counts(P: Array, labels: Array, n_bins: int = 10) -> Any:
    """Your bins contain equal numbers of rows. They should have equal widths."""
    confidence, correct = P.max(axis=1), P.argmax(axis=1) == labels
    parts = np.array_split((correct - confidence)[np.argsort(confidence)], n_bins)
    return sum(abs(part.sum()) for part in parts) / len(P), confidence.mean(), correct.mean()


@top_label.probe
def confidence_ignores_labels(rng: Rng) -> Script:
    """Your mean confidence changes when the labels change. The confidence of a row is its largest
    probability, whatever the true class is.
    """
    P, labels = class_forecasts(rng, 20, 3)
    first, second = (yield construct(P, labels)), (yield construct(P, (labels + 1) % 3))
    return np.isclose(first[1], second[1])


@top_label.probe
def class_numbers_do_not_matter(rng: Rng) -> Script:
    """Your ECE changes when the classes are renumbered. No class is special: the outcome of a row
    is 1 if its predicted class equals its label, and 0 otherwise.
    """
    P, labels = class_forecasts(rng, 20, 3)
    renumbered = yield construct(np.roll(P, 1, axis=1), (labels + 1) % 3)
    return np.isclose(renumbered[0], (yield construct(P, labels))[0])


@top_label.probe
def one_bin(rng: Rng) -> Script:
    """With one bin, your ECE is not the absolute difference between your mean confidence and your
    accuracy. Each bin compares these two means, using only the predicted class of each row.
    """
    error, confidence, accuracy = yield construct(*class_forecasts(rng, 20, 3), 1)
    return np.isclose(error, abs(confidence - accuracy))


@top_label.probe
def bins_weighted_by_size(rng: Rng) -> Script:
    """Your ECE for two bins is not the mean of your ECEs for each bin alone, weighted by their
    numbers of rows. The bins have fixed edges, and each adds its absolute gap times its fraction of
    the rows.
    """
    top = np.r_[rng.uniform(0.41, 0.45, 2), rng.uniform(0.8, 0.9, 6)]
    P, labels = np.c_[top, 0.6 * (1 - top), 0.4 * (1 - top)], np.arange(8) % 2
    low, high = (yield construct(P[:2], labels[:2], 2)), (yield construct(P[2:], labels[2:], 2))
    return np.isclose((yield construct(P, labels, 2))[0], (2 * low[0] + 6 * high[0]) / 8)


@top_label.probe
def bins_the_largest_probability(rng: Rng) -> Script:
    """Your results are not those of the top label. Each row has one confidence, its largest
    probability, and is right if that class is its label. The bins divide the range from 0 to 1 into
    parts of equal width.
    """
    return (yield from agrees(solutions.top_label_ece, *class_forecasts(rng, 30, 3), 5))


@top_label.also_right
def top_label_by_loop(P: Array, labels: Array, n_bins: int = 10) -> Any:
    gaps, confidence, right = [0.0] * n_bins, 0.0, 0
    for row, label in zip(P.tolist(), labels.tolist(), strict=True):
        top = max(row)
        correct = row.index(top) == label
        gaps[min(int(top * n_bins), n_bins - 1)] += correct - top
        confidence, right = confidence + top, right + correct
    return sum(map(abs, gaps)) / len(P), confidence / len(P), right / len(P)


@top_label.also_right
def top_label_by_masks(P: Array, labels: Array, n_bins: int = 10) -> Any:
    confidence, correct, total = P.max(axis=1), P.argmax(axis=1) == labels, 0.0
    for i in range(n_bins):
        inside = (confidence > i / n_bins) & (confidence <= (i + 1) / n_bins)
        if inside.any():
            total += inside.mean() * abs(correct[inside].mean() - confidence[inside].mean())
    return total, confidence.mean(), correct.mean()
