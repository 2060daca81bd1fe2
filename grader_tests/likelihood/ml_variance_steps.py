import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import likelihood as solutions

ml_variance = Derivation(
    solutions.ml_variance_steps, symbols={"v": (0.3, 4), "N": range(3, 40), "rss": (5, 50)}
)
ml_variance.step("dnll_dv", 3, "The derivative with respect to the variance.")
ml_variance.step("best_v", 2, "The most likely variance.")
ml_variance.step("lowest", 2, "The negative log-likelihood at that variance.")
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


@ml_variance.also_right
def one_fraction(v: sp.Expr, N: sp.Expr, rss: sp.Expr) -> Steps:
    return (N * v - rss) / v**2 / 2, rss / N, N * sp.log(sp.sqrt(2 * sp.pi * sp.E * rss / N))
