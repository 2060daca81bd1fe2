"""Where each student stands on each assignment: the source of every export and summary."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.folder import Course, is_safe_id
from mlcourse.judging.results import GRADED, MISSING, NEEDS_REVIEW
from mlcourse.records import freezing
from mlcourse.records.allowances import Allowances
from mlcourse.records.current import Current, records
from mlcourse.records.due_dates import Doubt, doubt_about
from mlcourse.records.late import LateRules, late_rules
from mlcourse.records.reasons import FOR_A_MARKER, Cause, Review, some, together
from mlcourse.records.unmatched import unmatched_work
from mlcourse.records.waiting import Waiting


@dataclass(frozen=True)
class Person:
    id: str
    last_name: str | None = None
    first_name: str | None = None
    email: str | None = None
    lms_user_id: str | None = None

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.first_name, self.last_name)))


@dataclass
class Standing:
    """With needs_review the score is not final. `cause` says why, and `reason` what to do.

    `reason` and `warning` are for the instructor. A warning does not hold the score back.
    Work `awaits_marker` if it needs review for nothing but marks that a person has yet to give.
    """

    assignment: str
    duedate: datetime | None
    max_score: float
    student: Person
    status: str = MISSING
    reason: str = ""
    timestamp: datetime | None = None
    seconds_late: float = 0
    raw_score: float = 0.0
    penalty: float = 0.0
    cause: Cause | None = None
    warning: str = ""
    awaits_marker: bool = False
    slip_days: int = 0
    excused: bool = False

    @property
    def is_scored(self) -> bool:
        """Without work that waits for a marker, a class would look like those who wrote nothing."""
        return self.status == GRADED or self.awaits_marker

    @property
    def score(self) -> float:
        return round(max(0.0, self.raw_score - self.penalty), 6)


def people_in(gradebook: api.Gradebook) -> dict[str, Person]:
    student = api.Student
    known = sql.select(
        student.id, student.last_name, student.first_name, student.email, student.lms_user_id
    )
    known = known.order_by(student.last_name, student.first_name, student.id)
    return {row.id: Person(*row) for row in gradebook.db.execute(known)}


def standings(
    course: Course, gradebook: api.Gradebook, assignments: Sequence[str] = (), only: str = ""
) -> list[Standing]:
    """A row for every student and released assignment, in the order of nbgrader's export.

    `only` is the id of one student, if no other is wanted. Nothing is written.
    """
    dates = _Dates(late_rules(course), Allowances.read(gradebook))
    chosen = [a for a in gradebook.assignments if not assignments or a.name in assignments]
    today = {a.name: Current(course, gradebook, a.name) for a in chosen}
    people = people_in(gradebook)
    submitters = set().union(*(current.submitters for current in today.values()))
    others = filter(is_safe_id, submitters - course.excluded - set(people))
    people |= {name: Person(name) for name in sorted(others)}
    wanted = [person for person in people.values() if only in ("", person.id)]
    rows = []
    for assignment in chosen:
        name, current = assignment.name, today[assignment.name]
        maximum = round(assignment.max_score, 6)
        totals, stored = _totals(gradebook, assignment.id), records(gradebook, name)
        waiting, doubt = Waiting(gradebook, assignment), doubt_about(course, gradebook, assignment)
        frozen = freezing.grades_as_frozen(gradebook, name)
        for person in wanted:
            rows.append(row := Standing(name, assignment.duedate, maximum, person))
            row.excused = (name, person.id) in dates.allowances.excused
            record, reviews = stored.get(person.id), []
            if notebooks := totals.get(person.id):
                dates.fill(row, notebooks)
                reviews = waiting.reviews(person.id, record)
                if current.submitters and person.id not in current.submitters:
                    row.warning = "its marks stand, but the work is no longer in submitted/"
                if doubt:
                    reviews += _weigh(doubt, row, notebooks, dates, current.archived)
            outdated = current.outdated(person.id, record, bool(notebooks))
            if name in dates.allowances.frozen and (person.id in frozen or not notebooks):
                _as_frozen(row, frozen.get(person.id), outdated)
            elif review := outdated or together(reviews):
                row.status, row.cause, row.reason = NEEDS_REVIEW, review.cause, review.reason
                row.awaits_marker = not outdated and all(r.cause in FOR_A_MARKER for r in reviews)
    return rows


def warnings(course: Course, rows: Sequence[Standing]) -> list[str]:
    """What an instructor must be told beside these rows, a line each."""
    students: dict[tuple[str, str], list[str]] = {}
    for row in rows:
        if row.warning:
            students.setdefault((row.assignment, row.warning), []).append(row.student.id)
    lines = [f"{name}, {some(ids)}: {warning}" for (name, warning), ids in students.items()]
    return unmatched_work(course) + lines


def _totals(gradebook: api.Gradebook, assignment_id: str) -> dict[str, list[Any]]:
    submission, notebook, grade = api.SubmittedAssignment, api.SubmittedNotebook, api.Grade
    query = (
        sql.select(submission.student_id, submission.timestamp)
        .add_columns(sql.func.coalesce(sql.func.sum(grade.score), 0.0).label("score"))
        .join(notebook, notebook.assignment_id == submission.id)
        .outerjoin(grade, grade.notebook_id == notebook.id)
        .where(submission.assignment_id == assignment_id)
        .group_by(submission.id, notebook.id)
    )
    totals: dict[str, list[Any]] = {}
    for row in gradebook.db.execute(query):
        totals.setdefault(row.student_id, []).append(row)
    return totals


@dataclass(frozen=True)
class _Dates:
    rules: LateRules
    allowances: Allowances

    def fill(self, row: Standing, notebooks: list[Any]) -> Standing:
        student, row.timestamp = row.student.id, notebooks[0].timestamp
        late = self.allowances.lateness(
            self.rules, row.assignment, student, row.timestamp, row.duedate
        )
        penalties = (self.rules.penalty(student, one.score, late.charged) for one in notebooks)
        row.status, row.raw_score = GRADED, round(sum(one.score for one in notebooks), 6)
        row.seconds_late, row.slip_days, row.penalty = *late, round(sum(penalties), 6)
        return row


def _as_frozen(row: Standing, kept: Any, outdated: Review | None) -> None:
    change = ""
    if outdated and outdated.cause == Cause.NEWER_WORK:
        change = "work that came since is not graded"
    elif kept and abs(kept.raw_score - row.raw_score) > 1e-5:
        change = "a mark that was changed since does not count"
    thaw = freezing.how_to_thaw(row.assignment)
    row.warning = change and f"the assignment is frozen, so {change} unless you {thaw}"
    for name in freezing.KEPT if kept else ():
        setattr(row, name, getattr(kept, name))


def _weigh(
    doubt: Doubt, row: Standing, notebooks: list[Any], dates: _Dates, archived: bool
) -> list[Review]:
    """A score is held back only if the other reading of its due date would raise it."""
    other = dates.fill(replace(row, duedate=doubt.local), notebooks)
    if other.penalty < row.penalty and not (doubt.inherited or archived):
        return [Review(Cause.DUE_DATE, f"its late penalty is in doubt: {doubt.question}")]
    if other.penalty != row.penalty or bool(other.seconds_late) != bool(row.seconds_late):
        row.warning = f"its lateness is in doubt: {doubt.question}"
    return []
