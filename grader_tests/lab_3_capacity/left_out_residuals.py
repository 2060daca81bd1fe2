import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_3_capacity as solutions

from ._readings import design, hat, readings, to_weights

left_out = Exercise(solutions.left_out_residuals, rtol=1e-6, atol=1e-6)
left_out.example(
    "the first four, for a penalised cubic on the sine",
    "left_out_residuals(*load_sensors('sine')[0][:2], 3, 0.01)[:4]",
)


@left_out.case(points=10)
def penalised(rng: Rng) -> Calls:
    """Several degrees and penalties."""
    for n, degree, lam in (5, 2, 0.2), (8, 3, 0.03), (70, 12, 1e-3):
        yield *readings(rng, n), degree, lam * rng.uniform(1, 2)


@left_out.corner(points=2)
def extremes(rng: Rng) -> Calls:
    """No penalty, degree 0, and more weights than readings."""
    for n, degree, lam in (7, 2, 0.0), (4, 0, 0.5), (5, 9, 0.05):
        yield *readings(rng, n), degree, lam


def refitted(x: Array, y: Array, degree: int, strength: float) -> Array:
    X, others = design(x, degree), ~np.eye(len(x), dtype=bool)
    return y - [X[i] @ to_weights(X[rest], strength) @ y[rest] for i, rest in enumerate(others)]


@left_out.mistake
def left_in(x: Array, y: Array, degree: int, lam: float) -> Array:
    """These are the ordinary residuals. Each reading was part of the fit that predicted it."""
    return y - hat(x, degree, lam) @ y


@left_out.mistake
def unpenalised_leverage(x: Array, y: Array, degree: int, lam: float) -> Array:
    """$H$ must include the penalty too, because the penalty lowers each leverage."""
    X = design(x, degree)
    return (y - hat(x, degree, lam) @ y) / (1 - np.diag(X @ np.linalg.pinv(X)))


@left_out.mistake
def mean_leverage(x: Array, y: Array, degree: int, lam: float) -> Array:
    """Each reading has its own leverage $H_{ii}$. You use their mean."""
    H = hat(x, degree, lam)
    return (y - H @ y) / (1 - np.trace(H) / len(x))


@left_out.mistake
def shrinks_the_level(x: Array, y: Array, degree: int, lam: float) -> Array:
    """You penalise $w_0$. As in `ridge_curve`, it must not be penalised."""
    H = hat(x, degree, lam, free=0)
    return (y - H @ y) / (1 - np.diag(H))


@left_out.mistake
def weaker_penalty(x: Array, y: Array, degree: int, lam: float) -> Array:
    """This is nearly right. A fit to $N - 1$ readings must keep the penalty at $N\\lambda$."""
    return refitted(x, y, degree, (len(x) - 1) * lam)


@left_out.also_right
def by_refitting(x: Array, y: Array, degree: int, lam: float) -> Array:
    return refitted(x, y, degree, len(x) * lam)


@left_out.also_right
def by_hat_matrix(x: Array, y: Array, degree: int, lam: float) -> Array:
    H = hat(x, degree, lam)
    return (y - H @ y) / (1 - np.diag(H))
