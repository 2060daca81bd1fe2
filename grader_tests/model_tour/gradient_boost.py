import itertools
from typing import Any

import numpy as np

from grader_tests.model_tour._inputs import problem, whole_problem
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import model_tour as solutions
from solutions.model_tour import Learner, linear_learner, stump_learner, tree_learner

boost = Exercise(solutions.gradient_boost, rtol=1e-8, atol=1e-8, banned=["sklearn.ensemble"])
boost.example(
    "two rounds of stumps",
    """
    X, y = np.array([[0.0], [1.0], [3.0], [7.0]]), np.array([1.0, 2.0, 6.0, 11.0])
    gradient_boost(stump_learner, X, y, np.array([[0.2], [6.0]]), 2, rate=0.5)
    """,
)
boost.example("the default rate", "gradient_boost(stump_learner, X, y, X, 1)")
boost.equivalent("np.array(stages) -> stages", "A list of rows counts as an array.")


@boost.case(points=5.6)
def boosted_stumps(rng: Rng) -> Calls:
    """Stumps on one feature and on two, at rates up to 1."""
    for n, q, n_rounds, rate in [(4, 2, 2, rng.uniform(0.3, 0.8)), (9, 9, 3, 1.0)]:
        yield call(stump_learner, *problem(rng, n, 1, q), n_rounds, rate=rate)
    # On a full grid no two features part the rows alike, so rounding cannot choose the split.
    X = rng.permutation(np.array(list(itertools.product(*rng.normal(size=(2, 4))))))
    y = X.sum(axis=1) + rng.normal(size=16)
    yield stump_learner, X, y, rng.normal(size=(5, 2)), 5, rng.uniform(0.4, 0.9)


@boost.corner(points=1.3)
def round_counts(rng: Rng) -> Calls:
    """The default rate, from 0 to 200 rounds, other learners, and a single row."""
    for n, d, q, n_rounds in [(4, 1, 2, 2), (3, 1, 2, 0), (1, 1, 1, 1), (8, 3, 1, 200)]:
        yield linear_learner, *problem(rng, n, d, q), n_rounds
    yield tree_learner, *problem(rng, 5, 1, 3), 2
    # Here the residuals shrink towards 0, and the last small steps still count.
    X, _, X_query = problem(rng, 3, 1, 2)
    yield linear_learner, X, 0.01 * X[:, 0], X_query + 5, 25, 0.5


@boost.corner(points=1.1)
def boost_integers(rng: Rng) -> Calls:
    """Integer rows and targets, and a tiny rate."""
    y = rng.choice([1, 2, 4]) * np.array([0, 1, 7, 3, 20]) + rng.integers(-5, 5)
    yield stump_learner, np.arange(5)[:, None], y, np.array([[0], [6]]), 2, 0.25
    yield linear_learner, *whole_problem(rng, 7, 2, 3), 3, 1e-3
    yield linear_learner, np.arange(5)[:, None], 200 * y, np.array([[-9], [20]]), 2, 0.5


@boost.mistake
def from_zero(
    learner: Learner, X: Array, y: Array, X_query: Array, n_rounds: int, rate: float = 0.1
) -> Array:
    """You start from 0. Which constant does the docstring start from?"""
    left, stages = y, [np.zeros(len(X_query))]
    for _ in range(n_rounds):
        model = learner(X, left)
        left = left - rate * model(X)
        stages.append(stages[-1] + rate * model(X_query))
    return np.array(stages)


@boost.mistake
def stale_residuals(
    learner: Learner, X: Array, y: Array, X_query: Array, n_rounds: int, rate: float = 0.1
) -> Array:
    """Every round adds the same model. Update the training predictions too, so that the residuals
    change.
    """
    step = rate * learner(X, y - y.mean())(X_query)
    return y.mean() + np.outer(np.arange(n_rounds + 1), step)


@boost.mistake
def rate_on_queries_only(
    learner: Learner, X: Array, y: Array, X_query: Array, n_rounds: int, rate: float = 0.1
) -> Array:
    """You multiply by `rate` at the queries but not at the training rows. Use the same step for
    both.
    """
    left, stages = y - y.mean(), [np.full(len(X_query), y.mean())]
    for _ in range(n_rounds):
        model = learner(X, left)
        left = left - model(X)
        stages.append(stages[-1] + rate * model(X_query))
    return np.array(stages)


@boost.mistake
def aliased_stages(
    learner: Learner, X: Array, y: Array, X_query: Array, n_rounds: int, rate: float = 0.1
) -> Array:
    """Every row of your result is the last round. An update in place also changes the arrays that
    you stored.
    """
    left, current = y - y.mean(), np.full(len(X_query), y.mean())
    stages = [current]
    for _ in range(n_rounds):
        model = learner(X, left)
        left = left - rate * model(X)
        current += rate * model(X_query)
        stages.append(current)
    return np.array(stages)


@boost.mistake
def frozen_when_close(
    learner: Learner, X: Array, y: Array, X_query: Array, n_rounds: int, rate: float = 0.1
) -> Array:
    """You stop fitting when the residuals are small. The docstring asks for every round."""
    left, stages = y - y.mean(), [np.full(len(X_query), y.mean())]
    for _ in range(n_rounds):
        model, step = learner(X, left), rate * (np.mean(left**2) > 1e-12)
        left = left - step * model(X)
        stages.append(stages[-1] + step * model(X_query))
    return np.array(stages)


@boost.mistake
def targets_fitted(
    learner: Learner, X: Array, y: Array, X_query: Array, n_rounds: int, rate: float = 0.1
) -> Any:
    """You fit every model to `y`. Each round must fit the residuals of the current predictions."""
    step = rate * learner(X, y)(X_query)
    return y.mean() + np.outer(np.arange(n_rounds + 1), step)


@boost.mistake
def gradient_fitted(
    learner: Learner, X: Array, y: Array, X_query: Array, n_rounds: int, rate: float = 0.1
) -> Any:
    """You fit the gradient `F - y` and add it, so the loss rises. Fit minus the gradient."""
    fitted, stages = np.full(len(X), y.mean()), [np.full(len(X_query), y.mean())]
    for _ in range(n_rounds):
        model = learner(X, fitted - y)
        fitted = fitted + rate * model(X)
        stages.append(stages[-1] + rate * model(X_query))
    return np.array(stages)


@boost.mistake
def last_model_only(
    learner: Learner, X: Array, y: Array, X_query: Array, n_rounds: int, rate: float = 0.1
) -> Any:
    """Your residuals subtract only the latest model from `y`. They must subtract the sum of all the
    rounds so far.
    """
    left, stages = y - y.mean(), [np.full(len(X_query), y.mean())]
    for _ in range(n_rounds):
        model = learner(X, left)
        left = y - y.mean() - rate * model(X)
        stages.append(stages[-1] + rate * model(X_query))
    return np.array(stages)


@boost.probe
def starts_at_the_mean(rng: Rng) -> Script:
    """Row 0 of your result is not the mean of `y`. It is the prediction before any round, which is
    a constant.
    """
    X, y, X_query = problem(rng, 6, 1, 2)
    stages = yield construct(linear_learner, X, y, X_query, 2, 0.5)
    return np.allclose(stages[0], y.mean())


@boost.probe
def first_round(rng: Rng) -> Script:
    """Your first round is wrong. It must fit the learner to the residuals `y - F` on all the rows,
    and add `rate` times that model's prediction.
    """
    arguments = linear_learner, *problem(rng, 6, 1, 2), 2, 0.3
    stages = yield construct(*arguments)
    return np.allclose(stages[1], solutions.gradient_boost(*arguments)[1])


@boost.probe
def later_rounds(rng: Rng) -> Script:
    """Your first round is right, but later rounds are wrong. Each round fits the residuals of the
    sum of all earlier rounds. Then it adds `rate` times the new model, both at `X` and at
    `X_query`.
    """
    arguments = linear_learner, *problem(rng, 6, 1, 2), 4, 0.3
    stages = yield construct(*arguments)
    return np.allclose(stages, solutions.gradient_boost(*arguments))


@boost.also_right
def by_cumulative_sum(
    learner: Learner, X: Array, y: Array, X_query: Array, n_rounds: int, rate: float = 0.1
) -> Array:
    left, steps = y - y.mean(), np.zeros((n_rounds + 1, len(X_query)))
    for m in range(n_rounds):
        model = learner(X, left)
        left -= rate * model(X)
        steps[m + 1] = model(X_query)
    return y.mean() + rate * steps.cumsum(axis=0)


@boost.also_right
def by_kept_models(
    learner: Learner, X: Array, y: Array, X_query: Array, n_rounds: int, rate: float = 0.1
) -> Any:
    models: list[Any] = []
    stages = []
    for _ in range(n_rounds + 1):
        rows = np.r_[X, X_query]
        F = y.mean() + rate * sum((model(rows) for model in models), np.zeros(len(rows)))
        stages.append(list(F[len(X) :]))
        models.append(learner(X, y - F[: len(X)]))
    return stages
