import math
from typing import Any

import numpy as np

from grader_tests.generalisation._answer_parts import blocks
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import generalisation as solutions

plain = Exercise(solutions.plain_folds, banned=["sklearn", "statsmodels", "seaborn"])
plain.example("no shuffle", "plain_folds(np.arange(7), 3)")
plain.example("a shuffle", "plain_folds(np.array([3, 0, 4, 2, 1]), 2)")


@plain.case(points=2)
def equal_folds(rng: Rng) -> Calls:
    """A number of folds that divides the number of rows."""
    for n, k in [(4, 2), (6, 3), (6, 2), (60, 5)]:
        yield rng.permutation(n), k


@plain.case(points=3)
def unequal_folds(rng: Rng) -> Calls:
    """A number of rows that the number of folds does not divide."""
    for n, k in [(3, 2), (5, 3), (7, 3), (6, 4), (11, 4), (103, 10), (1000, 7)]:
        yield rng.permutation(n), k


@plain.corner(points=1.5)
def tiny_folds(rng: Rng) -> Calls:
    """As many folds as rows, or nearly."""
    for n, k in [(2, 2), (4, 4), (5, 4), (300, 300)]:
        yield rng.permutation(n), k


@plain.stated(
    points=0.5,
    values={
        "08.fold_share_5": lambda five, ten: 100 * np.mean(five != 0),
        "08.fold_share_10": lambda five, ten: 100 * np.mean(ten != 0),
        "08.fold_overlap": lambda five, ten: np.mean(five[five != 0] != 1),
    },
)
def five_and_ten() -> Calls:
    """The fractions of the data in the training sets of 5 and 10 folds, as in the
    course reading.
    """
    for k in (5, 10):
        yield np.random.default_rng(0).permutation(20), k


@plain.mistake
def shuffle_inverted(order: Array, k: int) -> Array:
    """You read `order[i]` as the position of row `i`. It is the row found at position `i`."""
    return blocks(len(order), k)[order]


@plain.mistake
def shuffle_ignored(order: Array, k: int) -> Array:
    """You give the fold of each position in `order`. The result is indexed by row number."""
    return blocks(len(order), k)


@plain.mistake
def remainder_in_last(order: Array, k: int) -> Array:
    """You put all the remaining rows in the last fold. Give one of them to each of the
    first folds.
    """
    return np.minimum(np.argsort(order) // (len(order) // k), k - 1)


@plain.mistake
def size_rounded_up(order: Array, k: int) -> Array:
    """You round the size of every block up, so the last folds are too small or empty."""
    return np.argsort(order) // math.ceil(len(order) / k)


@plain.mistake
def dealt_in_turn(order: Array, k: int) -> Array:
    """You give the rows to the folds one at a time. Here each fold is one consecutive block of
    `order`.
    """
    return np.argsort(order) % k


@plain.mistake
def larger_blocks_scattered(order: Array, k: int) -> Array:
    """Your blocks have the right sizes, but the larger ones do not all come first."""
    return np.argsort(order) * k // len(order)


@plain.mistake
def row_number_modulo(order: Array, k: int) -> Any:
    """You compute the fold from the entries of `order` as numbers. The fold of a row depends on its
    position in `order`.
    """
    return order % k


@plain.mistake
def larger_blocks_last(order: Array, k: int) -> Any:
    """Your larger blocks come last. The docstring puts them first."""
    return (k - 1 - blocks(len(order), k)[::-1])[np.argsort(order)]


@plain.probe
def sizes_are_even(rng: Rng) -> Script:
    """Your fold sizes differ by more than one, or you do not have $k$ folds. Give one of the
    remaining rows to each of the first folds.
    """
    folds = yield construct(rng.permutation(14), 4)
    return sorted(np.unique(folds, return_counts=True)[1]) == [3, 3, 4, 4]


@plain.probe
def blocks_are_consecutive(rng: Rng) -> Script:
    """When your result is read in the sequence `order`, the fold numbers do not form increasing
    blocks. The entries of `order` are row numbers, and entry `i` of the result belongs to row `i`.
    """
    order = rng.permutation(12)
    return np.diff((yield construct(order, 3))[order]).min() >= 0


@plain.also_right
def by_inverse_shuffle(order: Array, k: int) -> Array:
    return np.sort(np.arange(len(order)) % k)[np.argsort(order)]


@plain.also_right
def folds_by_loop(order: Array, k: int) -> Any:
    folds, start = [0] * len(order), 0
    for fold in range(k):
        size = len(order) // k + (fold < len(order) % k)
        for row in order[start : start + size]:
            folds[row] = fold
        start += size
    return folds
