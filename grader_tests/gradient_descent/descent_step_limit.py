from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import SCALES, away_from_zero, integer_design, with_ones
from grader_tests.gradient_descent._answer_parts import eigenvalues
from grader_tests.gradient_descent._inputs import conditioned
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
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
limit.example(
    "the design matrix of a line", "descent_step_limit(np.array([[0, 1], [1, 1], [2, 1]]))"
)


@limit.case(points=4.4)
def limit_designs(rng: Rng) -> Calls:
    """Tall and square design matrices, of floats and of integers."""
    for n, p in [(3, 2), (3, 3), (4, 1), (1, 1), (80, 7)]:
        yield conditioned(rng, n, p, scale=rng.uniform(1, 3))
    yield with_ones(rng, 6, 3, mean=2)
    for kappa in (1.01, 1.001, 1.0001):
        yield conditioned(rng, 5, 3, kappa)
    yield integer_design(rng, 3, 2, max_condition=30)
    yield integer_design(rng, 90, 3, high=10_000, max_condition=30)


@limit.corner(points=0.9)
def flat_directions(rng: Rng) -> Calls:
    """Wide design matrices, repeated columns and zero columns."""
    x = away_from_zero(rng, 3)
    yield from (np.c_[x, -x], np.c_[0 * x, x], rng.normal(size=(2, 5)), rng.normal(size=(1, 3)))


@limit.corner(points=1.2)
def limit_scales(rng: Rng) -> Calls:
    """Design matrices at every scale from 1e-6 to 1e6."""
    for scale in SCALES:
        yield conditioned(rng, 3, 2, scale=scale)


# The logistic loss curves at most an eighth as much, and 06.large_step shows that 5 still descends.
@limit.stated(points=0.5, values={"03.logistic_step_multiple": lambda step: 5 / (8 * step)})
def tumour_design() -> Array:
    """The tumour data, whose limit gives the course reading's bound for logistic regression."""
    return tumour_data()[0]


@limit.mistake
def hessian_halved(X: Array) -> float:
    """Your limit is twice as large as it should be. Check the constant factor in the Hessian."""
    return 2 / np.linalg.eigvalsh(X.T @ X / len(X))[-1]


@limit.mistake
def mean_forgotten(X: Array) -> float:
    """Your limit falls when rows are repeated, although the loss is a mean and does not change."""
    return 2 / np.linalg.eigvalsh(2 * X.T @ X)[-1]


@limit.mistake
def first_eigenvalue(X: Array) -> float:
    """You use the smallest eigenvalue, but the steepest direction becomes unstable first.
    `eigvalsh` returns the eigenvalues in increasing order."""
    return 2 / eigenvalues(X)[0]


@limit.mistake
def largest_diagonal_entry(X: Array) -> float:
    """You use the diagonal of the Hessian. The steepest direction may not be parallel to an axis,
    so you need the eigenvalues."""
    return 2 / np.max(np.diag(2 * X.T @ X / len(X)))


@limit.mistake
def unsorted_eigenvalues(X: Array) -> float:
    """`eig` and `eigvals` return the eigenvalues in no fixed order. The first may not be the
    largest."""
    return 2 / np.linalg.eigvals(2 / len(X) * X.T @ X)[0].real


@limit.mistake(n_steps=[100, 1000])
def power_method_cut_short(X: Array, n_steps: int = 1000) -> float:
    """Power iteration is very slow when the two largest eigenvalues are nearly equal. `eigvalsh`
    does not have this problem."""
    H = 2 * X.T @ X / len(X)
    v = np.random.default_rng(0).normal(size=len(H))
    v = np.linalg.matrix_power(H / np.linalg.norm(H, 2), n_steps) @ v
    return 2 * (v @ v) / (v @ H @ v)


@limit.mistake
def no_overshoot_allowed(X: Array) -> Any:
    """Your limit is half of what it should be: it is the rate at which overshooting begins. A run
    that overshoots still converges while its error factor is above $-1$."""
    return 1 / eigenvalues(X)[-1]


@limit.mistake
def best_rate(X: Array) -> Any:
    """Your rate also uses the smallest eigenvalue, as the fastest rate does. Stability depends only
    on the steepest direction."""
    return 2 / eigenvalues(X)[[0, -1]].sum()


@limit.mistake
def sum_of_eigenvalues(X: Array) -> Any:
    """You use the trace of the Hessian, which is the sum of all its eigenvalues. Only the largest
    eigenvalue sets the limit."""
    return 2 / eigenvalues(X).sum()


@limit.mistake(factor=["none", "mean"])
def singular_value_not_squared(X: Array, factor: str = "none") -> Any:
    """You use a singular value of $X$ as the curvature. The Hessian contains $X$ twice, so its
    eigenvalues depend on the squares of the singular values."""
    return (2 if factor == "none" else len(X)) / np.linalg.norm(X, 2)


@limit.probe
def sees_offsets(rng: Rng) -> Script:
    """Your result does not change when 5 is added to every entry of `X`. The Hessian uses `X` as
    given. It is not the covariance matrix, which subtracts the means."""
    X = conditioned(rng, 6, 2)
    return not close((yield construct(X)), (yield construct(X + 5)))


@limit.probe
def only_the_steepest(rng: Rng) -> Script:
    """Your limit changes when only the smallest eigenvalue of the Hessian changes. The limit
    depends only on the steepest direction."""
    before = yield construct(np.diag([3.0, 1.0]))
    return close(before, (yield construct(np.diag([3.0, rng.uniform(1.5, 2.5)]))))


@limit.probe
def quadratic_in_the_design(rng: Rng) -> Script:
    """When `X` is doubled, your limit is not divided by 4. The Hessian contains $X$ twice, and the
    limit is inversely proportional to its largest eigenvalue."""
    X = conditioned(rng, 4, 2)
    before = yield construct(X)
    return close(before / 4, (yield construct(2 * X)))


@limit.probe
def any_rotation(rng: Rng) -> Script:
    """Your limit changes when the problem is rotated, although the eigenvalues of the Hessian stay
    the same. Use its largest eigenvalue, and not its entries or the lengths of the columns."""
    X = np.diag([rng.uniform(2, 3), 1.0])
    before = yield construct(X)
    return close(before, (yield construct(X @ [[0.8, -0.6], [0.6, 0.8]])))


@limit.probe
def steepest_factor_is_minus_one(rng: Rng) -> Script:
    """At your limit, the error factor of the steepest direction is not $-1$. That is where the
    error stops shrinking. The curvature of that direction is the largest eigenvalue of the Hessian
    of the mean squared error.
    """
    return (yield from agrees(solutions.descent_step_limit, conditioned(rng, 5, 3)))


@limit.also_right
def by_singular_value(X: Array) -> Any:
    return len(X) / np.linalg.norm(X, 2) ** 2


@limit.also_right
def limit_by_loop(X: Array) -> float:
    H = np.zeros((X.shape[1], X.shape[1]))
    for row in X:
        H += 2 * np.outer(row, row) / len(X)
    return 2 / power_iteration(H)
