"""The hidden region of a source notebook: grade one function in the author's own kernel."""

from pathlib import Path

from mlcourse.errors import CourseError
from mlcourse.exercises.base import Function
from mlcourse.exercises.loading import load_exercises
from mlcourse.judging.answer_key import AnswerKey

AUTHOR_SEED = 0


def grade_in_kernel(assignment: str, name: str, function: Function) -> float:
    """Return the full points, or raise naming the failed cases. This is not confined."""
    here = Path.cwd()
    root = next((path for path in (here, *here.parents) if (path / "grader_tests").is_dir()), None)
    if root is None:
        raise CourseError("run this notebook inside a course folder, which has grader_tests/")
    exercises = {exercise.name: exercise for exercise in load_exercises(root, assignment)}
    if name not in exercises:
        raise CourseError(f"{assignment} declares no exercise called {name}")
    answer_key = AnswerKey(exercises[name], AUTHOR_SEED)
    earned = zip(
        answer_key.exercise.cases, answer_key.earned(answer_key.try_trusted(function)), strict=True
    )
    if failed := [case.label for case, points in earned if points < case.points]:
        raise AssertionError(f"{name} fails these hidden cases: {' '.join(failed)}")
    return float(answer_key.exercise.points)
