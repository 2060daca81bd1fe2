"""A student's request to have one exercise looked at again, and its answer. The caller commits."""

from collections.abc import Sequence
from typing import Any

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.times import utc_now
from mlcourse.records.groups import left_out, superseded
from mlcourse.records.marking.answers import Answer
from mlcourse.records.marking.marks import check_length
from mlcourse.records.people import excluded_students
from mlcourse.records.schema import regrades

LONGEST_REQUEST, MOST_REQUESTS = 2000, 2


def regrade_requests(gradebook: api.Gradebook, **where: object) -> list[Any]:
    """The oldest comes first. `answered=None` gives those that wait."""
    return list(gradebook.db.execute(regrades.select().filter_by(**where).order_by(regrades.c.id)))


def count_waiting(course: Course, gradebook: api.Gradebook) -> int:
    """Without those of students who are left out, or about marks that a group's have replaced."""
    if not (waiting := regrade_requests(gradebook, answered=None)):
        return 0
    excluded = excluded_students(course, gradebook)
    hidden = {
        name: left_out(gradebook, name, excluded) | superseded(gradebook, name)
        for name in {one.assignment for one in waiting}
    }
    return sum(one.student_id not in hidden[one.assignment] for one in waiting)


def why_closed(earlier: Sequence[Any]) -> str:
    """Why no request may follow these, which are one student's about one exercise."""
    if any(not request.answered for request in earlier):
        return "your request about that exercise still waits for an answer"
    if len(earlier) >= MOST_REQUESTS:
        return f"you may ask {MOST_REQUESTS} times about one exercise"
    return ""


def ask_for_regrade(gradebook: api.Gradebook, answer: Answer, text: str) -> None:
    if not text:
        raise CourseError("say what you think was marked wrongly")
    check_length(text, "a request", LONGEST_REQUEST)
    if cause := why_closed(regrade_requests(gradebook, grade_id=answer.id)):
        raise CourseError(cause)
    row = {"notebook": answer.question.notebook, "asked": utc_now(), "request": text}
    gradebook.db.execute(regrades.insert(), answer.place | row)


def answer_regrade(gradebook: api.Gradebook, number: int, who: str, reply: str) -> None:
    if not reply:
        raise CourseError("write a reply for the student")
    check_length(reply, "a reply")
    values = {"answered": utc_now(), "replier": who, "reply": reply}
    gradebook.db.execute(regrades.update().filter_by(id=number), values)
