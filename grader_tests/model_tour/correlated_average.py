import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import model_tour as solutions

average = Derivation(
    solutions.correlated_average, symbols={"sigma": (0.5, 3), "rho": (0.05, 0.9), "M": range(2, 40)}
)
average.step(
    "covariance",
    1,
    "The covariance of two predictions.",
    working=r"""
    A correlation is the covariance divided by both standard deviations. So the covariance is
    $\rho\cdot\sigma\cdot\sigma = \rho\sigma^2$.
    """,
)
average.step(
    "of_sum",
    1.5,
    "The variance of the sum.",
    working=r"""
    The variance of a sum is the sum of all entries of the covariance matrix. The $M$ entries on the
    diagonal are $\sigma^2$. The other $M(M - 1)$ entries are $\rho\sigma^2$. The total is

    $$M\sigma^2 + M(M - 1)\rho\sigma^2.$$
    """,
)
average.step(
    "of_mean",
    1.5,
    "The variance of the mean.",
    working=r"""
    The mean is the sum divided by $M$, so divide the variance by $M^2$:

    $$\frac{\sigma^2 + (M - 1)\rho\sigma^2}{M} = \rho\sigma^2 + \frac{(1 - \rho)\sigma^2}{M}.$$
    """,
)
average.step(
    "floor",
    1,
    "The variance that remains with any number of trees.",
    working=r"""
    As $M$ grows, the term $(1 - \rho)\sigma^2/M$ tends to 0, and $\rho\sigma^2$ remains. More trees
    cannot remove this part. Trees that are less correlated make it smaller.
    """,
)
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


@average.mistake
def treated_as_independent(sigma: sp.Expr, rho: sp.Expr, M: sp.Expr) -> Steps:
    """You add only the variances, which is right for independent predictions. Add the covariances
    too.
    """
    return rho * sigma**2, M * sigma**2, sigma**2 / M, sp.S.Zero


@average.mistake
def correlation_as_covariance(sigma: sp.Expr, rho: sp.Expr, M: sp.Expr) -> Steps:
    """You use the correlation as the covariance. A covariance also includes both standard
    deviations.
    """
    of_sum = M * sigma**2 + M * (M - 1) * rho
    return rho, of_sum, of_sum / M**2, rho


@average.mistake
def divided_once(sigma: sp.Expr, rho: sp.Expr, M: sp.Expr) -> Steps:
    """Dividing a quantity by $M$ divides its variance by $M^2$."""
    of_sum = M * sigma**2 + M * (M - 1) * rho * sigma**2
    return rho * sigma**2, of_sum, of_sum / M, rho * sigma**2


@average.also_right
def shared_and_private(sigma: sp.Expr, rho: sp.Expr, M: sp.Expr) -> Steps:
    shared, private = rho * sigma**2, (1 - rho) * sigma**2
    return shared, M**2 * shared + M * private, shared + private / M, shared
