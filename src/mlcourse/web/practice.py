"""An attempt's result under the practice seed, and how much of it a student may see."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from mlcourse.judging.results import CaseResult, GradedSubmission, Mark, NotebookResult
from mlcourse.notebook_kit.faults import Fault
from mlcourse.records.findings import CellGrade, Findings

NO_PICKS = "Not every question has a valid option. Run its check cell to see why."
_OF_VALID_PICKS = (None, Fault.VALUE, Fault.GUESS, Fault.UNSUPPORTED)


@dataclass(frozen=True)
class Summary:
    """`score` and `points` leave out choices, and all that is marked by hand.

    `tests` is the digest of those that judged it. `retry` marks a fault of the grader's own.
    Each of the `figures` is an exercise, a case's label, the figure and its unbounded share.
    """

    tests: str
    review: str = ""
    retry: bool = False
    score: float = 0
    points: float = 0
    choice_score: float = 0
    choice_points: float = 0
    figures: list[Sequence[Any]] = field(default_factory=list)

    def out_of(self, with_choices: bool) -> tuple[float, float]:
        score, points = self.choice_score * with_choices, self.choice_points * with_choices
        return round(self.score + score, 6), round(self.points + points, 6)


def summarise(graded: GradedSubmission, tests: str) -> Summary:
    if graded.review:
        return Summary(tests, graded.review, graded.retry)
    marks = [mark for result in graded.results for mark in result.marks if not mark.is_by_hand]

    def totals(chosen: Iterable[Mark]) -> tuple[float, float]:
        pairs = [(mark.score or 0, mark.points) for mark in chosen]
        return round(sum(s for s, _ in pairs), 6), round(sum(p for _, p in pairs), 6)

    return Summary(
        tests,
        "",
        False,
        *totals(mark for mark in marks if not mark.is_choice),
        *totals(mark for mark in marks if mark.is_choice),
        [(m.answer_cell, c.label, *c.figure) for m in marks for c in m.cases if c.figure],
    )


class InvalidChoice(NamedTuple):
    """Why a question of a choice exercise has no valid option."""

    exercise: str
    message: str


def invalid_choices(results: Iterable[NotebookResult]) -> list[InvalidChoice]:
    """These tell nothing of which picks are right, so they are never held back."""
    found: list[InvalidChoice] = []
    for mark in (mark for result in results for mark in result.marks):
        if mark.is_choice and mark.attempted and (cases := _without_valid_pick(mark)):
            messages = dict.fromkeys(case.note or NO_PICKS for case in cases)
            found += [InvalidChoice(mark.answer_cell, message) for message in messages]
    return found


def _without_valid_pick(mark: Mark) -> list[CaseResult]:
    return [case for case in mark.cases if case.fault not in _OF_VALID_PICKS]


def as_shown(result: NotebookResult, with_hints: bool, with_choices: bool) -> Findings:
    """What is held back is taken out here, so that no page can let it slip."""
    findings = Findings(replace(result, marks=[]))
    for mark in result.marks:
        withheld = mark.is_choice and not with_choices and mark.attempted
        if withheld:
            # Where every pick is valid, a problem would tell that one of them is wrong.
            problem = mark.problem if _without_valid_pick(mark) else ""
            mark = replace(mark, score=None, cases=[], cell=mark.answer_cell, problem=problem)
        if withheld or not with_hints:
            cases = [replace(case, note="") for case in mark.cases]
            mark = replace(mark, hint="", hint_lines="", example=None, cases=cases)
        findings.result.marks.append(mark)
        findings.grades[mark.cell] = CellGrade(
            mark.score or 0, mark.points, None, None, mark.score is None, withheld=withheld
        )
    return findings
