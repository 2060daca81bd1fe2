"""Who is in the class, under every name that a roster has given."""

from dataclasses import dataclass

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.records.gradebook import rows_of
from mlcourse.records.renaming.former_ids import former_ids
from mlcourse.records.schema import ACCOUNT_FIELDS, accounts, collected, dropped

CANVAS, MOODLE, PLAIN = "Canvas", "Moodle", "plain"
STUDENT_FIELDS = ("first_name", "last_name", "email", "lms_user_id")


@dataclass
class Person:
    """A student under every name that a roster has given. What is unknown is empty.

    One who `is_dropped` has left the class, and keeps their record. No roster changes that,
    nor the `former_ids` that they had before a rename.
    """

    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""
    canvas_id: str = ""
    sis_user_id: str = ""
    sis_login_id: str = ""
    section: str = ""
    id_number: str = ""
    username: str = ""
    is_dropped: bool = False
    former_ids: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def aliases(self) -> set[str]:
        others = (self.email, self.sis_user_id, self.sis_login_id, self.id_number, self.username)
        return {alias.casefold() for alias in (self.id, *others, *self.former_ids) if alias}


def people_in(gradebook: api.Gradebook) -> dict[str, Person]:
    """In the order of nbgrader's export."""
    students = api.Student.__table__
    columns = (*students.c[STUDENT_FIELDS], *accounts.c[ACCOUNT_FIELDS])
    names = [column.name for column in columns]
    query = sql.select(students.c.id, *(sql.func.coalesce(column, "") for column in columns))
    query = query.outerjoin(accounts, accounts.c.student_id == students.c.id)
    order = [one.nulls_first() for one in students.c["last_name", "first_name", "id"]]
    gone, former = dropped_students(gradebook), dict[str, tuple[str, ...]]()
    for old, new in former_ids(gradebook).items():
        former[new] = (*former.get(new, ()), old)
    return {
        who: Person(
            who,
            **dict(zip(names, values, strict=True)),
            is_dropped=who in gone,
            former_ids=former.get(who, ()),
        )
        for who, *values in gradebook.db.execute(query.order_by(*order)).all()
    }


def dropped_students(gradebook: api.Gradebook) -> set[str]:
    return set(gradebook.db.scalars(sql.select(dropped.c.student_id)))


def is_excluded(course: Course, person: Person) -> bool:
    """Whether they are left out of grading, marking and every count of the class."""
    return person.is_dropped or person.id in course.excluded


def excluded_students(course: Course, gradebook: api.Gradebook) -> set[str]:
    """The ids of all for whom `is_excluded` holds."""
    return course.excluded | dropped_students(gradebook)


def require_student(gradebook: api.Gradebook, student: str) -> None:
    if not gradebook.db.get(api.Student, student):
        raise CourseError(f"no student has the id {student!r}; add them with `mlcourse roster`")


def marked_late(gradebook: api.Gradebook) -> set[tuple[str, str]]:
    """The assignment and student of each submission that Canvas calls late."""
    return {(row.assignment, row.student_id) for row in rows_of(gradebook, collected, late=True)}
