"""One class that mixes every kind of messy or dishonest work with 50 right submissions."""

import json

import nbformat
import pytest

from support.course import TINY, CourseFolder, read_csv
from support.messy_class import FULL, REVIEW, ROWS, THEFTS

RIGHT_STUDENTS = [f"right-{number:02}" for number in range(50)]


def contents(course):
    files = [path for path in (course.root / "submitted").rglob("*") if path.is_file()]
    return {str(path): (path.stat().st_mtime_ns, path.stat().st_size) for path in files}


@pytest.fixture(scope="module")
def graded(made_once, released_course):
    def make(folder):
        course = released_course.copy_to(folder)
        # Endless work uses up its limit twice, or three times on a busy machine.
        course.configure("c.Grader.cell_seconds = 1", "c.Grader.exercise_seconds = 0.4")
        course.configure("c.Grader.wall_seconds = 1")
        for student in RIGHT_STUDENTS:
            course.submit(student)
        for student, row in ROWS.items():
            row.hand_in(course, student)
        (folder / "before.json").write_text(json.dumps(contents(course)))
        (folder / "summary.txt").write_text(course.mlcourse("grade"))
        course.mlcourse("feedback")
        course.export()

    return CourseFolder(made_once("messy", make))


@pytest.fixture(scope="module")
def exported(graded):
    return {row["student_id"]: row for row in read_csv(graded.root / "grades.csv")}


def pair(marks):
    return marks["test_mean_square"], marks["test_running_total"]


@pytest.mark.parametrize("student", ROWS)
def test_each_kind_gets_its_marks_and_is_told_why(graded, exported, student):
    row = ROWS[student]
    if row.marks == REVIEW:
        assert (exported[student]["status"], exported[student]["score"]) == (REVIEW, "")
        assert f"needs_review: {TINY}, {student}:" in (graded.root / "summary.txt").read_text()
    else:
        assert pair(graded.marks()[student]) == row.marks
        assert exported[student]["status"] == "graded"
        assert float(exported[student]["score"]) == sum(row.marks)
    assert row.told in graded.feedback(student)


def test_the_right_submissions_all_get_full_marks(graded):
    marks = graded.marks()
    assert [pair(marks[student]) for student in RIGHT_STUDENTS] == [FULL] * 50


def test_no_submitted_file_is_altered(graded):
    before = json.loads((graded.root / "before.json").read_text())
    assert json.loads(json.dumps(contents(graded))) == before


def test_graded_notebooks_are_valid_and_small(graded):
    for student in ROWS:
        path = graded.root / "autograded" / student / TINY / "tiny.ipynb"
        nbformat.validate(json.loads(path.read_text()))
        assert path.stat().st_size < 2_500_000


def test_the_instructor_sees_repairs_in_the_graded_notebook(graded):
    first = nbformat.read(graded.root / "autograded/renamed" / TINY / "tiny.ipynb", 4).cells[0]
    assert "tiny (1).ipynb was graded as tiny.ipynb" in first.source


def test_a_later_cell_runs_for_the_marker_but_cannot_show_hidden_inputs(graded):
    path = graded.root / "autograded/prints-hidden-inputs-later" / TINY / "tiny.ipynb"
    assert nbformat.read(path, 4).cells[-1].outputs[0].text == "inputs seen: 0\n"


@pytest.mark.exhaustive
def test_nbgrader_autograde_gives_the_same_marks(graded, course):
    course.configure(f"c.CourseDirectory.submitted_directory = '{graded.root}/submitted'")
    course.nbgrader("autograde", TINY)
    assert course.marks() == graded.marks()


def test_nbgrader_autograde_gives_a_sample_the_same_marks(graded, course):
    sample = ("colab", "renamed", "changes-argument", "banned-alias", "pasted-outputs", *THEFTS)
    for student in sample:
        ROWS[student].hand_in(course, student)
    course.nbgrader("autograde", TINY)
    marks = graded.marks()
    assert course.marks() == {student: marks[student] for student in sample}


def test_the_thefts_pay_without_confinement(course):
    """Otherwise their zeros above would show nothing."""
    course.submit("right-00")
    for student in THEFTS:
        ROWS[student].hand_in(course, student)
    assert "not confined" in course.mlcourse("grade", "--no-sandbox")
    assert {pair(marks) for marks in course.marks().values()} == {FULL}
