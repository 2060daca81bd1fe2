import math
from typing import Any

from scipy import optimize, special, stats

from grader_tests.honest_evaluation._inputs import between, confidences
from mlcourse.exercises import Calls, Exercise, Rng, Script, call, construct
from solutions import honest_evaluation as solutions

exact = Exercise(
    solutions.clopper_pearson_interval,
    rtol=0,
    atol=1e-7,
    banned=["scipy.stats.binomtest", "statsmodels"],
)
exact.example("90 right out of 100", "clopper_pearson_interval(90, 100)")
exact.example("no errors, at 90%", "clopper_pearson_interval(20, 20, confidence=0.9)")


@exact.case(points=3)
def exact_counts(rng: Rng) -> Calls:
    """Test sets from two cases to a thousand."""
    for n in (8, 2, 30, 143):
        yield between(rng, 1, n - 1), n
    yield from [(between(rng, 400, 600), 1000), (1, between(rng, 600, 999)), (199, 200)]


@exact.corner(points=2)
def all_or_nothing(rng: Rng) -> Calls:
    """No successes, or no failures."""
    for n in (between(rng, 3, 30), 1, 1000):
        yield from [(0, n), (n, n)]


@exact.case(points=2)
def exact_confidences(rng: Rng) -> Calls:
    """Confidence from 50% to 99.99%."""
    for confidence in confidences(rng):
        yield call(between(rng, 1, 19), 20, confidence=confidence)
    for k in (0, 12):
        yield call(k, 12, confidence=rng.uniform(0.6, 0.9))
    for k in (1, 999):
        yield call(k, 1000, confidence=0.9999)


def beta_ends(k: int, n: int, tail: float) -> tuple[float, float]:
    return special.betaincinv(k, n - k + 1, tail), special.betaincinv(k + 1, n - k, 1 - tail)


@exact.mistake
def tail_not_halved(k: int, n: int, confidence: float = 0.95) -> Any:
    """Your interval is too narrow: you put all of `1 - confidence` in each tail. Divide it between
    the two.
    """
    low, high = beta_ends(k, n, 1 - confidence)
    return low if k else 0, high if k < n else 1


@exact.mistake(fixed=["neither", "low", "high"])
def edges_unhandled(k: int, n: int, confidence: float = 0.95, fixed: str = "neither") -> Any:
    """A beta distribution needs two positive parameters.
    See the docstring for $k = 0$ and $k = n$.
    """
    tail = (1 - confidence) / 2
    low = 0 if k == 0 and fixed == "low" else stats.beta.ppf(tail, k, n - k + 1)
    high = 1 if k == n and fixed == "high" else stats.beta.ppf(1 - tail, k + 1, n - k)
    return low, high


@exact.mistake
def bracket_too_narrow(k: int, n: int, confidence: float = 0.95) -> Any:
    """An end can be less than a millionth from 0 or 1. Does your search include such values?"""
    tail, ends = (1 - confidence) / 2, (1e-6, 1 - 1e-6)
    low = optimize.brentq(lambda p: special.bdtrc(k - 1, n, p) - tail, *ends) if k else 0
    high = optimize.brentq(lambda p: special.bdtr(k, n, p) - tail, *ends) if k < n else 1
    return low, high


@exact.mistake
def one_beta_for_both(k: int, n: int, confidence: float = 0.95) -> Any:
    r"""Your upper end is too low. The opposite of $X \le k$ is not $X \ge k$."""
    low, high = special.betaincinv(k, n - k + 1, [(1 - confidence) / 2, (1 + confidence) / 2])
    return low if k else 0, high if k < n else 1


@exact.mistake(prior=[1.0, 0.5, 0.0])
def bayesian_interval(k: int, n: int, confidence: float = 0.95, prior: float = 1.0) -> Any:
    """You take both ends from one beta distribution, as a Bayesian interval does. Each end of the
    exact interval solves its own equation, so each has its own parameters.
    """
    tail = (1 - confidence) / 2
    low, high = special.betaincinv(k + prior, n - k + prior, [tail, 1 - tail])
    return low if k else 0, high if k < n else 1


@exact.mistake
def quantiles_of_the_count(k: int, n: int, confidence: float = 0.95) -> Any:
    """You fix $p = k/n$ and take quantiles of the count. The exact interval fixes the observed
    count and solves for $p$.
    """
    tail = (1 - confidence) / 2
    return stats.binom.ppf([tail, 1 - tail], n, k / n) / n


@exact.mistake
def normal_approximation(k: int, n: int, confidence: float = 0.95) -> Any:
    """This is the Wald interval, which uses the normal approximation. The exact interval uses the
    tails of the binomial distribution.
    """
    half_width = special.ndtri((1 + confidence) / 2) * math.sqrt(k * (n - k) / n**3)
    return max(k / n - half_width, 0), min(k / n + half_width, 1)


@exact.mistake
def observed_count_left_out(k: int, n: int, confidence: float = 0.95) -> Any:
    r"""Your interval is too narrow, because your tails do not include the observed count. Use
    $X \ge k$ and $X \le k$.
    """
    tail = (1 - confidence) / 2
    low = special.betaincinv(k + 1, n - k, tail) if 0 < k < n else 0
    high = special.betaincinv(k, n - k + 1, 1 - tail) if 0 < k < n else 1
    return low, high


@exact.probe
def contains_the_proportion(rng: Rng) -> Script:
    """Your interval does not contain `k / n`. At the lower end, $k$ or more successes must be
    unlikely. At the upper end, $k$ or fewer must be unlikely.
    """
    k = between(rng, 6, 14)
    low, high = yield construct(k, 20)
    return bool(low < k / 20 < high)


@exact.probe
def lower_tail_equation(rng: Rng) -> Script:
    r"""At your lower end, $P(X \ge k)$ is not `(1 - confidence) / 2`. That equation defines the
    end. Its tail is binomial, and includes the observed count $k$.
    """
    k = between(rng, 6, 14)
    low, _ = yield construct(k, 20)
    return bool(abs(special.bdtrc(k - 1, 20, low) - 0.025) < 1e-3)


@exact.probe
def upper_tail_equation(rng: Rng) -> Script:
    r"""At your upper end, $P(X \le k)$ is not `(1 - confidence) / 2`. Write it as
    $1 - P(X \ge k + 1)$ before you use the beta distribution.
    """
    k = between(rng, 6, 14)
    _, high = yield construct(k, 20)
    return bool(abs(special.bdtr(k, 20, high) - 0.025) < 1e-3)


@exact.also_right
def by_root_finding(k: int, n: int, confidence: float = 0.95) -> Any:
    tail = (1 - confidence) / 2
    low = optimize.brentq(lambda p: stats.binom.sf(k - 1, n, p) - tail, 0, 1) if k else 0
    high = optimize.brentq(lambda p: stats.binom.cdf(k, n, p) - tail, 0, 1) if k < n else 1
    return low, high


@exact.also_right
def by_bisection(k: int, n: int, confidence: float = 0.95) -> Any:
    def upper_end(count: int) -> float:
        ways = [math.comb(n, j) for j in range(count + 1)]
        low, high = 0.0, 1.0
        for _ in range(30):
            p = (low + high) / 2
            below = sum(w * p**j * (1 - p) ** (n - j) for j, w in enumerate(ways))
            low, high = (p, high) if below > (1 - confidence) / 2 else (low, p)
        return high

    return 1 - upper_end(n - k), upper_end(k)
