"""`nbgrader export`: its usual columns, properly quoted, and then the status."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import ExportPlugin

from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.loading import standings, warnings
from mlcourse.reports.grades_csv import grades_csv


class CsvExport(ExportPlugin):
    def __init__(self, **options: Any) -> None:
        """Made before nbgrader opens the gradebook, whose address `Course` may have to mend."""
        super().__init__(**options)
        with self._reporting_errors():
            directory = getattr(self.parent, "coursedir", None)
            self.course = Course.in_nbgrader(
                self.config, directory or CourseDirectory(config=self.config)
            )

    def export(self, gradebook: Gradebook) -> None:
        students, destination = set(map(str, self.student)), Path(self.to or "grades.csv")
        with self._reporting_errors():
            with open_gradebook(self.course) as ours:
                rows = standings(self.course, ours, list(map(str, self.assignment)))
            chosen = [row for row in rows if not students or row.student.id in students]
            write_atomically(destination, grades_csv(chosen))
        for row in chosen:
            if row.reason:
                self.log.warning(
                    "%s, %s needs review: %s", row.assignment, row.student.id, row.reason
                )
        for line in warnings(self.course, chosen):
            self.log.warning(line)
        self.log.info("Exported grades to %s", destination)

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except (CourseError, OSError) as error:
            self.log.error(error)
            sys.exit(1)
