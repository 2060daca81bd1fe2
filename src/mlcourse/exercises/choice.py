"""An exercise in which the student picks one option for each of several questions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from inspect import cleandoc
from itertools import chain, product
from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.exercises.base import Case, Function
from mlcourse.exercises.checks import call_text, checks_for
from mlcourse.exercises.compared import Mistake
from mlcourse.exercises.judged import AnswerKey, JudgedExercise, LazyAnswer, constant
from mlcourse.exercises.trials import Question, Trial, Verdict, Verdicts
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.checking.forms import option_in
from mlcourse.notebook_kit.faults import Fault, Unusable


class Choice(JudgedExercise):
    """Questions with options. The reference returns a dict from each question to its option."""

    kind = "choice"
    task = "choose"
    explained_by = "because"
    # Each question is marked by itself, and of three with two options, two must share one.
    most_lazy_share = 2 / 3

    def __init__(self, reference: Function, *, options: Sequence[str], **limits: Any) -> None:
        super().__init__(reference, rtol=0, atol=0, **limits)
        self.options = [option.lower() for option in options]
        self._by_picks: set[Function] = set()

    def question(self, key: str, points: float, label: str, *, because: str = "") -> None:
        """Give points to one pick. The worked solutions show `because`, which is Markdown."""
        if key not in self.reference():
            raise CourseError(f"{self.name} has no answer to the question {key!r}")
        trial = Trial((), view=partial(self._picked, key))
        self.add_case(Case(key, label, points, lambda rng: [trial], explanation=cleandoc(because)))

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

    def verdict(self, question: Question, outcome: Outcome) -> Verdict:
        """Add a note where a question has no valid option, which the server shows at once."""
        verdict = super().verdict(question, outcome)
        if verdict.fault in (Fault.TYPE, Fault.BLANK):
            return replace(verdict, note=verdict.detail)
        return verdict

    def _picked(self, key: str, answers: Any) -> str:
        """The option picked for one question. No problem's words depend on which one is right."""
        options = f"The options are {_listed(self.options)}."
        if not isinstance(answers, dict):
            keys = _listed(case.name for case in self.cases)
            raise Unusable(Fault.TYPE, f"Return a dict with the keys {keys}. {options}")
        if key not in answers:
            raise Unusable(Fault.BLANK, f"Your dict has no key `{key}`. {options}")
        pick = answers[key]
        if pick is None or (isinstance(pick, str) and not pick.strip()):
            raise Unusable(Fault.BLANK, f"`{key}` has no answer. {options}")
        if option_in(pick) not in self.options:
            raise Unusable(Fault.TYPE, f"The answer to `{key}` is not a valid option. {options}")
        return option_in(pick)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
