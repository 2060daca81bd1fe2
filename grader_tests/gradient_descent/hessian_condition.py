import math
from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import SCALES, integer_design, with_ones
from grader_tests.gradient_descent._answer_parts import eigenvalues
from grader_tests.gradient_descent._inputs import CORNERS, conditioned
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import gradient_descent as solutions

condition = Exercise(solutions.hessian_condition)
condition.example("unequal units", "hessian_condition(np.array([[10.0, 1.0], [-10.0, 1.0]]))")
condition.example("an offset", "hessian_condition(np.array([[4, 1], [6, 1]]))")


@condition.judge
def as_close_as_rounding_allows(got: Array, expected: float, X: Array) -> bool:
    return bool(abs(got / expected - 1) <= 1e-6 + 1e-14 * expected)


@condition.case(points=4.4)
def condition_designs(rng: Rng) -> Calls:
    """Tall and square design matrices, of floats and of integers."""
    for n, p in [(3, 2), (3, 3), (4, 1), (1, 1), (80, 7)]:
        yield conditioned(rng, n, p)
    yield with_ones(rng, 6, 3, mean=2)
    yield integer_design(rng, 3, 2, max_condition=30)
    yield integer_design(rng, 90, 3, high=10_000, max_condition=30)


@condition.corner(points=1.3)
def three_causes(rng: Rng) -> Calls:
    """Condition numbers up to 1e12, from units, offsets and correlation."""
    yield CORNERS * [rng.uniform(500, 900), 0.001]
    yield np.c_[CORNERS[:, 0] + rng.uniform(100, 900), np.ones(4)]
    for kappa in np.geomspace(1, 9.9e11, 7):
        yield conditioned(rng, 5, 3, kappa)


@condition.corner(points=0.8)
def condition_scales(rng: Rng) -> Calls:
    """Design matrices at every scale from 1e-6 to 1e6."""
    for scale in SCALES:
        yield conditioned(rng, 3, 2, rng.uniform(1e3, 1e4), scale)
    yield conditioned(rng, 3, 2, 9.9e11, 1e-6)


@condition.stated(
    points=0.5,
    values={
        "03.units_kappa": lambda *kappas: kappas[0],
        "03.offset_kappa": lambda *kappas: kappas[1],
        "03.correlation_kappa_090": lambda *kappas: kappas[2],
        "03.correlation_kappa_099": lambda *kappas: kappas[3],
    },
)
def stated_conditions() -> Calls:
    """The course reading's condition numbers for units, an offset and two correlations."""
    yield np.c_[CORNERS * [1000, 0.001], np.ones(4)]
    yield np.array([[99.0, 1.0], [101.0, 1.0]])
    for r in (0.9, 0.99):
        yield CORNERS @ [[1, r], [0, math.sqrt(1 - r**2)]]


@condition.mistake
def not_squared(X: Array) -> float:
    """That is the condition number of $X$. The design appears twice in the Hessian."""
    return np.linalg.cond(X)


@condition.mistake
def upside_down(X: Array) -> float:
    """A condition number is never below 1. In which order do your values come?"""
    return np.linalg.cond(X) ** -2


@condition.mistake
def diagonal_only(X: Array) -> float:
    """You use only the diagonal of the Hessian. It shows the units of the columns, but not their
    correlation. Use the eigenvalues."""
    squares = np.sum(X**2, axis=0)
    return squares.max() / squares.min()


@condition.mistake(floor=[1e-8, 1e-10, 1e-12, 1e-15])
def padded_denominator(X: Array, floor: float = 1e-12) -> float:
    """A small number added to the smallest eigenvalue can be far larger than the eigenvalue."""
    return eigenvalues(X)[-1] / (eigenvalues(X)[0] + floor)


@condition.mistake(floor=[1e-12, 1e-15, float(np.finfo(float).eps)])
def floored_denominator(X: Array, floor: float = 1e-15) -> float:
    """You set a lower limit for the smallest eigenvalue. With very small inputs, the true
    eigenvalue is below that limit."""
    return eigenvalues(X)[-1] / max(eigenvalues(X)[0], floor)


@condition.mistake
def squared_twice(X: Array) -> Any:
    """You square the condition number of the Hessian. The Hessian already contains $X$ twice, so
    its eigenvalues need no squaring."""
    return np.linalg.cond(X) ** 4


@condition.mistake
def covariance_used(X: Array) -> Any:
    """You use the covariance matrix, which subtracts the column means. The Hessian uses `X` as
    given, and offsets change its condition number."""
    values = np.linalg.eigvalsh(np.atleast_2d(np.cov(X, rowvar=False)))
    return values[-1] / values[0]


@condition.mistake
def columns_rescaled(X: Array) -> Any:
    """You rescale the columns first. That hides the effect of their units, which this number must
    measure."""
    return np.linalg.cond(X / np.linalg.norm(X, axis=0)) ** 2


@condition.probe
def sees_units(rng: Rng) -> Script:
    """Your result does not change when one column is multiplied by 100. Different units do change
    the condition number, so use `X` as given."""
    X = conditioned(rng, 5, 2)
    before = yield construct(X)
    return not close(before, (yield construct(X * [100, 1])))


@condition.probe
def sees_offsets(rng: Rng) -> Script:
    """Your result does not change when 100 is added to one column. An offset does change the
    condition number, so do not subtract the means."""
    X = conditioned(rng, 5, 2)
    before = yield construct(X)
    return not close(before, (yield construct(X + [100, 0])))


@condition.probe
def any_rotation(rng: Rng) -> Script:
    """Your result changes when the problem is rotated, although the eigenvalues of the Hessian stay
    the same. Use its largest and smallest eigenvalue, and not its entries or the sizes of the
    columns."""
    X = CORNERS * [rng.uniform(2, 3), 1]
    before = yield construct(X)
    return close(before, (yield construct(X @ [[0.8, -0.6], [0.6, 0.8]])))


@condition.probe
def ratio_of_curvatures(rng: Rng) -> Script:
    """Your result is not the ratio of the largest curvature of the loss to the smallest. These
    curvatures are the eigenvalues of the Hessian, which are proportional to the squared singular
    values of `X`.
    """
    return (yield from agrees(solutions.hessian_condition, conditioned(rng, 6, 3)))


@condition.also_right
def by_library(X: Array) -> float:
    return np.linalg.cond(X.T @ X)


@condition.also_right
def condition_by_loop(X: Array) -> float:
    values = np.linalg.eigvalsh(sum(np.outer(row, row) for row in X))
    return max(values) / min(values)
