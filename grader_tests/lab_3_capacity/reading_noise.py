import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_3_capacity as solutions

from ._readings import hat, readings

noise = Exercise(solutions.reading_noise, rtol=1e-6, atol=1e-6)
noise.example("degree 7 on the sine", "reading_noise(*load_sensors('sine')[0][:2], 7, 0.001)")


@noise.case(points=6)
def penalised(rng: Rng) -> Calls:
    """Several degrees and penalties."""
    for n, degree, lam in (6, 2, 0.1), (8, 4, 0.02), (70, 15, 1e-3):
        yield *readings(rng, n), degree, lam * rng.uniform(1, 2)


@noise.corner(points=1)
def extremes(rng: Rng) -> Calls:
    """No penalty, degree 0, and more weights than readings."""
    for n, degree, lam in (7, 2, 0.0), (4, 0, 0.5), (5, 9, 0.05):
        yield *readings(rng, n), degree, lam


def squares(x: Array, y: Array, degree: int, lam: float) -> float:
    return np.sum((y - hat(x, degree, lam) @ y) ** 2)


@noise.mistake
def training_error(x: Array, y: Array, degree: int, lam: float) -> float:
    """That is the training error. The fit follows some of the noise, so the divisor must be smaller
    than $N$.
    """
    return squares(x, y, degree, lam) / len(x)


@noise.mistake
def by_trace(x: Array, y: Array, degree: int, lam: float) -> float:
    """You divide by the trace of $I - H$, which is right only with no penalty."""
    return squares(x, y, degree, lam) / (len(x) - np.trace(hat(x, degree, lam)))


@noise.mistake
def by_counting(x: Array, y: Array, degree: int, lam: float) -> float:
    """$N - p$ is right only with no penalty. A penalised fit follows less of the noise."""
    return squares(x, y, degree, lam) / (len(x) - degree - 1)


@noise.mistake
def deviation(x: Array, y: Array, degree: int, lam: float) -> float:
    """That is the standard deviation. Return the variance."""
    return np.sqrt(solutions.reading_noise(x, y, degree, lam))


@noise.also_right
def by_traces(x: Array, y: Array, degree: int, lam: float) -> float:
    H = hat(x, degree, lam)
    return squares(x, y, degree, lam) / (len(x) - np.trace(2 * H - H @ H))


@noise.also_right
def by_eigenvalues(x: Array, y: Array, degree: int, lam: float) -> float:
    kept = np.linalg.eigvalsh(hat(x, degree, lam))
    return squares(x, y, degree, lam) / np.sum((1 - kept) ** 2)
