"""Courses of the release 7278b6d, which kept no record of where they came from."""

import json
import tarfile
from pathlib import Path

import pytest

from mlcourse.authoring.scaffold import bundled_files
from mlcourse.authoring.upkeep.bases import BASE_FILE
from mlcourse.course.notebooks import role
from mlcourse.lms.gradescope.package import _grader
from support.course import CourseFolder, read_csv
from support.notebooks import save

SQUARES, DESCENT, LOGISTIC = "02-least-squares", "03-gradient-descent", "06-logistic-regression"
EDITS = {
    "nbgrader_config.py": ['timezone = "America/New_York"', "percent_per_day = 10"],
    ".gitignore": ["/my-notes/"],
    "solutions/least_squares.py": ["np.c_[inputs"],
    "grader_tests/logistic_regression.py": ["def our_own_logits"],
    "grader_tests/spread.py": ["def targets"],
    f"source/{SQUARES}/least_squares.ipynb": [
        *("Office hours are on Tuesdays.", "The rig in room 12", "Squares are smooth."),
        "np.c_[inputs",
    ],
    f"source/{DESCENT}/gradient_descent.ipynb": ["Read chapter 3 first."],
}
BY_HAND = [
    "SELECT id, manual_score FROM grade WHERE manual_score IS NOT NULL ORDER BY id",
    "SELECT id, manual_comment FROM comment WHERE manual_comment IS NOT NULL",
    "SELECT name, duedate FROM assignment ORDER BY name",
    "SELECT id, extension FROM submitted_assignment WHERE extension IS NOT NULL",
]


@pytest.fixture
def mid_term(tmp_path):
    """make_mid_term.py says what is in it."""
    with tarfile.open(Path(__file__).with_name("mid-term.tar.xz")) as archive:
        archive.extractall(tmp_path / "course", filter="data")
    return CourseFolder(tmp_path / "course")


def exported(course, name="now.csv"):
    if name == "now.csv":
        course.mlcourse("export", "--to", name)
    return {(row["assignment"], row["student_id"]): row for row in read_csv(course.root / name)}


def lost_edits(course):
    texts = {name: (course.root / name).read_text() for name in EDITS}
    return [words for name in EDITS for words in EDITS[name] if words not in texts[name]]


def test_an_untouched_lesson_becomes_that_of_a_new_course(first_release, tmp_path, contents):
    for name, content in first_release.items():
        if not name.startswith("source/") or SQUARES in name:
            save(tmp_path / name, content)
    # It stands in for the students' copy, whose cells written by hand are the same.
    notebook = f"{SQUARES}/least_squares.ipynb"
    save(tmp_path / "release" / notebook, (tmp_path / "source" / notebook).read_bytes())
    left_over = (tmp_path / "grader_tests/likelihood.py").read_bytes()
    assert "Not in this course: capstone, lab-1" in CourseFolder(tmp_path).mlcourse("upgrade")
    now, new = contents(tmp_path), bundled_files([SQUARES])
    differing = {name for name in new if now.get(name) != new[name]}
    assert differing == {"grader_tests/stated_values.csv"}
    assert "grader_tests/least_squares.py" not in now
    assert now["grader_tests/likelihood.py"] == left_over
    assert BASE_FILE in now


def test_an_export_straight_after_an_upgrade_has_every_grade(mid_term, contents):
    # Without its edit, the one ungraded lesson needs no trial, which is the slow part.
    mid_term.edit(f"source/{DESCENT}/gradient_descent.ipynb", "Read chapter 3 first.", "")
    before = contents(mid_term.root)
    assert f"{DESCENT}: upgraded" in mid_term.mlcourse("upgrade")
    assert (mid_term.root / "gradebook.db").read_bytes() == before["gradebook.db"]
    assert lost_edits(mid_term) == ["Read chapter 3 first."]
    assert exported(mid_term) == exported(mid_term, "exported.csv")
    after = contents(mid_term.root)
    assert "Nothing to do" in mid_term.mlcourse("upgrade", "--dry-run")
    assert contents(mid_term.root) == after


@pytest.mark.exhaustive
def test_an_edited_course_is_upgraded_in_mid_term_with_no_edit_and_no_grade_lost(
    mid_term, first_release
):
    course, then = mid_term, exported(mid_term, "exported.csv")
    by_hand = [course.query(statement) for statement in BY_HAND]
    waiting = course.query("SELECT assignment, student_id, extension FROM mlcourse_extension")
    assert all(by_hand) and waiting
    held = next((course.root / "release" / DESCENT).glob("*.ipynb")).read_bytes()
    course.mlcourse("upgrade")
    assert (exported(course), lost_edits(course)) == (then, [])

    output = course.mlcourse("upgrade", "--include-graded")
    assert f"{SQUARES}: upgraded" in output
    assert "conflict in grader_tests/logistic_regression.py" in output
    settled = ("--keep-mine", LOGISTIC, "--keep-mine", SQUARES)
    assert f"{LOGISTIC}: upgraded" in course.mlcourse("upgrade", "--include-graded", *settled)
    course.mlcourse("release")
    course.mlcourse("grade")
    now = exported(course)
    assert lost_edits(course) == []
    assert [course.query(statement) for statement in BY_HAND] == by_hand
    granted = course.query("SELECT assignment, student_id, length FROM mlcourse_allowance")
    assert set(waiting) <= set(granted)
    for key, row in then.items():
        assert now[key]["status"] == row["status"]
        # Only this lesson has new tests, and they give more credit for a slip.
        assert now[key] == row or (
            key[0] == SQUARES and float(now[key]["score"]) > float(row["score"])
        )
    assert "up to date" in course.mlcourse("upgrade")

    # A copy of the old release, with the old reference for its answers.
    book = course.answered({}, DESCENT) | {"cells": _answered(held, first_release)}
    course.submit("synthetic-a", book, DESCENT)
    course.mlcourse("grade")
    assert course.scores(DESCENT)["synthetic-a"] == 100


def _answered(released, first_release):
    source = first_release[f"source/{DESCENT}/gradient_descent.ipynb"]
    answers = {cell["id"]: cell for cell in json.loads(source)["cells"] if role(cell) == "answer"}
    return [answers.get(cell["id"], cell) for cell in json.loads(released)["cells"]]


def test_gradescope_does_not_get_the_solutions_of_earlier_releases():
    assert [name for name in _grader() if "upkeep/" in name and not name.endswith(".py")] == []
