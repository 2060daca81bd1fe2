"""Put each student's latest attempt into submitted/, and say what became of every file."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.limits import MB
from mlcourse.course.times import format_moment
from mlcourse.judging.repair.locate import TIMESTAMP
from mlcourse.lms.canvas_feedback import kind_of
from mlcourse.lms.collecting.archive import list_files
from mlcourse.lms.collecting.attempts import Attempt, Sorter, digest_of
from mlcourse.lms.collecting.layouts import Upload, read_claims
from mlcourse.lms.collecting.matching import Matcher, Matches
from mlcourse.lms.collecting.store import SubmissionStore
from mlcourse.records import lms as records

NEW, REPLACED, UNCHANGED, OLDER = "new", "replaced", "unchanged", "older"
# A zip keeps times to two seconds.
_CLOCK_STEP = 2


@dataclass
class Collected:
    """`late` and `timed` describe the work that is in submitted/ afterwards."""

    student: str
    system: str
    state: str
    late: bool
    timed: bool
    notes: list[str]


@dataclass
class Collection:
    matches: Matches
    outcomes: list[Collected] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)


def collect(
    course: Course,
    gradebook: api.Gradebook,
    assignment: str,
    path: Path,
    max_mb: int,
    students: Sequence[str] = (),
    force: bool = False,
) -> Collection:
    """The caller holds the course's lock."""
    members = records.members(gradebook)
    if not members:
        raise CourseError("the roster is empty; import it first with `mlcourse roster FILE`")
    _refuse_own_folders(course, path)
    matcher = Matcher(
        members.values(), records.rows_of(gradebook, records.participants), assignment
    )
    with tempfile.TemporaryDirectory(prefix="mlcourse-collect-") as scratch:
        files = list_files(path, Path(scratch), max_mb * MB)
        if not files:
            raise CourseError(f"{path} holds no files")
        result = Collection(matcher.match(read_claims(files, matcher.is_student)))
        for student in set(students) - set(result.matches.claims):
            raise CourseError(f"{path} holds no work that is matched to {student!r}")
        sorter = Sorter(
            assignment,
            set(course.assignments()) - {assignment},
            [notebook.name for notebook in course.path("source", assignment).glob("*.ipynb")],
            Path(scratch),
            max_mb * MB - sum(file.path.stat().st_size for file in files),
        )
        for student, claims in result.matches.claims.items():
            if students and student not in students:
                continue
            intake = _Intake(course, gradebook, assignment, student)
            if intake.store.is_link:
                result.matches.unmatched.append(
                    (claims[0].label, f"{intake.store.folder} is a link")
                )
            elif attempts := sorter.attempts(claims):
                result.outcomes.append(intake.take(attempts, force))
            else:
                result.matches.unmatched.append((claims[0].label, "it is for other assignments"))
    result.missing = sorted(set(members) - set(course.submitters(assignment)))
    return result


def _refuse_own_folders(course: Course, path: Path) -> None:
    given, submitted = (
        path.resolve(),
        (course.root / course.directory.submitted_directory).resolve(),
    )
    if submitted.is_relative_to(given) or (given.is_dir() and given.is_relative_to(submitted)):
        raise CourseError(
            f"{path} overlaps the course's own {submitted.name}/; give the download instead"
        )


class _Intake:
    """What one download changes for one student."""

    def __init__(
        self, course: Course, gradebook: api.Gradebook, assignment: str, student: str
    ) -> None:
        self.gradebook, self.assignment, self.student = gradebook, assignment, student
        self.store = SubmissionStore(course, assignment, student)
        self.key = {"assignment": assignment, "student_id": student}
        self.record: Any = next(
            iter(records.rows_of(gradebook, records.collected, **self.key)), None
        )
        self.notes: list[str] = []

    def take(self, attempts: list[Attempt], force: bool) -> Collected:
        *earlier, attempt = attempts
        work, record = self.store.work(), self.record
        present = digest_of(work)
        # What the instructor has mended by hand still stands for the attempt that was collected.
        is_same = attempt.digest == present or (
            record and attempt.digest == record.digest and not force
        )
        if work and is_same:
            state = UNCHANGED
            self._refresh(attempt)
        elif work and not force and self._is_older(attempt, work):
            state = OLDER
            self.store.keep(attempt)
        else:
            state = REPLACED if work else NEW
            self._install(attempt, record.digest if record else present, force)
        for other in earlier:
            if other.digest != attempt.digest:
                self.store.keep(other)
        if earlier and state in (NEW, REPLACED):
            self.notes.append(f"the latest of {len(attempts)} uploads was taken")
        self.gradebook.db.commit()
        late = bool(records.rows_of(self.gradebook, records.collected, **self.key, late=True))
        timed = (self.store.folder / TIMESTAMP).exists()
        return Collected(self.student, attempt.claim.system, state, late, timed, self.notes)

    def _is_older(self, attempt: Attempt, work: dict[str, Path]) -> bool:
        record = self.record
        if record and 0 < record.attachment != attempt.attachment > 0:
            return attempt.attachment < record.attachment
        if self.store.has_kept(attempt.digest):
            return True
        since = record.modified if record else max(path.stat().st_mtime for path in work.values())
        return 0 < attempt.modified < since - _CLOCK_STEP

    def _install(self, attempt: Attempt, old_digest: str, force: bool) -> None:
        record, handed_in = self.record, self._worksheet_time(attempt)
        self.notes += attempt.notes
        is_other_work = record and attempt.digest != record.digest
        is_stale = handed_in and is_other_work and handed_in == record.handed_in
        if is_stale:
            self.notes.append("other work had this time too, so the worksheet may be out of date")
        # Newer work came at that time or later; forced work may have come before it.
        self.store.install(attempt.files, None if is_stale and force else handed_in, old_digest)
        if force:
            self._forget_time()
        self._remember(attempt, handed_in, force)

    def _refresh(self, attempt: Attempt) -> None:
        """The same work may come with news: a time, or a change in Canvas's mark."""
        record, handed_in = self.record, self._worksheet_time(attempt)
        before = record.handed_in if record else None
        if handed_in and handed_in != before and self.store.restamp(before, handed_in) and before:
            self.notes.append(f"the hand-in time is now {format_moment(handed_in)}")
        if record and attempt.attachment < record.attachment:
            return
        if record and record.late and not attempt.late:
            self.notes.append("Canvas no longer marks this work late")
        self._remember(attempt, handed_in or before)

    def _worksheet_time(self, attempt: Attempt) -> datetime | None:
        if attempt.claim.system != records.MOODLE:
            return None
        for row in records.rows_of(self.gradebook, records.participants, **self.key):
            if row.status.lower().startswith("draft"):
                self.notes.append("Moodle has this as a draft, not as submitted")
            return row.handed_in
        return None

    def _remember(self, attempt: Attempt, handed_in: datetime | None, force: bool = False) -> None:
        claim, record = attempt.claim, self.record
        row = {
            **self.key,
            "system": claim.system,
            "lms_id": claim.lms_id,
            "lms_name": claim.name,
            "digest": attempt.digest,
            "attachment": attempt.attachment,
            "late": attempt.late,
            "modified": attempt.modified,
            "handed_in": handed_in,
        }
        if record and not claim.lms_id:
            # Work sent by email still gets its feedback through the LMS, and is no less late.
            row |= {n: getattr(record, n) for n in ("system", "lms_id", "lms_name", "attachment")}
            row["late"] = record.late and not force
        if record and record.digest == attempt.digest:
            row["modified"] = record.modified
        if not record or row != record._asdict():
            records.put(self.gradebook, records.collected, **row)
        if claim.system == records.CANVAS:
            self._remember_carrier(attempt.carrier)

    def _remember_carrier(self, upload: Upload) -> None:
        row = {**self.key, "attachment": upload.attachment, "kind": kind_of(upload.file.name)}
        if not records.rows_of(self.gradebook, records.canvas_uploads, **row):
            records.put(self.gradebook, records.canvas_uploads, **row)

    def _forget_time(self) -> None:
        """The gradebook keeps a time until it gets another, which would make earlier work late."""
        try:
            self.gradebook.find_submission(self.assignment, self.student).timestamp = None
        except api.MissingEntry:
            return
