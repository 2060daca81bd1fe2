"""The reply to a request that is not done: why, and the way to try again."""

from contextlib import suppress
from typing import Any

import flask
from flask import request
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import (
    HTTPException,
    RequestEntityTooLarge,
    ServiceUnavailable,
    Unauthorized,
    default_exceptions,
)
from werkzeug.wrappers import Response

from mlcourse.course.errors import CourseError
from mlcourse.course.limits import MB
from mlcourse.web.context import is_staff, is_student, page, parts, visible_assignment
from mlcourse.web.drafts import keep_draft
from mlcourse.web.refilling import typed_fields
from mlcourse.web.stamps import owner_key, sent_stamp
from mlcourse.web.views import AssignmentView
from mlcourse.web.watching import log

HAND_INS = ("api.hand_in", "students.hand_in")
# The proxy of docs/deploying.md sends this in place of a body that it refuses, as "N bytes".
REFUSED_BY_PROXY = "X-Too-Large"
# For each status: a title, and the words where the error has none of its own.
_PLAIN = {
    400: ("That could not be done", "The request was not complete. Try again."),
    401: ("Sign in", ""),
    403: ("That is not allowed", "You may not do that."),
    404: ("That was not found", "There is no page at this address."),
    405: ("That is no page", "This address only takes a form. Go back, and use the form's button."),
    409: ("That was sent before", "It was not done again."),
    413: ("That is too large", "Nothing was saved. Go back, and send less."),
    429: ("That was too often", "Wait a minute, and try again."),
    500: ("The server has a fault", "Look whether it was done, and tell your instructor."),
    503: ("The server cannot do that now", "Try again soon."),
}
Refusal = Response | tuple[Any, int, list[tuple[str, str]]]


def is_api() -> bool:
    return request.path.startswith("/api/")


def upload_bytes() -> int:
    """The HTTP server keeps the limit with which it started."""
    at_start = flask.current_app.config["MAX_CONTENT_LENGTH"]
    return min(int(parts().served.settings.upload_mb * MB), at_start)


def refusal(error: HTTPException) -> Refusal:
    code, who = error.code or 500, flask.g.get("account")
    title, words = _PLAIN.get(code, _PLAIN[400])[0], _words(error)
    headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    if is_api():
        return {"error": words}, code, headers
    is_stale = isinstance(error, CSRFError)
    if is_stale and not who and request.endpoint == "sessions.sign_out":
        return flask.redirect(flask.url_for("sessions.form"), 303)
    is_new = request.blueprint != "sessions" and "is_repeat" not in flask.g
    stamp = sent_stamp()
    is_own = bool(stamp and who and stamp.owner == owner_key(who))
    flask.g.draft = draft = keep_draft(stamp, not is_own) if stamp and is_new else None
    is_upload = request.endpoint in HAND_INS
    if isinstance(error, Unauthorized) or (not who and (is_upload or stamp)):
        return page("sign_in", problem=words, is_kept=bool(draft)), code, headers
    if is_stale and is_own and draft:
        return flask.redirect(draft.address, 303)
    back = draft.address if draft and is_own else stamp.page if stamp and is_own else ""
    context = {
        "title": "Not handed in" if is_upload and _did_nothing(error) else title,
        "words": words,
        "back": back,
        "typed": typed_fields(draft.fields) if draft and is_own else [],
        "is_for_another": bool(draft and not is_own),
        "may_retry": request.method == "GET" and code >= 429,
        "view": _handing_in() if is_upload and who and is_student() else None,
    }
    return page("refusal", **context), code, headers


def unavailable(error: Exception) -> Refusal:
    """The cause may name files and tests, so it is for staff alone."""
    log.warning("%s: %s", request.endpoint, error)
    words = "The server cannot do that just now. Try again soon, and tell your instructor."
    return refusal(
        ServiceUnavailable(str(error) if flask.g.get("account") and is_staff() else words)
    )


def _words(error: HTTPException) -> str:
    code, words, is_upload = error.code or 500, error.description, request.endpoint in HAND_INS
    if isinstance(error, CSRFError):
        is_ended = not flask.g.get("account") and request.blueprint != "sessions"
        words = "Your session has ended." if is_ended else "That form is out of date. Try again."
    elif isinstance(error, RequestEntityTooLarge) and is_upload:
        words = _why_too_large()
    elif code in _PLAIN and words == default_exceptions[code].description:
        words = _PLAIN[code][1]
    start = "Nothing was handed in. " if is_upload and _did_nothing(error) else ""
    return f"{start}{words or ''}".strip()


def _did_nothing(error: HTTPException) -> bool:
    return error.code != 500 and "is_repeat" not in flask.g


def _why_too_large() -> str:
    refused, limit = request.headers.get(REFUSED_BY_PROXY, "").partition(" ")[0], upload_bytes()
    remedy = "Clear the notebook's outputs, save it, and hand it in again."
    if refused.isdecimal() and float(refused) <= limit:
        return f"That is more than this server's proxy takes. Tell your instructor. {remedy}"
    return f"That is more than the limit of {round(limit / MB, 3):g} MB. {remedy}"


def _handing_in() -> AssignmentView | None:
    with suppress(HTTPException, CourseError, OSError):
        return AssignmentView(*visible_assignment((request.view_args or {})["name"]))
    return None
