"""The pages that only staff see."""

import flask
from werkzeug.wrappers import Response

from mlcourse.actions.undoing import undo
from mlcourse.records.attempts import receipts
from mlcourse.records.change_log import logged_changes
from mlcourse.records.gradebook import open_gradebook
from mlcourse.web.context import page, parts
from mlcourse.web.forms import form_action, operation, outcome_of, requester
from mlcourse.web.lti.problems import lms_problems

routes = flask.Blueprint("course", __name__, url_prefix="/staff")
SHOWN_CHANGES = 200


def _problems() -> list[str]:
    return [*parts().receiver.problems, *lms_problems()]


@routes.get("")
def home() -> str:
    served = parts().served
    own, everyone = served.standings(""), list(served.log.by_student.values())
    rows = [
        (one, own[one.name].window, [work for work in everyone if receipts(work.get(one.name, []))])
        for one in served.handouts()
    ]
    return page(
        "staff/course",
        rows=rows,
        students=len(served.students()),
        problems=_problems(),
        is_checking=parts().checks.is_pending,
        checked=parts().checks.last,
        has_lms=bool(served.settings.platforms),
    )


@routes.post("/checks")
def check_again() -> Response:
    parts().checks.ask()
    return flask.redirect(flask.url_for(".home", _anchor="checks"), 303)


@routes.get("/changes")
def changes() -> str:
    with open_gradebook(parts().served.course) as gradebook:
        found = logged_changes(gradebook, SHOWN_CHANGES)
    return page("staff/changes", changes=found, most=SHOWN_CHANGES)


@routes.post("/changes")
@form_action(changes)
def undo_change() -> str:
    with operation() as (course, gradebook):
        number = flask.request.form.get("change", 0, int)
        return outcome_of(undo(course, gradebook, requester(), number))
