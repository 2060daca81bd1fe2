"""Lab 5: from a compression test of a gel to stresses, with error bars, that nobody measured."""

from typing import Any

import numpy as np
from scipy import stats

from solutions import Array


def squeezed_gel(
    seed: Any,
    readings: int = 40,
    reach: float = 0.55,
    noise: float = 0.012,
    zero_error: float = 0.0,
    sigma_factor: float = 1.0,
) -> tuple[Array, Array, Array, Any]:
    """Simulate a compression test of one gel. Returns (stretch, stress, sigma, true_stress).

    Reading this cell spoils the lab, and you do not need to. Each seed gives another gel.
    The stretch falls from 0.99 to reach. true_stress is a function of the stretch, in kPa.
    The rig adds zero_error times c1 to each reading, and states sigma_factor times the true sigma.
    """
    rng = np.random.default_rng(seed)
    c1, a, b, roughness = np.exp(
        rng.uniform(np.log([2, 0.03, 0.2, 0.7]), np.log([40, 1.5, 0.5, 1.4]))
    )

    def true_stress(s: np.ndarray) -> np.ndarray:
        x = s**2 + 2 / s - 3
        intact = np.interp(s, [0.35, 0.39], [0.25, 1])  # the gel cracks
        return 2 * c1 * (s - 1 / s**2) * (1 + a * x + b * x**2) * intact

    stretch = np.linspace(0.99, reach, readings)
    sigma = noise * roughness * c1 * (0.6 + 2 * (1 / stretch**2 - stretch))
    sigma[rng.permutation(readings)[: readings // 12]] *= 6  # readings flagged as disturbed
    stress = true_stress(stretch) + zero_error * c1 + sigma * rng.normal(size=readings)
    return stretch, stress, sigma_factor * sigma, true_stress


def supplied_gels(seed: Any, count: int) -> list[tuple[Array, Array, Array, Any]]:
    """Simulate tests by count suppliers, each on a gel and a rig of their own.

    Returns a list of what squeezed_gel returns. Tests 0, 2, 4, ... are quiet and the rest noisy.
    The stated sigma is too small in tests 0, 1, 4, 5, ... and too large in the rest.
    """
    rng, tests = np.random.default_rng(seed), []
    for n in range(count):
        zero_error = rng.uniform(0.04, 0.15) * (1 if rng.random() < 0.5 else -1)
        sigma_factor = rng.uniform(0.25, 0.5) if n % 4 < 2 else rng.uniform(1.5, 3)
        readings, noise = int(rng.integers(30, 61)), 0.012 if n % 2 else 0.003
        tests.append(squeezed_gel(rng, readings, 0.55, noise, zero_error, sigma_factor))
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
    a condition number of at most 1000. Take sigma at its word: do not rescale C by the residuals.
    Leave the arguments unchanged. Tolerance: 1e-6 relative, or 1e-9 absolute.
    Banned: scipy.optimize.curve_fit; statsmodels.regression, genmod and miscmodels, which hold
    OLS, WLS, GLM and the like.
    """
    A = X / sigma[:, None]
    C = np.linalg.inv(A.T @ A)
    return C @ A.T @ (y / sigma), C


def misfit_chance(residuals: Array, sigma: Array, n_constants: int) -> tuple[float, float]:
    """Test whether a fit's residuals could be noise alone.

    residuals: (N,) measured less fitted. sigma: (N,) the readings' standard deviations.
    n_constants: how many constants were fitted to these readings.
    Returns (reduced, chance): chi-squared per degree of freedom, and the probability that a
    right model would give a chi-squared at least this large.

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
    """With more readings, the error bar at the design stretch shrank and the miss did not. Explain
    in three or four sentences what the bar measures and what it leaves out. In a real test nobody
    knows the truth: what would have warned you?
    """
    return """
    The bar is how far the prediction would move if the test were repeated with fresh noise, and it
    shrinks as one over the root of the number of readings. It assumes that the model is right. The
    neo-Hookean curve has the wrong shape for this gel, so more readings only pin down the best
    wrong curve, and the miss stays near 100 kPa. The warning needs no truth: the standardised
    residuals sweep from one side of zero to the other, and chi-squared per degree of freedom is
    over 150 where it should be about 1.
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
    """Carry a fit and its uncertainty over to new rows.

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
    test. Quote what each says at the design stretch. Which would you hand to the designer, and why
    did the test not choose for you? What would you ask for, to get a narrower honest bar?
    """
    return """
    Two terms give -113 ± 4 kPa and three give -245 ± 109, against a truth of -183. I would hand
    over the three-term figure, whose bar is wide enough to be true.
    Down to 0.75 the third term is hidden by the
    noise, so the test cannot ask for it, but it grows fastest beyond the data. Leaving it out
    claims that it is exactly zero; keeping it lets the bar show how little we know of it. The best
    way to narrow the bar is to squeeze further: a test that reaches 0.55 takes it to about 3 kPa
    with the same number of readings.
    """


def neo_hookean_limits(stretch: Array, stress: Array, sigma: Array, allowances: Array) -> Array:
    """Estimate how far this gel can be squeezed before the neo-Hookean model is too far out.

    stretch, stress, sigma: one test from squeezed_gel, with its default settings.
    allowances: (M,) shares from 0.03 to 0.2, such as 0.1 for 10%.
    Returns (M,) stretches: for each allowance, where the gel's true stress is (1 + allowance)
    times 2 c_1 (s - s^-2), with c_1 its true stiffness at small strain. All lie from 0.5 to 0.95.

    Details
    -------
    Any method is allowed. Scored by the mean absolute error at three allowances, over 120 hidden
    gels: nothing at 0.04, and full marks at 0.02. All of them together have 90 s of CPU.
    """
    c, _ = constants_and_covariance(stiffening_design(stretch, 3), stress, sigma)
    grid = np.linspace(0.5, 0.95, 226)
    X = stiffening_design(grid, 3)
    excess = X @ c / (X[:, 0] * c[0]) - 1
    return grid[np.argmin(abs(excess - allowances[:, None]), axis=1)]


def gel_forecast(
    stretch: Array, stress: Array, sigma: Array, new_stretch: Array
) -> tuple[Array, Array]:
    """From a supplier's test, predict the gel's true stress at other stretches, with error bars.

    stretch, stress, sigma: one test from supplied_gels. All its readings share an unknown zero
    error, and all its sigmas are out by one unknown factor. new_stretch: (M,) from 0.45 to 0.95.
    Returns (predicted, error), both of shape (M,): the gel's own stress, free of the rig's faults
    and noise, and the standard error of that prediction. Any method is allowed.

    Details
    -------
    Scored twice, each time on 200 hidden gels: within the tested range (0.58 to 0.95), and beyond
    it (0.45 to 0.52). Your share is honesty times width, each linear between its limits.
    Honesty: the root mean square of (predicted - truth) / error should be 1. Marks are full from
    0.7 to 1.5, and nothing at 0.35 or at 2.5. It is taken over the rigs with little noise, those
    with much, those whose sigma is too small and those where it is too large. The worst counts.
    Width: the geometric mean of error / |truth|. Within the range, marks are full at 0.6% and
    nothing at 1.5%. Beyond it, they are full at 3.5% and nothing at 10%.
    All 400 gels together have 250 s of CPU.
    """
    X = np.column_stack([stiffening_design(stretch, 3), np.ones(len(stretch))])
    c, C = constants_and_covariance(X, stress, sigma)
    reduced, _ = misfit_chance(stress - X @ c, sigma, len(c))
    # The last constant belongs to the rig, and not to the gel.
    return stress_and_error(stiffening_design(new_stretch, 3), c[:3], reduced * C[:3, :3])


def note_to_the_designer() -> str:
    """Write the note that goes with your fit of the home gel, in at most 120 words. Give the stress
    at the design stretch with a 95% interval. Say where the simple neo-Hookean formula will do,
    where your own fit can be trusted and why, and what its error bar does not cover.
    """
    return """
    At a stretch of 0.45 we predict a stress of -185 kPa, with a 95% interval of -191 to -179.
    The neo-Hookean formula, with $c_1$ = 7.55 kPa, is within 10% down to about 0.74, and too
    soft below that. Our three-term fit agrees with the readings down to 0.55, where the test
    stopped. The design figure lies beyond them, so it assumes that the gel goes on stiffening in
    the same way. The interval covers measurement noise only. It does not cover cracking, which
    these readings could not foretell, or differences between specimens. Please test to 0.45, and
    somewhat past it, before relying on the pad.
    """
