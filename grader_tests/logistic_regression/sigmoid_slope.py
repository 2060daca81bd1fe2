import sympy as sp
from scipy.special import expit

from mlcourse.exercises import Derivation, Steps
from solutions import logistic_regression as solutions

sigmoid_slope = Derivation(solutions.sigmoid_slope, symbols={"z": (-4, 4), "p": lambda z: expit(z)})
sigmoid_slope.step("du_dz", 1.5, "The derivative of $1 + e^{-z}$.")
sigmoid_slope.step("dp_du", 1.5, "The derivative of $1/u$.")
sigmoid_slope.step("dp_dz", 3, "The slope of the sigmoid.")
sigmoid_slope.follows("dp_dz", lambda du_dz, dp_du: du_dz * dp_du)


@sigmoid_slope.mistake
def inner_sign_lost(z: sp.Expr, p: sp.Expr) -> Steps:
    """The exponent is $-z$, not $z$. What does the chain rule do with that sign?"""
    return sp.exp(-z), -(p**2), -sp.exp(-z) * p**2


@sigmoid_slope.also_right
def hyperbolic(z: sp.Expr, p: sp.Expr) -> Steps:
    return 1 - 1 / p, -(p**2), 1 / (4 * sp.cosh(z / 2) ** 2)
