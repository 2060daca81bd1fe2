import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import logistic_regression as solutions

loss_from_logit = Derivation(solutions.loss_from_logit, symbols={"z": (-5, 5), "y": (0, 1)})
loss_from_logit.step("if_positive", 1.5, "The loss of a positive example.")
loss_from_logit.step("if_negative", 1.5, "The loss of a negative example.")
loss_from_logit.step("loss", 3, "The loss for any label.")
loss_from_logit.follows("if_negative", lambda if_positive, z: if_positive.subs(z, -z))
loss_from_logit.follows(
    "loss", lambda if_positive, if_negative, y: y * if_positive + (1 - y) * if_negative
)


@loss_from_logit.mistake
def classes_swapped(z: sp.Expr, y: sp.Expr) -> Steps:
    """A large logit should be cheap when $y = 1$. Try $z = 10$ in your first step."""
    positive, negative = sp.log(1 + sp.exp(z)), sp.log(1 + sp.exp(-z))
    return positive, negative, y * positive + (1 - y) * negative


@loss_from_logit.also_right
def split_at_zero(z: sp.Expr, y: sp.Expr) -> Steps:
    softplus = sp.Max(z, 0) + sp.log(1 + sp.exp(-abs(z)))
    return softplus - z, softplus, y * (softplus - z) + (1 - y) * softplus
