"""A form that changes the course. It asks before it moves marks, and loses nothing when refused."""

import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from pathlib import Path
from typing import Any

import flask
from flask import request
from markupsafe import escape
from nbgrader import api

from mlcourse.actions.changes import Change, MovesMarks, Requester
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.lms.collecting.versions import safe_name
from mlcourse.records.gradebook import open_gradebook
from mlcourse.web.context import account, page, parts
from mlcourse.web.refilling import typed_fields
from mlcourse.web.state import state_file
from mlcourse.web.typed import typed

LOCKED_SECONDS = 15
# An upload waits this long for its sender to agree, or to correct another field.
UPLOAD_SECONDS = 24 * 3600
SHOWN_MOVES = 200


def form_action(shown_on: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """For a route that returns the words of what it did, or else a reply of its own.

    `shown_on` is the route whose page has the form, and takes the same arguments. It is drawn again
    after a `CourseError`, with all that was typed.
    """

    def decorate(act: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(act)
        def route(**arguments: Any) -> Any:
            endpoint = next(e for e, f in flask.current_app.view_functions.items() if f is shown_on)
            back = flask.url_for(endpoint, **arguments)
            try:
                if not typed("form"):
                    raise CourseError("that form is incomplete; fill it in again")
                outcome = act(**arguments)
            except MovesMarks as question:
                return ask_first("moves", back, question=question, most=SHOWN_MOVES)
            except CourseError as error:
                flask.g.problem = str(error)
                return _refusing(partial(shown_on, **arguments)), 400
            if not isinstance(outcome, str):
                return outcome
            flask.flash(outcome[:1000])
            return flask.redirect(back, 303)

        return route

    return decorate


def _refusing(draw: Callable[[], Any]) -> Any:
    """The page may have lost the form, as after a freeze. It then lists what was sent."""
    drawn = draw()
    if not isinstance(drawn, str) or f' id="{escape(typed("form"))}"' in drawn:
        return drawn
    sent = typed_fields(list(request.form.items(multi=True)))
    flask.g.unplaced = [field for field in sent if not field[0].startswith("shown")]
    return draw()


def ask_first(template: str, back: str, **context: Any) -> flask.Response:
    """A page under staff/ that shows what this request would do, and can send it again."""
    flask.g.only_asks = True
    own = ("csrf_token", "once", "agreed", "why", "kept")
    fields = [field for field in request.form.items(multi=True) if field[0] not in own]
    fields += [("kept", flask.g.kept)] if "kept" in flask.g else []
    more = {"back": back, "fields": fields, "why": typed("why"), "is_again": bool(typed("agreed"))}
    return flask.make_response(page(f"staff/{template}", **more, **context))


@contextmanager
def operation() -> Iterator[tuple[Course, api.Gradebook]]:
    """The course and its gradebook, as a command has them: with no other command at work."""
    served = parts().served
    # The settings are read under the lock, as whoever held it may have changed them.
    with served.course.lock(), open_gradebook(course := served.course, LOCKED_SECONDS) as gradebook:
        yield course, gradebook


def requester() -> Requester:
    return Requester(account().name, typed("why"), typed("agreed"))


def outcome_of(change: Change) -> str:
    if not change.is_new:
        return "Nothing has changed, because it was so already."
    moved = f" Marks that moved: {len(change.moves)}." if change.moves else ""
    return f"Done: {change.words}.{moved}"


def uploaded_file() -> Path:
    """That of the form's field `file`, or the one that was kept when the form was last sent."""
    folder = state_file(parts().served.course, "uploads/kept").parent
    for old in folder.iterdir():
        if old.stat().st_mtime < time.time() - UPLOAD_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    key = typed("kept")
    if (sent := request.files.get("file")) and sent.filename:
        (folder / (key := secrets.token_hex(16))).mkdir(0o700)
        sent.save(folder / key / safe_name(sent.filename.replace("\\", "/").rpartition("/")[2]))
    kept = list((folder / key).glob("*")) if re.fullmatch("[0-9a-f]{32}", key) else []
    if not kept:
        raise CourseError("choose a file")
    flask.g.kept, flask.g.kept_name = key, kept[0].name
    return kept[0]
