"""Changes to an answer's code. Honest students' habits and copiers' disguises both use them."""

import ast
import random
import re
from collections.abc import Callable, Iterator, Mapping

# Rules as (pattern, replacement), in which A and B stand for any expression.
# The detector has a rule of its own for each of these.
UNDONE = {
    "dot": [("A @ B", "np.dot(A, B)")],
    "dot method": [("A @ B", "A.dot(B)")],
    "shape": [("len(X)", "X.shape[0]")],
    "transpose": [("A.T", "np.transpose(A)")],
    "swap": [("A * B", "B * A"), ("A + B", "B + A")],
    "product": [("A ** 2", "A * A")],
    "reciprocal": [("A / B", "1 / B * A")],
    "negative": [("A - B", "-B + A")],
    "float": [("len(A)", "float(len(A))")],
}
# It has none for these.
NOT_UNDONE = {
    "own sigmoid": [("expit(A)", "sigmoid(A)")],
    "spelt out": [(f"{name}(A)", "1 / (1 + np.exp(-A))") for name in ("expit", "sigmoid")],
    "multiplied out": [("A * (1 - B)", "A - A * B"), ("(1 - B) * A", "A - A * B")],
    "other way round": [("A - B", "-(B - A)")],
    "exponent": [(f"{lib}.exp(-A)", f"1 / {lib}.exp(A)") for lib in ("np", "sp")],
    "transposed": [("A.T @ B", "(B.T @ A).T")],
    "size": [("len(X)", "np.size(X, 0)"), ("np.zeros(A)", "np.full(A, 0.0)")],
}
# These make an answer wrong.
SLIPS = [
    *(("A - B", "A + B"), ("A - B", "B - A"), ("A / B", "A * B"), ("A / B", "A"), ("-A", "A")),
    *(("A * B", "A"), ("A + B", "A - B"), ("len(A)", "len(A) - 1"), ("A ** 2", "A")),
]
_SCOPED = (ast.ListComp, ast.GeneratorExp, ast.Lambda, ast.IfExp, ast.Starred)


def _matches(pattern: object, node: object, found: dict[str, str]) -> bool:
    if isinstance(pattern, ast.Name) and pattern.id in "AB" and isinstance(node, ast.expr):
        found[pattern.id] = f"({ast.unparse(node)})"
        return not isinstance(node, ast.Starred)
    if isinstance(pattern, list) and isinstance(node, list):
        pairs = zip(pattern, node, strict=False)
        return len(pattern) == len(node) and all(_matches(a, b, found) for a, b in pairs)
    if isinstance(pattern, ast.AST) and type(pattern) is type(node):
        return all(_matches(a, getattr(node, name), found) for name, a in ast.iter_fields(pattern))
    return pattern == node


def rewritten(code: str, rule: tuple[str, str], is_wanted: Callable[[], bool]) -> str:
    pattern = ast.parse(rule[0], mode="eval").body

    class Rewriter(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            found: dict[str, str] = {}
            if _matches(pattern, node := self.generic_visit(node), found) and is_wanted():
                text = re.sub(r"\b[AB]\b", lambda letter: found[letter[0]], rule[1])
                return ast.parse(text, mode="eval").body
            return node

    return ast.unparse(Rewriter().visit(ast.parse(code)))


def _function(tree: ast.Module) -> ast.FunctionDef:
    return [node for node in tree.body if isinstance(node, ast.FunctionDef)][-1]


def _names(node: ast.AST, context: type = ast.expr_context) -> list[str]:
    return [n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)]


def _inner_expressions(node: ast.AST) -> Iterator[ast.expr]:
    for child in ast.iter_child_nodes(node) if not isinstance(node, _SCOPED) else ():
        if isinstance(child, ast.BinOp | ast.Call):
            yield child
        yield from _inner_expressions(child)


def extracted(code: str, name: str, rng: random.Random, as_helper: bool = False) -> str:
    """Move one expression into a temporary, or into a function of its own."""
    function = _function(tree := ast.parse(code))
    simple = [s for s in function.body if isinstance(s, ast.Assign | ast.Return) and s.value]
    options = [(s, inner) for s in simple for inner in _inner_expressions(s.value)]
    if not options or re.search(rf"\b{name}\b", code):
        return code
    statement, inner = rng.choice(options)
    text, use = ast.unparse(inner), name
    if as_helper:
        local = {*_names(function, ast.Store), *(one.arg for one in function.args.args)}
        use = f"{name}({', '.join(sorted(local.intersection(_names(inner))))})"
        tree.body.insert(-1, ast.parse(f"def {use}: return {text}").body[0])
    else:
        function.body.insert(function.body.index(statement), ast.parse(f"{name} = {text}").body[0])
    inner.__class__, inner.id = ast.Name, use
    return ast.unparse(ast.parse(ast.unparse(tree)))


def inlined(code: str) -> str:
    """Take out the first temporary that only the next statement uses."""
    function = _function(tree := ast.parse(code))
    for statement, following in zip(function.body, function.body[1:], strict=False):
        match statement, following:
            case ast.Assign([ast.Name(name)], value), ast.Assign() | ast.Return():
                if _names(function).count(name) == 2 and name in _names(following.value):
                    function.body.remove(statement)
                    return renamed(ast.unparse(tree), {name: f"({ast.unparse(value)})"})
    return code


def reordered(code: str) -> str:
    """Swap neighbouring assignments that have nothing to do with one another."""
    body = _function(tree := ast.parse(code)).body
    for n, (a, b) in enumerate(zip(body, body[1:], strict=False)):
        match a, b:
            case ast.Assign([ast.Name(first)]), ast.Assign([ast.Name(second)]) if (
                first not in _names(b) and second not in _names(a)
            ):
                body[n : n + 2] = b, a
                break
    return ast.unparse(tree)


def prefaced(code: str, statement: str) -> str:
    """Begin the function with this statement, in which `{0}` is its first argument."""
    function = _function(tree := ast.parse(code))
    function.body[:0] = ast.parse(statement.format(function.args.args[0].arg)).body
    return ast.unparse(tree)


def variables(code: str) -> list[str]:
    return list(dict.fromkeys(_names(ast.parse(code), ast.Store)))


def renamed(code: str, names: Mapping[str, str]) -> str:
    for node in ast.walk(tree := ast.parse(code)):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    return ast.unparse(ast.parse(ast.unparse(tree)))
