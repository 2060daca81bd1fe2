"""How the class is doing at this moment, from each student's latest judged attempt."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from mlcourse.web.attempts import Attempt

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


@lru_cache(maxsize=2048)
def _outcomes(attempt: Attempt, tests: str) -> list[_Outcome]:
    """`tests` makes a new entry of an attempt that has been judged again."""
    return [
        _Outcome(
            mark.answer_cell if mark.cases else mark.cell,
            f"item-{mark.cell}",
            "right" if mark.score == mark.points else "wrong" if mark.attempted else "blank",
            # A pointer to one student's line is nothing to tell the class.
            "" if mark.hint_lines else mark.hint,
        )
        for result in attempt.findings()
        for mark in result.marks
        if not mark.is_by_hand
    ]


def picture_of(students: Iterable[list[Attempt]]) -> Picture:
    picture, mistakes = Picture(), dict[tuple[str, str], Mistake]()
    for attempts in students:
        judged = [(one, one.summary) for one in attempts if one.summary and not one.summary.review]
        for attempt, summary in judged[-1:]:
            for exercise, anchor, state, hint in _outcomes(attempt, summary.tests):
                picture.exercises[exercise][state] += 1
                if hint:
                    first = Mistake(exercise, hint, attempt.id, anchor)
                    mistakes.setdefault((exercise, hint), first).students += 1
    picture.mistakes = sorted(mistakes.values(), key=lambda one: -one.students)[:SHOWN_MISTAKES]
    return picture
