"""Reference solutions for 06-logistic-regression."""

import numpy as np
import sympy as sp
from scipy.special import expit

from solutions import Array


def sigmoid_slope(z: sp.Expr, p: sp.Expr) -> tuple[sp.Expr, ...]:
    """Differentiate the sigmoid.

    z is the logit and p stands for sigma(z) = 1 / u, where u = 1 + exp(-z).
    Return three SymPy expressions in z, p or both:
        du_dz   the derivative of u with respect to z
        dp_du   the derivative of 1 / u with respect to u, at that u
        dp_dz   the derivative of the sigmoid with respect to z

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    du_dz = -sp.exp(-z)
    dp_du = -1 / (1 + sp.exp(-z)) ** 2
    dp_dz = p * (1 - p)
    return du_dz, dp_du, dp_dz


def sigmoid(z: Array) -> Array:
    """Turn each logit into a probability: 1 / (1 + exp(-z)).

    z: an array of any shape.
    Returns floats in the same shape.

    >>> sigmoid(np.array([-2.0, 0.0])).round(3)
    array([0.119, 0.5  ])

    Details
    -------
    z is float or int, perhaps 0-d or empty, with |z| <= 1e4. Never return NaN, and keep small
    results accurate: sigmoid(-700) is about 1e-304, not 0.
    Tolerance: 1e-9 relative, or 1e-305 absolute.
    Banned: scipy.special.expit and log_expit, and statsmodels.
    """
    small = np.exp(-np.abs(z))
    return np.where(z >= 0, 1, small) / (1 + small)


def loss_from_logit(z: sp.Expr, y: sp.Expr) -> tuple[sp.Expr, ...]:
    """Write the cross-entropy in terms of the logit.

    With p = sigma(z), the loss of one example is -y ln(p) - (1 - y) ln(1 - p).
    Return three SymPy expressions in z and y:
        if_positive   the loss when y = 1
        if_negative   the loss when y = 0
        loss          the loss for any y in [0, 1]

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    if_positive = sp.log(1 + sp.exp(-z))
    if_negative = sp.log(1 + sp.exp(z))
    loss = if_negative - y * z
    return if_positive, if_negative, loss


def bce_with_logits(z: Array, y: Array) -> Array:
    """Binary cross-entropy of each example, computed from its logit.

    z: logits, in an array of any shape. y: labels, in the same shape.
    Returns the cross-entropy of sigma(z) against y, in that shape too. Do not average.

    >>> bce_with_logits(np.array([0.0, 2.0]), np.array([1, 0])).round(3)
    array([0.693, 2.127])

    Details
    -------
    The cross-entropy of p against y is -y ln(p) - (1 - y) ln(1 - p). Give its true, finite value
    even where p would round to 0 or 1.
    z is float or int, perhaps 0-d or empty, with |z| <= 1e4.
    y lies in [0, 1], as floats (0.3 is allowed), ints or bools. np.logaddexp is allowed.
    Tolerance: 1e-9, absolute or relative.
    """
    return np.logaddexp(0, z) - y * z


def loss_slope(p: sp.Expr, y: sp.Expr, x: sp.Expr) -> tuple[sp.Expr, ...]:
    """Differentiate the cross-entropy with respect to one weight.

    The loss is -y ln(p) - (1 - y) ln(1 - p), with p = sigma(z). The logit z is w * x plus
    terms that do not contain w. Return three SymPy expressions in p, y and x:
        dloss_dp   the derivative of the loss with respect to p
        dloss_dz   with respect to z
        dloss_dw   with respect to w

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    dloss_dp = -y / p + (1 - y) / (1 - p)
    dloss_dz = p - y
    dloss_dw = dloss_dz * x
    return dloss_dp, dloss_dz, dloss_dw


def squared_error_slope(p: sp.Expr, y: sp.Expr) -> tuple[sp.Expr, ...]:
    """Differentiate squared error through the sigmoid.

    The loss is (p - y)**2 / 2, with p = sigma(z). Return two SymPy expressions in p and y:
        dloss_dp   the derivative of the loss with respect to p
        dloss_dz   with respect to z

    Details
    -------
    Work by hand. Banned: using SymPy to differentiate, solve equations or find limits.
    """
    dloss_dp = p - y
    dloss_dz = dloss_dp * p * (1 - p)
    return dloss_dp, dloss_dz


def logistic_gradient(X: Array, y: Array, w: Array) -> Array:
    """Gradient of the mean cross-entropy with respect to the weights.

    X: (N, d) inputs. y: (N,) labels. w: (d,) weights, which give the logits X @ w.
    Returns a (d,) float array.

    >>> X = np.array([[2.0, 1.0], [-1.0, 1.0]])
    >>> logistic_gradient(X, np.array([1, 0]), np.array([0.3, -0.2])).round(3)
    array([-0.59 , -0.012])

    Details
    -------
    X and w are float or int, with N, d >= 1. Use X as given: add no column.
    y lies in [0, 1], as floats, ints or bools. The logits have magnitude at most 1e4.
    expit is allowed.
    Tolerance: 1e-9, absolute or relative.
    Banned: statsmodels.
    """
    return X.T @ (expit(X @ w) - y) / len(X)


def logistic_hessian(X: Array, w: Array) -> Array:
    """Hessian of the mean cross-entropy with respect to the weights.

    X: (N, d) inputs. w: (d,) weights, which give the logits X @ w.
    Returns a (d, d) float array.

    >>> logistic_hessian(np.array([[2.0, 1.0], [-1.0, 1.0]]), np.zeros(2))
    array([[0.625, 0.125],
           [0.125, 0.25 ]])

    Details
    -------
    X and w are float or int, with N, d >= 1. Use X as given.
    The logits have magnitude at most 1e4. expit is allowed.
    Tolerance: 1e-9, absolute or relative.
    Banned: statsmodels.
    """
    p = expit(X @ w)
    return (X.T * (p * (1 - p))) @ X / len(X)


def safe_step(X: Array) -> float:
    """The step size below which gradient descent on the mean cross-entropy is always stable.

    X: (N, d) inputs.
    Returns the float 2 / h, where h is the largest eigenvalue that the Hessian has at any weights.

    >>> round(float(safe_step(np.array([[2.0, 1.0], [-1.0, 1.0]]))), 3)
    3.017

    Details
    -------
    X is float or int and not all zero, with N, d >= 1, at any overall scale from 1e-6 to 1e6.
    Use it as given.
    Tolerance: 1e-6 relative.
    """
    return 8 / np.linalg.eigvalsh(X.T @ X / len(X))[-1]


def fit_logistic(X: Array, y: Array, step: float, n_steps: int, penalty: float = 0.0) -> Array:
    """Run full-batch gradient descent from w = 0 and return the weights after every step.

    X: (N, d) inputs, whose last column is all ones. y: (N,) labels, 0 or 1.
    step, n_steps: the size of each step, and how many to take.
    penalty: the objective is the mean cross-entropy plus penalty * sum(w[:-1] ** 2).
    Returns an (n_steps + 1, d) float array whose row k is w after k steps.

    >>> X = np.array([[2.0, 1.0], [-1.0, 1.0], [3.0, 1.0]])
    >>> fit_logistic(X, np.array([1, 0, 1]), 0.6, 1).round(3)
    array([[0. , 0. ],
           [0.6, 0.1]])

    Details
    -------
    Row 0 is all zeros. The last weight, the intercept, is not penalised.
    X is float or int, with N, d >= 1. y holds floats, ints or bools.
    step > 0, n_steps >= 0 and penalty >= 0. Take every step: do not stop early. Grading asks
    for at most 500 steps, and the experiments below for 3,000. expit is allowed.
    Tolerance: 1e-8, absolute or relative.
    """
    path = np.zeros((n_steps + 1, X.shape[1]))
    for k in range(n_steps):
        w = path[k]
        gradient = X.T @ (expit(X @ w) - y) / len(X)
        gradient[:-1] += 2 * penalty * w[:-1]
        path[k + 1] = w - step * gradient
    return path


def newton_step(X: Array, y: Array, w: Array) -> Array:
    """The weights after one full Newton step on the mean cross-entropy, with no penalty.

    X: (N, d) inputs. y: (N,) labels, 0 or 1. w: (d,) the weights before the step.
    Returns the new weights, a (d,) float array.

    >>> newton_step(np.ones((4, 1)), np.array([1, 1, 1, 0]), np.zeros(1)).round(3)
    array([1.])

    Details
    -------
    X is float or int, with N >= d >= 1, at any overall scale from 1e-4 to 1e4. Use it as given.
    y holds floats, ints or bools, and w is float or int. The logits X @ w have magnitude at
    most 15, and the Hessian at w has a condition number of at most 1e6. expit is allowed.
    Tolerance: an error whose norm is 1e-6 times the norm of the result, plus 1e-12.
    Banned: statsmodels.
    """
    p = expit(X @ w)
    return w - np.linalg.solve((X.T * (p * (1 - p))) @ X, X.T @ (p - y))


def decision_boundary(w: Array, b: float, threshold: float = 0.5) -> tuple[Array, float]:
    """The hyperplane on which the predicted probability equals the threshold.

    w: (d,) weights and b: the intercept, of the model p = sigma(w @ x + b).
    threshold: a probability.
    Returns (normal, offset): a (d,) vector of length one and a float, such that
    p >= threshold exactly where normal @ x >= offset.

    >>> normal, offset = decision_boundary(np.array([3.0, -4.0]), 2.0)
    >>> normal.round(3), round(float(offset), 3)
    (array([ 0.6, -0.8]), -0.4)

    Details
    -------
    w is float or int, without the intercept, and has a norm from 1e-6 to 1e6.
    threshold lies from 1e-12 to 1 - 1e-6.
    Tolerance: 1e-8, absolute or relative.
    """
    length = np.linalg.norm(w)
    return w / length, (np.log(threshold / (1 - threshold)) - b) / length


def softmax(Z: Array) -> Array:
    """Turn logits into probabilities along the last axis.

    Z: (K,) logits, or (N, K) with one example in each row.
    Returns floats in the shape of Z. Each row sums to one.

    >>> softmax(np.array([1.0, 2.0, 3.0])).round(3)
    array([0.09 , 0.245, 0.665])

    Details
    -------
    Z is float or int, with N, K >= 1 and |Z| <= 1e4. Never return NaN.
    Tolerance: 1e-9 relative, or 1e-12 absolute.
    Banned: scipy.special.softmax and log_softmax, and statsmodels.
    """
    shifted = np.exp(Z - Z.max(axis=-1, keepdims=True))
    return shifted / shifted.sum(axis=-1, keepdims=True)


def softmax_gradient(X: Array, labels: Array, W: Array) -> Array:
    """Gradient of the mean softmax cross-entropy with respect to the weight matrix.

    X: (N, d) inputs. labels: (N,) classes, from 0 to K - 1.
    W: (K, d) weights with a row for each class, which give the logits X @ W.T.
    Returns a (K, d) float array.

    >>> softmax_gradient(np.array([[3.0, 6.0]]), np.array([1]), np.zeros((3, 2))).round(3)
    array([[ 1.,  2.],
           [-2., -4.],
           [ 1.,  2.]])

    Details
    -------
    X and W are float or int, with N, d >= 1 and K >= 2. Use X as given.
    The labels are ints, and some classes may not occur. The logits have magnitude at most 1e4.
    scipy.special.softmax is allowed.
    Tolerance: 1e-9, absolute or relative.
    """
    Z = X @ W.T
    P = np.exp(Z - Z.max(axis=1, keepdims=True))
    P /= P.sum(axis=1, keepdims=True)
    P[np.arange(len(X)), labels] -= 1
    return P.T @ X / len(X)
