"""A manual mark belongs to the answer that it was given for."""

import pytest

from support.course import PLAIN, PLAIN_RIGHT, RIGHT, SUMMED, CourseFolder
from support.notebooks import cell, find, insert

WRONG = RIGHT | {"mean_square": SUMMED}
DOUBLE = {"double": PLAIN_RIGHT["double"]}
ESSAY = DOUBLE | {"essay": "My first thought."}
OVERRIDDEN = ("mended", "other-cell", "returns", "twice", "resolved", "unreadable")
BY_HELPER = RIGHT | {"mean_square": "def mean_square(x):\n    return total(x**2)"}


def with_helper(course, helper, scratch):
    book = insert(course.answered(BY_HELPER), f"total = {helper}", before="mean_square")
    return insert(book, scratch)


@pytest.fixture(scope="module")
def rounds(made_once, released_course):
    """A marked class hands in again, and then once more. Each stage is kept as a course."""

    def make(folder):
        course = released_course.copy_to(folder / "third")
        for student in (*OVERRIDDEN, "extra"):
            course.submit(student, course.answered(WRONG))
        for student in ("rewrites", "erases", "keeps"):
            course.submit(student, course.answered(ESSAY, PLAIN), PLAIN)
        course.submit("scanned", b"%PDF-1.4")
        for student in ("helper", "scratch"):
            course.submit(student, with_helper(course, "np.sum", "x = 1"))
        course.mlcourse("grade")
        course.copy_to(folder / "first")
        for student in (*OVERRIDDEN, "scanned", "helper", "scratch"):
            course.mark_by_hand(student, "test_mean_square", manual_score=2)
        course.mark_by_hand("scanned", "test_running_total", manual_score=1)
        course.mark_by_hand("extra", "test_mean_square", extra_credit=0.5)
        course.comment("mended", "mean_square", "Half for the idea.")
        for student in ("rewrites", "erases", "keeps"):
            course.mark_by_hand(student, "essay", PLAIN, manual_score=4)

        for student in ("mended", "returns", "twice", "resolved", "extra"):
            course.submit(student)
        course.submit("other-cell", course.answered({"mean_square": SUMMED}))
        course.submit("unreadable", b"")
        course.submit("helper", with_helper(course, "np.mean", "x = 1"))
        course.submit("scratch", with_helper(course, "np.sum", "x = 2"))
        course.submit("rewrites", course.answered(ESSAY | {"essay": "My second."}, PLAIN), PLAIN)
        course.submit("erases", course.answered(DOUBLE, PLAIN), PLAIN)
        course.submit("keeps", course.answered(ESSAY | {"double": "double = abs"}, PLAIN), PLAIN)
        course.mlcourse("grade")
        course.copy_to(folder / "second")

        course.mark_by_hand("resolved", "test_mean_square", manual_score=2)
        course.mark_by_hand("rewrites", "essay", PLAIN, manual_score=4)
        for student in ("returns", "resolved", "unreadable"):
            course.submit(student, insert(course.answered(WRONG), "unused = 1"))
        course.submit("twice", insert(course.answered(), "unused = 1"))
        course.submit("scanned", b"%PDF-1.5")
        course.mlcourse("grade", "--force")

    folder = made_once("manual-marks", make)
    return lambda stage, place: CourseFolder(folder / stage).copy_to(place / stage)


def test_a_cell_that_waits_for_its_first_mark_is_named(rounds, tmp_path):
    reason = rounds("first", tmp_path).scores(PLAIN)["keeps"]
    assert reason.startswith("no mark yet for essay; enter it in Formgrader")


def test_a_changed_answer_puts_its_mark_in_doubt_and_keeps_it_in_view(rounds, tmp_path):
    course = rounds("second", tmp_path)
    tiny, plain = course.scores(), course.scores(PLAIN)
    assert "test_mean_square was given the mark of 2 before its answer changed" in tiny["mended"]
    assert "test_mean_square was given extra credit of 0.5" in tiny["extra"]
    assert "before its answer changed" in tiny["helper"]
    assert tiny["scratch"] == 8
    assert "the file is empty" in tiny["unreadable"]
    for student in ("rewrites", "erases"):
        assert "essay was given the mark of 4" in plain[student]
    course.mlcourse("feedback")
    assert "Half for the idea." in course.feedback("mended")


def test_an_unchanged_answer_keeps_its_mark(rounds, tmp_path):
    course = rounds("second", tmp_path)
    assert (course.scores()["other-cell"], course.scores()["scanned"]) == (2, 3)
    assert course.scores(PLAIN)["keeps"] == 4


def test_the_second_resubmission_is_held_against_the_answer_that_was_marked(rounds, tmp_path):
    course = rounds("third", tmp_path)
    scores = course.scores()
    assert (scores["returns"], scores["unreadable"]) == (8, 8)
    for student in ("mended", "twice", "resolved", "scanned"):
        assert "was given the mark of 2" in scores[student]
    assert course.scores(PLAIN)["rewrites"] == 6


@pytest.mark.exhaustive
def test_a_task_is_about_all_the_work_and_a_mark_is_out_of_its_points(course, tmp_path):
    course = course.copy_to(tmp_path / "tasks")
    task = {"id": "task", **cell("Tidy your work.", "task", "tidy", 2, kind="markdown")}
    course.edit_source(PLAIN, lambda book: book["cells"].append(task))
    course.mlcourse("release", PLAIN)
    for student in ("ann", "bo"):
        course.submit(student, course.answered(PLAIN_RIGHT, PLAIN), PLAIN)
    course.mlcourse("grade")
    for student in ("ann", "bo"):
        course.mark_by_hand(student, "tidy", PLAIN, manual_score=2)
    course.submit("ann", insert(course.answered(PLAIN_RIGHT, PLAIN), "mess = 1"), PLAIN)
    course.submit("bo", course.answered(PLAIN_RIGHT, PLAIN), PLAIN, timestamp="2026-01-01 9:00 UTC")
    course.mlcourse("grade")
    assert "tidy was given the mark of 2 before its answer" in course.scores(PLAIN)["ann"]
    assert course.scores(PLAIN)["bo"] == 7
    course.edit_source(PLAIN, lambda b: find(b, "tidy")["metadata"]["nbgrader"].update(points=1))
    course.mlcourse("release", PLAIN)
    assert "bo: tidy was given the mark of 2 before its points" in course.mlcourse("grade")
    course.mark_by_hand("bo", "tidy", PLAIN, manual_score=1)
    course.mlcourse("grade", "--force")
    assert course.scores(PLAIN)["bo"] == 6
