"""An exercise in which the student picks one option for each of several questions."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from mlcourse.errors import CourseError
from mlcourse.exercises.base import BaseExercise, Case, Function, Trial
from mlcourse.faults import Fault, Unusable


class Choice(BaseExercise):
    """The reference takes nothing and returns a dict from question to option."""

    kind = "choice"

    def __init__(self, reference: Function, *, options: Sequence[str]) -> None:
        super().__init__(reference)
        self.options = [option.lower() for option in options]

    def question(self, key: str, points: float, label: str) -> None:
        if key not in self.reference():
            raise CourseError(f"{self.name} has no answer to the question {key!r}")
        trial = Trial((), view=partial(self._picked, key))
        self.add_case(Case(key, label, points, lambda rng: [trial]))

    def _picked(self, key: str, answers: Any) -> str:
        if not isinstance(answers, dict):
            raise Unusable(Fault.TYPE, "return a dict from each question to one option")
        picks = {
            question: " ".join(pick.lower().split())
            for question, pick in answers.items()
            if isinstance(pick, str) and any(case.name == question for case in self.cases)
        }
        if not picks.get(key):
            raise Unusable(Fault.BLANK)
        if picks[key] not in self.options:
            raise Unusable(Fault.TYPE, f"the options are {', '.join(self.options)}")
        if self._is_guess({q: pick for q, pick in picks.items() if pick in self.options}):
            raise Unusable(Fault.GUESS)
        return picks[key]

    def _is_guess(self, picks: dict[str, str]) -> bool:
        """One option throughout, where that is not just a few questions answered with care."""
        if len(picks) < 3 or len(set(picks.values())) > 1:
            return False
        right = self.reference()
        wrong = sum(pick != " ".join(right[q].lower().split()) for q, pick in picks.items())
        return wrong > (0 if len(picks) == len(self.cases) else 1)
