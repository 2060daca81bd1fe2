"""One answer, with all that its marker needs beside it."""

from dataclasses import dataclass
from typing import Any, Self

import flask
from flask import request

from mlcourse.course.errors import CourseError
from mlcourse.course.notebooks import Cell
from mlcourse.judging.results import ANSWER_CHARACTERS
from mlcourse.notebook_kit.faults import FAULTS
from mlcourse.records.marking.answers import Answer, Entry, finding_for, version_of
from mlcourse.records.marking.history import history
from mlcourse.records.marking.marks import reusable_comments
from mlcourse.records.marking.prompts import Prompt, prompts
from mlcourse.records.marking.regrades import regrade_requests
from mlcourse.records.marking.rubrics import rubric_of
from mlcourse.records.marking.shares import Pile
from mlcourse.reports.blocks import code_block, prose_block
from mlcourse.web.context import page, parts
from mlcourse.web.marking.marker import Marker, Progress
from mlcourse.web.marking.outstanding import has_newer_work
from mlcourse.web.typed import as_typed, number_in, typed

_BETWEEN = "\n\n"


@dataclass(frozen=True)
class Draft:
    """The form as it was filled in. The comment is those `reused`, and then the marker's `own`."""

    ticks: frozenset[int]
    other: str
    reused: list[str]
    own: str
    why: str = ""
    reply: str = ""
    keep: bool = False
    is_for_earlier: bool = False

    @classmethod
    def sent(cls) -> Self:
        form = request.form
        reused = list(map(as_typed, form.getlist("reuse")))
        texts = typed("comment"), typed("why"), typed("reply")
        ticks = frozenset(form.getlist("item", int))
        return cls(ticks, typed("other"), reused, *texts, "keep" in form, "earlier" in form)

    @classmethod
    def of(cls, entry: Entry, reusable: list[str]) -> Self:
        reused, rest = [], as_typed(entry.comment) + _BETWEEN
        for text in reusable:
            if rest.startswith(text + _BETWEEN):
                reused.append(text)
                rest = rest.removeprefix(text + _BETWEEN)
        other = "" if entry.other is None else f"{entry.other:.10g}"
        return cls(entry.ticks, other, reused, rest.strip())

    def entry(self) -> Entry:
        other, comment = (
            number_in(self.other),
            _BETWEEN.join(filter(None, [*self.reused, self.own])),
        )
        return Entry(self.ticks, (other or None) if self.ticks else other, comment)


def reason_is_needed(marker: Marker, answer: Answer) -> bool:
    """To change a mark, unless it is one's own and no student has been shown it."""
    is_published = marker.served.rules(answer.question.assignment).published
    return not answer.is_waiting and (is_published or answer.marker != marker.me)


def answer_page(
    marker: Marker, answer: Answer, pile: Pile[Answer], draft: Draft | None = None, **more: Any
) -> str:
    gradebook, question = marker.gradebook, answer.question
    finding, reusable = finding_for(gradebook, answer), reusable_comments(gradebook, question)
    # A mark for an answer that has since been emptied is not offered again.
    is_emptied = bool(answer.changed and finding and not finding.attempted)
    draft = draft or Draft.of(Entry(other=0) if is_emptied else answer.entry, reusable)
    own = marker.own(pile)
    requests = regrade_requests(gradebook, grade_id=answer.id)
    asking = next((one for one in requests if not one.answered), None)
    prompt = _prompt(marker, answer)
    context = {
        "answer": answer,
        "question": question,
        "finding": finding,
        "name": marker.name_of(question.assignment, answer.student),
        "asked": _html(prompt.asked),
        "model_answer": _html(prompt.model_answer),
        "rubric": rubric_of(gradebook, question),
        "reusable": list(dict.fromkeys([*reusable, *draft.reused])),
        "draft": draft,
        "is_emptied": is_emptied,
        "has_newer_work": has_newer_work(answer),
        "version": version_of(answer, finding),
        "progress": Progress.of(own),
        "previous": _link(max((one.id for one in own if one.id < answer.id), default=None)),
        "following": _link(min((one.id for one in own if one.id > answer.id), default=None)),
        "also_open": parts().leases.take(marker.me, answer.id),
        "requests": requests,
        "asking": asking,
        "is_locked": marker.is_frozen(question) and not asking,
        "needs_reason": reason_is_needed(marker, answer) and not asking,
        "changes": history(gradebook, grade_id=answer.id),
        "faults": FAULTS,
        "longest_answer": ANSWER_CHARACTERS,
        "problem": "",
        "conflict": "",
    }
    return page("marking/answer", **context | more)


def _prompt(marker: Marker, answer: Answer) -> Prompt:
    question = answer.question
    try:
        found = prompts(marker.served.course, question.assignment, question.notebook)
    except CourseError:  # Marking need not stop while someone edits the source notebook.
        found = {}
    return found.get(question.cell, Prompt())


def _html(cell: Cell | None) -> str:
    if not cell:
        return ""
    return (code_block(cell) if cell["cell_type"] == "code" else prose_block(cell, {})).body


def _link(grade_id: str | None) -> str:
    return flask.url_for("answers.answer", grade_id=grade_id) if grade_id else ""
