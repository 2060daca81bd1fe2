from typing import Any

import numpy as np

from grader_tests.regularisation._inputs import ladder
from mlcourse.exercises import Calls, Exercise, Rng, Script, construct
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
    """`Ridge` adds its penalty to a sum of squared errors, but we add our penalty to a mean."""
    return lam, lam / 2, 1 / (2 * N * lam)


@settings.mistake
def lasso_alpha_as_lam(lam: float, N: int) -> tuple[float, ...]:
    r"""`Lasso` has a $\tfrac12$ in front of its mean squared error. How must its penalty change to
    match?
    """
    return N * lam, lam, 1 / (2 * N * lam)


@settings.mistake
def lasso_alpha_doubled(lam: float, N: int) -> tuple[float, ...]:
    """For `Lasso` you multiply by 2 where you should divide. Scale its objective until the two
    losses are equal.
    """
    return N * lam, 2 * lam, 1 / (2 * N * lam)


@settings.mistake
def half_in_c_lost(lam: float, N: int) -> tuple[float, ...]:
    """Your $C$ is too large. Look at the constant in front of `LogisticRegression`'s penalty."""
    return N * lam, lam / 2, 1 / (N * lam)


@settings.mistake(factor=[1.0, 0.5])
def lasso_as_ridge(lam: float, N: int, factor: float = 1.0) -> Any:
    """Your `lasso_alpha` grows with $N$. The loss of `Lasso` is already divided by $N$."""
    return N * lam, factor * N * lam, 1 / (2 * N * lam)


@settings.mistake(factor=[1, 2])
def c_without_rows(lam: float, N: int, factor: float = 1) -> Any:
    """Your $C$ does not depend on $N$. `LogisticRegression` uses a sum of losses, and we use a
    mean.
    """
    return N * lam, lam / 2, 1 / (factor * lam)


@settings.probe
def c_is_an_inverse(rng: Rng) -> Script:
    """Your $C$ does not fall when `lam` grows. $C$ multiplies the loss, not the penalty, so a
    larger $C$ means a weaker penalty.
    """
    lam = rng.uniform(0.1, 1)
    weak = yield construct(lam, 20)
    strong = yield construct(2 * lam, 20)
    return bool(strong[2] < weak[2])


@settings.probe
def sums_and_means(rng: Rng) -> Script:
    """Your settings do not depend on $N$ in the right way. `Ridge` and `LogisticRegression` use a
    sum of losses, while `Lasso` and our objective divide by $N$.
    """
    lam = rng.uniform(0.1, 1)
    few = yield construct(lam, 20)
    many = yield construct(lam, 40)
    return np.allclose(many, np.multiply(few, [2, 1, 0.5]))


@settings.also_right
def through_ridge_alpha(lam: float, N: int) -> tuple[float, ...]:
    alpha = lam * N
    return alpha, alpha / (2 * N), 0.5 / alpha


@settings.also_right
def by_matching_ratios(lam: float, N: int) -> Any:
    # In each objective, the penalty's weight over the mean loss's weight must be lam.
    loss_weights = np.array([N, 0.5])
    return [*(lam * loss_weights), 0.5 / lam / N]
