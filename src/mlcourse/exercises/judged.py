"""An exercise that the judge marks. A kind overrides whatever it does in its own way."""

import inspect
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self, TypeAlias

import numpy as np

from mlcourse.errors import CourseError
from mlcourse.exercises import diagnosis, mutants, sources
from mlcourse.exercises.answer_key import AnswerKey
from mlcourse.exercises.base import BaseExercise, Function, GeneratedCell, is_positive, label_of
from mlcourse.exercises.checks import Checks
from mlcourse.exercises.shown import show_call
from mlcourse.exercises.trials import Question, Verdict, Verdicts, run_here
from mlcourse.faults import FailingExample, Fault, Unusable
from mlcourse.limits import LEAST_MEMORY_MB, OwnLimits
from mlcourse.naming import DECLARED_TEST, TEST_PREFIX
from mlcourse.runner.bans import CALCULUS
from mlcourse.runner.calls import Outcome
from mlcourse.values import close, conform, count_not_finite, is_plain, rebuilt

# Right values that come with a changed argument keep this share of the case's points.
CHANGED_SHARE = 0.5
LazyAnswer: TypeAlias = Callable[[Question], Outcome]


@dataclass(frozen=True, eq=False)
class Mistake:
    function: Function
    hint: str
    variants: tuple[dict[str, Any], ...]

    @property
    def name(self) -> str:
        return self.function.__name__


class JudgedExercise(BaseExercise):
    # What feedback calls the answer.
    noun = "function"
    # A value, unlike a definition, may be computed from any cell and bound again for other ends.
    is_value = False
    min_mistakes = 1
    min_right_forms = 0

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
        self.equivalents: dict[str, str] = {}
        self.accepts: Function | None = None
        self.any_shape = False
        # The loader fills these in.
        self.earlier: dict[str, JudgedExercise] = {}
        # What no trial may carry to a student's process. The loader adds the other references.
        self.secrets: Sequence[object] = [reference]

    # ---- Declaring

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

    # ---- The notebook

    def cells(self, assignment: str, namespace: dict[str, Any]) -> list[GeneratedCell]:
        if not self.cases:
            raise CourseError(f"{self.name} has nothing that is worth points")
        for ban in set(self.banned) - {CALCULUS}:
            try:
                pkgutil.resolve_name(ban)
            except (ImportError, AttributeError, ValueError):
                raise CourseError(
                    f"{self.name} bans {ban!r}, which is not a full name such as numpy.linalg.norm"
                ) from None
        checks = self.public_checks(namespace)
        test = (
            f"{checks.source}\n### BEGIN HIDDEN TESTS\n"
            "from mlcourse.judging.in_kernel import grade_in_kernel\n"
            f'{DECLARED_TEST}"{assignment}", "{self.name}", {self.name})\n### END HIDDEN TESTS'
        )
        graded = {"grade": True, "points": self.points}
        return [
            GeneratedCell(self.name, self.answer_cell(), flags={"locked": False, "solution": True}),
            GeneratedCell(TEST_PREFIX + self.name, test, flags=graded, toolkit=checks.toolkit),
        ]

    def answer_cell(self) -> str:
        """The reference, with what students must write in nbgrader's solution regions."""
        return sources.with_solution_regions(self.reference)

    def public_checks(self, namespace: dict[str, Any]) -> Checks:
        raise NotImplementedError

    def needs(self) -> set[str]:
        """The names that the notebook must supply to the reference."""
        used = sources.global_names(sources.definition_of(self.reference))
        return used & set(sources.globals_of(self.reference)) - {self.name}

    @property
    def builds_on(self) -> set[str]:
        """The earlier exercises that the answer is computed from."""
        return set()

    def names_for_checks(self, namespace: dict[str, Any]) -> dict[str, Any]:
        """What the public checks find in the reference's notebook."""
        return namespace

    def as_in_notebook(self, form: Function, namespace: dict[str, Any]) -> Any:
        """What the exercise's name stands for in a notebook that has this answer."""
        return form

    def as_answer(self, form: Function, variant: Mapping[str, Any] | None = None) -> str:
        """A mistake or right form as a student would hand it in."""
        return sources.as_answer(form, self.name, variant)

    # ---- The verdict

    def after_setup(self, namespace: Callable[[], Mapping[str, Any]]) -> Self:
        """The exercise, told how to get at what the notebook's set-up cells define."""
        return self

    def runnable(self, form: Function) -> Function:
        """What trials are put to, for the reference, a mistake or a right form."""
        return form

    def verdict(self, question: Question, outcome: Outcome) -> Verdict:
        if outcome.error:
            return Verdict(outcome, Fault.ERROR)
        got = outcome.value
        try:
            if question.trial.view:
                got = question.trial.view(got)
            conformed = self.conformed(got, question.expected)
        except Unusable as problem:
            return Verdict(outcome, problem.fault, problem.detail, got)
        if self._accepted(conformed, question):
            passed = Verdict(outcome, got=conformed)
            changed = replace(passed, fault=Fault.CHANGED, share=CHANGED_SHARE)
            return changed if outcome.changed else passed
        broken = count_not_finite(conformed) > count_not_finite(question.expected)
        return Verdict(outcome, Fault.NAN if broken else Fault.VALUE, got=conformed)

    def conformed(self, got: Any, expected: Any) -> Any:
        return conform(got, expected, self.any_shape)

    def _accepted(self, got: Any, question: Question) -> bool:
        trial = question.trial
        if not self.accepts:
            return close(got, question.expected, self.rtol, self.atol)
        if not is_plain(expected := question.expected):
            got, expected = rebuilt(got, expected), rebuilt(conform(expected, expected), expected)
        try:
            with np.errstate(all="ignore"):
                return bool(self.accepts(got, expected, *trial.args, **trial.kwargs))
        except (ValueError, LookupError, ArithmeticError):
            # Such as a NaN used as an index. The reference passes, so the result is at fault.
            return False

    # ---- Feedback

    def diagnose(self, key: AnswerKey, verdicts: Verdicts) -> str:
        """A hint, or nothing where the evidence is thin. Every case has been reached."""
        matches = self.matching_mistakes(key, verdicts)
        if len(matches) == 1:
            return matches[0].hint
        return diagnosis.general_diagnosis(key, verdicts)

    def matching_mistakes(self, key: AnswerKey, verdicts: Verdicts) -> list[Mistake]:
        return diagnosis.matching_mistakes(key, verdicts)

    def may_show(self, question: Question) -> bool:
        """Whether feedback may show this question, drawn from a public seed, and its answer."""
        return True

    def failing_example(self, question: Question, verdict: Verdict) -> FailingExample:
        return show_call(self, question, verdict)

    # ---- The audit

    def declaration_problems(self) -> Iterator[str]:
        if len(self.mistakes) < self.min_mistakes:
            yield f"declare at least {self.min_mistakes} mistakes"
        if len(self.right_forms) < self.min_right_forms:
            yield f"declare at least {self.min_right_forms} other right forms"
        for ban in self.banned:
            if ban != CALCULUS and ban.rsplit(".", 1)[-1].lower() not in self.contract():
                yield f"the docstring does not mention the ban on {ban}"

    def contract(self) -> str:
        """What the student is told, in lower case."""
        return sources.docstrings_of(self.reference).lower().replace("scikit-learn", "sklearn")

    def lazy_answers(self, key: AnswerKey) -> list[LazyAnswer]:
        """Answers that compute nothing."""

        def echo(index: int, question: Question) -> Outcome:
            return question.put(run_here(lambda *args, **kwargs: args[index]))

        return [*(partial(echo, index) for index in range(3)), *map(constant, (None, 0.0, 1.0))]

    def mutants(self) -> Iterator[tuple[str, Function]]:
        return mutants.mutants(self.reference)

    def advice(self, key: AnswerKey) -> Iterator[str]:
        """What would be better, and does not fail the audit."""
        return iter(())


def constant(value: Any) -> LazyAnswer:
    return lambda question: question.put(lambda requests: [Outcome(value)])
