import sympy as sp
from scipy.special import expit

from mlcourse.exercises import Derivation, Steps
from solutions import logistic_regression as solutions

sigmoid_slope = Derivation(solutions.sigmoid_slope, symbols={"z": (-4, 4), "p": lambda z: expit(z)})
sigmoid_slope.step(
    "du_dz",
    1.5,
    "The derivative of $1 + e^{-z}$.",
    working=r"""
    The derivative of the constant 1 is zero. For $e^{-z}$, the chain rule multiplies by the
    derivative of $-z$, which is $-1$:

    $$\frac{du}{dz} = -e^{-z}.$$
    """,
)
sigmoid_slope.step(
    "dp_du",
    1.5,
    "The derivative of $1/u$.",
    working=r"""
    Apply the power rule to $u^{-1}$, and substitute $u$:

    $$\frac{dp}{du} = -\frac{1}{u^2} = -\frac{1}{(1 + e^{-z})^2}.$$
    """,
)
sigmoid_slope.step(
    "dp_dz",
    3,
    "The slope of the sigmoid.",
    working=r"""
    The chain rule multiplies the two steps, and the minus signs cancel:

    $$\frac{dp}{dz} = \frac{e^{-z}}{u^2} = \frac1u\cdot\frac{u - 1}{u}.$$

    The first factor is $p$ and the second is $1 - p$, so the slope is $p(1 - p)$.
    """,
)
sigmoid_slope.follows("dp_dz", lambda du_dz, dp_du: du_dz * dp_du)


@sigmoid_slope.mistake
def inner_sign_lost(z: sp.Expr, p: sp.Expr) -> Steps:
    """The exponent is $-z$, not $z$. What does the chain rule do with that sign?"""
    return sp.exp(-z), -(p**2), -sp.exp(-z) * p**2


@sigmoid_slope.mistake
def integrated(z: sp.Expr, p: sp.Expr) -> Steps:
    r"""$\ln u$ is the integral of $1/u$. For the derivative, apply the power rule to $u^{-1}$."""
    return -sp.exp(-z), -sp.log(p), sp.exp(-z) * sp.log(p)


@sigmoid_slope.mistake
def power_rule_on_exponential(z: sp.Expr, p: sp.Expr) -> Steps:
    """The power rule does not apply to $e^{-z}$, because the variable is in the exponent."""
    return -z * sp.exp(-z - 1), -(p**2), z * sp.exp(-z - 1) * p**2


@sigmoid_slope.also_right
def hyperbolic(z: sp.Expr, p: sp.Expr) -> Steps:
    return 1 - 1 / p, -(p**2), 1 / (4 * sp.cosh(z / 2) ** 2)
