"""The tests that the benchmark gives its peers stand alone, and tell right from wrong."""

import json
import subprocess
import sys

import pytest

from benchmarks import ASSIGNMENT, REPOSITORY
from benchmarks.peer_cases import write_tests
from benchmarks.workload import notebook_file
from mlcourse.course.naming import is_setup
from mlcourse.course.notebooks import grade_id, read_notebook
from mlcourse.exercises.loading import load_exercises

SCRIPT = """
import json, sys
sys.modules.update(dict.fromkeys(["mlcourse", "solutions", "grader_tests", "benchmarks"]))
from hidden_tests import points
setup, answers = json.load(sys.stdin)
exec(setup, namespace := {})
found = {}
for name, forms in answers.items():
    for form in forms:
        exec(form, namespace)
        found.setdefault(name, []).append(points(name, namespace[name]))
print(json.dumps(found))
"""
HEAVY = ("11-model-tour", "lab-3-capacity")


@pytest.mark.parametrize(
    "assignment",
    [ASSIGNMENT, *(pytest.param(name, marks=pytest.mark.exhaustive) for name in HEAVY)],
)
def test_a_mistake_loses_and_the_reference_earns_all_without_this_project(assignment, tmp_path):
    write_tests(tmp_path, assignment)
    exercises = load_exercises(REPOSITORY, assignment)
    cells = read_notebook(notebook_file("release", assignment))["cells"]
    setup = "\n".join(cell["source"] for cell in cells if is_setup(grade_id(cell)))
    answers = {
        one.name: [one.as_answer(wrong.function, wrong.variants[0]), one.as_answer(one.reference)]
        for one in exercises
        for wrong in one.mistakes[:1]
    }
    output = subprocess.check_output(
        [sys.executable, "-c", SCRIPT], input=json.dumps([setup, answers]), cwd=tmp_path, text=True
    )
    found = json.loads(output)
    for one in exercises:
        of_mistake, of_reference = found[one.name]
        assert of_mistake < of_reference == pytest.approx(one.points), one.name
