"""Put a person's mark into nbgrader's gradebook, and record it. The caller commits."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.records.marking.answers import Answer, Entry, QuestionToMark
from mlcourse.records.marking.history import Author, record_change, score_of
from mlcourse.records.schema import commented_answers, saved_comments, workings

LONGEST_TEXT = 10_000
_GRADES, _COMMENTS = api.Grade.__table__, api.Comment.__table__


@dataclass(frozen=True)
class RubricItem:
    """`number` is never given to another item of the question."""

    number: int
    label: str
    points: float


def points_for(ticks: frozenset[int], rubric: Sequence[RubricItem]) -> float:
    return sum((item.points for item in rubric if item.number in ticks), 0.0)


def total(entry: Entry, rubric: Sequence[RubricItem], most: float) -> float | None:
    """Items may add up to more than the question's points, or to less than nothing."""
    ticked = points_for(entry.ticks, rubric)
    return round(min(max(ticked + (entry.other or 0), 0.0), most), 6) if entry.is_mark else None


def check_entry(entry: Entry, rubric: Sequence[RubricItem], question: QuestionToMark) -> None:
    if entry.ticks - {item.number for item in rubric}:
        raise CourseError("an item that is ticked is no longer in the rubric")
    mark = points_for(entry.ticks, rubric) + (entry.other or 0)
    if entry.other and not -1e-6 <= mark <= question.points + 5e-3:
        raise CourseError(f"a mark of {mark:g} is not between 0 and {question.points:g}")
    check_length(entry.comment, "a comment")


def check_length(text: str, what: str, most: int = LONGEST_TEXT) -> None:
    if len(text) > most:
        raise CourseError(f"{what} may have {most:,} characters, and this has {len(text):,}")


def save_mark(
    gradebook: api.Gradebook, answer: Answer, entry: Entry, rubric: Sequence[RubricItem], by: Author
) -> float | None:
    """Return the score. Like Formgrader, it takes the mark to be for the work last graded."""
    question, db = answer.question, gradebook.db
    check_entry(entry, rubric, question)
    check_length(by.why, "a reason")
    manual = total(entry, rubric, question.points)
    score = score_of(answer.auto, manual, answer.extra_credit)
    record_change(gradebook, by, answer.score, score, **answer.place)
    values = {"manual_score": manual, "needs_manual_grade": score is None}
    db.execute(_GRADES.update().filter_by(id=answer.id), values)
    db.execute(workings.delete().filter_by(grade_id=answer.id))
    if manual is not None:
        working = {"ticks": json.dumps(sorted(entry.ticks)), "other": entry.other, "score": manual}
        db.execute(workings.insert(), {"grade_id": answer.id, "marker": by.who, **working})
    save_comment(gradebook, answer, entry.comment)
    return score


def save_comment(gradebook: api.Gradebook, answer: Answer, text: str) -> None:
    check_length(text, "a comment")
    own = {"cell_id": answer.question.comment_cell, "notebook_id": answer.submitted_notebook}
    # Whoever saves it has the present answer before them.
    is_its_tie = commented_answers.c.comment_id.in_(sql.select(_COMMENTS.c.id).filter_by(**own))
    gradebook.db.execute(commented_answers.delete().where(is_its_tie))
    update = _COMMENTS.update().filter_by(**own)
    if not gradebook.db.execute(update, {"manual_comment": text or None}).rowcount and text:
        raise CourseError(f"nbgrader has no place for a comment on {answer.question.name}")


def rework_mark(
    gradebook: api.Gradebook, answer: Answer, rubric: Sequence[RubricItem], by: Author
) -> None:
    """Under a changed rubric. One that waits for a second look goes on waiting."""
    entry, db = answer.entry, gradebook.db
    manual = total(entry, rubric, answer.question.points)
    ticks = entry.ticks & {item.number for item in rubric}
    if not entry.ticks or (manual, ticks) == (answer.manual, entry.ticks):
        return
    if manual != answer.manual:
        score = score_of(answer.auto, manual, answer.extra_credit)
        record_change(gradebook, by, answer.score, score, **answer.place)
        db.execute(_GRADES.update().filter_by(id=answer.id), {"manual_score": manual})
    other = entry.other if ticks else entry.other or 0
    working = {"ticks": json.dumps(sorted(ticks)), "other": other, "score": manual}
    db.execute(workings.update().filter_by(grade_id=answer.id), working)


def reusable_comments(gradebook: api.Gradebook, question: QuestionToMark) -> list[str]:
    query = sql.select(saved_comments.c.text).filter_by(**question.key)
    return list(gradebook.db.scalars(query.order_by(saved_comments.c.id)))


def keep_comment(gradebook: api.Gradebook, question: QuestionToMark, text: str) -> None:
    if text and text not in reusable_comments(gradebook, question):
        gradebook.db.execute(saved_comments.insert(), {**question.key, "text": text})


def forget_comment(gradebook: api.Gradebook, question: QuestionToMark, text: str) -> None:
    """Answers that have it keep it."""
    gradebook.db.execute(saved_comments.delete().filter_by(**question.key, text=text))
