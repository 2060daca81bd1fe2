import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import model_tour as solutions

average = Derivation(
    solutions.correlated_average, symbols={"sigma": (0.5, 3), "rho": (0.05, 0.9), "M": range(2, 40)}
)
average.step("covariance", 1, "The covariance of two predictions.")
average.step("of_sum", 1.5, "The variance of the sum.")
average.step("of_mean", 1.5, "The variance of the mean.")
average.step("floor", 1, "What no number of trees removes.")
average.follows("of_sum", lambda covariance, sigma, M: M * sigma**2 + M * (M - 1) * covariance)
average.follows("of_mean", lambda of_sum, M: of_sum / M**2)
average.follows("floor", lambda of_mean, M: of_mean.subs(M, 10**12))


@average.mistake
def pairs_counted_once(sigma: sp.Expr, rho: sp.Expr, M: sp.Expr) -> Steps:
    """Expand $(a + b)^2$. How many times does each pair appear?"""
    of_sum = M * sigma**2 + M * (M - 1) * rho * sigma**2 / 2
    return rho * sigma**2, of_sum, of_sum / M**2, rho * sigma**2 / 2


@average.mistake
def diagonal_counted_twice(sigma: sp.Expr, rho: sp.Expr, M: sp.Expr) -> Steps:
    """You pair each prediction with itself as well as with the others. Try $M = 1$."""
    of_sum = M * sigma**2 + M**2 * rho * sigma**2
    return rho * sigma**2, of_sum, of_sum / M**2, rho * sigma**2


@average.also_right
def shared_and_private(sigma: sp.Expr, rho: sp.Expr, M: sp.Expr) -> Steps:
    shared, private = rho * sigma**2, (1 - rho) * sigma**2
    return shared, M**2 * shared + M * private, shared + private / M, shared
