import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import regularisation as solutions

ridge_weight = Derivation(
    solutions.ridge_one_weight, symbols={"w": (-3, 3), "w_hat": (-3, 3), "lam": (0.1, 4)}
)
ridge_weight.step("slope", 2, "The slope of the objective.")
ridge_weight.step("best", 2, "The weight that minimises it.")
ridge_weight.follows("best", lambda slope, best, w: sp.Eq(slope.subs(w, best), 0))


@ridge_weight.mistake
def penalty_slope_halved(w: sp.Expr, w_hat: sp.Expr, lam: sp.Expr) -> Steps:
    """The penalty is a square too. Differentiate it once more."""
    return 2 * (w - w_hat) + lam * w, 2 * w_hat / (2 + lam)


@ridge_weight.also_right
def collected(w: sp.Expr, w_hat: sp.Expr, lam: sp.Expr) -> Steps:
    return 2 * ((1 + lam) * w - w_hat), w_hat - lam * w_hat / (lam + 1)
