"""The Grades page."""

import flask

from mlcourse.web.context import page

routes = flask.Blueprint("grades", __name__, url_prefix="/staff")


@routes.get("/grades")
def home() -> str:
    return page("staff/grades")
