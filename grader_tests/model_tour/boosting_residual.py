import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import model_tour as solutions

residual = Derivation(
    solutions.boosting_residual, symbols={"y": (0, 1), "F": (-3, 3), "nu": (0.05, 0.9)}
)
residual.step("for_squared", 1.5, "What to fit under squared error.")
residual.step("left_over", 1.5, "What one perfect round leaves.")
residual.step("for_logistic", 2, "What to fit under cross-entropy.")
residual.follows("left_over", lambda for_squared, y, F, nu: y - F - nu * for_squared)


@residual.mistake
def uphill(y: sp.Expr, F: sp.Expr, nu: sp.Expr) -> Steps:
    """You give the gradient, which points uphill. If $F$ is too low, which way should it move?"""
    return F - y, (1 + nu) * (y - F), 1 / (1 + sp.exp(-F)) - y


@residual.mistake
def inner_factor_lost(y: sp.Expr, F: sp.Expr, nu: sp.Expr) -> Steps:
    r"""Your last step holds $\sigma(-F)$. Check the chain rule, and the sign of each exponent."""
    return y - F, (1 - nu) * (y - F), y - 1 / (1 + sp.exp(F))


@residual.also_right
def unsimplified(y: sp.Expr, F: sp.Expr, nu: sp.Expr) -> Steps:
    return -(F - y), y - (F + nu * (y - F)), y - sp.exp(F) / (1 + sp.exp(F))
