from typing import Any

import numpy as np

from grader_tests.generalisation._answer_parts import blocks
from grader_tests.generalisation._inputs import classes
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import generalisation as solutions

stratified = Exercise(solutions.stratified_folds, banned=["sklearn", "statsmodels", "seaborn"])
stratified.example(
    "each fold gets one of the rare class",
    """
    labels = np.array([1, 0, 0, 1, 0, 0, 1, 0, 0])
    np.sort(np.asarray(stratified_folds(labels, 3))[labels == 1])
    """,
)
stratified.example(
    "the two folds have three rows each",
    "np.sort(stratified_folds(np.array([5, 2, 5, 2, 2, 5]), 2))",
)


@stratified.judge
def balanced(got: Array, expected: Array, labels: Array, k: int) -> bool:
    if not np.isin(got, np.arange(k)).all():
        return False
    member = got[:, None] == np.arange(k)
    counts = np.array([member[labels == label].sum(axis=0) for label in np.unique(labels)])
    return bool(np.ptp(counts, axis=1).max() <= 1 and np.ptp(counts.sum(axis=0)) <= 1)


@stratified.case(points=5.6)
def divisible_classes(rng: Rng) -> Calls:
    """Classes that divide evenly among the folds, shuffled, sorted or in a repeating pattern."""
    yield np.array([0, 1, 0, 1]), 2
    yield np.repeat([1, 0], [3, 6]), 3
    for counts, k in [((4, 2), 2), ((90, 10), 5), ((12, 8, 20), 4)]:
        yield classes(rng, counts), k


@stratified.corner(points=1.4)
def leftover_rows(rng: Rng) -> Calls:
    """Classes whose sizes are not multiples of the number of folds."""
    for counts, k in [((3, 3), 2), ((4, 4, 4), 3), ((7, 13), 5), (rng.integers(10, 40, 8), 10)]:
        yield classes(rng, counts), k


@stratified.corner(points=0.5)
def rare_classes(rng: Rng) -> Calls:
    """Classes with fewer rows than folds, a single class, and as many folds as rows."""
    for counts, k in [((1, 1), 2), ((5,), 3), ((1, 2, 9), 4), ((3, 4), 7), ((1,) * 7, 3)]:
        yield classes(rng, counts), k
    yield classes(rng, (2, 40, 3, 2, 4, 1)), 5
    yield classes(rng, (200, 100)), 300


@stratified.corner(points=0.5)
def label_types(rng: Rng) -> Calls:
    """Bool labels, and integers that are negative or have gaps."""
    yield np.array([-1, 1, -1, 1, -1, 1]), 2
    yield classes(rng, (23, 11), [False, True]), 5
    yield classes(rng, (14, 9, 17, 10), [-7, -1, 7, 10_000]), 4


@stratified.mistake
def labels_ignored(labels: Array, k: int) -> Array:
    """You give the rows to the folds in their original order, so one fold can get most
    of a class.
    """
    return np.arange(len(labels)) % k


@stratified.mistake
def each_class_restarts(labels: Array, k: int) -> Array:
    """Every class starts again at fold 0, so the first folds get all the extra rows."""
    folds = np.zeros(len(labels), int)
    for label in np.unique(labels):
        folds[labels == label] = np.arange(np.sum(labels == label)) % k
    return folds


@stratified.mistake
def each_class_in_blocks(labels: Array, k: int) -> Array:
    """Each class is divided evenly, but its extra rows always go to the first folds. So the total
    sizes are unequal.
    """
    folds = np.zeros(len(labels), int)
    for label in np.unique(labels):
        folds[labels == label] = blocks(np.sum(labels == label), k)
    return folds


@stratified.mistake
def sort_inverted(labels: Array, k: int) -> Array:
    """`argsort` gives the row at each sorted position. You use it as the position of each row."""
    return np.argsort(labels, kind="stable") % k


@stratified.mistake
def labels_from_zero(labels: Array, k: int) -> Array:
    """You count classes upwards from 0 and omit the negative ones. Which labels really occur?"""
    folds, dealt = np.zeros(len(labels), int), 0
    for label in range(int(labels.max()) + 1):
        for row in np.flatnonzero(labels == label):
            folds[row], dealt = dealt % k, dealt + 1
    return folds


@stratified.mistake
def stored_like_labels(labels: Array, k: int) -> Array:
    """With bool labels your result is bool too, so it cannot represent more than two folds."""
    return (np.argsort(np.argsort(labels)) % k).astype(labels.dtype)


@stratified.mistake
def stored_in_a_byte(labels: Array, k: int) -> Array:
    """Your fold numbers overflow when there are hundreds of folds. Use an ordinary int array."""
    return (np.argsort(np.argsort(labels)) % k).astype(np.uint8)


@stratified.mistake
def sorted_then_cut(labels: Array, k: int) -> Any:
    """You sort by class and cut the rows into blocks. That puts each class into few folds, but
    every fold needs a part of every class.
    """
    return blocks(len(labels), k)[np.argsort(np.argsort(labels, kind="stable"))]


@stratified.mistake
def blocks_without_labels(labels: Array, k: int) -> Any:
    """You cut the rows into consecutive blocks, and do not use their classes. Each class must be
    divided evenly among the folds.
    """
    return blocks(len(labels), k)


@stratified.mistake
def one_fold_per_class(labels: Array, k: int) -> Any:
    """You put all rows of a class in the same fold. Every fold needs an equal part of
    every class.
    """
    return np.unique(labels, return_inverse=True)[1] % k


@stratified.probe
def classes_are_divided_evenly(rng: Rng) -> Script:
    """One of your folds has at least two more rows of some class than another fold. Divide the rows
    of each class separately, one row to each fold in sequence.
    """
    labels = classes(rng, (11, 6, 7))
    folds = yield construct(labels, 4)
    counts = [[np.sum(folds[labels == c] == fold) for fold in range(4)] for c in range(3)]
    return np.ptp(counts, axis=1).max() <= 1


@stratified.probe
def totals_are_even(rng: Rng) -> Script:
    """Each class is divided evenly, but your total fold sizes differ by more than one. The extra
    rows of different classes must go to different folds, so continue from the fold where the
    previous class ended.
    """
    sizes = []
    for counts in [(5, 5, 5), (11, 6, 7), (6, 6, 9, 3)]:
        folds = yield construct(classes(rng, counts), 4)
        sizes.append([np.sum(folds == fold) for fold in range(4)])
    return np.ptp(sizes, axis=1).max() <= 1


@stratified.also_right
def emptiest_fold_first(labels: Array, k: int) -> Any:
    folds, totals = [0] * len(labels), [0] * k
    for label in set(labels.tolist()):
        counts = [0] * k
        for row in np.flatnonzero(labels == label):
            fold = min(zip(counts, totals, range(k), strict=True))[2]
            folds[row] = fold
            counts[fold] += 1
            totals[fold] += 1
    return folds


@stratified.also_right
def shuffled_within_classes(labels: Array, k: int) -> Array:
    order = np.lexsort([np.random.default_rng(0).random(len(labels)), labels])
    return k - 1 - np.argsort(order) % k
