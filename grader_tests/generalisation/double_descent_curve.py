import math
from typing import Any

import numpy as np
import scipy.linalg
from numpy.polynomial.legendre import legvander

from grader_tests._agreement import agrees
from grader_tests._inputs import whole_numbers
from grader_tests.generalisation._answer_parts import Curves, mse
from grader_tests.generalisation._inputs import design, sine_problem, split, whole_design
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import generalisation as solutions

descent = Exercise(solutions.double_descent_curve, rtol=1e-5)
descent.equivalent("np.array(test_mse) -> test_mse", "A list counts as an array.")
descent.equivalent("np.array(norms) -> norms", "A list counts as an array.")
descent.example(
    "too few columns, just enough, and too many",
    """
    X, y = np.array([[1.0, 0.0, 2.0], [1.0, 1.0, -1.0]]), np.array([1.0, 3.0])
    double_descent_curve(X, y, np.array([[1.0, 2.0, 1.0]]), np.array([2.0]), np.array([1, 2, 3]))
    """,
)
descent.example("widths out of order", "double_descent_curve(X, y, X + 1, y, np.array([3, 1]))")


def widening(rng: Rng, n: int, p: int, spread: float = 3) -> Array:
    """A design whose leading columns have full rank, however many are taken."""
    return np.column_stack([design(rng, n, min(n, p), spread), rng.normal(size=(n, max(p - n, 0)))])


@descent.case(points=2)
def up_to_the_threshold(rng: Rng) -> Calls:
    """No more columns than rows, with widths in any order."""
    for n, p, m, widths in [
        (3, 2, 2, [2, 1]),
        (3, 4, 1, [3]),
        (1, 1, 2, [1]),
        (9, 6, 4, [5, 2, 5]),
    ]:
        yield *split(rng, widening(rng, n, p), m), np.array(widths)


@descent.case(points=3)
def past_the_threshold(rng: Rng) -> Calls:
    """More columns than rows, of floats and of integers."""
    for n, p, m in [(2, 3, 2), (1, 3, 3), (6, 15, 6)]:
        yield *split(rng, widening(rng, n, p), m), rng.permutation(p) + 1
    X, y = whole_design(rng, 2, 4), whole_numbers(rng, 2, high=3)
    yield X, y, whole_numbers(rng, 3, 4, high=3), whole_numbers(rng, 3, high=3), np.array([4, 1, 3])


@descent.corner(points=2)
def at_the_peak(rng: Rng) -> Calls:
    """Nearly singular designs, where the weights are huge, and polynomials up to degree 100."""
    yield *split(rng, widening(rng, 2, 2, spread=5000), 4), np.array([2])
    X, f = sine_problem(20, 100)
    y, X_test = f + rng.normal(0, 0.3, 20), legvander(rng.uniform(-1, 1, 30), 100)
    yield X, y, X_test, rng.normal(size=30), np.array([4, 19, 20, 21, 26, 101])
    for n, p in [(3, 2), (2, 3)]:
        yield *split(rng, 0.01 * design(rng, n, p, spread=5000), 2), np.array([p])


def scores(fits: list[Array], X_test: Array, y_test: Array) -> Curves:
    errors = [mse(X_test[:, : len(w)] @ w, y_test) for w in fits]
    return np.array(errors), np.array([math.sqrt(w @ w) for w in fits])


@descent.mistake
def norms_squared(X: Array, y: Array, X_test: Array, y_test: Array, widths: Array) -> Curves:
    """Your second result is the sum of the squared weights. The norm is the square root of that
    sum.
    """
    errors, norms = scores([np.linalg.lstsq(X[:, :k], y)[0] for k in widths], X_test, y_test)
    return errors, norms**2


@descent.mistake
def width_as_degree(X: Array, y: Array, X_test: Array, y_test: Array, widths: Array) -> Curves:
    """You take one column too many. A width counts columns, unlike a degree."""
    return scores([np.linalg.lstsq(X[:, : k + 1], y)[0] for k in widths], X_test, y_test)


@descent.mistake
def extra_columns_unused(X: Array, y: Array, X_test: Array, y_test: Array, widths: Array) -> Curves:
    """With more than $N$ columns, you set the extra weights to zero. That fits the data, but its
    norm is not the smallest.
    """
    return scores([np.linalg.lstsq(X[:, : min(k, len(X))], y)[0] for k in widths], X_test, y_test)


@descent.mistake
def training_error(X: Array, y: Array, X_test: Array, y_test: Array, widths: Array) -> Curves:
    """You measure the error on the training rows, which every wide model fits perfectly. Use the
    test rows.
    """
    return scores([np.linalg.lstsq(X[:, :k], y)[0] for k in widths], X, y)


@descent.mistake(ridge=[1e-4, 1e-6, 1e-8, 1e-12])
def peak_damped(
    X: Array, y: Array, X_test: Array, y_test: Array, widths: Array, ridge: float = 1e-6
) -> Curves:
    """Even a small number added to the diagonal lowers the peak that we want to measure."""
    grams = [X[:, :k].T @ X[:, :k] + ridge * np.eye(k) for k in widths]
    return scores([np.linalg.solve(G, X[:, : len(G)].T @ y) for G in grams], X_test, y_test)


@descent.mistake(ridge=[1e-8, 1e-12])
def wide_fits_damped(
    X: Array, y: Array, X_test: Array, y_test: Array, widths: Array, ridge: float = 1e-8
) -> Curves:
    r"""With more than $N$ columns, you add a small number to $XX^\top$. That matrix already has an
    inverse.
    """
    fits = [
        A.T @ np.linalg.solve(A @ A.T + ridge * np.eye(len(A)), y)
        if A.shape[1] > len(A)
        else np.linalg.lstsq(A, y)[0]
        for A in (X[:, :width] for width in widths)
    ]
    return scores(fits, X_test, y_test)


@descent.mistake
def one_fit_truncated(X: Array, y: Array, X_test: Array, y_test: Array, widths: Array) -> Any:
    """You fit once with all columns and then remove weights. Each width needs its own fit."""
    w = np.linalg.lstsq(X, y)[0]
    return scores([w[:k] for k in widths], X_test, y_test)


@descent.mistake
def fitted_on_test_rows(X: Array, y: Array, X_test: Array, y_test: Array, widths: Array) -> Any:
    """You fit on the test rows. Fit on the training rows, and use the test rows only to measure the
    error.
    """
    return scores([np.linalg.lstsq(X_test[:, :k], y_test)[0] for k in widths], X_test, y_test)


@descent.mistake
def absolute_norm(X: Array, y: Array, X_test: Array, y_test: Array, widths: Array) -> Any:
    """Your norm is the sum of the absolute weights. The docstring asks for the Euclidean norm."""
    fits = [np.linalg.lstsq(X[:, :k], y)[0] for k in widths]
    return scores(fits, X_test, y_test)[0], [np.abs(w).sum() for w in fits]


@descent.mistake
def widths_sorted(X: Array, y: Array, X_test: Array, y_test: Array, widths: Array) -> Any:
    """Your results are in the order of increasing width. Keep the order of `widths`."""
    return solutions.double_descent_curve(X, y, X_test, y_test, np.sort(widths))


@descent.probe
def test_rows_stay_out(rng: Rng) -> Script:
    """Your norms change when the test rows change. The weights must come from the training rows
    only.
    """
    (X, y, X_test, y_test), widths = split(rng, widening(rng, 4, 7), 5), np.array([2, 3])
    first = yield construct(X, y, X_test, y_test, widths)
    return np.allclose(first[1], (yield construct(X, y, 2 * X_test, y_test + 3, widths))[1])


@descent.probe
def wide_fits_are_perfect(rng: Rng) -> Script:
    """With more columns than rows, your test error is not 0 when the test rows are the training
    rows. Each width needs its own least-squares fit, with no penalty. With so many columns, that
    fit passes through every training row.
    """
    X, y = widening(rng, 3, 7), rng.normal(size=3)
    errors, _ = yield construct(X, y, X, y, np.array([5, 7]))
    return errors.max() < 1e-6


@descent.probe
def least_norm_past_the_threshold(rng: Rng) -> Script:
    r"""Your results are right with fewer columns than rows, but wrong with more. There $X^\top X$
    has no inverse and many weights fit perfectly. Choose those with the smallest norm.
    """
    problem, right = split(rng, widening(rng, 4, 7), 5), []
    for widths in np.array([[2, 3], [6, 7]]):
        found = yield construct(*problem, widths)
        right.append(np.allclose(found, solutions.double_descent_curve(*problem, widths)))
    return right[1] or not right[0]


@descent.probe
def narrow_fits(rng: Rng) -> Script:
    """Even with fewer columns than rows, your results are wrong. Each width has its own
    least-squares fit, on that number of first columns. Return its mean squared error on the test
    rows, and the Euclidean norm of its weights.
    """
    return (
        yield from agrees(
            solutions.double_descent_curve, *split(rng, widening(rng, 4, 7), 5), np.array([2, 3])
        )
    )


@descent.also_right
def descent_by_loop(X: Array, y: Array, X_test: Array, y_test: Array, widths: Array) -> Curves:
    fits = []
    for width in widths:
        A = X[:, :width]
        tall = width <= len(A)
        fits.append(
            np.linalg.solve(A.T @ A, A.T @ y) if tall else A.T @ np.linalg.solve(A @ A.T, y)
        )
    return scores(fits, X_test, y_test)


@descent.also_right
def by_pseudo_inverse(X: Array, y: Array, X_test: Array, y_test: Array, widths: Array) -> Curves:
    return scores([scipy.linalg.pinv(X[:, :width]) @ y for width in widths], X_test, y_test)
