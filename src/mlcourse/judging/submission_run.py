"""All the notebooks of one submission, on one set of libraries."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial

from mlcourse.course.libraries.sets import LibrarySet
from mlcourse.course.notebooks import in_run_order
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.judged_answers import StoppedForTime
from mlcourse.judging.notebook_keys import NotebookKey
from mlcourse.judging.notebook_run import NotebookRun, Tally
from mlcourse.judging.python_version import needs_newer_python
from mlcourse.judging.repair import Unreadable
from mlcourse.judging.repair.align import align
from mlcourse.judging.repair.decode import Work
from mlcourse.judging.repair.locate import NotHandedIn, NotRead, Submission
from mlcourse.judging.results import GradedBefore, GradedSubmission, Mark, NotebookResult
from mlcourse.judging.student_session import OverBudget
from mlcourse.judging.ungraded import not_handed_in, unreadable
from mlcourse.sandbox.zygotes import Zygotes

# A notebook's name and the id of a test in it.
Test = tuple[str, str]


@dataclass
class SubmissionRun:
    """Marks a submission. Unless it `is_final`, a costly stop for time raises StoppedForTime."""

    assignment: Assignment
    keys: dict[str, NotebookKey]
    submission: Submission
    zygotes: Zygotes
    libraries: LibrarySet
    is_final: bool
    tallies: dict[Test, Tally] = field(default_factory=dict)
    is_over_budget: bool = False
    _notebooks: dict[str, NotebookRun | tuple[NotebookResult, str]] = field(default_factory=dict)
    _written: dict[str, bytes] = field(default_factory=dict)

    @property
    def rank(self) -> tuple[float, int]:
        """Between equal points, the libraries on which fewer answers fail give truer feedback."""
        tallies = self.tallies.values()
        return round(sum(one.points for one in tallies), 6), sum(one.has_run for one in tallies)

    @property
    def may_gain(self) -> set[Test]:
        return {test for test, tally in self.tallies.items() if tally.may_gain}

    @property
    def opened(self) -> set[str]:
        """The withheld files that its own code opened."""
        return {name for run in self._runs for name in run.opened}

    @property
    def _runs(self) -> list[NotebookRun]:
        return [run for run in self._notebooks.values() if isinstance(run, NotebookRun)]

    def run(self, only: Collection[Test] | None = None) -> "SubmissionRun":
        """Find the marks: all of them, or at least these."""
        assignment, submission = self.assignment, self.submission
        given = {**submission.files, **assignment.files}
        given |= {n: c for n, c in submission.files.items() if n in assignment.student_may_replace}
        own = {n: content for n, content in given.items() if assignment.files.get(n) != content}
        files = given
        for name in in_run_order(submission.notebooks):
            work, template = submission.notebooks[name], assignment.templates[name]
            try:
                if isinstance(work, NotRead):
                    raise Unreadable(work.cause)
                if isinstance(work, NotHandedIn):
                    self._notebooks[name] = not_handed_in(name, template)
                else:
                    files = self._run_notebook(name, work, files, own, only).files
            except Unreadable as problem:
                self._notebooks[name] = unreadable(name, template, str(problem))
            except OverBudget:
                if not self.is_final:
                    raise StoppedForTime from None
                seconds = self.keys[name].seconds_in_all(assignment.limits)
                cause = (
                    "it runs too long, or hangs or crashes too often, for the limit of "
                    f"{seconds:g} s (c.Grader.submission_seconds)"
                )
                self._notebooks[name], self.is_over_budget = unreadable(name, template, cause), True
        self._written = {n: content for n, content in files.items() if given.get(n) != content}
        was_stopped = any(run.had_cell_stopped_for_time for run in self._runs)
        if was_stopped and self.may_gain and not self.is_final:
            raise StoppedForTime
        return self

    def graded(self, allowed: Collection[str]) -> GradedSubmission:
        """The marks with their feedback. `allowed` are the withheld files that may be opened."""
        graded = GradedSubmission(files=self._written)
        for found in self._notebooks.values():
            graded.add(*(self._result(found, allowed) if isinstance(found, NotebookRun) else found))
        return graded

    def _result(self, run: NotebookRun, allowed: Collection[str]) -> tuple[NotebookResult, str]:
        result, notebook = run.result(allowed)
        result.libraries, work = str(self.libraries), self.submission.notebooks[run.name]
        assert isinstance(work, Work)
        has_lost = any(name == run.name for name, _ in self.may_gain)
        if has_lost and (cause := needs_newer_python(work, run.steps)):
            return unreadable(run.name, self.assignment.templates[run.name], cause)
        return result, notebook

    def _run_notebook(
        self,
        name: str,
        work: Work,
        files: dict[str, bytes],
        own: dict[str, bytes],
        only: Collection[Test] | None,
    ) -> NotebookRun:
        aligned = align(work, self.assignment.templates[name])
        aligned.notes[:0] = work.notes
        zygote = partial(self.zygotes.of, self.libraries)
        about = self.assignment, name, self.keys[name], aligned, files, own, zygote
        run = NotebookRun(*about, self.is_final, self._kept_marks(name))
        run.run(None if only is None else [cell for notebook, cell in only if notebook == name])
        self._notebooks[name] = run
        self.tallies |= {(name, cell): tally for cell, tally in run.tallies().items()}
        return run

    def _kept_marks(self, name: str) -> dict[str, Mark]:
        """The earlier marks that these libraries gave, to exercises that have not changed since."""
        earlier = self.submission.earlier if isinstance(self.submission, GradedBefore) else ()
        return {
            mark.cell: mark
            for result in earlier
            if result.name == name and result.libraries == str(self.libraries)
            for mark in result.marks
            if mark.test_digest == self.keys[name].digests.get(mark.answer_cell)
        }
