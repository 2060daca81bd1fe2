import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import logistic_regression as solutions

loss_from_logit = Derivation(solutions.loss_from_logit, symbols={"z": (-5, 5), "y": (0, 1)})
loss_from_logit.step(
    "if_positive",
    1.5,
    "The loss of a positive example.",
    working=r"""
    With $y = 1$ the loss is $-\ln p$. Substitute the sigmoid, and use $-\ln(1/u) = \ln u$:

    $$-\ln\frac{1}{1 + e^{-z}} = \ln(1 + e^{-z}).$$
    """,
)
loss_from_logit.step(
    "if_negative",
    1.5,
    "The loss of a negative example.",
    working=r"""
    With $y = 0$ the loss is $-\ln(1 - p)$. Write $1 - p$ as one fraction, and multiply its
    numerator and denominator by $e^z$:

    $$1 - p = \frac{e^{-z}}{1 + e^{-z}} = \frac{1}{1 + e^z}.$$

    So the loss is $\ln(1 + e^z)$.
    """,
)
loss_from_logit.step(
    "loss",
    3,
    "The loss for any label.",
    working=r"""
    The loss is $y$ times the first case plus $1 - y$ times the second. Since $1 + e^{-z} = e^{-z}(1
    + e^z)$,

    $$\ln(1 + e^{-z}) = \ln(1 + e^z) - z.$$

    Both cases now contain the same logarithm, and its weights sum to 1:

    $$\ell = \ln(1 + e^z) - yz.$$
    """,
)
loss_from_logit.follows("if_negative", lambda if_positive, z: if_positive.subs(z, -z))
loss_from_logit.follows(
    "loss", lambda if_positive, if_negative, y: y * if_positive + (1 - y) * if_negative
)


@loss_from_logit.mistake
def classes_swapped(z: sp.Expr, y: sp.Expr) -> Steps:
    """A large logit should give a small loss when $y = 1$. Try $z = 10$ in your first step."""
    positive, negative = sp.log(1 + sp.exp(z)), sp.log(1 + sp.exp(-z))
    return positive, negative, y * positive + (1 - y) * negative


@loss_from_logit.mistake
def log_likelihood_given(z: sp.Expr, y: sp.Expr) -> Steps:
    """These are log-probabilities, which are negative. The loss is the negative log-probability."""
    positive, negative = -sp.log(1 + sp.exp(-z)), -sp.log(1 + sp.exp(z))
    return positive, negative, y * positive + (1 - y) * negative


@loss_from_logit.mistake
def label_as_sign(z: sp.Expr, y: sp.Expr) -> Steps:
    """Your last step puts the label inside the logarithm. For any $y$ from 0 to 1, the loss is a
    weighted mean of the two cases.
    """
    return sp.log(1 + sp.exp(-z)), sp.log(1 + sp.exp(z)), sp.log(1 + sp.exp((1 - 2 * y) * z))


@loss_from_logit.mistake
def logarithm_of_difference(z: sp.Expr, y: sp.Expr) -> Steps:
    r"""The logarithm of $1 - p$ is not $1 - \ln p$. Write $1 - p$ as one fraction before you take
    its logarithm.
    """
    positive = sp.log(1 + sp.exp(-z))
    return positive, -1 - positive, y * positive - (1 - y) * (1 + positive)


@loss_from_logit.also_right
def split_at_zero(z: sp.Expr, y: sp.Expr) -> Steps:
    softplus = sp.Max(z, 0) + sp.log(1 + sp.exp(-abs(z)))
    return softplus - z, softplus, y * (softplus - z) + (1 - y) * softplus
