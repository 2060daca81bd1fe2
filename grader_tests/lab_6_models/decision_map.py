from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_6_models as solutions

grid = Exercise(solutions.decision_map)
grid.example(
    "a grid with three columns and two rows",
    "decision_map(lambda p: p[:, 0] - p[:, 1] ** 2, np.arange(3.0), np.array([1.0, 3.0]))",
)


def saddle(points: Array) -> Array:
    return points[:, 0] * (1 + points[:, 1]) - points[:, 1] ** 2


def axes(rng: Rng, *sizes: int) -> list[Array]:
    return [np.sort(rng.uniform(-3, 3, size)) for size in sizes]


@grid.case(points=5)
def oblong(rng: Rng) -> Calls:
    """Grids that are wide, square or tall."""
    for sizes in (3, 2), (3, 3), (20, 30):
        yield saddle, *axes(rng, *sizes)


@grid.corner(points=1)
def thin(rng: Rng) -> Calls:
    """A single row or column."""
    for sizes in (4, 1), (1, 3):
        yield saddle, *axes(rng, *sizes)


@grid.mistake
def transposed(predict: Any, across: Array, up: Array) -> Array:
    """Each row of the map must have one value of `up`. Yours has one value of `across`."""
    return solutions.decision_map(predict, across, up).T


@grid.mistake
def scrambled(predict: Any, across: Array, up: Array) -> Array:
    """You list the points in one order and reshape in another. `across` must change fastest."""
    return predict(np.array([(a, u) for a in across for u in up])).reshape(len(up), len(across))


@grid.mistake
def columns_exchanged(predict: Any, across: Array, up: Array) -> Array:
    """Each point is `(across, up)`, although the map's first index is for `up`."""
    return solutions.decision_map(lambda points: predict(points[:, ::-1]), across, up)


@grid.also_right
def row_by_row(predict: Any, across: Array, up: Array) -> Array:
    return np.array([predict(np.c_[across, np.full(len(across), height)]) for height in up])


@grid.also_right
def by_tiling(predict: Any, across: Array, up: Array) -> Array:
    points = np.c_[np.tile(across, len(up)), np.repeat(up, len(across))]
    return predict(points).reshape(len(up), -1)
