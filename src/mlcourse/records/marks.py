"""Read each submission's totals from nbgrader's tables, and the cells that wait for a person."""

from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.records import reasons
from mlcourse.records.groups import Groups, superseded
from mlcourse.records.reasons import Review
from mlcourse.records.results import COLUMNS, Result, stored_findings
from mlcourse.records.schema import marked_answers, results
from mlcourse.records.standing import Marks


def read_marks(
    gradebook: api.Gradebook,
    names: Collection[str],
    is_wanted: Callable[[Any, Any], Any],
    groups: Groups,
) -> dict[tuple[str, str], Marks]:
    """By assignment and student. `is_wanted` gives a condition on those two columns."""
    work, notebook, grade = api.SubmittedAssignment, api.SubmittedNotebook, api.Grade
    chosen = (
        sql.select(api.Assignment.name, work.student_id)
        .select_from(work)
        .join(api.Assignment)
        .where(api.Assignment.name.in_(names))
        .where(is_wanted(api.Assignment.name, work.student_id))
    )
    notebooks = chosen.join(notebook, notebook.assignment_id == work.id)
    score = sql.select(sql.func.sum(grade.score)).where(grade.notebook_id == notebook.id)
    found: dict[tuple[str, str], Marks] = {}
    query = notebooks.add_columns(
        notebook.id, score.scalar_subquery(), notebook.late_submission_penalty
    )
    query = query.add_columns(work.id, work.timestamp, work.extension)
    for name, student, key, total, penalty, *submission in gradebook.db.execute(query):
        marks = found.setdefault((name, student), Marks(*submission))
        marks.totals[key], marks.penalties[key] = total or 0.0, penalty or 0.0
    query = chosen.add_columns(*COLUMNS).join(results, results.c.submission_id == work.id)
    for name, student, *values in gradebook.db.execute(query):
        if (name, student) in found:
            found[name, student].result = Result(*values)
    cell, flagged = api.BaseCell.__table__, defaultdict(list)
    query = (
        notebooks.add_columns(api.Notebook.name.label("notebook"), cell.c.name.label("cell"))
        .add_columns(grade.manual_score, grade.auto_score, grade.extra_credit, grade.score)
        .add_columns(marked_answers.c.changed)
        .join(grade, grade.notebook_id == notebook.id)
        .join(cell, cell.c.id == grade.cell_id)
        .join(api.Notebook, api.Notebook.id == notebook.notebook_id)
        .outerjoin(marked_answers, marked_answers.c.grade_id == grade.id)
        .where(grade.needs_manual_grade)
    )
    for row in sorted(gradebook.db.execute(query), key=lambda row: (row.notebook, row.cell)):
        flagged[row.name, row.student_id].append(row)
    # A grader may have added a submission since the first query.
    for key in flagged.keys() & found.keys():
        marks, rows = found[key], flagged[key]
        marks.waiting = _waiting(gradebook, marks, rows)
        marks.unsettled = sum(r.score for r in rows if r.changed or r.manual_score is None)
    _note_superseded(gradebook, found, groups)
    return found


def _note_superseded(
    gradebook: api.Gradebook, found: dict[tuple[str, str], Marks], groups: Groups
) -> None:
    rivals = defaultdict(list)
    for name, who in found:
        if sum((name, member) in found for member in groups.members(name, who)) > 1:
            rivals[name].append(who)
    for name, students in rivals.items():
        for who in superseded(gradebook, name, students):
            found[name, who].is_superseded = True


def _waiting(gradebook: api.Gradebook, marks: Marks, flagged: list[Any]) -> list[Review]:
    result, unread = marks.result, {}
    if result and result.review:
        findings = stored_findings(gradebook, result.submission_id)
        unread = {one.name: one.review for one in findings if one.review}
    problems = dict.fromkeys(unread[row.notebook] for row in flagged if row.notebook in unread)
    reviews = [reasons.not_run("; ".join(problems), result.retry)] if result and problems else []
    unmarked = []
    for row in flagged:
        cell = f"{row.cell} in {row.notebook}.ipynb" if len(marks.totals) > 1 else row.cell
        extra_alone = row.extra_credit and row.auto_score is not None
        if row.changed and (row.manual_score is not None or extra_alone):
            reviews.append(reasons.old_mark(cell, row.changed, row.manual_score, row.extra_credit))
        elif row.manual_score is None and row.notebook not in unread:
            unmarked.append(cell)
    return [*reviews, reasons.unmarked(unmarked)] if unmarked else reviews
