from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.linear_model import Ridge

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_2_classifier as solutions

classifier = Model(
    solutions.LogisticClassifier,
    rtol=1e-6,
    atol=1e-6,
    banned=[
        "sklearn.linear_model.LogisticRegression",
        "scipy.optimize",
        "statsmodels.discrete",
        "statsmodels.genmod",
        "statsmodels.miscmodels",
    ],
)
FIVE = "X, y = np.array([[0.0], [1.0], [2.0], [3.0], [5.0]]), np.array([0, 1, 0, 1, 1])\n"
classifier.example(
    "three steps of descent",
    FIVE + 'LogisticClassifier(0.1, "descent", 3, 0.5).fit(X, y).predict_proba(X[:2])',
)
classifier.example(
    "two steps of IRLS", FIVE + 'LogisticClassifier(0.1, "irls", 2).fit(X, y).predict_proba(X[:2])'
)


def rows(rng: Rng, n: int, d: int) -> tuple[Array, Array]:
    """The classes are unequal and the columns off centre, so that the intercept matters."""
    y = (rng.permutation(n) < 0.4 * n).astype(int)
    return rng.normal(0.5, 1, (n, d)) + y[:, None], y


def results(model: Any, X: Array, y: Array) -> Script:
    model = yield model.fit(X, y)
    return (yield model.coef_), (yield model.intercept_), (yield model.predict_proba(X[:2] + 0.5))


@classifier.case(points=5)
def descent(rng: Rng) -> Script:
    """Gradient descent, with and without a penalty."""
    found = []
    for n, d, penalty, steps in [(5, 2, rng.uniform(0.1, 0.3), 3), (12, 3, 0.0, 40)]:
        model = yield construct(penalty, "descent", steps, rng.uniform(0.2, 0.7))
        found.append((yield from results(model, *rows(rng, n, d))))
    return found


@classifier.case(points=7)
def irls(rng: Rng) -> Script:
    """IRLS, with and without a penalty."""
    found = []
    for n, d, penalty, steps in [(5, 2, rng.uniform(0.05, 0.2), 2), (12, 1, 0.0, 3)]:
        model = yield construct(penalty, "irls", steps)
        found.append((yield from results(model, *rows(rng, n, d))))
    return found


@classifier.corner(points=2)
def far_out(rng: Rng) -> Script:
    """IRLS with a row so far from the boundary that its probability rounds to 1."""
    y = np.array([0, 0, 1, 0, 1, 1, 1])
    X = np.array([-2, -1, -0.5, 0.5, 1, 2, 150])[:, None] * rng.uniform(0.8, 1.2, (7, 1))
    return (yield from results((yield construct(rng.uniform(0.01, 0.03), "irls", 20)), X, y))


@classifier.corner(points=2)
def fitted_twice(rng: Rng) -> Script:
    """A second fit of the same model, on labels that are True and False."""
    model = yield construct(rng.uniform(0.1, 0.3), "descent", 3, 0.5)
    yield model.fit(*rows(rng, 5, 2))
    X, y = rows(rng, 6, 2)
    return (yield from results(model, X, y.astype(bool)))


class InParts(solutions.LogisticClassifier):
    """A right answer, of which each mistake replaces one part."""

    def strengths(self, d: int) -> Array:
        return np.r_[np.full(d, 2 * self.penalty), 0]

    def start(self, d: int) -> Array:
        return np.zeros(d + 1)

    def newton(self, A: Array, y: Array, w: Array, gradient: Array) -> Array:
        s = expit(A @ w) * expit(-A @ w)
        hessian = (A.T * s) @ A / len(A) + np.diag(self.strengths(len(w) - 1))
        return w - np.linalg.solve(hessian, gradient)

    def fit(self, X: Array, y: Array) -> Any:
        A, w = np.c_[X, np.ones(len(X))], self.start(X.shape[1])
        for _ in range(self.steps):
            gradient = (expit(A @ w) - y) @ A / len(A) + self.strengths(X.shape[1]) * w
            is_irls = self.solver == "irls"
            w = self.newton(A, y, w, gradient) if is_irls else w - self.step_size * gradient
        self.coef_, self.intercept_ = w[:-1], w[-1]
        return self


@classifier.mistake
class PenalisedIntercept(InParts):
    """You penalise the intercept too. The penalty is only for `coef_`."""

    def strengths(self, d: int) -> Array:
        return np.full(d + 1, 2 * self.penalty)


@classifier.mistake
class HalfThePenalty(InParts):
    """What is the derivative of $\\lambda w^2$? A factor is missing."""

    def strengths(self, d: int) -> Array:
        return super().strengths(d) / 2


@classifier.mistake
class SumsAgainstMeans(InParts):
    """$A^\\top S A$ is a sum over the rows, so the penalty term needs the factor $N$."""

    def newton(self, A: Array, y: Array, w: Array, gradient: Array) -> Array:
        p = expit(A @ w)
        weighted = A.T * p * (1 - p)
        ridge = np.diag(self.strengths(len(w) - 1))
        return np.linalg.solve(weighted @ A + ridge, weighted @ A @ w + A.T @ (y - p))


@classifier.mistake
class DividesByTheWeight(InParts):
    """If $p$ rounds to 1, then $s$ is 0, and you divide by it. Simplify $s\\,t$ first."""

    def newton(self, A: Array, y: Array, w: Array, gradient: Array) -> Array:
        p = expit(A @ w)
        s, ridge = p * (1 - p), len(A) * np.diag(self.strengths(len(w) - 1))
        return np.linalg.solve((A.T * s) @ A + ridge, (A.T * s) @ (A @ w + (y - p) / s))


@classifier.mistake
class CarriesOn(InParts):
    """A second `fit` must start from zero again, and not from the last weights."""

    def start(self, d: int) -> Array:
        return np.r_[self.coef_, self.intercept_] if hasattr(self, "coef_") else np.zeros(d + 1)


@classifier.mistake
class ColumnsSwapped(solutions.LogisticClassifier):
    """Column 0 is for class 0, and column 1 for class 1."""

    def predict_proba(self, X: Array) -> Array:
        return super().predict_proba(X)[:, ::-1]


@classifier.also_right
class ByNewton(InParts):
    pass


@classifier.also_right
class ByWeightedRidge(InParts):
    def newton(self, A: Array, y: Array, w: Array, gradient: Array) -> Array:
        p = expit(A @ w)
        s = np.maximum(p * (1 - p), 1e-14)
        ridge = Ridge(2 * len(A) * self.penalty).fit(A[:, :-1], A @ w + (y - p) / s, s)
        return np.r_[ridge.coef_, ridge.intercept_]
