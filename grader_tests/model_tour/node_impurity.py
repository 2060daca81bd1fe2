import math
from collections import Counter
from typing import Any

import numpy as np
from scipy.special import entr

from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import model_tour as solutions

impurity = Exercise(
    solutions.node_impurity, banned=["sklearn", "statsmodels", "seaborn", "scipy.stats.entropy"]
)
impurity.example("Gini by default", "node_impurity(np.array([0, 1, 1, 1]))")
impurity.example("entropy in bits", 'node_impurity(np.array([0, 0, 1, 2]), "entropy")')


@impurity.case(points=1.8)
def gini(rng: Rng) -> Calls:
    """Gini impurity of two classes and more, by default and by name."""
    for n, classes in [(5, 2), (7, 3), (int(rng.integers(100, 300)), 12)]:
        labels = rng.permutation(np.r_[np.arange(classes), rng.integers(0, classes, n - classes)])
        yield labels
        yield call(labels, kind="gini")


@impurity.case(points=1.7)
def entropy(rng: Rng) -> Calls:
    """Entropy of two classes and more, one of them rare."""
    for n, classes in [(5, 2), (7, 3), (int(rng.integers(100, 300)), 40)]:
        labels = rng.permutation(np.r_[np.arange(classes), rng.integers(0, classes, n - classes)])
        yield labels, "entropy"
    yield call(rng.permutation(np.arange(rng.integers(1500, 2000)) == 0), kind="entropy")


@impurity.corner(points=1.5)
def unusual_nodes(rng: Rng) -> Calls:
    """Labels that skip values, boolean labels, nodes with one class, and empty nodes."""
    for kind in ("gini", "entropy"):
        yield np.repeat([1, 4], [2, int(rng.integers(1, 5))]), kind
        yield np.r_[10_000, 0, 256, rng.choice([3, 700, 9999], 9)], kind
        yield rng.permutation(7) < rng.integers(1, 7), kind
        yield rng.permutation(2), kind
        for pure in (np.full(3, 2), np.zeros(1, int), np.ones(2, bool), np.zeros(0, int)):
            yield pure, kind


def fractions(labels: Array) -> Array:
    return np.unique(labels, return_counts=True)[1] / len(labels)


@impurity.mistake
def in_nats(labels: Array, kind: str = "gini") -> float:
    """You use the natural logarithm for the entropy. Which base of logarithm gives bits?"""
    p = fractions(labels)
    return p @ (1 - p) if kind == "gini" else -p @ np.log(p)


@impurity.mistake
def absent_class(labels: Array, kind: str = "gini") -> Any:
    r"""A label that does not occur has $p = 0$, and NumPy computes $0 \cdot \log 0$ as NaN."""
    p = np.bincount(labels) / len(labels)
    return p @ (1 - p) if kind == "gini" else -p @ np.log2(p)


@impurity.mistake
def empty_is_impure(labels: Array, kind: str = "gini") -> float:
    """With no labels the sum is 0, so your Gini impurity is 1. See what the docstring says for an
    empty node.
    """
    p = fractions(labels)
    return 1 - p @ p if kind == "gini" else -p @ np.log2(p)


@impurity.mistake
def error_rate(labels: Array, kind: str = "gini") -> Any:
    """Your Gini impurity uses only the largest class, which gives the error rate. Use the fractions
    of all the classes.
    """
    p = fractions(labels)
    return 1 - max(p, default=1) if kind == "gini" else -p @ np.log2(p)


@impurity.mistake
def entropy_normalised(labels: Array, kind: str = "gini") -> Any:
    """You divide the entropy by its largest possible value. Return it in bits, without scaling."""
    p = fractions(labels)
    return p @ (1 - p) if kind == "gini" else -p @ np.log2(p) / np.log2(max(len(p), 2))


@impurity.probe
def names_of_classes_do_not_matter(rng: Rng) -> Script:
    """Your impurity changes when the classes get other numbers. Labels are only names: use the
    fraction of the rows in each class that occurs.
    """
    labels = rng.permutation([0, 0, 0, 0, 1, 1, 2])
    first = yield construct(labels)
    renamed = yield construct(np.array([2, 0, 1])[labels])
    return bool(np.isclose(first, renamed))


@impurity.probe
def only_fractions_matter(rng: Rng) -> Script:
    """Your impurity changes when every label is given twice. It must depend only on the fraction of
    the rows in each class, not on the counts.
    """
    labels = rng.permutation([0, 0, 0, 1, 1, 2])
    for kind in ("gini", "entropy"):
        once = yield construct(labels, kind)
        twice = yield construct(np.r_[labels, labels], kind)
        if not np.isclose(once, twice):
            return False
    return True


@impurity.also_right
def impurity_by_loop(labels: Array, kind: str = "gini") -> float:
    total = 0.0
    for count in Counter(labels.tolist()).values():
        p = count / len(labels)
        total += p * (1 - p) if kind == "gini" else p * math.log2(1 / p)
    return total


@impurity.also_right
def by_bins(labels: Array, kind: str = "gini") -> Any:
    if not len(labels):
        return 0
    p = np.bincount(labels) / len(labels)
    return entr(p).sum() / np.log(2) if kind == "entropy" else 1 - p @ p
