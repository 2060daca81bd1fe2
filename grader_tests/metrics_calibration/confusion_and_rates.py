from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import metrics_calibration as solutions

confusion = Exercise(solutions.confusion_and_rates, banned=["sklearn", "statsmodels", "seaborn"])
confusion.example(
    "seven decisions",
    "confusion_and_rates(np.array([1, 1, 1, 0, 0, 0, 0]), np.array([1, 0, 0, 1, 0, 0, 0]))",
)
confusion.example(
    "nothing flagged", "confusion_and_rates(np.array([True, False]), np.array([False, False]))"
)
confusion.equivalent(
    "np.array([[tn, fp], [fn, tp]]) -> [[tn, fp], [fn, tp]]", "Nested lists count as an array."
)


def decisions(rng: Rng, counts: Any, truths: type = int, flags: type = int) -> tuple[Array, Array]:
    """Shuffled truths and decisions with these counts of TN, FP, FN and TP."""
    cells = rng.permutation(np.repeat(np.arange(4), counts))
    return (cells // 2).astype(truths), (cells % 2).astype(flags)


@confusion.case(points=5.1)
def all_four_outcomes(rng: Rng) -> Calls:
    """Decisions with all four outcomes, as ints."""
    yield decisions(rng, rng.permutation(4) + 1)
    yield decisions(rng, rng.integers([300, 20, 1, 40], [400, 40, 20, 60]))


@confusion.corner(points=1.1)
def bool_decisions(rng: Rng) -> Calls:
    """Bools, alone or together with ints."""
    for types in [(bool, bool), (int, bool), (bool, int)]:
        yield decisions(rng, rng.permutation(4) + 1, *types)


@confusion.corner(points=1.3)
def missing_outcomes(rng: Rng) -> Calls:
    """Outcomes that never occur, including inputs with a single case."""
    for pattern in range(1, 16):
        yield decisions(rng, ((pattern >> np.arange(4)) & 1) * rng.integers(1, 4, 4))
    for counts in np.eye(4, dtype=int):
        yield decisions(rng, counts, bool, bool)


@confusion.stated(
    points=0.5,
    values={
        "07.all_negative_accuracy": lambda result: 100 * result[1]["accuracy"],
        "07.all_negative_recall": lambda result: result[1]["recall"],
    },
)
def never_flagging() -> tuple[Array, Array]:
    """The rates of a detector that never flags when 1% of cases are positive, as in the course
    reading.
    """
    return np.arange(1000) < 10, np.zeros(1000, bool)


def outcome_counts(y: Array, flagged: Array) -> list[int]:
    return [int(np.sum((y == truth) & (flagged == flag))) for truth in (0, 1) for flag in (0, 1)]


def tabulate(tn: int, fp: int, fn: int, tp: int, undefined: float = np.nan) -> Any:
    ratios = {
        "accuracy": (tp + tn, tp + tn + fp + fn),
        "precision": (tp, tp + fp),
        "recall": (tp, tp + fn),
        "fpr": (fp, fp + tn),
        "f1": (2 * tp, 2 * tp + fp + fn),
    }
    rates = {name: top / bottom if bottom else undefined for name, (top, bottom) in ratios.items()}
    return np.array([[tn, fp], [fn, tp]]), rates


@confusion.mistake
def errors_swapped(y: Array, flagged: Array) -> Any:
    """You have exchanged false positives and false negatives. Which of them is a false alarm?"""
    return tabulate(*outcome_counts(flagged, y))


@confusion.mistake
def positives_first(y: Array, flagged: Array) -> Any:
    """Your rates are right, but the matrix starts with TP. Check the layout in the docstring."""
    matrix, rates = tabulate(*outcome_counts(y, flagged))
    return matrix[::-1, ::-1], rates


@confusion.mistake(undefined=[0.0, 1.0])
def invented_rate(y: Array, flagged: Array, undefined: float = 0.0) -> Any:
    """You return a number for $0/0$. A rate is undefined when its group has no cases."""
    tn, fp, fn, tp = outcome_counts(y, flagged)
    return tabulate(tn, fp, fn, tp, undefined)


@confusion.mistake
def f1_from_rates(y: Array, flagged: Array) -> Any:
    """With errors but no true positive your F1 is NaN. Compute it from the counts."""
    matrix, rates = tabulate(*outcome_counts(y, flagged))
    precision, recall = np.float64(rates["precision"]), rates["recall"]
    return matrix, {**rates, "f1": 2 * precision * recall / (precision + recall)}


@confusion.mistake
def fpr_among_alarms(y: Array, flagged: Array) -> Any:
    """Your false-positive rate is a fraction of the flagged cases. Of which cases should it be a
    fraction?
    """
    matrix, rates = tabulate(*outcome_counts(y, flagged))
    return matrix, {**rates, "fpr": 1 - rates["precision"]}


@confusion.mistake
def fpr_among_all(y: Array, flagged: Array) -> Any:
    """Your false-positive rate is a fraction of all cases. It should be measured within
    one class.
    """
    matrix, rates = tabulate(*outcome_counts(y, flagged))
    return matrix, {**rates, "fpr": matrix[0, 1] / len(y)}


@confusion.mistake
def precision_and_recall_exchanged(y: Array, flagged: Array) -> Any:
    """You have exchanged precision and recall. Precision is a fraction of the flagged cases, and
    recall is a fraction of the positives.
    """
    matrix, rates = tabulate(*outcome_counts(y, flagged))
    return matrix, {**rates, "precision": rates["recall"], "recall": rates["precision"]}


@confusion.mistake
def arithmetic_mean_as_f1(y: Array, flagged: Array) -> Any:
    """Your F1 is the ordinary mean of precision and recall. F1 is their harmonic mean, which the
    docstring gives in terms of the counts.
    """
    matrix, rates = tabulate(*outcome_counts(y, flagged))
    return matrix, {**rates, "f1": (rates["precision"] + rates["recall"]) / 2}


@confusion.mistake
def specificity_as_fpr(y: Array, flagged: Array) -> Any:
    """Your false-positive rate is the fraction of negatives that are passed. It should be the
    fraction of negatives that are flagged.
    """
    matrix, rates = tabulate(*outcome_counts(y, flagged))
    return matrix, {**rates, "fpr": 1 - rates["fpr"]}


@confusion.probe
def fpr_among_negatives(rng: Rng) -> Script:
    """Your false-positive rate changes when positives are added. It is a fraction of the negatives
    only.
    """
    _, few = yield construct(*decisions(rng, [5, 2, 1, 3]))
    _, many = yield construct(*decisions(rng, [5, 2, 4, 7]))
    return np.isclose(few["fpr"], many["fpr"])


@confusion.probe
def recall_among_positives(rng: Rng) -> Script:
    """Your recall changes when negatives are added. It is a fraction of the positives only."""
    _, few = yield construct(*decisions(rng, [5, 2, 1, 3]))
    _, many = yield construct(*decisions(rng, [9, 6, 1, 3]))
    return np.isclose(few["recall"], many["recall"])


@confusion.probe
def precision_among_alarms(rng: Rng) -> Script:
    """Your precision changes when passed cases are added. It is a fraction of the flagged cases
    only.
    """
    _, few = yield construct(*decisions(rng, [5, 2, 1, 3]))
    _, many = yield construct(*decisions(rng, [9, 2, 6, 3]))
    return np.isclose(few["precision"], many["precision"])


@confusion.also_right
def confusion_by_loop(y: Array, flagged: Array) -> Any:
    counts = [[0, 0], [0, 0]]
    for truth, flag in zip(y, flagged, strict=True):
        counts[int(truth)][int(flag)] += 1
    return counts, tabulate(*counts[0], *counts[1])[1]


@confusion.also_right
def by_conditional_means(y: Array, flagged: Array) -> Any:
    y, flagged = y.astype(float), flagged.astype(float)
    return np.array([1 - y, y]) @ np.array([1 - flagged, flagged]).T, {
        "f1": 2 * (y @ flagged) / (y.sum() + flagged.sum()),
        "fpr": flagged[y == 0].mean(),
        "recall": flagged[y == 1].mean(),
        "precision": y[flagged == 1].mean(),
        "accuracy": np.mean(y == flagged),
    }
