from typing import Any

import numpy as np

from grader_tests._inputs import SCALES
from mlcourse.exercises import Array, Calls, Exercise, Rng, call
from solutions import model_tour as solutions

hinge = Exercise(solutions.hinge_and_support, banned=["sklearn", "statsmodels", "seaborn"])
hinge.example(
    "beyond, on, inside and across the margin",
    """
    X, y = np.array([[3.0], [-1.0], [0.25], [2.0]]), np.array([1, -1, 1, -1])
    hinge_and_support(X, y, np.array([1.0]), 0.0, 0.1)
    """,
)
hinge.example("a tolerance", "hinge_and_support(X, y, np.array([0.5]), -0.3, 0.2, tol=0.25)")


@hinge.case(points=2.6)
def ordinary_margins(rng: Rng) -> Calls:
    """Rows on both sides, with margins from tiny to huge, with and without a penalty."""
    for n, d in [(4, 2), (3, 3), (1, 1), (80, 5)]:
        y = rng.permutation(np.resize([-1.0, 1.0], n))
        yield rng.normal(size=(n, d)), y, rng.normal(size=d), rng.normal(), rng.uniform(0.1, 2)
    for scale in SCALES:
        X = rng.uniform(0.1, 0.9, (3, 1)) * scale
        yield X, np.array([1.0, -1.0, 1.0]), rng.uniform(0.5, 1, 1), 0.0, 0.0
    yield np.array([[2.0], [-3.0]]), np.array([1, -1]), rng.uniform(1, 2, 1), 0.5, 0.3
    yield rng.normal(size=(3, 2)), np.array([-1, -1, -1]), np.zeros(2), rng.normal(), 0.3
    yield np.array([[2], [3]]), np.array([-1, 1]), rng.uniform(1.1, 1.9, 1), 0.5, 0.3


@hinge.corner(points=1.8)
def on_the_margin(rng: Rng) -> Calls:
    """Integer rows exactly on the margin, and floats just either side of it."""
    for b in (0, int(rng.integers(1, 5))):
        y = rng.permutation([1, -1, 1, -1, 1])
        yield (y * [1, 1, 2, 0, -2] - b)[:, None], y, np.array([1]), b, rng.uniform(0.1, 1)
    gaps = np.geomspace(1e-14, 0.1, 11)
    y = rng.choice([-1.0, 1.0], 22)
    yield (y * (1 + np.r_[gaps, -gaps]) / 2)[:, None], y, np.array([2.0]), 0.0, 0.25


@hinge.case(points=1.6)
def with_tolerance(rng: Rng) -> Calls:
    """A tolerance that widens the set of support vectors."""
    for tol in (0.5, 4.0, 2.0**-10, 2.0**-30):
        y = rng.permutation([1.0, -1.0, 1.0, -1.0])
        X = (y * (1 + tol * np.array([0.5, 1, 1.5, -0.5])) / 2)[:, None]
        yield call(X, y, np.array([2.0]), 0.0, rng.uniform(0.1, 1), tol=tol)


@hinge.mistake
def margin_left_out(X: Array, y: Array, w: Array, b: float, penalty: float, tol: float = 0) -> Any:
    """A row exactly on the limit is missing from your support vectors."""
    margins = y * (X @ w + b)
    return np.maximum(0, 1 - margins).mean() + penalty * w @ w, margins < 1 + tol


@hinge.mistake
def wrong_side_lost(X: Array, y: Array, w: Array, b: float, penalty: float, tol: float = 0) -> Any:
    """You keep only rows near the boundary. One far on the wrong side pulls on it too."""
    margins = y * (X @ w + b)
    return np.maximum(0, 1 - margins).mean() + penalty * w @ w, np.abs(margins) <= 1 + tol


@hinge.mistake
def hinge_summed(X: Array, y: Array, w: Array, b: float, penalty: float, tol: float = 0) -> Any:
    """Your loss grows with the number of rows. Is it a sum or a mean?"""
    margins = y * (X @ w + b)
    return np.maximum(0, 1 - margins).sum() + penalty * w @ w, margins <= 1 + tol


@hinge.mistake
def textbook_half(X: Array, y: Array, w: Array, b: float, penalty: float, tol: float = 0) -> Any:
    """Your penalty term is too small. Many books halve it; does the contract?"""
    margins = y * (X @ w + b)
    return np.maximum(0, 1 - margins).mean() + penalty * w @ w / 2, margins <= 1 + tol


@hinge.mistake(slack=[1e-9, 1e-12])
def limit_padded(
    X: Array, y: Array, w: Array, b: float, penalty: float, tol: float = 0, slack: float = 1e-9
) -> Any:
    """You allow some slack of your own beyond the limit. That is what `tol` is for."""
    margins = y * (X @ w + b)
    return np.maximum(0, 1 - margins).mean() + penalty * w @ w, margins <= 1 + tol + slack


@hinge.also_right
def hinge_by_loop(X: Array, y: Array, w: Array, b: float, penalty: float, tol: float = 0) -> Any:
    total, support = 0.0, []
    for row, label in zip(X, y, strict=True):
        margin = label * (sum(row * w) + b)
        total += max(0, 1 - margin)
        support.append(margin <= 1 + tol)
    return total / len(X) + penalty * sum(w * w), support


@hinge.also_right
def by_shortfall(X: Array, y: Array, w: Array, b: float, penalty: float, tol: float = 0) -> Any:
    shortfall = 1 - (y[:, None] * X) @ w - y * b
    loss = np.mean(shortfall + np.abs(shortfall)) / 2
    return loss + penalty * np.linalg.norm(w) ** 2, shortfall >= -tol
