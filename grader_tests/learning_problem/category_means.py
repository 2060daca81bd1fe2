import statistics
from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import uneven_codes, whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import learning_problem as solutions

means = Exercise(solutions.category_means, banned=["sklearn", "statsmodels", "seaborn"])
means.example("two categories", "category_means(np.array([1, 0, 1]), np.array([2, 7, 3]), 2)")
means.example(
    "one with no example", "category_means(np.array([0, 2, 2]), np.array([1.0, 4.0, 7.0]), 3)"
)
means.equivalent(
    "np.maximum(counts, 1) -> np.maximum(counts, 0)", "Quotients for empty categories are unused."
)
means.equivalent("np.maximum(counts, 1) -> counts", "Quotients for empty categories are unused.")


@means.case(points=6.3)
def full_categories(rng: Rng) -> Calls:
    """Categories of different sizes, including one example, with small and large outputs."""
    for n, k in [(3, 2), (3, 3), (1, 1), (5, 1), (400, 12)]:
        yield uneven_codes(rng, n, k), rng.normal(1, 2, n), k
    for scale in (1e-4, 1e4):
        yield uneven_codes(rng, 9, 3), scale * rng.uniform(-1, 1, 9), 3


@means.corner(points=1.7)
def empty_categories(rng: Rng) -> Calls:
    """Categories with no example, together with categories whose mean is zero."""
    for codes in ([0, 2, 2], [1, 1, 2], [0, 0, 1], [1]):
        yield rng.permutation(codes), rng.normal(3, 2, len(codes)), 3
    size = rng.uniform(1, 2)
    yield np.array([0, 0, 1, 3]), np.array([size, -size, 0, 5 * size]), 6


@means.corner(points=1)
def integer_outputs(rng: Rng) -> Calls:
    """Integer outputs, whose means are not whole numbers."""
    yield np.array([0, 1, 0]), 2 * whole_numbers(rng, 3, high=9) + [1, 0, 0], 2
    yield uneven_codes(rng, 30, 4), rng.integers(-10_000, 10_001, 30), 4
    yield np.array([1, 1]), 2 * whole_numbers(rng, 2, high=9) + [1, 0], 2


def means_or(codes: Array, y: Array, n_categories: int, default: Any) -> Array:
    return np.array([y[codes == k].mean() if k in codes else default for k in range(n_categories)])


@means.mistake
def mean_of_nothing(codes: Array, y: Array, n_categories: int) -> Array:
    """The mean of no examples is NaN. The docstring says what to predict in that case."""
    return means_or(codes, y, n_categories, np.nan)


@means.mistake
def zero_for_empty(codes: Array, y: Array, n_categories: int) -> Array:
    """You predict 0 for a category with no example. Use the outputs of all the examples to make a
    better prediction."""
    return means_or(codes, y, n_categories, 0)


@means.mistake
def mean_of_means(codes: Array, y: Array, n_categories: int) -> Array:
    """For an empty category you take the mean of the category means. That gives each category the
    same weight. Give each example the same weight instead."""
    return means_or(codes, y, n_categories, np.nanmean(means_or(codes, y, n_categories, np.nan)))


@means.mistake
def whole_means(codes: Array, y: Array, n_categories: int) -> Array:
    """With integer outputs your means are whole numbers. Check the dtype of your result."""
    return means_or(codes, y, n_categories, y.mean()).astype(y.dtype)


@means.mistake
def present_only(codes: Array, y: Array, n_categories: int) -> Any:
    """You skip the categories that do not occur, so entry `k` is no longer category `k`."""
    return [y[codes == k].mean() for k in np.unique(codes)]


@means.mistake
def zero_sum_as_empty(codes: Array, y: Array, n_categories: int) -> Array:
    """You treat a category as empty when its outputs sum to zero. Count its examples instead."""
    found = means_or(codes, y, n_categories, 0)
    return np.where(found == 0, y.mean(), found)


@means.mistake
def stops_at_highest_code(codes: Array, y: Array, n_categories: int) -> Array:
    """Your result ends at the highest code that occurs. The last categories may be empty too."""
    return means_or(codes, y, codes.max() + 1, y.mean())


@means.mistake(overall=["mean", "median"])
def medians(codes: Array, y: Array, n_categories: int, overall: str = "mean") -> Any:
    """You use the median, which is the best constant for absolute error. Which constant is best for
    squared error?"""
    default = y.mean() if overall == "mean" else np.median(y)
    return [np.median(y[codes == k]) if k in codes else default for k in range(n_categories)]


@means.mistake
def median_for_empty(codes: Array, y: Array, n_categories: int) -> Any:
    """For an empty category you use the median of all outputs. That is best for absolute error, but
    the loss here is squared error."""
    return means_or(codes, y, n_categories, np.median(y))


@means.mistake
def divided_by_all_examples(codes: Array, y: Array, n_categories: int) -> Any:
    """You divide each category's total by the number of all examples. Each constant is fitted only
    to the examples of its own category."""
    return [y[codes == k].sum() / len(y) if k in codes else y.mean() for k in range(n_categories)]


@means.mistake
def totals(codes: Array, y: Array, n_categories: int) -> Any:
    """You return the sum of each category's outputs. The best constant must not grow with the
    number of examples."""
    return [y[codes == k].sum() if k in codes else y.mean() for k in range(n_categories)]


@means.probe
def categories_are_separate(rng: Rng) -> Script:
    """The constant for one category changes when only the outputs of another category change. A
    category that has examples is fitted to its own examples only."""
    codes, y = np.array([0, 1, 0, 1, 1, 0, 0]), rng.normal(3, 1, 7)
    before = yield construct(codes, y, 2)
    after = yield construct(codes, y + 5 * codes, 2)
    return close(before[0], after[0])


@means.probe
def empty_category(rng: Rng) -> Script:
    """Your result is correct when every category has examples, but not when one is empty. An empty
    category gets the constant with the least squared error on all $N$ outputs."""
    codes, y = np.array([0, 2, 0, 1, 2, 0, 0]), rng.normal(3, 1, 7)
    full = yield from agrees(solutions.category_means, codes, y, 3)
    return not full or (yield from agrees(solutions.category_means, 2 * codes, y, 5))


@means.probe
def least_squared_error(rng: Rng) -> Script:
    """Your constant is correct for a category with one example, but not for a category with
    several. It must minimise the sum of squared errors over all of that category's outputs."""
    codes, y = np.array([0, 1, 1, 1, 1]), rng.exponential(size=5) + 1
    found = yield construct(codes, y, 2)
    return not close(found[0], y[0]) or close(found[1], y[1:].mean())


@means.also_right
def means_by_loop(codes: Array, y: Array, n_categories: int) -> Any:
    groups: list[list[float]] = [[] for _ in range(n_categories)]
    for code, value in zip(codes, y, strict=True):
        groups[code].append(value)
    return [statistics.fmean(group or y) for group in groups]


@means.also_right
def by_least_squares(codes: Array, y: Array, n_categories: int) -> Array:
    return y.mean() + np.linalg.lstsq(np.eye(n_categories)[codes], y - y.mean())[0]
