"""Students' own deadlines from an LMS, which become nbgrader's extensions.

A deadline is a date and an extension is a length of time, so the extension is worked out again
whenever the due date is set or moved.
"""

from collections.abc import Mapping
from datetime import datetime, timedelta

import sqlalchemy as sql
from nbgrader import api

from mlcourse.records.allowances import Allowances
from mlcourse.records.gradebook import extensions
from mlcourse.records.late import grant_extension

# `by_hand` is the extension that the student had before, and `granted` the one that we left.
# Both are empty until there is a due date. Any other extension is the instructor's later word.
deadlines = sql.Table(
    "mlcourse_deadline",
    sql.MetaData(),
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("student_id", sql.String(128), primary_key=True),
    sql.Column("until", sql.DateTime, nullable=False),
    sql.Column("by_hand", sql.Interval),
    sql.Column("granted", sql.Interval),
)


def extension_of(gradebook: api.Gradebook, assignment: str, student: str) -> timedelta:
    try:
        return gradebook.find_submission(assignment, student).extension or timedelta()
    except api.MissingEntry:
        query = sql.select(extensions.c.extension).filter_by(
            assignment=assignment, student_id=student
        )
        return gradebook.db.scalar(query) or timedelta()


def due_date(gradebook: api.Gradebook, assignment: str) -> datetime | None:
    return gradebook.db.scalar(sql.select(api.Assignment.duedate).filter_by(name=assignment))


def last_deadline(gradebook: api.Gradebook, assignment: str) -> datetime | None:
    """The due date with the longest extension or accommodation."""
    due, allowances = due_date(gradebook, assignment), Allowances.read(gradebook)
    given = (allowances.extension(assignment, student.id) for student in gradebook.students)
    return due and due + max(given, default=timedelta())


def set_deadlines(
    gradebook: api.Gradebook, assignment: str, dates: Mapping[str, datetime | None]
) -> list[str]:
    """`dates` go by student, in UTC. Return those who had a deadline and now have none."""
    deadlines.create(gradebook.db.connection(), checkfirst=True)
    stored = gradebook.db.execute(deadlines.select().filter_by(assignment=assignment))
    known = {row.student_id: row for row in stored}
    for student, until in dates.items():
        old, key = known.get(student), {"assignment": assignment, "student_id": student}
        if old and old.until == until:
            continue
        if old:
            is_ours = old.granted == extension_of(gradebook, assignment, student)
            if is_ours and due_date(gradebook, assignment):
                grant_extension(gradebook, assignment, student, old.by_hand)
            gradebook.db.execute(deadlines.delete().filter_by(**key))
        if until:
            gradebook.db.execute(deadlines.insert(), {**key, "until": until})
    gradebook.db.commit()
    apply_deadlines(gradebook)
    return [student for student, until in dates.items() if student in known and not until]


def apply_deadlines(gradebook: api.Gradebook) -> None:
    """Give each student until their deadline, or the extension given by hand if that is longer."""
    if not sql.inspect(gradebook.db.connection()).has_table(deadlines.name):
        return
    query = (
        sql.select(deadlines, api.Assignment.duedate)
        .join(api.Assignment, api.Assignment.name == deadlines.c.assignment)
        .join(api.Student, api.Student.id == deadlines.c.student_id)
        .where(api.Assignment.duedate.is_not(None))
    )
    for row in gradebook.db.execute(query).all():
        present = extension_of(gradebook, row.assignment, row.student_id)
        by_hand = present if row.granted is None else row.by_hand
        wanted = max(by_hand, row.until - row.duedate)
        if row.granted in (None, present) and row.granted != wanted:
            ours = deadlines.update().filter_by(
                assignment=row.assignment, student_id=row.student_id
            )
            gradebook.db.execute(ours.values(by_hand=by_hand, granted=wanted))
            grant_extension(gradebook, row.assignment, row.student_id, wanted)
            gradebook.db.commit()
