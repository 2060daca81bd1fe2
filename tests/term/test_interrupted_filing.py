"""Two orders of events that random terms found. Each would take a right grade away."""

import json
from pathlib import Path
from unittest.mock import patch

import pytest
from term.term_course import CODE, RememberingJudges, write_course
from term.term_server import Server

from support.course import CourseFolder


@pytest.fixture
def course(made_once, tmp_path):
    course = CourseFolder(made_once("random-terms", write_course)).copy_to(tmp_path / "course")
    course.mlcourse(
        "schedule", "one", "--due", "2001-01-10 12:00 UTC", "--closes", "2999-01-10 12:00 UTC"
    )
    return course


def work(course, code):
    return course.answered({"double": CODE[code]}, "one")


def test_a_folder_that_went_in_a_failed_write_takes_no_work_back(course):
    course.submit("ann", work(course, "even"), "one", timestamp="2001-01-11 12:00 UTC")
    course.mlcourse("extend", "one", "ann", "--days", 0)
    course.submit("ann", work(course, "right"), "one", timestamp="2001-01-12 12:00 UTC")
    # Until both are judged the earlier one is put back, and the last step of that fails.
    rename = Path.rename

    def failing(path, target):
        if path.name == ".new.one":
            raise OSError("the disk is full")
        return rename(path, target)

    with patch.object(Path, "rename", failing):
        course.mlcourse("grade", "one", status=1)
    course.submit("cy", work(course, "odd"), "one")
    course.mlcourse("grade", "one")
    assert course.scores("one")["ann"] == 6
    assert (course.root / "submitted/ann/one/one.ipynb").exists()


def test_the_server_saves_no_result_of_earlier_tests_over_those_of_grade(course):
    server = Server(course.root, judges := RememberingJudges())
    server.start()
    for code in ("even", "odd"):
        server.api(
            "ann", "POST", "/api/assignments/one/attempts", data=json.dumps(work(course, code))
        )
    assert server.judge() == 2
    judges.end()
    course.edit("grader_tests/one.py", "PARITY = 0", "PARITY = 1")
    course.mlcourse("grade", "one")
    server.receiver.save()
    assert course.scores("one")["ann"] == 4
