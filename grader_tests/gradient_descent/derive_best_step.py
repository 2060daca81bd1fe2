import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import gradient_descent as solutions

balance = Derivation(
    solutions.derive_best_step,
    symbols={
        "lambda_min": (0.2, 1.5),
        "lambda_max": (2, 9),
        "kappa": lambda lambda_min, lambda_max: lambda_max / lambda_min,
    },
)
balance.step("best_step", 3, "The best fixed rate.")
balance.step("steep_factor", 1.5, "The steepest direction's factor at that rate.")
balance.step("rho", 2.5, "The largest factor, in size, at that rate.")
balance.follows("steep_factor", lambda best_step, lambda_max: 1 - best_step * lambda_max)
balance.follows("rho", lambda steep_factor: abs(steep_factor))
balance.follows("rho", lambda best_step, lambda_min: abs(1 - best_step * lambda_min))


@balance.mistake
def steepest_only(lambda_min: sp.Expr, lambda_max: sp.Expr, kappa: sp.Expr) -> Steps:
    """That rate is best for the steepest direction alone. A larger one helps the flattest."""
    return 1 / lambda_max, sp.Integer(0), 1 - 1 / kappa


@balance.mistake
def sign_dropped(lambda_min: sp.Expr, lambda_max: sp.Expr, kappa: sp.Expr) -> Steps:
    """The two ends balance in size. Does the steepest direction undershoot or overshoot?"""
    return 2 / (lambda_min + lambda_max), (kappa - 1) / (kappa + 1), (kappa - 1) / (kappa + 1)


@balance.also_right
def without_kappa(lambda_min: sp.Expr, lambda_max: sp.Expr, kappa: sp.Expr) -> Steps:
    factor = (lambda_min - lambda_max) / (lambda_min + lambda_max)
    return 2 / (lambda_min * (1 + kappa)), factor, abs(factor)
