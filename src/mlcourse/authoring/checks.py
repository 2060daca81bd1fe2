"""Write an exercise's test cell: public checks, then a hidden region that names it."""

import ast
import textwrap
from typing import Any

import numpy as np

from mlcourse.errors import CourseError
from mlcourse.exercises import Choice, Derivation, Exercise
from mlcourse.exercises.base import BaseExercise
from mlcourse.exercises.derivation import MatrixRange, entry_names
from mlcourse.exercises.formulas import evaluate
from mlcourse.judging.answer_key import quietly
from mlcourse.values import as_data, literal

LINE_WIDTH = 92


def public_checks(exercise: BaseExercise, namespace: dict[str, Any]) -> str:
    """`namespace` holds what the notebook's set-up cells define."""
    if isinstance(exercise, Exercise):
        lines = _function_checks(exercise, {**namespace, exercise.name: exercise.reference})
    elif isinstance(exercise, Derivation):
        lines = _derivation_checks(exercise)
    else:
        assert isinstance(exercise, Choice)
        questions = [case.name for case in exercise.cases]
        lines = [
            _call("check_choices", f"{exercise.name}()", repr(questions), repr(exercise.options))
        ]
    body = textwrap.indent("\n".join(lines), "    ")
    return f"@checks_for({exercise.name})\ndef _({exercise.name}):\n{body}"


def graded_cell(assignment: str, exercise: BaseExercise, namespace: dict[str, Any]) -> str:
    return (
        f"{public_checks(exercise, namespace)}\n"
        "### BEGIN HIDDEN TESTS\n"
        "from mlcourse.judging.in_kernel import grade_in_kernel\n"
        f'grade_in_kernel("{assignment}", "{exercise.name}", {exercise.name})\n'
        "### END HIDDEN TESTS"
    )


def _function_checks(exercise: Exercise, namespace: dict[str, Any]) -> list[str]:
    if not exercise.examples:
        raise CourseError(f"{exercise.name} needs a public check: call its .example(...)")
    lines = []
    for example in exercise.examples:
        try:
            last = ast.parse(example.code).body[-1]
            preparation = example.code.splitlines()[: last.lineno - 1]
            expression = ast.get_source_segment(example.code, last) or ""
            with quietly():
                exec("\n".join(preparation), namespace)
                expected = literal(as_data(eval(expression, namespace)))
        except Exception as error:
            raise CourseError(
                f"{exercise.name}, example {example.label!r}: {type(error).__name__}: {error}"
            ) from error
        tolerance = [f"tolerance={example.tolerance!r}"] if example.tolerance else []
        lines += [
            *preparation,
            _call("check", repr(example.label), expression, expected, *tolerance),
        ]
    return lines


def _derivation_checks(exercise: Derivation) -> list[str]:
    lines = ["from sympy import Matrix, Symbol"]
    if not any(isinstance(spec, MatrixRange) for spec in exercise.ranges.values()):
        lines = ["from sympy import Symbol"]
    for name in exercise.parameters:
        spec = exercise.ranges[name]
        if isinstance(spec, MatrixRange):
            rows = f"[Symbol(name, real=True) for name in row] for row in {entry_names(name, spec)}"
            lines.append(f"{name} = Matrix([{rows}])")
        else:
            lines.append(f"{name} = Symbol({name!r}, {exercise.assumption(name)}=True)")
    steps = as_data(exercise.reference(*exercise.symbols()))

    def telling(point: dict[str, np.ndarray]) -> tuple[int, int]:
        """A vanishing step, a 1 or two equal symbols would let wrong answers through."""
        sizes = {abs(float(values[0])) for values in point.values()} - {0, 0.5, 1, 2}
        return sum(bool(evaluate(step, point).any()) for step in steps), len(sizes)

    point = max((exercise.sample(np.random.default_rng(n), 1) for n in range(20)), key=telling)
    at = {name: float(f"{values[0]:.10g}") for name, values in point.items()}
    expected = {
        name: as_data(evaluate(step, point)[0])
        for name, step in zip(exercise.step_names, steps, strict=True)
    }
    arguments = f"{exercise.name}({', '.join(exercise.parameters)})"
    return [*lines, _call("check_steps", arguments, f"at={at}", f"expected={literal(expected)}")]


def _call(function: str, *arguments: str) -> str:
    line = f"{function}({', '.join(arguments)})"
    if len(line) <= LINE_WIDTH and "\n" not in line:
        return line
    return f"{function}(\n" + textwrap.indent("".join(f"{a},\n" for a in arguments), "    ") + ")"
