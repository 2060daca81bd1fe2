"""How one exercise is graded. Each file in this folder declares one."""

import numpy as np

from mlcourse.authoring.starter import solutions
from mlcourse.exercises import Array, Calls, Exercise, Rng

mean_absolute_error = Exercise(solutions.mean_absolute_error)

# An example stands in the check cell. Further checks are drawn from the cases.
mean_absolute_error.example(
    "errors of 1 and 3", "mean_absolute_error(np.array([2.0, 5.0]), np.array([1.0, 8.0]))"
)


# A case yields arguments, smallest first, from a secret seed. Its docstring labels it.
@mean_absolute_error.case(points=8)
def both_signs(rng: Rng) -> Calls:
    """Predictions that are too high and too low."""
    for n in (4, 50):
        y = rng.normal(size=n)
        yield y, y + rng.uniform(0.5, 3, n) * np.resize([1, -1], n)


# An answer with the right idea could still miss a corner, and then keeps most of its points.
@mean_absolute_error.corner(points=2)
def one_prediction(rng: Rng) -> Calls:
    """A single prediction."""
    yield rng.uniform(0, 1, 1), rng.uniform(3, 5, 1)
    yield rng.uniform(30, 50, 1), rng.uniform(0, 1, 1)


# A mistake must lose marks. Its docstring is the hint for a student who makes it.
@mean_absolute_error.mistake
def signed(y: Array, predicted: Array) -> float:
    """Errors of opposite signs should not cancel."""
    return np.mean(y - predicted)


@mean_absolute_error.mistake
def summed(y: Array, predicted: Array) -> float:
    """That is the total. A mean divides it by the number of errors."""
    return np.sum(np.abs(y - predicted))


@mean_absolute_error.mistake
def squared(y: Array, predicted: Array) -> float:
    """That is the mean squared error. Take the size of each error, not its square."""
    return np.mean((y - predicted) ** 2)


# Another right form must get full marks.
@mean_absolute_error.also_right
def by_loop(y: Array, predicted: Array) -> float:
    return sum(abs(a - b) for a, b in zip(y, predicted, strict=True)) / len(y)


@mean_absolute_error.also_right
def by_norm(y: Array, predicted: Array) -> float:
    return float(np.linalg.norm(y - predicted, 1)) / len(y)
