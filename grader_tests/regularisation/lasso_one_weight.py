import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import regularisation as solutions

lasso_weight = Derivation(solutions.lasso_one_weight, symbols={"w_hat": (-3, 3), "lam": (0.1, 4)})
lasso_weight.step(
    "if_positive",
    2,
    "The candidate among positive weights.",
    working=r"""
    For $w > 0$ we have $\lvert w\rvert = w$, so the penalty has slope $\lambda$. Set the whole
    slope to zero:

    $$2(w - \hat w) + \lambda = 0, \qquad w = \hat w - \frac{\lambda}{2}.$$
    """,
)
lasso_weight.step(
    "if_negative",
    2,
    "The candidate among negative weights.",
    working=r"""
    For $w < 0$ we have $\lvert w\rvert = -w$, so the penalty has slope $-\lambda$:

    $$2(w - \hat w) - \lambda = 0, \qquad w = \hat w + \frac{\lambda}{2}.$$
    """,
)
lasso_weight.step(
    "cutoff",
    2,
    "The largest least-squares weight that becomes zero.",
    working=r"""
    The first candidate is positive only if $\hat w > \lambda/2$. The second is negative only if
    $\hat w < -\lambda/2$. So neither candidate is valid when

    $$\lvert\hat w\rvert \le \frac{\lambda}{2}.$$

    Then the objective rises on both sides of 0, and the minimum is at $w = 0$.
    """,
)
lasso_weight.follows("if_negative", lambda if_positive, w_hat: 2 * w_hat - if_positive)
lasso_weight.follows(
    "cutoff", lambda if_positive, cutoff, w_hat: sp.Eq(if_positive.subs(w_hat, cutoff), 0)
)


@lasso_weight.mistake
def square_halved(w_hat: sp.Expr, lam: sp.Expr) -> Steps:
    r"""You solve the problem that has $\tfrac12$ in front of the square. Our objective has no
    $\tfrac12$.
    """
    return w_hat - lam, w_hat + lam, lam


@lasso_weight.mistake
def sides_swapped(w_hat: sp.Expr, lam: sp.Expr) -> Steps:
    r"""Your candidates move away from zero. Check the sign of $\lambda$ when you move it to the
    other side of the equation.
    """
    return w_hat + lam / 2, w_hat - lam / 2, lam / 2


@lasso_weight.mistake
def same_slope_on_both_sides(w_hat: sp.Expr, lam: sp.Expr) -> Steps:
    r"""Your two candidates are the same. For negative $w$, the slope of $\lvert w\rvert$ is
    negative.
    """
    return w_hat - lam / 2, w_hat - lam / 2, lam / 2


@lasso_weight.mistake
def cutoff_is_the_penalty(w_hat: sp.Expr, lam: sp.Expr) -> Steps:
    r"""Your candidates are right. For the cutoff, find the $\hat w$ at which your first candidate
    is exactly 0.
    """
    return w_hat - lam / 2, w_hat + lam / 2, lam


@lasso_weight.also_right
def over_two(w_hat: sp.Expr, lam: sp.Expr) -> Steps:
    return (2 * w_hat - lam) / 2, (lam + 2 * w_hat) / 2, 0.5 * abs(lam)
