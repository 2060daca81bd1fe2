import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import stochastic_gradient as solutions

fixed_point = Derivation(
    solutions.variance_fixed_point,
    symbols={"V": (0.1, 2), "eta": (0.05, 0.7), "h": (0.2, 2.5), "s": (0.3, 3), "B": range(2, 33)},
)
fixed_point.step(
    "V_next",
    3,
    "The expected squared error after one update.",
    working=r"""
    Square the update. Its middle term contains the product $e\,\xi$. The expectation of that
    product is zero, because the two are independent and the noise has mean zero. The noise is a
    mean of $B$ terms, so its expected square is $s^2/B$. What remains is

    $$V_{\text{next}} = (1 - \eta h)^2\,V + \frac{\eta^2 s^2}{B}.$$
    """,
)
fixed_point.step(
    "V_settled",
    3.5,
    "Its fixed point.",
    working=r"""
    Set $V_{\text{next}} = V$, and collect the terms with $V$. Their factor is $1 - (1 - \eta h)^2$,
    which equals $\eta h\,(2 - \eta h)$. Divide by it, and cancel one $\eta$:

    $$V = \frac{\eta s^2}{B h\,(2 - \eta h)}.$$
    """,
)
fixed_point.step(
    "floor",
    2.5,
    "The expected excess loss at the fixed point.",
    working=r"""
    The excess loss is $\tfrac12 he^2$, so its expectation is $\tfrac12 hV$. The $h$ cancels:

    $$\frac{\eta s^2}{2B\,(2 - \eta h)}.$$

    For a small step size, this is close to $\eta s^2/(4B)$.
    """,
)
fixed_point.follows(
    "V_settled", lambda V_next, V_settled, V: sp.Eq(V_next.subs(V, V_settled), V_settled)
)
fixed_point.follows("floor", lambda V_settled, h: h * V_settled / 2)


@fixed_point.mistake
def step_not_squared(V: sp.Expr, eta: sp.Expr, h: sp.Expr, s: sp.Expr, B: sp.Expr) -> Steps:
    """The step size multiplies the noise. What happens to that factor when you square the
    update?"""
    settled = s**2 / (B * h * (2 - eta * h))
    return (1 - eta * h) ** 2 * V + eta * s**2 / B, settled, h * settled / 2


@fixed_point.mistake
def batch_forgotten(V: sp.Expr, eta: sp.Expr, h: sp.Expr, s: sp.Expr, B: sp.Expr) -> Steps:
    """You use the noise of a single example. An update averages $B$ of them."""
    settled = eta * s**2 / (h * (2 - eta * h))
    return (1 - eta * h) ** 2 * V + eta**2 * s**2, settled, h * settled / 2


@fixed_point.mistake
def small_step_limit(V: sp.Expr, eta: sp.Expr, h: sp.Expr, s: sp.Expr, B: sp.Expr) -> Steps:
    r"""Your fixed point is correct only for very small step sizes. Keep every term of
    $(1 - \eta h)^2$."""
    settled = eta * s**2 / (2 * B * h)
    return (1 - eta * h) ** 2 * V + eta**2 * s**2 / B, settled, h * settled / 2


@fixed_point.mistake
def factor_not_squared(V: sp.Expr, eta: sp.Expr, h: sp.Expr, s: sp.Expr, B: sp.Expr) -> Steps:
    """You multiply $V$ by the error factor. $V$ is a squared error, so the factor must also be
    squared."""
    settled = eta * s**2 / (B * h)
    return (1 - eta * h) * V + eta**2 * s**2 / B, settled, h * settled / 2


@fixed_point.mistake
def noise_vanishes(V: sp.Expr, eta: sp.Expr, h: sp.Expr, s: sp.Expr, B: sp.Expr) -> Steps:
    """Your first step has no noise term. The noise has mean zero, but its square does not."""
    return (1 - eta * h) ** 2 * V, sp.Integer(0), sp.Integer(0)


@fixed_point.mistake
def noise_subtracted(V: sp.Expr, eta: sp.Expr, h: sp.Expr, s: sp.Expr, B: sp.Expr) -> Steps:
    """You subtract the variance of the noise. Squaring removes the minus sign, so noise always adds
    to $V$."""
    settled = -eta * s**2 / (B * h * (2 - eta * h))
    return (1 - eta * h) ** 2 * V - eta**2 * s**2 / B, settled, h * settled / 2


@fixed_point.mistake
def squared_twice(V: sp.Expr, eta: sp.Expr, h: sp.Expr, s: sp.Expr, B: sp.Expr) -> Steps:
    """You square $V$ in the loss. $V$ is already the expected value of $e^2$."""
    settled = eta * s**2 / (B * h * (2 - eta * h))
    return (1 - eta * h) ** 2 * V + eta**2 * s**2 / B, settled, h * settled**2 / 2


@fixed_point.also_right
def geometric_series(V: sp.Expr, eta: sp.Expr, h: sp.Expr, s: sp.Expr, B: sp.Expr) -> Steps:
    kept, added = 1 - 2 * eta * h + eta**2 * h**2, (eta * s) ** 2 / B
    return kept * V + added, added / (1 - kept), s**2 / (B * (4 / eta - 2 * h))
