"""Declared exercises as the instructor's settings leave them."""

from collections.abc import Iterable
from typing import TypeVar

from mlcourse.adaptation import Adaptation
from mlcourse.exercises.base import BaseExercise
from mlcourse.naming import TEST_PREFIX

Kind = TypeVar("Kind", bound=BaseExercise)


def adapted(exercises: Iterable[Kind], adaptation: Adaptation) -> list[Kind]:
    # Points stand on an exercise's test cell, or on its answer if a person marks that.
    points = {cell.removeprefix(TEST_PREFIX): n for cell, n in adaptation.points.items()}
    return [
        exercise.worth(points[exercise.name]) if exercise.name in points else exercise
        for exercise in exercises
        if exercise.name not in adaptation.left_out
    ]
