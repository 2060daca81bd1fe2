import itertools
from typing import Any

import numpy as np

from grader_tests.model_tour._inputs import problem, whole_problem
from mlcourse.exercises import Array, Calls, Exercise, Rng, call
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
    """The default rate, from no rounds to 200, with other learners and down to one row."""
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
    """You start from 0. Which constant does the contract start from?"""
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
    """Every round adds the same model. The training predictions have to move as well."""
    step = rate * learner(X, y - y.mean())(X_query)
    return y.mean() + np.outer(np.arange(n_rounds + 1), step)


@boost.mistake
def rate_on_queries_only(
    learner: Learner, X: Array, y: Array, X_query: Array, n_rounds: int, rate: float = 0.1
) -> Array:
    """Your training predictions take the full step, while those at the queries take part of it."""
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
    """Every row is the last round: an update in place also changes what you stored."""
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
    """You stop fitting once the residuals are small. The contract asks for every round."""
    left, stages = y - y.mean(), [np.full(len(X_query), y.mean())]
    for _ in range(n_rounds):
        model, step = learner(X, left), rate * (np.mean(left**2) > 1e-12)
        left = left - step * model(X)
        stages.append(stages[-1] + step * model(X_query))
    return np.array(stages)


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
