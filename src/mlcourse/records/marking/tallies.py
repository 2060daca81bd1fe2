"""Which answers of the whole term need a person, in one query and without their marks."""

from collections import defaultdict
from typing import NamedTuple

import sqlalchemy as sql
from nbgrader import api

from mlcourse.records.results import stored_findings
from mlcourse.records.schema import marked_answers, results


class Tally(NamedTuple):
    """As much of an `Answer` as it takes to count it and to give it to a marker."""

    id: str
    student: str
    is_waiting: bool


def tallies(gradebook: api.Gradebook) -> dict[str, list[Tally]]:
    """By the id of the question's cell: each answer that has `needs_person`, whoever wrote it."""
    grade, notebook = api.Grade.__table__, api.SubmittedNotebook.__table__
    work, cell = api.SubmittedAssignment.__table__, api.BaseCell.__table__
    has_changed = sql.exists().where(
        marked_answers.c.grade_id == grade.c.id, marked_answers.c.changed != ""
    )
    is_flagged, is_marked = grade.c.needs_manual_grade, grade.c.manual_score.is_not(None)
    is_waiting = is_flagged & (~is_marked | has_changed)
    answer_cells = sql.select(cell.c.notebook_id, cell.c.name).where(cell.c.type != "GradeCell")
    by_hand = sql.select(cell.c.id).where(
        sql.tuple_(cell.c.notebook_id, cell.c.name).in_(answer_cells)
    )
    query = (
        sql.select(grade.c.cell_id, grade.c.id, work.c.student_id, is_waiting)
        .select_from(grade.join(notebook).join(work))
        .where(grade.c.auto_score.is_(None) | is_waiting | is_marked & grade.c.cell_id.in_(by_hand))
    )
    found, unread = defaultdict(list), _unread(gradebook)
    for cell_id, grade_id, student, waits in gradebook.db.connection().execute(query).all():
        if grade_id not in unread:
            found[cell_id].append(Tally(grade_id, student, bool(waits)))
    return {cell_id: sorted(own) for cell_id, own in found.items()}


def _unread(gradebook: api.Gradebook) -> set[str]:
    """The grades that wait because their notebook could not be read."""
    grade, notebook, found = api.Grade, api.SubmittedNotebook, set[str]()
    troubled = sql.select(results.c.submission_id).where(results.c.review != "")
    for submission in filter(None, gradebook.db.scalars(troubled).all()):
        names = [one.name for one in stored_findings(gradebook, submission) if one.review]
        query = (
            sql.select(grade.id).join(notebook).join(api.Notebook).where(grade.needs_manual_grade)
        )
        query = query.where(notebook.assignment_id == submission, api.Notebook.name.in_(names))
        found.update(gradebook.db.scalars(query))
    return found
