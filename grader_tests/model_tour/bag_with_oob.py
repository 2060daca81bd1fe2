from typing import Any

import numpy as np

from grader_tests.model_tour._inputs import problem, whole_problem
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct, slow_value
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
bag.example(
    "one linear model", "bag_with_oob(linear_learner, X, y, np.array([[0, 1, 3, 3]]), X[:1])"
)


def bootstrap(rng: Rng, m: int, n: int) -> Array:
    """Samples that between them leave out every row, given m >= n."""
    return (np.arange(m)[:, None] + rng.integers(1, n, (m, n))) % n


@bag.case(points=6.3)
def every_row_scored(rng: Rng) -> Calls:
    """Linear models and trees, with every row out of bag for some sample."""
    X, y, X_query = problem(rng, 4, 1, 2)
    samples = np.array([[0, 1, 0, 1], [2, 1, 2, 2], [3, 3, 0, 2]])
    yield linear_learner, X, y, rng.permutation(4)[samples], X_query
    for learner, n, d, q, m in [(tree_learner, 4, 1, 4, 4), (linear_learner, 16, 3, 6, 20)]:
        X, y, X_query = problem(rng, n, d, q)
        yield learner, X, y, bootstrap(rng, m, n), X_query


@bag.corner(points=1.6)
def few_samples(rng: Rng) -> Calls:
    """Rows that are in every sample, a single sample, and a sample that contains every row."""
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


def bagged(learner: Learner, X: Array, y: Array, samples: Any, X_query: Array) -> Any:
    """The mean prediction, each model's predictions at X, and which rows it did not see."""
    models = [learner(X[rows], y[rows]) for rows in samples]
    unseen = np.array([np.bincount(rows, minlength=len(X)) == 0 for rows in samples])
    prediction = np.mean([model(X_query) for model in models], axis=0)
    return prediction, np.array([model(X) for model in models]), unseen


@bag.mistake
def scored_in_bag(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """Your error is a training error: your models also predict the rows that they
    were fitted to.
    """
    prediction, fitted, unseen = bagged(learner, X, y, samples, X_query)
    return prediction, np.mean((fitted.mean(axis=0) - y) ** 2), unseen.mean()


@bag.mistake
def errors_averaged(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """You average the errors of single models. Average the out-of-bag predictions for each row
    first, and then square the error.
    """
    prediction, fitted, unseen = bagged(learner, X, y, samples, X_query)
    return prediction, np.mean((fitted - y)[unseen] ** 2), unseen.mean()


@bag.mistake
def none_skipped(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """A row that is in every sample has no out-of-bag prediction, and you divide 0 by 0 there."""
    prediction, fitted, unseen = bagged(learner, X, y, samples, X_query)
    oob = (fitted * unseen).sum(axis=0) / unseen.sum(axis=0)
    return prediction, np.mean((oob - y) ** 2), unseen.mean()


@bag.mistake
def zero_for_seen(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """You predict 0 for a row that is in every sample, and include it in the error.
    Skip such rows.
    """
    prediction, fitted, unseen = bagged(learner, X, y, samples, X_query)
    oob = (fitted * unseen).sum(axis=0) / np.maximum(unseen.sum(axis=0), 1)
    return prediction, np.mean((oob - y) ** 2), unseen.mean()


@bag.mistake
def share_ever_out(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """Your `oob_share` counts the rows that are omitted at least once. Find the fraction for each
    sample, and take the mean.
    """
    prediction, fitted, unseen = bagged(learner, X, y, samples, X_query)
    oob = (fitted * unseen).sum(axis=0) / unseen.sum(axis=0)
    return prediction, np.nanmean((oob - y) ** 2), unseen.any(axis=0).mean()


@bag.mistake
def no_rows_predicted(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """When a sample contains every row, you call its model on an empty array. A tree then raises an
    error.
    """
    prediction, _, unseen = bagged(learner, X, y, samples, X_query)
    totals = np.zeros(len(X))
    for rows, out in zip(samples, unseen, strict=True):
        totals[out] += learner(X[rows], y[rows])(X[out])
    return prediction, np.nanmean((totals / unseen.sum(axis=0) - y) ** 2), unseen.mean()


@bag.mistake
def twins_merged(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """You fit only one model for two identical samples. Each sample needs its own model in the
    mean.
    """
    prediction, fitted, unseen = bagged(learner, X, y, np.unique(samples, axis=0), X_query)
    oob = (fitted * unseen).sum(axis=0) / unseen.sum(axis=0)
    return prediction, np.nanmean((oob - y) ** 2), unseen.mean()


@bag.mistake
def model_errors_averaged(
    learner: Learner, X: Array, y: Array, samples: Array, X_query: Array
) -> Any:
    """You compute an out-of-bag error for each model and average those. Average the out-of-bag
    predictions for each row first, and then square the error.
    """
    prediction, fitted, unseen = bagged(learner, X, y, samples, X_query)
    errors = [
        np.mean((p - y)[out] ** 2) for p, out in zip(fitted, unseen, strict=True) if out.any()
    ]
    return prediction, np.mean(errors), unseen.mean()


@bag.mistake
def divided_by_all_models(
    learner: Learner, X: Array, y: Array, samples: Array, X_query: Array
) -> Any:
    """You divide each row's out-of-bag sum by the number of all models. Divide by the number of
    models that were not fitted to that row.
    """
    prediction, fitted, unseen = bagged(learner, X, y, samples, X_query)
    oob = (fitted * unseen).sum(axis=0) / len(samples)
    return prediction, np.mean((oob - y)[unseen.any(axis=0)] ** 2), unseen.mean()


@bag.mistake
def repeats_removed(learner: Learner, X: Array, y: Array, samples: Array, X_query: Array) -> Any:
    """You fit each model to the distinct rows of its sample. A row that is drawn twice must be used
    twice.
    """
    prediction, fitted, unseen = bagged(
        learner, X, y, [np.unique(rows) for rows in samples], X_query
    )
    oob = (fitted * unseen).sum(axis=0) / unseen.sum(axis=0)
    return prediction, np.nanmean((oob - y) ** 2), unseen.mean()


@bag.probe
def prediction_is_the_mean(rng: Rng) -> Script:
    """Your `prediction` is not the mean of all the models at `X_query`. Fit each model to exactly
    the rows that its sample lists, including repeats, and give every model the same weight.
    """
    X, y, X_query = problem(rng, 7, 1, 2)
    arguments = linear_learner, X, y, bootstrap(rng, 7, 7), X_query
    result = yield construct(*arguments)
    return np.allclose(result[0], solutions.bag_with_oob(*arguments)[0])


@bag.probe
def share_of_a_typical_sample(rng: Rng) -> Script:
    """Your `oob_share` is not the mean fraction of the rows that one sample omits. Count the rows
    that are missing from each given sample, and average over the samples.
    """
    X, y, X_query = problem(rng, 7, 1, 2)
    arguments = linear_learner, X, y, bootstrap(rng, 7, 7), X_query
    result = yield construct(*arguments)
    return bool(np.isclose(result[2], solutions.bag_with_oob(*arguments)[2]))


@bag.probe
def one_model_out_of_bag(rng: Rng) -> Script:
    """With a single sample, your `oob_error` is not that model's mean squared error on the omitted
    rows. A model may predict only the rows that it was not fitted to, and other rows are skipped.
    """
    X, y, X_query = problem(rng, 6, 1, 2)
    arguments = linear_learner, X, y, np.array([[0, 1, 1, 2, 3, 3]]), X_query
    result = yield construct(*arguments)
    return bool(np.isclose(result[1], solutions.bag_with_oob(*arguments)[1]))


@bag.probe
def predictions_are_averaged_first(rng: Rng) -> Script:
    """Your `oob_error` is right for one model, but wrong for several. For each row, take the mean
    prediction of only the models that were not fitted to it. Square the error after that, and then
    average over the rows.
    """
    X, y, X_query = problem(rng, 7, 1, 2)
    arguments = linear_learner, X, y, bootstrap(rng, 7, 7), X_query
    result = yield construct(*arguments)
    return bool(np.isclose(result[1], solutions.bag_with_oob(*arguments)[1]))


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
