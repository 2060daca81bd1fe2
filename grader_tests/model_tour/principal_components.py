from typing import Any

import numpy as np
import scipy.linalg

from grader_tests._inputs import SCALES
from grader_tests.model_tour._inputs import whole_problem
from grader_tests.model_tour._rules import near
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import model_tour as solutions

pca = Exercise(solutions.principal_components, banned=["sklearn", "statsmodels", "seaborn"])
pca.example(
    "the directions, apart from their signs",
    """
    X = np.array([[1.0, 2.0, 0.0], [3.0, 3.0, 1.0], [5.0, 7.0, 0.0], [7.0, 6.0, 3.0]])
    np.abs(principal_components(X, 2)[0])
    """,
)
pca.example("the shares", "principal_components(X, 2)[1]")
pca.example("the scores, apart from their signs", "np.abs(principal_components(X, 1)[2])")


@pca.judge
def any_principal_axes(got: Any, expected: Any, X: Array, k: int) -> bool:
    """Properties that right results have, and that do not say how to find them."""
    directions, shares, scores = got
    total, slack = np.sum(expected[2] ** 2) / np.sum(expected[1]), 1e-6 * abs(X - X.mean(0)).max()
    # From one row to the next, the scores must change as the row does along each direction.
    steps = np.inner(np.diff(X, axis=0), directions)
    # The columns must vary with each score in the proportions of its direction.
    together = (len(X) - 1) * np.cov(scores, X, rowvar=False)[:k, k:] / total
    return (
        near(shares, expected[1], 1e-6)
        and near(np.inner(directions, directions), np.eye(k), 1e-5)
        and near(together, expected[1][:, None] * directions, 1e-5)
        and near(np.diff(scores, axis=0), steps, 2 * slack)
        and near(scores.mean(axis=0), 0, slack)
    )


def cloud(rng: Rng, n: int, d: int) -> Array:
    """Uncentred rows with correlated columns."""
    return rng.normal(size=(n, d)) @ rng.normal(size=(d, d)) + rng.uniform(1, 3, d)


@pca.case(points=5.6)
def pca_shapes(rng: Rng) -> Calls:
    """Tall, square and wide data, with some or all directions kept, as floats or integers."""
    for n, d, k in [(4, 2, 1), (4, 3, 2), (5, 3, 3), (2, 1, 1), (4, 4, 2), (4, 7, 3), (90, 8, 5)]:
        yield cloud(rng, n, d), k
    yield whole_problem(rng, 6, 3, 4)[0], 2


@pca.corner(points=1.3)
def equal_variances(rng: Rng) -> Calls:
    """Directions of equal variance, and directions of zero variance from constant and dependent
    columns.
    """
    X = cloud(rng, 5, 2)
    yield np.column_stack([np.full(5, 3.0), X]), 3
    yield np.column_stack([X, X[:, 0], X.sum(axis=1)]), 4
    yield cloud(rng, 3, 5), 3
    turn = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    for k in (1, 3):
        yield np.r_[np.diag([2, 2, 1]), -np.diag([2, 2, 1])] @ turn + rng.normal(size=3), k
    # Five variances tie, and the sixth is only just larger.
    axes = np.diag([1.001, 1, 1, 1, 1, 1]) @ np.linalg.qr(rng.normal(size=(6, 6)))[0]
    yield np.r_[axes, -axes], 6


@pca.corner(points=1.1)
def pca_scales(rng: Rng) -> Calls:
    """Data from tiny to huge, far from the origin, or with columns of very different sizes."""
    for scale in SCALES:
        yield scale * cloud(rng, 5, 3), 2
    X = cloud(rng, 6, 3)
    yield X + 900 * X.std(axis=0), 2
    yield X * [0.01, 100, 1], 3


@pca.mistake
def not_centred(X: Array, k: int) -> Any:
    """You do not centre the columns, so your first direction points from the origin to the data."""
    _, singular, Vt = np.linalg.svd(X)
    return Vt[:k], singular[:k] ** 2 / np.sum(singular**2), X @ Vt[:k].T


@pca.mistake
def singular_shares(X: Array, k: int) -> Any:
    """Your shares use the singular values. A variance is proportional to the square of a singular
    value.
    """
    _, singular, Vt = np.linalg.svd(X - X.mean(axis=0))
    return Vt[:k], singular[:k] / singular.sum(), (X - X.mean(axis=0)) @ Vt[:k].T


@pca.mistake
def shares_of_the_kept(X: Array, k: int) -> Any:
    """Your shares always have a sum of 1. The total must also include the directions that you do
    not keep.
    """
    _, singular, Vt = np.linalg.svd(X - X.mean(axis=0))
    return Vt[:k], singular[:k] ** 2 / np.sum(singular[:k] ** 2), (X - X.mean(axis=0)) @ Vt[:k].T


@pca.mistake
def scores_uncentred(X: Array, k: int) -> Any:
    """Your scores do not have mean 0. Project the centred rows."""
    _, singular, Vt = np.linalg.svd(X - X.mean(axis=0))
    return Vt[:k], singular[:k] ** 2 / np.sum(singular**2), X @ Vt[:k].T


@pca.mistake
def smallest_first(X: Array, k: int) -> Any:
    """You keep the directions of smallest variance. In which order does `eigh` return them?"""
    values, vectors = np.linalg.eigh(np.atleast_2d(np.cov(X.T)))
    return vectors.T[:k], values[:k] / values.sum(), (X - X.mean(axis=0)) @ vectors[:, :k]


@pca.mistake
def general_eigenvectors(X: Array, k: int) -> Any:
    """Where variances are equal, your directions are not orthogonal. `eig` does not guarantee that,
    but `eigh` does.
    """
    values, vectors = np.linalg.eig(np.atleast_2d(np.cov(X.T)))
    top = np.argsort(-values.real)[:k]
    directions = vectors.real.T[top]
    return directions, values.real[top] / values.real.sum(), (X - X.mean(axis=0)) @ directions.T


@pca.probe
def directions_ignore_the_mean(rng: Rng) -> Script:
    """Your directions change when a constant is added to a column. Subtract the mean of each column
    first.
    """
    X = cloud(rng, 8, 3)
    first = yield construct(X, 2)
    shifted = yield construct(X + np.array([9, -5, 0]), 2)
    return np.allclose(np.abs(first[0]), np.abs(shifted[0]))


@pca.probe
def columns_keep_their_scale(rng: Rng) -> Script:
    """Your shares do not change when one column is multiplied by 10. That column then has more of
    the total variance, so they must change. PCA uses the variances of the centred columns, in their
    given units.
    """
    X = cloud(rng, 8, 3)
    first = yield construct(X, 2)
    scaled = yield construct(X * [10, 1, 1], 2)
    return not np.allclose(first[1], scaled[1])


@pca.probe
def directions_have_unit_length(rng: Rng) -> Script:
    """Your directions are not orthonormal rows. Each direction is a unit vector with one entry for
    each column, and is not scaled by its variance.
    """
    directions, _, _ = yield construct(cloud(rng, 8, 3), 2)
    return np.allclose(directions @ directions.T, np.eye(2))


@pca.probe
def directions_have_most_variance(rng: Rng) -> Script:
    """Your directions are not those of largest variance, in decreasing order. They are the first
    rows of `Vt` from the SVD of the centred data, or the last columns from `eigh` in reverse order.
    """
    X = cloud(rng, 8, 3)
    directions, _, _ = yield construct(X, 2)
    return np.allclose(np.abs(directions), np.abs(solutions.principal_components(X, 2)[0]))


@pca.probe
def scores_are_projections(rng: Rng) -> Script:
    """Your scores are not the centred rows projected onto your own directions. Do not rescale the
    scores: their variance along each direction must be kept.
    """
    X = cloud(rng, 8, 3)
    directions, _, scores = yield construct(X, 2)
    return np.allclose(scores, (X - X.mean(axis=0)) @ directions.T)


@pca.probe
def shares_are_fractions_of_variance(rng: Rng) -> Script:
    """Your shares are not the variance along each direction divided by the total variance of all
    the columns. The variances are the eigenvalues of the covariance matrix, which are proportional
    to the squared singular values.
    """
    X = cloud(rng, 8, 3)
    _, shares, _ = yield construct(X, 2)
    return np.allclose(shares, solutions.principal_components(X, 2)[1])


@pca.also_right
def by_covariance(X: Array, k: int) -> Any:
    values, vectors = np.linalg.eigh(np.atleast_2d(np.cov(X.T)))
    top = vectors[:, ::-1][:, :k]
    return top.T, values[::-1][:k] / values.sum(), (X - X.mean(axis=0)) @ top


@pca.also_right
def signs_flipped(X: Array, k: int) -> Any:
    U, singular, Vt = scipy.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    scores = -(U * singular)[:, :k]
    return -Vt[:k], scores.var(axis=0) / X.var(axis=0).sum(), scores


@pca.also_right
def by_second_moments(X: Array, k: int) -> Any:
    mean = X.mean(axis=0)
    C = sum(np.outer(row, row) for row in X) / len(X) - np.outer(mean, mean)
    top = np.linalg.eigh(-C)[1].T[:k]
    return top, [u @ C @ u / np.trace(C) for u in top], [top @ (row - mean) for row in X]
