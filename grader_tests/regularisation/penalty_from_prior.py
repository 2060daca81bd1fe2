import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import regularisation as solutions

prior = Derivation(
    solutions.penalty_from_prior,
    symbols={"sigma": (1.2, 3), "tau": (0.2, 0.9), "b": (0.3, 3), "N": range(5, 200)},
)
prior.step("multiplier", 2, "The factor that gives the mean squared error.")
prior.step("ridge_lam", 2, "The penalty from a Gaussian prior.")
prior.step("lasso_lam", 2, "The penalty from a Laplace prior.")
prior.follows("ridge_lam", lambda multiplier, tau: multiplier / (2 * tau**2))
prior.follows("lasso_lam", lambda multiplier, b: multiplier / b)


@prior.mistake
def sum_of_squares(sigma: sp.Expr, tau: sp.Expr, b: sp.Expr, N: sp.Expr) -> Steps:
    """These penalties go with the sum of squared errors. Our loss is their mean."""
    return 2 * sigma**2, sigma**2 / tau**2, 2 * sigma**2 / b


@prior.mistake
def laplace_halved(sigma: sp.Expr, tau: sp.Expr, b: sp.Expr, N: sp.Expr) -> Steps:
    """Compare the exponents of the two priors. Do both have a 2 to cancel?"""
    return 2 * sigma**2 / N, sigma**2 / (N * tau**2), sigma**2 / (N * b)


@prior.also_right
def as_ratios(sigma: sp.Expr, tau: sp.Expr, b: sp.Expr, N: sp.Expr) -> Steps:
    return (1 / N) / (1 / (2 * sigma**2)), (sigma / tau) ** 2 / N, 2 * (sigma / b) * (sigma / N)
