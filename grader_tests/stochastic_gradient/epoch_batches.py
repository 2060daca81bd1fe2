import math
from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import stochastic_gradient as solutions

batching = Exercise(
    solutions.epoch_batches, banned=["sklearn", "statsmodels", "seaborn"], indices=True
)
batching.example("an even split", "epoch_batches(np.array([2, 0, 3, 1]), 2)")
batching.example("a short last batch", "epoch_batches(np.array([4, 2, 0, 3, 1]), 3)")
batching.example(
    "a batch can index the data",
    "np.array([0.5, 1.5, 2.5])[epoch_batches(np.array([2, 0, 1]), 2)[0]]",
)


@batching.case(points=2)
def even_split(rng: Rng) -> Calls:
    """A batch size that divides the number of rows."""
    for n, size in [(4, 2), (6, 3), (6, 2), (96, 8)]:
        yield rng.permutation(n), size


@batching.case(points=2.5)
def rows_left_over(rng: Rng) -> Calls:
    """A last batch that is short, by a little or by a lot."""
    for n, size in [(4, 3), (5, 3), (7, 3), (10, 4), (47, 8), (1001, 250)]:
        yield rng.permutation(n), size


@batching.corner(points=2)
def extreme_batch_sizes(rng: Rng) -> Calls:
    """Batches of one row, of all the rows, and of more rows than there are."""
    for n, size in [(3, 1), (4, 4), (3, 4), (5, 1000), (1, 1), (1, 3)]:
        yield rng.permutation(n), size


@batching.stated(
    points=0.5,
    values={
        "04.sgd_updates": lambda batches: 50 * len(batches),
        "04.sgd_last_batch": lambda batches: len(batches[-1]),
    },
)
def stated_epoch() -> tuple[Array, int]:
    """The reading's epoch of 200 rows in batches of 32."""
    return np.random.default_rng(1).permutation(200), 32


@batching.mistake
def last_batch_dropped(order: Array, batch_size: int) -> list[Array]:
    """The rows left over after the last full batch are never used."""
    return [order[k * batch_size : (k + 1) * batch_size] for k in range(len(order) // batch_size)]


@batching.mistake
def empty_last_batch(order: Array, batch_size: int) -> list[Array]:
    """When the batch size divides $N$ you make one batch too many, with nothing in it."""
    count = len(order) // batch_size + 1
    return [order[k * batch_size : (k + 1) * batch_size] for k in range(count)]


@batching.mistake
def evened_out(order: Array, batch_size: int) -> list[Array]:
    """You even out the sizes of the batches. Only the last one may be short."""
    return np.array_split(order, math.ceil(len(order) / batch_size))


@batching.mistake
def shuffle_ignored(order: Array, batch_size: int) -> list[Array]:
    """Your batches hold positions in `order`. They should hold the row numbers found there."""
    return [np.arange(len(order))[k : k + batch_size] for k in range(0, len(order), batch_size)]


@batching.also_right
def split_at_edges(order: Array, batch_size: int) -> list[Array]:
    return np.split(order, np.arange(batch_size, len(order), batch_size))


@batching.also_right
def batches_by_loop(order: Array, batch_size: int) -> Any:
    batches: list[list[int]] = []
    for position, row in enumerate(order):
        if position % batch_size == 0:
            batches.append([])
        batches[-1].append(row)
    return batches
