import math

import numpy as np
from scipy.special import expit

from grader_tests._inputs import orthonormal
from grader_tests.logistic_regression._inputs import problem, signs
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import logistic_regression as solutions

newton = Exercise(solutions.newton_step, banned=["statsmodels"])
newton.example(
    "one step from zero",
    """
    X = np.array([[1.0, 1.0], [-2.0, 1.0], [0.5, 1.0], [2.0, 1.0]])
    newton_step(X, np.array([1, 0, 0, 1]), np.zeros(2))
    """,
)
newton.example("from elsewhere", "newton_step(X, np.array([1, 0, 0, 1]), np.array([0.5, -1.0]))")


@newton.judge
def close_in_norm(got: Array, expected: Array, *args: Array) -> bool:
    return bool(np.linalg.norm(got - expected) <= 1e-6 * np.linalg.norm(expected) + 1e-12)


def well_posed(rng: Rng, n: int, d: int, spread: float = 3) -> tuple[Array, Array, Array]:
    """A design whose singular values differ by `spread`, with logits no larger than 2."""
    left, right = np.linalg.qr(rng.normal(size=(n, d)))[0], orthonormal(rng, d, d)
    X = np.sqrt(n) * (left * np.geomspace(1, 1 / spread, d)) @ right
    _, y, w = problem(rng, n, d)
    return X, y, w * rng.uniform(0.5, 2) / np.abs(X @ w).max()


@newton.case(points=4.9)
def newton_designs(rng: Rng) -> Calls:
    """Tall and square designs, down to one column."""
    for n, d in [(4, 2), (3, 3), (5, 1), (1, 1), (90, 6)]:
        yield well_posed(rng, n, d)


@newton.corner(points=1.3)
def newton_scales(rng: Rng) -> Calls:
    """Tiny and huge inputs, nearly dependent columns, and confident predictions."""
    for power in range(-4, 5):
        X, y, w = well_posed(rng, 6, 2)
        yield X * 10.0**power, y, w / 10.0**power
    yield well_posed(rng, 20, 4, spread=500)
    logits = signs(rng, 4) * rng.uniform(14.5, 15, 4)
    yield logits[:, None], np.array([1.0, 0.0, 0.0, 0.0]), np.ones(1)


@newton.corner(points=0.8)
def newton_types(rng: Rng) -> Calls:
    """Integer designs and weights, with integer or bool labels."""
    X = np.column_stack([rng.permutation(7)[:6] - 2, np.ones(6, int)])
    yield X, problem(rng, 6, 2)[1].astype(int), np.array([0, 1])
    yield X, problem(rng, 6, 2)[1].astype(bool), np.array([1, -1])


@newton.mistake
def step_alone(X: Array, y: Array, w: Array) -> Array:
    """You return the move. The contract asks for where it ends."""
    p = expit(X @ w)
    return -np.linalg.solve((X.T * (p * (1 - p))) @ X, X.T @ (p - y))


@newton.mistake
def mismatched_means(X: Array, y: Array, w: Array) -> Array:
    """Your step is too short: the gradient is a mean over rows, but the Hessian is a sum."""
    p = expit(X @ w)
    return w - np.linalg.solve((X.T * (p * (1 - p))) @ X, X.T @ (p - y) / len(X))


@newton.mistake(ridge=[1e-6, 1e-8, 1e-9, 1e-10])
def damped(X: Array, y: Array, w: Array, ridge: float = 1e-8) -> Array:
    """A small number added to the Hessian is not small when the inputs are."""
    p = expit(X @ w)
    H = (X.T * (p * (1 - p))) @ X / len(X) + ridge * np.eye(len(w))
    return w - np.linalg.solve(H, X.T @ (p - y) / len(X))


@newton.mistake(least=[1e-4, 1e-5, 1e-6])
def curvature_floored(X: Array, y: Array, w: Array, least: float = 1e-6) -> Array:
    """A floor under $p(1-p)$ shortens the step when the model is confident. Take the full one."""
    p = expit(X @ w)
    return w - np.linalg.solve((X.T * np.maximum(p * (1 - p), least)) @ X, X.T @ (p - y))


@newton.also_right
def reweighted_least_squares(X: Array, y: Array, w: Array) -> Array:
    p = expit(X @ w)
    root = np.sqrt(p * (1 - p))
    return np.linalg.lstsq(X * root[:, None], root * (X @ w) + (y - p) / root)[0]


@newton.also_right
def newton_by_loop(X: Array, y: Array, w: Array) -> Array:
    slope, curvature = np.zeros(len(w)), np.zeros((len(w), len(w)))
    for row, label in zip(X, y, strict=True):
        p = 1 / (1 + math.exp(-row @ w))
        slope += (p - label) * row
        curvature += p * (1 - p) * np.outer(row, row)
    return w - np.linalg.inv(curvature) @ slope
