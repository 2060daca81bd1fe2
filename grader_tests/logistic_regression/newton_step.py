import math
from typing import Any

import numpy as np
from scipy.special import expit

from grader_tests._agreement import agrees
from grader_tests._inputs import orthonormal
from grader_tests.logistic_regression._inputs import problem, signs
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import logistic_regression as solutions

newton = Exercise(solutions.newton_step, banned=["statsmodels"])
newton.example(
    "one step from zero",
    """
    X = np.array([[1.0, 1.0], [-2.0, 1.0], [0.5, 1.0], [2.0, 1.0]])
    newton_step(X, np.array([1, 0, 0, 1]), np.zeros(2))
    """,
)
newton.example(
    "from weights that are not zero",
    "newton_step(X, np.array([1, 0, 0, 1]), np.array([0.5, -1.0]))",
)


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
    """`X` with more rows than columns, square, or with one column."""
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
    """Integer `X` and weights, with integer or bool labels."""
    X = np.column_stack([rng.permutation(7)[:6] - 2, np.ones(6, int)])
    yield X, problem(rng, 6, 2)[1].astype(int), np.array([0, 1])
    yield X, problem(rng, 6, 2)[1].astype(bool), np.array([1, -1])


@newton.mistake
def step_alone(X: Array, y: Array, w: Array) -> Array:
    """You return the change of the weights. The docstring asks for the new weights."""
    p = expit(X @ w)
    return -np.linalg.solve((X.T * (p * (1 - p))) @ X, X.T @ (p - y))


@newton.mistake
def mismatched_means(X: Array, y: Array, w: Array) -> Array:
    """Your step is too short: the gradient is a mean over rows, but the Hessian is a sum."""
    p = expit(X @ w)
    return w - np.linalg.solve((X.T * (p * (1 - p))) @ X, X.T @ (p - y) / len(X))


@newton.mistake(ridge=[1e-6, 1e-8, 1e-9, 1e-10])
def damped(X: Array, y: Array, w: Array, ridge: float = 1e-8) -> Array:
    """You add a small number to the Hessian. That changes the step when the inputs are tiny."""
    p = expit(X @ w)
    H = (X.T * (p * (1 - p))) @ X / len(X) + ridge * np.eye(len(w))
    return w - np.linalg.solve(H, X.T @ (p - y) / len(X))


@newton.mistake(least=[1e-4, 1e-5, 1e-6])
def curvature_floored(X: Array, y: Array, w: Array, least: float = 1e-6) -> Array:
    """You replace small values of $p(1-p)$ by a minimum value. That shortens the step when the
    model is confident.
    """
    p = expit(X @ w)
    return w - np.linalg.solve((X.T * np.maximum(p * (1 - p), least)) @ X, X.T @ (p - y))


@newton.mistake
def summed_gradient(X: Array, y: Array, w: Array) -> Any:
    """Your step is too long: the Hessian is a mean over rows, but the gradient is a sum."""
    p = expit(X @ w)
    return w - np.linalg.solve((X.T * (p * (1 - p))) @ X / len(X), X.T @ (p - y))


@newton.mistake
def uphill(X: Array, y: Array, w: Array) -> Any:
    """Your step increases the loss. Check the sign of the gradient, and subtract the
    Newton step.
    """
    p = expit(X @ w)
    return w + np.linalg.solve((X.T * (p * (1 - p))) @ X, X.T @ (p - y))


@newton.mistake
def diagonal_hessian(X: Array, y: Array, w: Array) -> Any:
    """You divide by only the diagonal of the Hessian. Newton's method solves a system with the
    whole matrix.
    """
    return w - solutions.logistic_gradient(X, y, w) / np.diag(solutions.logistic_hessian(X, w))


@newton.mistake
def hessian_not_inverted(X: Array, y: Array, w: Array) -> Any:
    """You multiply the gradient by the Hessian. High curvature should give a short step, so you
    need the inverse.
    """
    return w - solutions.logistic_hessian(X, w) @ solutions.logistic_gradient(X, y, w)


@newton.mistake(slope=[1, 0.25])
def constant_curvature(X: Array, y: Array, w: Array, slope: float = 1) -> Any:
    """Your Hessian gives every row the same weight. Each row needs the slope of the sigmoid at its
    current logit.
    """
    return w - np.linalg.solve(slope * X.T @ X, X.T @ (expit(X @ w) - y))


@newton.mistake
def gradient_step(X: Array, y: Array, w: Array) -> Any:
    """This is a step of gradient descent. Newton's method also uses the Hessian."""
    return w - solutions.logistic_gradient(X, y, w)


@newton.probe
def one_step_only(rng: Rng) -> Script:
    """You return the minimum of the loss, which takes several Newton steps. The docstring asks for
    exactly one step.
    """
    X, y = np.ones((4, 1)), rng.permutation([1, 1, 1, 0])
    return not np.allclose((yield construct(X, y, np.zeros(1))), np.log(3), atol=1e-3)


@newton.probe
def gradient_and_hessian_agree(rng: Rng) -> Script:
    """Your step changes when every row is repeated. A Newton step does not change then. It uses the
    gradient and the Hessian of the same loss, both as means or both as sums, and nothing else.
    """
    X, y, w = well_posed(rng, 6, 2)
    repeated = yield construct(np.tile(X, (2, 1)), np.tile(y, 2), w)
    return np.allclose(repeated, (yield construct(X, y, w)))


@newton.probe
def whole_hessian_inverted(rng: Rng) -> Script:
    """Your new logits change when the features are replaced by linear combinations of them. A
    Newton step has no such dependence, because it solves a system with the whole Hessian and adds
    nothing to it.
    """
    (X, y, w), mix = well_posed(rng, 6, 2), np.array([[2.0, 1.0], [0.0, 1.0]])
    mixed = yield construct(X @ mix, y, np.linalg.solve(mix, w))
    return np.allclose(mix @ mixed, (yield construct(X, y, w)))


@newton.probe
def curvature_at_current_weights(rng: Rng) -> Script:
    """Your step is right from $w = 0$, but wrong from other weights. In the Hessian, each row has
    the weight $p(1-p)$ at the current $w$, whatever its label. Subtract the step from that $w$.
    """
    (X, y, w), zero = well_posed(rng, 6, 2), np.zeros(2)
    from_zero = np.allclose((yield construct(X, y, zero)), solutions.newton_step(X, y, zero))
    return not from_zero or np.allclose((yield construct(X, y, w)), solutions.newton_step(X, y, w))


@newton.probe
def minimum_of_the_quadratic(rng: Rng) -> Script:
    """Even from $w = 0$, your result is not the Newton step. That step goes exactly to the minimum
    of the quadratic that has the same gradient and Hessian as the cross-entropy at $w$. It has no
    learning rate.
    """
    X, y, _ = well_posed(rng, 6, 2)
    return (yield from agrees(solutions.newton_step, X, y, np.zeros(2)))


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
