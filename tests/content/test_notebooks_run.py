"""The course's notebooks, in real kernels.

A run that passes is recorded. Until something that it depends on changes, it is `exhaustive`.
"""

import json
import shutil
from functools import cache
from pathlib import Path

import filelock
import nbformat
import pytest
from nbclient import NotebookClient

from mlcourse.authoring.release import files_under
from mlcourse.course.files import write_atomically
from mlcourse.course.notebooks import grade_id, points_of, role
from mlcourse.judging.provenance import digest_of, grading_files
from support.course import REPOSITORY
from support.students import run_as_a_student

SOURCES = sorted((REPOSITORY / "source").glob("*/*.ipynb"))
RECORD = Path(__file__).with_name("notebooks_run.json")
ALWAYS_RUN = "06-logistic-regression"


@cache
def digest(assignment):
    files = grading_files(REPOSITORY, assignment)
    for step in ("source", "release"):
        found = files_under(REPOSITORY / step / assignment)
        files |= {f"{step}/{n}": content for n, content in found.items() if "__pycache__" not in n}
    return digest_of(files | {"constraints": (REPOSITORY / "constraints.txt").read_bytes()})[:16]


def each_notebook(step):
    recorded, runs = json.loads(RECORD.read_text()), []
    for source in SOURCES:
        name = source.parent.name
        unchanged = recorded.get(f"{step}/{name}") == digest(name) and name != ALWAYS_RUN
        runs.append(pytest.param(source, id=name, marks=[pytest.mark.exhaustive] * unchanged))
    return pytest.mark.parametrize("source", runs)


@pytest.fixture
def record_pass(shared_folder):
    def record(step, source):
        with filelock.FileLock(shared_folder / "notebooks_run.lock"):
            recorded = json.loads(RECORD.read_text())
            recorded[f"{step}/{source.parent.name}"] = digest(source.parent.name)
            write_atomically(RECORD, json.dumps(recorded, indent=1, sort_keys=True) + "\n")

    return record


def outputs(cells, kind):
    found = (output for cell in cells for output in cell.get("outputs", ()))
    return [output for output in found if kind in (output.output_type, *output.get("data", ()))]


def printed(cells, stream):
    return "".join(output.text for output in outputs(cells, "stream") if output.name == stream)


@each_notebook("source")
def test_the_source_runs_in_a_plain_kernel_and_grades_itself(source, record_pass):
    book = nbformat.read(source, 4)
    NotebookClient(book, resources={"metadata": {"path": source.parent}}).execute()
    tests = [cell for cell in book.cells if role(cell) == "test"]
    scores = [float(result.data["text/plain"]) for result in outputs(tests, "execute_result")]
    assert scores == list(map(points_of, tests))
    assert sum(scores) + sum(points_of(c) for c in book.cells if role(c) == "manual") == 100
    record_pass("source", source)


@each_notebook("release")
def test_the_release_runs_blank_and_filled_in_without_this_project(
    source, student_python, tmp_path, record_pass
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
    record_pass("release", source)
