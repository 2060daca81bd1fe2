"""Groups beside downloads from an LMS, files of marks, rubrics, a freeze, and undo."""

import json
import time
import zipfile
from datetime import datetime

import pytest
from term.test_group_work import ESSAY, mark, scores, send, set_groups, to_mark, undo_last

from mlcourse.actions.changes import Requester
from mlcourse.actions.rubrics import set_rubric
from mlcourse.actions.staff_hand_in import hand_in_for
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.marking.answers import answers_to, questions_to_mark
from mlcourse.records.marking.marks import RubricItem
from mlcourse.records.marking.regrades import ask_for_regrade, count_waiting
from mlcourse.records.marking.rubrics import rubric_of, rubric_version
from support.course import PLAIN, PLAIN_RIGHT, TINY
from support.marking import write_csv
from support.notebooks import save
from support.routes import table

pytestmark = pytest.mark.exhaustive
WRONG = "def halve(n):\n    return 0"


@pytest.fixture
def course(with_class, database, tmp_path):
    course = with_class.copy_to(tmp_path / "course", database)
    course.configure("c.LatePolicy.percent_per_day = 10")
    set_groups(course, "s00,1 s01,1 s02,1")
    return course


def work(course, **answers):
    return json.dumps(course.answered(PLAIN_RIGHT | {"essay": ESSAY} | answers, PLAIN)).encode()


def graded_score(course):
    """The one that all three members have."""
    course.mlcourse("grade", PLAIN)
    first, *others = scores(course).values()
    assert others == [first, first]
    return first


@pytest.mark.parametrize("first, last", [(0, 1), (1, 0)])
def test_the_last_upload_to_canvas_counts_however_often_it_is_collected(course, first, last):
    rows = (f"Synthetic,{100 + n},u{n},s0{n},A" for n in range(3))
    course.mlcourse("roster", table(course, "Student,ID,SIS User ID,SIS Login ID,Section", *rows))
    uploads = {(first, 5001): work(course, halve=WRONG), (last, 5002): work(course)}
    for seconds_ago in (5000, 100):
        with zipfile.ZipFile(path := course.root.parent / "download.zip", "w") as download:
            for (number, upload), content in sorted(uploads.items()):
                name = f"synthetic_{100 + number}_{upload}_plain.ipynb"
                date = time.localtime(time.time() - seconds_ago)[:6]
                download.writestr(zipfile.ZipInfo(name, date), content)
        said = course.mlcourse("collect", PLAIN, path)
        course.mlcourse("grade", PLAIN)
        mark(course, "s02,5,")
        assert graded_score(course) == "10"
    assert "2 unchanged" in said

    course.mlcourse("schedule", PLAIN, "--due", "2026-01-08 12:00 UTC")
    times = table(course, "student_id,handed_in", "s02,2026-01-09 10:00 UTC")
    course.mlcourse("times", PLAIN, "--from", times)
    assert graded_score(course) == "9"


def test_a_file_of_marks_holds_after_another_member_sends_the_same_answer(course):
    send(course, "s00", 10, halve=WRONG)
    course.mlcourse("grade", PLAIN)
    rows = [row | {"mark": "4"} for row in to_mark(course).values()]
    send(course, "s01", 11)
    course.mlcourse("grade", PLAIN)
    course.mlcourse("marks", PLAIN, "--from", write_csv(course.root / "marked.csv", rows))
    assert graded_score(course) == "9"
    send(course, "s02", 12, essay="Other words.")
    course.mlcourse("grade", PLAIN)
    rows[0]["mark"] = "5"
    marked = write_csv(course.root / "marked.csv", rows)
    assert "have changed since" in course.mlcourse("marks", PLAIN, "--from", marked, status=1)


def test_a_mark_that_counts_again_follows_the_rubric_and_yields_to_a_later_one(course):
    def set_points(*items):
        with open_gradebook(opened := Course.open(course.root)) as gradebook:
            (question,) = questions_to_mark(gradebook, PLAIN)
            seen = rubric_version(rubric_of(gradebook, question))
            wanted = [RubricItem(number, f"Worth {points}", points) for number, points in items]
            set_rubric(opened, gradebook, Requester(), question, wanted, seen)

    def tick(letter):
        course.mlcourse("grade", PLAIN)
        marks = table(course, "student_id,items", f"s02,{letter}")
        course.mlcourse("marks", PLAIN, "--overwrite", "--from", marks)

    set_points((0, 1), (0, 4))
    send(course, "s00", 10), tick("A")
    send(course, "s01", 11, essay="Other words."), tick("B")
    set_points((1, 2), (2, 4))
    send(course, "s00", 12)
    assert graded_score(course) == "7"
    send(course, "s01", 13), tick("B")
    set_points((1, 3), (2, 4))
    undo_last(course)
    send(course, "s00", 14)
    assert graded_score(course) == "9"


def test_to_undo_a_hand_in_leaves_the_group_its_marks_and_its_request(course):
    def waiting():
        with open_gradebook(opened) as gradebook:
            return count_waiting(opened, gradebook)

    send(course, "s00", 10, halve=WRONG)
    course.mlcourse("grade", PLAIN)
    mark(course, "s00,2,")
    upload = save(course.root.parent / "plain.ipynb", work(course))
    with open_gradebook(opened := Course.open(course.root)) as gradebook:
        ask_for_regrade(
            gradebook, *answers_to(gradebook, *questions_to_mark(gradebook, PLAIN)), "?"
        )
        gradebook.db.commit()
        hand_in_for(
            opened, gradebook, Requester(), (PLAIN, "s01"), upload, datetime(2026, 1, 9, 11)
        )
    course.mlcourse("grade", PLAIN)
    mark(course, "s00,4,")
    undo_last(course)
    assert (graded_score(course), waiting()) == ("6", 1)
    mark(course, "s00,5,")
    undo_last(course)
    assert (graded_score(course), waiting()) == ("10", 1)
    for student, left in (("s01", 1), ("s00", 1), ("s02", 0)):
        course.mlcourse("student", student, "--drop")
        assert waiting() == left


def test_undo_respects_a_freeze_also_where_a_file_was_for_several_assignments(course):
    dates = (f"{name},2026-01-08 09:00 UTC" for name in (TINY, PLAIN))
    course.mlcourse("schedule", "--from", table(course, "assignment,due", *dates))
    course.mlcourse("extend", "--from", table(course, "id,assignment,days", f"s01,{PLAIN},1"))
    send(course, "s00", 10)
    course.mlcourse("grade", PLAIN)
    mark(course, "s00,5,")
    course.mlcourse("freeze", PLAIN)
    for words in ("Extensions", "Dates"):
        with pytest.raises(CourseError, match="is frozen"):
            undo_last(course, words)
    course.mlcourse("excuse", PLAIN, "s02")
    undo_last(course)
    assert "s02" not in course.mlcourse("excuse")
    course.mlcourse("freeze", PLAIN, "--undo")
    assert graded_score(course) == "9"
    set_groups(course, "s00,1 s01,1")
    with pytest.raises(CourseError, match="s02 no longer has the work"):
        undo_last(course, "Stop freezing")


def test_a_record_that_is_merged_into_a_member_leaves_the_group_the_marks_that_count(course):
    send(course, "s00", 10), send(course, "s05", 9, halve=WRONG)
    course.mlcourse("grade", PLAIN)
    mark(course, "s00,5,", "s05,1,")
    course.mlcourse("grade", PLAIN, "--force", "--student", "s05")
    course.mlcourse("student", "s05", "--rename", "s01")
    assert set(scores(course).values()) == {graded_score(course)} == {"10"}
