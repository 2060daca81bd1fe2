from typing import Any

import numpy as np

from grader_tests.honest_evaluation._inputs import between
from grader_tests.honest_evaluation._probe_parts import as_masks
from mlcourse.exercises import Calls, Exercise, Rng, Script, apply, call, construct
from solutions import honest_evaluation as solutions

forward = Exercise(
    solutions.forward_splits, banned=["sklearn", "statsmodels", "seaborn"], indices=True
)
forward.example("two blocks of two", "forward_splits(7, 2, 2)")
forward.example("with a gap", "forward_splits(9, 2, 3, gap=1)")


PLAIN = [(2, 2), (1, 3), (4, 1), (1, 1)]
GAPPED = [(2, 2, 1), (3, 2, 5), (1, 4, 4)]


@forward.case(points=2.5)
def without_a_gap(rng: Rng) -> Calls:
    """No gap, from one split to many."""
    for n_splits, block in [*PLAIN, (6, between(rng, 7, 20))]:
        yield n_splits * block + between(rng, 2, 9), n_splits, block


@forward.case(points=2.5)
def with_a_gap(rng: Rng) -> Calls:
    """Gaps shorter and longer than a block."""
    for n_splits, block, gap in [*GAPPED, (5, 12, between(rng, 2, 9))]:
        yield call(n_splits * block + gap + between(rng, 2, 30), n_splits, block, gap=gap)
    yield call(between(rng, 300, 400), 2, 3, gap=2)


@forward.corner(points=1)
def one_training_row(rng: Rng) -> Calls:
    """A first split with a single training row, with a gap and without."""
    for n_splits, block in [*PLAIN, (6, between(rng, 7, 200))]:
        yield n_splits * block + 1, n_splits, block
    for n_splits, block, gap in [*GAPPED, (5, 12, between(rng, 2, 90))]:
        yield call(n_splits * block + gap + 1, n_splits, block, gap=gap)


@forward.mistake
def gap_ignored(n: int, n_splits: int, block: int, gap: int = 0) -> Any:
    """Your training rows continue until the start of the block, for any value of `gap`."""
    return [(range(s), range(s, s + block)) for s in range(n - n_splits * block, n, block)]


@forward.mistake
def gap_cut_from_block(n: int, n_splits: int, block: int, gap: int = 0) -> Any:
    """Your gap removes rows from the held-out block. It must remove the last training rows."""
    return [(range(s), range(s + gap, s + block)) for s in range(n - n_splits * block, n, block)]


@forward.mistake
def latest_first(n: int, n_splits: int, block: int, gap: int = 0) -> Any:
    """Your splits are right, but in reverse order. The earliest block comes first."""
    ends = [n - i * block for i in range(n_splits)]
    return [(range(end - block - gap), range(end - block, end)) for end in ends]


@forward.mistake
def minus_zero(n: int, n_splits: int, block: int, gap: int = 0) -> Any:
    """With no gap you have no training rows. What does the slice `[:-0]` contain?"""
    return [(range(s)[:-gap], range(s, s + block)) for s in range(n - n_splits * block, n, block)]


@forward.mistake
def trains_on_the_future(n: int, n_splits: int, block: int, gap: int = 0) -> Any:
    """Your training rows include rows after the block. A forecast can use only the past."""
    starts = range(n - n_splits * block, n, block)
    return [([*range(s - gap), *range(s + block, n)], range(s, s + block)) for s in starts]


@forward.mistake
def sliding_window(n: int, n_splits: int, block: int, gap: int = 0) -> Any:
    """Your training set moves forward with a fixed length. It must always start at row 0."""
    first = n - n_splits * block
    return [(range(s - first, s - gap), range(s, s + block)) for s in range(first, n, block)]


@forward.mistake
def last_rows_only(n: int, n_splits: int, block: int, gap: int = 0) -> Any:
    """Your training set contains at most `block` rows.
    It must contain all the rows before the gap.
    """
    starts = range(n - n_splits * block, n, block)
    return [(range(max(s - gap - block, 0), s - gap), range(s, s + block)) for s in starts]


@forward.mistake
def training_set_fixed(n: int, n_splits: int, block: int, gap: int = 0) -> Any:
    """All your splits have the same training rows.
    A later split also trains on the earlier blocks.
    """
    first = n - n_splits * block
    return [(range(first - gap), range(s, s + block)) for s in range(first, n, block)]


@forward.mistake
def blocks_from_the_start(n: int, n_splits: int, block: int, gap: int = 0) -> Any:
    """You count the blocks from the start of the series.
    The last block must end at the last row.
    """
    starts = range(block, (n_splits + 1) * block, block)
    return [(range(s - gap), range(s, s + block)) for s in starts]


@forward.mistake
def block_moved_by_gap(n: int, n_splits: int, block: int, gap: int = 0) -> Any:
    """You move the block later to make the gap. The blocks stay fixed, and the training rows end
    earlier.
    """
    starts = range(n - n_splits * block, n, block)
    return [(range(s), range(s + gap, s + gap + block)) for s in starts]


@forward.probe
def past_only(rng: Rng) -> Script:
    """In one of your splits, a training row is not earlier than the held-out block. A forecast can
    use only the past.
    """
    n = between(rng, 12, 20)
    masks = yield apply(as_masks, construct(n, 2, 3, 1), n)
    return not any((train & (held.cumsum() > 0)).any() for train, held in masks)


@forward.probe
def blocks_fill_the_end(rng: Rng) -> Script:
    """Your held-out blocks are not the last `n_splits * block` rows, in order. The gap does not
    move the blocks or separate them.
    """
    n = between(rng, 12, 20)
    masks = yield apply(as_masks, construct(n, 2, 3, 1), n)
    blocks = [np.flatnonzero(held).tolist() for _, held in masks]
    return blocks == np.arange(n - 6, n).reshape(2, 3).tolist()


@forward.probe
def all_earlier_rows_train(rng: Rng) -> Script:
    """Your training rows are not all the rows before the gap. They start at row 0, and only the
    last `gap` rows before each block are removed.
    """
    n = between(rng, 12, 20)
    masks = yield apply(as_masks, construct(n, 2, 3, 2), n)
    return all(np.array_equal(train, np.arange(n) < held.argmax() - 2) for train, held in masks)


@forward.also_right
def by_reshaping(n: int, n_splits: int, block: int, gap: int = 0) -> Any:
    rows = np.arange(n)
    blocks = rows[-n_splits * block :].reshape(n_splits, block)
    return [(rows[rows < held[0] - gap], held) for held in blocks]


@forward.also_right
def peeled_from_the_end(n: int, n_splits: int, block: int, gap: int = 0) -> Any:
    rows, splits = list(range(n)), []
    for _ in range(n_splits):
        rows, held = rows[:-block], rows[-block:]
        splits.append((rows[: len(rows) - gap], held))
    return splits[::-1]
