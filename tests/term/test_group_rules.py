"""What `standing` gives the members of a group. Times are days after the first due date."""

from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from mlcourse.course.rules import Rules
from mlcourse.records.allowances import Accommodation, Allowances
from mlcourse.records.attempts import Attempt, Route, receipts
from mlcourse.records.choices import Choice
from mlcourse.records.groups import Group, Groups
from mlcourse.records.late import LatePolicy, LateRules
from mlcourse.records.people import Person
from mlcourse.records.results import Result
from mlcourse.records.schedule import Schedule, SectionDates
from mlcourse.records.standing import Marks, Student, Term, Work, once_each, standing

DUE_ON = {"first": 0, "second": 10, "third": 20}


def day(number):
    return datetime(2026, 1, 10, 12) + timedelta(days=number)


class Class:
    """Work is worth 100, and loses 10 a day. `groups` are strings of one-letter ids."""

    def __init__(self, slip_days=0, **groups):
        self.students = {who: Student(Person(who), Allowances()) for who in "abcde"}
        self.late = LateRules(LatePolicy(percent_per_day=10, zero_after_days=3), slip_days)
        self.schedules = {n: Schedule(n, 100, day(at), Rules(), True) for n, at in DUE_ON.items()}
        self.groups, self.practice = Groups(), {}
        for name, own in groups.items():
            for members in own.split():
                for who in members:
                    group = Group(members, tuple(members))
                    self.groups.by_student.setdefault(who, {})[name] = group

    def send(self, who, name, at):
        key = f"{who} {name} {at}"
        moments = {"order": day(at), "handed_in": day(at), "recorded": day(at)}
        attempt = Attempt(name, who, Route.SERVER, id=key, folder=key, digest=key, **moments)
        self.practice[key] = result = Result(key, True, "", key, merit=100)
        work = self.students[who].work.setdefault(name, Work())
        work.attempts = [*work.attempts, attempt]
        work.marks = Marks(totals={name: 100}, result=result)
        return attempt

    def rows(self, name, members):
        """Each is reckoned by itself, as on the server."""
        term = Term(self.schedules, self.late, self.practice, {}, self.groups, self.students.get)
        return [standing(self.students[who], term, day(99))[name] for who in members]

    def facts(self, name, members, *fields):
        return [tuple(getattr(row, f) for f in fields) for row in self.rows(name, members)]


def test_one_hand_in_serves_the_group_and_nobody_else():
    the = Class(first="ab cd")
    attempt = the.send("b", "first", -1)
    assert the.facts("first", "abc", "attempt", "score") == [(attempt, 100)] * 2 + [(None, 0)]
    assert [row.student.id for row in once_each(the.rows("first", "abcde"))] == ["b", "c", "e"]


def test_receipts_of_several_members_are_in_the_order_of_time():
    the = Class(first="ab")
    early, last = replace(the.send("a", "first", -2), number=5), the.send("b", "first", -1)
    assert receipts([last, early]) == [early, last]


@pytest.mark.parametrize(
    "given",
    [
        Allowances(extensions={"first": timedelta(days=2)}),
        Allowances(accommodation=Accommodation(timedelta(days=2))),
        Allowances(deadlines={"first": day(2)}),
    ],
)
def test_the_group_has_the_latest_deadline_and_closing(given):
    the = Class(first="ab")
    the.students["b"].allowances = given
    the.send("a", "first", 2.5)
    for row in the.rows("first", "ab"):
        assert (row.window.due, row.window.closes, row.score) == (day(2), day(5), 90)
    assert the.rows("second", "a")[0].window.due == day(10)


def test_the_member_with_fewest_slip_days_limits_the_group_and_each_spends_them():
    the = Class(3, second="ab")
    the.send("a", "first", 1.5)
    the.send("b", "second", 12.5)
    assert the.facts("second", "ab", "slip_days_spent", "score") == [(1, 80)] * 2
    assert [row.window.slip_days for row in the.rows("third", "abc")] == [0, 2, 3]


def test_slip_days_reach_through_a_partners_earlier_group():
    the = Class(2, first="cd", second="bc", third="ab")
    the.send("d", "first", 0.5)
    the.send("b", "second", 11.5)
    the.send("a", "third", 21.5)
    assert the.facts("second", "bc", "slip_days_spent", "score") == [(1, 90)] * 2
    assert the.facts("third", "ab", "slip_days_spent", "score") == [(1, 90)] * 2


def test_an_excused_member_alone_is_excused_and_spends_nothing():
    the = Class(2, second="ab")
    the.send("a", "first", 1.5)
    the.students["a"].allowances.excused["second"] = "Ill"
    the.send("a", "second", 11.5)
    wanted = [(True, 0, 100), (False, 2, 100)]
    assert the.facts("second", "ab", "excused", "slip_days_spent", "score") == wanted


def test_a_member_who_was_dropped_takes_no_slip_days_from_the_others():
    the = Class(2, second="ab")
    the.send("a", "first", 1.5)
    the.send("a", "second", 11.5)
    the.students["a"].is_excluded = True
    (row,) = once_each(the.rows("second", "ab"))
    assert (row.student.id, row.sender, row.score) == ("b", "a", 100)


def test_the_group_has_the_earliest_opening_and_the_latest_dates_of_its_sections():
    the = Class(first="ab")
    dates = SectionDates("A", day(-9), day(2), day(3)), SectionDates("B", day(-5), day(1), day(4))
    the.schedules["first"] = replace(the.schedules["first"], sections=dates)
    the.students["a"].person.section, the.students["b"].person.section = "AB"
    the.send("b", "first", 1.5)
    for row in the.rows("first", "ab"):
        dates = row.window.rules.opens, row.window.due, row.window.closes
        assert (dates, row.score) == ((day(-9), day(2), day(4)), 100)


def test_the_newest_choice_of_any_member_holds():
    the = Class(first="ab")
    first, second, _ = (
        the.send(who, "first", at) for who, at in zip("aba", (-3, -2, -1), strict=True)
    )
    the.students["a"].work["first"].choice = Choice(second.id, day(-0.5), "a")
    the.students["b"].work["first"].choice = Choice(first.id, day(-0.4), "b")
    assert the.facts("first", "ab", "attempt") == [(first,)] * 2
