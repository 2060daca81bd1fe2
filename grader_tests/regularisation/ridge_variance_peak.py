import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import regularisation as solutions

variance = Derivation(
    solutions.ridge_variance_peak,
    symbols={"s": (0.2, 6), "sigma": (1.2, 3), "lam": (0.02, 1), "N": range(5, 60)},
)
variance.step("variance", 2, "The variance of the coefficient.")
variance.step("worst_s", 2, "The singular value with the largest variance.")
variance.step("peak", 2, "The largest variance.")
variance.follows(
    "worst_s", lambda variance, worst_s, s: sp.Eq(variance.diff(s).subs(s, worst_s), 0)
)
variance.follows("peak", lambda variance, worst_s, s: variance.subs(s, worst_s))


@variance.mistake
def square_returned(s: sp.Expr, sigma: sp.Expr, lam: sp.Expr, N: sp.Expr) -> Steps:
    """You found where $s^2$ lies at the peak. The second step asks for $s$."""
    return (sigma * s / (s**2 + N * lam)) ** 2, N * lam, sigma**2 / (4 * N * lam)


@variance.mistake
def factor_not_squared(s: sp.Expr, sigma: sp.Expr, lam: sp.Expr, N: sp.Expr) -> Steps:
    """When a random quantity is multiplied by $a$, what happens to its variance?"""
    return sigma**2 * s / (s**2 + N * lam), sp.sqrt(N * lam), sigma**2 / (2 * sp.sqrt(N * lam))


@variance.also_right
def divided_through(s: sp.Expr, sigma: sp.Expr, lam: sp.Expr, N: sp.Expr) -> Steps:
    root = sp.sqrt(N) * sp.sqrt(lam)
    return (sigma / (s + N * lam / s)) ** 2, root, (sigma / (2 * root)) ** 2
