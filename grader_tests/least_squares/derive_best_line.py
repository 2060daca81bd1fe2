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
line.step(
    "dloss_db",
    1.5,
    "The derivative of the loss with respect to the intercept.",
    working=r"""
    By the chain rule, the derivative of $(wx + b - y)^2$ with respect to $b$ is $2(wx + b - y)$.
    Take the mean over the data:

    $$\frac{\partial L}{\partial b} = 2(w\,m_x + b - m_y).$$
    """,
)
line.step(
    "dloss_dw",
    1.5,
    "The derivative of the loss with respect to the weight.",
    working=r"""
    With respect to $w$, the chain rule gives one more factor $x$. The derivative of one term is
    $2(wx^2 + bx - xy)$. Take the mean:

    $$\frac{\partial L}{\partial w} = 2(w\,m_{xx} + b\,m_x - m_{xy}).$$
    """,
)
line.step(
    "intercept",
    2,
    "The best intercept for a given slope.",
    working=r"""
    Set the derivative with respect to $b$ to zero, and solve for $b$:

    $$b = m_y - w\,m_x.$$

    So the best line passes through the point $(m_x, m_y)$.
    """,
)
line.step(
    "slope",
    3,
    "The best slope.",
    working=r"""
    Set the derivative with respect to $w$ to zero, and substitute the intercept:

    $$w\,m_{xx} + (m_y - w\,m_x)\,m_x = m_{xy}.$$

    Collect the terms with $w$ on the left, and divide by their factor:

    $$w = \frac{m_{xy} - m_x m_y}{m_{xx} - m_x^2}.$$

    This is the covariance of $x$ and $y$, divided by the variance of $x$.
    """,
)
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
    """Your derivatives are half as large as they should be. You may remove a constant factor only
    after you set a derivative to zero."""
    return (
        w * m_x + b - m_y,
        w * m_xx + b * m_x - m_xy,
        m_y - w * m_x,
        (m_xy - m_x * m_y) / (m_xx - m_x**2),
    )


@line.mistake
def mean_of_product_factorised(
    w: sp.Expr, b: sp.Expr, m_x: sp.Expr, m_y: sp.Expr, m_xx: sp.Expr, m_xy: sp.Expr
) -> Steps:
    """You replace the mean of a product by the product of the means. The means of $x^2$ and $xy$
    have their own symbols."""
    error = w * m_x + b - m_y
    return 2 * error, 2 * m_x * error, m_y - w * m_x, m_y / m_x


@line.mistake
def inner_derivative_missing(
    w: sp.Expr, b: sp.Expr, m_x: sp.Expr, m_y: sp.Expr, m_xx: sp.Expr, m_xy: sp.Expr
) -> Steps:
    """Your two derivatives are equal. By the chain rule, the derivative with respect to $w$ has one
    more factor."""
    error = w * m_x + b - m_y
    return 2 * error, 2 * error, m_y - w * m_x, m_y / m_x


@line.mistake
def intercept_is_the_mean(
    w: sp.Expr, b: sp.Expr, m_x: sp.Expr, m_y: sp.Expr, m_xx: sp.Expr, m_xy: sp.Expr
) -> Steps:
    """The mean of $y$ is the best intercept only if the slope or the mean of $x$ is zero. Set the
    derivative with respect to $b$ to zero, and keep every term."""
    return 2 * (w * m_x + b - m_y), 2 * (w * m_xx + b * m_x - m_xy), m_y, (m_xy - m_x * m_y) / m_xx


@line.also_right
def about_the_means(
    w: sp.Expr, b: sp.Expr, m_x: sp.Expr, m_y: sp.Expr, m_xx: sp.Expr, m_xy: sp.Expr
) -> Steps:
    variance, covariance, miss = m_xx - m_x * m_x, m_xy - m_x * m_y, b - (m_y - m_x * w)
    return 2 * miss, 2 * (w * variance - covariance + m_x * miss), b - miss, covariance / variance
