import sympy as sp

from mlcourse.exercises import Derivation, Steps, matrix
from solutions import least_squares as solutions

# N is a symbol whose only value is the number of rows, so either may be written.
gradient_steps = Derivation(
    solutions.derive_mse_gradient,
    symbols={"X": matrix(3, 2), "y": matrix(3), "w": matrix(2), "N": range(3, 4)},
)
gradient_steps.step(
    "of_square",
    2,
    r"The gradient of $\|X\mathbf{w}\|^2$.",
    working=r"""
    Write the term as a sum over rows: $\sum_i (X\mathbf{w})_i^2$. The derivative of
    $(X\mathbf{w})_i$ with respect to $w_k$ is $X_{ik}$. By the chain rule, the derivative of the
    sum is

    $$\sum_i 2\,(X\mathbf{w})_i\,X_{ik}.$$

    This is entry $k$ of $2X^\top X\mathbf{w}$.
    """,
)
gradient_steps.step(
    "of_cross",
    2,
    r"The gradient of $\mathbf{y}^\top X\mathbf{w}$.",
    working=r"""
    The term is $\sum_i y_i (X\mathbf{w})_i$, which is linear in $\mathbf{w}$. Its derivative with
    respect to $w_k$ is $\sum_i y_i X_{ik}$. This is entry $k$ of $X^\top\mathbf{y}$.
    """,
)
gradient_steps.step(
    "gradient",
    3,
    "The gradient of the loss.",
    working=r"""
    The third term, $\lVert\mathbf{y}\rVert^2$, does not depend on $\mathbf{w}$. Combine the other
    two with their factors from the loss:

    $$\nabla L = \frac1N\left(2X^\top X\mathbf{w} - 2X^\top\mathbf{y}\right).$$

    This equals $\frac2N X^\top(X\mathbf{w} - \mathbf{y})$.
    """,
)
gradient_steps.follows("gradient", lambda of_square, of_cross, N: (of_square - 2 * of_cross) / N)


@gradient_steps.mistake
def square_counted_once(X: sp.Matrix, y: sp.Matrix, w: sp.Matrix, N: sp.Expr) -> Steps:
    """The weights appear twice in the square. Try your first step with $1 \\times 1$ matrices."""
    return X.T @ X @ w, X.T @ y, (X.T @ X @ w - 2 * X.T @ y) / N


@gradient_steps.mistake
def mean_forgotten(X: sp.Matrix, y: sp.Matrix, w: sp.Matrix, N: sp.Expr) -> Steps:
    """Your last step is the gradient of a sum. The loss is a mean."""
    return 2 * X.T @ X @ w, X.T @ y, 2 * X.T @ (X @ w - y)


@gradient_steps.mistake(factor=[2, -2])
def cross_factor_included(
    X: sp.Matrix, y: sp.Matrix, w: sp.Matrix, N: sp.Expr, factor: int = 2
) -> Steps:
    """Your second step includes the constant factor from the loss. This step asks for the gradient
    of the inner product alone."""
    return 2 * X.T @ X @ w, factor * X.T @ y, 2 * X.T @ (X @ w - y) / N


@gradient_steps.mistake
def cross_counted_once(X: sp.Matrix, y: sp.Matrix, w: sp.Matrix, N: sp.Expr) -> Steps:
    """In the expanded loss, the inner product has a factor of $-2$. That factor stays in the
    gradient."""
    return 2 * X.T @ X @ w, X.T @ y, (2 * X.T @ X @ w - X.T @ y) / N


@gradient_steps.also_right
def through_the_residual(X: sp.Matrix, y: sp.Matrix, w: sp.Matrix, N: sp.Expr) -> Steps:
    return X.T * (2 * X * w), (y.T * X).T, -2 * X.T * (y - X * w) / X.rows
