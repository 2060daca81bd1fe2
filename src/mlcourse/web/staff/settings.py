"""The course's settings."""

import flask

from mlcourse.web.context import page

routes = flask.Blueprint("settings", __name__, url_prefix="/staff")


@routes.get("/settings")
def home() -> str:
    return page("staff/settings")
