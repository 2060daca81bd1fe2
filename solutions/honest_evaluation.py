"""Reference solutions for 10-honest-evaluation."""

from collections.abc import Callable

import numpy as np
import sympy as sp
from scipy import special, stats
from sklearn.linear_model import LogisticRegression

from solutions import Array
from solutions.given import tumour_data


def rival_tumour_models() -> tuple[Array, Array, Array]:
    """Return (y, p_a, p_b) for the 143 test tumours: the labels, and two models' probabilities.

    Both are logistic regressions. A sees all 30 features, and B only the first ten.
    """
    X_train, y_train, X_test, y_test = tumour_data()
    model = LogisticRegression(solver="newton-cholesky", tol=1e-12)
    p_a = model.fit(X_train[:, :30], y_train).predict_proba(X_test[:, :30])[:, 1]
    p_b = model.fit(X_train[:, :10], y_train).predict_proba(X_test[:, :10])[:, 1]
    return y_test, p_a, p_b


def accuracy_at_half(y: Array, p: Array) -> float:
    """The fraction of right predictions, when p >= 0.5 predicts the positive class."""
    return float(np.mean((np.asarray(p) >= 0.5) == np.asarray(y)))


def pairwise_auc(y: Array, p: Array) -> float:
    """The probability that a positive case scores above a negative one. 0.5 with only one class."""
    positive, p = np.asarray(y) == 1, np.asarray(p)
    wins = np.sign(p[positive][:, None] - p[~positive])
    return float(0.5 + wins.sum() / (2 * max(wins.size, 1)))


def mean_log_loss(y: Array, p: Array) -> float:
    """The mean cross-entropy of probabilities p. Lower is better, and it has no upper limit."""
    return float(-np.mean(np.log(np.where(y, p, 1 - np.asarray(p)))))


def ridge_forecast(X_train: Array, y_train: Array, X_new: Array, penalty: float) -> Array:
    """Fit ridge regression with an unpenalised intercept, and predict the rows of X_new."""
    centre = np.mean(X_train, axis=0)
    Z = X_train - centre
    w = np.linalg.solve(Z.T @ Z + penalty * np.eye(len(centre)), Z.T @ y_train)
    return (X_new - centre) @ w + np.mean(y_train)


def neighbour_forecast(X_train: Array, y_train: Array, X_new: Array, k: int) -> Array:
    """Predict each row of X_new by the mean target of its k nearest training rows."""
    distances = np.sum((np.asarray(X_new)[:, None] - X_train) ** 2, axis=2)
    return np.asarray(y_train)[np.argsort(distances, axis=1)[:, : int(k)]].mean(axis=1)


def leaky_pipeline(X: Array, y: Array, folds: Array, n_keep: int) -> Array:
    """Predict the rows of each fold from the other folds. It leaks: do not trust it."""
    filled = np.where(np.isnan(X), np.nanmean(X, axis=0), X)
    Z = (filled - filled.mean(axis=0)) / filled.std(axis=0)
    keep = np.argsort(-np.abs(Z.T @ y))[:n_keep]  # the columns most correlated with y
    predictions = np.zeros(len(y))
    for fold in np.unique(folds):
        held = folds == fold
        predictions[held] = ridge_forecast(Z[~held][:, keep], y[~held], Z[held][:, keep], 1.0)
    return predictions


def proportion_noise(p: sp.Expr, n: sp.Expr) -> tuple[sp.Expr, ...]:
    """Derive the standard error of a proportion.

    Each of n independent cases scores 1 with probability p, and otherwise 0.
    Return three SymPy expressions in p and n:
        var_one          the variance of one case's score
        var_count        the variance of the sum of the n scores
        standard_error   the standard deviation of their mean

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    var_one = p * (1 - p)
    var_count = n * var_one
    standard_error = sp.sqrt(var_count) / n
    return var_one, var_count, standard_error


def cases_for_half_width(p: sp.Expr, z: sp.Expr, h: sp.Expr) -> tuple[sp.Expr, ...]:
    """Derive the size that a test set needs.

    The true accuracy is p. An interval extends z standard errors to each side, and this half-width
    must be h. Return two SymPy expressions in p, z and h, without rounding up:
        n_needed   the number of cases that gives this half-width
        n_worst    the largest that n_needed can be, over all p

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    n_needed = z**2 * p * (1 - p) / h**2
    n_worst = z**2 / (4 * h**2)
    return n_needed, n_worst


def wald_interval(k: int, n: int, confidence: float = 0.95) -> tuple[float, float]:
    """The normal interval for a proportion, from k successes in n cases.

    confidence: the fraction of test sets for which the interval should contain the true value.
    Returns (low, high): k / n minus and plus z standard errors, computed with p = k / n.

    >>> np.round(wald_interval(80, 100), 3)
    array([0.722, 0.878])

    Details
    -------
    k and n are ints with 0 <= k <= n and 1 <= n <= 1,000,000. confidence is from 0.5 to 0.9999.
    The standard error is the standard deviation of the mean of n independent scores, each 1 with
    probability p and otherwise 0. A standard normal variable lies between -z and z with
    probability `confidence`. Do not clip the ends to [0, 1]. scipy.stats is allowed.
    Tolerance: 1e-9 absolute, so 1.96 is not close enough.
    Banned: statsmodels.
    """
    p = k / n
    half_width = stats.norm.ppf((1 + confidence) / 2) * np.sqrt(p * (1 - p) / n)
    return p - half_width, p + half_width


def clopper_pearson_interval(k: int, n: int, confidence: float = 0.95) -> tuple[float, float]:
    """The exact interval for a proportion, from k successes in n cases.

    Returns (low, high). With X ~ Binomial(n, p) and tail = (1 - confidence) / 2,
        low is the p at which P(X >= k) = tail, or 0 when k = 0;
        high is the p at which P(X <= k) = tail, or 1 when k = n.

    >>> np.round(clopper_pearson_interval(8, 10), 3)
    array([0.444, 0.975])

    Details
    -------
    k and n are ints with 0 <= k <= n and 1 <= n <= 1,000. confidence is from 0.5 to 0.9999.
    stats.beta, stats.binom and root finders are allowed.
    Tolerance: 1e-7 absolute.
    Banned: scipy.stats.binomtest and statsmodels.
    """
    tail = (1 - confidence) / 2
    low = 0.0 if k == 0 else stats.beta.ppf(tail, k, n - k + 1)
    high = 1.0 if k == n else stats.beta.isf(tail, k + 1, n - k)
    return low, high


def bootstrap_interval(
    metric: Callable, y: Array, p: Array, draws: Array, confidence: float = 0.95
) -> tuple[float, float]:
    """The percentile bootstrap interval of a metric.

    metric: a function, such as pairwise_auc. metric(y, p) returns a float.
    y: (N,) labels. p: (N,) scores.
    draws: (R, N), in which each row lists the cases of one resample.
    Returns (low, high), the interval that contains the central fraction `confidence` of the
    metric's R values.

    >>> y, p = np.array([1, 1]), np.array([0.9, 0.2])
    >>> draws = np.array([[0, 0], [0, 1], [1, 1]])  # accuracies of 1, 0.5 and 0
    >>> np.round(bootstrap_interval(accuracy_at_half, y, p, draws, 0.5), 2)
    array([0.25, 0.75])

    Details
    -------
    y holds 0 or 1, as ints or booleans, and p holds floats. draws holds ints from 0 to N - 1.
    N, R >= 1.
    confidence is from 0.5 to 0.9999. The ends are the quantiles that leave (1 - confidence) / 2
    in each tail, interpolated linearly as np.quantile does by default.
    Tolerance: 1e-9 absolute.
    Banned: seaborn.algorithms, which contains seaborn's bootstrap.
    """
    values = [metric(y[rows], p[rows]) for rows in draws]
    low, high = np.quantile(values, [(1 - confidence) / 2, (1 + confidence) / 2])
    return low, high


def paired_noise(a: sp.Expr, b: sp.Expr, both: sp.Expr, n: sp.Expr) -> tuple[sp.Expr, ...]:
    """Derive the variance of a paired difference.

    On a random case, model A is right with probability a, model B with probability b, and both are
    right with probability `both`. A right prediction scores 1 and a wrong one scores 0.
    Return three SymPy expressions in a, b, both and n:
        covariance     the covariance of the two models' scores on one case
        var_separate   the variance of A's accuracy minus B's, if each has its own n cases
        var_paired     the same variance, if both are scored on the same n cases

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    covariance = both - a * b
    var_separate = (a * (1 - a) + b * (1 - b)) / n
    var_paired = var_separate - 2 * covariance / n
    return covariance, var_separate, var_paired


def paired_bootstrap_interval(
    metric: Callable, y: Array, p_a: Array, p_b: Array, draws: Array, confidence: float = 0.95
) -> tuple[float, float]:
    """The percentile bootstrap interval of A's metric minus B's, on the same cases.

    metric: a function, such as pairwise_auc. metric(y, p) returns a float.
    y: (N,) labels. p_a, p_b: (N,) the two models' scores.
    draws: (R, N), in which each row lists the cases of one resample.
    Returns (low, high), the interval that contains the central fraction `confidence` of the R
    differences.

    >>> y, p_a, p_b = np.array([1, 1]), np.array([0.9, 0.8]), np.array([0.7, 0.2])
    >>> draws = np.array([[0, 0], [0, 1], [1, 1]])  # differences of 0, 0.5 and 1
    >>> np.round(paired_bootstrap_interval(accuracy_at_half, y, p_a, p_b, draws, 0.5), 2)
    array([0.25, 0.75])

    Details
    -------
    y holds 0 or 1, as ints or booleans, and p_a and p_b hold floats.
    draws holds ints from 0 to N - 1.
    N, R >= 1. confidence is from 0.5 to 0.9999. The ends are the quantiles that leave
    (1 - confidence) / 2 in each tail, interpolated linearly as np.quantile does by default.
    Tolerance: 1e-9 absolute.
    Banned: seaborn.algorithms, which contains seaborn's bootstrap.
    """
    gaps = [metric(y[rows], p_a[rows]) - metric(y[rows], p_b[rows]) for rows in draws]
    low, high = np.quantile(gaps, [(1 - confidence) / 2, (1 + confidence) / 2])
    return low, high


def cluster_bootstrap_interval(
    metric: Callable, y: Array, p: Array, groups: Array, draws: Array, confidence: float = 0.95
) -> tuple[float, float]:
    """The percentile bootstrap interval of a metric, resampling whole groups.

    metric: a function, such as pairwise_auc. metric(y, p) returns a float.
    y: (N,) labels. p: (N,) scores. groups: (N,) each case's group, from 0 to G - 1.
    draws: (R, G), in which each row lists the groups of one resample.
    Returns (low, high), the interval that contains the central fraction `confidence` of the
    metric's R values.

    >>> y, p, groups = np.array([1, 1, 1]), np.array([0.9, 0.8, 0.2]), np.array([0, 0, 1])
    >>> draws = np.array([[0, 0], [0, 1], [1, 1]])  # accuracies of 4/4, 2/3 and 0/2
    >>> np.round(cluster_bootstrap_interval(accuracy_at_half, y, p, groups, draws, 0.5), 2)
    array([0.33, 0.83])

    Details
    -------
    A resample holds all the cases of a group, once for each time that the group is listed. The
    metric takes any number of cases, in any order.
    y holds 0 or 1, as ints or booleans, and p holds floats. groups holds ints in any order: each of
    0 to G - 1 occurs, and sizes may differ. draws holds ints from 0 to G - 1. G, R >= 1.
    confidence is from 0.5 to 0.9999. The ends are the quantiles that leave (1 - confidence) / 2
    in each tail, interpolated linearly as np.quantile does by default.
    Tolerance: 1e-9 absolute.
    Banned: seaborn.algorithms, which contains seaborn's bootstrap.
    """
    values = []
    for drawn in draws:
        rows = np.concatenate([np.flatnonzero(groups == group) for group in drawn])
        values.append(metric(y[rows], p[rows]))
    low, high = np.quantile(values, [(1 - confidence) / 2, (1 + confidence) / 2])
    return low, high


def mcnemar_exact(correct_a: Array, correct_b: Array) -> tuple[int, int, float]:
    """McNemar's exact test of two classifiers scored on the same cases.

    correct_a, correct_b: (N,) arrays that say which cases each model got right.
    Returns (n10, n01, p_value): the number of cases that only A got right, the number that only B
    got right, and the exact two-sided p-value.

    >>> n10, n01, p_value = mcnemar_exact(np.array([1, 1, 1, 1]), np.array([1, 0, 0, 0]))
    >>> print(n10, n01, round(p_value, 3))
    3 0 0.25

    Details
    -------
    Each array holds booleans, or the ints 0 and 1, and N >= 0. Up to 5,000 of
    the cases are discordant. The p-value is 1 when no case is discordant.
    Use no approximation, even for large counts. scipy.stats is allowed.
    Tolerance: 1e-9 absolute.
    Banned: statsmodels.
    """
    n10 = int(np.sum(correct_a > correct_b))
    n01 = int(np.sum(correct_a < correct_b))
    tail = special.bdtr(min(n10, n01), n10 + n01, 0.5)  # stats.binom.cdf, without its overhead
    return n10, n01, min(1.0, 2 * tail)


def mcnemar_chi_square(n10: int, n01: int, level: float = 0.05) -> tuple[float, float, float]:
    """Both chi-square forms of McNemar's statistic, and the value that they must exceed.

    n10, n01: the discordant counts. level: the significance level.
    Returns (plain, corrected, cutoff): the statistic without and with the continuity correction,
    and the value that chi-square with one degree of freedom exceeds with probability `level`.

    >>> np.round(mcnemar_chi_square(7, 3), 2)
    array([1.6 , 0.9 , 3.84])

    Details
    -------
    The counts are ints from 0 to 10,000, and level is from 1e-6 to 0.5.
    plain is the square of |n10 - n01|, divided by n10 + n01. corrected is the same, but it first
    subtracts 1 from |n10 - n01|, and uses 0 if the result is negative. Both are 0 when no case is
    discordant.
    scipy.stats is allowed.
    Tolerance: 1e-8, absolute or relative.
    Banned: statsmodels.
    """
    gap, total = abs(n10 - n01), max(n10 + n01, 1)
    return gap**2 / total, max(gap - 1, 0) ** 2 / total, special.chdtri(1, level)


def nested_cv(
    forecast: Callable, X: Array, y: Array, settings: list, n_outer: int, n_inner: int
) -> tuple[Array, Array]:
    """Score the whole procedure of choosing a setting and then fitting with it.

    forecast: a function, such as ridge_forecast. forecast(X_train, y_train, X_new, setting)
    fits a model and returns its predictions for the rows of X_new.
    X: (N, d). y: (N,). settings: a list to choose from. n_outer, n_inner: numbers of folds.
    Returns (errors, chosen), both of shape (n_outer,): the mean squared error on each outer
    fold, and the position in `settings` of the setting chosen for it.

    >>> X, y = np.arange(8.0)[:, None], np.arange(8.0)  # a line, so 5.0 fits better than 100.0
    >>> errors, chosen = nested_cv(ridge_forecast, X, y, [100.0, 5.0], 2, 2)
    >>> errors.round(2), chosen
    (array([0.24, 0.24]), array([1, 1]))

    Details
    -------
    Row i is in outer fold i % n_outer. The rows outside an outer fold are its training set. Keep
    them in order and number them again from 0.
    Row j of this training set is in inner fold j % n_inner.
    For each outer fold, choose the setting with the lowest mean of the n_inner held-out mean
    squared errors (the first such setting, if there is a tie).
    Refit with it on the whole training set.
    X and y hold floats, with d >= 1. There are one or more settings, in any order.
    n_outer, n_inner >= 2, and small enough that no fold is empty.
    Tolerance: 1e-8 relative.
    Banned: scikit-learn, statsmodels and seaborn.
    """

    def error(X: np.ndarray, y: np.ndarray, held: np.ndarray, setting: float) -> float:
        return np.mean((forecast(X[~held], y[~held], X[held], setting) - y[held]) ** 2)

    errors, chosen = [], []
    for outer in range(n_outer):
        held = np.arange(len(y)) % n_outer == outer
        X_in, y_in = X[~held], y[~held]
        inner = [np.arange(len(y_in)) % n_inner == fold for fold in range(n_inner)]
        scores = [np.mean([error(X_in, y_in, rows, s) for rows in inner]) for s in settings]
        chosen.append(np.argmin(scores))
        errors.append(error(X, y, held, settings[chosen[-1]]))
    return np.array(errors), np.array(chosen)


def group_splits(groups: Array, n_folds: int) -> list[tuple[Array, Array]]:
    """Cross-validation splits that never divide a group.

    groups: (N,) the id of each row's group. Sort the distinct ids, smallest first, and assign them
    in that order to folds 0, 1, ..., n_folds - 1, 0, 1, ...
    Returns a list with a pair (train, held) for each fold: the indices of the rows outside
    the fold, and the indices of the rows in the fold.

    >>> group_splits(np.array([7, 2, 7, 9]), 2)
    [(array([0, 2]), array([1, 3])), (array([1, 3]), array([0, 2]))]

    Details
    -------
    The ids are ints, which may be negative, have gaps and come in any order. n_folds is from 2
    to the number of distinct ids. train and held are 1-D int arrays in increasing order.
    Tolerance: none; the indices must be exact.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    folds = np.searchsorted(np.unique(groups), groups) % n_folds
    return [(np.flatnonzero(folds != f), np.flatnonzero(folds == f)) for f in range(n_folds)]


def forward_splits(n: int, n_splits: int, block: int, gap: int = 0) -> list[tuple[Array, Array]]:
    """Splits of a time series that train only on the past.

    The rows 0 to n - 1 are in time order. The last rows form n_splits held-out blocks of `block`
    rows each.
    A block's training rows are all the rows before it, except the `gap` rows just before it.
    Returns a list with a pair (train, held) of row indices for each block, earliest first.

    >>> forward_splits(7, 2, 2, gap=1)
    [(array([0, 1]), array([3, 4])), (array([0, 1, 2, 3]), array([5, 6]))]

    Details
    -------
    The blocks are consecutive, and fill the last n_splits * block rows.
    All arguments are ints: n_splits, block >= 1, gap >= 0 and n > n_splits * block + gap.
    train and held are 1-D int arrays in increasing order.
    Tolerance: none; the indices must be exact.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    starts = range(n - n_splits * block, n, block)
    return [(np.arange(start - gap), np.arange(start, start + block)) for start in starts]


def repaired_pipeline(X: Array, y: Array, folds: Array, n_keep: int) -> Array:
    """The steps of leaky_pipeline, with every step fitted on the training rows only.

    X: (N, d), with NaN for a missing value. y: (N,) targets. folds: (N,) the fold of each row.
    n_keep: how many columns to keep.
    Returns (N,) floats: each row's prediction when its fold is held out, in the order of X.

    >>> X, y = np.array([[0.0], [2.0], [4.0], [6.0]]), np.array([0.0, 3.0, 6.0, 9.0])
    >>> repaired_pipeline(X, y, np.array([0, 1, 0, 1]), 1).round(2)
    array([2., 3., 6., 7.])

    Details
    -------
    The steps, in order: fill each missing value with its column's mean; standardise the filled
    columns (ddof=0); keep the n_keep columns whose correlation with y has the largest absolute
    value; predict with ridge_forecast at a penalty of 1.
    X holds floats, with columns at any scale from 1e-6 to 1e6, and y floats or ints. n_keep is
    from 1 to d. folds holds ints in any order: each of 0 to K - 1 occurs, with K >= 2.
    In the training rows of every fold, each column has two or more distinct values, and no
    correlations tie.
    scikit-learn is allowed.
    Tolerance: 1e-7, absolute or relative.
    """
    predictions = np.zeros(len(y))
    for fold in np.unique(folds):
        train, held = folds != fold, folds == fold
        filled = np.where(np.isnan(X), np.nanmean(X[train], axis=0), X)
        Z = (filled - filled[train].mean(axis=0)) / filled[train].std(axis=0)
        keep = np.argsort(-np.abs(Z[train].T @ y[train]))[:n_keep]
        predictions[held] = ridge_forecast(Z[train][:, keep], y[train], Z[held][:, keep], 1.0)
    return predictions


def name_the_flaw() -> dict[str, str]:
    """Name the leak or the shift in each story.

    Return a dict from each story's name to the one option that fits it best, in the form
    {"pumps": "...", "bridge": "...", ...}. An option may fit several stories, or none.
    Each has the meaning that the lesson's two tables give it.
    The options: "preprocessing", "duplicates", "groups", "time", "target leakage",
    "test reuse", "covariate shift", "label shift", "concept drift".

    pumps      A model must warn of pump failures a week before they happen. Its strongest feature
               is the number of hours that the repair crew later spent on the pump.
    bridge     A model must forecast next month's strain on one bridge. Three years of hourly
               readings from that bridge are shuffled, and a fifth are held out.
    solder     A better oven reduces faulty joints from 8% to 1%. Faulty joints and good joints both
               look the same as before, but far more of the model's alarms are now false.
    gait       Forty volunteers each record 50 different walks, which are split at random.
               The model will be used on people whom it has never seen.
    alloys     Each supplier's name is replaced by the mean strength of its alloys, computed
               over the whole table. Then the table is cross-validated.
    drills     The distribution of vibration readings is unchanged, but with a new coolant the same
               reading now means twice the remaining life.
    cracks     A team tries 60 networks, scores each on the held-out photographs, and
               publishes the best of those scores.
    turbines   A model trained at a site with little wind is used at a windy site. The power at any
               given wind speed is the same, but high speeds were rare in training.
    """
    return {
        "pumps": "target leakage",
        "bridge": "time",
        "solder": "label shift",
        "gait": "groups",
        "alloys": "preprocessing",
        "drills": "concept drift",
        "cracks": "test reuse",
        "turbines": "covariate shift",
    }
