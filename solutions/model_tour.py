"""Reference solutions for 11-model-tour."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import sympy as sp
from scipy.spatial.distance import cdist
from sklearn.tree import DecisionTreeRegressor

from solutions import Array

Model: TypeAlias = Callable[[Array], Array]
Learner: TypeAlias = Callable[[Array, Array], Model]


def tank_readings() -> tuple[Array, Array]:
    """Return (X, y): 80 simulated readings of a tank's temperature above room temperature.

    X has shape (80, 1) and holds hours from 0 to 10. The true curve, in kelvin, is sin(x)
    with a jump of 1.5 at hour 7. The noise has standard deviation 0.3.
    """
    rng = np.random.default_rng(0)
    hours = rng.uniform(0, 10, 80)
    return hours[:, None], np.sin(hours) + 1.5 * (hours > 7) + 0.3 * rng.normal(size=80)


def linear_learner(X: Array, y: Array) -> Model:
    """Fit least squares with an intercept. Return a function that predicts at new rows."""
    w = np.linalg.lstsq(np.column_stack([X, np.ones(len(X))]), y)[0]
    return lambda X_query: X_query @ w[:-1] + w[-1]


def stump_learner(X: Array, y: Array) -> Model:
    """Fit a tree with one split. Return a function that predicts at new rows."""
    return DecisionTreeRegressor(max_depth=1, random_state=0).fit(X, y).predict


def tree_learner(X: Array, y: Array) -> Model:
    """Fit a tree of unlimited depth. Return a function that predicts at new rows."""
    return DecisionTreeRegressor(random_state=0).fit(X, y).predict


def knn_predict(X: Array, y: Array, X_query: Array, k: int) -> Array:
    """For each query, the mean target of its k nearest training rows.

    X: (N, d) training rows. y: (N,) their targets. X_query: (Q, d) rows to predict.
    Returns floats of shape (Q,).

    >>> X, y = np.array([[0.0], [1.0], [5.0]]), np.array([10.0, 20.0, 60.0])
    >>> knn_predict(X, y, np.array([[0.2], [4.0]]), 2)
    array([15., 40.])

    Details
    -------
    X and X_query are float or int, with N, Q, d >= 1 and any overall scale from 1e-6 to 1e6.
    y is float, int or boolean. k is from 1 to N.
    Use Euclidean distance on the features as given: do not standardise. cdist is allowed.
    If rows are at exactly the same distance, the earlier row in X counts as nearer, so exactly k
    rows are used. Such ties occur only between points with whole-number coordinates.
    A row that equals the query is also a neighbour.
    Tolerance: 1e-9, absolute or relative.
    Banned: scikit-learn, statsmodels and seaborn; scipy.spatial.KDTree and cKDTree.
    """
    nearest = np.argsort(cdist(X_query, X), kind="stable")[:, :k]
    return y[nearest].mean(axis=1)


def subcube_edge(s: sp.Expr, r: sp.Expr, t: sp.Expr, d: sp.Expr) -> tuple[sp.Expr, ...]:
    """Measure neighbourhoods in d dimensions.

    Points are uniformly distributed in a cube of edge 1 in d dimensions. Return three SymPy
    expressions:
        share       the fraction of them in a sub-cube of edge s, in s and d
        edge        the edge of a sub-cube that holds a fraction r of them, in r and d
        near_wall   the fraction within a distance t < 1/2 of at least one wall, in t and d

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    share = s**d
    edge = r ** (1 / d)
    near_wall = 1 - (1 - 2 * t) ** d
    return share, edge, near_wall


def node_impurity(labels: Array, kind: str = "gini") -> float:
    """How mixed the class labels in one node of a tree are.

    labels: (N,) the class of each row in the node.
    kind: "gini" for the Gini impurity, or "entropy" for the entropy in bits.
    Returns a float.

    >>> labels = np.array([0, 0, 1, 2])
    >>> print(node_impurity(labels), node_impurity(labels, "entropy"))
    0.625 1.5

    Details
    -------
    labels holds booleans, or ints from 0 to 10,000 that may skip values. N >= 0.
    Let p be the fraction of the node's rows in each class. Gini is 1 minus the sum of p squared.
    The entropy is minus the sum of p log2 p. An empty node has impurity 0. Never return NaN.
    Tolerance: 1e-9, absolute or relative.
    Banned: scikit-learn, statsmodels, seaborn and scipy.stats.entropy.
    """
    p = np.unique(labels, return_counts=True)[1] / len(labels)
    return np.sum(p * (1 - p)) if kind == "gini" else -np.sum(p * np.log2(p))


def best_split(X: Array, y: Array) -> tuple[int, float, float]:
    """The split that most reduces the variance of the targets.

    X: (N, d) rows. y: (N,) their targets. Rows with X[:, feature] <= threshold go left.
    Returns (feature, threshold, gain) for the split with the largest gain.

    >>> X, y = np.array([[1.0], [2.0], [4.0], [5.0]]), np.array([0.0, 0.0, 4.0, 4.0])
    >>> print(*best_split(X, y))
    0 3.0 4.0

    Details
    -------
    The candidate thresholds lie midway between neighbouring distinct values of a column. The
    gain is the variance of y minus the mean of the two sides' variances, weighted by their
    numbers of rows. Variances divide by n, not n - 1. Features are numbered from 0.
    Return the best candidate even if its gain is 0. If several tie, any of them is right.
    X is float or int, with 2 <= N <= 200 and 1 <= d <= 5. Values may repeat and columns may be
    constant, but not all of them. y is float, int or boolean. Each column, and y, has any scale
    from 1e-6 to 1e6.
    Tolerance: 1e-9 * mean(y**2) on gains, and 1e-9 of the column's largest absolute value on the
    threshold.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    candidates = []
    for feature, column in enumerate(X.T):
        values = np.unique(column)
        thresholds = (values[:-1] + values[1:]) / 2
        left = column <= thresholds[:, None]
        sizes = left.sum(axis=1)
        # What the split removes is the variance between the means of its two sides.
        gains = (left @ (y - y.mean())) ** 2 / (sizes * (len(y) - sizes))
        candidates += [(gain, feature, thresholds[i]) for i, gain in enumerate(gains)]
    gain, feature, threshold = max(candidates)
    return feature, threshold, gain


def correlated_average(sigma: sp.Expr, rho: sp.Expr, M: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find the variance of an average of correlated predictions.

    Each of M predictions has standard deviation sigma, and any two have correlation rho.
    Return four SymPy expressions in sigma, rho and M:
        covariance   the covariance of two different predictions
        of_sum       the variance of the sum of all M
        of_mean      the variance of their mean
        floor        the limit of `of_mean` as M grows

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    covariance = rho * sigma**2
    of_sum = M * sigma**2 + M * (M - 1) * covariance
    of_mean = of_sum / M**2
    floor = covariance
    return covariance, of_sum, of_mean, floor


def bag_with_oob(
    learner: Learner, X: Array, y: Array, samples: Array, X_query: Array
) -> tuple[Array, float, float]:
    """Average models fitted to bootstrap samples, and score them out of bag.

    learner(X, y) returns a model, and model(rows) returns a 1-D array of predictions, one per row.
    X: (N, d) training rows. y: (N,) their targets. X_query: (Q, d) rows to predict.
    samples: (M, N). Fit model m to the rows that samples[m] lists, including repeats.
    Returns (prediction, oob_error, oob_share):
        prediction   (Q,) the mean prediction of all M models at X_query
        oob_error    the mean squared error on the training rows, when each row is predicted
                     by the mean of the models that were not fitted to it
        oob_share    the fraction of the N rows that a sample omits, averaged over samples

    >>> X, y = np.array([[0.0], [1.0]]), np.array([2.0, 5.0])
    >>> print(*bag_with_oob(tree_learner, X, y, np.array([[0, 0], [1, 1]]), X))
    [3.5 3.5] 9.0 0.5

    Details
    -------
    oob_error skips rows that are in every sample.
    X, y and X_query are float or int, with N >= 2 and Q, d >= 1. samples holds ints, with
    M >= 1. A sample may contain every row, but at least one sample omits a row.
    A model may raise an error if it is given no rows, as the trees do.
    Tolerance: 1e-8, absolute or relative.
    Banned: sklearn.ensemble.
    """
    models = [learner(X[rows], y[rows]) for rows in samples]
    unseen = np.array([~np.isin(np.arange(len(X)), rows) for rows in samples])
    totals = np.sum(unseen * [model(X) for model in models], axis=0)
    scored = unseen.any(axis=0)
    errors = totals[scored] / unseen.sum(axis=0)[scored] - y[scored]
    return np.mean([model(X_query) for model in models], axis=0), np.mean(errors**2), unseen.mean()


def boosting_residual(y: sp.Expr, F: sp.Expr, nu: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find what each round of boosting should fit.

    F is the current prediction for one row and y is its target. Return three SymPy expressions
    in y, F and nu:
        for_squared    minus the derivative of (y - F)**2 / 2 with respect to F
        left_over      y minus the new prediction, after nu * for_squared is added to F
        for_logistic   minus the derivative of ln(1 + exp(F)) - y * F with respect to F

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    for_squared = y - F
    left_over = (1 - nu) * for_squared
    for_logistic = y - 1 / (1 + sp.exp(-F))
    return for_squared, left_over, for_logistic


def gradient_boost(
    learner: Learner, X: Array, y: Array, X_query: Array, n_rounds: int, rate: float = 0.1
) -> Array:
    """Boost a weak learner under squared error, and return the predictions after every round.

    learner(X, y) returns a model, and model(rows) returns a 1-D array of predictions, one per row.
    X: (N, d) training rows. y: (N,) their targets. X_query: (Q, d) rows to predict.
    Start by predicting the mean of y everywhere. In each round, fit the learner to minus the
    gradient of (y - F)**2 / 2 at the training predictions F, and add rate times that model.
    Returns floats of shape (n_rounds + 1, Q): row m predicts X_query after m rounds.

    >>> X, y = np.array([[0.0], [1.0]]), np.array([0.0, 8.0])
    >>> gradient_boost(stump_learner, X, y, X, 2, rate=0.5)
    array([[4., 4.],
           [2., 6.],
           [1., 7.]])

    Details
    -------
    X, y and X_query are float or int, with N, Q, d >= 1.
    0 <= n_rounds <= 200 and 0 < rate <= 1. Run every round: do not stop early.
    Tolerance: 1e-8, absolute or relative.
    Banned: sklearn.ensemble.
    """
    fitted = np.full(len(X), y.mean())
    stages = [np.full(len(X_query), y.mean())]
    for _ in range(n_rounds):
        model = learner(X, y - fitted)
        fitted += rate * model(X)
        stages.append(stages[-1] + rate * model(X_query))
    return np.array(stages)


def rbf_kernel_ridge(X: Array, y: Array, X_query: Array, gamma: float, penalty: float) -> Array:
    """Predictions of kernel ridge regression with the RBF kernel.

    X: (N, d) training rows. y: (N,) their targets. X_query: (Q, d) rows to predict.
    gamma: how fast the kernel falls with distance. penalty: the lesson's lambda.
    Returns floats of shape (Q,).

    >>> X, y = np.array([[0.0]]), np.array([3.0])  # one row, so one bump
    >>> rbf_kernel_ridge(X, y, np.array([[0.0], [1.0]]), gamma=1.0, penalty=0.5).round(3)
    array([2.   , 0.736])

    Details
    -------
    The kernel is exp(-gamma * ||a - b||**2), and the coefficients alpha solve
    (K + penalty * N * I) alpha = y. There is no intercept: centre nothing.
    X and X_query are float or int, with N, Q, d >= 1 and any overall scale from 1e-6 to 1e6.
    Rows may repeat. y is float or int, with |y| <= 10.
    gamma > 0, with gamma * ||a||**2 <= 1e4 for every row a. penalty is from 1e-5 to 100.
    cdist and any linear solver are allowed.
    Tolerance: 1e-6, absolute or relative.
    Banned: scikit-learn, statsmodels, seaborn and scipy.interpolate.
    """
    K = np.exp(-gamma * cdist(X, X, "sqeuclidean"))
    alpha = np.linalg.solve(K + penalty * len(X) * np.eye(len(X)), y)
    return np.exp(-gamma * cdist(X_query, X, "sqeuclidean")) @ alpha


def hinge_and_support(
    X: Array, y: Array, w: Array, b: float, penalty: float, tol: float = 0.0
) -> tuple[float, Array]:
    """The objective of a linear support vector machine, and its support vectors.

    X: (N, d) rows. y: (N,) labels, -1 or +1. w: (d,) weights. b: the intercept.
    Returns (objective, support):
        objective   the mean hinge loss, plus penalty times the squared length of w
        support     (N,) booleans, True where the margin is at most 1 + tol

    >>> X, y = np.array([[3.0], [0.5]]), np.array([1, -1])  # margins of 3 and -0.5
    >>> print(*hinge_and_support(X, y, np.array([1.0]), 0.0, penalty=0.25))
    1.0 [False  True]

    Details
    -------
    A row's margin is its label times w . x + b, and its absolute value is at most 1e6.
    A row whose margin is exactly 1 + tol is a support vector. tol does not affect the objective.
    X, y and w are float or int, with N, d >= 1. penalty >= 0 and tol >= 0.
    Tolerance: 1e-9, absolute or relative.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    margins = y * (X @ w + b)
    return np.maximum(0, 1 - margins).mean() + penalty * np.sum(w**2), margins <= 1 + tol


def gp_posterior(
    K: Array, K_query: Array, prior: Array, y: Array, noise_variance: float
) -> tuple[Array, Array]:
    """Posterior mean and variance of a Gaussian process whose prior mean is zero.

    K: (N, N) kernel between training rows. K_query: (Q, N) kernel between queries and training
    rows. prior: (Q,) kernel of each query with itself. y: (N,) readings.
    Returns (mean, variance), each of shape (Q,). The variance is that of the function itself,
    not of a new noisy reading.

    >>> K, K_query = np.array([[1.0]]), np.array([[1.0], [0.0]])  # at the reading, and far away
    >>> gp_posterior(K, K_query, np.ones(2), np.array([4.0]), noise_variance=1.0)
    (array([2., 0.]), array([0.5, 1. ]))

    Details
    -------
    All are float or int, with N, Q >= 1, and the kernel has any overall scale from 1e-6 to 1e6.
    noise_variance >= 0, and K + noise_variance * I has a condition number of at most 1e5.
    Any linear solver is allowed.
    Tolerance: 1e-6 * max(|y|) on the mean and 1e-6 * max(prior) on the variance.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    weights = np.linalg.solve(K + noise_variance * np.eye(len(K)), K_query.T).T
    return weights @ y, prior - np.sum(weights * K_query, axis=1)


def kmeans_plus_plus(X: Array, uniforms: Array) -> Array:
    """Choose starting centres by k-means++, with the given random numbers.

    X: (N, d) rows. uniforms: (k,) numbers in [0, 1), one for each choice of a centre, in order.
    For the first centre, every row has weight 1. After that, a row's weight is its squared distance
    to the nearest centre that is already chosen.
    Returns the (k,) row numbers, counted from 0, in the order in which they are chosen.

    >>> X = np.array([[0.0], [1.0], [3.0]])  # after row 0, the weights are 0, 1 and 9
    >>> kmeans_plus_plus(X, np.array([0.2, 0.15]))
    array([0, 2])

    Details
    -------
    For the number u, choose the first row at which the cumulative sum of the weights is strictly
    greater than u times their total. Exact ties occur only with whole-number coordinates.
    X is float or int, with at least k distinct rows and any overall scale from 1e-6 to 1e6.
    k >= 1. cdist is allowed.
    Tolerance: none, the row numbers must match.
    Banned: scikit-learn, statsmodels, seaborn and scipy.cluster.
    """
    weights = np.ones(len(X))
    picks = []
    for u in uniforms:
        picks.append(np.argmax(np.cumsum(weights) > u * weights.sum()))
        weights = cdist(X, X[picks], "sqeuclidean").min(axis=1)
    return np.array(picks)


def lloyd_kmeans(X: Array, start: Array, n_rounds: int) -> tuple[Array, Array, float]:
    """Run Lloyd's algorithm from given centres.

    X: (N, d) rows. start: (k, d) the starting centres. Each of the n_rounds rounds assigns every
    row to its nearest centre, and then moves each centre to the mean of its rows.
    Returns (centres, labels, cost):
        centres   (k, d) the final centres, in the order of start
        labels    (N,) the index of the nearest final centre for each row
        cost      the sum of the rows' squared distances to those nearest centres

    >>> X = np.array([[0.0], [2.0], [10.0]])
    >>> centres, labels, cost = lloyd_kmeans(X, np.array([[0.0], [7.0]]), 1)
    >>> print(centres.tolist(), labels, cost)
    [[1.0], [10.0]] [0 0 1] 2.0

    Details
    -------
    A centre with no rows stays where it is. In an exact tie, choose the centre with the lowest
    index, both in a round and in the final labels.
    X and start are float or int, with N, k, d >= 1 and any overall scale from 1e-6 to 1e6.
    0 <= n_rounds <= 50. cdist is allowed.
    Tolerance: 1e-9 * s on the centres and 1e-9 * N * s**2 on the cost, where s is the largest
    absolute value in X and start.
    Banned: scikit-learn, statsmodels, seaborn and scipy.cluster.
    """
    centres = start.astype(float)
    for _ in range(n_rounds):
        labels = cdist(X, centres).argmin(axis=1)
        for label in set(labels):
            centres[label] = X[labels == label].mean(axis=0)
    squared = cdist(X, centres, "sqeuclidean")
    return centres, squared.argmin(axis=1), squared.min(axis=1).sum()


def principal_components(X: Array, k: int) -> tuple[Array, Array, Array]:
    """The k directions of largest variance, their fractions of the total variance, and the scores.

    X: (N, d) rows. Centre the columns but do not rescale them.
    Returns (directions, shares, scores):
        directions   (k, d) orthonormal rows, in order of decreasing variance
        shares       (k,) the variance along each, as a fraction of the total over all d columns
        scores       (N, k) the coordinates of the centred rows along your directions

    >>> X = np.array([[1.0, 1.0], [4.0, 5.0]])
    >>> directions, shares, scores = principal_components(X, 1)
    >>> print(abs(directions).round(2), shares.round(2), abs(scores).round(2).tolist())
    [[0.6 0.8]] [1.] [[2.5], [2.5]]

    Details
    -------
    Either sign of a direction is right, and so is any orthonormal choice where variances are
    equal. 1 <= k <= min(N, d).
    X is float or int, with N >= 2, d >= 1 and rows not all equal, at any overall scale from
    1e-6 to 1e6. Columns may be constant or dependent, and their means may be up to 1,000 times the
    standard deviation of the data. np.linalg.svd and eigh are allowed.
    Tolerance: 1e-6 absolute; on the scores, 1e-6 of the largest absolute value in the centred X.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    centred = X - X.mean(axis=0)
    _, singular, Vt = np.linalg.svd(centred)
    return Vt[:k], singular[:k] ** 2 / np.sum(singular**2), centred @ Vt[:k].T


def compare_by_cv(
    learner_a: Learner, learner_b: Learner, X: Array, y: Array, folds: Array
) -> tuple[float, float]:
    """Compare two learners by cross-validation on the same folds.

    learner(X, y) returns a model, and model(rows) returns a 1-D array of predictions, one per row.
    X: (N, d) rows. y: (N,) their targets. folds: (N,) each row's fold, from 0 to K - 1.
    For each fold, fit both learners to the other rows, and take A's mean squared error on the
    fold minus B's mean squared error.
    Returns (gap, standard_error): the mean of these K differences, and its standard error.

    >>> X, y = np.arange(4.0)[:, None], np.arange(4.0)  # differences of 2.5 on both folds
    >>> folds = np.array([0, 0, 1, 1])
    >>> np.round(compare_by_cv(stump_learner, linear_learner, X, y, folds), 2)
    array([2.5, 0. ])

    Details
    -------
    Every fold has the same weight in the mean, whatever its size. The standard error is the
    standard deviation of the differences (with ddof=1), divided by sqrt(K).
    X and y are float or int, used as given. folds holds ints, with 2 <= K <= N. No fold is
    empty, but they may differ in size and their rows need not be adjacent.
    Tolerance: 1e-8, absolute or relative.
    Banned: scikit-learn's cross_val_score, cross_validate and cross_val_predict.
    """
    differences = []
    for fold in np.unique(folds):
        held = folds == fold
        a, b = (learner(X[~held], y[~held])(X[held]) for learner in (learner_a, learner_b))
        differences.append(np.mean((a - y[held]) ** 2) - np.mean((b - y[held]) ** 2))
    return np.mean(differences), np.std(differences, ddof=1) / np.sqrt(len(differences))
