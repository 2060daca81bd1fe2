import math
from typing import Any

import numpy as np
from scipy.optimize import brentq, minimize, minimize_scalar
from scipy.special import log_softmax, softmax

from grader_tests.metrics_calibration._rules import excess_loss
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import metrics_calibration as solutions

temperature = Exercise(
    solutions.fit_temperature, banned=["sklearn", "statsmodels", "seaborn"], seconds=20
)
temperature.example(
    "sure every time, but right three times in four",
    "fit_temperature(np.array([[4, 0], [0, 4], [4, 0], [0, 4]]), np.array([0, 1, 0, 0]))",
    tolerance=1e-2,
)
temperature.example(
    "too timid",
    """
    Z = np.array([[0.5, 0.0, 0.1], [0.0, 0.4, 0.2], [0.3, 0.0, 0.2], [0.1, 0.0, 0.6]])
    fit_temperature(Z, np.array([0, 1, 1, 2]))
    """,
    tolerance=1e-2,
)
temperature.equivalent(
    "np.mean(np.logaddexp.reduce(margins / T, axis=1)) -> "
    "np.sum(np.logaddexp.reduce(margins / T, axis=1))",
    "A sum and a mean are least at the same place.",
)
temperature.equivalent("(0.1, 10) -> (0.05, 10)", "A wider search holds the same minimum.")
temperature.equivalent("(0.1, 10) -> (0.1, 11)", "A wider search holds the same minimum.")


def tempered_loss(T: Any, Z: Array, labels: Array) -> Any:
    return -log_softmax(Z / T, axis=1)[np.arange(len(Z)), labels].mean()


def tempered_slope(inverse: float, Z: Array, labels: Array) -> Any:
    """The slope of the loss in 1 / T, which only ever rises."""
    margins = Z - Z[np.arange(len(Z)), labels][:, None]
    return np.sum(softmax(inverse * margins, axis=1) * margins) / len(Z)


def best_temperature(Z: Array, labels: Array) -> float:
    return 1 / brentq(tempered_slope, 0.01, 100, (Z, labels))


@temperature.judge
def nearly_best_temperature(got: Array, expected: float, Z: Array, labels: Array) -> bool:
    return bool(got > 0 and excess_loss(Z / got, Z / expected) <= 1e-6)


def logits_at(rng: Rng, n: int, k: int, T: float) -> tuple[Array, Array]:
    """Logits and labels whose best temperature is T."""
    while True:
        Z = rng.normal(0, 1.5, (n, k))
        labels = np.argmax(Z + rng.gumbel(size=(n, k)), axis=1)
        if tempered_slope(0.5, Z, labels) < 0 < tempered_slope(2, Z, labels):
            return Z * T / best_temperature(Z, labels), labels


@temperature.case(points=2.1)
def overconfident(rng: Rng) -> Calls:
    """Logits that need a temperature above 1, up to 10."""
    yield logits_at(rng, 4, 2, rng.uniform(1.5, 3))
    yield logits_at(rng, 100, 6, rng.uniform(9, 9.8))


@temperature.case(points=2.1)
def underconfident(rng: Rng) -> Calls:
    """Logits that need a temperature below 1, down to 0.1."""
    yield logits_at(rng, 3, 3, rng.uniform(0.4, 0.7))
    yield logits_at(rng, 40, 3, rng.uniform(0.102, 0.11))


@temperature.corner(points=1.2)
def large_and_whole_logits(rng: Rng) -> Calls:
    """Logits in the thousands, integer logits, and a class that never occurs."""
    Z, labels = logits_at(rng, 4, 2, rng.uniform(0.6, 0.9))
    yield Z + [[9000], [-9000], [0], [800]], labels
    high = rng.integers(3, 7)
    yield np.array([[high, 0, -10_000], [1, 2, -1]]), np.array([0, 0])


@temperature.corner(points=0.6)
def temperature_outlier(rng: Rng) -> Calls:
    """One row so confidently wrong that its best probability is below 1e-15."""
    for scale in (2, 0.5):
        labels = rng.integers(2, size=200)
        Z = np.eye(2)[labels] * rng.uniform(0.75, 1.25, (200, 1))
        Z[0] = rng.uniform(40, 50) * np.eye(2)[1 - labels[0]]
        yield scale * Z, labels
    # With many classes, 600 rows outweigh a miss whose best probability underflows to 0.
    labels = rng.integers(20, size=600)
    Z = np.eye(20)[labels] * rng.uniform(2.3, 2.7, (600, 1))
    Z[0] = rng.uniform(880, 900) * np.eye(20)[labels[0] - 1]
    yield rng.uniform(2, 3) * Z, labels


def search(loss: Any, low: float = 0.1, high: float = 10) -> float:
    return minimize_scalar(loss, bounds=(low, high), options={"xatol": 1e-8}).x


@temperature.mistake
def multiplier(Z: Array, labels: Array) -> Any:
    """You return the number to multiply the logits by. A temperature divides them."""
    return 1 / best_temperature(Z, labels)


@temperature.mistake(low=[0.5, 1], high=[3, 5])
def narrow_search(Z: Array, labels: Array, low: float = 0.1, high: float = 10) -> Any:
    """Your answer sticks at the end of your search. Cover the whole range in the contract."""
    return np.clip(best_temperature(Z, labels), low, high)


@temperature.mistake(size=[100, 200])
def coarse_grid(Z: Array, labels: Array, size: int = 100) -> Any:
    """Your answer is the best point of a grid that is too coarse. Refine it, or optimise."""
    grid = np.linspace(0.1, 10, size)
    above = np.searchsorted(grid, best_temperature(Z, labels))
    return min(grid[above - 1 : above + 1], key=lambda T: tempered_loss(T, Z, labels))


@temperature.mistake
def brier_minimised(Z: Array, labels: Array) -> Any:
    """You minimise squared error. The contract asks for the cross-entropy."""
    truth = np.eye(Z.shape[1])[labels]
    return search(lambda T: np.mean((softmax(Z / T, axis=1) - truth) ** 2))


@temperature.mistake(eps=[1e-9, 1e-12, 1e-15, 1e-300])
def logarithm_padded(Z: Array, labels: Array, eps: float = 1e-12) -> Any:
    """A floor under the probability caps the loss of a bad miss. Work from the logits."""

    def loss(T: float) -> Any:
        return -np.log(softmax(Z / T, axis=1)[np.arange(len(Z)), labels] + eps).mean()

    return minimize_scalar(loss, bounds=(0.1, 10)).x


@temperature.mistake
def exponentials_overflow(Z: Array, labels: Array) -> Any:
    """The exponential of a large logit overflows. Which shift leaves a softmax as it is?"""

    def loss(T: float) -> Any:
        powers = np.exp(Z / T)
        return -np.log(powers[np.arange(len(Z)), labels] / powers.sum(axis=1)).mean()

    return minimize_scalar(loss, bounds=(0.1, 10)).x


@temperature.mistake
def probability_underflows(Z: Array, labels: Array) -> Any:
    """A bad miss's probability underflows to 0 before you take its logarithm. Use the logits."""

    def loss(T: float) -> Any:
        return -np.log(softmax(Z / T, axis=1)[np.arange(len(Z)), labels]).mean()

    return minimize_scalar(loss, bounds=(0.1, 10)).x


@temperature.also_right
def by_zero_slope(Z: Array, labels: Array) -> Any:
    return best_temperature(Z, labels)


@temperature.also_right
def by_log_temperature(Z: Array, labels: Array) -> Any:
    return np.exp(minimize(lambda u: tempered_loss(np.exp(u[0]), Z, labels), [0.0]).x[0])


@temperature.also_right
def by_thirds(Z: Array, labels: Array) -> Any:
    def loss(T: float) -> float:
        total = 0.0
        for row, label in zip(Z.tolist(), labels, strict=True):
            top = max(row)
            total += math.log(sum(math.exp((z - top) / T) for z in row)) + (top - row[label]) / T
        return total

    low, high = 0.1, 10.0
    for _ in range(40):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (low, right) if loss(left) < loss(right) else (left, high)
    return low
