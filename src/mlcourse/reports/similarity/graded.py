"""Add what grading found: the digests of unusual wrong results."""

from collections.abc import Sequence

from mlcourse.course.folder import Course
from mlcourse.course.libraries.sets import library_sets
from mlcourse.judging.provenance import versions_with
from mlcourse.records.current import Current, records
from mlcourse.records.findings import stored_findings
from mlcourse.records.gradebook import open_gradebook
from mlcourse.reports.similarity.reading import Author


def add_wrong_results(course: Course, assignment: str, students: Sequence[Author]) -> int:
    """Return how many have a current grade. Any other is of other work, inputs or grader."""
    graded = 0
    with open_gradebook(course) as gradebook:
        if not (stored := records(gradebook, assignment)):
            return 0
        current = Current(course, gradebook, assignment)
        for student in students:
            record = stored.get(student.name)
            if (
                record
                and record.versions == versions_with(library_sets(course.settings.libraries))
                and not current.is_outdated(record)
            ):
                graded += 1
                student.wrong_results = {
                    mark.answer_cell: mark.wrong_results
                    for result in stored_findings(gradebook, record.submission_id)
                    for mark in result.marks
                    if mark.wrong_results
                }
    return graded
