"""The web application: its routes, and what every request and reply goes through."""

import secrets
from urllib.parse import urlsplit

import flask
from flask import request
from flask.sessions import SecureCookieSessionInterface
from flask_wtf.csrf import CSRFProtect
from werkzeug.exceptions import (
    HTTPException,
    RequestEntityTooLarge,
)
from werkzeug.routing import RequestRedirect
from werkzeug.wrappers import Response

from mlcourse.course.errors import CourseError
from mlcourse.course.limits import MB
from mlcourse.course.times import utc_now
from mlcourse.judging.provenance import sha256
from mlcourse.web import api, sessions, students
from mlcourse.web.access import require_role
from mlcourse.web.arrivals import ARRIVAL, Arrival
from mlcourse.web.context import Parts, is_staff, is_student, parts
from mlcourse.web.deployment import routes as deployment
from mlcourse.web.drafts import announce_drafts, restore_or_drop_draft
from mlcourse.web.lti import launches, staff_page
from mlcourse.web.marking import answers, overview, regrades
from mlcourse.web.rates import RateLimit
from mlcourse.web.refreshing import ask_again
from mlcourse.web.refusals import (
    HAND_INS,
    REFUSED_BY_PROXY,
    is_api,
    refusal,
    unavailable,
    upload_bytes,
)
from mlcourse.web.repeats import Repeats
from mlcourse.web.staff import (
    assignment,
    course,
    dates,
    grades,
    groups,
    imports,
    leaving,
    links,
    long_work,
    roster,
    settings,
    student,
    student_view,
    student_work,
)
from mlcourse.web.state import kept_secret

BLUEPRINTS = (
    *(sessions.routes, students.routes, api.routes, launches.routes),
    *(overview.routes, answers.routes, regrades.routes, deployment.routes, staff_page.routes),
    course.routes,
    assignment.routes,
    long_work.routes,
    groups.routes,
    imports.routes,
    roster.routes,
    links.routes,
    *(student.routes, student_work.routes, student_view.routes),
    leaving.routes,
    grades.routes,
    settings.routes,
    dates.routes,
)
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'self'; "
    "connect-src 'self'; base-uri 'none'"
)
# An LMS shows our LTI pages in a frame, and their forms lead back to it.
_OWN_PAGES = "; form-action 'self'; frame-ancestors 'none'"
_POLLS = ("api.attempt", "students.status")
_FORM_BYTES, _HEAVIEST = 200_000, 19


def make_app(server: Parts) -> flask.Flask:
    app, served = flask.Flask(__name__), server.served
    key = kept_secret(served.course, "session-key", secrets.token_hex)
    app.extensions["mlcourse"] = server
    app.config.update(
        SECRET_KEY=key,
        MAX_CONTENT_LENGTH=max(int(served.settings.upload_mb * MB), _FORM_BYTES),
        # Cookies ignore the port, so two courses on one host need two names.
        SESSION_COOKIE_NAME=f"mlcourse-{sha256(key)[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        # The session's own end is the limit, and a proxy may not pass on the host's name.
        WTF_CSRF_TIME_LIMIT=None,
        WTF_CSRF_SSL_STRICT=False,
    )
    app.session_interface = _Cookies()
    app.before_request(ask_again)
    app.before_request(_Gate().admit)
    app.before_request(sessions.repeat_of_sign_in)
    protection = CSRFProtect(app)
    app.before_request(api.require_token)
    app.before_request(announce_drafts)
    app.before_request(require_role)
    Repeats(app)
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
    # Neither goes by a cookie that another site could make a browser send.
    protection.exempt(api.routes)
    protection.exempt(launches.routes)
    app.after_request(restore_or_drop_draft)
    app.after_request(_with_headers)
    app.after_request(_without_host)
    app.register_error_handler(HTTPException, refusal)
    for fault in CourseError, OSError:
        app.register_error_handler(fault, unavailable)
    return app


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: flask.Flask) -> bool:
        """A browser still on plain HTTP stays signed in, so it can mend a wrong address."""
        is_plain = (request.referrer or "").startswith("http:")
        return parts().served.settings.url.startswith("https:") and not is_plain


class _Gate:
    def __init__(self) -> None:
        self._uploads, self._pages = RateLimit(60, "uploads or megabytes"), RateLimit(300, "pages")
        self._polls = RateLimit(3000, "questions about attempts")

    def admit(self) -> None:
        arrival = request.environ.get(ARRIVAL) or Arrival(utc_now())
        flask.g.now = arrival.at
        flask.g.account = who = api.bearer() if is_api() else sessions.session_holder()
        if who and is_student():
            parts().sign_ins.note(parts().served, who.name)
        is_upload, length = request.endpoint in HAND_INS, request.content_length or 0
        # What staff typed beside a file is kept even if their session has ended.
        may_send_files = is_upload or (
            (not who or is_staff()) and request.path.startswith("/staff")
        )
        request.max_content_length = limit = upload_bytes() if may_send_files else _FORM_BYTES
        is_too_large = length > limit or REFUSED_BY_PROXY in request.headers
        if who and is_upload and not is_too_large:
            # A large one takes longer to read, so it counts as several.
            self._uploads.count(who, 1 + min(length // MB, _HEAVIEST))
            parts().arrivals.wait_for_earlier(arrival, who)
            return
        parts().arrivals.remove(arrival)
        if who and request.endpoint != "static":
            (self._polls if request.endpoint in _POLLS else self._pages).count(who)
        if is_too_large:
            raise RequestEntityTooLarge


def _with_headers(response: Response) -> Response:
    is_lti = request.blueprint == launches.routes.name
    response.headers.update(
        {
            "Content-Security-Policy": _POLICY if is_lti else _POLICY + _OWN_PAGES,
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "same-origin",
            "Cache-Control": "no-cache" if request.endpoint == "static" else "no-store",
        }
    )
    return response


def _without_host(response: Response) -> Response:
    """The router's own redirects name the request's host, which behind a proxy may be loopback."""
    if isinstance(request.routing_exception, RequestRedirect) and response.location:
        response.location = urlsplit(response.location)._replace(scheme="", netloc="").geturl()
    return response
