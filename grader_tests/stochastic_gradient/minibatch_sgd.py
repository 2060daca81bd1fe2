import math
from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import whole_numbers
from grader_tests.stochastic_gradient._answer_parts import descend
from grader_tests.stochastic_gradient._inputs import problem
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import stochastic_gradient as solutions
from solutions.given import regression_data


def shuffles(rng: Rng, n_epochs: int, n: int) -> Array:
    return rng.permuted(np.tile(np.arange(n), (n_epochs, 1)), axis=1)


sgd = Exercise(solutions.minibatch_sgd, rtol=1e-8, atol=1e-8)
sgd.example(
    "one epoch with a smaller last batch",
    """
    X, y = np.array([[1.0, 1.0], [-2.0, 1.0], [0.5, 1.0]]), np.array([1.0, 0.0, 2.0])
    minibatch_sgd(X, y, np.array([[2, 0, 1]]), 2, 0.1)
    """,
)
sgd.example(
    "two epochs with a step size for each update",
    "minibatch_sgd(X, y, np.array([[2, 0, 1], [1, 2, 0]]), 2, np.array([0.2, 0.1, 0.05, 0.02]))",
)


@sgd.case(points=4.4)
def whole_batches(rng: Rng) -> Calls:
    """Batch sizes that divide the number of rows, from one row to all of them."""
    shapes = [(4, 2, 2, 2), (3, 2, 1, 2), (3, 3, 3, 3), (2, 4, 1, 1), (1, 1, 1, 3), (60, 5, 6, 4)]
    for n, d, size, n_epochs in shapes:
        yield *problem(rng, n, d), shuffles(rng, n_epochs, n), size, rng.uniform(0.05, 0.3)


@sgd.corner(points=1.8)
def short_batches(rng: Rng) -> Calls:
    """A smaller last batch, and a batch size above the number of rows."""
    for n, d, size, n_epochs in [(3, 1, 2, 2), (8, 2, 3, 2), (3, 2, 5, 2), (47, 4, 10, 3)]:
        yield *problem(rng, n, d), shuffles(rng, n_epochs, n), size, rng.uniform(0.05, 0.3)


@sgd.case(points=3.7)
def scheduled_steps(rng: Rng) -> Calls:
    """A step size for each update, in one schedule for all the epochs."""
    for n, d, size, n_epochs in [(2, 2, 1, 2), (5, 2, 2, 3), (3, 3, 3, 3), (2, 1, 2, 1)]:
        steps = rng.uniform(0.02, 0.3, n_epochs * math.ceil(n / size))
        yield *problem(rng, n, d), shuffles(rng, n_epochs, n), size, steps


@sgd.corner(points=1.2)
def run_lengths(rng: Rng) -> Calls:
    """Runs of no updates and of 2,000, step sizes from very small to unstable, and very small or
    zero errors."""
    yield *problem(rng, 3, 2), shuffles(rng, 0, 3), 2, 0.1
    yield *problem(rng, 3, 2), shuffles(rng, 2, 3), 2, rng.uniform(1e-7, 2e-7)
    yield rng.uniform(1.5, 2, (4, 1)), rng.uniform(1, 2, 4), shuffles(rng, 45, 4), 2, 5
    yield *problem(rng, 20, 2), shuffles(rng, 200, 20), 2, rng.uniform(0.01, 0.1)
    X, y = problem(rng, 3, 2)
    yield X, y * [0, 1, 1], np.array([[0, 2, 1], [1, 0, 2]]), 1, rng.uniform(0.05, 0.3)
    yield 1e-6 * X, 1e-6 * y, shuffles(rng, 2, 3), 2, 1e12 * rng.uniform(0.05, 0.3)


@sgd.corner(points=0.9)
def repeats_and_integers(rng: Rng) -> Calls:
    """Rows that repeat within a batch, and integer data."""
    yield *problem(rng, 3, 2), rng.permuted([[0, 0, 2], [1, 2, 1]], axis=1), 3, 0.2
    yield *problem(rng, 9, 2), rng.integers(0, 9, (2, 9)), 4, 0.2
    yield *problem(rng, 3, 2), rng.permuted([[0, 2, 2]], axis=1), 5, 0.2
    yield (
        whole_numbers(rng, 4, 2, high=3),
        whole_numbers(rng, 4, high=3),
        shuffles(rng, 2, 4),
        2,
        0.03,
    )


def excess_loss(path: Array) -> float:
    X, y = regression_data()
    return np.mean((X @ path[-1] - y) ** 2) - np.mean((X @ np.linalg.lstsq(X, y)[0] - y) ** 2)


@sgd.stated(
    points=1, values={"04.sgd_weights": lambda path: path[-1], "04.sgd_excess_loss": excess_loss}
)
def fifty_epochs() -> tuple[Any, ...]:
    """The course reading's run of 50 epochs on the regression data."""
    rng = np.random.default_rng(1)
    return *regression_data(), np.array([rng.permutation(200) for _ in range(50)]), 32, 0.1


def cut(orders: Any, size: int) -> list[Array]:
    return [order[k : k + size] for order in orders for k in range(0, len(order), size)]


@sgd.mistake
def nominal_size(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Array:
    """Full batches are right, but a smaller batch changes the weights too little. Divide by the
    number of rows that the batch really has."""
    return descend(X, y, cut(orders, batch_size), step, lambda rows: batch_size)


@sgd.mistake
def all_rows_counted(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Array:
    """You divide a sum over the batch by the size of the whole data set."""
    return descend(X, y, cut(orders, batch_size), step, lambda rows: len(X))


@sgd.mistake
def batch_summed(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Array:
    """Your updates grow with the batch. Is the loss of a batch a sum or a mean?"""
    return descend(X, y, cut(orders, batch_size), step, lambda rows: 1)


@sgd.mistake
def half_steps(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Array:
    """Each update is half as large as it should be. Check the derivative of the square."""
    return descend(X, y, cut(orders, batch_size), step / 2)


@sgd.mistake
def remainder_skipped(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Array:
    """You skip the smaller batch at the end of an epoch. It also gives an update."""
    return descend(X, y, [b for b in cut(orders, batch_size) if len(b) == batch_size], step)


@sgd.mistake
def schedule_restarted(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Array:
    """Your schedule starts again in each epoch. Count the updates over the whole run."""
    if np.ndim(step):
        step = np.tile(step[: math.ceil(len(X) / batch_size)], len(orders))
    return descend(X, y, cut(orders, batch_size), step)


@sgd.mistake
def step_per_epoch(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Array:
    """You use one entry of the schedule for each epoch, but it has an entry for every update."""
    if np.ndim(step):
        step = np.repeat(step, math.ceil(len(X) / batch_size))
    return descend(X, y, cut(orders, batch_size), step)


@sgd.mistake
def aliased_rows(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Array:
    """Every row is the last iterate. An update in place, such as `w -= ...`, also changes the
    arrays that you stored."""
    path = descend(X, y, cut(orders, batch_size), step)
    return np.tile(path[-1], (len(path), 1))


@sgd.mistake
def stopped_early(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Array:
    """You stop when an update is very small. One batch can have a zero gradient while the others do
    not, so make every update."""
    path = descend(X, y, cut(orders, batch_size), step)
    still = np.flatnonzero(np.linalg.norm(np.diff(path, axis=0), axis=1) < 1e-10)
    return path[: still[0] + 2] if len(still) else path


@sgd.mistake(cap=[1e10, 1e100])
def weights_capped(
    X: Array, y: Array, orders: Array, batch_size: int, step: Any, cap: float = 1e100
) -> Array:
    """You limit the size of the weights. Return the true weights, even when the run diverges."""
    return np.clip(descend(X, y, cut(orders, batch_size), step), -cap, cap)


@sgd.mistake
def full_gradient(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Any:
    """Every update uses the gradient of all the rows. In SGD, each update uses only the rows of its
    batch."""
    return descend(X, y, [np.arange(len(X)) for _ in cut(orders, batch_size)], step)


@sgd.mistake
def orders_ignored(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Any:
    """You take the rows in their original order. Each epoch must visit them in the order given by
    its row of `orders`."""
    return descend(X, y, cut([np.arange(len(X))] * len(orders), batch_size), step)


@sgd.mistake
def first_order_reused(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Any:
    """You use the first epoch's order in every epoch. Each epoch has its own row of `orders`."""
    return descend(X, y, cut(np.repeat(orders[:1], len(orders), axis=0), batch_size), step)


@sgd.mistake
def epochs_joined(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Any:
    """You join the epochs before you cut them, so a batch can contain rows from two epochs. Cut
    each epoch separately."""
    return descend(X, y, cut([orders.ravel()], batch_size), step)


@sgd.mistake
def recorded_once_per_epoch(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Any:
    """You store the weights only after each epoch. Store them after every update."""
    return descend(X, y, cut(orders, batch_size), step)[:: math.ceil(len(X) / batch_size)]


@sgd.mistake
def uphill(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Any:
    """You move in the direction of the gradient, so the loss rises. Check the sign of your update
    and of your errors."""
    return descend(X, y, cut(orders, batch_size), -step)


@sgd.probe
def iterates_are_kept(rng: Rng) -> Script:
    """Your path shows the same weights after several different updates. Each row must be one
    gradient step from the row before it, and must not change after you store it. Note that
    `w -= ...` also changes a stored `w` that is not a copy.
    """
    path = yield construct(*problem(rng, 6, 2), shuffles(rng, 1, 6), 2, 0.2)
    return close(path[-1], 0) or not close(path[1], path[-1])


@sgd.probe
def first_update_uses_its_batch(rng: Rng) -> Script:
    """Your first update changes when the target of a row outside the first batch changes. Each
    update uses only the rows of its own batch, which `orders` lists."""
    (X, y), orders = problem(rng, 6, 2), np.array([[4, 2, 0, 5, 1, 3]])
    before = yield construct(X, y, orders, 2, 0.2)
    return close(before[1], (yield construct(X, y + [3, 4, 0, 5, 0, 6], orders, 2, 0.2))[1])


@sgd.probe
def batch_is_used_together(rng: Rng) -> Script:
    """Your path changes when the rows inside one batch are reordered. A batch gives one update,
    from the mean gradient of all its rows at the same weights."""
    X, y = problem(rng, 4, 2)
    before = yield construct(X, y, np.array([[2, 0, 3, 1]]), 2, 0.2)
    return close(before, (yield construct(X, y, np.array([[0, 2, 1, 3]]), 2, 0.2)))


@sgd.probe
def first_update(rng: Rng) -> Script:
    """Your first update is not one gradient step from zero weights. It moves against the gradient
    of the mean squared error of the first batch, by `step` times that gradient.
    """
    return (
        yield from agrees(
            solutions.minibatch_sgd, *problem(rng, 6, 2), shuffles(rng, 1, 6), 2, 0.2, part=1
        )
    )


@sgd.probe
def later_updates(rng: Rng) -> Script:
    """Your first update is correct, but later updates in the same epoch are not. Compute each
    gradient at the latest weights, from the current batch only, and use the given step size."""
    args = *problem(rng, 6, 2), shuffles(rng, 1, 6), 2, 0.2
    path, right = (yield construct(*args)), solutions.minibatch_sgd(*args)
    return not close(path[1], right[1]) or close(path, right)


@sgd.probe
def later_epochs(rng: Rng) -> Script:
    """Your first epoch is correct, but the second is not. It continues from the latest weights,
    with its own row of `orders` and the same constant step size."""
    args = *problem(rng, 6, 2), shuffles(rng, 2, 6), 2, 0.2
    path, right = (yield construct(*args)), solutions.minibatch_sgd(*args)
    return not close(path[:4], right[:4]) or close(path, right)


@sgd.probe
def follows_the_schedule(rng: Rng) -> Script:
    """Your path is correct for one step size, but not for a schedule. Update number $t$ uses entry
    $t$ of `step`, counted over the whole run."""
    args = *problem(rng, 6, 2), shuffles(rng, 2, 6), 2
    constant = yield from agrees(solutions.minibatch_sgd, *args, 0.2)
    return not constant or (
        yield from agrees(solutions.minibatch_sgd, *args, rng.uniform(0.05, 0.3, 6))
    )


@sgd.probe
def smaller_last_batch(rng: Rng) -> Script:
    """Your path is correct when all batches are full, but not when the last batch is smaller. That
    batch uses the mean gradient of only the rows that it has."""
    args = *problem(rng, 6, 2), shuffles(rng, 1, 6)
    full = yield from agrees(solutions.minibatch_sgd, *args, 2, 0.2)
    return not full or (yield from agrees(solutions.minibatch_sgd, *args, 4, 0.2))


@sgd.also_right
def sgd_by_loop(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Any:
    path = [np.zeros(X.shape[1])]
    for order in orders:
        total, count = np.zeros(X.shape[1]), 0
        for position, i in enumerate(order, 1):
            total, count = total + 2 * (X[i] @ path[-1] - y[i]) * X[i], count + 1
            if count == batch_size or position == len(order):
                eta = step if np.isscalar(step) else step[len(path) - 1]
                path.append(path[-1] - eta * total / count)
                total, count = np.zeros(X.shape[1]), 0
    return path


@sgd.also_right
def as_affine_maps(X: Array, y: Array, orders: Array, batch_size: int, step: Any) -> Array:
    batches = cut(orders, batch_size)
    path = [np.zeros(X.shape[1])]
    for rows, eta in zip(batches, step * np.ones(len(batches)), strict=True):
        pull = 2 * eta / len(rows) * X[rows].T
        path.append((np.eye(X.shape[1]) - pull @ X[rows]) @ path[-1] + pull @ y[rows])
    return np.vstack(path)
