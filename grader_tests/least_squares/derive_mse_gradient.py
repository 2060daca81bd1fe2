import sympy as sp

from mlcourse.exercises import Derivation, Steps, matrix
from solutions import least_squares as solutions

# N is a symbol whose only value is the number of rows, so either may be written.
gradient_steps = Derivation(
    solutions.derive_mse_gradient,
    symbols={"X": matrix(3, 2), "y": matrix(3), "w": matrix(2), "N": range(3, 4)},
)
gradient_steps.step("of_square", 2, r"The gradient of $\|X\mathbf{w}\|^2$.")
gradient_steps.step("of_cross", 2, r"The gradient of $\mathbf{y}^\top X\mathbf{w}$.")
gradient_steps.step("gradient", 3, "The gradient of the loss.")
gradient_steps.follows("gradient", lambda of_square, of_cross, N: (of_square - 2 * of_cross) / N)


@gradient_steps.mistake
def square_counted_once(X: sp.Matrix, y: sp.Matrix, w: sp.Matrix, N: sp.Expr) -> Steps:
    """The weights appear twice in the square. Try your first step with $1 \\times 1$ matrices."""
    return X.T @ X @ w, X.T @ y, (X.T @ X @ w - 2 * X.T @ y) / N


@gradient_steps.mistake
def mean_forgotten(X: sp.Matrix, y: sp.Matrix, w: sp.Matrix, N: sp.Expr) -> Steps:
    """Your last step is the gradient of a sum. The loss is a mean."""
    return 2 * X.T @ X @ w, X.T @ y, 2 * X.T @ (X @ w - y)


@gradient_steps.also_right
def through_the_residual(X: sp.Matrix, y: sp.Matrix, w: sp.Matrix, N: sp.Expr) -> Steps:
    return X.T * (2 * X * w), (y.T * X).T, -2 * X.T * (y - X * w) / X.rows
