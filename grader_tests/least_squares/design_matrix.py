from typing import Any

import numpy as np

from grader_tests._inputs import SCALES, whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import least_squares as solutions

design = Exercise(solutions.design_matrix, rtol=1e-12, atol=0, banned=["statsmodels"])
design.example("two features", "design_matrix(np.array([[2.0, 3.5], [4.0, -5.0], [6.0, 7.0]]))")
design.example("one feature, given flat", "design_matrix(np.array([10, 20]))")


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
    """You read a 1-D array as one example. It holds one feature of $N$ examples."""
    table = np.atleast_2d(inputs)
    return np.column_stack([table, np.ones(len(table))])


@design.mistake
def tables_only(inputs: Array) -> Array:
    """A 1-D array has no column axis to join along. Give it one first."""
    return np.hstack([inputs, np.ones((len(inputs), 1))])


@design.also_right
def design_by_loop(inputs: Array) -> Any:
    return [[*np.atleast_1d(row), 1] for row in inputs]


@design.also_right
def by_filling(inputs: Array) -> Array:
    table = inputs[:, None] if inputs.ndim == 1 else inputs
    X = np.ones((len(table), table.shape[1] + 1), dtype=inputs.dtype)
    X[:, :-1] = table
    return X
