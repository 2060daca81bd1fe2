import math
from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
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
    """Shares of zero, and shares too small to give one row."""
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
    """You round the sizes to the nearest whole number. The docstring asks you to round down."""
    return cut(order, round(validation_share * len(order)), round(test_share * len(order)))


@split.mistake
def share_of_rest(order: Array, validation_share: float = 0.2, test_share: float = 0.2) -> Any:
    """You apply `validation_share` to the rows that remain after the test set. Both shares are
    fractions of all the rows."""
    t = int(test_share * len(order))
    return cut(order, int(validation_share * (len(order) - t)), t)


@split.mistake
def test_gets_rest(order: Array, validation_share: float = 0.2, test_share: float = 0.2) -> Any:
    """The rows that remain after rounding go into your test set. Which set should get them?"""
    n_train = int((1 - validation_share - test_share) * len(order))
    return np.split(order, [n_train, n_train + int(validation_share * len(order))])


@split.mistake
def positions(order: Array, validation_share: float = 0.2, test_share: float = 0.2) -> Any:
    """You return the positions 0, 1, 2, ..., so the shuffle is lost. The row numbers are in
    `order`."""
    n = len(order)
    return cut(np.arange(n), int(validation_share * n), int(test_share * n))


@split.mistake
def rounded_together(order: Array, validation_share: float = 0.2, test_share: float = 0.2) -> Any:
    """You add the two shares before you round. Round each of the two sizes down separately."""
    v = int(validation_share * len(order))
    return cut(order, v, int((validation_share + test_share) * len(order)) - v)


@split.mistake
def zero_as_missing(order: Array, validation_share: float = 0.2, test_share: float = 0.2) -> Any:
    """You replace a share of 0 with the default. Python treats 0 as false, but 0 is a valid
    share."""
    n = len(order)
    return cut(order, int((validation_share or 0.2) * n), int((test_share or 0.2) * n))


@split.mistake
def rounded_up(order: Array, validation_share: float = 0.2, test_share: float = 0.2) -> Any:
    """You round the sizes up. The docstring asks you to round down."""
    n = len(order)
    return cut(order, math.ceil(validation_share * n), math.ceil(test_share * n))


@split.mistake(test_first=[False, True])
def held_out_first(
    order: Array, validation_share: float = 0.2, test_share: float = 0.2, test_first: bool = False
) -> Any:
    """You take the held-out rows from the start of `order`. The training rows come first, then the
    validation rows, then the test rows."""
    v, t = int(validation_share * len(order)), int(test_share * len(order))
    if test_first:
        return order[v + t :], order[t : v + t], order[:t]
    return order[v + t :], order[:v], order[v : v + t]


@split.probe
def sets_do_not_overlap(rng: Rng) -> Script:
    """Some row is in more than one of your sets. A held-out set can measure a model fairly only if
    none of its rows is used elsewhere."""
    rows = np.concatenate((yield construct(rng.permutation(16), 0.25, 0.125)))
    return len(set(rows.tolist())) == len(rows)


@split.probe
def order_is_kept(rng: Rng) -> Script:
    """When your three sets are joined end to end, the result is not `order`. It is already
    shuffled. The training set is its first part, the validation set is the next part, and the test
    set is the last part.
    """
    order = rng.permutation(40)[:16]
    return np.array_equal(np.concatenate((yield construct(order, 0.25, 0.125))), order)


@split.probe
def sizes_are_shares_of_all_rows(rng: Rng) -> Script:
    """Your validation set or your test set has the wrong number of rows. Each has its own share of
    all $N$ rows, rounded down.
    """
    _, validation, test = yield construct(rng.permutation(23), 0.25, 0.125)
    return len(validation) == 5 and len(test) == 2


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
