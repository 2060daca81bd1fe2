from typing import Any

import numpy as np

from grader_tests._agreement import close
from grader_tests._inputs import uneven_codes, whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import learning_problem as solutions

lookup = Exercise(solutions.embedding_lookup, rtol=1e-12, atol=0)
lookup.example(
    "three codes",
    """
    table = np.array([[0.1, 1.0], [0.2, 2.0], [0.3, 3.0]])
    embedding_lookup(table, np.array([2, 0, 2]))
    """,
)
lookup.example("a sequence with an unknown code", "embedding_lookup(table, np.array([[1, -1]]))")


@lookup.case(points=5.6)
def single_codes(rng: Rng) -> Calls:
    """One code for each example, with repeats, in tables of floats and of integers."""
    for n, k, m in [(3, 2, 2), (4, 3, 3), (1, 1, 1), (5, 4, 1), (2, 1, 3), (60, 9, 5)]:
        yield rng.normal(size=(k, m)), uneven_codes(rng, n, k)
    yield whole_numbers(rng, 4, 2, high=9), rng.integers(0, 4, 1)
    yield rng.normal(size=(300, 2)) * [1e-9, 1e9], rng.integers(0, 300, 20)


@lookup.corner(points=1.2)
def sequences(rng: Rng) -> Calls:
    """A sequence of codes for each example."""
    for n, t, m in [(2, 2, 2), (2, 3, 2), (1, 4, 3), (4, 1, 1), (6, 5, 4)]:
        yield rng.normal(size=(3, m)), uneven_codes(rng, n * t, 3).reshape(n, t)


@lookup.corner(points=1.2)
def unknown_rows(rng: Rng) -> Calls:
    """Unknown codes, together with the first and the last category."""
    yield rng.normal(size=(2, 2)), rng.permutation([-1, 0, 1])
    yield rng.normal(size=(3, 2)), rng.permutation([-1, -1, 0, 1, 2, 2]).reshape(2, 3)
    yield whole_numbers(rng, 3, 3, high=9), rng.permutation([-1, 0, 2])
    yield rng.normal(size=(1, 2)), np.array([-1])


@lookup.mistake
def last_row_for_unknown(table: Array, codes: Array) -> Array:
    """An unknown code gets the last category's row. What does an index of -1 mean in NumPy?"""
    return table[codes]


@lookup.mistake
def last_row_erased(table: Array, codes: Array) -> Array:
    """You set the last row of the table to zero, but that row belongs to a real category."""
    return np.vstack([table[:-1], 0 * table[-1]])[codes]


@lookup.mistake
def zero_is_unknown(table: Array, codes: Array) -> Array:
    """You return zeros for category 0. Check the comparison that finds the unknown codes."""
    return table[codes] * (codes > 0)[..., None]


@lookup.mistake
def sequences_flattened(table: Array, codes: Array) -> Array:
    """You join all the sequences into one. The result must keep the axes of `codes`, and have one
    more axis at the end."""
    return (codes.reshape(-1, 1) == np.arange(len(table))) @ table


@lookup.mistake
def first_row_for_unknown(table: Array, codes: Array) -> Any:
    """An unknown code gets the row of category 0, which is a real category. Its one-hot row is all
    zeros, so what is its product with the table?"""
    return table[np.maximum(codes, 0)]


@lookup.mistake
def mean_row_for_unknown(table: Array, codes: Array) -> Any:
    """An unknown code gets the mean of the table's rows. Its one-hot row is all zeros, so what is
    its product with the table?"""
    return np.vstack([table, table.mean(axis=0)])[codes]


@lookup.mistake(total=[False, True])
def sequences_pooled(table: Array, codes: Array, total: bool = False) -> Any:
    """You combine the rows of a sequence into one row. A lookup keeps a separate row for each
    code."""
    rows = table[codes] * (codes >= 0)[..., None]
    if codes.ndim == 1:
        return rows
    return rows.sum(axis=1) if total else rows.mean(axis=1)


@lookup.probe
def unknown_gives_zeros(rng: Rng) -> Script:
    """Your result for the code -1 is not all zeros. An unknown code belongs to no category, so it
    selects no row of the table."""
    rows = yield construct(rng.uniform(1, 2, (3, 2)), np.array([0, -1, 2]))
    return close(rows[1], 0)


@lookup.also_right
def by_one_hot_product(table: Array, codes: Array) -> Array:
    return (codes[..., None] == np.arange(len(table))) @ table


@lookup.also_right
def lookup_by_loop(table: Array, codes: Array) -> Array:
    rows = [table[code] if code >= 0 else np.zeros(table.shape[1]) for code in codes.flat]
    return np.reshape(rows, (*codes.shape, -1))
