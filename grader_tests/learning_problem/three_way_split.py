import math
from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng, call
from solutions import learning_problem as solutions

split = Exercise(
    solutions.three_way_split, banned=["sklearn", "statsmodels", "seaborn"], indices=True
)
split.example("the default shares", "three_way_split(np.array([4, 0, 6, 2, 5, 1, 3]))")
split.example("no test set", "three_way_split(np.array([3, 0, 2, 1]), 0.25, 0.0)")


def share_giving(rng: Rng, count: int, n: int) -> float:
    """A share that rounds down to `count` rows, and to one more if rounded to the nearest."""
    return (count + rng.uniform(0.55, 0.95)) / n


@split.case(points=2.5)
def default_shares(rng: Rng) -> Calls:
    """The default shares, on few rows and on many."""
    for n in (6, 8, 9, 10, 13, 1001):
        yield rng.permutation(n)
    yield rng.choice(10_000, 17, replace=False)


@split.case(points=4)
def unequal_shares(rng: Rng) -> Calls:
    """Unequal shares, which give whole numbers of rows or need rounding down."""
    for n, validation, test in [(6, 1, 2), (9, 3, 1), (50, 31, 16), (300, 3, 200)]:
        yield rng.permutation(n), share_giving(rng, validation, n), share_giving(rng, test, n)
    yield call(rng.permutation(8), validation_share=0.125, test_share=0.5)
    yield call(rng.permutation(12), test_share=0.25)
    yield rng.permutation(20), 2.9999 / 20, 5.0001 / 20
    yield rng.permutation(20), 5.0001 / 20, 2.9999 / 20


@split.corner(points=2.5)
def empty_sets(rng: Rng) -> Calls:
    """Shares of zero, and sets too small to get a row."""
    for shares in [(0.25, 0.0), (0.0, 0.5), (0.0, 0.0), (0.3, 0.1), (0.1, 0.3)]:
        yield rng.permutation(4), *shares
    yield rng.permutation(3)
    yield rng.permutation(6), 0.0, 0.0
    yield rng.integers(0, 9, 1)


def cut(order: Array, n_validation: int, n_test: int) -> Any:
    return np.split(order, [len(order) - n_validation - n_test, len(order) - n_test])


@split.mistake
def minus_zero(order: Array, validation_share: float = 0.2, test_share: float = 0.2) -> Any:
    """You count from the end, which fails for an empty set. What is `order[-0:]`?"""
    v, t = int(validation_share * len(order)), int(test_share * len(order))
    return order[: -v - t], order[-v - t : -t], order[-t:]


@split.mistake
def rounded(order: Array, validation_share: float = 0.2, test_share: float = 0.2) -> Any:
    """You round the sizes to the nearest whole number. See which way the contract rounds."""
    return cut(order, round(validation_share * len(order)), round(test_share * len(order)))


@split.mistake
def share_of_rest(order: Array, validation_share: float = 0.2, test_share: float = 0.2) -> Any:
    """Your validation set is a share of what the test set leaves. Both are shares of all rows."""
    t = int(test_share * len(order))
    return cut(order, int(validation_share * (len(order) - t)), t)


@split.mistake
def test_gets_rest(order: Array, validation_share: float = 0.2, test_share: float = 0.2) -> Any:
    """The rows left over by rounding end up in your test set. Which set should get them?"""
    n_train = int((1 - validation_share - test_share) * len(order))
    return np.split(order, [n_train, n_train + int(validation_share * len(order))])


@split.mistake
def positions(order: Array, validation_share: float = 0.2, test_share: float = 0.2) -> Any:
    """You return positions 0, 1, 2, ... and so lose the shuffle. The row numbers are in `order`."""
    n = len(order)
    return cut(np.arange(n), int(validation_share * n), int(test_share * n))


@split.mistake
def rounded_together(order: Array, validation_share: float = 0.2, test_share: float = 0.2) -> Any:
    """You round the two held-out shares as one. Each size is rounded down by itself."""
    v = int(validation_share * len(order))
    return cut(order, v, int((validation_share + test_share) * len(order)) - v)


@split.mistake
def zero_as_missing(order: Array, validation_share: float = 0.2, test_share: float = 0.2) -> Any:
    """A share of 0 gets the default instead. Python counts 0 as false, but it is a real share."""
    n = len(order)
    return cut(order, int((validation_share or 0.2) * n), int((test_share or 0.2) * n))


@split.also_right
def split_by_loop(order: Array, validation_share: float = 0.2, test_share: float = 0.2) -> Any:
    train = list(order)
    test = [train.pop() for _ in range(math.floor(test_share * len(order)))]
    validation = [train.pop() for _ in range(math.floor(validation_share * len(order)))]
    return train, validation[::-1], test[::-1]


@split.also_right
def split_by_masks(order: Array, validation_share: float = 0.2, test_share: float = 0.2) -> Any:
    v, t = np.floor(len(order) * np.array([validation_share, test_share])).astype(int)
    part = np.repeat([0, 1, 2], [len(order) - v - t, v, t])
    return [order[part == k] for k in range(3)]
