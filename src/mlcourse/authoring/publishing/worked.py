"""Worked solutions: a notebook with the answers and common mistakes, and the same as a page."""

import ast
import copy
import inspect
from collections.abc import Collection, Iterator
from typing import Any

import nbformat

from mlcourse.authoring.publishing.answered import Answered, AnsweredAssignment
from mlcourse.course.naming import SUMMARY, TEST_PREFIX, WORKED_NOTICE, is_setup
from mlcourse.course.notebooks import Cell, grade_id, role
from mlcourse.exercises.base import BaseExercise
from mlcourse.exercises.compared import Mistake
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.exercises.written import Written
from mlcourse.judging.repair.align import ANSWERS
from mlcourse.reports.blocks import Block, code_block, outlined, prose_block
from mlcourse.reports.rendering import render

_ADDED = "worked-note"


def worked_files(assignment: AnsweredAssignment) -> dict[str, bytes]:
    """Each notebook's solutions in both forms, and the files that it needs in order to run."""
    stems = {f"{notebook.stem}.ipynb" for notebook in assignment.notebooks}
    files = {name: content for name, content in assignment.files.items() if name not in stems}
    for notebook in assignment.notebooks:
        cells, stem = list(_worked_cells(notebook, assignment)), f"{notebook.stem}-solutions"
        blocks = [block for cell in cells if (block := _block(cell, assignment))]
        blocks, outline = outlined(blocks, notebook.stem)
        parts = {"outline": outline, "blocks": blocks, "above": [], "below": []}
        page = render("lesson.html", kind="solutions", **parts)
        files[f"{stem}.html"] = page.encode()
        files[f"{stem}.ipynb"] = _as_notebook(notebook.filled, cells).encode()
    return {f"{assignment.name}/{name}": content for name, content in files.items()}


def _worked_cells(notebook: Answered, assignment: AnsweredAssignment) -> Iterator[Cell]:
    yield _note("worked-solutions", WORKED_NOTICE)
    for number, cell in enumerate(notebook.filled.cells):
        yield cell
        name = grade_id(cell).removeprefix(TEST_PREFIX if role(cell) == "test" else "")
        exercise = assignment.exercises.get(name) if role(cell) in ("test", "manual") else None
        if text := remarks(exercise):
            yield _note(f"worked-{number}", text)


def _note(cell_id: str, text: str) -> Cell:
    return nbformat.v4.new_markdown_cell(text, id=cell_id, metadata={"tags": [_ADDED]})


def remarks(exercise: BaseExercise | None) -> str:
    """What follows an answer: its rubric, or its working and common mistakes, as Markdown."""
    if isinstance(exercise, Written):
        items = [f"- {case.label} ({round(case.points, 2):g})" for case in exercise.cases]
        return "**What earns the points**\n\n" + "\n".join(items)
    if not isinstance(exercise, JudgedExercise):
        return ""
    parts = [f"**{case.label}** {case.explanation}" for case in exercise.cases if case.explanation]
    if exercise.mistakes:
        items = [_mistake_text(exercise, mistake) for mistake in exercise.mistakes]
        heading = f"Common mistakes in <code>{exercise.name}</code>, with their hints"
        parts.append(_folded(heading, "\n\n".join(items)))
    return "\n\n".join(parts)


def _folded(summary: str, text: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{text}\n\n</details>"


def _mistake_text(exercise: JudgedExercise, mistake: Mistake) -> str:
    if exercise.kind == "choice" or not (code := _wrong_code(exercise, mistake)):
        return f"- {mistake.hint}"
    folded = _folded("The wrong code", f"```python\n{code}\n```")
    return f"- {mistake.hint}\n\n" + "\n".join(f"  {line}".rstrip() for line in folded.split("\n"))


def _wrong_code(exercise: JudgedExercise, mistake: Mistake) -> str:
    """As a student would write it, or nothing if it needs helpers or constants of the tests."""
    declared = inspect.signature(mistake.function).parameters
    defaults = {name: declared[name].default for one in mistake.variants for name in one}
    settings = defaults | mistake.variants[0]
    *above, answer = ast.parse(exercise.as_answer(mistake.function, settings)).body
    if not all(isinstance(node, ast.Import | ast.ImportFrom) for node in above):
        return ""
    if isinstance(answer, ast.FunctionDef):
        _drop_parameters(answer.args, settings)
    return "\n".join(map(ast.unparse, [*above, answer]))


def _drop_parameters(parameters: ast.arguments, names: Collection[str]) -> None:
    """Those that only tell the members of a family of mistakes apart."""
    first = len(parameters.args) - len(parameters.defaults)
    optional = zip(parameters.args[first:], parameters.defaults, strict=True)
    kept = [(name, default) for name, default in optional if name.arg not in names]
    parameters.args[first:] = [name for name, _ in kept]
    parameters.defaults = [default for _, default in kept]


def _block(cell: Cell, assignment: AnsweredAssignment) -> Block | None:
    name, style = grade_id(cell), "answer" if role(cell) in ANSWERS else ""
    if cell["cell_type"] == "markdown":
        is_added = _ADDED in cell["metadata"].get("tags", ())
        return prose_block(cell, assignment.files, "remarks" if is_added else style)
    if cell["cell_type"] != "code" or name in ("toolkit", SUMMARY):
        return None
    if role(cell) == "test":
        # A derivation's check typesets its steps, and a plot's check shows the plot.
        shown = [o for o in cell["outputs"] if {"text/latex", "image/png"} & set(o.get("data", ()))]
        return code_block({"source": ""}, outputs=shown) if shown else None
    fold = "" if style else "Set-up code" if is_setup(name) else "Code"
    return code_block(cell, style, fold, cell["outputs"])


def _as_notebook(filled: Any, cells: list[Cell]) -> str:
    """Without nbgrader's marks, so that every cell can be changed."""
    book = nbformat.v4.new_notebook(cells=copy.deepcopy(cells))
    book.metadata.update({k: v for k, v in filled.metadata.items() if k == "kernelspec"})
    for number, cell in enumerate(book.cells):
        cell["id"] = f"cell-{number}"
        for key in ("nbgrader", "editable", "deletable", "mlcourse"):
            cell.metadata.pop(key, None)
    return nbformat.writes(book) + "\n"
