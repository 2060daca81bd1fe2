import numpy as np
from scipy.special import expit

from grader_tests._inputs import whole_numbers
from grader_tests.logistic_regression._inputs import problem
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import logistic_regression as solutions

hessian = Exercise(solutions.logistic_hessian, banned=["statsmodels"])
hessian.example(
    "three rows, two weights",
    """
    X = np.array([[1.0, 1.0], [-2.0, 1.0], [0.5, 1.0]])
    logistic_hessian(X, np.array([0.3, -0.2]))
    """,
)
hessian.example("saturated logits", "logistic_hessian(np.array([[1], [-1]]), np.array([900]))")


@hessian.case(points=5.1)
def hessian_designs(rng: Rng) -> Calls:
    """Tall, square and wide designs, down to one row or one column."""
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
    """Integer designs and weights."""
    for d in (2, 3):
        yield (
            np.vstack([whole_numbers(rng, 3, d, high=3), np.eye(d, dtype=int)]),
            whole_numbers(rng, d, high=3),
        )


@hessian.stated(points=0.5, values={"06.curvature_max": lambda H: H[0, 0]})
def steepest() -> tuple[Array, Array]:
    """The reading's largest curvature, for one unit input at a logit of zero."""
    return np.array([[1.0]]), np.array([0.0])


@hessian.mistake
def summed_hessian(X: Array, w: Array) -> Array:
    """Your curvature grows with the number of rows. Is the loss a sum or a mean?"""
    p = expit(X @ w)
    return (X.T * (p * (1 - p))) @ X


@hessian.mistake
def weighted_twice(X: Array, w: Array) -> Array:
    """Each row's factor $p(1-p)$ enters twice, once with each copy of the design."""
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
    """Clipping leaves a small slope that a large input magnifies. `expit` needs no clip."""
    p = np.clip(expit(X @ w), eps, 1 - eps)
    return (X.T * (p * (1 - p))) @ X / len(X)


@hessian.also_right
def hessian_by_loop(X: Array, w: Array) -> Array:
    total = np.zeros((len(w), len(w)))
    for row in X:
        total += expit(row @ w) * expit(-row @ w) * np.outer(row, row)
    return total / len(X)


@hessian.also_right
def with_diagonal(X: Array, w: Array) -> Array:
    return X.T @ np.diag((1 - np.tanh(X @ w / 2) ** 2) / 4) @ X / len(X)
