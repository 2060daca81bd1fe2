"""The course's notebooks, in real kernels. `make test` runs one, and `make test-all` all."""

import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from mlcourse.course.notebooks import grade_id, points_of, role
from support.course import REPOSITORY
from support.real import LOGISTIC
from support.students import run_as_a_student

each_notebook = pytest.mark.parametrize(
    "source",
    [
        pytest.param(
            path,
            id=path.parent.name,
            marks=() if path.parent.name == LOGISTIC else pytest.mark.exhaustive,
        )
        for path in sorted((REPOSITORY / "source").glob("*/*.ipynb"))
    ],
)


def outputs(cells, kind):
    found = (output for cell in cells for output in cell.get("outputs", ()))
    return [output for output in found if kind in (output.output_type, *output.get("data", ()))]


def printed(cells, stream):
    return "".join(output.text for output in outputs(cells, "stream") if output.name == stream)


@each_notebook
def test_the_source_runs_in_a_plain_kernel_and_grades_itself(source):
    book = nbformat.read(source, 4)
    NotebookClient(book, resources={"metadata": {"path": source.parent}}).execute()
    tests = [cell for cell in book.cells if role(cell) == "test"]
    scores = [float(result.data["text/plain"]) for result in outputs(tests, "execute_result")]
    assert scores == list(map(points_of, tests))
    assert sum(scores) + sum(points_of(c) for c in book.cells if role(c) == "manual") == 100


@each_notebook
def test_the_release_runs_blank_and_filled_in_without_this_project(
    source, student_python, tmp_path
):
    released = REPOSITORY / "release" / source.parent.name / source.name
    book, filled = nbformat.read(released, 4), nbformat.read(released, 4).cells
    answers = {grade_id(cell): cell.source for cell in nbformat.read(source, 4).cells}
    for cell in filled:
        cell.id += "-filled"
        if role(cell) == "answer":
            cell.source = answers[grade_id(cell)]
    blank = list(book.cells)
    book.cells += filled
    shutil.copytree(released.parent, tmp_path, dirs_exist_ok=True)
    run_as_a_student(book, student_python, tmp_path)
    blank, filled = book.cells[: len(blank)], book.cells[len(blank) :]
    assert [(error.ename, error.evalue) for error in outputs(blank + filled, "error")] == []
    tests = [[cell for cell in cells if role(cell) == "test"] for cells in (blank, filled)]
    assert all("Not written yet" in printed([cell], "stderr") for cell in tests[0])
    assert printed(tests[1], "stderr") == ""
    assert f"\n0 of {len(tests[0])} exercises pass" in printed(blank[-1:], "stdout")
    assert f"\n{len(tests[0])} of {len(tests[0])} exercises pass" in printed(filled[-1:], "stdout")
    assert len(outputs(filled, "image/png")) - len(outputs(blank, "image/png")) >= 2
