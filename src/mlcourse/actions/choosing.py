"""Choose which attempt counts."""

from nbgrader import api

from mlcourse.actions.changes import Change, Requester, changing
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.times import utc_now
from mlcourse.records import schema
from mlcourse.records.gradebook import put
from mlcourse.records.schedule import require_unfrozen
from mlcourse.records.standing import Standing, contenders


def choose_attempt(
    course: Course, gradebook: api.Gradebook, by: Requester, row: Standing, attempt_id: str
) -> Change:
    """For the student and assignment of `row`. With no attempt, the course's rule decides again."""
    name, student = row.assignment, row.student.id
    chosen = next((one for one in contenders(row.work.attempts) if one.id == attempt_id), None)
    if attempt_id and not (chosen and chosen.folder):
        raise CourseError("that attempt cannot count: it has no answers, or was replaced")
    words = f"Count {chosen.label if chosen else 'the attempt that the rule gives'}"
    change = Change(f"{words} for {student} in {name}", name, [student])
    with changing(course, gradebook, by, change):
        require_unfrozen(gradebook, name)
        own = {"assignment": name, "student_id": student}
        for member in row.members:
            gradebook.db.execute(schema.choices.delete().filter_by(**own | {"student_id": member}))
        if chosen:
            put(gradebook, schema.choices, **own, attempt=chosen.id, at=utc_now(), who=by.who)
    return change
