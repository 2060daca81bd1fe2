import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import gradient_descent as solutions

balance = Derivation(
    solutions.derive_best_step,
    symbols={
        "lambda_min": (0.2, 1.5),
        "lambda_max": (2, 9),
        "kappa": lambda lambda_min, lambda_max: lambda_max / lambda_min,
    },
)
balance.step(
    "best_step",
    3,
    "The best fixed rate.",
    working=r"""
    The largest absolute factor belongs to one of the two extreme eigenvalues. As $\eta$ grows, the
    flattest direction's factor $1 - \eta\lambda_{\min}$ falls. When the steepest direction
    overshoots, its absolute factor $\eta\lambda_{\max} - 1$ rises. The larger of the two is
    smallest where they are equal:

    $$1 - \eta\lambda_{\min} = \eta\lambda_{\max} - 1.$$

    Solve for the rate:

    $$\eta = \frac{2}{\lambda_{\min} + \lambda_{\max}}.$$
    """,
)
balance.step(
    "steep_factor",
    1.5,
    "The steepest direction's factor at that rate.",
    working=r"""
    Put the best rate into $1 - \eta\lambda_{\max}$, and use a common denominator:

    $$\frac{\lambda_{\min} - \lambda_{\max}}{\lambda_{\min} + \lambda_{\max}}.$$

    This is negative, so the steepest direction overshoots at the best rate.
    """,
)
balance.step(
    "rho",
    2.5,
    "The largest absolute value of a factor at that rate.",
    working=r"""
    Both extreme factors have the same absolute value. Take the absolute value of the previous step,
    and divide its numerator and denominator by $\lambda_{\min}$:

    $$\rho = \frac{\kappa - 1}{\kappa + 1}.$$
    """,
)
balance.follows("steep_factor", lambda best_step, lambda_max: 1 - best_step * lambda_max)
balance.follows("rho", lambda steep_factor: abs(steep_factor))
balance.follows("rho", lambda best_step, lambda_min: abs(1 - best_step * lambda_min))


@balance.mistake
def steepest_only(lambda_min: sp.Expr, lambda_max: sp.Expr, kappa: sp.Expr) -> Steps:
    """That rate is best only for the steepest direction. A larger rate makes the flattest direction
    faster."""
    return 1 / lambda_max, sp.Integer(0), 1 - 1 / kappa


@balance.mistake
def sign_dropped(lambda_min: sp.Expr, lambda_max: sp.Expr, kappa: sp.Expr) -> Steps:
    """The two extreme factors have the same absolute value, but not the same sign. Does the
    steepest direction overshoot at this rate?"""
    return 2 / (lambda_min + lambda_max), (kappa - 1) / (kappa + 1), (kappa - 1) / (kappa + 1)


@balance.mistake
def at_the_limit(lambda_min: sp.Expr, lambda_max: sp.Expr, kappa: sp.Expr) -> Steps:
    """That rate is the stability limit, where the steepest direction does not converge at all. The
    best rate is below it."""
    return 2 / lambda_max, sp.Integer(-1), sp.Integer(1)


@balance.mistake
def mean_of_two_rates(lambda_min: sp.Expr, lambda_max: sp.Expr, kappa: sp.Expr) -> Steps:
    """You take the mean of the best rates for the two extreme directions. Instead, make the
    absolute values of their factors equal."""
    step = (1 / lambda_min + 1 / lambda_max) / 2
    return step, 1 - step * lambda_max, step * lambda_max - 1


@balance.mistake
def signed_rho(lambda_min: sp.Expr, lambda_max: sp.Expr, kappa: sp.Expr) -> Steps:
    """Your `rho` is negative. It is the absolute value of a factor."""
    factor = (1 - kappa) / (kappa + 1)
    return 2 / (lambda_min + lambda_max), factor, factor


@balance.also_right
def without_kappa(lambda_min: sp.Expr, lambda_max: sp.Expr, kappa: sp.Expr) -> Steps:
    factor = (lambda_min - lambda_max) / (lambda_min + lambda_max)
    return 2 / (lambda_min * (1 + kappa)), factor, abs(factor)
