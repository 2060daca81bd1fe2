"""The course as it is on disk at this moment: settings, releases, students and dates."""

import copy
import hmac
import time
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, Course, is_safe_id
from mlcourse.course.naming import PACKAGES
from mlcourse.course.times import check_course_zone, utc_now
from mlcourse.judging.assignment import Assignment
from mlcourse.records.access import Account, ClassList, Role, read_class_list
from mlcourse.records.gradebook import gradebook_file, open_gradebook, read_only
from mlcourse.records.late import Lateness, LateRules, late_rules
from mlcourse.records.marking.settings import MarkingSettings, marking_settings
from mlcourse.records.released import load_released
from mlcourse.records.standings import Person
from mlcourse.web.handouts import Handout, read_handout
from mlcourse.web.settings import Rules, Settings
from mlcourse.web.watching import Watched, stamp_of
from mlcourse.web.windows import Window

# A receipt waits no longer than this for a locked gradebook. It then goes by what was read last.
LOCKED_SECONDS = 0.2
# A gradebook that is no file gives no sign of a change.
REREAD_SECONDS = 2


@dataclass(frozen=True, eq=False)
class _Configured:
    course: Course
    settings: Settings
    late: LateRules
    marking: MarkingSettings


class Term:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._configured = Watched(self._settings_stamp, self._configure)
        course = self.course
        is_new = course.stored_seed() is None or not gradebook_file(course).exists()
        # A server must be able to start while `mlcourse grade` holds the lock.
        with course.lock() if is_new else nullcontext(), open_gradebook(course) as gradebook:
            self.seed, first = course.seed, read_class_list(gradebook)
        self._class_list = Watched(self.gradebook_stamp, self._read_class_list, first)
        self._handouts: dict[str, Watched[Handout | None]] = {}
        self._tests: dict[str, Watched[Assignment]] = {}

    @property
    def course(self) -> Course:
        return self._configured.get().course

    @property
    def settings(self) -> Settings:
        return self._configured.get().settings

    @property
    def marking(self) -> MarkingSettings:
        return self._configured.get().marking

    @property
    def class_list(self) -> ClassList:
        return self._class_list.get()

    @property
    def problems(self) -> list[str]:
        watched: list[Watched[Any]] = [self._configured, self._class_list, *self._handouts.values()]
        return [
            f"{one.problem}. The last good version is in use." for one in watched if one.problem
        ]

    def person(self, student: str) -> Person:
        return self.class_list.people.get(student) or Person(student)

    def students(self) -> list[Person]:
        return [one for one in self.class_list.people.values() if self._is_gradable(one.id)]

    def admits(self, account: Account) -> bool:
        is_enrolled = account.name in self.class_list.people and self._is_gradable(account.name)
        return account.role != Role.STUDENT or is_enrolled

    def _is_gradable(self, student: str) -> bool:
        return is_safe_id(student) and student not in self.course.excluded

    def handout(self, name: str) -> Handout | None:
        """Nothing, unless it is an assignment that has been released."""
        return self._handout(name) if name in self.course.assignments() else None

    def handouts(self) -> list[Handout]:
        found = filter(None, map(self._handout, self.course.assignments()))
        return sorted(found, key=lambda handout: handout.place)

    def rules(self, name: str) -> Rules:
        return self.settings.rules(name)

    def window(self, name: str, student: str, now: datetime | None = None) -> Window:
        dates, configured = self.class_list.allowances, self._configured.get()
        slip_days = dates.slip_days_left(configured.late, student, name)
        return Window(
            configured.settings.rules(name),
            dates.due.get(name),
            dates.extension(name, student),
            configured.late.grace,
            now or utc_now(),
            timedelta(days=configured.late.usable(slip_days)),
            name in dates.frozen,
            (name, student) in dates.excused,
        )

    def lateness(
        self, name: str, student: str, at: datetime, score: float
    ) -> tuple[Lateness, float]:
        """How late work is, and its penalty."""
        rules = self._configured.get().late
        late = self.class_list.allowances.lateness(rules, name, student, at)
        return late, rules.penalty(student, score, late.charged)

    def slip_days(self, student: str) -> tuple[int, int]:
        """How many are left, and how many they had."""
        dates, rules = self.class_list.allowances, self._configured.get().late
        return dates.slip_days_left(rules, student), dates.slip_days_given(rules, student)

    def secret(self, purpose: str) -> bytes:
        """It tells nothing of the course's seed."""
        return hmac.digest(str(self.seed).encode(), purpose.encode(), "sha256")

    def practice_tests(self, name: str) -> Assignment:
        """The same object for as long as the tests stay the same."""
        stamp, load = partial(self._tests_stamp, name), partial(self._load_tests, name)
        return self._tests.setdefault(name, Watched(stamp, load)).current()

    def gradebook_stamp(self) -> object:
        path = gradebook_file(self.course)
        if path.is_file():
            return stamp_of(path, path.with_name(f"{path.name}-wal"))
        return time.monotonic() // REREAD_SECONDS

    def _tests_stamp(self, name: str) -> object:
        folders = [self.course.path(step, name) for step in ("source", "release")]
        folders += [self.root / package for package in PACKAGES]
        return stamp_of(*folders), self.gradebook_stamp(), self._configured.get()

    def _settings_stamp(self) -> object:
        return stamp_of(self.root / CONFIG_FILE)

    def _configure(self) -> _Configured:
        course = Course.open(self.root)
        check_course_zone(course.timezone)
        if not course.settings.sandbox:
            raise CourseError(
                f"{CONFIG_FILE} sets c.Grader.sandbox = False, and the server runs student code "
                "only in confinement"
            )
        return _Configured(course, Settings(course), late_rules(course), marking_settings(course))

    def _read_class_list(self) -> ClassList:
        with open_gradebook(self.course, LOCKED_SECONDS) as gradebook:
            return read_class_list(gradebook)

    def _handout(self, name: str) -> Handout | None:
        folder = self.course.path("release", name)
        watched = Watched(partial(stamp_of, folder), partial(read_handout, name, folder))
        return self._handouts.setdefault(name, watched).get()

    def _load_tests(self, name: str) -> Assignment:
        course = copy.copy(self.course)
        course.seed = self.seed
        with open_gradebook(course) as gradebook:
            try:
                with read_only(gradebook, "the gradebook does not know this release"):
                    tests = load_released(course, gradebook, name)
            except CourseError:
                # It is being released this moment, or has yet to be registered.
                with course.lock():
                    tests = load_released(course, gradebook, name)
        return replace(tests, seed=int.from_bytes(self.secret("practice")[:16]))
