import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import learning_problem as solutions

constant = Derivation(
    solutions.best_constant_steps, symbols={"c": (-3, 3), "m": (-2, 2), "q": (4.5, 9)}
)
constant.step(
    "loss",
    3,
    "The training loss of a constant.",
    working="""
    Expand the square: $(c - y_i)^2 = c^2 - 2cy_i + y_i^2$. The mean of a sum is the sum of the
    means, and $c$ does not depend on $i$. The mean of $y_i$ is $m$, and the mean of $y_i^2$ is $q$.
    So

    $$L(c) = c^2 - 2cm + q.$$
    """,
)
constant.step(
    "dloss_dc",
    2,
    "Its derivative.",
    working="""
    The numbers $m$ and $q$ do not depend on $c$. Differentiate each term:

    $$L'(c) = 2c - 2m + 0 = 2(c - m).$$
    """,
)
constant.step(
    "best_c",
    2,
    "The best constant.",
    working="""
    Set the derivative to zero: $2(c - m) = 0$, so $c = m$. The second derivative is $2 > 0$, so
    this is a minimum. The best constant is the sample mean.
    """,
)
constant.step(
    "lowest",
    3,
    "The lowest training loss.",
    working="""
    Put $c = m$ into the loss:

    $$L(m) = m^2 - 2m^2 + q = q - m^2.$$

    This is the variance of the sample, with divisor $N$.
    """,
)
constant.follows("dloss_dc", lambda loss, c: loss.diff(c))
constant.follows("best_c", lambda dloss_dc, best_c, c: sp.Eq(dloss_dc.subs(c, best_c), 0))
constant.follows("lowest", lambda loss, best_c, c: loss.subs(c, best_c))


@constant.mistake
def mean_moved_inside(c: sp.Expr, m: sp.Expr, q: sp.Expr) -> Steps:
    """The mean of the squares is not the square of the mean. Expand first, then average."""
    return (c - m) ** 2, 2 * (c - m), m, sp.Integer(0)


@constant.mistake
def inner_sign(c: sp.Expr, m: sp.Expr, q: sp.Expr) -> Steps:
    """Your derivative is negative when $c$ is much too large. The loss rises there, so the
    derivative must be positive."""
    return c**2 - 2 * c * m + q, 2 * (m - c), m, q - m**2


@constant.mistake
def q_squared_again(c: sp.Expr, m: sp.Expr, q: sp.Expr) -> Steps:
    """$q$ is already the mean of the squares $y_i^2$. Do not square it again."""
    return c**2 - 2 * c * m + q**2, 2 * (c - m), m, q**2 - m**2


@constant.mistake(sign=[1, -1])
def cross_term_dropped(c: sp.Expr, m: sp.Expr, q: sp.Expr, sign: int = 1) -> Steps:
    """Your loss has no term with both $c$ and $m$. The square $(c - y_i)^2$ expands into three
    terms."""
    return c**2 + sign * q, 2 * c, sp.Integer(0), sign * q


@constant.mistake
def perfect_at_the_minimum(c: sp.Expr, m: sp.Expr, q: sp.Expr) -> Steps:
    """The derivative is zero at the best constant, but the loss is not. One constant cannot equal
    every $y_i$."""
    return c**2 - 2 * c * m + q, 2 * (c - m), m, sp.Integer(0)


@constant.mistake
def only_the_last_term(c: sp.Expr, m: sp.Expr, q: sp.Expr) -> Steps:
    """You keep only the term without $c$. At the best constant, the two terms with $c$ do not
    cancel each other."""
    return c**2 - 2 * c * m + q, 2 * (c - m), m, q


@constant.also_right
def completed_square(c: sp.Expr, m: sp.Expr, q: sp.Expr) -> Steps:
    loss = (c - m) ** 2 + (q - m**2)
    return loss, 2 * c - 2 * m, m, loss.subs(c, m)
