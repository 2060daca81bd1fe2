"""What a module in grader_tests/ uses to declare its exercises. See docs/authoring.md."""

from mlcourse.exercises.base import Array, Calls, Rng, call
from mlcourse.exercises.choice import Choice
from mlcourse.exercises.derivation import Derivation, Steps, matrix
from mlcourse.exercises.function import Exercise
from mlcourse.exercises.stated import direct_value, slow_value

__all__ = [
    "Array",
    "Calls",
    "Choice",
    "Derivation",
    "Exercise",
    "Rng",
    "Steps",
    "call",
    "direct_value",
    "matrix",
    "slow_value",
]
