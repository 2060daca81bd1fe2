"""Add a small working exercise to an assignment, for its instructor to build on."""

import ast
import keyword
import re
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from nbformat import v4

from mlcourse.authoring.starters import STARTERS, Starter
from mlcourse.course.errors import CourseError
from mlcourse.course.naming import GIVEN_PREFIX, QUESTION_PREFIX, SUMMARY, TEST_PREFIX
from mlcourse.course.notebooks import Cell, Notebook, grade_id, notebook_text

_SOLUTIONS = (
    '"""The reference answers. Students see the signature and docstring of each, never its body."""'
)
_RESERVED = {"setup", "toolkit", "points", SUMMARY, "stated_values", "check", "needs", "sliders"}
_PREFIXES = (TEST_PREFIX, GIVEN_PREFIX, QUESTION_PREFIX, "show_")


def with_exercise(
    root: Path, module: str, path: Path, notebook: Notebook, kind: str, name: str | None
) -> dict[Path, str]:
    """The new text of the notebook at `path`, the solutions and the tests. Nothing is written."""
    starter = STARTERS[kind]
    name = starter.name if name is None else name
    solutions, single = root / "solutions" / f"{module}.py", root / "grader_tests" / f"{module}.py"
    tests = single if single.is_file() else single.with_suffix("") / f"{name}.py"
    _require_fit(name, starter)
    old_solutions, old_tests = _code_in(solutions) or f"{_SOLUTIONS}\n", _code_in(tests)
    taken = {grade_id(cell) for cell in notebook["cells"]} | _top_names(old_solutions)
    if name in taken | _top_names(old_tests) or (tests != single and tests.exists()):
        raise CourseError(f"{path.parent.name} has a {name} already; name another with --exercise")
    declaration = starter.declaration(name, module)
    if clashes := _defined(declaration) & _top_names(old_tests):
        raise CourseError(f"{tests} has a {min(clashes)} already, as the new exercise would")
    _add_cells(notebook, starter, name, "markdown" if kind == "written" else "code")
    code = _with_imports(old_solutions, (*starter.imports, *starter.annotations))
    if old_tests:
        _docstring, below = declaration.split("\n\n", 1)
        declaration = f"{old_tests.rstrip()}\n\n\n{below}"
    return {
        path: notebook_text(notebook),
        solutions: f"{code.rstrip()}\n\n\n{starter.reference(name)}",
        tests: declaration,
    }


def locked(name: str) -> dict[str, object]:
    """The metadata of a locked cell."""
    flags = {"grade": False, "locked": True, "solution": False, "task": False}
    return {"nbgrader": {"grade_id": name, "schema_version": 3, **flags}}


def _require_fit(name: str, starter: Starter) -> None:
    if not re.fullmatch(r"[A-Za-z]\w{0,79}", name, re.ASCII) or keyword.iskeyword(name):
        raise CourseError(
            f"{name!r} cannot name an exercise; use a Python name of at most 80 ASCII letters, "
            "digits and `_` that begins with a letter"
        )
    if name in _RESERVED | starter.other_names() or name.startswith(_PREFIXES):
        raise CourseError(f"the name {name} has another use in the notebook or the tests")


def _code_in(path: Path) -> str:
    try:
        ast.parse(text := path.read_text("utf-8-sig") if path.is_file() else "")
    except (SyntaxError, ValueError) as error:
        raise CourseError(f"{path} cannot be read as Python: {error}") from error
    return text


def _defined(code: str) -> set[str]:
    return {getattr(node, "name", "") for node in ast.parse(code).body} - {""}


def _top_names(code: str) -> set[str]:
    """What a module defines, imports or assigns."""
    simple = (node for node in ast.parse(code).body if not hasattr(node, "name"))
    inner = [part for node in simple for part in ast.walk(node)]
    assigned = {n.id for n in inner if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    imported = {n.asname or n.name for n in inner if isinstance(n, ast.alias)}
    return _defined(code) | assigned | imported


def _with_imports(code: str, imports: Iterable[str]) -> str:
    """Those that it lacks go below its docstring and first imports."""
    missing = [line for line in imports if not _top_names(line) <= _top_names(code)]
    tree, lines = ast.parse(code), code.split("\n")
    opening = tree.body[:1] if ast.get_docstring(tree) else []
    below = list(takewhile(_is_import, tree.body[len(opening) :]))
    end = max((node.end_lineno or 0 for node in opening + below), default=0)
    gap = [""] if missing and opening and not below else []
    return "\n".join([*lines[:end], *gap, *missing, *lines[end:]])


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _add_cells(notebook: Notebook, starter: Starter, name: str, cell_type: str) -> None:
    """`release` fills in the answer's cell, and puts its check below."""
    cells: list[Cell] = notebook["cells"]
    if not any(grade_id(cell) == "setup" for cell in cells):
        cells.insert(0, v4.new_code_cell("", metadata=locked("setup")))
    setup = next(cell for cell in cells if grade_id(cell) == "setup")
    missing = [line for line in starter.imports if line not in setup["source"].split("\n")]
    setup["source"] = "\n".join([setup["source"].rstrip(), *missing]).lstrip()
    new_cell = v4.new_code_cell if cell_type == "code" else v4.new_markdown_cell
    answer = new_cell("# `mlcourse release` writes this cell.", metadata=locked(name))
    cells += [v4.new_markdown_cell(starter.prose), answer]
    cells.sort(key=lambda cell: grade_id(cell) == SUMMARY)
    notebook["nbformat_minor"] = max(notebook["nbformat_minor"], 5)
