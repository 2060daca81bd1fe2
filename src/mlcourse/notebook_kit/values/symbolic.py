"""SymPy expressions, which only a derivation can compare."""

import sys
from dataclasses import dataclass
from typing import Any

from mlcourse.notebook_kit.faults import Fault, Unusable
from mlcourse.notebook_kit.values.base import Foreign, Malformed, ValueType, as_data

MAX_TOKENS = 20_000


@dataclass(frozen=True)
class Formula:
    """A SymPy expression in postfix order: (head, arity), ("#", number) or ("$", symbol)."""

    tokens: tuple[tuple[str, Any], ...]


class Symbolic(ValueType):
    classes = (Formula, "sympy:Expr", "sympy:MatrixBase", "sympy:MatrixExpr")
    code = 2

    def reduce(self, value: Any, depth: int) -> Any:
        if isinstance(value, Formula):
            return value
        sympy = sys.modules["sympy"]
        if isinstance(value, sympy.MatrixBase | sympy.MatrixExpr):
            return as_data(sympy.Matrix(value).tolist(), depth + 1)
        if value.is_Number:
            return float(value)
        tokens: list[tuple[str, Any]] = []
        for node in sympy.postorder_traversal(value):
            if len(tokens) >= MAX_TOKENS:
                return Foreign("very long expression")
            if node.is_Symbol:
                tokens.append(("$", node.name))
            elif node.is_Number or node.is_NumberSymbol:
                tokens.append(("#", float(node)))
            else:
                tokens.append((type(node).__name__, len(node.args)))
        return Formula(tuple(tokens))

    def send(self, data: Any) -> bytes:
        # Not at the top, since the checks in a notebook use this module and send nothing.
        import msgpack

        return msgpack.packb(data.tokens, unicode_errors="replace")

    def receive(self, sent: Any) -> Any:
        import msgpack

        if len(sent) > 40 * MAX_TOKENS:
            raise Malformed("formula too long")
        return Formula(tuple(map(_token, msgpack.unpackb(sent, max_array_len=MAX_TOKENS))))

    def conform(self, got: Any, expected: Any, any_shape: bool) -> Any:
        raise Unusable(Fault.TYPE, "a SymPy expression can be compared only in a Derivation")

    def describe(self, data: Any) -> str:
        return "a SymPy expression"


def _token(token: Any) -> tuple[str, Any]:
    match token:
        case ["#", float(number)]:
            return "#", number
        case ["$", str(name)]:
            return "$", name[:80]
        case [str(head), int(arity)] if head not in ("#", "$") and 0 <= arity <= MAX_TOKENS:
            return head[:80], arity
    raise Malformed("not a formula")
