"""Change when work opens, is due and closes, for the class or for one student."""

from collections.abc import Collection
from datetime import datetime, timedelta

from nbgrader import api

from mlcourse.actions.changes import Change, Requester, changing
from mlcourse.actions.scheduling import Plan
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.rules import ConfiguredRules, fixed_error
from mlcourse.lms.canvas_columns import excused_work
from mlcourse.records.allowances import Accommodation, set_accommodation, set_excusal, set_extension
from mlcourse.records.outside import require_not_outside
from mlcourse.records.people import require_student
from mlcourse.records.reasons import some
from mlcourse.records.schedule import (
    EVERYONE,
    due_date,
    require_unfrozen,
    scheduled_rows,
)
from mlcourse.reports.rendering import duration


def set_dates(
    course: Course,
    gradebook: api.Gradebook,
    by: Requester,
    name: str,
    section: str = EVERYONE,
    **dates: datetime | str | None,
) -> Change:
    """`dates` are any of `opens`, `due` and `closes`. None takes one away."""
    plan = Plan(course, gradebook)
    plan.set(name, section, dates)
    return plan.apply(by)


def require_not_fixed(course: Course, gradebook: api.Gradebook, name: str, setting: str) -> None:
    if setting in ConfiguredRules(course, scheduled_rows(gradebook), False).fixed_for(name):
        raise fixed_error(setting, name)


def own_due_date(gradebook: api.Gradebook, name: str, student: str) -> datetime:
    """That from which their extension counts."""
    if (due := due_date(gradebook, name, student)) is None:
        raise CourseError(
            f"{name} has no due date for {student}; set one on its page, or by `mlcourse schedule`"
        )
    return due


def extension_length(
    gradebook: api.Gradebook, name: str, student: str, until: datetime | timedelta
) -> timedelta:
    """That of an extension, if it can be granted."""
    require_not_outside(gradebook, name)
    require_unfrozen(gradebook, name)
    require_student(gradebook, student)
    due = own_due_date(gradebook, name, student)
    length = until - due if isinstance(until, datetime) else until
    if length < timedelta():
        raise CourseError(f"that is before the due date, {due} UTC")
    return length


def extend(
    course: Course,
    gradebook: api.Gradebook,
    by: Requester,
    name: str,
    student: str,
    until: datetime | timedelta,
) -> Change:
    length = extension_length(gradebook, name, student, until)
    words = f"An extension of {duration(length.total_seconds())}" if length else "No extension"
    change = Change(f"{words} for {student} in {name}", name, [student])
    with changing(course, gradebook, by, change):
        set_extension(gradebook, name, student, length)
    return change


def accommodate(
    course: Course, gradebook: api.Gradebook, by: Requester, student: str, given: Accommodation
) -> Change:
    """In place of any earlier one."""
    require_student(gradebook, student)
    days = given.length / timedelta(days=1)
    words = (
        f"For {student}, {days:g} days longer for everything and {given.slip_days} more slip days"
    )
    with changing(course, gradebook, by, change := Change(words, students=[student])):
        set_accommodation(gradebook, student, given)
    return change


def excuse(
    course: Course,
    gradebook: api.Gradebook,
    by: Requester,
    name: str,
    students: Collection[str],
    why: str | None,
) -> Change:
    """With no reason at all, the excusals end."""
    words = "Excuse {} from {}" if why is not None else "No longer excuse {} from {}"
    change = Change(words.format(some(list(students)), name), name, students)
    with changing(course, gradebook, by, change):
        for student in students:
            require_student(gradebook, student)
            if why is None and (name, student) in excused_work(gradebook, [name]):
                raise CourseError(
                    f"Canvas excuses {student}; end that there, and import its roster"
                )
            set_excusal(gradebook, name, student, why)
    return change
