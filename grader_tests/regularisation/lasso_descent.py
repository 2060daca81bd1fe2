import math
from typing import Any

import numpy as np

from grader_tests._agreement import agrees
from grader_tests._inputs import whole_numbers
from grader_tests.regularisation._answer_parts import shrunk, swept
from grader_tests.regularisation._inputs import (
    DESIGNS,
    ladder,
    problem,
    some_penalty,
    with_spectrum,
)
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import regularisation as solutions

lasso = Exercise(
    solutions.lasso_descent, rtol=1e-7, atol=1e-7, banned=["sklearn", "statsmodels", "seaborn"]
)
lasso.example(
    "an orthonormal design, where one sweep is enough",
    "lasso_descent(np.array([[1, 1], [1, -1]]), np.array([3.2, 2.8]), 1.0, 1)",
)
lasso.example(
    "two sweeps over correlated columns",
    """
    X, y = np.array([[1.0, 2.0], [2.0, 1.0], [-1.0, 0.5]]), np.array([4.0, 1.0, 2.0])
    lasso_descent(X, y, 0.4, 2)
    """,
)


@lasso.case(points=4.1)
def first_sweeps(rng: Rng) -> Calls:
    """The first few sweeps on tall, square and wide designs, and no sweep at all."""
    for (n, d), n_sweeps in zip(DESIGNS, [2, 1, 3, 2, 1, 2, 4], strict=True):
        X, y = problem(rng, n, d)
        yield X, y, some_penalty(rng, X, y), n_sweeps
    yield *problem(rng, 3, 2), 0.1, 0


@lasso.case(points=2.9)
def many_sweeps(rng: Rng) -> Calls:
    """Many sweeps, with penalties from 0 to one that makes every weight 0."""
    X, y = problem(rng, 12, 5)
    for share in (0, 0.01, 0.3, 0.9, 1.1):
        yield X, y, float(share * 2 * np.abs(X.T @ y).max() / len(X)), 25
    # Columns this alike are still converging at the last sweep.
    X = rng.uniform(1, 2, (4, 1)) + with_spectrum(rng, 4, np.array([0.3, 0.3]))
    y = X @ rng.uniform([1, -4], [2, -3])
    # With small targets, moves that each look negligible add up to more than the tolerance.
    for size in (1, 1e-3, 1e-5, 2e-6):
        yield X, size * y, size * 1e-4, 200
    # The first weight stays 0 for a few sweeps, until the other two have drawn apart.
    X = np.array([[0, 1, 1], [1, 0, 0.3], [1, 0, 0]])
    yield X, np.array([0, 1, -1]) * rng.uniform(0.99, 1.01), 0.075, 20


@lasso.corner(points=1.5)
def awkward_columns(rng: Rng) -> Calls:
    """Zero, repeated, constant and centred columns, and integer data."""
    X, y = problem(rng, 3, 2)
    lam = some_penalty(rng, X, y)
    yield np.column_stack([np.zeros(3), X]), y, lam, 2
    yield np.column_stack([X, np.zeros(3)]), y, 0.0, 2
    yield np.column_stack([X[:, [0, 0]], np.ones(3)]), y, lam, 3
    yield np.triu(rng.uniform(1, 2, (3, 3))), y, lam / 10, 2
    yield np.array([[1, 2], [0, -1], [-1, -1]]), np.array([4, 1, -2]) + rng.random(3), 0.1, 2
    for lam in (rng.uniform(0.1, 0.5), 1):
        X = whole_numbers(rng, 5, 2)
        yield X, X @ whole_numbers(rng, 2) + whole_numbers(rng, 5), lam, 2


@lasso.corner(points=1.5)
def lasso_scales(rng: Rng) -> Calls:
    """Designs from tiny to huge."""
    for scale in ladder(rng, 1e-6, 1e3, 6):
        X, y = problem(rng, 4, 2)
        yield scale * X, y, some_penalty(rng, scale * X, y), 3
    X = 1e-6 * rng.uniform(1, 2, (3, 2)) * [0.1, 1]
    yield X, rng.uniform(1, 2, 3), 1e-9, 2
    yield np.full((2, 1), 1e3), rng.uniform(4e-4, 8e-4, 2), 0.01, 1


@lasso.mistake
def threshold_doubled(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """Your threshold is too high. Which cutoff did you derive for this objective?"""
    return swept(X, y, np.zeros(X.shape[1]), lam, np.mean(X**2, axis=0), n_sweeps)


@lasso.mistake
def sums_thresholded(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """Your penalty is too weak. It is right for a sum of squared errors, but our loss is a mean."""
    return swept(X, y, np.zeros(X.shape[1]), lam / 2 / len(X), np.mean(X**2, axis=0), n_sweeps)


@lasso.mistake
def unit_columns_assumed(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """You do not divide by $c_j$. Your update is right only for columns whose mean square is 1."""
    return swept(X, y, np.zeros(X.shape[1]), lam / 2, np.ones(X.shape[1]), n_sweeps)


@lasso.mistake
def all_at_once(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """Each of your updates uses the weights of the previous sweep.
    It must use the latest weights.
    """
    w, squares = np.zeros(X.shape[1]), np.mean(X**2, axis=0)
    for _ in range(n_sweeps):
        rho = X.T @ (y - X @ w) / len(X) + squares * w
        w = shrunk(rho, lam / 2) / np.where(squares > 0, squares, 1)
    return w


@lasso.mistake
def own_share_kept(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """Your residual also subtracts the contribution of feature $j$. It must subtract only the other
    features.
    """
    w = np.zeros(X.shape[1])
    for _ in range(n_sweeps):
        for j in np.flatnonzero(X.any(axis=0)):
            w[j] = shrunk(X[:, j] @ (y - X @ w) / len(X), lam / 2) / np.mean(X[:, j] ** 2)
    return w


@lasso.mistake
def zero_column_divided(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """A column of zeros makes you divide 0 by 0. What does the docstring say about its weight?"""
    w = np.zeros(X.shape[1])
    for _ in range(n_sweeps):
        for j, x in enumerate(X.T):
            w[j] = shrunk(np.mean(x * (y - X @ w + x * w[j])), lam / 2) / np.mean(x**2)
    return w


@lasso.mistake(tol=[1e-4, 1e-6, 1e-7])
def stopped_early(X: Array, y: Array, lam: float, n_sweeps: int, tol: float = 1e-6) -> Array:
    """You stop when the weights change very little. Many small changes can be large in total, so
    make every sweep.
    """
    w = np.zeros(X.shape[1])
    for _ in range(n_sweeps):
        old, w = w, swept(X, y, w, lam / 2, np.mean(X**2, axis=0))
        if np.abs(w - old).max() < tol:
            break
    return w


@lasso.mistake
def centred_column_skipped(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """You skip a column whose sum is 0. That is not the same as a column of zeros."""
    kept = X * (X.sum(axis=0) != 0)
    return swept(kept, y, np.zeros(X.shape[1]), lam / 2, np.mean(X**2, axis=0), n_sweeps)


@lasso.mistake
def small_column_skipped(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """You treat a column of tiny numbers as a column of zeros. Test for exactly zero."""
    kept = X * (np.sum(X**2, axis=0) > 1e-12)
    return swept(kept, y, np.zeros(X.shape[1]), lam / 2, np.mean(X**2, axis=0), n_sweeps)


@lasso.mistake
def zeros_never_revisited(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """When a weight is 0, you never update it again. It can become non-zero after the other weights
    change.
    """
    w, kept = np.zeros(X.shape[1]), X
    for _ in range(n_sweeps):
        w = swept(kept, y, w, lam / 2, np.mean(X**2, axis=0))
        kept = X * (w != 0)
    return w


@lasso.mistake(share=[0.5, 1.0])
def divided_before_threshold(
    X: Array, y: Array, lam: float, n_sweeps: int, share: float = 0.5
) -> Any:
    r"""You divide by $c_j$ first and then apply the threshold. The threshold applies to $\rho_j$,
    before the division.
    """
    w = np.zeros(X.shape[1])
    for _ in range(n_sweeps):
        for j in np.flatnonzero(X.any(axis=0)):
            w[j] = 0
            w[j] = shrunk(X[:, j] @ (y - X @ w) / (X[:, j] @ X[:, j]), share * lam)
    return w


@lasso.mistake
def hard_threshold(X: Array, y: Array, lam: float, n_sweeps: int) -> Any:
    """You set small weights to 0 but do not shrink the others. That is hard thresholding, and the
    lasso uses soft thresholding.
    """
    w = np.zeros(X.shape[1])
    for _ in range(n_sweeps):
        for j in np.flatnonzero(X.any(axis=0)):
            w[j] = 0
            rho = X[:, j] @ (y - X @ w) / len(X)
            w[j] = rho / np.mean(X[:, j] ** 2) if abs(rho) > lam / 2 else 0
    return w


@lasso.mistake
def other_features_ignored(X: Array, y: Array, lam: float, n_sweeps: int) -> Any:
    """You fit each column to `y` itself, which is right only for orthogonal columns. Fit it to the
    residual of the other features.
    """
    squares = np.mean(X**2, axis=0)
    w = shrunk(X.T @ y / len(X), lam / 2) / np.where(squares > 0, squares, 1)
    return w if n_sweeps else np.zeros(len(w))


@lasso.mistake
def data_centred(X: Array, y: Array, lam: float, n_sweeps: int) -> Any:
    """You centre the data, which fits an intercept. This model has no intercept, so use `X` and `y`
    as given.
    """
    A = X - X.mean(axis=0)
    return swept(A, y - y.mean(), np.zeros(X.shape[1]), lam / 2, np.mean(A**2, axis=0), n_sweeps)


@lasso.mistake
def least_squares_start(X: Array, y: Array, lam: float, n_sweeps: int) -> Any:
    """You start from the least-squares weights. The docstring starts from `w = 0`."""
    return swept(X, y, np.linalg.lstsq(X, y)[0], lam / 2, np.mean(X**2, axis=0), n_sweeps)


@lasso.probe
def one_column_without_penalty(rng: Rng) -> Script:
    r"""With one column and `lam = 0`, one sweep does not give the least-squares weight. Each update
    must go directly to the best value $\rho_j/c_j$, for the data as given.
    """
    X, y = rng.uniform(2, 4, (5, 1)), rng.uniform(2, 4, 5)
    w = yield construct(X, y, 0.0, 1)
    return np.allclose(w, np.linalg.lstsq(X, y)[0])


@lasso.probe
def second_sweep_keeps_the_minimum(rng: Rng) -> Script:
    """With one column, your second sweep changes the weight that your first sweep found. Each
    update replaces a weight by its best value. That value depends only on the other weights, and
    not on the old value of this weight.
    """
    X, y = rng.uniform(2, 4, (5, 1)), rng.uniform(2, 4, 5)
    once = yield construct(X, y, 0.0, 1)
    twice = yield construct(X, y, 0.0, 2)
    return np.allclose(once, twice)


@lasso.probe
def negative_weights(rng: Rng) -> Script:
    """Your weight does not simply change sign when `y` changes sign. Soft-thresholding treats
    positive and negative values in the same way: it moves both towards zero.
    """
    X, y = rng.uniform(2, 4, (5, 1)), rng.uniform(2, 4, 5)
    positive = yield construct(X, y, 3.0, 1)
    negative = yield construct(X, -y, 3.0, 1)
    return np.allclose(positive, -negative)


@lasso.probe
def latest_weights(rng: Rng) -> Script:
    """With `lam = 0`, your first sweep is right for one column but not for several. Update the
    weights in order, and fit each to the residual from the latest values of the others.
    """
    X, y = problem(rng, 6, 3)
    w = yield construct(X, y, 0.0, 1)
    return np.allclose(w, solutions.lasso_descent(X, y, 0.0, 1))


@lasso.probe
def threshold(rng: Rng) -> Script:
    r"""With one column, your weight is right for `lam = 0` but not for `lam > 0`. Each update must
    go to the exact minimum of the penalised objective. That is $\rho_j$, soft-thresholded at the
    cutoff of our objective, and then divided by $c_j$.
    """
    X, y = rng.uniform(2, 4, (5, 1)), rng.uniform(2, 4, 5)
    for sign, lam in [(1, 3.0), (-1, 3.0), (1, 90.0)]:
        w = yield construct(X, sign * y, lam, 1)
        if not np.allclose(w, solutions.lasso_descent(X, sign * y, lam, 1)):
            return False
    return True


@lasso.probe
def threshold_in_each_update(rng: Rng) -> Script:
    """Your sweep is right for `lam = 0`, and for one column, but not for several columns with a
    penalty. Apply the threshold inside each update, so that the next update uses the shrunk weight.
    """
    X, y = rng.uniform(1, 3, (6, 3)), rng.uniform(2, 4, 6)
    w = yield construct(X, y, 0.3, 1)
    return np.allclose(w, solutions.lasso_descent(X, y, 0.3, 1))


@lasso.probe
def later_sweeps(rng: Rng) -> Script:
    """Your first sweep is right, but your result after several sweeps is not. Each sweep continues
    from the latest weights, and updates every weight in order, including those that are 0.
    """
    X, y = rng.uniform(1, 3, (6, 3)), rng.uniform(2, 4, 6)
    return (yield from agrees(solutions.lasso_descent, X, y, 0.3, 4))


@lasso.also_right
def running_residual(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    w, residual, norms = np.zeros(X.shape[1]), y.astype(float), np.sum(X**2, axis=0)
    for _ in range(n_sweeps):
        for j in np.flatnonzero(norms):
            new = shrunk(w[j] + X[:, j] @ residual / norms[j], len(X) * lam / (2 * norms[j]))
            residual -= (new - w[j]) * X[:, j]
            w[j] = new
    return w


@lasso.also_right
def lasso_by_loop(X: Array, y: Array, lam: float, n_sweeps: int) -> Any:
    n, d = X.shape
    w = [0.0] * d
    for _ in range(n_sweeps):
        for j in range(d):
            rho = square = 0.0
            for i in range(n):
                rho += X[i, j] * (y[i] - sum(X[i, k] * w[k] for k in range(d) if k != j)) / n
                square += X[i, j] ** 2 / n
            w[j] = (rho - math.copysign(lam / 2, rho)) / square if abs(rho) > lam / 2 else 0.0
    return w
