"""A course that d1b60ec left in the middle of a term. make_mid_term.py says what it holds."""

import json
import zipfile
from pathlib import Path

import pytest
from stored.make_mid_term import CLASS, TRIPLE, UNDATED
from stored.synthetic_term import EXPORTS, Term

from support.course import PLAIN, TINY, read_csv
from support.serving import MIXED, User, serving


def opened(folder):
    with zipfile.ZipFile(Path(__file__).with_name("mid-term-d1b60ec.zip")) as archive:
        archive.extractall(folder / "course")
    return Term(folder / "course")


def recorded(course, name):
    return (course.root / "recorded" / name).read_text()


def assert_the_history_is_whole(course):
    for name in (PLAIN, MIXED):
        assert course.written("marks", name, "--history") == recorded(course, f"history-{name}.csv")


@pytest.fixture
def course(tmp_path):
    return opened(tmp_path)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with serving(opened(tmp_path_factory.mktemp("mid-term"))) as served:
        yield served


def test_it_opens_with_the_same_exports_and_history(course):
    assert course.exports() == {kind: recorded(course, f"export-{kind}.csv") for kind in EXPORTS}
    worksheet = course.written("export", PLAIN, "--format", "moodle")
    assert worksheet == recorded(course, "export-worksheet.csv")
    assert_the_history_is_whole(course)


def test_grading_moves_no_grade_and_takes_up_the_work_that_waited(course):
    course.mlcourse("grade")
    course.mlcourse("export", "--to", "now.csv")
    before, now = (
        {(row["assignment"], row["student_id"]): row for row in read_csv(course.root / name)}
        for name in ("recorded/export-csv.csv", "now.csv")
    )
    graded = {key: row for key, row in before.items() if row["status"] == "graded"}
    assert {key: now[key] for key in graded} == graded
    assert [now[TINY, student]["score"] for student in ("waiting", "killed")] == ["10.0", "10.0"]
    assert_the_history_is_whole(course)


def test_every_link_signs_in(served):
    assert set(served.tokens) == {*CLASS, "teacher", "ann"}
    for name in served.tokens:
        User(served, name).sign_in()


def test_every_receipt_gives_its_number_time_and_score(served):
    for receipt in json.loads(recorded(served.course, "receipts.json")):
        if receipt["student"] == "killed":
            receipt |= {"status": "graded", "score": 10, "max_score": 10, "late_penalty": 0}
        student = User(served, receipt.pop("student"))
        found = student.result(receipt)
        assert {key: found.get(key) for key in receipt} == receipt
        student.page(receipt["page"])


def test_the_published_grade_keeps_its_regrade_requests(served):
    page = User(served, "appeal").page(f"/assignments/{PLAIN}/grade")
    assert all(words in page for words in ("It names the factor.", "So it does."))
    assert "I ran out of time." in served.staff().page("/marking/regrades")


def test_a_new_attempt_follows_the_stored_one(served):
    found = User(served, "mended").attempt(TRIPLE, UNDATED)
    assert (found["number"], found["status"], found["score"]) == (2, "graded", 2)
