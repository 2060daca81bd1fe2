"""What moves or waives a deadline: extensions, accommodations, slip days and excusals."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple, Self

import sqlalchemy as sql
from nbgrader import api

from mlcourse.records.freezing import frozen_assignments
from mlcourse.records.gradebook import extensions
from mlcourse.records.late import DAY, Lateness, LateRules, require_student, seconds_late
from mlcourse.records.term_tables import accommodations, excusals, frozen_grades

# An assignment and a student.
Work = tuple[str, str]


class Accommodation(NamedTuple):
    """It holds for every assignment. `slip_days` come on top of everyone's."""

    extension: timedelta = timedelta()
    slip_days: int = 0
    why: str = ""


@dataclass(frozen=True)
class Allowances:
    """`excused` gives the reason. `frozen_slip_days` are those that frozen grades used."""

    due: dict[str, datetime | None]
    extensions: dict[Work, timedelta]
    accommodations: dict[str, Accommodation]
    excused: dict[Work, str]
    handed_in: dict[Work, datetime]
    frozen: set[str]
    frozen_slip_days: dict[Work, int]

    @classmethod
    def read(cls, gradebook: api.Gradebook) -> Self:
        run, assignment, work = gradebook.db.execute, api.Assignment, api.SubmittedAssignment
        query = sql.select(assignment.name, work.student_id, work.extension, work.timestamp)
        handed = run(query.join(assignment, assignment.id == work.assignment_id)).all()
        granted = [*run(extensions.select()), *handed]
        slipped = run(frozen_grades.select().where(frozen_grades.c.slip_days > 0))
        return cls(
            dict(run(sql.select(assignment.name, assignment.duedate)).all()),
            {(name, who): time for name, who, time, *_ in granted if time},
            {who: Accommodation(*rest) for who, *rest in run(accommodations.select())},
            {(row.assignment, row.student_id): row.why for row in run(excusals.select())},
            {(name, who): at for name, who, _, at in handed if at},
            frozen_assignments(gradebook),
            {(row.assignment, row.student_id): row.slip_days for row in slipped},
        )

    def extension(self, assignment: str, student: str) -> timedelta:
        """The longer of the assignment's own and the standing one."""
        standing = self.accommodations.get(student, Accommodation()).extension
        return max(standing, self.extensions.get((assignment, student), timedelta()))

    def deadline(self, assignment: str, student: str) -> datetime | None:
        due = self.due.get(assignment)
        return due and due + self.extension(assignment, student)

    def lateness(
        self,
        rules: LateRules,
        assignment: str,
        student: str,
        at: datetime | None,
        due: datetime | None = None,
    ) -> Lateness:
        """Of work handed in `at` that time. `due` stands in for the class's due date."""
        due = due or self.due.get(assignment)
        late = seconds_late(at, due, self.extension(assignment, student))
        if not late or (assignment, student) in self.excused:
            return Lateness(late)
        left = self.slip_days_left(rules, student, assignment)
        return Lateness(late, _slip_days_used(rules, student, late, left))

    def slip_days_given(self, rules: LateRules, student: str) -> int:
        return rules.slip_days + self.accommodations.get(student, Accommodation()).slip_days

    def slip_days_left(self, rules: LateRules, student: str, before: str = "") -> int:
        """They go to work in the order of its due dates, here up to the assignment `before`."""
        if not (left := self.slip_days_given(rules, student)):
            return 0
        left -= sum(self.frozen_slip_days.get((name, student), 0) for name in self.frozen)
        for due, name in sorted((due, name) for name, due in self.due.items() if due):
            if name == before:
                break
            if name not in self.frozen and (name, student) not in self.excused:
                at, extension = self.handed_in.get((name, student)), self.extension(name, student)
                left -= _slip_days_used(rules, student, seconds_late(at, due, extension), left)
        return max(0, left)


def _slip_days_used(rules: LateRules, student: str, late: float, left: int) -> int:
    """Too few to make it punctual are used only as far as they lower its penalty."""
    needed = max(0, math.ceil((late - rules.grace.total_seconds()) / DAY))
    if needed <= (most := rules.usable(left)):
        return needed
    return min(range(most + 1), key=lambda days: rules.penalty(student, 100, late - days * DAY))


def excuse(gradebook: api.Gradebook, assignment: str, student: str, why: str | None) -> None:
    """With no reason at all, the excusal ends. The caller commits."""
    require_student(gradebook, student)
    key = {"assignment": assignment, "student_id": student}
    gradebook.db.execute(excusals.delete().filter_by(**key))
    if why is not None:
        gradebook.db.execute(excusals.insert(), {**key, "why": why, "from_lms": False})


def mirror_excusals(gradebook: api.Gradebook, in_lms: set[Work], why: str) -> None:
    """Those given here stand, whatever the LMS says. The caller commits."""
    known = {
        (r.assignment, r.student_id): r.from_lms for r in gradebook.db.execute(excusals.select())
    }
    for name, student in {work for work, from_lms in known.items() if from_lms} - in_lms:
        gradebook.db.execute(excusals.delete().filter_by(assignment=name, student_id=student))
    for name, student in in_lms - set(known):
        row = {"assignment": name, "student_id": student, "why": why, "from_lms": True}
        gradebook.db.execute(excusals.insert(), row)


def accommodate(gradebook: api.Gradebook, student: str, given: Accommodation) -> None:
    """In place of any earlier one. The caller commits."""
    require_student(gradebook, student)
    gradebook.db.execute(accommodations.delete().filter_by(student_id=student))
    if given.extension or given.slip_days:
        gradebook.db.execute(accommodations.insert(), {"student_id": student, **given._asdict()})
