import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import logistic_regression as solutions

loss_slope = Derivation(
    solutions.loss_slope, symbols={"p": (0.05, 0.95), "y": (0, 1), "x": (-3, 3)}
)
loss_slope.step(
    "dloss_dp",
    2,
    "The derivative with respect to the probability.",
    working=r"""
    The derivative of $\ln p$ is $1/p$. By the chain rule, the derivative of $\ln(1 - p)$ is $-1/(1
    - p)$. So

    $$\frac{\partial\ell}{\partial p} = -\frac yp + \frac{1 - y}{1 - p}.$$
    """,
)
loss_slope.step(
    "dloss_dz",
    2,
    "The derivative with respect to the logit.",
    working=r"""
    Write the first step as one fraction. Its numerator is $-y(1 - p) + (1 - y)p = p - y$. Then
    multiply by the slope of the sigmoid:

    $$\frac{p - y}{p(1 - p)}\cdot p(1 - p) = p - y.$$
    """,
)
loss_slope.step(
    "dloss_dw",
    2,
    "The derivative with respect to a weight.",
    working=r"""
    The logit is $wx$ plus terms without $w$, so $\partial z/\partial w = x$. The chain rule gives

    $$\frac{\partial\ell}{\partial w} = (p - y)\,x.$$
    """,
)
loss_slope.follows("dloss_dz", lambda dloss_dp, p: dloss_dp * p * (1 - p))
loss_slope.follows("dloss_dw", lambda dloss_dz, x: dloss_dz * x)


@loss_slope.mistake
def likelihood_not_loss(p: sp.Expr, y: sp.Expr, x: sp.Expr) -> Steps:
    """These are the slopes of the log-likelihood. How is the loss related to it?"""
    return y / p - (1 - y) / (1 - p), y - p, (y - p) * x


@loss_slope.mistake
def inner_derivative_omitted(p: sp.Expr, y: sp.Expr, x: sp.Expr) -> Steps:
    r"""The derivative of $\ln(1 - p)$ needs the chain rule. What is the derivative of $1 - p$?"""
    slope = -y / p - (1 - y) / (1 - p)
    return slope, slope * p * (1 - p), slope * p * (1 - p) * x


@loss_slope.mistake
def sigmoid_skipped(p: sp.Expr, y: sp.Expr, x: sp.Expr) -> Steps:
    """You treat $p$ and $z$ as the same variable. The chain rule needs the slope of the sigmoid
    between them.
    """
    slope = -y / p + (1 - y) / (1 - p)
    return slope, slope, slope * x


@loss_slope.mistake
def sigmoid_slope_twice(p: sp.Expr, y: sp.Expr, x: sp.Expr) -> Steps:
    """Your result still contains the slope of the sigmoid. That factor cancels the denominator of
    your first step.
    """
    return -y / p + (1 - y) / (1 - p), (p - y) * p * (1 - p), (p - y) * p * (1 - p) * x


@loss_slope.also_right
def one_fraction(p: sp.Expr, y: sp.Expr, x: sp.Expr) -> Steps:
    return (p - y) / (p - p**2), (1 - y) * p - y * (1 - p), x * p - x * y
