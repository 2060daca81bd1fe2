"""The gradebook's word on each student, which is what the export gives too."""

import time
from collections.abc import Collection
from functools import partial
from typing import Any

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.records.current import CurrentTests, current_tests
from mlcourse.records.findings import Findings, read_findings
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.groups import marked_under
from mlcourse.records.loading import standings
from mlcourse.records.marking.regrades import regrade_requests
from mlcourse.records.standing import Standing
from mlcourse.web.class_record import ByStudent, ClassRecord
from mlcourse.web.served_course import ServedCourse
from mlcourse.web.watching import Watched, stamp_of

LOCKED_SECONDS = 2
# An edit by hand in submitted/ is noticed within this time.
REREAD_SECONDS = 60


class FinalGrades:
    def __init__(self, served: ServedCourse) -> None:
        self._served, self._tests, self._classes = served, dict[str, Any](), dict[str, Any]()
        self._shown: dict[tuple[str, str], Standing] = {}
        self.record = ClassRecord(served)

    def of_term(self) -> ByStudent:
        return self.record.current()

    def of_class(self, name: str) -> dict[str, Standing]:
        """By student."""
        return {who: own[name] for who, own in self.of_term().items() if name in own}

    def read_whole(self, name: str) -> dict[str, Standing]:
        """By student, for what must never go by an old value. Any write has all read anew."""
        watched = Watched(self._stamp, partial(self._read, name))
        return self._classes.setdefault(name, watched).current()

    def of(self, student: str, names: Collection[str]) -> dict[str, Standing]:
        """By assignment. While the gradebook is locked, what they were last shown stands."""
        course = self._served.course
        try:
            with open_gradebook(course, LOCKED_SECONDS) as gradebook:
                rows = standings(course, gradebook, names, [student], self._current_tests)
        except CourseError:
            if not all((student, name) in self._shown for name in names):
                raise
        else:
            self._shown.update({(student, row.assignment): row for row in rows})
        return {
            name: self._shown[student, name] for name in names if (student, name) in self._shown
        }

    def findings(self, name: str, student: str) -> list[Findings]:
        with open_gradebook(self._served.course, LOCKED_SECONDS) as gradebook:
            return dict(read_findings(gradebook, name, student)).get(student, [])

    def regrade_requests(self, name: str, student: str, notebook: str) -> list[Any]:
        with open_gradebook(self._served.course, LOCKED_SECONDS) as gradebook:
            who = marked_under(gradebook, name, student)
            return regrade_requests(gradebook, assignment=name, student_id=who, notebook=notebook)

    def _stamp(self) -> object:
        served, age = self._served, time.monotonic() // REREAD_SECONDS
        return served.gradebook_stamp(), served.settings, len(served.log.by_id), age

    def _current_tests(self, course: Course, gradebook: api.Gradebook, name: str) -> CurrentTests:
        """They take longer to read than all else on a student's page."""
        stamp = self._served.tests_stamp(name), stamp_of(course.state / "seed")
        if self._tests.get(name, (None,))[0] != stamp:
            self._tests[name] = stamp, current_tests(course, gradebook, name)
        return self._tests[name][1]

    def _read(self, name: str) -> dict[str, Standing]:
        course = self._served.course
        with open_gradebook(course, LOCKED_SECONDS) as gradebook:
            return {
                row.student.id: row
                for row in standings(course, gradebook, [name], (), self._current_tests)
            }
