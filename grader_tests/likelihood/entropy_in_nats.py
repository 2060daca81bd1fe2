import math
from typing import Any

import numpy as np
from scipy.special import xlogy

from grader_tests.likelihood._inputs import distribution
from grader_tests.likelihood._rules import ENTROPIES
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import likelihood as solutions

entropy = Exercise(solutions.entropy_in_nats, banned=ENTROPIES)
entropy.example("one distribution", "entropy_in_nats(np.array([0.5, 0.25, 0.25]))")
entropy.example("two rows, with zeros", "entropy_in_nats(np.array([[0.5, 0, 0.5], [0, 1, 0]]))")


@entropy.case(points=2)
def single_distributions(rng: Rng) -> Calls:
    """One distribution, over a few outcomes or many, some of them very rare."""
    for k in (3, 2, 500):
        yield distribution(rng, k)
    for rare in (1e-4, 1e-7, 1e-10, 1e-13, 1e-300):
        tail = rare * rng.uniform(1, 2, 300)
        yield np.r_[1 - tail.sum(), tail]


@entropy.case(points=1.5)
def rows_of_distributions(rng: Rng) -> Calls:
    """A distribution in each row."""
    for shape in [(2, 3), (3, 3), (1, 4), (4, 1), (20, 6)]:
        yield distribution(rng, *shape)


@entropy.corner(points=1.5)
def impossible_outcomes(rng: Rng) -> Calls:
    """Outcomes with probability 0 or 1, as floats and as integers."""
    yield rng.permutation(np.r_[0, distribution(rng, 2)])
    yield np.array([np.r_[0, distribution(rng, 2)], [0, 1, 0], distribution(rng, 3)])
    yield np.array([0, 1, 0])
    yield np.array([1.0])


@entropy.mistake
def zero_times_infinity(p: Array) -> Any:
    r"""In floats, $0 \times \ln 0$ is NaN. An impossible outcome should add nothing."""
    return -np.sum(p * np.log(p), axis=-1)


@entropy.mistake
def in_bits(p: Array) -> Any:
    """Your entropy is in bits. Check the base of the logarithm."""
    return -np.sum(xlogy(p, p), axis=-1) / np.log(2)


@entropy.mistake
def rows_pooled(p: Array) -> Any:
    """You add all the rows into one number. Each row is a separate distribution."""
    return -np.sum(xlogy(p, p))


@entropy.mistake(eps=[1e-6, 1e-7, 1e-8, 1e-9, 1e-10])
def padded_entropy(p: Array, eps: float = 1e-9) -> Any:
    """A small number added inside the logarithm changes every term. Only the zeros need special
    treatment.
    """
    return -np.sum(p * np.log(p + eps), axis=-1)


@entropy.mistake
def mean_of_terms(p: Array) -> Any:
    """You divide by the number of outcomes. The weights $p_k$ sum to 1, so the sum is already an
    average.
    """
    return -np.mean(xlogy(p, p), axis=-1)


@entropy.mistake
def over_first_axis(p: Array) -> Any:
    """You sum down the columns. Each distribution is a row, so its outcomes are along the last
    axis.
    """
    return -np.sum(xlogy(p, p), axis=0)


@entropy.mistake
def terms_unweighted(p: Array) -> Any:
    r"""You add $-\ln p_k$ for all outcomes with equal weight. The entropy is an expectation, so
    each outcome is weighted by its probability.
    """
    return -np.sum(xlogy(p > 0, p), axis=-1)


@entropy.probe
def uniform_distribution(rng: Rng) -> Script:
    r"""For $K$ equally likely outcomes, your entropy is not $\ln K$. The entropy is the expectation
    of $-\ln p_k$, so each outcome adds one term, weighted by its probability.
    """
    k = rng.integers(3, 9)
    return np.isclose((yield construct(np.full(k, 1 / k))), np.log(k))


@entropy.also_right
def entropy_by_loop(p: Array) -> Any:
    rows = [sum(value * math.log(1 / value) for value in row if value) for row in np.atleast_2d(p)]
    return rows if p.ndim == 2 else rows[0]


@entropy.also_right
def by_powers(p: Array) -> Any:
    return -np.log(np.prod(p**p, axis=-1))
