from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import whole_numbers
from grader_tests.stochastic_gradient._inputs import problem
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import stochastic_gradient as solutions

gradients = Exercise(solutions.per_example_gradients)
gradients.example(
    "three rows, two weights",
    """
    X = np.array([[1.0, 1.0], [-2.0, 1.0], [0.5, 1.0]])
    per_example_gradients(X, np.array([1.0, 0.0, 2.0]), np.array([0.3, -0.2]))
    """,
)
gradients.example(
    "one row", "per_example_gradients(np.array([[2, 3]]), np.array([1]), np.array([1, 1]))"
)


@gradients.case(points=4.2)
def gradient_designs(rng: Rng) -> Calls:
    """Tall, square and wide design matrices, including one row or one column, with errors of any
    size."""
    for n, d in [(3, 2), (3, 3), (2, 5), (1, 3), (5, 1), (1, 1), (120, 7)]:
        yield *problem(rng, n, d), rng.normal(size=d)
    for scale in (1e-8, 1e-4, 1e4, 1e8):
        X, y = problem(rng, 4, 2)
        yield X, scale * y, scale * rng.normal(size=2)
    yield *problem(rng, 3, 2), np.zeros(2)
    X, w = rng.uniform(1, 2, (3, 2)), rng.uniform(1, 2, 2)
    yield X, X @ w + rng.uniform(2e-9, 8e-9, 3), w


@gradients.corner(points=1.8)
def gradient_types(rng: Rng) -> Calls:
    """Integer design matrices, targets and weights, separately and together."""
    X, y, w = (
        whole_numbers(rng, 4, 2, high=3),
        whole_numbers(rng, 4, high=3),
        whole_numbers(rng, 2, high=3),
    )
    yield X, rng.normal(size=4), rng.normal(size=2)
    yield X, rng.normal(size=4), w
    yield rng.normal(size=(4, 2)), y, w
    yield X, y, w


@gradients.mistake
def two_forgotten(X: Array, y: Array, w: Array) -> Array:
    """These are the gradients of half the squared error. This loss has no factor of one half."""
    return (X @ w - y)[:, None] * X


@gradients.mistake
def divided_by_n(X: Array, y: Array, w: Array) -> Array:
    """You divide by $N$, but one example's loss does not depend on how many others there are."""
    return 2 * (X @ w - y)[:, None] * X / len(X)


@gradients.mistake
def uphill(X: Array, y: Array, w: Array) -> Array:
    """Your vectors point in the direction in which the loss falls. A gradient points in the
    opposite direction. Check the sign of the error."""
    return 2 * (y - X @ w)[:, None] * X


@gradients.mistake
def columns_scaled(X: Array, y: Array, w: Array) -> Array:
    """A 1-D array broadcasts along the last axis, so your residuals scale columns, not rows."""
    return 2 * (X @ w - y) * X


@gradients.mistake
def whole_gradients(X: Array, y: Array, w: Array) -> Array:
    """Your result has the dtype of `X`. With an integer `X`, it loses the fractional parts."""
    return (2 * (X @ w - y)[:, None] * X).astype(X.dtype)


@gradients.mistake
def small_errors_dropped(X: Array, y: Array, w: Array) -> Array:
    """You treat a small error as zero. Its gradient is small but not zero, and needs no special
    case."""
    return 2 * np.where(np.isclose(X @ w, y), 0, X @ w - y)[:, None] * X


@gradients.mistake
def full_gradient_repeated(X: Array, y: Array, w: Array) -> Any:
    """Every row of your result is the gradient of the mean loss. Row $i$ must use only example
    $i$."""
    return np.tile(2 * X.T @ (X @ w - y) / len(X), (len(X), 1))


@gradients.mistake
def multiplied_by_weights(X: Array, y: Array, w: Array) -> Any:
    """You multiply each error by the weights. The derivative of a prediction with respect to the
    weights is the example's row of `X`."""
    return 2 * np.outer(X @ w - y, w)


@gradients.mistake
def each_weight_alone(X: Array, y: Array, w: Array) -> Any:
    """You compute a separate error for each weight. An example has one prediction, which sums over
    all its features, and so one error."""
    return 2 * (X * w - y[:, None]) * X


@gradients.probe
def rows_are_separate(rng: Rng) -> Script:
    """Your gradient for one example changes when only the other examples change. Each example's
    loss depends only on its own row and target."""
    (X, y), w = problem(rng, 4, 2), rng.normal(size=2)
    before = yield construct(X, y, w)
    return close(before[0], (yield construct(X * [[1], [2], [3], [4]], y + [0, 1, 2, 3], w))[0])


@gradients.probe
def linear_in_the_errors(rng: Rng) -> Script:
    """When every prediction error is doubled, your gradients are not doubled. The derivative of a
    squared error is proportional to the error."""
    (X, errors), w = problem(rng, 4, 2), rng.normal(size=2)
    once = yield construct(X, X @ w - errors, w)
    return close(2 * once, (yield construct(X, X @ w - 2 * errors, w)))


@gradients.probe
def slope_of_each_loss(rng: Rng) -> Script:
    """A row of your result is not the gradient of that example's own squared error. This loss has
    no factor of one half, and is not divided by the number of examples.
    """
    return (
        yield from agrees(solutions.per_example_gradients, *problem(rng, 4, 2), rng.normal(size=2))
    )


@gradients.also_right
def gradients_by_loop(X: Array, y: Array, w: Array) -> Any:
    return [2 * (row @ w - target) * row for row, target in zip(X, y, strict=True)]


@gradients.also_right
def by_outer_products(X: Array, y: Array, w: Array) -> Array:
    return 2 * (np.einsum("ij,ik,k->ij", X, X, w) - np.diag(y) @ X)
