from typing import Any

import numpy as np
from scipy.special import expit

from grader_tests._agreement import agrees
from grader_tests._inputs import whole_numbers
from grader_tests.logistic_regression._inputs import problem, signs
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import logistic_regression as solutions

gradient = Exercise(solutions.logistic_gradient, banned=["statsmodels"])
gradient.example(
    "three rows, two weights",
    """
    X = np.array([[1.0, 1.0], [-2.0, 1.0], [0.5, 1.0]])
    logistic_gradient(X, np.array([1, 0, 0]), np.array([0.3, -0.2]))
    """,
)
gradient.example(
    "a very large logit", "logistic_gradient(np.array([[2]]), np.array([False]), np.array([500]))"
)


@gradient.case(points=5.6)
def gradient_designs(rng: Rng) -> Calls:
    """`X` with more rows than columns, as many, or fewer, including a single row or column."""
    for n, d in [(3, 2), (4, 4), (2, 5), (1, 3), (5, 1), (1, 1), (120, 7)]:
        X, y, w = problem(rng, n, d)
        yield X, y, w
        yield rng.normal(size=(n, d)), rng.random(n), w


@gradient.corner(points=1.2)
def gradient_saturated(rng: Rng) -> Calls:
    """Logits from zero to thousands."""
    for scale in (0, 10, 30, 100):
        X, y, w = problem(rng, 30, 3)
        yield X, y, scale * w
    yield signs(rng, 4)[:, None], rng.random(4), rng.uniform(800, 1e4, 1)
    # A large input magnifies whatever a clip leaves of the error.
    yield np.array([[1e5], [-1e5]]), np.array([1.0, 0.0]), rng.uniform(0.01, 0.1, 1)


@gradient.corner(points=1.2)
def gradient_types(rng: Rng) -> Calls:
    """Integer `X` and weights, with integer or bool labels."""
    for dtype in (int, bool):
        yield (
            whole_numbers(rng, 5, 2, high=3),
            problem(rng, 5, 2)[1].astype(dtype),
            whole_numbers(rng, 2, high=3),
        )


@gradient.mistake
def summed_gradient(X: Array, y: Array, w: Array) -> Array:
    """Your gradient grows with the number of rows. Is the loss a sum or a mean?"""
    return X.T @ (expit(X @ w) - y)


@gradient.mistake
def uphill(X: Array, y: Array, w: Array) -> Array:
    """This is the direction in which the loss falls. The gradient points the other way."""
    return X.T @ (y - expit(X @ w)) / len(X)


@gradient.mistake
def slope_kept(X: Array, y: Array, w: Array) -> Array:
    """This is the gradient of squared error. For the cross-entropy, the slope of the sigmoid
    cancels.
    """
    p = expit(X @ w)
    return X.T @ ((p - y) * p * (1 - p)) / len(X)


@gradient.mistake
def overflowing_probability(X: Array, y: Array, w: Array) -> Array:
    """For a large logit your sigmoid divides infinity by infinity. `expit` does not."""
    e = np.exp(X @ w)
    return X.T @ (e / (1 + e) - y) / len(X)


@gradient.mistake(eps=[1e-7, 1e-9, 1e-12])
def clipped_errors(X: Array, y: Array, w: Array, eps: float = 1e-12) -> Array:
    """Clipping adds a small error, and a large input multiplies that error. The result of `expit`
    needs no clipping.
    """
    return X.T @ (np.clip(expit(X @ w), eps, 1 - eps) - y) / len(X)


@gradient.mistake
def logits_as_predictions(X: Array, y: Array, w: Array) -> Any:
    """You subtract the labels from the logits, as in linear regression. The prediction here is a
    probability.
    """
    return X.T @ (X @ w - y) / len(X)


@gradient.mistake
def decisions_as_predictions(X: Array, y: Array, w: Array) -> Any:
    """You round each probability to a class, as the perceptron does. The slope of the cross-entropy
    uses the probability itself.
    """
    return X.T @ (1.0 * (X @ w >= 0) - y) / len(X)


@gradient.mistake
def slope_in_probability(X: Array, y: Array, w: Array) -> Any:
    """You multiply the inputs by the slope of the loss with respect to $p$. The chain rule also
    needs the slope of $p$ with respect to the logit.
    """
    p = expit(X @ w)
    return X.T @ ((p - y) / (p * (1 - p))) / len(X)


@gradient.mistake
def averaged_before_multiplying(X: Array, y: Array, w: Array) -> Any:
    """You multiply the mean error by the mean input. Multiply each row by its own error first, and
    then take the mean.
    """
    return np.mean(expit(X @ w) - y) * X.mean(axis=0)


@gradient.probe
def zero_at_a_perfect_fit(rng: Rng) -> Script:
    """Your gradient is not zero when every label equals its predicted probability. The slope of the
    loss with respect to a logit is the probability minus the label.
    """
    X, _, w = problem(rng, 6, 3)
    return np.allclose((yield construct(X, expit(X @ w), w)), 0, atol=1e-6)


@gradient.probe
def mean_over_rows(rng: Rng) -> Script:
    """Your gradient is not the mean of your gradients for the single rows. The loss is a mean over
    rows, so its gradient is a mean too.
    """
    X, y, w = problem(rng, 3, 2)
    rows = []
    for i in range(3):
        rows.append((yield construct(X[[i]], y[[i]], w)))
    return np.allclose((yield construct(X, y, w)), np.mean(rows, axis=0))


@gradient.probe
def is_the_slope_of_the_loss(rng: Rng) -> Script:
    """Your result is not the gradient of the mean cross-entropy. By the chain rule, each row
    contributes the slope of its loss with respect to its logit, times the slope of that logit with
    respect to the weights. The first slope already includes the sigmoid.
    """
    return (yield from agrees(solutions.logistic_gradient, *problem(rng, 6, 3)))


@gradient.also_right
def gradient_by_loop(X: Array, y: Array, w: Array) -> Array:
    total = np.zeros(len(w))
    for row, label in zip(X, y, strict=True):
        total += (1 / (1 + np.exp(-row @ w)) - label) * row
    return total / len(X)


@gradient.also_right
def gradient_by_class(X: Array, y: Array, w: Array) -> Array:
    slopes = (1 - y) * expit(X @ w) - y * expit(-X @ w)
    return np.mean(slopes[:, None] * X, axis=0)
