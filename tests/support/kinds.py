"""A course whose one assignment uses scripts, scores, variables, limits and a kind of its own."""

import json
import shutil

from support.course import REPOSITORY, CourseFolder
from support.notebooks import cell, notebook, save

METHODS = "03-methods"
SETUP = """import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
flows = np.loadtxt("flows.txt")"""


def add_methods(root):
    clutter = shutil.ignore_patterns("__pycache__")
    shutil.copytree(REPOSITORY / "tests/kinds/course", root, ignore=clutter, dirs_exist_ok=True)
    book = notebook(
        cell("", "locked", "points", kind="markdown"),
        cell(SETUP, "locked", "setup"),
        cell("total = flows.sum()", "locked", "show_total"),
    )
    save(root / "source" / METHODS / "methods.ipynb", book)
    save(root / "source" / METHODS / "flows.txt", b"1 2 4 9.5")


def findings(course: CourseFolder, assignment):
    """The stored marks, as {student: {exercise: mark}}."""
    rows = course.query(
        f"""SELECT student_id, findings FROM mlcourse_attempt_result
        JOIN submitted_assignment s ON s.id = submission_id
        JOIN assignment a ON a.id = s.assignment_id WHERE a.name = '{assignment}'"""
    )
    return {
        student: {mark["answer_cell"]: mark for mark in json.loads(text)[0]["marks"]}
        for student, text in rows
    }
