from typing import Any

import numpy as np

from grader_tests._agreement import close
from grader_tests._inputs import SCALES, whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import least_squares as solutions

design = Exercise(solutions.design_matrix, rtol=1e-12, atol=0, banned=["statsmodels"])
design.example("two features", "design_matrix(np.array([[2.0, 3.5], [4.0, -5.0], [6.0, 7.0]]))")
design.example("one feature, as a 1-D array", "design_matrix(np.array([10, 20]))")


@design.case(points=3.5)
def feature_tables(rng: Rng) -> Calls:
    """Tall, square and wide tables, of floats and of integers."""
    for shape in [(3, 2), (2, 2), (2, 5), (1, 3), (4, 1), (1, 1), (60, 7)]:
        yield rng.normal(size=shape)
        yield whole_numbers(rng, *shape, high=10_000)
    yield rng.normal(size=(2, 13)) * SCALES


@design.corner(points=0.9)
def flat_inputs(rng: Rng) -> Calls:
    """A single feature as a 1-D array."""
    for n in (3, 1, 2, 40):
        yield rng.normal(size=n)
        yield whole_numbers(rng, n)


@design.corner(points=0.6)
def constant_or_no_features(rng: Rng) -> Calls:
    """Features that are already constant, and no features at all."""
    yield np.c_[rng.normal(size=3), np.ones(3)]
    yield np.c_[np.ones(3), rng.normal(size=3), np.zeros(3)]
    yield np.ones(2)
    yield np.empty((int(rng.integers(2, 6)), 0))


@design.mistake
def ones_first(inputs: Array) -> Array:
    """Your ones come first. In this course the intercept is the last weight."""
    return np.column_stack([np.ones(len(inputs)), inputs])


@design.mistake
def flat_as_a_row(inputs: Array) -> Array:
    """You treat a 1-D array as one example. It contains one feature of $N$ examples."""
    table = np.atleast_2d(inputs)
    return np.column_stack([table, np.ones(len(table))])


@design.mistake
def tables_only(inputs: Array) -> Array:
    """A 1-D array has no second axis, so you cannot join a column to it. Reshape it into a column
    first."""
    return np.hstack([inputs, np.ones((len(inputs), 1))])


@design.mistake(any_constant=[False, True])
def ones_only_if_missing(inputs: Array, any_constant: bool = False) -> Any:
    """You add no column of ones when a feature is already constant. The docstring asks you to add
    it always."""
    table = np.column_stack([inputs])
    if np.any(np.all(table == (table[0] if any_constant else 1), axis=0)):
        return table
    return np.column_stack([table, np.ones(len(table))])


@design.mistake
def zeros_added(inputs: Array) -> Any:
    """Your last column is all zeros. The intercept is multiplied by this column, so it would have
    no effect."""
    return np.column_stack([inputs, np.zeros(len(inputs))])


@design.probe
def features_unchanged(rng: Rng) -> Script:
    """The first columns of your result are not the given features. Keep the features as they are,
    and add the column of ones after them."""
    inputs = rng.normal(3, 2, (4, 2))
    return close((yield construct(inputs))[:, :-1], inputs)


@design.also_right
def design_by_loop(inputs: Array) -> Any:
    return [[*np.atleast_1d(row), 1] for row in inputs]


@design.also_right
def by_filling(inputs: Array) -> Array:
    table = inputs[:, None] if inputs.ndim == 1 else inputs
    X = np.ones((len(table), table.shape[1] + 1), dtype=inputs.dtype)
    X[:, :-1] = table
    return X
