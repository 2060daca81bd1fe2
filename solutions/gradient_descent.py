"""Reference solutions for 03-gradient-descent."""

import numpy as np
import sympy as sp

from solutions import Array


def descent_path(X: Array, y: Array, start: Array, step: float, n_steps: int) -> Array:
    """Run gradient descent on the mean squared error and return every iterate.

    X: (N, p) design matrix. y: (N,) targets. start: (p,) weights to start from.
    step: the learning rate. n_steps: how many steps to take.
    Returns (n_steps + 1, p) floats. Row t is w after t steps, so row 0 is the start.

    >>> descent_path(np.array([[1]]), np.array([8]), np.array([0]), 0.25, 2)
    array([[0.],
           [4.],
           [6.]])

    Details
    -------
    The loss is |Xw - y|**2 / N, with no factor of one half. Each array contains floats or ints,
    with any N, p >= 1. X is used as given, and has an overall scale from 1e-6 to 1e6.
    step > 0 and 0 <= n_steps <= 500. Take every step, even if the path has converged or is
    diverging. No weight exceeds 1e100 in absolute value.
    Tolerance: 1e-8, absolute or relative.
    """
    path = [start.astype(float)]
    for _ in range(n_steps):
        w = path[-1]
        path.append(w - step * 2 * X.T @ (X @ w - y) / len(X))
    return np.array(path)


def derive_error_factor(
    eta: sp.Expr, lamda: sp.Expr, e_0: sp.Expr, t: sp.Expr
) -> tuple[sp.Expr, ...]:
    """Find how gradient descent changes the error of a single weight.

    The error is e = w - w*, and the loss exceeds its minimum by lamda * e**2 / 2. Descent
    starts from the error e_0, with learning rate eta. Return four SymPy expressions:
        slope     the derivative of the loss with respect to w, at the start
        factor    the error after one step, divided by the error before it
        error     the error after t steps
        excess    the loss after t steps, minus the minimum loss

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    slope = lamda * e_0
    factor = 1 - eta * lamda
    error = factor**t * e_0
    excess = lamda * error**2 / 2
    return slope, factor, error, excess


def derive_stability_limit(lambda_min: sp.Expr, lambda_max: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find the learning rate at which descent stops converging.

    The eigenvalues of the Hessian range from lambda_min > 0 to lambda_max. Return three SymPy
    expressions:
        one_shot      the rate that removes the error along the steepest direction in one step
        limit         the rate below which descent converges from every start, and at which
                      it no longer does
        flat_factor   the error factor along the flattest direction, at that limit

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    one_shot = 1 / lambda_max
    limit = 2 / lambda_max
    flat_factor = 1 - limit * lambda_min
    return one_shot, limit, flat_factor


def predict_descent() -> dict[str, str]:
    """Say how each run of gradient descent on a quadratic behaves.

    Every run starts with some error along every eigenvector. Return a dict from each name
    below to one of:
        "glides"     it converges, and the error keeps its sign along every eigenvector
        "zigzags"    it converges, but along some eigenvector the error keeps changing sign
        "bounces"    it neither converges nor grows without bound
        "explodes"   the error grows without bound
    Name, eigenvalues of the Hessian, learning rate:
        run_a   1 and 10        0.15
        run_b   0.01 and 0.1    5
        run_c   2 and 8         0.25
        run_d   1, 2 and 3000   0.001
        run_e   3 and 4         0.2
        run_f   run_e again, with every entry of the design matrix X doubled
    """
    return {
        "run_a": "zigzags",
        "run_b": "glides",
        "run_c": "bounces",
        "run_d": "explodes",
        "run_e": "glides",
        "run_f": "explodes",
    }


def descent_step_limit(X: Array) -> float:
    """The learning rate at which descent on the mean squared error stops being stable.

    X: (N, p) design matrix.
    Returns a float: the limit itself, with no safety margin.

    >>> round(float(descent_step_limit(np.array([[0, 1], [1, 1], [3, 1]]))), 3)
    0.254

    Details
    -------
    The loss is |Xw - y|**2 / N, with no factor of one half.
    X contains floats or ints, with any N, p >= 1 and any rank, and is used as given. It is not
    all zero, and has an overall scale from 1e-6 to 1e6.
    Tolerance: 1e-6 relative.
    """
    return 2 / np.linalg.eigvalsh(2 * X.T @ X / len(X))[-1]


def derive_best_step(
    lambda_min: sp.Expr, lambda_max: sp.Expr, kappa: sp.Expr
) -> tuple[sp.Expr, ...]:
    """Find the fixed learning rate at which the slowest direction converges fastest.

    The eigenvalues of the Hessian range from lambda_min > 0 to lambda_max, and kappa equals
    lambda_max / lambda_min. Return three SymPy expressions in any of these:
        best_step      the rate that makes the largest |error factor| as small as possible
        steep_factor   the error factor along the steepest direction at that rate, with its sign
        rho            the largest |error factor| at that rate

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    best_step = 2 / (lambda_min + lambda_max)
    steep_factor = 1 - best_step * lambda_max
    rho = (kappa - 1) / (kappa + 1)
    return best_step, steep_factor, rho


def best_fixed_step(X: Array) -> tuple[float, float]:
    """The best fixed learning rate for the mean squared error, and its error factor.

    X: (N, p) design matrix.
    Returns two floats, (step, rho):
        step   the rate that makes the largest |error factor|, over the eigenvalues of the
               Hessian, as small as possible
        rho    that largest |error factor|

    >>> np.round(best_fixed_step(np.array([[0, 1], [1, 1], [3, 1]])), 3)
    array([0.231, 0.818])

    Details
    -------
    The loss is |Xw - y|**2 / N, with no factor of one half.
    X contains floats or ints, with N >= p >= 1, and is used as given. It has an overall scale
    from 1e-6 to 1e6, and the Hessian has a condition number of at most 1e8.
    Tolerance: 1e-9 relative for step, 1e-9 absolute for rho.
    """
    curvatures = np.linalg.eigvalsh(2 * X.T @ X / len(X))
    step = 2 / (curvatures[0] + curvatures[-1])
    return step, 1 - step * curvatures[0]


def steps_to_tolerance(kappa: float, shrink: float = 1e-6) -> int:
    """How many steps at the best fixed rate are guaranteed to shrink the error by a given factor.

    kappa: the condition number of the Hessian.
    shrink: the fraction of the error's norm that may remain.
    Returns the smallest whole t >= 1 with rho ** t <= shrink, where rho is the largest
    |error factor| at the best rate.

    >>> steps_to_tolerance(5, shrink=0.01)
    12

    Details
    -------
    kappa is a float or int from 1 to 1e12, and shrink is from 1e-15 to 0.99.
    The result can exceed 1e13, so do not count in a loop.
    Tolerance: a whole number, rounded up from a value that is accurate to 1e-9 relative.
    """
    if kappa == 1:
        return 1
    return int(np.ceil(np.log(shrink) / np.log1p(-2 / (kappa + 1))))


def hessian_condition(X: Array) -> float:
    """The condition number of the Hessian of the mean squared error.

    X: (N, p) design matrix.
    Returns a float, kappa: the Hessian's largest eigenvalue divided by its smallest.

    >>> round(float(hessian_condition(np.array([[0, 1], [1, 1], [3, 1]]))), 2)
    9.97

    Details
    -------
    X contains floats or ints, with N >= p >= 1 and an overall scale from 1e-6 to 1e6. Use it as
    given: add no column, and do not centre or rescale. kappa is at most 1e12.
    Any routine of np.linalg is allowed.
    Tolerance: 1e-6 + 1e-14 * kappa, relative.
    """
    singular_values = np.linalg.svd(X, compute_uv=False)
    return (singular_values[0] / singular_values[-1]) ** 2


def moment_matrix(means: Array, spreads: Array, correlation: Array) -> Array:
    """Build X.T @ X / N from a summary of the features, without the data.

    X contains d features and then a last column of ones.
    means, spreads: (d,) the means and standard deviations of the features.
    correlation: (d, d) their correlation matrix.
    Returns a (d + 1, d + 1) array. Entry [j, k] is the mean, over the rows, of the product of
    columns j and k.

    >>> moment_matrix(np.array([3.0]), np.array([2.0]), np.array([[1.0]]))
    array([[13.,  3.],
           [ 3.,  1.]])

    Details
    -------
    d >= 1, and each array contains floats or ints. The means are from -1e4 to 1e4.
    The standard deviations use the divisor N, and are from 1e-4 to 1e4.
    Tolerance: 1e-9 relative, or 1e-15 absolute.
    """
    column_means = np.append(means, 1.0)
    moments = np.outer(column_means, column_means)
    moments[:-1, :-1] += correlation * np.outer(spreads, spreads)
    return moments


def derive_correlated_condition(r: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find the condition number for two correlated features.

    The features have mean 0, standard deviation 1 and correlation r, with 0 < r < 1, so that
    X.T @ X / N is M = [[1, r], [r, 1]]. Return three SymPy expressions in r:
        together   the eigenvalue of M along (1, 1)
        opposed    the eigenvalue of M along (1, -1)
        kappa      the condition number of the Hessian

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    together = 1 + r
    opposed = 1 - r
    kappa = together / opposed
    return together, opposed, kappa


def standardise_on_training(train: Array, new: Array) -> tuple[Array, Array, Array, Array]:
    """Standardise training rows and new rows, both with the statistics of the training rows.

    train: (N, d) features. new: (M, d) features.
    Returns (train_z, new_z, means, spreads): both tables standardised, then the (d,) means and
    the (d,) standard deviations. A column that is constant in train gets 1 in spreads.

    >>> standardise_on_training(np.array([[1], [5]]), np.array([[9]]))
    (array([[-1.], [ 1.]]), array([[3.]]), array([3.]), array([2.]))

    Details
    -------
    Both tables contain floats or ints, with N, d >= 1 and M >= 0. Each entry x becomes
    (x - mean) / spread. Standard deviations use the divisor N and not N - 1.
    A constant column contains a whole number, so its standard deviation is exactly 0. Any other
    column has a standard deviation from 1e-9 to 1e6, and a mean that is at most 1e4 standard
    deviations from zero.
    Tolerance: 1e-6 relative, or 1e-6 absolute for a table and 1e-6 * spread for a mean.
    Banned: scipy.stats.zscore and zmap; scikit-learn, statsmodels and seaborn.
    """
    means, spreads = train.mean(axis=0), train.std(axis=0)
    spreads[spreads == 0] = 1
    return (train - means) / spreads, (new - means) / spreads, means, spreads


def weights_in_raw_units(w: Array, means: Array, spreads: Array) -> Array:
    """Turn weights fitted on standardised features into weights for the raw features.

    w: (d + 1,) a slope for each standardised feature (x - mean) / spread, then the intercept.
    means, spreads: (d,) the means and standard deviations that were used to standardise.
    Returns (d + 1,) floats, intercept last, that make the same predictions from raw features.

    >>> weights_in_raw_units(np.array([6.0, 1.0]), np.array([10.0]), np.array([2.0]))
    array([  3., -29.])

    Details
    -------
    d >= 1, and each array contains floats or ints. The spreads are from 1e-9 to 1e6, and each
    mean is at most 1e4 spreads from zero.
    Tolerance: 1e-8 relative, or 1e-10 absolute.
    """
    slopes = w[:-1] / spreads
    return np.append(slopes, w[-1] - slopes @ means)
