"""How the class is doing at this moment, from each student's latest judged attempt."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from mlcourse.judging.results import GRADED, NotebookResult
from mlcourse.web.context import parts
from mlcourse.web.views import AssignmentView

SHOWN_MISTAKES = 12


class _Outcome(NamedTuple):
    exercise: str
    anchor: str
    state: str
    hint: str


@dataclass
class Mistake:
    """`example` is one attempt that shows it, at `anchor`."""

    exercise: str
    hint: str
    example: str
    anchor: str
    students: int = 0


@dataclass
class Picture:
    """For each exercise, how many students have it `right`, `wrong` or `blank`."""

    exercises: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    mistakes: list[Mistake] = field(default_factory=list)


# For each assignment, those of each student's latest attempt, by its id and its tests.
_known: dict[str, dict[tuple[str, str], list[_Outcome]]] = {}


def _outcomes(findings: list[NotebookResult]) -> list[_Outcome]:
    return [
        _Outcome(
            mark.answer_cell if mark.cases else mark.cell,
            f"item-{mark.cell}",
            "right" if mark.score == mark.points else "wrong" if mark.attempted else "blank",
            # A pointer to one student's line is nothing to tell the class.
            "" if mark.hint_lines else mark.hint,
        )
        for result in findings
        for mark in result.marks
        if not mark.is_by_hand
    ]


def picture_of(name: str, views: Iterable[AssignmentView]) -> Picture:
    latest = {}
    for view in views:
        for seen in [seen for seen in view.attempts if seen.status == GRADED][-1:]:
            latest[seen.attempt.id, seen.result.tests if seen.result else ""] = seen.attempt
    known = _known.get(name, {})
    unread = {key: attempt for key, attempt in latest.items() if key not in known}
    read = dict(
        zip(unread, map(_outcomes, parts().receiver.findings(*unread.values())), strict=True)
    )
    _known[name] = outcomes = {key: read[key] if key in read else known[key] for key in latest}
    picture, mistakes = Picture(), dict[tuple[str, str], Mistake]()
    for (attempt, _), own in outcomes.items():
        for exercise, anchor, state, hint in own:
            picture.exercises[exercise][state] += 1
            if hint:
                first = Mistake(exercise, hint, attempt, anchor)
                mistakes.setdefault((exercise, hint), first).students += 1
    picture.mistakes = sorted(mistakes.values(), key=lambda one: -one.students)[:SHOWN_MISTAKES]
    return picture
