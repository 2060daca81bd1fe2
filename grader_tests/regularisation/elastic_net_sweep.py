from typing import Any

import numpy as np

from grader_tests._inputs import whole_numbers
from grader_tests.regularisation._answer_parts import shrunk, swept
from grader_tests.regularisation._inputs import DESIGNS, ladder, problem, some_penalty
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import regularisation as solutions

net = Exercise(
    solutions.elastic_net_sweep, rtol=1e-7, atol=1e-7, banned=["sklearn", "statsmodels", "seaborn"]
)
net.example(
    "from zero",
    """
    X, y = np.array([[1.0, 2.0], [2.0, 1.0], [-1.0, 0.5]]), np.array([4.0, 1.0, 2.0])
    elastic_net_sweep(X, y, np.zeros(2), 0.4, 0.5)
    """,
)
net.example("from integer weights", "elastic_net_sweep(X, y, np.array([1, 2]), 0.4, 0.5)")


@net.case(points=5.6)
def both_penalties(rng: Rng) -> Calls:
    """Both penalties on tall, square and wide designs, from zero and from other weights."""
    for n, d in DESIGNS:
        X, y = problem(rng, n, d)
        for w in (rng.normal(size=d), np.zeros(d)):
            yield X, y, w, some_penalty(rng, X, y), rng.uniform(0.2, 2)


@net.corner(points=1)
def extreme_penalties(rng: Rng) -> Calls:
    """Each penalty zero or very large, and repeated columns."""
    X, y = problem(rng, 4, 2)
    for lam1 in (0, some_penalty(rng, X, y), 1e4):
        for lam2 in (0, rng.uniform(0.2, 2), 1e4):
            yield X[:, [0, 1, 0]], y, rng.normal(size=3), lam1, lam2
    # This penalty makes 0 the minimiser, but one sweep from so far away does not reach it.
    X, y = rng.uniform(1, 2, (3, 2)), rng.uniform(0.1, 0.5, 3)
    yield X, y, rng.uniform(20, 30, 2), 3.0, rng.uniform(0.2, 2)


@net.corner(points=0.7)
def net_integers(rng: Rng) -> Calls:
    """Integer designs, targets and starting weights."""
    for lam1, lam2 in [(rng.uniform(0.1, 0.5), rng.uniform(0.2, 2)), (1, 2)]:
        X = whole_numbers(rng, 4, 3)
        yield X, X @ whole_numbers(rng, 3) + 1, whole_numbers(rng, 3), lam1, lam2
    X = np.array([[1, 2], [0, -1], [-1, -1]])
    yield X, np.array([9, 1, -7]) + whole_numbers(rng, 3), np.array([1, 0]), 0.1, 0.5


@net.corner(points=0.7)
def net_scales(rng: Rng) -> Calls:
    """Designs from tiny to huge."""
    for scale in ladder(rng, 1e-6, 1e3, 6).tolist():
        X, y = problem(rng, 4, 2)
        lam1, lam2 = scale * some_penalty(rng, X, y), scale**2 * rng.uniform(0.2, 2)
        yield scale * X, y, rng.normal(size=2) / scale, lam1, lam2
    X = 1e-6 * rng.uniform(1, 2, (3, 2)) * [0.1, 1]
    yield X, rng.uniform(1, 2, 3), rng.normal(size=2), 1e-9, 0.0
    yield np.full((2, 1), 1e3), rng.uniform(4e-4, 8e-4, 2), np.zeros(1), 0.01, 0.5


@net.mistake(factor=[2, 0.5])
def ridge_misweighted(
    X: Array, y: Array, w: Array, lam1: float, lam2: float, factor: float = 2
) -> Array:
    """Your `lam2` term is wrong by a factor of 2. Differentiate every term, and set the whole slope
    to zero.
    """
    return swept(X, y, w, lam1 / 2, np.mean(X**2, axis=0) + factor * lam2)


@net.mistake
def orthonormal_divisor(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Array:
    """Your divisor is right only for columns whose mean square is 1."""
    return swept(X, y, w, lam1 / 2, np.full(len(w), 1 + lam2))


@net.mistake
def lasso_then_ridge(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Array:
    """You divide the lasso's update by `1 + lam2`, which is right only on an orthonormal design.
    Collect the terms in $w_j^2$.
    """
    return swept(X, y, w, lam1 / 2, np.mean(X**2, axis=0) * (1 + lam2))


@net.mistake
def net_threshold_doubled(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Array:
    """Your threshold is too high. With `lam2 = 0` the update should be the lasso's."""
    return swept(X, y, w, lam1, np.mean(X**2, axis=0) + lam2)


@net.mistake
def integer_copy(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Array:
    """A copy of an integer array holds integers, so each update loses its fractional part."""
    w = w.copy()
    for j, x in enumerate(X.T):
        w[j] = shrunk(np.mean(x * (y - X @ w + x * w[j])), lam1 / 2) / (np.mean(x**2) + lam2)
    return w


@net.mistake
def straight_to_zero(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Array:
    """For a large `lam1` you return zeros immediately. One sweep from `w` does not always reach
    zero.
    """
    if lam1 >= 2 * np.abs(X.T @ y).max() / len(X):
        return np.zeros(len(w))
    return swept(X, y, w, lam1 / 2, np.mean(X**2, axis=0) + lam2)


@net.mistake
def start_ignored(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Any:
    """You start from zeros. The sweep must start from the given `w`."""
    return swept(X, y, np.zeros(len(w)), lam1 / 2, np.mean(X**2, axis=0) + lam2)


@net.mistake
def old_weights_used(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Any:
    """Each of your updates uses the starting weights. It must use the weights that this sweep has
    already changed.
    """
    squares = np.mean(X**2, axis=0)
    return shrunk(X.T @ (y - X @ w) / len(X) + squares * w, lam1 / 2) / (squares + lam2)


@net.mistake
def own_contribution_kept(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Any:
    """Your residual also subtracts the contribution of feature $j$. It must subtract only the other
    features.
    """
    w = w.astype(float)
    for j, x in enumerate(X.T):
        w[j] = shrunk(np.mean(x * (y - X @ w)), lam1 / 2) / (np.mean(x**2) + lam2)
    return w


@net.mistake(share=[0.5, 1.0])
def both_in_threshold(
    X: Array, y: Array, w: Array, lam1: float, lam2: float, share: float = 0.5
) -> Any:
    """You add `lam2` to the threshold. The squared penalty has no corner, so it changes the factor
    of $w_j^2$ instead.
    """
    return swept(X, y, w, lam1 / 2 + share * lam2, np.mean(X**2, axis=0))


@net.mistake
def summed_loss(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Any:
    """Your penalties are too weak. They are right for a sum of squared errors, but our loss is a
    mean.
    """
    return swept(X, y, w, lam1 / 2 / len(X), np.mean(X**2, axis=0) + lam2 / len(X))


@net.mistake
def divided_before_threshold(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Any:
    r"""You divide first and then apply the threshold. The threshold applies to $\rho_j$, before the
    division.
    """
    w = w.astype(float)
    for j, x in enumerate(X.T):
        w[j] = 0
        w[j] = shrunk(np.mean(x * (y - X @ w)) / (np.mean(x**2) + lam2), lam1 / 2)
    return w


@net.probe
def own_start_is_irrelevant(rng: Rng) -> Script:
    """With one column, your new weight depends on its starting value. The best value of a weight
    depends only on the other weights, so its old value must not be in the residual or in the
    update.
    """
    X, y = rng.uniform(2, 4, (5, 1)), rng.uniform(2, 4, 5)
    first = yield construct(X, y, np.zeros(1), 0.5, 0.7)
    second = yield construct(X, y, np.full(1, 3.0), 0.5, 0.7)
    return np.allclose(first, second)


@net.probe
def negative_weights(rng: Rng) -> Script:
    """Your weight does not simply change sign when `y` changes sign. Soft-thresholding treats
    positive and negative values in the same way: it moves both towards zero.
    """
    X, y = rng.uniform(2, 4, (5, 1)), rng.uniform(2, 4, 5)
    positive = yield construct(X, y, np.zeros(1), 3.0, 0.7)
    negative = yield construct(X, -y, np.zeros(1), 3.0, 0.7)
    return np.allclose(positive, -negative)


@net.probe
def sweep_without_penalties(rng: Rng) -> Script:
    """With both penalties 0, your sweep is already wrong. Make one sweep from the given `w`, and
    fit each weight in order to the residual from the latest values of the others.
    """
    X, y = problem(rng, 6, 3)
    arguments = X, y, rng.normal(size=3), 0.0, 0.0
    w = yield construct(*arguments)
    return np.allclose(w, solutions.elastic_net_sweep(*arguments))


@net.probe
def squared_penalty(rng: Rng) -> Script:
    r"""Your sweep is right with no penalty, but wrong with only `lam2`. In each update,
    $\lambda_2 w_j^2$ is added to $c_j w_j^2$, so `lam2` changes the divisor and nothing else.
    """
    X, y = problem(rng, 6, 3)
    arguments = X, y, rng.normal(size=3), 0.0, 0.7
    w = yield construct(*arguments)
    return np.allclose(w, solutions.elastic_net_sweep(*arguments))


@net.probe
def absolute_penalty(rng: Rng) -> Script:
    r"""Your sweep is right for `lam1 = 0`, but wrong for `lam1 > 0`. Each update must minimise the
    objective with both penalties together. So the lasso's cutoff applies to $\rho_j$, and the
    divisor with `lam2` applies to the whole result.
    """
    X, y = problem(rng, 6, 3)
    arguments = X, y, rng.normal(size=3), some_penalty(rng, X, y), 0.7
    w = yield construct(*arguments)
    return np.allclose(w, solutions.elastic_net_sweep(*arguments))


@net.also_right
def by_gram_matrix(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Array:
    gram, pull = X.T @ X + len(X) * lam2 * np.eye(len(w)), X.T @ y
    w = np.array(w, float)
    for j, row in enumerate(gram):
        w[j] = shrunk(pull[j] - np.delete(row, j) @ np.delete(w, j), len(X) * lam1 / 2) / row[j]
    return w


@net.also_right
def net_by_loop(X: Array, y: Array, w: Array, lam1: float, lam2: float) -> Any:
    n, d = X.shape
    new = w.tolist()
    for j in range(d):
        slope, curvature = 0.0, 2 * lam2
        for i in range(n):
            slope += 2 * X[i, j] * (y[i] - sum(X[i, k] * new[k] for k in range(d) if k != j)) / n
            curvature += 2 * X[i, j] ** 2 / n
        new[j] = (max(slope - lam1, 0) + min(slope + lam1, 0)) / curvature
    return new
