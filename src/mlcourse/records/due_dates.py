"""Due dates whose zone is in doubt.

nbgrader takes a due date with no zone for UTC, whatever `c.Exchange.timezone` says, and keeps no
trace of what was typed. Only a date set by `mlcourse release --due` is known to have had a zone.
"""

import shlex
from dataclasses import dataclass
from datetime import datetime, timezone

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.times import possible_moments
from mlcourse.records.gradebook import due_dates


@dataclass(frozen=True)
class Doubt:
    """`local` is the due date, in UTC, if it was meant in the course's zone.

    `inherited` dates were in use before format 2, which must not unsettle their grades.
    """

    local: datetime
    question: str
    inherited: bool


def doubt_about(
    course: Course, gradebook: api.Gradebook, assignment: api.Assignment
) -> Doubt | None:
    due = assignment.duedate
    if due is None:
        return None
    query = due_dates.select().filter_by(assignment=assignment.name, due=due)
    known = gradebook.db.execute(query).first()
    try:
        local = max(possible_moments(str(due), course.timezone))
    except CourseError:  # `grade` reports a wrong zone, and an export of old grades needs none.
        return None
    if local == due or (known and known.confirmed):
        return None
    meant = f"{due} {due.replace(tzinfo=timezone(due - local)):%z}"
    question = (
        f"the due date is stored as {due} UTC, but may have been meant in {course.timezone}; "
        f'run `mlcourse release {shlex.quote(assignment.name)} --due "{meant}"`, '
        "or the same with UTC in place of the offset"
    )
    return Doubt(local, question, inherited=bool(known))
