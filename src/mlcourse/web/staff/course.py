"""The staff's first page, and the log of changes."""

from contextlib import suppress

import flask
from werkzeug.wrappers import Response

from mlcourse.actions.undoing import undo
from mlcourse.course.errors import CourseError
from mlcourse.records.access import Role
from mlcourse.records.change_log import logged_changes
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.marking.regrades import regrade_requests
from mlcourse.web.context import page, parts
from mlcourse.web.forms import form_action, operation, outcome_of, requester
from mlcourse.web.served_course import LOCKED_SECONDS
from mlcourse.web.staff.overview import faults, listed_assignments
from mlcourse.web.staff.settings import zone_options

routes = flask.Blueprint("course", __name__, url_prefix="/staff")
SHOWN_CHANGES = 200


@routes.get("")
def home() -> str:
    served, listed = parts().served, listed_assignments()
    students = {one.id for one in served.students()}
    holders = {who.name for who in served.class_list.tokens.values() if who.role == Role.STUDENT}
    return page(
        "staff/course",
        listed=listed,
        zones=None if served.course.chosen_zone else zone_options(served.course),
        students=len(students),
        without_link=0 if served.settings.platforms else len(students - holders),
        regrades=_waiting_regrades(),
        problems=faults(),
        is_checking=parts().checks.is_pending,
        checked=parts().checks.last,
        has_lms=bool(served.settings.platforms),
    )


def _waiting_regrades() -> int:
    """A locked gradebook is among the page's faults, and must not take the page away."""
    with suppress(CourseError), open_gradebook(parts().served.course, LOCKED_SECONDS) as gradebook:
        return len(regrade_requests(gradebook, answered=None))
    return 0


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
