import math
from statistics import NormalDist
from typing import Any

import numpy as np
from scipy import special, stats

from grader_tests.honest_evaluation._inputs import between, confidences
from mlcourse.exercises import Calls, Exercise, Rng, call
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
    """The reading's number of standard errors in a 95% interval."""
    return 50, 100


def spread_about(k: int, n: int, z: float) -> tuple[float, float]:
    half_width = z * math.sqrt(k * (n - k) / n**3)
    return k / n - half_width, k / n + half_width


@wald.mistake
def fixed_multiplier(k: int, n: int, confidence: float = 0.95) -> Any:
    """Your multiplier is always 1.96. It should follow from `confidence`, unrounded."""
    return spread_about(k, n, 1.96)


@wald.mistake
def one_tail_left_out(k: int, n: int, confidence: float = 0.95) -> Any:
    """Your $z$ leaves all of `1 - confidence` above it. The interval can miss on two sides."""
    return spread_about(k, n, special.ndtri(confidence))


@wald.mistake
def clipped_ends(k: int, n: int, confidence: float = 0.95) -> Any:
    """You clip the ends to [0, 1]. The contract leaves them, as a sign that the method fails."""
    return np.clip(spread_about(k, n, special.ndtri((1 + confidence) / 2)), 0, 1)


@wald.mistake
def normal_without_spread(k: int, n: int, confidence: float = 0.95) -> Any:
    """You get NaN at $k = 0$ and $k = n$. SciPy has no normal distribution with a scale of 0."""
    return stats.norm.interval(confidence, k / n, math.sqrt(k * (n - k) / n**3))


@wald.also_right
def by_library_interval(k: int, n: int, confidence: float = 0.95) -> Any:
    return k / n + np.array(stats.norm.interval(confidence)) * np.sqrt(k * (1 - k / n)) / n


@wald.also_right
def by_standard_library(k: int, n: int, confidence: float = 0.95) -> Any:
    return spread_about(k, n, -NormalDist().inv_cdf((1 - confidence) / 2))
