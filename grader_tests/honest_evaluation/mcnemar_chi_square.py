import math
from statistics import NormalDist
from typing import Any

from scipy import special, stats

from grader_tests.honest_evaluation._inputs import between
from mlcourse.exercises import Calls, Exercise, Rng, Script, call, construct
from solutions import honest_evaluation as solutions

chi_square = Exercise(solutions.mcnemar_chi_square, rtol=1e-8, atol=1e-8, banned=["statsmodels"])
chi_square.example("15 against 6", "mcnemar_chi_square(15, 6)")
chi_square.example("a tie, at the 1% level", "mcnemar_chi_square(4, 4, level=0.01)")


@chi_square.case(points=2)
def either_ahead(rng: Rng) -> Calls:
    """Either model better, by a little or by a lot."""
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
    """The cutoff at the 5% level, as in the course reading."""
    return 8, 0


@chi_square.mistake
def signed_gap(n10: int, n01: int, level: float = 0.05) -> Any:
    """Your correction is wrong when `n01` is the larger count. Swapping the counts should change
    nothing.
    """
    gap, total = n10 - n01, max(n10 + n01, 1)
    return gap**2 / total, max(gap - 1, 0) ** 2 / total, special.chdtri(1, level)


@chi_square.mistake
def corrected_past_zero(n10: int, n01: int, level: float = 0.05) -> Any:
    """With equal counts your correction makes the difference negative, and its square is positive.
    Use 0 instead.
    """
    gap, total = abs(n10 - n01), n10 + n01 or math.inf
    return gap**2 / total, (gap - 1) ** 2 / total, special.chdtri(1, level)


@chi_square.mistake
def divided_by_zero(n10: int, n01: int, level: float = 0.05) -> Any:
    """With no discordant case you divide by zero. See what the docstring says for that."""
    gap, total = abs(n10 - n01), n10 + n01
    return gap**2 / total, max(gap - 1, 0) ** 2 / total, special.chdtri(1, level)


@chi_square.mistake
def level_halved(n10: int, n01: int, level: float = 0.05) -> Any:
    """Your cutoff is too high. The squared difference already includes both directions, so do not
    halve `level`.
    """
    gap, total = abs(n10 - n01), max(n10 + n01, 1)
    return gap**2 / total, max(gap - 1, 0) ** 2 / total, special.chdtri(1, level / 2)


@chi_square.mistake
def lower_tail_cutoff(n10: int, n01: int, level: float = 0.05) -> Any:
    """Your cutoff has probability `level` below it. It must have probability `level` above it."""
    gap, total = abs(n10 - n01), max(n10 + n01, 1)
    return gap**2 / total, max(gap - 1, 0) ** 2 / total, special.chdtri(1, 1 - level)


@chi_square.mistake
def corrected_after_squaring(n10: int, n01: int, level: float = 0.05) -> Any:
    """You subtract 1 after squaring. The continuity correction subtracts 1 from the absolute
    difference, before squaring.
    """
    gap, total = abs(n10 - n01), max(n10 + n01, 1)
    return gap**2 / total, max(gap**2 - 1, 0) / total, special.chdtri(1, level)


@chi_square.mistake
def half_correction(n10: int, n01: int, level: float = 0.05) -> Any:
    """You subtract 0.5 from the difference. Each of the two counts moves by 0.5, so their
    difference changes by 1.
    """
    gap, total = abs(n10 - n01), max(n10 + n01, 1)
    return gap**2 / total, max(gap - 0.5, 0) ** 2 / total, special.chdtri(1, level)


@chi_square.probe
def cutoff_has_the_level(rng: Rng) -> Script:
    r"""A $\chi^2$ variable with one degree of freedom does not exceed your cutoff with probability
    `level`. The cutoff is a quantile of that distribution, and does not depend on the counts.
    """
    level = rng.uniform(0.02, 0.2)
    result = yield construct(12, 5, level)
    return bool(abs(special.chdtrc(1, result[2]) - level) < 1e-3)


@chi_square.probe
def counts_can_be_swapped(rng: Rng) -> Script:
    """Your statistics change when the counts are swapped. The test treats both models equally. Each
    statistic depends only on the absolute difference of the counts and on their sum.
    """
    more = between(rng, 9, 20)
    first = yield construct(more, 4)
    swapped = yield construct(4, more)
    return all(map(math.isclose, first, swapped))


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
