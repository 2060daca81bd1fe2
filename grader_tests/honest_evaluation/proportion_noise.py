import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import honest_evaluation as solutions

noise = Derivation(solutions.proportion_noise, symbols={"p": (0.05, 0.95), "n": range(2, 200)})
noise.step("var_one", 1.5, "The variance of one case.")
noise.step("var_count", 1.5, "The variance of the number right.")
noise.step("standard_error", 2, "The standard error of the proportion.")
noise.follows("var_count", lambda var_one, n: n * var_one)
noise.follows("standard_error", lambda var_count, n: sp.sqrt(var_count) / n)
noise.follows("standard_error", lambda var_one, n: sp.sqrt(var_one / n))


@noise.mistake
def root_forgotten(p: sp.Expr, n: sp.Expr) -> Steps:
    """Your last step is the variance of the mean. What units does a standard error have?"""
    return p * (1 - p), n * p * (1 - p), p * (1 - p) / n


@noise.mistake
def one_case_repeated(p: sp.Expr, n: sp.Expr) -> Steps:
    """Your sum varies like one case counted $n$ times. These cases are independent."""
    return p * (1 - p), n**2 * p * (1 - p), sp.sqrt(p * (1 - p))


@noise.also_right
def from_deviations(p: sp.Expr, n: sp.Expr) -> Steps:
    return p * (1 - p) ** 2 + (1 - p) * p**2, n * p - n * p**2, ((p - p**2) / n) ** 0.5
