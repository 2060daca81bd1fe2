"""Reference solutions for 04-stochastic-gradient."""

import numpy as np
import sympy as sp

from solutions import Array


def epoch_batches(order: Array, batch_size: int) -> list[Array]:
    """Cut one shuffled pass through the data into mini-batches.

    order: (N,) row numbers, already shuffled.
    batch_size: how many rows go in a batch.
    Returns a list of 1-D int arrays: the first batch_size entries of order, then the next
    batch_size, and so on. Keep the last batch even if it is smaller.

    >>> epoch_batches(np.array([4, 2, 0, 3, 1]), 2)
    [array([4, 2]), array([0, 3]), array([1])]

    Details
    -------
    order is an int array, a permutation of 0 to N - 1, with N >= 1.
    batch_size is an int >= 1, and may exceed N. No batch is empty.
    Tolerance: none, the row numbers must be exact.
    Banned: scikit-learn, statsmodels and seaborn.
    """
    return [order[start : start + batch_size] for start in range(0, len(order), batch_size)]


def per_example_gradients(X: Array, y: Array, w: Array) -> Array:
    """The gradient of each example's own squared error.

    X: (N, d) inputs. y: (N,) targets. w: (d,) weights.
    Returns an (N, d) array whose row i is the gradient, at w, of (X[i] @ w - y[i]) ** 2.

    >>> X, y = np.array([[1.0, 2.0], [3.0, 1.0]]), np.array([0.0, 5.0])
    >>> per_example_gradients(X, y, np.array([1.0, 1.0]))
    array([[ 6., 12.],
           [-6., -2.]])

    Details
    -------
    The loss has no factor of one half. Use X as given: add no column.
    Each argument is float or int, with N, d >= 1.
    Tolerance: 1e-9, absolute or relative.
    """
    return 2 * (X @ w - y)[:, None] * X


def minibatch_sgd(X: Array, y: Array, orders: Array, batch_size: int, step: float | Array) -> Array:
    """Run mini-batch gradient descent from w = 0 and return every iterate.

    X: (N, d) inputs. y: (N,) targets.
    orders: (n_epochs, N). Row e lists the rows of X that epoch e visits, in order.
    batch_size: rows in a batch. Each update uses the gradient of its batch's mean squared error.
    step: one step size, or an array with one for each update of the run.
    Returns an (n_updates + 1, d) float array whose row t is w after t updates.

    >>> X, y = np.ones((3, 1)), np.array([1.0, 3.0, 5.0])
    >>> minibatch_sgd(X, y, np.array([[0, 1, 2]]), 2, 0.25)
    array([[0.],
           [1.],
           [3.]])

    Details
    -------
    The loss of row i is (X[i] @ w - y[i]) ** 2. X and y are float or int, with N, d >= 1.
    Use X as given.
    orders is an int array with n_epochs >= 0. A row number may repeat, and then counts each time.
    batch_size is an int >= 1, and may exceed N. Cut each epoch separately into consecutive
    batches, and keep its last batch even if it is smaller.
    step is a positive number or a float array.
    Make every update, at most 2,000 in all, even when the loss grows. Nothing overflows.
    Tolerance: 1e-8, absolute or relative.
    """
    starts = range(0, len(X), batch_size)
    batches = [order[start : start + batch_size] for order in orders for start in starts]
    steps = np.broadcast_to(step, len(batches))
    path = np.zeros((len(batches) + 1, X.shape[1]))
    for t, rows in enumerate(batches):
        gradient = 2 * X[rows].T @ (X[rows] @ path[t] - y[rows]) / len(rows)
        path[t + 1] = path[t] - steps[t] * gradient
    return path


def minibatch_variance(s: sp.Expr, B: sp.Expr, target: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find the variance of a mini-batch gradient drawn with replacement.

    Each of B independent draws gives a gradient with standard deviation s.
    Return three SymPy expressions in s, B and target:
        of_sum         the variance of the sum of the B gradients
        of_mean        the variance of their mean
        batch_needed   the B, not rounded, at which the mean has standard deviation target

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    of_sum = B * s**2
    of_mean = s**2 / B
    batch_needed = (s / target) ** 2
    return of_sum, of_mean, batch_needed


def shuffled_batch_variance(s: sp.Expr, B: sp.Expr, N: sp.Expr) -> tuple[sp.Expr, ...]:
    """Find the variance of a mini-batch gradient drawn without replacement.

    B different rows are drawn from N. Each single draw gives a gradient of variance s**2.
    Return three SymPy expressions in s, B and N:
        pair_covariance   the covariance between the gradients of two different draws
        of_sum            the variance of the sum of the B gradients
        of_mean           the variance of their mean

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    pair_covariance = -(s**2) / (N - 1)
    of_sum = B * s**2 + B * (B - 1) * pair_covariance
    of_mean = of_sum / B**2
    return pair_covariance, of_sum, of_mean


def batch_gradient_covariance(G: Array, batch_size: int, replace: bool = True) -> Array:
    """The exact covariance matrix of the mean of a random batch of gradients.

    G: (N, d), with one example's gradient in each row.
    batch_size: how many rows are drawn.
    replace: True if rows are drawn independently and uniformly, False if they must differ.
    Returns a (d, d) float array.

    >>> batch_gradient_covariance(np.array([[1.0, 2.0], [3.0, 6.0]]), 2)
    array([[0.5, 1. ],
           [1. , 2. ]])

    Details
    -------
    The rows of G are the whole population, not a sample from it. G is float or int, with
    N, d >= 1, at any overall scale from 1e-6 to 1e6.
    batch_size is an int from 1 to 1,000, and at most N when replace is False.
    The result is 2-D even for d = 1. It is all zeros when every batch has the same mean, as with
    N = 1.
    np.cov is allowed.
    Tolerance: 1e-9 times the largest entry of G ** 2.
    """
    n = len(G)
    centred = G - G.mean(axis=0)
    covariance = centred.T @ centred / (n * batch_size)
    if replace or n == 1:
        return covariance
    return covariance * (n - batch_size) / (n - 1)


def variance_fixed_point(
    V: sp.Expr, eta: sp.Expr, h: sp.Expr, s: sp.Expr, B: sp.Expr
) -> tuple[sp.Expr, ...]:
    """Find the fixed point of the expected squared error of the weight.

    The error follows e_next = (1 - eta * h) * e - eta * noise, with 0 < eta * h < 2. The noise
    is the mean of B independent terms, each of mean 0 and standard deviation s, and is
    independent of e. V is the expected value of e**2, and the excess loss is h * e**2 / 2.
    Return three SymPy expressions, of which only the first contains V:
        V_next      the expected value of e_next**2
        V_settled   the V that an update leaves unchanged
        floor       the expected excess loss at that V

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    V_next = (1 - eta * h) ** 2 * V + eta**2 * s**2 / B
    V_settled = eta * s**2 / (B * h * (2 - eta * h))
    floor = h * V_settled / 2
    return V_next, V_settled, floor


def sgd_noise_floor(curvatures: Array, variances: Array, step: float, batch_size: int = 1) -> float:
    """The noise floor: the final expected excess loss of constant-step SGD on a quadratic loss.

    curvatures: (d,) eigenvalues of the Hessian, one for each direction.
    variances: (d,) the variance s ** 2 of one example's gradient along each direction.
    step, batch_size: the step size and the batch size of the run. Rows are drawn with replacement.
    Returns a float, which is np.inf if the run is unstable.

    >>> round(float(sgd_noise_floor(np.array([1.0, 4.0]), np.array([2.0, 3.0]), 0.4, 8)), 3)
    0.219

    Details
    -------
    The excess loss is sum(curvatures * e ** 2) / 2, where e is the error along each direction.
    Unstable means that step * curvature is 2 or more in at least one direction, even if its
    variance is zero.
    Both arrays are float or int, with d >= 1. Curvatures lie from 1e-6 to 1e6, in any order,
    and variances are >= 0.
    step is positive, with every step * curvature at least 1e-8. batch_size is an int >= 1.
    Tolerance: 1e-6 relative.
    """
    if step * curvatures.max() >= 2:
        return np.inf
    return np.sum(step * variances / (2 * batch_size * (2 - step * curvatures)))


def decaying_steps(initial: float, tau: float, n_updates: int, power: float = 1.0) -> Array:
    """The step sizes of a decaying schedule.

    Update t, counted from 0, has the step size initial / (1 + t / tau) ** power.
    Returns the step sizes of the first n_updates updates, as an (n_updates,) float array.

    >>> decaying_steps(0.6, 2, 3).round(3)
    array([0.6, 0.4, 0.3])

    Details
    -------
    initial and tau are floats or ints from 1e-6 to 1e6. n_updates is an int from 0 to 5,000.
    power is a float or int from 0 to 2.
    Tolerance: 1e-9 relative.
    """
    return initial / (1 + np.arange(n_updates) / tau) ** power


def schedule_conditions() -> dict[str, str]:
    """Say which of the two Robbins-Monro conditions each schedule meets.

    The first is that the step sizes have an infinite sum. The second is that their squares have
    a finite sum. Return a dict that gives "first only", "second only" or "both" for each key:
        "constant"         0.1
        "harmonic"         0.1 / (1 + t / 100)
        "geometric"        0.1 * 0.999 ** t
        "square_root"      0.1 / (1 + t) ** 0.5
        "three_quarters"   0.1 / (1 + t) ** 0.75
        "quadratic"        0.1 / (1 + t / 100) ** 2
    """
    return {
        "constant": "first only",
        "harmonic": "both",
        "geometric": "second only",
        "square_root": "first only",
        "three_quarters": "both",
        "quadratic": "second only",
    }


def expected_excess_curve(
    curvatures: Array, variances: Array, errors: Array, steps: Array, batch_size: int = 1
) -> Array:
    """The expected excess loss of SGD on a quadratic loss after each update, for any schedule.

    curvatures: (d,) eigenvalues of the Hessian, one for each direction.
    variances: (d,) the variance s ** 2 of one example's gradient along each direction.
    errors: (d,) the error e along each direction at the start.
    steps: (T,) step sizes, one for each update.
    batch_size: how many rows an update draws, with replacement.
    Returns a (T + 1,) float array whose entry t is the expectation after t updates.

    >>> curvatures, variances, errors = np.array([2.0]), np.array([1.0]), np.array([-3.0])
    >>> expected_excess_curve(curvatures, variances, errors, np.array([0.1, 0.2])).round(2)
    array([9.  , 5.77, 2.12])

    Details
    -------
    The excess loss is sum(curvatures * e ** 2) / 2.
    curvatures are positive, variances are >= 0 and errors have either sign. All three are float
    or int, with d >= 1. batch_size is an int >= 1.
    steps are floats >= 0, with 0 <= T <= 2,000. Some may be above the stability limit: use the
    same equation for them. Nothing overflows.
    Tolerance: 1e-8 relative, or 1e-12 absolute.
    """
    V = np.empty((len(steps) + 1, len(errors)))
    V[0] = errors**2
    for t, step in enumerate(steps):
        V[t + 1] = (1 - step * curvatures) ** 2 * V[t] + step**2 * variances / batch_size
    return V @ curvatures / 2


def sweep_learning_rates(X: Array, y: Array, batches: Array, rates: Array) -> Array:
    """The loss curve of a short SGD run at each of several learning rates.

    X: (N, d) inputs. y: (N,) targets.
    batches: (T, B). Row t contains the row numbers for update t.
    rates: (R,) learning rates, one for each run. Every run starts from w = 0.
    Returns an (R, T + 1) float array: entry [r, t] is the mean squared error on all N rows
    after t updates at rates[r]. A run that diverges is stopped, and its row ends in np.inf.

    >>> X, y = np.ones((2, 1)), np.array([1.0, 3.0])
    >>> sweep_learning_rates(X, y, np.array([[0], [1]]), np.array([0.5, 5000.0]))
    array([[ 5.,  2.,  2.],
           [ 5., inf, inf]])

    Details
    -------
    Each update uses the gradient of its batch's mean squared error.
    Once a loss is strictly above 1e6 times the starting loss, the run is stopped: that entry
    and the rest of its row are np.inf.
    X and y are float or int, with N, d >= 1, and y is not all zero. Use X as given.
    batches is an int array with 0 <= T <= 300 and B >= 1. A repeated number counts each time.
    rates are positive floats in any order, with R >= 1.
    Tolerance: 1e-7 relative, or 1e-12 absolute.
    """
    losses = np.full((len(rates), len(batches) + 1), np.inf)
    losses[:, 0] = start = np.mean(y**2)
    for r, rate in enumerate(rates):
        w = np.zeros(X.shape[1])
        for t, rows in enumerate(batches):
            w -= rate * 2 * X[rows].T @ (X[rows] @ w - y[rows]) / len(rows)
            loss = np.mean((X @ w - y) ** 2)
            if loss > 1e6 * start:
                break
            losses[r, t + 1] = loss
    return losses


def pick_learning_rate(rates: Array, losses: Array, slack: float = 0.25) -> float | None:
    """The largest learning rate whose loss falls smoothly.

    rates: (R,) learning rates. losses: (R, T), a curve for each rate.
    A curve falls smoothly when all its losses are finite, its last loss is strictly below its
    first, and no loss is strictly above (1 + slack) times the lowest loss before it.
    Returns the largest such rate, not its index, or None if there is none.

    >>> losses = np.array([[8.0, 7.0, 6.0], [8.0, 2.0, 3.0]])
    >>> float(pick_learning_rate(np.array([0.01, 0.1]), losses))
    0.01

    Details
    -------
    rates are distinct positive floats in any order, with R >= 1. slack is a number >= 0.
    losses are floats with T >= 2. They are positive, at any scale, and after the first column
    they may be np.inf or NaN.
    Tolerance: 1e-12 relative.
    """
    lowest = np.minimum.accumulate(losses, axis=1)
    smooth = np.all(losses <= (1 + slack) * lowest, axis=1) & (losses[:, -1] < losses[:, 0])
    return rates[smooth].max() if smooth.any() else None
