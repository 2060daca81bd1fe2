"""The routes for programs. They go by the token alone, and never by a cookie."""

from typing import Any

import flask
from flask import request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from mlcourse.judging.provenance import sha256
from mlcourse.records.access import Account
from mlcourse.web.attempts import Attempt
from mlcourse.web.context import account, parts, visible_assignment, visible_attempt
from mlcourse.web.sessions import require_student, token_holder
from mlcourse.web.views import AttemptView

routes = flask.Blueprint("api", __name__, url_prefix="/api")


def bearer() -> Account | None:
    given = request.authorization
    return token_holder(sha256(given.token or "")) if given and given.type == "bearer" else None


@routes.before_request
def require_token() -> None:
    if not flask.g.account:
        raise Unauthorized(
            "Send a valid token, as `Authorization: Bearer TOKEN`.",
            www_authenticate=WWWAuthenticate("bearer"),
        )


def take_attempt(name: str) -> Attempt:
    """From a form's files, or else from the request's whole body."""
    require_student()
    handout, _ = visible_assignment(name)
    if request.mimetype == "multipart/form-data":
        sent = (file for _, file in request.files.items(multi=True))
        uploads = [(file.filename, file.read()) for file in sent if file.filename]
    else:
        uploads = [("", request.get_data())]
    return parts().desk.hand_in(handout, account().name, uploads, flask.g.now)


@routes.post("/assignments/<name>/attempts")
def hand_in(name: str) -> tuple[dict[str, Any], int, dict[str, str]]:
    receipt = _described(take_attempt(name))
    return receipt, 202, {"Location": receipt["url"]}


@routes.get("/attempts/<attempt_id>")
def attempt(attempt_id: str) -> dict[str, Any]:
    return _described(visible_attempt(attempt_id, to_staff=False))


def _described(attempt: Attempt) -> dict[str, Any]:
    # Read first, so that `graded` never comes without its score.
    status, summary = attempt.status, attempt.summary
    view = AttemptView(attempt, parts().term.window(attempt.assignment, attempt.student))
    found = {
        "url": flask.url_for("api.attempt", attempt_id=attempt.id),
        "page": flask.url_for("students.attempt", attempt_id=attempt.id),
        "assignment": attempt.assignment,
        "number": attempt.number,
        "received": f"{attempt.received.isoformat()}Z",
        "seconds_late": view.standing.seconds_late,
        "status": status,
    }
    if view.has_score:
        row = view.standing
        found |= {"score": row.score, "max_score": row.max_score, "late_penalty": row.penalty}
    if view.invalid_choices:
        found["invalid_choices"] = [one._asdict() for one in view.invalid_choices]
    return found | ({"reason": summary.review} if summary and summary.review else {})
