import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import generalisation as solutions

training = Derivation(
    solutions.training_error_steps,
    symbols={"b": (0.1, 2), "sigma": (0.2, 3), "p": range(2, 12), "N": range(13, 60)},
)
training.step(
    "noise_left",
    2,
    "The noise that stays in the residuals.",
    working=r"""
    The residuals contain the noise in the $N - p$ directions that are perpendicular to the columns.
    Each direction adds an expected square of $\sigma^2$, so the sum is $(N - p)\sigma^2$.
    """,
)
training.step(
    "train_mse",
    2,
    "The expected training error.",
    working=r"""
    The residuals are the part of $f$ that the model misses plus the remaining noise. The noise has
    mean zero, so their expected squares add. Divide the noise by $N$ to get a mean:

    $$b^2 + \frac{(N - p)\sigma^2}{N}.$$
    """,
)
training.step(
    "fresh_mse",
    2,
    "The expected error on new noise.",
    working=r"""
    Use bias² + variance + noise. The fit contains the old noise in $p$ directions, with an expected
    sum of squares of $p\sigma^2$. So its mean variance over the $N$ inputs is $p\sigma^2/N$. The
    new noise adds $\sigma^2$:

    $$b^2 + \frac{p\sigma^2}{N} + \sigma^2.$$
    """,
)
training.step(
    "gap",
    1,
    "The gap between them.",
    working=r"""
    Subtract the training error. The terms $b^2$ and $\sigma^2$ cancel:

    $$\frac{p\sigma^2}{N} - \Big(-\frac{p\sigma^2}{N}\Big) = \frac{2p\sigma^2}{N}.$$

    The fitted noise lowers the training error, and raises the new error by the same amount.
    """,
)
training.follows("train_mse", lambda noise_left, b, N: b**2 + noise_left / N)
training.follows("fresh_mse", lambda noise_left, b, sigma, N: b**2 + 2 * sigma**2 - noise_left / N)
training.follows("gap", lambda train_mse, fresh_mse: fresh_mse - train_mse)


@training.mistake
def fitted_noise_harmless(b: sp.Expr, sigma: sp.Expr, p: sp.Expr, N: sp.Expr) -> Steps:
    """The model has fitted some of the old noise. That noise is still in its predictions, and adds
    variance to the error on new targets.
    """
    return (N - p) * sigma**2, b**2 + sigma**2 * (1 - p / N), b**2 + sigma**2, sigma**2 * p / N


@training.mistake
def bias_left_out(b: sp.Expr, sigma: sp.Expr, p: sp.Expr, N: sp.Expr) -> Steps:
    """In your steps, a model has no error when there is no noise. Which term contains $b$?"""
    return (N - p) * sigma**2, sigma**2 * (1 - p / N), sigma**2 * (1 + p / N), 2 * sigma**2 * p / N


@training.mistake
def fitted_noise_counted(b: sp.Expr, sigma: sp.Expr, p: sp.Expr, N: sp.Expr) -> Steps:
    """You count the $p$ directions that the model fits. The residuals contain the other
    directions.
    """
    return p * sigma**2, b**2 + p * sigma**2 / N, b**2 + sigma**2 * (1 + p / N), sigma**2


@training.mistake
def no_noise_fitted(b: sp.Expr, sigma: sp.Expr, p: sp.Expr, N: sp.Expr) -> Steps:
    """You keep all of the noise in the residuals. The noise inside the subspace becomes part of the
    fit.
    """
    return N * sigma**2, b**2 + sigma**2, b**2 + sigma**2 * (1 + p / N), p * sigma**2 / N


@training.mistake
def degrees_of_freedom(b: sp.Expr, sigma: sp.Expr, p: sp.Expr, N: sp.Expr) -> Steps:
    """You divide by $N - p$, as for an unbiased variance. The mean squared error divides by the
    number of rows.
    """
    return (N - p) * sigma**2, b**2 + sigma**2, b**2 + sigma**2 * (1 + p / N), p * sigma**2 / N


@training.also_right
def by_shares(b: sp.Expr, sigma: sp.Expr, p: sp.Expr, N: sp.Expr) -> Steps:
    train, fresh = b**2 + sigma**2 * (1 - p / N), (N * b**2 + (N + p) * sigma**2) / N
    return N * sigma**2 - p * sigma**2, train, fresh, fresh - train
