import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import stochastic_gradient as solutions

fixed_point = Derivation(
    solutions.variance_fixed_point,
    symbols={"V": (0.1, 2), "eta": (0.05, 0.7), "h": (0.2, 2.5), "s": (0.3, 3), "B": range(2, 33)},
)
fixed_point.step("V_next", 3, "The recursion for the mean squared error.")
fixed_point.step("V_settled", 3.5, "Its fixed point.")
fixed_point.step("floor", 2.5, "The expected excess loss there.")
fixed_point.follows(
    "V_settled", lambda V_next, V_settled, V: sp.Eq(V_next.subs(V, V_settled), V_settled)
)
fixed_point.follows("floor", lambda V_settled, h: h * V_settled / 2)


@fixed_point.mistake
def step_not_squared(V: sp.Expr, eta: sp.Expr, h: sp.Expr, s: sp.Expr, B: sp.Expr) -> Steps:
    """The step multiplies the noise. What happens to that factor when you square the update?"""
    settled = s**2 / (B * h * (2 - eta * h))
    return (1 - eta * h) ** 2 * V + eta * s**2 / B, settled, h * settled / 2


@fixed_point.mistake
def batch_forgotten(V: sp.Expr, eta: sp.Expr, h: sp.Expr, s: sp.Expr, B: sp.Expr) -> Steps:
    """You use the noise of a single example. An update averages $B$ of them."""
    settled = eta * s**2 / (h * (2 - eta * h))
    return (1 - eta * h) ** 2 * V + eta**2 * s**2, settled, h * settled / 2


@fixed_point.mistake
def small_step_limit(V: sp.Expr, eta: sp.Expr, h: sp.Expr, s: sp.Expr, B: sp.Expr) -> Steps:
    r"""Your fixed point holds only for tiny steps. Keep every term of $(1 - \eta h)^2$."""
    settled = eta * s**2 / (2 * B * h)
    return (1 - eta * h) ** 2 * V + eta**2 * s**2 / B, settled, h * settled / 2


@fixed_point.also_right
def geometric_series(V: sp.Expr, eta: sp.Expr, h: sp.Expr, s: sp.Expr, B: sp.Expr) -> Steps:
    kept, added = 1 - 2 * eta * h + eta**2 * h**2, (eta * s) ** 2 / B
    return kept * V + added, added / (1 - kept), s**2 / (B * (4 / eta - 2 * h))
