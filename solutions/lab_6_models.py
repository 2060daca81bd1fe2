"""Lab 6: grow a forest, then let the data choose the model and the number of clusters."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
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


def load_flakes(group: str) -> list[tuple[Array, Array, Array, Array]]:
    """Read one group from the data file: "pilot", "spectra", "lines", "bales" or "pure bales".

    Returns a list with one (X, y, X_new, y_new) for each data set: the training flakes and their
    labels, then new flakes and their labels. A bale has no new flakes.
    """
    table, sets = pd.read_csv("recycling_flakes.csv.gz"), []
    for _, rows in table[table["group"] == group].groupby("set"):
        X, y = rows.loc[:, "x0":].dropna(axis=1).to_numpy(), rows["label"].to_numpy()
        new = (rows["part"] == "new").to_numpy()
        sets.append((X[~new], y[~new], X[new], y[new]))
    return sets


def best_question(X: Array, y: Array, columns: Any = None) -> tuple[int, float] | None:
    """The (column, threshold) whose two sides have the lowest impurity, for labels 0 and 1.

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


def grow_tree(
    X: Array, y: Array, X_query: Array, depth: int, ask: Callable[..., Any] = best_question
) -> Array:
    """Grow a classification tree, and return its predictions for some query rows.

    X: (N, D) rows. y: (N,) labels, 0 or 1. X_query: (Q, D) rows.
    depth: the largest number of questions on any path from the root to a leaf.
    ask: ask(X, y) gives the (column, threshold) for a node with those rows, or None.
    Returns (Q,): for each query, the share of 1s among the training rows in its leaf.

    >>> X, y = np.array([[1.0], [2.0], [3.0], [4.0], [5.0]]), np.array([0, 0, 1, 1, 0])
    >>> grow_tree(X, y, np.array([[0.0], [9.0]]), 1).round(2)
    array([0.  , 0.67])

    Details
    -------
    A row goes left if its value is at most the threshold. A node is a leaf if the depth limit
    is reached, if its labels are all the same, or if ask gives None. A question always has
    training rows on both sides. depth may be 0, and the arrays may hold integers.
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


def decision_map(predict: Callable[[Array], Array], across: Array, up: Array) -> Array:
    """A model's predictions on a grid, arranged for plt.contourf(across, up, ...).

    predict: takes (Q, 2) points and returns (Q,) predictions.
    across: (A,) values of the first column. up: (U,) values of the second.
    Returns (U, A), whose entry [i, j] is the prediction at the point (across[j], up[i]).

    >>> decision_map(lambda points: points.sum(axis=1), np.array([1, 2, 3]), np.array([10, 20]))
    array([[11, 12, 13],
           [21, 22, 23]])

    Details
    -------
    Either array may have a single value. Tolerance: 1e-9.
    """
    first, second = np.meshgrid(across, up)
    return predict(np.column_stack([first.ravel(), second.ravel()])).reshape(first.shape)


def grow_forest(X: Array, y: Array, X_query: Array, n_trees: int, seed: int) -> Array:
    """Grow a random forest, and return the mean of its trees' predictions.

    X, y, X_query: as in grow_tree. seed: for np.random.default_rng.
    Returns (Q,) shares from 0 to 1. Each of the n_trees trees gets its own bootstrap sample, and
    grows until each leaf has only one label. Each question is chosen among about sqrt(D) columns,
    drawn at random for that question. If all the drawn columns are constant in a node, you may
    make that node a leaf, or try the other columns.

    Details
    -------
    The bootstrap samples give 4 points and the random columns give 4 points, if they pass tests
    like the checks below. The accuracy of share > 0.5, with 41 trees on 10 hidden data sets like
    the "spectra" in the file, gives from 0 points at 0.83 to 4 points at 0.915.

    All the tests together have 60 s of CPU time. Banned: sklearn.ensemble.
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
    the positions in X of the support vectors, in increasing order.

    >>> X = np.array([[0.0], [10.0], [20.0], [30.0]])
    >>> scores, support = svm_scores(X, np.array([0, 0, 1, 1]), X[1:3], 100, 0.1)
    >>> scores.round(2), support.tolist()
    (array([-1.,  1.]), [1, 2])

    Details
    -------
    Standardise as StandardScaler does, with the means and standard deviations of the training
    rows. A column may be constant. Use scikit-learn's SVC, and keep its other settings at their
    defaults. Tolerance: 0.01 for the scores.
    """
    model = make_pipeline(StandardScaler(), SVC(C=C, gamma=gamma)).fit(X, y)
    return model.decision_function(X_query), np.sort(model["svc"].support_)


def turn_and_junk() -> str:
    """Rotating the camera destroys no information, and adding noise columns destroys none either.
    But each change makes some of the models worse. For a rotation of 45 degrees, name one model
    that gets much worse and one that does not, with their accuracies. Do the same for 8 noise
    columns. Explain both results from the way that the models predict.
    """
    return """
    A rotation of 45 degrees lowers the tree from 95% to 82% and boosting from 95% to 87%, while the
    SVM stays near 92% and the neighbours at 89%. A tree splits only along the axes, so it must
    build a diagonal boundary from many steps, and it has few rows to place each step. The SVM and
    the neighbours use only distances, which a rotation does not change. Eight noise columns lower
    the neighbours to 60% and the SVM to 59%, while the tree keeps 93% and boosting 95%. Every
    column is part of a distance, so the nearest rows are now mostly those with similar noise. A
    tree chooses its columns, and rarely chooses a noise column. Logistic regression always stays
    near 66%, because no straight line fits the stripes.
    """


def sort_flakes(X: Array, y: Array, X_new: Array) -> Array:
    """Learn one line's rule from its labelled flakes, by any method, and classify new flakes.

    X: (300, D) in raw units, with D from 4 to 24. y: (300,) labels, 0 or 1. X_new: (Q, D).
    Returns (Q,) labels, 0 or 1.

    Details
    -------
    The score is the mean accuracy at 8 hidden lines, two of each kind, like the "lines" in the
    file. It gives from 0 points at 0.83 to 20 points at 0.875, in a straight line.

    At one more line of kind 0, the new flakes come in two batches, and each batch has only one
    label. The mean of your two accuracies gives from 0 points at 0.6 to 4 points at 0.7.

    All the tests together have 150 s of CPU time. Do not set n_jobs.
    """
    scaled = [LogisticRegression(), KNeighborsClassifier(), SVC(C=3), SVC(C=3, gamma=1)]
    models = [make_pipeline(StandardScaler(), model) for model in scaled]
    models.append(DecisionTreeClassifier(max_depth=5, random_state=0))
    best = max(models, key=lambda model: cross_val_score(model, X, y, cv=4).mean())
    return best.fit(X, y).predict(X_new)


def one_model_for_all() -> str:
    """The plant's manager would like to use one model at every line, because that is simpler.
    Reply in at most 100 words. Use the table of cross-validation accuracies, with your own
    candidates added, and your function's practice accuracy to say what one model would cost. Say
    what you would keep the same at every line instead.
    """
    return """
    The best single model in our table is boosting, with a mean accuracy of 80%. Taking the best
    model at each line gives 88%. On new flakes at eight practice lines, boosting got 80% right, and
    choosing at each line got about 91%. So one model would double the wrongly sorted flakes. At the
    line of kind 0, boosting gets 67%, while logistic regression gets 85%. I would keep the
    procedure the same instead: the same few candidates everywhere, compared by cross-validation on
    each line's own flakes, and compared again whenever its sensors change.
    """


def silhouette_widths(X: Array, cluster: Array) -> Array:
    """How much better each row fits its own cluster than the nearest other cluster.

    X: (N, D) rows. cluster: (N,) the cluster of each. Returns (N,) values of (b - a) / max(a, b).

    >>> silhouette_widths(np.array([[0.0], [1.0], [5.0]]), np.array([0, 0, 1]))
    array([0.8 , 0.75, 0.  ])

    Details
    -------
    Distances are Euclidean, on X as it is given. No two rows are the same. There are at least
    two clusters, and their numbers may be any integers. A row that is alone in its cluster
    gets 0. Tolerance: 1e-6. Banned: sklearn.metrics.silhouette_samples.
    """
    member = cluster[:, None] == np.unique(cluster)
    totals, sizes = cdist(X, X) @ member, member.sum(axis=0)
    others = member @ sizes - 1
    a = totals[member] / np.maximum(others, 1)
    b = np.where(member, np.inf, totals / sizes).min(axis=1)
    return np.where(others > 0, (b - a) / np.maximum(a, b), 0)


def sort_bale(X: Array) -> Array:
    """Group a bale's flakes by material, by any method, without knowing the number of materials.

    X: (200, 4) in raw units. There are from 2 to 8 materials.
    Returns (200,) integers, the same for flakes of the same group. Any numbering is accepted.

    Details
    -------
    A bale counts as sorted if you return the right number of groups, and adjusted_rand_score
    with the true materials is above 0.8. Of 20 hidden bales like the "bales" in the file, 11
    sorted bales give no points, and the points rise in a straight line to all at 17.

    Every flake belongs to a material, so each different integer counts as a group, even -1.
    All 20 bales together have 60 s of CPU time.
    """
    Z = StandardScaler().fit_transform(X)
    groupings = [KMeans(k, n_init=3, random_state=0).fit_predict(Z) for k in range(2, 9)]
    return max(groupings, key=lambda cluster: silhouette_score(Z, cluster))


def is_it_a_mixture() -> str:
    """A bale of one pure material arrives. Why does a procedure that chooses k by the silhouette
    always split it into groups? Use the mean widths above to propose a check that would report
    "one material". What would you do before you trusted that check in the plant? Write about four
    sentences.
    """
    return """
    k-means returns as many groups as we ask for, and the silhouette needs a second cluster to
    compare with, so k = 1 is never a candidate. But the best mean width is only about 0.2 for the
    pure bales, against about 0.7 for the mixed ones, so I would report one material when it is
    below about 0.4. (A cost curve with no bend is another sign.) That threshold comes from round,
    well-separated, simulated groups in four columns. Before I trusted it, I would test it on real
    bales whose content is known, especially on pure bales with correlated columns and on mixtures
    of similar materials.
    """
