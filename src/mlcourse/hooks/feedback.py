"""`nbgrader generate_feedback`: the same page as `mlcourse feedback`."""

from functools import cached_property
from typing import Any

from nbconvert.exporters import Exporter

from mlcourse.course.folder import Course
from mlcourse.records.findings import read_findings
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.loading import standings
from mlcourse.records.standing import Standing
from mlcourse.reports.feedback import feedback_page
from mlcourse.reports.receipts import write_receipts


class FeedbackExporter(Exporter):
    """The page comes from the gradebook. The graded notebook, with its tests, is never read."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # nbgrader would go by the timestamps, which say nothing of a new mark or comment.
        options["parent"].force = True

    @cached_property
    def _course(self) -> Course:
        converter: Any = self.parent
        return Course.in_nbgrader(converter.config, converter.coursedir)

    @cached_property
    def _standings(self) -> dict[tuple[str, str], Standing]:
        with open_gradebook(self._course) as gradebook:
            return {
                (row.assignment, row.student.id): row for row in standings(self._course, gradebook)
            }

    def from_filename(
        self, filename: str, resources: Any = None, **options: Any
    ) -> tuple[Any, Any]:
        assignment, student, notebook = (
            resources["nbgrader"][k] for k in ("assignment", "student", "notebook")
        )
        with open_gradebook(self._course) as gradebook:
            found = dict(read_findings(gradebook, assignment, student))[student]
        findings = next(one for one in found if one.result.name == notebook)
        page = feedback_page(self._standings[assignment, student], findings)
        write_receipts(self._course, assignment, student)
        return page, {**resources, "output_extension": ".html"}
