import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import stochastic_gradient as solutions

independent = Derivation(
    solutions.minibatch_variance, symbols={"s": (0.2, 3), "B": range(2, 65), "target": (0.05, 0.9)}
)
independent.step(
    "of_sum",
    2,
    "The variance of the sum.",
    working="""
    Each draw has variance $s^2$. The draws are independent, so their variances add. The sum of $B$
    draws has variance $Bs^2$.
    """,
)
independent.step(
    "of_mean",
    2,
    "The variance of the mean.",
    working=r"""
    The mean is the sum divided by $B$. Dividing a quantity by $B$ divides its variance by $B^2$:

    $$\frac{Bs^2}{B^2} = \frac{s^2}{B}.$$
    """,
)
independent.step(
    "batch_needed",
    2,
    "The batch size for a given standard deviation.",
    working=r"""
    The standard deviation of the mean is $s/\sqrt{B}$. Set it equal to the target, and solve for
    $B$:

    $$B = \left(\frac{s}{\text{target}}\right)^2.$$

    So halving the standard deviation needs four times as many rows.
    """,
)
independent.follows("of_mean", lambda of_sum, B: of_sum / B**2)
independent.follows(
    "batch_needed",
    lambda of_mean, batch_needed, B, target: sp.Eq(of_mean.subs(B, batch_needed), target**2),
)


@independent.mistake
def factor_not_squared(s: sp.Expr, B: sp.Expr, target: sp.Expr) -> Steps:
    """In your result, the mean is as noisy as one draw. What happens to a variance when you divide
    the quantity by $B$?"""
    return B * s**2, s**2, (s / target) ** 2


@independent.mistake
def target_as_variance(s: sp.Expr, B: sp.Expr, target: sp.Expr) -> Steps:
    """The target is a standard deviation, but you set a variance equal to it."""
    return B * s**2, s**2 / B, s**2 / target


@independent.mistake
def s_as_variance(s: sp.Expr, B: sp.Expr, target: sp.Expr) -> Steps:
    """You use $s$ as the variance of one draw. It is the standard deviation."""
    return B * s, s / B, s / target**2


@independent.mistake
def deviations_added(s: sp.Expr, B: sp.Expr, target: sp.Expr) -> Steps:
    """You add the standard deviations and then square. That is correct only for identical draws.
    For independent draws, add the variances."""
    return B**2 * s**2, s**2, s / target


@independent.mistake
def root_forgotten(s: sp.Expr, B: sp.Expr, target: sp.Expr) -> Steps:
    """You assume that the standard deviation of the mean falls in proportion to $1/B$. It is the
    variance that falls in this way."""
    return B * s**2, s**2 / B, s / target


@independent.mistake
def deviation_of_the_mean(s: sp.Expr, B: sp.Expr, target: sp.Expr) -> Steps:
    """Your second step is the standard deviation of the mean. The step asks for its variance."""
    return B * s**2, s / sp.sqrt(B), (s / target) ** 2


@independent.also_right
def from_deviations(s: sp.Expr, B: sp.Expr, target: sp.Expr) -> Steps:
    return (sp.sqrt(B) * s) ** 2, (s / sp.sqrt(B)) ** 2, s * s * target**-2
