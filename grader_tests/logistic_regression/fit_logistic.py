from typing import Any

import numpy as np
from scipy.special import expit

from grader_tests._inputs import whole_numbers
from grader_tests.logistic_regression._inputs import problem, signs
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct, slow_value
from solutions import logistic_regression as solutions
from solutions.given import tumour_data

fit = Exercise(solutions.fit_logistic, rtol=1e-8, atol=1e-8)
fit.example(
    "two steps",
    """
    X, y = np.array([[1.0, 1.0], [-2.0, 1.0], [0.5, 1.0]]), np.array([1, 0, 1])
    fit_logistic(X, y, 0.5, 2)
    """,
)
fit.example("with a penalty", "fit_logistic(X, y, 0.5, 3, penalty=0.4)[-1]")


@fit.case(points=3)
def unpenalised(rng: Rng) -> Calls:
    """Gradient descent with no penalty, from zero steps to many."""
    for n, d, n_steps in [(4, 2, 2), (4, 2, 0), (3, 3, 1), (1, 2, 3), (5, 1, 3), (30, 4, 40)]:
        yield *problem(rng, n, d)[:2], rng.uniform(0.2, 0.8), n_steps


@fit.case(points=3)
def penalised(rng: Rng) -> Calls:
    """A penalty on every weight except the intercept, with up to 500 steps."""
    for n, d, n_steps in [(4, 2, 3), (5, 1, 3), (3, 5, 8), (12, 3, 500)]:
        X, y, _ = problem(rng, n, d)
        yield call(X, y, rng.uniform(0.3, 0.6), n_steps, penalty=rng.uniform(0.05, 0.3))


@fit.corner(points=1.5)
def separable(rng: Rng) -> Calls:
    """Separable classes, with large inputs and a large step."""
    for n_steps in (3, 6):
        x = signs(rng, 5) * rng.uniform(1, 60, 5)
        yield np.column_stack([x, np.ones(5)]), (x > 0).astype(float), rng.uniform(2, 5), n_steps


@fit.corner(points=1.5)
def fit_types(rng: Rng) -> Calls:
    """Integer `X`, with integer or bool labels."""
    for dtype in (int, bool):
        X = np.column_stack([whole_numbers(rng, 5, 2, high=3), np.ones(5, int)])
        yield X, problem(rng, 5, 3)[1].astype(dtype), rng.uniform(0.1, 0.3), 3


@fit.stated(points=1, values={"06.norm_after_100": lambda path: np.linalg.norm(path[-1])})
def hundred_steps() -> tuple[Array, Array, float, int]:
    """The weights after 100 steps on the tumour data, as in the course reading."""
    return *tumour_data()[:2], 1.0, 100


def loss_gradient(X: Array, y: Array, w: Array) -> Array:
    return X.T @ (expit(X @ w) - y) / len(X)


def descend(X: Array, n_steps: int, update: Any) -> Array:
    path = [np.zeros(X.shape[1])]
    for _ in range(n_steps):
        path.append(update(path[-1]))
    return np.array(path)


@fit.mistake
def intercept_penalised(X: Array, y: Array, step: float, n_steps: int, penalty: float = 0) -> Array:
    """Your penalty also acts on the last weight. That weight is the intercept, which is not
    penalised.
    """
    path = [np.zeros(X.shape[1])]
    for _ in range(n_steps):
        w = path[-1]
        path.append(w - step * (X.T @ (expit(X @ w) - y) / len(X) + 2 * penalty * w))
    return np.array(path)


@fit.mistake
def penalty_halved(X: Array, y: Array, step: float, n_steps: int, penalty: float = 0) -> Array:
    r"""The gradient of your penalty is too small. Differentiate $\lambda w_j^2$ again."""
    path = [np.zeros(X.shape[1])]
    for _ in range(n_steps):
        w = path[-1]
        path.append(w - step * (X.T @ (expit(X @ w) - y) / len(X) + penalty * np.r_[w[:-1], 0]))
    return np.array(path)


@fit.mistake
def aliased_rows(X: Array, y: Array, step: float, n_steps: int, penalty: float = 0) -> Array:
    """Every row contains the final weights. An update in place also changes the arrays that you
    stored earlier.
    """
    w = np.zeros(X.shape[1])
    path = [w]
    for _ in range(n_steps):
        w -= step * (X.T @ (expit(X @ w) - y) / len(X) + 2 * penalty * np.r_[w[:-1], 0])
        path.append(w)
    return np.array(path)


@fit.mistake
def whole_penalty_halved(X: Array, y: Array, step: float, n_steps: int, penalty: float = 0) -> Any:
    r"""Your penalty also acts on the intercept, and its gradient is too small. Differentiate
    $\lambda w_j^2$ again, and do not penalise the last weight.
    """
    return descend(X, n_steps, lambda w: w - step * (loss_gradient(X, y, w) + penalty * w))


@fit.mistake
def first_weight_unpenalised(
    X: Array, y: Array, step: float, n_steps: int, penalty: float = 0
) -> Any:
    """You treat the first weight as the intercept. The column of ones is the last column, so the
    last weight has no penalty.
    """
    slope = 2 * penalty * (np.arange(X.shape[1]) > 0)
    return descend(X, n_steps, lambda w: w - step * (loss_gradient(X, y, w) + slope * w))


@fit.mistake(halved=[False, True])
def penalty_averaged(
    X: Array, y: Array, step: float, n_steps: int, penalty: float = 0, halved: bool = False
) -> Any:
    """You divide the penalty by the number of rows. Only the cross-entropy is a mean, and the
    penalty is added to that mean.
    """
    slope = (1 if halved else 2) * penalty / len(X)
    return descend(
        X, n_steps, lambda w: w - step * (loss_gradient(X, y, w) + slope * np.r_[w[:-1], 0])
    )


@fit.mistake
def losses_summed(X: Array, y: Array, step: float, n_steps: int, penalty: float = 0) -> Any:
    """You use the gradient of the sum of the losses. The objective contains their mean."""
    return descend(
        X, n_steps, lambda w: w - step * (X.T @ (expit(X @ w) - y) + 2 * penalty * np.r_[w[:-1], 0])
    )


@fit.mistake
def penalty_without_step(X: Array, y: Array, step: float, n_steps: int, penalty: float = 0) -> Any:
    """You do not multiply the gradient of the penalty by the step size. The penalty is part of the
    objective, so the step size applies to both gradients.
    """
    return descend(
        X, n_steps, lambda w: w - step * loss_gradient(X, y, w) - 2 * penalty * np.r_[w[:-1], 0]
    )


@fit.mistake
def penalty_rewards_size(X: Array, y: Array, step: float, n_steps: int, penalty: float = 0) -> Any:
    """Your penalty makes the weights larger. Its gradient must be added to the gradient of the
    loss, before you subtract the step.
    """
    return descend(
        X, n_steps, lambda w: w - step * (loss_gradient(X, y, w) - 2 * penalty * np.r_[w[:-1], 0])
    )


@fit.mistake
def shrunk_after_the_step(X: Array, y: Array, step: float, n_steps: int, penalty: float = 0) -> Any:
    """You apply the penalty after the step, to the new weights. Compute both parts of the gradient
    at the same weights, and take one step.
    """
    factor = np.r_[np.full(X.shape[1] - 1, 1 - 2 * step * penalty), 1]
    return descend(X, n_steps, lambda w: factor * (w - step * loss_gradient(X, y, w)))


@fit.mistake
def one_row_at_a_time(X: Array, y: Array, step: float, n_steps: int, penalty: float = 0) -> Any:
    """You update the weights after each row, which is stochastic gradient descent. A full-batch
    step uses the mean gradient of all rows at the same weights.
    """

    def one_pass(w: Array) -> Array:
        for row, label in zip(X, y, strict=True):
            w = w - step * ((expit(row @ w) - label) * row + 2 * penalty * np.r_[w[:-1], 0])
        return w

    return descend(X, n_steps, one_pass)


@fit.probe
def first_step_follows_the_gradient(rng: Rng) -> Script:
    """Your first step is not `step` times the negative gradient of the mean cross-entropy at $w =
    0$. Each step uses all rows, and averages their gradients.
    """
    X, y, _ = problem(rng, 7, 3)
    path = yield construct(X, y, 0.5, 1)
    return np.allclose(path[1] - path[0], -0.5 * loss_gradient(X, y, np.zeros(3)))


@fit.probe
def later_steps_follow_the_gradient(rng: Rng) -> Script:
    """With no penalty, your first step is right but a later step is not. Compute the probabilities
    and the gradient again at the current weights, and keep the step size constant.
    """
    X, y, _ = problem(rng, 7, 3)
    return np.allclose((yield construct(X, y, 0.5, 4)), solutions.fit_logistic(X, y, 0.5, 4))


@fit.probe
def intercept_is_free(rng: Rng) -> Script:
    """When the intercept is the only weight, your result changes with `penalty`. The last weight
    must not be penalised.
    """
    X, y, _ = problem(rng, 7, 1)
    return np.allclose((yield construct(X, y, 0.5, 4)), (yield construct(X, y, 0.5, 4, 0.3)))


@fit.probe
def penalty_gradient(rng: Rng) -> Script:
    """Your steps are right with no penalty, but wrong with one. Differentiate `penalty * sum(w[:-1]
    ** 2)` with respect to each weight, and add the result to the gradient of the mean loss before
    you take the step.
    """
    X, y, _ = problem(rng, 7, 3)
    return np.allclose(
        (yield construct(X, y, 0.5, 4, 0.3)), solutions.fit_logistic(X, y, 0.5, 4, 0.3)
    )


@fit.also_right
def fit_by_loop(X: Array, y: Array, step: float, n_steps: int, penalty: float = 0) -> Any:
    path = [[0.0] * X.shape[1]]
    for _ in range(n_steps):
        w = np.array(path[-1])
        slope = 2 * penalty * np.r_[w[:-1], 0]
        for row, label in zip(X, y, strict=True):
            slope += (1 / (1 + np.exp(-row @ w)) - label) * row / len(X)
        path.append(list(w - step * slope))
    return path


@fit.also_right
def as_weight_decay(X: Array, y: Array, step: float, n_steps: int, penalty: float = 0) -> Array:
    decay = np.r_[np.full(X.shape[1] - 1, 1 - 2 * step * penalty), 1]
    path = np.zeros((n_steps + 1, X.shape[1]))
    for k in range(n_steps):
        path[k + 1] = decay * path[k] + step * (y - expit(X @ path[k])) @ X / len(X)
    return path


@slow_value("06.norm_after_100000")
def long_run() -> Any:
    return np.linalg.norm(solutions.fit_logistic(*tumour_data()[:2], 1.0, 100_000)[-1])


@slow_value("06.large_step")
def largest_step_that_never_climbs() -> float:
    """The largest whole step up to the stated one at which the loss falls for 20,000 steps."""
    X, y, _, _ = tumour_data()
    penalty = 1 / (2 * len(X))
    for step in range(5, 0, -1):
        path = solutions.fit_logistic(X, y, step, 20_000, penalty)
        losses = [solutions.bce_with_logits(X @ w, y).mean() for w in path]
        if np.diff(losses + penalty * np.sum(path[:, :-1] ** 2, axis=1)).max() <= 1e-14:
            return step
    return 0
