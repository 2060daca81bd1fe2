import numpy as np
from sklearn.linear_model import Ridge

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_3_capacity as solutions

from ._readings import design, readings, to_weights

ridge = Exercise(solutions.ridge_curve, rtol=1e-6, atol=1e-6)
ridge.example(
    "a penalised cubic on the sine",
    "ridge_curve(*load_sensors('sine')[0][:2], np.array([0.1, 0.25, 0.9]), 3, 0.01)",
)


@ridge.case(points=7)
def penalised(rng: Rng) -> Calls:
    """Several degrees and penalties, on readings whose mean is not zero."""
    for n, degree, lam in (5, 2, 0.2), (8, 3, 0.03), (60, 12, 1e-3):
        yield *readings(rng, n), rng.random(3), degree, lam * rng.uniform(1, 2)


@ridge.corner(points=2)
def extremes(rng: Rng) -> Calls:
    """No penalty, degree 0, and more weights than readings."""
    for n, degree, lam in (7, 2, 0.0), (4, 0, 0.5), (5, 9, 0.05):
        yield *readings(rng, n), rng.random(3), degree, lam


@ridge.mistake
def shrinks_the_level(x: Array, y: Array, x_new: Array, degree: int, lam: float) -> Array:
    """You penalise $w_0$, which moves the whole curve towards zero. Do not penalise it."""
    return design(x_new, degree) @ to_weights(design(x, degree), len(x) * lam, free=0) @ y


@ridge.mistake
def summed(x: Array, y: Array, x_new: Array, degree: int, lam: float) -> Array:
    """The penalty is added to the *mean* squared error, so the system needs $N\\lambda$."""
    return design(x_new, degree) @ to_weights(design(x, degree), lam) @ y


@ridge.mistake
def unmapped(x: Array, y: Array, x_new: Array, degree: int, lam: float) -> Array:
    """The Legendre polynomials are made for inputs in $[-1, 1]$. Give them $2x - 1$."""
    X, X_new = design((x + 1) / 2, degree), design((x_new + 1) / 2, degree)
    return X_new @ to_weights(X, len(x) * lam) @ y


@ridge.mistake
def centres_only_y(x: Array, y: Array, x_new: Array, degree: int, lam: float) -> Array:
    """The mean of `y` is the right intercept only if the columns are centred too."""
    weights = to_weights(design(x, degree)[:, 1:], len(x) * lam, free=0) @ (y - y.mean())
    return y.mean() + design(x_new, degree)[:, 1:] @ weights


@ridge.also_right
def by_stacking(x: Array, y: Array, x_new: Array, degree: int, lam: float) -> Array:
    rows = np.vstack([design(x, degree), np.sqrt(len(x) * lam) * np.eye(degree + 1)[1:]])
    return design(x_new, degree) @ np.linalg.lstsq(rows, np.r_[y, np.zeros(degree)], rcond=None)[0]


@ridge.also_right
def by_library(x: Array, y: Array, x_new: Array, degree: int, lam: float) -> Array:
    model = Ridge(alpha=len(x) * lam, solver="svd").fit(design(x, degree), y)
    return model.predict(design(x_new, degree))
