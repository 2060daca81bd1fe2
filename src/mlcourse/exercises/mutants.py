"""Small automatic changes to a reference, each of which the cases should notice."""

import ast
from collections import Counter
from collections.abc import Callable, Iterator

from mlcourse.exercises.base import Function, quietly
from mlcourse.exercises.sources import definition_of, given_lines, globals_of
from mlcourse.sandbox.runner.edits import basic_edits


def mutants(
    reference: Function, is_spared: Callable[[ast.AST], bool] = lambda node: False
) -> Iterator[tuple[str, Function]]:
    """Each mutant with its name, `before -> after`, numbered where that repeats."""
    tree, given, seen = definition_of(reference), given_lines(reference), Counter[str]()
    del tree.body[0]
    spared = {inner for node in ast.walk(tree) if is_spared(node) for inner in ast.walk(node)}
    for edit in [edit for edit in basic_edits(tree) if edit.line not in given]:
        assert edit.swaps
        old, new = edit.swaps
        if old in spared:
            continue
        # A bare constant says too little about where it stands.
        if isinstance(old, ast.Constant) and isinstance(edit.node, ast.expr | ast.keyword):
            old = new = edit.node
        before = ast.unparse(old)
        with edit.applied():
            name, code = f"{before} -> {ast.unparse(new)}", ast.unparse(tree)
        seen[name] += 1
        namespace = dict(globals_of(reference))
        with quietly():
            exec(compile(code, "<mutant>", "exec"), namespace)
        yield name + (f" #{seen[name]}" if seen[name] > 1 else ""), namespace[tree.name]
