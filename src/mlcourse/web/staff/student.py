"""One student's page."""

import flask

from mlcourse.web.context import page

routes = flask.Blueprint("student", __name__, url_prefix="/staff")


@routes.get("/students/<student>")
def home(student: str) -> str:
    return page("staff/student")
