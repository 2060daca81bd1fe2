"""Who marks which answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from nbgrader import api

from mlcourse.course.folder import Course
from mlcourse.records.groups import left_out
from mlcourse.records.marking.answers import Answer, QuestionToMark, answers_to
from mlcourse.records.marking.settings import MarkingSettings
from mlcourse.records.people import excluded_students, people_in
from mlcourse.records.sections import section_key, section_keys

ANYONE = ""


@dataclass(frozen=True)
class Pile:
    """The answers to a question that need a person. `owners` go by answer, and may be `ANYONE`."""

    question: QuestionToMark
    answers: list[Answer]
    owners: dict[str, str]

    def of(self, *owners: str) -> list[Answer]:
        return [answer for answer in self.answers if self.owners[answer.id] in owners]


class Shares:
    def __init__(self, course: Course, gradebook: api.Gradebook, settings: MarkingSettings) -> None:
        self._gradebook, self._settings = gradebook, settings
        self._is_on_page = "Marking.markers" in course.page_settings
        excluded = excluded_students(course, gradebook)
        self.left_out = cache(partial(left_out, gradebook, excluded=excluded))
        known = people_in(gradebook) if settings.sections else {}
        self._sections = {student: section_keys(one.section) for student, one in known.items()}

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

    def pile(self, question: QuestionToMark) -> Pile:
        answers = [
            answer
            for answer in answers_to(self._gradebook, question)
            if answer.needs_person and answer.student not in self.left_out(question.assignment)
        ]
        groups: dict[tuple[str, ...], list[Answer]] = {}
        for answer in answers:
            groups.setdefault(self._markers_of(answer.student), []).append(answer)
        owners: dict[str, str] = {}
        for markers, group in groups.items():
            shares = dict.fromkeys(markers, 1.0) or self._settings.shares or {ANYONE: 1.0}
            owners |= _divided(group, shares)
        return Pile(question, answers, owners)

    def _markers_of(self, student: str) -> tuple[str, ...]:
        own, given = self._sections.get(student, frozenset()), self._settings.sections
        return tuple(
            marker for marker in sorted(given) if own & set(map(section_key, given[marker]))
        )


def _divided(answers: Sequence[Answer], shares: Mapping[str, float]) -> dict[str, str]:
    """Into runs, so that work which comes in later moves at most one answer to each neighbour."""
    owners, reached, whole = dict[str, str](), 0.0, sum(shares.values())
    for marker, share in sorted(shares.items()):
        start, reached = round(len(answers) * reached / whole), reached + share
        owners |= {one.id: marker for one in answers[start : round(len(answers) * reached / whole)]}
    return owners
