"""An exercise in which the student picks one option for each of several questions."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, product
from typing import Any

from mlcourse.checking.forms import option_in
from mlcourse.errors import CourseError
from mlcourse.exercises.answer_key import AnswerKey
from mlcourse.exercises.base import Case, Function
from mlcourse.exercises.checks import call_text, checks_for
from mlcourse.exercises.judged import JudgedExercise, LazyAnswer, Mistake, constant
from mlcourse.exercises.trials import Question, Trial, Verdict, Verdicts
from mlcourse.faults import Fault, Unusable


class Choice(JudgedExercise):
    """The reference takes nothing and returns a dict from question to option."""

    kind = "choice"
    task = "choose"

    def __init__(self, reference: Function, *, options: Sequence[str], **limits: Any) -> None:
        super().__init__(reference, rtol=0, atol=0, **limits)
        self.options = [option.lower() for option in options]
        self._by_picks: set[Function] = set()

    def question(self, key: str, points: float, label: str) -> None:
        if key not in self.reference():
            raise CourseError(f"{self.name} has no answer to the question {key!r}")
        trial = Trial((), view=partial(self._picked, key))
        self.add_case(Case(key, label, points, lambda rng: [trial]))

    def wrong_picks(self, name: str, hint: str, picks: Mapping[str, str | Sequence[str]]) -> None:
        """Declare a mistake by the picks in which it differs from the reference.

        A list of options stands for any one of them.
        """
        lists = {key: [pick] if isinstance(pick, str) else pick for key, pick in picks.items()}
        for key, options in lists.items():
            if key not in self.reference() or set(map(str.lower, options)) - set(self.options):
                raise CourseError(f"{self.name} has no question {key!r} with the options {options}")
        ways = [dict(zip(lists, options, strict=True)) for options in product(*lists.values())]

        def wrong(way: int = 0) -> dict[str, str]:
            return {**self.reference(), **ways[way]}

        wrong.__name__, wrong.__doc__ = name, hint
        self._by_picks.add(self.mistake(way=range(len(ways)))(wrong))

    def public_checks(self, namespace: dict[str, Any]) -> str:
        questions = [case.name for case in self.cases]
        line = call_text("check_choices", f"{self.name}()", repr(questions), repr(self.options))
        return checks_for(self.name, [line])

    def as_answer(self, form: Function, variant: Mapping[str, Any] | None = None) -> str:
        if form in self._by_picks:
            return f"def {self.name}():\n    return {form(**variant or {})!r}"
        return super().as_answer(form, variant)

    def diagnose(self, key: AnswerKey, verdicts: Verdicts) -> str:
        return " ".join(match.hint for match in self.matching_mistakes(key, verdicts))

    def matching_mistakes(self, key: AnswerKey, verdicts: Verdicts) -> list[Mistake]:
        """Questions are independent, so a mistake matches if all its wrong picks were made."""

        def wrong_picks(found: Iterable[list[Verdict]]) -> set[tuple[int, str]]:
            return {(n, v.got) for n, v in enumerate(chain(*found)) if v.fault == Fault.VALUE}

        known = [(mistake, wrong_picks(found)) for mistake, found in key.mistake_verdicts]
        made = [(m, picks) for m, picks in known if picks and picks <= wrong_picks(verdicts)]
        widest = [m for m, picks in made if not any(picks < other for _, other in made)]
        return list(dict.fromkeys(widest))

    def may_show(self, question: Question) -> bool:
        return False

    def lazy_answers(self, key: AnswerKey) -> list[LazyAnswer]:
        keys = [case.name for case in self.cases]
        throughout = [
            constant(dict.fromkeys(keys, question.expected)) for question in key.questions
        ]
        return [*super().lazy_answers(key), *throughout]

    def _picked(self, key: str, answers: Any) -> str:
        if not isinstance(answers, dict):
            raise Unusable(Fault.TYPE, "return a dict from each question to one option")
        picks = {
            question: option_in(pick)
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
        wrong = sum(pick != option_in(right[q]) for q, pick in picks.items())
        return wrong > (0 if len(picks) == len(self.cases) else 1)
