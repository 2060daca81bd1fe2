import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score, silhouette_score
from sklearn.preprocessing import minmax_scale, scale

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_6_models as solutions
from solutions.lab_6_models import mixed_bale

bale = Model(solutions.sort_bale, seconds=40)
for k in (2, 5, 8):
    bale.example(
        f"for a bale of {k} materials: the number of groups, and whether they are the true ones",
        f"""
        flakes, material = mixed_bale(1, {k})
        groups = sort_bale(flakes)
        len(set(groups)), adjusted_rand_score(material, groups) > 0.8
        """,
    )


@bale.scored(points=12, nothing_at=4, full_at=11, simulated=True)
def hidden_bales(rng: Rng) -> Script:
    """How many of 14 hidden bales you sort, with 2 to 8 materials in each."""
    done, excess = 0, []
    for k in 2 + rng.permutation(14) % 7:
        X, material = mixed_bale(rng, k)
        groups = yield construct(X)
        excess.append(len(np.unique(groups)) - k)
        done += excess[-1] == 0 and adjusted_rand_score(material, groups) > 0.8
    few, many = np.sum(np.less(excess, 0)), np.sum(np.greater(excess, 0))
    told = f"You find too few groups in {few} bales, and too many in {many}."
    if few > 2 * many:
        return done, f"{told} Are the columns scaled, and does your search reach 8?"
    if many > 2 * few:
        return done, f"{told} The cost always falls as k grows, so its minimum cannot choose."
    return done, f"{told} Scale the columns, and choose k for each bale, with several starts."


def kmeans(Z: Array, k: int, starts: int = 1) -> KMeans:
    return KMeans(k, n_init=starts, random_state=0).fit(Z)


@bale.mistake
def unscaled(X: Array) -> Array:
    """In raw units, the distances see only one column. Standardise first."""
    groupings = [kmeans(X, k).labels_ for k in range(2, 9)]
    return max(groupings, key=lambda groups: silhouette_score(X, groups))


@bale.mistake
def least_cost(X: Array) -> Array:
    """The cost always falls as $k$ grows, so its minimum is just the largest $k$ that you try."""
    return kmeans(scale(X), 8, 3).labels_


@bale.mistake
def always_five(X: Array) -> Array:
    """Bales differ in their number of materials. Choose $k$ for each."""
    return kmeans(scale(X), 5, 3).labels_


@bale.also_right
def by_elbow(X: Array) -> Array:
    fits = [kmeans(scale(X), k, 3) for k in range(1, 10)]
    return fits[1 + np.argmax(np.diff(np.log([fit.inertia_ for fit in fits]), 2))].labels_


@bale.also_right
def by_merging(X: Array) -> Array:
    Z = minmax_scale(X)
    groupings = [fcluster(ward(Z), k, "maxclust") for k in range(2, 9)]
    return max(groupings, key=lambda groups: calinski_harabasz_score(Z, groups))
