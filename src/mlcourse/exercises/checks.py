"""Write the public checks of an exercise's test cell."""

import ast
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlcourse.exercises.base import quietly
from mlcourse.exercises.places import Misdeclared, calling_place
from mlcourse.notebook_kit.values import Writer, as_data, conform, rebuilt, unknown_type

LINE_WIDTH = 92
DIGITS = 6


@dataclass(frozen=True)
class PublicCheck:
    """Some code whose last line is the expression to be checked."""

    label: str
    code: str
    tolerance: float | None
    place: str = field(default_factory=calling_place)

    def written(self, namespace: dict[str, Any], with_figure: bool = False) -> str:
        """The check as code. `namespace` holds the reference, which supplies the expected value.

        `with_figure` has an inequality say what the student's side of it came to.
        """
        try:
            last = ast.parse(self.code).body[-1]
            preparation = self.code.splitlines()[: last.lineno - 1]
            expression = ast.get_source_segment(self.code, last) or ""
            if isinstance(last, ast.Expr) and isinstance(last.value, ast.Tuple):
                expression = ast.unparse(last.value)  # Bare, it would be several arguments.
            label = repr(self.label)
            if with_figure and (figure := _figure_in(self.code, last)):
                preparation.append(f"your_figure = {figure}")
                expression = expression.replace(figure, "your_figure", 1)
                label += ' + f" (yours: {your_figure:.3g})"'
            with quietly():
                exec("\n".join(preparation), namespace)
                writer = Writer(DIGITS)
                expected = _literal(as_data(eval(expression, namespace)), writer)
        except Exception as error:
            raise Misdeclared(
                f"{self.place}: the example {self.label!r} raises {type(error).__name__}: {error}"
            ) from error
        tolerance = [f"tolerance={self.tolerance!r}"] if self.tolerance else []
        check = call_text("check", label, expression, expected, *tolerance)
        return "\n".join([*writer.above, *preparation, check])


def _figure_in(code: str, last: ast.stmt) -> str:
    """The one side of an inequality that is not a plain number."""
    match last:
        case ast.Expr(ast.Compare(left, signs, others)):
            sides = [side for side in (left, *others) if not isinstance(side, ast.Constant)]
            ordering = all(isinstance(s, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for s in signs)
            if ordering and len(sides) == 1:
                return ast.get_source_segment(code, sides[0]) or ""
    return ""


def literal(data: Any) -> str:
    """Code for these numbers, text or containers of them, to a few digits."""
    return _literal(data, Writer(DIGITS))


def _literal(data: Any, writer: Writer) -> str:
    """Arrays become lists and sequences tuples, which is shorter to read."""
    if isinstance(data, np.ndarray) and data.ndim:
        return f"[{', '.join(_literal(item, writer) for item in data)}]"
    if isinstance(data, np.ndarray | np.generic):
        data = data.item()
    if isinstance(data, float):
        # Rounding noise about zero would differ from machine to machine.
        rounded = float(f"{data:.{DIGITS}g}") if not abs(data) < 1e-11 else 0.0
        return repr(rounded) if math.isfinite(data) else f"float('{data}')"
    if isinstance(data, list):
        items = ", ".join(_literal(item, writer) for item in data)
        return f"({items},)" if len(data) == 1 else f"({items})"
    if type(data) is dict:
        items = ", ".join(f"{key!r}: {_literal(item, writer)}" for key, item in data.items())
        return f"{{{items}}}"
    if kind := unknown_type(data):
        raise TypeError(f"the result is not plain data: {kind}")
    return writer(rebuilt(conform(data, data), data))


def checks_for(name: str, lines: Sequence[str], decorator: str = "") -> str:
    body = textwrap.indent("\n".join(lines), "    ")
    return f"@{decorator or f'checks_for({name})'}\ndef _({name}):\n{body}"


def call_text(function: str, *arguments: str) -> str:
    line = f"{function}({', '.join(arguments)})"
    if len(line) <= LINE_WIDTH and "\n" not in line:
        return line
    return f"{function}(\n" + textwrap.indent("".join(f"{a},\n" for a in arguments), "    ") + ")"
