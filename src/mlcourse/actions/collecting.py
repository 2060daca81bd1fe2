"""Make attempts of a download from an LMS, and say what became of every file."""

import tempfile
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader import api

from mlcourse.actions.changes import Change, Requester, moves_between, outcomes
from mlcourse.actions.filing import settle
from mlcourse.actions.hand_in import with_other_time
from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course
from mlcourse.course.limits import MB
from mlcourse.course.notebooks import Notebook
from mlcourse.course.times import format_moment, utc_now
from mlcourse.judging.repair.folder import is_linked
from mlcourse.judging.repair.locate import TIMESTAMP
from mlcourse.lms.canvas_feedback import kind_of
from mlcourse.lms.collecting.archive import File, list_files
from mlcourse.lms.collecting.layouts import Claim, Upload, read_claims
from mlcourse.lms.collecting.matching import Matcher, Matches
from mlcourse.lms.collecting.versions import Sorter, Version
from mlcourse.records import schema
from mlcourse.records.attempts import Attempt, Route, digest_of
from mlcourse.records.change_log import log_change
from mlcourse.records.gradebook import put, rows_of
from mlcourse.records.inbox import file_time
from mlcourse.records.loading import load
from mlcourse.records.new_attempt import add_attempt
from mlcourse.records.people import CANVAS, MOODLE, excluded_students, people_in
from mlcourse.records.released import load_released
from mlcourse.records.schedule import require_unfrozen, scheduled_rows
from mlcourse.records.standing import Work, contenders

NEW, REPLACED, UNCHANGED, OLDER, BLANK = "new", "replaced", "unchanged", "older", "blank"
# A zip keeps times to two seconds.
_CLOCK_STEP = 2
# The most that a download may hold, unpacked, unless a command allows more.
MOST_MB = 2048


@dataclass
class Collected:
    """`late` and `timed` describe the student's newest work afterwards."""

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
    members = people_in(gradebook)
    with opened(course, gradebook, assignment, path, max_mb) as (scratch, files, matches):
        result = Collection(matches)
        for student in set(students) - set(result.matches.claims):
            raise CourseError(f"{path} holds no work that is matched to {student!r}")
        sorter = Sorter(
            assignment,
            set(course.assignments()) - {assignment},
            [notebook.name for notebook in course.path("source", assignment).glob("*.ipynb")],
            scratch,
            max_mb * MB - sum(file.path.stat().st_size for file in files),
        )
        if assignment not in scheduled_rows(gradebook):
            load_released(course, gradebook, assignment)
        settle(course, gradebook, [assignment])
        known, templates = (
            load(course, gradebook, [assignment]),
            course.released_notebooks(assignment),
        )
        groups = known.term.groups
        for student, claims in _in_order(result.matches, groups.on(assignment)):
            if students and student not in students:
                continue
            place = course.path("submitted", assignment, student)
            if is_linked(place):
                result.matches.unmatched.append((claims[0].label, f"{place} is a link"))
            elif versions := sorter.versions(claims):
                group = groups.members(assignment, student)
                works = {who: known.students[who].work[assignment] for who in group}
                intake = _Intake(course, gradebook, assignment, student, works, templates)
                result.outcomes.append(intake.take(versions, force))
                works[student].attempts = intake.attempts
            else:
                result.matches.unmatched.append((claims[0].label, "it is for other assignments"))
    for (_, student), problem in settle(course, gradebook, [assignment]).items():
        raise CourseError(f"{student}: {problem}")
    senders = course.submitters(assignment)
    with_work = {member for who in senders for member in groups.members(assignment, who)}
    result.missing = sorted(members.keys() - excluded_students(course, gradebook) - with_work)
    return result


def _in_order(matches: Matches, in_groups: Container[str]) -> list[tuple[str, list[Claim]]]:
    """Those in groups come last, and in the order of their uploads, as the latest is to count."""

    def latest(student: str) -> tuple[int, float]:
        uploads = (one for claim in matches.claims[student] for one in claim.uploads)
        own = [(one.attachment, one.file.modified) for one in uploads if student in in_groups]
        return max(own, default=(0, 0))

    return [(student, matches.claims[student]) for student in sorted(matches.claims, key=latest)]


def collect_and_log(
    course: Course, gradebook: api.Gradebook, by: Requester, name: str, path: Path, force: bool
) -> Collection:
    """The entry cannot be undone, since an attempt is never removed."""
    change = Change(f"Collect {path.name} for {name}", name)
    before, author = outcomes(course, gradebook, change), by.author
    result = collect(course, gradebook, name, path, MOST_MB, force=force)
    if moves := moves_between(before, outcomes(course, gradebook, change)):
        log_change(gradebook, author, change.words, {}, assignment=name, moved=len(moves))
        gradebook.db.commit()
    return result


@contextmanager
def opened(
    course: Course, gradebook: api.Gradebook, assignment: str, path: Path, max_mb: int
) -> Iterator[tuple[Path, list[File], Matches]]:
    """A scratch folder, the download's files, and whose they are. The course is not changed."""
    require_unfrozen(gradebook, assignment)
    if not (members := people_in(gradebook)):
        raise CourseError("the roster is empty; import it first with `mlcourse roster FILE`")
    _refuse_own_folders(course, path)
    matcher = Matcher(members.values(), rows_of(gradebook, schema.participants), assignment)
    with tempfile.TemporaryDirectory(prefix="mlcourse-collect-") as scratch:
        if not (files := list_files(path, Path(scratch), max_mb * MB)):
            raise CourseError(f"{path} holds no files")
        yield Path(scratch), files, matcher.match(read_claims(files, matcher.is_student))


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
    """What one download changes for one student. `works` are those of their group, by member."""

    def __init__(
        self,
        course: Course,
        gradebook: api.Gradebook,
        assignment: str,
        student: str,
        works: Mapping[str, Work],
        templates: dict[str, Notebook],
    ) -> None:
        self.course, self.gradebook, self.templates = course, gradebook, templates
        self.assignment, self.student = assignment, student
        self.key = {"assignment": assignment, "student_id": student}
        self.record: Any = next(iter(rows_of(gradebook, schema.collected, **self.key)), None)
        self.attempts = attempts = list(works[student].attempts)
        self.of_partners = [one for who in works if who != student for one in works[who].attempts]
        self.digests = {one.id: digest_of(one.files(course)) for one in attempts if one.folder}
        self.notes: list[str] = []

    @property
    def newest(self) -> Attempt | None:
        return next(reversed(contenders(self.attempts)), None)

    def take(self, versions: list[Version], force: bool) -> Collected:
        *earlier, version = versions
        before, record = self.newest, self.record
        is_there = self.course.path("submitted", self.assignment, self.student).is_dir()
        # A member's work gets no folder while that of another counts.
        is_there |= bool(before and self.of_partners)
        # What the instructor has mended by hand still stands for the upload that was collected.
        is_collected = record and version.digest == record.digest
        is_same = is_collected or (before and version.digest == self.digests.get(before.id))
        if before and is_there and is_same and not force:
            state = UNCHANGED
            self._refresh(version, before)
        elif is_there and not force and self._is_older_upload(version):
            state = OLDER
            self._keep(version)
        else:
            added = self._add(version, force)
            state = NEW if not (before and is_there) else REPLACED
            if added is not self.newest:
                state = BLANK if added.is_blank else OLDER
        for other in earlier:
            self._keep(other)
        if earlier and state in (NEW, REPLACED):
            self.notes.append(f"the latest of {len(versions)} uploads was taken")
        self.gradebook.db.commit()
        late = bool(rows_of(self.gradebook, schema.collected, **self.key, late=True))
        timed = bool(self.newest and TIMESTAMP in self.newest.listing(self.course).files)
        return Collected(self.student, version.claim.system, state, late, timed, self.notes)

    def _is_older_upload(self, version: Version) -> bool:
        """Than one that was collected before."""
        record = self.record
        if record and 0 < record.attachment != version.attachment > 0:
            return version.attachment < record.attachment
        if version.digest in self.digests.values():
            return True
        return bool(record) and 0 < version.modified < record.modified - _CLOCK_STEP

    def _keep(self, version: Version) -> None:
        if version.digest not in self.digests.values():
            self._store(version, None, order=utc_now(), is_passed_over=True)

    def _add(self, version: Version, force: bool) -> Attempt:
        record, now = self.record, utc_now()
        stated = handed_in = self._worksheet_time(version)
        self.notes += version.notes
        if stated and record and version.digest != record.digest and stated == record.handed_in:
            self.notes.append("other work had this time too, so the worksheet may be out of date")
            # Newer work came at that time or later; forced work may have come before it.
            handed_in = None if force else stated
        self._remember(version, stated, force)
        of_group = [*self.attempts, *self.of_partners]
        if force:
            everything = [one.id for one in of_group]
            return self._store(version, handed_in, order=now, replaces=everything)
        modified = version.modified and file_time(version.modified + _CLOCK_STEP)
        collected = (
            one.order
            # Canvas numbers the uploads of all members in turn.
            for one in (of_group if version.attachment else self.attempts)
            if one.route == Route.COLLECT and not one.is_passed_over
        )
        order = max([min(handed_in or modified or now, now), *collected])
        # Newer work is at least as late as the work before it.
        before = [one for one in contenders(of_group) if one.order <= order]
        least = before[-1].handed_in if before else None
        return self._store(version, handed_in, least, order=order)

    def _store(
        self, version: Version, stated: datetime | None, least: datetime | None = None, **facts: Any
    ) -> Attempt:
        def fill(folder: Path) -> None:
            for name, source in version.files.items():
                write_atomically(folder / name, source.read_bytes())
            if stated:
                write_atomically(folder / TIMESTAMP, format_moment(stated))

        new = Attempt(
            self.assignment, self.student, Route.COLLECT, handed_in=stated or least, **facts
        )
        self.attempts.append(added := add_attempt(self.course, new, self.templates, fill))
        self.digests[added.id] = version.digest
        return added

    def _refresh(self, version: Version, newest: Attempt) -> None:
        """The same work may come with news: a time, or a change in Canvas's mark."""
        record, handed_in = self.record, self._worksheet_time(version)
        before = record.handed_in if record else None
        # A time other than the one that we gave it is the instructor's, and stays.
        is_ours = newest.handed_in == before or TIMESTAMP not in newest.listing(self.course).files
        # Uploaded anew, it is a second hand-in, which must not make the first one late.
        if handed_in and before and handed_in > before and version.modified > record.modified:
            self._store(version, handed_in, order=max(handed_in, newest.order))
            self.notes.append(f"it was handed in again at {format_moment(handed_in)}")
        elif handed_in and handed_in != before and is_ours and newest.folder:
            self.attempts.append(with_other_time(self.course, newest, handed_in))
            if before:
                self.notes.append(f"the hand-in time is now {format_moment(handed_in)}")
        if record and version.attachment < record.attachment:
            return
        if record and record.late and not version.late:
            self.notes.append("Canvas no longer marks this work late")
        self._remember(version, handed_in or before)

    def _worksheet_time(self, version: Version) -> datetime | None:
        if version.claim.system != MOODLE:
            return None
        for row in rows_of(self.gradebook, schema.participants, **self.key):
            if row.status.lower().startswith("draft"):
                self.notes.append("Moodle has this as a draft, not as submitted")
            return row.handed_in
        return None

    def _remember(self, version: Version, handed_in: datetime | None, force: bool = False) -> None:
        claim, record = version.claim, self.record
        row = {
            **self.key,
            "system": claim.system,
            "lms_id": claim.lms_id,
            "lms_name": claim.name,
            "digest": version.digest,
            "attachment": version.attachment,
            "late": version.late,
            "modified": version.modified,
            "handed_in": handed_in,
        }
        if record and not claim.lms_id:
            # Work sent by email still gets its feedback through the LMS, and is no less late.
            row |= {n: getattr(record, n) for n in ("system", "lms_id", "lms_name", "attachment")}
            row["late"] = record.late and not force
        if record and record.digest == version.digest:
            row["modified"] = record.modified
        if not record or row != record._asdict():
            put(self.gradebook, schema.collected, **row)
        if claim.system == CANVAS:
            self._remember_carrier(version.carrier)

    def _remember_carrier(self, upload: Upload) -> None:
        row = {**self.key, "attachment": upload.attachment, "kind": kind_of(upload.file.name)}
        if not rows_of(self.gradebook, schema.canvas_uploads, **row):
            put(self.gradebook, schema.canvas_uploads, **row)
