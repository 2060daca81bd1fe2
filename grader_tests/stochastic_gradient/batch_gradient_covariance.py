import math
from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import stochastic_gradient as solutions
from solutions.given import regression_data

covariance = Exercise(solutions.batch_gradient_covariance)
covariance.example(
    "with replacement",
    """
    G = np.array([[1.0, 2.0], [3.0, 1.0], [-1.0, 0.0], [5.0, 5.0]])
    batch_gradient_covariance(G, 2)
    """,
)
covariance.example("without replacement", "batch_gradient_covariance(G, 2, replace=False)")
covariance.example("one weight", "batch_gradient_covariance(np.array([[1], [4]]), 1)")


@covariance.judge
def close_for_the_scale(got: Array, expected: Array, G: Array, *args: Any, **kwargs: Any) -> bool:
    return bool(np.abs(got - expected).max() <= 1e-9 * np.max(G**2))


@covariance.case(points=3.3)
def with_replacement(rng: Rng) -> Calls:
    """Independent draws, in batches smaller and larger than the data."""
    for n, d, size in [(3, 2, 2), (3, 3, 1), (4, 2, 4), (2, 4, 7), (150, 5, 1000)]:
        yield rng.normal(1, 1, (n, d)), size
    yield call(rng.normal(1, 1, (5, 2)), 3, replace=True)


@covariance.case(points=3.2)
def without_replacement(rng: Rng) -> Calls:
    """Distinct rows, from one of them to all of them."""
    for n, d, size in [(3, 2, 2), (3, 3, 1), (2, 4, 1), (2, 2, 2), (5, 2, 5), (150, 5, 149)]:
        yield call(rng.normal(1, 1, (n, d)), size, replace=False)
    yield rng.normal(1, 1, (9, 2)), 4, False
    yield rng.normal(1, 1, (400, 1)), 2, False


@covariance.corner(points=1.7)
def one_row_or_column(rng: Rng) -> Calls:
    """A single weight, a single example, and a weight whose gradient never varies."""
    for replace in (True, False):
        for n, d, size in [(4, 1, 2), (1, 2, 1), (1, 1, 1)]:
            yield rng.normal(1, 1, (n, d)), size, replace
    yield rng.normal(1, 1, (1, 2)), 3
    yield np.c_[rng.normal(size=2)[[0, 0, 1]], np.zeros(3)], 2


@covariance.corner(points=1.3)
def scales_and_integers(rng: Rng) -> Calls:
    """Integer gradients, and gradients from very small to very large."""
    for replace in (True, False):
        yield whole_numbers(rng, 7, 2, high=3), 3, replace
        for scale in (1e-6, 1e-3, 1e6):
            yield scale * rng.normal(1, 1, (5, 2)), 2, replace
    yield 1e-6 * rng.uniform(1, 1.005, (5, 2)), 2


@covariance.stated(
    points=0.5,
    values={
        "04.batch_noise_ratio": lambda small, large, *_: math.sqrt(large.trace() / small.trace()),
        "04.full_batch_variance_factor": lambda *found: found[3].trace() / found[2].trace(),
    },
)
def stated_batches() -> Calls:
    """The course reading's effects of a batch four times larger, and of a batch of all the rows."""
    X, y = regression_data()
    for size, replace in [(8, True), (32, True), (200, True), (200, False)]:
        yield -2 * y[:, None] * X, size, replace


def spread(G: Array) -> Array:
    return np.atleast_2d(np.cov(G, rowvar=False, bias=True)) if len(G) > 1 else 0 * G.T @ G


def share_left(n: int, size: int, replace: bool) -> float:
    return 1 if replace else (n - size) / max(n - 1, 1)


@covariance.mistake
def sample_covariance(G: Array, batch_size: int, replace: bool = True) -> Array:
    """You divide by $N - 1$, as `np.cov` does by default. These rows are the whole population."""
    C = np.atleast_2d(np.cov(G, rowvar=False))
    return C / batch_size * share_left(len(G), batch_size, replace)


@covariance.mistake
def uncentred(G: Array, batch_size: int, replace: bool = True) -> Array:
    """You do not subtract the mean gradient. A covariance measures variation around the mean, and
    the mean gradient may not be zero."""
    return G.T @ G / len(G) / batch_size * share_left(len(G), batch_size, replace)


@covariance.mistake
def replace_ignored(G: Array, batch_size: int, replace: bool = True) -> Array:
    """You treat the draws as independent even when `replace` is False. Try a batch of all rows."""
    return spread(G) / batch_size


@covariance.mistake
def rough_correction(G: Array, batch_size: int, replace: bool = True) -> Array:
    """Your factor for drawing without replacement is slightly wrong. Check it at $B = 1$, where
    replacement makes no difference."""
    return spread(G) / batch_size * (1 if replace else 1 - batch_size / len(G))


@covariance.mistake(as_nan=[False, True])
def lone_row_divides_by_zero(
    G: Array, batch_size: int, replace: bool = True, as_nan: bool = False
) -> Array:
    """With one row and no replacement, your factor is $0/0$. There is only one possible batch then,
    so what is its variance?"""
    if as_nan and not replace:
        return spread(G) / batch_size * (len(G) - batch_size) / (len(G) - 1)
    return spread(G) / batch_size * (1 if replace else (len(G) - batch_size) / (len(G) - 1))


@covariance.mistake(share=[0.05, 0.1])
def small_batches_uncorrected(
    G: Array, batch_size: int, replace: bool = True, share: float = 0.05
) -> Array:
    """You omit the factor for drawing without replacement when the batch is small. That factor is
    near 1, but not exactly 1."""
    small = batch_size < share * len(G)
    return spread(G) / batch_size * share_left(len(G), batch_size, replace or small)


@covariance.mistake
def one_example(G: Array, batch_size: int, replace: bool = True) -> Any:
    """Your result is the covariance of one example's gradient, without division by the batch size.
    The mean of a batch varies less than one example."""
    return spread(G) * share_left(len(G), batch_size, replace)


@covariance.mistake
def covariance_of_the_sum(G: Array, batch_size: int, replace: bool = True) -> Any:
    """Your result is the covariance of the sum of the batch. The batch gradient is the mean."""
    return spread(G) * batch_size * share_left(len(G), batch_size, replace)


@covariance.mistake(power=[0.5, 2.0])
def wrong_power_of_the_size(
    G: Array, batch_size: int, replace: bool = True, power: float = 0.5
) -> Any:
    """You divide by the wrong power of the batch size. Use your derivation for the variance of a
    mean, not for its standard deviation."""
    return spread(G) / batch_size**power * share_left(len(G), batch_size, replace)


@covariance.mistake
def variances_only(G: Array, batch_size: int, replace: bool = True) -> Any:
    """You keep only the variances, on the diagonal. The gradients of different weights can be
    correlated."""
    return np.diag(np.diag(solutions.batch_gradient_covariance(G, batch_size, replace)))


@covariance.mistake
def root_of_the_correction(G: Array, batch_size: int, replace: bool = True) -> Any:
    """You use the square root of the factor for drawing without replacement. That form is for a
    standard deviation, and this is a covariance."""
    return spread(G) / batch_size * share_left(len(G), batch_size, replace) ** 0.5


@covariance.mistake
def correction_for_both(G: Array, batch_size: int, replace: bool = True) -> Any:
    """You apply the factor for drawing without replacement even when `replace` is True. Independent
    draws need no such factor."""
    return spread(G) / batch_size * share_left(len(G), batch_size, False)


@covariance.probe
def is_exact(rng: Rng) -> Script:
    """Your result is different each time for the same arguments. Compute the exact covariance from
    a formula, and do not draw random batches."""
    G = rng.normal(1, 1, (6, 2))
    return close((yield construct(G, 3, True)), (yield construct(G, 3, True)))


@covariance.probe
def is_centred(rng: Rng) -> Script:
    """Your result changes when the same vector is added to every gradient. A covariance measures
    variation around the mean, so subtract the mean of each column."""
    G = rng.normal(1, 1, (6, 2))
    return close((yield construct(G, 2, True)), (yield construct(G + [3, -5], 2, True)))


@covariance.probe
def uses_every_row(rng: Rng) -> Script:
    """Your result changes when the rows of `G` are reordered. A batch is random, so its covariance
    depends on all the rows equally."""
    G = rng.normal(1, 1, (6, 2))
    return close((yield construct(G, 3, True)), (yield construct(G[::-1].copy(), 3, True)))


@covariance.probe
def falls_with_the_batch_size(rng: Rng) -> Script:
    """With replacement, your result is not halved when the batch size is doubled. The variance of a
    mean of independent draws is inversely proportional to their number."""
    G = rng.normal(1, 1, (6, 2))
    small = yield construct(G, 2, True)
    return close(small / 2, (yield construct(G, 4, True)))


@covariance.probe
def one_draw(rng: Rng) -> Script:
    """For a batch of one row, your result is not the covariance matrix $C$ of the rows of `G`. One
    draw gives each row with probability $1/N$. So each entry of $C$ is the covariance of two
    columns, with the divisor $N$.
    """
    return (
        yield from agrees(solutions.batch_gradient_covariance, rng.normal(1, 1, (6, 2)), 1, True)
    )


@covariance.probe
def correction_for_distinct_rows(rng: Rng) -> Script:
    """Your result is correct with replacement, but not without it. Without replacement, the draws
    are negatively correlated. The factor for this must be 1 for a batch of one row, and 0 for a
    batch of all the rows."""
    G, right = rng.normal(1, 1, (6, 2)), solutions.batch_gradient_covariance
    independent = yield from agrees(right, G, 3, True)
    return not independent or (yield from agrees(right, G, 3, False))


@covariance.also_right
def covariance_by_loop(G: Array, batch_size: int, replace: bool = True) -> Array:
    total, mean = np.zeros((G.shape[1], G.shape[1])), sum(G) / len(G)
    for row in G:
        total += np.outer(row - mean, row - mean) / len(G)
    return total / batch_size * share_left(len(G), batch_size, replace)


@covariance.also_right
def from_moments(G: Array, batch_size: int, replace: bool = True) -> Array:
    one = G.T @ G / len(G) - np.outer(G.mean(axis=0), G.mean(axis=0))
    pair = 0 if replace or len(G) == 1 else -one / (len(G) - 1)
    return (one + (batch_size - 1) * pair) / batch_size
