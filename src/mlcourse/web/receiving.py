"""Take in attempts, have them judged, and write both to the gradebook behind the receipts."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime

from mlcourse.actions.filing import settle
from mlcourse.actions.hand_in import hand_in
from mlcourse.course.errors import CourseError
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.judges.local import Judges
from mlcourse.judging.results import GradedSubmission, NotebookResult
from mlcourse.records import schema
from mlcourse.records.attempts import Attempt, in_turn, receipts
from mlcourse.records.gradebook import open_gradebook, rows_of
from mlcourse.records.results import Result, parsed, practice_findings, practice_result
from mlcourse.records.standing import Standing
from mlcourse.web.handouts import Handout
from mlcourse.web.idle_grading import IdleGrader
from mlcourse.web.judge_pool import JudgePool
from mlcourse.web.served_course import ServedCourse
from mlcourse.web.uploads import named_files
from mlcourse.web.watching import log

LOCKED_SECONDS = 2


class Receiver:
    """`has_news` is set while something waits for `save`."""

    def __init__(self, served: ServedCourse, new_judge: Callable[[], Judges], lanes: int) -> None:
        self.served, self.log, self.has_news = served, served.log, threading.Event()
        self.pool = JudgePool(served, new_judge, lanes, self._take_result)
        self.grader = IdleGrader(served, self.pool)
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._unsaved: dict[str, Result] = {}
        # By assignment and student: the attempt that counted when they were last saved, and how
        # many there were.
        self._saved: dict[tuple[str, str], tuple[Attempt | None, int]] = {}
        self._unfiled: dict[tuple[str, str], str] = {}
        self._waiting: set[str] = set()
        self._reviewed: object = None
        self._tests_stamp: object = None
        course = served.course
        unsaved = self.log.read_folders(course, course.assignments())
        with open_gradebook(course) as gradebook:
            shown = {row[:2]: row.shown for row in rows_of(gradebook, schema.mirrors)}
        for (name, who), key in shown.items():
            count = len([one for one in self.log.of(name, who) if one not in unsaved])
            self._saved[name, who] = self.log.by_id.get(key), count
        for attempt in in_turn(receipts(list(self.log.by_id.values()))):
            if attempt.id not in self.log.practice or self.log.practice[attempt.id].retry:
                self.pool.add(attempt)

    @property
    def problems(self) -> list[str]:
        unfiled = [f"{name}, {who}: {why}." for (name, who), why in self._unfiled.items()]
        return [*self.served.problems, *self.pool.problems, *self.grader.problems, *unfiled]

    def hand_in(
        self, handout: Handout, student: str, uploads: Sequence[tuple[str, bytes]], now: datetime
    ) -> Attempt:
        student = self.served.current_id(student)
        with self._locks[self.served.class_list.groups.members(handout.name, student)[0]]:
            row = self.served.standings(student, now)[handout.name]
            files = named_files(handout, uploads)
            attempt = hand_in(self.served.course, row, self.log.practice, handout.templates, files)
            # A rename may have filed it already.
            self.log.add(self.log.by_id.get(attempt.id, attempt))
        self.pool.add(attempt)
        self._announce(attempt)
        log.info("%s: attempt %d from %s", handout.name, attempt.number, student)
        return attempt

    def result(self, attempt: Attempt) -> Result | None:
        """One that other tests gave is no result, and the attempt is judged again."""
        result = self.log.practice.get(attempt.id)
        if result and not self._is_current(result):
            self.pool.add(attempt)
            return None
        return result

    def findings(self, *attempts: Attempt) -> list[list[NotebookResult]]:
        """Those of attempts that have been judged."""
        texts = {one.id: self.log.practice[one.id].findings for one in attempts}
        if stored := [key for key, text in texts.items() if not text]:
            with open_gradebook(self.served.course, LOCKED_SECONDS) as gradebook:
                texts |= practice_findings(gradebook, stored)
        return [parsed(texts[one.id]) for one in attempts]

    def load_tests(self) -> None:
        """One look at the disk serves all assignments that have attempts."""
        names = sorted({name for own in list(self.log.by_student.values()) for name in own})
        if (stamp := self.served.tests_stamp(*names)) == self._tests_stamp:
            return
        self._tests_stamp = stamp
        for name in names:
            try:
                if self.served.handout(name):
                    self.served.practice_tests(name)
            except CourseError:
                # The next attempt meets the same error, and the staff are told then.
                self._tests_stamp = None

    def save(self) -> None:
        """Follow whatever is new, or has changed which attempt counts: rules, dates or tests."""
        self.load_tests()
        served = self.served
        term, known = served.term, served.class_list
        grounds = term.schedules, term.late, term.tests, known.allowances, known.groups
        if grounds != self._reviewed:
            self._reviewed = grounds
            self._waiting |= set(self.log.by_student)
        while served.changed:
            self._waiting.add(served.changed.popleft().student)
        results, now = dict(self._unsaved), {}
        for student in known.groups.with_partners(self._waiting) & known.people.keys():
            for name, row in served.standings(student).items():
                self._judge_what_is_stale(row)
                if row.attempt and not row.window.schedule.is_frozen:
                    now[name, student] = row.attempt, len(row.work.attempts)
        keys = {key for key, state in now.items() if self._saved.get(key) != state}
        keys |= {(self.log.by_id[one].assignment, self.log.by_id[one].student) for one in results}
        if keys := keys | self._unfiled.keys():
            # One of earlier tests must not replace what `mlcourse grade` has found since.
            self._write(keys, [one for one in results.values() if self._is_current(one)])
        for key, result in results.items():
            if self._unsaved.get(key) is result:
                del self._unsaved[key]
        self._saved |= now
        self._waiting.clear()

    def _is_current(self, result: Result) -> bool:
        """Whether the tests that were last loaded gave it."""
        tests = self.served.last_tests(self.log.by_id[result.attempt].assignment)
        return not tests or tests.digest == result.tests

    def _write(self, keys: set[tuple[str, str]], results: list[Result]) -> None:
        course, names, students = self.served.course, *map(set, zip(*keys, strict=True))
        with open_gradebook(course, LOCKED_SECONDS) as gradebook:
            unfiled = settle(course, gradebook, names, students, results, LOCKED_SECONDS)
        for (name, student), problem in unfiled.items() - self._unfiled.items():
            log.warning("%s, %s: %s", name, student, problem)
        self._unfiled = unfiled

    def _judge_what_is_stale(self, row: Standing) -> None:
        if row.window.schedule.is_frozen or not self.served.last_tests(row.assignment):
            return
        for attempt in row.to_judge:
            if not self.result(attempt):
                self.pool.add(attempt)
        # Once it is published, an attempt is judged again only if someone looks at it.
        for attempt in () if row.window.rules.published else receipts(row.work.attempts)[::-1]:
            self.result(attempt)

    def _take_result(self, attempt: Attempt, tests: Assignment, graded: GradedSubmission) -> None:
        result = practice_result(attempt, graded, tests, self.log.practice.get(attempt.id))
        self.log.practice[attempt.id] = self._unsaved[attempt.id] = result
        self._announce(attempt)

    def _announce(self, attempt: Attempt) -> None:
        self.served.changed.append(attempt)
        self.has_news.set()
