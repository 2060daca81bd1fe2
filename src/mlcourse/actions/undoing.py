"""Undo a change that the log holds. That is a change too, and can be undone in its turn."""

from collections.abc import Sequence

import sqlalchemy as sql
from nbgrader import api

from mlcourse.actions.changes import Change, Requester, changing
from mlcourse.actions.enrolling import require_no_record_lost
from mlcourse.actions.renaming import undo_rename
from mlcourse.actions.rubrics import add_rubric_undoing
from mlcourse.actions.settings import add_undoing
from mlcourse.actions.taking_back import TakingBack
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.records import schema
from mlcourse.records.change_log import DATES_AND_ALLOWANCES, Difference, Scope, restore
from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.schedule import frozen_assignments, require_unfrozen


def undo(course: Course, gradebook: api.Gradebook, by: Requester, number: int) -> Change:
    """`number` is the change's id in the log."""
    entry = next(iter(rows_of(gradebook, schema.change_log, id=number)), None)
    if not (entry and entry.can_undo):
        raise CourseError("that change cannot be undone")
    if entry.undone_by:
        raise CourseError(f"{entry.undone_by} has undone that change already")
    if "rename" in entry.undo:
        return undo_rename(course, gradebook, by, entry)
    rows = entry.undo["rows"]
    students = [entry.student_id] if entry.student_id else []
    change = Change(f"Undo: {entry.words}", entry.assignment, students, _scope_of(rows))
    if "settings" in entry.undo:
        course = Course.open(course.root)
        add_undoing(course, gradebook, change, entry.undo["settings"])
    if work := "attempt" in entry.undo and TakingBack.plan(course, gradebook, change, entry.undo):
        rows = work.returning
    rework = (cell := entry.undo.get("rubric")) and add_rubric_undoing(gradebook, change, cell)
    with changing(course, gradebook, by, change):
        frozen = frozen_assignments(gradebook)
        require_no_record_lost(course, gradebook, rows)
        restore(gradebook, rows, by.author)
        if work:
            work.write(gradebook)
        if rework:
            rework(by.author)
        if entry.assignment in frozen:
            require_unfrozen(gradebook, entry.assignment)
        put(gradebook, schema.change_log, id=number, undone_by=by.who)
    if work:
        work.follow_in_files(course, gradebook)
    return change


def _scope_of(rows: Sequence[Difference]) -> Scope:
    scope = {}
    for table in (one for one in schema.every_table() if one not in DATES_AND_ALLOWANCES):
        if keys := [tuple(one["key"].values()) for one in rows if one["table"] == table.name]:
            scope[table] = sql.tuple_(*table.primary_key).in_(keys)
    return scope
