"""A student asks for one exercise to be looked at again, and staff answer from a queue."""

from functools import cache
from typing import Any

import flask
from flask import request
from werkzeug.exceptions import Forbidden, NotFound
from werkzeug.wrappers import Response

from mlcourse.course.errors import CourseError
from mlcourse.judging.results import GRADED
from mlcourse.records.gradebook import lock_assignment
from mlcourse.records.groups import marked_under
from mlcourse.records.marking.answers import Answer, answers_to, find_answers, questions_of
from mlcourse.records.marking.regrades import ask_for_regrade, regrade_requests
from mlcourse.web import students
from mlcourse.web.context import account, is_staff, page, visible_assignment
from mlcourse.web.marking.marker import Marker, as_marker
from mlcourse.web.typed import typed
from mlcourse.web.views import own_views

routes = flask.Blueprint("regrades", __name__)
SHOWN_REPLIES = 50


def waiting_requests(marker: Marker) -> list[tuple[Any, Answer]]:
    """Those that this marker may answer. One whose exercise has gone waits for it to come back."""
    gradebook, shares, found = marker.gradebook, marker.shares, []
    requests = regrade_requests(gradebook, answered=None)
    answers = find_answers(gradebook, [one.grade_id for one in requests])
    pile = cache(shares.light_pile)
    for one in (one for one in requests if one.student_id not in shares.left_out(one.assignment)):
        answer = answers.get(one.grade_id)
        if answer and (is_staff() or marker.may_mark(answer, pile(answer.question))):
            found.append((one, answer))
    return found


@routes.get("/marking/regrades")
def queue() -> str:
    with as_marker() as marker:
        rows = [
            (one, answer, marker.name_of(one.assignment, answer.student))
            for one, answer in waiting_requests(marker)
        ]
        own = {} if is_staff() else {"replier": marker.me}
        replies = [one for one in regrade_requests(marker.gradebook, **own) if one.answered]
        replies.sort(key=lambda one: one.answered, reverse=True)
        shown = replies if "all" in request.args else replies[:SHOWN_REPLIES]
        answered = [(one, marker.name_of(one.assignment, one.student_id)) for one in shown]
    is_anonymous = marker.served.marking.anonymous and "names" not in request.args
    return page(
        "marking/regrades",
        rows=rows,
        answered=answered,
        replies=len(replies),
        is_anonymous=is_anonymous,
    )


@routes.post("/assignments/<name>/regrades")
def ask(name: str) -> Response | tuple[str, int]:
    (view,), student = own_views([visible_assignment(name)]), account().name
    final, window = view.final, view.window
    if not (final and final.status == GRADED):
        raise NotFound("You have no final grade for this assignment yet.")
    if not window.takes_regrades:
        raise Forbidden("This assignment takes no more regrade requests.")
    with as_marker() as marker:
        gradebook, chosen = marker.gradebook, (typed("notebook"), typed("cell"))
        lock_assignment(gradebook, name)
        asked = (one for one in questions_of(gradebook, name) if (one.notebook, one.cell) == chosen)
        holder = marked_under(gradebook, name, student)
        own = [a for one in asked for a in answers_to(gradebook, one) if a.student == holder]
        try:
            if not own:
                raise CourseError("choose one of your exercises")
            ask_for_regrade(gradebook, own[0], typed("request"))
        except CourseError as error:
            gradebook.db.rollback()
            flask.g.problem = str(error)
            return students.grade(name), 400
        gradebook.db.commit()
    back = flask.url_for("students.grade", name=name, notebook=chosen[0], _anchor="regrades")
    return flask.redirect(back, 303)
