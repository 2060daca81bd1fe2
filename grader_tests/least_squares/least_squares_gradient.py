from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import whole_numbers, with_ones
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct, slow_value
from solutions import least_squares as solutions
from solutions.given import regression_data

gradient = Exercise(solutions.least_squares_gradient)
gradient.example(
    "at zero weights",
    """
    X, y = np.array([[0.0, 1.0], [1.0, 1.0], [2.0, 1.0]]), np.array([1.0, 2.0, 4.0])
    least_squares_gradient(X, y, np.zeros(2))
    """,
)
gradient.example("at integer weights", "least_squares_gradient(X, y, np.array([2, -1]))")


@gradient.case(points=4.9)
def gradient_shapes(rng: Rng) -> Calls:
    """Tall, square and wide design matrices, including one row or one column."""
    for n, p in [(3, 2), (3, 3), (2, 4), (1, 3), (5, 1), (1, 1), (150, 6)]:
        yield rng.normal(0.5, 1, (n, p)), rng.normal(size=n), rng.normal(size=p)
    yield with_ones(rng, 5, 3), rng.normal(size=5), np.zeros(3)


@gradient.corner(points=1.1)
def gradient_integers(rng: Rng) -> Calls:
    """Integer design matrices, targets and weights, separately and together."""
    for n in (3, 7, 11, 13):
        yield whole_numbers(rng, n, 3), whole_numbers(rng, n), whole_numbers(rng, 3)
    yield whole_numbers(rng, 5, 2), rng.normal(size=5), rng.normal(size=2)
    yield rng.normal(size=(3, 2)), whole_numbers(rng, 3), whole_numbers(rng, 2)
    yield rng.integers(1, 10_001, (7, 2)), whole_numbers(rng, 7), rng.integers(1, 10_001, 2)


@gradient.corner(points=1)
def gradient_sizes(rng: Rng) -> Calls:
    """Gradients that are huge, small, or zero at a perfect fit."""
    for scale in (1e-3, 1e3, 1e6):
        yield scale * rng.uniform(1, 2, (3, 2)), -scale * rng.random(3), rng.uniform(1, 2, 2)
    X, w = rng.normal(size=(4, 2)), rng.normal(size=2)
    yield X, X @ w, w
    yield X, X @ w + 1e-6 * rng.normal(size=4), w
    X, w = rng.uniform(0.8, 1, (3, 2)), rng.uniform(1, 2, 2)
    yield X, X @ w + rng.uniform(2e-9, 4e-9, 3), w


@gradient.mistake
def half_squared_error(X: Array, y: Array, w: Array) -> Array:
    r"""This is the gradient of half the loss. This loss has no factor of $\tfrac12$ to cancel the 2
    from the square."""
    return X.T @ (X @ w - y) / len(X)


@gradient.mistake
def summed_over_rows(X: Array, y: Array, w: Array) -> Array:
    """Your gradient grows with the number of rows. Is the loss a sum or a mean?"""
    return 2 * X.T @ (X @ w - y)


@gradient.mistake
def downhill(X: Array, y: Array, w: Array) -> Array:
    """Your vector points in the direction in which the loss falls. A gradient points in the
    opposite direction. Check the order of your subtraction."""
    return 2 * X.T @ (y - X @ w) / len(X)


@gradient.mistake
def integer_gradient(X: Array, y: Array, w: Array) -> Array:
    """Your result has the dtype of `w`. With integer weights, it loses the fractional parts."""
    result = np.zeros_like(w)
    result[:] = 2 * X.T @ (X @ w - y) / len(X)
    return result


@gradient.mistake
def close_fit_as_perfect(X: Array, y: Array, w: Array) -> Array:
    """You return zeros when the fit is only close to perfect. A small gradient needs no special
    case."""
    return np.zeros(len(w)) if np.allclose(X @ w, y) else 2 * X.T @ (X @ w - y) / len(X)


@gradient.mistake(factor=[1, 2])
def absolute_error(X: Array, y: Array, w: Array, factor: int = 1) -> Any:
    """You use only the sign of each error, as in the gradient of the absolute error. With squared
    error, a larger error has a larger effect."""
    return factor * X.T @ np.sign(X @ w - y) / len(X)


@gradient.mistake
def means_multiplied(X: Array, y: Array, w: Array) -> Any:
    """You multiply the mean error by the mean of each column. Multiply each row by its own error
    first, then take the mean."""
    return 2 * np.mean(X @ w - y) * X.mean(axis=0)


@gradient.mistake
def inner_derivative_missing(X: Array, y: Array, w: Array) -> Any:
    """Every weight gets the same derivative. By the chain rule, each error is also multiplied by
    the feature that belongs to the weight."""
    return np.full(len(w), 2 * np.mean(X @ w - y))


@gradient.mistake
def gradient_of_the_root(X: Array, y: Array, w: Array) -> Any:
    """This is the gradient of the square root of the loss. The loss is the mean squared error, with
    no root."""
    errors = X @ w - y
    return X.T @ errors / (len(X) * np.sqrt(np.mean(errors**2)))


@gradient.probe
def zero_at_a_perfect_fit(rng: Rng) -> Script:
    """Your gradient is not zero when the predictions equal the targets. The loss is at its minimum
    there, so every derivative must be zero."""
    X, w = rng.normal(size=(5, 2)), rng.normal(size=2)
    return close((yield construct(X, X @ w, w)), 0)


@gradient.probe
def linear_in_the_errors(rng: Rng) -> Script:
    """When every prediction error is doubled, your gradient is not doubled. The derivative of a
    squared error is proportional to the error."""
    X, w, errors = rng.normal(size=(5, 2)), rng.normal(size=2), rng.normal(size=5)
    once = yield construct(X, X @ w - errors, w)
    return close(2 * once, (yield construct(X, X @ w - 2 * errors, w)))


@gradient.probe
def is_the_slope_of_the_loss(rng: Rng) -> Script:
    """Your result is not the gradient of the mean squared error. Entry $j$ is the derivative with
    respect to $w_j$. Each row contributes through its own error and its own value of feature $j$,
    and the loss is a mean with no factor of one half.
    """
    X, y, w = rng.normal(size=(5, 2)), rng.normal(size=5), rng.normal(size=2)
    return (yield from agrees(solutions.least_squares_gradient, X, y, w))


@gradient.also_right
def gradient_by_loop(X: Array, y: Array, w: Array) -> Any:
    total = [0.0] * len(w)
    for row, target in zip(X, y, strict=True):
        miss = sum(x * weight for x, weight in zip(row, w, strict=True)) - target
        for j, x in enumerate(row):
            total[j] += 2 * miss * x / len(y)
    return total


@gradient.also_right
def through_the_gram_matrix(X: Array, y: Array, w: Array) -> Array:
    return (2 / len(y)) * (X.T @ X @ w - y @ X)


@slow_value("02.weights_descent")
def five_hundred_steps() -> Array:
    X, y = regression_data()
    w = np.zeros(4)
    for _ in range(500):
        w -= 0.1 * solutions.least_squares_gradient(X, y, w)
    return w
