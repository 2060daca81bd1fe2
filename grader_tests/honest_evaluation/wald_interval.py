import math
from statistics import NormalDist
from typing import Any

import numpy as np
from scipy import special, stats

from grader_tests.honest_evaluation._inputs import between, confidences
from mlcourse.exercises import Calls, Exercise, Rng, Script, call, construct
from solutions import honest_evaluation as solutions

wald = Exercise(solutions.wald_interval, rtol=0, banned=["statsmodels"])
wald.example("90 right out of 100", "wald_interval(90, 100)")
wald.example("not clipped, at 99%", "wald_interval(1, 20, confidence=0.99)")


@wald.case(points=1.5)
def wald_counts(rng: Rng) -> Calls:
    """Test sets from ten cases to a million."""
    for n in (10, 25, 143, 2000, 50_000, 1_000_000):
        yield between(rng, n // 3, n - n // 4), n


@wald.corner(points=1.5)
def wald_extremes(rng: Rng) -> Calls:
    """Few successes or few failures, down to none."""
    for n in (between(rng, 5, 20), 1, 2, 1_000_000):
        for k in (1, n - 1, 0, n):
            yield k, n


@wald.case(points=1.5)
def wald_confidences(rng: Rng) -> Calls:
    """Confidence from 50% to 99.99%."""
    for confidence in confidences(rng):
        yield call(between(rng, 5, 35), 40, confidence=confidence)
    yield call(between(rng, 5, 35), 40, confidence=rng.uniform(0.9501, 0.9504))


@wald.stated(points=0.5, values={"10.normal_multiplier": lambda ends: (ends[1] - 0.5) / 0.05})
def half_of_a_hundred() -> tuple[int, int]:
    """The number of standard errors in a 95% interval, as in the course reading."""
    return 50, 100


def ends_around(k: int, n: int, z: float) -> tuple[float, float]:
    half_width = z * math.sqrt(k * (n - k) / n**3)
    return k / n - half_width, k / n + half_width


@wald.mistake
def fixed_multiplier(k: int, n: int, confidence: float = 0.95) -> Any:
    """Your multiplier is always 1.96. Compute it from `confidence`, and do not round it."""
    return ends_around(k, n, 1.96)


@wald.mistake
def one_tail_left_out(k: int, n: int, confidence: float = 0.95) -> Any:
    """Your $z$ has all of `1 - confidence` above it. That probability must be divided between two
    tails.
    """
    return ends_around(k, n, special.ndtri(confidence))


@wald.mistake
def clipped_ends(k: int, n: int, confidence: float = 0.95) -> Any:
    """You clip the ends to [0, 1]. Do not clip them: an end outside that range shows that the
    method fails.
    """
    return np.clip(ends_around(k, n, special.ndtri((1 + confidence) / 2)), 0, 1)


@wald.mistake
def normal_with_zero_scale(k: int, n: int, confidence: float = 0.95) -> Any:
    """You get NaN at $k = 0$ and $k = n$. SciPy has no normal distribution with a scale of 0."""
    return stats.norm.interval(confidence, k / n, math.sqrt(k * (n - k) / n**3))


@wald.mistake
def one_case_deviation(k: int, n: int, confidence: float = 0.95) -> Any:
    """You use the standard deviation of one case.
    The standard error of a mean falls as $n$ grows.
    """
    return ends_around(k, n, special.ndtri((1 + confidence) / 2) * math.sqrt(n))


@wald.mistake
def worst_case_error(k: int, n: int, confidence: float = 0.95) -> Any:
    """You compute the standard error with $p = 1/2$. The Wald interval uses the measured
    proportion.
    """
    half_width = special.ndtri((1 + confidence) / 2) * math.sqrt(0.25 / n)
    return k / n - half_width, k / n + half_width


@wald.mistake
def wilson(k: int, n: int, confidence: float = 0.95) -> Any:
    """This is the Wilson interval.
    The Wald interval is simpler, and its centre is exactly `k / n`.
    """
    z = special.ndtri((1 + confidence) / 2)
    half_width = z * math.sqrt(k * (n - k) / n + z**2 / 4)
    return (k + z**2 / 2 - half_width) / (n + z**2), (k + z**2 / 2 + half_width) / (n + z**2)


@wald.mistake
def student_t(k: int, n: int, confidence: float = 0.95) -> Any:
    """You use the $t$ distribution. The Wald interval takes $z$ from the standard normal
    distribution.
    """
    return ends_around(k, n, special.stdtrit(max(n - 1, 1), (1 + confidence) / 2))


@wald.probe
def centred_on_the_proportion(rng: Rng) -> Script:
    """The centre of your interval is not `k / n`. The Wald interval extends equally far on both
    sides of the measured proportion.
    """
    k = between(rng, 25, 30)
    low, high = yield construct(k, 40)
    return np.allclose((low + high) / 2, k / 40)


@wald.probe
def width_falls_with_root_n(rng: Rng) -> Script:
    r"""With four times as many cases and the same proportion, your interval is not half as wide.
    The standard error is proportional to $1/\sqrt n$, and $z$ does not depend on $n$.
    """
    k = between(rng, 12, 15)
    few = yield construct(k, 20)
    many = yield construct(4 * k, 80)
    return np.allclose(np.ptp(few), 2 * np.ptp(many))


@wald.also_right
def by_library_interval(k: int, n: int, confidence: float = 0.95) -> Any:
    return k / n + np.array(stats.norm.interval(confidence)) * np.sqrt(k * (1 - k / n)) / n


@wald.also_right
def by_standard_library(k: int, n: int, confidence: float = 0.95) -> Any:
    return ends_around(k, n, -NormalDist().inv_cdf((1 - confidence) / 2))
