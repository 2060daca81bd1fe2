import math

import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import likelihood as solutions

gaussian = Derivation(
    solutions.gaussian_nll_steps,
    symbols={"r": (-4, 4), "sigma": (0.5, 3), "N": range(2, 40), "rss": (1, 50)},
)
gaussian.step("one", 3, "The negative log-likelihood of one residual.")
gaussian.step("total", 3, "The negative log-likelihood of the sample.")
gaussian.follows("total", lambda one, r, N, rss: N * one.subs(r, sp.sqrt(rss / N)))


@gaussian.mistake
def normaliser_dropped(r: sp.Expr, sigma: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    r"""You dropped the factor outside the exponential. It matters once $\sigma$ is unknown."""
    return r**2 / (2 * sigma**2), rss / (2 * sigma**2)


@gaussian.mistake
def normaliser_once(r: sp.Expr, sigma: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    """Each residual brings its own logarithmic term. How many of them does the total hold?"""
    constant = sp.log(sigma * sp.sqrt(2 * sp.pi))
    return constant + r**2 / (2 * sigma**2), constant + rss / (2 * sigma**2)


@gaussian.mistake
def not_negated(r: sp.Expr, sigma: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    """This is the log-likelihood itself. A loss should rise as the residual grows."""
    constant = sp.log(sigma * sp.sqrt(2 * sp.pi))
    return -constant - r**2 / (2 * sigma**2), -N * constant - rss / (2 * sigma**2)


@gaussian.also_right
def logarithms_apart(r: sp.Expr, sigma: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    constant = sp.log(sigma) + 0.5 * math.log(2 * math.pi)
    return constant + 0.5 * (r / sigma) ** 2, N * (constant + rss / N / sigma**2 / 2)
