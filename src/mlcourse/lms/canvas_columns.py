"""Canvas's columns, headed `Title (id)`: which is whose, and who is excused from each."""

from collections.abc import Collection, Iterable, Mapping

from nbgrader import api

from mlcourse.course.folder import Course
from mlcourse.lms.names import squash
from mlcourse.records import schema
from mlcourse.records.allowances import mirror_excusals
from mlcourse.records.gradebook import put, rows_of


def _id(heading: str) -> str:
    """Canvas's id of the column, which outlasts a change of title."""
    return heading.rpartition(" (")[2]


def _fitting(assignment: str, headings: Collection[str]) -> str:
    """`02-least-squares` goes to a column of that title, or of the title `Least squares`."""
    for title in (assignment, assignment.lstrip("0123456789")):
        fitting = [h for h in headings if squash(h.rpartition(" (")[0]) == squash(title)]
        if len(fitting) == 1:
            return fitting[0]
    return ""


def store_columns(
    gradebook: api.Gradebook, points: Mapping[str, str], excused: Mapping[str, Iterable[str]]
) -> None:
    """`excused` gives headings by student. A file says nothing of a student or column it lacks."""
    db, in_file = gradebook.db, set(map(_id, points))
    db.execute(schema.canvas_columns.delete())
    db.execute(
        schema.canvas_columns.insert(), [{"heading": h, "points": p} for h, p in points.items()]
    )
    for row in rows_of(gradebook, schema.excusals):
        if row.student_id in excused and _id(row.heading) in in_file:
            db.execute(schema.excusals.delete().filter_by(**row._asdict()))
    for student, headings in excused.items():
        for heading in headings:
            put(gradebook, schema.excusals, student_id=student, heading=heading)


def canvas_excusals(gradebook: api.Gradebook) -> dict[str, set[str]]:
    """Every column that we know of, with the students who are excused from it."""
    headings = {_id(c.heading): c.heading for c in rows_of(gradebook, schema.canvas_columns)}
    excused: dict[str, set[str]] = {heading: set() for heading in headings.values()}
    for row in rows_of(gradebook, schema.excusals):
        heading = headings.setdefault(_id(row.heading), row.heading)
        excused.setdefault(heading, set()).add(row.student_id)
    return excused


def excused_work(gradebook: api.Gradebook, assignments: Iterable[str]) -> set[tuple[str, str]]:
    """The assignment and student of each excusal."""
    columns = canvas_excusals(gradebook)
    return {
        (name, student)
        for name in assignments
        for student in columns.get(column_for(gradebook, name), ())
    }


def follow_canvas_excusals(course: Course, gradebook: api.Gradebook) -> None:
    mirror_canvas_excusals(course, gradebook)
    gradebook.db.commit()


def mirror_canvas_excusals(course: Course, gradebook: api.Gradebook) -> None:
    """So that they count here too, for final grades and slip days. The caller commits."""
    names = {*course.assignments(), *(assignment.name for assignment in gradebook.assignments)}
    mirror_excusals(gradebook, excused_work(gradebook, names), "EX in Canvas")


def column_for(gradebook: api.Gradebook, assignment: str) -> str:
    """The latest roster's columns come before those that only an earlier one had."""
    latest = [column.heading for column in rows_of(gradebook, schema.canvas_columns)]
    return _fitting(assignment, latest) or _fitting(assignment, canvas_excusals(gradebook))
