import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import honest_evaluation as solutions

noise = Derivation(solutions.proportion_noise, symbols={"p": (0.05, 0.95), "n": range(2, 200)})
noise.step(
    "var_one",
    1.5,
    "The variance of one case.",
    working=r"""
    The score $S$ is 1 with probability $p$, and otherwise 0, so $E[S] = p$. Since $S^2 = S$, also
    $E[S^2] = p$. So

    $$E[S^2] - E[S]^2 = p - p^2 = p(1 - p).$$
    """,
)
noise.step(
    "var_count",
    1.5,
    "The variance of the sum of the scores.",
    working=r"""
    The cases are independent, so the variance of the sum is the sum of the $n$ variances:

    $$\operatorname{Var}(S_1 + \dots + S_n) = np(1 - p).$$
    """,
)
noise.step(
    "standard_error",
    2,
    "The standard error of the proportion.",
    working=r"""
    The standard deviation of the sum is the square root of its variance. The mean is the sum
    divided by $n$, which divides the standard deviation by $n$:

    $$\frac{\sqrt{np(1 - p)}}{n} = \sqrt{\frac{p(1 - p)}{n}}.$$
    """,
)
noise.follows("var_count", lambda var_one, n: n * var_one)
noise.follows("standard_error", lambda var_count, n: sp.sqrt(var_count) / n)
noise.follows("standard_error", lambda var_one, n: sp.sqrt(var_one / n))


@noise.mistake
def root_forgotten(p: sp.Expr, n: sp.Expr) -> Steps:
    """Your last step is the variance of the mean. A standard error is a standard deviation."""
    return p * (1 - p), n * p * (1 - p), p * (1 - p) / n


@noise.mistake
def one_case_repeated(p: sp.Expr, n: sp.Expr) -> Steps:
    """Your sum has the variance of one case multiplied by $n$. These $n$ cases are independent."""
    return p * (1 - p), n**2 * p * (1 - p), sp.sqrt(p * (1 - p))


@noise.mistake
def error_of_the_count(p: sp.Expr, n: sp.Expr) -> Steps:
    """Your last step is the standard deviation of the sum. The standard error is for the mean."""
    return p * (1 - p), n * p * (1 - p), sp.sqrt(n * p * (1 - p))


@noise.mistake
def variance_divided_once(p: sp.Expr, n: sp.Expr) -> Steps:
    """Dividing a sum by $n$ divides its variance by $n^2$. Your standard error does not fall as $n$
    grows.
    """
    return p * (1 - p), n * p * (1 - p), sp.sqrt(p * (1 - p))


@noise.mistake
def mean_not_subtracted(p: sp.Expr, n: sp.Expr) -> Steps:
    """Your first step is $E[S^2]$. A variance also subtracts the square of the mean."""
    return p, n * p, sp.sqrt(p / n)


@noise.also_right
def from_deviations(p: sp.Expr, n: sp.Expr) -> Steps:
    return p * (1 - p) ** 2 + (1 - p) * p**2, n * p - n * p**2, ((p - p**2) / n) ** 0.5
