import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import generalisation as solutions

training = Derivation(
    solutions.training_error_steps,
    symbols={"b": (0.1, 2), "sigma": (0.2, 3), "p": range(2, 12), "N": range(13, 60)},
)
training.step("noise_left", 2, "The noise that stays in the residuals.")
training.step("train_mse", 2, "The expected training error.")
training.step("fresh_mse", 2, "The expected error on new noise.")
training.step("gap", 1, "The gap between them.")
training.follows("train_mse", lambda noise_left, b, N: b**2 + noise_left / N)
training.follows("fresh_mse", lambda noise_left, b, sigma, N: b**2 + 2 * sigma**2 - noise_left / N)
training.follows("gap", lambda train_mse, fresh_mse: fresh_mse - train_mse)


@training.mistake
def fitted_noise_harmless(b: sp.Expr, sigma: sp.Expr, p: sp.Expr, N: sp.Expr) -> Steps:
    """The noise that the fit absorbed is still in its predictions when new targets arrive."""
    return (N - p) * sigma**2, b**2 + sigma**2 * (1 - p / N), b**2 + sigma**2, sigma**2 * p / N


@training.mistake
def bias_left_out(b: sp.Expr, sigma: sp.Expr, p: sp.Expr, N: sp.Expr) -> Steps:
    """By your steps, a model would be perfect without noise. Where does $b$ come in?"""
    return (N - p) * sigma**2, sigma**2 * (1 - p / N), sigma**2 * (1 + p / N), 2 * sigma**2 * p / N


@training.also_right
def by_shares(b: sp.Expr, sigma: sp.Expr, p: sp.Expr, N: sp.Expr) -> Steps:
    train, fresh = b**2 + sigma**2 * (1 - p / N), (N * b**2 + (N + p) * sigma**2) / N
    return N * sigma**2 - p * sigma**2, train, fresh, fresh - train
