"""Write the public checks of an exercise's test cell."""

import ast
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from mlcourse.exercises.answer_key import quietly
from mlcourse.exercises.places import Misdeclared, calling_place
from mlcourse.values import as_data, literal
from mlcourse.values.addons import addons_for

LINE_WIDTH = 92


@dataclass(frozen=True)
class Checks:
    """`toolkit` is source that they need beyond what every toolkit cell holds."""

    source: str
    toolkit: tuple[str, ...] = ()


@dataclass(frozen=True)
class PublicCheck:
    """Some code whose last line is the expression to be checked."""

    label: str
    code: str
    tolerance: float | None
    place: str = field(default_factory=calling_place)

    def written(self, namespace: dict[str, Any]) -> Checks:
        """`namespace` holds the reference, which supplies the expected value."""
        try:
            last = ast.parse(self.code).body[-1]
            preparation = self.code.splitlines()[: last.lineno - 1]
            expression = ast.get_source_segment(self.code, last) or ""
            with quietly():
                exec("\n".join(preparation), namespace)
                expected = literal(data := as_data(eval(expression, namespace)))
        except Exception as error:
            raise Misdeclared(
                f"{self.place}: the example {self.label!r} raises {type(error).__name__}: {error}"
            ) from error
        tolerance = [f"tolerance={self.tolerance!r}"] if self.tolerance else []
        check = call_text("check", repr(self.label), expression, expected, *tolerance)
        return Checks("\n".join([*preparation, check]), addons_for(data))


def checks_for(name: str, lines: Sequence[str], decorator: str = "") -> str:
    body = textwrap.indent("\n".join(lines), "    ")
    return f"@{decorator or f'checks_for({name})'}\ndef _({name}):\n{body}"


def call_text(function: str, *arguments: str) -> str:
    line = f"{function}({', '.join(arguments)})"
    if len(line) <= LINE_WIDTH and "\n" not in line:
        return line
    return f"{function}(\n" + textwrap.indent("".join(f"{a},\n" for a in arguments), "    ") + ")"
