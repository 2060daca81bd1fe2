"""Declared exercises as the instructor's settings leave them."""

from collections.abc import Iterable
from typing import TypeVar

from mlcourse.course.adaptation import Adaptation
from mlcourse.course.naming import TEST_PREFIX
from mlcourse.exercises.base import BaseExercise

Kind = TypeVar("Kind", bound=BaseExercise)


def adapted(exercises: Iterable[Kind], adaptation: Adaptation) -> list[Kind]:
    kept = []
    for exercise in (one for one in exercises if one.name not in adaptation.left_out):
        # Points stand on an exercise's answer if a person marks that, and else on its test.
        cells = exercise.name, TEST_PREFIX + exercise.name
        points = next(filter(None, map(adaptation.points.get, cells)), None)
        kept.append(exercise.worth(points) if points else exercise)
    return kept
