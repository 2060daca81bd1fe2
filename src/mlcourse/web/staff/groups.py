"""The section of an assignment's page that lists and changes its groups."""

import io

import flask
from werkzeug.exceptions import NotFound
from werkzeug.wrappers import Response

from mlcourse.actions import grouping
from mlcourse.lms.group_files import COLUMNS, group_rows
from mlcourse.reports.grades_csv import csv_text
from mlcourse.web.context import parts
from mlcourse.web.forms import form_action, operation, outcome_of, requester, uploaded_file
from mlcourse.web.staff import assignment
from mlcourse.web.typed import typed

routes = flask.Blueprint("groups", __name__, url_prefix="/staff/assignments/<name>/groups")


@routes.get("")
def download(name: str) -> Response:
    served = parts().served
    if name not in served.course.assignments():
        raise NotFound("No assignment has that name.")
    known = served.class_list
    text = csv_text([COLUMNS, *group_rows(known.people.values(), known.groups.on(name))])
    content = io.BytesIO(text.encode("utf-8-sig", "replace"))
    return flask.send_file(content, "text/csv", True, f"{name}-groups.csv")


@routes.post("")
@form_action(assignment.home)
def import_file(name: str) -> str:
    path = uploaded_file()
    with operation() as (course, gradebook):
        change = grouping.import_groups(course, gradebook, requester(), name, path)
        return " ".join([outcome_of(change), *grouping.describe_groups(course, gradebook, name)])


@routes.post("/member")
@form_action(assignment.home)
def move_student(name: str) -> str:
    asked = name, typed("student"), typed("group")
    with operation() as (course, gradebook):
        return outcome_of(grouping.move_student(course, gradebook, requester(), *asked))


@routes.post("/end")
@form_action(assignment.home)
def end(name: str) -> str:
    with operation() as (course, gradebook):
        return outcome_of(grouping.end_groups(course, gradebook, requester(), name))
