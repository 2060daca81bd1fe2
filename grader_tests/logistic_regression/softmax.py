import math
from typing import Any

import numpy as np
from scipy.special import expit, logsumexp

from grader_tests._agreement import agrees
from grader_tests._inputs import whole_numbers
from grader_tests.logistic_regression._inputs import sweep
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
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
    """Logits up to 10,000 in size, and close, equal or very different within a row."""
    yield rng.normal(size=3) + 9000
    yield rng.normal(size=3) - 9000
    yield np.array([1e4, -1e4, 1e4, rng.normal()])
    yield np.r_[0, -rng.uniform(0, 1, 30) - np.arange(30)]


@softmax.corner(points=1.5)
def distant_rows(rng: Rng) -> Calls:
    """Rows with very large logits together with rows with very small logits."""
    yield rng.normal(size=(2, 2)) + [[900], [-900]]
    yield rng.normal(size=(42, 3)) + sweep(rng, 10, 9900, 20)[:, None]


@softmax.mistake
def unshifted(Z: Array) -> Array:
    """The exponentials overflow or underflow. Which change to the logits does not change the
    result?
    """
    return np.exp(Z) / np.exp(Z).sum(axis=-1, keepdims=True)


@softmax.mistake
def one_shift_for_all(Z: Array) -> Array:
    """You subtract one number from the whole matrix, so a row with low logits underflows. Each row
    needs its own shift.
    """
    shifted = np.exp(Z - Z.max())
    return shifted / shifted.sum(axis=-1, keepdims=True)


@softmax.mistake
def down_the_columns(Z: Array) -> Array:
    """Your columns sum to one. The classes are along the last axis."""
    shifted = np.exp(Z - Z.max(axis=0))
    return shifted / shifted.sum(axis=0)


@softmax.mistake
def shifted_in_place(Z: Array) -> Array:
    """An operator such as `-=` changes the caller's array."""
    Z -= Z.max(axis=-1, keepdims=True)
    return np.exp(Z) / np.exp(Z).sum(axis=-1, keepdims=True)


@softmax.mistake
def whole_matrix_normalised(Z: Array) -> Any:
    """Your whole matrix sums to one. Each row is a separate example, so each row must
    sum to one.
    """
    return np.exp(Z - logsumexp(Z))


@softmax.mistake
def sigmoids_normalised(Z: Array) -> Any:
    """You apply the sigmoid to each logit and then normalise. The softmax normalises the
    exponentials of the logits.
    """
    return expit(Z) / expit(Z).sum(axis=-1, keepdims=True)


@softmax.mistake
def shifted_by_the_mean(Z: Array) -> Any:
    """You subtract the mean of each row, so a logit far above the mean still overflows. Which shift
    makes every exponent at most 0?
    """
    powers = np.exp(Z - Z.mean(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


@softmax.probe
def rows_sum_to_one(rng: Rng) -> Script:
    """Your rows do not sum to one. Each row is a distribution over the classes, so divide it by its
    own sum.
    """
    return np.allclose((yield construct(rng.normal(size=(3, 4)))).sum(axis=1), 1)


@softmax.probe
def ratios_are_exponential(rng: Rng) -> Script:
    """Even for small logits, your probabilities are not the softmax. Within a row, each probability
    must be proportional to the exponential of its logit.
    """
    return (yield from agrees(solutions.softmax, rng.normal(size=(2, 3))))


@softmax.probe
def only_differences_matter(rng: Rng) -> Script:
    """Your probabilities change when a large constant is added to all logits of a row. Only the
    differences within a row matter. Use this fact in each row to keep every exponential small, with
    no clipping.
    """
    Z = rng.normal(size=(2, 3))
    return np.allclose((yield construct(Z)), (yield construct(Z + [[900], [-5]])))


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
