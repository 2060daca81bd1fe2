import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import likelihood as solutions

laplace = Derivation(
    solutions.laplace_nll_steps,
    symbols={"r": (-4, 4), "b": (0.6, 3), "N": range(2, 40), "sar": (1, 50)},
)
laplace.step(
    "one",
    2.5,
    "The negative log-likelihood of one residual.",
    working=r"""
    The logarithm of a quotient is a difference, and $\ln e^a = a$:

    $$\ln p(r) = -\frac{\lvert r\rvert}{b} - \ln(2b).$$

    Change the sign of both terms:

    $$-\ln p(r) = \ln(2b) + \frac{\lvert r\rvert}{b}.$$
    """,
)
laplace.step(
    "total",
    2.5,
    "The negative log-likelihood of the sample.",
    working=r"""
    The residuals are independent, so their negative log-likelihoods add. The term $\ln(2b)$ occurs
    $N$ times, and $\sum_i \lvert r_i\rvert$ is `sar`:

    $$N\ln(2b) + \frac{\text{sar}}{b}.$$
    """,
)
laplace.follows("total", lambda one, r, N, sar: N * one.subs(r, sar / N))


@laplace.mistake
def sign_kept(r: sp.Expr, b: sp.Expr, N: sp.Expr, sar: sp.Expr) -> Steps:
    """Your loss is lower for a negative residual than for a positive one. The density is the same
    on both sides of zero.
    """
    return sp.log(2 * b) + r / b, N * sp.log(2 * b) + sar / b


@laplace.mistake
def logarithm_once(r: sp.Expr, b: sp.Expr, N: sp.Expr, sar: sp.Expr) -> Steps:
    """Each residual adds its own logarithmic term. How many of these terms does the
    total contain?
    """
    return sp.log(2 * b) + abs(r) / b, sp.log(2 * b) + sar / b


@laplace.mistake
def logarithm_subtracted(r: sp.Expr, b: sp.Expr, N: sp.Expr, sar: sp.Expr) -> Steps:
    """The density is divided by $2b$, and then the sign of the logarithm is changed. Count the
    minus signs.
    """
    return abs(r) / b - sp.log(2 * b), sar / b - N * sp.log(2 * b)


@laplace.mistake
def factor_omitted(r: sp.Expr, b: sp.Expr, N: sp.Expr, sar: sp.Expr) -> Steps:
    """You omitted the factor $1/(2b)$ outside the exponential. This exercise asks for every
    constant.
    """
    return abs(r) / b, sar / b


@laplace.mistake
def sum_times_n(r: sp.Expr, b: sp.Expr, N: sp.Expr, sar: sp.Expr) -> Steps:
    """You multiply `sar` by $N$. It is already a sum over all $N$ residuals."""
    return sp.log(2 * b) + abs(r) / b, N * (sp.log(2 * b) + sar / b)


@laplace.also_right
def by_branches(r: sp.Expr, b: sp.Expr, N: sp.Expr, sar: sp.Expr) -> Steps:
    constant = sp.log(2) + sp.log(b)
    return constant + sp.Piecewise((r, r > 0), (-r, True)) / b, (N * b * constant + sar) / b
