"""The routes for programs. They go by the token alone, and never by a cookie."""

from typing import Any

import flask
from flask import request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Forbidden, TooManyRequests, Unauthorized

from mlcourse.actions.hand_in import Closed, LimitReached
from mlcourse.judging.provenance import sha256
from mlcourse.records.access import Account
from mlcourse.records.attempts import Attempt
from mlcourse.records.new_attempt import NotGradable
from mlcourse.web.context import account, parts, visible_assignment, visible_attempt
from mlcourse.web.sessions import token_holder
from mlcourse.web.uploads import named_files, with_names_as_sent
from mlcourse.web.views import AttemptView

routes = flask.Blueprint("api", __name__, url_prefix="/api")


def bearer() -> Account | None:
    given = request.authorization
    return token_holder(sha256(given.token or "")) if given and given.type == "bearer" else None


def require_token() -> None:
    if request.blueprint == routes.name and not flask.g.account:
        raise Unauthorized(
            "Send a valid token, as `Authorization: Bearer TOKEN`.",
            www_authenticate=WWWAuthenticate("bearer"),
        )


def take_attempt(name: str) -> Attempt:
    """From a form's files, or else from the request's whole body."""
    handout, _ = visible_assignment(name)
    if request.mimetype == "multipart/form-data":
        sent = (file for _, file in request.files.items(multi=True))
        uploads = [(file.filename, file.read()) for file in sent if file.filename]
    else:
        uploads = [("", request.get_data())]
    try:
        return parts().receiver.hand_in(handout, account().name, uploads, flask.g.now)
    except Closed as refusal:
        raise Forbidden(str(refusal)) from refusal
    except LimitReached as refusal:
        raise TooManyRequests(str(refusal), retry_after=refusal.wait) from refusal
    except NotGradable as refusal:
        stored, names = named_files(handout, uploads), [name for name, _ in uploads]
        raise BadRequest(with_names_as_sent(str(refusal), stored, names)) from refusal


@routes.post("/assignments/<name>/attempts")
def hand_in(name: str) -> tuple[dict[str, Any], int, dict[str, str]]:
    receipt = attempt(take_attempt(name).id)
    return receipt, 202, {"Location": receipt["url"]}


@routes.get("/attempts/<attempt_id>")
def attempt(attempt_id: str) -> dict[str, Any]:
    view = AttemptView(*visible_attempt(attempt_id, to_staff=False))
    attempt, result = view.attempt, view.result
    found: dict[str, Any] = {
        "url": flask.url_for("api.attempt", attempt_id=attempt.id),
        "page": flask.url_for("students.attempt", attempt_id=attempt.id),
        "assignment": attempt.assignment,
        "number": attempt.number,
        "received": f"{attempt.order.isoformat()}Z",
        "seconds_late": view.grade.seconds_late,
        "status": view.status,
    }
    if view.has_score:
        row = view.grade
        found |= {"score": row.score, "max_score": row.max_score, "late_penalty": row.penalty}
    if view.is_judged_again:
        found["judged_again"] = True
    if result and result.invalid_choices:
        found["invalid_choices"] = result.invalid_choices
    if result and result.review:
        found["reason"] = result.review
    return found
