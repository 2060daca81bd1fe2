"""Groups through the commands: one hand-in, one marking and one grade, whenever they are set."""

import random
from datetime import datetime, timedelta

import pytest

from mlcourse.actions.changes import MovesMarks, Requester
from mlcourse.actions.grouping import move_student
from mlcourse.actions.marks import give_mark
from mlcourse.actions.undoing import undo
from mlcourse.course.folder import Course
from mlcourse.records import schema
from mlcourse.records.allowances import set_extension
from mlcourse.records.attempts import Attempt, Route
from mlcourse.records.gradebook import open_gradebook, put
from mlcourse.records.loading import load
from mlcourse.records.marking.answers import Entry, answers_to, questions_to_mark
from mlcourse.records.marking.history import Author
from mlcourse.records.schedule import set_due_date
from mlcourse.reports.similarity.reading import Reader
from support.course import PLAIN, PLAIN_RIGHT, TINY, read_csv
from support.serving import MIXED, STUDENTS

ESSAY = "Doubling and halving undo each other."


def set_groups(course, text, status=0):
    (course.root / "groups.csv").write_text("student_id,group\n" + text.replace(" ", "\n"))
    return course.mlcourse("groups", PLAIN, "--from", "groups.csv", status=status)


def send(course, student, hour, **answers):
    book = course.answered(PLAIN_RIGHT | {"essay": ESSAY} | answers, PLAIN)
    course.submit(student, book, PLAIN, timestamp=f"2026-01-09 {hour}:00 UTC")


def scores(course):
    rows = course.export(PLAIN).items()
    found = {who: row["score"] or row["status"] for who, row in rows if row["status"] != "missing"}
    return {who: score.removesuffix(".0") for who, score in found.items()}


def to_mark(course):
    course.mlcourse("marks", PLAIN, "--to", "marks.csv", "--names")
    return {row["student_id"]: row for row in read_csv(course.root / "marks.csv")}


def mark(course, *rows):
    (course.root / "given.csv").write_text("\n".join(["student_id,mark,comment", *rows]))
    course.mlcourse("marks", PLAIN, "--from", "given.csv", "--overwrite")


def undo_last(course, words=""):
    log = course.query("SELECT id, words FROM mlcourse_change_log")
    number = max(number for number, said in log if said.startswith(words))
    with open_gradebook(opened := Course.open(course.root)) as gradebook:
        undo(opened, gradebook, Requester(), number)


@pytest.fixture
def course(with_class, database, tmp_path):
    return with_class.copy_to(tmp_path / "course", database)


def test_one_hand_in_and_one_marking_serve_the_group_until_a_member_leaves(course):
    said = set_groups(course, "s00,Red s01,red s02,Red s03,Blue s04,Blue s05, s06,None s07,None")
    assert "2 groups of 2 to 3 students" in said
    assert "Nothing is new" in set_groups(course, "s00,Red s01,Red s02,Red s03,Blue s04,Blue")
    send(course, "s01", 10, halve="def halve(n):\n    return 0")
    course.mlcourse("grade", PLAIN, "--student", "s02")
    assert list(to_mark(course)) == ["s01"]
    mark(course, "s00,4,Clear", "s02,4,Clear")
    assert scores(course) == dict.fromkeys(("s00", "s01", "s02"), "6")

    # Another member corrects the code, and the essay keeps its mark.
    send(course, "s00", 11)
    course.mlcourse("grade", PLAIN)
    assert scores(course) == dict.fromkeys(("s00", "s01", "s02"), "9")
    (row,) = to_mark(course).values()
    assert (row["student_id"], row["mark"], row["comment"]) == ("s00", "4.0", "Clear")
    mark(course, "s01,5,Very clear")
    course.mlcourse("feedback", PLAIN)
    assert "Very clear" in course.feedback("s02", PLAIN)
    assert sorted(path.name for path in course.root.glob("submitted/*")) == ["s00", "s01"]

    # Back with the first sender, the newer mark holds.
    send(course, "s01", 12, halve="def halve(n):\n    return 1")
    course.mlcourse("grade", PLAIN)
    assert scores(course) == dict.fromkeys(("s00", "s01", "s02"), "7")

    with open_gradebook(opened := Course.open(course.root)) as gradebook:
        with pytest.raises(MovesMarks) as asked:
            move_student(opened, gradebook, Requester(agreed=""), PLAIN, "s02", "blue")
        assert [move.student for move in asked.value.moves] == ["s02"]
        move_student(opened, gradebook, Requester(), PLAIN, "s02", "blue")
    assert scores(course) == dict.fromkeys(("s00", "s01"), "7")
    assert not list(course.root.glob("*/s02/*/*.[hi]*"))
    undo_last(course)
    assert scores(course)["s02"] == "7"
    course.mlcourse("student", "s01", "--rename", "new")
    assert scores(course) == dict.fromkeys(("s00", "new", "s02"), "7")


def test_groups_set_after_marking_lose_no_mark_and_are_no_pair_of_similar_work(course):
    own = "def double(n):\n    total = 0\n    for _ in 'xy':\n        total += n\n    return total"
    for hour, student in enumerate(("s02", "s01", "s00", "s03"), 10):
        send(course, student, hour, double=own, essay=f"{ESSAY} So says {student}.")
    course.mlcourse("grade", PLAIN)
    mark(course, "s00,1,", "s01,2,", "s02,3,", "s03,4,")
    apart = scores(course)
    assert "Marks that moved: 2" in set_groups(course, "s00,1 s01,1 s02,1")
    assert scores(course) == {"s00": "6", "s01": "6", "s02": "6", "s03": "9"}
    assert set(to_mark(course)) == {"s00", "s03"}
    assert reader_names(course) == ["s00", "s03"]
    course.mlcourse("feedback", PLAIN)
    undo_last(course)
    assert scores(course) == apart
    assert not list(course.root.glob("feedback/s01/*/*.html"))


def reader_names(course):
    return [author.name for author in Reader(Course.open(course.root), PLAIN).students()]


def test_the_work_of_a_member_who_was_dropped_is_graded_and_marked_for_the_others(course):
    set_groups(course, "s00,1 s01,1")
    send(course, "s00", 10)
    course.mlcourse("student", "s00", "--drop")
    course.mlcourse("grade", PLAIN)
    assert list(to_mark(course)) == ["s00"]
    mark(course, "s01,5,")
    course.mlcourse("publish", PLAIN)
    assert scores(course)["s01"] == "10"
    course.mlcourse("freeze", PLAIN)
    assert "frozen" in set_groups(course, "s00,1", status=1)
    with open_gradebook(opened := Course.open(course.root)) as gradebook:
        (answer,) = answers_to(gradebook, *questions_to_mark(gradebook, PLAIN))
        give_mark(opened, gradebook, answer, Entry(other=3), [], Author("ann", "Regrade"), True)
        gradebook.db.commit()
    assert scores(course)["s01"] == "8"


def test_a_student_who_is_loaded_alone_stands_as_in_the_class_and_moves_only_those_loaded(course):
    rng, names, due = random.Random(0), (TINY, PLAIN, MIXED), datetime(2026, 1, 10)
    course.configure("c.LatePolicy.slip_days = 2", "c.LatePolicy.percent_per_day = 10")

    def facts(*students):
        rows = load(opened, gradebook, (), students).standings()
        return {(r.student.id, r.assignment): (r.slip_days_spent, r.window.slip_days) for r in rows}

    with open_gradebook(opened := Course.open(course.root)) as gradebook:
        for week, name in enumerate(names):
            set_due_date(gradebook, name, due + timedelta(weeks=week))
            for place, who in enumerate(rng.sample(STUDENTS, len(STUDENTS))):
                put(gradebook, schema.groups, assignment=name, student_id=who, name=str(place // 2))
                at = due + timedelta(weeks=week, days=rng.choice([-1, 0.5, 1.5]))
                if place % 2:
                    attempt = Attempt(name, who, Route.SERVER, at, at, folder=who)
                    gradebook.db.execute(schema.attempts.insert(), vars(attempt))
        everyone = facts()
        for who in STUDENTS[:12]:
            assert facts(who).items() <= everyone.items()
        assert len(load(opened, gradebook, (), ["s00"]).partners) < 10

        late = next(who for who in STUDENTS if everyone[who, TINY][0] == 2)
        affected = load(opened, gradebook, [TINY], [late], with_groups=True).students
        set_extension(gradebook, TINY, late, timedelta(days=2))
        moved = {key[0] for key, (spent, _) in facts().items() if spent != everyone[key][0]}
        assert len(moved) > 2 and moved <= affected.keys() and len(affected) < 10


def test_a_bad_file_names_its_rows_and_changes_nothing_and_the_list_can_be_read_back(course):
    set_groups(course, "s00,=1+1 s01@example.org,=1+1 s02,10 s03,9")
    before = course.rows()
    said = set_groups(course, "s00,A nobody,A s00,B ,C", status=1)
    assert all(f"row {number}:" in said for number in (3, 4, 5))
    course.mlcourse("groups", PLAIN, "--to", "listed.csv")
    listed = [(row["student_id"], row["group"]) for row in read_csv(course.root / "listed.csv")]
    assert listed[:5] == [
        ("s03", "9"),
        ("s02", "10"),
        ("s00", "'=1+1"),
        ("s01", "'=1+1"),
        ("s04", ""),
    ]
    assert "Nothing is new" in course.mlcourse("groups", PLAIN, "--from", "listed.csv")
    assert course.rows() == before
