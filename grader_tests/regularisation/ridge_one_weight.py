import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import regularisation as solutions

ridge_weight = Derivation(
    solutions.ridge_one_weight, symbols={"w": (-3, 3), "w_hat": (-3, 3), "lam": (0.1, 4)}
)
ridge_weight.step(
    "slope",
    2,
    "The slope of the objective.",
    working=r"""
    Differentiate each term with respect to $w$. By the chain rule, $(w - \hat w)^2$ gives
    $2(w - \hat w)$. The penalty $\lambda w^2$ gives $2\lambda w$. So the slope is

    $$2(w - \hat w) + 2\lambda w.$$
    """,
)
ridge_weight.step(
    "best",
    2,
    "The weight that minimises the objective.",
    working=r"""
    Set the slope to zero, divide by 2 and collect the terms in $w$:

    $$(1 + \lambda)\,w = \hat w, \qquad w = \frac{\hat w}{1 + \lambda}.$$

    The second derivative is $2(1 + \lambda) > 0$, so this is the minimum.
    """,
)
ridge_weight.follows("best", lambda slope, best, w: sp.Eq(slope.subs(w, best), 0))


@ridge_weight.mistake
def penalty_slope_halved(w: sp.Expr, w_hat: sp.Expr, lam: sp.Expr) -> Steps:
    r"""The penalty is also a square. Check the derivative of $\lambda w^2$."""
    return 2 * (w - w_hat) + lam * w, 2 * w_hat / (2 + lam)


@ridge_weight.mistake
def constant_penalty_slope(w: sp.Expr, w_hat: sp.Expr, lam: sp.Expr) -> Steps:
    """The slope of your penalty does not depend on $w$. That is true for the lasso, but ridge uses
    $w^2$.
    """
    return 2 * (w - w_hat) + lam, w_hat - lam / 2


@ridge_weight.mistake
def decay_factor(w: sp.Expr, w_hat: sp.Expr, lam: sp.Expr) -> Steps:
    r"""Your weight changes sign when $\lambda > 1$. Both terms of the slope contain $w$: collect
    them and divide.
    """
    return 2 * (w - w_hat) + 2 * lam * w, (1 - lam) * w_hat


@ridge_weight.also_right
def collected(w: sp.Expr, w_hat: sp.Expr, lam: sp.Expr) -> Steps:
    return 2 * ((1 + lam) * w - w_hat), w_hat - lam * w_hat / (lam + 1)
