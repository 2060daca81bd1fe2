"""Extensions and awkward hours in a Moodle worksheet, as far as the exported score."""

import csv
import json

import pytest

from support.course import TINY, read_csv

HEADER = ["Identifier", "Email address", "Status", "Grade", "Last modified (submission)"]
DUE = "2026-01-11 04:59:00 UTC"
# Three and a half days after the due date, which costs 4 of the 10 points.
HANDED_IN = "Wednesday, 14 January 2026, 12:00 PM"


def worksheet(desk, until="", handed_in=HANDED_IN, status=0):
    state = "Submitted for grading" + f" - Extension granted until: {until}" * bool(until)
    with (path := desk.downloads / "worksheet.csv").open("w", newline="") as file:
        row = ["Participant 11", "ann@example.edu", state, "", handed_in]
        csv.writer(file).writerows([HEADER, row])
    options = "--assignment", TINY, "--timezone", "America/New_York"
    return desk.mlcourse("roster", path, *options, status=status)


def day(number):
    return f"{number} January 2026, 11:59 PM"


def set_due(desk, due):
    with desk.gradebook() as gradebook:
        gradebook.update_or_create_assignment(TINY, duedate=due)


def hand_in(desk):
    work = json.dumps(desk.answered())
    desk.collect({"Ann Lee_11_assignsubmission_file/tiny.ipynb": work})
    desk.mlcourse("grade")


def score(desk):
    desk.mlcourse("export", TINY, "--to", "out.csv")
    rows = read_csv(desk.root / "out.csv")
    return next(float(row["score"]) for row in rows if row["student_id"] == "ann")


@pytest.fixture
def enrolled(desk):
    desk.configure("c.LatePolicy.percent_per_day = 10", "c.LatePolicy.grace_minutes = 0")
    desk.roster("plain")
    return desk


@pytest.fixture
def graded(enrolled, made_once, tmp_path):
    def grade(folder):
        set_due(enrolled, DUE)
        worksheet(enrolled)
        hand_in(enrolled)
        enrolled.copy_to(folder)

    return type(enrolled)(made_once("moodle", grade)).copy_to(tmp_path / "graded")


def test_each_worksheet_brings_the_extension_up_to_date(graded):
    assert score(graded) == 6
    output = worksheet(graded, f"Wednesday, {day(14)}")
    assert "ann has an extension from Moodle, until 2026-01-15 04:59:00 UTC" in output
    assert score(graded) == 10
    worksheet(graded, day(12))
    assert score(graded) == 8
    assert "Moodle no longer gives ann an extension" in worksheet(graded)
    assert score(graded) == 6


def test_the_extension_waits_for_a_due_date_and_for_the_work(enrolled):
    assert f"{TINY} has no due date" in worksheet(enrolled, day(14))
    set_due(enrolled, DUE)
    hand_in(enrolled)
    assert score(enrolled) == 10


def test_the_date_stays_when_the_due_date_moves(graded):
    worksheet(graded, day(13))
    for due in ("2026-01-05 04:59:00 UTC", "2026-01-13 04:59:00 UTC"):
        set_due(graded, due)
        assert score(graded) == 9
    set_due(graded, "2026-01-20 04:59:00 UTC")
    assert score(graded) == 10


def test_moodle_never_shortens_or_ends_an_extension_given_by_hand(graded):
    graded.mlcourse("extend", TINY, "ann", "--days", 2)
    assert "the one given by hand stands" in worksheet(graded, day(11))
    assert score(graded) == 8
    worksheet(graded, day(14))
    assert score(graded) == 10
    worksheet(graded)
    assert score(graded) == 8


def test_a_change_by_hand_outlasts_the_same_worksheet(graded):
    worksheet(graded, day(14))
    graded.mlcourse("extend", TINY, "ann", "--days", 1)
    assert "the one given by hand stands" in worksheet(graded, day(14))
    assert score(graded) == 7
    worksheet(graded, day(15))
    assert score(graded) == 10


def test_an_extension_that_cannot_be_read_is_not_passed_over(enrolled):
    assert "row 2: cannot read the time '1/2/26'" in worksheet(enrolled, "1/2/26", status=1)


@pytest.mark.parametrize(
    ("local", "earlier", "later"),
    [
        ("Sunday, 1 November 2026, 1:30 AM", "2026-11-01 05:30:00", "2026-11-01 06:30:00"),
        ("Sunday, 8 March 2026, 2:30 AM", "2026-03-08 06:30:00", "2026-03-08 07:30:00"),
    ],
)
def test_an_hour_that_clocks_repeat_or_skip_is_read_for_the_student(
    enrolled, local, earlier, later
):
    set_due(enrolled, DUE)
    output = worksheet(enrolled, until=local, handed_in=local)
    assert f"row 2: the clocks change at {local}; the hand-in was taken as {earlier}" in output
    assert f"the extension was taken as {later}" in output
    assert f"from Moodle, until {later}" in output
    enrolled.collect({"Ann Lee_11_assignsubmission_file/tiny.ipynb": b""})
    assert enrolled.work("ann")["timestamp.txt"].decode() == f"{earlier} UTC"
