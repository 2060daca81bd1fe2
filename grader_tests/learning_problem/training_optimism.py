from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import learning_problem as solutions

optimism = Exercise(solutions.training_optimism)
optimism.example(
    "two samples of three", "training_optimism(np.array([[1, 2, 6], [0, 1, 2]]), 1.5, 2.0)"
)
optimism.example("a sample of one output", "training_optimism(np.array([[4.0]]), 3.0, 0.5)")


@optimism.case(points=5.6)
def many_samples(rng: Rng) -> Calls:
    """Several samples of several outputs, with positive and negative optimism."""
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
    """You divide by $N - 1$. That removes the bias that we want to measure. The training loss is
    the ordinary mean of $N$ losses."""
    return with_gap(samples.var(axis=1, ddof=1), sigma**2 + (samples.mean(axis=1) - mu) ** 2)


@optimism.mistake
def noise_left_out(samples: Array, mu: float, sigma: float) -> Any:
    r"""Your risk is zero when the constant equals $\mu$. But a new output also has noise, so even
    $\mu$ has a positive risk."""
    return with_gap(samples.var(axis=1), (samples.mean(axis=1) - mu) ** 2)


@optimism.mistake
def sigma_as_variance(samples: Array, mu: float, sigma: float) -> Any:
    """`sigma` is a standard deviation, and the risk is in squared units."""
    return with_gap(samples.var(axis=1), sigma + (samples.mean(axis=1) - mu) ** 2)


@optimism.mistake
def trained_on_truth(samples: Array, mu: float, sigma: float) -> Any:
    r"""Your training loss is measured from $\mu$. The model does not know $\mu$: it predicts the
    constant that was fitted to the row."""
    training = np.mean((samples - mu) ** 2, axis=1)
    return with_gap(training, sigma**2 + (samples.mean(axis=1) - mu) ** 2)


@optimism.mistake
def down_the_columns(samples: Array, mu: float, sigma: float) -> Any:
    """You fit a constant to each column. Each sample is a row."""
    return with_gap(samples.var(axis=0), sigma**2 + (samples.mean(axis=0) - mu) ** 2)


@optimism.mistake
def sign_removed(samples: Array, mu: float, sigma: float) -> Any:
    """You take the absolute value of the optimism. With few samples the training loss can be above
    the risk, so keep the sign."""
    training, risks = samples.var(axis=1), sigma**2 + (samples.mean(axis=1) - mu) ** 2
    return training, risks, abs(np.mean(risks - training))


@optimism.mistake
def expected_risk(samples: Array, mu: float, sigma: float) -> Any:
    """Your risk is the expectation over all possible samples, so it is the same for every row. Each
    row has its own fitted constant, and each constant has its own exact risk."""
    return with_gap(
        samples.var(axis=1), np.full(len(samples), sigma**2 * (1 + 1 / samples.shape[1]))
    )


@optimism.mistake
def risk_of_the_true_mean(samples: Array, mu: float, sigma: float) -> Any:
    r"""Your risk is only the noise variance, which is the risk of predicting $\mu$. A fitted
    constant differs from $\mu$, and that adds to its risk."""
    return with_gap(samples.var(axis=1), np.full(len(samples), sigma**2))


@optimism.mistake
def expected_optimism(samples: Array, mu: float, sigma: float) -> Any:
    """You return the expected optimism from the derivation. Measure it instead, from the training
    losses and risks of these rows."""
    risks = sigma**2 + (samples.mean(axis=1) - mu) ** 2
    return samples.var(axis=1), risks, 2 * sigma**2 / samples.shape[1]


@optimism.mistake
def one_constant_for_all_rows(samples: Array, mu: float, sigma: float) -> Any:
    """You fit one constant to all the rows together. Each row is a separate sample, with its own
    constant."""
    risks = np.full(len(samples), sigma**2 + (samples.mean() - mu) ** 2)
    return with_gap(np.mean((samples - samples.mean()) ** 2, axis=1), risks)


@optimism.mistake
def noise_from_the_sample(samples: Array, mu: float, sigma: float) -> Any:
    """Your risk uses the variance of the sample as the noise. The exact risk on a new output uses
    the true variance, from `sigma`."""
    return with_gap(samples.var(axis=1), samples.var(axis=1) + (samples.mean(axis=1) - mu) ** 2)


@optimism.probe
def training_uses_only_the_sample(rng: Rng) -> Script:
    """Your training losses change when only `mu` and `sigma` change. The fitted model does not know
    them: its training loss depends only on its own row."""
    samples = rng.normal(size=(3, 4))
    before, after = (yield construct(samples, 0.0, 1.0)), (yield construct(samples, 2.0, 3.0))
    return close(before[0], after[0])


@optimism.probe
def rows_are_separate(rng: Rng) -> Script:
    """Your results for one row change when only another row changes. Each row is a separate sample,
    with its own fitted constant."""
    samples = rng.normal(size=(3, 3))
    before = yield construct(samples, 0.5, 2.0)
    after = yield construct(samples * [[1], [3], [2]], 0.5, 2.0)
    return close(before[0][0], after[0][0]) and close(before[1][0], after[1][0])


@optimism.probe
def risk_follows_the_constant(rng: Rng) -> Script:
    r"""Your risk is the same for a constant near $\mu$ and a constant far from $\mu$. The exact
    risk of a constant grows with its distance from the true mean."""
    _, risks, _ = yield construct(rng.normal(size=4) + np.array([[0.0], [6.0]]), 0.0, 2.0)
    return not close(risks[0], risks[1])


@optimism.probe
def constant_is_the_mean(rng: Rng) -> Script:
    """Your training loss is not the lowest mean squared error that a constant can have on its row.
    Section 3 shows which constant is best."""
    samples = rng.exponential(size=(2, 5))
    return (yield from agrees(solutions.training_optimism, samples, 1.0, 2.0, part=0))


@optimism.probe
def risk_of_a_perfect_constant(rng: Rng) -> Script:
    r"""When the fitted constant equals $\mu$, your risk is not the noise variance. That constant
    has no error of its own, so only the noise of the new output remains."""
    samples = rng.normal(size=(1, 4))
    _, risks, _ = yield construct(samples, float(samples.mean()), 3.0)
    return close(risks, 9)


@optimism.probe
def risk_on_a_new_output(rng: Rng) -> Script:
    r"""Your risk is not the expected squared error of the row's fitted constant on a new output. It
    has two parts: the noise of that output, and the error of the constant as an estimate of $\mu$.
    """
    return (
        yield from agrees(solutions.training_optimism, rng.normal(size=(2, 5)), 1.0, 2.0, part=1)
    )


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
