from typing import Any

import numpy as np

from grader_tests._agreement import close
from grader_tests._inputs import away_from_zero, whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import gradient_descent as solutions

raw = Exercise(solutions.weights_in_raw_units, rtol=1e-8, atol=1e-10)
raw.example(
    "one feature", "weights_in_raw_units(np.array([3.0, 1.0]), np.array([10.0]), np.array([2.0]))"
)
raw.example(
    "two features, all integers",
    "weights_in_raw_units(np.array([1, -3, 5]), np.array([6, 1]), np.array([4, 2]))",
)


@raw.case(points=4.9)
def feature_counts(rng: Rng) -> Calls:
    """One feature or several, centred or not."""
    for d in (2, 1, 3, 9):
        yield away_from_zero(rng, d + 1), 3 * away_from_zero(rng, d), rng.uniform(0.2, 5, d)
    yield np.r_[away_from_zero(rng, 2), 0], np.zeros(2), rng.uniform(2, 5, 2)


@raw.corner(points=1.1)
def integer_weights(rng: Rng) -> Calls:
    """Integer weights, means and standard deviations."""
    yield whole_numbers(rng, 3), whole_numbers(rng, 2), rng.integers(6, 10, 2)
    yield whole_numbers(rng, 2), rng.normal(size=1), rng.uniform(6, 10, 1)
    yield away_from_zero(rng, 3), whole_numbers(rng, 2), rng.integers(2, 10, 2)
    yield away_from_zero(rng, 3), whole_numbers(rng, 2), np.array([1, 3])


@raw.corner(points=1)
def raw_units(rng: Rng) -> Calls:
    """Features with very small and very large values, and with means far from zero."""
    for spreads in ([1e-9, 1e6], [1e-5, 1e3]):
        yield away_from_zero(rng, 3), away_from_zero(rng, 2) * spreads, np.array(spreads)
    yield away_from_zero(rng, 2), np.array([-4999.0]), rng.uniform(0.5, 2, 1)
    yield 1e-3 * away_from_zero(rng, 2), 1e6 * away_from_zero(rng, 1), np.array([1e6])


@raw.mistake
def intercept_kept(w: Array, means: Array, spreads: Array) -> Array:
    """Your slopes are right. Subtracting the means also adds a constant to every prediction. Which
    weight must include that constant?"""
    return np.append(w[:-1] / spreads, w[-1])


@raw.mistake
def multiplied_by_spreads(w: Array, means: Array, spreads: Array) -> Array:
    """You multiply the slopes by the standard deviations. If a feature has a large standard
    deviation, one raw unit of it must have a small effect."""
    return np.append(w[:-1] * spreads, w[-1] - (w[:-1] * spreads) @ means)


@raw.mistake
def old_slopes_in_the_intercept(w: Array, means: Array, spreads: Array) -> Array:
    """The means are in raw units, but you multiply them by the standardised slopes."""
    return np.append(w[:-1] / spreads, w[-1] - w[:-1] @ means)


@raw.mistake
def shift_added(w: Array, means: Array, spreads: Array) -> Array:
    """Check the sign in your intercept: at the means, both models must predict the same."""
    return np.append(w[:-1] / spreads, w[-1] + (w[:-1] / spreads) @ means)


@raw.mistake
def written_into_a_copy(w: Array, means: Array, spreads: Array) -> Array:
    """Your result has the dtype of `w`. With integer weights, it loses the fractional parts."""
    result = w.copy()
    result[:-1] = w[:-1] / spreads
    result[-1] = w[-1] - result[:-1] @ means
    return result


@raw.mistake
def unit_spread_as_constant(w: Array, means: Array, spreads: Array) -> Array:
    """You remove the features whose standard deviation is 1. Their slopes count like any other."""
    slopes = np.where(spreads == 1, 0, w[:-1] / spreads)
    return np.append(slopes, w[-1] - slopes @ means)


@raw.mistake
def weights_unstandardised(w: Array, means: Array, spreads: Array) -> Any:
    """You convert the weights as if they were feature values: you multiply by the standard
    deviation and add the mean. Instead, substitute the standardised features into the model and
    expand."""
    return np.append(w[:-1] * spreads + means, w[-1])


@raw.mistake
def weights_standardised(w: Array, means: Array, spreads: Array) -> Any:
    """You subtract the means from the slopes, as if the weights were feature values. The means
    affect only the intercept."""
    return np.append((w[:-1] - means) / spreads, w[-1])


@raw.mistake
def only_multiplied(w: Array, means: Array, spreads: Array) -> Any:
    """You multiply the slopes by the standard deviations, and keep the intercept. Substitute the
    standardised features into the model and expand: both parts need another rule."""
    return np.append(w[:-1] * spreads, w[-1])


@raw.probe
def means_do_not_change_slopes(rng: Rng) -> Script:
    """Your slopes change when only the means change. Subtracting a mean adds a constant to every
    prediction, so it affects only the intercept."""
    w, spreads = away_from_zero(rng, 3), rng.uniform(2, 4, 2)
    before = yield construct(w, np.zeros(2), spreads)
    return close(before[:-1], (yield construct(w, np.array([3.0, -5.0]), spreads))[:-1])


@raw.probe
def slope_per_raw_unit(rng: Rng) -> Script:
    """When a raw feature rises by one standard deviation, your prediction does not rise by that
    feature's standardised slope. One standard deviation in raw units equals 1 in standardised
    units."""
    w, spreads = away_from_zero(rng, 3), rng.uniform(2, 4, 2)
    return close((yield construct(w, rng.normal(size=2), spreads))[:-1] * spreads, w[:-1])


@raw.probe
def same_prediction_at_the_means(rng: Rng) -> Script:
    """When every feature equals its mean, your model does not predict the old intercept. All
    standardised features are 0 there, so both models must predict that value. Correct your
    intercept."""
    w, means = away_from_zero(rng, 3), 3 * away_from_zero(rng, 2)
    found = yield construct(w, means, rng.uniform(2, 4, 2))
    return close(found @ np.append(means, 1), w[-1])


@raw.also_right
def raw_by_loop(w: Array, means: Array, spreads: Array) -> Any:
    slopes, intercept = [], w[-1]
    for weight, mean, spread in zip(w[:-1], means, spreads, strict=True):
        slopes.append(weight / spread)
        intercept -= weight * mean / spread
    return [*slopes, intercept]


@raw.also_right
def by_solving(w: Array, means: Array, spreads: Array) -> Array:
    to_standard = np.diag([*spreads, 1.0])
    to_standard[-1, :-1] = means
    return np.linalg.solve(to_standard, w)
