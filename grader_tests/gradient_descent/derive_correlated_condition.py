import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import gradient_descent as solutions

correlated = Derivation(solutions.derive_correlated_condition, symbols={"r": (0.05, 0.95)})
correlated.step("together", 1.5, "The eigenvalue along $(1, 1)$.")
correlated.step("opposed", 1.5, "The eigenvalue along $(1, -1)$.")
correlated.step("kappa", 3, "The condition number.")
correlated.follows("kappa", lambda together, opposed: together / opposed)


@correlated.mistake
def ratio_inverted(r: sp.Expr) -> Steps:
    """A condition number is never below 1. Which eigenvalue is larger when $r > 0$?"""
    return 1 + r, 1 - r, (1 - r) / (1 + r)


@correlated.mistake
def squared_again(r: sp.Expr) -> Steps:
    """$M$ already holds $X$ twice, so its eigenvalues need no squaring."""
    return 1 + r, 1 - r, ((1 + r) / (1 - r)) ** 2


@correlated.also_right
def by_rayleigh_quotient(r: sp.Expr) -> Steps:
    M, u, v = sp.Matrix([[1, r], [r, 1]]), sp.Matrix([1, 1]), sp.Matrix([1, -1])
    return u.dot(M * u) / 2, v.dot(M * v) / 2, 1 + 2 * r / (1 - r)
