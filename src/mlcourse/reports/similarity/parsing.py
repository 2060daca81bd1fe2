"""Parse a cell whatever magics and syntax errors it has, and find what its names stand for."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

MOST_MENDS = 8
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# `%time x = f()` holds a statement. Other magics, and shell commands, hold none.
_TIMED = re.compile(r"^([ \t]*)%time(?:it)? +", re.MULTILINE)
_MAGIC = re.compile(r"^([ \t]*)(?:%%?|!)[A-Za-z].*", re.MULTILINE)
# A helper with more nodes or uses is compared as a part of its own, and not where it is called.
_MOST_NODES, _MOST_USES = 80, 12


def parse_leniently(source: str) -> ast.Module | None:
    """The syntax tree. A line that does not parse is replaced, so the others keep their numbers."""
    lines = _MAGIC.sub(r"\1pass", _TIMED.sub(r"\1", source)).split("\n")
    for _ in range(MOST_MENDS):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse("\n".join(lines))
        except SyntaxError as error:
            place = min(error.lineno or 1, len(lines)) - 1
            lines[place] = _mended(lines[place], error)
        except (ValueError, RecursionError, MemoryError):
            break
    return None


def _mended(line: str, error: SyntaxError) -> str:
    indent, code = line[: len(line) - len(line.lstrip())], line.strip()
    if error.msg == "expected ':'" and not code.endswith(":"):
        return f"{line}:"
    if code == "pass" or isinstance(error, IndentationError):
        return ""
    return indent + ("if _:" if code.endswith(":") else "pass")


def lines_of(node: ast.stmt) -> range:
    """Counted from 1, with any decorators."""
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
    return range(first, (node.end_lineno or first) + 1)


class Names(NamedTuple):
    """The names that mean something: those imported, `given` by the course or built in.

    `imports` say what each is called in its library: `np` is `numpy`.
    """

    imports: Mapping[str, str]
    given: Collection[str]
    helpers: Mapping[str, ast.FunctionDef]

    def with_those_in(self, trees: Sequence[ast.Module]) -> "Names":
        nodes = [node for tree in trees for node in ast.walk(tree)]
        imports = {
            alias.asname or alias.name: alias.name.rpartition(".")[2]
            for node in nodes
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
        }
        # `import scipy.special` binds `scipy`.
        packages = {root: root for name in imports for root in [name.partition(".")[0]]}
        uses = Counter(node.id for node in nodes if isinstance(node, ast.Name))
        helpers = {
            node.name: node
            for tree in trees
            for node in tree.body
            if isinstance(node, ast.FunctionDef) and node.name not in self.given
            if isinstance(node.body[-1], ast.Return) and node.body[-1].value
            if uses[node.name] <= _MOST_USES and len(list(ast.walk(node))) <= _MOST_NODES
        }
        return Names({**self.imports, **packages, **imports}, self.given, helpers)
