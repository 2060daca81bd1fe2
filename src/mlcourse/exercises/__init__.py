"""What a module in grader_tests/ uses to declare its exercises. See docs/authoring.md."""

from mlcourse.exercises.base import Array, Calls, Rng
from mlcourse.exercises.choice import Choice
from mlcourse.exercises.derivation import Derivation, Steps
from mlcourse.exercises.function import Exercise
from mlcourse.exercises.model import Model
from mlcourse.exercises.plot import Plot
from mlcourse.exercises.scoring import Share
from mlcourse.exercises.scripts import Raised, Script, apply, construct
from mlcourse.exercises.stated import direct_value, slow_value
from mlcourse.exercises.symbols import matrix
from mlcourse.exercises.trials import call
from mlcourse.exercises.variable import Variable
from mlcourse.exercises.written import Written

__all__ = [
    "Array",
    "Calls",
    "Choice",
    "Derivation",
    "Exercise",
    "Model",
    "Plot",
    "Raised",
    "Rng",
    "Script",
    "Share",
    "Steps",
    "Variable",
    "Written",
    "apply",
    "call",
    "construct",
    "direct_value",
    "matrix",
    "slow_value",
]
