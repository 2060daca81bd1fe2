from typing import Any

import numpy as np
from scipy.special import expit

from grader_tests._agreement import agrees
from grader_tests._inputs import whole_numbers
from grader_tests.logistic_regression._inputs import problem
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import logistic_regression as solutions

hessian = Exercise(solutions.logistic_hessian, banned=["statsmodels"])
hessian.example(
    "three rows, two weights",
    """
    X = np.array([[1.0, 1.0], [-2.0, 1.0], [0.5, 1.0]])
    logistic_hessian(X, np.array([0.3, -0.2]))
    """,
)
hessian.example("very large logits", "logistic_hessian(np.array([[1], [-1]]), np.array([900]))")


@hessian.case(points=5.1)
def hessian_designs(rng: Rng) -> Calls:
    """`X` with more rows than columns, as many, or fewer, including a single row or column."""
    for n, d in [(3, 2), (4, 4), (2, 5), (1, 3), (5, 1), (1, 1), (120, 7)]:
        yield rng.normal(0.4, 1, (n, d)), rng.normal(size=d)


@hessian.corner(points=1.4)
def hessian_saturated(rng: Rng) -> Calls:
    """Logits from zero to thousands."""
    for scale in (0, 10, 30, 100):
        X, _, w = problem(rng, 30, 3)
        yield X, scale * w
    yield np.array([[1.0], [-1.0], [1e-4]]), rng.uniform(800, 1e4, 1)
    yield np.array([[500.0], [-500.0]]), rng.uniform(2, 20, 1)


@hessian.corner(points=1)
def hessian_integers(rng: Rng) -> Calls:
    """Integer `X` and weights."""
    for d in (2, 3):
        yield (
            np.vstack([whole_numbers(rng, 3, d, high=3), np.eye(d, dtype=int)]),
            whole_numbers(rng, d, high=3),
        )


@hessian.stated(points=0.5, values={"06.curvature_max": lambda H: H[0, 0]})
def steepest() -> tuple[Array, Array]:
    """The largest curvature, for an input of 1 and a logit of 0, as in the course reading."""
    return np.array([[1.0]]), np.array([0.0])


@hessian.mistake
def summed_hessian(X: Array, w: Array) -> Array:
    """Your curvature grows with the number of rows. Is the loss a sum or a mean?"""
    p = expit(X @ w)
    return (X.T * (p * (1 - p))) @ X


@hessian.mistake
def weighted_twice(X: Array, w: Array) -> Array:
    """You use each row's factor $p(1-p)$ twice, once with each copy of `X`. It should
    occur once.
    """
    p = expit(X @ w)
    scaled = X * (p * (1 - p))[:, None]
    return scaled.T @ scaled / len(X)


@hessian.mistake
def overflowing_slope(X: Array, w: Array) -> Array:
    """Your slope of the sigmoid overflows for large logits. Can you get it from $p$ alone?"""
    e = np.exp(-X @ w)
    return (X.T * (e / (1 + e) ** 2)) @ X / len(X)


@hessian.mistake(eps=[1e-7, 1e-9, 1e-12])
def clipped_slopes(X: Array, w: Array, eps: float = 1e-12) -> Array:
    """Clipping leaves a small slope, and a large input multiplies that slope. The result of `expit`
    needs no clipping.
    """
    p = np.clip(expit(X @ w), eps, 1 - eps)
    return (X.T * (p * (1 - p))) @ X / len(X)


@hessian.mistake
def constant_slope(X: Array, w: Array) -> Any:
    """You use the largest slope of the sigmoid for every row. That is an upper bound. The Hessian
    uses the slope at each row's own logit.
    """
    return X.T @ X / (4 * len(X))


@hessian.mistake
def slope_omitted(X: Array, w: Array) -> Any:
    """This is the Hessian of least squares. Here each row is weighted by the slope of the sigmoid
    at its logit.
    """
    return X.T @ X / len(X)


@hessian.mistake
def probability_as_weight(X: Array, w: Array) -> Any:
    """You weight each row by the sigmoid. The weight should be the slope of the sigmoid."""
    return (X.T * expit(X @ w)) @ X / len(X)


@hessian.mistake
def slopes_averaged(X: Array, w: Array) -> Any:
    """You use the mean slope of the sigmoid for all rows. Each row needs the slope at its own
    logit.
    """
    p = expit(X @ w)
    return np.mean(p * (1 - p)) * X.T @ X / len(X)


@hessian.mistake
def diagonal_only(X: Array, w: Array) -> Any:
    """You return only the diagonal entries. Each row adds an outer product, which also has entries
    off the diagonal.
    """
    return np.diag(np.diag(solutions.logistic_hessian(X, w)))


@hessian.probe
def mean_over_rows(rng: Rng) -> Script:
    """Your Hessian is not the mean of your Hessians for the single rows. Each row adds its own
    outer product, weighted by its own slope, and the loss is a mean.
    """
    X, _, w = problem(rng, 3, 2)
    rows = []
    for row in X:
        rows.append((yield construct(row[None], w)))
    return np.allclose((yield construct(X, w)), np.mean(rows, axis=0))


@hessian.probe
def weight_is_the_slope(rng: Rng) -> Script:
    """For a single input of 1, your Hessian is not the slope of the sigmoid at the logit. That
    slope, $p(1-p)$, is the weight of each row.
    """
    z = rng.uniform(1, 2, 1)
    return np.allclose((yield construct(np.ones((1, 1)), z)), expit(z) * expit(-z))


@hessian.probe
def is_the_slope_of_the_gradient(rng: Rng) -> Script:
    """With several features, your matrix is not the derivative of the gradient. Entry $(j, k)$ says
    how entry $j$ of the gradient changes with $w_k$, so it depends on both features of each row.
    """
    X, _, w = problem(rng, 6, 3)
    return (yield from agrees(solutions.logistic_hessian, X, w))


@hessian.also_right
def hessian_by_loop(X: Array, w: Array) -> Array:
    total = np.zeros((len(w), len(w)))
    for row in X:
        total += expit(row @ w) * expit(-row @ w) * np.outer(row, row)
    return total / len(X)


@hessian.also_right
def with_diagonal(X: Array, w: Array) -> Array:
    return X.T @ np.diag((1 - np.tanh(X @ w / 2) ** 2) / 4) @ X / len(X)
