from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_6_models as solutions

widths = Exercise(
    solutions.silhouette_widths, rtol=1e-6, atol=1e-6, banned=["sklearn.metrics.silhouette_samples"]
)
widths.example(
    "three clusters on a line",
    """
    places = np.array([[0.0], [1.0], [3.0], [4.0], [8.0], [9.0]])
    silhouette_widths(places, np.array([0, 0, 1, 1, 1, 2]))
    """,
)
for unguarded in "others", "np.maximum(others, 0)":
    widths.equivalent(
        f"np.maximum(others, 1) -> {unguarded}", "It only warns: a lone row gets 0 whatever a is."
    )


def clustered(rng: Rng, sizes: list[int], width: int) -> tuple[Array, Array]:
    cluster = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = 1.5 * rng.normal(size=(len(sizes), width))
    return centres[cluster] + rng.normal(size=(len(cluster), width)), cluster


@widths.case(points=7)
def several_clusters(rng: Rng) -> Calls:
    """Clusters of different sizes that overlap."""
    for sizes, width in ([2, 3, 2], 2), ([4, 2], 1), ([30, 8, 15, 21], 4):
        yield clustered(rng, sizes, width)


@widths.corner(points=1)
def alone(rng: Rng) -> Calls:
    """A row that is alone in its cluster."""
    for sizes in [3, 1, 2], [1, 20, 1]:
        yield clustered(rng, sizes, 2)


@widths.corner(points=1)
def any_names(rng: Rng) -> Calls:
    """Clusters that are not numbered 0, 1, 2, ..."""
    for sizes in [2, 3, 2], [9, 12, 7]:
        X, cluster = clustered(rng, sizes, 2)
        yield X, np.array([7, -1, 3])[cluster]


def row_by_row(distances: Array, cluster: Array, itself: int = 0, pick: Any = min) -> Array:
    found = np.zeros(len(cluster))
    for i, (row, own) in enumerate(zip(distances, cluster, strict=True)):
        if (size := np.sum(cluster == own)) > 1:
            a = row[cluster == own].sum() / (size - 1 + itself)
            b = pick([row[cluster == other].mean() for other in set(cluster) - {own}])
            found[i] = (b - a) / max(a, b)
    return found


@widths.mistake
def counts_itself(X: Array, cluster: Array) -> Array:
    """Your $a$ includes the row's distance of 0 from itself. Average over the *other* rows."""
    return row_by_row(cdist(X, X), cluster, itself=1)


@widths.mistake
def all_other_clusters(X: Array, cluster: Array) -> Array:
    """$b$ is the mean distance to the *nearest* other cluster, not to all the other clusters."""
    return row_by_row(cdist(X, X), cluster, pick=np.mean)


@widths.mistake
def squared(X: Array, cluster: Array) -> Array:
    """k-means squares its distances, but the silhouette does not."""
    return row_by_row(cdist(X, X) ** 2, cluster)


@widths.also_right
def by_loop(X: Array, cluster: Array) -> Array:
    return row_by_row(np.linalg.norm(X[:, None] - X, axis=2), cluster)


@widths.also_right
def by_masking(X: Array, cluster: Array) -> Array:
    distances = np.ma.masked_array(cdist(X, X), np.eye(len(X), dtype=bool))
    names, own = np.unique(cluster, return_inverse=True)
    means = np.ma.column_stack([distances[:, cluster == name].mean(axis=1) for name in names])
    a = means[np.arange(len(X)), own]
    b = np.ma.masked_where(cluster[:, None] == names, means).min(axis=1)
    return ((b - a) / np.ma.maximum(a, b)).filled(0)
