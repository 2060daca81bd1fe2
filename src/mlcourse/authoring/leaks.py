"""Find solutions in the code that a released toolkit carries: `@judge` functions and inputs.

Code gives a solution away if it is built like one, or if it works out the expected results.
Neither test looks at the names of variables, and both follow helpers.
"""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from mlcourse.course.errors import CourseError
from mlcourse.exercises import sources
from mlcourse.exercises.base import Function, quietly
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.notebook_kit.calling.snippets import value_of
from mlcourse.notebook_kit.checking.drawn import Drawn, DrawnCheck
from mlcourse.notebook_kit.values import as_data, conform, numeric

# Code is built like a solution if it has this share of its chains. Any code has a few by chance.
SHARE_OF_CHAINS, LEAST_CHAINS = 0.5, 3
# A judge works a result out if it does so in more than half of the checks, and in this many.
LEAST_RESULTS = 3

# Three operations, each of which takes the result of the next. The last may be a number.
Chain = tuple[str, str, str]


def leak_problems(
    name: str, drawn: Drawn, exercises: Sequence[JudgedExercise], namespace: dict[str, Any]
) -> Iterator[str]:
    """`drawn` is what the toolkit holds for the exercise `name`, which may give away any other."""
    judge = drawn.options.get("accepts", "")
    carried = [("its `@judge` function", judge)]
    carried += [
        ("an input of its public checks", f"{check.snippet.inputs}\n{check.snippet.calls}")
        for check in drawn.checks
        if "def " in check.snippet.inputs or "lambda" in str(check.snippet)
    ]
    pieces = [(what, chains_in(code)) for what, code in set(carried) if code]
    for exercise in exercises if pieces else ():
        solutions = list(_solutions(exercise))
        for what in sorted({what for what, chains in pieces if _holds_one(chains, solutions)}):
            yield f"the toolkit gives away {exercise.name}: {what} holds the core of a solution"
    if judge and _works_out_results(name, drawn, namespace):
        yield (
            f"the toolkit gives away {name}: its `@judge` function works out the result; "
            "compare with `expected` instead"
        )


# ---- Built like a solution


def _holds_one(chains: set[Chain], solutions: Sequence[set[Chain]]) -> bool:
    return any(
        len(chains & one) >= max(LEAST_CHAINS, SHARE_OF_CHAINS * len(one)) for one in solutions
    )


def _solutions(exercise: JudgedExercise) -> Iterator[set[Chain]]:
    for form in [exercise.reference, *exercise.right_forms]:
        yield chains_in(_code_of(form))


def _code_of(form: Function) -> str:
    """With its helpers, if they can be written out."""
    try:
        helpers, definition = sources.standing_alone(form, ())
    except CourseError:
        helpers, definition = [], sources.definition_of(form)
    return "\n".join([*helpers, ast.unparse(definition)])


def chains_in(code: str) -> set[Chain]:
    """How its operations feed each other, directly or through variables and helpers."""
    nodes = list(ast.walk(ast.parse(code)))
    bound: dict[str, list[ast.expr]] = {}
    helpers = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    for name, value in _bindings(nodes):
        bound.setdefault(name, []).append(value)

    def origins(node: ast.expr, seen: frozenset[str] = frozenset()) -> list[ast.expr]:
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in helpers:
            node = node.func
        if isinstance(node, ast.Name) and node.id not in seen:
            values = bound.get(node.id, [])
            return [one for value in values for one in origins(value, seen | {node.id})]
        return [node]

    def feeding(node: ast.AST) -> list[ast.expr]:
        return [origin for operand in _operation(node)[1] for origin in origins(operand)]

    chains = {
        (_operation(outer)[0], _operation(middle)[0], _operation(inner)[0])
        for outer in nodes
        for middle in feeding(outer)
        for inner in feeding(middle)
    }
    return {chain for chain in chains if all(chain) and chain[0] not in helpers}


def _bindings(nodes: Sequence[ast.AST]) -> Iterator[tuple[str, ast.expr]]:
    """What each variable and parameter is given, and what each function returns."""
    functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=values)):
                pairs = zip(names, values, strict=False)
                yield from ((ast.unparse(name), value) for name, value in pairs)
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                yield name, value
            case ast.FunctionDef(name=name):
                returns = [one for one in ast.walk(node) if isinstance(one, ast.Return)]
                yield from ((name, one.value) for one in returns if one.value)
            case ast.Call(func=ast.Name(id=name), args=arguments) if name in functions:
                parameters = [parameter.arg for parameter in functions[name].args.args]
                yield from zip(parameters, arguments, strict=False)


def _operation(node: ast.AST) -> tuple[str, list[ast.expr]]:
    """Its name and operands. `np.sum(x)`, `sum(x)` and `x.sum()` are all the same."""
    match node:
        case ast.BinOp(left=left, op=operator, right=right):
            return type(operator).__name__, [left, right]
        case ast.AugAssign(target=left, op=operator, value=right):
            return type(operator).__name__, [left, right]
        case ast.UnaryOp(op=operator, operand=operand):
            return type(operator).__name__, [operand]
        case ast.Compare(left=left, ops=[comparison, *_], comparators=others):
            return type(comparison).__name__, [left, *others]
        case ast.Call(func=ast.Attribute(value=owner, attr=name), args=arguments):
            return name, [owner, *arguments]
        case ast.Call(func=ast.Name(id=name), args=arguments):
            return name, arguments
        case ast.Attribute(value=owner, attr="T"):
            return "T", [owner]
        case ast.Subscript(value=owner, slice=index):
            return "Subscript", [owner, index]
        case ast.Constant(value=int() | float() as number):
            return repr(float(number)), []
    return "", []


# ---- Works out the expected results


class _Recording(ast.NodeTransformer):
    """Passes each value that the code computes through `_record`."""

    def visit(self, node: ast.AST) -> Any:
        node = self.generic_visit(node)
        is_read = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load)
        if isinstance(node, ast.expr) and (is_read or isinstance(node, ast.Call | ast.BinOp)):
            return ast.Call(ast.Name("_record", ast.Load()), [node], [])
        return node


def _works_out_results(name: str, drawn: Drawn, namespace: dict[str, Any]) -> bool:
    """Hide one part of the result from the judge, and see whether it comes up with that part."""
    computed: list[Any] = []

    def record(value: Any) -> Any:
        computed.append(value)
        return value

    code = ast.unparse(_Recording().visit(ast.parse(drawn.options["accepts"])))
    accepts = value_of(code, {"_record": record})
    found: dict[int, dict[bytes, bool]] = {}
    for check in drawn.checks:
        for place, part, false_result in _with_a_false_part(check):
            args, kwargs = check.arguments(name, namespace)
            if any(_is_in(part, argument) for argument in [*args, *kwargs.values()]):
                continue
            computed.clear()
            # A judge may well raise on a false result, and what it computed until then counts.
            with quietly(), suppress(Exception):
                accepts(false_result, false_result, *args, **kwargs)
            is_found = any(_is_in(part, value) for value in computed)
            found.setdefault(place, {})[part.tobytes()] = is_found
    return any(
        sum(results.values()) >= max(LEAST_RESULTS, (len(results) + 1) / 2)
        for results in found.values()
    )


def _with_a_false_part(check: DrawnCheck) -> Iterator[tuple[int, np.ndarray, Any]]:
    """Each numeric part of the expected result, and the result with that part replaced."""
    data = as_data(check.wanted())
    result = conform(data, data)
    parts = result if isinstance(result, list) else [result]
    for place, part in enumerate(map(numeric, parts)):
        # Any code comes across a small whole number.
        if part is None or (part.size == 1 and part.item() in range(-9, 10)):
            continue
        changed = [*parts[:place], -3 * part - 17, *parts[place + 1 :]]
        yield place, part, changed if isinstance(result, list) else changed[0]


def _is_in(part: np.ndarray, value: Any) -> bool:
    """A single number may be one of two bounds, and a count may not have been rounded yet."""
    if (array := numeric(list(value) if isinstance(value, tuple) else value)) is None:
        return False
    if part.size == 1 and array.size <= 2:
        slack = 1 if part.item().is_integer() else 0
        return bool(np.isclose(array, part.item(), 1e-6, slack).any())
    return array.shape == part.shape and np.allclose(array, part, 1e-6, 0)
