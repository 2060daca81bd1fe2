import math
from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import whole_numbers
from grader_tests.stochastic_gradient._answer_parts import descend
from grader_tests.stochastic_gradient._inputs import problem
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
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
    "a run that is stopped",
    "sweep_learning_rates(X, y, np.array([[0], [1], [2]]), np.array([30.0]))",
)


@sweep.case(points=3.4)
def stable_rates(rng: Rng) -> Calls:
    """Stable rates in any order, on design matrices and batches of many shapes."""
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
    """Diverging and stable rates together, with large and small targets."""
    for scale, n_updates in [(1, 4), (1e-3, 12), (1e4, 12), (1, 40), (1e-9, 6), (1e9, 6)]:
        X, y = rng.uniform(1, 1.5, (3, 1)), scale * rng.uniform(1, 2, 3)
        yield X, y, rng.integers(0, 3, (n_updates, 2)), np.array([20, 0.01, 2, 1e-4])


@sweep.corner(points=1.2)
def abandoned_for_good(rng: Rng) -> Calls:
    """Losses at the limit and just above it, losses that fall again after passing it, and losses
    that rise from a low value."""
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
    """Your diverging runs continue until they overflow. When should a run be stopped?"""
    return curves(X, y, batches, rates)


@sweep.mistake
def absolute_limit(X: Array, y: Array, batches: Array, rates: Array) -> Array:
    """Your limit is a fixed number, so it depends on the units of $y$. It should be a ratio."""
    losses = curves(X, y, batches, rates)
    losses[:, 1:] = abandon(losses[:, 1:], 1e6)
    return losses


@sweep.mistake
def allowed_back(X: Array, y: Array, batches: Array, rates: Array) -> Array:
    """You replace only the large losses with infinity. After a run is stopped, the whole rest of
    its row is infinity."""
    losses = curves(X, y, batches, rates)
    return np.where(losses <= 1e6 * losses[0, 0], losses, np.inf)


@sweep.mistake
def rates_halved(X: Array, y: Array, batches: Array, rates: Array) -> Array:
    """Each update is half as large as it should be. Check the derivative of the square."""
    return abandon(curves(X, y, batches, rates / 2), 1e6 * np.mean(y**2))


@sweep.mistake
def limit_from_the_lowest(X: Array, y: Array, batches: Array, rates: Array) -> Array:
    """Your limit is relative to the lowest loss so far. The docstring compares with the starting
    loss."""
    losses = curves(X, y, batches, rates)
    return abandon(losses, 1e6 * np.minimum.accumulate(losses, axis=1))


@sweep.mistake
def limit_floored(X: Array, y: Array, batches: Array, rates: Array) -> Array:
    """You set a lower limit for the starting loss. It is never zero, but with very small targets it
    can be below your limit."""
    return abandon(curves(X, y, batches, rates), 1e6 * max(np.mean(y**2), 1e-12))


@sweep.mistake(after=[True, False])
def batch_loss_recorded(
    X: Array, y: Array, batches: Array, rates: Array, after: bool = True
) -> Any:
    """You record the loss of the batch. The update uses the batch, but the recorded loss must use
    all the rows."""
    losses = np.full((len(rates), len(batches) + 1), np.mean(y**2))
    for r, rate in enumerate(rates):
        path = descend(X, y, batches, rate)
        weights = path[1:] if after else path[:-1]
        losses[r, 1:] = np.mean((np.einsum("tbd,td->tb", X[batches], weights) - y[batches]) ** 2, 1)
    return abandon(losses, 1e6 * np.mean(y**2))


@sweep.mistake
def full_gradient(X: Array, y: Array, batches: Array, rates: Array) -> Any:
    """Every update uses the gradient of all the rows. Update $t$ must use only the rows in
    `batches[t]`."""
    every_row = np.tile(np.arange(len(X)), (len(batches), 1))
    return solutions.sweep_learning_rates(X, y, every_row, rates)


@sweep.mistake
def batch_summed(X: Array, y: Array, batches: Array, rates: Array) -> Any:
    """Your updates grow with the batch size. The loss of a batch is a mean, not a sum."""
    return solutions.sweep_learning_rates(X, y, batches, rates * batches.shape[1])


@sweep.mistake
def recorded_before_the_update(X: Array, y: Array, batches: Array, rates: Array) -> Any:
    """You record each loss before its update, so your curve is one update late. Entry $t$ is the
    loss after $t$ updates."""
    losses = solutions.sweep_learning_rates(X, y, batches, rates)
    return np.column_stack([losses[:, 0], losses[:, :-1]])


@sweep.mistake
def first_large_loss_kept(X: Array, y: Array, batches: Array, rates: Array) -> Any:
    """You store the first loss that is above the limit. That entry must also be infinity."""
    losses = curves(X, y, batches, rates)
    losses[:, 1:][np.isinf(abandon(losses, 1e6 * np.mean(y**2))[:, :-1])] = np.inf
    return losses


@sweep.probe
def runs_are_separate(rng: Rng) -> Script:
    """The same rate gives you different curves in different rows. Every run must start from zero
    weights and use the same batches."""
    losses = yield construct(*problem(rng, 5, 2), rng.integers(0, 5, (3, 2)), np.array([0.1, 0.1]))
    return close(losses[0], losses[1])


@sweep.probe
def starts_at_zero_weights(rng: Rng) -> Script:
    """Your first column is not the mean squared error of zero weights on all the rows. Record it
    before the first update."""
    X, y = problem(rng, 5, 2)
    losses = yield construct(X, y, rng.integers(0, 5, (3, 2)), np.array([0.1]))
    return close(losses[0, 0], np.mean(y**2))


@sweep.probe
def loss_uses_all_rows(rng: Rng) -> Script:
    """Your losses after the updates do not change when a row outside every batch changes. The
    update uses the batch, but the recorded loss must use all the rows."""
    (X, y), rest = problem(rng, 5, 2), (rng.integers(0, 4, (3, 2)), np.array([0.1]))
    before = yield construct(X, y, *rest)
    return not close(before[0, 1], (yield construct(X, y + [0, 0, 0, 0, 9], *rest))[0, 1])


@sweep.probe
def update_uses_the_batch(rng: Rng) -> Script:
    """Your curves are correct when each batch contains all the rows, but not for smaller batches.
    Each update uses the mean gradient of its own batch only."""
    (X, y), rates, right = problem(rng, 5, 2), np.array([0.1]), solutions.sweep_learning_rates
    whole = yield from agrees(right, X, y, np.tile(np.arange(5), (3, 1)), rates)
    return not whole or (yield from agrees(right, X, y, rng.integers(0, 5, (3, 2)), rates))


@sweep.probe
def stable_curve(rng: Rng) -> Script:
    """Even for a small rate, your curve is not that of SGD. Each batch gives one step against the
    gradient of its mean squared error. After each step, record the mean squared error on all the
    rows.
    """
    batches = rng.integers(0, 5, (3, 2))
    return (
        yield from agrees(
            solutions.sweep_learning_rates, *problem(rng, 5, 2), batches, np.array([0.1])
        )
    )


@sweep.probe
def stopping_rule(rng: Rng) -> Script:
    """Your curves are correct for stable rates, but not for a rate that diverges. Stop a run at the
    first loss above `1e6` times its starting loss. That entry and all later ones are infinity, and
    the other runs continue."""
    X, y, right = (
        rng.uniform(1, 1.5, (3, 1)),
        rng.uniform(10, 20, 3),
        solutions.sweep_learning_rates,
    )
    batches = rng.integers(0, 3, (12, 2))
    stable = yield from agrees(right, X, y, batches, np.array([0.1, 0.01]))
    return not stable or (yield from agrees(right, X, y, batches, np.array([2.0, 0.01])))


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
