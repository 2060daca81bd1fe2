import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import likelihood as solutions

ml_variance = Derivation(
    solutions.ml_variance_steps, symbols={"v": (0.3, 4), "N": range(3, 40), "rss": (5, 50)}
)
ml_variance.step(
    "dnll_dv",
    3,
    "The derivative with respect to the variance.",
    working=r"""
    With $\sigma^2 = v$, the negative log-likelihood is

    $$\frac N2\ln(2\pi v) + \frac{\text{RSS}}{2v}.$$

    The derivative of $\ln(2\pi v)$ is $1/v$, and the derivative of $1/v$ is $-1/v^2$. This gives

    $$\frac{N}{2v} - \frac{\text{RSS}}{2v^2}.$$
    """,
)
ml_variance.step(
    "best_v",
    2,
    "The most likely variance.",
    working=r"""
    Set the derivative to zero and multiply by $2v^2$:

    $$Nv - \text{RSS} = 0, \qquad v = \frac{\text{RSS}}{N}.$$

    The derivative is negative below this value and positive above it, so this is the minimum.
    """,
)
ml_variance.step(
    "lowest",
    2,
    "The negative log-likelihood at that variance.",
    working=r"""
    Substitute $v = \text{RSS}/N$. The second term, $\text{RSS}/(2v)$, becomes $N/2$:

    $$\frac N2\ln\frac{2\pi\,\text{RSS}}{N} + \frac N2.$$
    """,
)
ml_variance.follows("best_v", lambda dnll_dv, best_v, v: sp.Eq(dnll_dv.subs(v, best_v), 0))
ml_variance.follows(
    "lowest", lambda best_v, N, rss: N * sp.log(2 * sp.pi * best_v) / 2 + rss / (2 * best_v)
)


@ml_variance.mistake
def logarithm_of_sigma(v: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    r"""$\ln\sigma$ is not $\ln v$. Write $\sigma = \sqrt v$ before you differentiate."""
    return N / v - rss / (2 * v**2), rss / (2 * N), N * sp.log(sp.pi * rss / N) / 2 + N


@ml_variance.mistake
def slope_of_likelihood(v: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    """Your slope is that of the log-likelihood. The step asks about its negative."""
    return rss / (2 * v**2) - N / (2 * v), rss / N, N * (sp.log(2 * sp.pi * rss / N) + 1) / 2


@ml_variance.mistake
def second_term_lost(v: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    """At the best variance the term with the residuals becomes simple, but it is not zero."""
    return N / (2 * v) - rss / (2 * v**2), rss / N, N * sp.log(2 * sp.pi * rss / N) / 2


@ml_variance.mistake
def unbiased_instead(v: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    """Dividing by $N - 1$ is a correction for bias, and maximum likelihood does not make it. Set
    your derivative to zero and solve for $v$.
    """
    lowest = N * sp.log(2 * sp.pi * rss / (N - 1)) / 2 + (N - 1) / 2
    return N / (2 * v) - rss / (2 * v**2), rss / (N - 1), lowest


@ml_variance.mistake
def derivative_in_sigma(v: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    """You differentiate with respect to the standard deviation. The step asks for the derivative
    with respect to the variance $v$.
    """
    slope = N / sp.sqrt(v) - rss / sp.sqrt(v) ** 3
    return slope, rss / N, N * (sp.log(2 * sp.pi * rss / N) + 1) / 2


@ml_variance.mistake
def v_as_standard_deviation(v: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    r"""You treat $v$ as the standard deviation. It is the variance, so it replaces $\sigma^2$."""
    return N / v - rss / v**3, sp.sqrt(rss / N), N * (sp.log(2 * sp.pi * rss / N) + 1) / 2


@ml_variance.mistake
def one_logarithm(v: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    """Your derivative has the logarithmic term of only one residual. Each of the $N$ residuals adds
    one.
    """
    return 1 / (2 * v) - rss / (2 * v**2), rss, (sp.log(2 * sp.pi * rss) + 1) / 2


@ml_variance.also_right
def one_fraction(v: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    return (N * v - rss) / v**2 / 2, rss / N, N * sp.log(sp.sqrt(2 * sp.pi * sp.E * rss / N))
