import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import generalisation as solutions

shrunk = Derivation(
    solutions.shrunk_mean_error,
    symbols={"c": (0.1, 1.4), "mu": (-3, 3), "sigma": (0.3, 3), "N": range(2, 30)},
)
shrunk.step(
    "bias_squared",
    2.5,
    "The squared bias.",
    working=r"""
    The mean of the readings has the expectation $\mu$, so the prediction has the expectation
    $c\mu$. The true mean is $\mu$. The squared bias is

    $$(c\mu - \mu)^2 = (c - 1)^2\mu^2.$$
    """,
)
shrunk.step(
    "variance",
    2.5,
    "The variance.",
    working=r"""
    The variances of independent readings add, so their sum has the variance $N\sigma^2$. The
    prediction is this sum times $c/N$, and a constant factor is squared:

    $$\frac{c^2}{N^2}\,N\sigma^2 = \frac{c^2\sigma^2}{N}.$$
    """,
)
shrunk.step(
    "noise",
    1,
    "The noise.",
    working=r"""
    The new reading differs from $\mu$ by noise that is independent of the earlier readings. No
    predictor can know it, so its variance $\sigma^2$ always remains.
    """,
)
shrunk.step(
    "best_c",
    3,
    "The best amount of shrinking.",
    working=r"""
    Differentiate the sum with respect to $c$. The noise is a constant, so it adds nothing. Set the
    derivative to zero:

    $$2(c - 1)\mu^2 + \frac{2c\sigma^2}{N} = 0.$$

    Collect the terms with $c$, and divide:

    $$c = \frac{\mu^2}{\mu^2 + \sigma^2/N}.$$

    This is below 1: a little bias is accepted because it reduces the variance.
    """,
)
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


@shrunk.mistake
def shrinking_keeps_variance(c: sp.Expr, mu: sp.Expr, sigma: sp.Expr, N: sp.Expr) -> Steps:
    """Your variance is that of the plain mean. Multiplying the mean by $c$ also changes its
    variance.
    """
    return (c - 1) ** 2 * mu**2, sigma**2 / N, sigma**2, sp.Integer(1)


@shrunk.mistake
def noise_averaged(c: sp.Expr, mu: sp.Expr, sigma: sp.Expr, N: sp.Expr) -> Steps:
    """The noise part belongs to the one new reading. Averaging the earlier readings does not reduce
    it.
    """
    return (c - 1) ** 2 * mu**2, c**2 * sigma**2 / N, sigma**2 / N, mu**2 / (mu**2 + sigma**2 / N)


@shrunk.mistake
def bias_from_zero(c: sp.Expr, mu: sp.Expr, sigma: sp.Expr, N: sp.Expr) -> Steps:
    """You square the expected prediction. The bias is its difference from the true mean."""
    return c**2 * mu**2, c**2 * sigma**2 / N, sigma**2, sp.Integer(0)


@shrunk.also_right
def by_signal_to_noise(c: sp.Expr, mu: sp.Expr, sigma: sp.Expr, N: sp.Expr) -> Steps:
    ratio = N * mu**2 / sigma**2
    return (mu - c * mu) ** 2, (c * sigma / sp.sqrt(N)) ** 2, sigma * sigma, ratio / (1 + ratio)
