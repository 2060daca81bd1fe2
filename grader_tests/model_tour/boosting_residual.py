import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import model_tour as solutions

residual = Derivation(
    solutions.boosting_residual, symbols={"y": (0, 1), "F": (-3, 3), "nu": (0.05, 0.9)}
)
residual.step(
    "for_squared",
    1.5,
    "What to fit under squared error.",
    working=r"""
    By the chain rule, with $y$ fixed,

    $$\frac{\partial}{\partial F}\,\frac{(y - F)^2}{2} = -(y - F).$$

    Change the sign to get $y - F$, which is the residual.
    """,
)
residual.step(
    "left_over",
    1.5,
    "The residual after one perfect round.",
    working=r"""
    The new prediction is $F + \nu(y - F)$. Subtract it from $y$:

    $$y - F - \nu(y - F) = (1 - \nu)(y - F).$$
    """,
)
residual.step(
    "for_logistic",
    2,
    "What to fit under cross-entropy.",
    working=r"""
    By the chain rule, the derivative of $\ln(1 + e^F)$ is

    $$\frac{e^F}{1 + e^F} = \frac{1}{1 + e^{-F}} = \sigma(F).$$

    The derivative of $-yF$ is $-y$. Add the two and change the sign to get $y - \sigma(F)$. This is
    the label minus the predicted probability.
    """,
)
residual.follows("left_over", lambda for_squared, y, F, nu: y - F - nu * for_squared)


@residual.mistake
def uphill(y: sp.Expr, F: sp.Expr, nu: sp.Expr) -> Steps:
    """You give the gradient, which is the direction in which the loss rises. If $F$ is too low,
    which way should it move?
    """
    return F - y, (1 + nu) * (y - F), 1 / (1 + sp.exp(-F)) - y


@residual.mistake
def inner_factor_lost(y: sp.Expr, F: sp.Expr, nu: sp.Expr) -> Steps:
    r"""Your last step contains $\sigma(-F)$.
    Check the chain rule, and the sign of each exponent.
    """
    return y - F, (1 - nu) * (y - F), y - 1 / (1 + sp.exp(F))


@residual.mistake
def logit_as_probability(y: sp.Expr, F: sp.Expr, nu: sp.Expr) -> Steps:
    """Your last step is the residual for squared error. Here $F$ is a logit, so differentiate the
    cross-entropy.
    """
    return y - F, (1 - nu) * (y - F), y - F


@residual.mistake
def step_as_remainder(y: sp.Expr, F: sp.Expr, nu: sp.Expr) -> Steps:
    """Your `left_over` is the step that is added. Subtract the new prediction from $y$."""
    return y - F, nu * (y - F), y - 1 / (1 + sp.exp(-F))


@residual.also_right
def unsimplified(y: sp.Expr, F: sp.Expr, nu: sp.Expr) -> Steps:
    return -(F - y), y - (F + nu * (y - F)), y - sp.exp(F) / (1 + sp.exp(F))
