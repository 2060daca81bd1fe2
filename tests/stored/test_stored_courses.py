"""Each zip is a tiny course with synthetic students, as a release left it. Never remake one."""

import shutil

import pytest

from mlcourse.actions.changes import Requester
from mlcourse.actions.undoing import undo
from mlcourse.course.folder import Course
from mlcourse.records.change_log import logged_changes
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.schedule import read_schedules
from mlcourse.records.schema import FORMAT
from support.course import PLAIN, TINY, read_csv, unpacked
from support.notebooks import find, load, save
from support.serving import MIXED, User, serving


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_stored_course_opens_whole_and_regrades_to_the_same_marks(number, tmp_path):
    course = unpacked(number, tmp_path / "course")
    exported = read_csv(course.root / "exported.csv")
    course.mlcourse("export", "--to", "before.csv")
    assert read_csv(course.root / "before.csv") == exported
    course.mlcourse("report")
    assert all(words in course.feedback("late") for words in ("Nearly there.", "A mean divides"))
    course.mlcourse("grade", "--force")
    course.mlcourse("export", "--to", "now.csv")
    assert read_csv(course.root / "now.csv") == exported
    assert course.query("SELECT student_id FROM mlcourse_allowance WHERE kind = 'extension'") == [
        ("absent",)
    ]
    assert ("102",) in course.query("SELECT canvas_id FROM mlcourse_account")


def test_marks_of_format_1_belong_to_their_answers(tmp_path):
    course = unpacked(1, tmp_path / "course")
    for student, assignment, cell in [("late", TINY, "mean_square"), ("right", PLAIN, "halve")]:
        path = next((course.root / "submitted" / student / assignment).glob("*.ipynb"))
        find(book := load(path), cell)["source"] += "\n# Once more."
        save(path, book)
    course.mlcourse("grade")
    assert "test_mean_square was given the mark" in course.scores()["late"]
    assert course.scores(PLAIN)["right"] == 9


@pytest.mark.exhaustive
def test_a_due_date_of_format_1_keeps_its_grades_and_is_questioned(tmp_path):
    course = unpacked(1, tmp_path / "course")
    course.configure("c.Exchange.timezone = 'Pacific/Honolulu'")
    assert course.scores()["late"] == 7.2
    assert "01-tiny, late: its lateness is in doubt" in course.mlcourse("grade")
    assert course.scores()["late"] == 7.2


def test_format_1_without_its_release_is_held_against_the_points(tmp_path):
    course = unpacked(1, tmp_path / "course")
    for step in ("source", "release"):
        shutil.rmtree(course.root / step)
    assert course.scores()["right"] == 10
    with course.gradebook() as gradebook:
        gradebook.update_or_create_grade_cell("test_mean_square", "tiny", TINY, max_score=1)
    assert "have changed" in course.scores()["right"]


def test_marks_that_format_3_set_aside_come_back(tmp_path):
    course = unpacked(3, tmp_path / "course")
    assert course.scores("03-kinds")["right"] == 10
    course.configure("c.Grader.leave_out = {}")
    course.mlcourse("release", "03-kinds")
    course.mlcourse("grade", "03-kinds")
    assert course.scores("03-kinds")["right"] == 13


def test_format_4_keeps_its_drawn_checks_and_the_line_pointed_to(tmp_path):
    course = unpacked(4, tmp_path / "course")
    released = course.released().read_bytes()
    course.mlcourse("release", TINY)
    assert course.released().read_bytes() == released
    course.mlcourse("feedback", TINY)
    assert "line 3: for i in range(1, len(x)):" in course.feedback("slipped")


def test_format_5_keeps_its_links_attempts_and_ties_to_the_lms(tmp_path):
    course = unpacked(5, tmp_path / "course")
    with serving(course) as served:
        student = User(served, "served")
        receipts = sorted(course.root.glob("attempts/served/03-kinds/server-*"))
        found = [student.result({"url": f"/api/attempts/{path.name[-16:]}"}) for path in receipts]
        assert [(one["number"], one["received"][:19]) for one in found] == [
            (1, "2026-12-29T16:23:51"),
            (2, "2026-12-29T16:23:52"),
        ]
        assert [one["score"] for one in found] == [7, 4.24]
        assert "Practice score of" in student.page(found[1]["page"])
        assert "served" in served.staff().page("/staff/assignments/03-kinds")
    assert course.query("SELECT student_id FROM mlcourse_lti_student") == [("served",)]
    assert len(course.query("SELECT * FROM mlcourse_lti_column, mlcourse_lti_score")) == 1
    # Which of a launch and the LMS's list had named it is not known, so it is the weaker sign.
    query = "SELECT listed, opened, assignment FROM mlcourse_lti_column, mlcourse_lti_score"
    assert course.query(query) == [("03-kinds", None, "03-kinds")]


def test_format_6_keeps_its_rubrics_regrades_allowances_and_freeze(tmp_path):
    course, kinds = unpacked(6, tmp_path / "course"), "03-kinds"
    course.mlcourse("export", "--final", "--to", "now.csv")
    assert read_csv(course.root / "now.csv") == read_csv(course.root / "final.csv")
    record = course.mlcourse("student", "served")
    for words in (
        "frozen",
        "bo: Partly.",
        "Not answered yet.",
        "went from 3 to 2.5; Too generous.",
    ):
        assert words in record
    course.mlcourse("marks", kinds, "--to", "marks.csv", "--names")
    (row,) = (one for one in read_csv(course.root / "marks.csv") if one["student_id"] == "served")
    assert (row["items"], row["mark"]) == ("A", "2.75") and "B (-1): Rambles." in row["rubric"]
    assert course.query("SELECT text FROM mlcourse_saved_comment") == [("Say why it is least.",)]
    assert ("marker", "bo") in course.query("SELECT role, name FROM mlcourse_token")


def test_format_7_keeps_the_libraries_that_gave_each_mark(tmp_path):
    course = unpacked(7, tmp_path / "course")
    course.mlcourse("feedback", TINY)
    assert course.scores()["on-colab"] == 10
    assert "set of libraries colab (numpy 2.1.3," in course.feedback("on-colab")


def test_format_8_keeps_its_attempts_schedule_allowances_and_comments(tmp_path):
    course = unpacked(8, tmp_path / "course")
    course.mlcourse("export", "--final", "--to", "now.csv")
    assert read_csv(course.root / "now.csv") == read_csv(course.root / "final.csv")
    assert sorted(course.query("SELECT student, route, is_passed_over FROM mlcourse_attempt")) == [
        ("exchanged", "exchange", False),
        ("late", "inbox", False),
        ("mended", "inbox", False),
        ("mended", "mended", False),
        ("moodle", "collect", False),
        ("moodle", "mended", False),
        ("served", "server", False),
        ("served", "server", False),
        ("withdrawn", "inbox", True),
    ]
    assert sorted(course.query("SELECT student_id, kind FROM mlcourse_allowance")) == [
        ("absent", "extension"),
        ("absent", "overruled_deadline"),
        ("exchanged", "accommodation"),
        ("moodle", "lms_deadline"),
        ("withdrawn", "excusal"),
        ("withdrawn", "lms_excusal"),
    ]
    assert course.query("SELECT count(*) FROM mlcourse_attempt_result WHERE is_practice") == [(2,)]
    listed = course.mlcourse("schedule", MIXED)
    assert all(words in listed for words in ("published", "2026-01-01 14:00", "2998-01-01 14:00"))
    course.mlcourse("feedback", PLAIN)
    assert "on an earlier answer" in course.feedback("moodle", PLAIN)
    with serving(course) as served:
        student, folders = User(served, "served"), sorted(course.root.glob("attempts/served/*/s*"))
        found = [student.result({"url": f"/api/attempts/{one.name[-16:]}"}) for one in folders]
        assert [(one["number"], one["status"]) for one in found] == [(1, "graded"), (2, "graded")]
        assert found[0]["score"] == 8 > found[1]["score"]
        assert "Attempt 1 is the one that counts" in student.page(found[1]["page"])


def test_format_9_keeps_what_it_knows_of_the_lms(tmp_path):
    course = unpacked(9, tmp_path / "course")
    assert course.query("SELECT listed, opened, chosen FROM mlcourse_lti_column ORDER BY url") == [
        (MIXED, MIXED, None),
        (MIXED, PLAIN, None),
        (MIXED, None, ""),
    ]
    people = "SELECT user_id, student_id, listed_as FROM mlcourse_lti_student ORDER BY user_id"
    assert course.query(people) == [
        ("learner", "served", "learner"),
        ("teacher", "", "teacher"),
        ("tutor", "", "learner"),
    ]
    assert course.query("SELECT user_id, assignment FROM mlcourse_lti_score") == [
        ("learner", MIXED)
    ]


def test_format_10_keeps_its_sections_groups_choices_settings_and_log(tmp_path):
    course = unpacked(10, tmp_path / "course")
    course.mlcourse("export", "--final", "--to", "now.csv")
    finals = read_csv(course.root / "now.csv")
    assert finals == read_csv(course.root / "final.csv")
    assert {row["letter"] for row in finals} == {"P", "F"}
    assert "gone" not in {row["student_id"] for row in finals}
    assert [course.scores()[one] for one in ("ann", "bob", "cy")] == [10, 10, 10]
    assert course.scores("exam")["ann"] == 17.5

    opened = Course.open(course.root)
    with open_gradebook(opened) as gradebook:
        assert read_schedules(opened, gradebook)[PLAIN].rules.attempts == 3
        for change in logged_changes(gradebook, 3):
            undo(opened, gradebook, Requester(), change.id)
    course.mlcourse("grade")
    assert [course.scores()[one] for one in ("ann", "bob", "cy")] == [6, 6, 6]
    assert "id: cy" in course.mlcourse("student", "old-cy")
