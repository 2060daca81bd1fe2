from typing import Any

import numpy as np

from grader_tests._agreement import agrees
from grader_tests._inputs import SCALES
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import model_tour as solutions

hinge = Exercise(solutions.hinge_and_support, banned=["sklearn", "statsmodels", "seaborn"])
hinge.example(
    "margins above 1, equal to 1, below 1 and negative",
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
    """Integer rows with a margin of exactly 1, and floats slightly above and below it."""
    for b in (0, int(rng.integers(1, 5))):
        y = rng.permutation([1, -1, 1, -1, 1])
        yield (y * [1, 1, 2, 0, -2] - b)[:, None], y, np.array([1]), b, rng.uniform(0.1, 1)
    gaps = np.geomspace(1e-14, 0.1, 11)
    y = rng.choice([-1.0, 1.0], 22)
    yield (y * (1 + np.r_[gaps, -gaps]) / 2)[:, None], y, np.array([2.0]), 0.0, 0.25


@hinge.case(points=1.6)
def with_tolerance(rng: Rng) -> Calls:
    """A tolerance that makes more rows support vectors."""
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
    """You keep only rows near the boundary. A row that is far on the wrong side is also a support
    vector.
    """
    margins = y * (X @ w + b)
    return np.maximum(0, 1 - margins).mean() + penalty * w @ w, np.abs(margins) <= 1 + tol


@hinge.mistake
def hinge_summed(X: Array, y: Array, w: Array, b: float, penalty: float, tol: float = 0) -> Any:
    """Your loss grows with the number of rows. Should it be a sum or a mean?"""
    margins = y * (X @ w + b)
    return np.maximum(0, 1 - margins).sum() + penalty * w @ w, margins <= 1 + tol


@hinge.mistake
def textbook_half(X: Array, y: Array, w: Array, b: float, penalty: float, tol: float = 0) -> Any:
    """Your penalty term is too small. Many books multiply it by 1/2, but the docstring does not."""
    margins = y * (X @ w + b)
    return np.maximum(0, 1 - margins).mean() + penalty * w @ w / 2, margins <= 1 + tol


@hinge.mistake(slack=[1e-9, 1e-12])
def limit_padded(
    X: Array, y: Array, w: Array, b: float, penalty: float, tol: float = 0, slack: float = 1e-9
) -> Any:
    """You add a small number of your own to the limit. Use only `tol`."""
    margins = y * (X @ w + b)
    return np.maximum(0, 1 - margins).mean() + penalty * w @ w, margins <= 1 + tol + slack


@hinge.mistake
def only_on_the_margin(
    X: Array, y: Array, w: Array, b: float, penalty: float, tol: float = 0
) -> Any:
    """You keep only rows whose margin is about 1. Rows with a smaller margin are support vectors
    too.
    """
    margins = y * (X @ w + b)
    return np.maximum(0, 1 - margins).mean() + penalty * w @ w, np.abs(margins - 1) <= tol


@hinge.mistake
def length_not_squared(
    X: Array, y: Array, w: Array, b: float, penalty: float, tol: float = 0
) -> Any:
    """Your penalty uses the length of `w`. It must use the squared length."""
    margins = y * (X @ w + b)
    return np.maximum(0, 1 - margins).mean() + penalty * np.linalg.norm(w), margins <= 1 + tol


@hinge.mistake
def intercept_penalised(
    X: Array, y: Array, w: Array, b: float, penalty: float, tol: float = 0
) -> Any:
    """Your penalty includes the intercept `b`. Only `w` is penalised."""
    margins = y * (X @ w + b)
    return np.maximum(0, 1 - margins).mean() + penalty * (w @ w + b**2), margins <= 1 + tol


@hinge.mistake
def hinge_squared(X: Array, y: Array, w: Array, b: float, penalty: float, tol: float = 0) -> Any:
    """You square the hinge loss of each row. The SVM uses the hinge loss itself."""
    margins = y * (X @ w + b)
    return np.mean(np.maximum(0, 1 - margins) ** 2) + penalty * w @ w, margins <= 1 + tol


@hinge.probe
def support_vectors(rng: Rng) -> Script:
    """Your support vectors are not the rows with `y * (X @ w + b) <= 1`. They include the rows
    inside the margin and all the misclassified rows. The margin is not divided by the length of
    `w`.
    """
    margins, y = np.array([-3, -0.4, 0.5, 0.9, 1.3, 4]), rng.permutation([1, -1] * 3)
    _, support = yield construct(((y * margins - 0.7) / 2)[:, None], y, np.array([2.0]), 0.7, 0.1)
    return np.array_equal(support, margins <= 1)


@hinge.probe
def tolerance_stays_out(rng: Rng) -> Script:
    """Your objective changes with `tol`.
    The tolerance affects only which rows are support vectors.
    """
    arguments = rng.normal(size=(6, 2)), np.array([1, -1] * 3), rng.normal(size=2), 0.3, 0.1
    exact, _ = yield construct(*arguments, 0.0)
    loose, _ = yield construct(*arguments, 0.5)
    return bool(np.isclose(exact, loose))


@hinge.probe
def mean_hinge_loss(rng: Rng) -> Script:
    """With no penalty, your objective is not the mean of `max(0, 1 - margin)` over all the rows.
    The loss starts at a margin of 1, and rows with zero loss also count in the mean.
    """
    margins, y = np.array([-3, -0.4, 0.5, 0.9, 1.3, 4]), rng.permutation([1, -1] * 3)
    loss, _ = yield construct(((y * margins - 0.7) / 2)[:, None], y, np.array([2.0]), 0.7, 0.0)
    return bool(np.isclose(loss, np.maximum(0, 1 - margins).mean()))


@hinge.probe
def penalty_term(rng: Rng) -> Script:
    """Your objective is right with no penalty, but wrong with one. The term that is added to the
    mean hinge loss is `penalty` times the sum of the squared weights. It does not include `b`.
    """
    X, y = rng.normal(size=(6, 2)), np.array([1, -1] * 3)
    return (
        yield from agrees(solutions.hinge_and_support, X, y, rng.normal(size=2), 0.3, 0.4, part=0)
    )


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
