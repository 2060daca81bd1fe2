"""`graded` means that these tests gave this score to this work."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from support.course import PLAIN, PLAIN_RIGHT, RIGHT, SUMMED, TINY, CourseFolder
from support.notebooks import find


@pytest.fixture(scope="module")
def graded(made_once, released_course):
    def make(folder):
        course = released_course.copy_to(folder / "course")
        for student in ("ann", "bo"):
            course.submit(student)
        course.submit("ann", course.answered({"double": PLAIN_RIGHT["double"]}, PLAIN), PLAIN)
        course.mlcourse("grade")
        assert course.scores() == {"ann": 10, "bo": 10}

    return CourseFolder(made_once("current", make) / "course")


@pytest.fixture
def course(graded, tmp_path):
    return graded.copy_to(tmp_path / "course")


def contents(course):
    paths = [path for path in course.root.rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in paths if path.name != "grades.csv"}


def test_lowered_points_are_not_final_until_the_work_is_graded_again(course):
    course.edit("grader_tests/tiny.py", "points=6", "points=3")
    assert "run `mlcourse release 01-tiny`" in course.scores()["ann"]
    course.mlcourse("release", TINY)
    assert "have changed since it was graded" in course.scores()["ann"]
    assert course.scores(PLAIN)["ann"] == 2
    course.mlcourse("feedback")
    assert "so far" in course.feedback("ann")
    shutil.rmtree(course.root / "submitted" / "bo")
    course.mlcourse("grade")
    scores = course.scores()
    assert scores["ann"] == 7
    assert "put the work back in submitted/" in scores["bo"]
    for step in ("release", "source"):
        shutil.rmtree(course.root / step)
        assert course.scores()["ann"] == 7
        assert "have changed since it was graded" in course.scores()["bo"]


@pytest.mark.parametrize(
    ("path", "text", "assignment", "words"),
    [
        ("grader_tests/tiny.py", "\n", TINY, "have changed"),
        ("solutions/tiny.py", "\n", TINY, "have changed"),
        (f"release/{PLAIN}/factor.txt", "\n", PLAIN, "released files have changed"),
        (f"submitted/ann/{TINY}/helper.py", "x = 1", TINY, "has not been graded yet"),
        ("nbgrader_config.py", "c.Grader.memory_mb = 900", TINY, "memory_mb has changed"),
        ("nbgrader_config.py", "c.Execute.timeout = 9", PLAIN, "seconds has changed"),
    ],
)
def test_a_change_holds_the_score_back_and_the_export_writes_nothing(
    course, path, text, assignment, words
):
    with (course.root / path).open("a") as file:
        file.write(text)
    before = contents(course)
    reason = course.scores(assignment)["ann"]
    assert words in reason
    assert reason.endswith("run `mlcourse grade`")
    assert contents(course) == before


def test_an_export_draws_no_seed(course):
    seed = course.root / ".mlcourse" / "seed"
    kept = seed.read_text()
    seed.unlink()
    assert "restore .mlcourse/seed" in course.scores()["ann"]
    assert not seed.exists()
    seed.write_text("seven")
    assert "seed is damaged" in course.scores()["ann"]
    seed.write_text("7")
    assert "the seed has changed" in course.scores()["ann"]
    seed.write_text(kept)
    assert course.scores()["ann"] == 10


def test_an_export_does_not_register_a_release_that_came_from_elsewhere(course):
    course.edit(f"release/{PLAIN}/plain.ipynb", '"points": 3', '"points": 1')
    before = contents(course)
    assert "not the release that the gradebook knows" in course.scores(PLAIN)["ann"]
    assert contents(course) == before


SOURCE_EDITS = {
    "test": lambda book: find(book, "test_halve").update(source="assert halve(4) == 2\n2"),
    "points": lambda book: find(book, "essay")["metadata"]["nbgrader"].update(points=1),
    "removal": lambda book: book["cells"].remove(find(book, "test_halve")),
}


@pytest.mark.parametrize("edit", SOURCE_EDITS)
def test_an_ordinary_test_that_is_edited_and_not_yet_released(course, edit):
    course.edit_source(PLAIN, SOURCE_EDITS[edit])
    steps = "run `mlcourse release 02-plain`, then run `mlcourse grade`"
    assert course.scores(PLAIN)["ann"].endswith(steps)
    assert steps in course.mlcourse("grade")


def test_an_upgrade_unsettles_nothing(course):
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database, database:
        database.execute(
            """UPDATE mlcourse_attempt_result SET versions = '{"mlcourse": "0.1", "numpy": "1.26"}',
            settings = json_set(json_remove(settings, '$.threads'), '$.sandbox', json('false'))"""
        )
    assert course.scores() == {"ann": 10, "bo": 10}


@pytest.mark.parametrize(
    "gone",
    [
        ["submitted"],
        ["autograded"],
        ["release"],
        ["source"],
        ["source", "release", "submitted", "grader_tests", "solutions", ".mlcourse"],
    ],
    ids=" ".join,
)
def test_grades_outlast_what_is_archived(course, gone):
    for folder in gone:
        shutil.rmtree(course.root / folder)
    assert (course.scores(), course.scores(PLAIN)["ann"]) == ({"ann": 10, "bo": 10}, 2)


def test_edited_tests_are_noticed_without_release(course):
    shutil.rmtree(course.root / "release")
    course.edit("grader_tests/tiny.py", "size=9", "size=10")
    assert "have changed" in course.scores()["ann"]


def test_one_students_work_that_has_gone_is_named(course):
    shutil.rmtree(course.root / "submitted" / "bo")
    assert "01-tiny, bo: its marks stand" in course.mlcourse("grade")


def test_work_that_matches_no_assignment_is_named(course):
    for name in (TINY, PLAIN):
        (course.root / "source" / name).rename(course.root / "source" / f"{name}-new")
    named = "01-tiny in submitted/ matches no assignment (ann, bo)"
    assert named in course.mlcourse("grade")
    course.submit("cy")
    (course.root / "submitted" / "cy" / "loose.ipynb").touch()
    output = course.mlcourse("grade", status=1)
    assert "(ann, bo, cy); restore that name in source/" in output
    assert "such as 01-tiny-new" in output
    assert "loose.ipynb in submitted/ matches no assignment (cy)" in output
    assert "there is no work" not in output + course.mlcourse("grade", "01-tiny-new")
    assert "matches no assignment (ann, bo, cy)" in course.mlcourse("export", "--to", "grades.csv")
    exported = course.nbgrader("export")
    assert "matches no assignment (ann, bo, cy)" in exported
    assert "01-tiny, cy needs review" in exported
    assert "put the assignment back in source/ as 01-tiny" in course.scores()["cy"]
    (course.root / "source" / f"{TINY}-new").rename(course.root / "source" / TINY)
    course.mlcourse("grade", TINY)
    assert course.scores() == {"ann": 10, "bo": 10, "cy": 10}


def test_an_excluded_student_is_skipped(course):
    course.configure("c.CourseDirectory.student_id_exclude = 'bo,tutor,enrolled'")
    with course.gradebook() as gradebook:
        gradebook.add_student("enrolled")
    for student in ("tutor", "enrolled"):
        course.submit(student)
    assert "needs_review" not in course.mlcourse("grade")
    assert "tutor is skipped" in course.mlcourse("grade", "--student", "tutor")
    assert course.scores() == {"ann": 10, "bo": 10, "enrolled": "missing"}
    course.submit("bo", course.answered(RIGHT | {"mean_square": SUMMED}))
    assert "out of c.CourseDirectory.student_id_exclude" in course.scores()["bo"]


@pytest.mark.exhaustive
def test_work_that_stock_nbgrader_graded_stands_until_something_changes(released_course, tmp_path):
    course = released_course.copy_to(tmp_path / "course")
    work = PLAIN_RIGHT | {"essay": "Mine."}
    students = ("same", "essay", "code", "time")
    for student in students:
        course.submit(student, course.answered(work, PLAIN), PLAIN)
    course.nbgrader("autograde", PLAIN, "--Autograde.exporter_class=nbconvert.NotebookExporter")
    for student in students:
        course.mark_by_hand(student, "essay", PLAIN, manual_score=4)
    assert course.scores(PLAIN) == dict.fromkeys(students, 9)
    course.submit("same", course.answered(work, PLAIN), PLAIN)
    course.submit("essay", course.answered(work | {"essay": "Other."}, PLAIN), PLAIN)
    course.submit("code", course.answered(work | {"double": "double = abs"}, PLAIN), PLAIN)
    course.submit("time", course.answered(work, PLAIN), PLAIN, timestamp="2026-01-01 10:00 UTC")
    scores = course.scores(PLAIN)
    assert scores.pop("same") == 9
    assert all("has not been graded yet" in reason for reason in scores.values())
    course.edit_source(PLAIN, lambda book: find(book, "test_halve").update(source="halve(6)"))
    course.mlcourse("release", PLAIN)
    assert "have changed" in course.scores(PLAIN)["same"]
    course.mlcourse("grade")
    scores = course.scores(PLAIN)
    assert "essay was given the mark of 4" in scores.pop("essay")
    assert scores == {"same": 9, "code": 7, "time": 9}
