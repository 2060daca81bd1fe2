"""Worked solutions: a notebook with the answers and common mistakes, and the same as a page."""

import ast
import copy
from collections.abc import Iterator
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
        page = render("lesson.html", outline=outline, blocks=blocks, links=[], kind="solutions")
        files[f"{stem}.html"] = page.encode()
        files[f"{stem}.ipynb"] = _as_notebook(notebook.filled, cells).encode()
    return {f"{assignment.name}/{name}": content for name, content in files.items()}


def _worked_cells(notebook: Answered, assignment: AnsweredAssignment) -> Iterator[Cell]:
    yield _note("worked-solutions", WORKED_NOTICE)
    for number, cell in enumerate(notebook.filled.cells):
        yield cell
        name = grade_id(cell).removeprefix(TEST_PREFIX if role(cell) == "test" else "")
        exercise = assignment.exercises.get(name) if role(cell) in ("test", "manual") else None
        if text := _remarks(exercise):
            yield _note(f"worked-{number}", text)


def _note(cell_id: str, text: str) -> Cell:
    return nbformat.v4.new_markdown_cell(text, id=cell_id, metadata={"tags": [_ADDED]})


def _remarks(exercise: BaseExercise | None) -> str:
    if isinstance(exercise, Written):
        items = [f"- {case.label} ({round(case.points, 2):g})" for case in exercise.cases]
        return "**What earns the points**\n\n" + "\n".join(items)
    if isinstance(exercise, JudgedExercise) and exercise.mistakes:
        items = [_mistake_text(exercise, mistake) for mistake in exercise.mistakes]
        heading = f"**Common mistakes in `{exercise.name}`,** each with the hint that it gets"
        return "\n\n".join([heading, *items])
    return ""


def _mistake_text(exercise: JudgedExercise, mistake: Mistake) -> str:
    """Its hint, and its code unless that needs helpers or constants of the hidden tests."""
    code = exercise.as_answer(mistake.function, mistake.variants[0])
    brought = [
        n for n in ast.parse(code).body[:-1] if not isinstance(n, ast.Import | ast.ImportFrom)
    ]
    if brought:
        return f"- {mistake.hint}"
    folded = f"<details><summary>The wrong code</summary>\n\n```python\n{code}\n```\n\n</details>"
    return f"- {mistake.hint}\n\n" + "\n".join(f"  {line}".rstrip() for line in folded.split("\n"))


def _block(cell: Cell, assignment: AnsweredAssignment) -> Block | None:
    name, style = grade_id(cell), "answer" if role(cell) in ANSWERS else ""
    if cell["cell_type"] == "markdown":
        is_added = _ADDED in cell["metadata"].get("tags", ())
        return prose_block(cell, assignment.files, "remarks" if is_added else style)
    if cell["cell_type"] != "code" or name in ("toolkit", SUMMARY):
        return None
    if role(cell) == "test":
        # A derivation's check typesets its steps.
        typeset = [output for output in cell["outputs"] if "text/latex" in output.get("data", ())]
        return code_block({"source": ""}, outputs=typeset) if typeset else None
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
