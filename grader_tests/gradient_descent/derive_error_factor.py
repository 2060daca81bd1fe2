import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import gradient_descent as solutions

error_factor = Derivation(
    solutions.derive_error_factor,
    symbols={"eta": (0.1, 0.9), "lamda": (0.5, 3), "e_0": (-3, 3), "t": range(2, 8)},
)
error_factor.step("slope", 1, "The slope at the start.")
error_factor.step("factor", 2.5, "What one step does to the error.")
error_factor.step("error", 2, "The error after $t$ steps.")
error_factor.step("excess", 1.5, "The excess loss after $t$ steps.")
error_factor.follows("factor", lambda slope, eta, e_0: 1 - eta * slope / e_0)
error_factor.follows("error", lambda factor, t, e_0: factor**t * e_0)
error_factor.follows("excess", lambda error, lamda: lamda * error**2 / 2)


@error_factor.mistake
def half_not_cancelled(eta: sp.Expr, lamda: sp.Expr, e_0: sp.Expr, t: sp.Expr) -> Steps:
    """Your slope is twice too steep. This bowl has a factor of $\\tfrac12$."""
    factor = 1 - 2 * eta * lamda
    return 2 * lamda * e_0, factor, factor**t * e_0, lamda * (factor**t * e_0) ** 2 / 2


@error_factor.mistake
def loss_at_the_same_pace(eta: sp.Expr, lamda: sp.Expr, e_0: sp.Expr, t: sp.Expr) -> Steps:
    """The loss holds the square of the error. What does that do to the factor?"""
    factor = 1 - eta * lamda
    return lamda * e_0, factor, factor**t * e_0, factor**t * lamda * e_0**2 / 2


@error_factor.mistake
def size_alone(eta: sp.Expr, lamda: sp.Expr, e_0: sp.Expr, t: sp.Expr) -> Steps:
    """Your factor is never negative. What happens to the error when a step overshoots?"""
    factor = abs(1 - eta * lamda)
    return lamda * e_0, factor, factor**t * e_0, lamda * (factor**t * e_0) ** 2 / 2


@error_factor.also_right
def from_the_update(eta: sp.Expr, lamda: sp.Expr, e_0: sp.Expr, t: sp.Expr) -> Steps:
    factor = (e_0 - eta * lamda * e_0) / e_0
    return (
        e_0 * lamda,
        factor,
        e_0 * factor**t,
        0.5 * lamda * e_0**2 * abs(eta * lamda - 1) ** (2 * t),
    )
