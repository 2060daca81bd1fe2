from typing import Any

import numpy as np

from grader_tests._inputs import uneven_codes
from grader_tests.honest_evaluation._probe_parts import as_masks
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, apply, construct
from solutions import honest_evaluation as solutions

by_group = Exercise(
    solutions.group_splits, banned=["sklearn", "statsmodels", "seaborn"], indices=True
)
by_group.example("three groups, three folds", "group_splits(np.array([0, 0, 1, 2, 2]), 3)")
by_group.example("unsorted ids", "group_splits(np.array([40, 7, 12, 7, 40, 90]), 2)")


@by_group.case(points=4.2)
def numbered_groups(rng: Rng) -> Calls:
    """Groups numbered from 0, with as few as one row in a group or one group in a fold."""
    for n, count, n_folds in [(6, 3, 2), (2, 2, 2), (7, 7, 3), (9, 4, 4), (60, 17, 5)]:
        yield np.sort(uneven_codes(rng, n, count)), n_folds


@by_group.corner(points=1.8)
def arbitrary_ids(rng: Rng) -> Calls:
    """Ids that are unsorted, negative or far apart."""
    for n, count, n_folds, top in [(6, 3, 2, 9), (9, 5, 3, 9), (8, 4, 4, 99), (150, 40, 7, 10_000)]:
        ids = rng.choice(2 * top + 1, count, replace=False) - top
        yield ids[uneven_codes(rng, n, count)], n_folds
    yield rng.permutation([-2, -1, -1, 0, 1]), 3


def splits_from(folds: Any, n_folds: int) -> list[tuple[Array, Array]]:
    folds = np.asarray(folds)
    return [(np.flatnonzero(folds != f), np.flatnonzero(folds == f)) for f in range(n_folds)]


@by_group.mistake
def rows_dealt(groups: Array, n_folds: int) -> Any:
    """You assign rows to folds, so one group is on both sides of a split. Assign whole groups."""
    return splits_from(np.arange(len(groups)) % n_folds, n_folds)


@by_group.mistake
def id_as_rank(groups: Array, n_folds: int) -> Any:
    """You compute the fold from the id itself. Use the position of the id among the sorted distinct
    ids.
    """
    return splits_from(groups % n_folds, n_folds)


@by_group.mistake
def order_of_appearance(groups: Array, n_folds: int) -> Any:
    """You assign the ids in the order in which they first appear. Assign them from the smallest to
    the largest.
    """
    ids = list(dict.fromkeys(groups.tolist()))
    return splits_from([ids.index(group) % n_folds for group in groups], n_folds)


@by_group.mistake
def consecutive_ids(groups: Array, n_folds: int) -> Any:
    """You give each fold a block of consecutive ids. Give one id to each fold in order, and then
    start again at fold 0.
    """
    masks = [np.isin(groups, ids) for ids in np.array_split(np.unique(groups), n_folds)]
    return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]


@by_group.mistake
def balanced_by_size(groups: Array, n_folds: int) -> Any:
    """You balance the sizes of the folds, as `GroupKFold` does. Assign the ids in sorted order,
    whatever their sizes.
    """
    ids, counts = np.unique(groups, return_counts=True)
    folds, sizes = np.zeros(len(groups), int), np.zeros(n_folds)
    for i in np.argsort(-counts, kind="stable"):
        folds[groups == ids[i]] = sizes.argmin()
        sizes[sizes.argmin()] += counts[i]
    return splits_from(folds, n_folds)


@by_group.mistake
def ids_returned(groups: Array, n_folds: int) -> Any:
    """You return group ids. Return the indices of the rows that belong to those groups."""
    ids = np.unique(groups)
    return [(np.setdiff1d(ids, ids[f::n_folds]), ids[f::n_folds]) for f in range(n_folds)]


@by_group.probe
def groups_stay_together(rng: Rng) -> Script:
    """In one of your splits, the same group has rows in both `train` and `held`. All the rows of a
    group must be in one fold.
    """
    groups = np.repeat([0, 1, 2, 3], 3)[[0, 1, 3, 6, 4, 5, 9, 7, 2, 10, 11, 8]]
    splits = yield apply(as_masks, construct(groups, 2), len(groups))
    return not any(set(groups[train]) & set(groups[held]) for train, held in splits)


@by_group.probe
def ids_in_turn(rng: Rng) -> Script:
    """Your first fold does not hold the first, third and fifth smallest ids when there are two
    folds. Sort the distinct ids, and give one to each fold in turn.
    """
    groups = np.array([40, 7, 90, 13, 22, 51]).repeat(2)
    splits = yield apply(as_masks, construct(groups, 2), len(groups))
    return set(groups[splits[0][1]]) == {7, 22, 51}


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
