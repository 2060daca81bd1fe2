"""One student's page: their whole record, their allowances, and which attempt counts."""

from collections.abc import Mapping
from datetime import datetime, timedelta

import flask
from flask import request
from werkzeug.exceptions import NotFound
from werkzeug.wrappers import Response

from mlcourse.actions import dates
from mlcourse.actions.choosing import choose_attempt
from mlcourse.actions.date_files import MOST_DAYS
from mlcourse.actions.enrolling import DETAILS, edit_student
from mlcourse.course.errors import CourseError
from mlcourse.course.times import parse_moment
from mlcourse.records.access import Account, Role
from mlcourse.records.allowances import Accommodation, Allowances
from mlcourse.records.attempts import in_turn
from mlcourse.records.change_log import logged_changes
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.loading import standings
from mlcourse.records.marking.history import history
from mlcourse.records.marking.marks import check_length
from mlcourse.records.marking.regrades import regrade_requests
from mlcourse.records.people import Person
from mlcourse.records.standing import Standing, contenders
from mlcourse.reports import student_record
from mlcourse.reports.feedback import STATES
from mlcourse.web.context import download, page, parts
from mlcourse.web.forms import LOCKED_SECONDS, form_action, operation, outcome_of, requester
from mlcourse.web.typed import amount_in, typed

routes = flask.Blueprint("student", __name__, url_prefix="/staff/students/<student>")
SHOWN_CHANGES, MOST_SLIP_DAYS = 200, 365


def record_of(student: str) -> tuple[Person, Mapping[str, Standing]]:
    """Work in submitted/ gives a record even to one who is not on the roster."""
    served, own = parts().served, parts().grades.of_term().get(student, {})
    if not own and student not in served.class_list.people:
        raise NotFound("No student has that id.")
    return served.person(student), own


def typed_assignment() -> str:
    if (name := typed("assignment")) not in parts().served.class_list.scheduled:
        raise CourseError("no assignment has that name")
    return name


def typed_time(field: str) -> datetime:
    if not typed(field):
        raise CourseError("give a day and a time")
    return parse_moment(typed(field), parts().served.course.timezone or "UTC")


@routes.get("")
def home(student: str) -> str:
    (person, own), served = record_of(student), parts().served
    course, given = served.course, served.class_list.allowances.get(student, Allowances())
    rows = sorted(own.values(), key=lambda row: (not row.duedate, row.duedate, row.assignment))
    with open_gradebook(course, LOCKED_SECONDS) as gradebook:
        stored = {
            "items": {row.assignment: student_record.marked_items(gradebook, row) for row in rows},
            "regrades": student_record.with_those_of_groups(gradebook, regrade_requests, student),
            "history": student_record.with_those_of_groups(gradebook, history, student),
            "changes": logged_changes(gradebook, SHOWN_CHANGES, student_id=student),
            "has_signed_in": student in parts().sign_ins.students(served, gradebook),
        }
    return page(
        "staff/student",
        person=person,
        rows=rows,
        given=given,
        slip_days=student_record.slip_days(course, given.accommodation, rows),
        final=_final_in_words(student),
        is_enrolled=student in served.class_list.people,
        is_left_out=student in course.excluded,
        is_admitted=served.admits(who := Account(Role.STUDENT, student)),
        links=list(served.class_list.tokens.values()).count(who),
        handouts={one.name: one for one in served.handouts()},
        practice=served.log.practice,
        zone=course.timezone or "UTC",
        states=STATES,
        in_turn=in_turn,
        contenders=contenders,
        can_be_mended=student_record.can_be_mended,
        verdict_on=student_record.verdict_on,
        **stored,
    )


def _final_in_words(student: str) -> str:
    everyone = [row for own in parts().grades.of_term().values() for row in own.values()]
    try:
        return student_record.final_in_words(parts().served.course, everyone, student)
    except CourseError:
        return "No final grade can be given yet. The Grades page says why."


@routes.get("/attempts/<attempt_id>")
def attempt_files(student: str, attempt_id: str) -> Response:
    attempts = (one for row in record_of(student)[1].values() for one in row.work.attempts)
    attempt = next((one for one in attempts if one.id == attempt_id), None)
    if not (attempt and (paths := attempt.files(parts().served.course))):
        raise NotFound("No files of that attempt are kept.")
    name = f"{student}-{attempt.assignment}-{attempt.route}-{attempt.number}"
    return download(name, {file: path.read_bytes() for file, path in paths.items()})


@routes.post("/details")
@form_action(home)
def edit(student: str) -> str:
    details = {field: typed(field) for field in DETAILS}
    with operation() as (course, gradebook):
        return outcome_of(edit_student(course, gradebook, requester(), student, details))


def _typed_days() -> timedelta:
    return timedelta(days=amount_in(typed("days"), "the days", MOST_DAYS) or 0)


@routes.post("/extension")
@form_action(home)
def extend(student: str) -> str:
    """No days at all withdraw it."""
    if bool(typed("days")) == bool(typed("until")):
        raise CourseError("give either a number of days or a new deadline")
    name, days = typed_assignment(), _typed_days()
    until = typed_time("until") if typed("until") else days
    with operation() as (course, gradebook):
        return outcome_of(dates.extend(course, gradebook, requester(), name, student, until))


@routes.post("/accommodation")
@form_action(home)
def accommodate(student: str) -> str:
    """A form with no numbers withdraws it."""
    slip_days = amount_in(typed("slip_days"), "the slip days", MOST_SLIP_DAYS, is_whole=True)
    check_length(typed("note"), "a note")
    given = Accommodation(_typed_days(), int(slip_days or 0), typed("note"))
    with operation() as (course, gradebook):
        return outcome_of(dates.accommodate(course, gradebook, requester(), student, given))


@routes.post("/excusal")
@form_action(home)
def excuse(student: str) -> str:
    name, by = typed_assignment(), requester()
    why = None if "withdraw" in request.form else by.author.why
    with operation() as (course, gradebook):
        return outcome_of(dates.excuse(course, gradebook, by, name, [student], why))


@routes.post("/choice")
@form_action(home)
def choose(student: str) -> str:
    name = typed_assignment()
    with operation() as (course, gradebook):
        for row in standings(course, gradebook, [name], [student]):
            return outcome_of(choose_attempt(course, gradebook, requester(), row, typed("attempt")))
    raise NotFound("No student has that id.")
