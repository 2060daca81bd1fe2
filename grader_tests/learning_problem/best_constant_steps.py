import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import learning_problem as solutions

constant = Derivation(
    solutions.best_constant_steps, symbols={"c": (-3, 3), "m": (-2, 2), "q": (4.5, 9)}
)
constant.step("loss", 3, "The training loss of a constant.")
constant.step("dloss_dc", 2, "Its derivative.")
constant.step("best_c", 2, "The best constant.")
constant.step("lowest", 3, "The lowest training loss.")
constant.follows("dloss_dc", lambda loss, c: loss.diff(c))
constant.follows("best_c", lambda dloss_dc, best_c, c: sp.Eq(dloss_dc.subs(c, best_c), 0))
constant.follows("lowest", lambda loss, best_c, c: loss.subs(c, best_c))


@constant.mistake
def mean_moved_inside(c: sp.Expr, m: sp.Expr, q: sp.Expr) -> Steps:
    """The mean of the squares is not the square of the mean. Expand first, then average."""
    return (c - m) ** 2, 2 * (c - m), m, sp.Integer(0)


@constant.mistake
def inner_sign(c: sp.Expr, m: sp.Expr, q: sp.Expr) -> Steps:
    """Your slope is negative when $c$ is far too large. Should the loss be falling there?"""
    return c**2 - 2 * c * m + q, 2 * (m - c), m, q - m**2


@constant.also_right
def completed_square(c: sp.Expr, m: sp.Expr, q: sp.Expr) -> Steps:
    loss = (c - m) ** 2 + (q - m**2)
    return loss, 2 * c - 2 * m, m, loss.subs(c, m)
