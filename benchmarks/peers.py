"""Stock nbgrader and Otter-Grader, on only the cells that we run."""

import json
from pathlib import Path

from benchmarks import ASSIGNMENT
from benchmarks.measure import Run, timed
from benchmarks.peer_cases import FILES, write_tests
from benchmarks.workload import Class, Scores, notebook_file, scores, submitted
from mlcourse.authoring.synthetic import hand_in
from mlcourse.course.naming import TEST_PREFIX, is_setup
from mlcourse.course.notebooks import Notebook, grade_id, read_notebook, role

# Plain tests see no ban or changed argument, so a few wrong answers pass them.
LEAST_AGREEMENT = 0.95
_NBGRADER_TEST = """### BEGIN HIDDEN TESTS
from hidden_tests import points
points({name!r}, {name})
### END HIDDEN TESTS"""
_OTTER_TEST = """from otter.test_files import test_case
OK_FORMAT = False
name = {name!r}
"""
_OTTER_CASE = """
@test_case(points={points}, hidden=True)
def test_{number}({name}):
    from hidden_tests import check
    check({name!r}, {number}, {name})
"""


def _without_illustrations(path: Path, *roles: str) -> Notebook:
    notebook = read_notebook(path)
    cells = [c for c in notebook["cells"] if role(c) in roles or is_setup(grade_id(c))]
    return {**notebook, "cells": cells}


def stock_nbgrader(
    folder: Path, students: Class, cores: int, assignment: str = ASSIGNMENT
) -> tuple[Run, Scores]:
    """One process for each core, each with its share of the students."""
    original, source = notebook_file("source", assignment), folder / "source" / assignment
    tests = {
        TEST_PREFIX + name: _NBGRADER_TEST.format(name=name)
        for name in write_tests(source, assignment)
    }
    hand_in(source / original.name, _without_illustrations(original, "answer", "test"), tests)
    (folder / "nbgrader_config.py").write_text("c = get_config()\n")
    timed(folder, ["nbgrader", "generate_assignment", assignment])
    template = read_notebook(folder / "release" / assignment / original.name)
    for student, answers in students.items():
        hand_in(submitted(folder, student, assignment), template, answers)
    names = list(students)
    commands = [
        ["nbgrader", "autograde", assignment, f"--CourseDirectory.student_id_exclude={others}"]
        for share in range(cores)
        for others in [",".join(set(names) - set(names[share::cores]))]
    ]
    return timed(folder, *commands, cores=cores), scores(folder)


def otter(folder: Path, students: Class, assignment: str = ASSIGNMENT) -> tuple[Run, Scores]:
    (folder / "tests").mkdir(parents=True)
    for name, points in write_tests(folder, assignment).items():
        cases = [_OTTER_CASE.format(name=name, number=n, points=p) for n, p in enumerate(points)]
        (folder / "tests" / f"{name}.py").write_text(_OTTER_TEST.format(name=name) + "".join(cases))
    timed(folder, ["otter", "generate", *FILES])
    template = _without_illustrations(notebook_file("release", assignment), "answer")
    seconds, found = 0.0, {}
    for student, answers in students.items():
        hand_in(folder / f"{student}.ipynb", template, answers)
        command = ["otter", "run", "-a", "autograder.zip", "-o", ".", f"{student}.ipynb"]
        seconds += timed(folder, command, cores=1).seconds
        tests = json.loads((folder / "results.json").read_text())["tests"]
        found |= {
            (student, TEST_PREFIX + test["name"]): test["score"] / test["max_score"]
            for test in tests
            if "score" in test
        }
    return Run(seconds), found


def agreement(theirs: Scores, ours: Scores) -> tuple[int, int]:
    """On how many answers both give full marks or neither does, and of how many."""
    same = sum((share > 0.9999) == (ours[key] > 0.9999) for key, share in theirs.items())
    if not theirs or same < LEAST_AGREEMENT * len(theirs):
        raise SystemExit(f"A peer agrees with us on only {same} of {len(theirs)} answers.")
    return same, len(theirs)
