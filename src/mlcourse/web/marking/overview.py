"""What there is to mark, how far each marker has come, and a question's rubric."""

from typing import Any

import flask
from flask import request
from werkzeug.wrappers import Response

from mlcourse.actions.filing import mirror_scores
from mlcourse.course.errors import CourseError
from mlcourse.judging.provenance import sha256
from mlcourse.records.access import Role
from mlcourse.records.gradebook import lock_assignment
from mlcourse.records.marking import marks
from mlcourse.records.marking.answers import QuestionToMark
from mlcourse.records.marking.history import Author
from mlcourse.records.marking.marks import RubricItem
from mlcourse.records.marking.prompts import questions_in_order
from mlcourse.records.marking.rubrics import change_rubric, rubric_of
from mlcourse.records.schedule import require_unfrozen
from mlcourse.web.context import is_staff, page, parts
from mlcourse.web.marking.marker import (
    Marker,
    Progress,
    as_marker,
)
from mlcourse.web.marking.regrades import waiting_requests
from mlcourse.web.typed import as_typed, number_in, typed

routes = flask.Blueprint("marking", __name__, url_prefix="/marking")


def _progress_on(marker: Marker, assignment: str) -> list[tuple[Any, ...]]:
    """For each question with answers: this marker's progress, everyone's, and each marker's."""
    rows = []
    for question in questions_in_order(marker.served.course, marker.gradebook, assignment):
        if (pile := marker.shares.pile(question)).answers:
            by_marker = {who: Progress.of(pile.of(who)) for who in sorted({*pile.owners.values()})}
            rows.append(
                (question, Progress.of(marker.own(pile)), Progress.of(pile.answers), by_marker)
            )
    return rows


@routes.get("")
def home() -> str:
    parts().leases.give_up(flask.g.account.name)
    with as_marker() as marker:
        names = sorted(one.name for one in marker.gradebook.assignments)
        assignments = {name: rows for name in names if (rows := _progress_on(marker, name))}
        return page(
            "marking/home",
            assignments=assignments,
            regrades=len(waiting_requests(marker)),
            problems=_problems(marker) if is_staff() else [],
        )


def _problems(marker: Marker) -> list[str]:
    served = marker.served
    known = {who.name for who in served.class_list.tokens.values() if who.role != Role.STUDENT}
    # Those who come from an LMS need no link.
    unknown = (
        [] if served.settings.platforms else [m for m in served.marking.markers if m not in known]
    )
    lines = [f"{name} has a share and no link; see `mlcourse links --marker`" for name in unknown]
    return [*served.problems, *(f"{line}." for line in (*marker.shares.problems, *lines))]


def _question_page(marker: Marker, question: QuestionToMark, **more: Any) -> str:
    pile, rubric = marker.shares.pile(question), rubric_of(marker.gradebook, question)
    answers = pile.answers if is_staff() else marker.own(pile)
    context = {
        "question": question,
        "pile": pile,
        "answers": [(answer, marker.name_on(answer)) for answer in answers],
        "own": Progress.of(marker.own(pile)),
        "rubric": rubric,
        "rows": [(item.number, item.label, f"{item.points:g}") for item in rubric],
        "uses": {i.number: sum(i.number in a.entry.ticks for a in pile.answers) for i in rubric},
        "version": sha256(ascii(rubric)),
        "comments": marks.reusable_comments(marker.gradebook, question),
        "is_frozen": marker.is_frozen(question),
        "is_anonymous": marker.served.marking.anonymous,
        "moved": request.args.get("moved", type=int),
        "problem": "",
    }
    return page("marking/question", **context | more)


@routes.get("/questions/<cell_id>")
def question(cell_id: str) -> str:
    parts().leases.give_up(flask.g.account.name)
    with as_marker() as marker:
        return _question_page(marker, marker.question(cell_id))


@routes.post("/questions/<cell_id>/rubric")
def rubric(cell_id: str) -> Response | tuple[str, int]:
    columns = (map(as_typed, request.form.getlist(name)) for name in ("label", "points"))
    rows = list(zip(request.form.getlist("number", int), *columns, strict=False))
    with as_marker() as marker:
        gradebook, asked = marker.gradebook, marker.question(cell_id)
        lock_assignment(gradebook, asked.assignment)
        if typed("version") != sha256(ascii(rubric_of(gradebook, asked))):
            gradebook.db.rollback()
            problem = "someone else has just changed the rubric; here it is, without your changes"
            return _question_page(marker, asked, problem=problem), 409
        try:
            require_unfrozen(gradebook, asked.assignment)
            moved = change_rubric(gradebook, asked, _items(rows), Author(marker.me, typed("why")))
        except CourseError as error:
            gradebook.db.rollback()
            draft = [row for row in rows if any(row)]
            return _question_page(marker, asked, problem=str(error), rows=draft), 400
        gradebook.db.commit()
        mirror_scores(marker.served.course, gradebook)
    return flask.redirect(flask.url_for(".question", cell_id=cell_id, moved=moved), 303)


def _items(rows: list[tuple[int, str, str]]) -> list[RubricItem]:
    """A row that has been emptied is an item to remove."""
    items = []
    for number, label, points in (row for row in rows if row[1] or row[2]):
        if (worth := number_in(points)) is None or not label:
            raise CourseError("an item needs both words and points; to remove it, empty both")
        items.append(RubricItem(number, " ".join(label.split()), worth))
    return items


@routes.post("/questions/<cell_id>/comments")
def forget_comment(cell_id: str) -> Response:
    with as_marker() as marker:
        marks.forget_comment(marker.gradebook, marker.question(cell_id), typed("text"))
        marker.gradebook.db.commit()
    return flask.redirect(flask.url_for(".question", cell_id=cell_id), 303)
