"""The course's hidden cases, as a peer runs them in the student's own kernel."""

from collections.abc import Callable
from functools import cache
from typing import Any

from benchmarks import ASSIGNMENT, REPOSITORY, SEED
from mlcourse.exercises.answer_key import AnswerKey
from mlcourse.exercises.loading import load_exercises


@cache
def score(name: str, function: Callable[..., Any]) -> float:
    exercise = next(e for e in load_exercises(REPOSITORY, ASSIGNMENT) if e.name == name)
    answer_key = AnswerKey(exercise, SEED)
    return float(round(sum(answer_key.earned(answer_key.try_trusted(function))), 6))
