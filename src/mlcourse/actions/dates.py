"""Change when work opens, is due and closes, for the class or for one student."""

from collections.abc import Collection
from datetime import datetime, timedelta

from nbgrader import api

from mlcourse.actions.changes import Change, Requester, changing
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, Course
from mlcourse.course.rules import ConfiguredRules
from mlcourse.course.times import format_moment
from mlcourse.lms.canvas_columns import excused_work
from mlcourse.records import schema
from mlcourse.records.allowances import Accommodation, set_accommodation, set_excusal, set_extension
from mlcourse.records.gradebook import put
from mlcourse.records.outside import require_not_outside
from mlcourse.records.people import require_student
from mlcourse.records.reasons import some
from mlcourse.records.schedule import (
    due_date,
    read_schedules,
    require_unfrozen,
    scheduled_rows,
    set_due_date,
)
from mlcourse.reports.rendering import duration


def set_dates(
    course: Course, gradebook: api.Gradebook, by: Requester, name: str, **dates: datetime | None
) -> Change:
    """`dates` are any of `opens`, `due` and `closes`. None takes one away."""
    require_not_outside(gradebook, name)
    require_unfrozen(gradebook, name)
    for setting in dates:
        require_not_fixed(course, gradebook, name, setting)
    rules = (old := read_schedules(course, gradebook, for_students=True)[name]).rules
    wanted = {"opens": rules.opens, "due": old.due, "closes": rules.closes} | dates
    moments = [(word, at) for word, at in wanted.items() if isinstance(at, datetime)]
    for (first, earlier), (second, later) in zip(moments, moments[1:], strict=False):
        if later < earlier:
            raise CourseError(
                f"{name}: `{second}` would be {format_moment(later)}, "
                f"which is before `{first}`, {format_moment(earlier)}"
            )
    change = Change(f"New dates for {name}", name)
    with changing(course, gradebook, by, change):
        own = {word: at for word, at in dates.items() if word != "due"}
        put(gradebook, schema.schedules, assignment=name, **own)
        if "due" in dates:
            set_due_date(gradebook, name, dates["due"])
    return change


def require_not_fixed(course: Course, gradebook: api.Gradebook, name: str, setting: str) -> None:
    if setting in ConfiguredRules(course, scheduled_rows(gradebook), False).fixed_for(name):
        raise CourseError(
            f"c.Server.{setting} in {CONFIG_FILE} names {name}; change it there, or take it out"
        )


def extension_length(
    gradebook: api.Gradebook, name: str, student: str, until: datetime | timedelta
) -> timedelta:
    """That of an extension, if it can be granted."""
    require_not_outside(gradebook, name)
    require_unfrozen(gradebook, name)
    require_student(gradebook, student)
    if (due := due_date(gradebook, name)) is None:
        raise CourseError(f"{name} has no due date; set one with `mlcourse release --due`")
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
