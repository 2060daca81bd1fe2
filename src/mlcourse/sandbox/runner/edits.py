"""Small changes to a function's syntax tree, each of which would undo one kind of slip."""

import ast
import copy
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cache, reduce
from typing import Any, NamedTuple


class Slip(StrEnum):
    """Likeliest first. Each finishes the words "Look for"."""

    AXIS = "an axis that is wrong or missing"
    TRANSPOSE = "a transpose, or a product in the wrong order"
    COMPARISON = "a comparison that goes the wrong way, or treats a tie wrongly"
    SIGN = "a wrong sign"
    OPERATOR = "a wrong operator"
    INDEX = "an index or a count that is off"
    ROWS = "an index that takes whole columns, where each row needs its own entry"
    CONSTANT = "a wrong constant"
    FUNCTION = "a function that is not the one you need"
    OPTION = "an option of a library function that is wrong or missing"
    VARIABLE = "a variable that stands in place of another"
    BRACKETS = "brackets that are missing or misplaced"
    ORDER = "two things in the wrong order"
    UNUSED = "a result that is computed and never stored"
    OVERWRITTEN = "a value that is overwritten where it should build up"
    EXTRA = "a term, factor or step that does not belong"
    COPY = "an array that is changed in place, or that should hold floats"
    MISSING = "an operation or a factor that is missing"
    PLACE = "a statement that comes too early or too late, or is indented wrongly"


class Edit(NamedTuple):
    """Give the `field` of `node` this `value`. One that `adds` leaves all that was there."""

    slip: Slip
    line: int
    node: ast.AST
    field: str
    value: Any
    adds: bool = False


# A missing factor is looked for among this many of the first variables.
MOST_FACTORS = 8
_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.MatMult, ast.Pow, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.BitXor: [ast.Pow],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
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
]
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
_WRAPPED = {
    Slip.SIGN: ("-_",),
    Slip.MISSING: ("abs(_)", "_ ** 2", "_ ** 0.5", "1 - _", "1 / _", "2 * _", "_ / 2"),
}


def edits_of(function: ast.FunctionDef) -> list[Edit]:
    names = [arg.arg for arg in ast.walk(function) if isinstance(arg, ast.arg)]
    bound = (
        n for n in ast.walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
    )
    variables = list(dict.fromkeys([*names, *(node.id for node in bound)]))[:24]
    return list(_inside(function, variables))


def _inside(parent: Any, variables: list[str]) -> Iterator[Edit]:
    for field, held in ast.iter_fields(parent):
        if isinstance(parent, ast.FunctionDef) and field != "body":
            continue
        children = held if isinstance(held, list) else [held]
        for place, child in enumerate(children):
            if not isinstance(child, ast.AST) or isinstance(child, ast.JoinedStr | ast.Assert):
                continue
            for slip, new, adds in _replacements(child, parent, field, variables):
                value = [*held[:place], new, *held[place + 1 :]] if children is held else new
                yield Edit(slip, getattr(child, "lineno", 0), parent, field, value, adds)
            yield from _inside(child, variables)
        if children and isinstance(children[0], ast.stmt):
            yield from (Edit(*move[:2], parent, field, move[2]) for move in _moves(held))


def _moves(block: list[Any]) -> Iterator[tuple[Slip, int, list[ast.stmt]]]:
    for n, statement in enumerate(block):
        before, after = block[:n], block[n + 1 :]
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
            continue
        if not isinstance(statement, ast.Return):
            yield Slip.EXTRA, statement.lineno, [*before, ast.Pass(), *after]
            if after and not isinstance(after[0], ast.Return):
                yield Slip.PLACE, statement.lineno, [*before, after[0], statement, *after[1:]]
        yield from (
            (slip, statement.lineno, [*before, new, *after]) for slip, new in _kept(statement)
        )
        for k, loop in enumerate(after if isinstance(statement, ast.Assign) else ()):
            if isinstance(loop, ast.For | ast.While):
                inside = changed(loop, body=[statement, *loop.body])
                yield Slip.PLACE, statement.lineno, [*block[: n + 1 + k], inside, *after[k + 1 :]]
        if isinstance(statement, ast.For | ast.While):
            *body, last = statement.body
            shorter = changed(statement, body=body or [ast.Pass()])
            yield Slip.PLACE, last.lineno, [*before, shorter, last, *after]
            if after:
                longer = changed(statement, body=[*statement.body, after[0]])
                yield Slip.PLACE, after[0].lineno, [*before, longer, *after[1:]]


def _kept(statement: Any) -> Iterator[tuple[Slip, ast.stmt]]:
    """For a result that is thrown away, or that overwrites a running total."""
    match statement:
        case ast.Expr(ast.Call() as call):
            for name in (getattr(call.func, "value", None), *call.args[:1]):
                if isinstance(name, ast.Name):
                    yield Slip.UNUSED, ast.Assign([name], call, lineno=0)
        case ast.Assign(
            [ast.Name() | ast.Subscript() as target],
            ast.BinOp(_, ast.Add() | ast.Sub() as sign, term),
        ):
            yield Slip.OVERWRITTEN, ast.AugAssign(target, sign, term)
    match statement:
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            yield Slip.OVERWRITTEN, ast.AugAssign(target, ast.Add(), value)


def _replacements(
    node: Any, parent: Any, field: str, variables: list[str]
) -> Iterator[tuple[Slip, ast.AST, bool]]:
    is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
    is_read = isinstance(node, ast.expr) and not is_stored and field != "func"
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        found = _of_operation(node)
    elif isinstance(node, ast.Call):
        found = _of_call(node)
    else:
        found = _of_other(node, parent, variables) if is_read else iter(())
    yield from ((*one, False) for one in found)
    yield from ((*one, True) for one in _around(node, parent, field, variables)) if is_read else ()


def _of_operation(node: Any) -> Iterator[tuple[Slip, ast.AST]]:
    for operator in _OPERATORS.get(type(node.op), []):
        is_sign = {operator, type(node.op)} == {ast.Add, ast.Sub}
        yield Slip.SIGN if is_sign else Slip.OPERATOR, changed(node, op=operator())
    if isinstance(node, ast.BoolOp):
        yield from ((Slip.EXTRA, value) for value in node.values)
    elif isinstance(node, ast.AugAssign):
        target = changed(node.target, ctx=ast.Load())
        yield Slip.COPY, ast.Assign([node.target], ast.BinOp(target, node.op, node.value), lineno=0)
        yield Slip.OPERATOR, ast.Assign([node.target], node.value, lineno=0)
    else:
        left, right = node.left, node.right
        is_count = isinstance(node.op, ast.Add | ast.Sub) and getattr(right, "value", None) == 1
        yield from [(Slip.INDEX if is_count else Slip.EXTRA, left), (Slip.EXTRA, right)]
        if not isinstance(node.op, ast.Add | ast.Mult):
            slip = Slip.TRANSPOSE if isinstance(node.op, ast.MatMult) else Slip.ORDER
            yield slip, ast.BinOp(right, node.op, left)
        if isinstance(node.op, ast.MatMult | ast.Mult):
            yield Slip.FUNCTION, _filled("np.outer(_, __)", left, right)
        if isinstance(node.op, ast.Div):
            yield Slip.FUNCTION, _filled("np.linalg.inv(_)", right)
        if isinstance(node.op, ast.Mult):
            yield from ((Slip.BRACKETS, one) for one in _under_the_line(node))
        if isinstance(left, ast.BinOp):
            yield Slip.ORDER, ast.BinOp(ast.BinOp(left.left, left.op, right), node.op, left.right)
            yield (
                Slip.BRACKETS,
                ast.BinOp(left.left, left.op, ast.BinOp(left.right, node.op, right)),
            )
        if isinstance(right, ast.BinOp):
            yield (
                Slip.BRACKETS,
                ast.BinOp(ast.BinOp(left, node.op, right.left), right.op, right.right),
            )
        if isinstance(left, ast.Call) and left.args:
            inner = ast.BinOp(left.args[0], node.op, right)
            yield Slip.BRACKETS, changed(left, args=[inner, *left.args[1:]])


def _under_the_line(product: Any) -> Iterator[ast.AST]:
    """`a / b * c * d` as `a / (b * c * d)`."""
    factors: list[ast.expr] = []
    while isinstance(product, ast.BinOp) and isinstance(product.op, ast.Mult):
        product, factors = product.left, [product.right, *factors]
    if isinstance(product, ast.BinOp) and isinstance(product.op, ast.Div) and factors[1:]:
        below = reduce(lambda a, b: ast.BinOp(a, ast.Mult(), b), factors, product.right)
        yield ast.BinOp(product.left, ast.Div(), below)


def _of_call(node: ast.Call) -> Iterator[tuple[Slip, ast.AST]]:
    key = "attr" if isinstance(node.func, ast.Attribute) else "id"
    name, args = getattr(node.func, key, ""), node.args
    given = {keyword.arg for keyword in node.keywords}

    def passing(**options: Any) -> ast.AST:
        kept = [keyword for keyword in node.keywords if keyword.arg not in options]
        added = [ast.keyword(option, ast.Constant(value)) for option, value in options.items()]
        return changed(node, keywords=kept + added)

    if name in _REDUCTIONS or "axis" in given:
        for axis in (0, 1, -1, None):
            yield from [
                (Slip.AXIS, passing(axis=axis)),
                (Slip.AXIS, passing(axis=axis, keepdims=True)),
            ]
    for option, values in _OPTIONS.get(name, {}).items():
        slip = Slip.COPY if option == "dtype" else Slip.OPTION
        yield from ((slip, passing(**{option: value})) for value in values)
    for keyword in node.keywords:
        yield Slip.OPTION, changed(node, keywords=[k for k in node.keywords if k is not keyword])
    for other in (one for group in _RELATIVES if name in group for one in group if one != name):
        yield Slip.FUNCTION, changed(node, func=changed(node.func, **{key: other}))
    for n in range(len(args) - 1):
        yield Slip.ORDER, changed(node, args=[*args[:n], args[n + 1], args[n], *args[n + 2 :]])
    yield from ((Slip.EXTRA, arg) for arg in args[:2] if not isinstance(arg, ast.Starred))
    if isinstance(node.func, ast.Attribute):
        yield Slip.EXTRA, node.func.value
    if args and isinstance(inner := args[0], ast.BinOp):
        outside = changed(node, args=[inner.left, *args[1:]])
        yield Slip.BRACKETS, ast.BinOp(outside, inner.op, inner.right)


def _of_other(node: Any, parent: Any, variables: list[str]) -> Iterator[tuple[Slip, ast.AST]]:
    match node:
        case ast.Compare(ops=[first, *rest]) if type(first) in _COMPARISONS:
            others = (other for other in _COMPARISONS if other is not type(first))
            yield from ((Slip.COMPARISON, changed(node, ops=[op(), *rest])) for op in others)
        case ast.UnaryOp():
            yield Slip.SIGN if isinstance(node.op, ast.USub) else Slip.EXTRA, node.operand
        case ast.Constant(value=bool(flag)):
            yield Slip.CONSTANT, ast.Constant(not flag)
        case ast.Constant(value=int(n) | float(n)) if getattr(parent, "arg", "") != "axis":
            is_index = isinstance(parent, ast.Subscript | ast.Slice | ast.Tuple | ast.UnaryOp)
            is_index |= _is_range(parent)
            slip = Slip.INDEX if is_index and isinstance(n, int) else Slip.CONSTANT
            numbers = dict.fromkeys([n + 1, n - 1, 0, 1, -1, 2 * n, n / 2])
            yield from ((slip, ast.Constant(other)) for other in numbers if other != n)
        case ast.Attribute(attr="T"):
            yield Slip.TRANSPOSE, node.value
        case ast.Name() if node.id in variables:
            yield from ((Slip.VARIABLE, ast.Name(v, node.ctx)) for v in variables if v != node.id)
            yield from ((Slip.VARIABLE, _parsed(f"len({v})")) for v in variables[:2])
        case ast.Subscript():
            yield Slip.INDEX, node.value
        case ast.Slice():
            yield Slip.INDEX, ast.Slice(node.upper, node.lower, node.step)
        case ast.Tuple(elts=items) | ast.List(elts=items):
            slip = Slip.AXIS if isinstance(parent, ast.Subscript) else Slip.ORDER
            if len(items) == 2 and isinstance(items[0], ast.Slice):
                rows = _filled("np.arange(_)", _filled("len(_)", items[1]))
                yield Slip.ROWS, changed(node, elts=[rows, items[1]])
            for n in range(len(items) - 1):
                yield (
                    slip,
                    changed(node, elts=[*items[:n], items[n + 1], items[n], *items[n + 2 :]]),
                )


def _around(
    node: Any, parent: Any, field: str, variables: list[str]
) -> Iterator[tuple[Slip, ast.AST]]:
    """Something that should have been done to this value."""
    is_variable = isinstance(node, ast.Name) and node.id in variables
    if not (is_variable or isinstance(node, ast.BinOp | ast.Call | ast.Subscript | ast.Attribute)):
        return iter(())
    counts = field in ("slice", "lower", "upper") or _is_range(parent)
    forms = [(Slip.INDEX, form) for form in ("_ + 1", "_ - 1")]
    if not counts:
        forms += [(Slip.TRANSPOSE, "_.T"), (Slip.AXIS, "_[:, None]"), (Slip.INDEX, "_[:-1]")]
        forms += [(Slip.INDEX, "_[1:]"), (Slip.ORDER, "_[::-1]"), (Slip.COPY, "_ * 1.0")]
        forms += [(slip, form) for slip, texts in _WRAPPED.items() for form in texts]
        forms += [(Slip.INDEX, "_[0]")] * isinstance(node, ast.Call)
        for name in variables[:MOST_FACTORS]:
            forms += [(Slip.MISSING, f"_ * {name}"), (Slip.MISSING, f"_ / {name}")]
            forms += [(Slip.INDEX, f"{name}[_]")] * is_variable
    return ((slip, _filled(form, node)) for slip, form in forms)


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
