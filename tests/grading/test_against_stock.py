"""Generated ordinary assignments get the marks that stock nbgrader gives, cell for cell."""

import random
import shutil

import pytest

from support.course import REPOSITORY, CourseFolder
from support.ordinary import FEATURES, hand_in, write_assignment

MARKS = """SELECT a.name, s.student_id, c.name, g.auto_score, g.needs_manual_grade FROM grade g
    JOIN base_cell c ON c.id = g.cell_id JOIN submitted_notebook n ON n.id = g.notebook_id
    JOIN submitted_assignment s ON s.id = n.assignment_id
    JOIN assignment a ON a.id = s.assignment_id"""
STOCK_SETTINGS = 'c = get_config()\nc.CourseDirectory.course_id = "ml-foundations"\n'


def features_for(round_number, rng):
    """The first round shares all features among three assignments. The others have ten each."""
    if round_number == 0:
        shuffled = rng.sample(sorted(FEATURES), len(FEATURES))
        return [shuffled[start::3] for start in range(3)]
    return [rng.choices(sorted(FEATURES), k=rng.randint(2, 6)) for _ in range(10)]


def synthetic_class(answers, rng, mixed):
    students = {"right": {name: texts[0] for name, texts in answers.items()}}
    for number in range(mixed):
        students[f"mixed-{number}"] = {
            name: rng.choice(texts[1:] if rng.random() < 0.7 else texts)
            for name, texts in answers.items()
            if rng.random() < 0.85
        }
    return students


@pytest.mark.exhaustive
@pytest.mark.parametrize("round_number", range(11))
def test_marks_equal_those_of_stock_nbgrader(round_number, tmp_path):
    rng = random.Random(round_number)
    ours = CourseFolder(tmp_path / "ours")
    classes = {
        f"hw{number}": synthetic_class(
            write_assignment(ours.root, f"hw{number}", features, rng), rng, 2 if round_number else 1
        )
        for number, features in enumerate(features_for(round_number, rng))
    }
    stock = ours.copy_to(tmp_path / "stock")
    (stock.root / "nbgrader_config.py").write_text(STOCK_SETTINGS)
    activated = {"env": {"PATH": f"{stock.scripts}:/usr/bin:/bin"}, "kernels": True}
    stock.nbgrader("generate_assignment", "*", **activated)
    for path in stock.root.glob("release/*/*.secret"):
        path.unlink()
    if round_number % 2:
        # A course that moves here with what stock nbgrader released.
        shutil.copytree(stock.root / "release", ours.root / "release")
        shutil.copy(stock.root / "gradebook.db", ours.root)
    shutil.copy(REPOSITORY / "nbgrader_config.py", ours.root)
    ours.configure("c.Grader.withheld = ['*.secret']", "c.Grader.preload = []")
    if round_number % 2 == 0:
        ours.mlcourse("release", kernels=True)
    assert not list(ours.root.glob("release/*/*.secret"))
    for course in (ours, stock):
        for name, students in classes.items():
            for student, answers in students.items():
                hand_in(course.root, name, student, answers)
    stock.nbgrader("autograde", "*", **activated)
    ours.mlcourse("grade")
    expected = sorted(stock.query(MARKS))
    assert sorted(ours.query(MARKS)) == expected
    assert {row[0] for row in expected} == set(classes)
    scores = [row[3] for row in expected if row[1] != "right"]
    assert 0 in scores
    assert any(scores)
    made = {path.relative_to(stock.root) for path in stock.root.glob("autograded/*/*/out/*")}
    assert made == {path.relative_to(ours.root) for path in ours.root.glob("autograded/*/*/out/*")}
