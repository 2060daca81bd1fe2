import numpy as np

from mlcourse.exercises import Exercise, direct_value
from solutions import gauges as solutions
from solutions.gauges import offsets

gains = np.loadtxt("data/gains.txt")
corrected = Exercise(solutions.corrected)
corrected.example("the gains themselves", 'corrected(np.loadtxt("data/gains.txt"))')


@corrected.case(points=4)
def readings(rng):
    """Readings near the usual ones."""
    for _ in range(3):
        yield np.loadtxt("usual.txt") + rng.normal(size=3)


@corrected.mistake
def divided(x):
    """Multiply by the gains."""
    return x / np.loadtxt("data/gains.txt") + offsets


@corrected.mistake
def offsets_first(x):
    """Add the offsets last."""
    return (x + solutions.offsets) * gains


@corrected.mistake
def no_offsets(x):
    """Add the offsets."""
    return x * gains


@corrected.also_right
def from_files(x):
    return np.loadtxt("offsets.txt") + np.loadtxt("data/gains.txt") * x


@corrected.also_right
def by_matrix(x):
    return np.diag(gains) @ x + offsets


@direct_value("total_gain")
def total_gain():
    return np.loadtxt("data/gains.txt").sum()
