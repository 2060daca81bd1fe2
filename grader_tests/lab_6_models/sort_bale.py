import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score, silhouette_score
from sklearn.preprocessing import minmax_scale, scale

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_6_models as solutions

from ._simulator import MATERIALS, mixed_bale

bale = Model(solutions.sort_bale, seconds=60)
bale.example("one group for each flake", "np.shape(sort_bale(load_flakes('bales')[0][0]))")
bale.example(
    "at least 17 of the 20 practice bales are sorted",
    """
    pairs = [(material, sort_bale(flakes)) for flakes, material, _, _ in load_flakes("bales")]
    sum(len(set(a)) == len(set(b)) and adjusted_rand_score(a, b) > 0.8 for a, b in pairs) >= 17
    """,
)


@bale.scored(points=12, nothing_at=11, full_at=17, simulated=True)
def hidden_bales(rng: Rng) -> Script:
    """How many of 20 hidden bales you sort, with 2 to 8 materials in each."""
    done, excess = 0, []
    for k in rng.permutation(MATERIALS):
        X, material = mixed_bale(rng, k)
        groups = yield construct(X)
        excess.append(len(np.unique(groups)) - k)
        done += excess[-1] == 0 and adjusted_rand_score(material, groups) > 0.8
    few, many = np.sum(np.less(excess, 0)), np.sum(np.greater(excess, 0))
    told = f"You find too few groups in {few} bales, and too many in {many}."
    if few > 2 * many:
        return done, f"{told} Are the columns scaled? Can your procedure choose 8 groups?"
    if many > 2 * few:
        return done, (
            f"{told} Can your procedure choose 2 groups? Does it always prefer more groups, as the "
            "lowest cost does? Do the dirty flakes become a group?"
        )
    return done, f"{told} Are the columns scaled? Do you choose k for each bale?"


def kmeans(Z: Array, k: int, starts: int = 1) -> KMeans:
    return KMeans(k, n_init=starts, random_state=0).fit(Z)


@bale.mistake
def unscaled(X: Array) -> Array:
    """In raw units, the distances depend on only one column. Standardise first."""
    groupings = [kmeans(X, k).labels_ for k in range(2, 9)]
    return max(groupings, key=lambda groups: silhouette_score(X, groups))


@bale.mistake
def least_cost(X: Array) -> Array:
    """The cost always falls as $k$ grows, so the lowest cost is at the largest $k$ that you try."""
    return kmeans(scale(X), 8, 3).labels_


@bale.mistake
def always_five(X: Array) -> Array:
    """Bales have different numbers of materials. Choose $k$ for each bale."""
    return kmeans(scale(X), 5, 3).labels_


@bale.mistake
def default_kmeans(X: Array) -> Array:
    """By default, `KMeans` makes 8 groups from the raw columns. Scale them, and choose $k$."""
    return KMeans(random_state=0).fit_predict(X)


@bale.mistake
def default_density(X: Array) -> Array:
    """A density method gives the dirty flakes the label -1, which counts as one more group. Every
    flake must be in the group of a material.
    """
    return HDBSCAN().fit_predict(scale(X))


@bale.mistake
def stops_at_seven(X: Array) -> Array:
    """Your procedure never chooses 8 groups. `range(2, 8)` ends at 7."""
    groupings = [kmeans(scale(X), k, 3).labels_ for k in range(2, 8)]
    return max(groupings, key=lambda groups: silhouette_score(scale(X), groups))


@bale.also_right
def by_elbow(X: Array) -> Array:
    fits = [kmeans(scale(X), k, 3) for k in range(1, 10)]
    return fits[1 + np.argmax(np.diff(np.log([fit.inertia_ for fit in fits]), 2))].labels_


@bale.also_right
def by_merging(X: Array) -> Array:
    Z = minmax_scale(X)
    groupings = [fcluster(ward(Z), k, "maxclust") for k in range(2, 9)]
    return max(groupings, key=lambda groups: calinski_harabasz_score(Z, groups))
