"""Grade a few students as `grade` would, but hold the course's lock only to plan and to write."""

import copy
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import sqlalchemy as sql
from nbgrader import api

from mlcourse.actions.filing import mirror_scores, settle
from mlcourse.actions.grading import Options, Plan, is_gradable, jobs_of, plan_for
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.judging.judges.second_judgement import Job
from mlcourse.records.accepted import Permission, permission
from mlcourse.records.current import CurrentTests, current_tests
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.loading import standings
from mlcourse.records.reasons import Cause
from mlcourse.records.schema import attempts, results
from mlcourse.records.standing import Standing, once_each
from mlcourse.records.writer import Judged, Writer

LOCKED_SECONDS = 2


def is_behind(row: Standing) -> bool:
    """Whether it lacks current marks. An upgrade of the grader does not make it so."""
    result = row.work.marks and row.work.marks.result
    if not (row.outdated or (result and result.retry) or _is_sent_again(row)):
        return False
    return not row.window.schedule.is_frozen and is_gradable(row)


def _is_sent_again(row: Standing) -> bool:
    """The marks are those of the same files in another attempt. Published ones are left alone."""
    result = row.work.marks and row.work.marks.result
    is_other = bool(result and row.attempt and result.attempt != row.attempt.id)
    return is_other and not row.window.rules.published


def removed_students(gradebook: api.Gradebook) -> set[str]:
    """Those who were graded and then taken out of the gradebook. To grade would put them back."""
    query = sql.select(attempts.c.student).join(results, results.c.attempt == attempts.c.id)
    is_gone = attempts.c.student.not_in(sql.select(api.Student.id))
    return set(gradebook.db.scalars(query.where(is_gone, ~results.c.is_practice).distinct()))


def is_permitted(row: Standing, tests: CurrentTests, may: Permission) -> bool:
    if not (marks := row.work.marks):
        return may.new_work
    if tests.change_since(marks.result) if marks.result else marks.since_stock == Cause.NEWER_TESTS:
        return may.published_work if row.window.rules.published else may.graded_work
    return may.new_work


def plan_batch(course: Course, name: str, students: Collection[str]) -> tuple[Plan, list[Job]]:
    """For those of the students whose work is behind, and may be graded."""
    with _planned(course, name, students, take_in=True) as (course, gradebook, plan):
        return plan, list(jobs_of(course, gradebook, plan, Options()))


def write_batch(course: Course, planned: Plan, entries: Sequence[Judged]) -> None:
    """Those whose attempt still counts, and still lacks the marks of these very tests."""
    name, judged = planned.assignment.name, {one.attempt.id for one in entries}
    students = [row.student.id for row in planned.rows if row.attempt and row.attempt.id in judged]
    with _planned(course, name, students) as (course, gradebook, plan):
        wanted = {row.attempt for row in plan.rows if row.attempt}
        current = [one for one in entries if one.attempt in wanted]
        if current and plan.provenance == planned.provenance:
            Writer(course, gradebook, name, plan.provenance).write(current)
            mirror_scores(course, gradebook, [one.attempt.student for one in current])


@contextmanager
def _planned(
    course: Course, name: str, students: Collection[str], take_in: bool = False
) -> Iterator[tuple[Course, api.Gradebook, Plan]]:
    with course.lock(lambda: None), open_gradebook(course, LOCKED_SECONDS) as gradebook:
        # A server keeps its `Course`, which would keep the seed that it first read.
        course, seed = copy.copy(course), course.stored_seed()
        if seed is None:
            raise CourseError("the course's seed is gone; restore .mlcourse/seed")
        course.seed = seed
        plan = plan_for(course, gradebook, name, sorted(students), sandbox=True)
        if take_in:
            settle(course, gradebook, [name], students)
        tests = current_tests(course, gradebook, name)
        may = permission(gradebook, tests)
        students = set(students) - removed_students(gradebook)
        if students and tests.tests == plan.assignment.digest:
            plan.rows = once_each(
                row
                for row in standings(course, gradebook, [name], students, lambda *_: tests)
                if is_behind(row) and is_permitted(row, tests, may)
                if not (row.to_judge or row.work.placed)
            )
        yield course, gradebook, plan
