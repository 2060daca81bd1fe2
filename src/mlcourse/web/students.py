"""The pages that a student sees. Staff see them too, with nothing held back."""

from typing import Any

import flask
from flask import request
from werkzeug.exceptions import NotFound
from werkzeug.wrappers import Response

from mlcourse.actions.changes import Requester
from mlcourse.actions.choosing import choose_attempt
from mlcourse.course.errors import CourseError
from mlcourse.course.naming import WORKED_SOLUTIONS
from mlcourse.judging.results import GRADED
from mlcourse.records.findings import Findings
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.marking.regrades import LONGEST_REQUEST, why_closed
from mlcourse.records.standing import slip_days_given, standing
from mlcourse.reports.feedback import feedback_page
from mlcourse.web import context
from mlcourse.web.api import take_attempt
from mlcourse.web.context import account, is_staff, is_student, page, parts, visible_assignment
from mlcourse.web.forms import LOCKED_SECONDS, form_action
from mlcourse.web.handouts import visible_files
from mlcourse.web.leaderboard import boards
from mlcourse.web.practice import as_shown
from mlcourse.web.refusals import Refusal, unavailable
from mlcourse.web.typed import typed
from mlcourse.web.views import AssignmentView, AttemptView, own_views

routes = flask.Blueprint("students", __name__)


def _own_view(name: str) -> AssignmentView:
    return own_views([visible_assignment(name)])[0]


@routes.get("/")
def home() -> str | Response:
    if not is_student():
        return flask.redirect(flask.url_for("course.home" if is_staff() else "marking.home"))
    served = parts().served
    record, term = served.record(account().name), served.term
    own, given = standing(record, term, flask.g.now), slip_days_given(record, term)
    opened = [(one, own[one.name]) for one in served.handouts() if own[one.name].window.has_opened]
    left = max(0, given - sum(row.slip_days_spent for row in own.values()))
    exams = [n for n, r in own.items() if r.window.schedule.is_outside and r.window.shows_final]
    scores = parts().grades.of(account().name, exams) if exams else {}
    return page("home", views=own_views(opened), scores=scores, slip_days=(left, given))


@routes.get("/assignments/<name>")
def assignment(name: str) -> str | Response:
    if is_staff():
        return flask.redirect(flask.url_for("assignment.home", name=name))
    view = _own_view(name)
    pages = [path for path in _solution_names(name, view.window.shows_final) if _is_page(path)]
    return page("assignment", view=view, solutions=pages)


@routes.post("/assignments/<name>/choice")
@form_action(assignment)
def choose(name: str) -> str | Refusal:
    view, wanted = AssignmentView(*visible_assignment(name)), typed("attempt")
    if view.window.is_closed:
        raise CourseError("this assignment has closed, so you can no longer choose an attempt")
    chosen = next((one.attempt for one in view.choosable if one.attempt.id == wanted), None)
    if wanted and not chosen:
        raise CourseError("that attempt cannot count")
    course, by = parts().served.course, Requester(account().name)
    try:
        with open_gradebook(course, LOCKED_SECONDS) as gradebook:
            choose_attempt(course, gradebook, by, view.standing, wanted)
    except CourseError as error:
        # Its words may name the server's files, so it is no error of the form's.
        return unavailable(error)
    # Whether a mark moved is held back.
    return f"You chose {chosen.label}." if chosen else "The rule decides which attempt counts."


@routes.get("/assignments/<name>/late-cost")
def late_cost(name: str) -> str:
    return page("late_cost", view=AssignmentView(*visible_assignment(name)))


@routes.get("/assignments/<name>/download")
def download(name: str) -> Response:
    return context.download(name, visible_assignment(name)[0].files)


@routes.post("/assignments/<name>/attempts")
def hand_in(name: str) -> Response:
    return flask.redirect(flask.url_for(".attempt", attempt_id=take_attempt(name).id), 303)


@routes.get("/attempts/<attempt_id>")
def attempt(attempt_id: str) -> str:
    seen, receiver = AttemptView(*context.visible_attempt(attempt_id)), parts().receiver
    handout, row = parts().served.handout(seen.attempt.assignment), seen.standing
    view = AssignmentView(handout, row) if handout and row.window.has_opened else None
    more: dict[str, Any] = {"seen": seen, "view": view}
    found = receiver.findings(seen.attempt)[0] if seen.result else []
    if not (seen.has_score and seen.feedback in ("full", "cases")):
        notes, ahead = [n for one in found for n in one.notes], receiver.pool.ahead_of(seen.attempt)
        return page("receipt", is_waiting=not seen.result, notes=notes, ahead=ahead, **more)
    shown = [as_shown(one, seen.feedback == "full", seen.with_choices) for one in found]
    more |= context.page_context() | {"notebooks": [one.result.name for one in shown]}
    return feedback_page(seen.grade, chosen_notebook(shown), "server/attempt.html", **more)


@routes.get("/attempts/<attempt_id>/status")
def status(attempt_id: str) -> dict[str, Any]:
    (found, _), receiver = context.visible_attempt(attempt_id), parts().receiver
    return {"done": bool(receiver.result(found)), "ahead": receiver.pool.ahead_of(found)}


@routes.get("/attempts/<attempt_id>/download")
def attempt_download(attempt_id: str) -> Response:
    found, _ = context.visible_attempt(attempt_id)
    files = {name: path.read_bytes() for name, path in found.files(parts().served.course).items()}
    return context.download(f"{found.assignment}-attempt-{found.number}", files)


@routes.get("/assignments/<name>/grade")
def grade(name: str) -> str:
    view = _own_view(name)
    is_final = view.final and view.final.status == GRADED
    if not (view.final and is_final and (found := parts().grades.findings(name, account().name))):
        raise NotFound("You have no final grade for this assignment yet.")
    more = context.page_context() | {"notebooks": [one.result.name for one in found]}
    shown = chosen_notebook(found)
    asked = parts().grades.regrade_requests(name, account().name, shown.result.name)
    closed = {one.cell for one in asked if why_closed([r for r in asked if r.cell == one.cell])}
    more |= {"requests": asked, "closed": closed, "window": view.window, "longest": LONGEST_REQUEST}
    return feedback_page(view.final, shown, "server/final.html", **more)


@routes.get("/assignments/<name>/solutions/<file>")
def solution_page(name: str, file: str) -> Response:
    if not _is_page(file) or file not in (files := _solutions(name)):
        raise NotFound("There is no such page.")
    return Response(files[file], mimetype="text/html")


@routes.get("/assignments/<name>/solutions")
def solutions(name: str) -> Response:
    files = {path: content for path, content in _solutions(name).items() if not _is_page(path)}
    return context.download(f"{name}-solutions", files)


@routes.get("/assignments/<name>/leaderboard")
def leaderboard(name: str) -> str:
    handout, row = visible_assignment(name)
    if not row.window.rules.leaderboard:
        raise NotFound("This assignment has no leaderboard.")
    is_held = row.window.feedback == "none" and not is_staff()
    found = {} if is_held else boards(parts().receiver, name)
    return page("leaderboard", handout=handout, boards=found, is_held=is_held)


def chosen_notebook(notebooks: list[Findings]) -> Findings:
    wanted = request.values.get("notebook")
    return next((one for one in notebooks if one.result.name == wanted), notebooks[0])


def _is_page(path: str) -> bool:
    return path.endswith("-solutions.html")


def _solution_names(name: str, is_allowed: bool) -> list[str]:
    folder = parts().served.root / WORKED_SOLUTIONS / name
    return sorted(path.name for path in folder.glob("[!.]*")) if is_allowed else []


def _solutions(name: str) -> dict[str, bytes]:
    _, row = visible_assignment(name)
    if not _solution_names(name, row.window.shows_final or is_staff()):
        raise NotFound("The worked solutions have not been published.")
    return visible_files(parts().served.root / WORKED_SOLUTIONS / name)
