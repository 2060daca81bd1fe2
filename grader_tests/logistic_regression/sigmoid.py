import math
from typing import Any

import numpy as np

from grader_tests._agreement import agrees
from grader_tests._inputs import whole_numbers
from grader_tests.logistic_regression._inputs import SHAPES, sweep
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import logistic_regression as solutions

sigmoid = Exercise(
    solutions.sigmoid,
    atol=1e-305,
    banned=["scipy.special.expit", "scipy.special.log_expit", "statsmodels"],
)
sigmoid.example("three ordinary logits", "sigmoid(np.array([-2.0, 0.0, 1.0]))")
sigmoid.example("a matrix of integers", "sigmoid(np.array([[1, -1], [3, 0]]))")
sigmoid.example("no NaN far from zero", "sigmoid(np.array([-1000.0, 1000.0]))")
sigmoid.example("tiny results are accurate", "np.log(sigmoid(np.array([-50.0])))")
sigmoid.equivalent("z >= 0 -> z > 0", "At zero both branches give one half.")


@sigmoid.case(points=5.1)
def ordinary_logits(rng: Rng) -> Calls:
    """Logits from tiny to moderate, and zero."""
    yield np.r_[rng.normal(0, 2, 3), 0]
    yield sweep(rng, 1e-12, 10)


@sigmoid.corner(points=1.4)
def far_tails(rng: Rng) -> Calls:
    """Logits far from zero, up to 10,000 in size."""
    yield np.array([-1, -1, 1]) * rng.uniform([40, 600, 800], [50, 700, 900])
    yield sweep(rng, 10, 1e4)


@sigmoid.corner(points=1)
def shapes_and_integers(rng: Rng) -> Calls:
    """Arrays of every shape, of floats and of integers."""
    for shape in SHAPES:
        yield np.asarray(rng.normal(0, 3, shape))
        yield np.asarray(whole_numbers(rng, *shape, high=3))
    yield rng.integers(-10_000, 10_001, 20)


@sigmoid.stated(points=0.5, values={"06.boundary_probability": lambda p: p[0]})
def at_the_boundary() -> Array:
    """The probability at a logit of zero, as in the course reading."""
    return np.array([0.0])


@sigmoid.mistake
def overflowing_ratio(z: Array) -> Array:
    """For large $z$ you divide infinity by infinity. Can the exponent be kept at or below 0?"""
    return np.exp(z) / (1 + np.exp(z))


@sigmoid.mistake(limit=[20, 30, 35, 36, 40, 50, 60, 88, 100, 250, 500])
def clipped_logit(z: Array, limit: float = 500) -> Array:
    """You clip the logit, so your result is constant for very negative logits. It should continue
    to decrease.
    """
    return 1 / (1 + np.exp(-np.clip(z, -limit, limit)))


@sigmoid.mistake
def integer_result(z: Array) -> Array:
    """An array created with the dtype of an integer input can store only integers, so the fractions
    are lost.
    """
    result = np.zeros_like(z)
    result[...] = 1 / (1 + np.exp(-z))
    return result


@sigmoid.mistake
def through_tanh(z: Array) -> Array:
    """For very negative logits you subtract two numbers that are both nearly 1, so all precision is
    lost.
    """
    return (1 + np.tanh(z / 2)) / 2


@sigmoid.mistake
def sign_ignored(z: Array) -> Any:
    r"""Your result is the same for $z$ and $-z$. The form with $e^{-\lvert z\rvert}$ needs a
    different numerator for negative logits.
    """
    return 1 / (1 + np.exp(-np.abs(z)))


@sigmoid.probe
def opposite_logits(rng: Rng) -> Script:
    r"""Your results for $z$ and $-z$ do not sum to 1. They are the probabilities of the two
    classes, so the sigmoid has $\sigma(-z) = 1 - \sigma(z)$ for every $z$.
    """
    z = rng.uniform(0.5, 3, 3)
    return np.allclose((yield construct(z)) + (yield construct(-z)), 1)


@sigmoid.probe
def odds_are_exponential(rng: Rng) -> Script:
    """Even for small logits, your result is not the sigmoid. A logit is the logarithm of the odds,
    so your $p$ must satisfy $p/(1 - p) = e^z$.
    """
    return (yield from agrees(solutions.sigmoid, rng.uniform(-3, 3, 4)))


@sigmoid.probe
def tiny_results(rng: Rng) -> Script:
    """For very negative logits, your result is not close to $e^z$. A tiny probability is lost if
    you subtract from 1, clip, or replace it by 0.
    """
    z = -rng.uniform([40, 600], [50, 690])
    return np.allclose((yield construct(z)) / np.exp(z), 1)


@sigmoid.also_right
def sigmoid_by_loop(z: Array) -> Array:
    values = [1 / (1 + math.exp(-v)) if v > 0 else math.exp(v) / (1 + math.exp(v)) for v in z.flat]
    return np.reshape(values, z.shape)


@sigmoid.also_right
def harmless_overflow(z: Array) -> Array:
    return 1 / (1 + np.exp(-z))


@sigmoid.also_right
def sigmoid_in_logs(z: Array) -> Array:
    return np.exp(-np.logaddexp(0, -z))
