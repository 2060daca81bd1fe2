from typing import Any

import numpy as np
import scipy.linalg

from grader_tests._agreement import agrees
from grader_tests._inputs import SCALES
from grader_tests.model_tour._answer_parts import rbf
from grader_tests.model_tour._inputs import problem
from grader_tests.model_tour._rules import near
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import model_tour as solutions

gp = Exercise(solutions.gp_posterior, banned=["sklearn", "statsmodels", "seaborn"])
gp.example(
    "two readings, three queries",
    """
    K, y = np.array([[1.0, 0.5], [0.5, 1.0]]), np.array([2.0, -1.0])
    K_query = np.array([[1.0, 0.5], [0.6, 0.8], [0.0, 0.0]])
    gp_posterior(K, K_query, np.ones(3), y, 0.25)
    """,
)
gp.example("no noise", "gp_posterior(K, K_query, np.ones(3), y, 0.0)")


@gp.judge
def close_at_scale(got: Any, expected: Any, *args: Any) -> bool:
    _, _, prior, y, _ = args
    means_agree = near(got[0], expected[0], 1e-6 * np.abs(y).max())
    return means_agree and near(got[1], expected[1], 1e-6 * prior.max())


def process(rng: Rng, n: int, q: int, scale: float = 1) -> tuple[Array, Array, Array, Array]:
    """An RBF kernel whose amplitude varies from point to point, and readings."""
    X, y, X_query = problem(rng, n, 2, q)
    amplitude = rng.uniform(0.6, 1.4, n + q)
    K = scale * np.outer(amplitude, amplitude) * rbf(np.r_[X, X_query], np.r_[X, X_query], 0.3)
    return K[:n, :n].copy(), K[n:, :n].copy(), np.diag(K)[n:].copy(), y * np.sqrt(scale)


@gp.case(points=4.9)
def gp_shapes(rng: Rng) -> Calls:
    """One reading or many, one query or many, as floats or integers."""
    for n, q in [(2, 3), (3, 3), (1, 2), (4, 1), (40, 12)]:
        yield *process(rng, n, q), rng.uniform(0.1, 0.6)
    features = rng.integers(1, 4, (5, 3))
    K = features @ features.T
    yield K[:3, :3].copy(), K[3:, :3].copy(), K[[3, 4], [3, 4]], rng.integers(1, 9, 3), 0.5


@gp.corner(points=1.1)
def little_noise(rng: Rng) -> Calls:
    """Little noise or none, with queries at the readings and far from them."""
    for noise_variance, spacing in [(0.0, 1), (1e-4, 0.1), (1e-3, 0.3), (30.0, 1)]:
        X = spacing * np.cumsum(rng.uniform(0.8, 1.2, (3, 1)), axis=0)
        X_query = np.r_[X[:1], X[1:2] + 0.4, [[99]]]
        yield rbf(X, X, 1), rbf(X_query, X, 1), np.ones(3), rng.normal(size=3), noise_variance


@gp.corner(points=1)
def gp_scales(rng: Rng) -> Calls:
    """Kernels from tiny to huge."""
    for scale in SCALES:
        yield *process(rng, 3, 2, scale), scale * rng.uniform(0.02, 0.2)
    # No noise, a condition number of 4e4, and a query that is opposed to the readings.
    features = 1e-3 * np.array([[1, 0.005], [1, -0.005], [1, 0.005], [-0.5, rng.uniform(0.5, 1)]])
    K = features @ features.T
    yield K[:2, :2].copy(), K[2:, :2].copy(), np.diag(K)[2:].copy(), rng.normal(size=2), 0.0


def conditioned(A: Array, K_query: Array, prior: Array, y: Array) -> tuple[Array, Array]:
    inverse = np.linalg.inv(A)
    return K_query @ inverse @ y, prior - np.diag(K_query @ inverse @ K_query.T)


@gp.mistake
def noise_added_back(
    K: Array, K_query: Array, prior: Array, y: Array, noise_variance: float
) -> Any:
    """You return the variance of a new noisy reading.
    Return the variance of the function itself.
    """
    return conditioned(K + noise_variance * np.eye(len(K)), K_query, prior + noise_variance, y)


@gp.mistake
def noise_squared(K: Array, K_query: Array, prior: Array, y: Array, noise_variance: float) -> Any:
    """You square `noise_variance`, as if it were a standard deviation. It is already a variance."""
    return conditioned(K + noise_variance**2 * np.eye(len(K)), K_query, prior, y)


@gp.mistake
def unit_prior(K: Array, K_query: Array, prior: Array, y: Array, noise_variance: float) -> Any:
    """You assume that every prior variance is 1, which is true only for some kernels.
    Use `prior`.
    """
    return conditioned(K + noise_variance * np.eye(len(K)), K_query, np.ones(len(prior)), y)


@gp.mistake(jitter=[1e-6, 1e-8, 1e-9, 1e-10])
def jittered(
    K: Array, K_query: Array, prior: Array, y: Array, noise_variance: float, jitter: float = 1e-8
) -> Any:
    """A small number added to the diagonal is not small when the kernel is."""
    return conditioned(K + (noise_variance + jitter) * np.eye(len(K)), K_query, prior, y)


@gp.mistake(floor=[1e-8, 1e-10, 1e-12])
def noise_floored(
    K: Array, K_query: Array, prior: Array, y: Array, noise_variance: float, floor: float = 1e-8
) -> Any:
    """When there is no noise, you add a little. The given matrix can be solved without that."""
    return conditioned(K + max(noise_variance, floor) * np.eye(len(K)), K_query, prior, y)


@gp.mistake
def noise_ignored(K: Array, K_query: Array, prior: Array, y: Array, noise_variance: float) -> Any:
    """You solve with `K` alone, as if the readings had no noise. Add the noise variance to its
    diagonal.
    """
    return conditioned(K, K_query, prior, y)


@gp.mistake
def noise_times_rows(
    K: Array, K_query: Array, prior: Array, y: Array, noise_variance: float
) -> Any:
    r"""You multiply the noise variance by $N$, as for the penalty of kernel ridge. $\sigma^2$
    already equals $\lambda N$.
    """
    return conditioned(K + len(K) * noise_variance * np.eye(len(K)), K_query, prior, y)


@gp.mistake
def explained_variance(
    K: Array, K_query: Array, prior: Array, y: Array, noise_variance: float
) -> Any:
    """You return the variance that the readings remove. Subtract it from the prior variance."""
    mean, variance = conditioned(K + noise_variance * np.eye(len(K)), K_query, prior, y)
    return mean, prior - variance


@gp.mistake
def prior_as_mean(K: Array, K_query: Array, prior: Array, y: Array, noise_variance: float) -> Any:
    """You add `prior` to the mean.
    `prior` holds the prior variances, and the prior mean is zero.
    """
    mean, variance = conditioned(K + noise_variance * np.eye(len(K)), K_query, prior, y)
    return mean + prior, variance


@gp.mistake
def noise_only_in_mean(
    K: Array, K_query: Array, prior: Array, y: Array, noise_variance: float
) -> Any:
    """Your variance uses the inverse of `K` without the noise. The mean and the variance use the
    same matrix.
    """
    mean = K_query @ np.linalg.solve(K + noise_variance * np.eye(len(K)), y)
    return mean, conditioned(K, K_query, prior, y)[1]


@gp.probe
def variance_ignores_readings(rng: Rng) -> Script:
    """Your variance changes when `y` changes. The variance depends on where the readings are, and
    not on their values.
    """
    K, K_query, prior, y = process(rng, 4, 3)
    _, first = yield construct(K, K_query, prior, y, 0.3)
    _, second = yield construct(K, K_query, prior, 3 * y + 1, 0.3)
    return np.allclose(first, second, equal_nan=True)


@gp.probe
def far_query_keeps_the_prior(rng: Rng) -> Script:
    """For a query whose kernel values with all training rows are 0, you do not return mean 0 and
    variance `prior`. The readings give no information there, so the posterior equals the prior. It
    describes the function itself, without the noise of a new reading.
    """
    K, K_query, prior, y = process(rng, 4, 3)
    mean, variance = yield construct(K, 0 * K_query, prior, y, 0.3)
    return np.allclose(mean, 0) and np.allclose(variance, prior)


@gp.probe
def queries_are_separate(rng: Rng) -> Script:
    r"""Your variance for one query changes when other queries are added. Each variance uses only
    its own row of `K_query`, so you need only the diagonal of the $Q \times Q$ matrix.
    """
    K, K_query, prior, y = process(rng, 4, 3)
    _, together = yield construct(K, K_query, prior, y, 0.3)
    _, alone = yield construct(K, K_query[:1], prior[:1], y, 0.3)
    return np.allclose(together[:1], alone, equal_nan=True)


@gp.probe
def noise_on_the_diagonal(rng: Rng) -> Script:
    """Your result is right with no noise, but wrong with noise. Add `noise_variance` only to the
    diagonal of `K`, and use that matrix for both the mean and the variance.
    """
    X = np.arange(4.0)[:, None]
    data, is_right = (rbf(X, X, 1), rbf(X[:3] + 0.4, X, 1), np.ones(3), rng.normal(size=4)), []
    for noise_variance in (0.0, 0.3):
        result = yield construct(*data, noise_variance)
        is_right.append(np.allclose(result, solutions.gp_posterior(*data, noise_variance)))
    return is_right != [True, False]


@gp.probe
def variance_formula(rng: Rng) -> Script:
    r"""Your mean is right, but your variance is not the prior variance minus
    $\mathbf{k}^\top (K + \sigma^2 I)^{-1}\mathbf{k}$. That term needs the whole inverse matrix,
    with $\mathbf{k}$ on both sides.
    """
    arguments = *process(rng, 4, 3), 0.3
    mean, variance = yield construct(*arguments)
    right_mean, right_variance = solutions.gp_posterior(*arguments)
    return np.allclose(variance, right_variance) or not np.allclose(mean, right_mean)


@gp.probe
def mean_formula(rng: Rng) -> Script:
    """Your mean is not the posterior mean. It is a sum of the query's kernel values times
    coefficients. The coefficients solve one linear system, with `y` and the whole covariance matrix
    of the noisy readings.
    """
    return (yield from agrees(solutions.gp_posterior, *process(rng, 4, 3), 0.3, part=0))


@gp.also_right
def by_cholesky(K: Array, K_query: Array, prior: Array, y: Array, noise_variance: float) -> Any:
    L = np.linalg.cholesky(K + noise_variance * np.eye(len(K)))
    V = scipy.linalg.solve_triangular(L, K_query.T, lower=True)
    mean = scipy.linalg.solve_triangular(L, y, lower=True) @ V
    return mean, np.maximum(prior - np.sum(V**2, axis=0), 0)


@gp.also_right
def gp_by_loop(K: Array, K_query: Array, prior: Array, y: Array, noise_variance: float) -> Any:
    inverse = np.linalg.inv(K + noise_variance * np.eye(len(K)))
    means = [k @ inverse @ y for k in K_query]
    return means, [before - k @ inverse @ k for before, k in zip(prior, K_query, strict=True)]
