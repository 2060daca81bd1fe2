from typing import Any

import numpy as np
from numpy.polynomial.legendre import legvander

from grader_tests._agreement import agrees
from grader_tests._inputs import whole_numbers
from grader_tests.generalisation._answer_parts import Curves, mse
from grader_tests.generalisation._inputs import design, split, whole_design
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import generalisation as solutions

capacity = Exercise(solutions.capacity_curve, rtol=1e-6)
capacity.equivalent("np.array(train_mse) -> train_mse", "A list counts as an array.")
capacity.equivalent("np.array(val_mse) -> val_mse", "A list counts as an array.")
capacity.example(
    "a constant, then a line",
    """
    X, y = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 3.0]]), np.array([1.0, 3.0, 2.0])
    capacity_curve(X, y, np.array([[1.0, 2.0], [1.0, 4.0]]), np.array([2.5, 5.0]))
    """,
)
capacity.example("one column", "capacity_curve(X[:, 1:], y, np.array([[2]]), np.array([3]))")


@capacity.case(points=6.3)
def capacity_shapes(rng: Rng) -> Calls:
    """Designs with at least as many rows as columns, including a single row or column, and any
    number of validation rows.
    """
    for n, p, m in [(3, 2, 2), (4, 3, 4), (3, 3, 5), (4, 1, 2), (5, 2, 1), (1, 1, 1), (40, 6, 25)]:
        yield split(rng, design(rng, n, p), m)


@capacity.corner(points=1.6)
def flexible_models(rng: Rng) -> Calls:
    """Polynomials up to degree 15, and columns that are nearly dependent, tiny or huge."""
    x, y = solutions.noisy_sine(20, int(rng.integers(10**6)))
    X_val = legvander(rng.uniform(-1, 1, 30), 15)
    yield legvander(2 * x - 1, 15), y, X_val, rng.normal(size=30)
    yield split(rng, design(rng, 9, 4, spread=900), 5)
    for scale in (1e-4, 1e4):
        X, y, X_val, y_val = split(rng, design(rng, 4, 2), 3)
        yield scale * X, y, scale * X_val, y_val
    yield X, 1e4 * y, X_val, 1e4 * y_val


@capacity.corner(points=1.1)
def capacity_types(rng: Rng) -> Calls:
    """Integer designs and targets."""
    for n, p in [(4, 2), (6, 3)]:
        X, y = whole_design(rng, n, p), whole_numbers(rng, n, high=3)
        yield X, y, whole_numbers(rng, 3, p, high=3), whole_numbers(rng, 3, high=3)


def nested_errors(X_fit: Array, y_fit: Array, X: Array, y: Array) -> Array:
    fits = [np.linalg.lstsq(X_fit[:, : k + 1], y_fit)[0] for k in range(X.shape[1])]
    return np.array([mse(X[:, : len(w)] @ w, y) for w in fits])


@capacity.mistake
def refitted_on_validation(X: Array, y: Array, X_val: Array, y_val: Array) -> Curves:
    """You fit again on the validation rows. Use them only to measure the error of the fit to the
    training rows.
    """
    return nested_errors(X, y, X, y), nested_errors(X_val, y_val, X_val, y_val)


@capacity.mistake
def one_fit_truncated(X: Array, y: Array, X_val: Array, y_val: Array) -> Curves:
    """You fit once and then remove weights. With fewer columns, the best values of the remaining
    weights are different.
    """
    w = np.linalg.lstsq(X, y)[0]
    train, val = (
        np.cumsum(X * w, axis=1) - y[:, None],
        np.cumsum(X_val * w, axis=1) - y_val[:, None],
    )
    return np.mean(train**2, axis=0), np.mean(val**2, axis=0)


@capacity.mistake
def roots_taken(X: Array, y: Array, X_val: Array, y_val: Array) -> Curves:
    """These are root mean squared errors. The docstring asks for mean squared errors."""
    return np.sqrt(nested_errors(X, y, X, y)), np.sqrt(nested_errors(X, y, X_val, y_val))


@capacity.mistake
def one_column_short(X: Array, y: Array, X_val: Array, y_val: Array) -> Curves:
    """Your first model has no columns at all. How many does `X[:, :k]` contain?"""
    train, val = nested_errors(X, y, X, y), nested_errors(X, y, X_val, y_val)
    return np.r_[np.mean(y**2), train[:-1]], np.r_[np.mean(y_val**2), val[:-1]]


@capacity.mistake
def residuals_from_lstsq(X: Array, y: Array, X_val: Array, y_val: Array) -> Curves:
    """For a square design `lstsq` returns no sum of squares. Compute the residuals yourself."""
    sums = [np.linalg.lstsq(X[:, : k + 1], y)[1][0] for k in range(X.shape[1])]
    return np.array(sums) / len(y), nested_errors(X, y, X_val, y_val)


@capacity.mistake
def errors_in_int_array(X: Array, y: Array, X_val: Array, y_val: Array) -> Curves:
    """With integer data your errors lose their fractions. What is the dtype of your result?"""
    train, val = nested_errors(X, y, X, y), nested_errors(X, y, X_val, y_val)
    return train.astype(X.dtype), val.astype(X.dtype)


@capacity.mistake
def errors_capped(X: Array, y: Array, X_val: Array, y_val: Array) -> Curves:
    """You limit large errors to a maximum. Return them unchanged."""
    return nested_errors(X, y, X, y), np.minimum(nested_errors(X, y, X_val, y_val), 1e6)


@capacity.mistake
def fitted_on_both_sets(X: Array, y: Array, X_val: Array, y_val: Array) -> Any:
    """You fit on the training and validation rows together. The validation rows must not affect the
    weights.
    """
    X_all, y_all = np.r_[X, X_val], np.r_[y, y_val]
    return nested_errors(X_all, y_all, X, y), nested_errors(X_all, y_all, X_val, y_val)


@capacity.mistake
def single_columns(X: Array, y: Array, X_val: Array, y_val: Array) -> Any:
    """Each of your models uses only one column. Model $k$ uses all of the first $k + 1$ columns."""
    columns = [(X[:, [k]], X_val[:, [k]]) for k in range(X.shape[1])]
    return np.hstack([solutions.capacity_curve(A, y, B, y_val) for A, B in columns])


@capacity.mistake
def intercept_added(X: Array, y: Array, X_val: Array, y_val: Array) -> Any:
    """Your fits have an extra intercept. Use the design as it is given, and add no column."""
    X, X_val = np.c_[np.ones(len(X)), X], np.c_[np.ones(len(X_val)), X_val]
    return nested_errors(X, y, X, y)[1:], nested_errors(X, y, X_val, y_val)[1:]


@capacity.mistake
def fitted_to_residuals(X: Array, y: Array, X_val: Array, y_val: Array) -> Any:
    """You fit each new column to the residuals and keep the earlier weights. Each model needs a new
    fit of all its weights.
    """
    train, val, errors = y, y_val, []
    for column, new in zip(X.T, X_val.T, strict=True):
        weight = column @ train / (column @ column)
        train, val = train - weight * column, val - weight * new
        errors.append([np.mean(train**2), np.mean(val**2)])
    return np.transpose(errors)


@capacity.probe
def validation_rows_stay_out(rng: Rng) -> Script:
    """Your training errors change when the validation rows change. The validation rows must not
    affect the fit.
    """
    X, y, X_val, y_val = split(rng, design(rng, 8, 3), 6)
    first, second = (
        (yield construct(X, y, X_val, y_val)),
        (yield construct(X, y, 2 * X_val, y_val + 3)),
    )
    return np.allclose(first[0], second[0])


@capacity.probe
def validation_targets_are_not_fitted(rng: Rng) -> Script:
    """Your validation error for a set of rows is not the mean of your errors for its two halves.
    Fit only on the training rows, and average the squared errors of that fit over the validation
    rows.
    """
    X, y, X_val, y_val = split(rng, design(rng, 8, 3), 10)
    first = yield construct(X, y, X_val[:5], y_val[:5])
    second = yield construct(X, y, X_val[5:], y_val[5:])
    return np.allclose((yield construct(X, y, X_val, y_val))[1], (first[1] + second[1]) / 2)


@capacity.probe
def later_columns_stay_out(rng: Rng) -> Script:
    """Your errors for the first models change when the last column is removed. Each model needs its
    own fit, with only its own columns.
    """
    X, y, X_val, y_val = split(rng, design(rng, 8, 3), 6)
    whole = yield construct(X, y, X_val, y_val)
    fewer = yield construct(X[:, :2], y, X_val[:, :2], y_val)
    return np.allclose(np.array(whole)[:, :2], fewer)


@capacity.probe
def errors_of_least_squares(rng: Rng) -> Script:
    """Your errors are not those of least squares. Each model is a new fit to the training rows, on
    the first columns as given, with no penalty and no added intercept. Both errors are mean squared
    errors of that same fit.
    """
    return (yield from agrees(solutions.capacity_curve, *split(rng, design(rng, 8, 3), 6)))


@capacity.also_right
def by_one_factorisation(X: Array, y: Array, X_val: Array, y_val: Array) -> Curves:
    Q, R = np.linalg.qr(X)
    W = np.cumsum(np.linalg.inv(R) * (Q.T @ y), axis=1)
    return np.mean((X @ W - y[:, None]) ** 2, 0), np.mean((X_val @ W - y_val[:, None]) ** 2, 0)


@capacity.also_right
def capacity_by_loop(X: Array, y: Array, X_val: Array, y_val: Array) -> Any:
    train, val = [], []
    for k in range(1, X.shape[1] + 1):
        w = np.linalg.inv(X[:, :k].T @ X[:, :k]) @ (X[:, :k].T @ y)
        train.append(sum((X[i, :k] @ w - y[i]) ** 2 for i in range(len(y))) / len(y))
        val.append(sum((X_val[i, :k] @ w - y_val[i]) ** 2 for i in range(len(y_val))) / len(y_val))
    return train, val
