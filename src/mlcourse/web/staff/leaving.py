"""The forms on a student's page by which they are dropped, taken back or renamed."""

import flask
from flask import request
from werkzeug.wrappers import Response

from mlcourse.actions.dropping import drop_student, take_back
from mlcourse.actions.renaming import Merges, rename_student
from mlcourse.course.errors import CourseError
from mlcourse.web.context import parts
from mlcourse.web.forms import ask_first, form_action, operation, outcome_of, requester
from mlcourse.web.staff.student import home
from mlcourse.web.typed import typed

routes = flask.Blueprint("leaving", __name__, url_prefix="/staff/students/<student>")


@routes.before_app_request
def follow_former_id() -> Response | None:
    """The addresses and forms of a student's page go on working after a rename."""
    if request.view_args and (asked := request.view_args.get("student")):
        request.view_args["student"] = student = parts().served.current_id(asked)
        if student != asked and request.endpoint == "student.home":
            return flask.redirect(flask.url_for("student.home", student=student))
    return None


@routes.post("/drop")
@form_action(home)
def drop(student: str) -> str:
    act = take_back if "undo" in request.form else drop_student
    with operation() as (course, gradebook):
        return outcome_of(act(course, gradebook, requester(), student))


@routes.post("/rename")
@form_action(home)
def rename(student: str) -> Response:
    if not (new := typed("new_id")):
        raise CourseError("give the new id")
    try:
        with operation() as (course, gradebook):
            change = rename_student(course, gradebook, requester(), student, new)
    except Merges as question:
        back = flask.url_for("student.home", student=student)
        person = parts().served.person
        return ask_first("merge", back, question=question, old=person(student), new=person(new))
    flask.flash(outcome_of(change))
    return flask.redirect(flask.url_for("student.home", student=new), 303)
