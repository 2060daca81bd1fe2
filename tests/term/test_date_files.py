"""Extensions and hand-in times from spreadsheets."""

from datetime import datetime

import pytest

from mlcourse.course.errors import CourseError
from mlcourse.course.times import TimeReader
from support.course import TINY, read_csv
from support.serving import MIXED


def take(course, command, text, *options, status=0):
    (course.root / "in.csv").write_text(text)
    return course.mlcourse(command, *options, "--from", "in.csv", status=status)


def test_extensions_come_in_are_listed_and_the_list_comes_in_unchanged(course):
    text = (
        "Student ID,Assignment,Days,Until\n"
        f's03,{TINY},"1,5",\ns05@example.org,{MIXED},,"Jan 21, 2026 11:59 PM"\n'
        f"s20,{TINY},2,\ns21,{TINY},,\n"
    )
    assert "in these rows: 5\nRead 3 extensions: 3 new" in take(
        course, "extend", text, "--timezone", "America/New_York"
    )
    assert (course.scores()["s03"], course.scores(MIXED)["s05"]) == (10, 12)
    course.mlcourse("extend", "--list", "--to", "list.csv")
    assert [list(row.values()) for row in read_csv(course.root / "list.csv")] == [
        [TINY, "s03", "2026-01-12 00:00:00 UTC"],
        [TINY, "s20", "2026-01-12 12:00:00 UTC"],
        [MIXED, "s05", "2026-01-22 04:59:00 UTC"],
    ]
    assert "3 extensions: 0 new" in course.mlcourse("extend", "--from", "list.csv")
    assert "1 new" in take(course, "extend", "id,days\ns03,0\n", TINY)
    assert "s03" not in course.mlcourse("extend", "--list") and course.scores()["s03"] == 8


@pytest.mark.parametrize(
    ("command", "heading", "good", "wrong"),
    [
        (
            *("extend", "until", "2026-01-20 12:00 UTC"),
            {
                f"nobody,{TINY},2026-01-20 12:00 UTC": "no student has the id 'nobody'",
                "s01,01-tony,2026-01-20 12:00 UTC": "no assignment is called '01-tony'",
                f"s01,{TINY},2026-01-01 12:00 UTC": "that is before the due date",
                f"s02,{TINY},2026-01-20 12:00": "'2026-01-20 12:00' names no zone",
                f"s03,{TINY},2026-01-21 12:00 UTC": "row 2 says otherwise of s03",
            },
        ),
        (
            *("times", "handed_in", "2026-01-10 11:00 UTC"),
            {
                f"s20,{TINY},2026-01-10 11:00 UTC": "s20 has no work for 01-tiny",
                f"s01,{TINY},2126-01-10 11:00 UTC": "'2126-01-10 11:00 UTC' is in the future",
                f"s01,{TINY},1/10/2026 11:00 UTC": "'1/10/2026 11:00' could be two days",
                f"s01,{TINY},2026-01-10 11:00 PDT": "unknown or ambiguous time zone",
            },
        ),
    ],
)
def test_each_wrong_row_is_named_and_nothing_is_taken(course, command, heading, good, wrong):
    text = "\n".join([f"student,assignment,{heading}", f"s03,{TINY},{good}", *wrong])
    output = take(course, command, text, status=1)
    for number, words in enumerate(wrong.values(), 3):
        assert f"row {number}: {words}" in output
    assert course.scores()["s03"] == 8


def test_hand_in_times_decide_lateness_once_the_work_is_graded(course):
    text = "id\tsubmitted at\ns01\t11.01.2026 14:00\ns03\t10.01.2026 12:30\ns02\t\n"
    options = TINY, "--timezone", "Europe/Berlin", "--day-first"
    assert "replaced: 01-tiny, s03: 2026-01-11 18:00:00 UTC" in take(
        course, "times", text, *options
    )
    course.mlcourse("grade", TINY)
    assert [course.scores()[student] for student in ("s01", "s02", "s03")] == [8, 4, 10]
    assert "2 times: 0 new" in take(course, "times", text, *options)
    course.mlcourse("times", "--to", "times.csv")
    assert {"assignment": TINY, "student_id": "s01", "handed_in": "2026-01-11 13:00:00 UTC"} in (
        read_csv(course.root / "times.csv")
    )
    assert "38 times: 0 new" in course.mlcourse("times", "--from", "times.csv")


@pytest.mark.parametrize(
    "text",
    [
        *("2026-01-13 23:59", "2026-01-14T04:59:00Z", "2026/01/13 23:59:00 -0500"),
        *(
            "1/13/2026 11:59 PM",
            "13/01/26 23:59",
            "13-Jan-2026 23:59 EST",
            "Jan 13, 2026 at 11:59pm",
        ),
        "Tuesday, 13 January 2026, 11:59 PM",
    ],
)
def test_a_time_that_can_mean_only_one_thing_is_read(text):
    assert TimeReader("America/New_York").read(text) == datetime(2026, 1, 14, 4, 59)


@pytest.mark.parametrize(
    "text",
    ["2026-01-13", "23:59", "Jan 13 23:59", "46035.999", "2026-11-01 1:30", "2026-02-30 9:00"],
)
def test_any_other_is_refused(text):
    with pytest.raises(CourseError):
        TimeReader("America/New_York").read(text)
