import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import regularisation as solutions

variance = Derivation(
    solutions.ridge_variance_peak,
    symbols={"s": (0.2, 6), "sigma": (1.2, 3), "lam": (0.02, 1), "N": range(5, 60)},
)
variance.step(
    "variance",
    2,
    "The variance of the coefficient.",
    working=r"""
    The coefficient is $ac$, where $a = s/(s^2 + N\lambda)$ is not random. Multiplying by $a$
    multiplies the variance by $a^2$:

    $$\operatorname{Var}(ac) = \frac{\sigma^2 s^2}{(s^2 + N\lambda)^2}.$$
    """,
)
variance.step(
    "worst_s",
    2,
    "The singular value with the largest variance.",
    working=r"""
    Write $q = s^2$, so that the variance is $\sigma^2 q/(q + N\lambda)^2$. By the quotient rule,
    its derivative with respect to $q$ is

    $$\sigma^2\,\frac{(q + N\lambda) - 2q}{(q + N\lambda)^3}
    = \sigma^2\,\frac{N\lambda - q}{(q + N\lambda)^3}.$$

    This is positive for $q < N\lambda$ and negative for $q > N\lambda$. So the maximum is at
    $q = N\lambda$, which means $s = \sqrt{N\lambda}$.
    """,
)
variance.step(
    "peak",
    2,
    "The largest variance.",
    working=r"""
    Substitute $s^2 = N\lambda$ into the variance:

    $$\frac{\sigma^2 N\lambda}{(2N\lambda)^2} = \frac{\sigma^2}{4N\lambda}.$$
    """,
)
variance.follows(
    "worst_s", lambda variance, worst_s, s: sp.Eq(variance.diff(s).subs(s, worst_s), 0)
)
variance.follows("peak", lambda variance, worst_s, s: variance.subs(s, worst_s))


@variance.mistake
def square_returned(s: sp.Expr, sigma: sp.Expr, lam: sp.Expr, N: sp.Expr) -> Steps:
    """You found the value of $s^2$ at the peak. The second step asks for $s$."""
    return (sigma * s / (s**2 + N * lam)) ** 2, N * lam, sigma**2 / (4 * N * lam)


@variance.mistake
def factor_not_squared(s: sp.Expr, sigma: sp.Expr, lam: sp.Expr, N: sp.Expr) -> Steps:
    """When a random quantity is multiplied by $a$, what happens to its variance?"""
    return sigma**2 * s / (s**2 + N * lam), sp.sqrt(N * lam), sigma**2 / (2 * sp.sqrt(N * lam))


@variance.mistake
def peak_at_zero(s: sp.Expr, sigma: sp.Expr, lam: sp.Expr, N: sp.Expr) -> Steps:
    """For least squares the variance is largest near $s = 0$. For ridge it is 0 there. Find where
    its derivative is zero.
    """
    return sigma**2 * s**2 / (s**2 + N * lam) ** 2, sp.S.Zero, sp.S.Zero


@variance.mistake
def shrinkage_factor_used(s: sp.Expr, sigma: sp.Expr, lam: sp.Expr, N: sp.Expr) -> Steps:
    r"""You use the shrinkage factor $s^2/(s^2 + N\lambda)$. In the coefficient, the numerator is
    $s$.
    """
    return (sigma * s**2 / (s**2 + N * lam)) ** 2, sp.sqrt(N * lam), sigma**2 / 4


@variance.also_right
def divided_through(s: sp.Expr, sigma: sp.Expr, lam: sp.Expr, N: sp.Expr) -> Steps:
    root = sp.sqrt(N) * sp.sqrt(lam)
    return (sigma / (s + N * lam / s)) ** 2, root, (sigma / (2 * root)) ** 2
