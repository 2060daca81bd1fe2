"""An assignment's graded cells as questions, and the class's answers to each."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.naming import TEST_PREFIX
from mlcourse.judging.provenance import sha256
from mlcourse.judging.results import Mark
from mlcourse.records.findings import find_mark
from mlcourse.records.groups import superseded
from mlcourse.records.marking.history import score_of
from mlcourse.records.outside import outside_names
from mlcourse.records.results import stored_findings
from mlcourse.records.schema import FORMGRADER, WORKING_HOLDS, marked_answers, results, workings

_BASE, _GRADED, _TASKS = (kind.__table__ for kind in (api.BaseCell, api.GradeCell, api.TaskCell))
# nbgrader's own objects would take a query for each cell.
_CELLS = (
    sql.select(*_BASE.c["id", "name", "type"])
    .add_columns(sql.func.coalesce(_GRADED.c.max_score, _TASKS.c.max_score).label("max_score"))
    .select_from(_BASE.outerjoin(_GRADED).outerjoin(_TASKS))
    .where(_BASE.c.notebook_id == sql.bindparam("notebook"))
)


@dataclass(frozen=True)
class QuestionToMark:
    """`id` is that of nbgrader's cell. `comment_cell` is the one that its comments go on."""

    id: str
    assignment: str
    notebook: str
    cell: str
    name: str
    points: float
    is_by_hand: bool
    comment_cell: str | None

    @property
    def key(self) -> dict[str, str]:
        return {"assignment": self.assignment, "notebook": self.notebook, "cell": self.cell}


@dataclass(frozen=True)
class Entry:
    """What a marker enters. `other` is points beside the rubric's. With neither, it is no mark."""

    ticks: frozenset[int] = frozenset()
    other: float | None = None
    comment: str = ""

    @property
    def is_mark(self) -> bool:
        return bool(self.ticks) or self.other is not None


@dataclass(frozen=True)
class Answer:
    """`id` is that of nbgrader's grade. It is random, so its order tells nothing of the students.

    `changed` says what has changed since the mark was given, if it must be looked at again.
    """

    id: str
    question: QuestionToMark
    student: str
    submission: str
    submitted_notebook: str
    auto: float | None
    manual: float | None
    extra_credit: float | None
    is_waiting: bool
    changed: str
    entry: Entry
    marker: str

    @property
    def label(self) -> str:
        return self.id[:6]

    @property
    def score(self) -> float | None:
        return score_of(self.auto, self.manual, self.extra_credit)

    @property
    def needs_person(self) -> bool:
        """A blank answer has its 0 without one, but stays in view once a person has marked it."""
        is_marked = self.question.is_by_hand and self.manual is not None
        return self.auto is None or self.is_waiting or is_marked

    @property
    def place(self) -> dict[str, str]:
        names = {"assignment": self.question.assignment, "cell": self.question.cell}
        return {"grade_id": self.id, "student_id": self.student, **names}


def questions_of(gradebook: api.Gradebook, assignment: str) -> list[QuestionToMark]:
    """Every graded cell, by notebook and name."""
    found, notebooks = [], gradebook.find_assignment(assignment).notebooks
    for notebook in notebooks:
        cells = gradebook.db.execute(_CELLS, {"notebook": notebook.id}).all()
        commented = {cell.name: cell.id for cell in cells if cell.type != "GradeCell"}
        for cell in (cell for cell in cells if cell.type != "SolutionCell"):
            subject = cell.name.removeprefix(TEST_PREFIX)
            subject = cell.name if cell.name in commented or subject not in commented else subject
            name = f"{notebook.name}/{subject}" if len(notebooks) > 1 else subject
            about = cell.max_score, cell.name in commented, commented.get(subject)
            found.append(
                QuestionToMark(cell.id, assignment, notebook.name, cell.name, name, *about)
            )
    return sorted(found, key=lambda question: (question.notebook, question.cell))


def find_question(gradebook: api.Gradebook, cell_id: str) -> QuestionToMark | None:
    if cell := gradebook.db.get(api.BaseCell, cell_id):
        known = questions_of(gradebook, cell.notebook.assignment.name)
        return next((question for question in known if question.id == cell_id), None)
    return None


def questions_to_mark(gradebook: api.Gradebook, assignment: str) -> list[QuestionToMark]:
    """Those marked by hand, and any test whose result waits for a person."""
    if assignment in outside_names(gradebook):
        return []
    flagged = sql.select(api.Grade.cell_id).where(api.Grade.needs_manual_grade).distinct()
    waiting = set(gradebook.db.scalars(flagged))
    return [
        question
        for question in questions_of(gradebook, assignment)
        if question.is_by_hand
        or (question.id in waiting and answers_to(gradebook, question, needs_manual_grade=True))
    ]


def answers_to(
    gradebook: api.Gradebook,
    question: QuestionToMark,
    *conditions: Any,
    with_superseded: bool = False,
    **where: object,
) -> list[Answer]:
    """In the order of their ids. A group has one, and work that could not be read has none."""
    grade, notebook, work = api.Grade, api.SubmittedNotebook, api.SubmittedAssignment
    comment = api.Comment
    is_its_comment = (comment.notebook_id == notebook.id) & (
        comment.cell_id == question.comment_cell
    )
    query = (
        sql.select(grade.id, grade.auto_score, grade.manual_score, grade.extra_credit)
        .filter_by(cell_id=question.id, **where)
        .where(*conditions)
        .add_columns(grade.needs_manual_grade, grade.notebook_id, notebook.assignment_id)
        .add_columns(work.student_id, comment.manual_comment, marked_answers.c.changed)
        .add_columns(workings.c.ticks, workings.c.other, workings.c.marker, results.c.review)
        .join(notebook, notebook.id == grade.notebook_id)
        .join(work, work.id == notebook.assignment_id)
        .outerjoin(comment, is_its_comment)
        .outerjoin(marked_answers, marked_answers.c.grade_id == grade.id)
        .outerjoin(workings, WORKING_HOLDS)
        .outerjoin(results, results.c.submission_id == work.id)
        .order_by(grade.id)
    )
    rows = gradebook.db.execute(query).all()
    others = superseded(gradebook, question.assignment, [row.student_id for row in rows])
    return [
        _answer(question, row)
        for row in rows
        if with_superseded or row.student_id not in others
        if not (row.review and row.needs_manual_grade and _is_unread(gradebook, question, row))
    ]


def _is_unread(gradebook: api.Gradebook, question: QuestionToMark, row: Any) -> bool:
    found = stored_findings(gradebook, row.assignment_id)
    return any(result.review for result in found if result.name == question.notebook)


def _answer(question: QuestionToMark, row: Any) -> Answer:
    comment = row.manual_comment or ""
    if row.ticks is None:
        entry = Entry(frozenset(), row.manual_score, comment)
    else:
        entry = Entry(frozenset(json.loads(row.ticks)), row.other, comment)
    has_mark = row.manual_score is not None or bool(row.extra_credit)
    return Answer(
        *(row.id, question, row.student_id, row.assignment_id, row.notebook_id),
        *(row.auto_score, row.manual_score, row.extra_credit),
        is_waiting=row.needs_manual_grade and (row.manual_score is None or bool(row.changed)),
        changed=row.changed if row.changed and row.needs_manual_grade and has_mark else "",
        entry=entry,
        marker=row.marker or ("" if row.manual_score is None else FORMGRADER),
    )


def find_answer(gradebook: api.Gradebook, grade_id: str) -> Answer | None:
    cell = gradebook.db.scalar(sql.select(api.Grade.cell_id).filter_by(id=grade_id))
    question = cell and find_question(gradebook, cell)
    return next(iter(answers_to(gradebook, question, id=grade_id)), None) if question else None


def find_answers(gradebook: api.Gradebook, grade_ids: Collection[str]) -> dict[str, Answer]:
    """By id, with one query for each question."""
    is_wanted = api.Grade.id.in_(grade_ids)
    cells = set(gradebook.db.scalars(sql.select(api.Grade.cell_id).where(is_wanted)))
    names = sql.select(api.Assignment.name).join(api.Notebook).join(api.BaseCell).distinct()
    return {
        answer.id: answer
        for name in gradebook.db.scalars(names.where(api.BaseCell.id.in_(cells))).all()
        for question in questions_of(gradebook, name)
        if question.id in cells
        for answer in answers_to(gradebook, question, is_wanted)
    }


def assignment_of(gradebook: api.Gradebook, grade_id: str) -> str:
    """Empty if there is no such answer."""
    query = (
        sql.select(api.Assignment.name)
        .join(api.SubmittedAssignment)
        .join(api.SubmittedNotebook)
        .join(api.Grade)
    )
    return gradebook.db.scalar(query.where(api.Grade.id == grade_id)) or ""


def finding_for(gradebook: api.Gradebook, answer: Answer) -> Mark | None:
    """Work that stock nbgrader graded has none."""
    question, found = answer.question, stored_findings(gradebook, answer.submission)
    return find_mark(found, question.notebook, question.cell)


def work_digest(answer: Answer, finding: Mark | None) -> str:
    """It changes when there is something else to mark."""
    return sha256(ascii((answer.question.points, finding and (finding.digest or finding.answer))))


def version_of(answer: Answer, finding: Mark | None) -> str:
    """A marker sends it back with their mark, to show what they had seen."""
    entry = answer.entry
    seen = sorted(entry.ticks), entry.other, entry.comment, answer.extra_credit
    return f"{work_digest(answer, finding)[:12]}-{sha256(ascii(seen))[:12]}"
