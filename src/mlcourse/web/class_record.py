"""Every standing of the class, for the staff's pages. Only what has changed is read anew."""

import threading
import time
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.times import utc_now
from mlcourse.judging.repair.folder import list_folder
from mlcourse.records.allowances import gives_slip_days
from mlcourse.records.current import CurrentTests, current_tests
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.loading import standings
from mlcourse.records.schedule import scheduled_rows
from mlcourse.records.standing import Standing
from mlcourse.records.traces import Place, Traces
from mlcourse.web.served_course import ServedCourse
from mlcourse.web.watching import stamp_of

LOCKED_SECONDS = 2
# The search for edits by hand in submitted/ takes at most this share of the time.
SEARCH_SHARE = 0.01
ByStudent = dict[str, dict[str, Standing]]


def _slip_days(own: dict[str, Standing] | None) -> dict[str, int]:
    return {name: row.slip_days_spent for name, row in (own or {}).items()}


class ClassRecord:
    """What `current` returns is never changed afterwards. `problem` says why it is out of date."""

    def __init__(self, served: ServedCourse) -> None:
        self._served, self._lock, self.problem = served, threading.Lock(), ""
        self._rows: ByStudent = {}
        self._stale: set[Place] = {("", "")}
        self._traces, self._seen = Traces(), dict[object, object]()
        self.tests: dict[str, CurrentTests] = {}
        # For each assignment, when the next of its dates passes for somebody.
        self._turns: dict[str, datetime] = {}
        self._has_rows, self._search_at = False, 0.0

    def current(self) -> ByStudent:
        """By student and assignment. While the gradebook is locked, what was read last stands."""
        with self._lock:
            try:
                self._catch_up()
                self.problem = ""
            except CourseError as error:
                if not self._has_rows:
                    raise
                self.problem = f"Marks and counts may be out of date: {error}."
            self._follow_clock()
            return self._rows

    def notice_edits(self, names: Iterable[str]) -> None:
        """Those that were made by hand, or by nbgrader, in submitted/."""
        course, rows, edited = self._served.course, self._rows, set[Place]()
        for name in names:
            present = set(course.submitters(name))
            for who in present | rows.keys():
                known = row.work.listing if (row := rows.get(who, {}).get(name)) else None
                if known and who in present:
                    is_same = list_folder(known.path).signature() == known.signature()
                else:
                    is_same = not known and who not in present
                if not is_same:
                    edited.add((name, who))
        with self._lock:
            self._stale |= edited

    def keep_up(self) -> None:
        """A chore, so that a page finds little left to read."""
        if self._has_rows and time.monotonic() > self._search_at:
            start = time.thread_time()
            self.notice_edits(list(self.tests))
            self._search_at = time.monotonic() + (time.thread_time() - start) / SEARCH_SHARE
        self.current()

    def _is_new(self, key: object, value: object) -> bool:
        old, self._seen[key] = self._seen.get(key), value
        return old is not value and old != value

    def _catch_up(self) -> None:
        """Each change is noticed before the reading, so one that comes meanwhile is read again."""
        stamp = self._served.gradebook_stamp()
        has_other_tests = self._notice_settings()
        self._notice_students()
        if not (self._stale or has_other_tests or stamp != self._seen.get("gradebook")):
            return
        try:
            with open_gradebook(self._served.course, LOCKED_SECONDS) as gradebook:
                traces = Traces.read(gradebook)
                self._stale |= traces.changed_since(self._traces, gradebook)
                self._traces = traces
                if has_other_tests:
                    self._read_tests(gradebook)
                self._read_stale(gradebook)
        except BaseException:
            self._seen["tests"] = None
            raise
        self._seen["gradebook"], self._has_rows = stamp, True

    def _notice_settings(self) -> bool:
        """Return whether any tests may have changed."""
        served = self._served
        names, schedules = list(served.class_list.scheduled), served.term.schedules
        if self._is_new("course", (served.course, set(names))):
            self._stale.add(("", ""))
        self._stale |= {(n, "") for n in names if self._is_new(("dates", n), schedules.get(n))}
        seed = stamp_of(served.course.state / "seed")
        return self._is_new("tests", (served.tests_stamp(*names), seed, set(names)))

    def _notice_students(self) -> None:
        known, log = self._served.class_list, self._served.log
        if not self._is_new("students", (known, len(log.by_id))):
            return
        for who in known.people.keys() | self._rows.keys():
            facts = known.people.get(who), known.allowances.get(who), log.by_student.get(who)
            if self._is_new(("student", who), (*facts, known.groups.by_student.get(who))):
                self._stale.add(("", who))

    def _read_tests(self, gradebook: api.Gradebook) -> None:
        course, old = self._served.course, self.tests
        names = scheduled_rows(gradebook)
        self.tests = {name: current_tests(course, gradebook, name) for name in names}
        self._stale |= {(name, "") for name, tests in self.tests.items() if tests != old.get(name)}

    def _read_stale(self, gradebook: api.Gradebook) -> None:
        served, stale = self._served, self._stale
        names = {name for name, who in stale if not who}
        students = {who for name, who in stale if who and name not in names}
        # Slip days tie each assignment to those after it.
        has_slip_days = gives_slip_days(served.term.late, served.class_list.allowances)
        if "" in names or (names and has_slip_days) or 2 * len(students) > len(self._rows):
            rows = self._with(gradebook, {}, (), ())
        else:
            rows = self._with(gradebook, self._rows, names, ()) if names else self._rows
            rows = self._with_groups(gradebook, rows, students)
        self._rows, self._stale = rows, set()

    def _with_groups(self, gradebook: api.Gradebook, rows: ByStudent, ids: set[str]) -> ByStudent:
        """A partner who now spends other slip days passes the change on to their other groups."""
        groups, done = self._served.class_list.groups, set[str]()
        while ids := groups.with_partners(ids) - done:
            old, rows = rows, self._with(gradebook, rows, (), ids)
            done |= ids
            ids = {who for who in ids if _slip_days(old.get(who)) != _slip_days(rows.get(who))}
        return rows

    def _with(
        self, gradebook: api.Gradebook, old: ByStudent, names: Collection[str], ids: Collection[str]
    ) -> ByStudent:
        """`old`, with these assignments or students read anew, and in the roster's order."""

        def tests_of(*place: object) -> CurrentTests:
            return self.tests.get(name := str(place[-1])) or current_tests(course, gradebook, name)

        course, new = self._served.course, dict[str, dict[str, Standing]]()
        for row in standings(course, gradebook, names, ids, tests_of):
            if (who := row.student.id) not in new:
                new[who] = dict(old.get(who, ()))
            new[who][row.assignment] = row
            self._note_turn(row)
        rows = {who: own for who, own in old.items() if who not in ids} | new
        return {who: rows[who] for who in self._served.class_list.people if who in rows} | rows

    def _note_turn(self, row: Standing) -> None:
        window, known = row.window, self._turns.get(row.assignment)
        overdue = window.due and window.due + window.late.grace
        dates = window.rules.opens, overdue, window.free_until, window.closes
        ahead = [at for at in dates if isinstance(at, datetime) and at >= window.now]
        if ahead:
            self._turns[row.assignment] = min(known or ahead[0], *ahead)

    def _follow_clock(self) -> None:
        now = utc_now()
        for name in [name for name, turn in self._turns.items() if turn <= now]:
            del self._turns[name]
            rows = dict(self._rows)
            for who, own in rows.items():
                if name in own:
                    row = replace(own[name], window=replace(own[name].window, now=now))
                    rows[who] = own | {name: row}
                    self._note_turn(row)
            self._rows = rows
