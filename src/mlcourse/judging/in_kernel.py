"""The hidden region of a source notebook: grade one answer in the author's own kernel."""

import sys
from pathlib import Path
from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.exercises.data_files import data_files
from mlcourse.exercises.judged import AnswerKey
from mlcourse.exercises.loading import load_exercises
from mlcourse.notebook_kit.values import fresh_copy

AUTHOR_SEED = 0


def grade_in_kernel(assignment: str, name: str, function: Any) -> float:
    """Return the full points, or raise naming the failed cases. This is not confined."""
    here = Path.cwd()
    root = next((path for path in (here, *here.parents) if (path / "grader_tests").is_dir()), None)
    if root is None:
        raise CourseError("run this notebook inside a course folder, which has grader_tests/")
    # The kernel works in the notebook's folder, so the course's functions find its files.
    files = data_files(here) if here.name == assignment else None
    exercises = {exercise.name: exercise for exercise in load_exercises(root, assignment, files)}
    if name not in exercises:
        raise CourseError(f"{assignment} declares no exercise called {name}")
    kernel = sys._getframe(1).f_globals
    exercise = exercises[name].after_setup(lambda: kernel)
    answer_key = AnswerKey(exercise, AUTHOR_SEED)
    verdicts = answer_key.try_trusted(
        (lambda: fresh_copy(function)) if exercise.is_value else function
    )
    earned = zip(exercise.cases, answer_key.earned(verdicts), strict=True)
    if failed := [case.label for case, points in earned if points < case.points]:
        raise AssertionError(f"{name} fails these hidden cases: {' '.join(failed)}")
    return float(answer_key.exercise.points)
