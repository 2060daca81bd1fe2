import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import stochastic_gradient as solutions

dependent = Derivation(
    solutions.shuffled_batch_variance,
    symbols={"s": (0.2, 3), "B": range(2, 20), "N": range(20, 61)},
)
dependent.step("pair_covariance", 2.5, "The covariance of two draws.")
dependent.step("of_sum", 2.5, "The variance of the sum.")
dependent.step("of_mean", 2, "The variance of the mean.")
dependent.follows("of_sum", lambda pair_covariance, s, B: B * s**2 + B * (B - 1) * pair_covariance)
dependent.follows("of_mean", lambda of_sum, B: of_sum / B**2)


@dependent.mistake
def covariance_positive(s: sp.Expr, B: sp.Expr, N: sp.Expr) -> Steps:
    """Once a large gradient is drawn, those left are smaller on average. Check your sign."""
    of_sum = B * s**2 * (1 + (B - 1) / (N - 1))
    return s**2 / (N - 1), of_sum, of_sum / B**2


@dependent.mistake
def pairs_counted_once(s: sp.Expr, B: sp.Expr, N: sp.Expr) -> Steps:
    """Expand $(a + b)^2$. How many times does each pair of draws appear?"""
    of_sum = B * s**2 * (1 - (B - 1) / (2 * (N - 1)))
    return -(s**2) / (N - 1), of_sum, of_sum / B**2


@dependent.also_right
def finite_population(s: sp.Expr, B: sp.Expr, N: sp.Expr) -> Steps:
    return s**2 / (1 - N), s**2 * B * (N - B) / (N - 1), s**2 * (1 / B - 1 / N) * N / (N - 1)
