"""An exercise that the judge marks, and its questions under one seed.

A kind of exercise overrides whatever it does in its own way.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import Any, Self, TypeAlias

from mlcourse.course.errors import CourseError
from mlcourse.course.naming import DECLARED_TEST, TEST_PREFIX
from mlcourse.exercises import diagnosis, mutants, sources
from mlcourse.exercises.base import Function, GeneratedCell, quietly
from mlcourse.exercises.compared import ComparedExercise, Mistake, set_questions
from mlcourse.exercises.corners import CORNERS_SHARE, credit_with_corners, ordinary_trials
from mlcourse.exercises.trials import (
    Ask,
    Credit,
    Question,
    Tried,
    Verdict,
    Verdicts,
    plain_credit,
    put_all,
    run_here,
)
from mlcourse.exercises.written_out import written_out
from mlcourse.notebook_kit.calling.bans import CALCULUS, exists
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.calling.snippets import Shown, Snippet
from mlcourse.notebook_kit.checking.drawn import Drawn
from mlcourse.notebook_kit.checking.evidence import Seen
from mlcourse.notebook_kit.checking.likeness import Sketches, resembled, sketch
from mlcourse.notebook_kit.checking.relations import relation_in
from mlcourse.notebook_kit.checking.traits import Traits, sizes_of, traits_of
from mlcourse.notebook_kit.faults import FailingExample, Fault

LazyAnswer: TypeAlias = Callable[[Question], Outcome]
RunSnippet: TypeAlias = Callable[[Snippet], tuple[Outcome, Shown] | None]
written_out_once = lru_cache(maxsize=4096)(written_out)


class AnswerKey:
    """An exercise's questions under one seed, and the points that verdicts on them earn."""

    def __init__(
        self, exercise: "JudgedExercise", seed: int, cases: list[list[Question]] | None = None
    ) -> None:
        """`cases` are the seed's questions, if they have been drawn already."""
        self.exercise = exercise
        self.cases = cases or [set_questions(exercise, case, seed) for case in exercise.cases]

    @property
    def questions(self) -> list[Question]:
        return [question for case in self.cases for question in case]

    @cached_property
    def places(self) -> dict[Question, tuple[int, int]]:
        return {q: (i, j) for i, case in enumerate(self.cases) for j, q in enumerate(case)}

    @cached_property
    def traits(self) -> list[list[Traits]]:
        return [[traits_of(self.exercise.arguments(q)) for q in case] for case in self.cases]

    @cached_property
    def ordinary(self) -> list[list[bool]]:
        return ordinary_trials(self.exercise.cases, self.traits)

    @cached_property
    def rounds(self) -> list[list[Question]]:
        """The order of asking. A hang on a corner must not come before the main idea is seen."""
        if not self.exercise.has_corners:
            return self.cases
        rounds = [
            [q for q, is_ordinary in zip(*pair, strict=True) if is_ordinary == first]
            for first in (True, False)
            for pair in zip(self.cases, self.ordinary, strict=True)
        ]
        return list(filter(None, rounds))

    def verdicts(self, outcomes: Sequence[Sequence[Outcome]], stopped: Fault | None) -> Verdicts:
        """Judge the outcomes of the first few rounds. `stopped` is why there are no more."""
        found: dict[Question, Verdict] = {}
        for number, questions in enumerate(self.rounds):
            if number < len(outcomes):
                pairs = zip(questions, outcomes[number], strict=True)
                found |= {q: self.exercise.verdict(q, outcome) for q, outcome in pairs}
            else:
                fault = stopped if stopped and number == len(outcomes) else Fault.UNREACHED
                found |= dict.fromkeys(questions, Verdict(Outcome(), fault))
        return [[found[question] for question in case] for case in self.cases]

    def credit(self, verdicts: Verdicts) -> list[Credit]:
        credits, cases = self.exercise.credit(self, verdicts), self.exercise.cases
        # Stated values are public, so by themselves they show nothing.
        if any(one.points for one, case in zip(credits, cases, strict=True) if not case.stated):
            return credits
        return [Credit(0.0)] * len(cases)

    def earned(self, verdicts: Verdicts) -> list[float]:
        return [one.points for one in self.credit(verdicts)]

    def tried(self, verdicts: Verdicts) -> list[list[Tried]]:
        rows = zip(self.cases, verdicts, self.traits, self.ordinary, strict=True)
        return [[Tried(*one) for one in zip(*row, strict=True)] for row in rows]

    def seen(self, verdicts: Verdicts) -> list[Seen]:
        """The evidence for a diagnosis, from the trials that are compared with the reference."""
        return [
            Seen(
                *(v.fault, v.got, q.expected, v.outcome.error, v.outcome.message, is_ordinary),
                *(sizes_of(self.exercise.arguments(q)), traits, self.exercise.passes(q)),
                *(self.exercise.atol, self.exercise.rtol),
            )
            for q, v, traits, is_ordinary in chain(*self.tried(verdicts))
            if q.trial.is_compared
        ]

    def try_trusted(self, form: Function) -> Verdicts:
        """Judge an answer of the course's own, in this process."""
        run = run_here(self.exercise.runnable(form))
        with quietly():
            return [list(map(self.exercise.verdict, c, put_all(c, run))) for c in self.cases]

    @cached_property
    def mistake_verdicts(self) -> list[tuple[Mistake, Verdicts]]:
        return [(mistake, self.try_trusted(form)) for mistake, form in self.exercise.wrong_forms()]

    @cached_property
    def mistake_sketches(self) -> list[tuple[str, Sketches]]:
        """Each with its mistake's hint."""
        return [(mistake.hint, self.sketches(found)) for mistake, found in self.mistake_verdicts]

    def sketches(self, verdicts: Verdicts) -> Sketches:
        return {n: sketch(one) for n, one in enumerate(self.seen(verdicts)) if one.is_wrong}


class JudgedExercise(ComparedExercise):
    # What feedback calls the answer.
    noun = "function"
    # Whether small changes to a wrong answer are tried, to find the line of its bug.
    tries_edits = False
    # Whether the answer's result is the plot that it draws, and not what it returns.
    draws = False
    # Whether any case gives points for a figure, by whatever method it was reached.
    is_scored = False
    # The keyword by which each case gets its explanation, if it should have one.
    explained_by = ""
    min_mistakes = 1
    min_right_forms = 0
    # The audit lets an answer that computes nothing earn this share of the points.
    most_lazy_share = 0.1
    # The exercises above it, by name, which the loader fills in.
    earlier: Mapping[str, "JudgedExercise"] = {}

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

    @property
    def has_corners(self) -> bool:
        return any(case.is_corner for case in self.cases)

    def credit(self, key: AnswerKey, verdicts: Verdicts) -> list[Credit]:
        credits = plain_credit(self.cases, verdicts)
        if self.has_corners and all(verdicts):
            return credit_with_corners(self, key.tried(verdicts), credits)
        return credits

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

    def diagnose_by_probing(self, ask: Ask) -> str:
        """The cause, where it takes further calls of the answer to tell. They must be public."""
        return ""

    def clues(self, key: AnswerKey, verdicts: Verdicts) -> str:
        """Where to look, for an answer whose cause is not known."""
        return ""

    def matching_mistakes(self, key: AnswerKey, verdicts: Verdicts) -> list[Mistake]:
        return diagnosis.matching_mistakes(verdicts, lambda: key.mistake_verdicts, self.atol)

    def may_show(self, question: Question) -> bool:
        """Whether feedback may show this question, drawn from a public seed, and its answer."""
        return True

    def failing_example(
        self, question: Question, verdict: Verdict, run: RunSnippet
    ) -> FailingExample | None:
        """Code that was seen to fail as the question did. `run` tries it beside the answer."""
        for exactly in (False, True):
            if (written := written_out_once(self, question, exactly=exactly)) and (
                ran := run(written.check.snippet)
            ):
                (outcome, shown), check = ran, written.check
                found = check.compare(outcome, self.rule, self.name, written.given)
                if found.fault and outcome.error == verdict.outcome.error:
                    return check.example(found, shown, self.rule, written.given, outcome.value)
        return None

    def illustration(self) -> Snippet | None:
        """For one that `draws`: code that calls the answer on a public input."""
        return None

    # ---- The audit

    def declaration_problems(self) -> Iterator[str]:
        """What would cost a student marks unfairly."""
        for ban in self.banned:
            if ban != CALCULUS and ban.rsplit(".", 1)[-1].lower() not in self.contract():
                yield f"the docstring does not mention the ban on {ban}"

    def missing_forms(self) -> Iterator[str]:
        """The hand-written answers that only a strict audit demands."""
        if len(self.mistakes) < self.min_mistakes:
            yield f"it has {len(self.mistakes)} of {self.min_mistakes} mistakes, which give hints"
        if len(self.right_forms) < self.min_right_forms:
            yield f"it has {len(self.right_forms)} of {self.min_right_forms} other right forms"

    def declaration_weaknesses(self) -> Iterator[str]:
        """What else only a strict audit demands."""
        corners = sum(case.points for case in self.cases if case.is_corner)
        if corners > CORNERS_SHARE * self.points + 1e-6:
            yield f"its corners carry more than {CORNERS_SHARE:.0%} of the points"
        unexplained = [case.name for case in self.cases if not case.explanation]
        if self.explained_by and unexplained:
            yield f"worked solutions lack the `{self.explained_by}=` of {', '.join(unexplained)}"

    def contract(self) -> str:
        """What the student is told, in lower case."""
        return sources.docstrings_of(self.reference).lower().replace("scikit-learn", "sklearn")

    def lazy_answers(self, key: AnswerKey) -> list[LazyAnswer]:
        """Answers that compute nothing."""

        def echo(index: int, question: Question) -> Outcome:
            return question.put(run_here(lambda *args, **kwargs: args[index]))

        return [*(partial(echo, index) for index in range(3)), *map(constant, (None, 0.0, 1.0))]

    def lucky_answers(self, key: AnswerKey) -> list[LazyAnswer]:
        """Constants that are right on some of this key's questions, which no student knows."""
        return []

    def mutants(self) -> Iterator[tuple[str, Function]]:
        return mutants.mutants(self.reference)

    def advice(self, key: AnswerKey) -> Iterator[str]:
        """What would be better, and does not fail the audit."""
        return iter(())


def constant(value: Any) -> LazyAnswer:
    return lambda question: question.put(lambda requests: [Outcome(value)])
