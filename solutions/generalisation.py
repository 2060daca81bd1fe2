"""Reference solutions for 08-generalisation."""

import numpy as np
import sympy as sp
from numpy.polynomial.legendre import legvander

from solutions import Array


def noisy_sine(n: int = 20, seed: int = 0) -> tuple[Array, Array]:
    """Return (x, y): n simulated readings of y = sin(2 pi x) + noise.

    The inputs are evenly spaced from 0 to 1 inclusive. The noise has standard deviation 0.3.
    """
    x = np.linspace(0, 1, n)
    return x, np.sin(2 * np.pi * x) + 0.3 * np.random.default_rng(seed).normal(size=n)


def legendre_design(x: Array, degree: int) -> Array:
    """Build the design matrix of Legendre polynomials on the interval from 0 to 1.

    x: (N,) inputs. degree: the highest degree.
    Returns an array of shape (N, degree + 1) whose column k is P_k(2 * x - 1).

    >>> legendre_design(np.array([0.75, 1.0]), 2)
    array([[ 1.   ,  0.5  , -0.125],
           [ 1.   ,  1.   ,  1.   ]])

    Details
    -------
    x is float or int, in [0, 1] and in any order, with N >= 1. degree is an int from 0 to 100.
    These are the ordinary polynomials, with P_k(1) = 1: do not rescale the columns.
    Tolerance: 1e-9, absolute or relative.
    Banned: numpy.polynomial.legendre, SymPy, mpmath and scipy.special, which contains
    eval_legendre, eval_sh_legendre, eval_jacobi, eval_gegenbauer and lpmv.
    """
    t = 2 * x - 1
    P = np.ones((len(x), degree + 1))
    for k in range(degree):
        P[:, k + 1] = ((2 * k + 1) * t * P[:, k] - k * P[:, max(k - 1, 0)]) / (k + 1)
    return P


def capacity_curve(
    X_train: Array, y_train: Array, X_val: Array, y_val: Array
) -> tuple[Array, Array]:
    """Find the training and validation error as the model gains one column at a time.

    X_train, y_train: the (N, p) design and (N,) targets to fit.
    X_val, y_val: the (M, p) design and (M,) targets to validate on.
    Returns (train_mse, val_mse), two float arrays of shape (p,). Entry k is the mean squared
    error of the least-squares fit that uses the first k + 1 columns.

    >>> X, y = np.array([[1, 0], [1, 1]]), np.array([0, 2])
    >>> np.round(capacity_curve(X, y, np.array([[1, 2]]), np.array([5])), 3)
    array([[ 1.,  0.],
           [16.,  1.]])

    Details
    -------
    All four arrays are float or int, with N >= p >= 1 and M >= 1. X_train has a condition
    number of at most 1e3. Use it as given: add no column. np.linalg.lstsq is allowed.
    Tolerance: 1e-6 relative, or 1e-9 absolute.
    """
    train_mse, val_mse = [], []
    for width in range(1, X_train.shape[1] + 1):
        w = np.linalg.lstsq(X_train[:, :width], y_train)[0]
        train_mse.append(np.mean((X_train[:, :width] @ w - y_train) ** 2))
        val_mse.append(np.mean((X_val[:, :width] @ w - y_val) ** 2))
    return np.array(train_mse), np.array(val_mse)


def shrunk_mean_error(c: sp.Expr, mu: sp.Expr, sigma: sp.Expr, N: sp.Expr) -> tuple[sp.Expr, ...]:
    """Split the error of a shrunk mean into its three parts.

    Readings are independent, with mean mu and standard deviation sigma. We predict a new
    reading by c times the mean of N earlier ones.
    Return four SymPy expressions, of which the last does not contain c:
        bias_squared   the squared bias of the prediction
        variance       its variance
        noise          the part of the expected squared error that no predictor removes
        best_c         the c at which the sum of the three is smallest

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    bias_squared = (c - 1) ** 2 * mu**2
    variance = c**2 * sigma**2 / N
    noise = sigma**2
    best_c = mu**2 / (mu**2 + sigma**2 / N)
    return bias_squared, variance, noise, best_c


def simulated_bias_variance(predictions: Array, truth: Array) -> tuple[Array, Array]:
    """Measure the squared bias and the variance at each input, over many refits.

    predictions: (R, M). Row r holds the predictions at M inputs of the fit to training set r.
    truth: (M,) noise-free targets at those inputs.
    Returns (bias_squared, variance), two float arrays of shape (M,).

    >>> simulated_bias_variance(np.array([[1, 5], [3, 5]]), np.array([2, 3]))
    (array([0., 4.]), array([1., 0.]))

    Details
    -------
    Both arrays are float or int, with R, M >= 1.
    Treat the R fits as the whole population, so that at each input the two parts add up to
    exactly the mean of (prediction - truth) ** 2.
    Tolerance: 1e-9, absolute or relative.
    """
    return (predictions.mean(axis=0) - truth) ** 2, predictions.var(axis=0)


def smoother_matrix(X_train: Array, X_new: Array) -> Array:
    """Find the matrix that turns training targets into predictions at new inputs.

    X_train, X_new: (N, p) and (M, p) designs.
    Returns the float array S of shape (M, N) such that, for every y, S @ y is what the
    least-squares fit of y on X_train predicts at X_new.

    >>> smoother_matrix(np.array([[1, 0], [1, 4]]), np.array([[1, 1]])).round(3)
    array([[0.75, 0.25]])

    Details
    -------
    Both designs are float or int, with N, M, p >= 1, and are used as given.
    X_train may have any shape. It has rank min(N, p), a condition number of at most
    1e4, and any overall scale from 1e-6 to 1e6. If several weight vectors fit equally well,
    the fit is the one of least norm. np.linalg.pinv and lstsq are allowed.
    Tolerance: 1e-6 times the largest magnitude in S.
    """
    return X_new @ np.linalg.pinv(X_train)


def exact_bias_variance(
    S: Array, f_train: Array, f_new: Array, noise_variance: float
) -> tuple[float, float, float]:
    """Find the exact squared bias, variance and expected test error of a linear smoother.

    S: (M, N). The predictions are S @ y, where y is f_train plus noise.
    f_train, f_new: (N,) and (M,) noise-free targets at the training inputs and the new ones.
    noise_variance: sigma ** 2, for both the training targets and the new ones.
    Returns three floats, each a mean over the M new inputs: (bias_squared, variance, test_mse).

    >>> S = np.array([[0.5, 0.5]])
    >>> np.round(exact_bias_variance(S, np.array([1, 3]), np.array([5]), 4.0), 3)
    array([ 9.,  2., 15.])

    Details
    -------
    The arrays are float or int, with M, N >= 1. Assume nothing else about S.
    The noise is independent with mean zero, and noise_variance >= 0.
    test_mse is the expected squared error against a new noisy target.
    Tolerance: 1e-9, absolute or relative.
    """
    bias_squared = np.mean((S @ f_train - f_new) ** 2)
    variance = noise_variance * np.sum(S**2) / len(S)
    return bias_squared, variance, bias_squared + variance + noise_variance


def training_error_steps(b: sp.Expr, sigma: sp.Expr, p: sp.Expr, N: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find the expected training error of least squares, and how optimistic it is.

    The model has p independent columns and N > p rows. The noise has standard deviation
    sigma. Fitted to noise-free targets, the model would have a mean squared error of b**2.
    Return four SymPy expressions in b, sigma, p and N:
        noise_left   the expected sum of squares of the noise that stays in the residuals
        train_mse    the expected mean squared error on the training targets
        fresh_mse    the same, on targets with new noise at the same N inputs
        gap          fresh_mse minus train_mse

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    noise_left = (N - p) * sigma**2
    train_mse = b**2 + noise_left / N
    fresh_mse = b**2 + sigma**2 * p / N + sigma**2
    gap = 2 * sigma**2 * p / N
    return noise_left, train_mse, fresh_mse, gap


def sine_learning_curves(
    degree: int, sizes: Array, noise_variance: float = 0.09
) -> tuple[Array, Array]:
    """Find the exact expected training and test error on the noisy sine, at each training size.

    degree: the degree of the least-squares polynomial, which has a constant term.
    sizes: (K,) training sizes. For a size N the training inputs are np.linspace(0, 1, N).
    noise_variance: sigma ** 2.
    Returns (train_mse, test_mse), two float arrays of shape (K,) in the order of sizes.
    The test inputs are always np.linspace(0, 1, 201).

    >>> np.round(sine_learning_curves(3, np.array([20, 50])), 3)
    array([[0.078, 0.088],
           [0.111, 0.102]])

    Details
    -------
    Every target is sin(2 pi x) plus independent noise of mean zero, and noise_variance >= 0.
    degree is an int from 0 to 9. The sizes are ints in any order, with 1 <= K <= 30, each
    from max(degree + 1, 2) to 1,000.
    Simulate nothing. legvander(2 * x - 1, degree) is allowed, and keeps the fit accurate.
    Tolerance: 1e-6 relative, or 1e-9 absolute.
    """
    grid = np.linspace(0, 1, 201)
    X_new, f_new = legvander(2 * grid - 1, degree), np.sin(2 * np.pi * grid)
    train_mse, test_mse = [], []
    for n in sizes:
        x = np.linspace(0, 1, n)
        X, f = legvander(2 * x - 1, degree), np.sin(2 * np.pi * x)
        inverse = np.linalg.pinv(X)
        w, S = inverse @ f, X_new @ inverse
        train_mse.append(np.mean((X @ w - f) ** 2) + noise_variance * (1 - (degree + 1) / n))
        variance = noise_variance * np.sum(S**2) / len(S)
        test_mse.append(np.mean((X_new @ w - f_new) ** 2) + variance + noise_variance)
    return np.array(train_mse), np.array(test_mse)


def learning_curve_remedies() -> dict[str, str]:
    """Say what would most reduce each model's validation error.

    Each line gives mean squared errors at the present training size, and the noise variance.
    Return a dict that gives "more data", "more capacity" or "neither" for each key:
                    training   validation   noise
        "beam"        0.48        0.50       0.10
        "battery"     0.03        0.35       0.09
        "kiln"        3.98        4.03       4.00
        "pump"        0.020       0.021      0.001
        "weld"        1.10        3.20       2.00
    """
    return {
        "beam": "more capacity",
        "battery": "more data",
        "kiln": "neither",
        "pump": "more capacity",
        "weld": "more data",
    }


def plain_folds(order: Array, k: int) -> Array:
    """Give each row its fold, by cutting the shuffled rows into k consecutive blocks.

    order: (N,) row numbers, shuffled. The rows named in its first block form fold 0, those in
    the next fold 1, and so on.
    k: the number of folds.
    Returns an int array of shape (N,) whose entry i is the fold of row i.

    >>> plain_folds(np.array([4, 0, 3, 1, 2]), 2)
    array([0, 1, 1, 0, 0])

    Details
    -------
    order is an int array, a permutation of 0 to N - 1. k is an int with 2 <= k <= N.
    Block sizes differ by at most one, and the larger blocks come first.
    Tolerance: none, the fold numbers must be exact.
    Banned: scikit-learn, statsmodels and seaborn. np.array_split is allowed.
    """
    folds = np.empty_like(order)
    for fold, rows in enumerate(np.array_split(order, k)):
        folds[rows] = fold
    return folds


def stratified_folds(labels: Array, k: int) -> Array:
    """Give each row a fold, so that every class is divided evenly among the folds.

    labels: (N,) classes. k: the number of folds.
    Returns an int array of shape (N,) whose entry i is the fold of row i, from 0 to k - 1.

    >>> labels = np.array([7, 0, 7, 0, 0, 0])
    >>> np.sort(stratified_folds(labels, 2)[labels == 7])  # one 7 in each fold
    array([0, 1])

    Details
    -------
    Any assignment is right if, between any two of the k folds, both of these hold:
      - the numbers of rows of any one class differ by at most one;
      - the total numbers of rows differ by at most one.
    The labels are ints or bools, in any order. The ints may be negative or have gaps. There
    may be a single class, and a class may have fewer than k rows. k is an int with 2 <= k <= N.
    Assume that the rows are already shuffled: you need no random numbers.
    Tolerance: none, both conditions must hold exactly.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    folds = np.empty(len(labels), dtype=int)
    folds[np.argsort(labels, kind="stable")] = np.arange(len(labels)) % k
    return folds


def cross_validated_mse(X: Array, y: Array, folds: Array) -> tuple[float, float]:
    """Find the cross-validation error of least squares, with its standard error.

    X, y: the (N, p) design and (N,) targets.
    folds: (N,) ints from 0 to k - 1, the fold of each row. A fold's error is the mean squared
    error on its rows of the fit to all the other rows.
    Returns two floats: (mean, standard_error) of the k fold errors.

    >>> X, y = np.ones((3, 1)), np.array([0, 2, 4])
    >>> np.round(cross_validated_mse(X, y, np.array([0, 1, 2])), 3)
    array([6., 3.])

    Details
    -------
    X and y are float or int, with p >= 1. Use X as given: add no column. Without any one
    fold, it still has rank p and a condition number of at most 1e3.
    Every fold occurs, with 2 <= k <= N. The folds may differ in size, but take the plain mean
    of their errors. The standard error is their sample standard deviation (divisor k - 1)
    divided by the square root of k.
    Tolerance: 1e-6 relative, or 1e-9 absolute.
    Banned: sklearn.model_selection. np.linalg.lstsq is allowed.
    """
    errors = []
    for fold in np.unique(folds):
        held_out = folds == fold
        w = np.linalg.lstsq(X[~held_out], y[~held_out])[0]
        errors.append(np.mean((X[held_out] @ w - y[held_out]) ** 2))
    return float(np.mean(errors)), np.std(errors, ddof=1) / np.sqrt(len(errors))


def double_descent_curve(
    X_train: Array, y_train: Array, X_test: Array, y_test: Array, widths: Array
) -> tuple[Array, Array]:
    """Find the test error and the size of the weights, on both sides of a perfect fit.

    X_train, y_train: the (N, p) design and (N,) targets to fit.
    X_test, y_test: the (M, p) design and (M,) targets to test on.
    widths: (K,) ints. For each, fit the first `width` columns by least squares. If several w
    fit equally well, take the one of least norm.
    Returns (test_mse, norms), two float arrays of shape (K,) in the order of widths: the
    mean squared error on the test rows, and the Euclidean norm of w.

    >>> X, y = np.array([[3, 4]]), np.array([15])
    >>> np.round(double_descent_curve(X, y, np.array([[1, 0]]), np.array([2]), np.array([1, 2])), 3)
    array([[9.  , 0.04],
           [5.  , 3.  ]])

    Details
    -------
    The designs and targets are float or int, with N, M, p >= 1. Use the designs as given: add
    no column and rescale none.
    The widths run from 1 to p, in any order, with K >= 1. For each, the first `width` columns
    of X_train have rank min(N, width) and a condition number of at most 1e4.
    np.linalg.lstsq and pinv are allowed.
    Tolerance: 1e-5 relative, or 1e-9 absolute.
    """
    test_mse, norms = [], []
    for width in widths:
        w = np.linalg.lstsq(X_train[:, :width], y_train)[0]
        test_mse.append(np.mean((X_test[:, :width] @ w - y_test) ** 2))
        norms.append(np.linalg.norm(w))
    return np.array(test_mse), np.array(norms)
