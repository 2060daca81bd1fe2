import math

import numpy as np
from scipy.special import logsumexp

from grader_tests._inputs import whole_numbers
from grader_tests.logistic_regression._inputs import sweep
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import logistic_regression as solutions

softmax = Exercise(
    solutions.softmax,
    atol=1e-12,
    banned=["scipy.special.softmax", "scipy.special.log_softmax", "statsmodels"],
)
softmax.example("one row", "softmax(np.array([1.0, 2.0, 3.0]))")
softmax.example("rows far apart", "softmax(np.array([[1000, 1001], [-1000, -1002]]))")


@softmax.case(points=2.5)
def softmax_shapes(rng: Rng) -> Calls:
    """Single rows and matrices, of floats and of integers."""
    for shape in [(3,), (2, 3), (3, 3), (1,), (1, 4), (4, 1), (20, 9)]:
        yield rng.normal(0, 2, shape)
        yield whole_numbers(rng, *shape, high=3)


@softmax.case(points=3)
def wide_rows(rng: Rng) -> Calls:
    """Logits up to 10,000 in size, close together, tied or far apart within a row."""
    yield rng.normal(size=3) + 9000
    yield rng.normal(size=3) - 9000
    yield np.array([1e4, -1e4, 1e4, rng.normal()])
    yield np.r_[0, -rng.uniform(0, 1, 30) - np.arange(30)]


@softmax.corner(points=1.5)
def distant_rows(rng: Rng) -> Calls:
    """Rows whose logits lie at very different levels."""
    yield rng.normal(size=(2, 2)) + [[900], [-900]]
    yield rng.normal(size=(42, 3)) + sweep(rng, 10, 9900, 20)[:, None]


@softmax.mistake
def unshifted(Z: Array) -> Array:
    """The exponentials overflow or vanish. Which change to the logits leaves the result alone?"""
    return np.exp(Z) / np.exp(Z).sum(axis=-1, keepdims=True)


@softmax.mistake
def one_shift_for_all(Z: Array) -> Array:
    """One shift for the whole matrix makes a low row vanish. Each row needs its own."""
    shifted = np.exp(Z - Z.max())
    return shifted / shifted.sum(axis=-1, keepdims=True)


@softmax.mistake
def down_the_columns(Z: Array) -> Array:
    """Your columns sum to one. The classes run along the last axis."""
    shifted = np.exp(Z - Z.max(axis=0))
    return shifted / shifted.sum(axis=0)


@softmax.mistake
def shifted_in_place(Z: Array) -> Array:
    """An operator such as `-=` writes into the caller's array."""
    Z -= Z.max(axis=-1, keepdims=True)
    return np.exp(Z) / np.exp(Z).sum(axis=-1, keepdims=True)


@softmax.also_right
def by_logsumexp(Z: Array) -> Array:
    return np.exp(Z - logsumexp(Z, axis=-1, keepdims=True))


@softmax.also_right
def softmax_by_loop(Z: Array) -> Array:
    rows = []
    for row in np.atleast_2d(Z):
        terms = [math.exp(score - max(row)) for score in row]
        rows.append([term / sum(terms) for term in terms])
    return np.reshape(rows, Z.shape)
