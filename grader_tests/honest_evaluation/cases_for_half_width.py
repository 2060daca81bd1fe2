import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import honest_evaluation as solutions

size = Derivation(
    solutions.cases_for_half_width, symbols={"p": (0.55, 0.95), "z": (1.2, 3), "h": (0.01, 0.1)}
)
size.step("n_needed", 2.5, "The number of cases at a known accuracy.")
size.step("n_worst", 1.5, "The number of cases that serves for any accuracy.")
size.follows("n_worst", lambda n_needed, p: n_needed.subs(p, sp.S.Half))


@size.mistake
def multiplier_unsquared(p: sp.Expr, z: sp.Expr, h: sp.Expr) -> Steps:
    """When you square both sides to free $n$, every factor is squared."""
    return z * p * (1 - p) / h**2, z / (4 * h**2)


@size.mistake
def whole_width(p: sp.Expr, z: sp.Expr, h: sp.Expr) -> Steps:
    """You take $h$ for the width of the whole interval. It is the reach to one side."""
    return 4 * z**2 * p * (1 - p) / h**2, z**2 / h**2


@size.also_right
def as_squares(p: sp.Expr, z: sp.Expr, h: sp.Expr) -> Steps:
    return (z * sp.sqrt(p - p**2) / h) ** 2, (0.5 * z / h) ** 2
