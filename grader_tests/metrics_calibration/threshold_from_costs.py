import sympy as sp

from mlcourse.exercises import Derivation, Steps, direct_value
from solutions import metrics_calibration as solutions

costs = Derivation(
    solutions.threshold_from_costs, symbols={"p": (0.02, 0.98), "c_fp": (0.5, 9), "c_fn": (0.5, 9)}
)
costs.step("if_flagged", 1.5, "The expected cost of flagging.")
costs.step("if_passed", 1.5, "The expected cost of passing.")
costs.step("threshold", 3, "The threshold.")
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
    """Your threshold rises as a miss gets dearer. Should you then flag more cases, or fewer?"""
    return (1 - p) * c_fp, p * c_fn, c_fn / (c_fp + c_fn)


@costs.also_right
def by_cost_ratio(p: sp.Expr, c_fp: sp.Expr, c_fn: sp.Expr) -> Steps:
    return c_fp - p * c_fp, c_fn * p, 1 / (1 + c_fn / c_fp)


@direct_value("07.equal_cost_threshold")
def equal_costs() -> float:
    return float(solutions.threshold_from_costs(sp.Symbol("p"), sp.S.One, sp.S.One)[2])
