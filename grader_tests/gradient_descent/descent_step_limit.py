from typing import Any

import numpy as np

from grader_tests._inputs import SCALES, away_from_zero, integer_design, with_ones
from grader_tests.gradient_descent._answer_parts import eigenvalues
from grader_tests.gradient_descent._inputs import conditioned
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import gradient_descent as solutions
from solutions.given import tumour_data


def power_iteration(A: Array) -> float:
    """The largest eigenvalue of a positive semidefinite matrix, by repeated squaring."""
    P = A / np.trace(A)
    for _ in range(50):
        P = P @ P
        P /= np.trace(P)
    return np.trace(A @ P)


limit = Exercise(solutions.descent_step_limit, rtol=1e-6, atol=0)
limit.example("one column", "descent_step_limit(np.array([[1.0], [3.0]]))")
limit.example("a line's design", "descent_step_limit(np.array([[0, 1], [1, 1], [2, 1]]))")


@limit.case(points=4.4)
def limit_designs(rng: Rng) -> Calls:
    """Tall and square designs, of floats and of integers."""
    for n, p in [(3, 2), (3, 3), (4, 1), (1, 1), (80, 7)]:
        yield conditioned(rng, n, p, scale=rng.uniform(1, 3))
    yield with_ones(rng, 6, 3, mean=2)
    for kappa in (1.01, 1.001, 1.0001):
        yield conditioned(rng, 5, 3, kappa)
    yield integer_design(rng, 3, 2, max_condition=30)
    yield integer_design(rng, 90, 3, high=10_000, max_condition=30)


@limit.corner(points=0.9)
def flat_directions(rng: Rng) -> Calls:
    """Wide designs, repeated columns and zero columns."""
    x = away_from_zero(rng, 3)
    yield from (np.c_[x, -x], np.c_[0 * x, x], rng.normal(size=(2, 5)), rng.normal(size=(1, 3)))


@limit.corner(points=1.2)
def limit_scales(rng: Rng) -> Calls:
    """Designs at every scale from 1e-6 to 1e6."""
    for scale in SCALES:
        yield conditioned(rng, 3, 2, scale=scale)


# The logistic loss curves at most an eighth as much, and 06.large_step shows that 5 still descends.
@limit.stated(points=0.5, values={"03.logistic_step_multiple": lambda step: 5 / (8 * step)})
def tumour_design() -> Array:
    """The tumour design, whose limit sets the stated bound for logistic regression."""
    return tumour_data()[0]


@limit.mistake
def hessian_halved(X: Array) -> float:
    """Your limit is twice too large. Which constant stands in front of the Hessian?"""
    return 2 / np.linalg.eigvalsh(X.T @ X / len(X))[-1]


@limit.mistake
def mean_forgotten(X: Array) -> float:
    """Your limit falls when rows are repeated, although the loss is a mean and does not change."""
    return 2 / np.linalg.eigvalsh(2 * X.T @ X)[-1]


@limit.mistake
def first_eigenvalue(X: Array) -> float:
    """You use the flattest direction. In which order does `eigvalsh` return the eigenvalues?"""
    return 2 / eigenvalues(X)[0]


@limit.mistake
def largest_diagonal_entry(X: Array) -> float:
    """The steepest direction need not lie along an axis, so the diagonal is not enough."""
    return 2 / np.max(np.diag(2 * X.T @ X / len(X)))


@limit.mistake
def unsorted_eigenvalues(X: Array) -> float:
    """`eig` and `eigvals` return the eigenvalues in no set order. The first may not be largest."""
    return 2 / np.linalg.eigvals(2 / len(X) * X.T @ X)[0].real


@limit.mistake(n_steps=[100, 1000])
def power_method_cut_short(X: Array, n_steps: int = 1000) -> float:
    """Power iteration crawls when the top eigenvalues nearly agree. `eigvalsh` does not mind."""
    H = 2 * X.T @ X / len(X)
    v = np.random.default_rng(0).normal(size=len(H))
    v = np.linalg.matrix_power(H / np.linalg.norm(H, 2), n_steps) @ v
    return 2 * (v @ v) / (v @ H @ v)


@limit.also_right
def by_singular_value(X: Array) -> Any:
    return len(X) / np.linalg.norm(X, 2) ** 2


@limit.also_right
def limit_by_loop(X: Array) -> float:
    H = np.zeros((X.shape[1], X.shape[1]))
    for row in X:
        H += 2 * np.outer(row, row) / len(X)
    return 2 / power_iteration(H)
