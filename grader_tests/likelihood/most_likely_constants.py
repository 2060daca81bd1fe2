from typing import Any

import numpy as np

from grader_tests._inputs import SCALES
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import likelihood as solutions

# No bans: the docstring would have to name them, and finding the name is the exercise.
constants = Exercise(solutions.most_likely_constants)
constants.example("one outlier", "most_likely_constants(np.array([2.0, 90.0, 1.0, 4.0, 3.0]))")
constants.example("repeated integers", "most_likely_constants(np.array([5, 1, 9, 5, 0, 5]))")


@constants.judge
def both_minimise(got: Any, expected: Any, y: Array) -> bool:
    slack = 1e-9 * np.abs(y).max()
    # The second is right if it lies within the slack of a value that does as well as ours.
    nearest = np.clip(expected[1], got[1] - slack, got[1] + slack)
    excess = np.sum(np.abs(y - nearest) - np.abs(y - expected[1]))
    return bool(abs(got[0] - expected[0]) <= slack and excess <= 1e-3 * slack)


def skewed(rng: Rng, n: int) -> Array:
    """Readings with a long tail, the largest of them in the middle of the array."""
    y = rng.exponential(size=n) ** 2 - 1
    return np.roll(y, n // 2 - y.argmax())


@constants.case(points=4.9)
def odd_counts(rng: Rng) -> Calls:
    """An odd number of readings, from 1 to 201, with outliers on one side."""
    for n in (3, 1, 5, 7, 201):
        yield skewed(rng, n)
        yield -skewed(rng, n)


@constants.corner(points=1.2)
def even_counts(rng: Rng) -> Calls:
    """An even number of readings, where a whole interval is best for absolute error."""
    for n in (4, 2, 6, 200):
        yield skewed(rng, n)
        yield -skewed(rng, n)


@constants.corner(points=0.9)
def repeats_and_scales(rng: Rng) -> Calls:
    """Integers, repeated readings, and tiny and huge ones."""
    for readings in ([0, 0, 0, 1, 7], [1, 1, 2, 3, 4, 9, 9], [0, 1, 4, 4, 4, 6], [2, 2]):
        yield rng.permutation(readings) + rng.integers(-9, 9)
    for scale in SCALES[::2]:
        yield scale * rng.uniform(-1, 1, 5)


@constants.mistake
def unsorted_middle(y: Array) -> Any:
    """You take the middle of the array without sorting it. The readings are in no
    particular order.
    """
    return y.mean(), y[len(y) // 2]


@constants.mistake
def sorted_in_place(y: Array) -> Any:
    """`y.sort()` reorders the caller's array. There is a function that returns a sorted copy."""
    y.sort()
    return y.mean(), y[len(y) // 2]


@constants.mistake
def always_a_pair(y: Array) -> Any:
    """You average two readings even when $N$ is odd. Count how many then lie on each side."""
    ordered = np.sort(y)
    return y.mean(), (ordered[len(y) // 2 - 1] + ordered[len(y) // 2]) / 2


@constants.mistake
def one_too_far(y: Array) -> Any:
    """For odd $N$ your position is one too high. Try three readings, counting from 0."""
    return y.mean(), np.sort(y)[(len(y) + 1) // 2]


@constants.mistake
def pair_rounded_down(y: Array) -> Any:
    """`//` is right for the positions, but it also rounds down your average of two readings."""
    ordered = np.sort(y)
    return y.mean(), (ordered[(len(y) - 1) // 2] + ordered[len(y) // 2]) // 2


@constants.mistake
def constants_swapped(y: Array) -> Any:
    """Your two results are in the wrong order. Which loss is more affected by an outlier?"""
    return np.sort(y)[[(len(y) - 1) // 2, len(y) // 2]].mean(), y.mean()


@constants.mistake
def mean_for_both(y: Array) -> Any:
    """You return the mean for both losses. For absolute error, the slope depends only on how many
    readings are above and below $c$.
    """
    return y.mean(), y.mean()


@constants.mistake
def middle_of_the_range(y: Array) -> Any:
    """The middle of the range minimises the largest error. For the sum of absolute errors, count
    the readings on each side of $c$.
    """
    return y.mean(), (y.min() + y.max()) / 2


@constants.mistake
def most_frequent(y: Array) -> Any:
    """Your second result is the most frequent reading. The peak of the Laplace density is at $c$,
    but the best $c$ depends on how many readings are on each side of it.
    """
    values, counts = np.unique(y, return_counts=True)
    return y.mean(), values[counts.argmax()]


@constants.mistake
def nearest_to_the_mean(y: Array) -> Any:
    """Your second result is the reading nearest to the mean, so an outlier still affects it. Count
    the readings on each side of $c$.
    """
    return y.mean(), y[np.abs(y - y.mean()).argmin()]


@constants.probe
def outlier_distance_ignored(rng: Rng) -> Script:
    """Your Laplace constant moves when the largest reading becomes even larger. For absolute error,
    it matters only whether a reading is above or below $c$.
    """
    y = rng.normal(size=6)
    near, far = (yield construct(np.r_[y, 10])), (yield construct(np.r_[y, 100]))
    return np.isclose(near[1], far[1])


@constants.also_right
def by_trying_each_reading(y: Array) -> Any:
    return sum(y) / len(y), min(y, key=lambda c: sum(abs(value - c) for value in y))


@constants.also_right
def midway(y: Array) -> Any:
    ordered = sorted(y)
    return np.average(y), (ordered[(len(y) - 1) // 2] + ordered[len(y) // 2]) / 2


@constants.also_right
def lower_middle(y: Array) -> Any:
    middle = (len(y) - 1) // 2
    return np.array([y.mean(), np.partition(y, middle)[middle]])


@constants.also_right
def by_library(y: Array) -> Any:
    return np.mean(y), np.median(y)
