"""The gradebook's word on each student, which is what the export gives too."""

import threading
import time
from functools import partial
from typing import Any

from mlcourse.records.findings import Findings, read_findings
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.marking.regrades import regrade_requests
from mlcourse.records.standings import Standing, standings
from mlcourse.web.desk import Desk
from mlcourse.web.watching import Watched, stamp_of

LOCKED_SECONDS = 2
# An edit by hand, to the tests or in submitted/, is noticed within this time.
REREAD_SECONDS = 60


class FinalGrades:
    """Each assignment's go by student."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._term, self._reading = desk, desk.term, threading.Lock()
        self._watched: dict[str, Watched[dict[str, Standing]]] = {}

    def current(self, name: str) -> dict[str, Standing]:
        with self._reading:
            return self._watch(name).current()

    def recent(self, name: str) -> dict[str, Standing]:
        """While `mlcourse grade` keeps changing them, pages must not take up every thread."""
        watched = self._watch(name)
        if self._reading.locked() and watched.last is not None:
            return watched.last
        with self._reading:
            return watched.get()

    def findings(self, name: str, student: str) -> list[Findings]:
        with open_gradebook(self._term.course, LOCKED_SECONDS) as gradebook:
            return dict(read_findings(gradebook, name, student)).get(student, [])

    def regrade_requests(self, name: str, student: str, notebook: str) -> list[Any]:
        with open_gradebook(self._term.course, LOCKED_SECONDS) as gradebook:
            return regrade_requests(
                gradebook, assignment=name, student_id=student, notebook=notebook
            )

    def _watch(self, name: str) -> Watched[dict[str, Standing]]:
        watched = Watched(partial(self._stamp, name), partial(self._read, name))
        return self._watched.setdefault(name, watched)

    def _stamp(self, name: str) -> object:
        term, age = self._term, time.monotonic() // REREAD_SECONDS
        released = stamp_of(term.course.path("release", name))
        return term.gradebook_stamp(), term.settings, released, self._desk.filings[name], age

    def _read(self, name: str) -> dict[str, Standing]:
        course = self._term.course
        with open_gradebook(course, LOCKED_SECONDS) as gradebook:
            return {row.student.id: row for row in standings(course, gradebook, [name])}
