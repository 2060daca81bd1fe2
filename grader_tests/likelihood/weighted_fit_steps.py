import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import likelihood as solutions

weighted_fit = Derivation(
    solutions.weighted_fit_steps, symbols={"c": (-3, 3), "A": (1.5, 5), "B": (-3, 3), "C": (7, 12)}
)
weighted_fit.step("chi2", 2, "The weighted sum of squares.")
weighted_fit.step("dchi2_dc", 2, "Its derivative.")
weighted_fit.step("best_c", 2, "The best parameter.")
weighted_fit.step("variance", 3, "The variance of that estimate.")
weighted_fit.follows("dchi2_dc", lambda chi2, c: chi2.diff(c))
weighted_fit.follows("best_c", lambda dchi2_dc, best_c, c: sp.Eq(dchi2_dc.subs(c, best_c), 0))
weighted_fit.follows("variance", lambda best_c, A, B: A * best_c.diff(B) ** 2)


@weighted_fit.mistake
def variance_of_b_is_one(c: sp.Expr, A: sp.Expr, B: sp.Expr, C: sp.Expr) -> Steps:
    """You divide by the right square, but what is the variance of $B$ itself? Sum it by terms."""
    return C - 2 * c * B + c**2 * A, 2 * (c * A - B), B / A, 1 / A**2


@weighted_fit.mistake
def standard_error_given(c: sp.Expr, A: sp.Expr, B: sp.Expr, C: sp.Expr) -> Steps:
    """Your last step is the standard deviation of the estimate. The step asks for its variance."""
    return C - 2 * c * B + c**2 * A, 2 * (c * A - B), B / A, 1 / sp.sqrt(A)


@weighted_fit.mistake
def one_cross_term(c: sp.Expr, A: sp.Expr, B: sp.Expr, C: sp.Expr) -> Steps:
    """Multiply out $(y - cg)^2$ again, and count the cross terms."""
    return C - c * B + c**2 * A, 2 * c * A - B, B / (2 * A), 1 / (4 * A)


@weighted_fit.also_right
def completed_square(c: sp.Expr, A: sp.Expr, B: sp.Expr, C: sp.Expr) -> Steps:
    return A * (c - B / A) ** 2 + C - B**2 / A, 2 * A * (c - B / A), B / A, A**-1
