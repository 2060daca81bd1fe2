"""The course as it is on disk at this moment: settings, releases, students and dates."""

import copy
from collections import defaultdict, deque
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, cast

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import CONFIG_FILE, Course, is_safe_id
from mlcourse.course.naming import PACKAGES
from mlcourse.course.page_settings import SETTINGS_FILE
from mlcourse.course.rules import ConfiguredRules, Rules
from mlcourse.course.times import check_course_zone, utc_now
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.repair.locate import Submission, read_submission
from mlcourse.records import schema
from mlcourse.records.access import Account, Role, token_holders
from mlcourse.records.allowances import Allowances, read_allowances
from mlcourse.records.attempts import Attempt, filing_lock
from mlcourse.records.choices import Choice, read_choices
from mlcourse.records.current import CurrentTests
from mlcourse.records.gradebook import gradebook_file, is_sqlite, open_gradebook, read_only, rows_of
from mlcourse.records.groups import Groups, read_groups
from mlcourse.records.late import LateRules, late_rules
from mlcourse.records.loading import AttemptLog
from mlcourse.records.marking.settings import MarkingSettings, marking_settings
from mlcourse.records.people import Person, is_excluded, people_in
from mlcourse.records.postgresql import last_write_stamp
from mlcourse.records.released import load_released
from mlcourse.records.renaming.former_ids import Rename, read_renames
from mlcourse.records.results import for_practice
from mlcourse.records.schedule import Schedule, schedule_of, scheduled_rows
from mlcourse.records.standing import FrozenGrade, Standing, Student, Term, Work, standing
from mlcourse.web.handouts import Handout, read_handout
from mlcourse.web.refreshing import Refresher
from mlcourse.web.settings import Settings
from mlcourse.web.watching import Watched, stamp_of

# A receipt waits no longer than this for a locked gradebook. It then goes by what was read last.
LOCKED_SECONDS = 0.2


@dataclass(frozen=True, eq=False)
class _Configured:
    course: Course
    settings: Settings
    rules: ConfiguredRules
    late: LateRules
    marking: MarkingSettings


@dataclass(frozen=True)
class ClassList:
    """What the gradebook says of the class. `releases` changes with any released cell."""

    people: dict[str, Person]
    tokens: dict[str, Account]
    allowances: dict[str, Allowances]
    scheduled: dict[str, Any]
    frozen: list[Any]
    releases: int
    choices: dict[str, dict[str, Choice]]
    groups: Groups
    renames: list[Rename]


def _is_gradable(course: Course, person: Person) -> bool:
    return is_safe_id(person.id) and not is_excluded(course, person)


class ServedCourse:
    """`changed` collects the attempts that have been recorded or judged."""

    def __init__(self, root: Path) -> None:
        self.root, self.log, self.changed = root, AttemptLog(), deque[Attempt]()
        stamp = partial(stamp_of, root / CONFIG_FILE, root / SETTINGS_FILE)
        self._configured = Watched(stamp, self._configure)
        course = self.course
        is_missing = is_sqlite(course) and not gradebook_file(course).exists()
        is_new = is_missing or course.stored_seed() is None
        # A server must be able to start while `mlcourse grade` holds the lock.
        with course.lock() if is_new else nullcontext():
            self.seed, first = course.seed, self._read_class_list(None)
        self._class_list = Watched(self._read_stamp, self._read_class_list, first)
        self._refresher, self._last_write = Refresher(self._class_list.get), ""
        self._schedules = Watched(
            lambda: (self._configured.get(), self.class_list, self.course.assignments()),
            self._schedule,
        )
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
        if is_sqlite(self.course):
            return self._class_list.get()
        self._refresher.catch_up()
        return cast(ClassList, self._class_list.last)

    @property
    def term(self) -> Term:
        """With the tests as they were last loaded."""
        loaded = [watched.last for watched in list(self._tests.values()) if watched.last]
        tests = {one.name: CurrentTests(one.name, one.digest) for one in loaded}
        known, configured = self.class_list, self._configured.get()
        groups = known.groups, partial(self._record, configured.course, known)
        return Term(self._schedules.get(), configured.late, self.log.practice, tests, *groups)

    @property
    def problems(self) -> list[str]:
        watched: list[Watched[Any]] = [self._configured, self._class_list, *self._handouts.values()]
        found = [one.problem for one in watched if one.problem]
        if self._refresher.is_overdue:
            found.append("The gradebook's database does not answer")
        return [f"{problem}. The last good version is in use." for problem in found]

    def person(self, student: str) -> Person:
        return self.class_list.people.get(student) or Person(student)

    def current_id(self, student: str) -> str:
        """For a request that began just before its student was renamed."""
        known = self.class_list
        later = (one.new_id for one in reversed(known.renames) if one.old_id == student)
        return student if student in known.people else next(later, student)

    def read_attempt(self, attempt: Attempt, tests: Assignment) -> Submission:
        """A rename may have moved its folder since it was queued, or be moving it now."""
        course = self.course
        was_there = (course.root / attempt.folder).exists()
        found = read_submission(attempt.listing(course), tests.templates, tests.limits)
        if was_there and (course.root / attempt.folder).exists():
            return found
        # To open the gradebook waits for the move, or finishes it.
        self._read_class_list(None)
        with filing_lock(course):
            moved = self.log.by_id.get(attempt.id, attempt)
            return read_submission(moved.listing(course), tests.templates, tests.limits)

    def students(self) -> list[Person]:
        course = self.course
        return [one for one in self.class_list.people.values() if _is_gradable(course, one)]

    def record(self, student: str) -> Student:
        """Without their marks, which only a final grade needs."""
        return self._record(self.course, self.class_list, student)

    def _record(self, course: Course, known: ClassList, student: str) -> Student:
        own = self.log.by_student.get(student, {})
        work = defaultdict(Work, {name: Work(attempts) for name, attempts in own.items()})
        for name, who, *grade in known.frozen:
            if who == student:
                work[name].frozen = FrozenGrade(*grade)
        for name, choice in known.choices.get(student, {}).items():
            work[name].choice = choice
        person = known.people.get(student) or Person(student)
        given = known.allowances.get(student, Allowances())
        return Student(person, given, work, is_excluded(course, person))

    def standings(self, student: str, now: datetime | None = None) -> dict[str, Standing]:
        return standing(self.record(student), self.term, now or utc_now())

    def admits(self, account: Account) -> bool:
        person = self.class_list.people.get(account.name)
        return account.role != Role.STUDENT or bool(person and _is_gradable(self.course, person))

    def handout(self, name: str) -> Handout | None:
        """Nothing, unless it is an assignment that has been released."""
        return self._handout(name) if name in self.course.assignments() else None

    def handouts(self) -> list[Handout]:
        found = filter(None, map(self._handout, self.course.assignments()))
        return sorted(found, key=lambda handout: handout.place)

    def rules(self, name: str) -> Rules:
        return self._schedules.get().get(name, Schedule(name)).rules

    def fixed_rules(self, name: str) -> dict[str, Any]:
        """Those that the config names for this assignment, and that no page can change."""
        return self._configured.get().rules.fixed_for(name)

    def default_rules(self, name: str) -> Rules:
        """Those that it would have if no page or command had set any."""
        return self._configured.get().rules.of(name, {})

    def practice_tests(self, name: str) -> Assignment:
        """The same object for as long as the tests stay the same."""
        stamp, load = partial(self.tests_stamp, name), partial(self._load_tests, name)
        return self._tests.setdefault(name, Watched(stamp, load)).current()

    def last_tests(self, name: str) -> Assignment | None:
        """With no look at the disk."""
        return self._tests[name].last if name in self._tests else None

    def gradebook_stamp(self) -> object:
        """Changes with each commit, by this server or by any other program."""
        if is_sqlite(self.course):
            return self._read_stamp()
        self._refresher.catch_up()
        return self._last_write, self._refresher.is_overdue

    def tests_stamp(self, *names: str) -> object:
        folders = [self.course.path(step, name) for name in names for step in ("source", "release")]
        folders += [self.root / package for package in PACKAGES]
        return stamp_of(*folders), self.class_list.releases, self._configured.get()

    def _configure(self) -> _Configured:
        course = Course.open(self.root)
        check_course_zone(course.timezone)
        if not course.settings.sandbox:
            raise CourseError(
                f"{CONFIG_FILE} sets c.Grader.sandbox = False, and the server runs student code "
                "only in confinement"
            )
        rules, late = ConfiguredRules(course), late_rules(course)
        return _Configured(course, Settings(course), rules, late, marking_settings(course))

    def _read_stamp(self) -> object:
        if is_sqlite(course := self.course):
            path = gradebook_file(course)
            return stamp_of(path, path.with_name(f"{path.name}-wal"))
        self._last_write = last_write_stamp(course.directory.db_url, LOCKED_SECONDS)
        return self._last_write

    def _read_class_list(self, wait: float | None = LOCKED_SECONDS) -> ClassList:
        with open_gradebook(self.course, wait) as gradebook:
            self.changed += self.log.read_rows(gradebook, self.course.timezone)
            cells = sql.select(api.SourceCell.id, api.SourceCell.checksum)
            return ClassList(
                *(people_in(gradebook), token_holders(gradebook), read_allowances(gradebook)),
                scheduled_rows(gradebook),
                [row for row in rows_of(gradebook, schema.frozen_grades) if row.slip_days],
                hash(frozenset(gradebook.db.execute(cells))),
                read_choices(gradebook),
                read_groups(gradebook),
                read_renames(gradebook),
            )

    def _schedule(self) -> dict[str, Schedule]:
        course, rows, rules = self.course, self.class_list.scheduled, self._configured.get().rules
        names = {*rows, *course.assignments()}
        return {name: schedule_of(name, rows.get(name), rules, course.timezone) for name in names}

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
        return for_practice(tests)
