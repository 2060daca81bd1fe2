"""The server grades under the course's seed, with nobody running `mlcourse grade`."""

import re
import signal
from contextlib import closing

import pytest
from stored.synthetic_term import SHORT_ONLY

from mlcourse.actions.catching_up import plan_batch, write_batch
from mlcourse.actions.grading import judge_setup
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.judging.judges.local import LocalJudges
from mlcourse.judging.ungraded import our_fault
from mlcourse.web import idle_grading
from mlcourse.web.final_grades import FinalGrades
from mlcourse.web.receiving import Receiver
from mlcourse.web.served_course import ServedCourse
from support.commands import wait_until
from support.course import RIGHT, SUMMED, TINY
from support.notebooks import save

WRONG = RIGHT | {"mean_square": SUMMED}
LONGER = "grader_tests/tiny.py", "rng.normal(size=9)", "rng.normal(size=12)"


def totals(course):
    return {who: sum(marks.values()) for who, marks in course.marks().items()}


def test_work_from_any_route_is_graded_as_the_command_would_and_nobody_is_shown_it(own_server):
    course, student = own_server.course, own_server.student()
    student.attempt(WRONG)
    wait_until(lambda: totals(course) == {student.id: 6}, "the attempt to be graded")
    assert student.sign_in().request("GET", f"/assignments/{TINY}/grade").status_code == 404
    student.send()
    own_server.stop(signal.SIGKILL)
    course.submit("s30", course.answered(WRONG))
    own_server.start()
    wait_until(lambda: totals(course) == {student.id: 10, "s30": 6}, "the work that came meanwhile")
    assert re.search(rf"{TINY} +0 +2 ", course.mlcourse("grade"))


@pytest.fixture(scope="module")
def judges(with_class):
    with closing(LocalJudges(judge_setup(Course.open(with_class.root), True), 1)) as judges:
        yield judges


@pytest.fixture
def rounds(own_course, judges, monkeypatch):
    """Each call does in this process all that a server would do after its start."""
    monkeypatch.setattr(idle_grading, "STILL_SECONDS", 0)

    def run(judges=judges, times=3):
        served = ServedCourse(own_course.root)
        grader, grades = Receiver(served, lambda: judges, 2).grader, FinalGrades(served)
        for _ in range(times):
            grader.run_once(grades.record, lambda: judges)
        return grader

    return run


def test_changed_tests_are_used_once_released_and_move_no_published_marks(own_course, rounds):
    course = own_course
    course.submit("s00", course.answered(SHORT_ONLY))
    assert not rounds().is_grading(TINY) and totals(course) == {"s00": 10}
    course.edit(*LONGER)
    course.submit("s01")
    assert "until you take the change on its page: 2" in rounds().problems[0]
    assert totals(course) == {"s00": 10}
    course.mlcourse("release", TINY)
    assert not rounds().problems
    assert (marks := totals(course))["s00"] < marks["s01"] == 10
    course.mlcourse("publish", TINY)
    course.edit(LONGER[0], LONGER[2], LONGER[1])
    course.mlcourse("release", TINY)
    course.submit("s02")
    assert rounds().backlog(TINY).held == 2 and totals(course) == marks | {"s02": 10}


def test_what_is_frozen_excluded_removed_or_by_an_older_grader_is_left_alone(own_course, rounds):
    course = own_course
    for student in ("s00", "s01"):
        course.submit(student)
    rounds()
    course.query("UPDATE mlcourse_attempt_result SET versions = 'older'")
    with course.gradebook() as gradebook:
        gradebook.remove_student("s01")
    course.configure("c.CourseDirectory.student_id_exclude = 's02'")
    course.submit("s02")
    before = course.rows()
    assert not rounds().problems and course.rows() == before
    course.configure("c.CourseDirectory.student_id_exclude = 's01,s02'")
    course.mlcourse("freeze", TINY)
    course.submit("s03")
    before = course.rows()
    assert not rounds().problems and course.rows() == before


def test_nothing_is_graded_while_a_student_waits_for_feedback(own_course, rounds):
    own_course.submit("s00")
    folder = own_course.root / "attempts/s01" / TINY / "server-001-0123456789abcdef"
    save(folder / "tiny.ipynb", own_course.answered())
    save(folder / "timestamp.txt", b"2020-01-01 12:00:00 UTC")
    rounds()
    assert own_course.marks() == {}


@pytest.mark.parametrize("change", ["work", "tests"])
def test_a_result_is_dropped_if_work_or_tests_changed_during_judging(own_course, judges, change):
    own_course.submit("s00")
    plan, jobs = plan_batch(course := Course.open(own_course.root), TINY, ["s00"])
    ((judged, judged.graded),) = judges.grade(plan.assignment, jobs)
    if change == "work":
        own_course.submit("s00", own_course.answered(WRONG))
    else:
        own_course.edit(*LONGER)
    write_batch(course, plan, [judged])
    assert own_course.marks() == {}


class Failing:
    def __init__(self, is_raised):
        self.calls, self._is_raised = 0, is_raised

    def grade(self, assignment, jobs):
        self.calls += 1
        if self._is_raised:
            raise CourseError("the cluster is away")
        return [(tag, our_fault(assignment.templates, "the judge ended")) for tag, _ in jobs]

    def close(self):
        pass


@pytest.mark.parametrize(
    ("is_raised", "words"), [(True, "the cluster is away"), (False, "failed on the work of s00")]
)
def test_a_fault_is_shown_and_not_tried_in_a_loop(own_course, rounds, is_raised, words):
    own_course.submit("s00")
    grader = rounds(failing := Failing(is_raised), times=8)
    assert failing.calls <= 2 and words in grader.problems[0] and not grader.is_grading(TINY)
    assert not rounds().problems and totals(own_course) == {"s00": 10}
