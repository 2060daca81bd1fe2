"""Take marks from a spreadsheet: all of them, or none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from string import ascii_uppercase as LETTERS

import sqlalchemy as sql
from nbgrader import api

from mlcourse.actions.marks import give_mark
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.listing import suggestion
from mlcourse.lms.marking_sheet import Key, digest, letters_of
from mlcourse.lms.names import squash
from mlcourse.lms.spreadsheet import tidy, with_layout
from mlcourse.lms.tables import STUDENT_HEADINGS, Row, Students, read_each, read_rows
from mlcourse.records.gradebook import lock_assignment
from mlcourse.records.groups import marked_under
from mlcourse.records.marking import marks
from mlcourse.records.marking.answers import (
    Answer,
    Entry,
    QuestionToMark,
    answers_to,
    finding_for,
    questions_of,
    work_digest,
)
from mlcourse.records.marking.history import Author
from mlcourse.records.marking.marks import RubricItem
from mlcourse.records.marking.rubrics import stored_rubric
from mlcourse.records.outside import require_not_outside
from mlcourse.records.schedule import require_unfrozen

HEADINGS = {
    "key": "key",
    "student_id": STUDENT_HEADINGS,
    "question": "question exercise cell gradeid",
    "items": "items",
    "mark": "mark marks score points grade",
    "comment": "comment comments feedback",
    "why": "why reason",
}
_NEEDED = ("key", "student_id"), ("mark", "items")
_OVERWRITE = "clear this row, or pass --overwrite"


@dataclass
class ImportedMarks:
    marks: int = 0
    comments: int = 0
    rows: int = 0
    without_mark: int = 0


def import_marks(
    course: Course,
    gradebook: api.Gradebook,
    assignment: str,
    path: Path,
    by: Author,
    overwrite: bool,
) -> ImportedMarks:
    """An empty cell erases nothing. The caller commits, and on an error does not."""
    require_not_outside(gradebook, assignment)
    rows = read_rows(path, HEADINGS, *_NEEDED)
    lock_assignment(gradebook, assignment)
    require_unfrozen(gradebook, assignment)
    importer = _Importer(course, gradebook, assignment, by, overwrite)
    read_each(rows, importer.take)
    return replace(importer.done, rows=len(rows))


class _Importer:
    def __init__(
        self, course: Course, gradebook: api.Gradebook, name: str, by: Author, overwrite: bool
    ) -> None:
        self.gradebook, self.name, self.by, self.overwrite = gradebook, name, by, overwrite
        self.course = course
        self.questions = questions_of(gradebook, name)
        answers = [a for one in self.questions for a in answers_to(gradebook, one)]
        self.by_key = {answer.id[:12]: answer for answer in answers}
        self.by_name = {(answer.question, answer.student): answer for answer in answers}
        self.students, self.rubric = Students(gradebook), cache(partial(stored_rubric, gradebook))
        self.done, self.seen = ImportedMarks(), dict[str, Row]()

    def take(self, row: Row) -> None:
        self.done.without_mark += not (row["items"] or row["mark"])
        if not (row["items"] or row["mark"] or row["comment"]):
            return
        key = Key.read(row["key"]) if row["key"] else None
        answer = self._answer(row, key)
        if (first := self.seen.setdefault(answer.id, row)) is not row:
            named = {self.students.find(r["student_id"]) for r in (first, row) if r["student_id"]}
            is_partner = len(named) > 1
            if is_partner and all(first[n] == row[n] for n in ("items", "mark", "comment")):
                return
            whose = ", since a group has one mark" if is_partner else ""
            raise CourseError(f"this answer is also in row {first.number}{whose}")
        rubric = self.rubric(answer.question)
        work = work_digest(answer, finding_for(self.gradebook, answer)) if key else ""
        now = Key.of(answer, work, rubric)
        # A row with no key is taken to be from someone who has seen no mark and no comment.
        then = key or now._replace(items=digest(""), mark=digest(None), comment=digest(""))
        entry, comment = _new_mark(row, answer, rubric, then), _new_comment(row, answer, then)
        if entry or comment:
            self._require_seen(answer, then, now, bool(entry), bool(comment))
        if entry:
            why = row["why"] or self.by.why
            entry = replace(entry, comment=comment or answer.entry.comment)
            give_mark(self.course, self.gradebook, answer, entry, rubric, Author(self.by.who, why))
        elif comment:
            marks.save_comment(self.gradebook, answer, comment)
        self.done.marks += bool(entry)
        self.done.comments += bool(comment)

    def _answer(self, row: Row, key: Key | None) -> Answer:
        if key:
            if not (answer := self.by_key.get(key.answer) or self._of_group(key)):
                raise CourseError(f"its key is of no answer that {self.name} now has")
            student = self._student(row) if row["student_id"] else answer.student
            if student != answer.student or self._question(row, answer.question) != answer.question:
                raise CourseError("its key is another answer's; was one column sorted alone?")
            return answer
        if not row["student_id"]:
            raise CourseError("it has no key and no student")
        by_hand = [one for one in self.questions if one.is_by_hand]
        question = self._question(row, by_hand[0] if len(by_hand) == 1 else None)
        student = self._student(row)
        if not (answer := self.by_name.get((question, student))):
            raise CourseError(
                f"{student} has no graded answer to {question.name}; run `mlcourse grade`"
            )
        return answer

    def _of_group(self, key: Key) -> Answer | None:
        """The one that has taken the place of the key's, since another member has handed in."""
        query = sql.select(api.Grade.cell_id, api.SubmittedAssignment.student_id)
        query = (
            query.select_from(api.Grade).join(api.SubmittedNotebook).join(api.SubmittedAssignment)
        )
        for cell, sender in self.gradebook.db.execute(
            query.where(api.Grade.id.startswith(key.answer))
        ):
            for question in (one for one in self.questions if one.id == cell):
                return self.by_name.get((question, marked_under(self.gradebook, self.name, sender)))
        return None

    def _student(self, row: Row) -> str:
        """Any member's id stands for a group."""
        return marked_under(self.gradebook, self.name, self.students.find(row["student_id"]))

    def _question(self, row: Row, unless_named: QuestionToMark | None) -> QuestionToMark:
        if not (name := row["question"]) and unless_named:
            return unless_named
        found = [one for one in self.questions if name == one.name] or [
            one for one in self.questions if squash(name) in (squash(one.name), squash(one.cell))
        ]
        if len(found) != 1:
            known = [one.name for one in self.questions]
            cause = f"no one question is called {name!r}" if name else "the question is missing"
            raise CourseError(f"{cause}; {suggestion(name or ' ', known)}")
        return found[0]

    def _require_seen(
        self, answer: Answer, then: Key, now: Key, is_mark: bool, is_comment: bool
    ) -> None:
        if then.work != now.work:
            raise CourseError(
                "the answer, its points or its rubric's items have changed since this file was "
                "written; clear this row, and mark it from a new file"
            )
        if is_mark and (then.items, then.mark) != (now.items, now.mark) and not self.overwrite:
            raise CourseError(f"{answer.marker} has given it {answer.manual or 0:g}; {_OVERWRITE}")
        if is_comment and then.comment != now.comment and not self.overwrite:
            raise CourseError(f"it has another comment by now; {_OVERWRITE}")


def _new_mark(row: Row, answer: Answer, rubric: Sequence[RubricItem], then: Key) -> Entry | None:
    """Nothing, if the marker has changed nothing, or if the gradebook already has it."""
    ticks, mark = _ticks(row["items"], rubric), row.amount("mark")
    has_new_items = bool(ticks) and digest(letters_of(ticks, rubric)) != then.items
    if mark is not None and digest(mark) != then.mark:
        other = round(mark - marks.points_for(ticks, rubric), 6)
        entry = Entry(ticks, None if ticks and abs(other) < 5e-3 else other)
    elif has_new_items:
        entry = Entry(ticks)
    else:
        return None
    marks.check_entry(entry, rubric, answer.question)
    is_same = digest(marks.total(entry, rubric, answer.question.points)) == digest(answer.manual)
    is_stored = is_same and ticks in (frozenset(), answer.entry.ticks) and not answer.is_waiting
    return None if is_stored else entry


def _new_comment(row: Row, answer: Answer, then: Key) -> str:
    is_new = digest(row["comment"]) != then.comment and row["comment"] != tidy(answer.entry.comment)
    return with_layout(row.as_saved("comment")) if row["comment"] and is_new else ""


def _ticks(text: str, rubric: Sequence[RubricItem]) -> frozenset[int]:
    numbers = {letter: item.number for letter, item in zip(LETTERS, rubric, strict=False)}
    letters = re.sub(r"[\s,;+]", "", text).upper()
    if set(letters) - set(numbers):
        known = f"the letters {' '.join(numbers)}" if numbers else "no items"
        raise CourseError(f"`items` has {text[:40]!r}, but this question's rubric has {known}")
    return frozenset(numbers[letter] for letter in letters)
