"""Scores from outside the notebooks, such as those of a paper exam. The caller commits.

They are the manual marks of an nbgrader assignment that has one task and no files.
"""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.times import utc_now
from mlcourse.records import schema
from mlcourse.records.gradebook import gradebook_file, is_sqlite, open_gradebook, put
from mlcourse.records.marking.history import Author, record_change, score_of

CELL = "score"
_ASSIGNMENTS, _NOTEBOOKS = api.Assignment.__table__, api.Notebook.__table__
_CELLS, _TASKS = api.BaseCell.__table__, api.TaskCell.__table__
_SUBMISSIONS, _SUBMITTED = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
_GRADES = api.Grade.__table__


def outside_names(gradebook: api.Gradebook) -> set[str]:
    query = sql.select(api.Assignment.name).join(schema.outside, schema.IS_OUTSIDE)
    return set(gradebook.db.scalars(query))


def outside_names_of_any_term(course: Course) -> set[str]:
    """The weights of a final grade may name an exam that this term has not yet held."""
    if not _has_gradebook(course):
        return set()
    with open_gradebook(course) as gradebook:
        return set(gradebook.db.scalars(sql.select(schema.outside.c.assignment)))


def _has_gradebook(course: Course) -> bool:
    return gradebook_file(course).exists() or not is_sqlite(course)


def require_not_outside(gradebook: api.Gradebook, name: str) -> None:
    if name in outside_names(gradebook):
        raise CourseError(
            f"{name} is the name of scores that were imported from a file, "
            "so it has no notebook, no dates and no work to hand in or mark"
        )


def require_no_scores_called(course: Course, name: str) -> None:
    """As `require_not_outside`, without making a gradebook where there is none."""
    if _has_gradebook(course):
        with open_gradebook(course) as gradebook:
            require_not_outside(gradebook, name)


def rows_of_scores(name: str) -> dict[sql.Table, sql.ColumnElement[bool]]:
    """Which rows hold them, besides the assignment's own."""
    assignment = sql.select(_ASSIGNMENTS.c.id).filter_by(name=name)
    has_notebook = _NOTEBOOKS.c.assignment_id.in_(assignment)
    notebook = sql.select(_NOTEBOOKS.c.id).where(has_notebook)
    cell = sql.select(_CELLS.c.id).where(_CELLS.c.notebook_id.in_(notebook))
    # Each comes before those that it refers to, so they can be deleted in this order.
    return {
        _GRADES: _GRADES.c.cell_id.in_(cell),
        _SUBMITTED: _SUBMITTED.c.notebook_id.in_(notebook),
        _SUBMISSIONS: _SUBMISSIONS.c.assignment_id.in_(assignment),
        _TASKS: _TASKS.c.id.in_(cell),
        _CELLS: _CELLS.c.notebook_id.in_(notebook),
        _NOTEBOOKS: has_notebook,
        schema.outside: schema.outside.c.assignment == name,
    }


def add_outside(gradebook: api.Gradebook, name: str, points: float) -> None:
    assignment = api.Assignment(name, course_id=gradebook.course_id)
    notebook = api.Notebook(name=CELL, assignment=assignment)
    task = api.TaskCell(name=CELL, notebook=notebook, max_score=points, cell_type="markdown")
    gradebook.db.add_all([assignment, notebook, task])
    gradebook.db.flush()
    put(gradebook, schema.outside, assignment=name, assignment_id=assignment.id, changed=utc_now())
    # Even if the config publishes every assignment, since these may come in several files.
    put(gradebook, schema.schedules, assignment=name, published=False, frozen=None)


class OutsideScores:
    """Those of one exam, as they were when this was made."""

    def __init__(self, gradebook: api.Gradebook, name: str) -> None:
        self._gradebook, self._name = gradebook, name
        query = sql.select(_NOTEBOOKS.c.assignment_id, _CELLS.c.notebook_id, _TASKS)
        query = query.select_from(_TASKS.join(_CELLS).join(_NOTEBOOKS))
        self._task = gradebook.db.execute(query.where(rows_of_scores(name)[_NOTEBOOKS])).one()
        query = sql.select(_SUBMISSIONS.c.student_id, _SUBMITTED.c.assignment_id, _GRADES)
        query = query.select_from(_GRADES.join(_SUBMITTED).join(_SUBMISSIONS))
        found = gradebook.db.execute(query.where(_GRADES.c.cell_id == self._task.id))
        self._grades = {row.student_id: row for row in found}
        self.points: float = self._task.max_score
        self.scores = {
            student: score_of(None, row.manual_score, row.extra_credit)
            for student, row in self._grades.items()
        }

    def save(self, scores: Mapping[str, float | None], points: float, by: Author) -> int:
        """None takes a student's score away. Return how many scores are new or changed."""
        db, count = self._gradebook.db, 0
        for student, score in scores.items():
            if score != self.scores.get(student) or (score is None and student in self.scores):
                self._save_one(student, score, by)
                count += 1
        if count or points != self.points:
            db.execute(_TASKS.update().filter_by(id=self._task.id), {"max_score": points})
            put(self._gradebook, schema.outside, assignment=self._name, changed=utc_now())
        return count

    def remove(self, by: Author) -> None:
        self.save(dict.fromkeys(self.scores), self.points, by)
        db = self._gradebook.db
        for table, chosen in rows_of_scores(self._name).items():
            db.execute(table.delete().where(chosen))
        db.execute(_ASSIGNMENTS.delete().filter_by(name=self._name))
        for table in schema.schedules, schema.allowances:
            db.execute(table.delete().filter_by(assignment=self._name))

    def _save_one(self, student: str, score: float | None, by: Author) -> None:
        db, old = self._gradebook.db, self._grades.get(student)
        mark = {"manual_score": score, "extra_credit": None, "needs_manual_grade": False}
        key = old.id if old else self._add_grade(student, mark)
        place = {"grade_id": key, "assignment": self._name, "student_id": student, "cell": CELL}
        record_change(self._gradebook, by, self.scores.get(student), score, **place)
        if old and score is None:
            db.execute(_GRADES.delete().filter_by(id=key))
            db.execute(_SUBMITTED.delete().filter_by(id=old.notebook_id))
            db.execute(_SUBMISSIONS.delete().filter_by(id=old.assignment_id))
        elif old:
            db.execute(_GRADES.update().filter_by(id=key), mark)

    def _add_grade(self, student: str, mark: dict[str, Any]) -> str:
        def add(table: sql.Table, **values: object) -> str:
            return self._gradebook.db.execute(table.insert(), values).inserted_primary_key[0]

        task = self._task
        submission = add(_SUBMISSIONS, assignment_id=task.assignment_id, student_id=student)
        submitted = add(_SUBMITTED, assignment_id=submission, notebook_id=task.notebook_id)
        return add(_GRADES, notebook_id=submitted, cell_id=task.id, **mark)
