from typing import Any

import numpy as np

from grader_tests.honest_evaluation._inputs import between
from mlcourse.exercises import Calls, Exercise, Rng, call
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
    """Your training rows run right up to the block, whatever `gap` is."""
    return [(range(s), range(s, s + block)) for s in range(n - n_splits * block, n, block)]


@forward.mistake
def gap_cut_from_block(n: int, n_splits: int, block: int, gap: int = 0) -> Any:
    """Your gap takes rows from the held-out block. It is the training rows that give way."""
    return [(range(s), range(s + gap, s + block)) for s in range(n - n_splits * block, n, block)]


@forward.mistake
def latest_first(n: int, n_splits: int, block: int, gap: int = 0) -> Any:
    """Your splits are right but run backwards. The earliest block comes first."""
    ends = [n - i * block for i in range(n_splits)]
    return [(range(end - block - gap), range(end - block, end)) for end in ends]


@forward.mistake
def minus_zero(n: int, n_splits: int, block: int, gap: int = 0) -> Any:
    """With no gap you have no training rows. What does the slice `[:-0]` hold?"""
    return [(range(s)[:-gap], range(s, s + block)) for s in range(n - n_splits * block, n, block)]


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
