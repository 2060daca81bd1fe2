"""Add what grading found: the digests of unusual wrong results."""

from collections.abc import Sequence

from mlcourse.course.folder import Course
from mlcourse.course.libraries.sets import library_sets
from mlcourse.judging.provenance import versions_with
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.loading import standings
from mlcourse.records.results import stored_findings
from mlcourse.reports.similarity.reading import Author


def add_wrong_results(course: Course, assignment: str, students: Sequence[Author]) -> int:
    """Return how many have a current grade. Any other is of other work, inputs or grader."""
    graded, versions = 0, versions_with(library_sets(course.settings.libraries))
    with open_gradebook(course) as gradebook:
        rows = standings(course, gradebook, [assignment])
        current = {
            r.student.id: r.work.marks.result for r in rows if r.work.marks and not r.outdated
        }
        for student in students:
            if (result := current.get(student.name)) and result.versions == versions:
                graded += 1
                student.wrong_results = {
                    mark.answer_cell: mark.wrong_results
                    for notebook in stored_findings(gradebook, result.submission_id)
                    for mark in notebook.marks
                    if mark.wrong_results
                }
    return graded
