"""What there is to mark, how far each marker has come, and a question's rubric."""

from collections import Counter
from typing import Any

import flask
from werkzeug.wrappers import Response

from mlcourse.actions.rubrics import RubricChanged, set_rubric
from mlcourse.records.access import Role
from mlcourse.records.marking import marks
from mlcourse.records.marking.answers import questions_of
from mlcourse.records.marking.prompts import in_order
from mlcourse.records.marking.rubrics import rubric_of, rubric_version
from mlcourse.records.outside import outside_names
from mlcourse.web.class_record import ByStudent
from mlcourse.web.context import is_staff, page, parts
from mlcourse.web.forms import form_action, operation, outcome_of, requester
from mlcourse.web.marking.marker import Marker, Progress, as_marker
from mlcourse.web.marking.outstanding import Outstanding
from mlcourse.web.marking.regrades import waiting_requests
from mlcourse.web.marking.rubric_form import refused_rows, rows_of, sent_items
from mlcourse.web.typed import typed

routes = flask.Blueprint("marking", __name__, url_prefix="/marking")


def _section(
    marker: Marker, name: str, term: ByStudent
) -> tuple[list[tuple[Any, ...]], Outstanding] | None:
    """For each question with answers: this marker's progress, everyone's, and each marker's."""
    questions, rows = questions_of(marker.gradebook, name), []
    piles = {one: marker.shares.light_pile(one) for one in questions}
    wanted = [
        question
        for question, pile in piles.items()
        if any(question.is_by_hand or answer.is_waiting for answer in pile.answers)
    ]
    for question in in_order(marker.served.course, name, wanted):
        pile = piles[question]
        by_marker = {who: Progress.of(pile.of(who)) for who in sorted({*pile.owners.values()})}
        rows.append((question, Progress.of(marker.own(pile)), Progress.of(pile.answers), by_marker))
    outstanding = Outstanding.of(name, term)
    will_have_answers = outstanding.is_open and any(one.is_by_hand for one in questions)
    return (rows, outstanding) if rows or outstanding.has_arrived or will_have_answers else None


@routes.get("")
def home() -> str:
    parts().leases.give_up(flask.g.account.name)
    with as_marker() as marker:
        gradebook, term = marker.gradebook, parts().grades.of_term()
        names = sorted({one.name for one in gradebook.assignments} - set(outside_names(gradebook)))
        return page(
            "marking/home",
            assignments={name: found for name in names if (found := _section(marker, name, term))},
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
    lines = [f"{name} has a share and no link; give one on the Students page" for name in unknown]
    return [*served.problems, *(f"{line}." for line in (*marker.shares.problems, *lines))]


@routes.get("/questions/<cell_id>")
def question(cell_id: str) -> str:
    parts().leases.give_up(flask.g.account.name)
    with as_marker() as marker:
        asked = marker.question(cell_id)
        pile, rubric = marker.shares.pile(asked), rubric_of(marker.gradebook, asked)
        own, is_refused = marker.own(pile), "problem" in flask.g
        is_outdone = "is_outdone" in flask.g
        return page(
            "marking/question",
            question=asked,
            pile=pile,
            answers=[
                (a, marker.name_of(asked.assignment, a.student))
                for a in (pile.answers if is_staff() else own)
            ],
            own=Progress.of(own),
            taken=parts().leases.all_taken(marker.me, [one.id for one in own if one.is_waiting]),
            outstanding=Outstanding.of(asked.assignment, parts().grades.of_term()),
            rubric=rubric,
            rows=refused_rows(rubric) if is_refused else rows_of(rubric),
            is_outdone=is_outdone,
            uses=Counter(number for answer in pile.answers for number in answer.entry.ticks),
            # The old version goes back, so that a conflict cannot hide behind another error.
            version=typed("version") if is_refused and not is_outdone else rubric_version(rubric),
            comments=marks.reusable_comments(marker.gradebook, asked),
            is_frozen=marker.is_frozen(asked),
            is_anonymous=marker.served.marking.anonymous,
        )


@routes.post("/questions/<cell_id>/rubric")
@form_action(question)
def rubric(cell_id: str) -> str | tuple[str, int]:
    try:
        with operation() as (course, gradebook):
            asked, seen = Marker(gradebook).question(cell_id), typed("version")
            change = set_rubric(course, gradebook, requester(), asked, sent_items(), seen)
    except RubricChanged as error:
        flask.g.problem, flask.g.is_outdone = str(error), True
        return question(cell_id), 409
    if not change.is_new:
        return outcome_of(change)
    return f"The rubric is saved. Marks that changed: {len(change.moves)}."


@routes.post("/questions/<cell_id>/comments")
def forget_comment(cell_id: str) -> Response:
    with as_marker() as marker:
        marks.forget_comment(marker.gradebook, marker.question(cell_id), typed("text"))
        marker.gradebook.db.commit()
    return flask.redirect(flask.url_for(".question", cell_id=cell_id), 303)
