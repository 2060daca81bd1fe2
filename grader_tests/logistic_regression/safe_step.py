from typing import Any

import numpy as np

from grader_tests._agreement import agrees
from grader_tests._inputs import whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import logistic_regression as solutions
from solutions.given import tumour_data

safe_step = Exercise(solutions.safe_step, rtol=1e-6, atol=0)
safe_step.example("three rows", "safe_step(np.array([[1.0, 1.0], [-2.0, 1.0], [4.0, 1.0]]))")


@safe_step.case(points=3)
def step_designs(rng: Rng) -> Calls:
    """`X` of many shapes, with integers, with dependent columns, or with nearly equal
    eigenvalues.
    """
    for n, d in [(3, 2), (2, 5), (1, 3), (5, 1), (1, 1), (80, 6)]:
        yield rng.normal(0.7, 1, (n, d))
    yield whole_numbers(rng, 6, 3, high=3)
    yield np.repeat(rng.normal(size=(5, 2)), 2, axis=1)
    yield rng.uniform(1, 3) * np.array([[1, -1], [0.999, 0.999]])
    yield rng.uniform(1, 3) * np.diag([0.999, 1])


@safe_step.corner(points=1.5)
def step_scales(rng: Rng) -> Calls:
    """`X` at every scale from 1e-6 to 1e6."""
    for power in range(-6, 7):
        yield rng.normal(size=(5, 3)) * 10.0**power


@safe_step.stated(points=0.5, values={"06.step_bound": float})
def tumour_step() -> Array:
    """The safe step for the tumour data, as in the course reading."""
    return tumour_data()[0]


@safe_step.mistake
def least_squares_limit(X: Array) -> float:
    """You omitted the factors $p(1-p)$. How large can they be?"""
    return 2 / np.linalg.eigvalsh(X.T @ X / len(X))[-1]


@safe_step.mistake
def summed_curvature(X: Array) -> float:
    """Your step shrinks when rows are repeated, but the mean loss does not change."""
    return 8 / np.linalg.eigvalsh(X.T @ X)[-1]


@safe_step.mistake
def by_trace(X: Array) -> float:
    """You used the sum of the eigenvalues, as the Frobenius norm does. Only one of them matters."""
    return 8 * len(X) / np.sum(X**2)


@safe_step.mistake
def power_iteration(X: Array) -> Any:
    """Power iteration can miss the largest eigenvalue, or converge to it too slowly. Use an
    eigenvalue solver.
    """
    v = np.ones(X.shape[1])
    for _ in range(100):
        v = X.T @ (X @ v)
        v /= np.linalg.norm(v)
    return 8 * len(X) / np.sum((X @ v) ** 2)


@safe_step.mistake
def smallest_eigenvalue(X: Array) -> Any:
    """You use the smallest eigenvalue. The direction with the largest curvature limits the step."""
    return 8 / np.linalg.eigvalsh(X.T @ X / len(X))[0]


@safe_step.mistake
def largest_diagonal_entry(X: Array) -> Any:
    """You use the largest entry of the Hessian. Its largest eigenvalue can be larger than every
    entry.
    """
    return 8 / np.mean(X**2, axis=0).max()


@safe_step.mistake
def singular_value_unsquared(X: Array) -> Any:
    r"""You use a singular value of `X` as an eigenvalue. The eigenvalues of $X^\top X$ are the
    squares of the singular values.
    """
    return 8 * len(X) / np.linalg.norm(X, 2)


@safe_step.mistake
def longest_row(X: Array) -> Any:
    """You use the curvature of the row with the largest norm. That is only an upper bound on the
    largest eigenvalue of the mean Hessian.
    """
    return 8 / np.sum(X**2, axis=1).max()


@safe_step.probe
def mean_loss(rng: Rng) -> Script:
    """Your step changes when every row is repeated. The mean loss does not change then, so its
    Hessian does not change either.
    """
    X = rng.normal(0.7, 1, (5, 2))
    return np.isclose((yield construct(X)), (yield construct(np.tile(X, (2, 1)))))


@safe_step.probe
def inputs_not_centred(rng: Rng) -> Script:
    """Your step does not change when a constant is added to the inputs. The Hessian uses `X` as it
    is given, and is not a covariance matrix.
    """
    X = rng.normal(0.7, 1, (5, 2))
    return not np.isclose((yield construct(X)), (yield construct(X + 2)))


@safe_step.probe
def curvature_is_quadratic(rng: Rng) -> Script:
    """When you double `X`, your step is not divided by 4. The Hessian contains `X` twice, and the
    step is inversely proportional to its largest eigenvalue.
    """
    X = rng.normal(0.7, 1, (5, 2))
    return np.isclose((yield construct(X)), 4 * (yield construct(2 * X)))


@safe_step.probe
def largest_eigenvalue_only(rng: Rng) -> Script:
    """Your step changes when a direction with smaller curvature is added. Only the largest
    eigenvalue of the Hessian limits the step.
    """
    X = np.diag([rng.uniform(2, 3), 1])
    return np.isclose((yield construct(X)), (yield construct(X[:, :1])))


@safe_step.probe
def limit_at_the_largest_curvature(rng: Rng) -> Script:
    """Your step is not the stability limit for the largest curvature that the loss can have. That
    curvature is the largest eigenvalue of the Hessian when every row has the largest possible slope
    of the sigmoid.
    """
    return (yield from agrees(solutions.safe_step, rng.normal(0.7, 1, (5, 2))))


@safe_step.also_right
def by_singular_value(X: Array) -> Any:
    return 8 * len(X) / np.linalg.norm(X, 2) ** 2


@safe_step.also_right
def by_outer_products(X: Array) -> float:
    worst = sum(np.outer(row, row) / 4 for row in X) / len(X)
    return 2 / max(np.linalg.eigvals(worst).real)
