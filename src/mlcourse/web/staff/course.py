"""The staff's first page, and the log of changes."""

from contextlib import suppress

import flask
from werkzeug.wrappers import Response

from mlcourse.actions.undoing import undo
from mlcourse.course.errors import CourseError
from mlcourse.records.access import Role
from mlcourse.records.change_log import logged_changes
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.marking.regrades import count_waiting
from mlcourse.web.context import account, page, parts
from mlcourse.web.forms import form_action, operation, outcome_of, requester
from mlcourse.web.jobs.backups import backup_folder, start_backup
from mlcourse.web.jobs.job import Kind
from mlcourse.web.served_course import LOCKED_SECONDS
from mlcourse.web.staff.overview import faults, listed_assignments
from mlcourse.web.staff.settings import zone_options
from mlcourse.web.typed import number_in, typed

routes = flask.Blueprint("course", __name__, url_prefix="/staff")
SHOWN_CHANGES = 200


@routes.get("")
def home() -> str:
    served, listed = parts().served, listed_assignments()
    students = {one.id for one in served.students()}
    holders = {who.name for who in served.class_list.tokens.values() if who.role == Role.STUDENT}
    backup, checks = parts().jobs.last(Kind.BACKUP, ""), parts().checks
    if backup and backup.ended and checks.last and checks.last.at < backup.ended:
        checks.ask()
    return page(
        "staff/course",
        backup=backup,
        backup_folder=backup_folder(served.course),
        listed=listed,
        zones=None if served.course.chosen_zone else zone_options(served.course),
        students=len(students),
        without_link=0 if served.settings.platforms else len(students - holders),
        regrades=_waiting_regrades(),
        problems=faults(),
        is_checking=checks.is_pending or bool(backup and not backup.ended),
        checked=checks.last,
        has_lms=bool(served.settings.platforms),
    )


def _waiting_regrades() -> int:
    """A locked gradebook is among the page's faults, and must not take the page away."""
    with suppress(CourseError), open_gradebook(parts().served.course, LOCKED_SECONDS) as gradebook:
        return count_waiting(parts().served.course, gradebook)
    return 0


@routes.post("/checks")
def check_again() -> Response:
    parts().checks.ask()
    return flask.redirect(flask.url_for(".home", _anchor="checks"), 303)


@routes.post("/backup")
@form_action(home)
def back_up() -> str:
    if start_backup(parts().served.course, parts().jobs, account().name):
        return "The backup has started. You can leave this page."
    return "A backup is being made already."


@routes.get("/changes")
def changes() -> str:
    with open_gradebook(parts().served.course) as gradebook:
        found = logged_changes(gradebook, SHOWN_CHANGES)
    return page("staff/changes", changes=found, most=SHOWN_CHANGES)


@routes.post("/changes")
@form_action(changes)
def undo_change() -> str:
    with operation() as (course, gradebook):
        number = int(number_in(typed("change")) or 0)
        return outcome_of(undo(course, gradebook, requester(), number))
