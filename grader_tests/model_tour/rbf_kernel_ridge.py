import math
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from grader_tests._agreement import agrees
from grader_tests._inputs import SCALES
from grader_tests.model_tour._answer_parts import rbf
from grader_tests.model_tour._inputs import problem, whole_problem
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import model_tour as solutions

ridge = Exercise(
    solutions.rbf_kernel_ridge,
    rtol=1e-6,
    atol=1e-6,
    banned=["sklearn", "statsmodels", "seaborn", "scipy.interpolate"],
)
ridge.example(
    "three rows",
    """
    X, y = np.array([[0.0, 0.0], [1.0, 0.5], [2.0, -1.0]]), np.array([1.0, 3.0, -2.0])
    rbf_kernel_ridge(X, y, np.array([[0.5, 0.0], [2.0, 0.0]]), 0.7, 0.1)
    """,
)
ridge.example("far from the data", "rbf_kernel_ridge(X, y, np.array([[0, 0], [50, 50]]), 0.7, 0.1)")


@ridge.case(points=4.9)
def ridge_shapes(rng: Rng) -> Calls:
    """One row or many, one feature or many, as floats or integers."""
    for n, d, q in [(3, 1, 2), (3, 3, 3), (1, 2, 1), (4, 9, 2), (60, 2, 15)]:
        yield *problem(rng, n, d, q), rng.uniform(0.2, 0.8), rng.uniform(0.02, 0.3)
    yield *whole_problem(rng, 5, 2, 3), rng.uniform(0.05, 0.2), rng.uniform(0.02, 0.3)
    whole, fractional = np.array([[0], [1], [3]]), rng.uniform(0.2, 0.8, (3, 1))
    for X, X_query in [(whole, fractional), (fractional, whole)]:
        yield X, rng.uniform(-9, 9, 3), X_query, rng.uniform(0.2, 0.8), 0.05


@ridge.corner(points=1.1)
def penalties(rng: Rng) -> Calls:
    """Penalties from 1e-5 to 100, with a repeated row."""
    for penalty in np.geomspace(1e-5, 100, 8):
        X, y, X_query = problem(rng, 6, 1, 3)
        X[0] = X[-1]
        yield X, y, X_query, rng.uniform(0.3, 0.9), float(penalty)
    # Close rows that disagree: the fit overshoots the targets, and feels the smallest penalty.
    X = np.array([[0], [0.01], [3]])
    yield X, rng.uniform(5, 9, 3) * [1, -1, 1], np.array([[0.5], [-0.5]]), 1.1, 1e-5


@ridge.corner(points=1)
def widths_and_scales(rng: Rng) -> Calls:
    """Kernels from very wide to very narrow, and features from tiny to huge."""
    for gamma in np.geomspace(1e-3, 200, 7):
        X, y, X_query = problem(rng, 4, 1, 2)
        yield X, y, np.r_[X_query, X[:1] + 0.03], float(gamma), rng.uniform(0.01, 0.1)
    for scale in SCALES:
        X, y, X_query = problem(rng, 4, 2, 2)
        yield scale * X, y, scale * X_query, rng.uniform(0.3, 0.9) / scale**2, 0.05
    X, y, X_query = problem(rng, 3, 1, 2)
    yield X + 90, y, X_query + 90, rng.uniform(0.5, 0.9), 0.05


def smooth(X: Array, y: Array, X_query: Array, gamma: float, diagonal: float) -> Array:
    return rbf(X_query, X, gamma) @ np.linalg.solve(rbf(X, X, gamma) + diagonal * np.eye(len(X)), y)


@ridge.mistake
def penalty_without_n(X: Array, y: Array, X_query: Array, gamma: float, penalty: float) -> Array:
    """Your penalty is too weak when there is more than one row. Check what is added to the
    diagonal.
    """
    return smooth(X, y, X_query, gamma, penalty)


@ridge.mistake
def distance_unsquared(X: Array, y: Array, X_query: Array, gamma: float, penalty: float) -> Array:
    """Your exponent contains the distance, not its square. Compare it with the kernel in the
    docstring.
    """
    A = np.exp(-gamma * cdist(X, X)) + penalty * len(X) * np.eye(len(X))
    return np.exp(-gamma * cdist(X_query, X)) @ np.linalg.solve(A, y)


@ridge.mistake
def targets_centred(X: Array, y: Array, X_query: Array, gamma: float, penalty: float) -> Array:
    """Far from the data you predict the mean of `y`. This model has no intercept."""
    return y.mean() + smooth(X, y - y.mean(), X_query, gamma, penalty * len(X))


@ridge.mistake
def penalty_everywhere(X: Array, y: Array, X_query: Array, gamma: float, penalty: float) -> Array:
    """Adding a number to a matrix adds it to every entry, not only to the diagonal."""
    return rbf(X_query, X, gamma) @ np.linalg.solve(rbf(X, X, gamma) + penalty * len(X), y)


@ridge.mistake
def kernel_in_factors(X: Array, y: Array, X_query: Array, gamma: float, penalty: float) -> Array:
    """Far from the origin, one factor of your kernel overflows. Use a single exponential."""
    rows = np.r_[X, X_query]
    decay = np.exp(-gamma * np.sum(rows**2, axis=1))
    K = np.exp(2 * gamma * rows @ X.T) * np.outer(decay, decay[: len(X)])
    return K[len(X) :] @ np.linalg.solve(K[: len(X)] + penalty * len(X) * np.eye(len(X)), y)


@ridge.mistake
def weighted_average(X: Array, y: Array, X_query: Array, gamma: float, penalty: float) -> Any:
    r"""You take a weighted average of the targets. Kernel ridge solves a linear system for the
    coefficients $\alpha$.
    """
    weights = rbf(X_query, X, gamma)
    return weights @ y / weights.sum(axis=1)


@ridge.mistake
def targets_as_coefficients(
    X: Array, y: Array, X_query: Array, gamma: float, penalty: float
) -> Any:
    r"""You use the targets as the coefficients. The coefficients $\alpha$ solve a linear system."""
    return rbf(X_query, X, gamma) @ y


@ridge.mistake(rows_power=[1, 0])
def kernel_as_features(
    X: Array, y: Array, X_query: Array, gamma: float, penalty: float, rows_power: float = 1
) -> Any:
    r"""You fit ordinary ridge regression with the columns of $K$ as features. $K$ already holds the
    inner products, so do not form $K^\top K$.
    """
    K = rbf(X, X, gamma)
    alpha = np.linalg.solve(K.T @ K + penalty * len(X) ** rows_power * np.eye(len(X)), K.T @ y)
    return rbf(X_query, X, gamma) @ alpha


@ridge.mistake(form=["deviation", "variance", "divisor"])
def gamma_as_width(
    X: Array, y: Array, X_query: Array, gamma: float, penalty: float, form: str = "deviation"
) -> Any:
    """You use `gamma` as a width, and divide by it.
    Here `gamma` multiplies the squared distance.
    """
    width = {"deviation": 2 * gamma**2, "variance": 2 * gamma, "divisor": gamma}[form]
    return smooth(X, y, X_query, 1 / width, penalty * len(X))


@ridge.probe
def no_intercept(rng: Rng) -> Script:
    """Far from all the training rows, your prediction is not 0. The model is a sum of kernel values
    times coefficients, with no intercept and no normalisation.
    """
    X, y, X_query = problem(rng, 5, 1, 2)
    predictions = yield construct(X, y + 3, X_query + 12, 0.9, 0.1)
    return not np.any(np.abs(predictions) > 1e-6)


@ridge.probe
def is_not_an_average(rng: Rng) -> Script:
    """With one training row and almost no penalty, your prediction is the same at every distance,
    as for a weighted average of the targets. Kernel ridge solves a linear system for one
    coefficient for each row. It then adds kernel values times coefficients, and does not divide by
    the sum of the kernel values.
    """
    X_query = rng.uniform(0.5, 1, (3, 1)) * [[0], [1], [2]]
    predictions = yield construct(np.zeros((1, 1)), np.array([2.0]), X_query, 0.3, 1e-6)
    return not np.allclose(predictions, 2, rtol=1e-3)


@ridge.probe
def diagonal_term(rng: Rng) -> Script:
    r"""For queries at training rows that are far apart, your predictions are not
    `y / (1 + penalty * N)`. There $K$ is the identity matrix. The coefficients $\alpha$ must solve
    the system with $K$ plus `penalty * N` on its diagonal, and each prediction is a sum of kernel
    values times $\alpha$.
    """
    X, y = 9 * np.arange(4.0)[:, None], rng.uniform(1, 3, 4)
    predictions = yield construct(X, y, X[:3].copy(), 0.9, 0.3)
    return np.allclose(predictions, y[:3] / (1 + 0.3 * 4))


@ridge.probe
def shape_of_the_kernel(rng: Rng) -> Script:
    """With one training row, your prediction does not fall with distance as
    `exp(-gamma * distance**2)`. It must be one coefficient, which is the same for every query,
    times that kernel value. The distance is Euclidean, over all the features.
    """
    X, X_query = rng.normal(size=(1, 2)), rng.normal(size=(3, 2))
    predictions = yield construct(X, np.array([2.0]), np.r_[X, X_query], 0.3, 0.5)
    return np.allclose(predictions[1:], predictions[0] * rbf(X_query, X, 0.3)[:, 0])


@ridge.probe
def coefficients_are_fitted_together(rng: Rng) -> Script:
    """Your predictions are right when the training rows are far apart, but wrong when they are
    close together. Then each coefficient depends on the others. They solve one system with the
    whole kernel matrix of the training rows, from the same kernel as for the queries.
    """
    return (yield from agrees(solutions.rbf_kernel_ridge, *problem(rng, 5, 2, 3), 0.3, 0.1))


@ridge.also_right
def ridge_by_loop(X: Array, y: Array, X_query: Array, gamma: float, penalty: float) -> Any:
    K = [[math.exp(-gamma * math.dist(a, b) ** 2) for b in X] for a in [*X, *X_query]]
    alpha = np.linalg.inv(K[: len(X)] + penalty * len(X) * np.eye(len(X))) @ y
    return [sum(row * alpha) for row in K[len(X) :]]


@ridge.also_right
def by_eigenvectors(X: Array, y: Array, X_query: Array, gamma: float, penalty: float) -> Array:
    rows = np.r_[X, X_query]
    K = np.exp(gamma * (2 * rows @ X.T - np.sum(rows**2, axis=1)[:, None] - np.sum(X**2, axis=1)))
    values, vectors = np.linalg.eigh(K[: len(X)])
    return K[len(X) :] @ vectors @ (y @ vectors / (values + penalty * len(X)))
