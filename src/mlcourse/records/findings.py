"""Read back what the judge found, together with what the instructor added."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import sqlalchemy as sql
from nbgrader import api

from mlcourse.judging.provenance import sha256
from mlcourse.judging.results import Mark, NotebookResult
from mlcourse.records.groups import group_submissions
from mlcourse.records.outside import outside_names
from mlcourse.records.results import stored_findings
from mlcourse.records.schema import (
    WORKING_HOLDS,
    commented_answers,
    marked_answers,
    rubric_items,
    workings,
)
from mlcourse.records.stored_cells import CELLS

# To build these takes longer than to run them for one student.
_NAMED = api.Assignment.name == sql.bindparam("assignment")
_WORK = api.SubmittedAssignment
_SUBMISSIONS = sql.select(_WORK.student_id, _WORK.id).join(api.Assignment).where(_NAMED)
_ONE_SUBMISSION = _SUBMISSIONS.where(_WORK.student_id == sql.bindparam("student"))
_IS_CHOSEN = api.SubmittedNotebook.assignment_id == sql.bindparam("chosen")
_GRADES = (
    sql.select(api.Grade.cell_id, api.Grade.score, api.Grade.manual_score, api.Grade.extra_credit)
    .add_columns(api.Grade.needs_manual_grade, marked_answers.c.changed)
    .add_columns(workings.c.ticks, workings.c.other, api.Grade.auto_score)
    .join(api.SubmittedNotebook)
    .outerjoin(marked_answers, marked_answers.c.grade_id == api.Grade.id)
    .outerjoin(workings, WORKING_HOLDS)
    .where(_IS_CHOSEN)
)
_COMMENTS = (
    sql.select(api.Comment.cell_id, api.Comment.manual_comment)
    .add_columns(commented_answers.c.text, commented_answers.c.digest)
    .join(api.SubmittedNotebook)
    .outerjoin(commented_answers, commented_answers.c.comment_id == api.Comment.id)
    .where(_IS_CHOSEN)
)


class RubricLine(NamedTuple):
    """`is_ticked` is None where the mark was not made up of items."""

    label: str
    points: float
    is_ticked: bool | None = None


@dataclass
class CellGrade:
    """`outdated`: the manual mark or extra credit was given before its answer or points changed.

    `withheld`: the score is known, and the student may not see it yet.
    `rubric` is the one that markers have used, if they have. `other` is points given beside it.
    """

    score: float
    points: float
    manual: float | None
    extra_credit: float | None
    pending: bool
    outdated: bool = False
    withheld: bool = False
    rubric: list[RubricLine] | None = None
    other: float | None = None
    auto: float | None = None


@dataclass
class Findings:
    """For one notebook of one student. Grades and comments go by grade id.

    The `earlier_comments` were written before their answer changed.
    """

    result: NotebookResult
    grades: dict[str, CellGrade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    earlier_comments: set[str] = field(default_factory=set)


def find_mark(found: list[NotebookResult], notebook: str, cell: str) -> Mark | None:
    marks = (mark for result in found if result.name == notebook for mark in result.marks)
    return next((mark for mark in marks if mark.cell == cell), None)


def answer_digest(found: list[NotebookResult], notebook: str, cell: str) -> str:
    """That of the answer which a comment on this cell is about. Empty if it is not known."""
    marks = (mark for result in found if result.name == notebook for mark in result.marks)
    return next((mark.digest for mark in marks if cell in (mark.answer_cell, mark.cell)), "")


def read_findings(
    gradebook: api.Gradebook, assignment: str, student: str | None = None
) -> Iterator[tuple[str, list[Findings]]]:
    """Each student with a graded submission, their own or their group's, and its notebooks."""
    if assignment in outside_names(gradebook):
        return
    db, asked = gradebook.db.connection(), {"assignment": assignment, "student": student}
    found_cells = db.execute(CELLS, asked).all()
    notebooks = dict.fromkeys(row.notebook for row in found_cells)
    cells = {row.id: (row.notebook, row.name, row.points or 0) for row in found_cells}
    query = _SUBMISSIONS if student is None else _ONE_SUBMISSION
    rubrics = _rubrics(gradebook, assignment)
    shared = group_submissions(gradebook, assignment, [] if student is None else [student])
    keys = dict(db.execute(query, asked).all()) | {who: kept[0].id for who, kept in shared.items()}
    for name, key in sorted(keys.items()):
        # Work that stock nbgrader graded has marks and no findings.
        found = {notebook: Findings(NotebookResult(notebook)) for notebook in notebooks}
        found |= {result.name: Findings(result) for result in stored_findings(gradebook, key)}
        for row in db.execute(_GRADES, {"chosen": key}):
            cell, score, manual, extra, pending, changed, ticks, other, auto = row
            notebook, cell_name, points = cells[cell]
            outdated = bool(pending and changed and (manual is not None or extra))
            given = CellGrade(score, points, manual, extra, pending, outdated, auto=auto)
            if (rubric := rubrics.get((notebook, cell_name))) is not None:
                ticked = json.loads(ticks or "[]")
                by_items = bool(ticked) or other == 0
                given.rubric = [
                    RubricLine(item.label, item.points, item.number in ticked if by_items else None)
                    for item in rubric
                ]
                given.other = other if ticked else None
            found[notebook].grades[cell_name] = given
        for cell, text, written, digest in db.execute(_COMMENTS, {"chosen": key}):
            notebook, cell_name, _ = cells[cell]
            if text:
                found[notebook].comments[cell_name] = text
                now = answer_digest([found[notebook].result], notebook, cell_name)
                if written == sha256(ascii(text)) and now not in ("", digest):
                    found[notebook].earlier_comments.add(cell_name)
        yield name, list(found.values())


def _rubrics(gradebook: api.Gradebook, assignment: str) -> dict[tuple[str, str], list[sql.Row]]:
    query = rubric_items.select().filter_by(assignment=assignment).order_by(rubric_items.c.number)
    found: dict[tuple[str, str], list[sql.Row]] = {}
    for item in gradebook.db.execute(query):
        items = found.setdefault((item.notebook, item.cell), [])
        if not item.removed:
            items.append(item)
    return found
