import sympy as sp

from mlcourse.exercises import Derivation, Steps, matrix
from solutions import least_squares as solutions

hessian_steps = Derivation(
    solutions.derive_mse_hessian, symbols={"X": matrix(3, 2), "v": matrix(2), "N": range(3, 4)}
)
hessian_steps.step("change", 2, "How the gradient changes with a move.")
hessian_steps.step("hessian", 2, "The Hessian.")
hessian_steps.step("curvature", 2, "The curvature along a direction.")
hessian_steps.follows("hessian", lambda change, v: change.jacobian(v))
hessian_steps.follows("curvature", lambda change, v: v.dot(change))
hessian_steps.follows("curvature", lambda hessian, v: v.dot(hessian * v))


@hessian_steps.mistake
def hessian_halved(X: sp.Matrix, v: sp.Matrix, N: sp.Expr) -> Steps:
    """Every step is half of what it should be. The gradient's constant factor carries over."""
    return X.T @ X @ v / N, X.T @ X / N, v.T @ X.T @ X @ v / N


@hessian_steps.mistake
def taylor_coefficient(X: sp.Matrix, v: sp.Matrix, N: sp.Expr) -> Steps:
    """Your last step is the coefficient of $t^2$. What is the second derivative of $t^2$?"""
    return 2 * X.T @ X @ v / N, 2 * X.T @ X / N, v.T @ X.T @ X @ v / N


@hessian_steps.also_right
def as_a_squared_norm(X: sp.Matrix, v: sp.Matrix, N: sp.Expr) -> Steps:
    H = sum((X[i, :].T * X[i, :] for i in range(3)), sp.zeros(2, 2)) * 2 / 3
    return H * v, H, 2 * (X * v).norm() ** 2 / N
