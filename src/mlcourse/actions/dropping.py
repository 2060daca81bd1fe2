"""Drop a student who has left, and take one back. Nothing of their record is removed."""

from nbgrader import api

from mlcourse.actions.changes import Change, Requester, changing
from mlcourse.course.folder import Course, is_safe_id
from mlcourse.course.times import utc_now
from mlcourse.lms.roster.enrolling import save_member
from mlcourse.records import schema
from mlcourse.records.people import Person, dropped_students, people_in, require_student


def drop_student(course: Course, gradebook: api.Gradebook, by: Requester, student: str) -> Change:
    """One who has only a folder in submitted/ joins the roster first, as grading would do."""
    change = Change(f"Drop {student}", students=[student])
    with changing(course, gradebook, by, change):
        is_stranger = is_safe_id(student) and student not in people_in(gradebook)
        if is_stranger and student in dict(course.submitted()):
            save_member(gradebook, Person(student), is_new=True)
        require_student(gradebook, student)
        if student not in dropped_students(gradebook):
            gradebook.db.execute(schema.dropped.insert(), {"student_id": student, "at": utc_now()})
    return change


def take_back(course: Course, gradebook: api.Gradebook, by: Requester, student: str) -> Change:
    change = Change(f"Take {student} back into the class", students=[student])
    with changing(course, gradebook, by, change):
        require_student(gradebook, student)
        gradebook.db.execute(schema.dropped.delete().filter_by(student_id=student))
    return change
