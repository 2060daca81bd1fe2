"""The Students page."""

import flask

from mlcourse.web.context import page

routes = flask.Blueprint("roster", __name__, url_prefix="/staff")


@routes.get("/students")
def home() -> str:
    return page("staff/roster")
