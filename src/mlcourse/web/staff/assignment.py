"""One assignment's page: how it stands, what blocks publishing, and the class at this moment."""

from collections import Counter
from typing import Any

import flask
from werkzeug.wrappers import Response

from mlcourse.actions import publishing
from mlcourse.course.errors import CourseError
from mlcourse.web.context import page, parts
from mlcourse.web.forms import ask_first, form_action, operation, outcome_of, requester
from mlcourse.web.live import picture_of
from mlcourse.web.staff.dates_form import dates_context
from mlcourse.web.staff.group_list import groups_context
from mlcourse.web.staff.job_list import jobs_context, start_solutions
from mlcourse.web.staff.overview import Listed, faults, listed_assignments
from mlcourse.web.staff.progress import State
from mlcourse.web.typed import typed
from mlcourse.web.views import AssignmentView

routes = flask.Blueprint("assignment", __name__, url_prefix="/staff/assignments/<name>")


def _listed(name: str) -> Listed:
    if name in parts().served.term.schedules:
        parts().grades.record.notice_edits([name])
    return listed_assignments(name)[0]


def _live_context(listed: Listed) -> dict[str, Any]:
    handout, progress = listed.handout, listed.progress
    rows = [row for row in progress.rows if row.status != "missing"]
    views = {row.student.id: AssignmentView(handout, row) for row in rows} if handout else {}
    attempts = {seen.attempt.id: seen for view in views.values() for seen in view.attempts}
    return {
        "listed": listed,
        "progress": progress,
        "with_work": rows,
        "views": views,
        "statuses": Counter(seen.status for seen in attempts.values()),
        "picture": picture_of(listed.name, views.values()),
        "tests": parts().grades.record.tests.get(listed.name),
        "is_fixed": "published" in parts().served.fixed_rules(listed.name),
        "problems": faults(),
        **jobs_context(listed.name),
    }


@routes.get("")
def home(name: str) -> str:
    context = _live_context(_listed(name))
    context |= groups_context(name)
    return page("staff/assignment", dates=dates_context(name), **context)


@routes.get("/live")
def live(name: str) -> str:
    """The parts of the page that keep themselves up to date."""
    return page("staff/live_parts", **_live_context(listed_assignments(name)[0]))


@routes.post("/publish")
@form_action(home)
def publish(name: str) -> str | Response:
    listed = _listed(name)
    progress = listed.progress
    if progress.window.rules.published:
        return f"{name} is published already."
    if waiting := progress.blocking:
        raise CourseError(f"the work of {len(waiting)} of the students is not ready; see below")
    if not progress.handed_in:
        raise CourseError("nobody has work or a score, so there are no grades to publish")
    if (progress.can_hand_in or progress.state == State.DRAFT) and not typed("agreed"):
        return ask_first("publish", flask.url_for(".home", name=name), listed=listed)
    with operation() as (course, gradebook):
        rows = publishing.publish(course, gradebook, requester(), name)
    shown = sum(row.window.shows_final for row in rows if not row.is_excluded)
    seen = "" if listed.is_archived else f" Students who can see their grade now: {shown}."
    return f"{name} is published.{seen}{start_solutions(name)}"


@routes.post("/withdraw")
@form_action(home)
def withdraw(name: str) -> str:
    if not _listed(name).progress.window.rules.published:
        return f"{name} is not published."
    with operation() as (course, gradebook):
        publishing.withdraw(course, gradebook, requester(), name)
    return f"The grades of {name} are hidden from students again."


@routes.post("/freeze")
@form_action(home)
def freeze(name: str) -> str | Response:
    listed, is_frozen = _listed(name), typed("form") == "freeze"
    if is_frozen and listed.progress.can_hand_in and not typed("agreed"):
        return ask_first("freeze", flask.url_for(".home", name=name), listed=listed)
    with operation() as (course, gradebook):
        return outcome_of(publishing.set_frozen(course, gradebook, requester(), [name], is_frozen))
