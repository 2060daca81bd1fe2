from typing import Any

import numpy as np

from grader_tests._inputs import whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng, call
from solutions import learning_problem as solutions

risk = Exercise(solutions.empirical_risk, atol=0, banned=["sklearn", "statsmodels", "seaborn"])
risk.example(
    "squared error, the default",
    """
    guesses, truth = np.array([1.0, 4.0, 2.0]), np.array([2.0, 1.0, 2.0])
    empirical_risk(guesses, truth)
    """,
)
risk.example("absolute error", 'empirical_risk(guesses, truth, "absolute")')
risk.example(
    "labels held as bools",
    'empirical_risk(np.array([True, True, False]), np.array([True, False, False]), "zero-one")',
)


def predicted(rng: Rng) -> Calls:
    for n in (3, 1, 2, 500):
        yield rng.normal(1, 2, n), rng.normal(size=n)


def unusual(rng: Rng) -> Calls:
    yield np.array([4, -2, 0]) + rng.integers(-1, 2, 3), np.array([1, 3, 7])
    yield whole_numbers(rng, 5, high=9), rng.normal(size=5)
    yield rng.normal(size=5), rng.integers(-10_000, 10_001, 5)
    for scale in np.geomspace(1e-6, 1e6, 7):
        yield scale * rng.uniform(-1, 1, 4), scale * rng.uniform(-1, 1, 4)
    y = rng.normal(size=3)
    yield y, y.copy()
    yield 1000 + y + rng.uniform(1e-3, 2e-3, 3), 1000 + y


@risk.case(points=2.5)
def squared_errors(rng: Rng) -> Calls:
    """Squared error, by default and by name."""
    yield from predicted(rng)
    yield call(rng.normal(size=4), rng.normal(size=4), loss="squared")


@risk.case(points=2)
def absolute_errors(rng: Rng) -> Calls:
    """Absolute error."""
    for pair in predicted(rng):
        yield call(*pair, loss="absolute")


@risk.case(points=2.5)
def wrong_labels(rng: Rng) -> Calls:
    """Zero-one loss, with two classes and with many."""
    y = rng.permutation(4)
    yield y + [0, 2, 0, 0], y, "zero-one"
    for dtype, classes in [(int, 2), (bool, 2), (int, 5), (float, 5)]:
        guesses, y = rng.integers(0, classes, (2, 41)).astype(dtype)
        yield guesses, y, "zero-one"
    yield rng.choice([-1, 1], 30), rng.choice([-1.0, 1.0], 30), "zero-one"
    yield np.array([1e6, 7.0]), np.array([1e6 - 1, 7.0]), "zero-one"
    yield np.array([3]), np.array([3]), "zero-one"
    yield np.array([0]), np.array([3]), "zero-one"


@risk.corner(points=2)
def integers_and_scales(rng: Rng) -> Calls:
    """Squared and absolute error on integers, and on errors from zero to huge."""
    for pair in unusual(rng):
        yield pair
        yield call(*pair, loss="absolute")


def each_loss(predictions: Array, y: Array, loss: str) -> Array:
    errors = np.abs(1.0 * predictions - y)
    return {"squared": errors**2, "absolute": errors, "zero-one": errors > 0}[loss]


@risk.mistake
def total_loss(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """Your result grows with the size of the sample. The risk is a loss per example."""
    return each_loss(predictions, y, loss).sum()


@risk.mistake
def accuracy(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """Your zero-one loss is highest for a perfect model. Which examples should cost 1?"""
    mean = each_loss(predictions, y, loss).mean()
    return 1 - mean if loss == "zero-one" else mean


@risk.mistake
def errors_cancel(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """Your absolute errors of opposite sign cancel. When should the sign be dropped?"""
    if loss == "absolute":
        return abs(np.mean(predictions - y))
    return each_loss(predictions, y, loss).mean()


@risk.mistake
def label_distance(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """Class 4 is no further from class 0 than class 1 is. A wrong label always costs the same."""
    return each_loss(predictions, y, loss.replace("zero-one", "absolute")).mean()


@risk.mistake
def root_taken(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """You take a square root at the end. The squared-error risk stays in squared units."""
    return each_loss(predictions, y, loss).mean() ** (0.5 if loss == "squared" else 1)


@risk.mistake
def halved(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """Some books put a constant in front of the squared error. See what this contract says."""
    return each_loss(predictions, y, loss).mean() / (2 if loss == "squared" else 1)


@risk.mistake
def two_classes_only(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """You treat every label other than 0 as the same class. There may be more than two."""
    if loss == "zero-one":
        return np.logical_xor(predictions, y).mean()
    return each_loss(predictions, y, loss).mean()


@risk.mistake
def close_as_equal(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """You return 0 when the predictions are merely close. A small error still has a cost."""
    if loss != "zero-one" and np.allclose(predictions, y):
        return 0.0
    return each_loss(predictions, y, loss).mean()


@risk.also_right
def risk_by_loop(predictions: Array, y: Array, loss: str = "squared") -> float:
    total = 0.0
    for guess, truth in zip(predictions, y, strict=True):
        if loss == "zero-one":
            total += guess != truth
        else:
            total += abs(guess - truth) ** (2 if loss == "squared" else 1)
    return total / len(y)


@risk.also_right
def risk_by_norm(predictions: Array, y: Array, loss: str = "squared") -> Any:
    if loss == "zero-one":
        return 1 - np.count_nonzero(predictions == y) / len(y)
    power = 2 if loss == "squared" else 1
    return np.linalg.norm(predictions - y, power) ** power / len(y)
