"""What grading would change, worked out with nothing written."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from nbgrader import api

from mlcourse.actions.grading import Options, Plan, job_for, jobs_of, judge_setup
from mlcourse.course.folder import Course
from mlcourse.course.naming import TEST_PREFIX
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.judges.local import Judges
from mlcourse.judging.repair.folder import list_folder
from mlcourse.judging.results import NotebookResult
from mlcourse.records import inbox
from mlcourse.records.current import provenance
from mlcourse.records.findings import Findings, read_findings
from mlcourse.records.loading import standings
from mlcourse.records.marking.history import score_of
from mlcourse.records.schedule import scheduled_rows
from mlcourse.records.standing import once_each
from mlcourse.reports.rendering import points


@dataclass(frozen=True)
class Move:
    """A score is None where the cell has no mark, or is not set. A mark `by_hand` would stand."""

    name: str
    old: float | None
    new: float | None
    by_hand: bool = False

    def __str__(self) -> str:
        old, new = ("none" if score is None else points(score) for score in (self.old, self.new))
        words = f"{self.name} {old} -> {new}"
        return f"{words} (the mark by hand stands)" if self.by_hand else words


@dataclass(frozen=True)
class Forecast:
    """The totals are before any late penalty. `old` is None for work that was never graded."""

    student: str
    old: float | None
    new: float
    moves: list[Move]
    is_other_work: bool
    problem: str

    @property
    def then(self) -> float | None:
        return None if self.problem else self.new

    @property
    def kind(self) -> str:
        if self.problem:
            return "would need review"
        if self.old is None:
            return "not yet graded"
        return "rise" if self.new > self.old else "fall" if self.new < self.old else "stay"

    @property
    def cause(self) -> str:
        if self.problem or self.old is None:
            return self.problem or "not yet graded"
        moves = ", ".join(map(str, self.moves))
        return f"newer work: {moves}" if self.is_other_work else moves


def forecasts(
    course: Course,
    gradebook: api.Gradebook,
    draft: Assignment,
    students: Sequence[str],
    judges: Judges,
    options: Options,
    on_progress: Callable[[int, int], None],
) -> Iterator[Forecast]:
    """`draft` is the assignment as a release would now make it."""
    name, plan = (
        draft.name,
        Plan(draft, provenance(draft, judge_setup(course, options.sandbox).sandbox)),
    )
    if name in scheduled_rows(gradebook):
        rows = once_each(standings(course, gradebook, [name], students))
        before = dict(read_findings(gradebook, name))
        jobs = jobs_of(course, gradebook, replace(plan, rows=rows), options)
    else:
        rows, before = [], {}
        senders = sorted(set(course.submitters(name)).intersection(students))
        folders = {who: list_folder(course.path("submitted", name, who)) for who in senders}
        jobs = (
            job_for(course, draft, inbox.as_attempt(course, name, *one)) for one in folders.items()
        )
    marked = {who: r.work.marks.result for r in rows if r.work.marks for who in r.members}
    for done, (judged, graded) in enumerate(judges.grade(draft, jobs), 1):
        on_progress(done, len(rows or students))
        attempt = judged.attempt
        last, old = marked.get(attempt.student), before.get(attempt.student, [])
        moves, total = _compared(old, graded.results)
        yield Forecast(
            attempt.student,
            round(sum(one.score for found in old for one in found.grades.values()), 6)
            if old
            else None,
            total,
            moves if old else [],
            last is not None and last.work != attempt.digest,
            graded.review,
        )


def _compared(old: Sequence[Findings], new: Sequence[NotebookResult]) -> tuple[list[Move], float]:
    grades = {(one.result.name, cell): g for one in old for cell, g in one.grades.items()}
    scores = {(result.name, mark.cell): mark.score for result in new for mark in result.marks}
    moves, total = [], 0.0
    for key in dict.fromkeys([*scores, *grades]):
        grade, auto = grades.get(key), scores.get(key)
        before, manual, extra = (
            (grade.auto, grade.manual, grade.extra_credit) if grade else [None] * 3
        )
        if key in scores:
            total += score_of(auto, manual, extra) or 0
        if (before is None) != (auto is None) or abs((before or 0) - (auto or 0)) > 1e-6:
            name = key[1].removeprefix(TEST_PREFIX)
            name = f"{key[0]}/{name}" if len(new) > 1 else name
            moves.append(Move(name, before, auto, manual is not None and key in scores))
    return moves, round(total, 6)
