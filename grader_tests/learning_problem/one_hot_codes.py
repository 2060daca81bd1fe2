from typing import Any

import numpy as np

from grader_tests._agreement import close
from grader_tests._inputs import uneven_codes
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import learning_problem as solutions

one_hot = Exercise(
    solutions.one_hot_codes, rtol=0, atol=0, banned=["sklearn", "statsmodels", "seaborn"]
)
one_hot.example("three categories", "one_hot_codes(np.array([2, 0, 1, 2]), 3)")
one_hot.example("an unknown code", "one_hot_codes(np.array([1, -1, 0]), 2)")


@one_hot.case(points=5.6)
def all_categories(rng: Rng) -> Calls:
    """Every category occurs, from one category to hundreds."""
    for n, k in [(3, 2), (3, 3), (1, 1), (4, 1), (40, 7), (140, 130)]:
        yield uneven_codes(rng, n, k), k


@one_hot.corner(points=1.2)
def absent_categories(rng: Rng) -> Calls:
    """Categories that do not occur: the first, the last or one between."""
    for codes in ([0, 1, 0], [3, 1, 2], [0, 3, 3], [2]):
        yield rng.permutation(codes), 4
    yield rng.integers(256, 300, 3), 300


@one_hot.corner(points=1.2)
def unknown_codes(rng: Rng) -> Calls:
    """Unknown codes, with and without known codes."""
    yield rng.permutation([-1, 0, 2]), 3
    yield rng.permutation(np.r_[-1, -1, uneven_codes(rng, 20, 5)]), 5
    yield np.array([-1, -1]), 2
    yield np.array([-1, 0]), 1


@one_hot.mistake
def unknown_as_last(codes: Array, n_categories: int) -> Array:
    """An unknown code gets a 1 in the last column. What does an index of -1 mean in NumPy?"""
    return np.eye(n_categories)[codes]


@one_hot.mistake
def unknown_as_first(codes: Array, n_categories: int) -> Array:
    """An unknown code gets a 1 in column 0, which is a real category. It should belong to no
    category."""
    return np.eye(n_categories)[np.maximum(codes, 0)]


@one_hot.mistake
def width_from_sample(codes: Array, n_categories: int) -> Array:
    """Your number of columns depends on which codes occur. A model always needs the same
    columns."""
    return codes[:, None] == np.arange(codes.max() + 1)


@one_hot.mistake
def counted_from_one(codes: Array, n_categories: int) -> Array:
    """Each 1 is one column too far to the left. The categories are numbered from 0."""
    return codes[:, None] == np.arange(1, n_categories + 1)


@one_hot.mistake(lowest=[0, -1])
def columns_for_codes_seen(codes: Array, n_categories: int, lowest: int = 0) -> Any:
    """You make a column only for each code that occurs. There must be one column for each of the
    `n_categories` categories, and no other."""
    return codes[:, None] == np.unique(codes[codes >= lowest])


@one_hot.mistake
def column_for_unknown(codes: Array, n_categories: int) -> Any:
    """You add a column for the unknown codes. An unknown code is not a category: its row is all
    zeros."""
    return np.eye(n_categories + 1)[codes]


@one_hot.mistake
def unknown_as_all_equal(codes: Array, n_categories: int) -> Any:
    """You divide an unknown code equally among the categories. It belongs to no category, so its
    row is all zeros."""
    return np.vstack([np.eye(n_categories), np.full(n_categories, 1 / n_categories)])[codes]


@one_hot.probe
def unknown_gives_zeros(rng: Rng) -> Script:
    """Your row for the code -1 is not all zeros. An unknown code belongs to no category."""
    rows = yield construct(np.array([0, -1, 2, 1]), 3)
    return close(rows[1], 0)


@one_hot.also_right
def one_hot_by_loop(codes: Array, n_categories: int) -> Any:
    return [[int(code == k) for k in range(n_categories)] for code in codes]


@one_hot.also_right
def with_a_spare_row(codes: Array, n_categories: int) -> Array:
    return np.eye(n_categories + 1, n_categories, dtype=bool)[codes]
