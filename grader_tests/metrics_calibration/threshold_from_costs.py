import sympy as sp

from mlcourse.exercises import Derivation, Steps, direct_value
from solutions import metrics_calibration as solutions

costs = Derivation(
    solutions.threshold_from_costs, symbols={"p": (0.02, 0.98), "c_fp": (0.5, 9), "c_fn": (0.5, 9)}
)
costs.step(
    "if_flagged",
    1.5,
    "The expected cost of flagging.",
    working=r"""
    Flagging is an error only if the case is negative, which has probability $1 - p$. That error is
    a false positive, so the expected cost is $(1 - p)\,c_{fp}$.
    """,
)
costs.step(
    "if_passed",
    1.5,
    "The expected cost of passing.",
    working=r"""
    Passing is an error only if the case is positive, which has probability $p$. That error is a
    false negative, so the expected cost is $p\,c_{fn}$.
    """,
)
costs.step(
    "threshold",
    3,
    "The threshold.",
    working=r"""
    Flagging is cheaper when $(1 - p)\,c_{fp} < p\,c_{fn}$. Add $p\,c_{fp}$ to both sides, and
    divide by the sum of the costs:

    $$p > \frac{c_{fp}}{c_{fp} + c_{fn}}.$$

    Equal costs give 0.5. A more expensive false negative lowers the threshold.
    """,
)
costs.follows(
    "threshold",
    lambda if_flagged, if_passed, threshold, p: sp.Eq(
        (if_flagged - if_passed).subs(p, threshold), 0
    ),
)


@costs.mistake
def costs_swapped(p: sp.Expr, c_fp: sp.Expr, c_fn: sp.Expr) -> Steps:
    """Which of the two errors can you make by flagging a case?"""
    return (1 - p) * c_fn, p * c_fp, c_fn / (c_fp + c_fn)


@costs.mistake
def odds_as_threshold(p: sp.Expr, c_fp: sp.Expr, c_fn: sp.Expr) -> Steps:
    """Your threshold can exceed 1. It is a bound on the odds, and not yet on $p$."""
    return (1 - p) * c_fp, p * c_fn, c_fp / c_fn


@costs.mistake
def threshold_mirrored(p: sp.Expr, c_fp: sp.Expr, c_fn: sp.Expr) -> Steps:
    """Your threshold rises when a false negative becomes more expensive. Should you then flag more
    cases, or fewer?
    """
    return (1 - p) * c_fp, p * c_fn, c_fn / (c_fp + c_fn)


@costs.mistake
def probabilities_swapped(p: sp.Expr, c_fp: sp.Expr, c_fn: sp.Expr) -> Steps:
    """Flagging has a cost only when the case is negative. What is the probability of that?"""
    return p * c_fp, (1 - p) * c_fn, c_fn / (c_fp + c_fn)


@costs.mistake
def flagging_always_costs(p: sp.Expr, c_fp: sp.Expr, c_fn: sp.Expr) -> Steps:
    """A right decision costs nothing. Multiply the cost of a false positive by the probability that
    the case is negative.
    """
    return c_fp, p * c_fn, c_fp / c_fn


@costs.also_right
def by_cost_ratio(p: sp.Expr, c_fp: sp.Expr, c_fn: sp.Expr) -> Steps:
    return c_fp - p * c_fp, c_fn * p, 1 / (1 + c_fn / c_fp)


@direct_value("07.equal_cost_threshold")
def equal_costs() -> float:
    return float(solutions.threshold_from_costs(sp.Symbol("p"), sp.S.One, sp.S.One)[2])
