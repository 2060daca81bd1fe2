"""What functions, models and variables share: examples, scripts, scores and rules of their own."""

import textwrap
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from mlcourse.course.code_names import names_read
from mlcourse.course.errors import CourseError
from mlcourse.exercises.base import Case, Function, Rng, label_of
from mlcourse.exercises.checks import PublicCheck, checks_for
from mlcourse.exercises.code_writer import CodeWriter
from mlcourse.exercises.drawing import drawn_checks
from mlcourse.exercises.judged import AnswerKey, JudgedExercise, LazyAnswer
from mlcourse.exercises.probes import failed_probe, probe_of
from mlcourse.exercises.scoring import Scale, ScoredTrial, scored_verdict
from mlcourse.exercises.scripts import Played, ScriptQuestion, script_trials
from mlcourse.exercises.shown import candidates, public_key
from mlcourse.exercises.transcripts import script_snippet
from mlcourse.exercises.trials import Ask, Question, Trial, Verdict, Verdicts
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.calling.snippets import Snippet
from mlcourse.notebook_kit.checking.clues import clues_in
from mlcourse.notebook_kit.checking.drawn import Drawn
from mlcourse.notebook_kit.checking.likeness import numbers_in
from mlcourse.notebook_kit.faults import Fault
from mlcourse.notebook_kit.values import numeric
from mlcourse.notebook_kit.values.tensors import is_single_precision

SMALL_EXAMPLE = 60
SINGLE_PRECISION = 1e-6


class ProgrammedExercise(JudgedExercise):
    """An answer in code. A number passes within `atol`, or `rtol` times the expected one."""

    task = "implement"
    tries_edits = True

    def __init__(self, reference: Function, **options: Any) -> None:
        super().__init__(reference, **options)
        self.examples: list[PublicCheck] = []
        self._scored: set[str] = set()

    def example(self, label: str, code: str, tolerance: float | None = None) -> None:
        """Declare a public check. The reference supplies the expected value."""
        self.examples.append(PublicCheck(label, textwrap.dedent(code).strip(), tolerance))

    def scored(
        self,
        points: float,
        *,
        nothing_at: float | None = None,
        full_at: float | None = None,
        hint: str = "",
        any_shape: bool = False,
        simulated: bool = False,
    ) -> Callable[[Function], Function]:
        """Declare a script that returns a figure, such as a loss on hidden rows, or a `Share`.

        One that is `simulated` draws no private rows, so feedback may run it under a public seed.
        """
        ends: Any = nothing_at, full_at
        scale = None if ends == (None, None) else Scale(*ends)
        kind = partial(ScoredTrial, scale=scale, hint=hint, is_public=simulated)
        self.is_scored = True

        def trials_of(script: Function) -> Callable[[Rng], list[Trial]]:
            self._scored.add(script.__name__)
            return script_trials(script, any_shape, kind)

        return self.declaring(points, trials_of)

    def probe(self, script: Function) -> Function:
        """Declare a script that returns whether a property of every right answer holds.

        It has no points. Its docstring is the hint for an answer that lacks the property.
        """
        if any(script.__name__ == other.name for other in self.probes):
            raise CourseError(f"{self.name}: two probes are called {script.__name__}")
        self.probes.append(probe_of(script))
        return script

    def judge(self, accepts: Function | None = None, /, *, any_shape: bool = False) -> Any:
        """Replace the tolerance by `accepts(got, expected, *args, **kwargs) -> bool`.

        `got` has the structure and shapes of `expected`, unless `any_shape` is set.
        """

        def declare(function: Function) -> Function:
            self.accepts, self.any_shape = function, any_shape
            return function

        return declare(accepts) if accepts else declare

    def declaring(
        self,
        points: float,
        trials_of: Callable[[Function], Callable[[Rng], list[Trial]]],
        **more: Any,
    ) -> Callable[[Function], Function]:
        """The decorator that makes a case of a function."""
        if callable(points):
            raise CourseError("give the case its points, as in `case(points=2)`")

        def declare(draw: Function) -> Function:
            self.add_case(Case(draw.__name__, label_of(draw), points, trials_of(draw), **more))
            return draw

        return declare

    @property
    def compares(self) -> bool:
        """Whether any case asks for the reference's own results."""
        return any(case.name not in self._scored for case in self.cases)

    def public_checks(self, namespace: dict[str, Any]) -> str:
        if not self.examples:
            raise CourseError(f"{self.name} needs a public check: call its .example(...)")
        return checks_for(self.name, self.example_checks(namespace, self.reference))

    def drawn_checks(self, namespace: Mapping[str, Any]) -> Drawn:
        self._require_fair_tolerance()
        return drawn_checks(self, namespace)

    def _require_fair_tolerance(self) -> None:
        """Two right answers in single precision differ in the seventh digit."""
        if self.accepts or not self.compares or max(self.rtol, self.atol) >= SINGLE_PRECISION:
            return
        results = [q.expected for q in public_key(self).questions if q.trial.is_compared]
        if is_single_precision(numbers_in(results)):
            raise CourseError(
                f"the results of {self.name} have the precision of float32, so right answers would "
                "fail its tolerance; pass rtol=1e-4 and atol=1e-6, or compute in float64"
            )

    def snippet(self, question: Question, writer: CodeWriter) -> tuple[Snippet, bool]:
        if isinstance(question, ScriptQuestion):
            return script_snippet(self, question.of_reference, writer)
        return super().snippet(question, writer)

    def names_for_checks(self, namespace: dict[str, Any]) -> dict[str, Any]:
        mentioned = {name for example in self.examples for name in names_read(example.code)}
        used = [one for name, one in self.earlier.items() if name in mentioned]
        return {one.name: one.as_in_notebook(one.reference, namespace) for one in used} | namespace

    def example_checks(self, namespace: dict[str, Any], answer: Any) -> list[str]:
        names = {**self.names_for_checks(namespace), self.name: answer}
        return [example.written(names, with_figure=not self.compares) for example in self.examples]

    def verdict(self, question: Question, outcome: Outcome) -> Verdict:
        if not (isinstance(outcome, Played) and isinstance(question, ScriptQuestion)):
            return super().verdict(question, outcome)
        if problem := outcome.problem:
            got, note = outcome.moves[-1].data, question.note_on(outcome, self.name)
            return Verdict(outcome, problem.fault, problem.detail, got, note=note)
        if outcome.error:
            return Verdict(outcome, Fault.ERROR, note=question.note_on(outcome, self.name))
        if isinstance(question.trial, ScoredTrial):
            return scored_verdict(outcome)
        return super().verdict(question, outcome)

    def diagnose(self, key: AnswerKey, verdicts: Verdicts) -> str:
        hints = [
            case[0].trial.hint
            for case, found in zip(key.cases, verdicts, strict=True)
            if isinstance(case[0].trial, ScoredTrial) and found[0].fault == Fault.SHORT
        ]
        return super().diagnose(key, verdicts) or " ".join(filter(None, dict.fromkeys(hints)))

    def diagnose_by_probing(self, ask: Ask) -> str:
        return probe.label if (probe := failed_probe(self, ask)) else ""

    def clues(self, key: AnswerKey, verdicts: Verdicts) -> str:
        if any(verdict.note for verdict in chain(*verdicts)):
            return ""  # A script's own sentence says more than these could.
        failed = [
            c for c, own in zip(self.cases, verdicts, strict=True) if any(v.fault for v in own)
        ]
        found = clues_in(key.seen(verdicts))
        if not found and len(failed) == 1 and failed[0].is_corner:
            found = f"The main idea is right. It fails on one edge case: {failed[0].label}"
        return found

    def may_show(self, question: Question) -> bool:
        """A scored case may draw from a fixed table, so it has no public version."""
        return question.trial.is_compared

    def declaration_weaknesses(self) -> Iterator[str]:
        yield from super().declaration_weaknesses()
        if self.compares and not self.is_value and "tolerance" not in self.contract():
            yield "the docstring does not state the tolerance"

    def lazy_answers(self, key: AnswerKey) -> list[LazyAnswer]:
        return [*super().lazy_answers(key), *(partial(_right_shape, n) for n in (0, 0.5, 1, None))]

    def mutants(self) -> Iterator[tuple[str, Function]]:
        """A score allows any sound method, so a small change to one is no mistake."""
        return super().mutants() if self.compares else iter(())

    def advice(self, key: AnswerKey) -> Iterator[str]:
        small = [q for q in candidates(self, key.questions) if q.size <= SMALL_EXAMPLE]
        for mistake in self.mistakes if all(map(self.may_show, key.questions)) else ():
            if not self.fails(partial(mistake.function, **mistake.variants[0]), small):
                yield f"feedback has no small failing example for the mistake {mistake.name}"


def _right_shape(number: float | None, question: Question) -> Outcome:
    """This number throughout. For a score, None stands for the reference's middle result."""

    def filled(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(filled, value))
        array = numeric(value)
        if number is not None or array is None:
            return np.full(() if array is None else array.shape, number or 0)
        middle = np.quantile(array, 0.5, 0, method="lower") if array.ndim and array.size else array
        return np.full(array.shape, middle)

    if number is None and question.trial.is_compared:
        return Outcome(error="NotImplementedError")
    if not isinstance(question, ScriptQuestion):
        return Outcome(filled(question.expected))
    moves = iter(question.of_reference.moves)
    last = question.of_reference.moves[-1]
    return question.put(lambda requests: [Outcome(filled(next(moves, last).data))])
