"""Reference solutions for 09-regularisation."""

import numpy as np
import sympy as sp
from sklearn.datasets import load_diabetes

from solutions import Array


def diabetes_data() -> tuple[Array, Array, Array, Array, list[str]]:
    """Return (X_train, y_train, X_test, y_test, names): 60 and 382 patients.

    X holds 10 features, standardised on the training rows, and no column of ones.
    y measures how far the disease has progressed a year later.
    The data are those of Efron, Hastie, Johnstone and Tibshirani (2004).
    """
    data = load_diabetes(scaled=False)
    train, test = np.split(np.random.default_rng(0).permutation(len(data.target)), [60])
    X = (data.data - data.data[train].mean(axis=0)) / data.data[train].std(axis=0)
    return X[train], data.target[train], X[test], data.target[test], data.feature_names


def penalty_from_prior(sigma: sp.Expr, tau: sp.Expr, b: sp.Expr, N: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find the penalty that a prior implies.

    There are N rows, with Gaussian noise of standard deviation sigma. Each weight has either
    a Gaussian prior of standard deviation tau or a Laplace prior of scale b.
    Return three SymPy expressions in sigma, tau, b and N:
        multiplier   the factor that turns RSS / (2 sigma**2) into the mean squared error
        ridge_lam    lam in MSE + lam * sum(w**2), from the Gaussian prior
        lasso_lam    lam in MSE + lam * sum(|w|), from the Laplace prior

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    multiplier = 2 * sigma**2 / N
    ridge_lam = multiplier / (2 * tau**2)
    lasso_lam = multiplier / b
    return multiplier, ridge_lam, lasso_lam


def ridge_one_weight(w: sp.Expr, w_hat: sp.Expr, lam: sp.Expr) -> tuple[sp.Expr, ...]:
    """Solve ridge regression on an orthonormal design.

    One weight minimises (w - w_hat)**2 + lam * w**2, where w_hat is its least-squares value.
    Return two SymPy expressions:
        slope   the derivative of that objective with respect to w, in w, w_hat and lam
        best    the w that minimises it, in w_hat and lam

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    slope = 2 * (w - w_hat) + 2 * lam * w
    best = w_hat / (1 + lam)
    return slope, best


def ridge_with_intercept(X: Array, y: Array, lam: float) -> tuple[Array, float]:
    """Fit ridge regression with an intercept that is not penalised.

    X, y: (N, d) features, with no column of ones, and (N,) targets. lam: the penalty.
    Returns (w, b), a (d,) float array and a float, that minimise
    mean((X @ w + b - y) ** 2) + lam * sum(w ** 2).

    >>> w, b = ridge_with_intercept(np.array([[0], [4]]), np.array([1, 11]), 1.0)
    >>> w.round(3), round(float(b), 3)
    (array([2.]), 2.0)

    Details
    -------
    X and y are float or int, with N, d >= 1. X has any overall scale from 1e-3 to 1e3, and
    need not be centred. Do not standardise it. Columns may be repeated or constant, and there may
    be more columns than rows.
    lam >= 0. If Xc is the centred X, then Xc.T @ Xc + N * lam * I has a condition number of at
    most 1e4.
    Tolerance: 1e-6, absolute or relative.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    N, d = X.shape
    centre = X.mean(axis=0)
    centred = X - centre
    w = np.linalg.solve(centred.T @ centred + N * lam * np.eye(d), centred.T @ y)
    return w, y.mean() - centre @ w


def ridge_shrinkage(X: Array, lam: float) -> tuple[Array, float]:
    """Find the shrinkage factors of ridge regression, and its effective degrees of freedom.

    X: the (N, d) design matrix.
    lam: the penalty in mean((X @ w - y) ** 2) + lam * sum(w ** 2).
    Returns (factors, df): a float array with a factor for each of the min(N, d) singular
    values, largest first, and the sum of the factors.

    >>> factors, df = ridge_shrinkage(np.array([[1, 0], [0, 2]]), 0.5)
    >>> factors.round(3), round(float(df), 3)
    (array([0.8, 0.5]), 1.3)

    Details
    -------
    X is float or int, with N, d >= 1, at any overall scale from 1e-6 to 1e6. Use it as given:
    do not centre it. It may have more columns than rows, and its columns may be linearly dependent.
    Either N * lam is at least 1e-6 times the largest squared singular value of X, or lam is 0
    and X has a condition number of at most 1e3.
    Tolerance: 1e-8, absolute or relative.
    """
    squares = np.linalg.svd(X, compute_uv=False) ** 2
    factors = squares / (squares + len(X) * lam)
    return factors, factors.sum()


def ridge_variance_peak(
    s: sp.Expr, sigma: sp.Expr, lam: sp.Expr, N: sp.Expr
) -> tuple[sp.Expr, ...]:
    """Find the largest variance that a ridge coefficient can have.

    Along a direction with singular value s > 0 the coefficient is s * c / (s**2 + N * lam),
    where c is random with variance sigma**2. Return three SymPy expressions:
        variance   the variance of the coefficient, in s, sigma, lam and N
        worst_s    the s (not its square) at which that variance is largest
        peak       the variance at that s

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    variance = sigma**2 * s**2 / (s**2 + N * lam) ** 2
    worst_s = sp.sqrt(N * lam)
    peak = sigma**2 / (4 * N * lam)
    return variance, worst_s, peak


def weight_decay_step(
    w: Array, gradient: Array, penalised: Array, step: float, lam: float
) -> Array:
    """Take one step of gradient descent on a loss plus lam * sum(w[penalised] ** 2).

    w: (d,) weights.
    gradient: (d,) gradient of the loss at w, without the penalty.
    penalised: (d,) booleans, False for a weight that is not penalised, such as an intercept.
    step, lam: the step size and the penalty.
    Returns the new weights, a float array of shape (d,).

    >>> w, gradient = np.array([10, 10]), np.array([5, 5])
    >>> weight_decay_step(w, gradient, np.array([True, False]), 0.1, 0.5).round(3)
    array([8.5, 9.5])

    Details
    -------
    w and gradient are float or int, with d >= 1.
    step > 0 and lam >= 0. Take the step even if it is too large to be stable.
    Tolerance: 1e-9, absolute or relative.
    """
    return (1 - 2 * step * lam * penalised) * w - step * gradient


def early_stopping_factors(h: Array, step: float, n_steps: int) -> tuple[Array, float]:
    """Find the shrinkage factors of early stopping, and the ridge penalty that is similar.

    Gradient descent starts from w = 0 and has no penalty.
    h: (d,) eigenvalues of the Hessian of the MSE.
    step, n_steps: the step size and the number of steps.
    Returns (factors, lam):
        factors   (d,) floats in the order of h: the fraction of its least-squares value
                  that each component has reached
        lam       the penalty for which ridge's factor h / (h + 2 * lam) has the same slope
                  in h as these factors have, at h = 0

    >>> factors, lam = early_stopping_factors(np.array([5, 1]), 0.1, 2)
    >>> factors.round(3), round(lam, 3)
    (array([0.75, 0.19]), 2.5)

    Details
    -------
    h is float or int, in any order, with d >= 1. The factor is 0 where h is 0.
    step is from 1e-6 to 100, with 0 <= step * h <= 2 for every eigenvalue.
    n_steps is from 1 to 10,000.
    Tolerance: 1e-9, absolute or relative.
    """
    return 1 - (1 - step * h) ** n_steps, 1 / (2 * step * n_steps)


def lasso_one_weight(w_hat: sp.Expr, lam: sp.Expr) -> tuple[sp.Expr, ...]:
    """Solve the lasso on an orthonormal design.

    One weight minimises (w - w_hat)**2 + lam * |w|, where w_hat is its least-squares value.
    Return three SymPy expressions in w_hat and lam:
        if_positive   the w at which the slope is zero, if |w| is replaced by w
        if_negative   the w at which the slope is zero, if |w| is replaced by -w
        cutoff        the largest |w_hat| for which the best w is exactly 0

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    if_positive = w_hat - lam / 2
    if_negative = w_hat + lam / 2
    cutoff = lam / 2
    return if_positive, if_negative, cutoff


def soft_threshold(w: Array, t: float) -> Array:
    """Solve the lasso's one-weight problem for every entry of an array.

    w: an array of any shape. t: the threshold.
    Returns, in the shape of w, the v that minimises (v - w)**2 / 2 + t * |v| for each entry.

    >>> soft_threshold(np.array([3, 0]), 0.5)
    array([2.5, 0. ])

    Details
    -------
    w is float or int, and may be 0-d or empty. Its entries may have either sign, or be 0.
    t is a scalar, float or int, with t >= 0.
    It may be 0, or equal to the absolute value of an entry.
    Both may be tiny or huge, up to 1e150. Never return NaN. Integer entries can give
    fractions. Do not change w.
    Tolerance: 1e-9 * max(1, |w|) for each entry.
    """
    return np.sign(w) * np.maximum(np.abs(w) - t, 0.0)


def lasso_descent(X: Array, y: Array, lam: float, n_sweeps: int) -> Array:
    """Fit the lasso by coordinate descent from w = 0.

    X, y: the (N, d) design matrix and (N,) targets.
    lam: the penalty in mean((X @ w - y) ** 2) + lam * sum(|w|). There is no intercept.
    n_sweeps: the number of sweeps. Each sweep visits j = 0, 1, ..., d - 1 in that order, and sets
    w[j] to its best value given the latest values of all the other weights.
    Returns the weights after the last sweep, a float array of shape (d,).

    >>> lasso_descent(np.array([[2, 0], [0, 1]]), np.array([4.0, 0.5]), 1.0, 1).round(3)
    array([1.75, 0.  ])

    Details
    -------
    X and y are float or int, with N, d >= 1. X has any overall scale from 1e-6 to 1e3. Use it
    as given: it need not be centred or standardised. Columns may be repeated, and there may be more
    columns than rows.
    A column of zeros keeps the weight 0.
    lam >= 0 and 0 <= n_sweeps <= 200. Make every sweep: do not stop early.
    Tolerance: 1e-7, absolute or relative.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    N, d = X.shape
    w = np.zeros(d)
    for _ in range(n_sweeps):
        for j, column in enumerate(X.T):
            if column.any():
                w[j] = 0
                rho = column @ (y - X @ w) / N
                w[j] = np.sign(rho) * max(abs(rho) - lam / 2, 0) / (column @ column / N)
    return w


def elastic_net_sweep(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Array:
    """Make one sweep of coordinate descent on the elastic net, starting from w.

    X, y, w: the (N, d) design matrix, (N,) targets and (d,) starting weights.
    lam1, lam2: the penalties in mean((X @ w - y) ** 2) + lam1 * sum(|w|) + lam2 * sum(w ** 2).
    Returns the new weights, a float array of shape (d,).

    >>> X, y = np.array([[2, 0], [0, 1]]), np.array([4.0, 0.5])
    >>> elastic_net_sweep(X, y, np.zeros(2), 1.0, 0.5).round(3)
    array([1.4, 0. ])

    Details
    -------
    Visit j = 0, 1, ..., d - 1 in that order, and set weight j to its best value given the
    latest values of all the other weights. There is no intercept. Do not change w.
    The arrays are float or int, with N, d >= 1. X has any overall scale from 1e-6 to 1e3. Use
    it as given. Columns may be repeated, and there may be more columns than rows.
    No column is all zero.
    lam1 >= 0 and lam2 >= 0.
    Tolerance: 1e-7, absolute or relative.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    N = len(X)
    w = w.astype(float)
    for j, column in enumerate(X.T):
        w[j] = 0
        rho = column @ (y - X @ w) / N
        w[j] = np.sign(rho) * max(abs(rho) - lam1 / 2, 0) / (column @ column / N + lam2)
    return w


def ridge_or_lasso() -> dict[str, str]:
    """For each statement, say for which penalty it is true.

    Assume lam > 0. Return a dict from each key to "ridge", "lasso", "both" or "neither":
        "zeros"     A large enough finite lam makes every weight exactly 0, on any data.
        "even"      On any design, it multiplies all least-squares weights by the same factor.
        "twins"     Every minimiser gives two identical columns the same weight.
        "units"     Its predictions can change when one feature is converted from metres to
                    millimetres.
        "verdict"   A weight at or near 0 shows that the feature is unrelated to the target.
    """
    return {
        "zeros": "lasso",
        "even": "neither",
        "twins": "ridge",
        "units": "both",
        "verdict": "neither",
    }


def one_standard_error_rule(lams: Array, errors: Array) -> tuple[float, float]:
    """Choose a penalty from cross-validation errors.

    lams: (L,) penalties.
    errors: (L, k). Row i holds the validation error of lams[i] on each of the k folds.
    Returns (best, chosen), two entries of lams:
        best     the penalty with the lowest mean error
        chosen   the largest penalty whose mean error is at most best's mean error plus
                 best's standard error

    >>> one_standard_error_rule(np.array([0.1, 1, 10]), np.array([[2, 4], [3, 4], [5, 6]]))
    (0.1, 1.0)

    Details
    -------
    The penalties are distinct floats or ints >= 0, in any order, with L >= 1. errors is float
    or int, with k >= 2, at any scale from 1e-12 to 1e12.
    If several penalties tie for the lowest mean error, best is the largest of them.
    A standard error is the standard deviation of the row, with ddof=1, divided by sqrt(k).
    Tolerance: 1e-9 relative.
    """
    means = errors.mean(axis=1)
    best = lams[means == means.min()].max()
    row = errors[lams == best][0]
    limit = means.min() + row.std(ddof=1) / np.sqrt(len(row))
    return float(best), float(lams[means <= limit].max())


def sklearn_penalties(lam: float, N: int) -> tuple[float, float, float]:
    """Convert our penalty to scikit-learn's settings.

    lam, N: we minimise the mean loss over N rows plus lam * sum(w ** 2), or lam * sum(|w|)
    for the lasso.
    Returns (ridge_alpha, lasso_alpha, C): the settings that give Ridge, Lasso and
    L2-penalised LogisticRegression the same minimiser as ours.

    >>> np.round(sklearn_penalties(0.14, 30), 3)
    array([4.2  , 0.07 , 0.119])

    Details
    -------
    The loss is the squared error, or the cross-entropy for logistic regression.
    lam is a float or int from 1e-12 to 1e6. N is an int from 1 to 1e9.
    Tolerance: 1e-9 relative.
    """
    return float(N * lam), lam / 2, 1 / (2 * N * lam)
