"""An LMS on loopback, which answers as Canvas or as Moodle does by their source.

All that is signed or verified in it is done by `lti1p3platform`.
"""

import logging
import threading
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from html import escape

import flask
from jwcrypto.jwk import JWK
from jwt.algorithms import RSAAlgorithm
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from werkzeug.serving import make_server

from support.commands import PATIENCE

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
LEARNER, INSTRUCTOR = f"{ROLE}Learner", f"{ROLE}Instructor"
ASSISTANT = f"{ROLE[:-1]}/Instructor#TeachingAssistant"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/scope/"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"


def new_keys():
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem(True, None).decode(), key.export_to_pem().decode()


_first_keys = cache(new_keys)
# To read a private key takes far longer than to sign with it, and these would read it each time.
Registration.get_jwk = staticmethod(cache(Registration.get_jwk))
_read_private_key = cache(RSAAlgorithm(RSAAlgorithm.SHA256).prepare_key)
Registration.encode_and_sign = staticmethod(
    lambda payload, key, *more, sign=Registration.encode_and_sign, **options: sign(
        payload, _read_private_key(key), *more, **options
    )
)


class _Configuration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self, **_):
        return self._registration


class _Request(Request):
    def build_metadata(self, request):
        return {
            "method": request.method,
            "form_data": request.form.to_dict(),
            "get_data": request.args.to_dict(),
            "headers": request.headers,
            "json": request.get_json(silent=True),
        }


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return flask.redirect(url)


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        action = launch_data.pop("launch_url")
        fields = "".join(f'<input name="{k}" value="{escape(v)}">' for k, v in launch_data.items())
        script = "<script>document.forms[0].submit()</script>"
        return f'<form method="post" action="{action}">{fields}</form>{script}'


@dataclass
class Activity:
    """A link and its column. `scores` and the times of `submissions` are lists, by user."""

    custom: dict
    column: dict
    course: str = "course-1"
    is_published: bool = True
    is_deleted: bool = False
    attempts: int = 100
    scores: dict = field(default_factory=dict)
    submissions: dict = field(default_factory=dict)


class _Lms:
    """`changes` are claims put into each launch, which comes from `course`.

    A service is one of keys, token, members, columns and scores. `calls` lists those called. One
    in `faults` answers with that, and one in `gates` waits until that event is set.
    """

    def __init__(self, tool_url):
        self.members, self.activities, self.changes = {}, [], {}
        self.calls, self.faults, self.gates = [], {}, {}
        self.tool_url, self.course, self.acting_user = tool_url, "course-1", None
        self.server = make_server("127.0.0.1", 0, self._app(), threaded=True)
        self.url = f"http://127.0.0.1:{self.server.port}"
        # A port may be used again, and a server that outlives this LMS keeps keys by their address.
        self.keys_url = f"{self.url}/keys?lms={uuid.uuid4().hex}"
        self.issuer = f"https://{self.server.port}.lms.example.org"
        self.registration = (
            Registration()
            .set_iss(self.issuer)
            .set_client_id("1001")
            .set_deployment_id("7")
            .set_oidc_login_url(f"{tool_url}/lti/login")
            .set_launch_url(f"{tool_url}/lti/launch")
            .set_deeplink_launch_url(f"{tool_url}/lti/choose")
            .set_tool_key_set_url(f"{tool_url}/lti/keys")
        )
        self.use_keys(*_first_keys())

    @property
    def settings(self):
        return self.settings_with()

    def settings_with(self, **more):
        """The lines for nbgrader_config.py."""
        entry = {"issuer": self.issuer, "client_id": 1001, "deployments": ["7"]}
        entry |= {f"{part}_url": f"{self.url}/{part}" for part in ("login", "token")}
        entry["keys_url"] = self.keys_url
        entry |= {"courses": ["course-1"], **more}
        return f"c.Server.url = {self.tool_url!r}", f"c.Server.lti = [{entry!r}]"

    def use_keys(self, private, public):
        self.registration.set_platform_private_key(private).set_platform_public_key(public)

    def enrol(self, user_id, *roles, listed_as=None, **details):
        """`listed_as` are the roles in the roster, if they differ. With none, it omits the user."""
        roles = list(roles or [LEARNER])
        listed = roles if listed_as is None else listed_as
        self.members[user_id] = {"user_id": user_id, "roles": listed, **details}, roles, self.course
        return user_id

    def copy(self, number, **custom):
        """Into `course`. The column keeps its resourceId, whatever the link is changed to."""
        old = self.activities[number]
        label = old.column["label"] + self.copy_suffix * (old.course == self.course)
        column = old.column | {"label": label}
        new = replace(old, custom=old.custom | custom, column=column, course=self.course)
        self.activities.append(replace(new, scores={}, submissions={}))
        return len(self.activities) - 1

    def score(self, number, user_id):
        return self.activities[number].scores.get(user_id, [{}])[-1]

    def grade(self, number, user_id):
        return self.score(number, user_id).get("scoreGiven")

    def _configuration(self):
        return _Configuration(registration=self.registration)

    def _app(self):
        app = flask.Flask(__name__)
        app.before_request(self._before_service)
        app.get("/open/<user>/<link>")(self._open)
        app.get("/login")(self._authorise)
        app.get("/<course>/members", endpoint="members")(self._members)
        app.get("/<course>/columns", endpoint="columns")(self._columns)
        app.post("/columns/<int:number>/scores", endpoint="scores")(self._take_score)
        app.post("/linked")(self._take_links)
        app.get("/keys", endpoint="keys")(lambda: self._configuration().get_jwks())
        app.post("/token", endpoint="token")(
            lambda: self._configuration().get_access_token(flask.request.form.to_dict())
        )
        app.get("/framed/<user>/<link>", endpoint="framed")(
            lambda user, link: f'<iframe width="900" height="600" src="/open/{user}/{link}">'
        )
        return app

    def _before_service(self):
        request, service = flask.request, flask.request.endpoint
        scopes = {"members": [ROSTER], "scores": [f"{GRADES}score"], "keys": [], "token": []}
        scopes["columns"] = [f"{GRADES}lineitem", f"{GRADES}lineitem.readonly"]
        if service not in scopes:
            return None
        self.calls.append(service)
        if "python-requests" in request.user_agent.string:
            return "<h1>Request blocked</h1>", 403
        if service in self.gates:
            self.gates[service].wait(PATIENCE)
        if service in self.faults:
            return self.faults[service]
        token = request.authorization and request.authorization.token
        if scopes[service] and not self._configuration().validate_token(token, scopes[service]):
            return self.refusal(401, "Insufficient permissions")
        return None

    def _open(self, user, link):
        """`link` is a number, `new` to choose one, or `menu` for the course as a whole."""
        login = _Login(flask.request, self._configuration())
        login.set_lti_message_hint(link)
        return (login.set_deeplinking_launch_url() if link == "new" else login).initiate_login(user)

    def _authorise(self):
        member, roles, _ = self.members[flask.request.args["login_hint"]]
        link, course = flask.request.args["lti_message_hint"], f"{self.url}/{self.course}"
        launch = _Launch(_Request(flask.request), self._configuration())
        launch.set_user_data(member["user_id"], roles, member.get("name"), member.get("email"))
        launch.set_launch_context_claim(self.course, context_title=f"Synthetic {self.course}")
        launch.set_nrps(f"{course}/members")
        launch.set_ags(f"{course}/columns", self._column_url(link) if link.isdigit() else None)
        if link == "new":
            launch.set_dl(f"{self.url}/linked")
        else:
            launch.set_resource_link_claim(link)
        if link.isdigit():
            custom = self.activities[int(link)].custom
            variables = {"$Canvas.masqueradingUser.id": self.acting_user}
            launch.set_custom_parameters_claim(
                {k: variables.get(v) or v for k, v in custom.items()}
            )
        family = {"product_family_code": type(self).__name__.lower()}
        launch.set_extra_claims({f"{CLAIM}tool_platform": family, **self.changes})
        return launch.lti_launch()

    def _take_links(self):
        for link in self._configuration().validate_deeplinking_resp(flask.request.form.to_dict()):
            self.activities.append(Activity(link["custom"], link["lineItem"], self.course))
        return "The link is in the LMS."

    def _column_url(self, number):
        return f"{self.url}/columns/{number}{self.column_query}"

    def _paged(self, items):
        number = int(flask.request.args.get("page", 1))
        links = {"current": number, "next": number + 1, "first": 1}
        if number * self.page_size >= len(items):
            del links["next"]
        header = ",".join(
            f'<{flask.request.base_url}?page={n}>; rel="{k}"' for k, n in links.items()
        )
        return items[(number - 1) * self.page_size : number * self.page_size], {"Link": header}

    def _members(self, course):
        listed = [
            one for one, _, at in list(self.members.values()) if at == course and one["roles"]
        ]
        page, headers = self._paged(listed)
        return {"context": {"id": course}, "members": page}, headers

    def _columns(self, course):
        return self._paged(
            [
                {"id": self._column_url(number), **one.column}
                for number, one in enumerate(self.activities)
                if one.course == course and not one.is_deleted
            ]
        )

    def _take_score(self, number):
        activity, score = self.activities[number], flask.request.get_json()
        assert flask.request.mimetype == "application/vnd.ims.lis.v1.score+json"
        assert flask.request.query_string.decode() == self.column_query[1:]
        _, roles, course = self.members.get(score["userId"], (None, [], None))
        earlier = activity.scores.get(score["userId"], [])
        times = [datetime.fromisoformat(one["timestamp"]) for one in (*earlier[-1:], score)]
        is_student = LEARNER in roles and course == activity.course
        if refusal := self._check(activity, score, is_student, [at.timestamp() for at in times]):
            return refusal
        activity.scores[score["userId"]] = [*earlier, score]
        return {}


class Canvas(_Lms):
    copy_suffix, column_query, page_size = " Copy", "", 2

    def refusal(self, status, message):
        return {"errors": {"type": "error", "message": message}}, status

    def _check(self, activity, score, is_student, times):
        if activity.is_deleted:
            return {"errors": [{"message": "The specified resource does not exist."}]}, 404
        if not is_student:
            return self.refusal(422, "User not found in course or is not a student")
        if not activity.is_published:
            return self.refusal(422, "This assignment is still unpublished")
        if times[0] > times[-1]:
            return self.refusal(400, "Provided timestamp before last updated timestamp")
        if score.get(CANVAS_SUBMISSION, {}).get("new_submission", True):
            made = activity.submissions.setdefault(score["userId"], [])
            if len(made) >= activity.attempts:
                words = (
                    "The maximum number of allowed attempts has been reached for this submission"
                )
                return self.refusal(422, words)
            if score["activityProgress"] != "Initialized":
                made.append(score.get("submission", {}).get("submittedAt", "now"))
        return None


class Moodle(_Lms):
    copy_suffix, column_query, page_size = " (copy)", "?type_id=3", 1000

    def refusal(self, status, message):
        return "", f"{status} {message}"

    def _check(self, activity, score, is_student, times):
        if activity.is_deleted:
            return self.refusal(404, "Not Found: Grade item doesn't exist.")
        if not is_student:
            return self.refusal(400, "Incorrect score received")
        if len(times) == 2 and int(times[0]) >= int(times[1]):
            return self.refusal(409, "Refusing score with an earlier timestamp")
        return None


@contextmanager
def running_lms(tool_url, kind=Canvas):
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    lms = kind(tool_url)
    threading.Thread(target=lms.server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield lms
    finally:
        for gate in lms.gates.values():
            gate.set()
        lms.server.shutdown()
        lms.server.server_close()
