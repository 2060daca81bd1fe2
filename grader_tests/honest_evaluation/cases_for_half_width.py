import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import honest_evaluation as solutions

size = Derivation(
    solutions.cases_for_half_width, symbols={"p": (0.55, 0.95), "z": (1.2, 3), "h": (0.01, 0.1)}
)
size.step(
    "n_needed",
    2.5,
    "The number of cases at a known accuracy.",
    working=r"""
    The standard error is $\sqrt{p(1 - p)/n}$. Set $z$ standard errors equal to $h$, and square both
    sides:

    $$z^2\,\frac{p(1 - p)}{n} = h^2, \qquad n = \frac{z^2\,p(1 - p)}{h^2}.$$
    """,
)
size.step(
    "n_worst",
    1.5,
    "The number of cases that is enough for any accuracy.",
    working=r"""
    Only $p(1 - p)$ depends on $p$. Its derivative $1 - 2p$ is zero at $p = \tfrac12$, where it has
    its maximum of $\tfrac14$. So

    $$n = \frac{z^2}{4h^2}.$$
    """,
)
size.follows("n_worst", lambda n_needed, p: n_needed.subs(p, sp.S.Half))


@size.mistake
def multiplier_unsquared(p: sp.Expr, z: sp.Expr, h: sp.Expr) -> Steps:
    """When you square both sides to solve for $n$, every factor is squared."""
    return z * p * (1 - p) / h**2, z / (4 * h**2)


@size.mistake
def whole_width(p: sp.Expr, z: sp.Expr, h: sp.Expr) -> Steps:
    """You use $h$ as the width of the whole interval. It is the distance from the centre to one
    end.
    """
    return 4 * z**2 * p * (1 - p) / h**2, z**2 / h**2


@size.mistake(top=[1.0, 0.5])
def maximum_too_large(p: sp.Expr, z: sp.Expr, h: sp.Expr, top: float = 1.0) -> Steps:
    """Your worst case is too large. Find the $p$ that maximises $p(1 - p)$, and then the value of
    $p(1 - p)$ there.
    """
    return z**2 * p * (1 - p) / h**2, top * z**2 / h**2


@size.mistake
def error_falls_as_one_over_n(p: sp.Expr, z: sp.Expr, h: sp.Expr) -> Steps:
    r"""Your $n$ is proportional to $1/h$. The standard error falls as $1/\sqrt n$, not as $1/n$."""
    return z * sp.sqrt(p * (1 - p)) / h, z / (2 * h)


@size.also_right
def as_squares(p: sp.Expr, z: sp.Expr, h: sp.Expr) -> Steps:
    return (z * sp.sqrt(p - p**2) / h) ** 2, (0.5 * z / h) ** 2
