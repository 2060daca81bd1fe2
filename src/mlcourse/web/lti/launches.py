"""The routes that an LMS sends a browser to."""

import json
from collections.abc import Mapping
from typing import Any, Self
from urllib.parse import parse_qs, urlsplit

import flask
from flask import request
from itsdangerous import BadData, URLSafeTimedSerializer
from pylti1p3.contrib.flask import FlaskMessageLaunch, FlaskOIDCLogin, FlaskRequest
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.exception import LtiException, OIDCException, ToolConfException
from pylti1p3.lineitem import LineItem
from pylti1p3.registration import Registration
from werkzeug.exceptions import BadRequest, Forbidden, NotFound
from werkzeug.wrappers import Response

from mlcourse.course.errors import CourseError
from mlcourse.judging.provenance import sha256
from mlcourse.records import schema
from mlcourse.records.access import Account, Role
from mlcourse.records.gradebook import put, rows_of
from mlcourse.web.context import page, parts
from mlcourse.web.lti.roster import Enrolment, User, open_lti_records, role_among
from mlcourse.web.lti.tool import PatientSession
from mlcourse.web.sessions import begin_session
from mlcourse.web.settings import Platform, is_protected

routes = flask.Blueprint("lti", __name__, url_prefix="/lti")
CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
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


class _Launch(FlaskMessageLaunch):
    def validate_state(self) -> Self:
        """To choose a link begins no session, and must work in a frame that has no cookies."""
        self.validate_jwt_format()
        if not self.is_deep_link_launch():
            super().validate_state()
        return self


def _verified_claims() -> tuple[Platform, dict[str, Any]]:
    tool = parts().tool
    try:
        launch = _Launch(
            FlaskRequest(),
            tool.configuration(),
            session_service=tool.nonces,
            requests_session=PatientSession(),
        )
        # The library checks the audience itself. `iat` would fail on a clock a second ahead.
        launch.set_jwt_verify_options(
            {"verify_aud": False, "verify_iat": False, "require": ["exp"]}
        )
        claims = dict(launch.validate().get_launch_data())
        platform = tool.platform(launch.get_iss(), launch.get_client_id())
    except (LtiException, ToolConfException) as error:
        cause = str(error).partition("Must be JSON")[0].rstrip(".")
        raise Forbidden(f"The launch was refused: {cause}. Open it from the LMS again.") from error
    except (AttributeError, LookupError, TypeError) as error:
        raise BadRequest("The launch is not in the form that LTI 1.3 asks for.") from error
    if not platform:
        raise Forbidden("The launch names no client id.")
    return platform, claims


def _claim(claims: Mapping[str, Any], name: str) -> Any:
    return claims.get(name if ":" in name else CLAIM + name) or {}


@routes.post("/launch")
def launch() -> str | Response:
    platform, claims = _verified_claims()
    context, role = (
        str(_claim(claims, "context").get("id", "")),
        role_among(_claim(claims, "roles")),
    )
    if context not in platform.courses:
        raise Forbidden(
            "This course of the LMS may not use this server yet. If it should, its instructor "
            f"adds {context!r} to `courses` in c.Server.lti."
        )
    if not role:
        raise Forbidden("Only this course's students and teachers can open it.")
    user = User.of(claims["sub"], _claim(claims, "lis").get("person_sourcedid"), claims)
    is_linking = _claim(claims, "message_type") == "LtiDeepLinkingRequest"
    if is_linking and role != Role.STAFF:
        raise Forbidden("Only a teacher can add an assignment.")
    name = _assignment_in(claims)
    who = _record_launch(platform, context, claims, name, user, role)
    if is_linking:
        return _chooser(platform, claims)
    begin_session(who)
    return flask.redirect(flask.url_for("students.assignment", name=name) if name else "/", 303)


def _assignment_in(claims: Mapping[str, Any]) -> str:
    query = parse_qs(urlsplit(str(_claim(claims, "target_link_uri"))).query)
    return str(_claim(claims, "custom").get("assignment") or query.get("assignment", [""])[0])


def _record_launch(
    platform: Platform, context: str, claims: Mapping[str, Any], name: str, user: User, role: Role
) -> Account:
    served, key = parts().served, sha256(json.dumps([platform.issuer, platform.client_id, context]))
    grades = dict(_claim(claims, GRADES))
    column = grades.pop("lineitem", "")
    with open_lti_records(served.course) as gradebook:
        who = Account(role, user.label)
        if role == Role.STUDENT:
            try:
                student = Enrolment(served.course, gradebook, key, platform.issuer).student_for(
                    user
                )
            except CourseError as error:
                raise Forbidden(f"{error}. Tell your instructor.") from error
            who = Account(role, student)
        known = next(iter(rows_of(gradebook, schema.lms_courses, id=key)), None)
        row = {"id": key, "issuer": platform.issuer, "client_id": platform.client_id}
        # Not every launch names every service.
        for service, claim in ("members", _claim(claims, MEMBERS)), ("grades", grades):
            before = json.loads(getattr(known, service)) if known else {}
            row[service] = json.dumps(before | claim, sort_keys=True)
        wanted = [(schema.lms_courses, row | {"context": context})]
        if column and served.handout(name):
            wanted.append((schema.lms_columns, {"url": column, "course": key, "assignment": name}))
        for table, values in wanted:
            if not rows_of(gradebook, table, **values):
                put(gradebook, table, **values)
        gradebook.db.commit()
    if not served.admits(who):
        raise Forbidden("You are not in this class. Tell your instructor.")
    return who


def _signer() -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(flask.current_app.config["SECRET_KEY"], "deep link")


def _chooser(platform: Platform, claims: Mapping[str, Any]) -> str:
    settings = _claim(claims, LINKING)
    if not is_protected(str(settings.get("deep_link_return_url"))):
        raise BadRequest("The LMS gave no https address to return to.")
    ticket = [platform.issuer, platform.client_id, _claim(claims, "deployment_id"), settings]
    return page("choose", handouts=parts().served.handouts(), ticket=_signer().dumps(ticket))


@routes.post("/choose")
def choose() -> str:
    try:
        ticket = _signer().loads(request.form.get("ticket", ""), max_age=CHOOSING_SECONDS)
    except BadData as error:
        raise Forbidden("That choice is out of date. Begin again from the LMS.") from error
    issuer, client_id, deployment, settings = ticket
    handout = parts().served.handout(request.form.get("assignment", ""))
    if not (handout and parts().tool.platform(issuer, client_id)):
        raise NotFound("No released assignment has that name.")
    link = DeepLinkResource().set_title(handout.title).set_url(_address(".launch"))
    link.set_custom_params({"assignment": handout.name})
    if handout.points:
        column = LineItem().set_label(handout.title).set_score_maximum(handout.points)
        link.set_lineitem(column.set_resource_id(handout.name))
    reply = DeepLink(parts().tool.registration(issuer, client_id), deployment, settings)
    return page(
        "return_to_lms", to=settings["deep_link_return_url"], jwt=reply.get_response_jwt([link])
    )
