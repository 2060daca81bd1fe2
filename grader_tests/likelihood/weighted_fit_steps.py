import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import likelihood as solutions

weighted_fit = Derivation(
    solutions.weighted_fit_steps, symbols={"c": (-3, 3), "A": (1.5, 5), "B": (-3, 3), "C": (7, 12)}
)
weighted_fit.step(
    "chi2",
    2,
    "The weighted sum of squares.",
    working=r"""
    Expand the square in each term:

    $$w_i y_i^2 - 2c\,w_i g_i y_i + c^2 w_i g_i^2.$$

    Sum over $i$. The factor $c$ is the same in every term, so

    $$\chi^2 = C - 2cB + c^2A.$$
    """,
)
weighted_fit.step(
    "dchi2_dc",
    2,
    "Its derivative.",
    working=r"""
    $A$, $B$ and $C$ do not depend on $c$. Differentiate each term:

    $$\frac{d\chi^2}{dc} = -2B + 2cA.$$
    """,
)
weighted_fit.step(
    "best_c",
    2,
    "The best parameter.",
    working=r"""
    The derivative is zero when $cA = B$, so $c = B/A$. The second derivative is $2A > 0$, so this
    is the minimum.
    """,
)
weighted_fit.step(
    "variance",
    3,
    "The variance of that estimate.",
    working=r"""
    Only $B$ contains the readings. They are independent, so the variances of its terms add. Each
    constant factor is squared:

    $$\operatorname{Var}(B) = \sum_i (w_i g_i)^2\,\frac{1}{w_i} = A.$$

    $A$ is a constant, so

    $$\operatorname{Var}\Big(\frac BA\Big) = \frac{A}{A^2} = \frac1A.$$
    """,
)
weighted_fit.follows("dchi2_dc", lambda chi2, c: chi2.diff(c))
weighted_fit.follows("best_c", lambda dchi2_dc, best_c, c: sp.Eq(dchi2_dc.subs(c, best_c), 0))
weighted_fit.follows("variance", lambda best_c, A, B: A * best_c.diff(B) ** 2)


@weighted_fit.mistake
def variance_of_b_is_one(c: sp.Expr, A: sp.Expr, B: sp.Expr, C: sp.Expr) -> Steps:
    """You divide by the right square, but what is the variance of $B$ itself? Add the variances of
    its terms.
    """
    return C - 2 * c * B + c**2 * A, 2 * (c * A - B), B / A, 1 / A**2


@weighted_fit.mistake
def standard_error_given(c: sp.Expr, A: sp.Expr, B: sp.Expr, C: sp.Expr) -> Steps:
    """Your last step is the standard deviation of the estimate. The step asks for its variance."""
    return C - 2 * c * B + c**2 * A, 2 * (c * A - B), B / A, 1 / sp.sqrt(A)


@weighted_fit.mistake
def one_cross_term(c: sp.Expr, A: sp.Expr, B: sp.Expr, C: sp.Expr) -> Steps:
    """Expand $(y - cg)^2$ again. How many times does the product of $y$ and $cg$ occur?"""
    return C - c * B + c**2 * A, 2 * c * A - B, B / (2 * A), 1 / (4 * A)


@weighted_fit.mistake
def variance_from_curvature(c: sp.Expr, A: sp.Expr, B: sp.Expr, C: sp.Expr) -> Steps:
    r"""You use one divided by the curvature of $\chi^2$. That rule is for the NLL, which is only
    half of $\chi^2$.
    """
    return C - 2 * c * B + c**2 * A, 2 * (c * A - B), B / A, 1 / (2 * A)


@weighted_fit.mistake
def factor_not_squared(c: sp.Expr, A: sp.Expr, B: sp.Expr, C: sp.Expr) -> Steps:
    """When you divide a random variable by a constant, its variance is divided by the square of
    that constant.
    """
    return C - 2 * c * B + c**2 * A, 2 * (c * A - B), B / A, sp.Integer(1)


@weighted_fit.mistake
def variance_from_residuals(c: sp.Expr, A: sp.Expr, B: sp.Expr, C: sp.Expr) -> Steps:
    """Your variance depends on the size of the residuals. The noise variances are known here, so it
    does not depend on the readings $y_i$.
    """
    return C - 2 * c * B + c**2 * A, 2 * (c * A - B), B / A, (C - B**2 / A) / A


@weighted_fit.also_right
def completed_square(c: sp.Expr, A: sp.Expr, B: sp.Expr, C: sp.Expr) -> Steps:
    return A * (c - B / A) ** 2 + C - B**2 / A, 2 * A * (c - B / A), B / A, A**-1
