"""A released notebook with the course's own answers in it, run in a kernel.

It starts from release/, so that nbgrader itself has taken out the hidden tests.
"""

import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions

from mlcourse.authoring.declared import declared_exercises
from mlcourse.authoring.release import files_under
from mlcourse.course.adaptation import Adaptation
from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course
from mlcourse.course.notebooks import Cell, Notebook, grade_id, in_run_order, read_notebook, role
from mlcourse.exercises.base import BaseExercise
from mlcourse.exercises.loading import adapted
from mlcourse.judging.repair.align import ANSWERS

CELL_SECONDS = 600
WIDGET = "application/vnd.jupyter.widget-view+json"


@dataclass
class Answered:
    """The cells of `filled` stand one for one with those of `released`."""

    stem: str
    released: Notebook
    filled: Any


@dataclass
class AnsweredAssignment:
    """`files` are all those of the release, the notebooks included."""

    name: str
    files: dict[str, bytes]
    notebooks: list[Answered]
    exercises: dict[str, BaseExercise]
    warnings: list[str] = field(default_factory=list)


def answered(course: Course, name: str) -> AnsweredAssignment:
    """The release with the source's answers filled in, for `run` to run."""
    if not course.is_released(name):
        raise CourseError(f"{name} has not been released; run `mlcourse release {name}`")
    folder, notebooks = course.path("release", name), []
    for stem in in_run_order(path.stem for path in folder.glob("*.ipynb")):
        released = read_notebook(folder / f"{stem}.ipynb")
        notebooks.append(Answered(stem, released, _filled(course, name, stem, released)))
    exercises = adapted(declared_exercises(course, name), Adaptation.of(notebooks[0].released))
    return AnsweredAssignment(name, files_under(folder), notebooks, {e.name: e for e in exercises})


def _filled(course: Course, name: str, stem: str, released: Notebook) -> Any:
    source = read_notebook(course.path("source", name) / f"{stem}.ipynb")
    answers = {grade_id(cell): cell for cell in source["cells"] if role(cell) in ANSWERS}
    filled = nbformat.from_dict(released)
    for cell in (cell for cell in filled.cells if role(cell) in ANSWERS):
        if not (answer := answers.get(grade_id(cell))):
            raise CourseError(
                f"source/{name} no longer has the answer {grade_id(cell)}; "
                f"run `mlcourse release {name}`"
            )
        cell.source = _without_regions(course, nbformat.from_dict(answer))
        if "attachments" in answer:
            cell.attachments = answer["attachments"]
    return filled


def _without_regions(course: Course, cell: Any) -> str:
    """An answer's text, less hidden tests, mark schemes and the marks round its solution."""
    for clear in (ClearHiddenTests, ClearMarkScheme):
        try:
            clear(config=course.config, enforce_metadata=False).preprocess_cell(cell, {}, 0)
        except RuntimeError as error:
            raise CourseError(f"the answer {grade_id(cell)} in source/: {error}") from error
    region = ClearSolutions(config=course.config)
    marks = region.begin_solution_delimeter, region.end_solution_delimeter
    return "\n".join(line for line in cell.source.split("\n") if not any(m in line for m in marks))


def run(assignment: AnsweredAssignment, with_checks: bool) -> None:
    """Fill in the outputs, beside only what students get. The course's code is not confined."""
    with tempfile.TemporaryDirectory(prefix="mlcourse-") as temporary:
        for relative, content in assignment.files.items():
            write_atomically(Path(temporary, "work", relative), content)
        for notebook in assignment.notebooks:
            place = f"{assignment.name}/{notebook.stem}.ipynb"
            cells = [c for c in notebook.filled.cells if with_checks or role(c) != "test"]
            try:
                _execute(nbformat.from_dict({**notebook.filled, "cells": []}), cells, temporary)
            except (CellTimeoutError, DeadKernelError) as error:
                raise CourseError(
                    f"{place} crashes, or has a cell that takes over {CELL_SECONDS} s"
                ) from error
            for number, cell in enumerate(notebook.filled.cells, 1):
                assignment.warnings += [
                    f"{place}: cell {grade_id(cell) or number} raises {output.ename}"
                    for output in cell.get("outputs", ())
                    if output.output_type == "error"
                    if "raises-exception" not in cell.metadata.get("tags", ())
                ]
                _tidy_outputs(cell)


def _execute(book: Any, cells: list[Cell], folder: str) -> None:
    book.cells = cells
    # Sockets in a private folder, since anyone on this machine could listen to a port.
    manager = AsyncKernelManager(transport="ipc", ip=str(Path(folder, "kernel")))
    launch = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    manager._kernel_spec = KernelSpec(argv=launch, language="python")
    client = NotebookClient(
        book,
        manager,
        timeout=CELL_SECONDS,
        allow_errors=True,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(Path(folder, "work"))}},
    )
    client.execute(cleanup_kc=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _tidy_outputs(cell: Any) -> None:
    """Drop warnings, which name this machine's files, and widgets, which end with the kernel."""
    kept = []
    for output in cell.get("outputs", ()):
        if output.get("name") != "stderr" and set(output.get("data", ())) != {WIDGET}:
            kept.append(output)
        if output.get("data", {}).pop(WIDGET, None) and "image/png" in output.data:
            kept.append(nbformat.v4.new_output("stream", text=output.data["text/plain"]))
    if kept or "outputs" in cell:
        cell.outputs = kept
