"""A course on pandas, whose answers can tell one set of libraries from another."""

import json
import shutil

from mlcourse.course.libraries.sets import shipped_set
from mlcourse.notebook_kit.versions import in_words
from support.course import REPOSITORY, CourseFolder
from support.notebooks import cell, find, notebook, save

TABLES = "01-tables"
RIGHT = {
    "text_columns": "def text_columns(t):\n    return [c for c in t if type(t[c].iloc[0]) is str]",
    "cleaned": "def cleaned(t):\n    return t.assign(temp=t.temp.mask(t.temp == -999))",
    "trend": "def trend():\n    return {'bias': 'rises', 'spread': 'falls'}",
    "level": "def level(x):\n    return x.mean()",
}
ON_COLAB = {
    "text_columns": "def text_columns(t):\n    return [c for c in t if t[c].dtype == 'object']",
    "cleaned": """def cleaned(t):
    t = t.copy()
    t["temp"].replace(-999, np.nan, inplace=True)
    return t""",
}
ON_CURRENT = {
    "text_columns": "def text_columns(t):\n    return [c for c in t if t[c].dtype == 'str']",
    "cleaned": "def cleaned(t):\n    return t.assign(temp=pd.col('temp').replace(-999, np.nan))",
}


def tables_course(made_once):
    """Released. Copy it before changing anything."""

    def make(root):
        clutter = shutil.ignore_patterns("__pycache__")
        shutil.copytree(REPOSITORY / "tests/libraries/course", root, ignore=clutter)
        shutil.copy(REPOSITORY / "nbgrader_config.py", root)
        (course := CourseFolder(root)).configure('c.Grader.preload = ["numpy"]')
        setup = cell("import numpy as np\nimport pandas as pd", "locked", "setup")
        save(root / "source" / TABLES / "tables.ipynb", notebook(setup))
        assert "warning" not in course.mlcourse("release")

    return CourseFolder(made_once("tables", make))


def answered(course, answers, ran_on=None):
    """`ran_on` names a shipped set, or gives the versions, that a check has printed."""
    book = course.answered(RIGHT | answers, TABLES)
    if ran_on:
        versions = shipped_set(ran_on).pins if isinstance(ran_on, str) else ran_on
        text = f"Checked with {in_words(versions)}\n"
        find(book, "test_level")["outputs"] = [
            {"output_type": "stream", "name": "stdout", "text": [text]}
        ]
    return book


def results(course):
    """What is stored of each student's one notebook."""
    rows = course.query(
        """SELECT student_id, findings FROM mlcourse_attempt_result
        JOIN submitted_assignment s ON s.id = submission_id"""
    )
    return {student: json.loads(text)[0] for student, text in rows}


def outcome(result):
    """The points, and the name of the set that gave them."""
    return sum(mark["score"] for mark in result["marks"]), result["libraries"].split()[0]
