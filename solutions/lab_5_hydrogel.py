"""Lab 5: from a compression test of a gel to stresses, with error bars, that nobody measured."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from solutions import Array


def read_tests(series: str) -> list[tuple[Array, Array, Array, pd.DataFrame]]:
    """Read one series of tests. Returns a list with (stretch, stress, sigma, truth) for each.

    series: "home", "count", "short", "own", "supplier" or "quick". The text describes each.
    truth: a table of true values, without noise. In the file, these are the rows with no sigma.
    """
    table, tests = pd.read_csv("hydrogel_tests.csv"), []
    for _, rows in table[table["series"] == series].groupby("test"):
        is_true = rows["sigma"].isna()
        stretch, stress, sigma = np.array(rows[~is_true][["stretch", "stress", "sigma"]]).T
        tests.append((stretch, stress, sigma, rows[is_true][["stretch", "stress", "allowance"]]))
    return tests


def constants_and_covariance(X: Array, y: Array, sigma: Array) -> tuple[Array, Array]:
    """Fit a linear model by weighted least squares, and say how uncertain its constants are.

    X: (N, p) design, used as given. y: (N,) readings. sigma: (N,) their standard deviations.
    Returns (c, C): the (p,) most likely constants, and their (p, p) covariance matrix.

    >>> constants_and_covariance(np.ones((4, 1)), np.array([1.0, 2, 4, 5]), np.full(4, 2.0))
    (array([3.]), array([[1.]]))

    Details
    -------
    The arrays hold floats or integers, and N >= p >= 1. With each row divided by its sigma, X has
    a condition number of at most 1000. Treat sigma as correct: do not rescale C by the residuals.
    Leave the arguments unchanged. Tolerance: 1e-6 relative, or 1e-9 absolute.
    Banned: scipy.optimize.curve_fit; statsmodels.regression, genmod and miscmodels, which hold
    OLS, WLS, GLM and the like.
    """
    A = X / sigma[:, None]
    C = np.linalg.inv(A.T @ A)
    return C @ A.T @ (y / sigma), C


def misfit_chance(residuals: Array, sigma: Array, n_constants: int) -> tuple[float, float]:
    """Test whether a fit's residuals could be noise alone.

    residuals: (N,) measured minus fitted. sigma: (N,) the readings' standard deviations.
    n_constants: how many constants were fitted to these readings.
    Returns (reduced, chance): chi-squared per degree of freedom, and the probability that a
    correct model would give a chi-squared at least this large.

    >>> np.round(misfit_chance(np.array([2.0, -2.0, 0.0]), np.full(3, 2.0), 1), 3)
    array([1.   , 0.368])

    Details
    -------
    The arrays hold floats or integers, and 0 <= n_constants < N. Leave them unchanged.
    Tolerance: 1e-9, absolute or relative.
    """
    chi2, freedom = np.sum((residuals / sigma) ** 2), len(residuals) - n_constants
    return chi2 / freedom, stats.chi2.sf(chi2, freedom)


def what_the_bar_measures() -> str:
    """With more readings, the error bar at the design stretch became narrower, but the prediction
    came no closer to the truth. Explain in three or four sentences what the error bar measures and
    what it omits. In a real test, nobody knows the truth. What would have warned you?
    """
    return """
    The error bar shows how much the prediction would vary if the test were repeated with new
    noise, and it assumes that the model is correct. The neo-Hookean curve has the wrong shape for
    this gel, so more readings only give a more precise estimate of a wrong curve, and the
    prediction stays almost 100 kPa from the truth. The warning does not need the truth. The
    standardised residuals follow a smooth curve far outside ± 2, and the reduced chi-squared is
    about 190 when it should be about 1.
    """


def stiffening_design(stretch: Array, terms: int) -> Array:
    """The design matrix of a gel whose energy is c_1 x + c_2 x^2 + ..., with this many terms.

    stretch: (N,) values of s, where x = s^2 + 2 / s - 3.
    Returns the (N, terms) float array X for which X @ c is the stress, dW/ds.

    >>> stiffening_design(np.array([1.0, 2.0]), 3)
    array([[ 0. ,  0. ,  0. ],
           [ 3.5, 14. , 42. ]])

    Details
    -------
    stretch holds floats or integers from 0.2 to 4, with N >= 1, and 1 <= terms <= 8.
    Leave it unchanged. Tolerance: 1e-9, absolute or relative.
    """
    s, k = stretch[:, None], np.arange(1, terms + 1)
    return 2 * (s - 1 / s**2) * k * (s**2 + 2 / s - 3) ** (k - 1)


def stress_and_error(X_new: Array, c: Array, C: Array) -> tuple[Array, Array]:
    """Predict new rows from a fit, and give the standard error of each prediction.

    X_new: (M, p) design. c: (p,) fitted constants. C: (p, p) their covariance matrix.
    Returns (predicted, error), both of shape (M,): each row's prediction and its standard error.

    >>> C = np.array([[4.0, -3.5], [-3.5, 4.0]])
    >>> stress_and_error(np.array([[1.0, 0.0], [1.0, 1.0]]), np.array([5.0, 2.0]), C)
    (array([5., 7.]), array([2., 1.]))

    Details
    -------
    The arrays hold floats or integers, with M >= 1 and p >= 1, and C is positive definite.
    Leave them unchanged. Tolerance: 1e-9, absolute or relative.
    """
    return X_new @ c, np.sqrt(np.sum(X_new @ C * X_new, axis=1))


def two_good_fits() -> str:
    """With a test that stops at 0.75, the fits with two and three terms both pass the chi-squared
    test. Give each prediction at the design stretch, with its standard error. Which would you give
    to the designer? Why could the chi-squared test not choose between them? What new measurements
    would give an error bar that is narrower and still reliable?
    """
    return """
    Two terms give -110 ± 4 kPa, and three give -72 ± 108. The truth is -176. I would give the
    designer the three-term result, because its error bar includes the truth, and shows that this
    test says very little about 0.45. Down to 0.75, the third term is smaller than the noise, so
    the chi-squared test cannot detect it. But it grows fastest beyond the data, and omitting it
    assumes that it is exactly zero. The best way to narrow the error bar is to compress the gel
    further. A test that reaches 0.55 reduces it to about 3 kPa with the same number of readings.
    """


def neo_hookean_limits(stretch: Array, stress: Array, sigma: Array, allowances: Array) -> Array:
    """Estimate how far this gel can be compressed before the neo-Hookean error is too large.

    stretch, stress, sigma: one test, like those of read_tests("own"). The sigmas are correct,
    and some are much larger than others.
    allowances: (M,) fractions from 0.03 to 0.2, such as 0.1 for 10%.
    Returns (M,) stretches. For each allowance, give the stretch at which the gel's true stress is
    (1 + allowance) times 2 c_1 (s - s^-2), where c_1 is the gel's true stiffness at small strain.
    All the true limits lie between 0.5 and 0.95. Any method is allowed.

    Details
    -------
    The score is the mean absolute error of your limits, at three allowances for each of 120
    hidden gels. Points begin at 0.018, and are full at 0.009 or less.
    The time limit is 90 s of CPU for all the gels together.
    """
    c, _ = constants_and_covariance(stiffening_design(stretch, 3), stress, sigma)
    grid = np.linspace(0.5, 0.95, 226)
    X = stiffening_design(grid, 3)
    excess = X @ c / (X[:, 0] * c[0]) - 1
    return grid[np.argmin(abs(excess - allowances[:, None]), axis=1)]


def supplier_results(forecast: Any) -> tuple[float, pd.DataFrame]:
    """Measure a forecast on the 160 supplier tests.

    Returns its typical miss in percent, and a table with the RMS of z for each group.
    """
    rows = []
    for stretch, stress, sigma, truth in read_tests("supplier"):
        predicted, error = forecast(stretch, stress, sigma, np.array(truth["stretch"]))
        rows.append([predicted, error, truth["stress"]])
    predicted, error, true = np.transpose(rows, (1, 0, 2))
    if not (error > 0).all():
        raise ValueError("Each error must be positive, although the stress is negative.")
    z, kind = (predicted - true) / error, np.arange(len(rows)) % 4
    rigs = {
        "little noise": kind % 2 == 0,
        "much noise": kind % 2 == 1,
        "sigma too small": kind < 2,
        "sigma too large": kind >= 2,
    }
    ranges = {"within the tested range": z[:, 4:], "beyond it": z[:, :4]}
    rms = {
        name: [np.sqrt(np.mean(part[chosen] ** 2)) for chosen in rigs.values()]
        for name, part in ranges.items()
    }
    typical_miss = 100 * stats.gmean(abs(predicted / true - 1), axis=None)
    return typical_miss, pd.DataFrame(rms, index=list(rigs))


def quick_ratio(forecast: Any) -> float:
    """On the quick tests: the RMS of (predicted - truth) divided by the RMS of the error bars.

    The result is the mean of that ratio at four stretches within the tested range.
    """
    tests = read_tests("quick")
    new_stretch, true = np.array(tests[0][3][["stretch", "stress"]]).T
    rows = [forecast(stretch, stress, sigma, new_stretch) for stretch, stress, sigma, _ in tests]
    predicted, error = np.transpose(rows, (1, 0, 2))
    ratios = np.sqrt(np.mean((predicted - true) ** 2, axis=0) / np.mean(error**2, axis=0))
    return float(ratios.mean())


def gel_forecast(
    stretch: Array, stress: Array, sigma: Array, new_stretch: Array
) -> tuple[Array, Array]:
    """From a supplier's test, predict the gel's true stress at other stretches, with error bars.

    stretch, stress, sigma: one test, like those of the series "supplier" or "quick". All its
    readings have the same unknown zero error, and all its sigmas are wrong by one unknown factor.
    new_stretch: (M,) stretches from 0.45 to 0.95.
    Returns (predicted, error), both of shape (M,): the gel's own stress, without the rig's faults
    and noise, and the standard error of that prediction. Any method is allowed.

    Details
    -------
    The typical miss (12 points) is the geometric mean of |predicted / truth - 1| on 100 hidden
    gels. Points begin at 1.3%, and are full at 0.95% or less.

    Calibration (12 points) uses the RMS of z = (predicted - truth) / error on 300 hidden gels, in
    each of the eight groups of supplier_results. Points begin when every RMS is between 0.56 and
    1.8, and are full when every RMS is between 0.67 and 1.5.

    Quick tests (6 points) check that your error bars are not too narrow with only 7 readings.
    The score is quick_ratio on 500 hidden tests: points begin at 1.45, and are full at 1.3 or less.

    The time limit is 560 s of CPU for all 900 tests together.
    """
    X = np.column_stack([stiffening_design(stretch, 3), np.ones(len(stretch))])
    c, C = constants_and_covariance(X, stress, sigma)
    reduced, _ = misfit_chance(stress - X @ c, sigma, len(c))
    # The last constant belongs to the rig, and not to the gel.
    return stress_and_error(stiffening_design(new_stretch, 3), c[:3], reduced * C[:3, :3])


def note_to_the_designer() -> str:
    """Write a note to the designer about your fit of the home gel, in at most 120 words. Give the
    stress at the design stretch, with a 95% interval. Say down to which stretch the neo-Hookean
    model is good enough, for an allowance of 10%. Say where your own fit can be trusted and why,
    and which risks its interval does not include.
    """
    return """
    At a stretch of 0.45 we predict a stress of -178 kPa, with a 95% interval of -184 to -172. The
    neo-Hookean model, with $c_1$ = 7.22 kPa, is within 10% down to about 0.74, and is too soft
    below that. Our three-term fit agrees with the readings down to 0.55, where the test stopped.
    The design stretch is beyond them, so the prediction assumes that the gel continues to stiffen
    in the same way. The interval includes measurement noise only. It does not include cracking,
    which these readings cannot predict, or differences between samples. Please test to a little
    beyond 0.45 before you rely on the pad.
    """
