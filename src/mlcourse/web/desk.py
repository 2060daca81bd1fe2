"""Take in attempts, have them judged, and keep the one that counts in its place."""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from werkzeug.exceptions import Forbidden, TooManyRequests

from mlcourse.course.errors import CourseError
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.judges.local import Judges
from mlcourse.judging.results import GradedSubmission
from mlcourse.reports.rendering import duration
from mlcourse.web.attempts import Attempt, AttemptStore
from mlcourse.web.filing import counting, file_attempt, mark_undecided
from mlcourse.web.handouts import Handout
from mlcourse.web.judge_pool import JudgePool
from mlcourse.web.practice import summarise
from mlcourse.web.term import Term
from mlcourse.web.uploads import named_files, require_gradable
from mlcourse.web.watching import log
from mlcourse.web.windows import Window

HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class Allowance:
    """`left` is None where there is no limit. `wait` is in seconds."""

    left: int | None
    wait: int


def allowance(window: Window, attempts: Sequence[Attempt]) -> Allowance:
    """An attempt on which the grader itself failed is not held against the student."""
    used = [one.received for one in attempts if not (one.summary and one.summary.retry)]
    most, hourly = window.rules.attempts, window.rules.attempts_per_hour
    free_at = used[-hourly] + HOUR if hourly and len(used) >= hourly else window.now
    wait = math.ceil((free_at - window.now).total_seconds())
    return Allowance(most and max(0, most - len(used)), max(0, wait))


class Desk:
    def __init__(self, term: Term, new_judge: Callable[[], Judges], lanes: int) -> None:
        self.term, self.attempts = term, AttemptStore(term.root)
        self.pool = JudgePool(new_judge, lanes, term.practice_tests, self._take_result)
        # By assignment, how often submitted/ has been changed.
        self.filings = Counter[str]()
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._filed: dict[tuple[str, str], tuple[Attempt, bool]] = {}
        self._unfiled: dict[tuple[str, str], str] = {}
        self._tests: dict[str, str] = {}
        self._reviewed: dict[str, object] = {}
        everyone = (self.attempts.at(name).values() for name in self.attempts.assignments())
        stored = [attempt for students in everyone for own in students for attempt in own]
        for attempt in sorted(stored, key=lambda attempt: attempt.received):
            if not attempt.summary or attempt.summary.retry:
                self.pool.add(attempt)

    @property
    def problems(self) -> list[str]:
        unfiled = [f"{name}, {who}: {why}." for (name, who), why in list(self._unfiled.items())]
        return [*self.term.problems, *self.pool.problems, *unfiled]

    def hand_in(
        self, handout: Handout, student: str, uploads: Sequence[tuple[str, bytes]], now: datetime
    ) -> Attempt:
        name = handout.name
        with self._locks[student]:
            earlier = self.attempts.of(name, student)
            _require_allowed(self.term.window(name, student, now), earlier)
            with self.attempts.staged(name, student, named_files(handout, uploads)) as folder:
                require_gradable(handout, folder, self.term.course.settings.limits)
                attempt = self.attempts.add(name, student, folder, now)
            self.pool.add(attempt)
            self._file(name, student)
        log.info("%s: attempt %d from %s", name, attempt.number, student)
        return attempt

    def review(self) -> None:
        """Follow whatever has changed which attempt counts: rules, dates, extensions or tests."""
        term = self.term
        for name in filter(term.handout, self.attempts.assignments()):
            self._learn_tests(name)
            grounds = term.settings, term.class_list, self._tests.get(name)
            has_changed, self._reviewed[name] = self._reviewed.get(name) != grounds, grounds
            for student in self.attempts.at(name):
                _, is_undecided = self._filed.get((name, student), (None, True))
                if has_changed or is_undecided or (name, student) in self._unfiled:
                    with self._locks[student]:
                        self._file(name, student)

    def _learn_tests(self, name: str) -> None:
        """Attempts are compared only if the same tests judged them."""
        if self.term.rules(name).counts == "best":
            # The next attempt meets the same error, and the staff are told then.
            with suppress(CourseError):
                self._tests[name] = self.term.practice_tests(name).digest

    def _take_result(self, attempt: Attempt, tests: Assignment, graded: GradedSubmission) -> None:
        summary = summarise(graded, tests.digest)
        attempt.keep_result(graded.results, summary)
        self._learn_tests(attempt.assignment)
        with self._locks[attempt.student]:
            attempt.summary = summary
            self._file(attempt.assignment, attempt.student)

    def _file(self, name: str, student: str) -> None:
        """The caller holds the student's lock. A failure costs no receipt, and is tried again."""
        term, attempts, key = self.term, self.attempts.of(name, student), (name, student)
        is_undecided = False
        if term.rules(name).counts == "best" and len(attempts) > 1:
            for attempt in attempts:
                summary = attempt.summary
                is_stale = not summary or self._tests.get(name, summary.tests) != summary.tests
                is_undecided |= is_stale or bool(summary and summary.retry)
                if is_stale:
                    self.pool.add(attempt)
        wanted = counting(term, attempts), is_undecided
        if self._filed.get(key) == wanted and key not in self._unfiled:
            return
        try:
            file_attempt(term.course, wanted[0], attempts)
            mark_undecided(term.course, *wanted)
        except (CourseError, OSError) as error:
            problem = f"the attempt that counts is not in submitted/ yet: {error}"
            if self._unfiled.get(key) != problem:
                log.warning("%s, %s: %s", name, student, problem)
            self._unfiled[key] = problem
        else:
            self._filed[key] = wanted
            self._unfiled.pop(key, None)
        self.filings[name] += 1


def _require_allowed(window: Window, attempts: Sequence[Attempt]) -> None:
    allowed, rules = allowance(window, attempts), window.rules
    if window.is_closed:
        raise Forbidden("This assignment has closed. Ask your instructor if you need longer.")
    if allowed.left == 0:
        raise TooManyRequests(f"You have used all your attempts: the limit is {rules.attempts}.")
    if allowed.wait:
        raise TooManyRequests(
            f"The limit is {rules.attempts_per_hour} an hour. "
            f"You can hand in again in {duration(allowed.wait)}.",
            retry_after=allowed.wait,
        )
