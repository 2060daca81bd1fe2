"""Reference solutions for 05-likelihood."""

import numpy as np
import sympy as sp
from scipy.special import xlogy

from solutions import Array


def hydrogel_data() -> tuple[Array, Array, Array]:
    """Return (stretch, stress, sigma): 49 simulated readings from compressing a soft gel.

    stretch is the height divided by the original height, from 0.98 to 0.5. stress, in kPa,
    is negative in compression. sigma is the standard deviation of each stress reading.
    The gel has c1 = 5 kPa at small compression, and is stiffer at large compression.
    """
    stretch = np.linspace(0.98, 0.5, 49)
    stiffening = 1 + 0.25 * (stretch**2 + 2 / stretch - 3) ** 2
    true_stress = 2 * 5.0 * (stretch - stretch**-2) * stiffening
    sigma = 0.1 + 0.02 * np.abs(true_stress)
    sigma[[7, 15, 16]] *= 8  # readings taken while the table was shaking
    return stretch, true_stress + sigma * np.random.default_rng(0).normal(size=49), sigma


def total_log_likelihood(p: Array) -> float:
    """The natural logarithm of the likelihood of independent observations.

    p: (N,) the probability, or the density, that the model gives to each observation.
    Returns ln(p[0] * p[1] * ...) as a float.

    >>> round(float(total_log_likelihood(np.array([0.5, 0.2]))), 3)
    -2.303

    Details
    -------
    p is float or int, with 0 <= N <= 5000. Each entry is 0 or lies between 1e-300 and 1e6.
    The result is -inf if any entry is 0, and only then. It is 0 when there are no observations.
    Tolerance: 1e-9, absolute or relative.
    """
    with np.errstate(divide="ignore"):
        return np.sum(np.log(p))


def gaussian_nll_steps(r: sp.Expr, sigma: sp.Expr, N: sp.Expr, rss: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find the negative log-likelihood under Gaussian noise.

    A residual r has the density exp(-r**2 / (2 sigma**2)) / (sigma sqrt(2 pi)).
    rss is the sum of the squares of N independent residuals.
    Return two SymPy expressions, keeping every constant (sp.pi, sp.log, sp.sqrt):
        one     the negative log-likelihood of one residual, in r and sigma
        total   that of all N, in N, rss and sigma

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    one = sp.log(2 * sp.pi * sigma**2) / 2 + r**2 / (2 * sigma**2)
    total = N * sp.log(2 * sp.pi * sigma**2) / 2 + rss / (2 * sigma**2)
    return one, total


def laplace_nll_steps(r: sp.Expr, b: sp.Expr, N: sp.Expr, sar: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find the negative log-likelihood under Laplace noise.

    A residual r, of either sign, has the density exp(-|r| / b) / (2 b).
    sar is the sum of the absolute values of N independent residuals.
    Return two SymPy expressions, keeping every constant (sp.Abs, sp.log):
        one     the negative log-likelihood of one residual, in r and b
        total   that of all N, in N, sar and b

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    one = sp.log(2 * b) + sp.Abs(r) / b
    total = N * sp.log(2 * b) + sar / b
    return one, total


def noise_log_density(r: Array, sigma: float, noise: str = "gaussian") -> Array:
    """The natural logarithm of the density of each residual.

    r: (N,) residuals.
    sigma: the standard deviation of the noise, for both kinds of noise.
    noise: "gaussian" or "laplace", with mean zero.
    Returns (N,) finite floats. Do not sum them or change their sign.

    >>> noise_log_density(np.array([0.0, 2.0]), 1.0, "laplace").round(3)
    array([-0.347, -3.175])

    Details
    -------
    A Laplace scale b gives variance 2 b**2. sigma lies from 1e-6 to 1e6.
    r is float or int, with N >= 1, up to 1e4 standard deviations from zero.
    Tolerance: 1e-9, absolute or relative.
    Banned: scipy.stats, scikit-learn, statsmodels and seaborn.
    """
    if noise == "gaussian":
        return -np.log(sigma * np.sqrt(2 * np.pi)) - (r / sigma) ** 2 / 2
    b = sigma / np.sqrt(2)
    return -np.log(2 * b) - np.abs(r) / b


def ml_variance_steps(v: sp.Expr, N: sp.Expr, rss: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find the most likely variance of Gaussian noise.

    With variance v, a residual r has the density exp(-r**2 / (2 v)) / sqrt(2 pi v).
    Take the negative log-likelihood of N independent residuals, whose squares sum to rss.
    Return three SymPy expressions:
        dnll_dv   its derivative with respect to v, in v, N and rss
        best_v    the variance that minimises it, in N and rss
        lowest    its value at that variance, with every constant, in N and rss

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    dnll_dv = N / (2 * v) - rss / (2 * v**2)
    best_v = rss / N
    lowest = N * (sp.log(2 * sp.pi * best_v) + 1) / 2
    return dnll_dv, best_v, lowest


def ml_and_unbiased_variance(residuals: Array, n_parameters: int) -> tuple[float, float]:
    """Two estimates of the noise variance from the residuals of a linear fit.

    residuals: (N,) the readings minus the fitted values.
    n_parameters: how many parameters were fitted, including any intercept.
    Returns (maximum_likelihood, unbiased): two variances, not standard deviations.

    >>> np.round(ml_and_unbiased_variance(np.array([1.0, -2.0, 0.5, 0.5]), 2), 3)
    array([1.375, 2.75 ])

    Details
    -------
    The residuals are float or int, at any scale from 1e-6 to 1e6, or all zero. The model may
    have no intercept, so they need not sum to zero. Use them as they are.
    n_parameters lies from 0 to N - 1.
    Tolerance: 1e-9 relative.
    """
    rss = np.sum(residuals**2)
    return rss / len(residuals), rss / (len(residuals) - n_parameters)


def most_likely_constants(y: Array) -> tuple[float, float]:
    """The best constant prediction under Gaussian noise and under Laplace noise.

    y: (N,) readings.
    Returns (gaussian, laplace): a c that minimises sum((y - c) ** 2), and a c that minimises
    sum(|y - c|).

    >>> np.round(most_likely_constants(np.array([2.0, 90.0, 1.0, 4.0, 3.0])), 3)
    array([20.,  3.])

    Details
    -------
    y is float or int, with N >= 1, in any order, at any scale from 1e-6 to 1e6.
    Where several values of c are equally good, any of them is right. Any routine is allowed.
    Tolerance: 1e-9 times the largest |y|.
    """
    return np.mean(y), float(np.sort(y)[len(y) // 2])


def huber_loss(r: Array, delta: float = 1.0) -> Array:
    """Huber's loss of each residual.

    r: residuals, in an array of any shape. delta: the threshold.
    The loss is r**2 / 2 where |r| <= delta. Beyond that, on either side, it continues as a
    straight line, with no jump in its value or its slope.
    Returns floats in the shape of r. Do not average.

    >>> huber_loss(np.array([0.5, -3.0]))
    array([0.125, 2.5  ])

    Details
    -------
    r is float or int, perhaps 0-d or empty, with |r| <= 1e4.
    delta is a float or int from 0.01 to 1000.
    Tolerance: 1e-9 relative, or 1e-12 absolute.
    Banned: scipy.special.huber, scikit-learn, statsmodels and seaborn.
    """
    inner = np.minimum(np.abs(r), delta)
    return inner * (np.abs(r) - inner / 2)


def weighted_fit_steps(c: sp.Expr, A: sp.Expr, B: sp.Expr, C: sp.Expr) -> tuple[sp.Expr, ...]:
    """Fit the one-parameter model y = c g to readings of unequal precision.

    Reading y_i has independent noise of variance 1 / w_i, and g_i is known exactly.
    A, B and C are the sums of w_i g_i**2, of w_i g_i y_i and of w_i y_i**2.
    Return four SymPy expressions:
        chi2       the sum of w_i (y_i - c g_i)**2, in c, A, B and C
        dchi2_dc   its derivative with respect to c
        best_c     the value of c that minimises chi2, written without c
        variance   the variance of best_c over repeated experiments, written without c

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    chi2 = C - 2 * c * B + c**2 * A
    dchi2_dc = 2 * (c * A - B)
    best_c = B / A
    variance = 1 / A
    return chi2, dchi2_dc, best_c, variance


def weighted_least_squares(X: Array, y: Array, sigma: Array) -> Array:
    """The most likely parameters of a linear model whose readings differ in precision.

    X: (N, p) inputs. y: (N,) readings. sigma: (N,) the standard deviation of each reading.
    Returns the (p,) float array theta that minimises the sum of the squared residuals of
    X @ theta, each with the weight 1 / sigma**2.

    >>> X, y = np.ones((2, 1)), np.array([10.0, 20.0])
    >>> weighted_least_squares(X, y, np.array([1.0, 2.0])).round(3)
    array([12.])

    Details
    -------
    Each argument is float or int, with 500 >= N >= p >= 1. Use X as given: add no column.
    sigma lies from 1e-6 to 1e6. The Hessian of the weighted sum has a condition number of at
    most 1e4. Any solver is allowed, np.linalg.lstsq too.
    Tolerance: an error whose norm is 1e-6 times the norm of the result, plus 1e-12.
    Banned: scikit-learn, statsmodels, seaborn and scipy.optimize.curve_fit.
    """
    return np.linalg.lstsq(X / sigma[:, None], y / sigma)[0]


def fit_hydrogel(stretch: Array, stress: Array, sigma: Array) -> tuple[float, float, Array]:
    """Fit the model stress = 2 c1 (stretch - stretch**-2) by maximum likelihood.

    stretch, stress: (N,) readings. sigma: (N,) standard deviations of the stresses' Gaussian noise.
    Returns (c1, standard_error, z):
        c1               the fitted constant
        standard_error   its standard deviation over repeated experiments
        z                (N,) standardised residuals, (measured - fitted) / sigma

    >>> stretch, stress = np.array([0.8, 0.5]), np.array([-8.0, -35.0])
    >>> c1, error, z = fit_hydrogel(stretch, stress, np.array([0.5, 1.0]))
    >>> print(f"{c1:.2f} {error:.2f}", z.round(2))
    5.04 0.13 [-0.63  0.27]

    Details
    -------
    Use every reading. The standard error follows from sigma and stretch alone: do not rescale it
    by the size of the residuals.
    stretch holds floats from 0.2 to 3, with N >= 1. Some, but not all, may be exactly 1.
    stress is float or int, at any scale from 1e-6 to 1e6.
    sigma is float or int. Each is positive, and at least 1e-4 times the largest |stress|.
    Tolerance: 1e-7 relative, or 1e-10 absolute.
    Banned: scikit-learn, statsmodels, seaborn and scipy.optimize.curve_fit.
    """
    g = 2 * (stretch - stretch**-2)
    information = np.sum((g / sigma) ** 2)
    c1 = np.sum(g * stress / sigma**2) / information
    return c1, 1 / np.sqrt(information), (stress - c1 * g) / sigma


def entropy_in_nats(p: Array) -> Array:
    """The entropy of a distribution, with natural logarithms.

    p: (K,) probabilities, or (N, K) with a distribution in each row.
    Returns a float for shape (K,), and an (N,) array for shape (N, K).

    >>> entropy_in_nats(np.array([[0.5, 0.5], [0.9, 0.1]])).round(3)
    array([0.693, 0.325])

    Details
    -------
    p is float or int, with N >= 1 and 1 <= K <= 500. Each distribution sums to one, and a 0
    contributes nothing. xlogy is allowed.
    Tolerance: 1e-9, absolute or relative.
    Banned: scipy.stats, scikit-learn, statsmodels, seaborn, and entr, rel_entr and kl_div from
    scipy.special.
    """
    return -np.sum(xlogy(p, p), axis=-1)


def cross_entropy_and_kl(p: Array, q: Array) -> tuple[float, float]:
    """The cross-entropy H(p, q) and the divergence KL(p || q), with natural logarithms.

    p: (K,) the true probabilities. q: (K,) the model's.
    Returns (cross_entropy, kl), two floats.

    >>> np.round(cross_entropy_and_kl(np.array([0.5, 0.5]), np.array([0.9, 0.1])), 3)
    array([1.204, 0.511])

    Details
    -------
    p and q are float or int, with K >= 1. Each sums to one, and each entry is 0 or at least
    1e-300.
    An outcome with p = 0 contributes nothing, whatever q says. An outcome with p > 0 and q = 0
    makes both results inf. Never return NaN. xlogy is allowed.
    Tolerance: 1e-9, absolute or relative.
    Banned: scipy.stats, scikit-learn, statsmodels, seaborn, and entr, rel_entr and kl_div from
    scipy.special.
    """
    cross_entropy = -np.sum(xlogy(p, q))
    return cross_entropy, cross_entropy + np.sum(xlogy(p, p))


def loss_for_the_noise() -> dict[str, str]:
    """Name the loss that maximum likelihood leads to.

    Return a dict that gives each key below the one option that matches it best:
    "squared", "absolute", "weighted squared" or "cross-entropy".
        "gauges"    Lengths come from two gauges with Gaussian errors. One is known to be five
                    times as precise, and you know which gauge took each reading.
        "echoes"    The errors of a distance sensor are positive and negative equally often.
                    With the counts on a logarithmic axis, each side of their histogram is a
                    straight line.
        "grades"    Each part has grade A, B or C. The model gives a probability to each grade.
        "unknown"   All errors are Gaussian with the same standard deviation, which is unknown.
        "batches"   Each output is the mean of a batch of equally noisy Gaussian readings. The
                    batches contain from 2 to 200 readings, and their sizes are recorded.
    """
    return {
        "gauges": "weighted squared",
        "echoes": "absolute",
        "grades": "cross-entropy",
        "unknown": "squared",
        "batches": "weighted squared",
    }
