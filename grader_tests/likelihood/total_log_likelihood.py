import math
from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import likelihood as solutions

total = Exercise(solutions.total_log_likelihood)
total.example("three observations", "total_log_likelihood(np.array([0.5, 0.2, 3.0]))")
total.example("a product that underflows", "total_log_likelihood(np.full(500, 0.01))")
total.example("an impossible observation", "total_log_likelihood(np.array([0.5, 0.0]))")


@total.case(points=1.3)
def few_observations(rng: Rng) -> Calls:
    """A few probabilities, and densities above one, as floats and as integers."""
    for n in (3, 1, 20):
        yield rng.uniform(0.05, 0.95, n)
    yield rng.uniform(1.5, 9, 3)
    yield rng.integers(1, 10_001, 12)


@total.case(points=2.4)
def extreme_products(rng: Rng) -> Calls:
    """Products that underflow or overflow."""
    yield 10 ** -rng.uniform(150, 250, 3)
    yield rng.uniform(0.01, 0.9, 5000)
    yield np.r_[1e6, rng.uniform(1e3, 1e6, 100)]
    yield np.array([1e-300, rng.uniform(1, 9) * 1e-22])  # not yet 0, but with few digits left


@total.corner(points=0.6)
def tiny_values(rng: Rng) -> Calls:
    """Values as small as 1e-300."""
    for power in [*range(5, 21), 30, 50, 100, 200, 300]:
        yield np.array([rng.uniform(1, 2) * 10.0**-power, 0.5])


@total.corner(points=1.2)
def impossible_or_empty(rng: Rng) -> Calls:
    """Observations with probability 0 or 1, and an empty array."""
    yield rng.permutation(np.r_[0, rng.random(2)])
    yield np.array([1, 0])
    yield np.array([1.0, 1.0])
    yield np.array([])


@total.stated(
    points=0.5,
    values={
        "05.log_likelihood": lambda log: log,
        "05.product_exponent": lambda log: log / math.log(10),
    },
)
def thousand_tenths() -> Array:
    """The log-likelihood of 1,000 probabilities of 0.1, as in the course reading."""
    return np.full(1000, 0.1)


@total.mistake
def product_first(p: Array) -> Any:
    """The product underflows or overflows before you take its logarithm. Do not compute the
    product.
    """
    return np.log(np.prod(p, dtype=float))


@total.mistake(eps=[1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 1e-16, 1e-300])
def padded_logarithm(p: Array, eps: float = 1e-12) -> Any:
    """A small number added inside the logarithm makes impossible events possible."""
    return np.sum(np.log(p + eps))


@total.mistake(eps=[1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 1e-16, 1e-300])
def floored(p: Array, eps: float = 1e-12) -> Any:
    """You replace small values by a minimum value. `np.log` gives the right result for small values
    and for 0.
    """
    return np.sum(np.log(np.maximum(p, eps)))


@total.mistake
def zeros_skipped(p: Array) -> Any:
    """You omit the zeros, but one impossible observation makes the likelihood of the whole sample
    zero.
    """
    return np.sum(np.log(p[p > 0]))


@total.mistake
def per_observation(p: Array) -> Any:
    """You average the logarithms. What does the logarithm turn a product into?"""
    return np.mean(np.log(p))


@total.mistake
def product_while_it_lasts(p: Array) -> Any:
    """A product loses precision before it reaches 0. Do not compute it, even for a few values."""
    product = np.prod(p, dtype=float)
    return np.log(product) if 0 < product < np.inf else np.sum(np.log(p))


@total.mistake
def logarithm_of_sum(p: Array) -> Any:
    """You add the probabilities. For independent observations, probabilities multiply and their
    logarithms add.
    """
    return np.log(np.sum(p))


@total.mistake
def limited_to_one(p: Array) -> Any:
    """You treat values above 1 as 1. A density can be larger than 1, and its logarithm is then
    positive.
    """
    return np.sum(np.log(np.minimum(p, 1)))


@total.probe
def logarithms_add(rng: Rng) -> Script:
    """Your result for two samples together is not the sum of your results for each sample.
    Independent probabilities multiply, so their logarithms add.
    """
    p = rng.uniform(0.1, 0.9, 7)
    first, second = (yield construct(p[:3])), (yield construct(p[3:]))
    return np.isclose((yield construct(p)), first + second)


@total.also_right
def total_by_loop(p: Array) -> float:
    result = 0.0
    for value in p:
        result += math.log(value) if value > 0 else -math.inf
    return result


@total.also_right
def with_separate_exponents(p: Array) -> Any:
    mantissas, exponents = np.frexp(p)
    return (np.log2(mantissas).sum() + exponents.sum()) * math.log(2)
