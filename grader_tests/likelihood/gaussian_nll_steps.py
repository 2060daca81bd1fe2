import math

import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import likelihood as solutions

gaussian = Derivation(
    solutions.gaussian_nll_steps,
    symbols={"r": (-4, 4), "sigma": (0.5, 3), "N": range(2, 40), "rss": (1, 50)},
)
gaussian.step(
    "one",
    3,
    "The negative log-likelihood of one residual.",
    working=r"""
    The logarithm of a quotient is a difference, and $\ln e^a = a$. So the logarithm of the density
    is

    $$\ln p(r) = -\frac{r^2}{2\sigma^2} - \ln\big(\sigma\sqrt{2\pi}\big).$$

    Change the sign, and use $\ln\sqrt a = \tfrac12\ln a$:

    $$-\ln p(r) = \frac12\ln(2\pi\sigma^2) + \frac{r^2}{2\sigma^2}.$$
    """,
)
gaussian.step(
    "total",
    3,
    "The negative log-likelihood of the sample.",
    working=r"""
    The residuals are independent, so their densities multiply and their negative logarithms add:

    $$\sum_{i=1}^N \Big(\frac12\ln(2\pi\sigma^2) + \frac{r_i^2}{2\sigma^2}\Big).$$

    The first term is the same for all $N$ residuals, and $\sum_i r_i^2$ is the RSS. This gives

    $$\frac N2\ln(2\pi\sigma^2) + \frac{\text{RSS}}{2\sigma^2}.$$
    """,
)
gaussian.follows("total", lambda one, r, N, rss: N * one.subs(r, sp.sqrt(rss / N)))


@gaussian.mistake
def normaliser_dropped(r: sp.Expr, sigma: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    r"""You omitted the factor outside the exponential. It matters when $\sigma$ is unknown."""
    return r**2 / (2 * sigma**2), rss / (2 * sigma**2)


@gaussian.mistake
def normaliser_once(r: sp.Expr, sigma: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    """Each residual adds its own logarithmic term. How many of these terms does the
    total contain?
    """
    constant = sp.log(sigma * sp.sqrt(2 * sp.pi))
    return constant + r**2 / (2 * sigma**2), constant + rss / (2 * sigma**2)


@gaussian.mistake
def not_negated(r: sp.Expr, sigma: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    """This is the log-likelihood itself. A loss should rise as the residual grows."""
    constant = sp.log(sigma * sp.sqrt(2 * sp.pi))
    return -constant - r**2 / (2 * sigma**2), -N * constant - rss / (2 * sigma**2)


@gaussian.mistake
def pi_dropped(r: sp.Expr, sigma: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    r"""You omitted the constant with $2\pi$. It does not change the best fit, but this exercise
    asks for every constant.
    """
    return sp.log(sigma) + r**2 / (2 * sigma**2), N * sp.log(sigma) + rss / (2 * sigma**2)


@gaussian.mistake
def rss_times_n(r: sp.Expr, sigma: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    """You multiply the RSS by $N$. The RSS is already a sum over all $N$ residuals."""
    constant = sp.log(sigma * sp.sqrt(2 * sp.pi))
    return constant + r**2 / (2 * sigma**2), N * (constant + rss / (2 * sigma**2))


@gaussian.mistake
def mean_not_total(r: sp.Expr, sigma: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    """Your total is the mean for one residual. The likelihood of the sample is a product, so its
    logarithm is a sum.
    """
    constant = sp.log(sigma * sp.sqrt(2 * sp.pi))
    return constant + r**2 / (2 * sigma**2), constant + rss / (2 * N * sigma**2)


@gaussian.also_right
def logarithms_apart(r: sp.Expr, sigma: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    constant = sp.log(sigma) + 0.5 * math.log(2 * math.pi)
    return constant + 0.5 * (r / sigma) ** 2, N * (constant + rss / N / sigma**2 / 2)
