"""Rewrite the generated cells of a source notebook from solutions/ and grader_tests/."""

import copy
import hashlib
from typing import Any

from mlcourse.authoring import toolkit_cell
from mlcourse.course.adapting.summary import summary_source
from mlcourse.course.errors import CourseError
from mlcourse.course.naming import GIVEN_PREFIX, SUMMARY, is_declared_text, module_names
from mlcourse.course.notebooks import Cell, Notebook, grade_id, role
from mlcourse.exercises.base import BaseExercise, GeneratedCell
from mlcourse.exercises.course_code import CourseCode
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.exercises.places import explained
from mlcourse.exercises.setup_cells import setup_namespace
from mlcourse.exercises.sources import given_cell
from mlcourse.judging.exercise_digests import declaration_digests


def refreshed(
    notebook: Notebook,
    assignment: str,
    exercises: list[BaseExercise],
    code: CourseCode,
    terms: toolkit_cell.GradingTerms,
    new_checks: bool = False,
) -> Notebook:
    """A new notebook with the prose untouched. Refreshing twice changes nothing more.

    The toolkit stays as it is until an exercise or the `terms` change, or `new_checks` are asked
    for. So a new version of this package publishes nothing more of a course's tests, and
    unsettles no grade.
    """
    before = {grade_id(cell): cell["source"] for cell in notebook["cells"]}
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

    toolkit = write("toolkit", toolkit_cell.LOADER, "setup")
    toolkit["metadata"].update(jupyter={"source_hidden": True}, cellView="form")
    for name in [grade_id(cell) for cell in cells]:
        if name.startswith(GIVEN_PREFIX):
            write(name, given_cell(_given(code, assignment, name.removeprefix(GIVEN_PREFIX))), "")
    namespace = setup_namespace(notebook, assignment)
    generated = set()
    for exercise in exercises:
        with explained(exercise.place):
            _require_standalone(exercise, namespace)
            after = ""
            for new in _keeping_together(exercise.cells(assignment, namespace), cells):
                generated.add(new.name)
                write(new.name, new.source, after, new.kind, **new.flags)
                after = new.name
    ids = [grade_id(cell) for cell in cells]
    in_order = sorted(exercises, key=lambda exercise: ids.index(exercise.name))
    judged = [exercise for exercise in in_order if isinstance(exercise, JudgedExercise)]
    digests = declaration_digests(code.root, assignment, judged, code.files)
    terms = terms.with_imports_of(notebook)
    source = "" if new_checks else before.get("toolkit", "")
    is_edited = any(before.get(name) != cells[ids.index(name)]["source"] for name in generated)
    if is_edited or not toolkit_cell.is_current(source, notebook, judged, digests, terms):
        source = toolkit_cell.toolkit_source(judged, digests, namespace, source, terms)
    toolkit["source"] = source
    if judged and not toolkit_cell.predates_drawn_checks(source):
        cells.sort(key=lambda cell: grade_id(cell) == SUMMARY)
        write(SUMMARY, summary_source([exercise.name for exercise in judged]), "")
    if "points" in ids:
        write("points", _points_table(in_order, cells, generated), "", kind="markdown")
    for cell in cells:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    _require_no_leftovers(assignment, cells, generated)
    notebook["metadata"]["mlcourse"] = {"assignment": assignment, "format": 1}
    notebook["nbformat_minor"] = max(notebook["nbformat_minor"], 5)
    for index, cell in enumerate(cells):
        cell.setdefault("id", hashlib.sha256(f"{assignment}/{index}".encode()).hexdigest()[:12])
    return notebook


def _keeping_together(own: list[GeneratedCell], cells: list[Cell]) -> list[GeneratedCell]:
    """If only its first cell is missing, make room for that above the second."""
    ids = [grade_id(cell) for cell in cells]
    if own[0].name not in ids and own[1:] and own[1].name in ids:
        room = {"metadata": {"nbgrader": {"grade_id": own[0].name}}}
        cells.insert(ids.index(own[1].name), room)
    return own


def _given(code: CourseCode, assignment: str, name: str) -> Any:
    spare, _, *usual = module_names(assignment)
    names = [*usual, "given"]
    if code.has(f"solutions.{spare}"):
        names.insert(0, spare)
    modules = [f"solutions.{module}" for module in dict.fromkeys(names)]
    for module in filter(code.has, modules):
        if function := getattr(code.module(module), name, None):
            return function
    raise CourseError(f"the cell {GIVEN_PREFIX}{name} needs {name} in {' or '.join(modules)}")


def _require_standalone(exercise: BaseExercise, namespace: dict[str, Any]) -> None:
    if not isinstance(exercise, JudgedExercise):
        return
    if missing := sorted(exercise.needs() - exercise.builds_on - set(namespace)):
        raise CourseError(
            f"{exercise.name} uses {', '.join(missing)}, which the set-up cells do not define"
        )


def _require_no_leftovers(assignment: str, cells: list[Cell], generated: set[str]) -> None:
    for cell in cells:
        if is_declared_text(cell["source"]) and grade_id(cell) not in generated:
            raise CourseError(
                f"{assignment}: no exercise is declared for the cell {grade_id(cell)}; "
                "delete it and its answer cell, or declare the exercise"
            )


def _points_table(exercises: list[BaseExercise], cells: list[Cell], generated: set[str]) -> str:
    rows = [(f"`{e.name}`", e.task, e.points) for e in exercises]
    rows += [
        (f"`{grade_id(cell)}`", "answer", cell["metadata"]["nbgrader"]["points"])
        for cell in cells
        if role(cell) in ("test", "manual", "task") and grade_id(cell) not in generated
    ]
    lines = [
        f"| {n} | {name} | {kind} | {points:g} |" for n, (name, kind, points) in enumerate(rows, 1)
    ]
    total = f"| | **Total** | | **{sum(row[2] for row in rows):g}** |"
    return "\n".join(["| | Exercise | Task | Points |", "|--:|:--|:--|--:|", *lines, total])
