"""Stock nbgrader and Otter-Grader, on only the cells that we run, and the floor."""

import json
import pickle
import time
from contextlib import suppress
from pathlib import Path

from benchmarks import ASSIGNMENT, NOTEBOOK, REPOSITORY, SEED
from benchmarks.measure import Run, timed
from benchmarks.workload import Answers, submitted, totals
from mlcourse.authoring.synthetic import hand_in
from mlcourse.exercises.answer_key import AnswerKey, quietly
from mlcourse.exercises.loading import load_exercises
from mlcourse.exercises.setup_cells import setup_namespace
from mlcourse.naming import TEST_PREFIX, is_setup
from mlcourse.notebooks import Notebook, grade_id, read_notebook, role

Scores = dict[str, float]
_IMPORT = (
    f"import sys; sys.path.append({str(REPOSITORY)!r}); from benchmarks.hidden_test import score"
)
# Otter's cases are all or nothing, so an exercise becomes a ladder of these steps.
_OTTER_STEP = 0.05
_OTTER_TEST = """{imports}
from otter.test_files import test_case
OK_FORMAT = False
name = {name!r}
"""
_OTTER_CASE = """
@test_case(points={step}, hidden=True)
def test_{number}({name}):
    assert score(name, {name}) > {level}
"""


def _without_illustrations(step: str, *roles: str) -> Notebook:
    notebook = read_notebook(REPOSITORY / step / ASSIGNMENT / f"{NOTEBOOK}.ipynb")
    cells = [c for c in notebook["cells"] if role(c) in roles or is_setup(grade_id(c))]
    return {**notebook, "cells": cells}


def stock_nbgrader(
    folder: Path, students: dict[str, Answers], processes: int
) -> tuple[Run, Scores]:
    source = _without_illustrations("source", "answer", "test")
    tests = {
        grade_id(cell): f"{_IMPORT}\nscore({name!r}, {name})"
        for cell in source["cells"]
        if role(cell) == "test" and (name := grade_id(cell).removeprefix(TEST_PREFIX))
    }
    hand_in(folder / "source" / ASSIGNMENT / f"{NOTEBOOK}.ipynb", source, tests)
    (folder / "nbgrader_config.py").write_text("c = get_config()\n")
    timed(folder, ["nbgrader", "generate_assignment", ASSIGNMENT])
    template = read_notebook(folder / "release" / ASSIGNMENT / f"{NOTEBOOK}.ipynb")
    for student, answers in students.items():
        hand_in(submitted(folder, student), template, answers)
    names = list(students)
    commands = [
        ["nbgrader", "autograde", ASSIGNMENT, f"--CourseDirectory.student_id_exclude={others}"]
        for share in range(processes)
        for others in [",".join(set(names) - set(names[share::processes]))]
    ]
    return timed(folder, *commands), totals(folder)


def otter(folder: Path, students: dict[str, Answers]) -> tuple[Run, Scores]:
    (folder / "tests").mkdir(parents=True)
    for exercise in load_exercises(REPOSITORY, ASSIGNMENT):
        cases = [
            _OTTER_CASE.format(
                step=_OTTER_STEP, number=n, name=exercise.name, level=(n + 0.5) * _OTTER_STEP
            )
            for n in range(round(exercise.points / _OTTER_STEP))
        ]
        header = _OTTER_TEST.format(imports=_IMPORT, name=exercise.name)
        (folder / "tests" / f"{exercise.name}.py").write_text(header + "".join(cases))
    timed(folder, ["otter", "generate"])
    template, seconds, scores = _without_illustrations("release", "answer"), 0.0, {}
    for student, answers in students.items():
        hand_in(folder / f"{student}.ipynb", template, answers)
        command = ["otter", "run", "-a", "autograder.zip", "-o", ".", f"{student}.ipynb"]
        seconds += timed(folder, command).seconds
        results = json.loads((folder / "results.json").read_text())
        scores[student] = round(sum(test.get("score", 0) for test in results["tests"]), 6)
    return Run(seconds), scores


def floor(students: dict[str, Answers]) -> Run:
    """Only the calls are timed: no start-up, comparison or record."""
    answer_keys = [AnswerKey(exercise, SEED) for exercise in load_exercises(REPOSITORY, ASSIGNMENT)]
    given, seconds = setup_namespace(_without_illustrations("release"), ASSIGNMENT), 0.0
    for answers in students.values():
        namespace = dict(given)
        exec("\n".join(answers.values()), namespace)
        calls = [
            (namespace[answer_key.exercise.name], *pickle.loads(question.packed).links[0])
            for answer_key in answer_keys
            if answer_key.exercise.name in answers
            for question in answer_key.questions
        ]
        with quietly():
            start = time.perf_counter()
            for function, args, kwargs in calls:
                with suppress(Exception):
                    function(*args, **kwargs)
            seconds += time.perf_counter() - start
    return Run(seconds)
