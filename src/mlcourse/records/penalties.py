"""Keep the late penalties that nbgrader stores equal to those that we work out."""

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.folder import Course
from mlcourse.records.allowances import Allowances
from mlcourse.records.late import late_rules, penalty_for


def apply_late_policy(course: Course, gradebook: api.Gradebook, only: str = "") -> None:
    """Follow marks, dates and allowances. `only` is one student's id, if no other has changed."""
    rules, allowances = late_rules(course), Allowances.read(gradebook)
    notebook, submission = api.SubmittedNotebook, api.SubmittedAssignment
    score = sql.select(sql.func.sum(api.Grade.score)).where(api.Grade.notebook_id == notebook.id)
    query = (
        sql.select(notebook.id, notebook.late_submission_penalty, score.scalar_subquery())
        .add_columns(api.Assignment.name, submission.student_id, submission.timestamp)
        .join(submission, submission.id == notebook.assignment_id)
        .join(api.Assignment, api.Assignment.id == submission.assignment_id)
        .where(
            (submission.timestamp > api.Assignment.duedate)
            | notebook.late_submission_penalty.is_not(None),
            api.Assignment.name.not_in(allowances.frozen),
            submission.student_id == only if only else sql.true(),
        )
    )
    changes = []
    for row_id, stored, total, name, student, at in gradebook.db.execute(query).all():
        late = allowances.lateness(rules, name, student, at).charged
        if (penalty := penalty_for(rules.policy, student, total or 0.0, late)) != stored:
            changes.append({"id": row_id, "late_submission_penalty": penalty})
    if changes:
        gradebook.db.execute(sql.update(notebook), changes)
        gradebook.db.commit()
