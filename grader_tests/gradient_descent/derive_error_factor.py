import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import gradient_descent as solutions

error_factor = Derivation(
    solutions.derive_error_factor,
    symbols={"eta": (0.1, 0.9), "lamda": (0.5, 3), "e_0": (-3, 3), "t": range(2, 8)},
)
error_factor.step(
    "slope",
    1,
    "The slope at the start.",
    working=r"""
    $w^*$ is a constant, so the derivative with respect to $w$ equals the derivative with respect to
    $e$. The derivative of $\tfrac12\lambda e^2$ is $\lambda e$. At the start this is $\lambda e_0$.
    """,
)
error_factor.step(
    "factor",
    2.5,
    "What one step does to the error.",
    working=r"""
    The update is $w_1 = w_0 - \eta\lambda e_0$. Subtract $w^*$ from both sides:

    $$e_1 = e_0 - \eta\lambda e_0 = (1 - \eta\lambda)\,e_0.$$

    So the factor is $1 - \eta\lambda$.
    """,
)
error_factor.step(
    "error",
    2,
    "The error after $t$ steps.",
    working=r"""
    The factor does not depend on the error, so every step multiplies by the same number:

    $$e_t = (1 - \eta\lambda)^t\,e_0.$$
    """,
)
error_factor.step(
    "excess",
    1.5,
    "The loss after $t$ steps, minus the minimum loss.",
    working=r"""
    Put $e_t$ into $\tfrac12\lambda e^2$. The square doubles the exponent:

    $$\tfrac12\lambda\,(1 - \eta\lambda)^{2t}\,e_0^2.$$
    """,
)
error_factor.follows("factor", lambda slope, eta, e_0: 1 - eta * slope / e_0)
error_factor.follows("error", lambda factor, t, e_0: factor**t * e_0)
error_factor.follows("excess", lambda error, lamda: lamda * error**2 / 2)


@error_factor.mistake
def half_not_cancelled(eta: sp.Expr, lamda: sp.Expr, e_0: sp.Expr, t: sp.Expr) -> Steps:
    r"""Your slope is twice as large as it should be. This loss has a factor of $\tfrac12$."""
    factor = 1 - 2 * eta * lamda
    return 2 * lamda * e_0, factor, factor**t * e_0, lamda * (factor**t * e_0) ** 2 / 2


@error_factor.mistake
def loss_at_the_same_pace(eta: sp.Expr, lamda: sp.Expr, e_0: sp.Expr, t: sp.Expr) -> Steps:
    """The loss contains the square of the error, so the factor is also squared."""
    factor = 1 - eta * lamda
    return lamda * e_0, factor, factor**t * e_0, factor**t * lamda * e_0**2 / 2


@error_factor.mistake
def size_alone(eta: sp.Expr, lamda: sp.Expr, e_0: sp.Expr, t: sp.Expr) -> Steps:
    """Your factor is never negative. What happens to the error when a step overshoots?"""
    factor = abs(1 - eta * lamda)
    return lamda * e_0, factor, factor**t * e_0, lamda * (factor**t * e_0) ** 2 / 2


@error_factor.mistake
def equal_steps(eta: sp.Expr, lamda: sp.Expr, e_0: sp.Expr, t: sp.Expr) -> Steps:
    """You subtract the same amount at every step. The gradient shrinks with the error, so each step
    multiplies the error by the same factor."""
    error = e_0 * (1 - t * eta * lamda)
    return lamda * e_0, 1 - eta * lamda, error, lamda * error**2 / 2


@error_factor.mistake
def part_removed(eta: sp.Expr, lamda: sp.Expr, e_0: sp.Expr, t: sp.Expr) -> Steps:
    """Your factor is the fraction of the error that one step removes. The step asks for the
    fraction that remains."""
    error = (eta * lamda) ** t * e_0
    return lamda * e_0, eta * lamda, error, lamda * error**2 / 2


@error_factor.mistake
def uphill(eta: sp.Expr, lamda: sp.Expr, e_0: sp.Expr, t: sp.Expr) -> Steps:
    """Your step moves in the direction of the gradient, so the error grows. Gradient descent
    subtracts the gradient."""
    error = (1 + eta * lamda) ** t * e_0
    return lamda * e_0, 1 + eta * lamda, error, lamda * error**2 / 2


@error_factor.also_right
def from_the_update(eta: sp.Expr, lamda: sp.Expr, e_0: sp.Expr, t: sp.Expr) -> Steps:
    factor = (e_0 - eta * lamda * e_0) / e_0
    return (
        e_0 * lamda,
        factor,
        e_0 * factor**t,
        0.5 * lamda * e_0**2 * abs(eta * lamda - 1) ** (2 * t),
    )
