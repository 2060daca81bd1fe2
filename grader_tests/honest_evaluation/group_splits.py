from typing import Any

import numpy as np

from grader_tests._inputs import uneven_codes
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import honest_evaluation as solutions

by_group = Exercise(
    solutions.group_splits, banned=["sklearn", "statsmodels", "seaborn"], indices=True
)
by_group.example("three groups, three folds", "group_splits(np.array([0, 0, 1, 2, 2]), 3)")
by_group.example("scattered ids", "group_splits(np.array([40, 7, 12, 7, 40, 90]), 2)")


@by_group.case(points=4.2)
def numbered_groups(rng: Rng) -> Calls:
    """Groups numbered from 0, down to one row in a group or one group in a fold."""
    for n, count, n_folds in [(6, 3, 2), (2, 2, 2), (7, 7, 3), (9, 4, 4), (60, 17, 5)]:
        yield np.sort(uneven_codes(rng, n, count)), n_folds


@by_group.corner(points=1.8)
def arbitrary_ids(rng: Rng) -> Calls:
    """Ids that are scattered, negative or far apart."""
    for n, count, n_folds, top in [(6, 3, 2, 9), (9, 5, 3, 9), (8, 4, 4, 99), (150, 40, 7, 10_000)]:
        ids = rng.choice(2 * top + 1, count, replace=False) - top
        yield ids[uneven_codes(rng, n, count)], n_folds
    yield rng.permutation([-2, -1, -1, 0, 1]), 3


def splits_from(folds: Any, n_folds: int) -> list[tuple[Array, Array]]:
    folds = np.asarray(folds)
    return [(np.flatnonzero(folds != f), np.flatnonzero(folds == f)) for f in range(n_folds)]


@by_group.mistake
def rows_dealt(groups: Array, n_folds: int) -> Any:
    """You deal out the rows, so one group lands on both sides of a split. Deal the groups."""
    return splits_from(np.arange(len(groups)) % n_folds, n_folds)


@by_group.mistake
def id_as_rank(groups: Array, n_folds: int) -> Any:
    """You take the fold from the id itself. With gaps, that is not its place among the ids."""
    return splits_from(groups % n_folds, n_folds)


@by_group.mistake
def order_of_appearance(groups: Array, n_folds: int) -> Any:
    """You deal the ids in the order in which they first appear, not from the smallest up."""
    ids = list(dict.fromkeys(groups.tolist()))
    return splits_from([ids.index(group) % n_folds for group in groups], n_folds)


@by_group.also_right
def by_membership(groups: Array, n_folds: int) -> Any:
    rows, ids = np.arange(len(groups)), np.unique(groups)
    masks = [np.isin(groups, ids[fold::n_folds]) for fold in range(n_folds)]
    return [(rows[~mask], rows[mask]) for mask in masks]


@by_group.also_right
def groups_by_loop(groups: Array, n_folds: int) -> Any:
    fold_of = {group: place % n_folds for place, group in enumerate(sorted(set(groups)))}
    for fold in range(n_folds):
        held = [i for i, group in enumerate(groups) if fold_of[group] == fold]
        yield [i for i in range(len(groups)) if i not in held], held
