"""Dates by section, and a whole term's from a file."""

from datetime import datetime

import pytest

from mlcourse.course.rules import Rules
from mlcourse.records.schedule import Schedule, SectionDates
from mlcourse.records.sections import section_names
from support.course import PLAIN, TINY, read_csv

DUE, LATER, FUTURE = "2001-01-10 12:00 UTC", "2001-01-12 12:00 UTC", "2999-01-10 12:00 UTC"


def day(number):
    return datetime(2001, 1, number)


def enrol(course, **sections):
    rows = "".join(f'{who},"{section}"\n' for who, section in sections.items())
    (course.root / "roster.csv").write_text(f"id,section\n{rows}")
    course.mlcourse("roster", "roster.csv")


@pytest.fixture
def course(released_course, database, tmp_path):
    course = released_course.copy_to(tmp_path / "course", database)
    enrol(course, ann="Lab A", bob="Lab B", cat="Lab A and Lab B", dan="=Evening")
    return course


@pytest.mark.parametrize(
    ("section", "dates"),
    [
        ("", (day(5), day(10), day(12))),
        ("Lecture and  a", (day(2), day(8), day(12))),
        ("B", (day(5), day(11), day(20))),
        ("A, B, and Lecture", (day(2), day(11), day(20))),
        ("C", (day(5), day(15), "due")),
        ("A and C", (day(2), day(15), "due")),
    ],
)
def test_a_student_has_the_most_generous_dates_of_their_sections(section, dates):
    sections = (
        SectionDates("A", day(2), day(8)),
        SectionDates("B", None, day(11), day(20)),
        SectionDates("C", None, day(15)),
    )
    whole = Schedule("x", 1, day(10), Rules(day(5), day(12)), True, sections=sections)
    own = whole.for_section(section)
    assert (own.rules.opens, own.due, own.rules.closes) == dates


def test_a_name_is_taken_apart_only_where_a_part_is_a_section():
    assert section_names(["Tue and Thu", "b", "A and B", "", "b "]) == ["A", "b", "Tue and Thu"]


def test_penalties_extensions_and_the_export_go_by_the_students_own_date(course):
    course.configure("c.LatePolicy.percent_per_day = 10")
    course.mlcourse("schedule", TINY, "--due", DUE)
    assert "Lab B" in course.mlcourse("schedule", TINY, "--section", "lab  b", "--due", LATER)
    for who in ("ann", "bob", "cat"):
        course.submit(who, timestamp="2001-01-13 11:00:00 UTC")
    course.mlcourse("grade", TINY)
    assert course.scores() == {"ann": 7, "bob": 9, "cat": 9, "dan": "missing"}
    assert course.export()["bob"]["duedate"].startswith("2001-01-12")
    assert "before the due date" in course.mlcourse("extend", TINY, "bob", "--until", DUE, status=1)
    course.mlcourse("extend", TINY, "bob", "--until", "2001-01-13 12:00 UTC")
    assert "2001-01-13 12:00" in course.mlcourse("extend", "--list")
    enrol(course, ann="Lab B", bob="Lab B")
    assert course.scores() == {"ann": 9, "bob": 10, "cat": 9, "dan": "missing"}
    course.mlcourse("schedule", TINY, "--section", "Lab B", "--due", "none")
    assert course.scores()["ann"] == 7 and not course.query("SELECT * FROM mlcourse_section_date")


def test_students_in_no_section_with_dates_get_no_zero_and_the_site_waits_for_all(course):
    course.configure("c.FinalGrade.groups = {'all': {'assignments': '*', 'weight': 100}}")
    output = course.mlcourse("schedule", TINY, "--section", "Lab A", "--due", DUE)
    assert "still a draft for 2 students" in output
    assert "no assignment is open" in course.mlcourse("site", status=1)
    course.submit("ann", timestamp="2001-01-09 11:00:00 UTC")
    course.mlcourse("grade", TINY)
    course.mlcourse("publish", TINY)
    course.mlcourse("export", "--final", "--to", "final.csv")
    cells = {row["student_id"]: row[TINY] for row in read_csv(course.root / "final.csv")}
    assert cells == {"ann": "10.0", "bob": "", "cat": "0.0", "dan": ""}
    course.mlcourse("schedule", TINY, "--due", DUE)
    course.mlcourse("schedule", TINY, "--section", "Lab B", "--opens", FUTURE, "--due", FUTURE)
    assert "no assignment is open" in course.mlcourse("site", status=1)


def test_a_file_plans_the_term_wholly_or_not_at_all_and_reads_back(course):
    def plan(*rows, status=0):
        (course.root / "plan.csv").write_text(
            "\n".join(["Assignment,Section,Opens,Due,Closes", *rows])
        )
        return course.mlcourse("schedule", "--from", "plan.csv", "--day-first", status=status)

    course.configure("c.Exchange.timezone = 'America/New_York'")
    good = [
        f"{TINY},=evening,,7/11/2027 1:30 -0500,",
        f"{TINY},,1/2/2027 9:00,8/2/2027 23:59,never",
    ]
    before = course.rows()
    for wrong, words in {
        f"{PLAIN},Lab C,,8/2/2027 23:59,": "row 4: no student is in the section 'Lab C'; did you",
        f"{TINY},Lab A,,8/1/2027 23:59,": f"row 4: {TINY} in the section Lab A: `due` would be",
        f"{TINY},,,9/2/2027 23:59,": "row 4: row 3 says otherwise",
        f"{PLAIN},,,never,": "row 4: the due date needs a time",
        f"{PLAIN},,,2027-02-08 00:00:00,": "may be only a date",
        "02-plan,,,8/2/2027 23:59,": f"did you mean {PLAIN}?",
    }.items():
        assert words in plan(*good, wrong, status=1)
    assert course.rows() == before
    assert "2 new or changed" in plan(*good)
    before = course.rows()
    course.mlcourse("schedule", "--to", "plan.csv")
    assert read_csv(course.root / "plan.csv")[0]["due"] == "2027-02-08 23:59 America/New_York"
    assert "3 rows: 0 new or changed" in course.mlcourse("schedule", "--from", "plan.csv")
    assert "so 3 dates stayed" in plan(f"{TINY},,,,") and course.rows() == before
    assert (
        'the closing time is "never"'
        in course.query("SELECT words FROM mlcourse_change_log")[-1][0]
    )


def test_a_release_that_the_gradebook_does_not_know_is_listed_and_registered(
    released_course, tmp_path
):
    course = released_course.copy_to(tmp_path / "course")
    (course.root / "gradebook.db").unlink()
    assert course.mlcourse("schedule").count("draft") == 2
    assert " open " in course.mlcourse("schedule", TINY, "--due", FUTURE)
    assert course.query("SELECT name FROM assignment") == [(TINY,)]
