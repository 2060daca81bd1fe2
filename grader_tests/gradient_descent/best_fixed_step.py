from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import SCALES, integer_design, with_ones
from grader_tests.gradient_descent._answer_parts import eigenvalues
from grader_tests.gradient_descent._inputs import conditioned
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import gradient_descent as solutions

best = Exercise(solutions.best_fixed_step)
best.example("equal eigenvalues", "best_fixed_step(np.array([[1.0, 1.0], [-1.0, 1.0]]))")
best.example("the design matrix of a line", "best_fixed_step(np.array([[0, 1], [1, 1], [2, 1]]))")


@best.judge
def step_and_factor_close(got: list[Array], expected: list[float], X: Array) -> bool:
    return bool(abs(got[0] / expected[0] - 1) <= 1e-9 and abs(got[1] - expected[1]) <= 1e-9)


@best.case(points=5.6)
def best_designs(rng: Rng) -> Calls:
    """Tall and square design matrices, of floats and of integers."""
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
    """Design matrices at every scale from 1e-6 to 1e6."""
    for scale in SCALES:
        yield conditioned(rng, 3, 2, scale=scale)
    yield conditioned(rng, 3, 2, 1e7, 1e-6)


@best.mistake
def step_doubled(X: Array) -> Any:
    """Your factor is right, but your step is twice as large as it should be. Check the constant
    factor in the Hessian."""
    low, high = eigenvalues(X)[[0, -1]]
    return 4 / (low + high), (high - low) / (high + low)


@best.mistake(measured=[False, True])
def mean_eigenvalue(X: Array, measured: bool = False) -> Any:
    """You use the mean of all the eigenvalues. Can an eigenvalue in the middle ever have the
    largest error factor?"""
    values = eigenvalues(X)
    step = 1 / values.mean()
    if measured:
        return step, np.abs(1 - step * values).max()
    return step, (values[-1] - values[0]) / (values[-1] + values[0])


@best.mistake
def condition_of_the_design(X: Array) -> Any:
    """Your factor uses the condition number of $X$. It must use the condition number of the
    Hessian, which is different."""
    kappa = np.linalg.cond(X)
    return 2 / eigenvalues(X)[[0, -1]].sum(), (kappa - 1) / (kappa + 1)


@best.mistake
def signed_factor(X: Array) -> Any:
    """Your factor is negative. The docstring asks for its absolute value."""
    low, high = eigenvalues(X)[[0, -1]]
    return 2 / (low + high), 1 - 2 * high / (low + high)


@best.mistake
def nearly_round_as_round(X: Array) -> Any:
    """Your factor is 0 when the eigenvalues are only nearly equal. This needs no special case."""
    low, high = eigenvalues(X)[[0, -1]]
    return 2 / (low + high), 0 if np.isclose(low / high, 1) else (high - low) / (high + low)


@best.mistake(share=[1, 2])
def steepest_only(X: Array, share: int = 1) -> Any:
    """Your rate depends only on the largest eigenvalue. The best rate gives the steepest and the
    flattest direction error factors of equal absolute value."""
    values = eigenvalues(X)
    step = share / values[-1]
    return step, np.abs(1 - step * values).max()


@best.mistake(factor=[1, 2])
def singular_values_as_curvatures(X: Array, factor: int = 1) -> Any:
    """You use the singular values of $X$ as the curvatures. The curvatures are the eigenvalues of
    the Hessian, which contains $X$ twice."""
    high, low = np.linalg.svd(X, compute_uv=False)[[0, -1]]
    return 2 / (low + high) * (1 if factor == 1 else len(X) / 2), (high - low) / (high + low)


@best.mistake
def diagonal_as_curvatures(X: Array) -> Any:
    """You use the diagonal of the Hessian as its eigenvalues. They are equal only when the columns
    are perpendicular."""
    low, high = np.sort(2 * np.mean(X**2, axis=0))[[0, -1]]
    return 2 / (low + high), (high - low) / (high + low)


@best.mistake
def mean_forgotten(X: Array) -> Any:
    """Your factor is right, but your step uses the Hessian of a sum of squares. The loss is a mean
    over the rows."""
    low, high = np.linalg.eigvalsh(2 * X.T @ X)[[0, -1]]
    return 2 / (low + high), (high - low) / (high + low)


@best.mistake
def mean_of_two_rates(X: Array) -> Any:
    """You take the mean of the best rates for the steepest and the flattest direction. Instead,
    find the rate at which their error factors have equal absolute values."""
    values = eigenvalues(X)
    step = (1 / values[0] + 1 / values[-1]) / 2
    return step, np.abs(1 - step * values).max()


def with_curvatures(*curvatures: float) -> Array:
    """A design whose Hessian is diagonal, with these entries."""
    return np.diag(np.sqrt(np.array(curvatures) * len(curvatures) / 2))


@best.probe
def sees_offsets(rng: Rng) -> Script:
    """Your result does not change when 5 is added to every entry of `X`. The Hessian uses `X` as
    given. It is not the covariance matrix, which subtracts the means."""
    X = conditioned(rng, 6, 2)
    return not close((yield construct(X)), (yield construct(X + 5)))


@best.probe
def middle_does_not_matter(rng: Rng) -> Script:
    """Your result changes when only a middle eigenvalue of the Hessian changes. The largest error
    factor always belongs to the smallest or the largest eigenvalue."""
    before = yield construct(with_curvatures(1, 2, 9))
    return close(before, (yield construct(with_curvatures(1, rng.uniform(6, 8), 9))))


@best.probe
def flattest_matters(rng: Rng) -> Script:
    """Your rate does not change when the smallest eigenvalue of the Hessian changes. The best rate
    balances the flattest direction against the steepest."""
    before = yield construct(with_curvatures(1, 9))
    after = yield construct(with_curvatures(rng.uniform(3, 5), 9))
    return not close(before[0], after[0])


@best.probe
def uses_the_eigenvalues(rng: Rng) -> Script:
    """Your result is correct when the Hessian is diagonal, but not for a rotated problem with the
    same eigenvalues. Use the eigenvalues of the whole Hessian, with `X` as given."""
    X, rotation = with_curvatures(1, rng.uniform(5, 9)), np.array([[0.8, -0.6], [0.6, 0.8]])
    diagonal = yield from agrees(solutions.best_fixed_step, X)
    return not diagonal or (yield from agrees(solutions.best_fixed_step, X @ rotation))


@best.probe
def factors_are_balanced(rng: Rng) -> Script:
    """At your rate, the steepest and the flattest direction have error factors of different
    absolute values. The best rate makes these equal. Both factors come from the eigenvalues of the
    Hessian of the mean squared error.
    """
    X = conditioned(rng, 5, 2)
    step, _ = yield construct(X)
    return close(*np.abs(1 - step * eigenvalues(X)))


@best.probe
def rho_is_the_largest_factor(rng: Rng) -> Script:
    """Your `rho` is not the largest absolute error factor at your own rate. It is the factor by
    which one step multiplies the error in the slowest direction."""
    X = conditioned(rng, 5, 2)
    step, rho = yield construct(X)
    return close(rho, np.abs(1 - step * eigenvalues(X)).max())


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
