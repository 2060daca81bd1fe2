import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import least_squares as solutions

line = Derivation(
    solutions.derive_best_line,
    symbols={
        "w": (-2, 2),
        "b": (-2, 2),
        "m_x": (-2, 2),
        "m_y": (-3, 3),
        "m_xx": (5, 9),
        "m_xy": (-4, 4),
    },
)
line.step("dloss_db", 1.5, "The slope of the loss along the intercept.")
line.step("dloss_dw", 1.5, "The slope of the loss along the weight.")
line.step("intercept", 2, "The best intercept for a given slope.")
line.step("slope", 3, "The best slope.")
line.follows("intercept", lambda dloss_db, intercept, b: sp.Eq(dloss_db.subs(b, intercept), 0))
line.follows(
    "slope",
    lambda dloss_dw, intercept, slope, w, b: sp.Eq(dloss_dw.subs(b, intercept).subs(w, slope), 0),
)


@line.mistake
def through_the_origin(
    w: sp.Expr, b: sp.Expr, m_x: sp.Expr, m_y: sp.Expr, m_xx: sp.Expr, m_xy: sp.Expr
) -> Steps:
    """That slope is best when $b = 0$. Put your intercept into the other equation first."""
    return 2 * (w * m_x + b - m_y), 2 * (w * m_xx + b * m_x - m_xy), m_y - w * m_x, m_xy / m_xx


@line.mistake
def twos_dropped(
    w: sp.Expr, b: sp.Expr, m_x: sp.Expr, m_y: sp.Expr, m_xx: sp.Expr, m_xy: sp.Expr
) -> Steps:
    """A constant factor drops out once a derivative is set to zero, but not before."""
    return (
        w * m_x + b - m_y,
        w * m_xx + b * m_x - m_xy,
        m_y - w * m_x,
        (m_xy - m_x * m_y) / (m_xx - m_x**2),
    )


@line.also_right
def about_the_means(
    w: sp.Expr, b: sp.Expr, m_x: sp.Expr, m_y: sp.Expr, m_xx: sp.Expr, m_xy: sp.Expr
) -> Steps:
    variance, covariance, miss = m_xx - m_x * m_x, m_xy - m_x * m_y, b - (m_y - m_x * w)
    return 2 * miss, 2 * (w * variance - covariance + m_x * miss), b - miss, covariance / variance
