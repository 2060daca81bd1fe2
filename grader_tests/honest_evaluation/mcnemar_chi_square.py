import math
from statistics import NormalDist
from typing import Any

from scipy import special, stats

from grader_tests.honest_evaluation._inputs import between
from mlcourse.exercises import Calls, Exercise, Rng, call
from solutions import honest_evaluation as solutions

chi_square = Exercise(solutions.mcnemar_chi_square, rtol=1e-8, atol=1e-8, banned=["statsmodels"])
chi_square.example("15 against 6", "mcnemar_chi_square(15, 6)")
chi_square.example("a tie, at the 1% level", "mcnemar_chi_square(4, 4, level=0.01)")


@chi_square.case(points=2)
def either_ahead(rng: Rng) -> Calls:
    """Either model ahead, by a little or a lot."""
    for top in (5, 20, 300, 9000):
        fewer = between(rng, 1, top)
        for more in (fewer + between(rng, 2, 9), fewer + 1, 10_000):
            yield from [(more, fewer), (fewer, more)]


@chi_square.corner(points=1.5)
def ties_and_zeros(rng: Rng) -> Calls:
    """Equal counts, and counts of zero."""
    count = between(rng, 2, 30)
    yield from [(count, count), (0, 0), (1, 1), (1, 0), (0, 1), (count, 0), (0, count)]


@chi_square.case(points=1)
def other_levels(rng: Rng) -> Calls:
    """Levels from one in a million to a half."""
    for level in (rng.uniform(0.06, 0.4), 0.01, rng.uniform(1e-4, 1e-3), 1e-6, 0.5):
        yield call(between(rng, 10, 30), between(rng, 1, 8), level=level)
    yield call(0, 0, level=rng.uniform(0.1, 0.4))


@chi_square.stated(points=0.5, values={"10.chi_square_cutoff": lambda result: result[2]})
def five_per_cent() -> tuple[int, int]:
    """The reading's cutoff at the 5% level."""
    return 8, 0


@chi_square.mistake
def signed_gap(n10: int, n01: int, level: float = 0.05) -> Any:
    """Your correction goes wrong when B is ahead. Swapping the counts should change nothing."""
    gap, total = n10 - n01, max(n10 + n01, 1)
    return gap**2 / total, max(gap - 1, 0) ** 2 / total, special.chdtri(1, level)


@chi_square.mistake
def corrected_past_zero(n10: int, n01: int, level: float = 0.05) -> Any:
    """With equal counts your correction takes the gap below 0, and squaring makes it evidence."""
    gap, total = abs(n10 - n01), n10 + n01 or math.inf
    return gap**2 / total, (gap - 1) ** 2 / total, special.chdtri(1, level)


@chi_square.mistake
def divided_by_zero(n10: int, n01: int, level: float = 0.05) -> Any:
    """With no discordant case you divide by zero. See what the contract says for that."""
    gap, total = abs(n10 - n01), n10 + n01
    return gap**2 / total, max(gap - 1, 0) ** 2 / total, special.chdtri(1, level)


@chi_square.mistake
def level_halved(n10: int, n01: int, level: float = 0.05) -> Any:
    """Your cutoff is too high. Squaring the gap has already folded its two tails into one."""
    gap, total = abs(n10 - n01), max(n10 + n01, 1)
    return gap**2 / total, max(gap - 1, 0) ** 2 / total, special.chdtri(1, level / 2)


@chi_square.also_right
def as_squared_normals(n10: int, n01: int, level: float = 0.05) -> Any:
    cutoff = NormalDist().inv_cdf(level / 2) ** 2
    if n10 == n01:
        return 0, 0, cutoff
    sd = math.sqrt(n10 + n01)
    return ((n10 - n01) / sd) ** 2, ((abs(n10 - n01) - 1) / sd) ** 2, cutoff


@chi_square.also_right
def observed_against_expected(n10: int, n01: int, level: float = 0.05) -> Any:
    expected, plain, corrected = (n10 + n01) / 2, 0.0, 0.0
    for observed in (n10, n01):
        if observed != expected:
            plain += (observed - expected) ** 2 / expected
            corrected += (abs(observed - expected) - 0.5) ** 2 / expected
    return plain, corrected, stats.chi2.ppf(1 - level, df=1)
