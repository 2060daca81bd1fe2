from typing import Any

import numpy as np

from grader_tests._inputs import whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import learning_problem as solutions

optimism = Exercise(solutions.training_optimism)
optimism.example(
    "two samples of three", "training_optimism(np.array([[1, 2, 6], [0, 1, 2]]), 1.5, 2.0)"
)
optimism.example("a sample of one", "training_optimism(np.array([[4.0]]), 3.0, 0.5)")


@optimism.case(points=5.6)
def many_samples(rng: Rng) -> Calls:
    """Several samples of several outputs, with optimism of either sign."""
    for s, n in [(2, 3), (3, 3), (4, 2), (100, 12)]:
        mu, sigma = rng.normal(0, 3), rng.uniform(1.5, 3)
        yield rng.normal(mu, sigma, (s, n)), mu, sigma
    yield rng.normal(0, 0.1, (2, 2)) + [-3, 3], 0.0, 0.5


@optimism.corner(points=1.2)
def smallest_samples(rng: Rng) -> Calls:
    """One sample, samples of one output, and outputs with no noise."""
    for shape in [(1, 3), (3, 1), (1, 1)]:
        yield rng.normal(size=shape), rng.normal(), rng.uniform(1.5, 2)
    mu = rng.normal()
    yield np.full((2, 2), mu), mu, 0.0


@optimism.corner(points=1.2)
def optimism_values(rng: Rng) -> Calls:
    """Integer outputs, and outputs from small to large."""
    yield 3 * whole_numbers(rng, 2, 3, high=9) + [1, 0, 0], 1, 12
    for mu, sigma in [(0.01, 0.01), (400.0, 12.0), (-50.0, 60.0)]:
        yield rng.normal(mu, sigma, (4, 5)), mu, sigma


def with_gap(training: Array, risks: Array) -> tuple[Array, Array, Any]:
    return training, risks, np.mean(risks - training)


@optimism.mistake
def corrected_variance(samples: Array, mu: float, sigma: float) -> Any:
    """You divide by $N - 1$. That corrects the very bias that we want to see."""
    return with_gap(samples.var(axis=1, ddof=1), sigma**2 + (samples.mean(axis=1) - mu) ** 2)


@optimism.mistake
def noise_left_out(samples: Array, mu: float, sigma: float) -> Any:
    r"""Your risk is zero when the constant equals $\mu$. Would every new output equal it too?"""
    return with_gap(samples.var(axis=1), (samples.mean(axis=1) - mu) ** 2)


@optimism.mistake
def sigma_as_variance(samples: Array, mu: float, sigma: float) -> Any:
    """`sigma` is a standard deviation, and the risk is in squared units."""
    return with_gap(samples.var(axis=1), sigma + (samples.mean(axis=1) - mu) ** 2)


@optimism.mistake
def trained_on_truth(samples: Array, mu: float, sigma: float) -> Any:
    r"""Your training loss measures from $\mu$, which the fitted model does not know."""
    training = np.mean((samples - mu) ** 2, axis=1)
    return with_gap(training, sigma**2 + (samples.mean(axis=1) - mu) ** 2)


@optimism.mistake
def down_the_columns(samples: Array, mu: float, sigma: float) -> Any:
    """You fit a constant to each column. A sample is a row."""
    return with_gap(samples.var(axis=0), sigma**2 + (samples.mean(axis=0) - mu) ** 2)


@optimism.mistake
def sign_removed(samples: Array, mu: float, sigma: float) -> Any:
    """A few samples can make the training loss exceed the risk. Keep the sign of the gap."""
    training, risks = samples.var(axis=1), sigma**2 + (samples.mean(axis=1) - mu) ** 2
    return training, risks, abs(np.mean(risks - training))


@optimism.also_right
def optimism_by_loop(samples: Array, mu: float, sigma: float) -> Any:
    training, risks = [], []
    for row in samples:
        fitted = sum(row) / len(row)
        training.append(sum((value - fitted) ** 2 for value in row) / len(row))
        risks.append((fitted - mu) ** 2 + sigma * sigma)
    return training, risks, (sum(risks) - sum(training)) / len(samples)


@optimism.also_right
def optimism_by_moments(samples: Array, mu: float, sigma: float) -> Any:
    m, q = samples.mean(axis=1), (samples**2).mean(axis=1)
    return with_gap(q - m**2, m**2 - 2 * m * mu + mu**2 + sigma**2)
