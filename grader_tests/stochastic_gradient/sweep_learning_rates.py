import math
from typing import Any

import numpy as np

from grader_tests._inputs import whole_numbers
from grader_tests.stochastic_gradient._answer_parts import descend
from grader_tests.stochastic_gradient._inputs import problem
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import stochastic_gradient as solutions

sweep = Exercise(solutions.sweep_learning_rates, rtol=1e-7, atol=1e-12)
sweep.example(
    "two rates, two updates",
    """
    X, y = np.array([[1.0, 1.0], [-2.0, 1.0], [0.5, 1.0]]), np.array([1.0, 0.0, 2.0])
    sweep_learning_rates(X, y, np.array([[2, 0], [1, 2]]), np.array([0.01, 0.1]))
    """,
)
sweep.example(
    "a run that is abandoned",
    "sweep_learning_rates(X, y, np.array([[0], [1], [2]]), np.array([30.0]))",
)


@sweep.case(points=3.4)
def stable_rates(rng: Rng) -> Calls:
    """Stable rates in any order, on designs and batches of many shapes."""
    shapes = [
        (3, 2, 2, 2, 2),
        (4, 1, 3, 1, 1),
        (1, 2, 2, 1, 2),
        (3, 3, 3, 5, 3),
        (30, 4, 300, 4, 2),
    ]
    for n, d, n_updates, size, n_rates in shapes:
        batches = rng.integers(0, n, (n_updates, size))
        yield *problem(rng, n, d), batches, rng.uniform(0.01, 0.3, n_rates)


@sweep.case(points=2.2)
def diverging_rates(rng: Rng) -> Calls:
    """Rates that diverge among rates that do not, with targets large and small."""
    for scale, n_updates in [(1, 4), (1e-3, 12), (1e4, 12), (1, 40), (1e-9, 6), (1e9, 6)]:
        X, y = rng.uniform(1, 1.5, (3, 1)), scale * rng.uniform(1, 2, 3)
        yield X, y, rng.integers(0, 3, (n_updates, 2)), np.array([20, 0.01, 2, 1e-4])


@sweep.corner(points=1.2)
def abandoned_for_good(rng: Rng) -> Calls:
    """Losses on the limit and just above it, and ones that fall back or climb from a low."""
    X, y = np.array([[1000.0], [1.0]]), rng.uniform(1, 2, 2)
    yield X, y, np.array([[0], [1], [1]]), np.array([0.5])
    exact = 2.0 ** rng.integers(-3, 4, 1)
    yield np.ones((1, 1)), exact, np.array([[0]]), np.array([500.4999, 500.5, 500.5001])
    X, y = np.array([[1.0], [3.0]]), np.array([1, 3 + rng.uniform(1e-4, 2e-4)])
    yield X, y, np.array([[0], [1], [1], [1], [1], [1], [1]]), np.array([0.5])


@sweep.corner(points=1.2)
def sweep_types(rng: Rng) -> Calls:
    """Integer data, a repeated rate, and a run of no updates."""
    X, y = whole_numbers(rng, 3, 2, high=3), whole_numbers(rng, 3, high=3)
    yield X, y, rng.integers(0, 3, (3, 2)), rng.uniform(0.01, 0.05, 2)[[0, 1, 0]]
    yield *problem(rng, 3, 2), np.zeros((0, 2), int), rng.uniform(0.01, 0.3, 2)


def curves(X: Array, y: Array, batches: Array, rates: Array) -> Array:
    paths = [descend(X, y, batches, rate) for rate in rates]
    return np.array([np.mean((path @ X.T - y) ** 2, axis=1) for path in paths])


def abandon(losses: Array, limit: Any) -> Array:
    return np.where(np.logical_or.accumulate(losses > limit, axis=1), np.inf, losses)


@sweep.mistake
def weights_carried_over(X: Array, y: Array, batches: Array, rates: Array) -> Array:
    """Only your first run starts from zero. The others begin where the previous one ended."""
    w, losses = np.zeros(X.shape[1]), np.full((len(rates), len(batches) + 1), np.inf)
    for r, rate in enumerate(rates):
        losses[r, 0] = np.mean((X @ w - y) ** 2)
        for t, rows in enumerate(batches, 1):
            w = w - rate * 2 * X[rows].T @ (X[rows] @ w - y[rows]) / len(rows)
            if np.mean((X @ w - y) ** 2) > 1e6 * losses[r, 0]:
                break
            losses[r, t] = np.mean((X @ w - y) ** 2)
    return losses


@sweep.mistake
def never_abandoned(X: Array, y: Array, batches: Array, rates: Array) -> Array:
    """Your diverging runs go on until they overflow. When should a run be abandoned?"""
    return curves(X, y, batches, rates)


@sweep.mistake
def absolute_limit(X: Array, y: Array, batches: Array, rates: Array) -> Array:
    """Your limit is a fixed number, so it depends on the units of $y$. It should be a ratio."""
    losses = curves(X, y, batches, rates)
    losses[:, 1:] = abandon(losses[:, 1:], 1e6)
    return losses


@sweep.mistake
def allowed_back(X: Array, y: Array, batches: Array, rates: Array) -> Array:
    """You blank out the large losses one by one, but an abandoned run stays abandoned."""
    losses = curves(X, y, batches, rates)
    return np.where(losses <= 1e6 * losses[0, 0], losses, np.inf)


@sweep.mistake
def rates_halved(X: Array, y: Array, batches: Array, rates: Array) -> Array:
    """Each update goes half as far as it should. Differentiate the square once more."""
    return abandon(curves(X, y, batches, rates / 2), 1e6 * np.mean(y**2))


@sweep.mistake
def limit_from_the_lowest(X: Array, y: Array, batches: Array, rates: Array) -> Array:
    """Your limit follows the lowest loss so far. Which loss does the contract compare with?"""
    losses = curves(X, y, batches, rates)
    return abandon(losses, 1e6 * np.minimum.accumulate(losses, axis=1))


@sweep.mistake
def limit_floored(X: Array, y: Array, batches: Array, rates: Array) -> Array:
    """You guard against a starting loss of zero, which cannot occur. In tiny units it is tiny."""
    return abandon(curves(X, y, batches, rates), 1e6 * max(np.mean(y**2), 1e-12))


@sweep.also_right
def all_rates_at_once(X: Array, y: Array, batches: Array, rates: Array) -> Array:
    W = np.zeros((len(rates), X.shape[1]))
    losses = [np.full(len(rates), np.mean(y**2))]
    for rows in batches:
        W = W - 2 * rates[:, None] * ((W @ X[rows].T - y[rows]) @ X[rows]) / len(rows)
        losses.append(np.mean((W @ X.T - y) ** 2, axis=1))
    return abandon(np.transpose(losses), 1e6 * np.mean(y**2))


@sweep.also_right
def sweep_by_loop(X: Array, y: Array, batches: Array, rates: Array) -> Any:
    table = []
    for rate in rates:
        w, curve = np.zeros(X.shape[1]), [sum(y**2) / len(y)]
        for rows in batches:
            w = w - rate * sum(2 * (X[i] @ w - y[i]) * X[i] for i in rows) / len(rows)
            loss = sum((X @ w - y) ** 2) / len(y)
            curve.append(loss if curve[-1] < math.inf and loss / curve[0] <= 1e6 else math.inf)
        table.append(curve)
    return table
