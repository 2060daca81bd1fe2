"""Work under submitted/ that no assignment claims, as after a folder in source/ is renamed."""

from collections.abc import Collection
from difflib import get_close_matches

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.folder import Course
from mlcourse.judging.repair.folder import list_folder, printable
from mlcourse.records.people import excluded_students
from mlcourse.records.reasons import some


def unmatched_work(course: Course, excluded: Collection[str] = ()) -> list[str]:
    """A line for each name that stands where an assignment's should."""
    known, found = course.assignments(), _strays(course, course.excluded.union(excluded))
    return [_line(name, students, known) for name, students in sorted(found.items())]


def ungraded_strays(course: Course, gradebook: api.Gradebook) -> bool:
    """Work on an assignment that was graded and then archived has not been kept from a grade."""
    submission = api.SubmittedAssignment
    graded = sql.select(submission.student_id).join(api.Assignment)
    return any(
        set(students) - set(gradebook.db.scalars(graded.where(api.Assignment.name == name)))
        for name, students in _strays(course, excluded_students(course, gradebook)).items()
    )


def _strays(course: Course, excluded: Collection[str]) -> dict[str, list[str]]:
    known = course.assignments()
    found: dict[str, list[str]] = {}
    for student, name in course.submitted():
        if name not in known and student not in excluded:
            path = course.path("submitted", name, student)
            if list_folder(path).files if path.is_dir() else name.endswith(".ipynb"):
                found.setdefault(name, []).append(student)
    return found


def _line(name: str, students: list[str], known: list[str]) -> str:
    who = some([printable(student) for student in students])
    guess = "".join(f", such as {close}" for close in get_close_matches(name, known, 1, 0.4))
    step = (
        f"move it into a folder named for its assignment{guess}"
        if name.endswith(".ipynb")
        else f"restore that name in source/, or give these folders an assignment's name{guess}"
    )
    return f"{printable(name)} in submitted/ matches no assignment ({who}); {step}"
