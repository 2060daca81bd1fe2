"""The cells of an assignment that wait for a person."""

from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.records import reasons
from mlcourse.records.findings import stored_findings
from mlcourse.records.gradebook import marked_answers
from mlcourse.records.reasons import Review


class Waiting:
    def __init__(self, gradebook: api.Gradebook, assignment: api.Assignment) -> None:
        self.gradebook = gradebook
        self.several = len(assignment.notebooks) > 1
        self.names = {
            cell.id: (notebook.name, cell.name)
            for notebook in assignment.notebooks
            for cell in (*notebook.grade_cells, *notebook.task_cells)
        }
        submission, notebook, grade = api.SubmittedAssignment, api.SubmittedNotebook, api.Grade
        query = (
            sql.select(submission.student_id, grade.cell_id, grade.manual_score)
            .add_columns(grade.auto_score, grade.extra_credit, marked_answers.c.changed)
            .join(notebook, notebook.assignment_id == submission.id)
            .join(grade, grade.notebook_id == notebook.id)
            .outerjoin(marked_answers, marked_answers.c.grade_id == grade.id)
            .where(submission.assignment_id == assignment.id, grade.needs_manual_grade)
        )
        self.flagged: dict[str, list[Any]] = {}
        for row in sorted(gradebook.db.execute(query), key=lambda row: self.names[row.cell_id]):
            self.flagged.setdefault(row.student_id, []).append(row)

    def reviews(self, student: str, record: Any) -> list[Review]:
        """`record` is the student's row of `results`, if there is one."""
        flagged = self.flagged.get(student, [])
        unread = {}
        if flagged and record is not None and record.review:
            found = stored_findings(self.gradebook, record.submission_id)
            unread = {result.name: result.review for result in found if result.review}
        problems, old, unmarked = [], [], []
        for row in flagged:
            notebook, name = self.names[row.cell_id]
            cell = f"{name} in {notebook}.ipynb" if self.several else name
            extra_alone = row.extra_credit and row.auto_score is not None
            if notebook in unread:
                problems.append(unread[notebook])
            if row.changed and (row.manual_score is not None or extra_alone):
                old.append(reasons.old_mark(cell, row.changed, row.manual_score, row.extra_credit))
            elif row.manual_score is None and notebook not in unread:
                unmarked.append(cell)
        first = (
            [reasons.not_run("; ".join(dict.fromkeys(problems)), record.retry)] if problems else []
        )
        return first + old + [reasons.unmarked(unmarked)] * bool(unmarked)
