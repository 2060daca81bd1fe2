"""Undo a change that the log holds. That is a change too, and can be undone in its turn."""

from collections.abc import Sequence

import sqlalchemy as sql
from nbgrader import api

from mlcourse.actions.changes import Change, Requester, changing
from mlcourse.actions.enrolling import require_no_record_lost
from mlcourse.actions.grouping import remove_pages_of_leavers, start_new_groups
from mlcourse.actions.renaming import undo_rename
from mlcourse.actions.rubrics import add_rubric_undoing
from mlcourse.actions.settings import add_undoing
from mlcourse.actions.taking_back import TakingBack
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.records import schema
from mlcourse.records.allowances import Kind
from mlcourse.records.change_log import DATES_AND_ALLOWANCES, Difference, Scope, restore
from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.groups import read_groups
from mlcourse.records.loading import load
from mlcourse.records.marking.history import BY_UNDO, Author
from mlcourse.records.reasons import some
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
    regroups = any(one["table"] == schema.groups.name for one in rows)
    with changing(course, gradebook, by, change):
        frozen, groups = frozen_assignments(gradebook), read_groups(gradebook, entry.assignment)
        require_no_record_lost(course, gradebook, rows)
        # A mark that only comes back must not pass for a marker's latest word on a group's answer.
        cause = BY_UNDO if (work or rework) and groups.by_student else ""
        why = "; ".join(filter(None, [cause, by.author.why]))
        restore(gradebook, rows, Author(by.who, why))
        if work:
            work.write(course, gradebook)
        if rework:
            rework(by.author)
        for name in sorted(frozen & _kept_by_a_freeze(gradebook, entry.assignment, rows)):
            require_unfrozen(gradebook, name)
        for name in sorted(frozen_assignments(gradebook) - frozen):
            _require_work_of_frozen_grades(course, gradebook, name)
        if regroups:
            start_new_groups(course, gradebook, entry.assignment, groups)
        put(gradebook, schema.change_log, id=number, undone_by=by.who)
    if work:
        work.follow_in_files(course, gradebook)
    if regroups:
        remove_pages_of_leavers(course, gradebook, entry.assignment, groups)
    return change


def _kept_by_a_freeze(gradebook: api.Gradebook, name: str, rows: Sequence[Difference]) -> set[str]:
    """The assignments on which a freeze would have refused the change. A file can be for many."""
    if rows and all(one["key"].get("kind") in (Kind.EXCUSAL, Kind.LMS_EXCUSAL) for one in rows):
        return set()
    dates = {one.name for one in (schema.schedules, schema.section_dates, schema.rules)}
    return {name} | {
        one["key"]["assignment"]
        for one in rows
        if one["table"] in dates or one["key"].get("kind") == Kind.EXTENSION
    }


def _require_work_of_frozen_grades(course: Course, gradebook: api.Gradebook, name: str) -> None:
    rows = load(course, gradebook, [name]).standings()
    if gone := [row.student.id for row in rows if row.work.frozen and not row.work.marks]:
        raise CourseError(
            f"{some(gone)} no longer has the work that was frozen; freeze {name} again instead"
        )


def _scope_of(rows: Sequence[Difference]) -> Scope:
    scope = {}
    for table in (one for one in schema.every_table() if one not in DATES_AND_ALLOWANCES):
        if keys := [tuple(one["key"].values()) for one in rows if one["table"] == table.name]:
            scope[table] = sql.tuple_(*table.primary_key).in_(keys)
    return scope
