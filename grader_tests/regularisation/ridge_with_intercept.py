import math
from typing import Any

import numpy as np

from grader_tests._agreement import agrees
from grader_tests._inputs import whole_numbers
from grader_tests.regularisation._answer_parts import Pair
from grader_tests.regularisation._inputs import DESIGNS, ladder, problem, with_spectrum
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import regularisation as solutions
from solutions.given import regression_data

ridge = Exercise(
    solutions.ridge_with_intercept,
    rtol=1e-6,
    atol=1e-6,
    banned=["sklearn", "statsmodels", "seaborn"],
)
ridge.example(
    "four rows, two features",
    """
    X = np.array([[1.0, 2.0], [2.0, 0.0], [3.0, 1.0], [6.0, 5.0]])
    y = np.array([3.0, 1.0, 4.0, 9.0])
    ridge_with_intercept(X, y, 0.5)
    """,
)
ridge.example("adding 100 to y moves only b", "ridge_with_intercept(X, y + 100, 0.5)")
ridge.example(
    "a repeated column", "ridge_with_intercept(np.array([[1, 1], [4, 4]]), np.array([0, 5]), 1)"
)


@ridge.case(points=6.5)
def ridge_designs(rng: Rng) -> Calls:
    """Tall, square and wide designs that are not centred, down to one row or one column."""
    for n, d in DESIGNS:
        yield *problem(rng, n, d), rng.uniform(0.2, 2)


@ridge.corner(points=1)
def dependent_columns(rng: Rng) -> Calls:
    """Repeated, constant and nearly dependent columns."""
    X, y = problem(rng, 4, 2)
    yield X[:, [0, 0]], y, rng.uniform(0.1, 1)
    yield np.column_stack([X, np.full(4, 3.0)]), y, rng.uniform(0.1, 1)
    yield np.column_stack([np.zeros(4), X]), y, rng.uniform(0.1, 1)
    for lam in (0.0, 1e-4):
        yield with_spectrum(rng, 12, np.array([9, 1, 0.1])) + 1, rng.normal(2, 1, 12), lam


@ridge.corner(points=1.3)
def ridge_scales(rng: Rng) -> Calls:
    """Tiny and huge features, with penalties from zero to very large."""
    for scale in (1e-3, 1, 1e3):
        for lam in [0.0, *ladder(rng, 1e-6, 1e6, 5).tolist()]:
            X = with_spectrum(rng, 5, rng.uniform(1, 4, 2)) + rng.normal(size=2)
            yield scale * X, rng.normal(20, 5, 5), lam * scale**2
    yield 1e-3 * with_spectrum(rng, 5, np.array([3, 0.1])), rng.normal(20, 5, 5), 0.0


@ridge.corner(points=0.7)
def ridge_integers(rng: Rng) -> Calls:
    """Integer features and targets."""
    for lam in (rng.uniform(0.1, 0.9), 2):
        yield whole_numbers(rng, 5, 2), whole_numbers(rng, 5) + 7, lam


@ridge.stated(
    points=0.5,
    values={
        "09.units_coefficient_ratio": lambda m, mm: m[0][0] / mm[0][0],
        "09.units_penalty_ratio": lambda m, mm: m[0][0] ** 2 / mm[0][0] ** 2,
    },
)
def change_of_units() -> Calls:
    """The example from the course reading: a length in metres and then in millimetres."""
    X, y = regression_data()
    for spread in (0.03, 30):
        yield X[:, :3] * [spread, 1, 1], y, 0.0


@ridge.mistake
def intercept_penalised(X: Array, y: Array, lam: float) -> Pair:
    """Your penalty also shrinks the intercept towards zero. The intercept must not be penalised."""
    A = np.column_stack([X, np.ones(len(X))])
    theta = np.linalg.solve(A.T @ A + len(X) * lam * np.eye(A.shape[1]), A.T @ y)
    return theta[:-1], theta[-1]


@ridge.mistake
def rows_forgotten(X: Array, y: Array, lam: float) -> Pair:
    """Your penalty is too weak. It is right for a sum of squared errors, but our loss is a mean."""
    A = X - X.mean(axis=0)
    w = np.linalg.solve(A.T @ A + lam * np.eye(X.shape[1]), A.T @ y)
    return w, np.mean(y - X @ w)


@ridge.mistake
def centred_intercept(X: Array, y: Array, lam: float) -> Pair:
    """Your intercept is right for the centred features, but it will be used with `X` as given."""
    A = X - X.mean(axis=0)
    return np.linalg.solve(A.T @ A + len(X) * lam * np.eye(X.shape[1]), A.T @ y), y.mean()


@ridge.mistake
def only_target_centred(X: Array, y: Array, lam: float) -> Pair:
    """You centre only `y`. To remove the intercept from the problem, the features must be centred
    too.
    """
    w = np.linalg.solve(X.T @ X + len(X) * lam * np.eye(X.shape[1]), X.T @ (y - y.mean()))
    return w, np.mean(y - X @ w)


@ridge.mistake
def added_everywhere(X: Array, y: Array, lam: float) -> Pair:
    """Adding a number to a matrix adds it to every entry.
    Which entries should the penalty change?
    """
    A = X - X.mean(axis=0)
    w = np.linalg.solve(A.T @ A + len(X) * lam, A.T @ y)
    return w, np.mean(y - X @ w)


@ridge.mistake(jitter=[1e-8, 1e-10, 1e-12])
def diagonal_padded(X: Array, y: Array, lam: float, jitter: float = 1e-8) -> Pair:
    """A small number added to the diagonal is an extra penalty. It changes the result when the
    features are tiny.
    """
    A = X - X.mean(axis=0)
    w = np.linalg.solve(A.T @ A + (len(X) * lam + jitter) * np.eye(X.shape[1]), A.T @ y)
    return w, np.mean(y - X @ w)


@ridge.mistake(b=["mean residual", "mean target", "zero"])
def intercept_afterwards(X: Array, y: Array, lam: float, b: str = "mean residual") -> Any:
    """You fit the weights as if there were no intercept. The weights and the intercept must be best
    together.
    """
    w = np.linalg.solve(X.T @ X + len(X) * lam * np.eye(X.shape[1]), X.T @ y)
    return w, {"mean residual": np.mean(y - X @ w), "mean target": y.mean(), "zero": 0.0}[b]


@ridge.mistake
def orthonormal_shortcut(X: Array, y: Array, lam: float) -> Any:
    r"""You divide the least-squares weights by $1 + \lambda$. That is ridge only on an orthonormal
    design.
    """
    w = np.linalg.lstsq(X - X.mean(axis=0), y - y.mean())[0] / (1 + lam)
    return w, np.mean(y - X @ w)


@ridge.mistake
def features_standardised(X: Array, y: Array, lam: float) -> Any:
    """You standardise the features, so your penalty acts on other weights. Use the scale of `X` as
    given.
    """
    scale = np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
    Z = (X - X.mean(axis=0)) / scale
    w = np.linalg.solve(Z.T @ Z + len(X) * lam * np.eye(X.shape[1]), Z.T @ y) / scale
    return w, np.mean(y - X @ w)


@ridge.probe
def shifted_targets(rng: Rng) -> Script:
    """Adding a constant to `y` should add that constant to `b` and change nothing else. In your
    result it does not. The intercept must be fitted with the weights, and must not be penalised.
    """
    X, y = problem(rng, 8, 2)
    w, b = yield construct(X, y, 0.7)
    w_shifted, b_shifted = yield construct(X, y + 10, 0.7)
    return np.allclose(w, w_shifted) and np.allclose(b + 10, b_shifted)


@ridge.probe
def shifted_features(rng: Rng) -> Script:
    """Your weights change when a constant is added to a feature. Only the intercept should change
    then. It has no penalty, and it is fitted together with the weights, so it must be the best
    intercept for the ridge weights.
    """
    X, y = problem(rng, 8, 2)
    w, _ = yield construct(X, y, 0.7)
    w_shifted, _ = yield construct(X + 5, y, 0.7)
    return np.allclose(w, w_shifted)


@ridge.probe
def residuals_average_to_zero(rng: Rng) -> Script:
    """Your residuals `X @ w + b - y` do not have mean 0, so `b` is not the best intercept for your
    `w`. It depends on the means of both `y` and `X`.
    """
    X, y = problem(rng, 8, 2)
    w, b = yield construct(X, y, 0.7)
    return np.allclose(np.mean(X @ w + b), y.mean())


@ridge.probe
def repeated_rows(rng: Rng) -> Script:
    """Your weights change when every row is given twice. The objective is the mean squared error
    plus the penalty. Neither part changes then, so the minimum stays the same.
    """
    X, y = problem(rng, 8, 2)
    w, _ = yield construct(X, y, 0.7)
    w_twice, _ = yield construct(np.r_[X, X], np.r_[y, y], 0.7)
    return np.allclose(w, w_twice)


@ridge.probe
def penalty_in_given_units(rng: Rng) -> Script:
    """Your predictions do not change when a feature is multiplied by 10. The ridge penalty depends
    on the units of each feature, so use `X` without standardising it.
    """
    X, y = problem(rng, 8, 2)
    w, _ = yield construct(X, y, 0.7)
    w_scaled, _ = yield construct(10 * X, y, 0.7)
    w_weak, _ = yield construct(X, y, 0.01)
    is_unit_free = np.allclose(w, w_scaled) or np.allclose(w, 10 * w_scaled)
    return np.allclose(w, w_weak) or not is_unit_free


@ridge.probe
def objective_minimised(rng: Rng) -> Script:
    """Your weights do not minimise the mean squared error plus `lam` times the sum of the squared
    weights. At that minimum, the gradient of the whole objective is zero for all the weights
    together.
    """
    return (yield from agrees(solutions.ridge_with_intercept, *problem(rng, 8, 2), 0.7))


@ridge.also_right
def inverse_with_free_corner(X: Array, y: Array, lam: float) -> Pair:
    A = np.column_stack([np.ones(len(X)), X])
    theta = np.linalg.inv(A.T @ A / len(X) + np.diag([0] + [lam] * X.shape[1])) @ A.T @ y / len(X)
    return theta[1:], theta[0]


@ridge.also_right
def by_extra_rows(X: Array, y: Array, lam: float) -> Pair:
    n, d = X.shape
    A = np.block([[X, np.ones((n, 1))], [math.sqrt(n * lam) * np.eye(d), np.zeros((d, 1))]])
    theta = np.linalg.lstsq(A, np.r_[y, np.zeros(d)])[0]
    return theta[:-1], theta[-1]


@ridge.also_right
def direction_by_direction(X: Array, y: Array, lam: float) -> Pair:
    U, values, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    w = np.zeros(X.shape[1])
    for u, s, v in zip(U.T, values, Vt, strict=True):
        w += s * (u @ (y - y.mean())) / (s**2 + len(X) * lam) * v
    return w, np.mean(y - X @ w)
