import math
from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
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
    "two equally good models, with booleans",
    "select_then_test(np.array([[True, False], [False, True]]), np.array([[True], [False]]))",
)


def contest(rng: Rng, m: int, v: int, t: int) -> tuple[Array, Array]:
    """Losses on which the test set ranks the models in reverse."""
    ranks = rng.permutation(m)[:, None]
    return ranks + rng.random((m, v)), 3 * (m - ranks) + rng.random((m, t))


@select.case(points=5.6)
def clear_winners(rng: Rng) -> Calls:
    """One model or many, where a different model is best on the test set."""
    for m, v, t in [(2, 2, 3), (3, 3, 3), (1, 4, 2), (4, 1, 1), (30, 9, 14)]:
        yield contest(rng, m, v, t)
    for _ in range(4):
        yield rng.exponential(size=(20, 5)) ** 2, rng.exponential(size=(20, 7))


@select.corner(points=1.3)
def tied_models(rng: Rng) -> Calls:
    """Models with exactly equal means, with losses as integers, booleans and floats."""
    yield np.array([[3, 2], [2, 1], [0, 3]]), np.array([[1], [5], [2]]) * rng.integers(1, 9)
    for dtype in (bool, int, float):
        wrong = np.array([rng.permutation(8) < count for count in (5, 6, 2, 3, 2, 2)])
        yield wrong.astype(dtype), (rng.random((6, 7)) < 0.5).astype(dtype)
    yield np.zeros((2, 2)), rng.random((2, 3))
    yield np.array([[0, 4], [2, 2], [1, 3]]), rng.random((3, 2))


@select.corner(points=1.1)
def loss_scales(rng: Rng) -> Calls:
    """Very small and very large losses, and a best model that is only slightly better."""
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
    """You choose the model on the test set. Then the test set can no longer measure that model
    fairly."""
    return report_on(test_losses.mean(axis=1).argmin(), validation_losses, test_losses)


@select.mistake
def best_test_score(validation_losses: Array, test_losses: Array) -> Any:
    """You report the lowest test loss of any model. Report the test loss of the model that you
    chose on the validation set."""
    risks = validation_losses.mean(axis=1)
    return risks.argmin(), risks.min(), test_losses.mean(axis=1).min()


@select.mistake
def last_of_ties(validation_losses: Array, test_losses: Array) -> Any:
    """When several models have the same mean loss, you choose the last. The docstring asks for the
    first."""
    risks = validation_losses.mean(axis=1)
    return report_on(np.flatnonzero(risks == risks.min())[-1], validation_losses, test_losses)


@select.mistake
def highest_loss(validation_losses: Array, test_losses: Array) -> Any:
    """You choose the model with the largest mean. These numbers are losses, so smaller is
    better."""
    return report_on(validation_losses.mean(axis=1).argmax(), validation_losses, test_losses)


@select.mistake(margins=[(1e-5, 1e-8), (1e-9, 0), (0, 1e-9), (0, 1e-12), (0, 1e-15)])
def near_ties(
    validation_losses: Array, test_losses: Array, margins: tuple[float, float] = (1e-5, 1e-8)
) -> Any:
    """You treat mean losses that are only close as equal. The lower mean is better, even if the
    difference is very small."""
    risks = validation_losses.mean(axis=1)
    winner = np.isclose(risks, risks.min(), *margins).argmax()
    return report_on(winner, validation_losses, test_losses)


@select.mistake(pooled=[False, True])
def chosen_on_both(validation_losses: Array, test_losses: Array, pooled: bool = False) -> Any:
    """You use both sets to choose the model. The test set must have no influence on the choice."""
    risks = validation_losses.mean(axis=1) + test_losses.mean(axis=1)
    if pooled:
        risks = validation_losses.sum(axis=1) + test_losses.sum(axis=1)
    return report_on(risks.argmin(), validation_losses, test_losses)


@select.mistake
def test_loss_of_all_models(validation_losses: Array, test_losses: Array) -> Any:
    """Your test risk is the mean over all the models. Measure only the model that you chose."""
    risks = validation_losses.mean(axis=1)
    return risks.argmin(), risks.min(), test_losses.mean()


@select.mistake
def test_breaks_ties(validation_losses: Array, test_losses: Array) -> Any:
    """You use the test set to choose between equally good models. Even then it must have no
    influence: choose the first."""
    winner = np.lexsort([test_losses.mean(axis=1), validation_losses.mean(axis=1)])[0]
    return report_on(winner, validation_losses, test_losses)


@select.probe
def test_set_does_not_choose(rng: Rng) -> Script:
    """Your chosen model changes when only the test losses change. The test set must have no
    influence on the choice."""
    validation, chosen = 1 + 0.1 * rng.random((3, 4)), set()
    for best in range(3):
        winner, _, _ = yield construct(
            validation, 9 - 8 * np.eye(3)[best][:, None] + rng.random((3, 5))
        )
        chosen.add(int(winner))
    return len(chosen) == 1


@select.probe
def chosen_by_the_mean(rng: Rng) -> Script:
    """You do not choose the model with the lowest mean validation loss. Compare the means of whole
    rows, and not single losses, medians or counts of wins."""
    validation = np.array(
        [[0.0, 0.1, 0.2, 9], [1.9, 1.9, 1.9, 1.9], [0.3, 0.5, 2.5, 2.6], [0.1, 0.2, 0.3, 7]]
    )
    return (yield from agrees(solutions.select_then_test, validation, rng.random((4, 4)), part=0))


@select.probe
def only_the_chosen_model_is_tested(rng: Rng) -> Script:
    """Your test risk changes when only the test losses of the other models change. Report the test
    loss of the chosen model only."""
    validation, test = rng.random((3, 4)) + [[2], [0], [4]], 2 + rng.random((3, 4))
    before = yield construct(validation, test)
    after = yield construct(validation, test * [[0.1], [1], [5]])
    return close(before[2], after[2])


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
