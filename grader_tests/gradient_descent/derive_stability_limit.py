import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import gradient_descent as solutions

stability = Derivation(
    solutions.derive_stability_limit, symbols={"lambda_min": (0.1, 1), "lambda_max": (2.5, 9)}
)
stability.step(
    "one_shot",
    1.5,
    "The rate that removes the steepest direction's error in one step.",
    working=r"""
    One step removes the error when the factor is zero: $1 - \eta\lambda_{\max} = 0$. So
    $\eta = 1/\lambda_{\max}$.
    """,
)
stability.step(
    "limit",
    3,
    "The stability limit.",
    working=r"""
    Every direction needs $\lvert 1 - \eta\lambda\rvert < 1$. For a positive rate, the factor is
    always below 1. It is above $-1$ when $\eta < 2/\lambda$. This must be true for every
    eigenvalue, and the largest eigenvalue gives the smallest bound:

    $$\eta < \frac{2}{\lambda_{\max}}.$$
    """,
)
stability.step(
    "flat_factor",
    1.5,
    "The flattest direction's factor at the limit.",
    working=r"""
    Put the limit into the factor $1 - \eta\lambda_{\min}$:

    $$1 - \frac{2\lambda_{\min}}{\lambda_{\max}}.$$

    If the eigenvalues differ greatly, this is close to 1. So the flattest direction is slow at
    every stable rate.
    """,
)
stability.follows("limit", lambda one_shot: 2 * one_shot)
stability.follows("flat_factor", lambda limit, lambda_min: 1 - limit * lambda_min)


@stability.mistake
def no_overshoot_allowed(lambda_min: sp.Expr, lambda_max: sp.Expr) -> Steps:
    """A negative factor overshoots, but the error can still shrink. How negative may it be?"""
    return 1 / lambda_max, 1 / lambda_max, 1 - lambda_min / lambda_max


@stability.mistake
def flattest_direction_binds(lambda_min: sp.Expr, lambda_max: sp.Expr) -> Steps:
    """The error must shrink in every direction. Which direction becomes unstable first as the rate
    increases?"""
    return 1 / lambda_max, 2 / lambda_min, sp.Integer(-1)


@stability.mistake
def flattest_as_steepest(lambda_min: sp.Expr, lambda_max: sp.Expr) -> Steps:
    """You use the smallest eigenvalue for the steepest direction. A steep direction has a large
    curvature."""
    return 1 / lambda_min, 2 / lambda_min, 1 - 2 * lambda_max / lambda_min


@stability.mistake
def best_rate_as_limit(lambda_min: sp.Expr, lambda_max: sp.Expr) -> Steps:
    """Your limit is the rate that converges fastest. The limit is larger: it is the rate at which
    the steepest direction stops converging."""
    step = 2 / (lambda_min + lambda_max)
    return 1 / lambda_max, step, 1 - step * lambda_min


@stability.mistake
def steep_factor_given(lambda_min: sp.Expr, lambda_max: sp.Expr) -> Steps:
    """At the limit, the factor is $-1$ only in the steepest direction. The flattest direction has
    its own eigenvalue."""
    return 1 / lambda_max, 2 / lambda_max, sp.Integer(-1)


@stability.also_right
def over_both_ends(lambda_min: sp.Expr, lambda_max: sp.Expr) -> Steps:
    return (
        lambda_max**-1,
        sp.Min(2 / lambda_min, 2 / lambda_max),
        (lambda_max - 2 * lambda_min) / lambda_max,
    )
