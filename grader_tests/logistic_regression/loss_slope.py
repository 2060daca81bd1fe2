import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import logistic_regression as solutions

loss_slope = Derivation(
    solutions.loss_slope, symbols={"p": (0.05, 0.95), "y": (0, 1), "x": (-3, 3)}
)
loss_slope.step("dloss_dp", 2, "The derivative with respect to the probability.")
loss_slope.step("dloss_dz", 2, "The derivative with respect to the logit.")
loss_slope.step("dloss_dw", 2, "The derivative with respect to a weight.")
loss_slope.follows("dloss_dz", lambda dloss_dp, p: dloss_dp * p * (1 - p))
loss_slope.follows("dloss_dw", lambda dloss_dz, x: dloss_dz * x)


@loss_slope.mistake
def likelihood_not_loss(p: sp.Expr, y: sp.Expr, x: sp.Expr) -> Steps:
    """These are the slopes of the log-likelihood. How is the loss related to it?"""
    return y / p - (1 - y) / (1 - p), y - p, (y - p) * x


@loss_slope.also_right
def one_fraction(p: sp.Expr, y: sp.Expr, x: sp.Expr) -> Steps:
    return (p - y) / (p - p**2), (1 - y) * p - y * (1 - p), x * p - x * y
