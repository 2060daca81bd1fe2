"""Rewrite the generated cells of a source notebook from solutions/ and grader_tests/."""

import ast
import copy
import hashlib
from pathlib import Path
from typing import Any

from mlcourse.authoring.checks import graded_cell
from mlcourse.authoring.sources import answer_cell, definition_of, given_cell
from mlcourse.errors import CourseError
from mlcourse.exercises.base import BaseExercise
from mlcourse.exercises.course_code import CourseCode
from mlcourse.judging.answer_key import quietly
from mlcourse.naming import (
    DECLARED_TEST,
    GIVEN_PREFIX,
    TEST_PREFIX,
    is_setup,
    module_name,
    numbered_module_name,
)
from mlcourse.notebooks import Cell, Notebook, grade_id, role

_KINDS = {"function": "implement", "derivation": "derive", "choice": "choose"}


def refreshed(
    notebook: Notebook, assignment: str, exercises: list[BaseExercise], code: CourseCode
) -> Notebook:
    """A new notebook with the prose untouched. Refreshing twice changes nothing more."""
    notebook = copy.deepcopy(notebook)
    cells: list[Cell] = notebook["cells"]
    if not any(grade_id(cell) == "setup" for cell in cells):
        raise CourseError(f"{assignment}: the notebook needs a locked cell with the id `setup`")

    def write(name: str, source: str, after: str, kind: str = "code", **flags: Any) -> Cell:
        ids = [grade_id(cell) for cell in cells]
        if name not in ids:
            cells.insert(ids.index(after) + 1 if after and after in ids else len(cells), {})
        cell = next(cell for cell in cells if not cell or grade_id(cell) == name)
        cell.setdefault("id", hashlib.sha256(f"{assignment}/{name}".encode()).hexdigest()[:12])
        cell.update(cell_type=kind, source=source)
        marks = {"grade": False, "locked": True, "solution": False, "task": False, **flags}
        cell.setdefault("metadata", {})["nbgrader"] = {
            "grade_id": name,
            "schema_version": 3,
            **marks,
        }
        return cell

    toolkit = write("toolkit", Path(__file__).with_name("toolkit.py").read_text().strip(), "setup")
    toolkit["metadata"].update(jupyter={"source_hidden": True}, cellView="form")
    for name in [grade_id(cell) for cell in cells]:
        if name.startswith(GIVEN_PREFIX):
            write(name, given_cell(_given(code, assignment, name.removeprefix(GIVEN_PREFIX))), "")
    namespace = setup_namespace(notebook, assignment)
    for exercise in exercises:
        _require_standalone(exercise, namespace)
        write(exercise.name, answer_cell(exercise), "", locked=False, solution=True)
        test = graded_cell(assignment, exercise, namespace)
        write(TEST_PREFIX + exercise.name, test, exercise.name, grade=True, points=exercise.points)
    ids = [grade_id(cell) for cell in cells]
    if "points" in ids:
        in_order = sorted(exercises, key=lambda exercise: ids.index(exercise.name))
        write("points", _points_table(in_order, cells), "", kind="markdown")
    for cell in cells:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    _require_no_leftovers(assignment, cells, exercises)
    notebook["metadata"]["mlcourse"] = {"assignment": assignment, "format": 1}
    notebook["nbformat_minor"] = max(notebook["nbformat_minor"], 5)
    for index, cell in enumerate(cells):
        cell.setdefault("id", hashlib.sha256(f"{assignment}/{index}".encode()).hexdigest()[:12])
    return notebook


def setup_namespace(notebook: Notebook, assignment: str) -> dict[str, Any]:
    namespace: dict[str, Any] = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and is_setup(grade_id(cell)):
            lines = [line for line in cell["source"].splitlines() if not line.startswith("%")]
            try:
                with quietly():
                    exec("\n".join(lines), namespace)
            except Exception as error:
                raise CourseError(
                    f"{assignment}: the cell {grade_id(cell)} fails: {error!r}"
                ) from error
    return namespace


def _given(code: CourseCode, assignment: str, name: str) -> Any:
    names = numbered_module_name(assignment), module_name(assignment), "given"
    modules = [f"solutions.{module}" for module in dict.fromkeys(names)]
    for module in filter(code.has, modules):
        if function := getattr(code.module(module), name, None):
            return function
    raise CourseError(f"the cell {GIVEN_PREFIX}{name} needs {name} in {' or '.join(modules)}")


def _require_standalone(exercise: BaseExercise, namespace: dict[str, Any]) -> None:
    reference = exercise.reference
    used = {node.id for node in ast.walk(definition_of(reference)) if isinstance(node, ast.Name)}
    local = {*reference.__code__.co_varnames, *reference.__code__.co_cellvars, exercise.name}
    if missing := sorted((used & set(reference.__globals__)) - local - set(namespace)):
        raise CourseError(
            f"{exercise.name} uses {', '.join(missing)}, which the set-up cells do not define"
        )


def _require_no_leftovers(
    assignment: str, cells: list[Cell], exercises: list[BaseExercise]
) -> None:
    tests = {TEST_PREFIX + exercise.name for exercise in exercises}
    for cell in cells:
        if DECLARED_TEST in cell["source"] and grade_id(cell) not in tests:
            raise CourseError(
                f"{assignment}: no exercise is declared for the cell {grade_id(cell)}; "
                "delete it and its answer cell, or declare the exercise"
            )


def _points_table(exercises: list[BaseExercise], cells: list[Cell]) -> str:
    rows = [(f"`{e.name}`", _KINDS[e.kind], e.points) for e in exercises]
    declared = {TEST_PREFIX + exercise.name for exercise in exercises}
    rows += [
        (f"`{grade_id(cell)}`", "answer", cell["metadata"]["nbgrader"]["points"])
        for cell in cells
        if role(cell) in ("test", "manual", "task") and grade_id(cell) not in declared
    ]
    lines = [
        f"| {n} | {name} | {kind} | {points:g} |" for n, (name, kind, points) in enumerate(rows, 1)
    ]
    total = f"| | **Total** | | **{sum(row[2] for row in rows):g}** |"
    return "\n".join(["| | Exercise | Task | Points |", "|--:|:--|:--|--:|", *lines, total])
