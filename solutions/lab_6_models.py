"""Lab 6: grow a forest, then let the data choose the model and the number of clusters."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import silhouette_score
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from solutions import Array


def pilot_line(seed: int = 0, turn: float = 0, junk: int = 0) -> tuple[Array, Array, Array, Array]:
    """Simulate the pilot line. Returns (X, y, X_new, y_new): 200 flakes and 2,000 more.

    turn is the angle in degrees by which the first two columns are mixed.
    junk is the number of further columns, which hold only noise.
    """
    rng = np.random.default_rng(seed)
    true = rng.uniform(-1, 1, (2200, 2))
    y = (np.digitize(true[:, 0], [-0.5, 0, 0.5]) % 2 == 1) & (true[:, 1] > -0.7)
    y ^= rng.random(2200) < 0.03
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    X = np.c_[true @ [[cos, sin], [-sin, cos]], rng.uniform(-1, 1, (2200, junk))]
    return X[:200], y[:200].astype(int), X[200:], y[200:].astype(int)


def best_question(X: Array, y: Array, columns: Any = None) -> tuple[int, float] | None:
    """The (column, threshold) whose two sides are least impure, for labels 0 and 1.

    Only the given columns are tried, or all by default. Returns None if none of them varies.
    """
    columns = np.arange(X.shape[1]) if columns is None else np.asarray(columns)
    order = np.argsort(X[:, columns], axis=0, kind="stable")
    values, ones = X[order, columns], np.cumsum(y[order], axis=0)[:-1]
    left = np.arange(1, len(y))[:, None]
    purity = (ones**2 / left + (y.sum() - ones) ** 2 / (len(y) - left)).round(9)
    purity[values[:-1] == values[1:]] = -1
    if not np.any(purity >= 0):
        return None
    row, place = divmod(purity.argmax(), len(columns))
    return int(columns[place]), float(values[row, place] + values[row + 1, place]) / 2


def spectra(seed: Any) -> tuple[Array, Array, Array, Array]:
    """Simulate a spectrometer with 36 bands. Returns (X, y, X_new, y_new): 60 flakes and 1,000.

    Every band says a little about the label, and one says more than the others.
    """
    rng = np.random.default_rng(seed)
    y = np.r_[rng.permutation(60) % 2, rng.integers(0, 2, 1000)]
    shift = rng.permutation(np.r_[2.0, np.full(35, 0.8)]) * rng.choice([-1, 1], 36)
    X = rng.normal(size=(1060, 36)) + np.outer(y - 0.5, shift)
    return X[:60], y[:60], X[60:], y[60:]


def sorting_line(seed: Any, kind: int) -> tuple[Array, Array, Array, Array]:
    """Simulate a line of kind 0, 1, 2 or 3. Returns (X, y, X_new, y_new): 300 flakes and 1,500.

    Reading this cell spoils the lab. Each seed gives another rule, in other columns and units.
    """
    rng, n = np.random.default_rng(seed), 1800
    width = rng.integers(16, 25)

    def turned(Z: np.ndarray) -> np.ndarray:
        return Z @ np.linalg.qr(rng.normal(size=(Z.shape[1], Z.shape[1])))[0]

    if kind == 0:  # A weighted sum, in which a strong disturbance has to cancel.
        Z = rng.normal(size=(n, width))
        score = Z[:, 0]
        Z = turned(Z * np.r_[np.ones(width - 8), np.full(8, 6.0)])
    elif kind == 1:  # Limits on two columns, among many that say nothing.
        Z = rng.uniform(-1, 1, (n, width))
        score = -np.max(abs(Z[:, :2] - rng.uniform(-0.1, 0.1, 2)), axis=1)
    elif kind == 2:  # A smooth saddle.
        Z = rng.normal(size=(n, 6))
        score = Z[:, 0] * Z[:, 1] + Z[:, 2] * Z[:, 3] + Z[:, 4] * Z[:, 5]
        Z = turned(Z)
    else:  # Many small islands, each with a label of its own.
        island = rng.permutation(n) % 50
        Z = rng.normal(size=(50, 4))[island] + 0.22 * rng.normal(size=(n, 4))
        score = (island % 2).astype(float)
    y = (score > np.quantile(score, 0.49)) ^ (rng.random(n) < 0.02) ^ (rng.random() < 0.5)
    X = rng.permutation(Z, axis=1) * 10 ** rng.uniform(-2, 2, Z.shape[1])
    return X[:300], y[:300].astype(int), X[300:], y[300:].astype(int)


def mixed_bale(seed: Any, k: int) -> tuple[Array, Array]:
    """Simulate 200 flakes of k materials, in four columns. Returns (X, material)."""
    rng = np.random.default_rng(seed)
    layouts = rng.normal(size=(200, k, 4))
    layouts = (layouts - layouts.mean(axis=1, keepdims=True)) / layouts.std(axis=1, keepdims=True)
    gaps = np.linalg.norm(layouts[:, :, None] - layouts[:, None], axis=3) + 9 * np.eye(k)
    nearest = gaps.min(axis=(1, 2))
    material = rng.permutation(200) % k
    X = layouts[nearest.argmax()][material] + nearest.max() / 8 * rng.normal(size=(200, 4))
    return (X + rng.uniform(3, 9, 4)) * rng.permutation([0.01, 0.3, 5, 200]), material


def grow_tree(
    X: Array, y: Array, X_query: Array, depth: int, ask: Callable[..., Any] = best_question
) -> Array:
    """Grow a classification tree, and return what its leaves say about some queries.

    X: (N, D) rows. y: (N,) labels, 0 or 1. X_query: (Q, D) rows.
    depth: the most questions that may be asked of any row.
    ask: ask(X, y) gives the (column, threshold) for a node with those rows, or None.
    Returns (Q,): for each query, the share of 1s among the training rows in its leaf.

    >>> X, y = np.array([[1.0], [2.0], [3.0], [4.0], [5.0]]), np.array([0, 0, 1, 1, 0])
    >>> grow_tree(X, y, np.array([[0.0], [9.0]]), 1).round(2)
    array([0.  , 0.67])

    Details
    -------
    A row goes left if its value is at most the threshold. A node is a leaf if it has no depth
    left, if its labels are all the same, or if ask gives None. A question always has training
    rows on both sides. depth may be 0, and the arrays may hold integers.
    Tolerance: 1e-9.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    question = ask(X, y) if depth > 0 and y.min() != y.max() else None
    if question is None:
        return np.full(len(X_query), y.mean())
    column, threshold = question
    left, goes_left = X[:, column] <= threshold, X_query[:, column] <= threshold
    shares = np.empty(len(X_query))
    for rows, queries in (left, goes_left), (~left, ~goes_left):
        shares[queries] = grow_tree(X[rows], y[rows], X_query[queries], depth - 1, ask)
    return shares


def grow_forest(X: Array, y: Array, X_query: Array, n_trees: int, seed: int) -> Array:
    """Grow a random forest, and return the mean of its trees' answers.

    X, y, X_query: as in grow_tree. seed: for np.random.default_rng.
    Returns (Q,) shares from 0 to 1. Each of the n_trees trees is grown until its leaves are
    pure, on a bootstrap sample, and each question is chosen among about sqrt(D) random columns.

    Details
    -------
    Scored with 41 trees on 10 hidden draws of `spectra`, by the mean accuracy of share > 0.5:
    nothing at 0.83, and full marks at 0.915. A forest of one tree is tried too. The points are
    halved if it had no bootstrap sample, and halved if it does not draw columns for every question.
    All of that has 30 s of CPU. Banned: sklearn.ensemble.
    """
    rng, (n, width) = np.random.default_rng(seed), X.shape

    def ask(X: np.ndarray, y: np.ndarray) -> tuple[int, float] | None:
        return best_question(X, y, rng.choice(width, round(width**0.5), replace=False))

    samples = rng.integers(n, size=(n_trees, n))
    return np.mean([grow_tree(X[rows], y[rows], X_query, n, ask) for rows in samples], axis=0)


def svm_scores(X: Array, y: Array, X_query: Array, C: float, gamma: float) -> tuple[Array, Array]:
    """Fit a support vector machine with the RBF kernel, on standardised columns.

    X: (N, D) rows in their raw units. y: (N,) labels, 0 or 1. X_query: (Q, D) in the same units.
    Returns (scores, support): the (Q,) values of f at the queries, positive for label 1, and
    the positions in X of the support vectors, in rising order.

    >>> X = np.array([[0.0], [10.0], [20.0], [30.0]])
    >>> scores, support = svm_scores(X, np.array([0, 0, 1, 1]), X[1:3], 100, 0.1)
    >>> scores.round(2), support.tolist()
    (array([-1.,  1.]), [1, 2])

    Details
    -------
    Standardise as StandardScaler does, by the training rows. A column may be constant. Use
    scikit-learn's SVC, with its other settings left alone. Tolerance: 0.01 for the scores.
    """
    model = make_pipeline(StandardScaler(), SVC(C=C, gamma=gamma)).fit(X, y)
    return model.decision_function(X_query), np.sort(model["svc"].support_)


def decision_map(predict: Callable[[Array], Array], across: Array, up: Array) -> Array:
    """A model's answers over a grid, laid out as plt.contourf(across, up, ...) wants them.

    predict: takes (Q, 2) points and returns (Q,) answers.
    across: (A,) values of the first column. up: (U,) values of the second.
    Returns (U, A), whose entry [i, j] is the answer at the point (across[j], up[i]).

    >>> decision_map(lambda points: points.sum(axis=1), np.array([1, 2, 3]), np.array([10, 20]))
    array([[11, 12, 13],
           [21, 22, 23]])

    Details
    -------
    Either array may have a single value. Tolerance: 1e-9.
    """
    first, second = np.meshgrid(across, up)
    return predict(np.column_stack([first.ravel(), second.ravel()])).reshape(first.shape)


def turn_and_junk() -> str:
    """Turning the camera destroys no information, and nor does adding columns of noise. Yet each
    hurts some of the four models and spares others. For a turn of 45 degrees and for 8 junk
    columns, name a model that suffers and one that hardly does, with their accuracies. Explain it
    from how they predict.
    """
    return """
    Turning by 45 degrees takes the tree from 95% to 82%, while the SVM stays near 92% and the
    neighbours at 89%. A tree cuts only along the axes, so it must build a slanting edge from many
    steps, each with few rows to place it. The other two use only distances, which turning leaves
    as they were. Eight junk columns take the neighbours to 60% and the SVM to 62%, while the tree
    keeps 92%. Every column enters a distance, so the nearest rows are now mostly those with
    similar noise, whereas a tree picks its columns and seldom asks about junk. Logistic regression
    stays near 66% throughout, since no straight line fits the stripes.
    """


def sort_flakes(X: Array, y: Array, X_new: Array) -> Array:
    """Learn one line's rule from its labelled flakes, by any method, and sort new ones.

    X: (300, D) in raw units, with D from 4 to 24. y: (300,) labels, 0 or 1. X_new: (Q, D).
    Returns (Q,) labels, 0 or 1.

    Details
    -------
    Scored by the mean accuracy at 8 hidden lines, two of each kind: nothing at 0.82, which is
    a little above a default random forest, and full marks at 0.875.
    All 8 together have 120 s of CPU. Do not set n_jobs.
    """
    scaled = [LogisticRegression(), KNeighborsClassifier(), SVC(C=3), SVC(C=3, gamma=1)]
    models = [make_pipeline(StandardScaler(), model) for model in scaled]
    models.append(DecisionTreeClassifier(max_depth=5, random_state=0))
    best = max(models, key=lambda model: cross_val_score(model, X, y, cv=4).mean())
    return best.fit(X, y).predict(X_new)


def one_model_for_all() -> str:
    """The plant's manager would like one model for every line, to keep things simple. Reply in at
    most 100 words. Use the league table and your own figure to say what that would cost, and say
    what you would keep the same across the plant instead.
    """
    return """
    The best single model in our trial is the forest, at 75% on average, against 88% for the best
    model at each line. On new flakes at eight practice lines it got 78% right, and choosing at
    each line got 92%, so one model would nearly triple the wrongly sorted flakes. At lines of
    kind 0 the forest is little better than a coin, while logistic regression gets 91%. I would
    keep the procedure the same instead: the same few candidates everywhere, compared by
    cross-validation on each line's own flakes, and compared again whenever its sensors change.
    """


def silhouette_widths(X: Array, cluster: Array) -> Array:
    """How much better each row fits its own cluster than the next best.

    X: (N, D) rows. cluster: (N,) the cluster of each. Returns (N,) values of (b - a) / max(a, b).

    >>> silhouette_widths(np.array([[0.0], [1.0], [5.0]]), np.array([0, 0, 1]))
    array([0.8 , 0.75, 0.  ])

    Details
    -------
    Distances are Euclidean, on X as it is given. No two rows are the same. There are at least
    two clusters, named by any integers. A row that is alone in its cluster gets 0.
    Tolerance: 1e-6. Banned: sklearn.metrics.silhouette_samples.
    """
    member = cluster[:, None] == np.unique(cluster)
    totals, sizes = cdist(X, X) @ member, member.sum(axis=0)
    others = member @ sizes - 1
    a = totals[member] / np.maximum(others, 1)
    b = np.where(member, np.inf, totals / sizes).min(axis=1)
    return np.where(others > 0, (b - a) / np.maximum(a, b), 0)


def sort_bale(X: Array) -> Array:
    """Group a bale's flakes by material, by any method, without being told how many there are.

    X: (200, 4) in raw units. There are from 2 to 8 materials.
    Returns (200,) integers, the same for flakes of the same group. Any numbering will do.

    Details
    -------
    Tried on 14 hidden bales from `mixed_bale`. A bale is sorted if you have the right number of
    groups, and adjusted_rand_score with the true materials is above 0.8. Nothing at 4 bales
    sorted, and full marks at 11. All 14 together have 40 s of CPU.
    """
    Z = StandardScaler().fit_transform(X)
    groupings = [KMeans(k, n_init=3, random_state=0).fit_predict(Z) for k in range(2, 9)]
    return max(groupings, key=lambda cluster: silhouette_score(Z, cluster))


def is_it_a_mixture() -> str:
    """A bale of one pure material arrives, and your procedure splits it into groups anyway. Why
    must a choice by silhouette do so? From the mean widths above, propose a check that would report
    "one material", and say what you would do before you trusted that check in the plant. Four
    sentences or so will do.
    """
    return """
    k-means returns as many groups as it is asked for, and the silhouette needs a second cluster to
    compare with, so k = 1 is never a candidate. But the best mean width is only about 0.2 for the
    pure bales, against 0.65 to 0.70 for the mixed ones, so I would report one material when it is
    below about 0.4. (A cost curve with no bend is another sign.) That limit comes from round,
    well-separated, simulated groups in four columns. Before trusting it I would try it on real
    bales of known content, above all on pure ones with correlated columns and on mixtures of
    similar materials.
    """
