"""How a cell is run, and which of its statements are left out."""

import ast
from collections.abc import Container
from dataclasses import dataclass


@dataclass(frozen=True)
class RunOptions:
    """How one cell is run."""

    # Run the statements after one that fails.
    keep_going: bool = False
    # An ordinary nbgrader test, whose result and standard error decide its mark.
    test: bool = False
    # Run the course's figures and public checks too.
    illustrate: bool = True
    # Run only what can harm nothing: imports, and definitions and constants with new names.
    only_new: bool = False
    # Keep IPython's history, as ordinary tests may read it.
    as_kernel: bool = False
    # Honour `%reset`, and shell commands where there is no confinement.
    every_magic: bool = False
    # The exercise whose answer cell this is.
    answer_to: str = ""

    def leaves_out(self, statement: ast.stmt, bound: Container[str]) -> bool:
        if self.only_new:
            return not _only_adds(statement, bound)
        return not self.illustrate and only_shows(statement)


def one_import_each(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Split `import a, b`, so that a module which grading lacks does not cost the other."""
    found: list[ast.stmt] = []
    for statement in statements:
        if isinstance(statement, ast.Import):
            found += [ast.copy_location(ast.Import([one]), statement) for one in statement.names]
        else:
            found.append(statement)
    return found


def only_shows(statement: ast.stmt) -> bool:
    """A figure or public check of the course's, in a cell that was edited or has been since."""
    match statement:
        case ast.With(items=[ast.withitem(ast.Call(ast.Name("needs"))), *_]):
            return True
        case ast.FunctionDef(decorator_list=[ast.Call(ast.Name("checks_for" | "sliders"))]):
            return True
    return False


def _only_adds(statement: ast.stmt, bound: Container[str]) -> bool:
    match statement:
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return any((alias.asname or alias.name) not in bound for alias in aliases)
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name not in bound
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            return name not in bound and not any(isinstance(n, ast.Call) for n in ast.walk(value))
    return False
