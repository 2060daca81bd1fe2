"""What every route uses: the server's parts, who is asking, and how a page is drawn."""

import io
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Any

import flask
from flask_wtf.csrf import generate_csrf
from werkzeug.exceptions import NotFound

from mlcourse.course.times import zone_named
from mlcourse.records.access import Account, Role
from mlcourse.records.attempts import Attempt, Route
from mlcourse.records.standing import Standing
from mlcourse.reports.rendering import render
from mlcourse.web.arrivals import Arrivals
from mlcourse.web.deployment.latest import LatestChecks
from mlcourse.web.final_grades import FinalGrades
from mlcourse.web.handouts import Handout, as_one_file
from mlcourse.web.jobs.queue import JobQueue
from mlcourse.web.lti.passback import Passback
from mlcourse.web.lti.tool import Tool
from mlcourse.web.marking.leases import Leases
from mlcourse.web.receiving import Receiver
from mlcourse.web.sent_form import Form
from mlcourse.web.served_course import ServedCourse
from mlcourse.web.sign_ins import SignIns
from mlcourse.web.stamps import new_stamp


@dataclass(frozen=True)
class Parts:
    served: ServedCourse
    receiver: Receiver
    grades: FinalGrades
    tool: Tool
    passback: Passback
    leases: Leases = field(default_factory=Leases)
    arrivals: Arrivals = field(default_factory=Arrivals)
    checks: LatestChecks = field(default_factory=LatestChecks)
    sign_ins: SignIns = field(default_factory=SignIns)

    @cached_property
    def jobs(self) -> JobQueue:
        return JobQueue(self.served)


def parts() -> Parts:
    return flask.current_app.extensions["mlcourse"]


def account() -> Account:
    return flask.g.account


def is_staff() -> bool:
    return account().role == Role.STAFF


def is_student() -> bool:
    return account().role == Role.STUDENT


def visible_assignment(name: str) -> tuple[Handout, Standing]:
    """To a student, one that has not opened is no different from one that does not exist."""
    served = parts().served
    if account().role != Role.MARKER and (handout := served.handout(name)):
        row = served.standings("" if is_staff() else account().name, flask.g.now)[name]
        if row.window.has_opened or is_staff():
            return handout, row
    raise NotFound("No open assignment has that name.")


def visible_attempt(attempt_id: str, to_staff: bool = True) -> tuple[Attempt, Standing]:
    """With the standing of the student who asks, or for staff, of the one who sent it."""
    served = parts().served
    attempt = served.log.by_id.get(attempt_id)
    if attempt and (is_student() or (to_staff and is_staff())):
        sender = served.current_id(attempt.student)
        who = served.current_id(account().name) if is_student() else sender
        row = served.standings(who).get(attempt.assignment)
        if row and sender in row.members and attempt.route == Route.SERVER:
            return attempt, row
    raise NotFound("You have no such attempt.")


def page_context() -> dict[str, Any]:
    served, who = parts().served, flask.g.get("account")
    course = served.course
    return {
        "course": course.directory.course_id or course.root.name,
        "account": who,
        "is_staff": bool(who) and is_staff(),
        "own_name": who and (is_student() and served.person(who.name).name or who.name),
        "csrf_token": generate_csrf,
        "once": new_stamp,
        "drafts": flask.g.get("drafts", list),
        "upload_mb": served.settings.upload_mb,
        "url_for": _url_for,
        "viewed": flask.g.get("viewed", ""),
        "form": Form,
        "notices": flask.get_flashed_messages,
        "form_problem": flask.g.get("problem", ""),
        "refused_form": flask.request.form.get("form", "") if "problem" in flask.g else "",
        "sent_without_form": flask.g.get("unplaced"),
        "when": partial(_local_time, course.timezone or "UTC"),
    }


def _url_for(endpoint: str, **values: Any) -> str:
    """While staff look at a student's pages, each link among those pages stays in that view."""
    address = flask.url_for(endpoint, **values)
    if endpoint.startswith("students.") and (student := flask.g.get("viewed")):
        return flask.url_for("student_view.as_student", student=student) + address[1:]
    return address


def page(template: str, **context: Any) -> str:
    return render(f"server/{template}.html", **page_context(), **context)


def _local_time(zone: str, moment: datetime, seconds: bool = False) -> str:
    local = moment.replace(tzinfo=UTC).astimezone(zone_named(zone))
    clock = f"{local:%H:%M:%S}" if seconds else f"{local:%H:%M}"
    return f"{local:%a} {local.day} {local:%b %Y}, {clock} {local:%Z}"


def download(name: str, files: dict[str, bytes]) -> flask.Response:
    file_name, content = as_one_file(name, files)
    kind = "application/zip" if file_name.endswith(".zip") else "application/x-ipynb+json"
    return flask.send_file(io.BytesIO(content), kind, as_attachment=True, download_name=file_name)
