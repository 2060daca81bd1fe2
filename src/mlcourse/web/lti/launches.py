"""The routes that an LMS sends a browser to."""

from typing import Any

import flask
from flask import request
from itsdangerous import BadData, URLSafeTimedSerializer
from pylti1p3.contrib.flask import FlaskOIDCLogin, FlaskRequest
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.exception import OIDCException, ToolConfException
from pylti1p3.lineitem import LineItem
from pylti1p3.registration import Registration
from werkzeug.exceptions import BadRequest, Forbidden, NotFound
from werkzeug.wrappers import Response

from mlcourse.records.access import Role
from mlcourse.web.context import page, parts
from mlcourse.web.lti.activities import activities, outside_activities
from mlcourse.web.lti.admitting import admit
from mlcourse.web.lti.claims import ACTING_USER, LINKING, Launch, verified_launch
from mlcourse.web.lti.keys import NoKeysYet
from mlcourse.web.lti.roles import Member
from mlcourse.web.sessions import begin_session
from mlcourse.web.settings import is_protected

routes = flask.Blueprint("lti", __name__, url_prefix="/lti")
CHOOSING_SECONDS = 1800


@routes.before_request
def require_registration() -> None:
    # An LMS may want the keys before it gives out a client id.
    if not parts().served.settings.platforms and request.endpoint != "lti.keys":
        raise NotFound("This server is not set up for an LMS.")


@routes.get("/keys")
def keys() -> dict[str, Any]:
    return {"keys": [Registration.get_jwk(parts().tool.key_pair()[1])]}


def _address(endpoint: str) -> str:
    return parts().served.settings.url + flask.url_for(endpoint)


@routes.route("/login", methods=["GET", "POST"])
def login() -> str | Response:
    is_choosing = request.values.get("target_link_uri", "").startswith(_address(".choose"))
    # Browsers block cookies in frames. An LMS's hint works once, so it is too late at the launch.
    if request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame") and not is_choosing:
        return page("new_window", fields=request.values)
    tool = parts().tool
    sent = FlaskRequest(request_data=request.values)
    try:
        start = FlaskOIDCLogin(sent, tool.configuration(), session_service=tool.nonces)
        return start.redirect(_address(".launch"))
    except (OIDCException, ToolConfException) as error:
        raise BadRequest(f"The LMS's request cannot be taken: {error}") from error


@routes.post("/launch")
def launch() -> str | Response | tuple[str, int]:
    try:
        launch = verified_launch()
    except NoKeysYet as cause:
        return page("launch_again", cause=cause, fields=request.form), 503
    who, name = admit(launch), launch.assignment
    if launch.is_linking:
        if not who or who.role != Role.STAFF:
            raise Forbidden("Only a teacher can add an assignment.")
        return _chooser(launch)
    if not who:
        is_test = launch.member == Member.TEST_USER
        handout = activities(parts().served).get(name)
        return page("tried_link", name=name, handout=handout, is_test=is_test)
    may_assist = launch.member == Member.TEACHER and launch.is_from_moodle
    begin_session(who, in_moodle=[launch.course, launch.user.user_id] if may_assist else ())
    is_on_home_page = who.role == Role.STUDENT and name in outside_activities(parts().served)
    if name and who.role != Role.MARKER and not is_on_home_page:
        return flask.redirect(flask.url_for("students.assignment", name=name), 303)
    return flask.redirect("/", 303)


def _signer() -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(flask.current_app.config["SECRET_KEY"], "deep link")


def _chooser(launch: Launch) -> str:
    platform, settings = launch.platform, launch.claim(LINKING)
    if not is_protected(str(settings.get("deep_link_return_url"))):
        raise BadRequest("The LMS gave no https address to return to.")
    ticket = [platform.issuer, platform.client_id, launch.claim("deployment_id"), settings]
    handouts = activities(parts().served).values()
    return page("choose", handouts=handouts, ticket=_signer().dumps(ticket))


@routes.post("/choose")
def choose() -> str:
    try:
        ticket = _signer().loads(request.form.get("ticket", ""), max_age=CHOOSING_SECONDS)
    except BadData as error:
        raise Forbidden("That choice is out of date. Begin again from the LMS.") from error
    issuer, client_id, deployment, settings = ticket
    handout = activities(parts().served).get(request.form.get("assignment", ""))
    if not (handout and parts().tool.platform(issuer, client_id)):
        raise NotFound("No released assignment has that name.")
    link = DeepLinkResource().set_title(handout.title).set_url(_address(".launch"))
    link.set_custom_params({"assignment": handout.name, **ACTING_USER})
    if handout.points and settings.get("accept_lineitem") is not False:
        column = LineItem().set_label(handout.title).set_score_maximum(handout.points)
        link.set_lineitem(column.set_resource_id(handout.name))
    reply = DeepLink(parts().tool.registration(issuer, client_id), deployment, settings)
    return page(
        "return_to_lms", to=settings["deep_link_return_url"], jwt=reply.get_response_jwt([link])
    )
