"""Hand-ins that `nbgrader collect` does not copy, because submitted/ holds later work."""

import json
import shutil
from datetime import timedelta

import pytest

from mlcourse.course.times import utc_now
from support.commands import wait_until
from support.course import MEAN_SQUARE, TINY
from support.routes import collect, submit_to_exchange
from support.serving import User, serving


@pytest.fixture
def course(with_class, tmp_path):
    course = with_class.copy_to(tmp_path / "course")
    course.configure("c.LatePolicy.percent_per_day = 50", "c.LatePolicy.grace_minutes = 0")
    course.nbgrader("release_assignment", TINY)
    return course


def submit(course, student, *answers):
    submit_to_exchange(course, student, json.dumps(course.answered(*answers)).encode())


def attempts(course, student):
    return sorted(one.name[:-17] for one in course.root.glob(f"attempts/{student}/{TINY}/[!.]*"))


def test_punctual_work_counts_though_a_late_upload_came_before_it_was_collected(course):
    submit(course, "s00", {"mean_square": MEAN_SQUARE})
    submit(course, "s00")
    course.mlcourse("schedule", TINY, "--due", f"{utc_now()} UTC")
    with serving(course) as served:
        assert User(served, "s00").attempt()["score"] == 5
        wait_until((course.root / "submitted/s00" / TINY).exists, "the attempt to be filed")
        course.mlcourse("grade")
        course.nbgrader("collect", TINY, "--update")
        # The server may have graded it already, but the late score never stands.
        now = course.scores()["s00"]
        assert now == 10 or "not yet known which attempt counts" in now or "not been graded" in now
        course.mlcourse("grade")
        assert course.scores()["s00"] == 10
        course.nbgrader("collect", TINY, "--update")
        course.mlcourse("grade")
    assert course.scores()["s00"] == 10
    assert attempts(course, "s00") == ["exchange-001", "exchange-002", "server-001"]


def test_just_the_work_that_was_asked_for_is_taken_and_only_once(course):
    for student in ("s00", "s01"):
        submit(course, student)
        course.submit(student, timestamp=f"{utc_now()} UTC")
    submit(course, "s00", {"mean_square": MEAN_SQUARE})
    # Without --update, the hand-in that is newer than submitted/ stays in the exchange.
    for _ in range(2):
        course.nbgrader("collect", TINY, "--student", "s00")
    assert (attempts(course, "s00"), attempts(course, "s01")) == (["exchange-001"], [])


@pytest.mark.parametrize("how", ["download", "mended"])
def test_collecting_again_does_not_undo_newer_work_that_states_no_time(course, how):
    submit(course, "s00", {"mean_square": MEAN_SQUARE})
    course.nbgrader("collect", TINY)
    course.mlcourse("grade")
    if how == "download":
        collect(course, {"s00": json.dumps(course.answered())}, days_ago=-1)
    else:
        shutil.rmtree(course.root / "submitted/s00")
        course.submit("s00")
    course.mlcourse("grade")
    assert "Updating submission" in course.nbgrader("collect", TINY, "--update")
    course.mlcourse("grade")
    assert course.scores()["s00"] == 10


def test_nor_does_older_work_that_is_collected_for_the_first_time(course):
    submit(course, "s00", {"mean_square": MEAN_SQUARE})
    course.submit("s00", b"sent by email", timestamp=f"{utc_now()} UTC")
    course.mlcourse("grade")
    collect(course, {"s00": json.dumps(course.answered())}, days_ago=-1)
    course.nbgrader("collect", TINY, "--update")
    course.mlcourse("grade")
    assert attempts(course, "s00") == ["collect-001", "exchange-001", "inbox-001"]
    assert course.scores()["s00"] == 10


def test_a_time_that_was_corrected_at_once_is_not_undone(course):
    submit(course, "s00")
    course.nbgrader("collect", TINY)
    later = f"{utc_now() + timedelta(hours=1)} UTC"
    (course.root / "submitted/s00" / TINY / "timestamp.txt").write_text(later)
    for _ in range(2):
        course.nbgrader("collect", TINY, "--update")
        course.mlcourse("grade")
    assert attempts(course, "s00") == ["exchange-001"]
