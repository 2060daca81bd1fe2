import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import metrics_calibration as solutions

base_rate = Derivation(
    solutions.precision_from_prevalence,
    symbols={"q": (0.01, 0.99), "r": (0.05, 0.99), "f": (0.01, 0.95)},
)
base_rate.step(
    "true_alarms",
    1.5,
    "The fraction of cases that are true alarms.",
    working=r"""
    A fraction $q$ of all cases is positive, and a fraction $r$ of these is flagged. By the product
    rule of probability, the fraction that is both positive and flagged is $rq$.
    """,
)
base_rate.step(
    "false_alarms",
    1.5,
    "The fraction of cases that are false alarms.",
    working=r"""
    A fraction $1 - q$ of all cases is negative, and a fraction $f$ of these is flagged. The product
    is $f(1 - q)$.
    """,
)
base_rate.step(
    "precision",
    3,
    "The precision.",
    working=r"""
    Every alarm is true or false, so the fraction of flagged cases is the sum of the first two
    steps. Precision is the fraction of alarms that are true. This is Bayes' rule:

    $$\frac{rq}{rq + f(1 - q)}.$$
    """,
)
base_rate.follows(
    "precision", lambda true_alarms, false_alarms: true_alarms / (true_alarms + false_alarms)
)


@base_rate.mistake
def fpr_of_everyone(q: sp.Expr, r: sp.Expr, f: sp.Expr) -> Steps:
    """You apply the false-positive rate to every case. Which cases can give a false alarm?"""
    return r * q, f, r * q / (r * q + f)


@base_rate.mistake
def base_rate_ignored(q: sp.Expr, r: sp.Expr, f: sp.Expr) -> Steps:
    """Each rate is a fraction of one class, and the two classes differ in size."""
    return r, f, r / (r + f)


@base_rate.mistake
def fpr_of_positives(q: sp.Expr, r: sp.Expr, f: sp.Expr) -> Steps:
    """You apply the false-positive rate to the positives. A false alarm is a flagged negative."""
    return r * q, f * q, r / (r + f)


@base_rate.mistake
def misses_as_false_alarms(q: sp.Expr, r: sp.Expr, f: sp.Expr) -> Steps:
    """Your second step counts the positives that are missed. A false alarm is a flagged
    negative.
    """
    return r * q, (1 - r) * q, r


@base_rate.mistake
def divided_by_positives(q: sp.Expr, r: sp.Expr, f: sp.Expr) -> Steps:
    """Your last step is the probability that a positive is flagged. Precision is the reverse: the
    probability that a flagged case is positive.
    """
    return r * q, f * (1 - q), r


@base_rate.also_right
def through_odds(q: sp.Expr, r: sp.Expr, f: sp.Expr) -> Steps:
    odds = q / (1 - q) * r / f
    return q * r, f - f * q, odds / (1 + odds)
