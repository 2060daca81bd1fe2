"""What every route uses: the server's parts, who is asking, and how a page is drawn."""

import io
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Any

import flask
from flask_wtf.csrf import generate_csrf
from werkzeug.exceptions import NotFound

from mlcourse.course.times import zone_named
from mlcourse.records.access import Account, Role
from mlcourse.reports.rendering import render
from mlcourse.web.attempts import Attempt
from mlcourse.web.desk import Desk
from mlcourse.web.final_grades import FinalGrades
from mlcourse.web.handouts import Handout, as_one_file
from mlcourse.web.lti.passback import Passback
from mlcourse.web.lti.tool import Tool
from mlcourse.web.marking.leases import Leases
from mlcourse.web.term import Term
from mlcourse.web.windows import Window


@dataclass(frozen=True)
class Parts:
    term: Term
    desk: Desk
    grades: FinalGrades
    tool: Tool
    passback: Passback
    leases: Leases = field(default_factory=Leases)


def parts() -> Parts:
    return flask.current_app.extensions["mlcourse"]


def account() -> Account:
    return flask.g.account


def is_staff() -> bool:
    return account().role == Role.STAFF


def is_student() -> bool:
    return account().role == Role.STUDENT


def visible_assignment(name: str) -> tuple[Handout, Window]:
    """To a student, one that has not opened is no different from one that does not exist."""
    term = parts().term
    if account().role != Role.MARKER and (handout := term.handout(name)):
        window = term.window(name, "" if is_staff() else account().name, flask.g.now)
        if window.has_opened or is_staff():
            return handout, window
    raise NotFound("No open assignment has that name.")


def visible_attempt(attempt_id: str, to_staff: bool = True) -> Attempt:
    attempt = parts().desk.attempts.find(attempt_id)
    if attempt and (attempt.student == account().name if is_student() else to_staff and is_staff()):
        return attempt
    raise NotFound("You have no such attempt.")


def page_context() -> dict[str, Any]:
    term, who = parts().term, flask.g.get("account")
    course = term.course
    return {
        "course": course.directory.course_id or course.root.name,
        "account": who,
        "is_staff": bool(who) and is_staff(),
        "own_name": who and (is_student() and term.person(who.name).name or who.name),
        "csrf_token": generate_csrf,
        "url_for": flask.url_for,
        "when": partial(_local_time, course.timezone or "UTC"),
    }


def page(template: str, **context: Any) -> str:
    return render(f"server/{template}.html", **page_context(), **context)


def _local_time(zone: str, moment: datetime, seconds: bool = False) -> str:
    local = moment.replace(tzinfo=UTC).astimezone(zone_named(zone))
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M}{f'{local::%S}' * seconds} {local:%Z}"


def download(name: str, files: dict[str, bytes]) -> flask.Response:
    file_name, content = as_one_file(name, files)
    kind = "application/zip" if file_name.endswith(".zip") else "application/x-ipynb+json"
    return flask.send_file(io.BytesIO(content), kind, as_attachment=True, download_name=file_name)
