"""Signing in and out."""

import secrets
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import flask
from flask import request, session
from werkzeug.exceptions import Unauthorized
from werkzeug.wrappers import Response

from mlcourse.judging.provenance import sha256
from mlcourse.records.access import Account, Role
from mlcourse.records.renaming.former_ids import id_now
from mlcourse.web.context import page, parts
from mlcourse.web.drafts import new_drafts
from mlcourse.web.stamps import owner_key
from mlcourse.web.state import state_file

routes = flask.Blueprint("sessions", __name__)


def token_holder(digest: str) -> Account | None:
    served = parts().served
    holder = served.class_list.tokens.get(digest)
    return holder if holder and served.admits(holder) else None


def begin_session(who: Account, token_digest: str = "", in_moodle: Sequence[str] = ()) -> None:
    """One that begins with a token ends when that is revoked.

    `in_moodle` is the course and user id of a teacher from Moodle, whose role follows its roster.
    """
    session.clear()
    session.update(id=secrets.token_hex(16), who=list(who), token=token_digest, since=time.time())
    session["in_moodle"] = in_moodle


def session_holder() -> Account | None:
    if "who" not in session:
        return None
    served, who = parts().served, Account(Role(session["who"][0]), session["who"][1])
    if who.role == Role.STUDENT:
        since = datetime.fromtimestamp(session["since"], UTC).replace(tzinfo=None)
        who = who._replace(name=id_now(served.class_list.renames, who.name, since))
    if teacher := session.get("in_moodle"):
        who = who._replace(role=parts().passback.role_in_moodle(*teacher))
    arrived = flask.g.now.replace(tzinfo=UTC).timestamp()
    is_fresh = arrived < session["since"] + 3600 * served.settings.session_hours
    is_valid = token_holder(session["token"]) if session["token"] else served.admits(who)
    return who if is_fresh and is_valid and not _signed_out().exists() else None


def _signed_out() -> Path:
    """A copy of the cookie would otherwise go on working."""
    return state_file(parts().served.course, f"signed-out/{session['id']}")


@routes.get("/sign-in")
def form() -> str:
    return page("sign_in", problem="", is_kept=False)


@routes.post("/sign-in")
def sign_in() -> Response:
    digest = sha256(request.form.get("token", "").strip().rpartition("#")[2])
    if not (who := token_holder(digest)):
        raise Unauthorized(
            "That link is incomplete, or has been withdrawn. Ask your instructor for a new one."
        )
    begin_session(who, digest)
    session["begun_by"] = _sent_form()
    return _first_page(who)


def repeat_of_sign_in() -> Response | None:
    """The form that began this session is out of date in it, and needs to do nothing more."""
    if request.endpoint == "sessions.sign_in" and flask.g.account and "once" in request.form:
        return _first_page(flask.g.account) if session.get("begun_by") == _sent_form() else None
    return None


def _sent_form() -> str:
    return sha256(ascii((request.form.get("once"), request.form.get("token"))))[:16]


def _first_page(who: Account) -> Response:
    return flask.redirect(next((one.address for one in new_drafts(owner_key(who))), "/"), 303)


@routes.post("/sign-out")
def sign_out() -> Response:
    if flask.g.account:
        _signed_out().touch()
    session.clear()
    return flask.redirect(flask.url_for("sessions.form"), 303)
