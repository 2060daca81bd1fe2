"""Tables, sparse matrices, sets and callables, from release to feedback."""

import re
import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from support.course import REPOSITORY, CourseFolder
from support.notebooks import cell, load, notebook, save
from support.toolkit import Checking

NAME = "01-sales"
SETUP = "import numpy as np\nimport pandas as pd\nfrom scipy import sparse"
DAILY = """def daily_sales(sales):
    {}
    sales["day"] = sales["at"].dt.tz_convert("Europe/Paris").dt.floor("D")
    return sales.groupby(["day", "shop"], as_index=False).sold.sum(){}"""
RIGHT = {
    "daily_sales": DAILY.format("sales = sales.copy()", ""),
    "filled": "def filled(sold):\n    return sold.mask(sold.isna(), sold.median()).rename('x')",
    "used_columns": "def used_columns(counts):\n    return set(counts.indices), counts.T @ counts",
    "slope": "def slope(f, x):\n    return f(x + 0.5) - f(x - 0.5)",
}
WRONG = {
    "daily_sales": DAILY.format("sales = sales.copy()", ".round({'sold': 0})"),
    "filled": "def filled(sold):\n    return sold.fillna(sold.median()).sort_index()",
    "used_columns": "def used_columns(counts):\n    return {0, 1, 2}, counts.T @ counts",
    "slope": "def slope(f, x):\n    return f(x + 1) - f(x)",
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("values") / "course"
    shutil.copytree(Path(__file__).with_name("course"), root)
    shutil.copy(REPOSITORY / "nbgrader_config.py", root)
    course = CourseFolder(root)
    course.configure("c.Grader.libraries = {'colab': None}")
    save(root / "source" / NAME / "sales.ipynb", notebook(cell(SETUP, "locked", "setup")))
    course.mlcourse("release")
    changing = RIGHT | {"daily_sales": DAILY.format("", "")}
    for student, answers in {"ann": RIGHT, "bob": WRONG, "cy": changing}.items():
        course.submit(student, course.answered(answers, NAME), NAME)
    course.mlcourse("grade")
    course.mlcourse("feedback")
    return course


def test_marks(graded):
    totals = {student: sum(marks.values()) for student, marks in graded.marks(NAME).items()}
    assert totals == {"ann": 10, "bob": 0, "cy": 8}


def test_feedback_shows_an_example_with_its_cause(graded):
    text = BeautifulSoup(graded.feedback("bob", NAME), "html.parser").get_text()
    assert "sales = pd.DataFrame({" in text
    assert "column 'sold', yours is" in text
    assert "The rows are in a different order" in text
    assert "In part 1, the member" in text
    assert "nonzero gives the rows first" in text
    assert re.search(r"rate = [\d.]+\nf = lambda x: np.exp\(rate \* x\)", text)


@pytest.mark.exhaustive
def test_the_audit_passes(graded):
    assert "0 failed. 24 of 24 mutants lose marks" in graded.mlcourse("audit", "--seeds", 1)


def test_the_released_checks_tell_right_from_wrong(graded):
    checking = Checking(load(graded.released(NAME)))
    for name, answer in RIGHT.items():
        assert checking.check(name, answer).failures == ""
    for name, answer in [*WRONG.items(), ("daily_sales", DAILY.format("", ""))]:
        assert "To see it, run:" in checking.check(name, answer).failures
