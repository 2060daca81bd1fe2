import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import generalisation as solutions

shrunk = Derivation(
    solutions.shrunk_mean_error,
    symbols={"c": (0.1, 1.4), "mu": (-3, 3), "sigma": (0.3, 3), "N": range(2, 30)},
)
shrunk.step("bias_squared", 2.5, "The squared bias.")
shrunk.step("variance", 2.5, "The variance.")
shrunk.step("noise", 1, "The noise.")
shrunk.step("best_c", 3, "The best amount of shrinking.")
shrunk.follows(
    "best_c",
    lambda bias_squared, variance, noise, best_c, c: sp.Eq(
        (bias_squared + variance + noise).diff(c).subs(c, best_c), 0
    ),
)


@shrunk.mistake
def factor_not_squared(c: sp.Expr, mu: sp.Expr, sigma: sp.Expr, N: sp.Expr) -> Steps:
    """Multiplying a random quantity by $c$ multiplies its standard deviation by $c$."""
    return (c - 1) ** 2 * mu**2, c * sigma**2 / N, sigma**2, 1 - sigma**2 / (2 * N * mu**2)


@shrunk.mistake
def one_reading_only(c: sp.Expr, mu: sp.Expr, sigma: sp.Expr, N: sp.Expr) -> Steps:
    """Your variance is that of a single shrunk reading. The prediction averages $N$ of them."""
    return (c - 1) ** 2 * mu**2, c**2 * sigma**2, sigma**2, mu**2 / (mu**2 + sigma**2)


@shrunk.mistake
def unbiased_is_best(c: sp.Expr, mu: sp.Expr, sigma: sp.Expr, N: sp.Expr) -> Steps:
    """Your $c$ minimises the bias alone. What is the slope of the whole sum there?"""
    return (c - 1) ** 2 * mu**2, c**2 * sigma**2 / N, sigma**2, sp.Integer(1)


@shrunk.also_right
def by_signal_to_noise(c: sp.Expr, mu: sp.Expr, sigma: sp.Expr, N: sp.Expr) -> Steps:
    ratio = N * mu**2 / sigma**2
    return (mu - c * mu) ** 2, (c * sigma / sp.sqrt(N)) ** 2, sigma * sigma, ratio / (1 + ratio)
