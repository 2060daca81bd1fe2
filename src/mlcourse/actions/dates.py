"""Change when work opens, is due and closes, for the class or for one student."""

from collections.abc import Collection
from datetime import datetime, timedelta

from nbgrader import api

from mlcourse.actions.filing import changing
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, Course
from mlcourse.course.rules import ConfiguredRules
from mlcourse.course.times import format_moment
from mlcourse.lms.canvas_columns import excused_work
from mlcourse.records import schema
from mlcourse.records.allowances import Accommodation, set_accommodation, set_excusal, set_extension
from mlcourse.records.gradebook import put
from mlcourse.records.people import require_student
from mlcourse.records.schedule import (
    due_date,
    read_schedules,
    require_unfrozen,
    scheduled_rows,
    set_due_date,
)


def set_dates(
    course: Course, gradebook: api.Gradebook, name: str, **dates: datetime | None
) -> None:
    """`dates` are any of `opens`, `due` and `closes`. None takes one away."""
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
    with changing(course, gradebook):
        own = {word: at for word, at in dates.items() if word != "due"}
        put(gradebook, schema.schedules, assignment=name, **own)
        if "due" in dates:
            set_due_date(gradebook, name, dates["due"])


def require_not_fixed(course: Course, gradebook: api.Gradebook, name: str, setting: str) -> None:
    if setting in ConfiguredRules(course, scheduled_rows(gradebook), False).fixed_for(name):
        raise CourseError(
            f"c.Server.{setting} in {CONFIG_FILE} names {name}; change it there, or take it out"
        )


def extension_length(
    gradebook: api.Gradebook, name: str, student: str, until: datetime | timedelta
) -> timedelta:
    """That of an extension, if it can be granted."""
    require_unfrozen(gradebook, name)
    require_student(gradebook, student)
    if (due := due_date(gradebook, name)) is None:
        raise CourseError(f"{name} has no due date; set one with `mlcourse release --due`")
    length = until - due if isinstance(until, datetime) else until
    if length < timedelta():
        raise CourseError(f"that is before the due date, {due} UTC")
    return length


def extend(
    course: Course, gradebook: api.Gradebook, name: str, student: str, until: datetime | timedelta
) -> None:
    with changing(course, gradebook, [student]):
        set_extension(gradebook, name, student, extension_length(gradebook, name, student, until))


def accommodate(
    course: Course, gradebook: api.Gradebook, student: str, given: Accommodation
) -> None:
    """In place of any earlier one."""
    require_student(gradebook, student)
    with changing(course, gradebook, [student]):
        set_accommodation(gradebook, student, given)


def excuse(
    course: Course, gradebook: api.Gradebook, name: str, students: Collection[str], why: str | None
) -> None:
    """With no reason at all, the excusals end."""
    with changing(course, gradebook, students):
        for student in students:
            require_student(gradebook, student)
            if why is None and (name, student) in excused_work(gradebook, [name]):
                raise CourseError(
                    f"Canvas excuses {student}; end that there, and import its roster"
                )
            set_excusal(gradebook, name, student, why)
