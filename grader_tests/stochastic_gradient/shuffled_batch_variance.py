import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import stochastic_gradient as solutions

dependent = Derivation(
    solutions.shuffled_batch_variance,
    symbols={"s": (0.2, 3), "B": range(2, 20), "N": range(20, 61)},
)
dependent.step(
    "pair_covariance",
    2.5,
    "The covariance of two draws.",
    working=r"""
    Call the covariance $c$. A sum of $B$ draws has $B$ variances and $B(B - 1)$ ordered pairs. At
    $B = N$ the sum is always the same, so its variance is zero:

    $$Ns^2 + N(N - 1)\,c = 0.$$

    Solve for the covariance:

    $$c = -\frac{s^2}{N - 1}.$$
    """,
)
dependent.step(
    "of_sum",
    2.5,
    "The variance of the sum.",
    working=r"""
    Put $c$ into $Bs^2 + B(B - 1)\,c$, and factorise:

    $$Bs^2\left(1 - \frac{B - 1}{N - 1}\right) = Bs^2\,\frac{N - B}{N - 1}.$$
    """,
)
dependent.step(
    "of_mean",
    2,
    "The variance of the mean.",
    working=r"""
    Dividing the sum by $B$ divides its variance by $B^2$:

    $$\frac{s^2}{B}\cdot\frac{N - B}{N - 1}.$$

    The second factor is 1 at $B = 1$, and 0 at $B = N$.
    """,
)
dependent.follows("of_sum", lambda pair_covariance, s, B: B * s**2 + B * (B - 1) * pair_covariance)
dependent.follows("of_mean", lambda of_sum, B: of_sum / B**2)


@dependent.mistake
def covariance_positive(s: sp.Expr, B: sp.Expr, N: sp.Expr) -> Steps:
    """After a large gradient is drawn, the remaining gradients are smaller on average. Check the
    sign of your covariance."""
    of_sum = B * s**2 * (1 + (B - 1) / (N - 1))
    return s**2 / (N - 1), of_sum, of_sum / B**2


@dependent.mistake
def pairs_counted_once(s: sp.Expr, B: sp.Expr, N: sp.Expr) -> Steps:
    """You count each pair of draws once. Expand $(a + b)^2$: how many times does each pair
    appear?"""
    of_sum = B * s**2 * (1 - (B - 1) / (2 * (N - 1)))
    return -(s**2) / (N - 1), of_sum, of_sum / B**2


@dependent.mistake
def draws_independent(s: sp.Expr, B: sp.Expr, N: sp.Expr) -> Steps:
    """Your covariance is zero, as for independent draws. Without replacement, one draw changes
    which rows remain for the next."""
    return sp.Integer(0), B * s**2, s**2 / B


@dependent.mistake
def self_pairs_counted(s: sp.Expr, B: sp.Expr, N: sp.Expr) -> Steps:
    """You count $N^2$ pairs among $N$ draws. A draw is not paired with itself."""
    of_sum = B * s**2 * (1 - (B - 1) / N)
    return -(s**2) / N, of_sum, of_sum / B**2


@dependent.mistake
def unordered_pairs(s: sp.Expr, B: sp.Expr, N: sp.Expr) -> Steps:
    """When you solve for the covariance, you count each pair once. The variance of a sum counts
    ordered pairs."""
    of_sum = B * s**2 * (N - B) / (N - 1)
    return -2 * s**2 / (N - 1), of_sum, of_sum / B**2


@dependent.mistake
def divided_once(s: sp.Expr, B: sp.Expr, N: sp.Expr) -> Steps:
    """You divide the variance of the sum by $B$. Dividing a quantity by $B$ divides its variance by
    the square of $B$."""
    of_sum = B * s**2 * (N - B) / (N - 1)
    return -(s**2) / (N - 1), of_sum, of_sum / B


@dependent.also_right
def finite_population(s: sp.Expr, B: sp.Expr, N: sp.Expr) -> Steps:
    return s**2 / (1 - N), s**2 * B * (N - B) / (N - 1), s**2 * (1 / B - 1 / N) * N / (N - 1)
