"""Carry what markers gave a group over to the submission of the member whose work now counts."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.folder import Course
from mlcourse.judging.results import NotebookResult
from mlcourse.records import schema
from mlcourse.records.findings import answer_digest
from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.groups import Submission, group_submissions
from mlcourse.records.manual_marks import ManualMarks, has_mark
from mlcourse.records.marking.history import (
    BY_GRADING,
    BY_RUBRIC,
    BY_UNDO,
    Author,
    record_change,
    score_of,
)
from mlcourse.records.registered import Registered
from mlcourse.records.results import stored_findings
from mlcourse.records.standing import Standing
from mlcourse.records.stock import GradedCopy

_GRADES, _COMMENTS = api.Grade.__table__, api.Comment.__table__
_CARRIED = Author("mlcourse", "carried over from an earlier hand-in of the group")


class _Candidate(NamedTuple):
    """A mark for this very answer comes first, and then a person's latest word."""

    rank: tuple[bool, int, bool]
    grade: Any
    source: ManualMarks


class GroupMarks:
    """`own` has just been graded. The `others` are the partners', the last graded first.

    Those stay as they are, so that they are there again if the group ends.
    """

    def __init__(self, own: ManualMarks, others: Sequence[ManualMarks], **place: str) -> None:
        """`place` is the `assignment` and the `student_id` of `own`."""
        self.own, self.others, self.place = own, others, place
        self.gradebook, self.db = own.gradebook, own.db

    def take_grade(self, result: NotebookResult, name: str, cell: str) -> None:
        if not (own := self._row(_GRADES, self.own, cell)):
            return
        is_in_doubt = bool(has_mark(own) and own.needs_manual_grade)
        best = self._candidate(own, self.own, is_in_doubt)
        for other in self.others:
            if not (grade := self._row(_GRADES, other, cell)):
                continue
            is_in_doubt = has_mark(grade) and bool(other.compare(result, name, grade)[0])
            best = max(best, self._candidate(grade, other, is_in_doubt), key=lambda one: one.rank)
            moved = {"grade_id": own.id, "student_id": self.place["student_id"]}
            self.db.execute(schema.regrades.update().filter_by(grade_id=grade.id).values(moved))
        if best.source is not self.own:
            self._copy_grade(result, name, best, own)

    def take_comment(self, result: NotebookResult, name: str, cell: str) -> None:
        last = self.others[0]
        own, given = (self._row(_COMMENTS, marks, cell) for marks in (self.own, last))
        if not (own and given and given.manual_comment):
            return
        last.tie_comment(result.name, name, given)
        ties = rows_of(self.gradebook, schema.commented_answers, comment_id=given.id)
        now = answer_digest([result], result.name, name)
        if own.manual_comment and any(tie.digest != now for tie in ties):
            return
        put(self.gradebook, _COMMENTS, id=own.id, manual_comment=given.manual_comment)
        self._copy_row(schema.commented_answers, "comment_id", given.id, own.id)

    def _candidate(self, grade: Any, source: ManualMarks, is_in_doubt: bool) -> _Candidate:
        history = schema.changes
        query = sql.select(sql.func.max(history.c.id)).filter_by(grade_id=grade.id)
        is_automatic = history.c.who.endswith(BY_GRADING) | history.c.why.startswith(BY_RUBRIC)
        is_automatic |= history.c.why.startswith(BY_UNDO)
        last = self.db.scalar(query.where(~is_automatic)) or 0
        # To take a mark away is a person's word too.
        holds = not is_in_doubt and (has_mark(grade) or bool(last))
        return _Candidate((holds, last, has_mark(grade)), grade, source)

    def _copy_grade(self, result: NotebookResult, name: str, best: _Candidate, own: Any) -> None:
        given, change = best.grade, ""
        by_hand = {"manual_score": given.manual_score, "extra_credit": given.extra_credit}
        old = score_of(own.auto_score, own.manual_score, own.extra_credit)
        new = score_of(own.auto_score, *by_hand.values())
        record_change(self.gradebook, _CARRIED, old, new, grade_id=own.id, cell=name, **self.place)
        self.db.execute(schema.marked_answers.delete().filter_by(grade_id=own.id))
        if has_mark(given):
            change, answer = best.source.compare(result, name, given)
            tie = {"grade_id": own.id, "changed": change, **asdict(answer)}
            put(self.gradebook, schema.marked_answers, **tie)
        is_waiting = bool(change) or new is None
        put(self.gradebook, _GRADES, id=own.id, needs_manual_grade=is_waiting, **by_hand)
        self._copy_row(schema.workings, "grade_id", given.id, own.id)

    def _row(self, table: sql.Table, marks: ManualMarks, cell: str) -> Any:
        notebook = api.SubmittedNotebook
        query = table.select().filter_by(cell_id=cell).join(notebook)
        return self.db.execute(query.where(notebook.assignment_id == marks.submission_id)).first()

    def _copy_row(self, table: sql.Table, key: str, source: str, target: str) -> None:
        self.db.execute(table.delete().filter_by(**{key: target}))
        for row in rows_of(self.gradebook, table, **{key: source}):
            self.db.execute(table.insert(), row._asdict() | {key: target})


def pass_marks_on(
    course: Course,
    gradebook: api.Gradebook,
    name: str,
    to: Submission,
    others: Sequence[Submission],
) -> None:
    """To work that was graded earlier, and now has the group's marks with no new grading."""
    registered = Registered(gradebook, name)
    work = gradebook.db.scalar(sql.select(schema.results.c.work).filter_by(submission_id=to.id))
    own, *given = (
        ManualMarks(gradebook, one.id, work or "", GradedCopy(course, registered, one.student))
        for one in (to, *others)
    )
    marks = GroupMarks(own, given, assignment=name, student_id=to.student)
    for result in stored_findings(gradebook, to.id):
        notebook = gradebook.find_notebook(result.name, name)
        for cell in notebook.grade_cells + notebook.task_cells:
            marks.take_grade(result, cell.name, cell.id)
        for cell in notebook.solution_cells + notebook.task_cells:
            marks.take_comment(result, cell.name, cell.id)


def choose_marks(gradebook: api.Gradebook, row: Standing) -> None:
    """For a new group whose members were graded apart: whose marks it starts with.

    Final marks of the work that counts come first, and then any that a person has given.
    """
    kept = group_submissions(gradebook, row.assignment, row.members).get(row.student.id, [])
    results, notebook = schema.results, api.SubmittedNotebook

    def rank(one: Submission) -> tuple[bool, bool, bool]:
        query = sql.select(_GRADES).join(notebook).where(notebook.assignment_id == one.id)
        grades = gradebook.db.execute(query).all()
        work = gradebook.db.scalar(sql.select(results.c.work).filter_by(submission_id=one.id))
        is_current = bool(row.attempt and work == row.attempt.digest)
        is_final = is_current and not any(grade.needs_manual_grade for grade in grades)
        return is_final, any(map(has_mark, grades)), is_current

    if kept[1:] and (best := max(kept, key=rank)) != kept[0]:
        # With a new serial, it is the one that was graded last.
        for result in rows_of(gradebook, results, submission_id=best.id):
            gradebook.db.execute(results.delete().filter_by(serial=result.serial))
            values = {name: value for name, value in result._asdict().items() if name != "serial"}
            gradebook.db.execute(results.insert(), values)
