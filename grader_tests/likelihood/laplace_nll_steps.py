import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import likelihood as solutions

laplace = Derivation(
    solutions.laplace_nll_steps,
    symbols={"r": (-4, 4), "b": (0.6, 3), "N": range(2, 40), "sar": (1, 50)},
)
laplace.step("one", 2.5, "The negative log-likelihood of one residual.")
laplace.step("total", 2.5, "The negative log-likelihood of the sample.")
laplace.follows("total", lambda one, r, N, sar: N * one.subs(r, sar / N))


@laplace.mistake
def sign_kept(r: sp.Expr, b: sp.Expr, N: sp.Expr, sar: sp.Expr) -> Steps:
    """Your loss rewards a negative residual. The density is the same on both sides."""
    return sp.log(2 * b) + r / b, N * sp.log(2 * b) + sar / b


@laplace.mistake
def logarithm_once(r: sp.Expr, b: sp.Expr, N: sp.Expr, sar: sp.Expr) -> Steps:
    """Each residual brings its own logarithmic term. How many of them does the total hold?"""
    return sp.log(2 * b) + abs(r) / b, sp.log(2 * b) + sar / b


@laplace.mistake
def logarithm_subtracted(r: sp.Expr, b: sp.Expr, N: sp.Expr, sar: sp.Expr) -> Steps:
    """The density is divided by $2b$, and then the logarithm is negated. Count the minus signs."""
    return abs(r) / b - sp.log(2 * b), sar / b - N * sp.log(2 * b)


@laplace.also_right
def by_branches(r: sp.Expr, b: sp.Expr, N: sp.Expr, sar: sp.Expr) -> Steps:
    constant = sp.log(2) + sp.log(b)
    return constant + sp.Piecewise((r, r > 0), (-r, True)) / b, (N * b * constant + sar) / b
