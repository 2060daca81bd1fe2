"""Due dates, the late policy and extensions."""

import re
import shlex
from datetime import datetime

import pytest

from mlcourse.course.errors import CourseError
from mlcourse.course.times import parse_moment
from support.course import TINY, read_csv


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2026-01-10 23:59:00 -0500", datetime(2026, 1, 11, 4, 59)),
        ("2026-01-10T23:59+05:30", datetime(2026, 1, 10, 18, 29)),
        ("2026-07-10 9:00 America/New_York", datetime(2026, 7, 10, 13)),
        ("2026-01-10 23:59:00.250000 UTC", datetime(2026, 1, 10, 23, 59, 0, 250_000)),
    ],
)
def test_times_are_read_into_utc(text, moment):
    assert parse_moment(text) == moment


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2026-01-10 23:59 PDT", "'PDT'"),
        ("2026-01-10 23:59 America/New_Yrok", "'America/New_Yrok'"),
        ("2026-01-10 23:59", "needs a zone"),
        ("2026-02-30 10:00 UTC", "day is out of range|day 30"),
        ("2026-11-01 01:30 America/New_York", "clocks change"),
        ("10/01/2026", "write it as"),
    ],
)
def test_a_doubtful_time_is_refused(text, cause):
    with pytest.raises(CourseError, match=cause):
        parse_moment(text)


def test_the_policy_follows_the_final_score(course):
    course.configure("c.LatePolicy.percent_per_day = 10", "c.LatePolicy.zero_after_days = 3")
    assert "'PDT'" in course.mlcourse("release", TINY, "--due", "2026-01-10 23:59 PDT", status=1)
    due = course.mlcourse("release", TINY, "--due", "2026-01-10 23:59:00 -0500")
    assert "2026-01-11 04:59:00 UTC" in due
    handed_in = {
        "in-grace": "2026-01-11 05:10:00 UTC",
        "second-day": "2026-01-12 00:00:00 -0500",
        "too-late": "2026-01-20 00:00:00 UTC",
        "extended-before": "2026-01-20 00:00:00 UTC",
        "extended-after": "2026-01-13 12:00:00 UTC",
    }
    with course.gradebook() as gradebook:
        gradebook.add_student("extended-before", first_name="=1+1", last_name="Ann, Jr.")
    course.mlcourse("extend", TINY, "extended-before", "--until", "2026-01-21 00:00 UTC")
    for student, timestamp in handed_in.items():
        course.submit(student, timestamp=timestamp)
    course.mlcourse("grade")
    course.mlcourse("extend", TINY, "extended-after", "--days", 2)
    course.mark_by_hand("too-late", "test_mean_square", manual_score=4, extra_credit=2)
    course.mark_by_hand("second-day", "test_running_total", manual_score=1)
    rows = course.export()
    assert {student: float(row["score"]) for student, row in rows.items()} == {
        "in-grace": 10,
        "second-day": 4,
        "too-late": 0,
        "extended-before": 10,
        "extended-after": 9,
    }
    named = rows["extended-before"]
    assert (named["first_name"], named["last_name"]) == ("'=1+1", "Ann, Jr.")
    course.nbgrader("export", "--to", "theirs.csv", "--assignment", TINY)
    assert read_csv(course.root / "theirs.csv") == list(rows.values())


def test_a_due_date_that_may_have_had_no_zone_penalises_nobody_in_silence(course, tmp_path):
    course = course.copy_to(tmp_path / "zoned")
    course.configure(
        "c.Exchange.timezone = 'America/New_York'", "c.LatePolicy.percent_per_day = 10"
    )
    course.nbgrader("db", "assignment", "add", TINY, "--duedate", "2026-01-10 23:59:00")
    # As the exchange stamps them.
    for student, time in {"early": "10 12:00", "on-time": "10 23:00", "late": "11 09:00"}.items():
        course.submit(student, timestamp=f"2026-01-{time}:00.000000 EST")
    course.mlcourse("grade")
    scores = course.scores()
    assert (scores["early"], scores["late"]) == (10, 9)
    (step,) = re.findall("`mlcourse (.*?)`", scores["on-time"])
    assert step == 'release 01-tiny --due "2026-01-10 23:59:00 -0500"'
    course.mlcourse(*shlex.split(step))
    assert course.scores() == {"early": 10, "on-time": 10, "late": 9}
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(TINY, duedate="2026-01-11T11:00")
    assert "late penalty is in doubt" in course.scores()["late"]


@pytest.mark.exhaustive
def test_a_timestamp_follows_the_courses_zone(course, tmp_path):
    course = course.copy_to(tmp_path / "zoned")
    course.configure("c.Exchange.timezone = 'Asia/Tokio'", "c.LatePolicy.percent_per_day = 10")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(TINY, duedate="2026-01-10 12:00:00")
    course.submit("ann", timestamp="2026-01-10 15:00")
    assert "'Asia/Tokio' is not the name of a time zone" in course.mlcourse("grade", status=1)
    course.configure("c.Exchange.timezone = 'Asia/Tokyo'")
    course.submit("bo", timestamp="Tuesday")
    course.submit("cy", timestamp="2026-01-09 15:00 UTC")
    output = course.mlcourse("grade")
    assert "bo: its timestamp.txt must be corrected" in output
    # East of Greenwich the doubt is in the student's favour, so the score stands.
    assert "Warning: 01-tiny, ann: its lateness is in doubt" in output
    assert course.scores()["ann"] == 10
    course.configure("c.Exchange.timezone = 'UTC'")
    scores = course.scores()
    assert (scores["ann"], scores["cy"]) == (9, 10)
    course.submit("bo", timestamp="2026-01-09 15:00")
    course.mlcourse("grade")
    assert course.scores() == {"ann": 9, "bo": 10, "cy": 10}
