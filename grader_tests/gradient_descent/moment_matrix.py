from typing import Any

import numpy as np

from grader_tests._agreement import agrees, close
from grader_tests._inputs import away_from_zero, whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import gradient_descent as solutions

moments = Exercise(solutions.moment_matrix, atol=1e-15)
moments.example("one feature", "moment_matrix(np.array([3]), np.array([0.5]), np.eye(1))")
moments.example(
    "two correlated features",
    """
    correlation = np.array([[1.0, 0.5], [0.5, 1.0]])
    moment_matrix(np.array([1.0, -2.0]), np.array([2.0, 3.0]), correlation)
    """,
)


def summary(rng: Rng, d: int) -> tuple[Array, Array, Array]:
    """Means, spreads and correlations whose two terms never cancel in a moment."""
    while True:
        means, spreads = 2 * away_from_zero(rng, d), rng.uniform(0.3, 3, d)
        correlation = np.atleast_2d(np.corrcoef(rng.normal(size=(d, d + 3))))
        ratio = correlation * np.outer(spreads / means, spreads / means)
        if np.abs(1 + ratio).min() > 1e-3:
            return means, spreads, correlation


@moments.case(points=5.1)
def general_summaries(rng: Rng) -> Calls:
    """One feature or several, with positive and negative means and correlations."""
    for d in (2, 1, 3, 7):
        yield summary(rng, d)
    means, spreads, correlation = summary(rng, 2)
    yield np.zeros(2), spreads, correlation
    yield means, spreads, np.eye(2)
    yield np.abs(means) * [1, -1], spreads, np.array([[1.0, -1.0], [-1.0, 1.0]])


@moments.corner(points=1.2)
def integer_summaries(rng: Rng) -> Calls:
    """Integer means, standard deviations and correlations, separately and together."""
    means, spreads, correlation = summary(rng, 2)
    yield whole_numbers(rng, 2), spreads, np.eye(2, dtype=int)
    yield means, rng.integers(2, 6, 2), np.eye(2, dtype=int)
    yield rng.integers(1, 6, 2), rng.integers(2, 6, 2), np.abs(correlation)
    yield whole_numbers(rng, 3, high=10_000), rng.integers(2, 10_001, 3), np.eye(3, dtype=int)


@moments.corner(points=1.2)
def summary_units(rng: Rng) -> Calls:
    """Features in very different units."""
    for units in ([1e-3, 1e3], [4e-4, 4e-4, 2e3]):
        means, spreads, correlation = summary(rng, len(units))
        yield means * units, spreads * units, correlation
    yield np.array([0, -1e4]), np.array([1e-4, 1e4]), summary(rng, 2)[2]


def valley_ratio(M: Array) -> float:
    weight, intercept = np.linalg.eigh(M)[1][:, 0]
    return -intercept / weight


@moments.stated(
    points=0.5,
    values={
        "03.offset_mean_square": lambda M: M[0, 0],
        "03.offset_trace": np.trace,
        "03.offset_determinant": np.linalg.det,
        "03.offset_eigenvalue_max": lambda M: np.linalg.eigvalsh(M)[-1],
        "03.offset_eigenvalue_min": lambda M: np.linalg.eigvalsh(M)[0],
        "03.offset_valley_ratio": valley_ratio,
    },
)
def stated_offset() -> tuple[Array, Array, Array]:
    """The course reading's matrix for a feature with mean 100 and standard deviation 1."""
    return np.array([100.0]), np.array([1.0]), np.eye(1)


def bordered(block: Array, edge: Array) -> Array:
    return np.block([[block, edge[:, None]], [edge, np.ones(1)]])


@moments.mistake
def covariance_alone(means: Array, spreads: Array, correlation: Array) -> Array:
    """Your entries for the features are only their covariances. The mean of a product also depends
    on the two means."""
    return bordered(correlation * np.outer(spreads, spreads), means)


@moments.mistake
def intercept_uncoupled(means: Array, spreads: Array, correlation: Array) -> Array:
    """Check your last row and column. What is the mean of the product of a feature and the column
    of ones?"""
    return bordered(correlation * np.outer(spreads, spreads) + np.outer(means, means), 0 * means)


@moments.mistake
def spreads_along_rows(means: Array, spreads: Array, correlation: Array) -> Array:
    """Your matrix is not symmetric. Entry $(j, k)$ needs the standard deviations of both
    features."""
    return bordered(correlation * spreads**2 + np.outer(means, means), means)


@moments.mistake
def ones_first(means: Array, spreads: Array, correlation: Array) -> Array:
    """Your intercept comes first. In this course the column of ones is the last."""
    block = correlation * np.outer(spreads, spreads) + np.outer(means, means)
    return np.roll(bordered(block, means), 1, axis=(0, 1))


@moments.mistake
def correlation_as_covariance(means: Array, spreads: Array, correlation: Array) -> Any:
    """You use the correlation as the covariance. A correlation has no units, so you must also use
    the two standard deviations."""
    return bordered(correlation + np.outer(means, means), means)


@moments.mistake
def correlation_ignored(means: Array, spreads: Array, correlation: Array) -> Any:
    """You treat the features as uncorrelated. The entries outside the diagonal also include a
    covariance."""
    return bordered(np.diag(spreads**2) + np.outer(means, means), means)


@moments.mistake
def means_on_the_diagonal_only(means: Array, spreads: Array, correlation: Array) -> Any:
    """You add the means only on the diagonal. The mean of the product of two different features
    also depends on their means."""
    return bordered(correlation * np.outer(spreads, spreads) + np.diag(means**2), means)


@moments.mistake
def means_subtracted(means: Array, spreads: Array, correlation: Array) -> Any:
    """You subtract the product of the means. The covariance is the mean of the product minus that
    term, so solve for the mean of the product."""
    return bordered(correlation * np.outer(spreads, spreads) - np.outer(means, means), means)


@moments.mistake
def matrix_product(means: Array, spreads: Array, correlation: Array) -> Any:
    """You use a matrix product of the correlations and the standard deviations. Each covariance
    uses only its own correlation, so multiply entry by entry."""
    return bordered(correlation @ np.outer(spreads, spreads) + np.outer(means, means), means)


@moments.mistake
def ones_with_variance(means: Array, spreads: Array, correlation: Array) -> Any:
    """You give the column of ones a variance of 1. It is constant, so its variance is 0."""
    return solutions.moment_matrix(means, spreads, correlation) + np.diag([0] * len(means) + [1])


@moments.mistake
def hessian_returned(means: Array, spreads: Array, correlation: Array) -> Any:
    """You return the Hessian, which is twice the matrix that the docstring asks for."""
    return 2 * solutions.moment_matrix(means, spreads, correlation)


@moments.probe
def covariance_part(rng: Rng) -> Script:
    """When all the means are zero, your entries for the features are not their covariances. A
    covariance is the correlation times the two standard deviations."""
    _, spreads, correlation = summary(rng, 2)
    M = yield construct(np.zeros(2), spreads, correlation)
    return close(M[:2, :2], correlation * np.outer(spreads, spreads))


@moments.probe
def means_part(rng: Rng) -> Script:
    """Your entries for the features are correct when the means are zero, but not otherwise. The
    mean of a product is not the covariance: it also depends on the product of the two means."""
    args = summary(rng, 2)
    return close((yield construct(*args))[:2, :2], solutions.moment_matrix(*args)[:2, :2])


@moments.probe
def ones_part(rng: Rng) -> Script:
    """Your entries for the features are correct, but your last row or column is not. Each entry
    there is the mean of the product of a column and the column of ones."""
    return (yield from agrees(solutions.moment_matrix, *summary(rng, 2)))


@moments.also_right
def moments_by_loop(means: Array, spreads: Array, correlation: Array) -> Any:
    d = len(means)
    rows = [
        [correlation[j, k] * spreads[j] * spreads[k] + means[j] * means[k] for k in range(d)]
        + [means[j]]
        for j in range(d)
    ]
    return [*rows, [*means, 1]]


@moments.also_right
def by_change_of_units(means: Array, spreads: Array, correlation: Array) -> Array:
    to_raw = np.diag([*spreads, 1.0])
    to_raw[:-1, -1] = means
    return to_raw @ bordered(correlation, 0 * means) @ to_raw.T
