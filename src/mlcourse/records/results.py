"""What judging one attempt gave, under the course's seed or under the practice seed."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.folder import secret_from
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.results import CaseResult, GradedSubmission, Mark, NotebookResult
from mlcourse.notebook_kit.faults import Fault
from mlcourse.records.attempts import Attempt
from mlcourse.records.schema import results

NO_PICKS = "Not every question has a valid option. Run its check cell to see why."
_OF_VALID_PICKS = (None, Fault.VALUE, Fault.GUESS, Fault.UNSUPPORTED)


@dataclass(frozen=True)
class Result:
    """`work`, `tests`, `seed` and `notebooks` are digests of what went in and what came out.

    `code` and `cells` are the parts of `tests` that can be checked without release/.
    `score` and `points` leave out choices, and all that is marked by hand. `merit` is the score
    with each of those that is answered at full value, by which attempts are compared.
    `retry` marks a fault of the grader's own. Each of the `figures` is an exercise, a case's label,
    the figure and its unbounded share. `findings` is JSON, and is read only when it is needed.
    """

    attempt: str
    is_practice: bool
    tests: str
    work: str = ""
    code: str = ""
    cells: str = ""
    seed: str = ""
    versions: str = ""
    settings: str = "{}"
    notebooks: str = ""
    review: str = ""
    retry: bool = False
    is_judged_again: bool = False
    score: float = 0
    points: float = 0
    choice_score: float = 0
    choice_points: float = 0
    merit: float = 0
    figures: Sequence[Sequence[Any]] = ()
    invalid_choices: Sequence[dict[str, str]] = ()
    submission_id: str | None = None
    findings: str = field(default="", repr=False)

    def out_of(self, with_choices: bool) -> tuple[float, float]:
        if not with_choices:
            return self.score, self.points
        return round(self.score + self.choice_score, 6), round(self.points + self.choice_points, 6)


COLUMNS = [results.c[one.name] for one in fields(Result) if one.name != "findings"]


def for_practice(assignment: Assignment) -> Assignment:
    """With a seed that tells nothing of the course's."""
    secret = secret_from(assignment.seed, "practice")
    return replace(assignment, seed=int.from_bytes(secret[:16]))


def result_of(attempt: Attempt, graded: GradedSubmission, **provenance: Any) -> Result:
    """`provenance` gives the fields that say how it was judged."""
    marks = [mark for result in graded.results for mark in result.marks if not graded.review]
    tested = [mark for mark in marks if not (mark.is_by_hand or mark.is_choice)]
    choices = [mark for mark in marks if mark.is_choice and not mark.is_by_hand]
    answered = [mark for mark in marks if (mark.is_by_hand or mark.is_choice) and mark.attempted]
    score = _total(mark.score for mark in tested)
    return Result(
        attempt=attempt.id,
        work=attempt.digest,
        review=graded.review,
        retry=graded.retry,
        score=score,
        points=_total(mark.points for mark in tested),
        choice_score=_total(mark.score for mark in choices),
        choice_points=_total(mark.points for mark in choices),
        merit=_total([score, *(mark.points for mark in answered)]),
        figures=[(m.answer_cell, c.label, *c.figure) for m in tested for c in m.cases if c.figure],
        invalid_choices=invalid_choices(marks),
        findings=json.dumps(graded.results, default=vars),
        **provenance,
    )


def practice_result(
    attempt: Attempt, graded: GradedSubmission, tests: Assignment, last: Result | None
) -> Result:
    is_again = bool(last and (last.is_judged_again or last.tests != tests.digest))
    return result_of(
        attempt, graded, is_practice=True, tests=tests.digest, is_judged_again=is_again
    )


def _total(scores: Iterable[float | None]) -> float:
    return round(sum(score or 0 for score in scores), 6)


def invalid_choices(marks: Iterable[Mark]) -> list[dict[str, str]]:
    """These tell nothing of which picks are right, so they are never held back."""
    return [
        {"exercise": mark.answer_cell, "message": message}
        for mark in marks
        if mark.is_choice and mark.attempted
        for message in dict.fromkeys(case.note or NO_PICKS for case in without_valid_pick(mark))
    ]


def without_valid_pick(mark: Mark) -> list[CaseResult]:
    return [case for case in mark.cases if case.fault not in _OF_VALID_PICKS]


_SAME_SEED = results.delete().where(
    results.c.attempt == sql.bindparam("attempt"),
    results.c.is_practice == sql.bindparam("is_practice"),
)


def save_result(gradebook: api.Gradebook, result: Result) -> None:
    """In place of the attempt's last under that seed. The caller commits."""
    gradebook.db.execute(_SAME_SEED, {"attempt": result.attempt, "is_practice": result.is_practice})
    gradebook.db.execute(results.insert(), vars(result))


def parsed(findings: str) -> list[NotebookResult]:
    return [NotebookResult.from_dict(data) for data in json.loads(findings)]


def stored_findings(gradebook: api.Gradebook, submission_id: str | None) -> list[NotebookResult]:
    """Those behind the marks of nbgrader's submission. Stock nbgrader leaves none."""
    query = sql.select(results.c.findings).filter_by(submission_id=submission_id or "")
    return parsed(gradebook.db.scalar(query) or "[]")


def practice_findings(gradebook: api.Gradebook, attempts: Collection[str]) -> dict[str, str]:
    query = sql.select(results.c.attempt, results.c.findings).filter_by(is_practice=True)
    return dict(gradebook.db.execute(query.where(results.c.attempt.in_(attempts))).all())
