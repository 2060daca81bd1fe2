"""The Grades page: students by assignments, each export, and scores from outside."""

import io
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import flask
from flask import request
from werkzeug.wrappers import Response

from mlcourse.actions.exporting import LAYOUTS, ExportRequest, export_grades
from mlcourse.actions.scores import ScoreImport, describe_scores, import_scores, remove_scores
from mlcourse.course.errors import CourseError
from mlcourse.judging.results import GRADED, MISSING
from mlcourse.records.reasons import some
from mlcourse.records.schedule import Schedule
from mlcourse.records.sections import section_names
from mlcourse.records.standing import Standing
from mlcourse.reports.final import Final, NoFinalGrades, final_grades
from mlcourse.reports.rendering import points
from mlcourse.web.context import page, parts
from mlcourse.web.forms import (
    ask_first,
    form_action,
    operation,
    outcome_of,
    requester,
    uploaded_file,
)
from mlcourse.web.staff.searching import fits
from mlcourse.web.typed import as_typed, number_in, typed

routes = flask.Blueprint("grades", __name__, url_prefix="/staff")
PAGE_SIZE = 300
# No assignment's name has a slash.
EVERYTHING, FINAL = "/all", "/final"


class Cell(NamedTuple):
    """`style` is a class of the page. A `remark` stands below the `words`."""

    words: str
    style: str = ""
    remark: str = ""


def cell_for(row: Standing, final: Final | None = None) -> Cell:
    """It has a number only where the export has one."""
    if row.excused:
        return Cell("Excused", "soft")
    dropped = "dropped" if final and row.assignment in final.dropped else ""
    if row.status == GRADED:
        late = "late" if row.penalty else ""
        return Cell(points(row.score), remark=", ".join(filter(None, (late, dropped))))
    if row.status != MISSING:
        return Cell("To mark" if row.awaits_marker else "Not final", "partly")
    is_zero = final and row.assignment in final.rows and row.assignment not in final.not_yet_due
    if not is_zero and (row.window.is_not_yet_due or not row.window.schedule.is_set):
        return Cell("Not due", "soft")
    return Cell("No score" if row.window.schedule.is_outside else "Missing", "wrong", dropped)


@routes.get("/grades")
def home() -> str:
    served, by_student = parts().served, parts().grades.of_term()
    rows = [row for own in by_student.values() for row in own.values() if not row.is_excluded]
    people = list({row.student.id: row.student for row in rows}.values())
    try:
        grades, problem = final_grades(served.course, rows), None
    except CourseError as error:
        grades, problem = None, error
    finals = {final.student.id: final for final in grades.finals} if grades else {}
    search, section = (as_typed(request.args.get(field, "")) for field in ("q", "section"))
    found = [one for one in people if fits(one, search, section)]
    pages = max(1, math.ceil(len(found) / PAGE_SIZE))
    number = min(max(request.args.get("page", 1, int), 1), pages)
    schedules = served.term.schedules
    columns = _columns(rows, schedules)
    table = []
    for person in found[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]:
        own, final = by_student[person.id], finals.get(person.id)
        table.append((person, final, [cell_for(own[one.name], final) for one in columns]))
    return page(
        "staff/grades",
        columns=columns,
        table=table,
        grades=grades,
        problem=problem,
        out_of_date=parts().grades.record.problem,
        undated=problem.undated if isinstance(problem, NoFinalGrades) else (),
        ungrouped=problem.ungrouped if isinstance(problem, NoFinalGrades) else (),
        held_back=Counter(row.assignment for one in finals.values() for row in one.held_back_by),
        students=len(people),
        enrolled=len(served.students()),
        found=len(found),
        search=search,
        section=section,
        sections=section_names(one.section for one in people),
        number=number,
        pages=pages,
        released=sorted(served.class_list.scheduled),
        exams=sorted(name for name, one in schedules.items() if one.is_outside),
        everything=EVERYTHING,
        final=FINAL,
    )


def _columns(rows: Iterable[Standing], schedules: Mapping[str, Schedule]) -> list[Schedule]:
    """Those that are set for somebody or have work, by their due dates."""
    begun = {row.assignment for row in rows if row.window.schedule.is_set or row.status != MISSING}
    shown = (schedules[name] for name in begun if name in schedules)
    return sorted(shown, key=lambda one: (one.is_outside, not one.due, one.due, one.name))


@routes.post("/grades/export")
@form_action(home)
def export() -> Response:
    """First a page with the file's notes, whose button sends the same form again."""
    what, layout = typed("what"), typed("layout")
    if layout not in LAYOUTS or what not in (
        EVERYTHING,
        FINAL,
        *parts().served.class_list.scheduled,
    ):
        raise CourseError("choose which grades to download, and a format")
    names: Sequence[str] = () if what in (EVERYTHING, FINAL) else [what]
    asked = ExportRequest(names, layout, bool(typed("zeros")), what == FINAL)
    with operation() as (course, gradebook):
        try:
            made = export_grades(course, gradebook, asked)
        except NoFinalGrades:
            raise CourseError("there are no final grades yet, for the reason below") from None
    ending = ".csv" if layout == "csv" else f"-{layout}.csv"
    name = {EVERYTHING: "grades", FINAL: "final-grades"}.get(what, what) + ending
    if typed("download"):
        # It changes nothing, so a repeat gets the grades as they are then.
        flask.g.only_asks = True
        content = io.BytesIO(made.text.encode())
        return flask.send_file(content, "text/csv", as_attachment=True, download_name=name)
    back = flask.url_for(".home")
    return ask_first("export", back, made=made, asked=asked, name=name, some=some)


@routes.post("/grades/scores")
@form_action(home)
def take_scores() -> str:
    path = uploaded_file()
    if not (name := typed("name")):
        raise CourseError("give the scores a name, such as midterm")
    asked = ScoreImport(name, path, number_in(typed("points")), bool(typed("bonus")))
    with operation() as (course, gradebook):
        change = import_scores(course, gradebook, requester(), asked)
        return " ".join([outcome_of(change), *describe_scores(course, gradebook, name)])


@routes.post("/grades/scores/remove")
@form_action(home)
def remove() -> str:
    with operation() as (course, gradebook):
        return outcome_of(remove_scores(course, gradebook, requester(), typed("name")))
