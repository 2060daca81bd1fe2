"""A student asks for one exercise to be looked at again, and staff answer from a queue."""

from functools import cache
from typing import Any

import flask
from werkzeug.exceptions import BadRequest, Forbidden, NotFound
from werkzeug.wrappers import Response

from mlcourse.course.errors import CourseError
from mlcourse.judging.results import GRADED
from mlcourse.records.gradebook import lock_assignment
from mlcourse.records.groups import marked_under
from mlcourse.records.marking.answers import Answer, answers_to, find_answer, questions_of
from mlcourse.records.marking.regrades import ask_for_regrade, regrade_requests
from mlcourse.web.context import account, page, visible_assignment
from mlcourse.web.marking.marker import Marker, as_marker
from mlcourse.web.typed import typed
from mlcourse.web.views import own_views

routes = flask.Blueprint("regrades", __name__)


def waiting_requests(marker: Marker) -> list[tuple[Any, Answer]]:
    """Those that this marker may answer. One whose exercise has gone waits for it to come back."""
    pile = cache(marker.shares.pile)
    return [
        (one, answer)
        for one in regrade_requests(marker.gradebook, answered=None)
        if one.student_id not in marker.shares.left_out(one.assignment)
        if (answer := find_answer(marker.gradebook, one.grade_id))
        if marker.may_mark(answer, pile(answer.question))
    ]


@routes.get("/marking/regrades")
def queue() -> str:
    with as_marker() as marker:
        rows = [(one, answer, marker.name_on(answer)) for one, answer in waiting_requests(marker)]
    return page("marking/regrades", rows=rows)


@routes.post("/assignments/<name>/regrades")
def ask(name: str) -> Response:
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
            raise BadRequest(f"Nothing was sent: {error}.") from error
        gradebook.db.commit()
    back = flask.url_for("students.grade", name=name, notebook=chosen[0], _anchor="regrades")
    return flask.redirect(back, 303)
