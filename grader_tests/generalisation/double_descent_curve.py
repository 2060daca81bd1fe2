import math

import numpy as np
import scipy.linalg
from numpy.polynomial.legendre import legvander

from grader_tests._inputs import whole_numbers
from grader_tests.generalisation._answer_parts import Curves, mse
from grader_tests.generalisation._inputs import design, sine_problem, split, whole_design
from mlcourse.exercises import Array, Calls, Exercise, Rng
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
    """Your second part is the sum of the squared weights. A norm takes one more step."""
    errors, norms = scores([np.linalg.lstsq(X[:, :k], y)[0] for k in widths], X_test, y_test)
    return errors, norms**2


@descent.mistake
def width_as_degree(X: Array, y: Array, X_test: Array, y_test: Array, widths: Array) -> Curves:
    """You take one column too many. A width counts columns, unlike a degree."""
    return scores([np.linalg.lstsq(X[:, : k + 1], y)[0] for k in widths], X_test, y_test)


@descent.mistake
def extra_columns_unused(X: Array, y: Array, X_test: Array, y_test: Array, widths: Array) -> Curves:
    """Past $N$ columns you leave the extra weights at zero. That fits, but not with least norm."""
    return scores([np.linalg.lstsq(X[:, : min(k, len(X))], y)[0] for k in widths], X_test, y_test)


@descent.mistake
def training_error(X: Array, y: Array, X_test: Array, y_test: Array, widths: Array) -> Curves:
    """You score the fit on its own training rows, where every wide model is perfect."""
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
    r"""Past $N$ columns you add a small number to $XX^\top$. It has an inverse as it stands."""
    fits = [
        A.T @ np.linalg.solve(A @ A.T + ridge * np.eye(len(A)), y)
        if A.shape[1] > len(A)
        else np.linalg.lstsq(A, y)[0]
        for A in (X[:, :width] for width in widths)
    ]
    return scores(fits, X_test, y_test)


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
