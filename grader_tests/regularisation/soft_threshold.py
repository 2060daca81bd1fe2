from typing import Any

import numpy as np

from grader_tests._inputs import whole_numbers
from grader_tests.regularisation._inputs import ladder
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import regularisation as solutions

SHAPES = [(3,), (), (1,), (1, 1), (3, 1), (1, 3), (2, 3), (3, 3), (2, 3, 2), (2, 1, 2, 1, 3)]
EMPTY_SHAPES = [(0,), (0, 3), (2, 0), (2, 0, 3)]

soft = Exercise(solutions.soft_threshold)
soft.example("both signs", "soft_threshold(np.array([3.0, 0.4, -0.7, -2.5]), 1.0)")
soft.example("a matrix of integers", "soft_threshold(np.array([[3, 0], [-1, -4]]), 1.5)")
soft.example("a threshold of zero", "soft_threshold(np.array([0.0, -2.0]), 0.0)")


@soft.judge
def close_for_its_size(got: Array, expected: Array, w: Array, t: float) -> bool:
    return bool(np.all(np.abs(got - expected) <= 1e-9 * np.maximum(1, np.abs(w))))


def both_signs(rng: Rng, sizes: Array) -> Array:
    return rng.permutation(np.r_[sizes, -sizes])


@soft.case(points=8.4)
def ordinary_weights(rng: Rng) -> Calls:
    """Weights of either sign, inside the threshold, outside it or both."""
    t = rng.uniform(0.6, 0.9)
    yield t * rng.uniform([1.5, 0.2, 0.2, 1.5], [4, 0.9, 0.9, 4]) * [1, 1, -1, -1], t
    for low, high in [(1.1, 5), (-5, -1.1), (0, 1), (-1, 0), (-1, 1), (0, 3), (-3, 0)]:
        yield t * rng.uniform(low, high, 5), t
    yield both_signs(rng, t * rng.uniform(1.1, 5, 3)), t
    yield rng.choice(rng.normal(0, 3, 4), 12), t
    yield rng.normal(0, 4, 2500), rng.uniform(1.1, 3)


@soft.corner(points=0.8)
def zeros_and_ties(rng: Rng) -> Calls:
    """Zero weights, a zero threshold, and weights at or very near the threshold."""
    for t in (0.0, 0, rng.uniform(0.2, 0.9)):
        yield np.array([rng.uniform(1, 3), 0.0, -rng.uniform(1, 3), -0.0]), t
        yield np.zeros(2), t
        yield np.array(0.0), t
        yield np.array([2, 0, -1]) * rng.integers(1, 9), t
    for t in (rng.uniform(0.2, 0.9), 1.0, 2, rng.uniform(100, 900)):
        yield np.array([t, -t, 3.0 * t]), t
        yield np.array([t, -t], float), t
        gaps = ladder(rng, 1e-15, 0.5, 60)
        yield both_signs(rng, t * np.r_[1 + gaps, 1 - gaps]), t


@soft.corner(points=0.8)
def integer_arguments(rng: Rng) -> Calls:
    """Integer weights with float or integer thresholds, and float weights with
    integer thresholds.
    """
    yield rng.integers(2, 9, 3) * [1, 0, -1], rng.uniform(1.1, 1.9)
    for t in (0.5, rng.uniform(0.1, 0.4), rng.uniform(2.1, 2.9), 3, 3.0, np.int64(2), 7):
        yield rng.permutation(np.arange(-6, 7)), t
    for t in (1, np.int64(2), np.float64(rng.uniform(1, 2))):
        yield both_signs(rng, rng.uniform([0, 2.1], [1, 6])), t
    yield whole_numbers(rng, 5).astype(float), rng.uniform(0.1, 0.9)
    large = both_signs(rng, ladder(rng, 1, 1e4, 20).astype(int))
    for t in (rng.uniform(0.1, 0.9), rng.uniform(200, 900), 300, 1e-7):
        yield large, t


@soft.corner(points=0.8)
def every_shape(rng: Rng) -> Calls:
    """Arrays of every shape, including 0-d, empty and transposed arrays."""
    for shape in SHAPES + EMPTY_SHAPES:
        yield np.asarray(rng.normal(0, 2, shape)), rng.uniform(0.5, 1.5)
        yield whole_numbers(rng, *shape), rng.uniform(1.1, 1.9)
    t = rng.uniform(1.1, 1.9)
    for value in (t + 1, -t - 1, t / 2, -t / 2, t, -t, 3, -3):
        yield np.array(value), t
        yield np.array([value]), t
    yield np.array(-t), 0
    yield np.empty(0), 0.0
    yield rng.normal(0, 3, (3, 2)).T, t
    yield rng.normal(0, 3, (4, 3, 2)).T, t
    yield rng.normal(0, 3, (110, 100)), t


@soft.corner(points=0.6)
def tiny_scales(rng: Rng) -> Calls:
    """Tiny weights and thresholds, alone and together with large weights."""
    for t in (0.0, rng.uniform(3e-9, 6e-9), rng.uniform(3e-7, 6e-7)):
        yield np.array([1.1 * t, -2 * t - 5e-9, rng.uniform(0.1, 0.9)]), t
    for t in [1e-300, 1e-20, *ladder(rng, 1e-10, 0.1, 36).tolist()]:
        yield both_signs(rng, t * np.r_[0, 1, ladder(rng, 0.3, 30, 6)]), t
    sizes = np.r_[5e-324, 1e-300, 1e-160, ladder(rng, 1e-12, 1, 100), 1e6, 1e20, 1e150]
    for t in [0.0, *ladder(rng, 2e-9, 0.1, 4).tolist()]:
        yield both_signs(rng, sizes), t


@soft.corner(points=0.6)
def huge_scales(rng: Rng) -> Calls:
    """Huge weights and thresholds, alone and together with small weights."""
    # t stays within 1e6 of each weight's size, or else the algebraically exact form
    # w + (|w - t| - |w + t|) / 2 would fail on rounding alone.
    for t in [*ladder(rng, 10, 1e20, 20).tolist(), *ladder(rng, 1e30, 1e146, 4).tolist()]:
        yield t * rng.uniform([1.5, 0.2, 1.5], [4, 0.9, 4]) * [1, -1, -1], t
        yield both_signs(rng, t * np.r_[0, 1, 1 + 1e-7, ladder(rng, 1e-6, 1e4, 8)]), t
    yield np.array([1e150, -rng.uniform(1e149, 1e150)]), 1e150
    yield rng.normal(0, 1e12, 4), 10**11
    yield whole_numbers(rng, 3), 1e6
    for t in (0, rng.uniform(0.1, 0.9), rng.uniform(1e3, 1e5)):
        yield both_signs(rng, np.r_[ladder(rng, 0.01, 1e20, 60), ladder(rng, 1e21, 1e150, 20)]), t


@soft.mistake(keeps=["greater", "greater_equal"])
def hard_threshold(w: Array, t: float, keeps: str = "greater") -> Array:
    """You set the small entries to zero but do not change the others. The large entries must shrink
    too.
    """
    return np.where(getattr(np, keeps)(np.abs(w), t), w, 0)


@soft.mistake
def threshold_halved(w: Array, t: float) -> Array:
    r"""You move each entry only half as far as asked. `t` is the threshold, not $\lambda$."""
    return np.sign(w) * np.maximum(np.abs(w) - t / 2, 0)


@soft.mistake
def positive_side_only(w: Array, t: float) -> Array:
    """Every negative entry becomes zero. What should happen to one far below $-t$?"""
    return np.maximum(w - t, 0)


@soft.mistake
def negatives_untouched(w: Array, t: float) -> Array:
    """You return negative entries unchanged. They must move towards zero too."""
    return np.where(w > 0, np.maximum(w - t, 0), w)


@soft.mistake
def sign_lost(w: Array, t: float) -> Array:
    """The absolute values are right, but negative entries become positive."""
    return np.maximum(np.abs(w) - t, 0)


@soft.mistake
def always_downwards(w: Array, t: float) -> Array:
    """Subtracting `t` moves a negative entry further from zero."""
    return np.where(np.abs(w) > t, w - t, 0)


@soft.mistake
def past_zero(w: Array, t: float) -> Array:
    """Your small entries move past zero and change sign. They should stop at zero."""
    return np.sign(w) * (np.abs(w) - t)


@soft.mistake
def part_removed(w: Array, t: float) -> Array:
    """You return the part that the threshold removes, not the part that remains."""
    return np.clip(w, -t, t)


@soft.mistake
def ties_missed(w: Array, t: float) -> Array:
    """An entry whose absolute value is exactly `t` meets none of your conditions, so it is
    unchanged.
    """
    return np.select([w > t, w < -t, np.abs(w) < t], [w - t, w + t, 0], w * 1.0)


@soft.mistake
def integer_result(w: Array, t: float) -> Array:
    """With integer weights, your results lose their fractional part. Check the dtype of your
    result.
    """
    result = np.zeros_like(w)
    result[...] = np.sign(w) * np.maximum(np.abs(w) - t, 0)
    return result


@soft.mistake
def zero_over_zero(w: Array, t: float) -> Array:
    """When an entry and `t` are both 0, you divide 0 by 0. Can you avoid the division?"""
    return w * np.maximum(1 - t / np.abs(w), 0)


@soft.mistake
def sign_by_division(w: Array, t: float) -> Array:
    """An entry of 0 gives NaN, because $w/|w|$ is not defined there. Get the sign another way."""
    return w / np.abs(w) * np.maximum(np.abs(w) - t, 0)


@soft.mistake(eps=[1e-6, 1e-7, 1e-8])
def padded_sign(w: Array, t: float, eps: float = 1e-6) -> Array:
    """A small number added to a denominator makes your results slightly too small."""
    return w / (np.abs(w) + eps) * np.maximum(np.abs(w) - t, 0)


@soft.mistake(eps=[1e-6, 1e-7, 1e-8])
def padded_ratio(w: Array, t: float, eps: float = 1e-6) -> Array:
    """A small number added to $|w|$ makes you shrink slightly too little. You do not need it."""
    return w * np.maximum(1 - t / (np.abs(w) + eps), 0)


@soft.mistake(eps=[1e-6, 1e-8])
def snapped_to_zero(w: Array, t: float, eps: float = 1e-6) -> Array:
    """You set entries to zero that are slightly above the threshold. Compare with `t` exactly."""
    return np.where(np.abs(w) > t + eps, w - np.sign(w) * t, 0)


@soft.mistake
def nearly_tied(w: Array, t: float) -> Array:
    """You treat an entry that is close to the threshold as equal to it. Compare exactly."""
    return np.where(np.isclose(np.abs(w), t), 0, w - np.clip(w, -t, t))


@soft.mistake(decimals=[2, 4, 6, 8])
def rounded(w: Array, t: float, decimals: int = 2) -> Array:
    """Your results are rounded. Return every digit."""
    return np.round(np.sign(w) * np.maximum(np.abs(w) - t, 0), decimals)


@soft.mistake(early=[True, False])
def single_precision(w: Array, t: float, early: bool = True) -> Array:
    """Only about seven digits are right, as in float32. Stay in float64."""
    values = w.astype(np.float32) if early else w
    return (np.sign(values) * np.maximum(np.abs(values) - t, 0)).astype(np.float32)


@soft.mistake
def flattened(w: Array, t: float) -> Array:
    """Your result is always 1-D. It must have the shape of `w`."""
    return np.ravel(np.sign(w) * np.maximum(np.abs(w) - t, 0))


@soft.mistake
def axes_squeezed(w: Array, t: float) -> Array:
    """Axes of length one are missing from your result. It must have the shape of `w`."""
    return np.squeeze(np.sign(w) * np.maximum(np.abs(w) - t, 0))


@soft.mistake
def axis_added(w: Array, t: float) -> Array:
    """A 0-d array has the shape `()`, and you return it with the shape `(1,)`."""
    return np.atleast_1d(np.sign(w) * np.maximum(np.abs(w) - t, 0))


@soft.mistake
def scalar_assigned(w: Array, t: float) -> Array:
    """Only 0-d input fails. Arithmetic turns it into a scalar, which has no entries to index."""
    size = np.abs(w) - t
    size[size < 0] = 0
    return np.sign(w) * size


@soft.mistake
def shrunk_in_place(w: Array, t: float) -> Array:
    """You write into the caller's array. `np.asarray` does not copy one that holds floats."""
    w = np.asarray(w, dtype=float)
    w -= np.clip(w, -t, t)
    return w


@soft.mistake
def zeroed_after_moving(w: Array, t: float) -> Array:
    """Entries whose absolute value is between `t` and `2 * t` become zero. Do you test them after
    moving them?
    """
    moved = np.sign(w) * np.maximum(np.abs(w) - t, 0)
    return np.where(np.abs(moved) <= t, 0, moved)


@soft.mistake
def tie_taken_for_negative(w: Array, t: float) -> Array:
    """An entry equal to `t` gives the result `2 * t`. Which of your branches does it reach?"""
    return np.where(np.abs(w) < t, 0, np.where(w > t, w - t, w + t))


@soft.mistake
def dtype_from_first_entry(w: Array, t: float) -> Array:
    """You lose fractions if the first result is the int 0. `np.vectorize` uses the dtype of the
    first result.
    """
    return np.vectorize(lambda v: v - t if v > t else v + t if v < -t else 0)(w)


@soft.mistake(factor=[1, 2])
def scaled_as_in_ridge(w: Array, t: float, factor: float = 1) -> Any:
    """You divide every entry by a constant, as ridge does. The lasso moves each entry by a fixed
    amount, and stops at 0.
    """
    return w / (1 + factor * t)


@soft.probe
def entries_are_separate(rng: Rng) -> Script:
    """Your result for one entry changes when another entry changes. Each entry is a separate
    problem with the same threshold `t`.
    """
    first = yield construct(np.array([2.0, 0.3]), 1.0)
    second = yield construct(np.array([2.0, rng.uniform(5, 9)]), 1.0)
    return np.allclose(first[0], second[0])


@soft.probe
def small_entries_vanish(rng: Rng) -> Script:
    """Some entries with an absolute value below `t` do not become 0. For those entries, the minimum
    is at the corner $v = 0$.
    """
    result = yield construct(rng.uniform(0.6, 0.9, 2) * [1, -1], 1.0)
    return np.allclose(result, 0)


@soft.also_right
def less_the_clipped_part(w: Array, t: float) -> Array:
    return w - np.clip(w, -t, t)


@soft.also_right
def two_ramps(w: Array, t: float) -> Array:
    return np.maximum(w - t, 0) - np.maximum(-w - t, 0)


@soft.also_right
def soft_by_loop(w: Array, t: float) -> Array:
    result = np.zeros(w.shape)
    for index in np.ndindex(w.shape):
        if w[index] > t:
            result[index] = w[index] - t
        elif w[index] < -t:
            result[index] = w[index] + t
    return result


@soft.also_right
def by_masks(w: Array, t: float) -> Array:
    result = np.zeros_like(w, dtype=float)
    result[w >= t] = w[w >= t] - t
    result[w <= -t] = w[w <= -t] + t
    return result


@soft.also_right
def by_guarded_factor(w: Array, t: float) -> Array:
    return np.where(np.abs(w) > t, w * (1 - t / np.abs(w)), 0)


@soft.also_right
def harmless_padding(w: Array, t: float) -> Array:
    return w * np.maximum(np.sqrt(w**2) - t, 0) / (np.abs(w) + 1e-12)


@soft.also_right
def by_two_distances(w: Array, t: float) -> Array:
    return w + (np.abs(w - t) - np.abs(w + t)) / 2


@soft.also_right
def as_a_median(w: Array, t: float) -> Array:
    return np.median([w - t, np.zeros(w.shape), w + t], axis=0)
