"""Change a question's rubric, and with it every mark that was given by it."""

from collections.abc import Callable, Sequence
from functools import partial

import sqlalchemy as sql
from nbgrader import api

from mlcourse.actions.changes import Change, Requester, changing
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.records.change_log import Scope
from mlcourse.records.gradebook import lock_assignment
from mlcourse.records.marking.answers import QuestionToMark, find_question
from mlcourse.records.marking.history import Author
from mlcourse.records.marking.marks import RubricItem
from mlcourse.records.marking.rubrics import (
    change_rubric,
    rework,
    rubric_of,
    rubric_version,
    stored_rubric,
)
from mlcourse.records.schedule import require_unfrozen
from mlcourse.records.schema import rubric_items, workings


class RubricChanged(CourseError):
    pass


def set_rubric(
    course: Course,
    gradebook: api.Gradebook,
    by: Requester,
    question: QuestionToMark,
    wanted: Sequence[RubricItem],
    seen: str,
) -> Change:
    """`seen` is the `rubric_version` of the rubric that they began from."""
    name = question.assignment
    lock_assignment(gradebook, name)
    # The declared items are stored first, so that to undo the change does not remove them.
    before = stored_rubric(gradebook, question)
    change = Change(f"Change the rubric of {question.name} in {name}", name, also=_scope(question))
    with changing(course, gradebook, by, change):
        if seen != rubric_version(before):
            raise RubricChanged("someone else has just changed the rubric")
        require_unfrozen(gradebook, name)
        change_rubric(gradebook, question, wanted, by.author)
        if rubric_of(gradebook, question) != before:
            change.undo["rubric"] = question.id
    return change


def add_rubric_undoing(
    gradebook: api.Gradebook, change: Change, cell_id: str
) -> Callable[[Author], None]:
    """Call the result once the rows are back, so that marks given since follow the rubric too."""
    if not (question := find_question(gradebook, cell_id)):
        raise CourseError("that question is no longer in the assignment")
    change.also, change.undo["rubric"] = _scope(question), cell_id
    return partial(rework, gradebook, question, rubric_of(gradebook, question))


def _scope(question: QuestionToMark) -> Scope:
    grades = api.Grade.__table__
    is_its_grade = grades.c.cell_id == question.id
    return {
        rubric_items: sql.and_(*(rubric_items.c[key] == one for key, one in question.key.items())),
        workings: workings.c.grade_id.in_(sql.select(grades.c.id).where(is_its_grade)),
        grades: is_its_grade,
    }
