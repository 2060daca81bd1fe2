import sympy as sp

from mlcourse.exercises import Derivation, Steps, matrix
from solutions import least_squares as solutions

hessian_steps = Derivation(
    solutions.derive_mse_hessian, symbols={"X": matrix(3, 2), "v": matrix(2), "N": range(3, 4)}
)
hessian_steps.step(
    "change",
    2,
    "How the gradient changes when the weights change.",
    working=r"""
    The gradient is $\frac2N X^\top(X\mathbf{w} - \mathbf{y})$. Write it at
    $\mathbf{w} + \mathbf{v}$, and subtract its value at $\mathbf{w}$. The terms with $\mathbf{w}$
    and $\mathbf{y}$ cancel, which leaves

    $$\frac2N X^\top X\mathbf{v}.$$
    """,
)
hessian_steps.step(
    "hessian",
    2,
    "The Hessian.",
    working=r"""
    The change equals $H\mathbf{v}$ for every $\mathbf{v}$. So $H$ is the matrix that multiplies
    $\mathbf{v}$ in the first step:

    $$H = \frac2N X^\top X.$$
    """,
)
hessian_steps.step(
    "curvature",
    2,
    "The curvature along a direction.",
    working=r"""
    By the chain rule, the first derivative with respect to $t$ is
    $\mathbf{v}^\top\nabla L(\mathbf{w} + t\mathbf{v})$. That gradient equals
    $\nabla L(\mathbf{w}) + tH\mathbf{v}$. So the second derivative is

    $$\mathbf{v}^\top H\mathbf{v} = \frac2N\lVert X\mathbf{v}\rVert^2.$$

    A squared length is never negative.
    """,
)
hessian_steps.follows("hessian", lambda change, v: change.jacobian(v))
hessian_steps.follows("curvature", lambda change, v: v.dot(change))
hessian_steps.follows("curvature", lambda hessian, v: v.dot(hessian * v))


@hessian_steps.mistake
def hessian_halved(X: sp.Matrix, v: sp.Matrix, N: sp.Expr) -> Steps:
    """Every step is half of what it should be. The constant factor of the gradient also appears in
    the Hessian."""
    return X.T @ X @ v / N, X.T @ X / N, v.T @ X.T @ X @ v / N


@hessian_steps.mistake
def taylor_coefficient(X: sp.Matrix, v: sp.Matrix, N: sp.Expr) -> Steps:
    """Your last step is the coefficient of $t^2$. What is the second derivative of $t^2$?"""
    return 2 * X.T @ X @ v / N, 2 * X.T @ X / N, v.T @ X.T @ X @ v / N


@hessian_steps.mistake
def mean_forgotten(X: sp.Matrix, v: sp.Matrix, N: sp.Expr) -> Steps:
    """You differentiate the sum of the squared errors. The loss is their mean."""
    return 2 * X.T @ X @ v, 2 * X.T @ X, 2 * v.T @ X.T @ X @ v


@hessian_steps.mistake
def per_unit_length(X: sp.Matrix, v: sp.Matrix, N: sp.Expr) -> Steps:
    r"""You divide by the squared length of $\mathbf{v}$. The second derivative with respect to $t$
    uses $\mathbf{v}$ as given."""
    H = 2 * X.T @ X / N
    return H @ v, H, v.dot(H @ v) / v.dot(v)


@hessian_steps.also_right
def as_a_squared_norm(X: sp.Matrix, v: sp.Matrix, N: sp.Expr) -> Steps:
    H = sum((X[i, :].T * X[i, :] for i in range(3)), sp.zeros(2, 2)) * 2 / 3
    return H * v, H, 2 * (X * v).norm() ** 2 / N
