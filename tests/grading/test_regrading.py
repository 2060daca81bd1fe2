"""What is graded again, and what survives it."""

import json
import sqlite3
from contextlib import closing

import pytest

from support.course import PLAIN, PLAIN_RIGHT, RIGHT, SUMMED, TINY
from support.notebooks import load, save

NEW_EXERCISE = '''

def largest(x):
    """The largest entry. Tolerance: 1e-9."""
    return max(x)
'''
NEW_TEST = '''
largest = Exercise(solutions.largest)
largest.example("two numbers", "largest(np.array([1.0, 3.0]))")


@largest.case(points=5)
def any_numbers(rng):
    """Any numbers."""
    return rng.normal(size=5)
'''


@pytest.fixture
def course(released_course, tmp_path):
    return released_course.copy_to(tmp_path / "course")


def counts(course, *arguments):
    """How many submissions to the tiny assignment were graded, and how many were unchanged."""
    lines = course.mlcourse("grade", *arguments).splitlines()
    _, graded, unchanged, *_ = next(line for line in lines if line.startswith(TINY)).split()
    return int(graded), int(unchanged)


def test_exactly_what_changed_is_graded_again(course):
    course.submit("ann", course.answered({"mean_square": SUMMED}))
    course.submit("bo")
    assert counts(course) == (2, 0)
    course.submit("bo")
    assert counts(course) == (0, 2)
    course.submit("ann")
    assert counts(course) == (1, 1)
    assert course.marks()["ann"] == {"test_mean_square": 4, "test_running_total": 6}
    (course.root / "autograded" / "bo" / TINY / "tiny.ipynb").unlink()
    assert counts(course) == (1, 1)
    (course.root / ".mlcourse" / "seed").write_text("7")
    assert counts(course) == (2, 0)
    course.edit("grader_tests/tiny.py", "size=9", "size=10")
    assert counts(course) == (2, 0)
    assert counts(course, "--force", "--student", "bo") == (1, 0)
    ((submission, tests, seed, versions),) = course.query(
        "SELECT work, tests, seed, versions FROM mlcourse_attempt_result LIMIT 1"
    )
    assert len({submission, tests, seed}) == 3
    assert {"mlcourse", "numpy", "python"} <= set(json.loads(versions))


def test_a_corrupt_resubmission_does_not_keep_the_old_score(course):
    course.submit("ann")
    course.mlcourse("grade")
    course.submit("ann", b'{"cells": [')
    assert course.export()["ann"]["status"] == "needs_review"
    output = course.mlcourse("grade")
    assert "incomplete or damaged" in output
    assert "or mark every cell in Formgrader" in output
    row = course.export()["ann"]
    assert (row["status"], row["score"], row["raw_score"]) == ("needs_review", "", "0.0")
    course.mark_by_hand("ann", "test_mean_square", manual_score=4)
    course.mark_by_hand("ann", "test_running_total", manual_score=1)
    course.mlcourse("grade", "--force")
    row = course.export()["ann"]
    assert (row["status"], row["score"]) == ("graded", "5.0")


def test_marks_by_hand_survive_a_regrade_and_a_new_test(course):
    course.submit("ann", course.answered(RIGHT | {"mean_square": SUMMED}))
    course.submit("ann", course.answered(PLAIN_RIGHT | {"essay": "Mine."}, PLAIN), PLAIN)
    course.mlcourse("grade")
    course.mark_by_hand("ann", "test_mean_square", manual_score=3, extra_credit=0.5)
    course.mark_by_hand("ann", "essay", PLAIN, manual_score=4)
    course.comment("ann", "mean_square", "Nearly there.")
    with (course.root / "solutions" / "tiny.py").open("a") as file:
        file.write(NEW_EXERCISE)
    with (course.root / "grader_tests" / "tiny.py").open("a") as file:
        file.write(NEW_TEST)
    assert "run `mlcourse release 01-tiny`" in course.mlcourse("grade", status=1)
    course.mlcourse("release", TINY)
    course.nbgrader("generate_assignment", TINY, "--force")
    assert "def largest(x):" in load(course.released())["cells"][-3]["source"]
    assert counts(course) == (1, 0)
    course.nbgrader("autograde", PLAIN, "--force")
    row = course.export()["ann"]
    assert (row["score"], row["max_score"], row["status"]) == ("9.5", "15.0", "graded")
    assert course.query("SELECT count(*) FROM grade WHERE needs_manual_grade") == [(0,)]
    assert course.query("SELECT manual_comment FROM comment WHERE manual_comment != ''") == [
        ("Nearly there.",)
    ]
    assert course.export(PLAIN)["ann"]["score"] == "9.0"


def test_correcting_the_prose_regrades_nothing(course):
    course.submit("ann")
    course.mlcourse("grade")
    source = course.root / "source" / TINY / "tiny.ipynb"
    book = load(source)
    book["cells"][0]["source"] = "# A better title"
    save(source, book)
    course.mlcourse("release", TINY)
    assert "A better title" in course.released().read_text()
    assert counts(course) == (0, 1)


def test_a_locked_gradebook_is_waited_for_and_loses_nothing(course):
    course.configure("c.Grader.gradebook_seconds = 0.5")
    course.submit("ann")
    course.mlcourse("grade")
    graded = course.root / "autograded" / "ann" / TINY / "tiny.ipynb"
    before = graded.read_bytes(), course.marks()
    course.submit("ann", course.answered({"mean_square": SUMMED}))
    with closing(sqlite3.connect(course.root / "gradebook.db", isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        assert "kept it locked for 0.5 s" in course.mlcourse("grade", status=1)
        assert "kept it locked" in course.nbgrader("autograde", TINY, status=1)
    assert (graded.read_bytes(), course.marks()) == before
    assert [path.name for path in graded.parent.iterdir()] == ["tiny.ipynb"]
    assert counts(course) == (1, 0)


def test_a_fault_in_the_tests_changes_no_grade_and_stops_no_other_assignment(course):
    course.submit("ann")
    course.mlcourse("grade")
    before = course.marks()
    course.edit("grader_tests/tiny.py", "rng.normal(size=9)", "rng.nonsense()")
    course.submit("ann", course.answered(PLAIN_RIGHT, PLAIN), PLAIN)
    output = course.mlcourse("grade", status=1)
    assert "AttributeError" in output
    assert "grader_tests/tiny.py:" in output
    assert course.marks() == before
    assert course.marks(PLAIN)["ann"]["test_double"] == 2
