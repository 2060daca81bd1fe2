"""`nbgrader autograde` and Formgrader's button."""

from fnmatch import fnmatchcase
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException

from mlcourse.actions.grading import Options, grade
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.loading import standings
from mlcourse.records.schedule import how_to_thaw


class AutogradeExporter(NotebookExporter):
    """Grades all that was asked for, and leaves nbgrader's own loop nothing to do.

    That loop deletes the old output, follows links and parses the file before any preprocessor
    runs. Making the exporter is the last hook ahead of it, and one whose errors are not swallowed.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        converter = options["parent"]
        converter.assignments = {}
        try:
            problems = _grade(converter)
        except (CourseError, OSError) as error:
            problems = [str(error)]
        for problem in problems:
            converter.log.error(problem)
        if problems:
            raise NbGraderException(problems[0])


def _grade(converter: Any) -> list[str]:
    directory, log = converter.coursedir, converter.log
    course = Course.in_nbgrader(converter.config, directory)
    if ignored := {"autograde_preprocessors", "sanitize_preprocessors"} & set(
        course.config.Autograde
    ):
        log.warning("mlcourse does not run c.Autograde.%s", " or ".join(sorted(ignored)))
    names = [name for name in course.assignments() if fnmatchcase(name, directory.assignment_id)]
    names = names or course.assignments([directory.assignment_id])
    everyone = {student for name in names for student in course.submitters(name)}
    students = [student for student in everyone if fnmatchcase(student, directory.student_id)]
    converter.run_pre_convert_hook()
    with course.lock():
        chosen = () if directory.student_id == "*" else students or [directory.student_id]
        summary = grade(course, names, Options(students=chosen, force=converter.force))
    converter.run_post_convert_hook()
    for name in summary.frozen:
        log.warning("%s is frozen, and was not graded; to grade it, %s", name, how_to_thaw(name))
    for name, student, notes in summary.repaired:
        log.info("%s, %s: %s", name, student, notes)
    with open_gradebook(course) as gradebook:
        for row in standings(course, gradebook, names):
            if row.student.id in students and row.reason:
                log.warning("%s, %s needs review: %s", row.assignment, row.student.id, row.reason)
            elif row.student.id in summary.graded.get(row.assignment, ()):
                log.info(
                    "%s, %s: %g of %g", row.assignment, row.student.id, row.score, row.max_score
                )
    for name, count in summary.unchanged.items():
        log.info("%s: %d graded, %d unchanged", name, len(summary.graded[name]), count)
    return summary.problems
