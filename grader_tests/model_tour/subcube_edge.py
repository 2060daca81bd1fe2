import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import model_tour as solutions

subcube = Derivation(
    solutions.subcube_edge,
    symbols={"s": (0.3, 0.95), "r": (0.01, 0.9), "t": (0.01, 0.2), "d": range(4, 9)},
)
subcube.step("share", 1, "The share of the points in a sub-cube.")
subcube.step("edge", 1.5, "The edge that holds a given share.")
subcube.step("near_wall", 1.5, "The share near a wall.")
subcube.follows("edge", lambda share, edge, s, r: sp.Eq(share.subs(s, edge), r))
subcube.follows("near_wall", lambda share, s, t: 1 - share.subs(s, 1 - 2 * t))


@subcube.mistake
def one_wall_per_axis(s: sp.Expr, r: sp.Expr, t: sp.Expr, d: sp.Expr) -> Steps:
    """Each axis has a wall at both ends. How long is the part that is near neither?"""
    return s**d, r ** (1 / d), 1 - (1 - t) ** d


@subcube.mistake
def inner_cube(s: sp.Expr, r: sp.Expr, t: sp.Expr, d: sp.Expr) -> Steps:
    """Your last step counts the points that are far from every wall. Try $t = 0$."""
    return s**d, r ** (1 / d), (1 - 2 * t) ** d


@subcube.also_right
def in_logarithms(s: sp.Expr, r: sp.Expr, t: sp.Expr, d: sp.Expr) -> Steps:
    return sp.exp(d * sp.log(s)), sp.root(r, d), 1 - 2**d * (0.5 - t) ** d
