import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import stochastic_gradient as solutions

independent = Derivation(
    solutions.minibatch_variance, symbols={"s": (0.2, 3), "B": range(2, 65), "target": (0.05, 0.9)}
)
independent.step("of_sum", 2, "The variance of the sum.")
independent.step("of_mean", 2, "The variance of the mean.")
independent.step("batch_needed", 2, "The batch size for a given noise.")
independent.follows("of_mean", lambda of_sum, B: of_sum / B**2)
independent.follows(
    "batch_needed",
    lambda of_mean, batch_needed, B, target: sp.Eq(of_mean.subs(B, batch_needed), target**2),
)


@independent.mistake
def factor_not_squared(s: sp.Expr, B: sp.Expr, target: sp.Expr) -> Steps:
    """By your steps, averaging removes no noise. How does a constant factor enter a variance?"""
    return B * s**2, s**2, (s / target) ** 2


@independent.mistake
def target_as_variance(s: sp.Expr, B: sp.Expr, target: sp.Expr) -> Steps:
    """The target is a standard deviation, but you set a variance equal to it."""
    return B * s**2, s**2 / B, s**2 / target


@independent.mistake
def s_as_variance(s: sp.Expr, B: sp.Expr, target: sp.Expr) -> Steps:
    """You use $s$ as the variance of one draw. It is the standard deviation."""
    return B * s, s / B, s / target**2


@independent.also_right
def from_deviations(s: sp.Expr, B: sp.Expr, target: sp.Expr) -> Steps:
    return (sp.sqrt(B) * s) ** 2, (s / sp.sqrt(B)) ** 2, s * s * target**-2
