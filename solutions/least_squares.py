"""Reference solutions for 02-least-squares."""

import numpy as np
import sympy as sp
from scipy.linalg import solve_triangular

from solutions import Array


def design_matrix(inputs: Array) -> Array:
    """Build the design matrix: the features, then a last column of ones.

    inputs: (N, d) features, or (N,) for N values of a single feature.
    Returns an array of shape (N, d + 1).

    >>> design_matrix(np.array([5.0, 7.0]))
    array([[5., 1.],
           [7., 1.]])

    Details
    -------
    inputs contains floats or ints, with N >= 1 and d >= 0. Always add the column of ones,
    even if a feature is already constant.
    Tolerance: 1e-12 relative.
    Banned: statsmodels.
    """
    return np.column_stack([inputs, np.ones(len(inputs))])


def derive_mse_gradient(
    X: sp.Matrix, y: sp.Matrix, w: sp.Matrix, N: sp.Expr
) -> tuple[sp.Expr, ...]:
    """Differentiate the mean squared error with respect to the weights.

    X is a SymPy matrix with N rows, and y and w are column vectors. The loss is
    |Xw - y|**2 / N, with no factor of one half. Return three column vectors shaped like w:
        of_square   the gradient of |Xw|**2
        of_cross    the gradient of the inner product of y and Xw
        gradient    the gradient of the loss

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    of_square = 2 * X.T * X * w
    of_cross = X.T * y
    gradient = (of_square - 2 * of_cross) / N
    return of_square, of_cross, gradient


def least_squares_gradient(X: Array, y: Array, w: Array) -> Array:
    """Gradient of the mean squared error with respect to the weights.

    X: (N, p) design matrix. y: (N,) targets. w: (p,) weights.
    Returns (p,) floats: the partial derivative of the loss with respect to each weight.

    >>> X, y = np.array([[0, 1], [1, 1], [2, 1]]), np.array([1, 3, 5])
    >>> least_squares_gradient(X, y, np.array([1, 1])).round(3)
    array([-3.333, -2.   ])

    Details
    -------
    The loss is |Xw - y|**2 / N, with no factor of one half. Each array contains floats or ints,
    with any N, p >= 1. Use X as given: add no column.
    Tolerance: 1e-9, absolute or relative.
    """
    return 2 * X.T @ (X @ w - y) / len(X)


def derive_mse_hessian(X: sp.Matrix, v: sp.Matrix, N: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find the curvature of the mean squared error.

    X is a SymPy matrix with N rows, and the column vector v is a change in the weights.
    The loss is |Xw - y|**2 / N. Return three SymPy expressions in X, v and N:
        change      the gradient at w + v minus the gradient at w, a column vector
        hessian     the square matrix of second derivatives
        curvature   the second derivative of loss(w + t v) with respect to t, a scalar
                    or a 1 x 1 matrix

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    change = 2 * X.T * (X * v) / N
    hessian = 2 * X.T * X / N
    curvature = v.dot(change)
    return change, hessian, curvature


def derive_best_line(
    w: sp.Expr, b: sp.Expr, m_x: sp.Expr, m_y: sp.Expr, m_xx: sp.Expr, m_xy: sp.Expr
) -> tuple[sp.Expr, ...]:
    """Find the slope and intercept of the least-squares line.

    The loss is the mean of (w x + b - y)**2 over the data. m_x, m_y, m_xx and m_xy are the
    means of x, y, x**2 and x * y. Return four SymPy expressions:
        dloss_db    the derivative of the loss with respect to b, at any w and b
        dloss_dw    the derivative with respect to w, at any w and b
        intercept   the best b for a given slope w, as an expression that contains w
        slope       the best w when b is also fitted, in terms of the four means only

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    dloss_db = 2 * (w * m_x + b - m_y)
    dloss_dw = 2 * (w * m_xx + b * m_x - m_xy)
    intercept = m_y - w * m_x
    slope = (m_xy - m_x * m_y) / (m_xx - m_x**2)
    return dloss_db, dloss_dw, intercept, slope


def normal_equations(X: Array, y: Array) -> Array:
    """The least-squares weights, from the normal equations.

    X: (N, p) design matrix. y: (N,) targets.
    Returns (p,) floats: the w that minimises |Xw - y|.

    >>> X, y = np.array([[0, 1], [1, 1], [2, 1]]), np.array([1, 2, 6])
    >>> normal_equations(X, y).round(3)
    array([2.5, 0.5])

    Details
    -------
    X contains floats or ints, with any N >= p >= 1. Use it as given: add no column. It has full
    column rank, a condition number of at most 1e4, and an overall scale (its largest entry
    in absolute value) from 1e-6 to 1e6. y contains floats or ints of any scale, possibly all zero.
    Any solver or factorisation is allowed, including an inverse.
    Tolerance: |w - w*| <= 1e-3 * max(|w*|, |y| / |X|), where w* is the exact solution and
    |.| is the 2-norm.
    Banned: lstsq, pinv, pinvh and polyfit, from NumPy or SciPy; scikit-learn, statsmodels and
    seaborn.
    """
    return np.linalg.solve(X.T @ X, X.T @ y)


def hat_matrix(X: Array) -> Array:
    """The matrix P that turns any targets y into their least-squares fitted values P @ y.

    X: (N, p) design matrix.
    Returns (N, N) floats.

    >>> hat_matrix(np.array([[1], [2]])).round(3)
    array([[0.2, 0.4],
           [0.4, 0.8]])

    Details
    -------
    X contains floats or ints, with N >= p >= 1, and is used as given. It has full column rank,
    a condition number of at most 1e3, and an overall scale from 1e-6 to 1e6.
    Any routine of np.linalg is allowed.
    Tolerance: 1e-6 absolute.
    """
    return X @ np.linalg.solve(X.T @ X, X.T)


def sums_of_squares(y: Array, fitted: Array) -> tuple[float, float, float, float]:
    """Compute three sums of squares, and score the fit.

    y: (N,) targets.
    fitted: (N,) predictions from any model, so explained + residual may differ from total.
    Returns four floats, (total, explained, residual, r2):
        total       the sum of squared distances of y from the mean of y
        explained   the sum of squared distances of fitted from the mean of y
        residual    the sum of squared distances of y from fitted
        r2          one minus the ratio of residual to total

    >>> np.round(sums_of_squares(np.array([1, 2, 6]), np.array([0.5, 3.0, 5.5])), 3)
    array([14.   , 12.5  ,  1.5  ,  0.893])

    Details
    -------
    Both arrays contain floats or ints, with N >= 2. The targets are not all equal: their standard
    deviation is from 1e-6 to 1e6, and their mean is at most 1e4 standard deviations from zero.
    r2 may be negative.
    Tolerance: 1e-6 relative, or 1e-6 * total for a sum and 1e-6 absolute for r2.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    total = np.sum((y - y.mean()) ** 2)
    explained = np.sum((fitted - y.mean()) ** 2)
    residual = np.sum((y - fitted) ** 2)
    return total, explained, float(residual), 1 - residual / total


def residual_noise(X: Array, y: Array, w: Array) -> tuple[float, float]:
    """Two estimates of the standard deviation of the noise, from the residuals of a fit.

    X: (N, p) design matrix. y: (N,) targets. w: (p,) weights, which you must use as given:
    do not fit again.
    Returns two floats, (rms, corrected):
        rms         the square root of the residual sum of squares per row
        corrected   the square root of that sum per degree of freedom (rows minus parameters)

    >>> X, y = np.array([[0, 1], [1, 1], [2, 1]]), np.array([1, 2, 6])
    >>> np.round(residual_noise(X, y, np.array([2.5, 0.5])), 3)
    array([0.707, 1.225])

    Details
    -------
    Each array contains floats or ints, with N > p >= 1, and y is at any scale up to 1e6.
    Use X as given. Each column counts as one parameter, even if it depends on the others.
    X may have no column of ones.
    Tolerance: 1e-6 relative, or 1e-12 absolute.
    Banned: statsmodels.
    """
    rows, parameters = X.shape
    rss = np.sum((y - X @ w) ** 2)
    return np.sqrt(rss / rows), np.sqrt(rss / (rows - parameters))


def qr_least_squares(X: Array, y: Array) -> Array:
    """The least-squares weights, for design matrices on which the normal equations fail.

    X: (N, p) design matrix, whose columns may be nearly dependent. y: (N,) targets.
    Returns (p,) floats: the w that minimises |Xw - y|.

    >>> X = np.array([[1, 1], [1e-8, 0], [0, 1e-8]])
    >>> qr_least_squares(X, np.array([5, 2e-8, 3e-8])).round(3)
    array([2., 3.])

    Details
    -------
    X contains floats or ints, with N >= p >= 1, and is used as given. It has full column rank,
    a condition number k of at most 1e9, and an overall scale from 1e-6 to 1e6.
    y contains floats or ints of any scale, possibly all zero. When k is large, the residual is
    small: the norm of the best residual is at most 100 * |y| / k.
    np.linalg.qr and solve_triangular are allowed.
    Tolerance: |w - w*| <= 1e-4 * max(|w*|, |y| / |X|), in the 2-norm, where w* is exact.
    Banned: lstsq, pinv, pinvh, polyfit, lsqr and lsmr, from NumPy or SciPy; LAPACK's dgels, dgelsd,
    dgelss and dgelsy; scikit-learn, statsmodels and seaborn.
    """
    Q, R = np.linalg.qr(X)
    return solve_triangular(R, Q.T @ y)


def classify_designs() -> dict[str, str]:
    """Say what each design matrix means for the least-squares weights.

    Return a dict from each name below to one of:
        "sound"       the weights are unique, and the condition number is below 100
        "fragile"     they are unique, but the condition number is above 100,000
        "dependent"   many different weights fit equally well
    Unless its description says otherwise, a matrix has 60 rows and a last column of ones.
        two_scales      a varying temperature in Celsius, and exactly the same value in Fahrenheit
        twin_gauges     two sensors that measure the same force and agree to about seven digits
        parabola        x and x**2, for x evenly spaced from -1 to 1
        calendar        t and t**2, for the years t = 1961, ..., 2020
        all_suppliers   a 0/1 column for each of three suppliers, with 20 rows from each
        no_intercept    the same three supplier columns, without the column of ones
        short_survey    80 features, each drawn independently from a standard normal
    """
    return {
        "two_scales": "dependent",
        "twin_gauges": "fragile",
        "parabola": "sound",
        "calendar": "fragile",
        "all_suppliers": "dependent",
        "no_intercept": "sound",
        "short_survey": "dependent",
    }


def minimum_norm_weights(X: Array, y: Array, rcond: float = 1e-8) -> Array:
    """The shortest of all the weight vectors that minimise the squared error.

    X: (N, p) design matrix of any rank. y: (N,) targets.
    rcond: a singular value counts as zero unless it is above rcond times the largest one.
    Returns (p,) floats.

    >>> minimum_norm_weights(np.array([[1, 2]]), np.array([10])).round(3)
    array([2., 4.])

    Details
    -------
    X contains floats or ints, with any N, p >= 1, and is used as given. It is all zero, or has an
    overall scale from 1e-6 to 1e6. y contains floats or ints of any scale, possibly all zero.
    rcond is from 1e-9 to 0.5, and no positive singular value lies within 10% of the cut-off.
    np.linalg.svd is allowed.
    Tolerance: |w - w*| <= 1e-4 * max(|w*|, |y| / |X|), in the 2-norm, where w* is the true
    answer; exact if X is zero.
    Banned: lstsq, pinv, pinvh, polyfit, lsqr and lsmr, from NumPy or SciPy; LAPACK's dgels, dgelsd,
    dgelss and dgelsy; scikit-learn, statsmodels and seaborn.
    """
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    keep = s > rcond * s[0]
    return Vt[keep].T @ (U[:, keep].T @ y / s[keep])
