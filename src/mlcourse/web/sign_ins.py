"""Which students have ever signed in. To note one never waits for the gradebook."""

import threading
from contextlib import suppress

from nbgrader import api

from mlcourse.course.folder import Course
from mlcourse.records import schema
from mlcourse.records.attempts import Route
from mlcourse.records.gradebook import rows_of
from mlcourse.web.served_course import ServedCourse
from mlcourse.web.state import server_folder, state_file

# An id on each line.
SIGNED_IN = "signed-in"


class SignIns:
    def __init__(self) -> None:
        self._noted, self._lock = set[str](), threading.Lock()

    def note(self, course: Course, student: str) -> None:
        if student in self._noted:
            return
        # A full disk must not stop their request. Their next one tries again.
        with self._lock, suppress(OSError):
            if student not in _stored(course):
                with state_file(course, SIGNED_IN).open("a", encoding="utf-8") as file:
                    file.write(f"{student}\n")
            self._noted.add(student)

    def students(self, served: ServedCourse, gradebook: api.Gradebook) -> set[str]:
        """Receipts and launches tell of those who came before the file was kept."""
        launched = rows_of(gradebook, schema.lms_students, has_opened=True)
        attempts = list(served.log.by_id.values())
        found = {one.student for one in attempts if one.route == Route.SERVER}
        return found | _stored(served.course) | {row.student_id for row in launched}


def _stored(course: Course) -> set[str]:
    path = server_folder(course) / SIGNED_IN
    return set(path.read_text("utf-8", "replace").splitlines()) if path.exists() else set()
