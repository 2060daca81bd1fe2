"""What each kind of job does. Each can be begun again after a kill, and does no harm then."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbgrader import api

from mlcourse.actions import grading
from mlcourse.actions.changes import Change, Move, Outcome, Requester, record
from mlcourse.actions.preview import forecasts
from mlcourse.authoring.backup.backing_up import back_up
from mlcourse.authoring.handing_out import hand_out
from mlcourse.authoring.publishing.solutions import make_solutions
from mlcourse.authoring.release import Release, drafted, put_in_place
from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import CONFIG_FILE, Course
from mlcourse.judging.judges.local import LocalJudges, usable_cores
from mlcourse.records.accepted import accept_tests, digest_sources
from mlcourse.records.change_log import logged_changes
from mlcourse.records.changed_exercises import asked_for
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.schedule import read_schedules
from mlcourse.reports.report import report_of
from mlcourse.reports.similarity.comparison import compare
from mlcourse.reports.similarity.writing import pairs_page
from mlcourse.web.jobs.job import Job

CHANGED_AGAIN = "its files have changed again since the preview; make a new preview"
Found = dict[str, Any]


@dataclass
class Worker:
    """It has a method for each `Kind`. It may `tell` its step, and how much of how many is done."""

    course: Course
    job: Job
    scheduler: str
    tell: Callable[..., None]

    @property
    def name(self) -> str:
        return self.job.assignment

    def release(self) -> Found:
        sources, draft = digest_sources(self.course, self.name), self._proved()
        changed = "its files changed while it was being released; release it again"
        with self._releasing(draft, sources, changed) as gradebook:
            self._log(gradebook, Change(f"Release {self.name}", self.name))
            return {"remarks": draft.warnings + hand_out(self.course, gradebook, draft, set())}

    def preview(self) -> Found:
        course, name, options = self.course, self.name, grading.Options()
        sources, draft = digest_sources(course, name), self._proved()
        students = grading.with_work(course, [name], options, grading.GradingSummary()).get(name)
        judges = grading.spare_judges(course, self.scheduler, usable_cores())
        with closing(judges), open_gradebook(course) as gradebook:
            tell = partial(self.tell, "Grading the class with the new tests")
            trial = forecasts(
                course, gradebook, draft.assignment, students or (), judges, options, tell
            )
            found = sorted(trial if students else (), key=lambda one: one.student)
        if digest_sources(course, name) != sources:
            raise CourseError("its files changed during the preview; make a new preview")
        moving = [one for one in found if one.moves or (one.problem and one.old is not None)]
        return {
            "sources": sources,
            "draft": draft.digest,
            "points": draft.points,
            "remarks": draft.warnings,
            "counts": Counter(one.kind for one in found),
            "moves": [[one.student, one.cause, one.old, one.then] for one in moving],
        }

    def take(self) -> Found:
        """The preview has proved this very draft. The server then grades with it."""
        course, name, given = self.course, self.name, self.job.given
        self.tell("Releasing")
        sources, draft = digest_sources(course, name), drafted(course, name, None)
        if draft.digest != given["draft"]:
            raise CourseError(CHANGED_AGAIN)
        with open_gradebook(course) as gradebook:
            asked = asked_for(gradebook, name)
        with self._releasing(draft, sources, CHANGED_AGAIN) as gradebook:
            accept_tests(course, gradebook, name, even_if_published=True)
            moves = [
                Move(name, who, Outcome(old), Outcome(new)) for who, _, old, new in given["moves"]
            ]
            self._log(gradebook, Change(f"Take the changed tests of {name}", name, moves=moves))
            remarks = hand_out(course, gradebook, draft, asked)
            is_published = read_schedules(course, gradebook)[name].rules.published
        if is_published:
            try:
                remarks += self.solutions()["remarks"]
            except CourseError as error:
                remarks.append(f"the worked solutions could not be made again: {error}")
        return {"remarks": remarks}

    def solutions(self) -> Found:
        self.tell("Running the notebook with the course's answers")
        return {"remarks": make_solutions(self.course, self.name)}

    def report(self) -> Found:
        self.tell("Reading the marks")
        with open_gradebook(self.course) as gradebook:
            page = report_of(self.course, gradebook, [self.name], self._student_page)
        write_atomically(self.job.path(self.course, "html"), page)
        return {}

    def similar(self) -> Found:
        self.tell("Comparing the answers")
        comparison = compare(self.course, self.name)
        page = pairs_page(comparison, partial(self._student_page, self.name))
        write_atomically(self.job.path(self.course, "html"), page)
        return {"pairs": sum(pair.stands_out for pair in comparison.pairs)}

    def backup(self) -> Found:
        self.tell("Copying")
        done = back_up(self.course, self.course.root / CONFIG_FILE, Path(self.job.given["folder"]))
        done.require_complete()
        return {}

    def _student_page(self, name: str, student: str, *_: str) -> str:
        return f"{self.job.given['students']}/{quote(student, safe='')}#work-{quote(name)}"

    def _proved(self) -> Release:
        self.tell("Checking that the course's own answers pass")
        with closing(LocalJudges(grading.judge_setup(self.course, True), 1)) as judges:
            return drafted(self.course, self.name, judges, on_every_library=True)

    @contextmanager
    def _releasing(self, draft: Release, sources: str, refusal: str) -> Iterator[api.Gradebook]:
        """The lock is held only now, so that the pages can change the course meanwhile."""
        course = self.course
        with course.lock(lambda: None), open_gradebook(course) as gradebook:
            if digest_sources(course, self.name) != sources:
                raise CourseError(refusal)
            course.make_exchange()
            put_in_place(course, gradebook, draft)
            yield gradebook

    def _log(self, gradebook: api.Gradebook, change: Change) -> None:
        """Once, though a kill may have the job run twice."""
        job, last = self.job, logged_changes(gradebook, 1, words=change.words)
        if not (last and last[0].at >= job.asked):
            record(gradebook, Requester(job.who, job.given.get("why", "")), change, {})
        gradebook.db.commit()
