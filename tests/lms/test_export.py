"""From a download to the grades and feedback that go back."""

import csv
import json
import zipfile

import nbformat
import pytest

from mlcourse.records.schema import canvas_uploads, collected
from support.course import RIGHT, SUMMED


@pytest.fixture
def desk(desk, made_once, tmp_path):
    """Ann has 10 from Canvas, late. From Moodle, kim1 has 6 less half, and kim2 needs review."""

    def grade(folder):
        course = desk
        course.configure("c.LatePolicy.percent_per_day = 50")
        with course.gradebook() as gradebook:
            gradebook.update_or_create_assignment("01-tiny", duedate="2026-01-11 05:00:00 UTC")
        for roster in ("plain", "canvas", 'id,first,last\nodd,"Ann, Jr.",=1+1\n'):
            desk.roster(roster)
        desk.worksheet()
        desk.collect({"leeann_LATE_101_900_tiny-1.ipynb": json.dumps(course.answered())})
        partly = json.dumps(course.answered({**RIGHT, "mean_square": SUMMED}))
        moodle = "Sam Kim_{}_assignsubmission_file/tiny.ipynb"
        desk.collect({moodle.format(13): partly, moodle.format(14): b"%PDF"})
        desk.mlcourse("grade")
        course.copy_to(folder)

    return type(desk)(made_once("lms", grade)).copy_to(tmp_path / "graded")


def export(desk, *options):
    output = desk.mlcourse("export", "--to", "out.csv", *options)
    with (desk.root / "out.csv").open(encoding="utf-8", newline="") as file:
        return output, list(csv.reader(file))


def test_canvas(desk):
    output, (header, points, *rows) = export(desk, "--format", "canvas")
    assert header == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Tiny (77)"]
    assert points == ["    Points Possible", "", "", "", "", "10"]
    assert rows == [
        ["'=1+1, Ann, Jr.", "", "odd", "odd", "", ""],
        ["Kim, Sam", "103", "0003", "kim1", "ML-2", "3"],
        ["Kim, Sam", "104", "0004", "kim2", "ML-2", ""],
        ["Lee, Ann", "101", "0001", "ann", "ML-1", "10"],
        ["Núñez, José", "102", "0002", "00123", "ML-1", ""],
    ]
    assert "needs_review, left empty: 01-tiny, kim2" in output
    assert "marked LATE by Canvas, with no penalty here: 01-tiny, ann" in output
    assert "unmatched: odd: no Canvas ID" in output


def test_a_zero_for_missing_work_is_never_given_to_work_that_needs_review(desk):
    desk.collect({"núñezjosé_102_950_tiny.ipynb": b"collected, but not graded yet"})
    _, (_, _, *rows) = export(desk, "--format", "canvas", "--missing-as-zero")
    assert [row[-1] for row in rows] == ["0", "3", "", "10", ""]


def canvas_cells(desk, *options):
    output, (_, _, *rows) = export(desk, "--format", "canvas", *options)
    return output, [row[-1] for row in rows]


def test_an_excusal_lasts_until_canvas_ends_it(desk, rosters):
    _, plain = export(desk)
    # One has a score, one handed in nothing, and one needs review.
    excusing = rosters["canvas"].replace("ML-1,,", "ML-1,EX,").replace("kim2,ML-2,", "kim2,ML-2,ex")
    assert "3 excusals" in desk.roster(excusing)
    assert canvas_cells(desk)[1] == ["", "3", "EX", "EX", "EX"]
    output, cells = canvas_cells(desk, "--missing-as-zero")
    assert cells == ["0", "3", "EX", "EX", "EX"]
    assert "excused in Canvas, so given EX in place of 10: 01-tiny, ann" in output
    assert "missing, given 0: 01-tiny: odd\n" in output
    assert "left empty" not in output
    output, rows = export(desk)
    assert rows == plain
    assert "excused in Canvas, which this file does not show: 01-tiny, 00123" in output

    desk.roster("plain")
    desk.roster(rosters["canvas"].replace("Tiny (77)", "Quiz (78)"))
    assert canvas_cells(desk)[1] == ["", "3", "EX", "EX", "EX"]
    one_section = [line for line in rosters["canvas"].splitlines() if "ML-2" not in line]
    desk.roster("\n".join(one_section).replace("Tiny (77)", "01 tiny (77)"))
    assert canvas_cells(desk, "--missing-as-zero")[1] == ["0", "3", "EX", "10", "0"]


def test_an_excusal_in_a_column_of_another_title_is_named(desk, rosters):
    desk.roster(rosters["canvas"].replace("Tiny", "Week 1").replace("ann,ML-1,", "ann,ML-1,EX"))
    assert "choosing Week 1 (77) there would erase the excusal of ann" in canvas_cells(desk)[0]


def test_work_with_an_extension_is_not_called_late(desk):
    desk.mlcourse("extend", "01-tiny", "ann", "--days", 2)
    output, _ = export(desk)
    assert "has an extension until 2026-01-13 05:00:00 UTC, and Canvas gave no hand-in" in output
    assert "LATE" not in output
    with desk.gradebook() as gradebook:
        gradebook.update_or_create_submission("01-tiny", "ann", timestamp="2026-01-12 05:00")
    output, _ = export(desk)
    assert "on time, within an extension until 2026-01-13 05:00:00 UTC" in output
    assert "LATE" not in output


def test_a_worksheets_rows_are_as_new_as_the_records_that_a_feedback_zip_makes(desk, rosters):
    """Moodle dates those as the hand-in, and skips a row that is older."""
    seen = "Monday, 12 January 2026, 9:00 AM"
    desk.worksheet(rosters["worksheet"].replace('PM",-,', f'PM","{seen}",'))
    output, (_, *rows) = export(desk, "--format", "moodle")
    dates = {row[0].removeprefix("Participant "): row[4] for row in rows}
    assert dates == {"11": seen, "12": "", "13": "2026-01-11 14:00:00 UTC", "14": ""}
    warning = "before its feedback zip, or Moodle will skip kim2,"
    assert warning in output
    assert warning in desk.mlcourse("feedback", "--zip", "back.zip")


def test_a_moodle_worksheet(desk):
    output, (header, *rows) = export(desk, "--format", "moodle")
    assert header == ["Identifier", "Full name", "Email address", "Grade", "Last modified (grade)"]
    grades = {row[0].removeprefix("Participant "): row[3] for row in rows}
    assert grades == {"11": "10", "12": "", "13": "3", "14": ""}
    assert "unmatched: odd: left out: not in this assignment's worksheet" in output


def test_the_moodle_gradebook_takes_several_assignments(desk):
    output, (header, *rows) = export(desk, "01-tiny", "02-plain", "--format", "moodle")
    assert header[3:] == ["Email address", "01-tiny", "02-plain"]
    assert [row[3:] for row in rows[:2]] == [
        ["sam.kim@example.edu", "3", ""],
        ["s.kim@example.edu", "", ""],
    ]
    assert "unmatched: odd: left out: no Email address" in output


def test_plain_csv_is_the_default(desk):
    _, (_, odd, kim1, kim2, *_) = export(desk, "01-tiny")
    assert odd[3:6] == ["odd", "'=1+1", "Ann, Jr."]
    assert kim1[7:] == ["6.0", "3.0", "3.0", "10.0", "graded"]
    assert kim2[9:] == ["", "10.0", "needs_review"]


def test_a_wrong_target_is_left_alone(desk):
    before = desk.files(".")
    for target in ("gradebook.db", "nbgrader_config.py", "a.xlsx", "release/01-tiny/grades.csv"):
        assert "refusing to write" in desk.mlcourse("export", "--to", target, status=1)
    assert desk.files(".") == before
    assert "refusing to write" in desk.mlcourse("feedback", "--zip", "gradebook.db", status=1)
    assert "refusing to write" in desk.mlcourse("report", "--to", "gradebook.db", status=1)
    assert "Wrote" in desk.mlcourse("export", "--to", "grades.txt")


def test_feedback_goes_back_under_the_names_that_it_came_with(desk):
    with desk.gradebook() as gradebook:
        gradebook.db.execute(collected.delete().filter_by(student_id="kim2"))
        gradebook.db.commit()
    desk.mlcourse("feedback", "--zip", "back.zip")
    with zipfile.ZipFile(desk.root / "back.zip") as archive:
        assert sorted(archive.namelist()) == [
            "Sam Kim_13_assignsubmission_file_/tiny_feedback.html",
            "kim2/01-tiny/tiny.html",
            "leeann_101_900_feedback.ipynb",
        ]
        page = archive.read("Sam Kim_13_assignsubmission_file_/tiny_feedback.html").decode()
    assert page == desk.feedback("kim1")


def hand_back(desk):
    output = desk.mlcourse("feedback", "--zip", "back.zip")
    with zipfile.ZipFile(desk.root / "back.zip") as archive:
        return output, {name: archive.read(name) for name in archive.namelist()}


def test_canvas_gets_the_kind_of_file_that_the_student_last_gave_it(desk):
    desk.comment("ann", "mean_square", "Well done.")
    _, files = hand_back(desk)
    cells = nbformat.reads(files["leeann_101_900_feedback.ipynb"].decode(), 4).cells
    assert "**10 of 10**" in cells[1].source and any("Well done." in c.source for c in cells)
    assert hand_back(desk)[1] == files
    inner = desk.zip({"hw/tiny.ipynb": "zipped"}).read_bytes()
    for uploads, expected in [
        ({"910_my work-1.ipynb": "a", "911_helpers.py": ""}, "leeann_101_910_feedback.ipynb"),
        ({"920_all.ZIP": inner}, "leeann_101_920_feedback.zip"),
        ({"930_tiny.ipynb.txt": "b"}, "leeann_101_930_feedback.txt"),
        ({"905_older.ipynb": "c"}, "leeann_101_930_feedback.txt"),
        ({"940_tiny.pdf": "%PDF"}, "ann/01-tiny/tiny.html"),
    ]:
        desk.collect({f"leeann_101_{name}": content for name, content in uploads.items()})
        output, files = hand_back(desk)
        assert expected in files
    assert "send ann/01-tiny/ in the zip yourself: what they gave Canvas is no notebook" in output


def test_an_upload_that_is_not_on_record_is_known_after_collecting_again(desk):
    with desk.gradebook() as gradebook:
        gradebook.db.execute(canvas_uploads.delete())
        gradebook.db.commit()
    assert "send ann/01-tiny/ in the zip yourself: which upload is which" in hand_back(desk)[0]
    desk.collect({"leeann_LATE_101_900_tiny-1.ipynb": json.dumps(desk.answered())})
    assert "leeann_101_900_feedback.ipynb" in hand_back(desk)[1]
