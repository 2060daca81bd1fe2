"""The standings that the staff's pages draw on are read in part, and must equal a whole reading."""

import shutil
from datetime import timedelta

from mlcourse.course.folder import Course
from mlcourse.course.times import format_moment, utc_now
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.loading import standings
from mlcourse.web import class_record
from mlcourse.web.refreshing import ask_again
from mlcourse.web.served_course import ServedCourse
from support.course import PLAIN, PLAIN_RIGHT, RIGHT, SUMMED, TINY

ESSAY = PLAIN_RIGHT | {"essay": "Words."}


def facts(row):
    scores = row.status, row.score, row.penalty, row.slip_days, row.reason, row.excused
    window = row.window
    return (
        row.student,
        row.attempt,
        row.is_excluded,
        *scores,
        window.schedule,
        window.due,
        window.closes,
        window.state,
    )


def test_it_follows_every_kind_of_change(own_course, monkeypatch):
    course, reads = own_course, []
    course.configure("c.LatePolicy.percent_per_day = 10")
    for name, day in ((TINY, 1), (PLAIN, 5)):
        course.mlcourse("schedule", name, "--due", f"2020-03-0{day} 12:00 UTC")
    course.submit("s01", timestamp="2020-03-02 09:00 UTC")
    course.submit("s01", course.answered(ESSAY, PLAIN), PLAIN, timestamp="2020-03-06 09:00 UTC")
    record = class_record.ClassRecord(ServedCourse(course.root))

    def counted(course, gradebook, names, students, *more):
        reads.append((set(names), set(students)))
        return standings(course, gradebook, names, students, *more)

    monkeypatch.setattr(class_record, "standings", counted)

    def whole():
        with open_gradebook(opened := Course.open(course.root)) as gradebook:
            return {(r.student.id, r.assignment): facts(r) for r in standings(opened, gradebook)}

    def remove_student():
        with course.gradebook() as gradebook:
            gradebook.remove_student("s09")

    wrong = course.answered(RIGHT | {"mean_square": SUMMED})
    changes = {
        "grading": lambda: course.mlcourse("grade"),
        "a mark in Formgrader": lambda: course.mark_by_hand("s01", "essay", PLAIN, manual_score=4),
        "an extension": lambda: course.mlcourse("extend", TINY, "s01", "--days", "1"),
        "its end": lambda: course.mlcourse("extend", TINY, "s01", "--days", "0"),
        "slip days": lambda: course.configure("c.LatePolicy.slip_days = 1"),
        "a date, which frees a slip day": lambda: course.mlcourse(
            "schedule", TINY, "--due", "2020-03-03 12:00 UTC"
        ),
        "an excusal": lambda: course.mlcourse("excuse", TINY, "s02"),
        "freezing": lambda: course.mlcourse("freeze", PLAIN),
        "a stranger's work": lambda: course.submit("stranger"),
        "its removal": lambda: shutil.rmtree(course.root / "submitted" / "stranger"),
        "changed tests": lambda: course.edit("grader_tests/tiny.py", "points=6", "points=7"),
        "mended work": lambda: course.submit("s01", wrong),
        "dropping": lambda: course.mlcourse("student", "s03", "--drop"),
        "a removal in nbgrader": remove_student,
    }
    before = whole()
    record.current()
    for what, change in changes.items():
        change()
        ask_again()
        record.notice_edits([TINY, PLAIN])
        reads.clear()
        found = {(w, n): facts(r) for w, own in record.current().items() for n, r in own.items()}
        assert found == (now := whole()) != before, what
        before = now
        if what == "a mark in Formgrader":
            assert reads == [(set(), {"s01"})]
    reads.clear()
    record.notice_edits([TINY, PLAIN])
    assert record.current() is record.current() and reads == []


def test_it_follows_the_clock_and_outlasts_a_locked_gradebook(own_course, monkeypatch):
    due = utc_now() + timedelta(days=1)
    own_course.mlcourse("schedule", TINY, "--due", format_moment(due))
    record = class_record.ClassRecord(ServedCourse(own_course.root))
    assert record.current()["s01"][TINY].window.state == "open"
    monkeypatch.setattr(class_record, "utc_now", lambda: due + timedelta(minutes=16))
    assert record.current()["s01"][TINY].window.state == "closed"

    monkeypatch.setattr(class_record, "LOCKED_SECONDS", 0.05)
    own_course.mlcourse("excuse", TINY, "s01")
    ask_again()
    with own_course.locked_gradebook():
        assert len(record.current()) == 40 and "locked" in record.problem
    ask_again()
    assert record.current()["s01"][TINY].excused and not record.problem
