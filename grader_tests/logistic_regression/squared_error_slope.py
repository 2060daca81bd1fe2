import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import logistic_regression as solutions

squared_slope = Derivation(solutions.squared_error_slope, symbols={"p": (0.05, 0.95), "y": (0, 1)})
squared_slope.step(
    "dloss_dp",
    2,
    "The derivative with respect to the probability.",
    working=r"""
    The power rule gives a factor of 2, which cancels the $\tfrac12$:

    $$\frac{\partial\ell}{\partial p} = p - y.$$
    """,
)
squared_slope.step(
    "dloss_dz",
    3,
    "The derivative with respect to the logit.",
    working=r"""
    Multiply by the slope of the sigmoid, using the chain rule:

    $$\frac{\partial\ell}{\partial z} = (p - y)\,p(1 - p).$$

    Nothing cancels. So the slope is almost zero when $p$ is near 0 or 1, even if the prediction is
    wrong.
    """,
)
squared_slope.follows("dloss_dz", lambda dloss_dp, p: dloss_dp * p * (1 - p))


@squared_slope.mistake
def half_forgotten(p: sp.Expr, y: sp.Expr) -> Steps:
    """Look again at the constant in front of this loss."""
    return 2 * (p - y), 2 * (p - y) * p * (1 - p)


@squared_slope.mistake
def slope_cancelled(p: sp.Expr, y: sp.Expr) -> Steps:
    """The slope of the sigmoid cancels only for the cross-entropy. Here the chain rule keeps it."""
    return p - y, p - y


@squared_slope.also_right
def multiplied_out(p: sp.Expr, y: sp.Expr) -> Steps:
    return -(y - p), sp.expand((y - p) * p * (p - 1))
