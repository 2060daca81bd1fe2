"""Lab 3: from one noisy sine to a procedure that chooses its own capacity."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.polynomial.legendre import legvander
from sklearn.linear_model import LassoLars

from solutions import Array


def load_sensors(group: str) -> list[tuple[Array, Array, Array, Array]]:
    """Read one group from the file: "sine", "customers", "simple", "detailed" or "damped".

    Returns a list with one (x, y, grid, truth) for each sample of readings. x and y are the
    readings. truth holds the true curve at the 201 inputs in grid.
    """
    table, samples = pd.read_csv("sensor_readings.csv"), []
    for _, rows in table[table["group"] == group].groupby("sensor"):
        values = rows.loc[:, "v0":].to_numpy(copy=True)
        (truth,) = values[rows["series"] == "truth"]
        for row in values[rows["series"] == "readings"]:
            y = row[~np.isnan(row)]
            samples.append((np.linspace(0, 1, len(y)), y, np.linspace(0, 1, 201), truth))
    return samples


def oracle_error(x: Array, y: Array, grid: Array, truth: Array) -> float:
    """The smallest squared distance from the true curve among unpenalised fits up to degree 25.

    A real procedure cannot choose its degree in this way, because it does not have the true curve.
    """
    top = min(25, len(x) - 2)
    Q, R = np.linalg.qr(legvander(2 * x - 1, top))
    fits = np.cumsum(legvander(2 * grid - 1, top) @ np.linalg.inv(R) * (y @ Q), axis=1)
    return float(np.mean((fits - truth[:, None]) ** 2, axis=0).min())


def practice_score(procedure: Callable[[Array, Array, Array], Array], group: str) -> float:
    """The score of procedure(x, y, x_new) on the practice sensors of one group. Lower is better."""
    ratios = [
        np.mean((procedure(x, y, grid) - truth) ** 2) / oracle_error(x, y, grid, truth)
        for x, y, grid, truth in load_sensors(group)
    ]
    return float(np.exp(np.mean(np.log(ratios))))


def ridge_curve(x: Array, y: Array, x_new: Array, degree: int, lam: float) -> Array:
    """Fit a Legendre polynomial by ridge regression, and predict at new inputs.

    x, y: (N,) the readings. x_new: (M,) inputs. Returns (M,) predictions.
    The fit minimises the mean squared error plus lam * (w_1^2 + ... + w_degree^2).

    >>> ridge_curve(np.array([0.0, 1.0]), np.array([4.0, 8.0]), np.array([0.5, 1.0]), 1, 1.0)
    array([6., 7.])

    Details
    -------
    Inputs lie in [0, 1], in any order. The columns are those of legvander(2 * x - 1, degree),
    unscaled. degree may be 0. lam may be 0 if N > degree. If lam > 0, there may be more weights
    than readings. scikit-learn is allowed. Tolerance: 1e-6.
    """
    X = legvander(2 * x - 1, degree)
    penalty = len(x) * lam * np.diag(np.arange(degree + 1) > 0)
    return legvander(2 * x_new - 1, degree) @ np.linalg.solve(X.T @ X + penalty, X.T @ y)


def lasso_terms(x: Array, y: Array, degree: int, lam: float) -> Array:
    """Fit a Legendre polynomial by the lasso, and return its weights.

    x, y: (N,) the readings. Returns (degree + 1,) weights, w_0 first.
    They minimise the mean squared error plus lam * (|w_1| + ... + |w_degree|).

    >>> lasso_terms(np.array([0.0, 1.0]), np.array([4.0, 8.0]), 1, 1.0)
    array([6. , 1.5])

    Details
    -------
    The columns are as in ridge_curve. degree is at least 1 and lam is above 0. lam may be so
    large that every weight except w_0 is 0. scikit-learn is allowed, and its default settings
    are accurate enough. Tolerance: 0.01.
    """
    lasso = LassoLars(alpha=lam / 2).fit(legvander(2 * x - 1, degree)[:, 1:], y)
    return np.r_[lasso.intercept_, lasso.coef_]


def what_the_lasso_kept() -> str:
    """Set `lam` to 0.03 in the figure above. Which terms does the lasso keep? Which of those terms
    does the sine really need, and why? A colleague says: "If the lasso drops a term, that term is
    not in the true curve." Reply to your colleague, using the weights and the counts in the figure.
    Write three or four sentences.
    """
    return """
    The lasso keeps terms 1, 2, 3, 5, 10 and 11, and the largest weights are on 1, 3 and 5. The sine
    is an odd function about x = 1/2, so only odd polynomials can help; terms 2 and 10 only fit
    noise. A zero weight does not show that a term is absent, only that these readings gave too
    little evidence for it. Term 5 has a true weight of about -0.2 but is dropped in 16 of the 40
    new samples, while term 2 has a true weight of 0 but is kept in 25.
    """


def left_out_residuals(x: Array, y: Array, degree: int, lam: float) -> Array:
    """How far each reading is from the ridge curve that was fitted without it.

    x, y: (N,) the readings. degree, lam: as in ridge_curve.
    Returns (N,) residuals: each reading minus its prediction from the other N - 1 readings.

    >>> left_out_residuals(np.array([0.0, 0.5, 1.0]), np.array([1.0, 1.0, 4.0]), 0, 0.0)
    array([-1.5, -1.5,  3. ])

    Details
    -------
    Every fit minimises its sum of squared errors plus N * lam * (w_1^2 + ... + w_degree^2).
    N counts all the readings, including the one that is left out. lam may be 0 if
    N > degree + 1. Tolerance: 1e-6.
    """
    X = legvander(2 * x - 1, degree)
    penalty = len(x) * lam * np.diag(np.arange(degree + 1) > 0)
    to_weights = np.linalg.solve(X.T @ X + penalty, X.T)
    leverage = np.sum(X * to_weights.T, axis=1)
    return (y - X @ (to_weights @ y)) / (1 - leverage)


def why_the_winner_flatters() -> str:
    """Compare the median score with the median real error, first for the winner and then for the
    setting that was fixed in advance. Each left-out prediction was made without its own reading.
    So why is the winner's score usually lower than its real error? How could you get an honest
    estimate of that error without taking more readings? Write about four sentences.
    """
    return """
    The winner's median score is 0.098, below its median real error of 0.116, while the fixed
    setting's score of 0.116 is above its real error of 0.108. Each of the 36 scores is the real
    error plus a random part, and taking the smallest score favours a setting whose random part was
    negative. No reading was in the fit that predicted it, but every reading was used to choose the
    setting. For an honest estimate, leave a reading out, make the whole choice on the other
    readings, and only then predict it (nested cross-validation); with 20 readings that estimate
    will still be noisy.
    """


def reading_noise(x: Array, y: Array, degree: int, lam: float) -> float:
    """Estimate the variance of the noise from the residuals of a ridge curve.

    x, y: (N,) the readings. degree, lam: as in ridge_curve.
    Returns the sum of squared residuals, divided by the sum of the squared entries of I - H.

    >>> float(reading_noise(np.array([0.0, 0.5, 1.0]), np.array([1.0, 1.0, 4.0]), 0, 0.0).round(6))
    3.0

    Details
    -------
    Use the ordinary residuals, from the fit to all the readings. lam may be 0 if
    N > degree + 1. Tolerance: 1e-6.
    """
    X = legvander(2 * x - 1, degree)
    penalty = len(x) * lam * np.diag(np.arange(degree + 1) > 0)
    to_residuals = np.eye(len(x)) - X @ np.linalg.solve(X.T @ X + penalty, X.T)
    return np.sum((to_residuals @ y) ** 2) / np.sum(to_residuals**2)


def measured_learning_curve(
    fit: Callable[[Array, Array, Array], Array], x: Array, y: Array, sizes: Array, orders: Array
) -> tuple[Array, Array]:
    """Measure a learning curve from one set of readings.

    fit: a function fit(x, y, x_new) that returns predictions at x_new.
    x, y: (N,) the readings. sizes: (S,) the numbers of readings to train on.
    orders: (R, N), each row a shuffle of the positions 0 to N - 1.
    For each size n and each shuffle, train on the readings at the shuffle's first n positions,
    and validate on all the others. Returns (training, validation), each (S,): the median over
    the shuffles of the mean squared error.

    >>> flat = lambda x, y, x_new: np.full(len(x_new), y.mean())
    >>> x, y = np.array([0.0, 0.5, 1.0]), np.array([1.0, 6.0, 3.0])
    >>> measured_learning_curve(flat, x, y, np.array([2]), np.array([[2, 0, 1]]))
    (array([1.]), array([16.]))

    Details
    -------
    Each size is from 1 to N - 1. Keep the sizes in the order given. Tolerance: 1e-6.
    """
    training, validation = np.empty(len(sizes)), np.empty(len(sizes))
    for i, n in enumerate(sizes):
        squares = np.array([(fit(x[o[:n]], y[o[:n]], x[o]) - y[o]) ** 2 for o in orders])
        training[i] = np.median(squares[:, :n].mean(axis=1))
        validation[i] = np.median(squares[:, n:].mean(axis=1))
    return training, validation


def three_complaints() -> str:
    """The workshop can offer three things: more readings, a higher degree, and an instrument with
    less noise. Each can go to only one customer. Which customer should get which? For each
    customer, say what in the figure shows this, and about how low their error could become with
    their present instrument.
    """
    return """
    A needs a higher degree. Its two curves have met near 0.08, far above the noise variance of
    0.01, so most of the error is bias. A flexible enough curve could get close to 0.01. B needs
    more readings. Its training error of 0.004 is far below its validation error of 0.09, which is
    still falling, so most of the error is variance. It could fall to the noise variance, about
    0.01 to 0.02; 18 readings give only a rough estimate of that. C needs an instrument with less
    noise. Both its curves are already at the noise variance, about 0.09, so neither more readings
    nor a higher degree can lower them.
    """


def sensor_curve(x: Array, y: Array, x_new: Array) -> Array:
    """Estimate a sensor's true curve from its readings alone, by any method.

    x, y: (N,) the readings, with x rising in even steps from 0 to 1, and N from 20 to 200.
    x_new: (M,) inputs in [0, 1]. Returns (M,) predictions.

    Details
    -------
    Graded on 40 hidden sensors from each of the groups "simple", "detailed" and "damped" in the
    data file. Your function is not told the group, and the units of y differ between sensors.

    A group's score is the geometric mean of your squared distance from the true curve divided by
    `oracle_error`, as in `practice_score`. The three groups give 11, 11 and 8 points at a score
    of 2.3 or less, falling in a straight line to 0 points at 3.3.

    You get 6 more points if your final curve is fitted to all the readings. This is tested as in
    the last check below, by changing one reading at a time.

    All the tests together have 240 s of CPU time.
    """
    degrees = range(1, min(25, len(x) // 2) + 1)
    settings = [(degree, lam) for degree in degrees for lam in (1e-7, 1e-4, 1e-2)]
    best = min(settings, key=lambda one: np.mean(left_out_residuals(x, y, *one) ** 2))
    return ridge_curve(x, y, x_new, *best)
