from typing import Any

import numpy as np

from grader_tests._agreement import close
from grader_tests._inputs import whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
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
    "labels stored as booleans",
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
    """Squared error, as the default and with `loss="squared"`."""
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
    """Squared and absolute error on integers, and on errors from zero to very large."""
    for pair in unusual(rng):
        yield pair
        yield call(*pair, loss="absolute")


def each_loss(predictions: Array, y: Array, loss: str) -> Array:
    errors = np.abs(1.0 * predictions - y)
    return {"squared": errors**2, "absolute": errors, "zero-one": errors > 0}[loss]


@risk.mistake
def total_loss(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """Your result grows with the number of examples. The empirical risk is a mean, not a sum."""
    return each_loss(predictions, y, loss).sum()


@risk.mistake
def accuracy(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """Your zero-one loss is highest for a perfect model, so it is the accuracy. Which examples
    should have a loss of 1?"""
    mean = each_loss(predictions, y, loss).mean()
    return 1 - mean if loss == "zero-one" else mean


@risk.mistake
def errors_cancel(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """Your positive and negative errors cancel each other. Take the absolute value of each error
    before you take the mean."""
    if loss == "absolute":
        return abs(np.mean(predictions - y))
    return each_loss(predictions, y, loss).mean()


@risk.mistake
def label_distance(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """Your zero-one loss depends on the distance between two labels. Labels are only names, so
    every wrong label has the same loss."""
    return each_loss(predictions, y, loss.replace("zero-one", "absolute")).mean()


@risk.mistake
def root_taken(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """You take a square root at the end. The mean squared error stays in squared units."""
    return each_loss(predictions, y, loss).mean() ** (0.5 if loss == "squared" else 1)


@risk.mistake
def halved(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """Some books multiply the squared error by one half. This docstring does not."""
    return each_loss(predictions, y, loss).mean() / (2 if loss == "squared" else 1)


@risk.mistake
def two_classes_only(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """You treat every label other than 0 as the same class. There may be more than two."""
    if loss == "zero-one":
        return np.logical_xor(predictions, y).mean()
    return each_loss(predictions, y, loss).mean()


@risk.mistake
def close_as_equal(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """You return 0 when the predictions are only close to the true values. A small error still has
    a small loss."""
    if loss != "zero-one" and np.allclose(predictions, y):
        return 0.0
    return each_loss(predictions, y, loss).mean()


@risk.mistake
def mean_then_square(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """You square the mean error, so positive and negative errors cancel. Compute the loss of each
    example first, then take the mean."""
    if loss == "squared":
        return np.mean(predictions - y) ** 2
    return each_loss(predictions, y, loss).mean()


@risk.mistake
def one_fewer(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """You divide by $N - 1$, as for a sample variance. The empirical risk is the ordinary mean of
    $N$ losses."""
    return each_loss(predictions, y, loss).sum() / max(len(y) - 1, 1)


@risk.mistake
def variance_of_errors(predictions: Array, y: Array, loss: str = "squared") -> Any:
    """You compute the variance of the errors, which subtracts their mean first. A prediction that
    is always too high must also have a loss."""
    if loss == "squared":
        return np.var(predictions - y)
    return each_loss(predictions, y, loss).mean()


@risk.probe
def mean_over_examples(rng: Rng) -> Script:
    """Your result changes when every example is repeated twice. The empirical risk is a mean over
    the examples, so it must stay the same."""
    predictions, y = rng.integers(0, 3, (2, 9))
    for loss in ("squared", "absolute", "zero-one"):
        once = yield construct(predictions, y, loss)
        if not close(once, (yield construct(np.tile(predictions, 2), np.tile(y, 2), loss))):
            return False
    return True


@risk.probe
def errors_do_not_cancel(rng: Rng) -> Script:
    """Your result is zero when one prediction is too high and another is too low by the same
    amount. Compute each example's loss before you take the mean, so that errors cannot cancel."""
    y = rng.normal(size=2)
    squared = yield construct(y + [2, -2], y, "squared")
    absolute = yield construct(y + [2, -2], y, "absolute")
    return not (close(squared, 0) or close(absolute, 0))


@risk.probe
def labels_are_names(rng: Rng) -> Script:
    """Your zero-one loss changes when the classes get different numbers. Labels are only names: the
    loss depends only on whether two labels are equal."""
    predictions, y, names = (
        np.array([0, 1, 2, 2, 1]),
        np.array([1, 1, 0, 1, 2]),
        np.array([7, 0, 3]),
    )
    before = yield construct(predictions, y, "zero-one")
    return close(before, (yield construct(names[predictions], names[y], "zero-one")))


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
