import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import metrics_calibration as solutions

base_rate = Derivation(
    solutions.precision_from_prevalence,
    symbols={"q": (0.01, 0.99), "r": (0.05, 0.99), "f": (0.01, 0.95)},
)
base_rate.step("true_alarms", 1.5, "The fraction of cases that are true alarms.")
base_rate.step("false_alarms", 1.5, "The fraction of cases that are false alarms.")
base_rate.step("precision", 3, "The precision.")
base_rate.follows(
    "precision", lambda true_alarms, false_alarms: true_alarms / (true_alarms + false_alarms)
)


@base_rate.mistake
def fpr_of_everyone(q: sp.Expr, r: sp.Expr, f: sp.Expr) -> Steps:
    """You apply the false-positive rate to every case. Which cases can raise a false alarm?"""
    return r * q, f, r * q / (r * q + f)


@base_rate.mistake
def base_rate_ignored(q: sp.Expr, r: sp.Expr, f: sp.Expr) -> Steps:
    """Each rate is a fraction of one class, and the two classes differ in size."""
    return r, f, r / (r + f)


@base_rate.also_right
def through_odds(q: sp.Expr, r: sp.Expr, f: sp.Expr) -> Steps:
    odds = q / (1 - q) * r / f
    return q * r, f - f * q, odds / (1 + odds)
