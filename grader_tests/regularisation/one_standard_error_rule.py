import math
import statistics
from typing import Any

import numpy as np

from grader_tests.regularisation._answer_parts import Pair
from grader_tests.regularisation._inputs import ladder
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import regularisation as solutions

rule = Exercise(solutions.one_standard_error_rule, atol=0)
rule.example(
    "four penalties, three folds",
    """
    lams = np.array([0.01, 0.1, 1.0, 10.0])
    errors = np.array([[5.0, 6.0, 7.0], [3.0, 5.0, 7.0], [5.9, 6.0, 6.1], [6.9, 7.0, 7.1]])
    one_standard_error_rule(lams, errors)
    """,
)
rule.example("the same in reverse order", "one_standard_error_rule(lams[::-1], errors[::-1])")


def fold_errors(rng: Rng, excess: list[float], k: int) -> tuple[Array, Array]:
    """Rising penalties whose mean errors lie `excess` of the best's standard errors above it."""
    noise = rng.normal(size=(len(excess), k))
    noise -= noise.mean(axis=1, keepdims=True)
    noise *= np.sqrt(k) / noise.std(axis=1, ddof=1, keepdims=True)
    # The other rows are more spread out, so that their standard errors give another answer.
    above = np.array(excess)[:, None]
    errors = 4 * k + above + noise * np.where(above == 0, 1, rng.uniform(2, 3, above.shape))
    return np.cumprod(rng.uniform(2, 5, len(excess))) / 100, errors * rng.uniform(0.1, 1)


@rule.case(points=5.6)
def error_curves(rng: Rng) -> Calls:
    """Curves with the minimum in the middle or at an end, for few and many folds."""
    for k in (2, 4, 5, 10):
        yield fold_errors(rng, [0.5, 0, 0.999, 1.001], k)
    for excess in ([0, 0.3, 0.6], [2, 0.5, 0], [3, 0, 4], [0]):
        yield fold_errors(rng, list(excess), 3)


@rule.corner(points=1)
def unordered(rng: Rng) -> Calls:
    """Penalties in any order, and errors that go above the limit and then below it again."""
    lams, errors = fold_errors(rng, [0, 0.5, 3], 2)
    yield lams[::-1].copy(), errors[::-1].copy()
    lams, errors = fold_errors(rng, [2, 0, 0.4, 1.5, 0.8, 3], 3)
    for order in (np.arange(6), rng.permutation(6), rng.permutation(6)):
        yield lams[order], errors[order]


@rule.corner(points=0.9)
def exact_ties(rng: Rng) -> Calls:
    """Integer errors, with ties for the lowest mean and a mean exactly on the limit."""
    lams, level = np.r_[0, np.cumsum(rng.integers(1, 9, 3))], rng.integers(8, 30)
    # Over four folds, [-3, 1, 1, 1] has a standard error of exactly 1.
    tied = level + np.array([[-6, 2, 2, 2], [-3, 1, 1, 1], [1, 1, 1, 1], [2, 2, 2, 2]])
    for order in ([0, 1, 2, 3], [3, 2, 1, 0]):
        yield lams[order], tied[order]
    yield lams[:3], level + np.array([[0, 0], [1, 1], [2, 2]])
    yield lams[:3], np.full((3, 2), level)
    # The largest of the tied penalties stands in the middle, and has the widest spread.
    yield lams[[0, 2, 1]], level + np.array([[-1, 1], [-3, 3], [0, 0]])
    yield lams[:2], level + np.array([[0, 0], [0, 1]])


@rule.corner(points=0.5)
def error_scales(rng: Rng) -> Calls:
    """Errors and penalties from tiny to huge."""
    for scale in ladder(rng, 1e-12, 1e10, 6):
        lams, errors = fold_errors(rng, [0.01, 0, 0.99, 1.01], 3)
        yield lams * scale, errors * scale
    # Means that agree to ten digits are still not tied.
    lams, errors = fold_errors(rng, [0.5, 0, 0.5, 2], 3)
    yield lams, 1e12 * (0.9 + 1e-10 * errors)


def best_row(lams: Array, errors: Array) -> Any:
    return np.lexsort((-lams, errors.mean(axis=1)))[0]


def standard_errors(errors: Array, ddof: int = 1) -> Array:
    return errors.std(axis=1, ddof=ddof) / np.sqrt(errors.shape[1])


@rule.mistake
def deviation_as_error(lams: Array, errors: Array) -> Pair:
    """Your limit is too high. You add the standard deviation of the folds, not the standard error
    of their mean.
    """
    i, means = best_row(lams, errors), errors.mean(axis=1)
    return lams[i], lams[means <= means[i] + errors[i].std(ddof=1)].max()


@rule.mistake
def population_deviation(lams: Array, errors: Array) -> Pair:
    """Your limit is a little too low. What does `np.std` divide by, by default?"""
    i, means = best_row(lams, errors), errors.mean(axis=1)
    return lams[i], lams[means <= means[i] + standard_errors(errors, ddof=0)[i]].max()


@rule.mistake
def each_its_own_band(lams: Array, errors: Array) -> Pair:
    """You use a different standard error for each penalty. Only the standard error of the best
    penalty sets the limit.
    """
    i, means = best_row(lams, errors), errors.mean(axis=1)
    return lams[i], lams[means <= means[i] + standard_errors(errors)].max()


@rule.mistake
def weakest_in_band(lams: Array, errors: Array) -> Pair:
    """You choose the smallest penalty within the limit. Does a small or a large penalty give the
    simpler model?
    """
    i, means = best_row(lams, errors), errors.mean(axis=1)
    return lams[i], lams[means <= means[i] + standard_errors(errors)[i]].min()


@rule.mistake
def last_in_band(lams: Array, errors: Array) -> Pair:
    """You choose the last penalty within the limit, but `lams` is not always sorted."""
    i, means = best_row(lams, errors), errors.mean(axis=1)
    return lams[i], lams[means <= means[i] + standard_errors(errors)[i]][-1]


@rule.mistake
def first_of_a_tie(lams: Array, errors: Array) -> Pair:
    """When two means tie for the lowest, you choose the first. The docstring asks for the largest
    penalty.
    """
    means = errors.mean(axis=1)
    i = means.argmin()
    return lams[i], lams[means <= means[i] + standard_errors(errors)[i]].max()


@rule.mistake(rtol=[1e-5, 1e-9])
def close_means_tied(lams: Array, errors: Array, rtol: float = 1e-5) -> Pair:
    """You treat means that are only close as a tie. Compare them exactly."""
    means = errors.mean(axis=1)
    i = np.where(np.isclose(means, means.min(), rtol, 0), lams, -1).argmax()
    return lams[i], lams[means <= means[i] + standard_errors(errors)[i]].max()


@rule.mistake
def steadiest_of_a_tie(lams: Array, errors: Array) -> Pair:
    """You break a tie by the standard error. The docstring breaks it by the size of the penalty."""
    means = errors.mean(axis=1)
    i = np.lexsort((-lams, standard_errors(errors), means))[0]
    return lams[i], lams[means <= means[i] + standard_errors(errors)[i]].max()


@rule.mistake
def error_across_penalties(lams: Array, errors: Array) -> Any:
    """Your standard error measures how the mean error varies between penalties. It must measure how
    the best penalty's error varies between folds.
    """
    i, means = best_row(lams, errors), errors.mean(axis=1)
    margin = means.std(ddof=1) / np.sqrt(errors.shape[1]) if len(lams) > 1 else 0
    return lams[i], lams[means <= means[i] + margin].max()


@rule.mistake
def stops_at_first_above(lams: Array, errors: Array) -> Any:
    """You stop at the first penalty that is above the limit. A larger penalty can be within the
    limit again.
    """
    i, means = best_row(lams, errors), errors.mean(axis=1)
    above = lams[(lams > lams[i]) & (means > means[i] + standard_errors(errors)[i])]
    return lams[i], lams[lams < min(above, default=np.inf)].max()


@rule.mistake
def divided_by_folds(lams: Array, errors: Array) -> Any:
    """Your limit is too low. A standard error divides by the square root of the number of folds."""
    i, means = best_row(lams, errors), errors.mean(axis=1)
    return lams[i], lams[means <= means[i] + errors[i].std(ddof=1) / errors.shape[1]].max()


@rule.probe
def best_has_lowest_mean(rng: Rng) -> Script:
    """Your `best` is not the penalty with the lowest mean error. Average each row over its folds
    first, and return the penalty itself.
    """
    errors = np.array([[1.0, 9, 9], [6, 5, 4], [4.5, 4.5, 12]]) * rng.uniform(1, 2)
    best, _ = yield construct(np.array([0.3, 2.5, 7.0]), errors)
    return bool(best == 2.5)


@rule.probe
def other_rows_set_no_limit(rng: Rng) -> Script:
    """Your choice changes when the other penalties' errors vary more between folds, although no
    mean changes. Only the standard error of the best penalty sets the limit.
    """
    lams, errors = fold_errors(rng, [2.2, 0, 0.5, 1.3, 3.1], 4)
    means = errors.mean(axis=1, keepdims=True)
    _, steady = yield construct(lams, means + (errors - means) * np.c_[[0.01, 1, 0.01, 0.01, 0.01]])
    _, noisy = yield construct(lams, means + (errors - means) * np.c_[[3, 1, 3, 3, 3]])
    return bool(steady == noisy)


@rule.probe
def chosen_is_not_smaller(rng: Rng) -> Script:
    """Your `chosen` is smaller than your `best`. The rule prefers the simpler model, which has the
    larger penalty.
    """
    best, chosen = yield construct(*fold_errors(rng, [0.2, 0, 0.3, 5], 4))
    return bool(chosen >= best)


@rule.probe
def one_standard_error(rng: Rng) -> Script:
    """Your `chosen` is not the largest penalty within one standard error of the best. That standard
    error comes from the best row only: its standard deviation, divided by the square root of the
    number of folds.
    """
    lams, errors = fold_errors(rng, [2, 0, 0.5, 0.95, 1.05, 3], 3)
    _, chosen = yield construct(lams, errors)
    return bool(chosen == lams[3])


@rule.also_right
def rule_by_loop(lams: Array, errors: Array) -> Pair:
    rows = dict(zip(lams.tolist(), errors.tolist(), strict=True))
    best = min(rows, key=lambda lam: (statistics.mean(rows[lam]), -lam))
    margin = math.sqrt(statistics.variance(rows[best]) / len(rows[best]))
    limit = statistics.mean(rows[best]) + margin
    return best, max(lam for lam in rows if statistics.mean(rows[lam]) <= limit)


@rule.also_right
def strongest_first(lams: Array, errors: Array) -> Pair:
    order = np.argsort(-lams)
    means = errors[order].mean(axis=1)
    best = order[means.argmin()]
    margin = errors[best].std() / np.sqrt(errors.shape[1] - 1)
    return lams[best], lams[order[np.argmax(means - means.min() <= margin)]]
