from typing import Any

import numpy as np

from grader_tests._inputs import SCALES, integer_design, with_ones
from grader_tests.gradient_descent._answer_parts import eigenvalues
from grader_tests.gradient_descent._inputs import conditioned
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import gradient_descent as solutions

best = Exercise(solutions.best_fixed_step)
best.example("a round bowl", "best_fixed_step(np.array([[1.0, 1.0], [-1.0, 1.0]]))")
best.example("a line's design", "best_fixed_step(np.array([[0, 1], [1, 1], [2, 1]]))")


@best.judge
def step_and_factor_close(got: list[Array], expected: list[float], X: Array) -> bool:
    return bool(abs(got[0] / expected[0] - 1) <= 1e-9 and abs(got[1] - expected[1]) <= 1e-9)


@best.case(points=5.6)
def best_designs(rng: Rng) -> Calls:
    """Tall and square designs, of floats and of integers."""
    for n, p in [(3, 2), (3, 3), (4, 1), (1, 1), (80, 7)]:
        yield conditioned(rng, n, p, scale=rng.uniform(1, 3))
    yield with_ones(rng, 6, 3, mean=2)
    yield integer_design(rng, 3, 2, max_condition=30)
    yield integer_design(rng, 90, 3, high=10_000, max_condition=30)


@best.corner(points=1.3)
def bowls_and_valleys(rng: Rng) -> Calls:
    """Condition numbers from 1 to 1e8."""
    for kappa in [1, 1 + 2e-8, 1.001, *np.geomspace(10, 9.9e7, 8)]:
        yield conditioned(rng, 4, 3, kappa)


@best.corner(points=1.1)
def best_scales(rng: Rng) -> Calls:
    """Designs at every scale from 1e-6 to 1e6."""
    for scale in SCALES:
        yield conditioned(rng, 3, 2, scale=scale)
    yield conditioned(rng, 3, 2, 1e7, 1e-6)


@best.mistake
def step_doubled(X: Array) -> Any:
    """Your factor is right, but your step is twice too large. Check the Hessian's constant."""
    low, high = eigenvalues(X)[[0, -1]]
    return 4 / (low + high), (high - low) / (high + low)


@best.mistake(measured=[False, True])
def mean_eigenvalue(X: Array, measured: bool = False) -> Any:
    """You average all the eigenvalues. Can one in the middle ever have the largest factor?"""
    values = eigenvalues(X)
    step = 1 / values.mean()
    if measured:
        return step, np.abs(1 - step * values).max()
    return step, (values[-1] - values[0]) / (values[-1] + values[0])


@best.mistake
def condition_of_the_design(X: Array) -> Any:
    """Your factor uses the condition number of $X$. The Hessian's is not the same."""
    kappa = np.linalg.cond(X)
    return 2 / eigenvalues(X)[[0, -1]].sum(), (kappa - 1) / (kappa + 1)


@best.mistake
def signed_factor(X: Array) -> Any:
    """Your factor is negative. The contract asks for its size."""
    low, high = eigenvalues(X)[[0, -1]]
    return 2 / (low + high), 1 - 2 * high / (low + high)


@best.mistake
def nearly_round_as_round(X: Array) -> Any:
    """Your factor is 0 for a bowl that is only nearly round. It needs no special case."""
    low, high = eigenvalues(X)[[0, -1]]
    return 2 / (low + high), 0 if np.isclose(low / high, 1) else (high - low) / (high + low)


@best.also_right
def best_by_singular_values(X: Array) -> Any:
    squares = np.linalg.svd(X, compute_uv=False) ** 2
    kappa = squares[0] / squares[-1]
    return len(X) / (squares[0] + squares[-1]), (kappa - 1) / (kappa + 1)


@best.also_right
def by_bisection(X: Array) -> Any:
    values = np.linalg.eigvals(2 / len(X) * X.T @ X).real
    low, high = 0.0, 2 / max(values)
    for _ in range(60):
        step = (low + high) / 2
        factors = [1 - step * value for value in values]
        low, high = (step, high) if max(factors) > -min(factors) else (low, step)
    return [step, max(map(abs, factors))]
