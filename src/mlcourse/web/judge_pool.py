"""Judge attempts as they come, on judges that are kept warm, and fairly among students."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mlcourse.course.errors import CourseError
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.judges.local import Judges
from mlcourse.judging.results import GradedSubmission
from mlcourse.records.attempts import Attempt
from mlcourse.web.served_course import ServedCourse
from mlcourse.web.watching import log

# An attempt that runs longer than this gives up its turn, and goes on beside the others.
SLOW_SECONDS = 8
MOST_SLOW = 6
# How often a fault of the grader's own is tried, and how long broken tests are left alone.
TRIES, HOLD_SECONDS = 3, 5


@dataclass(eq=False)
class _Job:
    attempt: Attempt
    tries: int = 0
    started: float = 0


class JudgePool:
    """Each student has one attempt judged at a time, and `lanes` students are served at once."""

    def __init__(
        self,
        served: ServedCourse,
        new_judge: Callable[[], Judges],
        lanes: int,
        on_result: Callable[[Attempt, Assignment, GradedSubmission], None],
    ) -> None:
        self._new_judge, self._lanes = new_judge, lanes
        self._served, self._on_result = served, on_result
        self._changed, self._is_closed = threading.Condition(), False
        self._waiting: list[_Job] = []
        self._running: dict[str, _Job] = {}
        self._taken: set[str] = set()
        # With the tests that each has loaded. The one used last comes last.
        self._idle: list[tuple[Assignment, Judges]] = []
        # By assignment: until when it is not tried again, and why.
        self._held: dict[str, tuple[float, str]] = {}

    def start(self) -> None:
        threading.Thread(target=self._dispatch, name="dispatch", daemon=True).start()

    def add(self, attempt: Attempt) -> None:
        with self._changed:
            if attempt.id not in self._taken:
                self._taken.add(attempt.id)
                self._waiting.append(_Job(attempt))
                self._changed.notify()

    def ahead_of(self, attempt: Attempt) -> int:
        with self._changed:
            new = [job.attempt for job in self._waiting if not self._is_again(job)]
        return new.index(attempt) if attempt in new else 0

    def is_judging(self, attempt: Attempt) -> bool:
        job = self._running.get(attempt.student)
        return bool(job and job.attempt.id == attempt.id)

    @property
    def is_quiet(self) -> bool:
        """Whether no attempt waits for its turn, and most of the judges are free."""
        with self._changed:
            running = len(self._running) - self._slow()
            return running < max(1, self._lanes // 2) and not any(self._ready())

    def wait_until_quiet(self) -> None:
        while not self.is_quiet:
            time.sleep(0.1)

    @property
    def problems(self) -> list[str]:
        with self._changed:
            return [f"Attempts at {name} wait: {why}." for name, (_, why) in self._held.items()]

    def close(self) -> None:
        """A busy judge ends with this process, and its attempt is judged after the next start."""
        with self._changed:
            self._is_closed, idle, self._idle = True, self._idle, []
            self._changed.notify()
        for _, judge in idle:
            judge.close()

    def _dispatch(self) -> None:
        with self._changed:
            while not self._is_closed:
                if job := self._next():
                    self._waiting.remove(job)
                    self._running[job.attempt.student] = job
                    job.started = time.monotonic()
                    threading.Thread(target=self._run, args=(job,), daemon=True).start()
                else:
                    self._changed.wait(0.5 if self._waiting else None)

    def _next(self) -> _Job | None:
        if len(self._running) >= self._lanes + min(self._slow(), MOST_SLOW):
            return None
        return min(self._ready(), key=self._is_again, default=None)

    def _slow(self) -> int:
        now = time.monotonic()
        return sum(now - job.started > SLOW_SECONDS for job in self._running.values())

    def _ready(self) -> Iterator[_Job]:
        now = time.monotonic()
        return (
            job
            for job in self._waiting
            if job.attempt.student not in self._running
            if self._held.get(job.attempt.assignment, (0, ""))[0] <= now
        )

    def _is_again(self, job: _Job) -> bool:
        """One that is only being judged again has no student waiting for it."""
        return job.attempt.id in self._served.log.practice

    def _run(self, job: _Job) -> None:
        attempt, problem, is_done = job.attempt, "", False
        try:
            tests = self._served.practice_tests(attempt.assignment)
            graded = self._judge(attempt, tests)
            job.tries += 1
            if not graded.retry or job.tries >= TRIES:
                self._on_result(attempt, tests, graded)
                is_done = True
        except Exception as error:
            expected = isinstance(error, CourseError | OSError)
            problem = str(error) if expected else f"{type(error).__name__} in the server"
            if problem != self._held.get(attempt.assignment, (0, ""))[1]:
                log.warning("%s waits: %s", attempt.assignment, problem, exc_info=not expected)
        with self._changed:
            del self._running[attempt.student]
            if problem:
                self._held[attempt.assignment] = time.monotonic() + HOLD_SECONDS, problem
            else:
                self._held.pop(attempt.assignment, None)
            if is_done:
                self._taken.remove(attempt.id)
            else:
                self._waiting.append(job)
            self._changed.notify()

    def _judge(self, attempt: Attempt, tests: Assignment) -> GradedSubmission:
        submission = self._served.read_attempt(attempt, tests)
        with self._changed:
            warm = [n for n, (loaded, _) in enumerate(self._idle) if loaded is tests]
            judge = self._idle.pop(warm[-1])[1] if warm else None
        judge = judge or self._new_judge()
        try:
            ((_, graded),) = judge.grade(tests, [(None, submission)])
        except BaseException:
            judge.close()
            raise
        with self._changed:
            self._idle.append((tests, judge))
            surplus, self._idle = self._idle[: -self._lanes - 2], self._idle[-self._lanes - 2 :]
        for _, unwanted in surplus:
            unwanted.close()
        return graded
