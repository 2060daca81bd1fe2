"""An exercise whose answers are put to trials: its other forms, and the verdict on one result."""

import hashlib
import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from mlcourse.course.errors import CourseError
from mlcourse.course.limits import LEAST_MEMORY_MB, OwnLimits
from mlcourse.exercises.base import (
    BaseExercise,
    Case,
    Function,
    is_positive,
    label_of,
    quietly,
)
from mlcourse.exercises.code_writer import CodeWriter
from mlcourse.exercises.places import explained
from mlcourse.exercises.trials import Question, Verdict, run_here
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.calling.snippets import Snippet
from mlcourse.notebook_kit.checking.rule import Rule
from mlcourse.notebook_kit.faults import Fault, Unusable

# Right values that come with a changed argument keep this share of the case's points.
CHANGED_SHARE = 0.5
_signature = lru_cache(maxsize=512)(inspect.signature)


@dataclass(frozen=True, eq=False)
class Mistake:
    function: Function
    hint: str
    variants: tuple[dict[str, Any], ...]

    @property
    def name(self) -> str:
        return self.function.__name__


class ComparedExercise(BaseExercise):
    # A value, unlike a definition, may be computed from any cell and bound again for other ends.
    is_value = False

    def __init__(
        self,
        reference: Function,
        *,
        rtol: float = 1e-9,
        atol: float = 1e-9,
        banned: Sequence[str] = (),
        seconds: float | None = None,
        memory_mb: int | None = None,
    ) -> None:
        super().__init__(reference)
        if isinstance(banned, str):
            raise CourseError(f"`banned` takes a list, as in banned=[{banned!r}]")
        if not all(number == 0 or is_positive(number) for number in (rtol, atol)):
            raise CourseError("`rtol` and `atol` must be numbers, and not negative")
        if seconds is not None and not is_positive(seconds):
            raise CourseError(f"`seconds` must be a number above 0, not {seconds!r}")
        if memory_mb is not None and not (is_positive(memory_mb) and memory_mb >= LEAST_MEMORY_MB):
            raise CourseError(f"`memory_mb` must be at least {LEAST_MEMORY_MB}, not {memory_mb!r}")
        self.banned, self.rtol, self.atol = tuple(banned), rtol, atol
        self.limits = OwnLimits(seconds or 0, int(memory_mb or 0))
        self.mistakes: list[Mistake] = []
        self.right_forms: list[Function] = []
        self.probes: list[Case] = []
        self.equivalents: dict[str, str] = {}
        self.accepts: Function | None = None
        self.any_shape = False
        # What no trial may carry to a student's process. The loader adds the other references.
        self.secrets: Sequence[object] = [reference]

    def mistake(self, function: Function | None = None, /, **variants: Sequence[Any]) -> Any:
        """Declare a wrong answer. Its docstring is the hint for a student who matches it.

        `@mistake(eps=[1e-7, 1e-12])` declares it once for each value of its argument `eps`.
        """

        def declare(wrong: Function) -> Function:
            if variants and inspect.isclass(wrong):
                raise CourseError("only a function can be a family of mistakes")
            settings = [{key: value} for key, values in variants.items() for value in values]
            self.mistakes.append(Mistake(wrong, label_of(wrong), tuple(settings or [{}])))
            return wrong

        return declare(function) if function else declare

    def also_right(self, function: Function) -> Function:
        """Declare another right answer, which must get full marks."""
        self.right_forms.append(function)
        return function

    def equivalent(self, mutant: str, because: str) -> None:
        """Say why a mutant that `mlcourse audit` names is still a right answer."""
        self.equivalents[mutant] = because

    def wrong_forms(self) -> list[tuple[Mistake, Function]]:
        """Each mistake, once for each member of its family."""
        return [
            (mistake, partial(mistake.function, **variant))
            for mistake in self.mistakes
            for variant in mistake.variants
        ]

    def runnable(self, form: Function) -> Function:
        """What trials are put to, for the reference, a mistake or a right form."""
        return form

    @property
    def rule(self) -> Rule:
        return Rule(self.rtol, self.atol, self.any_shape, accepts=self.accepts)

    def arguments(self, question: Question) -> dict[str, Any]:
        """Those of its one call, by name and with the defaults."""
        trial = question.trial
        if not (trial.args or trial.kwargs):
            return {}
        bound = _signature(self.reference).bind(*trial.args, **trial.kwargs)
        bound.apply_defaults()
        return dict(bound.arguments)

    def verdict(self, question: Question, outcome: Outcome) -> Verdict:
        if outcome.error:
            return Verdict(outcome, Fault.ERROR)
        trial = question.trial
        try:
            got = trial.view(outcome.value) if trial.view else outcome.value
        except Unusable as problem:
            return Verdict(outcome, problem.fault, problem.detail, outcome.value)
        found = self.rule.compare(got, question.expected, (trial.args, trial.kwargs))
        if outcome.changed and not found.fault:
            return Verdict(outcome, Fault.CHANGED, got=found.got, share=CHANGED_SHARE)
        return Verdict(outcome, found.fault, found.detail, found.got)

    def passes(self, question: Question) -> Callable[[Any], bool] | None:
        """Tries a conformed result, where several are right."""
        arguments = question.trial.args, question.trial.kwargs
        passes = partial(self.rule.passes, expected=question.expected, arguments=arguments)
        return passes if self.accepts else None

    def snippet(self, question: Question, writer: CodeWriter) -> tuple[Snippet, bool]:
        """The question as code, and whether that ends in a result to compare."""
        trial = question.trial
        names = list(inspect.signature(self.reference).parameters)
        names += [f"argument_{n}" for n in range(len(names), len(trial.args))]
        given = dict(zip(names, trial.args, strict=False))
        inputs = [writer.assignment(name, value) for name, value in (given | trial.kwargs).items()]
        listed = ", ".join([*given, *(f"{key}={key}" for key in trial.kwargs)])
        return Snippet(writer.code(*filter(None, inputs)), f"{self.name}({listed})"), True

    def fails(self, form: Function, questions: Iterable[Question]) -> bool:
        """Whether an answer of the course's own fails any of these, in this process."""
        run = run_here(self.runnable(form))
        with quietly():
            return any(self.verdict(question, question.put(run)).fault for question in questions)


def drawn_questions(exercise: ComparedExercise, case: Case, seed: int) -> list[Question]:
    key = hashlib.sha256(f"{seed}/{exercise.name}/{case.name}".encode()).digest()
    reference = exercise.runnable(exercise.reference)
    try:
        trials = case.draw(np.random.default_rng(int.from_bytes(key)))
        return [trial.set(case, reference, exercise.secrets) for trial in trials]
    except Unusable as problem:
        raise CourseError(f"the reference is unusable: {problem}") from problem


def set_questions(exercise: ComparedExercise, case: Case, seed: int) -> list[Question]:
    """The case's questions under this seed, all of which the reference passes."""
    with explained(case.place), quietly():
        if not (questions := drawn_questions(exercise, case, seed)):
            raise CourseError(f"the case {case.name} yields no arguments")
        for question in questions:
            verdict = exercise.verdict(question, question.of_reference)
            if verdict.fault:
                cause = verdict.note or verdict.fault
                raise CourseError(f"the reference itself fails the case {case.name} ({cause})")
    return questions
