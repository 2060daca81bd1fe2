"""Set one assignment's dates and rules, and import or download those of the whole term."""

import io

import flask

from mlcourse.actions.schedule_file import COLUMNS, import_schedule, schedule_table
from mlcourse.actions.scheduling import Plan
from mlcourse.course.folder import Course
from mlcourse.course.times import TimeReader, zone_named
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.schedule import EVERYONE, read_schedules, scheduled_rows, unregistered_row
from mlcourse.reports.grades_csv import csv_text
from mlcourse.web.context import parts
from mlcourse.web.edits import edited
from mlcourse.web.forms import form_action, operation, outcome_of, requester, uploaded_file
from mlcourse.web.staff import assignment
from mlcourse.web.staff import course as course_page
from mlcourse.web.staff.dates_form import DatesForm, label_of, new_values, sections_sent
from mlcourse.web.staff.settings import typed_zone
from mlcourse.web.typed import typed

routes = flask.Blueprint("dates", __name__, url_prefix="/staff")


def _zones(course: Course) -> tuple[str, str]:
    """The zone of the times that were sent, and the same again if it is to become the course's."""
    if "zone" in flask.request.form or not course.chosen_zone:
        return typed_zone(), "" if course.chosen_zone else typed_zone()
    return typed("shown_in") or course.chosen_zone, ""


@routes.post("/assignments/<name>/dates")
@form_action(assignment.home)
def save(name: str) -> str:
    if name not in parts().served.term.schedules:
        flask.abort(404, "No assignment has that name.")
    with operation() as (course, gradebook):
        course = Course.open(course.root)
        (zone, new_zone), shown_zone = _zones(course), typed("shown_in") or course.timezone
        zone_named(shown_zone)
        row = scheduled_rows(gradebook).get(name) or unregistered_row(name)
        schedule = (
            read_schedules(course, gradebook).get(name) or parts().served.term.schedules[name]
        )
        form = DatesForm(row, schedule.rules, shown_zone)
        now = form.fields(sections_sent())
        # The form may have been drawn in UTC, before the zone that it chooses.
        as_typed = DatesForm(row, schedule.rules, zone).fields(sections_sent())
        sent = {key: text for key, text in form.sent(now, zone).items() if text != as_typed[key]}
        new = new_values(edited(sent, now, {field: label_of(field) for field in now}), now, zone)
        if schedule.zone:
            new[EVERYONE].setdefault("due", schedule.due)
        plan = Plan(course, gradebook, new_zone)
        for section, values in new.items():
            plan.set(name, section, values)
        return outcome_of(plan.apply(requester()))


@routes.post("/schedule")
@form_action(course_page.home)
def import_term() -> str:
    path, day_first = uploaded_file(), {"day": True, "month": False}.get(typed("order"))
    with operation() as (course, gradebook):
        course = Course.open(course.root)
        zone, new_zone = _zones(course)
        times = TimeReader(zone, day_first)
        done = import_schedule(course, gradebook, requester(), path, "", times, new_zone)
    return f"{done.words} {outcome_of(done.change)}"


@routes.get("/schedule.csv")
def download() -> flask.Response:
    course = parts().served.course
    with open_gradebook(course) as gradebook:
        text = csv_text([COLUMNS, *schedule_table(course, gradebook)])
    content = io.BytesIO(text.encode("utf-8-sig"))
    return flask.send_file(content, "text/csv", as_attachment=True, download_name="schedule.csv")
