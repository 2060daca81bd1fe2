import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import honest_evaluation as solutions

paired_noise = Derivation(
    solutions.paired_noise,
    symbols={"a": (0.6, 0.72), "b": (0.6, 0.72), "both": (0.45, 0.6), "n": range(2, 200)},
)
paired_noise.step("covariance", 2, "The covariance of the two scores on one case.")
paired_noise.step("var_separate", 2, "The variance of the difference on separate cases.")
paired_noise.step("var_paired", 2, "The variance of the difference on shared cases.")
paired_noise.follows(
    "var_paired", lambda covariance, var_separate, n: var_separate - 2 * covariance / n
)


@paired_noise.mistake
def covariance_once(a: sp.Expr, b: sp.Expr, both: sp.Expr, n: sp.Expr) -> Steps:
    """Multiply out the square of a difference. How often does the cross term appear?"""
    separate = (a * (1 - a) + b * (1 - b)) / n
    return both - a * b, separate, separate - (both - a * b) / n


@paired_noise.mistake
def covariance_added(a: sp.Expr, b: sp.Expr, both: sp.Expr, n: sp.Expr) -> Steps:
    """Your last step is the variance of a sum. Two identical models should give 0."""
    separate = (a * (1 - a) + b * (1 - b)) / n
    return both - a * b, separate, separate + 2 * (both - a * b) / n


@paired_noise.also_right
def from_discordant_share(a: sp.Expr, b: sp.Expr, both: sp.Expr, n: sp.Expr) -> Steps:
    covariance = both * (1 - a - b + both) - (a - both) * (b - both)
    return covariance, (a + b - a**2 - b**2) / n, (a + b - 2 * both - (a - b) ** 2) / n
