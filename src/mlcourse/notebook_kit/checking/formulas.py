"""Evaluate a student's formula at given points, without running anything of theirs."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from mlcourse.notebook_kit.faults import Fault, Unusable
from mlcourse.notebook_kit.values import Formula

_UNEVALUATED = {"Derivative", "Integral", "Limit", "Subs", "Sum", "Product"}


def _folded(operation: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda *terms: reduce(operation, terms)


def _piecewise(*pairs: Any) -> Any:
    result: Any = np.nan
    for value, condition in reversed(pairs):
        result = np.where(condition, value, result)
    return result


# Each head has a fixed number of parameters, so that none can be taken for NumPy's `out`.
def _unary(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda x: function(x)


_gamma = _unary(np.vectorize(math.gamma))
_HEADS: dict[str, Callable[..., Any]] = {
    **{name: _unary(getattr(np, name)) for name in ("exp", "sign", "floor", "conjugate")},
    **{name: _unary(getattr(np, name)) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": _unary(getattr(np, f"arc{name}")) for name in ("tan", "sinh", "cosh", "tanh")},
    "Add": _folded(operator.add),
    "Mul": _folded(operator.mul),
    "Max": _folded(np.maximum),
    "Min": _folded(np.minimum),
    "And": _folded(np.logical_and),
    "Or": _folded(np.logical_or),
    "Not": _unary(np.logical_not),
    "Pow": operator.pow,
    "log": lambda x, base=np.e: np.log(x) / np.log(base),
    "Abs": _unary(np.abs),
    "re": _unary(np.real),
    "im": _unary(np.imag),
    "ceiling": _unary(np.ceil),
    "sech": lambda x: 1 / np.cosh(x),
    "csch": lambda x: 1 / np.sinh(x),
    "coth": lambda x: 1 / np.tanh(x),
    "Heaviside": lambda x, at_zero=0.5: np.heaviside(x, at_zero),
    "erf": _unary(np.vectorize(math.erf)),
    "erfc": _unary(np.vectorize(math.erfc)),
    "gamma": _gamma,
    "factorial": lambda n: _gamma(n + 1),
    "binomial": lambda n, k: _gamma(n + 1) / _gamma(k + 1) / _gamma(n - k + 1),
    "UnevaluatedExpr": lambda x: x,
    "Piecewise": _piecewise,
    "ExprCondPair": lambda value, condition: (value, condition),
    "ITE": lambda condition, yes, no: np.where(condition, yes, no),
    "BooleanTrue": lambda: np.True_,
    "BooleanFalse": lambda: np.False_,
    "StrictLessThan": operator.lt,
    "LessThan": operator.le,
    "StrictGreaterThan": operator.gt,
    "GreaterThan": operator.ge,
    "Equality": operator.eq,
    "Unequality": operator.ne,
}


def evaluate(value: Any, points: Mapping[str, Any]) -> np.ndarray:
    """The value of a number, formula or matrix of them. The first axis runs over the points.

    Besides each symbol's values, `points` may hold further functions by name.
    """
    if isinstance(value, np.ndarray) and value.size <= 400:
        value = value.tolist()
    if not isinstance(value, list):
        return _scalar(value, points)
    rows = [row if isinstance(row, list) else [row] for row in value]
    if not rows or len({len(row) for row in rows}) != 1 or not 0 < len(rows) * len(rows[0]) <= 400:
        raise Unusable(Fault.SHAPE, "it is neither one expression nor a small matrix")
    entries = np.array([[_scalar(entry, points) for entry in row] for row in rows])
    return entries[0, 0] if entries.shape[:2] == (1, 1) else np.moveaxis(entries, -1, 0)


def _scalar(value: Any, points: Mapping[str, Any]) -> np.ndarray:
    if isinstance(value, int | float):
        value = Formula((("#", value),))
    if not isinstance(value, Formula):
        raise Unusable(Fault.TYPE, "it is not a SymPy expression")
    stack: list[Any] = []
    try:
        with np.errstate(all="ignore"):
            for head, operand in value.tokens:
                stack.append(_apply(head, operand, stack, points))
        (result,) = stack
        return np.broadcast_to(np.asarray(result, float), next(iter(points.values())).shape)
    except (TypeError, ValueError, ArithmeticError, IndexError) as error:
        raise Unusable(Fault.FORMULA, "it has no real value") from error


def _apply(head: str, operand: Any, stack: list[Any], points: Mapping[str, Any]) -> Any:
    if head == "#":
        return np.float64(operand)
    if head == "$":
        if operand not in points:
            raise Unusable(
                Fault.FORMULA, f"it uses {operand!r}, which is not one of the given symbols"
            )
        return points[operand]
    if head in _UNEVALUATED:
        raise Unusable(
            Fault.FORMULA, f"it contains an unevaluated {head}; write its result instead"
        )
    if not callable(function := _HEADS.get(head, points.get(head))):
        raise Unusable(Fault.FORMULA, f"it uses {head}; write it with elementary functions")
    operands = [stack.pop() for _ in range(operand)][::-1]
    if head != "Piecewise" and any(isinstance(item, tuple) for item in operands):
        raise TypeError("a piece outside Piecewise")
    return function(*operands)
