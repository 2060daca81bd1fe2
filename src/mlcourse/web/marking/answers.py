"""Open an answer, save its mark, and go on to the next."""

from dataclasses import replace

import flask
from flask import request
from markupsafe import Markup
from werkzeug.exceptions import NotFound
from werkzeug.wrappers import Response

from mlcourse.actions.filing import mirror_scores
from mlcourse.actions.marks import give_mark
from mlcourse.course.errors import CourseError
from mlcourse.records.gradebook import lock_assignment
from mlcourse.records.marking import marks
from mlcourse.records.marking.answers import Answer, Entry, assignment_of, finding_for, version_of
from mlcourse.records.marking.history import Author
from mlcourse.records.marking.regrades import answer_regrade, regrade_requests
from mlcourse.records.marking.rubrics import stored_rubric
from mlcourse.reports.blocks import Block, Outline
from mlcourse.reports.handed_in import notebook_blocks
from mlcourse.reports.rendering import render
from mlcourse.web.context import parts
from mlcourse.web.marking.answer_page import Draft, answer_page, reason_is_needed
from mlcourse.web.marking.marker import Marker, as_marker
from mlcourse.web.marking.outstanding import has_newer_work, students_with_newer_work
from mlcourse.web.typed import as_typed, typed

routes = flask.Blueprint("answers", __name__, url_prefix="/marking")


@routes.get("/questions/<cell_id>/next")
def next_answer(cell_id: str) -> Response:
    after = request.args.get("after", "")
    with as_marker() as marker:
        pile = marker.shares.pile(marker.question(cell_id))
        waiting = [answer for answer in marker.own(pile) if answer.is_waiting]
    # One that newer work may replace is opened only if the marker asks, and no other is left.
    newer = students_with_newer_work(pile.question.assignment)
    wanted = [one for one in waiting if not (after and one.student in newer)]
    wanted.sort(key=lambda one: (one.student in newer, one.id <= after))
    found = parts().leases.take_first(marker.me, [one.id for one in wanted])
    if found:
        return flask.redirect(flask.url_for(".answer", grade_id=found), 303)
    return flask.redirect(flask.url_for("marking.question", cell_id=cell_id), 303)


@routes.get("/answers/<grade_id>")
def answer(grade_id: str) -> str:
    with as_marker() as marker:
        return answer_page(marker, *marker.answer(grade_id))


@routes.post("/answers/<grade_id>")
def save(grade_id: str) -> Response | tuple[str, int]:
    draft, request_id = Draft.sent(), request.form.get("request", 0, int)
    with as_marker() as marker:
        gradebook = marker.gradebook
        lock_assignment(gradebook, assignment_of(gradebook, grade_id))
        found, pile = marker.answer(grade_id)
        try:
            entry = draft.entry()
            entry = Entry(comment=entry.comment) if "clear" in request.form else entry
            if conflict := _conflict(marker, found, entry, request_id):
                gradebook.db.rollback()
                return answer_page(marker, found, pile, draft, conflict=conflict), 409
            _save(marker, found, entry, draft, request_id)
        except CourseError as error:
            gradebook.db.rollback()
            # The old version goes back, so that a conflict cannot hide behind this error.
            more = {"problem": str(error), "version": typed("version")}
            return answer_page(marker, found, pile, draft, **more), 400
        gradebook.db.commit()
        mirror_scores(marker.served.course, gradebook, [found.student])
    if request_id:
        return flask.redirect(flask.url_for("regrades.queue"), 303)
    following = flask.url_for(".next_answer", cell_id=found.question.id, after=grade_id)
    return flask.redirect(following, 303)


def _is_stored(answer: Answer, entry: Entry) -> bool:
    stored = replace(answer.entry, comment=as_typed(answer.entry.comment))
    return entry == stored and not answer.is_waiting


def _conflict(marker: Marker, answer: Answer, entry: Entry, request_id: int) -> str:
    """What has changed since the marker's page was drawn: `work`, `mark`, `request` or nothing."""
    seen, now = typed("version"), version_of(answer, finding_for(marker.gradebook, answer))
    if seen.partition("-")[0] != now.partition("-")[0]:
        return "work"
    waits = regrade_requests(marker.gradebook, grade_id=answer.id, id=request_id, answered=None)
    if request_id and not waits:
        return "request"
    return "mark" if seen != now and not _is_stored(answer, entry) else ""


def _save(marker: Marker, answer: Answer, entry: Entry, draft: Draft, request_id: int) -> None:
    gradebook, question = marker.gradebook, answer.question
    is_changed = request_id or not _is_stored(answer, entry)
    if is_changed and not draft.is_for_earlier and has_newer_work(answer):
        raise CourseError(
            "newer work of this student waits to be graded; go on to the next answer, "
            "or tick the box to mark this one"
        )
    if request_id:
        answer_regrade(gradebook, request_id, marker.me, draft.reply)
    if draft.keep:
        marks.check_length(draft.own, "a comment")
        marks.keep_comment(gradebook, question, draft.own)
    if _is_stored(answer, entry):
        return
    if not entry.is_mark and answer.auto is None and ("clear" not in request.form or request_id):
        raise CourseError("there is no mark yet: choose an item, or give points, even if 0")
    by = Author(marker.me, _reason(marker, answer, draft, request_id))
    rubric = stored_rubric(gradebook, question)
    give_mark(marker.served.course, gradebook, answer, entry, rubric, by, bool(request_id))


def _reason(marker: Marker, answer: Answer, draft: Draft, request_id: int) -> str:
    if request_id:
        return f"regrade request: {draft.reply}"
    if draft.why:
        return draft.why
    if reason_is_needed(marker, answer):
        raise CourseError("say why this mark changes")
    if answer.changed:
        return f"looked at again, after its {answer.changed} changed"
    return "first mark" if answer.is_waiting else "corrected by its marker"


@routes.get("/answers/<grade_id>/notebook")
def notebook(grade_id: str) -> str:
    with as_marker() as marker:
        found, _ = marker.answer(grade_id)
    try:
        blocks = notebook_blocks(marker.served.course, found)
    except CourseError as error:
        raise NotFound(f"{error}.") from error
    note = "As it was last handed in, with the outputs that were saved in it. Those are unchecked."
    blocks.insert(0, Block(Markup("<p>{}</p>").format(note), "remarks"))
    outline = Outline(f"The notebook of answer {found.label}", Markup(), [])
    return render("lesson.html", blocks=blocks, outline=outline, above=[], below=[], kind="work")
