"""What grading would change, worked out with nothing written."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from nbgrader import api

from mlcourse.actions.grading import Plan, job_for, reusable_records
from mlcourse.course.folder import Course
from mlcourse.course.naming import TEST_PREFIX
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.judges.local import Judges
from mlcourse.judging.results import NotebookResult
from mlcourse.records.current import grader_provenance, records
from mlcourse.records.findings import Findings, read_findings
from mlcourse.records.marking.history import score_of


@dataclass(frozen=True)
class Move:
    """A score is None where the cell has no mark, or is not set. A mark `by_hand` would stand."""

    name: str
    old: float | None
    new: float | None
    by_hand: bool = False


@dataclass(frozen=True)
class Forecast:
    """The totals are before any late penalty. `old` is None for work that was never graded."""

    student: str
    old: float | None
    new: float
    moves: list[Move]
    is_other_work: bool
    problem: str


def forecasts(
    course: Course,
    gradebook: api.Gradebook,
    draft: Assignment,
    students: Sequence[str],
    judges: Judges,
    sandbox: bool,
    force: bool,
    on_progress: Callable[[int, int], None],
) -> Iterator[Forecast]:
    """`draft` is the assignment as a release would now make it."""
    stored = records(gradebook, draft.name)
    plan = Plan(draft, grader_provenance(course, draft, sandbox))
    plan.earlier = {} if force else reusable_records(stored, plan.provenance)
    jobs = (job_for(course, gradebook, plan, student) for student in students)
    is_known = draft.name in {known.name for known in gradebook.assignments}
    before = dict(read_findings(gradebook, draft.name)) if is_known else {}
    for done, (entry, graded) in enumerate(judges.grade(draft, jobs), 1):
        on_progress(done, len(students))
        record, old = stored.get(entry.student), before.get(entry.student, [])
        moves, total = _compared(old, graded.results)
        yield Forecast(
            entry.student,
            round(sum(one.score for found in old for one in found.grades.values()), 6)
            if old
            else None,
            total,
            moves if old else [],
            record is not None and record.submission != entry.provenance["submission"],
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
        total += (score_of(auto, manual, extra) or 0) * (key in scores)
        if (before is None) != (auto is None) or abs((before or 0) - (auto or 0)) > 1e-6:
            name = f"{key[0]}/" * (len(new) > 1) + key[1].removeprefix(TEST_PREFIX)
            moves.append(Move(name, before, auto, manual is not None and key in scores))
    return moves, round(total, 6)
