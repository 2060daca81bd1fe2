from typing import Any

import numpy as np

from grader_tests.model_tour._inputs import problem, whole_problem
from mlcourse.exercises import Array, Calls, Exercise, Rng, slow_value
from solutions import model_tour as solutions
from solutions.model_tour import Learner, linear_learner, stump_learner, tree_learner

bag = Exercise(solutions.bag_with_oob, rtol=1e-8, atol=1e-8, banned=["sklearn.ensemble"])
bag.example(
    "three trees",
    """
    X, y = np.array([[0.0], [1.0], [3.0], [7.0]]), np.array([1.0, 2.0, 4.0, 9.0])
    samples = np.array([[0, 0, 1, 1], [1, 2, 2, 1], [3, 0, 3, 0]])
    bag_with_oob(tree_learner, X, y, samples, np.array([[0.2], [6.0]]))
    """,
)
bag.example("one line", "bag_with_oob(linear_learner, X, y, np.array([[0, 1, 3, 3]]), X[:1])")


def bootstrap(rng: Rng, m: int, n: int) -> Array:
    """Samples that between them leave out every row, given m >= n."""
    return (np.arange(m)[:, None] + rng.integers(1, n, (m, n))) % n


@bag.case(points=6.3)
def every_row_scored(rng: Rng) -> Calls:
    """Lines and trees, with every row left out of some sample."""
    X, y, X_query = problem(rng, 4, 1, 2)
    samples = np.array([[0, 1, 0, 1], [2, 1, 2, 2], [3, 3, 0, 2]])
    yield linear_learner, X, y, rng.permutation(4)[samples], X_query
    for learner, n, d, q, m in [(tree_learner, 4, 1, 4, 4), (linear_learner, 16, 3, 6, 20)]:
        X, y, X_query = problem(rng, n, d, q)
        yield learner, X, y, bootstrap(rng, m, n), X_query


@bag.corner(points=1.6)
def few_samples(rng: Rng) -> Calls:
    """Rows that every model saw, a single sample, and a sample that leaves nothing out."""
    for samples in ([[0, 2, 0, 1]], [[3, 1, 0, 2], [1, 1, 2, 0], [0, 1, 1, 0]], [[1, 1]]):
        n = len(samples[0])
        X, y, X_query = problem(rng, n, 1, 1)
        yield linear_learner, X, y, rng.permutation(n)[samples], X_query
    X, y, X_query = problem(rng, 30, 1, 3)
    yield stump_learner, X, y, bootstrap(rng, 2, 30), X_query
    X, y, X_query = problem(rng, 3, 1, 2)
    yield tree_learner, X, y, np.array([[0, 0, 1], rng.permutation(3)]), X_query
    # A sample that is drawn twice votes twice, and a line may leave the range of the targets.
    yield linear_learner, X, y, np.array([[0, 0, 1], [2, 1, 2], [0, 0, 1]]), X_query + 50


@bag.corner(points=1.1)
def bag_integers(rng: Rng) -> Calls:
    """Integer rows and targets, some of them 0 or repeated."""
    for n, d in [(5, 1), (12, 2)]:
        X, y, X_query = whole_problem(rng, n, d, 2)
        yield linear_learner, X, y, bootstrap(rng, 3, n), X_query
    X, y = np.array([[0], [0], [3], [8]]), np.array([0, 0, 0, rng.integers(1, 9)])
    yield tree_learner, X, y, np.array([[0, 0, 2, 2], [3, 1, 1, 3], [3, 3, 3, 2]]), X[2:]


def bagged(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """The mean prediction, each model's predictions at X, and which rows it did not see."""
    models = [learner(X[rows], y[rows]) for rows in samples]
    unseen = np.array([np.bincount(rows, minlength=len(X)) == 0 for rows in samples])
    prediction = np.mean([model(X_query) for model in models], axis=0)
    return prediction, np.array([model(X) for model in models]), unseen


@bag.mistake
def scored_in_bag(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """Your error is a training error: models also predict the rows that they were fitted to."""
    prediction, fitted, unseen = bagged(learner, X, y, samples, X_query)
    return prediction, np.mean((fitted.mean(axis=0) - y) ** 2), unseen.mean()


@bag.mistake
def errors_averaged(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """You score single models, not the ensemble. What should be averaged before squaring?"""
    prediction, fitted, unseen = bagged(learner, X, y, samples, X_query)
    return prediction, np.mean((fitted - y)[unseen] ** 2), unseen.mean()


@bag.mistake
def none_skipped(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """A row that every model saw has no out-of-bag prediction, and you divide 0 by 0 there."""
    prediction, fitted, unseen = bagged(learner, X, y, samples, X_query)
    oob = (fitted * unseen).sum(axis=0) / unseen.sum(axis=0)
    return prediction, np.mean((oob - y) ** 2), unseen.mean()


@bag.mistake
def zero_for_seen(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """You predict 0 for a row that every model saw, and count that as an error."""
    prediction, fitted, unseen = bagged(learner, X, y, samples, X_query)
    oob = (fitted * unseen).sum(axis=0) / np.maximum(unseen.sum(axis=0), 1)
    return prediction, np.mean((oob - y) ** 2), unseen.mean()


@bag.mistake
def share_ever_out(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """Your share counts the rows left out at least once. It should describe a typical sample."""
    prediction, fitted, unseen = bagged(learner, X, y, samples, X_query)
    oob = (fitted * unseen).sum(axis=0) / unseen.sum(axis=0)
    return prediction, np.nanmean((oob - y) ** 2), unseen.any(axis=0).mean()


@bag.mistake
def no_rows_predicted(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """When a sample leaves nothing out you ask its model about no rows, which a tree refuses."""
    prediction, _, unseen = bagged(learner, X, y, samples, X_query)
    totals = np.zeros(len(X))
    for rows, out in zip(samples, unseen, strict=True):
        totals[out] += learner(X[rows], y[rows])(X[out])
    return prediction, np.nanmean((totals / unseen.sum(axis=0) - y) ** 2), unseen.mean()


@bag.mistake
def twins_merged(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """Two samples that list the same rows give you one model. Each should have its own vote."""
    prediction, fitted, unseen = bagged(learner, X, y, np.unique(samples, axis=0), X_query)
    oob = (fitted * unseen).sum(axis=0) / unseen.sum(axis=0)
    return prediction, np.nanmean((oob - y) ** 2), unseen.mean()


@bag.also_right
def bag_by_loop(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    models = [learner(X[rows], y[rows]) for rows in samples]
    errors, left_out = [], 0
    for i in range(len(X)):
        votes = [models[m](X[i : i + 1])[0] for m, rows in enumerate(samples) if i not in rows]
        left_out += len(votes)
        if votes:
            errors.append((sum(votes) / len(votes) - y[i]) ** 2)
    prediction = sum(model(X_query) for model in models) / len(models)
    return prediction, sum(errors) / len(errors), left_out / samples.size


@bag.also_right
def by_masking(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    table = np.array([learner(X[rows], y[rows])(np.r_[X, X_query]) for rows in samples])
    fitted, queried = np.hsplit(table, [len(X)])
    np.put_along_axis(fitted, samples, np.nan, axis=1)
    error = np.nanmean((np.nanmean(fitted, axis=0) - y) ** 2)
    return queried.mean(axis=0), error, np.isfinite(fitted).mean()


@slow_value("11.out_of_bag_share")
def out_of_bag_share() -> float:
    """The third decimal takes millions of draws to settle."""
    rng = np.random.default_rng(0)
    X, y, X_query = problem(rng, 5000, 1, 1)
    samples = rng.integers(0, 5000, (1200, 5000), dtype=np.int16)
    return solutions.bag_with_oob(linear_learner, X, y, samples, X_query)[2]
