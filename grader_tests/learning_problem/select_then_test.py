import math
from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import learning_problem as solutions

select = Exercise(solutions.select_then_test, atol=0)
select.example(
    "three models",
    """
    on_validation = np.array([[4.0, 2.0], [1.0, 2.0], [0.0, 5.0]])
    on_test = np.array([[1.0, 0.0, 2.0], [3.0, 1.0, 2.0], [2.0, 2.0, 5.0]])
    select_then_test(on_validation, on_test)
    """,
)
select.example(
    "a tie, with bools",
    "select_then_test(np.array([[True, False], [False, True]]), np.array([[True], [False]]))",
)


def contest(rng: Rng, m: int, v: int, t: int) -> tuple[Array, Array]:
    """Losses on which the test set ranks the models in reverse."""
    ranks = rng.permutation(m)[:, None]
    return ranks + rng.random((m, v)), 3 * (m - ranks) + rng.random((m, t))


@select.case(points=5.6)
def clear_winners(rng: Rng) -> Calls:
    """One model or many, where the test set would have chosen another."""
    for m, v, t in [(2, 2, 3), (3, 3, 3), (1, 4, 2), (4, 1, 1), (30, 9, 14)]:
        yield contest(rng, m, v, t)
    for _ in range(4):
        yield rng.exponential(size=(20, 5)) ** 2, rng.exponential(size=(20, 7))


@select.corner(points=1.3)
def tied_models(rng: Rng) -> Calls:
    """Exact ties, with losses as integers, bools and floats."""
    yield np.array([[3, 2], [2, 1], [0, 3]]), np.array([[1], [5], [2]]) * rng.integers(1, 9)
    for dtype in (bool, int, float):
        wrong = np.array([rng.permutation(8) < count for count in (5, 6, 2, 3, 2, 2)])
        yield wrong.astype(dtype), (rng.random((6, 7)) < 0.5).astype(dtype)
    yield np.zeros((2, 2)), rng.random((2, 3))
    yield np.array([[0, 4], [2, 2], [1, 3]]), rng.random((3, 2))


@select.corner(points=1.1)
def loss_scales(rng: Rng) -> Calls:
    """Tiny and huge losses, and a winner by a narrow margin."""
    for scale in np.geomspace(1e-12, 1e5, 6):
        yield scale * (rng.random((3, 2)) + [[4], [2], [6]]), scale * rng.random((3, 3))
    yield rng.uniform(1, 2, 3) - np.array([[0], [1e-8]]), rng.random((2, 2))
    for scale in (2e-12, 1):
        yield scale * (rng.uniform(1, 2, 3) - np.array([[0], [1e-13]])), rng.random((2, 2))
    yield 1e6 - np.array([[0], [rng.uniform(0.1, 0.9)]]), rng.random((2, 2))


def report_on(winner: Any, validation_losses: Array, test_losses: Array) -> Any:
    return winner, validation_losses[winner].mean(), test_losses[winner].mean()


@select.mistake
def chosen_on_test(validation_losses: Array, test_losses: Array) -> Any:
    """You let the test set choose the winner, so it can no longer judge the winner fairly."""
    return report_on(test_losses.mean(axis=1).argmin(), validation_losses, test_losses)


@select.mistake
def best_test_score(validation_losses: Array, test_losses: Array) -> Any:
    """You report the best test loss of any model. It may not belong to the one that you chose."""
    risks = validation_losses.mean(axis=1)
    return risks.argmin(), risks.min(), test_losses.mean(axis=1).min()


@select.mistake
def last_of_ties(validation_losses: Array, test_losses: Array) -> Any:
    """In a tie you keep the last model. Should an equal score replace the best so far?"""
    risks = validation_losses.mean(axis=1)
    return report_on(np.flatnonzero(risks == risks.min())[-1], validation_losses, test_losses)


@select.mistake
def highest_loss(validation_losses: Array, test_losses: Array) -> Any:
    """You choose the largest number, as for a score. These are losses."""
    return report_on(validation_losses.mean(axis=1).argmax(), validation_losses, test_losses)


@select.mistake(margins=[(1e-5, 1e-8), (1e-9, 0), (0, 1e-9), (0, 1e-12), (0, 1e-15)])
def near_ties(
    validation_losses: Array, test_losses: Array, margins: tuple[float, float] = (1e-5, 1e-8)
) -> Any:
    """You count losses that are merely close as tied. However narrow, a win is a win."""
    risks = validation_losses.mean(axis=1)
    winner = np.isclose(risks, risks.min(), *margins).argmax()
    return report_on(winner, validation_losses, test_losses)


@select.also_right
def select_by_loop(validation_losses: Array, test_losses: Array) -> Any:
    winner, lowest = 0, math.inf
    for j, row in enumerate(validation_losses):
        if sum(row) / len(row) < lowest:
            winner, lowest = j, sum(row) / len(row)
    return winner, lowest, sum(test_losses[winner]) / test_losses.shape[1]


@select.also_right
def select_by_sorting(validation_losses: Array, test_losses: Array) -> Any:
    ranking = np.argsort(validation_losses.sum(axis=1), kind="stable")
    return report_on(ranking[0], validation_losses, test_losses)
