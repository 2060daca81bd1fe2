"""An assignment's state and next step, as the Course page gives them. Times are in days."""

from datetime import timedelta

import pytest
from term.test_standing import TEN_A_DAY, day, late, scheduled

from mlcourse.records.people import Person
from mlcourse.records.reasons import FOR_A_MARKER, Cause
from mlcourse.records.schedule import Schedule
from mlcourse.records.standing import Standing, Work
from mlcourse.records.window import Window
from mlcourse.web.staff.progress import Progress

PLAIN = {"graded": {"status": "graded"}, "missing": {}}
PLAIN["excused"] = {"status": "needs_review", "cause": Cause.NOT_RUN, "excused": True}


def progress(schedule, now, *students, policy=None):
    """Each student is a key of PLAIN, a cause, or the days of an extension."""
    rows, rules = [], late(**policy or {})
    for one in students:
        days = one if isinstance(one, int) else 0
        window = Window(schedule, rules, day(now), extension=timedelta(days=days))
        facts = PLAIN.get(one, {})
        if isinstance(one, Cause):
            facts = {"status": "needs_review", "cause": one, "awaits_marker": one in FOR_A_MARKER}
        rows.append(
            Standing("hw", window.due, 100, Person("s"), window=window, work=Work(), **facts)
        )
    return Progress.of(Window(schedule, rules, day(now)), rows)


@pytest.mark.parametrize(
    ("schedule", "now", "students", "state", "step"),
    [
        (Schedule("hw"), 0, ["missing"], "draft", "schedule"),
        (scheduled(opens=day(-2)), -3, ["missing"], "scheduled", "wait"),
        (scheduled(opens="never"), -3, ["missing"], "scheduled", "schedule"),
        (scheduled(), -1, [], "open", "watch"),
        (scheduled(), -1, ["graded", Cause.UNMARKED], "open", "watch"),
        (scheduled(), -1, [Cause.NEWER_TESTS], "open", "take_tests"),
        (scheduled(), 1, ["missing"], "closed", "schedule"),
        (scheduled(), 1, ["graded", Cause.NEWER_WORK], "closed", "grade"),
        (scheduled(), 1, [Cause.UNMARKED, Cause.NOT_RUN], "closed", "mend"),
        (scheduled(), 1, ["graded", Cause.OLD_MARK, 5], "marking", "mark"),
        (scheduled(), 1, ["graded", "missing", "excused", 5], "ready", "publish"),
        (scheduled(published=True), -1, ["graded"], "open", "watch"),
        (scheduled(published=True), 1, ["graded", 5], "published", "none"),
        (scheduled(published=True), 1, ["graded", Cause.UNMARKED], "published", "mark"),
    ],
)
def test_the_state_and_the_step(schedule, now, students, state, step):
    found = progress(schedule, now, *students)
    assert (found.state, found.step) == (state, step)


def test_while_late_work_is_taken_it_is_open_and_marking_comes_next():
    found = progress(scheduled(), 1, Cause.UNMARKED, "missing", 2, "excused", policy=TEN_A_DAY)
    assert (found.state, found.step) == ("open", "mark")
    assert (found.handed_in, found.expected) == (1, 3)
    assert (len(found.can_hand_in), len(found.still_waiting)) == (3, 1)
