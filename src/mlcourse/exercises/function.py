"""An exercise in which the student implements a function."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.exercises.base import Function
from mlcourse.exercises.invariances import unlike_response
from mlcourse.exercises.judged import AnswerKey, LazyAnswer, constant
from mlcourse.exercises.misreadings import hint_with_constants, misreading_in
from mlcourse.exercises.programmed import ProgrammedExercise
from mlcourse.exercises.scripts import Handle
from mlcourse.exercises.shown import public_key
from mlcourse.exercises.trials import Ask, Trial, Verdicts
from mlcourse.notebook_kit.checking.rule import Rule


class Exercise(ProgrammedExercise):
    """A function to write. With `indices`, its result indexes arrays, so a float does not pass."""

    kind = "function"
    min_mistakes = 3
    min_right_forms = 2

    def __init__(self, reference: Function, *, indices: bool = False, **options: Any) -> None:
        if inspect.isclass(reference):
            raise CourseError(f"{reference.__name__} is a class, so declare it with Model(...)")
        super().__init__(reference, **options)
        self.indices = indices

    def case(self, points: float) -> Callable[[Function], Function]:
        """Declare a hidden case: given a generator, it returns arguments or yields several sets."""
        return self.declaring(points, lambda draw: lambda rng: trials_in(draw(rng)))

    def corner(self, points: float) -> Callable[[Function], Function]:
        """Declare a case that an answer with the right idea could still miss."""
        return self.declaring(points, lambda draw: lambda rng: trials_in(draw(rng)), is_corner=True)

    def stated(
        self, points: float, values: Mapping[str, Function]
    ) -> Callable[[Function], Function]:
        """Declare a case on fixed inputs. `values` reads each stated value off the results."""
        return self.declaring(points, lambda draw: lambda rng: trials_in(draw()), stated=values)

    @property
    def rule(self) -> Rule:
        return Rule(self.rtol, self.atol, self.any_shape, self.indices, self.accepts)

    def diagnose(self, key: AnswerKey, verdicts: Verdicts) -> str:
        return super().diagnose(key, verdicts) or misreading_in(key, verdicts)

    def diagnose_code(self, key: AnswerKey, verdicts: Verdicts, code: str) -> str:
        return hint_with_constants(key, verdicts, code)

    def diagnose_by_probing(self, ask: Ask) -> str:
        return super().diagnose_by_probing(ask) or unlike_response(self, ask)

    def lazy_answers(self, key: AnswerKey) -> list[LazyAnswer]:
        """Among them, each result that a student could copy from a public check."""
        return [*super().lazy_answers(key), *self.lucky_answers(public_key(self))]

    def lucky_answers(self, key: AnswerKey) -> list[LazyAnswer]:
        return [constant(case[0].expected) for case in key.cases]


def trials_in(drawn: Any) -> list[Trial]:
    trials = []
    for one in drawn if inspect.isgenerator(drawn) else [drawn]:
        if isinstance(one, Handle):
            raise CourseError("this case is a script, so declare the exercise with Model(...)")
        trials.append(
            one if isinstance(one, Trial) else Trial(one if isinstance(one, tuple) else (one,))
        )
    return trials
