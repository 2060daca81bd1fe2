"""The one mutator: small changes to a syntax tree, each of which makes or undoes one kind of bug.

The audit makes the basic ones in a reference, and the cases must notice each. The search for a
bug tries them all on a student's function, to find one that mends it.
"""

import ast
import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from functools import cache, reduce
from typing import Any, NamedTuple


class Bug(StrEnum):
    """Likeliest first. Each finishes the words "Look for"."""

    AXIS = "an axis that is wrong or missing"
    TRANSPOSE = "a transpose, or a product in the wrong order"
    COMPARISON = "a comparison that is reversed, or is wrong for equal values"
    SIGN = "a wrong sign"
    OPERATOR = "a wrong operator"
    INDEX = "a wrong index or count"
    ROWS = "an index that takes whole columns, where each row needs its own entry"
    CONSTANT = "a wrong constant"
    FUNCTION = "a function that is not the one you need"
    OPTION = "an option of a library function that is wrong or missing"
    VARIABLE = "a variable that is used instead of another"
    BRACKETS = "brackets that are missing or misplaced"
    ORDER = "two things in the wrong order"
    UNUSED = "a result that is computed and never stored"
    OVERWRITTEN = "a value that is overwritten where it should accumulate"
    EXTRA = "an extra term, factor or step"
    COPY = "an array that is changed in place, or that should hold floats"
    MISSING = "an operation or a factor that is missing"
    PLACE = "a statement that comes too early or too late, or is indented wrongly"


class Edit(NamedTuple):
    """Give the `field` of `node` this `value`. One that `adds` leaves all that was there.

    A basic edit is one that nearly always changes the result. It has the nodes that it `swaps`.
    """

    bug: Bug
    line: int
    node: ast.AST
    field: str
    value: Any
    adds: bool = False
    swaps: tuple[ast.AST, ast.AST] | None = None

    @contextmanager
    def applied(self) -> Iterator[None]:
        before = getattr(self.node, self.field)
        setattr(self.node, self.field, self.value)
        try:
            yield
        finally:
            setattr(self.node, self.field, before)


# What takes a node's place, followed by True if the edit is basic.
_Changes = Iterator[tuple[Bug, ast.AST] | tuple[Bug, ast.AST, bool]]
# A missing factor is looked for among this many of the first variables.
MOST_FACTORS = 8
_BASIC_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
_FURTHER_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Mult],
    ast.Sub: [ast.Div],
    ast.Mult: [ast.MatMult, ast.Pow, ast.Add],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.BitXor: [ast.Pow],
}
_COMPARISONS = [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq]
_RELATIVES = [
    ("sum", "mean", "median", "max", "min", "prod", "cumsum"),
    ("maximum", "minimum"),
    ("max", "maximum"),
    ("min", "minimum"),
    ("argmax", "argmin"),
    ("std", "var"),
    ("log", "log2", "log10", "log1p", "exp"),
    ("ceil", "floor", "round"),
    ("zeros", "ones"),
    ("zeros_like", "ones_like"),
    ("any", "all"),
    ("dot", "outer"),
    ("abs", "square", "sqrt"),
    ("hstack", "vstack", "column_stack"),
    ("cdf", "sf", "pmf", "ppf", "isf"),
    ("sort", "argsort"),
    ("quantile", "percentile"),
    ("inv", "pinv"),
    ("nanmean", "mean"),
    ("nanmedian", "nanmean"),
    ("Max", "Min"),
]
_OPPOSITES = [{"mean", "sum"}, {"max", "min"}, {"maximum", "minimum"}, {"argmax", "argmin"}]
_OPPOSITES += [{"ceil", "floor"}, {"zeros", "ones"}, {"any", "all"}, {"Max", "Min"}]
# Dropping one of these changes a type and no value.
_CONVERSIONS = {"float", "int", "bool", "list", "tuple", "asarray", "astype", "item", "tolist"}
_REDUCTIONS = {*_RELATIVES[0], "std", "var", "argmax", "argmin", "any", "all", "norm", "nanmean"}
_REDUCTIONS |= {"sort", "argsort", "concatenate", "stack", "logsumexp", "diff", "average"}
_REDUCTIONS |= {"softmax", "log_softmax", "quantile", "percentile", "nanstd", "ptp"}
_OPTIONS: dict[str, dict[str, Sequence[Any]]] = {
    **{name: {"ddof": (0, 1)} for name in ("std", "var")},
    **{name: {"dtype": ("float",)} for name in ("zeros_like", "empty_like", "full_like", "array")},
    "cov": {"ddof": (0,), "rowvar": (False,)},
    "searchsorted": {"side": ("left", "right")},
    "digitize": {"right": (True, False)},
    "argsort": {"kind": ("stable",)},
    "svd": {"full_matrices": (False,)},
}
_OPERATIONS = ("abs(_)", "_ ** 2", "_ ** 0.5", "1 - _", "1 / _", "2 * _", "_ / 2")


def basic_edits(tree: ast.AST) -> Iterator[Edit]:
    edits = _inside(tree, [], lambda parent, field, child: field == "annotation")
    return (edit for edit in edits if edit.swaps)


def edits_of(function: ast.FunctionDef) -> list[Edit]:
    names = [arg.arg for arg in ast.walk(function) if isinstance(arg, ast.arg)]
    bound = (
        n for n in ast.walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
    )
    variables = list(dict.fromkeys([*names, *(node.id for node in bound)]))[:24]
    return list(_inside(function, variables, _is_not_searched))


def _is_not_searched(parent: ast.AST, field: str, child: ast.AST) -> bool:
    """A signature, a message or an assertion. An axis is tried with its call."""
    is_signature = isinstance(parent, ast.FunctionDef) and field != "body"
    is_axis = getattr(parent, "arg", "") == "axis" and isinstance(child, ast.Constant)
    return is_signature or is_axis or isinstance(child, ast.JoinedStr | ast.Assert)


def _inside(parent: Any, variables: list[str], is_left_out: Callable[..., bool]) -> Iterator[Edit]:
    for field, held in ast.iter_fields(parent):
        children = held if isinstance(held, list) else [held]
        for place, child in enumerate(children):
            if not isinstance(child, ast.AST) or is_left_out(parent, field, child):
                continue
            for bug, new, is_basic, adds in _replacements(child, parent, field, variables):
                value = [*held[:place], new, *held[place + 1 :]] if children is held else new
                swaps = (child, new) if is_basic else None
                yield Edit(bug, getattr(child, "lineno", 0), parent, field, value, adds, swaps)
            yield from _inside(child, variables, is_left_out)
        if children and isinstance(children[0], ast.stmt):
            yield from (Edit(*move[:2], parent, field, move[2]) for move in _moves(held))


def _moves(block: list[Any]) -> Iterator[tuple[Bug, int, list[ast.stmt]]]:
    for n, statement in enumerate(block):
        before, after = block[:n], block[n + 1 :]
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
            continue
        if not isinstance(statement, ast.Return):
            yield Bug.EXTRA, statement.lineno, [*before, ast.Pass(), *after]
            if after and not isinstance(after[0], ast.Return):
                yield Bug.PLACE, statement.lineno, [*before, after[0], statement, *after[1:]]
        yield from (
            (bug, statement.lineno, [*before, new, *after]) for bug, new in _kept(statement)
        )
        for k, loop in enumerate(after if isinstance(statement, ast.Assign) else ()):
            if isinstance(loop, ast.For | ast.While):
                inside = changed(loop, body=[statement, *loop.body])
                yield Bug.PLACE, statement.lineno, [*block[: n + 1 + k], inside, *after[k + 1 :]]
        if isinstance(statement, ast.For | ast.While):
            *body, last = statement.body
            shorter = changed(statement, body=body or [ast.Pass()])
            yield Bug.PLACE, last.lineno, [*before, shorter, last, *after]
            if after:
                longer = changed(statement, body=[*statement.body, after[0]])
                yield Bug.PLACE, after[0].lineno, [*before, longer, *after[1:]]


def _kept(statement: Any) -> Iterator[tuple[Bug, ast.stmt]]:
    """Store a result that is thrown away, or add one that overwrites a running total."""
    match statement:
        case ast.Expr(ast.Call() as call):
            for name in (getattr(call.func, "value", None), *call.args[:1]):
                if isinstance(name, ast.Name):
                    yield Bug.UNUSED, ast.Assign([name], call, lineno=0)
        case ast.Assign(
            [ast.Name() | ast.Subscript() as target],
            ast.BinOp(_, ast.Add() | ast.Sub() as sign, term),
        ):
            yield Bug.OVERWRITTEN, ast.AugAssign(target, sign, term)
    match statement:
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            yield Bug.OVERWRITTEN, ast.AugAssign(target, ast.Add(), value)


def _replacements(
    node: Any, parent: Any, field: str, variables: list[str]
) -> Iterator[tuple[Bug, ast.AST, bool, bool]]:
    """What could take the node's place, with whether that is basic and whether it only adds."""
    is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
    is_read = isinstance(node, ast.expr) and not is_stored and field != "func"
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        found = _of_operation(node)
    elif isinstance(node, ast.Call):
        found = _of_call(node)
    else:
        found = _of_other(node, parent, variables) if is_read else iter(())
    for bug, new, *is_basic in found:
        yield bug, new, any(is_basic), False
    if is_read:
        yield from ((bug, new, False, True) for bug, new in _around(node, parent, field, variables))


def _of_operation(node: Any) -> _Changes:
    basic = _BASIC_OPERATORS.get(type(node.op), [])
    for operator in basic + _FURTHER_OPERATORS.get(type(node.op), []):
        is_sign = {operator, type(node.op)} == {ast.Add, ast.Sub}
        yield Bug.SIGN if is_sign else Bug.OPERATOR, changed(node, op=operator()), operator in basic
    if isinstance(node, ast.BoolOp):
        yield from ((Bug.EXTRA, value) for value in node.values)
    elif isinstance(node, ast.AugAssign):
        target = changed(node.target, ctx=ast.Load())
        yield Bug.COPY, ast.Assign([node.target], ast.BinOp(target, node.op, node.value), lineno=0)
        yield Bug.OPERATOR, ast.Assign([node.target], node.value, lineno=0)
    else:
        left, right = node.left, node.right
        is_count = isinstance(node.op, ast.Add | ast.Sub) and getattr(right, "value", None) == 1
        yield from [(Bug.INDEX if is_count else Bug.EXTRA, left), (Bug.EXTRA, right)]
        if not isinstance(node.op, ast.Add | ast.Mult):
            bug = Bug.TRANSPOSE if isinstance(node.op, ast.MatMult) else Bug.ORDER
            yield bug, ast.BinOp(right, node.op, left)
        if isinstance(node.op, ast.MatMult | ast.Mult):
            yield Bug.FUNCTION, _filled("np.outer(_, __)", left, right)
        if isinstance(node.op, ast.Div):
            yield Bug.FUNCTION, _filled("np.linalg.inv(_)", right)
        if isinstance(node.op, ast.Mult):
            yield from ((Bug.BRACKETS, one) for one in _under_the_line(node))
        if isinstance(left, ast.BinOp):
            yield Bug.ORDER, ast.BinOp(ast.BinOp(left.left, left.op, right), node.op, left.right)
            inner = ast.BinOp(left.right, node.op, right)
            yield Bug.BRACKETS, ast.BinOp(left.left, left.op, inner)
        if isinstance(right, ast.BinOp):
            inner = ast.BinOp(left, node.op, right.left)
            yield Bug.BRACKETS, ast.BinOp(inner, right.op, right.right)
        if isinstance(left, ast.Call) and left.args:
            inner = ast.BinOp(left.args[0], node.op, right)
            yield Bug.BRACKETS, changed(left, args=[inner, *left.args[1:]])


def _under_the_line(product: Any) -> Iterator[ast.AST]:
    """`a / b * c * d` as `a / (b * c * d)`."""
    factors: list[ast.expr] = []
    while isinstance(product, ast.BinOp) and isinstance(product.op, ast.Mult):
        product, factors = product.left, [product.right, *factors]
    if isinstance(product, ast.BinOp) and isinstance(product.op, ast.Div) and factors[1:]:
        below = reduce(lambda a, b: ast.BinOp(a, ast.Mult(), b), factors, product.right)
        yield ast.BinOp(product.left, ast.Div(), below)


def _of_call(node: ast.Call) -> _Changes:
    key = "attr" if isinstance(node.func, ast.Attribute) else "id"
    name, args = getattr(node.func, key, ""), node.args
    given = {keyword.arg for keyword in node.keywords}

    def passing(**options: Any) -> ast.AST:
        kept = [keyword for keyword in node.keywords if keyword.arg not in options]
        added = [ast.keyword(option, ast.Constant(value)) for option, value in options.items()]
        return changed(node, keywords=kept + added)

    if name in _REDUCTIONS or "axis" in given:
        for axis in (0, 1, -1, None):
            yield Bug.AXIS, passing(axis=axis)
            yield Bug.AXIS, passing(axis=axis, keepdims=True)
    for option, values in _OPTIONS.get(name, {}).items():
        bug = Bug.COPY if option == "dtype" else Bug.OPTION
        yield from ((bug, passing(**{option: value})) for value in values)
    for keyword in node.keywords:
        rest = [one for one in node.keywords if one is not keyword]
        yield Bug.OPTION, changed(node, keywords=rest), keyword.arg == "axis"
    for other in (one for group in _RELATIVES if name in group for one in group if one != name):
        function = changed(node.func, **{key: other})
        yield Bug.FUNCTION, changed(node, func=function), {name, other} in _OPPOSITES
    yield from ((Bug.ORDER, changed(node, args=order)) for order in _neighbours_swapped(args))
    operands = [arg for arg in args[:2] if not isinstance(arg, ast.Starred)]
    owner = node.func.value if isinstance(node.func, ast.Attribute) else None
    subject = args[0] if args and args[0] in operands else owner
    for kept in filter(None, [*operands, owner]):
        yield Bug.EXTRA, kept, kept is subject and name not in _CONVERSIONS
    if args and isinstance(inner := args[0], ast.BinOp):
        outside = changed(node, args=[inner.left, *args[1:]])
        yield Bug.BRACKETS, ast.BinOp(outside, inner.op, inner.right)


def _of_other(node: Any, parent: Any, variables: list[str]) -> _Changes:
    match node:
        case ast.Compare(ops=[first, *rest]) if type(first) in _COMPARISONS:
            for op in (other for other in _COMPARISONS if other is not type(first)):
                is_basic = op in _BASIC_OPERATORS[type(first)]
                yield Bug.COMPARISON, changed(node, ops=[op(), *rest]), is_basic
        case ast.UnaryOp():
            yield Bug.SIGN if isinstance(node.op, ast.USub) else Bug.EXTRA, node.operand, True
        case ast.Constant(value=bool(flag)):
            yield Bug.CONSTANT, ast.Constant(not flag), True
        case ast.Constant(value=int(n) | float(n)):
            is_index = isinstance(parent, ast.Subscript | ast.Slice | ast.Tuple | ast.UnaryOp)
            is_index |= _is_range(parent)
            bug = Bug.INDEX if is_index and isinstance(n, int) else Bug.CONSTANT
            less = n - 1 if isinstance(n, int) else n / 2
            basic = [n + 1, less] if n else [n + 1]
            for other in dict.fromkeys([n + 1, n - 1, 0, 1, -1, 2 * n, n / 2]):
                if other != n or other in basic:
                    yield bug, ast.Constant(other), other in basic
        case ast.Attribute(attr="T"):
            yield Bug.TRANSPOSE, node.value, True
        case ast.Name() if node.id in variables:
            yield from ((Bug.VARIABLE, ast.Name(v, node.ctx)) for v in variables if v != node.id)
            yield from ((Bug.VARIABLE, _parsed(f"len({v})")) for v in variables[:2])
        case ast.Subscript():
            yield Bug.INDEX, node.value
        case ast.Slice():
            yield Bug.INDEX, ast.Slice(node.upper, node.lower, node.step)
        case ast.Tuple(elts=items) | ast.List(elts=items):
            bug = Bug.AXIS if isinstance(parent, ast.Subscript) else Bug.ORDER
            if len(items) == 2 and isinstance(items[0], ast.Slice):
                rows = _filled("np.arange(_)", _filled("len(_)", items[1]))
                yield Bug.ROWS, changed(node, elts=[rows, items[1]])
            yield from ((bug, changed(node, elts=order)) for order in _neighbours_swapped(items))


def _neighbours_swapped(items: list[Any]) -> Iterator[list[Any]]:
    for n in range(len(items) - 1):
        yield [*items[:n], items[n + 1], items[n], *items[n + 2 :]]


def _around(
    node: Any, parent: Any, field: str, variables: list[str]
) -> Iterator[tuple[Bug, ast.AST]]:
    """Something that should have been done to this value."""
    is_variable = isinstance(node, ast.Name) and node.id in variables
    if not (is_variable or isinstance(node, ast.BinOp | ast.Call | ast.Subscript | ast.Attribute)):
        return iter(())
    counts = field in ("slice", "lower", "upper") or _is_range(parent)
    forms = [(Bug.INDEX, form) for form in ("_ + 1", "_ - 1")]
    if not counts:
        forms += [(Bug.TRANSPOSE, "_.T"), (Bug.AXIS, "_[:, None]"), (Bug.INDEX, "_[:-1]")]
        forms += [(Bug.INDEX, "_[1:]"), (Bug.ORDER, "_[::-1]"), (Bug.COPY, "_ * 1.0")]
        forms += [(Bug.SIGN, "-_"), *((Bug.MISSING, form) for form in _OPERATIONS)]
        if isinstance(node, ast.Call):
            forms.append((Bug.INDEX, "_[0]"))
        for name in variables[:MOST_FACTORS]:
            forms += [(Bug.MISSING, f"_ * {name}"), (Bug.MISSING, f"_ / {name}")]
            if is_variable:
                forms.append((Bug.INDEX, f"{name}[_]"))
    return ((bug, _filled(form, node)) for bug, form in forms)


def _is_range(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") == "range"


def _filled(form: str, first: ast.AST, second: ast.AST | None = None) -> ast.AST:
    """The form, with these in place of `_` and `__`."""
    tree = copy.copy(_parsed(form))
    blanks = {"_": first, "__": second}
    for field, held in ast.iter_fields(tree):
        filled = [
            blanks.get(getattr(one, "id", ""), one)
            for one in (held if isinstance(held, list) else [held])
        ]
        setattr(tree, field, filled if isinstance(held, list) else filled[0])
    return tree


@cache
def _parsed(form: str) -> ast.AST:
    return ast.parse(form, mode="eval").body


def changed(node: ast.AST, **fields: Any) -> Any:
    """A shallow copy with these fields."""
    made = copy.copy(node)
    vars(made).update(fields)
    return made
