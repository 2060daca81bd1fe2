"""Undo what staff handed in or mended. Its attempt is kept, and can no longer count."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import sqlalchemy as sql
from nbgrader import api

from mlcourse.actions.changes import Change
from mlcourse.actions.filing import remove_from_submitted
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.records import schema
from mlcourse.records.attempts import Attempt, describe
from mlcourse.records.change_log import Difference, Scope
from mlcourse.records.group_marks import pass_marks_on
from mlcourse.records.groups import Submission, group_submissions
from mlcourse.records.loading import load
from mlcourse.records.standing import contenders


@dataclass(frozen=True)
class TakingBack:
    """`attempt` is as it will be. To undo this gives it back.

    `marks` are the rows that go with it, where its sender has no other work to have marks. Those
    are the `returning` ones when it is given back, unless other work has been graded since.
    """

    attempt: Attempt
    marks: Scope
    returning: Sequence[Difference]

    @classmethod
    def plan(
        cls, course: Course, gradebook: api.Gradebook, change: Change, logged: Mapping[str, Any]
    ) -> Self:
        """It adds to the `change` what undoing that will need."""
        loaded = load(course, gradebook, [change.assignment], change.students, with_groups=True)
        works = {who: one.work[change.assignment] for who, one in loaded.students.items()}
        attempts = {one.id: one for work in works.values() for one in work.attempts}
        old = attempts.pop(logged["attempt"], None)
        if not old or old.is_passed_over != logged.get("is_taken_back", False):
            raise CourseError("that work has been removed since, or is another group's now")
        # Given back, it would stand beside any newer copy of the work that it replaces.
        tied = set(old.replaces) if old.is_passed_over else {old.id}
        for one in attempts.values():
            if tied.intersection(one.replaces) and not one.is_passed_over:
                raise CourseError(f"{one.label} has taken its place; first undo that change")
        new, marks = replace(old, is_passed_over=not old.is_passed_over), works[old.student].marks
        is_last = not contenders([new, *(a for a in attempts.values() if a.student == old.student)])
        scope = _rows_of_marks(gradebook, marks.id) if marks and marks.result and is_last else {}
        if _submissions_of_group(gradebook, old)[1:]:
            # Its regrade requests stay with the group.
            scope = {table: one for table, one in scope.items() if table is not schema.regrades}
        change.also = {**change.also, **scope}
        change.undo |= {"attempt": new.id, "is_taken_back": new.is_passed_over}
        return cls(new, scope, [] if marks or new.is_passed_over else logged["rows"])

    def write(self, course: Course, gradebook: api.Gradebook) -> None:
        """As a new row, which a running server then reads."""
        gradebook.db.execute(schema.attempts.delete().filter_by(id=self.attempt.id))
        gradebook.db.execute(schema.attempts.insert(), vars(self.attempt))
        name, kept = self.attempt.assignment, _submissions_of_group(gradebook, self.attempt)
        if kept[1:] and kept[0].student == self.attempt.student:
            if self.marks:
                pass_marks_on(course, gradebook, name, kept[1], [kept[0], *kept[2:]])
            elif self.returning:
                pass_marks_on(course, gradebook, name, kept[0], kept[1:])
        for table, chosen in self.marks.items():
            gradebook.db.execute(table.delete().where(chosen))

    def follow_in_files(self, course: Course, gradebook: api.Gradebook) -> None:
        """Once the change is settled. What grading made goes and comes back with the marks."""
        attempt, folder = self.attempt, course.root / self.attempt.folder
        describe(attempt, folder)
        for step in ("autograded", "feedback") if self.marks or self.returning else ():
            place = course.path(step, attempt.assignment, attempt.student)
            aside = folder.with_name(f".{step}-{attempt.id}")
            source, target = (place, aside) if self.marks else (aside, place)
            if source.is_dir() and not target.exists():
                shutil.move(source, target)
        if attempt.is_passed_over:
            remove_from_submitted(course, gradebook, attempt)


def _submissions_of_group(gradebook: api.Gradebook, attempt: Attempt) -> list[Submission]:
    found = group_submissions(gradebook, attempt.assignment, [attempt.student])
    return found.get(attempt.student, [])


def _rows_of_marks(gradebook: api.Gradebook, submission: str) -> Scope:
    """In an order in which they can be deleted. The history of marks stays."""

    def ids(model: Any, chosen: Any) -> list[str]:
        return list(gradebook.db.scalars(sql.select(model.id).where(chosen)))

    notebooks = ids(api.SubmittedNotebook, api.SubmittedNotebook.assignment_id == submission)
    grades = ids(api.Grade, api.Grade.notebook_id.in_(notebooks))
    comments = ids(api.Comment, api.Comment.notebook_id.in_(notebooks))
    columns = [
        *(
            (t.c.grade_id, grades)
            for t in (schema.marked_answers, schema.workings, schema.regrades)
        ),
        (schema.commented_answers.c.comment_id, comments),
        (schema.set_aside.c.notebook_id, notebooks),
        (schema.results.c.submission_id, [submission]),
        (api.Grade.__table__.c.id, grades),
        (api.Comment.__table__.c.id, comments),
        (api.SubmittedNotebook.__table__.c.id, notebooks),
        (api.SubmittedAssignment.__table__.c.id, [submission]),
    ]
    return {column.table: column.in_(values) for column, values in columns}
