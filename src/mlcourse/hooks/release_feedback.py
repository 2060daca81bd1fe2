"""`nbgrader release_feedback` and Formgrader's button."""

import glob
import shutil
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash

from mlcourse.course.errors import CourseError
from mlcourse.course.exchange import handed_in
from mlcourse.course.folder import Course
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.people import excluded_students
from mlcourse.records.renaming.former_ids import former_ids
from mlcourse.reports.feedback import write_feedback
from mlcourse.reports.receipts import NOT_FETCHABLE, secret_in


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Releases the pages that can be fetched, and ends by naming the students who get none."""

    def copy_files(self) -> None:
        course, name = Course.in_nbgrader(self.config, self.coursedir), self.coursedir.assignment_id
        elsewhere, without_page = [], []
        try:
            _renew_pages(course, name)
            with open_gradebook(course) as gradebook:
                excluded, renamed = excluded_students(course, gradebook), former_ids(gradebook)
        except (CourseError, OSError) as error:
            self.fail(str(error))
        for student, secret in _own_secrets(course, name, renamed).items():
            chosen = fnmatchcase(student, self.coursedir.student_id or "*")
            if student in excluded or not chosen:
                continue
            folder = course.path("feedback", name, student)
            if not (pages := sorted(folder.glob("*.html"))):
                without_page.append(student)
            elif not secret:
                elsewhere.append(student)
            else:
                self.src_path = glob.escape(str(folder))
                super().copy_files()
                self._cover_other_names(secret, pages, course.path("submitted", name, student))
        for students, cause in [
            (without_page, "there is no page yet, so grade and generate feedback first"),
            (elsewhere, NOT_FETCHABLE),
        ]:
            if students:
                self.log.warning("No feedback to fetch for %s: %s.", ", ".join(students), cause)

    def _cover_other_names(self, secret: str, pages: list[Path], submitted: Path) -> None:
        """A student's Assignment List offers feedback once each notebook they sent has a page.

        That includes one that they renamed, and a stray Untitled.ipynb.
        """
        for notebook in {path.stem for path in submitted.glob("*.ipynb")} - {p.stem for p in pages}:
            page = next((page for page in pages if page.stem in notebook), pages[0])
            address = notebook_hash(secret=secret, notebook_id=notebook)
            shutil.copy(page, Path(self.dest_path, f"{address}.html"))


def _renew_pages(course: Course, name: str) -> None:
    """A mark, a comment or a date may have changed since they were generated."""
    students = [
        s for s in course.submitters(name) if any(course.path("feedback", name, s).glob("*.html"))
    ]
    if students:
        with course.lock(), open_gradebook(course) as gradebook:
            list(write_feedback(course, gradebook, [name], students))


def _own_secrets(course: Course, name: str, renamed: dict[str, str]) -> dict[str, str]:
    """A folder copied for a partner holds the same secret, which stays with whoever sent it."""
    found = {s: secret_in(course.path("feedback", name, s)) for s in course.submitters(name)}
    holders = Counter(found.values())
    sent = {
        who: set(map(secret_in, paths)) for who, paths in handed_in(course, name, renamed).items()
    }
    return {
        student: secret if holders[secret] == 1 or secret in sent.get(student, ()) else ""
        for student, secret in found.items()
    }
