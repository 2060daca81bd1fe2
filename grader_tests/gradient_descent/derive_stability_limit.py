import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import gradient_descent as solutions

stability = Derivation(
    solutions.derive_stability_limit, symbols={"lambda_min": (0.1, 1), "lambda_max": (2.5, 9)}
)
stability.step("one_shot", 1.5, "The rate that solves the steepest direction at once.")
stability.step("limit", 3, "The stability limit.")
stability.step("flat_factor", 1.5, "The flattest direction's factor at the limit.")
stability.follows("limit", lambda one_shot: 2 * one_shot)
stability.follows("flat_factor", lambda limit, lambda_min: 1 - limit * lambda_min)


@stability.mistake
def no_overshoot_allowed(lambda_min: sp.Expr, lambda_max: sp.Expr) -> Steps:
    """A negative factor overshoots, but the error can still shrink. How negative may it be?"""
    return 1 / lambda_max, 1 / lambda_max, 1 - lambda_min / lambda_max


@stability.mistake
def flattest_direction_binds(lambda_min: sp.Expr, lambda_max: sp.Expr) -> Steps:
    """Every direction has to shrink. Which one fails first as the rate goes up?"""
    return 1 / lambda_max, 2 / lambda_min, sp.Integer(-1)


@stability.also_right
def over_both_ends(lambda_min: sp.Expr, lambda_max: sp.Expr) -> Steps:
    return (
        lambda_max**-1,
        sp.Min(2 / lambda_min, 2 / lambda_max),
        (lambda_max - 2 * lambda_min) / lambda_max,
    )
