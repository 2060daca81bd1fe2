"""Small automatic changes to a reference, each of which the cases should notice."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from typing import Any

from mlcourse.exercises.answer_key import quietly
from mlcourse.exercises.base import Function
from mlcourse.exercises.sources import definition_of, given_lines, globals_of

_OPERATORS: dict[type, list[type]] = {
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
_OPPOSITES = [("mean", "sum"), ("max", "min"), ("maximum", "minimum"), ("argmax", "argmin")]
_OPPOSITES += [("ceil", "floor"), ("zeros", "ones"), ("any", "all"), ("Max", "Min")]
_SWAPS = dict(_OPPOSITES) | {b: a for a, b in _OPPOSITES}
# Dropping one of these changes a type and no value.
_CONVERSIONS = {"float", "int", "bool", "list", "tuple", "asarray", "astype", "item", "tolist"}


def mutants(reference: Function) -> Iterator[tuple[str, Function]]:
    """Each mutant with its name, `before -> after`, numbered where that repeats."""
    tree = definition_of(reference)
    del tree.body[0]
    seen: Counter[str] = Counter()
    places, given = list(_places(tree)), given_lines(reference)
    for index, (parent, _, _, node) in enumerate(places):
        for replacement in () if getattr(node, "lineno", 0) in given else _changes(node):
            mutated = copy.deepcopy(tree)
            new_parent, field, position, _ = list(_places(mutated))[index]
            if position is None:
                setattr(new_parent, field, replacement)
            else:
                getattr(new_parent, field)[position] = replacement
            # A bare constant says too little about where it stands.
            wide = isinstance(node, ast.Constant) and isinstance(parent, ast.expr | ast.keyword)
            before, after = (parent, new_parent) if wide else (node, replacement)
            name = f"{ast.unparse(before)} -> {ast.unparse(after)}"
            seen[name] += 1
            namespace = dict(globals_of(reference))
            with quietly():
                exec(compile(ast.unparse(mutated), "<mutant>", "exec"), namespace)
            yield name + (f" #{seen[name]}" if seen[name] > 1 else ""), namespace[tree.name]


def _places(node: ast.AST) -> Iterator[tuple[ast.AST, str, int | None, ast.AST]]:
    for field, value in ast.iter_fields(node):
        children = enumerate(value) if isinstance(value, list) else [(None, value)]
        for position, child in children:
            if isinstance(child, ast.AST) and field != "annotation":
                yield node, field, position, child
                yield from _places(child)


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            yield from (_with(node, op=op()) for op in _OPERATORS.get(type(node.op), []))
        case ast.Compare(ops=[first, *rest]):
            yield from (_with(node, ops=[op(), *rest]) for op in _OPERATORS.get(type(first), []))
        case ast.UnaryOp():
            yield node.operand
        case ast.Constant(value=bool(flag)):
            yield ast.Constant(not flag)
        case ast.Constant(value=int(number) | float(number)):
            yield ast.Constant(number + 1)
            if number:
                yield ast.Constant(number - 1 if isinstance(number, int) else number / 2)
        case ast.Attribute(attr="T"):
            yield node.value
        case ast.Call():
            yield from _call_changes(node)


def _call_changes(node: ast.Call) -> Iterator[ast.AST]:
    function = node.func
    name = getattr(function, "attr", getattr(function, "id", ""))
    if name in _SWAPS:
        key = "attr" if isinstance(function, ast.Attribute) else "id"
        yield _with(node, func=_with(function, **{key: _SWAPS[name]}))
    if any(keyword.arg == "axis" for keyword in node.keywords):
        yield _with(node, keywords=[k for k in node.keywords if k.arg != "axis"])
    if name in _CONVERSIONS:
        return
    if node.args and not isinstance(node.args[0], ast.Starred):
        yield node.args[0]
    elif isinstance(function, ast.Attribute):
        yield function.value
