import math
from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import stochastic_gradient as solutions

batching = Exercise(
    solutions.epoch_batches, banned=["sklearn", "statsmodels", "seaborn"], indices=True
)
batching.example("batches of equal size", "epoch_batches(np.array([2, 0, 3, 1]), 2)")
batching.example("a smaller last batch", "epoch_batches(np.array([4, 2, 0, 3, 1]), 3)")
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
    """A last batch that is slightly smaller or much smaller than the others."""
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
    """The course reading's epoch of 200 rows in batches of 32."""
    return np.random.default_rng(1).permutation(200), 32


@batching.mistake
def last_batch_dropped(order: Array, batch_size: int) -> list[Array]:
    """You never use the rows that remain after the last full batch."""
    return [order[k * batch_size : (k + 1) * batch_size] for k in range(len(order) // batch_size)]


@batching.mistake
def empty_last_batch(order: Array, batch_size: int) -> list[Array]:
    """When the batch size divides $N$, you add an empty batch at the end."""
    count = len(order) // batch_size + 1
    return [order[k * batch_size : (k + 1) * batch_size] for k in range(count)]


@batching.mistake
def evened_out(order: Array, batch_size: int) -> list[Array]:
    """You make the batches nearly equal in size. Only the last batch may be smaller than
    `batch_size`."""
    return np.array_split(order, math.ceil(len(order) / batch_size))


@batching.mistake
def shuffle_ignored(order: Array, batch_size: int) -> list[Array]:
    """Your batches contain positions in `order`. They should contain the row numbers at those
    positions."""
    return [np.arange(len(order))[k : k + batch_size] for k in range(0, len(order), batch_size)]


@batching.mistake
def last_batch_filled(order: Array, batch_size: int) -> Any:
    """You fill the last batch with rows from the start. In one epoch every row is used exactly
    once, so the last batch may be smaller."""
    count = math.ceil(len(order) / batch_size)
    return list(np.resize(order, (count, batch_size)))


@batching.mistake
def remainder_merged(order: Array, batch_size: int) -> Any:
    """You add the remaining rows to the last full batch. They form their own smaller batch."""
    return np.split(order, batch_size * np.arange(1, len(order) // batch_size))


@batching.probe
def order_is_kept(rng: Rng) -> Script:
    """When your batches are joined end to end, the result is not `order`. It is already shuffled,
    so cut it into consecutive slices that use every entry once.
    """
    order = rng.permutation(12)
    return np.array_equal(np.concatenate((yield construct(order, 4))), order)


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
