"""A student's pages as that student sees them, and their feedback before it is published."""

from typing import Any

import flask
from werkzeug.exceptions import HTTPException, NotFound

from mlcourse.records.access import Account, Role
from mlcourse.reports.feedback import feedback_page
from mlcourse.web.access import WHO_MAY
from mlcourse.web.context import account, page_context, parts
from mlcourse.web.staff.student import record_of
from mlcourse.web.students import chosen_notebook

routes = flask.Blueprint("student_view", __name__, url_prefix="/staff/students/<student>")


@routes.get("/view/", defaults={"place": ""})
@routes.get("/view/<path:place>")
def as_student(student: str, place: str) -> Any:
    """The student's own route draws it, so just the same is held back. No form is reached."""
    record_of(student)
    if not parts().served.admits(who := Account(Role.STUDENT, student)):
        raise NotFound("This student cannot sign in, so they see no page.")
    endpoint, arguments = _route_of(place)
    staff, flask.g.account, flask.g.viewed = account(), who, student
    flask.g.pop("drafts", None)
    try:
        return flask.current_app.view_functions[endpoint](**arguments)
    finally:
        flask.g.account, flask.g.viewed = staff, ""


def _route_of(place: str) -> tuple[str, Any]:
    try:
        endpoint, arguments = flask.current_app.url_map.bind("").match(f"/{place}", "GET")
    except HTTPException:
        endpoint, arguments = "", {}
    if not endpoint.startswith("students.") or Role.STUDENT not in (WHO_MAY[endpoint] or ()):
        raise NotFound("A student has no such page.")
    return endpoint, arguments


@routes.get("/feedback/<name>")
def feedback(student: str, name: str) -> str:
    row = record_of(student)[1].get(name)
    if not (row and row.work.marks and (found := parts().grades.findings(name, student))):
        raise NotFound("This student has no marks for that assignment yet.")
    more = page_context() | {"notebooks": [one.result.name for one in found]}
    return feedback_page(row, chosen_notebook(found), "server/staff/feedback.html", **more)
