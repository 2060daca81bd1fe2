"""The forms of a student's page by which staff hand in, mend work and correct its time."""

import flask

from mlcourse.actions import staff_hand_in
from mlcourse.web.forms import form_action, operation, outcome_of, requester, uploaded_file
from mlcourse.web.staff.student import home, typed_assignment, typed_time
from mlcourse.web.typed import typed

routes = flask.Blueprint("student_work", __name__, url_prefix="/staff/students/<student>")


@routes.post("/hand-in")
@form_action(home)
def hand_in(student: str) -> str:
    upload = uploaded_file()
    given = (typed_assignment(), student), upload, typed_time("handed_in")
    with operation() as (course, gradebook):
        return outcome_of(staff_hand_in.hand_in_for(course, gradebook, requester(), *given))


@routes.post("/mend")
@form_action(home)
def mend(student: str) -> str:
    given = (typed_assignment(), student), typed("attempt"), uploaded_file()
    with operation() as (course, gradebook):
        return outcome_of(staff_hand_in.mend(course, gradebook, requester(), *given))


@routes.post("/time")
@form_action(home)
def correct_time(student: str) -> str:
    given = (typed_assignment(), student), typed("attempt"), typed_time("handed_in")
    with operation() as (course, gradebook):
        return outcome_of(staff_hand_in.correct_time(course, gradebook, requester(), *given))
