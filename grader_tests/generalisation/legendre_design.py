import math
from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import generalisation as solutions

legendre = Exercise(
    solutions.legendre_design,
    banned=[
        "numpy.polynomial.legendre",
        "sympy",
        "mpmath",
        "scipy.special",
        "scipy.special.eval_legendre",
        "scipy.special.eval_sh_legendre",
        "scipy.special.eval_jacobi",
        "scipy.special.eval_gegenbauer",
        "scipy.special.lpmv",
    ],
)
legendre.example("a cubic", "legendre_design(np.array([0.0, 0.25, 1.0]), 3)")
legendre.example("degree zero", "legendre_design(np.array([0.2, 0.7]), 0)")
legendre.equivalent("max(k - 1, 0) -> k - 1", "At k = 0 that column is multiplied by zero.")


@legendre.case(points=5.8)
def low_degrees(rng: Rng) -> Calls:
    """Degrees 2 to 8, with unsorted inputs that may cover only part of the interval."""
    for n, degree in [(2, 2), (3, 3), (4, 3), (1, 5), (30, 8)]:
        yield rng.random(n), degree
    yield np.array([1, 0.5, rng.random(), 0, 0.5]), 4


@legendre.corner(points=1)
def lowest_degrees(rng: Rng) -> Calls:
    """Degrees 0 and 1."""
    for n in (3, 1):
        for degree in (1, 0):
            yield rng.random(n), degree


@legendre.corner(points=1.2)
def high_degrees(rng: Rng) -> Calls:
    """Degrees up to 100, at the ends of the interval too."""
    yield rng.uniform(0.9, 1, 1), 50
    yield np.r_[0, rng.random(20), 1e-9, 0.5, 1 - 1e-9, 1], 100


@legendre.corner(points=0.5)
def integer_inputs(rng: Rng) -> Calls:
    """Inputs of integer type."""
    for degree in (2, 7):
        yield rng.permutation([0, 1, 1]), degree


@legendre.stated(points=0.5, values={"08.condition_legendre": np.linalg.cond})
def twenty_inputs() -> tuple[Array, int]:
    """The design of degree 15 on 20 inputs, as in the course reading."""
    return np.linspace(0, 1, 20), 15


def recurrence(t: Array, degree: int) -> Array:
    columns = [np.ones(len(t)), t]
    for k in range(2, degree + 1):
        columns.append(((2 * k - 1) * t * columns[-1] - (k - 1) * columns[-2]) / k)
    return np.column_stack(columns[: degree + 1])


@legendre.mistake
def not_shifted(x: Array, degree: int) -> Array:
    """You evaluate the polynomials at $x$ itself. First map $x$ to $t$, which goes from $-1$ to
    $1$.
    """
    return recurrence(x, degree)


@legendre.mistake
def stretched_to_the_data(x: Array, degree: int) -> Array:
    """You rescale the inputs by their own minimum and maximum. The features of one input must not
    depend on the other inputs.
    """
    return recurrence(2 * (x - x.min()) / np.ptp(x) - 1, degree)


@legendre.mistake
def second_column_assumed(x: Array, degree: int) -> Array:
    """At degree 0 there is no column for $P_1$, but you write one anyway."""
    P = np.ones((len(x), degree + 1))
    P[:, 1] = 2 * x - 1
    P[:, 2:] = recurrence(2 * x - 1, degree)[:, 2:]
    return P


@legendre.mistake
def two_columns_at_least(x: Array, degree: int) -> Array:
    """You always return both starting columns. How many does degree 0 have?"""
    return recurrence(2 * x - 1, max(degree, 1))


@legendre.mistake
def index_slipped(x: Array, degree: int) -> Array:
    """Your coefficients use a $k$ that is too large by one. Which $k$ in the recurrence produces
    $P_2$?
    """
    columns = [np.ones(len(x)), 2 * x - 1]
    for k in range(2, degree + 1):
        columns.append(((2 * k + 1) * columns[1] * columns[-1] - k * columns[-2]) / (k + 1))
    return np.column_stack(columns[: degree + 1])


@legendre.mistake(shifted=[False, True])
def plain_powers(x: Array, degree: int, shifted: bool = True) -> Any:
    """Your columns are plain powers. Each Legendre polynomial comes from the two before it, by the
    recurrence.
    """
    return np.vander(2.0 * x - 1 if shifted else x, degree + 1, increasing=True)


@legendre.mistake
def orthonormal_columns(x: Array, degree: int) -> Any:
    """You rescale the columns. The docstring asks for the ordinary polynomials, with
    $P_k(1) = 1$.
    """
    return recurrence(2 * x - 1, degree) * np.sqrt(2 * np.arange(degree + 1) + 1)


@legendre.mistake
def chebyshev(x: Array, degree: int) -> Any:
    """These are the Chebyshev polynomials. The coefficients of the Legendre recurrence depend on
    $k$.
    """
    return np.cos(np.outer(np.arccos(2 * x - 1), np.arange(degree + 1)))


@legendre.probe
def one_at_the_right_end(rng: Rng) -> Script:
    """At $x = 1$ your columns are not all 1. Column $k$ must be the Legendre polynomial $P_k$
    exactly as the recurrence gives it, with no rescaling. Every such polynomial has $P_k(1) = 1$.
    """
    return np.allclose((yield construct(np.array([0, rng.random(), 1]), 5))[2], 1)


@legendre.also_right
def legendre_by_loop(x: Array, degree: int) -> Any:
    rows = []
    for value in x.tolist():
        row = [0.0, 1.0]
        for k in range(degree):
            row.append(((2 * k + 1) * (2 * value - 1) * row[-1] - k * row[-2]) / (k + 1))
        rows.append(row[1:])
    return rows


@legendre.also_right
def as_cosine_series(x: Array, degree: int) -> Array:
    angle = np.arccos(2 * x - 1)
    a = np.array([math.comb(2 * j, j) / 4**j for j in range(degree + 1)])
    return np.column_stack(
        [
            np.cos(np.outer(angle, k - 2 * np.arange(k + 1))) @ (a[: k + 1] * a[k::-1])
            for k in range(degree + 1)
        ]
    )
