"""A submission as its files, so that the judges share the work of reading notebooks."""

from dataclasses import dataclass, field

from mlcourse.course.limits import MB
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.repair.folder import Folder
from mlcourse.judging.repair.locate import Submission, read_submission
from mlcourse.judging.results import GradedBefore, NotebookResult

# A larger folder is read where it lies, and only what grading needs of it is sent.
MOST_SENT = 16 * MB


@dataclass
class Unread:
    """A folder for a judge to read. `earlier` is what this very grader found in the same files."""

    folder: Folder
    earlier: list[NotebookResult] = field(default_factory=list)

    def read(self, assignment: Assignment) -> Submission:
        submission = read_submission(self.folder, assignment.templates, assignment.limits)
        if self.earlier:
            return GradedBefore(**vars(submission), earlier=self.earlier)
        return submission
