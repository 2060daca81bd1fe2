import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import model_tour as solutions

subcube = Derivation(
    solutions.subcube_edge,
    symbols={"s": (0.3, 0.95), "r": (0.01, 0.9), "t": (0.01, 0.2), "d": range(4, 9)},
)
subcube.step(
    "share",
    1,
    "The fraction of the points in a sub-cube.",
    working=r"""
    The points are uniform and the whole cube has volume 1. So the fraction in a region is its
    volume. A volume is the product of the $d$ edges, which gives $s^d$.
    """,
)
subcube.step(
    "edge",
    1.5,
    "The edge of a sub-cube that contains a given fraction.",
    working=r"""
    Set the volume equal to $r$, and take the $d$th root of both sides:

    $$s^d = r, \qquad s = r^{1/d}.$$
    """,
)
subcube.step(
    "near_wall",
    1.5,
    "The fraction of the points near a wall.",
    working=r"""
    First count the points that are far from every wall. Each axis has two walls, so on each axis
    these points are in an interval of length $1 - 2t$. They fill a cube of volume $(1 - 2t)^d$. All
    other points are near at least one wall:

    $$1 - (1 - 2t)^d.$$
    """,
)
subcube.follows("edge", lambda share, edge, s, r: sp.Eq(share.subs(s, edge), r))
subcube.follows("near_wall", lambda share, s, t: 1 - share.subs(s, 1 - 2 * t))


@subcube.mistake
def one_wall_per_axis(s: sp.Expr, r: sp.Expr, t: sp.Expr, d: sp.Expr) -> Steps:
    """Each axis has a wall at both ends. How long is the part that is not near either wall?"""
    return s**d, r ** (1 / d), 1 - (1 - t) ** d


@subcube.mistake
def inner_cube(s: sp.Expr, r: sp.Expr, t: sp.Expr, d: sp.Expr) -> Steps:
    """Your last step counts the points that are far from every wall. Try $t = 0$."""
    return s**d, r ** (1 / d), (1 - 2 * t) ** d


@subcube.mistake
def walls_added(s: sp.Expr, r: sp.Expr, t: sp.Expr, d: sp.Expr) -> Steps:
    """You add the regions near each wall, so a point near two walls is counted twice. First find
    the points near no wall.
    """
    return s**d, r ** (1 / d), 2 * d * t


@subcube.mistake
def near_on_every_axis(s: sp.Expr, r: sp.Expr, t: sp.Expr, d: sp.Expr) -> Steps:
    """You count the points that are near a wall on every axis. Being near a wall on one axis is
    enough.
    """
    return s**d, r ** (1 / d), (2 * t) ** d


@subcube.mistake
def power_not_inverted(s: sp.Expr, r: sp.Expr, t: sp.Expr, d: sp.Expr) -> Steps:
    """Your `edge` is the volume of a cube with edge $r$. Solve $s^d = r$ for $s$ instead."""
    return s**d, r**d, 1 - (1 - 2 * t) ** d


@subcube.also_right
def in_logarithms(s: sp.Expr, r: sp.Expr, t: sp.Expr, d: sp.Expr) -> Steps:
    return sp.exp(d * sp.log(s)), sp.root(r, d), 1 - 2**d * (0.5 - t) ** d
