"""Attempts of synthetic students, stored and judged as if they had come by the class server."""

from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from nbgrader import api

from mlcourse.actions.filing import settle
from mlcourse.actions.grading import Options, job_for, judge_setup, judges_for
from mlcourse.authoring.synthetic import hand_in
from mlcourse.course.folder import Course
from mlcourse.course.times import format_moment
from mlcourse.judging.repair.locate import TIMESTAMP
from mlcourse.records.attempts import Attempt, Route
from mlcourse.records.new_attempt import add_attempt
from mlcourse.records.released import load_released
from mlcourse.records.results import for_practice, practice_result


class SyntheticReceipts:
    def __init__(self, course: Course) -> None:
        self._course, self._templates = course, cache(course.released_notebooks)
        self._attempts: dict[str, list[Attempt]] = {}

    def add(self, name: str, student: str, answers: dict[str, str], at: datetime) -> None:
        ((stem, template),) = self._templates(name).items()

        def fill(folder: Path) -> None:
            hand_in(folder / f"{stem}.ipynb", template, answers)
            (folder / TIMESTAMP).write_text(format_moment(at))

        attempt = Attempt(name, student, Route.SERVER, at, at)
        added = add_attempt(self._course, attempt, {stem: template}, fill)
        self._attempts.setdefault(name, []).append(added)

    def judge(self, gradebook: api.Gradebook, on_progress: Callable[[int, int], None]) -> None:
        """Give each its practice result. The caller holds the course's lock."""
        course, results = self._course, []
        total = sum(map(len, self._attempts.values()))
        with closing(judges_for(course, Options(), judge_setup(course, True), total)) as judges:
            for name, attempts in self._attempts.items():
                tests = for_practice(load_released(course, gradebook, name))
                jobs = map(partial(job_for, course, tests), attempts)
                for judged, graded in judges.grade(tests, jobs):
                    results.append(practice_result(judged.attempt, graded, tests, None))
                    on_progress(len(results), total)
        settle(course, gradebook, results=results)
