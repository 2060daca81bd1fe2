"""An exercise in which the student writes each step of a derivation as a SymPy expression."""

import ast
import inspect
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from mlcourse.course.errors import CourseError
from mlcourse.exercises import sources
from mlcourse.exercises.base import Case, Function, GeneratedCell, Rng
from mlcourse.exercises.checks import call_text, checks_for, literal
from mlcourse.exercises.drawing import sketches
from mlcourse.exercises.follow_through import Link, carried_errors, link_for
from mlcourse.exercises.judged import AnswerKey, JudgedExercise, LazyAnswer, RunSnippet, constant
from mlcourse.exercises.places import calling_place, explained
from mlcourse.exercises.symbols import Symbols
from mlcourse.exercises.trials import Credit, Question, Trial, Verdict, Verdicts, plain_credit
from mlcourse.notebook_kit.calling.bans import CALCULUS
from mlcourse.notebook_kit.calling.snippets import Snippet
from mlcourse.notebook_kit.checking.clues import error_clue
from mlcourse.notebook_kit.checking.drawn import Drawn
from mlcourse.notebook_kit.checking.formulas import evaluate
from mlcourse.notebook_kit.checking.steps import ATOL, RTOL, seen_steps, step_hint, step_value
from mlcourse.notebook_kit.faults import FailingExample, Fault
from mlcourse.notebook_kit.values import as_data, within
from mlcourse.notebook_kit.values.writing import enclosed

if TYPE_CHECKING:
    from sympy import Expr

Steps: TypeAlias = tuple["Expr", ...]
POINTS_PER_STEP = 48
PUBLIC_POINTS = 16


class Derivation(JudgedExercise):
    """Steps of algebra. The reference takes symbols and ends in `return step, step, ...`.

    `symbols` gives each argument a range `(low, high)`, a `matrix(...)`, a function of
    earlier ones, or a `range` of whole numbers.
    """

    kind = "derivation"
    task = "derive"
    explained_by = "working"
    min_right_forms = 1

    def __init__(self, reference: Function, *, symbols: Mapping[str, Any], **limits: Any) -> None:
        super().__init__(reference, banned=[CALCULUS], rtol=RTOL, atol=ATOL, **limits)
        self.parameters = list(inspect.signature(reference).parameters)
        self._symbols = Symbols(dict(symbols), self.parameters)
        if set(self.parameters) != set(symbols):
            raise CourseError(f"{self.name}: `symbols` must name exactly {self.parameters}")
        self.step_names = _returned_names(reference)
        self._rules: list[tuple[str, Function, str]] = []

    def step(self, name: str, points: float, label: str, *, working: str = "") -> None:
        """Give points to the step that the reference returns under this name.

        The worked solutions show its `working`, which is Markdown.
        """
        if name not in self.step_names:
            raise CourseError(f"{self.name} returns {self.step_names}, not {name}")
        draw = partial(self._draw, self.step_names.index(name))
        self.add_case(Case(name, label, points, draw, explanation=inspect.cleandoc(working)))

    def follows(self, name: str, rule: Function) -> None:
        """Say how a step comes from earlier ones, so that an error in those is not paid for again.

        The rule's parameters name steps and symbols. It gives the step, or an `Eq` that it solves.
        """
        earlier = self.step_names[: self.step_names.index(name)] if name in self.step_names else []
        used = set(inspect.signature(rule).parameters)
        if not used & set(earlier) or used - {name, *earlier, *self.parameters}:
            raise CourseError(
                f"a rule for {name} must take an earlier step of {self.step_names}, and besides "
                "that only symbols and the step itself"
            )
        self._rules.append((name, rule, calling_place()))

    @cached_property
    def _reference_steps(self) -> dict[str, Any]:
        return dict(zip(self.step_names, self.reference(*self.symbols()), strict=True))

    @cached_property
    def _links(self) -> list[Link]:
        arguments, links = dict(zip(self.parameters, self.symbols(), strict=True)), []
        points, steps = self._symbols.sample(np.random.default_rng(0), 8), self._reference_steps
        for name, rule, place in self._rules:
            with explained(place):
                links.append(link_for(name, rule, arguments, steps))
                if not links[-1].holds(as_data(steps), points):
                    raise CourseError(f"the reference's own {name} does not follow by this rule")
        return links

    def symbols(self) -> tuple[Any, ...]:
        return self._symbols.made()

    def given_symbols(self) -> list[tuple[str, str]]:
        return self._symbols.scalars()

    def answer_cell(self) -> str:
        """The last line stays visible, because it names the steps."""
        return sources.with_solution_regions(self.reference, visible_statements=1)

    def public_checks(self, namespace: dict[str, Any]) -> str:
        lines = self._symbols.lines()
        steps = as_data(self.reference(*self.symbols()))

        def telling(point: dict[str, np.ndarray]) -> tuple[int, int]:
            """Rank a point. A vanishing step, a 1 or two equal symbols lets errors through."""
            sizes = {abs(float(values[0])) for values in point.values()} - {0, 0.5, 1, 2}
            return sum(bool(evaluate(step, point).any()) for step in steps), len(sizes)

        point = max(
            (self._symbols.sample(np.random.default_rng(n), 1) for n in range(20)), key=telling
        )
        at = {name: float(f"{values[0]:.10g}") for name, values in point.items()}
        expected = {
            name: as_data(evaluate(step, point)[0])
            for name, step in zip(self.step_names, steps, strict=True)
        }
        arguments = f"{self.name}({', '.join(self.parameters)})"
        lines.append(
            call_text("check_steps", arguments, f"at={at}", f"expected={literal(expected)}")
        )
        return checks_for(self.name, lines)

    def cells(self, assignment: str, namespace: dict[str, Any]) -> list[GeneratedCell]:
        _ = self._links  # A wrong rule is refused at release.
        return super().cells(assignment, namespace)

    def drawn_checks(self, namespace: Mapping[str, Any]) -> Drawn:
        """Every step at further points."""
        points = self._symbols.sample(np.random.default_rng(0), PUBLIC_POINTS)
        steps = {
            name: evaluate(step, points) for name, step in as_data(self._reference_steps).items()
        }
        drawn = Drawn(
            points={name: values.tolist() for name, values in points.items()},
            steps={name: values.tolist() for name, values in steps.items()},
        )
        for mistake, form in self.wrong_forms():
            with suppress(Exception):
                seen = seen_steps(as_data(form(*self.symbols())), steps, points)
                drawn.mistakes.append((mistake.hint, sketches(seen)))
        return drawn

    def credit(self, key: AnswerKey, verdicts: Verdicts) -> list[Credit]:
        credits = plain_credit(self.cases, verdicts)
        if not any(verdict.fault == Fault.VALUE for verdict in chain(*verdicts)):
            return credits
        found = {q.case.name: (q, v) for q, v in zip(key.questions, chain(*verdicts), strict=True)}
        reference = as_data(self._reference_steps)
        for index, case in enumerate(self.cases):
            if errors := carried_errors(case.name, found, self._links, reference):
                names = " and ".join(f"`{name}`" for name in errors)
                credits[index] = Credit(
                    case.points, f"It follows correctly from your {names}, so it earns its points."
                )
        return credits

    def diagnose(self, key: AnswerKey, verdicts: Verdicts) -> str:
        matches = self.matching_mistakes(key, verdicts)
        # Steps may have been given their points in another order.
        order = sorted(
            range(len(self.cases)), key=lambda n: self.step_names.index(self.cases[n].name)
        )
        seen = key.seen(verdicts)
        known = [
            (hint, {order.index(n): one for n, one in found.items()})
            for hint, found in key.mistake_sketches
        ]
        return step_hint(
            [self.cases[n].name for n in order],
            [seen[n] for n in order],
            [key.questions[n].trial.shown or {} for n in order],
            known,
            matches[0].hint if len(matches) == 1 else "",
        )

    def clues(self, key: AnswerKey, verdicts: Verdicts) -> str:
        return error_clue(key.seen(verdicts))

    def failing_example(
        self, question: Question, verdict: Verdict, run: RunSnippet
    ) -> FailingExample | None:
        name, expected, steps = question.case.name, question.expected, verdict.outcome.value
        inputs, calls = self._symbols.lines(), f"{self.name}({', '.join(self.parameters)})"
        wanted = "a matrix of expressions" if expected.ndim > 1 else "one expression"
        wanted += f" in {', '.join(self.parameters)}"
        if verdict.fault in (Fault.VALUE, Fault.NAN):
            point = np.argwhere(~within(verdict.got, expected, RTOL, ATOL))[0][0]
            at, wanted = question.trial.shown or {}, literal(as_data(expected[point]))
            pairs = (f"{code}: {at[key][point]:.6g}" for key, code in self._symbols.spellings())
            maker = "Matrix" if expected.ndim > 1 else "sympify"
            if maker == "sympify":
                inputs[0] += ", sympify"
            inputs.append(enclosed("point = {", pairs, "}"))
            name = f"{maker}({name}).subs(point).evalf(6)"
        if isinstance(steps, list) and len(steps) == len(self.step_names):
            calls = f"{', '.join(self.step_names)} = {calls}\n{name}"
        ran = run(Snippet("\n".join(inputs), calls))
        if not ran or ran[0].error != verdict.outcome.error:
            return None
        return FailingExample(str(verdict.fault), verdict.detail[:300], *ran[1][:2], wanted)

    def lazy_answers(self, key: AnswerKey) -> list[LazyAnswer]:
        return [*super().lazy_answers(key), *(constant([n] * len(self.cases)) for n in (0, 1))]

    def _draw(self, index: int, rng: Rng) -> list[Trial]:
        points = self._symbols.sample(rng, POINTS_PER_STEP)
        view = partial(step_value, names=self.step_names, index=index, points=points)
        return [Trial(self.symbols(), view=view, shown=points)]


def _returned_names(reference: Function) -> list[str]:
    match ast.parse(textwrap.dedent(inspect.getsource(reference))).body[0]:
        case ast.FunctionDef(body=[*_, ast.Return(value=ast.Tuple(elts=steps))]):
            names = [step.id for step in steps if isinstance(step, ast.Name)]
            if len(names) == len(steps) > 1:
                return names
    raise CourseError(f"{reference.__name__} must end by returning two or more named steps")
