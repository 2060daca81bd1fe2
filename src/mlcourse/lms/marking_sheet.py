"""Answers as rows of a spreadsheet, for marking without the server.

A row's key names its answer, and holds digests of what the row said when it was written. So the
way back can tell what the marker has changed, and what someone else has changed meanwhile.
"""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS
from typing import NamedTuple, Self

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.judging.provenance import sha256
from mlcourse.lms.spreadsheet import tidy
from mlcourse.records.marking.answers import Answer, finding_for, work_digest
from mlcourse.records.marking.marks import RubricItem
from mlcourse.records.marking.rubrics import rubric_of
from mlcourse.reports.grades_csv import csv_text

COLUMNS = ("question", "answer", "rubric", "out_of", "items", "mark", "comment", "why", "note")
_KEY = re.compile("k([0-9a-f]{12})" + "([0-9a-f]{6})" * 4)


class Key(NamedTuple):
    answer: str
    work: str
    items: str
    mark: str
    comment: str

    @classmethod
    def of(cls, answer: Answer, work: str, rubric: Sequence[RubricItem]) -> Self:
        """`work` is its `work_digest`. Other items in the rubric would give other letters."""
        items, mark = shown_mark(answer, rubric)
        parts = work + ascii([item.number for item in rubric]), items, mark, answer.entry.comment
        return cls(answer.id[:12], *map(digest, parts))

    @classmethod
    def read(cls, text: str) -> Self:
        if not (found := _KEY.fullmatch(text.lower())):
            raise CourseError(f"the key {text[:50]!r} is not as `mlcourse marks --to` wrote it")
        return cls(*found.groups())

    def __str__(self) -> str:
        return "k" + "".join(self)  # With the letter, no spreadsheet takes it for a number.


def digest(value: str | float | None) -> str:
    """The same for whatever a spreadsheet may make of a value that nobody has touched."""
    return sha256(f"{value:.2f}" if isinstance(value, float) else ascii(tidy(value or "")))[:6]


def letters_of(ticks: frozenset[int], rubric: Sequence[RubricItem]) -> str:
    return " ".join(letter for letter, i in zip(LETTERS, rubric, strict=False) if i.number in ticks)


def shown_mark(answer: Answer, rubric: Sequence[RubricItem]) -> tuple[str, float | None]:
    """A mark that must be looked at again is left out, so that to keep it is to enter it."""
    if answer.is_waiting or answer.manual is None:
        return "", None
    return letters_of(answer.entry.ticks, rubric), round(answer.manual, 2)


def marking_sheet(gradebook: api.Gradebook, answers: Sequence[Answer], with_ids: bool) -> str:
    rubrics = {one: rubric_of(gradebook, one) for one in {answer.question for answer in answers}}
    rows: list[Sequence[object]] = [("key", *(["student_id"] if with_ids else []), *COLUMNS)]
    for answer in answers:
        question, finding = answer.question, finding_for(gradebook, answer)
        rubric, notes = rubrics[question], []
        if answer.changed and answer.manual is not None:
            notes.append(f"It had {answer.manual:g} before its {answer.changed} changed.")
        if not (finding and finding.answer) or finding.pictures:
            notes.append("Not all of this answer is text; see Formgrader or the class server.")
        lettered = zip(LETTERS, rubric, strict=False)
        rows.append(
            (
                str(Key.of(answer, work_digest(answer, finding), rubric)),
                *([answer.student] if with_ids else []),
                *(question.name, finding.answer if finding else ""),
                "\n".join(f"{letter} ({item.points:g}): {item.label}" for letter, item in lettered),
                *(round(question.points, 2), *shown_mark(answer, rubric)),
                *(answer.entry.comment, "", " ".join(notes)),
            )
        )
    # The mark at the start tells Excel that the answers are in UTF-8.
    return "\ufeff" + csv_text(rows).encode(errors="replace").decode()
