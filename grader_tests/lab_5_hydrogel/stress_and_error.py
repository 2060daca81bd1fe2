from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_5_hydrogel as solutions

band = Exercise(solutions.stress_and_error)
band.example(
    "two constants whose errors are negatively correlated",
    """
    rows = np.array([[1.0, 0.0], [1.0, 2.0], [1.0, -2.0]])
    stress_and_error(rows, np.array([5.0, 2.0]), np.array([[1.0, -0.4], [-0.4, 0.25]]))
    """,
)


def fitted(rng: Rng, m: int, p: int) -> tuple[Array, Array, Array]:
    root = rng.normal(1, 1, (p, p))
    return rng.normal(size=(m, p)), rng.normal(0, 4, p), root @ root.T + 0.5 * np.eye(p)


@band.case(points=8)
def correlated_constants(rng: Rng) -> Calls:
    """Several constants, whose errors are correlated."""
    for m, p in [(3, 2), (4, 3), (100, 5)]:
        yield fitted(rng, m, p)


@band.corner(points=2)
def edges(rng: Rng) -> Calls:
    """Integers, a single row, and a single constant."""
    for m, p in [(3, 2), (1, 3), (4, 1)]:
        yield tuple(np.rint(20 * one).astype(int) for one in fitted(rng, m, p))


@band.mistake
def diagonal_only(X_new: Array, c: Array, C: Array) -> Any:
    """You treat the constants' errors as independent. The off-diagonal entries matter too."""
    return X_new @ c, np.sqrt(X_new**2 @ np.diag(C))


@band.mistake
def variance(X_new: Array, c: Array, C: Array) -> Any:
    """That is the variance. A standard error is its square root."""
    return X_new @ c, np.diag(X_new @ C @ X_new.T)


@band.mistake
def errors_added(X_new: Array, c: Array, C: Array) -> Any:
    """You add the constants' standard errors. Use the formula for the variance of a sum."""
    return X_new @ c, abs(X_new @ np.sqrt(np.diag(C)))


@band.also_right
def row_by_row(X_new: Array, c: Array, C: Array) -> Any:
    return [row @ c for row in X_new], [(row @ C @ row) ** 0.5 for row in X_new]


@band.also_right
def by_cholesky(X_new: Array, c: Array, C: Array) -> Any:
    return X_new.dot(c), np.linalg.norm(X_new @ np.linalg.cholesky(C), axis=1)
