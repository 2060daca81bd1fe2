import math
import statistics
from typing import Any

import numpy as np

from grader_tests._agreement import agrees
from grader_tests.model_tour._inputs import problem, whole_problem
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import model_tour as solutions
from solutions.model_tour import Learner, linear_learner, stump_learner, tree_learner

comparison = Exercise(
    solutions.compare_by_cv,
    rtol=1e-8,
    atol=1e-8,
    banned=[
        f"sklearn.model_selection.{name}"
        for name in ("cross_val_score", "cross_validate", "cross_val_predict")
    ],
)
comparison.example(
    "a linear model compared with a stump",
    """
    X, y = np.array([[0.0], [1.0], [3.0], [4.5], [7.0], [9.5]]), np.array([1, 2, 4, 4, 9, 12])
    compare_by_cv(linear_learner, stump_learner, X, y, np.array([0, 1, 2, 0, 1, 2]))
    """,
)
comparison.example(
    "the learners swapped, with two folds",
    "compare_by_cv(stump_learner, linear_learner, X, y, np.array([0, 1, 0, 1, 0, 1]))",
)


@comparison.case(points=4.2)
def equal_folds(rng: Rng) -> Calls:
    """Folds of equal size, from two folds to one fold for each row."""
    X, y, _ = problem(rng, 6, 1, 1)
    yield linear_learner, stump_learner, X, y, rng.permutation(6) % 2
    X, y, _ = problem(rng, 4, 1, 1)
    yield tree_learner, linear_learner, X, y, rng.permutation(4)
    X, y, _ = problem(rng, 12, 3, 1)
    yield linear_learner, linear_learner, X, y, np.arange(12) // 6
    # A line is far better here, so the gap is positive.
    yield stump_learner, linear_learner, X[:, :1].copy(), 9 * X[:, 0] + y / 9, rng.permutation(12)


@comparison.corner(points=1.8)
def unequal_folds(rng: Rng) -> Calls:
    """Folds of different sizes, with several features or with integers."""
    X, y, _ = whole_problem(rng, 7, 1, 1)
    yield linear_learner, tree_learner, X, y, rng.permutation([0, 0, 0, 1, 2, 2, 2])
    # The first feature alone carries a step, so the stump has no tie to settle.
    X = rng.normal(size=(70, 3))
    y = 9 * (X[:, 0] > 0) + rng.normal(size=70)
    yield stump_learner, linear_learner, X, y, rng.permutation(np.repeat(range(3), [15, 30, 25]))


def fold_errors(learner: Learner, X: Array, y: Array, folds: Array) -> Array:
    masks = [folds == fold for fold in range(folds.max() + 1)]
    return np.array([np.mean((learner(X[~m], y[~m])(X[m]) - y[m]) ** 2) for m in masks])


@comparison.mistake
def unpaired(learner_a: Learner, learner_b: Learner, X: Array, y: Array, folds: Array) -> Any:
    """You combine two separate standard errors, which loses the pairing. Subtract the errors on
    each fold first.
    """
    a, b = fold_errors(learner_a, X, y, folds), fold_errors(learner_b, X, y, folds)
    return a.mean() - b.mean(), np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / len(a))


@comparison.mistake
def divided_by_k(learner_a: Learner, learner_b: Learner, X: Array, y: Array, folds: Array) -> Any:
    """Your standard error is a little too small. What does `np.std` divide by, by default?"""
    gaps = fold_errors(learner_a, X, y, folds) - fold_errors(learner_b, X, y, folds)
    return gaps.mean(), gaps.std() / np.sqrt(len(gaps))


@comparison.mistake
def rows_pooled(learner_a: Learner, learner_b: Learner, X: Array, y: Array, folds: Array) -> Any:
    """Large folds have more weight in your `gap`. Every fold must have the same weight."""
    gaps = fold_errors(learner_a, X, y, folds) - fold_errors(learner_b, X, y, folds)
    return np.average(gaps, weights=np.bincount(folds)), gaps.std(ddof=1) / np.sqrt(len(gaps))


@comparison.mistake
def fitted_to_all(learner_a: Learner, learner_b: Learner, X: Array, y: Array, folds: Array) -> Any:
    """Your models are fitted to the rows on which they are scored. Fit them to the other folds
    only.
    """
    extra = (learner_a(X, y)(X) - y) ** 2 - (learner_b(X, y)(X) - y) ** 2
    gaps = np.bincount(folds, extra) / np.bincount(folds)
    return gaps.mean(), gaps.std(ddof=1) / np.sqrt(len(gaps))


@comparison.mistake(ddof=[1, 0])
def deviation_as_error(
    learner_a: Learner, learner_b: Learner, X: Array, y: Array, folds: Array, ddof: float = 1
) -> Any:
    r"""You return the standard deviation of the differences. The standard error of their mean is
    smaller, by a factor of $\sqrt K$.
    """
    gaps = fold_errors(learner_a, X, y, folds) - fold_errors(learner_b, X, y, folds)
    return gaps.mean(), gaps.std(ddof=ddof)


@comparison.mistake
def fitted_to_the_fold(
    learner_a: Learner, learner_b: Learner, X: Array, y: Array, folds: Array
) -> Any:
    """You fit to one fold and score on the other rows. Fit to the other rows, and score on the
    fold.
    """
    gaps = []
    for held in (folds == fold for fold in np.unique(folds)):
        a, b = (learner(X[held], y[held])(X[~held]) for learner in (learner_a, learner_b))
        gaps.append(np.mean((a - y[~held]) ** 2 - (b - y[~held]) ** 2))
    return np.mean(gaps), np.std(gaps, ddof=1) / np.sqrt(len(gaps))


@comparison.mistake
def root_errors(learner_a: Learner, learner_b: Learner, X: Array, y: Array, folds: Array) -> Any:
    """You subtract root mean squared errors. Subtract the mean squared errors."""
    gaps = np.sqrt(fold_errors(learner_a, X, y, folds)) - np.sqrt(
        fold_errors(learner_b, X, y, folds)
    )
    return gaps.mean(), gaps.std(ddof=1) / np.sqrt(len(gaps))


@comparison.probe
def learner_against_itself(rng: Rng) -> Script:
    """When both learners are the same, your result is not (0, 0). Subtract the two errors on each
    fold first, and compute the standard error from those differences.
    """
    X, y, _ = problem(rng, 12, 1, 1)
    result = yield construct(linear_learner, linear_learner, X, y, np.arange(12) % 3)
    return np.allclose(result, 0)


@comparison.probe
def swapped_learners(rng: Rng) -> Script:
    """Your `gap` does not change sign when the learners are swapped. Each difference is A's mean
    squared error minus B's, with its sign.
    """
    X, y, _ = problem(rng, 12, 1, 1)
    first, _ = yield construct(linear_learner, stump_learner, X, y, np.arange(12) % 3)
    swapped, _ = yield construct(stump_learner, linear_learner, X, y, np.arange(12) % 3)
    return bool(np.isclose(first, -swapped))


@comparison.probe
def error_is_over_folds(rng: Rng) -> Script:
    r"""Your `gap` is right, but your standard error is not. The gap is a mean of $K$ differences,
    one for each fold. Its standard error is their sample standard deviation (divisor $K - 1$),
    divided by $\sqrt K$.
    """
    X, y, _ = problem(rng, 12, 1, 1)
    arguments = linear_learner, stump_learner, X, y, np.arange(12) % 3
    result = yield construct(*arguments)
    return np.isclose(result, solutions.compare_by_cv(*arguments)).tolist() != [True, False]


@comparison.probe
def gap_is_a_mean_over_folds(rng: Rng) -> Script:
    """Your `gap` is not the mean of the folds' differences. For each fold, fit both learners on the
    other rows, and compare their mean squared errors on that fold. Every fold has the same weight.
    """
    X, y, _ = problem(rng, 12, 1, 1)
    folds = np.repeat([0, 1, 2], [3, 4, 5])
    return (
        yield from agrees(
            solutions.compare_by_cv, linear_learner, stump_learner, X, y, folds, part=0
        )
    )


@comparison.also_right
def cv_by_loop(learner_a: Learner, learner_b: Learner, X: Array, y: Array, folds: Array) -> Any:
    gaps = []
    for fold in set(folds):
        train = [i for other in set(folds) - {fold} for i in np.flatnonzero(folds == other)]
        a, b = learner_a(X[train], y[train]), learner_b(X[train], y[train])
        held = np.flatnonzero(folds == fold)
        extra = [(a(X[[i]])[0] - y[i]) ** 2 - (b(X[[i]])[0] - y[i]) ** 2 for i in held]
        gaps.append(statistics.fmean(extra))
    return statistics.mean(gaps), statistics.stdev(gaps) / math.sqrt(len(gaps))


@comparison.also_right
def by_covariances(learner_a: Learner, learner_b: Learner, X: Array, y: Array, folds: Array) -> Any:
    a, b = fold_errors(learner_a, X, y, folds), fold_errors(learner_b, X, y, folds)
    C = np.cov(a, b)
    return a.mean() - b.mean(), np.sqrt((C[0, 0] + C[1, 1] - 2 * C[0, 1]) / len(a))
