"""Keep the attempt that counts in submitted/, where `mlcourse grade` finds it."""

from collections.abc import Sequence

from mlcourse.course.errors import CourseError
from mlcourse.course.files import flush_to_disk, write_atomically
from mlcourse.course.folder import Course
from mlcourse.lms.collecting.attempts import digest_of
from mlcourse.lms.collecting.store import SubmissionStore
from mlcourse.records.hand_in import UNDECIDED
from mlcourse.web.attempts import Attempt
from mlcourse.web.term import Term

# Beside a student's attempts, it names the one that was last put into submitted/.
_FILED = ".filed"


def counting(term: Term, attempts: Sequence[Attempt]) -> Attempt:
    """Choices play no part in which is best, or that would show which options are right."""

    def merit(attempt: Attempt) -> tuple[float, int]:
        if not attempt.summary or attempt.summary.review:
            return -1, attempt.number
        score = attempt.summary.score
        _, penalty = term.lateness(attempt.assignment, attempt.student, attempt.received, score)
        return round(score - penalty, 6), attempt.number

    is_best = term.rules(attempts[-1].assignment).counts == "best"
    return max(attempts, key=merit) if is_best else attempts[-1]


def file_attempt(course: Course, attempt: Attempt, attempts: Sequence[Attempt]) -> None:
    """Only a change of attempt does anything, so work that an instructor has mended stays."""
    record = attempt.folder.with_name(_FILED)
    filed = record.read_text("ascii", "replace") if record.exists() else ""
    if filed == attempt.id:
        return
    store = SubmissionStore(course, attempt.assignment, attempt.student)
    if store.is_link:
        raise CourseError(f"{store.folder} is a link, so no attempt can be put there")
    present = digest_of(store.work())
    ours = [digest_of(one.files) for one in attempts if one.id in (filed, attempt.id)]
    store.install(attempt.files, attempt.received, "" if present in ours else present)
    flush_to_disk(*store.folder.iterdir(), store.folder, *store.folder.parents[:2])
    write_atomically(record, attempt.id)


def mark_undecided(course: Course, attempt: Attempt, is_undecided: bool) -> None:
    """While the mark is there, the export gives no final score."""
    mark = course.path("submitted", attempt.assignment, attempt.student) / UNDECIDED
    if is_undecided and mark.parent.is_dir():
        mark.touch()
    else:
        mark.unlink(missing_ok=True)


def is_in_place(course: Course, attempt: Attempt) -> bool:
    store = SubmissionStore(course, attempt.assignment, attempt.student)
    return digest_of(store.work()) == digest_of(attempt.files)
