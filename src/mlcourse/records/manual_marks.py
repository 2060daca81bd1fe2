"""A manual mark belongs to the answer that it was given for, and to the points it was out of.

Formgrader says nothing when it saves a mark, except that it clears `needs_manual_grade`. So a mark
without that flag is for the work that was last graded, which is what Formgrader was showing.
"""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.notebooks import grade_id
from mlcourse.judging.provenance import sha256
from mlcourse.judging.results import ANSWER_CHARACTERS, Mark, NotebookResult
from mlcourse.records.findings import answer_digest, find_mark
from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.registered import graded_cells
from mlcourse.records.results import stored_findings
from mlcourse.records.schema import commented_answers, marked_answers, results
from mlcourse.records.stock import GradedCopy


@dataclass(frozen=True)
class MarkedAnswer:
    """Digests of the whole submission, of what the cell is about, and of the answer's text.

    The last serves where the judge left no digest. Whatever is unknown is empty.
    """

    submission: str = ""
    digest: str = ""
    text: str = ""
    points: float | None = None

    def is_same(self, other: "MarkedAnswer") -> bool:
        if self.submission == other.submission:
            return True
        if self.digest:
            return self.digest == other.digest
        return bool(self.text) and self.text == other.text


def _answer(submission: str, mark: Mark | None, points: float | None) -> MarkedAnswer:
    if mark is None:
        return MarkedAnswer(submission, points=points)
    return MarkedAnswer(
        submission, mark.digest, "" if mark.pictures else _text(mark.answer), points
    )


def _text(answer: str) -> str:
    return sha256(answer) if 0 < len(answer) < ANSWER_CHARACTERS else ""


def has_mark(grade: Any) -> bool:
    return grade.manual_score is not None or bool(grade.extra_credit)


def tie_to_answer(gradebook: api.Gradebook, grade: api.Grade, cell: api.BaseCell) -> None:
    """Record now what a mark was given for, as the findings are about to lose its cell."""
    db, submission = gradebook.db, grade.notebook.assignment_id
    row = db.execute(marked_answers.select().filter_by(grade_id=grade.id)).first()
    if not has_mark(grade) or (row and grade.needs_manual_grade):
        return
    digest = db.scalar(sql.select(results.c.work).filter_by(submission_id=submission))
    mark = find_mark(stored_findings(gradebook, submission), cell.notebook.name, cell.name)
    if mark or not row:
        given = _answer(digest or "", mark, mark.points if mark else cell.max_score)
        db.execute(marked_answers.delete().filter_by(grade_id=grade.id))
        db.execute(marked_answers.insert(), {"grade_id": grade.id, "changed": "", **asdict(given)})


class ManualMarks:
    """Those of one submission, while its new result is about to replace the last."""

    def __init__(
        self, gradebook: api.Gradebook, submission_id: str, digest: str, copy: GradedCopy
    ) -> None:
        self.gradebook, self.db = gradebook, gradebook.db
        self.submission_id, self.digest, self.copy = submission_id, digest, copy

    def carry_over(self, result: NotebookResult, cell: str, grade: Any) -> bool:
        """Record what the mark in `grade` was given for. Return whether it is in doubt."""
        if not has_mark(grade):
            return False
        change, given = self.compare(result, cell, grade)
        self.db.execute(marked_answers.delete().filter_by(grade_id=grade.id))
        row = {"grade_id": grade.id, "changed": change, **asdict(given)}
        self.db.execute(marked_answers.insert(), row)
        return bool(change)

    def compare(self, result: NotebookResult, cell: str, grade: Any) -> tuple[str, MarkedAnswer]:
        """What has changed since the mark was given, if anything, and what it was given for."""
        mark = find_mark([result], result.name, cell)
        now = _answer(self.digest, mark, self.copy.registered.cells[result.name][cell].points)
        given = self._given_for(grade, result.name, cell, mark)
        change = ""
        if not given.is_same(now):
            change = "answer"
        elif grade.manual_score is not None and given.points not in (None, now.points):
            change = "points"
        elif now.digest:
            given = now
        return change, given

    def tie_comment(self, notebook: str, cell: str, comment: Any) -> None:
        """Record what a comment that is new since the last grading was written on."""
        key = {"comment_id": comment.id, "text": sha256(ascii(comment.manual_comment))}
        digest = answer_digest(self._last_results, notebook, cell)
        if digest and not rows_of(self.gradebook, commented_answers, **key):
            put(self.gradebook, commented_answers, **key, digest=digest)

    @property
    def cause_of_regrade(self) -> str:
        if self._last_digest == self.digest:
            return "the tests, the seed or the grader changed"
        return "other work was handed in" if self._last_digest else "stock nbgrader had graded it"

    def _given_for(self, grade: Any, notebook: str, cell: str, mark: Mark | None) -> MarkedAnswer:
        shown = self._shown(notebook, cell, mark)
        row = self.db.execute(marked_answers.select().filter_by(grade_id=grade.id)).first()
        if row is None:
            return shown
        kept = MarkedAnswer(row.submission, row.digest, row.text, row.points)
        if row.changed and grade.needs_manual_grade:
            return kept
        # The cell was left out when this work was last graded, so nobody was shown it.
        if shown.points is None and any(r.marks for r in self._last_results if r.name == notebook):
            return kept
        # A fault of the grader's leaves no findings, though the work is the same.
        if not shown.digest and kept.submission == shown.submission:
            return replace(kept, points=shown.points)
        return shown

    def _shown(self, notebook: str, cell: str, new: Mark | None) -> MarkedAnswer:
        """The work as it was last graded."""
        if last := find_mark(self._last_results, notebook, cell):
            return _answer(self._last_digest, last, last.points)
        page = self.copy.notebooks.get(notebook, {"cells": []})
        points = seen.points if (seen := graded_cells(page).get(cell)) else None
        if self._last_digest:
            return MarkedAnswer(self._last_digest, points=points)
        if not self.copy.has_other_work():
            return MarkedAnswer(self.digest, points=points)
        sources = {grade_id(one): one["source"] for one in page["cells"]}
        text = sources.get(new.answer_cell, "") if new and new.answer_cell else ""
        return MarkedAnswer(text=_text(text), points=points)

    @cached_property
    def _last_digest(self) -> str:
        query = sql.select(results.c.work).filter_by(submission_id=self.submission_id)
        return self.db.scalar(query) or ""

    @cached_property
    def _last_results(self) -> list[NotebookResult]:
        return stored_findings(self.gradebook, self.submission_id)
