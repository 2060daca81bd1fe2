"""What the names in a piece of work stand for."""

import ast
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

# A helper with more nodes or uses is compared as a part of its own, and not where it is called.
_MOST_NODES, _MOST_USES = 80, 12


class Names(NamedTuple):
    """Only what is imported, `given` by the course or built in keeps its name.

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
