"""The forms of an assignment's page that take a file of extensions, or an LMS's download."""

import flask

from mlcourse.actions import collecting
from mlcourse.actions.date_files import import_extensions
from mlcourse.course.errors import CourseError
from mlcourse.course.times import TimeReader, zone_of_file
from mlcourse.judging.results import MISSING
from mlcourse.lms.collecting.matching import Matches
from mlcourse.records.reasons import some
from mlcourse.web.context import page, parts
from mlcourse.web.forms import ask_first, form_action, operation, requester, uploaded_file
from mlcourse.web.staff import assignment
from mlcourse.web.staff.file_options import naming_fields, worded_for_page
from mlcourse.web.typed import typed

routes = flask.Blueprint("imports", __name__, url_prefix="/staff/assignments/<name>")


@routes.post("/extensions")
@form_action(assignment.home)
def extensions(name: str) -> str:
    path, day_first = uploaded_file(), {"day": True, "month": False}.get(typed("order"))
    with naming_fields(path), operation() as (course, gradebook):
        course.assignments([name])
        times = TimeReader(zone_of_file(typed("timezone"), course.chosen_zone), day_first)
        done = import_extensions(course, gradebook, requester(), path, name, times)
    words = f"Extensions in the file: {len(done.values)}. New or changed: {len(done.changes)}."
    empty = some(list(map(str, done.empty_rows)))
    return f"{words} Rows with no extension: {empty}." if empty else words


@routes.post("/collect")
@form_action(assignment.home)
def collect(name: str) -> flask.Response:
    """It first shows whose work the download holds, and asks why if any has other work."""
    path, back = uploaded_file(), flask.url_for("assignment.home", name=name)
    rows, by = parts().grades.of_class(name), requester()
    with naming_fields(path), operation() as (course, gradebook):
        course.assignments([name])
        with collecting.opened(course, gradebook, name, path, collecting.MOST_MB) as (_, _, found):
            if not found.claims:
                causes = "; ".join(f"{file}: {cause}" for file, cause in found.unmatched[:3])
                raise CourseError(f"nothing in {path.name} fits a student on the roster. {causes}")
        at_risk = [who for who in found.claims if who in rows and rows[who].status != MISSING]
        shown = {"name": name, "file": path.name, "person_of": parts().served.person}
        if not by.agreed or (at_risk and not by.why):
            return ask_first("collect", back, result=None, at_risk=at_risk, **shown, **_of(found))
        result = collecting.collect_and_log(course, gradebook, by, name, path, bool(typed("force")))
    return flask.make_response(
        page("staff/collect", result=result, back=back, **shown, **_of(result.matches))
    )


def _of(matches: Matches) -> dict[str, object]:
    unmatched = [(file, worded_for_page(cause)) for file, cause in matches.unmatched]
    return {"matches": matches, "unmatched": unmatched}
