"""Reduce code to what it computes.

Each variable is replaced by the expression that it holds. So its name, the use of temporaries, the
order of independent statements and values that are never used all leave no trace.
"""

import ast
import builtins
from collections import ChainMap
from collections.abc import Iterable, Iterator
from typing import Any

from mlcourse.reports.similarity.parsing import DEFINITIONS, Names
from mlcourse.reports.similarity.terms import Term, operation, unknown


def shapes(statements: Iterable[ast.stmt], names: Names) -> Iterator[tuple[int, int]]:
    """Each digest, with its line."""
    flow = _Flow(names)
    flow.run(statements)
    pending, seen = [*flow.effects, *flow.held.values()], set()
    for term in pending:
        if id(term) not in seen and term.operands:
            seen.add(id(term))
            pending += term.operands
            yield from ((digest, term.line) for digest in term.digests[1:])


class _Flow:
    """Follows code: `effects` are what is returned, tested or done, and `held` are the variables.

    All of a helper counts as written on the line that it is `called_on`.
    """

    def __init__(self, names: Names, called_on: int = 0) -> None:
        self.names, self.called_on = names, called_on
        self.effects: list[Term] = []
        self.held: ChainMap[str, Term] = ChainMap()

    def run(self, statements: Iterable[ast.AST]) -> None:
        for statement in statements:
            self._statement(statement)

    def _line(self, node: ast.AST) -> int:
        return self.called_on or getattr(node, "lineno", 0)

    def _statement(self, node: Any) -> None:
        line = self._line(node)
        match node:
            case ast.Assign(targets, value):
                term = self._term(value)
                for target in targets:
                    self._bind(target, term)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._bind(target, self._term(value))
            case ast.AugAssign(target, op, value):
                self._bind(
                    target, self._term(ast.copy_location(ast.BinOp(target, op, value), node))
                )
            case ast.If(test, body, orelse):
                self._branch(self._term(test), body, orelse, line)
            case ast.For(target, iterated, body):
                self._bind(target, each := Term("each", [self._term(iterated)], line))
                self._branch(each, body, [], line)
            case ast.While(test, body):
                self._branch(self._term(test), body, [], line)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name))) as call) if name in self.held:
                self.held[name] = self._term(call)  # As in `rows.append(row)`.
                self.effects.append(self.held[name])
            case _ if isinstance(node, DEFINITIONS):
                self._in_own_scope(getattr(node, "args", None), node.body)
            case _:
                for child in ast.iter_child_nodes(node):
                    if isinstance(child, ast.expr):
                        self.effects.append(self._term(child))
                    else:
                        self._statement(child)

    def _in_own_scope(self, arguments: ast.arguments | None, body: Iterable[ast.AST]) -> None:
        named = [*arguments.posonlyargs, *arguments.args] if arguments else []
        self.held = self.held.new_child({one.arg: unknown(n) for n, one in enumerate(named, 1)})
        self.run(body)
        self.held = self.held.parents

    def _branch(self, test: Term, body: list[ast.stmt], orelse: list[ast.stmt], line: int) -> None:
        ways: list[dict[str, Term]] = [{}, {}]
        for way, statements in zip(ways, (body, orelse), strict=True):
            self.held = self.held.new_child(way)
            self.run(statements)
            self.held = self.held.parents
        self.effects.append(test)
        for name in ways[0] | ways[1]:
            values = [way.get(name) or self.held.get(name) or unknown() for way in ways]
            self.held[name] = Term("where", [test, *values], line)

    def _bind(self, target: ast.expr, value: Term) -> None:
        match target:
            case ast.Name(name):
                self.held[name] = value
            case ast.Tuple(parts) | ast.List(parts):
                is_listed = value.label == "list" and len(value.operands) == len(parts)
                for n, part in enumerate(parts):
                    item = Term("Subscript", [value, Term((n,))], self._line(target))
                    self._bind(part, value.operands[n] if is_listed else item)
            case ast.Starred(rest):
                self._bind(rest, value)
            case ast.Subscript(whole):
                self._bind(whole, Term("set", [self._term(target), value], self._line(target)))
                self.effects.append(value)
            case _:
                if name := _dotted(target):
                    self.held[name] = value
                self.effects.append(value)

    def _term(self, node: Any) -> Term:
        line = self._line(node)
        match node:
            case ast.Name(name) if name not in self.held:
                is_known = name in self.names.given or hasattr(builtins, name)
                known = self.names.imports.get(name, name if is_known else "")
                return Term(known) if known else unknown()
            case ast.Name() | ast.Attribute() if _dotted(node) in self.held:
                return self.held[_dotted(node)]
            case ast.Constant(value):
                return Term((value,))
            case ast.Attribute(owner, name):
                return Term(name, [] if self._is_library(owner) else [self._term(owner)], line)
            case ast.Call():
                return self._call(node, line)
            case ast.BinOp(left, op, right):
                return operation(type(op).__name__, [self._term(left), self._term(right)], line)
            case ast.Compare(left, [op], [right]):
                return operation(type(op).__name__, [self._term(left), self._term(right)], line)
            case ast.Subscript(ast.Attribute(owner, "shape"), ast.Constant(0)):
                return Term("len", [self._term(owner)], line)
            case ast.Tuple(items) | ast.List(items):
                return Term("list", [self._term(item) for item in items], line)
            case ast.Lambda(arguments, body):
                self._in_own_scope(arguments, [ast.Return(body)])
                return Term("lambda", [self.effects.pop()], line)
        for loop in getattr(node, "generators", ()):
            self._bind(loop.target, Term("each", [self._term(loop.iter)], line))
        label = "where" if isinstance(node, ast.IfExp) else type(getattr(node, "op", node)).__name__
        inside = (n for n in ast.iter_child_nodes(node) if isinstance(n, ast.expr))
        return operation(label, [self._term(child) for child in inside], line)

    def _call(self, node: ast.Call, line: int) -> Term:
        """The term for a call. `np.sum(x)`, `sum(x)` and `x.sum()` are one term."""
        operands, callee = [self._term(one) for one in node.args], node.func
        if helper := self.names.helpers.get(_dotted(callee)):
            # One level only, so recursion ends.
            inside = _Flow(self.names._replace(helpers={}), line)
            inside.held.update(zip((one.arg for one in helper.args.args), operands, strict=False))
            inside.run(helper.body)
            return inside.effects[-1]
        named = sorted(node.keywords, key=lambda keyword: keyword.arg or "")
        operands += [Term(f"{one.arg}=", [self._term(one.value)], line) for one in named]
        called = self._term(callee)
        if isinstance(callee, ast.Attribute) or not called.operands:
            name = str(called.label or "call")
            return operation(name, [*called.operands, *operands], line)
        return Term("call", [called, *operands], line)

    def _is_library(self, node: ast.expr) -> bool:
        root = _dotted(node).partition(".")[0]
        return root in self.names.imports and root not in self.held


def _dotted(node: ast.expr, dots: int = 4) -> str:
    """`a.b.c`, or nothing for any other expression or for one with more `dots`."""
    if isinstance(node, ast.Attribute) and dots:
        return f"{owner}.{node.attr}" if (owner := _dotted(node.value, dots - 1)) else ""
    return node.id if isinstance(node, ast.Name) else ""
