"""What we remember of the LMS, in tables of our own inside the gradebook."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.folder import Course
from mlcourse.records.columns import names, texts
from mlcourse.records.deadlines import apply_deadlines
from mlcourse.records.gradebook import open_gradebook

TABLES = sql.MetaData()
CANVAS, MOODLE, PLAIN = "Canvas", "Moodle", "plain"
STUDENT_FIELDS = ("first_name", "last_name", "email", "lms_user_id")
ACCOUNT_FIELDS = ("canvas_id", "sis_user_id", "sis_login_id", "section", "id_number", "username")


accounts = sql.Table(
    "mlcourse_account", TABLES, *names("student_id", key=True), *texts(*ACCOUNT_FIELDS)
)

# The assignments that Canvas already has, headed `Title (id)`.
canvas_columns = sql.Table("mlcourse_canvas_column", TABLES, *texts("heading", "points"))

# The cells of Canvas's gradebook that say EX.
excusals = sql.Table(
    "mlcourse_excusal",
    TABLES,
    *names("student_id", key=True),
    sql.Column("heading", sql.String(300), primary_key=True),
)

# A row of a Moodle grading worksheet. `assignment` is empty where none was named.
participants = sql.Table(
    "mlcourse_participant",
    TABLES,
    *names("assignment", "participant", key=True),
    *texts("student_id", "full_name", "status", "maximum", "grade_modified"),
    sql.Column("handed_in", sql.DateTime),
)

# Where the work in submitted/ came from. `attachment` and `modified` put attempts in order.
collected = sql.Table(
    "mlcourse_collected",
    TABLES,
    *names("assignment", "student_id", key=True),
    *texts("digest", "system", "lms_id", "lms_name"),
    sql.Column("attachment", sql.BigInteger, nullable=False),
    sql.Column("modified", sql.Float, nullable=False),
    sql.Column("late", sql.Boolean, nullable=False),
    sql.Column("handed_in", sql.DateTime),
)

# The upload that carries the feedback back. `kind` is the ending of its name, if we can use it.
canvas_uploads = sql.Table(
    "mlcourse_canvas_upload",
    TABLES,
    *names("assignment", "student_id", key=True),
    *texts("kind"),
    sql.Column("attachment", sql.BigInteger, nullable=False),
)


@dataclass
class Member:
    """A student under every name that a roster has given. What is unknown is empty."""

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

    @property
    def aliases(self) -> set[str]:
        others = (self.email, self.sis_user_id, self.sis_login_id, self.id_number, self.username)
        return {alias.casefold() for alias in (self.id, *others) if alias}


@contextmanager
def open_records(course: Course) -> Iterator[api.Gradebook]:
    """The gradebook with our tables, and Moodle's extensions fitted to today's due dates."""
    with open_gradebook(course) as gradebook:
        TABLES.create_all(gradebook.engine)
        apply_deadlines(gradebook)
        yield gradebook


def members(gradebook: api.Gradebook) -> dict[str, Member]:
    students = api.Student.__table__
    query = sql.select(*students.c[("id", *STUDENT_FIELDS)], *accounts.c[ACCOUNT_FIELDS])
    query = query.outerjoin(accounts, accounts.c.student_id == students.c.id)
    return {
        row.id: Member(**{name: value or "" for name, value in row._asdict().items()})
        for row in gradebook.db.execute(query.order_by(students.c.id))
    }


def rows_of(gradebook: api.Gradebook, table: sql.Table, **where: object) -> list[Any]:
    return list(gradebook.db.execute(table.select().filter_by(**where)))


def marked_late(gradebook: api.Gradebook) -> set[tuple[str, str]]:
    """The assignment and student of each submission that Canvas calls late."""
    return {(row.assignment, row.student_id) for row in rows_of(gradebook, collected, late=True)}


def put(gradebook: api.Gradebook, table: sql.Table, **row: object) -> None:
    """Insert the row, in place of any with the same key. The caller commits."""
    key = {column.name: row[column.name] for column in table.primary_key}
    gradebook.db.execute(table.delete().filter_by(**key))
    gradebook.db.execute(table.insert(), row)
