"""Grade the attempts that count under the course's seed, while no student waits for feedback."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC

from mlcourse.actions.catching_up import (
    LOCKED_SECONDS,
    is_behind,
    is_permitted,
    plan_batch,
    removed_students,
    write_batch,
)
from mlcourse.actions.grading import Plan
from mlcourse.actions.proof import require_stock_scores
from mlcourse.course.errors import CourseError
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.judges.local import Judges
from mlcourse.judging.judges.second_judgement import Job
from mlcourse.records.accepted import Permission, permission
from mlcourse.records.current import CurrentTests
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.reasons import some
from mlcourse.records.standing import Standing, once_each
from mlcourse.records.writer import Judged
from mlcourse.web.class_record import ByStudent, ClassRecord
from mlcourse.web.judge_pool import JudgePool
from mlcourse.web.served_course import ServedCourse
from mlcourse.web.watching import log

# So many students are planned together, and their marks are written this often.
BATCH, WRITE_SECONDS = 30, 5
# Newer work may still be being copied, or be handed in again at once.
STILL_SECONDS = 2
# What has failed waits this long, and four times longer after each failure.
FIRST_WAIT, LONGEST_WAIT = 5, 3600
# Judges that have had nothing to do for so long give their memory back.
WARM_SECONDS = 120


@dataclass
class _Tries:
    """`state` is what was tried. A try that went well leaves nothing in that state."""

    state: object = None
    count: int = 0
    until: float = 0

    def add(self) -> None:
        wait = min(FIRST_WAIT * 4 ** min(self.count, 9), LONGEST_WAIT)
        self.count, self.until = self.count + 1, time.monotonic() + wait


@dataclass
class Backlog:
    """One assignment's. Work that is `held` waits until staff take the changed tests."""

    waiting: Sequence[Standing] = ()
    held: int = 0
    fault: str = ""
    faults: _Tries = field(default_factory=_Tries)
    tries: dict[str, _Tries] = field(default_factory=dict)

    @property
    def failed(self) -> list[str]:
        """The students on whose work the grader itself has failed."""
        return [
            row.student.id
            for row in self.waiting
            if row.work.marks and row.work.marks.result and row.work.marks.result.retry
            if not row.outdated
        ]


class IdleGrader:
    """It keeps nothing that a restart could lose: each round reads what is behind."""

    def __init__(self, served: ServedCourse, pool: JudgePool) -> None:
        self._served, self._pool = served, pool
        self.has_news, self._writing = threading.Event(), threading.Lock()
        self._backlogs: dict[str, Backlog] = {}
        self._rows: ByStudent = {}
        self._behind: dict[str, list[Standing]] = {}
        self._permissions: dict[str, tuple[object, Permission]] = {}
        self._judges: Judges | None = None
        self._loaded: Assignment | None = None
        self._proved: dict[str, dict[str, str]] = {}
        self._used_at = 0.0

    def backlog(self, name: str) -> Backlog:
        """As of a moment ago. It reads nothing."""
        return self._backlogs.get(name) or Backlog()

    def is_grading(self, name: str) -> bool:
        """Whether work waits that will be graded with nobody's help."""
        found = self.backlog(name)
        return len(found.waiting) > len(found.failed) and not found.fault

    @property
    def problems(self) -> list[str]:
        lines = []
        for name, found in list(self._backlogs.items()):
            if found.fault:
                lines.append(f"The grading of {name} waits: {found.fault}.")
            elif failed := found.failed:
                lines.append(f"{name}: the grader failed on the work of {some(failed)}.")
            if found.held:
                lines.append(
                    f"The tests of {name} have changed. Submissions that wait until you take the "
                    f"change on its page: {found.held}."
                )
        return lines

    def try_again(self, name: str) -> None:
        """Without the wait that follows a failure."""
        found = self.backlog(name)
        found.faults, found.tries = _Tries(), {}
        self.has_news.set()

    def run_once(self, record: ClassRecord, new_judges: Callable[[], Judges]) -> None:
        """Grade one batch. It stays with one assignment for as long as that has work."""
        if not self._pool.is_quiet:
            return
        if (rows := record.current()) is not self._rows:
            self._behind, self._rows = self._find_behind(rows), rows
        tests = record.tests
        self._backlogs = {n: self._survey(tests[n], own) for n, own in self._behind.items()}
        last = self._loaded.name if self._loaded else ""
        for name in sorted(self._backlogs, key=lambda name: name != last):
            if students := self._next_batch(name):
                self._try_batch(name, students, new_judges)
                self._used_at = time.monotonic()
                self.has_news.set()
                return
        if time.monotonic() > self._used_at + WARM_SECONDS:
            self._close_judges()

    def close(self) -> None:
        """Let a write end, and allow no other. A busy judge ends with this process."""
        self._writing.acquire(timeout=LOCKED_SECONDS)

    def _find_behind(self, rows: ByStudent) -> dict[str, list[Standing]]:
        served, found = self._served, dict[str, list[Standing]]()
        behind = once_each(row for own in rows.values() for row in own.values() if is_behind(row))
        names, known, removed = served.course.assignments(), served.class_list.people, set[str]()
        if any(row.student.id not in known for row in behind):
            with open_gradebook(served.course, LOCKED_SECONDS) as gradebook:
                removed = removed_students(gradebook)
        for row in behind:
            if row.assignment in names and row.student.id not in removed:
                found.setdefault(row.assignment, []).append(row)
        return found

    def permission(self, tests: CurrentTests) -> Permission:
        """It is read again only after a write to the gradebook."""
        stamp = tests, self._served.gradebook_stamp()
        if self._permissions.get(tests.name, (None,))[0] != stamp:
            with open_gradebook(self._served.course, LOCKED_SECONDS) as gradebook:
                self._permissions[tests.name] = stamp, permission(gradebook, tests)
        return self._permissions[tests.name][1]

    def _survey(self, tests: CurrentTests, behind: list[Standing]) -> Backlog:
        last, may = self.backlog(tests.name), self.permission(tests)
        waiting = [row for row in behind if is_permitted(row, tests, may)]
        found = Backlog(waiting, len(behind) - len(waiting), faults=_Tries(tests))
        if waiting and last.faults.state == tests:
            found.fault, found.faults = last.fault, last.faults
        for row in waiting:
            placed, marks = row.work.placed, row.work.marks
            graded = marks and marks.result and marks.result.attempt
            state = tests, row.attempt and row.attempt.id, placed and placed.digest, graded
            tried = last.tries.get(row.student.id)
            found.tries[row.student.id] = tried if tried and tried.state == state else _Tries(state)
        return found

    def _next_batch(self, name: str) -> list[str]:
        found, now, students = self.backlog(name), time.monotonic(), list[str]()
        for row in found.waiting if found.faults.until <= now else ():
            tries = found.tries.setdefault(row.student.id, _Tries())
            if row.to_judge and not row.work.placed:
                self._have_compared(row)
            elif len(students) < BATCH and tries.until <= now and _is_still(row):
                students.append(row.student.id)
                tries.add()
        return students

    def _have_compared(self, row: Standing) -> None:
        """The server's other work does that only for students on the roster."""
        known = self._served.class_list.people
        for attempt in () if row.student.id in known else row.to_judge:
            if attempt.id in self._served.log.by_id:
                self._pool.add(attempt)

    def _try_batch(self, name: str, students: list[str], new_judges: Callable[[], Judges]) -> None:
        found = self.backlog(name)
        try:
            plan, jobs = plan_batch(self._served.course, name, students)
            if jobs:
                self._judges = self._judges or new_judges()
                self._grade(plan, deque(jobs), self._judges)
            found.fault, found.faults = "", _Tries(found.faults.state)
        except Exception as error:
            expected = isinstance(error, CourseError | OSError)
            fault = str(error) if expected else f"{type(error).__name__} in the server"
            if fault != found.fault:
                log.warning("grading %s waits: %s", name, fault, exc_info=not expected)
            found.fault = fault
            found.faults.add()
            self._close_judges()

    def _grade(self, plan: Plan, jobs: deque[Job], judges: Judges) -> None:
        course = self._served.course
        # A judge prepares the hidden cases again for each new object.
        if not (self._loaded and self._loaded == plan.assignment):
            self._loaded = plan.assignment
        if self._proved.get(plan.assignment.name) != plan.provenance:
            require_stock_scores(course, self._loaded, judges)
            self._proved[plan.assignment.name] = plan.provenance
        while jobs:
            self._pool.wait_until_quiet()
            entries: list[Judged] = []
            for judged, graded in judges.grade(self._loaded, self._while_quiet(jobs)):
                judged.graded = graded
                entries.append(judged)
            if entries:
                with self._writing:
                    write_batch(course, plan, entries)

    def _while_quiet(self, jobs: deque[Job]) -> Iterator[Job]:
        end = time.monotonic() + WRITE_SECONDS
        while jobs and self._pool.is_quiet and time.monotonic() < end:
            yield jobs.popleft()

    def _close_judges(self) -> None:
        if judges := self._judges:
            self._judges = None
            judges.close()


def _is_still(row: Standing) -> bool:
    if row.work.placed and row.work.listing:
        dates = [status.st_ctime for status in row.work.listing.files.values()]
        # A folder that was made just now may have no files yet.
        with suppress(OSError):
            dates.append(row.work.listing.path.stat().st_ctime)
        changed = max(dates, default=0)
    else:
        changed = row.attempt.recorded.replace(tzinfo=UTC).timestamp() if row.attempt else 0
    return not 0 <= time.time() - changed < STILL_SECONDS
