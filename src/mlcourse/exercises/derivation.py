"""An exercise in which the student writes each step of a derivation as a SymPy expression."""

import ast
import inspect
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from mlcourse.errors import CourseError
from mlcourse.exercises import sources
from mlcourse.exercises.answer_key import AnswerKey
from mlcourse.exercises.base import Case, Function, Rng
from mlcourse.exercises.checks import Checks, call_text, checks_for
from mlcourse.exercises.formulas import evaluate
from mlcourse.exercises.judged import JudgedExercise, LazyAnswer, constant
from mlcourse.exercises.shown import example_of, first_wrong_entry
from mlcourse.exercises.trials import Question, Trial, Verdict
from mlcourse.faults import FailingExample, Fault, Unusable
from mlcourse.runner.bans import CALCULUS
from mlcourse.values import as_data, literal

if TYPE_CHECKING:
    from sympy import Expr

Steps: TypeAlias = tuple["Expr", ...]
POINTS_PER_STEP = 48


@dataclass(frozen=True)
class MatrixRange:
    rows: int
    columns: int
    low: float
    high: float


def matrix(rows: int, columns: int = 1, low: float = -2, high: float = 2) -> MatrixRange:
    """An argument that is a matrix, or a column vector, of symbols."""
    return MatrixRange(rows, columns, low, high)


class Derivation(JudgedExercise):
    """The reference takes symbols and ends in `return step, step, ...`.

    `symbols` gives each argument a range `(low, high)`, a `matrix(...)`, a function of
    earlier ones, or a `range` of whole numbers.
    """

    kind = "derivation"
    task = "derive"
    min_right_forms = 1

    def __init__(self, reference: Function, *, symbols: Mapping[str, Any], **limits: Any) -> None:
        super().__init__(reference, banned=[CALCULUS], rtol=1e-7, atol=1e-10, **limits)
        self.ranges = dict(symbols)
        self.parameters = list(inspect.signature(reference).parameters)
        if set(self.parameters) != set(symbols):
            raise CourseError(f"{self.name}: `symbols` must name exactly {self.parameters}")
        self.step_names = _returned_names(reference)

    def step(self, name: str, points: float, label: str) -> None:
        """Give points to the step that the reference returns under this name."""
        if name not in self.step_names:
            raise CourseError(f"{self.name} returns {self.step_names}, not {name}")
        self.add_case(Case(name, label, points, partial(self._draw, self.step_names.index(name))))

    def symbols(self) -> tuple[Any, ...]:
        import sympy

        def symbol(name: str) -> Any:
            spec = self.ranges[name]
            if isinstance(spec, MatrixRange):
                names = entry_names(name, spec)
                return sympy.ImmutableMatrix(
                    [[sympy.Symbol(n, real=True) for n in r] for r in names]
                )
            return sympy.Symbol(name, **{self.assumption(name): True})

        return tuple(map(symbol, self.parameters))

    def assumption(self, name: str) -> str:
        spec = self.ranges[name]
        return "positive" if isinstance(spec, tuple | range) and spec[0] > 0 else "real"

    def sample(self, rng: Rng, count: int) -> dict[str, np.ndarray]:
        """Points for every symbol. The first is rounded, because feedback may print it."""

        def uniform(low: float, high: float) -> np.ndarray:
            values = rng.uniform(low, high, count)
            values[0] = np.clip(float(f"{values[0]:.2g}"), low, high)
            return values

        points: dict[str, np.ndarray] = {}
        for name, spec in self.ranges.items():
            if isinstance(spec, MatrixRange):
                for row in entry_names(name, spec):
                    points.update({entry: uniform(spec.low, spec.high) for entry in row})
            elif isinstance(spec, range):
                points[name] = rng.choice(spec, count).astype(float)
            elif callable(spec):
                points[name] = spec(*(points[key] for key in inspect.signature(spec).parameters))
            else:
                points[name] = uniform(*spec)
        return points

    def answer_cell(self) -> str:
        """The last line stays visible, because it names the steps."""
        return sources.with_solution_regions(self.reference, visible_statements=1)

    def public_checks(self, namespace: dict[str, Any]) -> Checks:
        lines = ["from sympy import Matrix, Symbol"]
        if not any(isinstance(spec, MatrixRange) for spec in self.ranges.values()):
            lines = ["from sympy import Symbol"]
        for name in self.parameters:
            spec = self.ranges[name]
            if isinstance(spec, MatrixRange):
                names = entry_names(name, spec)
                rows = f"[Symbol(name, real=True) for name in row] for row in {names}"
                lines.append(f"{name} = Matrix([{rows}])")
            else:
                lines.append(f"{name} = Symbol({name!r}, {self.assumption(name)}=True)")
        steps = as_data(self.reference(*self.symbols()))

        def telling(point: dict[str, np.ndarray]) -> tuple[int, int]:
            """A vanishing step, a 1 or two equal symbols would let wrong answers through."""
            sizes = {abs(float(values[0])) for values in point.values()} - {0, 0.5, 1, 2}
            return sum(bool(evaluate(step, point).any()) for step in steps), len(sizes)

        point = max((self.sample(np.random.default_rng(n), 1) for n in range(20)), key=telling)
        at = {name: float(f"{values[0]:.10g}") for name, values in point.items()}
        expected = {
            name: as_data(evaluate(step, point)[0])
            for name, step in zip(self.step_names, steps, strict=True)
        }
        arguments = f"{self.name}({', '.join(self.parameters)})"
        lines.append(
            call_text("check_steps", arguments, f"at={at}", f"expected={literal(expected)}")
        )
        return Checks(checks_for(self.name, lines))

    def failing_example(self, question: Question, verdict: Verdict) -> FailingExample:
        got, expected = verdict.got, question.expected
        point, *_ = first_wrong_entry(self, got, expected) or (0,)
        points = question.trial.shown or {}
        inputs = [f"{name} = {values[point]:.6g}" for name, values in points.items()]
        expected = expected[point]
        # Only a step that was evaluated has a value at each point.
        if isinstance(got, np.ndarray) and got is not verdict.outcome.value:
            got = got[point]
            if verdict.fault == Fault.SHAPE:
                detail = f"its shape is {np.shape(got)}, not {np.shape(expected)}"
                verdict = replace(verdict, detail=detail)
        return example_of(verdict, [f"{question.case.name}, at", *inputs], got, expected)

    def lazy_answers(self, key: AnswerKey) -> list[LazyAnswer]:
        return [*super().lazy_answers(key), *(constant([n] * len(self.cases)) for n in (0, 1))]

    def _draw(self, index: int, rng: Rng) -> list[Trial]:
        points = self.sample(rng, POINTS_PER_STEP)
        return [Trial(self.symbols(), view=partial(self._step_value, index, points), shown=points)]

    def _step_value(self, index: int, points: dict[str, np.ndarray], steps: Any) -> np.ndarray:
        if not isinstance(steps, list) or len(steps) != len(self.step_names):
            raise Unusable(
                Fault.SHAPE, f"return the steps {', '.join(self.step_names)}, in that order"
            )
        if steps[index] is None:
            raise Unusable(Fault.BLANK)
        return evaluate(steps[index], points)


def entry_names(name: str, spec: MatrixRange) -> list[list[str]]:
    return [
        [f"{name}_{i + 1}{j + 1 if spec.columns > 1 else ''}" for j in range(spec.columns)]
        for i in range(spec.rows)
    ]


def _returned_names(reference: Function) -> list[str]:
    match ast.parse(textwrap.dedent(inspect.getsource(reference))).body[0]:
        case ast.FunctionDef(body=[*_, ast.Return(value=ast.Tuple(elts=steps))]):
            names = [step.id for step in steps if isinstance(step, ast.Name)]
            if len(names) == len(steps) > 1:
                return names
    raise CourseError(f"{reference.__name__} must end by returning two or more named steps")
