from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_2_classifier as solutions

trained = Exercise(
    solutions.train_softmax,
    atol=0.02,
    banned=[
        "sklearn.linear_model.LogisticRegression",
        "statsmodels.discrete",
        "statsmodels.genmod",
        "statsmodels.miscmodels",
    ],
)
trained.example(
    "three classes in the plane",
    """
    X = np.array([[0.0, 1.0], [1.0, 2.0], [2.0, 0.0], [3.0, 1.0], [1.0, -1.0]])
    train_softmax(X, np.array([0, 0, 1, 1, 2]), 0.1)
    """,
)


def classes(rng: Rng, n: int, d: int, K: int) -> tuple[Array, Array, float]:
    """The last class is the commonest, so that the intercepts matter."""
    labels = rng.permutation(np.minimum(np.arange(n) % (K + 2), K - 1))
    centres = rng.normal(size=(K, d))
    return centres[labels] + rng.normal(0.2, 0.7, (n, d)), labels, rng.uniform(0.04, 0.12)


@trained.case(points=8)
def several_classes(rng: Rng) -> Calls:
    """Three to ten classes, of unequal sizes."""
    for n, d, K in [(6, 2, 3), (9, 2, 4), (120, 6, 10)]:
        yield classes(rng, n, d, K)


@trained.corner(points=2)
def smallest(rng: Rng) -> Calls:
    """Two classes, or one feature."""
    yield classes(rng, 7, 2, 2)
    yield classes(rng, 8, 1, 3)


def by_differences(X: Array, labels: Array, penalty: float, on_b: float = 0.0) -> Any:
    A, K = np.c_[X, np.ones(len(X))], len(set(labels))

    def loss(flat: Array) -> float:
        V = flat.reshape(K, -1)
        Z = A @ V.T
        fit = np.mean(logsumexp(Z, axis=1) - Z[np.arange(len(A)), labels])
        return fit + penalty * np.sum(V[:, :-1] ** 2) + on_b * np.sum(V[:, -1] ** 2)

    V = minimize(loss, np.zeros(K * A.shape[1]), method="L-BFGS-B").x.reshape(K, -1)
    return V[:, :-1], V[:, -1] - V[:, -1].mean()


def by_descent(X: Array, labels: Array, penalty: float, steps: int) -> Any:
    wanted, centre = labels[:, None] == np.unique(labels), X.mean(axis=0)
    Z, W, b = X - centre, np.zeros((wanted.shape[1], X.shape[1])), np.zeros(wanted.shape[1])
    step = 1 / (1 + np.linalg.norm(Z, 2) ** 2 / len(Z) / 2)
    for _ in range(steps):
        error = softmax(Z @ W.T + b, axis=1) - wanted
        W, b = W - step * (error.T @ Z / len(Z) + 2 * penalty * W), b - step * error.mean(axis=0)
    return W, b - W @ centre


@trained.mistake
def summed(X: Array, labels: Array, penalty: float) -> Any:
    """You sum the losses of the rows, so the penalty is $N$ times too weak. Take their mean."""
    return solutions.train_softmax(X, labels, penalty / len(X))


@trained.mistake
def half_the_penalty(X: Array, labels: Array, penalty: float) -> Any:
    """Your penalty is half as strong as it should be. Check the derivative of $\\lambda w^2$."""
    return solutions.train_softmax(X, labels, penalty / 2)


@trained.mistake
def penalised_intercepts(X: Array, labels: Array, penalty: float) -> Any:
    """You penalise `b` too. The penalty is only for `W`."""
    return by_differences(X, labels, penalty, on_b=penalty)


@trained.mistake
def stops_early(X: Array, labels: Array, penalty: float) -> Any:
    """Your optimiser stops before it reaches the minimum."""
    return by_descent(X, labels, penalty, 10)


@trained.also_right
def without_a_gradient(X: Array, labels: Array, penalty: float) -> Any:
    return by_differences(X, labels, penalty)


@trained.also_right
def long_descent(X: Array, labels: Array, penalty: float) -> Any:
    return by_descent(X, labels, penalty, 1000)
