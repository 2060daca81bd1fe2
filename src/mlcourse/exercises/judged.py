"""An exercise that the judge marks. A kind overrides whatever it does in its own way."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from typing import Any, Self, TypeAlias

from mlcourse.course.errors import CourseError
from mlcourse.course.limits import LEAST_MEMORY_MB, OwnLimits
from mlcourse.course.naming import DECLARED_TEST, TEST_PREFIX
from mlcourse.exercises import diagnosis, mutants, sources
from mlcourse.exercises.answer_key import AnswerKey
from mlcourse.exercises.base import BaseExercise, Function, GeneratedCell, is_positive, label_of
from mlcourse.exercises.code_writer import CodeWriter
from mlcourse.exercises.corners import CORNERS_SHARE, credit_with_corners
from mlcourse.exercises.shown import WrittenOut, written_out
from mlcourse.exercises.trials import Credit, Question, Verdict, Verdicts, plain_credit, run_here
from mlcourse.notebook_kit.calling.bans import CALCULUS, exists
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.calling.snippets import Shown, Snippet
from mlcourse.notebook_kit.checking.drawn import Drawn
from mlcourse.notebook_kit.checking.likeness import resembled
from mlcourse.notebook_kit.checking.relations import relation_in
from mlcourse.notebook_kit.checking.rule import Rule
from mlcourse.notebook_kit.faults import FailingExample, Fault, Unusable

# Right values that come with a changed argument keep this share of the case's points.
CHANGED_SHARE = 0.5
LazyAnswer: TypeAlias = Callable[[Question], Outcome]
RunSnippet: TypeAlias = Callable[[Snippet], tuple[Outcome, Shown] | None]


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
    # Whether small changes to a wrong answer are tried, to find the line of its bug.
    tries_edits = False
    # Whether any case gives points for a figure, by whatever method it was reached.
    is_scored = False
    min_mistakes = 1
    min_right_forms = 0
    # The audit lets an answer that computes nothing earn this share of the points.
    most_lazy_share = 0.1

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
        if self.has_corners and not any(case.is_main for case in self.cases):
            raise CourseError(f"{self.name} has only corners; declare its main idea with `case`")
        for ban in self.banned:
            if not exists(ban):
                raise CourseError(
                    f"{self.name} bans {ban!r}, which is not a full name such as numpy.linalg.norm"
                )
        checks = self.public_checks(namespace)
        test = (
            f"{checks}\n### BEGIN HIDDEN TESTS\n"
            "from mlcourse.judging.in_kernel import grade_in_kernel\n"
            f'{DECLARED_TEST}"{assignment}", "{self.name}", {self.name})\n### END HIDDEN TESTS'
        )
        graded = {"grade": True, "points": self.points}
        return [
            GeneratedCell(self.name, self.answer_cell(), flags={"locked": False, "solution": True}),
            GeneratedCell(TEST_PREFIX + self.name, test, flags=graded),
        ]

    def answer_cell(self) -> str:
        """The reference, with what students must write in nbgrader's solution regions."""
        return sources.with_solution_regions(self.reference)

    def public_checks(self, namespace: dict[str, Any]) -> str:
        """The source of its check cell."""
        raise NotImplementedError

    def drawn_checks(self, namespace: Mapping[str, Any]) -> Drawn:
        """What the toolkit cell holds for it, beyond its bans."""
        return Drawn()

    def snippet(self, question: Question, writer: CodeWriter) -> tuple[Snippet, bool]:
        """The question as code, and whether that ends in a result to compare."""
        trial = question.trial
        names = list(inspect.signature(self.reference).parameters)
        names += [f"argument_{n}" for n in range(len(names), len(trial.args))]
        given = dict(zip(names, trial.args, strict=False))
        inputs = [writer.assignment(name, value) for name, value in (given | trial.kwargs).items()]
        listed = ", ".join([*given, *(f"{key}={key}" for key in trial.kwargs)])
        return Snippet(writer.code(*filter(None, inputs)), f"{self.name}({listed})"), True

    def given_symbols(self) -> list[tuple[str, str]]:
        """The name and assumption of each SymPy symbol that its check cell makes."""
        return []

    def needs(self) -> set[str]:
        """The names that the notebook must supply to the reference."""
        used = sources.global_names(sources.definition_of(self.reference))
        return used & set(sources.globals_of(self.reference)) - {self.name}

    @property
    def builds_on(self) -> set[str]:
        """The earlier exercises that the reference calls, or is computed from."""
        return self.needs() & set(self.earlier)

    def names_for_checks(self, namespace: dict[str, Any]) -> dict[str, Any]:
        """What the public checks find in the reference's notebook."""
        return namespace

    def as_in_notebook(self, form: Function, namespace: dict[str, Any]) -> Any:
        """What the exercise's name stands for in a notebook that has this answer."""
        return form

    def as_answer(self, form: Function, variant: Mapping[str, Any] | None = None) -> str:
        """A mistake or right form as a student would hand it in."""
        return sources.as_answer(form, self.name, variant, self.builds_on)

    # ---- The verdict

    def after_setup(self, namespace: Callable[[], Mapping[str, Any]]) -> Self:
        """The exercise, told how to get at what the notebook's set-up cells define."""
        return self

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

    @property
    def has_corners(self) -> bool:
        return any(case.is_corner for case in self.cases)

    def credit(self, key: AnswerKey, verdicts: Verdicts) -> list[Credit]:
        if self.has_corners:
            return credit_with_corners(key, verdicts)
        return plain_credit(self.cases, verdicts)

    # ---- Feedback

    def diagnose(self, key: AnswerKey, verdicts: Verdicts) -> str:
        """The cause, or nothing where the evidence is thin. Every case has been reached."""
        matches = self.matching_mistakes(key, verdicts)
        if len(matches) == 1:
            return matches[0].hint
        if not (seen := key.seen(verdicts)) or any(v.note for v in chain(*verdicts) if not v.share):
            return ""
        if not matches and (hint := resembled(seen, key.mistake_sketches)):
            return hint
        return relation_in(seen)

    def diagnose_code(self, key: AnswerKey, verdicts: Verdicts, code: str) -> str:
        """The cause, where it takes the answer's source as well as its results to tell."""
        return ""

    def clues(self, key: AnswerKey, verdicts: Verdicts) -> str:
        """Where to look, for an answer whose cause is not known."""
        return ""

    def matching_mistakes(self, key: AnswerKey, verdicts: Verdicts) -> list[Mistake]:
        return diagnosis.matching_mistakes(key, verdicts)

    def may_show(self, question: Question) -> bool:
        """Whether feedback may show this question, drawn from a public seed, and its answer."""
        return True

    def failing_example(
        self, question: Question, verdict: Verdict, run: RunSnippet
    ) -> FailingExample | None:
        """Code that was seen to fail as the question did. `run` tries it beside the answer."""
        for exactly in (False, True):
            if (written := _written_out(self, question, exactly)) and (
                ran := run(written.check.snippet)
            ):
                (outcome, shown), check = ran, written.check
                found = check.compare(outcome, self.rule, self.name, written.given)
                if found.fault and outcome.error == verdict.outcome.error:
                    return check.example(found, shown, self.rule, written.given)
        return None

    # ---- The audit

    def declaration_problems(self) -> Iterator[str]:
        if len(self.mistakes) < self.min_mistakes:
            yield f"declare at least {self.min_mistakes} mistakes"
        if len(self.right_forms) < self.min_right_forms:
            yield f"declare at least {self.min_right_forms} other right forms"
        corners = sum(case.points for case in self.cases if case.is_corner)
        if corners > CORNERS_SHARE * self.points + 1e-6:
            yield f"its corners carry more than {CORNERS_SHARE:.0%} of the points"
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


_signature = lru_cache(maxsize=512)(inspect.signature)


@lru_cache(maxsize=4096)
def _written_out(exercise: JudgedExercise, question: Question, exactly: bool) -> WrittenOut | None:
    return written_out(exercise, question, exactly=exactly)


def constant(value: Any) -> LazyAnswer:
    return lambda question: question.put(lambda requests: [Outcome(value)])
