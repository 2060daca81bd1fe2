import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import regularisation as solutions

prior = Derivation(
    solutions.penalty_from_prior,
    symbols={"sigma": (1.2, 3), "tau": (0.2, 0.9), "b": (0.3, 3), "N": range(5, 200)},
)
prior.step(
    "multiplier",
    2,
    "The factor that gives the mean squared error.",
    working=r"""
    The mean squared error is $\text{RSS}/N$. We need the factor $m$ for which

    $$m\,\frac{\text{RSS}}{2\sigma^2} = \frac{\text{RSS}}{N}.$$

    Divide both sides by RSS and multiply by $2\sigma^2$. This gives $m = 2\sigma^2/N$.
    """,
)
prior.step(
    "ridge_lam",
    2,
    "The penalty from a Gaussian prior.",
    working=r"""
    The logarithm of the Gaussian prior is its exponent plus a constant, so

    $$-\ln p(w_j) = \frac{w_j^2}{2\tau^2} + \text{constant}.$$

    Multiply this term by the same $m$ as the first term. Then $\lambda$ is the factor of $w_j^2$:

    $$\lambda = \frac{2\sigma^2}{N}\cdot\frac{1}{2\tau^2} = \frac{\sigma^2}{N\tau^2}.$$
    """,
)
prior.step(
    "lasso_lam",
    2,
    "The penalty from a Laplace prior.",
    working=r"""
    For the Laplace prior,

    $$-\ln p(w_j) = \frac{\lvert w_j\rvert}{b} + \text{constant}.$$

    Multiply by $m$. This exponent has no 2, so the 2 in $m$ does not cancel:

    $$\lambda = \frac{2\sigma^2}{N}\cdot\frac1b = \frac{2\sigma^2}{Nb}.$$

    Both penalties go to 0 as $N$ grows, so MAP approaches maximum likelihood.
    """,
)
prior.follows("ridge_lam", lambda multiplier, tau: multiplier / (2 * tau**2))
prior.follows("lasso_lam", lambda multiplier, b: multiplier / b)


@prior.mistake
def sum_of_squares(sigma: sp.Expr, tau: sp.Expr, b: sp.Expr, N: sp.Expr) -> Steps:
    """These penalties are for the sum of squared errors. Our loss is the mean of the squared
    errors.
    """
    return 2 * sigma**2, sigma**2 / tau**2, 2 * sigma**2 / b


@prior.mistake
def laplace_halved(sigma: sp.Expr, tau: sp.Expr, b: sp.Expr, N: sp.Expr) -> Steps:
    """Compare the exponents of the two priors. Do both have a 2 in the denominator?"""
    return 2 * sigma**2 / N, sigma**2 / (N * tau**2), sigma**2 / (N * b)


@prior.mistake
def prior_not_multiplied(sigma: sp.Expr, tau: sp.Expr, b: sp.Expr, N: sp.Expr) -> Steps:
    """You multiply only the first term. To keep the same minimum, multiply the prior's term too."""
    return 2 * sigma**2 / N, 1 / (2 * tau**2), 1 / b


@prior.mistake
def multiplier_inverted(sigma: sp.Expr, tau: sp.Expr, b: sp.Expr, N: sp.Expr) -> Steps:
    """Your factor turns the mean squared error into the first term. You need the opposite
    direction.
    """
    m = N / (2 * sigma**2)
    return m, m / (2 * tau**2), m / b


@prior.mistake
def scale_as_strength(sigma: sp.Expr, tau: sp.Expr, b: sp.Expr, N: sp.Expr) -> Steps:
    """Your penalty grows with the width of the prior. A wider prior allows larger weights, so its
    penalty is weaker.
    """
    m = 2 * sigma**2 / N
    return m, m * 2 * tau**2, m * b


@prior.also_right
def as_ratios(sigma: sp.Expr, tau: sp.Expr, b: sp.Expr, N: sp.Expr) -> Steps:
    return (1 / N) / (1 / (2 * sigma**2)), (sigma / tau) ** 2 / N, 2 * (sigma / b) * (sigma / N)
