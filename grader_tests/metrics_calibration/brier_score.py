from typing import Any

import numpy as np

from grader_tests.metrics_calibration._inputs import forecasts, mixed_labels, three_groups
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import metrics_calibration as solutions

brier = Exercise(solutions.brier_score, banned=["sklearn", "statsmodels", "seaborn"])
brier.example("three predictions", "brier_score(np.array([0.9, 0.2, 0.6]), np.array([1, 0, 0]))")
brier.example("certain and wrong", "brier_score(np.array([1.0]), np.array([False]))")


@brier.case(points=2.3)
def ordinary_forecasts(rng: Rng) -> Calls:
    """From one prediction to many."""
    for n in (3, 1, 200):
        yield forecasts(rng, n)


@brier.corner(points=1.2)
def certain_forecasts(rng: Rng) -> Calls:
    """Bool labels, a single class, and probabilities of 0 and 1."""
    yield rng.random(4), mixed_labels(rng, 4).astype(bool)
    for label in (0, 1):
        yield np.array([0, 1, rng.random()]), np.full(3, label)
    yield np.array([0.0, 1.0]), np.array([False, True])
    yield np.array([0.0, 1.0]), np.array([True, False])


@brier.stated(points=0.5, values={"07.toy_brier": lambda score: score})
def stated_brier() -> tuple[Array, Array]:
    """The Brier score of the three groups in the course reading."""
    return three_groups()


@brier.mistake
def absolute_errors(p: Array, y: Array) -> Any:
    """You use absolute errors, which reward an overconfident model. The Brier score uses another
    power of the error.
    """
    return np.mean(np.abs(p - y))


@brier.mistake
def rooted(p: Array, y: Array) -> Any:
    """Unlike the RMSE, the Brier score takes no root."""
    return np.sqrt(np.mean((p - y) ** 2))


@brier.mistake
def decisions_scored(p: Array, y: Array) -> Any:
    """You turn the probabilities into decisions first, which gives the error rate."""
    return np.mean((p >= 0.5) != y)


@brier.mistake(eps=[1e-7, 1e-9])
def certainty_clipped(p: Array, y: Array, eps: float = 1e-7) -> Any:
    """Clipping changes the score. There is no logarithm here, so 0 and 1 cause no problem."""
    return np.mean((np.clip(p, eps, 1 - eps) - y) ** 2)


@brier.mistake
def cross_entropy_instead(p: Array, y: Array) -> Any:
    """This is the cross-entropy. The Brier score is a mean squared difference, with no
    logarithm.
    """
    return -np.mean(np.log(np.where(y == 1, p, 1 - p)))


@brier.mistake
def squared_after_averaging(p: Array, y: Array) -> Any:
    """You average before you square, so errors of opposite sign cancel. Square the error of each
    case first.
    """
    return np.mean(p - y) ** 2


@brier.also_right
def brier_by_loop(p: Array, y: Array) -> Any:
    return sum((1 - q if label else q) ** 2 for q, label in zip(p, y, strict=True)) / len(p)


@brier.also_right
def brier_multiplied_out(p: Array, y: Array) -> Any:
    return (p @ p - 2 * p[y == 1].sum() + y.sum()) / len(p)
