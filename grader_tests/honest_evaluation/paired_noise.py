import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import honest_evaluation as solutions

paired_noise = Derivation(
    solutions.paired_noise,
    symbols={"a": (0.6, 0.72), "b": (0.6, 0.72), "both": (0.45, 0.6), "n": range(2, 200)},
)
paired_noise.step(
    "covariance",
    2,
    "The covariance of the two scores on one case.",
    working=r"""
    Call the two scores $A$ and $B$. Their product is 1 only when both models are right, so
    $E[AB] = \text{both}$. Then

    $$E[AB] - E[A]\,E[B] = \text{both} - ab.$$
    """,
)
paired_noise.step(
    "var_separate",
    2,
    "The variance of the difference on separate cases.",
    working=r"""
    Each accuracy is a proportion, with variance $a(1 - a)/n$ or $b(1 - b)/n$. On separate cases
    they are independent. The variances of independent terms add, also in a difference:

    $$\frac{a(1 - a) + b(1 - b)}{n}.$$
    """,
)
paired_noise.step(
    "var_paired",
    2,
    "The variance of the difference on the same cases.",
    working=r"""
    For one case, expanding the square shows that $A - B$ has the variance

    $$\operatorname{Var}A + \operatorname{Var}B - 2\operatorname{Cov}(A, B).$$

    The difference of the accuracies is the mean of $n$ independent terms of this kind, so divide by
    $n$:

    $$\frac{a(1 - a) + b(1 - b) - 2(\text{both} - ab)}{n}.$$

    A positive covariance makes this smaller than the variance on separate cases.
    """,
)
paired_noise.follows(
    "var_paired", lambda covariance, var_separate, n: var_separate - 2 * covariance / n
)


@paired_noise.mistake
def covariance_once(a: sp.Expr, b: sp.Expr, both: sp.Expr, n: sp.Expr) -> Steps:
    """Expand the square of a difference. How many times does the cross term appear?"""
    separate = (a * (1 - a) + b * (1 - b)) / n
    return both - a * b, separate, separate - (both - a * b) / n


@paired_noise.mistake
def covariance_added(a: sp.Expr, b: sp.Expr, both: sp.Expr, n: sp.Expr) -> Steps:
    """Your last step is the variance of a sum. Two identical models should give 0."""
    separate = (a * (1 - a) + b * (1 - b)) / n
    return both - a * b, separate, separate + 2 * (both - a * b) / n


@paired_noise.mistake
def variances_subtracted(a: sp.Expr, b: sp.Expr, both: sp.Expr, n: sp.Expr) -> Steps:
    """You subtract the two variances.
    The variances of independent terms add, even in a difference.
    """
    separate = (a * (1 - a) - b * (1 - b)) / n
    return both - a * b, separate, separate - 2 * (both - a * b) / n


@paired_noise.mistake
def means_not_subtracted(a: sp.Expr, b: sp.Expr, both: sp.Expr, n: sp.Expr) -> Steps:
    """Your covariance is the mean of the product. A covariance also subtracts the product of the
    means.
    """
    separate = (a * (1 - a) + b * (1 - b)) / n
    return both, separate, separate - 2 * both / n


@paired_noise.mistake
def covariance_of_one_case(a: sp.Expr, b: sp.Expr, both: sp.Expr, n: sp.Expr) -> Steps:
    """You subtract the covariance of one case from the variance of a mean. It must be divided by
    $n$ too.
    """
    separate = (a * (1 - a) + b * (1 - b)) / n
    return both - a * b, separate, separate - 2 * (both - a * b)


@paired_noise.also_right
def from_discordant_share(a: sp.Expr, b: sp.Expr, both: sp.Expr, n: sp.Expr) -> Steps:
    covariance = both * (1 - a - b + both) - (a - both) * (b - both)
    return covariance, (a + b - a**2 - b**2) / n, (a + b - 2 * both - (a - b) ** 2) / n
