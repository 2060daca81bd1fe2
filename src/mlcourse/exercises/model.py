"""An exercise whose answer makes an object: a class, or a function that returns an estimator."""

from collections.abc import Callable
from typing import Any

from mlcourse.exercises.base import Function
from mlcourse.exercises.programmed import ProgrammedExercise
from mlcourse.exercises.scripts import script_trials


class Model(ProgrammedExercise):
    """An object to make. Each case is a script, whose result is compared with the reference's."""

    kind = "model"
    min_mistakes = 2
    min_right_forms = 1

    def __init__(self, reference: Function, **options: Any) -> None:
        super().__init__(reference, **options)
        self.noun = "class" if isinstance(reference, type) else self.noun

    def case(self, points: float, *, any_shape: bool = False) -> Callable[[Function], Function]:
        """Declare a script. With `any_shape`, its results need not have the reference's sizes."""
        return self.declaring(points, lambda script: script_trials(script, any_shape))

    def corner(self, points: float, *, any_shape: bool = False) -> Callable[[Function], Function]:
        """Declare a case that an answer with the right idea could still miss."""
        return self.declaring(points, lambda one: script_trials(one, any_shape), is_corner=True)
