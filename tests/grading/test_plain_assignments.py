"""An ordinary nbgrader assignment is confined, and scores as it does under stock nbgrader."""

import pytest

from support.course import PLAIN, PLAIN_RIGHT
from support.notebooks import insert

CLASS = {
    "right": PLAIN_RIGHT | {"essay": "In my own words."},
    "blank": {},
    "fails-hidden-test": PLAIN_RIGHT | {"double": "def double(n):\n    return 2"},
    "partial-credit": PLAIN_RIGHT | {"halve": "def halve(n):\n    return n // 2"},
    "uses-given-data": {"double": "def double(n):\n    return factor * n"},
}
PENDING = """SELECT student_id FROM grade JOIN submitted_notebook n ON n.id = grade.notebook_id
    JOIN submitted_assignment s ON s.id = n.assignment_id WHERE needs_manual_grade"""


@pytest.mark.exhaustive
def test_scores_are_those_of_stock_nbgrader(course, tmp_path):
    for student, answers in CLASS.items():
        course.submit(student, course.answered(answers, PLAIN), PLAIN)
    stock = course.copy_to(tmp_path / "stock")
    stock.configure("del c.Autograde['exporter_class']")
    assert "Autograding" in stock.nbgrader("autograde", PLAIN, kernels=True)
    course.mlcourse("grade")
    assert course.marks(PLAIN) == stock.marks(PLAIN)
    assert course.marks(PLAIN)["partial-credit"] == {"test_double": 2, "test_halve": 1, "essay": 0}
    assert course.query(PENDING) == stock.query(PENDING) == [("right",)]
    assert course.export(PLAIN)["right"]["status"] == "needs_review"
    course.mlcourse("feedback")
    assert not any("4321" in course.feedback(student, PLAIN) for student in CLASS)


def test_plain_tests_are_confined_and_outlast_a_hang(course):
    source = course.root / "source" / PLAIN / "plain.ipynb"
    reads = f"def double(n):\n    open('{source}')\n    return 2 * n"
    hangs = "def double(n):\n    while True: pass"
    course.configure("c.Execute.timeout = 0.3")
    for student, answer in [("reads", reads), ("hangs", hangs)]:
        course.submit(student, course.answered(PLAIN_RIGHT | {"double": answer}, PLAIN), PLAIN)
    retyped = insert(course.answered({}, PLAIN), "\n".join(PLAIN_RIGHT.values()))
    course.submit("retyped", retyped, PLAIN)
    course.mlcourse("grade")
    scores = {student: sum(marks.values()) for student, marks in course.marks(PLAIN).items()}
    assert scores == {"reads": 3, "hangs": 3, "retyped": 5}
