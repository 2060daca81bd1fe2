"""A student's record follows them to another id, and two records become one."""

import json
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from mlcourse.actions.changes import Requester
from mlcourse.actions.undoing import undo
from mlcourse.course.folder import Course
from mlcourse.records import schema
from mlcourse.records.attempts import Attempt, Route, staging, store
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.renaming import rows
from support.course import MEAN_SQUARE, PLAIN, PLAIN_RIGHT, TINY, CourseFolder
from support.notebooks import save
from support.routes import submit_to_exchange

ROSTER = "id,first_name,last_name,email\nann,Ann,Synthetic,a@example.org\nann2,,,\nbo,Bo,Other,\n"


@pytest.fixture(scope="module")
def graded(made_once, released_course):
    """ann2 is ann's second account, with the later work: worse on TINY, and the same on PLAIN."""

    def make(folder):
        course = released_course.copy_to(folder)
        (folder / "roster.csv").write_text(ROSTER)
        course.mlcourse("roster", "roster.csv")
        for name in TINY, PLAIN:
            course.mlcourse("schedule", name, "--due", "2020-02-01 12:00 UTC")
        for day, who in enumerate(("ann", "ann2"), 1):
            at, essay = f"2020-01-0{day} 12:00:00 UTC", {"essay": f"It is even, says {who}."}
            answers = [{"mean_square": MEAN_SQUARE}] if who == "ann2" else []
            course.submit(who, course.answered(*answers), timestamp=at)
            course.submit(who, course.answered(PLAIN_RIGHT | essay, PLAIN), PLAIN, timestamp=at)
        course.mlcourse("grade")
        course.mark_by_hand("ann", "essay", PLAIN, manual_score=3)
        course.comment("ann", "essay", "Say more.", PLAIN)
        course.mlcourse("extend", TINY, "ann", "--days", "3")
        course.mlcourse("extend", TINY, "ann2", "--days", "1")
        course.mlcourse("links", "--student", "ann", "--staff", "ann")
        course.mlcourse("feedback")

    return CourseFolder(made_once("two-accounts", make))


@pytest.fixture
def course(graded, database, tmp_path):
    return graded.copy_to(tmp_path / "course", database)


def folders_of(course, student):
    return sorted(path.parent.name for path in course.root.glob(f"*/{student}"))


def attempts(course, student):
    return sorted(one.name[:-17] for one in course.root.glob(f"attempts/{student}/{TINY}/[!.]*"))


def undo_last(course, words):
    ((number,),) = course.query(
        f"SELECT max(id) FROM mlcourse_change_log WHERE words LIKE {words!r}"
    )
    with open_gradebook(opened := Course.open(course.root)) as gradebook:
        undo(opened, gradebook, Requester(), number)


def test_every_table_that_has_one_row_for_a_student_says_how_two_are_joined():
    for table in schema.every_table():
        column = rows.student_column(table)
        named = [one for one in table.c if one.name.startswith(("student", "sender"))]
        assert all(one is column for one in named), table.name
        assert column is None or not column.primary_key or table in rows.JOINS, table.name


def test_a_rename_moves_everything_changes_no_grade_and_can_be_undone(course, tmp_path):
    course.mlcourse("freeze", TINY)
    course.mlcourse("backup", "--to", tmp_path / "backup")
    assert "Renamed ann to Ann" in course.mlcourse("student", "ann", "--rename", "Ann")
    assert "already" in course.mlcourse("student", "ann", "--rename", "Ann")
    left = {name: [row for row in all_ if "'ann'" in row] for name, all_ in course.rows().items()}
    # The history of ids, and the member of staff who has the same name.
    assert {name: len(found) for name, found in left.items() if found} == dict.fromkeys(
        ("mlcourse_rename", "mlcourse_change_log", "mlcourse_token"), 1
    )
    assert folders_of(course, "Ann") == ["attempts", "autograded", "feedback", "submitted"]
    assert not folders_of(course, "ann")
    assert (course.scores()["Ann"], course.scores(PLAIN)["Ann"]) == (10, 8)
    assert f"{PLAIN} 0 2" in " ".join(course.mlcourse("grade").split())
    course.mlcourse("backup", "--to", tmp_path / "backup")

    course.mlcourse("freeze", TINY, "--undo")
    undo_last(course, "% ann %")
    assert course.scores(PLAIN)["ann"] == 8 and not folders_of(course, "Ann")


def test_an_earlier_change_is_undone_for_the_new_id(course):
    course.mlcourse("student", "bo", "--drop")
    course.mlcourse("student", "bo", "--drop", "--undo")
    course.mlcourse("student", "bo", "--rename", "bob")
    undo_last(course, "Take bo back%")
    assert course.query("SELECT student_id FROM mlcourse_dropped") == [("bob",)]


def test_what_cannot_be_done_is_refused_and_changes_nothing(course):
    course.mark_by_hand("ann2", "essay", PLAIN, manual_score=4)
    course.mlcourse("grade")
    before = course.rows()
    refusals = dict.fromkeys(("", "../x", ".x", "a*", " x", "é" * 128), "cannot be a student's id")
    refusals |= {"BO": "only in case", "ann2": "marked twice, with 3 as ann and 4 as ann2"}
    for new, words in refusals.items():
        assert words in course.mlcourse("student", "ann", "--rename", new, status=1)
    assert course.rows() == before and len(folders_of(course, "ann")) == 4


@pytest.mark.both_databases
@pytest.mark.parametrize(
    "old, new", [("ann2", "ann"), pytest.param("ann", "ann2", marks=pytest.mark.exhaustive)]
)
def test_a_merge_keeps_all_attempts_and_what_a_person_gave(course, tmp_path, old, new):
    course.mlcourse("backup", "--to", tmp_path / "backup")
    course.mlcourse("student", old, "--drop")
    said = " ".join(course.mlcourse("student", old, "--rename", new).split())
    assert "cannot be undone" in said and f"ann {TINY} 10 4 other work counts" in said
    assert attempts(course, new) == ["inbox-001", "inbox-002"] and not folders_of(course, old)
    assert course.scores() == {new: 4, "bo": "missing"}
    assert course.export(PLAIN)[new]["status"] == "needs_review"
    assert course.query("SELECT manual_score FROM grade WHERE manual_score > 0") == [(3,)]
    assert ("Say more.",) in course.query("SELECT manual_comment FROM comment")
    assert "an extension of 3 d" in (shown := course.mlcourse("student", new))
    assert "a@example.org" in shown and "Dropped" not in shown
    assert f"{TINY} 0 1" in " ".join(course.mlcourse("grade").split())
    course.mark_by_hand(new, "essay", PLAIN, manual_score=5)
    assert course.scores(PLAIN)[new] == 10
    course.mlcourse("backup", "--to", tmp_path / "backup")


@pytest.mark.parametrize(
    "last", [2, *(pytest.param(n, marks=pytest.mark.exhaustive) for n in (0, 4, 5, 6, 7, 9))]
)
def test_the_next_command_finishes_a_merge_that_was_killed(course, monkeypatch, last):
    class Killed(BaseException):
        pass

    def rename(source, target):
        if next(steps) == last:
            raise Killed
        return real(source, target)

    real, steps = Path.rename, iter(range(99))
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Path, "rename", rename)
        course.mlcourse("student", "ann2", "--rename", "ann")
    assert course.scores() == {"ann": 4, "bo": "missing"} and not folders_of(course, "ann2")
    assert attempts(course, "ann") == ["inbox-001", "inbox-002"]
    assert "says ann2" in (course.root / f"autograded/ann/{PLAIN}/plain.ipynb").read_text()


def test_an_upload_that_was_being_written_during_a_merge_is_kept(course):
    opened, at = Course.open(course.root), datetime(2020, 1, 9)
    with staging(opened, TINY, "ann2") as staged:
        save(staged / "tiny.ipynb", course.answered())
        course.mlcourse("student", "ann2", "--rename", "ann")
        store(opened, Attempt(TINY, "ann2", Route.INBOX, at, at), staged)
    course.mlcourse("extend", TINY, "bo", "--days", "1")
    assert attempts(course, "ann") == ["inbox-001", "inbox-002", "inbox-003"]
    assert "not been graded" in course.scores()["ann"] and not folders_of(course, "ann2")


@pytest.mark.exhaustive
def test_a_mark_for_the_same_answer_stands_and_two_comments_are_joined(course):
    same = course.answered(PLAIN_RIGHT | {"essay": "It is even, says ann."}, PLAIN)
    course.submit("ann2", same, PLAIN, timestamp="2020-01-05 12:00:00 UTC")
    course.mlcourse("grade", PLAIN)
    course.comment("ann2", "essay", "Good.", PLAIN)
    assert "comments on essay" in course.mlcourse("student", "ann2", "--rename", "ann")
    assert course.scores(PLAIN)["ann"] == 8
    assert ("Good.\n\nSay more.",) in course.query("SELECT manual_comment FROM comment")


def test_the_former_id_makes_no_second_student(course, tmp_path):
    course.mlcourse("student", "ann2", "--rename", "anna")
    assert "ann2, a former id of anna" in course.mlcourse("roster", "roster.csv")
    (course.root / "both.csv").write_text("id\nann2\nanna\n")
    assert "passed over" in course.mlcourse("roster", "both.csv")
    course.mlcourse("student", "bo", "--rename", "bob")
    (course.root / "other.csv").write_text("id,first_name,last_name\nbo,Cy,Third\n")
    assert "former id of bob" in course.mlcourse("roster", "other.csv", status=1)

    (download := tmp_path / "download").mkdir()
    shutil.copy(course.root / f"submitted/ann/{TINY}/tiny.ipynb", download / "bo.ipynb")
    course.mlcourse("collect", TINY, download)
    course.submit("ann2", timestamp="2020-01-09 12:00:00 UTC")
    course.mlcourse("grade", TINY)
    assert course.scores() == {"ann": 10, "anna": 10, "bob": 10}
    assert attempts(course, "anna") == ["inbox-001", "inbox-002"]


@pytest.mark.exhaustive
def test_the_exchange_takes_work_under_a_former_id_and_returns_its_feedback(course):
    course.nbgrader("release_assignment", TINY)
    course.mlcourse("student", "bo", "--rename", "bob")
    submit_to_exchange(course, "bo", json.dumps(course.answered()).encode())
    for _ in range(2):
        assert "cheating" not in course.nbgrader("collect", TINY, "--update")
        course.mlcourse("grade", TINY)
    assert course.scores()["bob"] == 10 and not folders_of(course, "bo")
    assert attempts(course, "bob") == ["exchange-001"]
    course.mlcourse("feedback")
    assert "bob" not in course.nbgrader("release_feedback", TINY).partition("No feedback")[2]
