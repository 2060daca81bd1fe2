"""Who marks which answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Generic, TypeVar

from nbgrader import api

from mlcourse.course.folder import Course
from mlcourse.records.groups import left_out, superseded
from mlcourse.records.marking.answers import Answer, QuestionToMark, answers_to
from mlcourse.records.marking.settings import MarkingSettings
from mlcourse.records.marking.tallies import Tally, tallies
from mlcourse.records.people import excluded_students, people_in
from mlcourse.records.sections import section_key, section_keys

ANYONE = ""
A = TypeVar("A", Answer, Tally)


@dataclass(frozen=True)
class Pile(Generic[A]):
    """The answers to a question that need a person. `owners` go by answer, and may be `ANYONE`."""

    question: QuestionToMark
    answers: list[A]
    owners: dict[str, str]

    def of(self, *owners: str) -> list[A]:
        return [answer for answer in self.answers if self.owners[answer.id] in owners]


class Shares:
    def __init__(self, course: Course, gradebook: api.Gradebook, settings: MarkingSettings) -> None:
        self._gradebook, self._settings = gradebook, settings
        self._is_on_page = "Marking.markers" in course.page_settings
        excluded = excluded_students(course, gradebook)
        self.left_out = cache(partial(left_out, gradebook, excluded=excluded))
        known = people_in(gradebook) if settings.sections else {}
        self._sections = {student: section_keys(one.section) for student, one in known.items()}
        self._superseded = cache(partial(superseded, gradebook))
        self._markers_of = cache(self._find_markers)

    @property
    def problems(self) -> list[str]:
        known = set[str]().union(*self._sections.values())
        place = "the Settings page" if self._is_on_page else "c.Marking.markers"
        return [
            f"{place} gives {marker} the section {section!r}, which no student is in"
            for marker, sections in self._settings.sections.items()
            for section in sections
            if section_key(section) not in known
        ]

    @cached_property
    def tallies(self) -> dict[str, list[Tally]]:
        return tallies(self._gradebook)

    def pile(self, question: QuestionToMark) -> Pile[Answer]:
        found = answers_to(self._gradebook, question)
        return self._shared_out(question, [one for one in found if one.needs_person])

    def light_pile(self, question: QuestionToMark) -> Pile[Tally]:
        """The same answers and owners as `pile`. It is quicker where many questions are wanted."""
        found = self.tallies.get(question.id, [])
        others = self._superseded(question.assignment) if found else set()
        return self._shared_out(question, [one for one in found if one.student not in others])

    def _shared_out(self, question: QuestionToMark, found: list[A]) -> Pile[A]:
        answers = [one for one in found if one.student not in self.left_out(question.assignment)]
        groups: dict[tuple[str, ...], list[A]] = {}
        for answer in answers:
            groups.setdefault(self._markers_of(answer.student), []).append(answer)
        owners: dict[str, str] = {}
        for markers, group in groups.items():
            shares = dict.fromkeys(markers, 1.0) or self._settings.shares or {ANYONE: 1.0}
            owners |= _divided(group, shares)
        return Pile(question, answers, owners)

    def _find_markers(self, student: str) -> tuple[str, ...]:
        own, given = self._sections.get(student, frozenset()), self._settings.sections
        return tuple(
            marker for marker in sorted(given) if own & set(map(section_key, given[marker]))
        )


def _divided(answers: Sequence[A], shares: Mapping[str, float]) -> dict[str, str]:
    """Into runs, so that work which comes in later moves at most one answer to each neighbour."""
    owners, reached, whole = dict[str, str](), 0.0, sum(shares.values())
    for marker, share in sorted(shares.items()):
        start, reached = round(len(answers) * reached / whole), reached + share
        owners |= {one.id: marker for one in answers[start : round(len(answers) * reached / whole)]}
    return owners
