import math
from typing import Any

import numpy as np
from scipy.optimize import brentq, minimize, minimize_scalar
from scipy.special import log_softmax, softmax

from grader_tests.metrics_calibration._rules import excess_loss
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import metrics_calibration as solutions

temperature = Exercise(
    solutions.fit_temperature, banned=["sklearn", "statsmodels", "seaborn"], seconds=20
)
temperature.example(
    "confident every time, but right three times in four",
    "fit_temperature(np.array([[4, 0], [0, 4], [4, 0], [0, 4]]), np.array([0, 1, 0, 0]))",
    tolerance=1e-2,
)
temperature.example(
    "underconfident",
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
    """One row so confidently wrong that the fitted probability of its label is below 1e-15."""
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
    """Your result stops at the end of your search interval. Search the whole range that the
    docstring gives.
    """
    return np.clip(best_temperature(Z, labels), low, high)


@temperature.mistake(size=[100, 200])
def coarse_grid(Z: Array, labels: Array, size: int = 100) -> Any:
    """Your result is the best point of a grid whose points are too far apart. Use an optimiser or a
    finer search.
    """
    grid = np.linspace(0.1, 10, size)
    above = np.searchsorted(grid, best_temperature(Z, labels))
    return min(grid[above - 1 : above + 1], key=lambda T: tempered_loss(T, Z, labels))


@temperature.mistake
def brier_minimised(Z: Array, labels: Array) -> Any:
    """You minimise squared error. The docstring asks for the cross-entropy."""
    truth = np.eye(Z.shape[1])[labels]
    return search(lambda T: np.mean((softmax(Z / T, axis=1) - truth) ** 2))


@temperature.mistake(eps=[1e-9, 1e-12, 1e-15, 1e-300])
def logarithm_padded(Z: Array, labels: Array, eps: float = 1e-12) -> Any:
    """You keep the probability above a small number. That limits the loss of a confident, wrong
    row. Work from the logits.
    """

    def loss(T: float) -> Any:
        return -np.log(softmax(Z / T, axis=1)[np.arange(len(Z)), labels] + eps).mean()

    return minimize_scalar(loss, bounds=(0.1, 10)).x


@temperature.mistake
def exponentials_overflow(Z: Array, labels: Array) -> Any:
    """The exponential of a large logit overflows. Which shift does not change a softmax?"""

    def loss(T: float) -> Any:
        powers = np.exp(Z / T)
        return -np.log(powers[np.arange(len(Z)), labels] / powers.sum(axis=1)).mean()

    return minimize_scalar(loss, bounds=(0.1, 10)).x


@temperature.mistake
def probability_underflows(Z: Array, labels: Array) -> Any:
    """For a confident, wrong row, the probability underflows to 0 before you take its logarithm.
    Use the logits.
    """

    def loss(T: float) -> Any:
        return -np.log(softmax(Z / T, axis=1)[np.arange(len(Z)), labels]).mean()

    return minimize_scalar(loss, bounds=(0.1, 10)).x


@temperature.mistake
def normalised_over_rows(Z: Array, labels: Array) -> Any:
    """Your softmax normalises each column. Each row is one case, so normalise over the classes
    within a row.
    """
    return search(lambda T: -log_softmax(Z / T, axis=0)[np.arange(len(Z)), labels].mean())


@temperature.mistake
def probabilities_as_logits(Z: Array, labels: Array) -> Any:
    """You apply the softmax twice. Divide the logits by the temperature, and apply the softmax
    once, afterwards.
    """
    return search(lambda T: tempered_loss(T, softmax(Z, axis=1), labels))


@temperature.mistake
def true_logit_not_divided(Z: Array, labels: Array) -> Any:
    """You divide by $T$ in only one term of the loss. The logit of the true class must be divided
    too.
    """
    true = Z[np.arange(len(Z)), labels]
    return search(lambda T: np.mean(np.logaddexp.reduce(Z / T, axis=1) - true))


@temperature.mistake
def confidence_matched(Z: Array, labels: Array) -> Any:
    """You make the mean confidence equal to the accuracy. That is a different objective from the
    cross-entropy of the true labels.
    """
    accuracy = np.mean(Z.argmax(axis=1) == labels)
    return search(lambda T: (softmax(Z / T, axis=1).max(axis=1).mean() - accuracy) ** 2)


@temperature.probe
def labels_matter(rng: Rng) -> Script:
    """Your temperature does not change when the model makes many more errors. The loss must use the
    true label of each row, and the probabilities must depend on $T$.
    """
    Z = rng.uniform(1.5, 2.5) * np.eye(2)[np.arange(10) % 2]
    right = Z.argmax(axis=1)
    few = yield construct(Z, right ^ (np.arange(10) < 1))
    return not np.isclose(few, (yield construct(Z, right ^ (np.arange(10) < 4))), rtol=1e-3)


@temperature.probe
def rows_may_be_shifted(rng: Rng) -> Script:
    """Your temperature changes when a constant is added to each row of logits. The best $T$
    minimises the cross-entropy of the softmax of `Z / T`, and that softmax does not change then.
    """
    Z, labels = logits_at(rng, 20, 3, 2.0)
    shifted = yield construct(Z + rng.uniform(1, 4, (20, 1)), labels)
    return np.isclose(shifted, (yield construct(Z, labels)), rtol=0.02)


@temperature.probe
def doubles_with_the_logits(rng: Rng) -> Script:
    """When all logits are doubled, your temperature does not double. The best $T$ is the one that
    minimises the mean cross-entropy. That loss depends only on `Z / T`, so the best $T$ is
    proportional to the logits.
    """
    Z, labels = logits_at(rng, 20, 3, 1.5)
    return np.isclose(2 * (yield construct(Z, labels)), (yield construct(2 * Z, labels)), rtol=0.1)


@temperature.probe
def cross_entropy_minimised(rng: Rng) -> Script:
    r"""Your temperature does not minimise the mean cross-entropy, even for ordinary logits. Search
    for the $T$ at which this loss is lowest. The loss of a row is $-\ln$ of the softmax probability
    of its true class.
    """
    Z, labels = logits_at(rng, 20, 3, 2.0)
    return np.isclose((yield construct(Z, labels)), 2, rtol=0.03)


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
