"""Which students have ever signed in. To note one never waits for the gradebook."""

import threading
from contextlib import suppress
from datetime import datetime

from nbgrader import api

from mlcourse.course.times import utc_now
from mlcourse.records import schema
from mlcourse.records.attempts import Route
from mlcourse.records.gradebook import rows_of
from mlcourse.records.renaming.former_ids import id_now
from mlcourse.web.served_course import ServedCourse
from mlcourse.web.state import server_folder, state_file

# On each line an id and a time, by which a later rename is followed.
SIGNED_IN = "signed-in"


class SignIns:
    def __init__(self) -> None:
        self._noted, self._lock = set[tuple[str, int]](), threading.Lock()

    def note(self, served: ServedCourse, student: str) -> None:
        # After a rename, the id may be another student's.
        if (key := (student, len(served.class_list.renames))) in self._noted:
            return
        # A full disk must not stop their request. Their next one tries again.
        with self._lock, suppress(OSError):
            if student not in _stored(served):
                with state_file(served.course, SIGNED_IN).open("a", encoding="utf-8") as file:
                    file.write(f"{student}\t{utc_now().isoformat()}\n")
            self._noted.add(key)

    def students(self, served: ServedCourse, gradebook: api.Gradebook) -> set[str]:
        """Receipts and launches tell of those who came before the file was kept."""
        launched = rows_of(gradebook, schema.lms_students, has_opened=True)
        attempts = list(served.log.by_id.values())
        found = {one.student for one in attempts if one.route == Route.SERVER}
        return found | _stored(served) | {row.student_id for row in launched}


def _stored(served: ServedCourse) -> set[str]:
    path, found = server_folder(served.course) / SIGNED_IN, set()
    renames = served.class_list.renames
    for line in path.read_text("utf-8", "replace").splitlines() if path.exists() else ():
        student, _, at = line.partition("\t")
        # A full disk can leave half a line.
        with suppress(ValueError):
            found.add(id_now(renames, student, datetime.fromisoformat(at)))
    return found
