"""Attempts on disk: a folder for each under attempts/, laid out as one in submitted/ is.

No database stands between a student and their receipt, so a locked gradebook cannot delay one.
"""

import json
import secrets
import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from mlcourse.course.errors import CourseError
from mlcourse.course.files import flush_to_disk, make_folder, write_atomically
from mlcourse.course.times import format_moment, parse_moment
from mlcourse.judging.repair.folder import list_folder
from mlcourse.judging.repair.locate import TIMESTAMP
from mlcourse.judging.results import GRADED, NEEDS_REVIEW, NotebookResult
from mlcourse.lms.collecting.store import ATTEMPTS
from mlcourse.web.practice import Summary

QUEUED, GRADING = "queued", "grading"
_PREFIX, _SUMMARY, _FINDINGS = "server", ".summary.json", ".findings.json"


@dataclass(eq=False)
class Attempt:
    """`number` counts this student's attempts at this assignment, and `id` cannot be guessed."""

    id: str
    assignment: str
    student: str
    number: int
    received: datetime
    folder: Path
    summary: Summary | None = None
    is_grading: bool = field(default=False, repr=False)

    @property
    def status(self) -> str:
        if self.summary:
            return NEEDS_REVIEW if self.summary.review else GRADED
        return GRADING if self.is_grading else QUEUED

    @property
    def files(self) -> dict[str, Path]:
        names = list_folder(self.folder).files
        return {name: self.folder / name for name in names if name != TIMESTAMP}

    def findings(self) -> list[NotebookResult]:
        stored = json.loads((self.folder / _FINDINGS).read_bytes())
        return [NotebookResult.from_dict(data) for data in stored]

    def keep_result(self, results: Sequence[NotebookResult], summary: Summary) -> None:
        """The summary comes last, since an attempt that lacks it is judged again."""
        write_atomically(self.folder / _FINDINGS, json.dumps(results, default=vars))
        flush_to_disk(self.folder / _FINDINGS)
        write_atomically(self.folder / _SUMMARY, json.dumps(vars(summary)))


class AttemptStore:
    def __init__(self, root: Path) -> None:
        self._folder, self._lock = root / ATTEMPTS, threading.Lock()
        self._by_id: dict[str, Attempt] = {}
        self._by_assignment: dict[str, dict[str, list[Attempt]]] = {}
        found = map(_read, self._folder.glob(f"*/*/{_PREFIX}-*-*"))
        for attempt in sorted(found, key=lambda attempt: attempt.number):
            self._remember(attempt)

    def find(self, attempt_id: str) -> Attempt | None:
        return self._by_id.get(attempt_id)

    def of(self, assignment: str, student: str) -> list[Attempt]:
        """The oldest comes first."""
        return self._by_assignment.get(assignment, {}).get(student, [])

    def at(self, assignment: str) -> dict[str, list[Attempt]]:
        with self._lock:
            return dict(self._by_assignment.get(assignment, {}))

    def assignments(self) -> list[str]:
        with self._lock:
            return list(self._by_assignment)

    @contextmanager
    def staged(self, assignment: str, student: str, files: Mapping[str, bytes]) -> Iterator[Path]:
        """A folder with these files, which is no attempt unless it is added."""
        folder = self._folder / student / assignment / f".new.{_PREFIX}"
        shutil.rmtree(folder, ignore_errors=True)
        try:
            for name, content in files.items():
                write_atomically(folder / name, content)
            make_folder(folder)
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def add(self, assignment: str, student: str, staged: Path, received: datetime) -> Attempt:
        """When this returns, the attempt outlasts a kill or a power cut."""
        number = max((one.number for one in self.of(assignment, student)), default=0) + 1
        attempt_id = secrets.token_hex(8)
        folder = staged.with_name(f"{_PREFIX}-{number:03}-{attempt_id}")
        write_atomically(staged / TIMESTAMP, format_moment(received))
        flush_to_disk(*staged.iterdir(), staged)
        staged.rename(folder)
        flush_to_disk(*folder.parents[: 4 if number == 1 else 1])
        return self._remember(Attempt(attempt_id, assignment, student, number, received, folder))

    def _remember(self, attempt: Attempt) -> Attempt:
        with self._lock:
            self._by_id[attempt.id] = attempt
            students = self._by_assignment.setdefault(attempt.assignment, {})
            # A new list, since other threads may be reading the old one.
            students[attempt.student] = [*students.get(attempt.student, ()), attempt]
        return attempt


def _read(folder: Path) -> Attempt:
    try:
        _, number, attempt_id = folder.name.split("-", 2)
        received = parse_moment((folder / TIMESTAMP).read_text("utf-8"))
        assignment, student = folder.parent.name, folder.parent.parent.name
        attempt = Attempt(attempt_id, assignment, student, int(number), received, folder)
    except (CourseError, OSError, ValueError) as error:
        raise CourseError(
            f"the attempt in {folder} is damaged ({error}); restore it, or move it elsewhere"
        ) from error
    with suppress(FileNotFoundError, ValueError):
        attempt.summary = Summary(**json.loads((folder / _SUMMARY).read_bytes()))
    return attempt
