import math
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import special, stats

from grader_tests._agreement import agrees
from grader_tests.honest_evaluation._inputs import between
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import honest_evaluation as solutions

mcnemar = Exercise(solutions.mcnemar_exact, rtol=0, banned=["statsmodels"])
mcnemar.example(
    "five cases where only A is right, and one where only B is",
    """
    a = np.array([1, 1, 1, 1, 1, 0, 1, 0])
    b = np.array([0, 0, 0, 0, 0, 1, 1, 0])
    mcnemar_exact(a, b)
    """,
)
mcnemar.example("no discordant case, as booleans", "mcnemar_exact(a == 1, a == 1)")
mcnemar.example(
    "1,200 discordant cases", "mcnemar_exact(np.arange(1200) < 570, np.arange(1200) >= 570)"
)


def outcomes(rng: Rng, n10: int, n01: int, n11: int = 2, n00: int = 1) -> tuple[Array, Array]:
    """Two bool arrays with these four counts, in a random order."""
    cells = rng.permutation(np.repeat([2, 1, 3, 0], [n10, n01, n11, n00]))
    return cells >= 2, cells % 2 == 1


def near_even(rng: Rng, n: int, low: float, high: float) -> tuple[int, int]:
    """Counts that add to n and lie from low to high standard deviations off an even split."""
    fewer = max(int((n - rng.uniform(low, high) * math.sqrt(n)) / 2), 0)
    return (fewer, n - fewer) if rng.random() < 0.5 else (n - fewer, fewer)


@mcnemar.case(points=5)
def few_discordant(rng: Rng) -> Calls:
    """A few discordant cases, with either model better, and with one count of zero."""
    for more in range(2, 8):
        for fewer in range(more - 1):
            yield outcomes(rng, more, fewer, between(rng, 1, 3), between(rng, 0, 2))
            yield outcomes(rng, fewer, more, between(rng, 0, 3), between(rng, 1, 2))
    # Here one model is always right and the other never.
    yield outcomes(rng, between(rng, 3, 9), 0, 0, 0)
    yield outcomes(rng, 0, between(rng, 3, 9), 0, 0)


@mcnemar.corner(points=0.8)
def even_splits(rng: Rng) -> Calls:
    """Counts that are equal, or differ by one."""
    for count in (1, 2, between(rng, 3, 9), between(rng, 15, 40), between(rng, 100, 200)):
        for n10, n01 in [(count, count), (count, count - 1), (count - 1, count)]:
            yield outcomes(rng, n10, n01)
    for n10, n01 in [(1, 0), (0, 1), (1, 1)]:
        yield outcomes(rng, n10, n01, 0, 0)


@mcnemar.corner(points=0.5)
def no_discordant(rng: Rng) -> Calls:
    """Models that agree on every case, and empty arrays."""
    for n11, n00 in [(between(rng, 2, 4), 2), (4, 0), (0, 4), (1, 0), (0, 1), (0, 0), (150, 50)]:
        a, b = outcomes(rng, 0, 0, n11, n00)
        yield from [(a, b), (a.astype(int), b.astype(int))]


@mcnemar.corner(points=1)
def integer_outcomes(rng: Rng) -> Calls:
    """Arrays of the ints 0 and 1, alone or together with an array of booleans."""
    for counts in [(3, 1), (1, between(rng, 4, 8)), (0, 4, 0, 0), (2, 2), (1, 0, 0, 0), (30, 45)]:
        a, b = outcomes(rng, *counts)
        yield from [(a.astype(int), b.astype(int)), (a.astype(int), b), (a, b.astype(int))]
    a, b = outcomes(rng, *near_even(rng, 600, 1.5, 2.5), 40, 20)
    yield a.astype(int), b.astype(int)


@mcnemar.case(points=3.4)
def moderate_counts(rng: Rng) -> Calls:
    """From ten to several hundred discordant cases, with p-values from large to tiny."""
    for n in [*range(10, 34), 40, 50, 62, 63, 64, 65, 100, 128, 171, 200, 256, 350, 500]:
        yield outcomes(rng, *near_even(rng, n, 0.5, 2.8), between(rng, 0, n // 4), 1)
    # These p-values fall from 1e-3 to below the tolerance, so rounding or a floor shows.
    for fewer in range(17, 3, -1):
        yield outcomes(rng, *rng.permutation([fewer, 60 - fewer]))
    for n in (between(rng, 12, 20), 29, 70):
        yield outcomes(rng, *rng.permutation([0, n]))
    yield outcomes(rng, *near_even(rng, 400, 4.2, 5))


@mcnemar.corner(points=1.3)
def large_counts(rng: Rng) -> Calls:
    """Up to 5,000 discordant cases, and a large test set with few discordant cases."""
    yield outcomes(rng, *near_even(rng, 24, 1.5, 2.5))
    yield outcomes(rng, *near_even(rng, between(rng, 1024, 1074), 1.5, 2.5))
    yield outcomes(rng, *near_even(rng, between(rng, 1200, 1300), 3, 4), 300, 100)
    yield from [outcomes(rng, 0, 1100), outcomes(rng, 1100, 3), outcomes(rng, 550, 550)]
    yield outcomes(rng, *near_even(rng, 30, 1.5, 2.5), 66_000, 4000)
    # One call only, since a math.comb loop takes over a second here. It is past any switch, and
    # the corrected normal form errs by 1e-6 at this split, though hardly at all one sd out.
    yield outcomes(rng, *near_even(rng, 5000, 0.2, 0.6), 700, 300)


def discordant(a: Array, b: Array) -> tuple[int, int]:
    return int(np.sum(a > b)), int(np.sum(a < b))


def lower_tail(k: int, n: int) -> float:
    """P(X <= k) for n fair coins."""
    return 0.0 if k < 0 else 1.0 if k >= n else float(special.betainc(n - k, k + 1, 0.5))


def two_sided(n10: int, n01: int) -> float:
    return min(1.0, 2 * lower_tail(min(n10, n01), n10 + n01))


def chi_square_p(n10: int, n01: int, shrink: Callable) -> float:
    return float(special.chdtrc(1, shrink(abs(n10 - n01)) ** 2 / (n10 + n01))) if n10 + n01 else 1


def ways_up_to(k: int, n: int) -> int:
    """The sum of C(n, j) for j from 0 to k, in exact integers."""
    total, ways = 0, 1
    for j in range(k + 1):
        total, ways = total + ways, ways * (n - j) // (j + 1)
    return total


@mcnemar.mistake(form=["plain", "corrected", "corrected to zero"])
def chi_square_instead(correct_a: Array, correct_b: Array, form: str = "plain") -> Any:
    r"""Your p-value comes from a $\chi^2$ or normal approximation. The exact test uses the binomial
    distribution.
    """
    n10, n01 = discordant(correct_a, correct_b)
    if form == "corrected to zero":
        return n10, n01, chi_square_p(n10, n01, lambda gap: max(gap - 1, 0))
    return n10, n01, chi_square_p(n10, n01, lambda gap: gap - (form == "corrected"))


@mcnemar.mistake(limit=[20, 24, 25, 30, 50, 100, 200, 500, 1000, 2000, 4999])
def approximate_when_large(correct_a: Array, correct_b: Array, limit: int = 24) -> Any:
    """Your p-value is exact for small counts and approximate for large ones. It must always be
    exact.
    """
    n10, n01 = discordant(correct_a, correct_b)
    if n10 + n01 > limit:
        return n10, n01, chi_square_p(n10, n01, lambda gap: gap - 1)
    return n10, n01, two_sided(n10, n01)


@mcnemar.mistake(side=["smaller", "a", "b"])
def one_sided(correct_a: Array, correct_b: Array, side: str = "smaller") -> Any:
    """You count only one tail. Counts that differ by the same amount in the other direction are
    just as surprising.
    """
    n10, n01 = discordant(correct_a, correct_b)
    return n10, n01, lower_tail({"smaller": min(n10, n01), "a": n01, "b": n10}[side], n10 + n01)


@mcnemar.mistake
def mid_p(correct_a: Array, correct_b: Array) -> Any:
    """This is the mid-p value, which includes only half the probability of the observed counts.
    Include all of it.
    """
    n10, n01 = discordant(correct_a, correct_b)
    k, n = min(n10, n01), n10 + n01
    return n10, n01, min(1, lower_tail(k, n) + lower_tail(k - 1, n))


@mcnemar.mistake
def observed_left_out(correct_a: Array, correct_b: Array) -> Any:
    """Your tail has one term too few. It must include the counts that were observed."""
    n10, n01 = discordant(correct_a, correct_b)
    return n10, n01, 2 * lower_tail(min(n10, n01) - 1, n10 + n01) if n10 + n01 else 1


@mcnemar.mistake(when_none=[1, 2])
def above_one(correct_a: Array, correct_b: Array, when_none: int = 1) -> Any:
    """With equal counts your two tails overlap, and your probability is above 1."""
    n10, n01 = discordant(correct_a, correct_b)
    return n10, n01, 2 * lower_tail(min(n10, n01), n10 + n01) if n10 + n01 else when_none


@mcnemar.mistake(count=["n10", "n01"])
def always_the_lower_tail(correct_a: Array, correct_b: Array, count: str = "n10") -> Any:
    """Your p-value is wrong when one of the models is better. Swapping the models should not change
    it.
    """
    n10, n01 = discordant(correct_a, correct_b)
    return n10, n01, min(1, 2 * lower_tail(n10 if count == "n10" else n01, n10 + n01))


@mcnemar.mistake
def one_zero_count(correct_a: Array, correct_b: Array) -> Any:
    """You return 1 when either count is 0. But if one model is right on every discordant case, that
    is the strongest evidence.
    """
    n10, n01 = discordant(correct_a, correct_b)
    return n10, n01, two_sided(n10, n01) if n10 and n01 else 1


@mcnemar.mistake(result=["error", "nan", "0"])
def no_tosses(correct_a: Array, correct_b: Array, result: str = "error") -> Any:
    """You are right except when no case is discordant. See what the docstring says for that."""
    n10, n01 = discordant(correct_a, correct_b)
    if n10 + n01:
        return n10, n01, two_sided(n10, n01)
    return 0, 0, stats.binomtest(0, 0).pvalue if result == "error" else float(result)


@mcnemar.mistake(
    part=[
        "int64 factorial",
        "int64 power",
        "float power",
        "float divisor",
        "float term",
        "float comb",
    ]
)
def out_of_range(correct_a: Array, correct_b: Array, part: str = "float power") -> Any:
    """At large counts a factorial, a coefficient or $2^n$ overflows, or $0.5^n$ underflows.

    The p-value itself is not extreme. Compute it with Python ints, logarithms or `scipy.stats`.
    """
    n10, n01 = discordant(correct_a, correct_b)
    k, n = min(n10, n01), n10 + n01
    j = np.arange(k + 1)
    tail: Any
    if part == "int64 factorial":
        factorial = np.cumprod(np.r_[1, np.arange(1, n + 1)])
        tail = np.sum(factorial[n] / factorial[j] / factorial[n - j]) * 0.5**n
    elif part == "int64 power":
        tail = ways_up_to(k, n) / 2 ** np.int64(n)
    elif part == "float power":
        tail = ways_up_to(k, n) * 0.5**n
    elif part == "float divisor":
        tail = ways_up_to(k, n) / 2.0**n
    elif part == "float term":
        tail = np.sum(np.cumprod(np.r_[0.5**n, (n - j[:-1]) / j[1:]]))
    else:
        tail = np.sum(special.comb(n, j) * 0.5**n)
    return n10, n01, min(1, 2 * tail)


@mcnemar.mistake(joined_by=["logical_and", "product"])
def inverted_integers(correct_a: Array, correct_b: Array, joined_by: str = "logical_and") -> Any:
    """On ints, `~` turns 0 into -1 and 1 into -2, and both count as true. Check the dtype."""
    join = np.logical_and if joined_by == "logical_and" else np.multiply
    n10, n01 = int(join(correct_a, ~correct_b).sum()), int(join(~correct_a, correct_b).sum())
    return n10, n01, min(1, 2 * stats.binom.cdf(min(n10, n01), n10 + n01, 0.5))


@mcnemar.mistake
def bools_subtracted(correct_a: Array, correct_b: Array) -> Any:
    """NumPy cannot subtract one boolean array from another. Compare them, or convert them first."""
    difference = correct_a - correct_b
    n10, n01 = int(np.sum(difference == 1)), int(np.sum(difference == -1))
    return n10, n01, two_sided(n10, n01)


@mcnemar.mistake
def counts_swapped(correct_a: Array, correct_b: Array) -> Any:
    """Your counts are swapped. In `n10` the first digit is A's score and the second is B's."""
    n10, n01 = discordant(correct_a, correct_b)
    return n01, n10, two_sided(n10, n01)


@mcnemar.mistake
def every_case_a_toss(correct_a: Array, correct_b: Array) -> Any:
    """Your binomial distribution has one trial for every case. Which cases show which model is
    better?
    """
    n10, n01 = discordant(correct_a, correct_b)
    return n10, n01, min(1, 2 * lower_tail(min(n10, n01), len(correct_a))) if n10 + n01 else 1


@mcnemar.mistake(factor=[2, 1])
def point_probability(correct_a: Array, correct_b: Array, factor: float = 2) -> Any:
    """You use the probability of exactly the observed counts. A p-value also includes all counts
    that are more unequal.
    """
    n10, n01 = discordant(correct_a, correct_b)
    return n10, n01, min(1, factor * stats.binom.pmf(n10, n10 + n01, 0.5))


@mcnemar.probe
def counts_are_discordant(rng: Rng) -> Script:
    """Your counts are not the discordant counts. `n10` counts the cases where A is right and B is
    wrong, and `n01` counts the opposite cases.
    """
    n10, n01, _ = yield construct(*outcomes(rng, 6, 2, 4, 3))
    return bool(n10 == 6 and n01 == 2)


@mcnemar.probe
def agreements_are_no_evidence(rng: Rng) -> Script:
    """Your p-value changes when cases are added on which the models agree. Only the discordant
    cases are evidence.
    """
    few = yield construct(*outcomes(rng, 7, 2, 1, 1))
    many = yield construct(*outcomes(rng, 7, 2, 20, 9))
    return bool(np.isclose(few[2], many[2]))


@mcnemar.probe
def models_can_be_swapped(rng: Rng) -> Script:
    """Your p-value changes when the two models are swapped. A two-sided test treats both directions
    equally, so use the tail of the smaller count.
    """
    a, b = outcomes(rng, 7, 2)
    first = yield construct(a, b)
    swapped = yield construct(b, a)
    return bool(np.isclose(first[2], swapped[2]))


@mcnemar.probe
def all_tosses_agree(rng: Rng) -> Script:
    """For the counts 5 and 0, your p-value is not the probability that five fair coins all show the
    same side. Use both tails of the binomial distribution with probability 1/2, and include the
    observed counts.
    """
    result = yield construct(*outcomes(rng, 5, 0))
    return bool(np.isclose(result[2], 1 / 16))


@mcnemar.probe
def both_tails_of_the_binomial(rng: Rng) -> Script:
    """When both counts are above 0, your p-value is wrong. Treat each discordant case as a toss of
    a fair coin. The p-value is the exact probability of counts at least as unequal as the observed
    counts, in either direction.
    """
    return (yield from agrees(solutions.mcnemar_exact, *outcomes(rng, 7, 2), part=2))


@mcnemar.also_right
def by_binomtest(correct_a: Array, correct_b: Array) -> Any:
    a, b = correct_a.astype(bool), correct_b.astype(bool)
    n10, n01 = np.sum(a & ~b), np.sum(~a & b)
    return n10, n01, stats.binomtest(n10, n10 + n01).pvalue if n10 + n01 else 1


@mcnemar.also_right
def by_incomplete_beta(correct_a: Array, correct_b: Array) -> Any:
    # With &, the last bit alone survives, so ~ is harmless on ints.
    n10, n01 = np.sum(correct_a & ~correct_b), np.sum(~correct_a & correct_b)
    return n10, n01, two_sided(n10, n01)


@mcnemar.also_right
def by_log_gamma(correct_a: Array, correct_b: Array) -> Any:
    _, n01, n10, _ = np.bincount(2 * correct_a + correct_b, minlength=4)
    n, j = n10 + n01, np.arange(min(n10, n01) + 1)
    logs = special.gammaln(n + 1) - special.gammaln(j + 1) - special.gammaln(n - j + 1)
    return n10, n01, min(1, 2 * np.exp(logs - n * np.log(2)).sum())


@mcnemar.also_right
def by_exact_integers(correct_a: Array, correct_b: Array) -> Any:
    table = Counter(zip(correct_a.tolist(), correct_b.tolist(), strict=True))
    n10, n01 = table[1, 0], table[0, 1]
    return n10, n01, min(1, Fraction(2 * ways_up_to(min(n10, n01), n10 + n01), 2 ** (n10 + n01)))
