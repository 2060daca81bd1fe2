import numpy as np
from sklearn.linear_model import Lasso

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_3_capacity as solutions

from ._readings import design, readings

lasso = Exercise(solutions.lasso_terms, rtol=0.01, atol=0.01)
lasso.example("degree 5 on the sine", "lasso_terms(*load_sensors('sine')[0][:2], 5, 0.05)")


@lasso.case(points=7)
def sparse(rng: Rng) -> Calls:
    """Penalties that keep some terms and drop others."""
    for n, degree, lam in (8, 3, 0.1), (12, 4, 0.06), (80, 12, 0.02):
        yield *readings(rng, n), degree, lam * rng.uniform(1, 2)


@lasso.corner(points=2)
def extremes(rng: Rng) -> Calls:
    """A straight line, and a penalty so large that only $w_0$ is not zero."""
    yield *readings(rng, 6), 1, rng.uniform(0.05, 0.1)
    yield *readings(rng, 9), 4, rng.uniform(20, 30)


def fitted(X: Array, y: Array, alpha: float) -> Array:
    model = Lasso(alpha=alpha).fit(X, y)
    return np.r_[model.intercept_, model.coef_]


@lasso.mistake
def alpha_is_lam(x: Array, y: Array, degree: int, lam: float) -> Array:
    """scikit-learn's lasso halves the mean squared error, so its `alpha` is not our `lam`."""
    return fitted(design(x, degree)[:, 1:], y, lam)


@lasso.mistake
def alpha_as_in_ridge(x: Array, y: Array, degree: int, lam: float) -> Array:
    """`Ridge` uses the sum of squared errors, but `Lasso` uses their mean. So the `alpha` of
    `Lasso` has no factor $N$.
    """
    return fitted(design(x, degree)[:, 1:], y, len(x) * lam)


@lasso.mistake
def loses_the_intercept(x: Array, y: Array, degree: int, lam: float) -> Array:
    """Your $w_0$ is 0. scikit-learn stores the constant in `intercept_`, not in `coef_`."""
    return fitted(design(x, degree), y, lam / 2)[1:]


@lasso.mistake
def shrinks_the_level(x: Array, y: Array, degree: int, lam: float) -> Array:
    """A column of ones is penalised like any other column. $w_0$ must not be penalised."""
    return Lasso(alpha=lam / 2, fit_intercept=False).fit(design(x, degree), y).coef_


@lasso.also_right
def with_defaults(x: Array, y: Array, degree: int, lam: float) -> Array:
    return fitted(design(x, degree)[:, 1:], y, lam / 2)


@lasso.also_right
def by_descent(x: Array, y: Array, degree: int, lam: float) -> Array:
    X, w = design(x, degree), np.zeros(degree + 1)
    for _ in range(60):
        for j, column in enumerate(X.T):
            w[j] = 0
            pull = np.mean(column * (y - X @ w))
            w[j] = np.sign(pull) * max(abs(pull) - (j > 0) * lam / 2, 0) / np.mean(column**2)
    return w
