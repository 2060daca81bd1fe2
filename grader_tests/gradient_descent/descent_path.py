import math
from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import SCALES, away_from_zero, integer_design, whole_numbers, with_ones
from grader_tests.gradient_descent._answer_parts import eigenvalues
from grader_tests.gradient_descent._inputs import conditioned
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import gradient_descent as solutions
from solutions.given import regression_data

descent = Exercise(solutions.descent_path, rtol=1e-8, atol=1e-8)
descent.equivalent("np.array(path) -> path", "A list counts as an array.")
descent.example(
    "two steps",
    """
    X, y = np.array([[0.0, 1.0], [1.0, 1.0], [2.0, 1.0]]), np.array([1.0, 2.0, 4.0])
    descent_path(X, y, np.zeros(2), 0.1, 2)
    """,
)
descent.example("an integer start", "descent_path(X, y, np.array([2, -1]), 0.25, 1)")
descent.example("no steps", "descent_path(X, y, np.array([2.0, -1.0]), 0.1, 0)")


def run(rng: Rng, X: Array, share: float, n_steps: int, scale: float = 1) -> tuple[Any, ...]:
    """Arguments for a run at this share of the stability limit."""
    y, start = scale * rng.normal(size=len(X)), away_from_zero(rng, X.shape[1])
    return X, y, start, float(share * 2 / eigenvalues(X)[-1]), n_steps


@descent.case(points=7.4)
def short_runs(rng: Rng) -> Calls:
    """Short runs on tall, square and wide design matrices, including no steps at all."""
    for n, p, n_steps in [(3, 2, 2), (3, 3, 1), (2, 4, 5), (5, 1, 3), (1, 1, 2), (3, 2, 0)]:
        yield run(rng, conditioned(rng, n, p), rng.uniform(0.1, 0.4), n_steps)
    yield run(rng, with_ones(rng, 60, 5, mean=2), 0.8, 20)
    X, y, _, step, n_steps = run(rng, with_ones(rng, 4, 2, mean=2), 0.3, 4)
    yield X, y, np.zeros(2), step, n_steps


@descent.corner(points=1.2)
def integer_runs(rng: Rng) -> Calls:
    """Integer starts, design matrices and targets."""
    X, y, start = (
        integer_design(rng, 3, 2, max_condition=30),
        whole_numbers(rng, 3),
        whole_numbers(rng, 2),
    )
    yield X, y, start, rng.uniform(0.005, 0.015), 2
    yield X, rng.normal(size=3), rng.normal(size=2), 0.01, 3
    yield conditioned(rng, 3, 2), y, start, 1, 3


@descent.corner(points=1.4)
def long_runs(rng: Rng) -> Calls:
    """Runs that converge, move very slowly or diverge. None of them may stop early."""
    yield run(rng, conditioned(rng, 2, 1), 0.5, 3)
    yield run(rng, conditioned(rng, 3, 2, 2), 0.6, 60)
    yield run(rng, conditioned(rng, 4, 2, 1000), 0.9, 500)
    yield run(rng, conditioned(rng, 3, 2), 1.05, 60)
    yield run(rng, conditioned(rng, 2, 1), 5, 90)
    # Each move is far below the tolerance, and their sum is above it.
    yield np.ones((1, 1)), rng.uniform(3.5, 4.5, 1), np.zeros(1), 1e-11, 300


@descent.corner(points=1)
def descent_scales(rng: Rng) -> Calls:
    """Very small and very large designs, with suitable learning rates."""
    for scale in SCALES[::2]:
        yield run(rng, conditioned(rng, 3, 2, scale=scale), 0.4, 3, scale)
    X, y, start, step, n_steps = run(rng, conditioned(rng, 3, 2, scale=1e-6), 0.4, 3, 1e-10)
    yield X, y, 1e-4 * start, step, n_steps


def regression_mse(w: Array) -> Any:
    X, y = regression_data()
    return np.mean((X @ w - y) ** 2)


@descent.stated(
    points=0.5,
    values={
        "03.mse_below_limit": lambda below, above: regression_mse(below[-1]),
        "03.mse_above_limit": lambda below, above: regression_mse(above[-1]),
    },
)
def either_side_of_the_limit() -> Calls:
    """The course reading's runs at 0.99 and 1.01 times the limit."""
    X, y = regression_data()
    for share in (0.99, 1.01):
        yield X, y, np.zeros(4), float(share * solutions.descent_step_limit(X)), 200


@descent.stated(
    points=0.5,
    values={
        "03.factor_half_limit": lambda half, whole: half[1] / half[0],
        "03.factor_at_limit": lambda half, whole: whole[1] / whole[0],
    },
)
def stated_factors() -> Calls:
    """The course reading's error factors at half the limit and at the limit."""
    for step in (0.5, 1.0):
        yield np.ones((1, 1)), np.zeros(1), np.ones(1), step, 1


@descent.mistake
def half_squared_error(X: Array, y: Array, start: Array, step: float, n_steps: int) -> Array:
    r"""Your steps are half as long as they should be. This loss has no factor of $\tfrac12$."""
    path = [start]
    for _ in range(n_steps):
        path.append(path[-1] - step * X.T @ (X @ path[-1] - y) / len(X))
    return np.array(path)


@descent.mistake
def summed_over_rows(X: Array, y: Array, start: Array, step: float, n_steps: int) -> Array:
    """Your steps grow with the number of rows. Is the loss a sum or a mean?"""
    path = [start]
    for _ in range(n_steps):
        path.append(path[-1] - step * 2 * X.T @ (X @ path[-1] - y))
    return np.array(path)


@descent.mistake
def aliased_rows(X: Array, y: Array, start: Array, step: float, n_steps: int) -> Array:
    """Every row is the last iterate. An update in place, such as `w -= ...`, also changes the
    arrays that you stored."""
    w = start.astype(float)
    path = [w]
    for _ in range(n_steps):
        w -= step * 2 * X.T @ (X @ w - y) / len(X)
        path.append(w)
    return np.array(path)


@descent.mistake
def start_left_out(X: Array, y: Array, start: Array, step: float, n_steps: int) -> Array:
    """Your result has one row too few. Row 0 must be the start."""
    w, path = start, []
    for _ in range(n_steps):
        w = w - step * 2 * X.T @ (X @ w - y) / len(X)
        path.append(w)
    return np.array(path)


@descent.mistake
def integer_path(X: Array, y: Array, start: Array, step: float, n_steps: int) -> Array:
    """Your result has the dtype of `start`. With an integer start, it loses the fractional
    parts."""
    path = np.tile(start, (n_steps + 1, 1))
    for t in range(n_steps):
        path[t + 1] = path[t] - step * 2 * X.T @ (X @ path[t] - y) / len(X)
    return path


@descent.mistake
def rate_as_a_length(X: Array, y: Array, start: Array, step: float, n_steps: int) -> Array:
    """All your steps have the same length. The learning rate multiplies the gradient itself, so do
    not normalise the gradient."""
    path = [start]
    for _ in range(n_steps):
        slope = X.T @ (X @ path[-1] - y)
        path.append(path[-1] - step * slope / np.linalg.norm(slope))
    return np.array(path)


@descent.mistake(floor=[1e-6, 1e-8, 1e-10, 1e-12])
def stops_when_flat(
    X: Array, y: Array, start: Array, step: float, n_steps: int, floor: float = 1e-8
) -> Array:
    """You stop when the gradient is small. With very small inputs it is small from the start. Take
    every step."""
    path = [start]
    for _ in range(n_steps):
        slope = 2 * X.T @ (X @ path[-1] - y) / len(X)
        path.append(path[-1] - step * slope * (np.linalg.norm(slope) >= floor))
    return np.array(path)


@descent.mistake(floor=[1e-8, 1e-10])
def stops_when_slow(
    X: Array, y: Array, start: Array, step: float, n_steps: int, floor: float = 1e-8
) -> Array:
    """You stop when a step is very small, but many small steps can make a large change. Take every
    step."""
    path = [start]
    for _ in range(n_steps):
        move = step * 2 * X.T @ (X @ path[-1] - y) / len(X)
        path.append(path[-1] - move * (np.linalg.norm(move) >= floor))
    return np.array(path)


def slope_at(X: Array, y: Array, w: Array) -> Array:
    return 2 * X.T @ (X @ w - y) / len(X)


@descent.mistake
def gradient_computed_once(X: Array, y: Array, start: Array, step: float, n_steps: int) -> Any:
    """You use the gradient at the start for every step. Compute it again at each new iterate."""
    return start - step * np.outer(np.arange(n_steps + 1), slope_at(X, y, start))


@descent.mistake
def uphill(X: Array, y: Array, start: Array, step: float, n_steps: int) -> Any:
    """You move in the direction of the gradient, so the loss rises. Check the sign of your update
    and of your errors."""
    path = [start]
    for _ in range(n_steps):
        path.append(path[-1] + step * 2 * X.T @ (X @ path[-1] - y) / len(X))
    return np.array(path)


@descent.mistake
def starts_from_zero(X: Array, y: Array, start: Array, step: float, n_steps: int) -> Any:
    """You start from zero weights. Start from the given `start`."""
    path = [np.zeros(len(start))]
    for _ in range(n_steps):
        path.append(path[-1] - step * 2 * X.T @ (X @ path[-1] - y) / len(X))
    return np.array(path)


@descent.mistake
def one_weight_at_a_time(X: Array, y: Array, start: Array, step: float, n_steps: int) -> Any:
    """You update the weights one after another, so later weights use the new values of earlier
    ones. Compute the whole gradient first, then update all weights together."""
    path = [start.astype(float)]
    for _ in range(n_steps):
        w = path[-1].copy()
        for j in range(len(w)):
            w[j] -= step * slope_at(X, y, w)[j]
        path.append(w)
    return np.array(path)


@descent.probe
def iterates_are_kept(rng: Rng) -> Script:
    """Your path shows the same weights after several different updates. Each row must be one
    gradient step from the row before it, and must not change after you store it. Note that
    `w -= ...` also changes a stored `w` that is not a copy.
    """
    X, y, start, step, n_steps = run(rng, conditioned(rng, 4, 2), 0.3, 3)
    path = yield construct(X, y, start, step, n_steps)
    return close(path[-1], start) or not close(path[1], path[-1])


@descent.probe
def begins_at_the_start(rng: Rng) -> Script:
    """Row 0 of your result is not `start`. Store a copy of the starting weights before the first
    step."""
    X, y, start, step, n_steps = run(rng, conditioned(rng, 4, 2), 0.3, 3)
    return close((yield construct(X, y, start, step, n_steps))[0], start)


@descent.probe
def rows_are_used_together(rng: Rng) -> Script:
    """Your path changes when the rows of the data are reordered. Each step of gradient descent uses
    the mean gradient of all the rows, at the same weights."""
    X, y, *rest = run(rng, conditioned(rng, 4, 2), 0.3, 3)
    before = yield construct(X, y, *rest)
    return close(before, (yield construct(X[::-1].copy(), y[::-1].copy(), *rest)))


@descent.probe
def every_step_is_the_same_rule(rng: Rng) -> Script:
    """Your first step is correct, but later steps are not. Every step uses the same learning rate,
    and only the gradient at the current weights."""
    args = run(rng, conditioned(rng, 4, 2), 0.3, 4)
    path, right = (yield construct(*args)), solutions.descent_path(*args)
    return not close(path[1], right[1]) or close(path, right)


@descent.probe
def takes_every_step(rng: Rng) -> Script:
    """Your path is correct for a stable rate, but not for a rate above the stability limit. Take
    every step as given, even when the loss rises."""
    X = conditioned(rng, 4, 2)
    stable = yield from agrees(solutions.descent_path, *run(rng, X, 0.3, 4))
    return not stable or (yield from agrees(solutions.descent_path, *run(rng, X, 3, 20)))


@descent.probe
def follows_the_gradient(rng: Rng) -> Script:
    """Your first step is not parallel to the gradient of the mean squared error. Gradient descent
    multiplies every entry of that gradient by the same learning rate."""
    X, y, start, step, n_steps = run(rng, conditioned(rng, 5, 3), 0.3, 1)
    path = yield construct(X, y, start, step, n_steps)
    return close(np.cross(path[1] - start, slope_at(X, y, start)), 0)


@descent.probe
def step_has_the_right_length(rng: Rng) -> Script:
    """Your first step is parallel to the gradient, but its length or its sign is wrong. A step
    moves against the gradient of the mean squared error, by exactly `step` times that gradient.
    """
    return (
        yield from agrees(solutions.descent_path, *run(rng, conditioned(rng, 5, 3), 0.3, 1), part=1)
    )


@descent.also_right
def descent_by_loop(X: Array, y: Array, start: Array, step: float, n_steps: int) -> Any:
    path, rows = [start.tolist()], list(zip(X.tolist(), y.tolist(), strict=True))
    for _ in range(n_steps):
        w = list(path[-1])
        for row, target in rows:
            miss = math.fsum(x * weight for x, weight in zip(row, path[-1], strict=True)) - target
            for j, x in enumerate(row):
                w[j] -= 2 * step * miss * x / len(rows)
        path.append(w)
    return path


@descent.also_right
def as_an_affine_map(X: Array, y: Array, start: Array, step: float, n_steps: int) -> Array:
    rate = 2 * step / len(y)
    A, c = np.eye(len(start)) - rate * (X.T @ X), rate * (y @ X)
    path = np.empty((n_steps + 1, len(start)))
    path[0] = start
    for t in range(n_steps):
        path[t + 1] = A @ path[t] + c
    return path
