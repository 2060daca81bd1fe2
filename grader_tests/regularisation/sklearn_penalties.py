from typing import Any

import numpy as np

from grader_tests.regularisation._inputs import ladder
from mlcourse.exercises import Calls, Exercise, Rng
from solutions import regularisation as solutions

settings = Exercise(solutions.sklearn_penalties, atol=0)
settings.example("fifty rows", "sklearn_penalties(0.3, 50)")
settings.example("an integer penalty", "sklearn_penalties(3, 7)")


@settings.case(points=4.2)
def usual_settings(rng: Rng) -> Calls:
    """Ordinary penalties, floats and integers, down to one row."""
    for n in (*rng.integers(3, 500, 3).tolist(), 1):
        yield rng.uniform(0.01, 2), n
    yield 2 * int(rng.integers(1, 9)) + 1, int(rng.integers(3, 500))


@settings.corner(points=1.8)
def extreme_settings(rng: Rng) -> Calls:
    """Penalties from tiny to huge, with few rows and with very many."""
    for lam in ladder(rng, 1e-12, 1e6, 8).tolist():
        for n in (int(rng.integers(2, 50)), 10**9):
            yield lam, n


@settings.mistake
def ridge_alpha_as_lam(lam: float, N: int) -> tuple[float, ...]:
    """`Ridge` adds its penalty to a sum of squared errors, and we add ours to a mean."""
    return lam, lam / 2, 1 / (2 * N * lam)


@settings.mistake
def lasso_alpha_as_lam(lam: float, N: int) -> tuple[float, ...]:
    r"""`Lasso` has a $\tfrac12$ in front of its mean squared error. What must its penalty do?"""
    return N * lam, lam, 1 / (2 * N * lam)


@settings.mistake
def lasso_alpha_doubled(lam: float, N: int) -> tuple[float, ...]:
    """The factor for `Lasso` goes the wrong way. Scale its objective until the losses match."""
    return N * lam, 2 * lam, 1 / (2 * N * lam)


@settings.mistake
def half_in_c_lost(lam: float, N: int) -> tuple[float, ...]:
    """Your $C$ is too large. Look at the constant in front of `LogisticRegression`'s penalty."""
    return N * lam, lam / 2, 1 / (N * lam)


@settings.also_right
def through_ridge_alpha(lam: float, N: int) -> tuple[float, ...]:
    alpha = lam * N
    return alpha, alpha / (2 * N), 0.5 / alpha


@settings.also_right
def by_matching_ratios(lam: float, N: int) -> Any:
    # In each objective, the penalty's weight over the mean loss's weight must be lam.
    loss_weights = np.array([N, 0.5])
    return [*(lam * loss_weights), 0.5 / lam / N]
