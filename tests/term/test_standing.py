"""The rules of `standing` and `Window`, as pure functions. Times are days after the due date."""

from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from mlcourse.course.rules import Rules
from mlcourse.records.allowances import Accommodation, Allowances
from mlcourse.records.attempts import Attempt, Route
from mlcourse.records.choices import Choice
from mlcourse.records.current import CurrentTests
from mlcourse.records.late import LatePolicy, LateRules
from mlcourse.records.late_cost import LateCost, cost_at, next_cost
from mlcourse.records.people import Person
from mlcourse.records.reasons import Cause
from mlcourse.records.results import Result
from mlcourse.records.schedule import Schedule
from mlcourse.records.standing import FrozenGrade, Marks, Student, Term, Work, standing
from mlcourse.records.window import Window
from mlcourse.reports.behind import falling_behind

DUE, TESTS, SEED = datetime(2026, 1, 10, 12), "today's tests", "the course's seed"
TEN_A_DAY = {"percent_per_day": 10, "zero_after_days": 3}


def day(number):
    return DUE + timedelta(days=number)


def late(slip_days=0, **policy):
    return LateRules(LatePolicy(**policy), slip_days)


def scheduled(name="hw", due=0, **rules):
    return Schedule(name, 100, None if due is None else day(due), Rules(**rules), is_set=True)


def sent(at, merit, route=Route.SERVER, review="", **facts):
    """An attempt and its practice result."""
    key = f"{at} {merit}"
    attempt = Attempt("hw", "ann", route, day(at), day(at), key, folder=key, digest=key, **facts)
    return attempt, Result(key, True, TESTS, key, review=review, merit=merit)


def marked(attempt, result):
    return Marks(totals={"hw": result.merit}, result=replace(result, is_practice=False, seed=SEED))


def stands(handed_in, marks=None, rules=None, allowances=None, schedule=None, **work):
    """On the one assignment, long afterwards."""
    attempts, practice = [one for one, _ in handed_in], {one.id: r for one, r in handed_in if r}
    own = {"hw": Work(attempts, marks, **work)}
    schedules, tests = {"hw": schedule or scheduled()}, {"hw": CurrentTests("hw", TESTS, seed=SEED)}
    term = Term(schedules, rules or late(**TEN_A_DAY), practice, tests)
    return standing(Student(Person("ann"), allowances or Allowances(), own), term, day(99))["hw"]


@pytest.mark.parametrize("route", [Route.SERVER, Route.COLLECT, Route.EXCHANGE, Route.INBOX])
@pytest.mark.parametrize(
    ("counts", "slip_days", "attempts", "wanted"),
    [
        pytest.param("last", 0, [(-2, 100), (-1, 60)], 1, id="the last on time, even if worse"),
        pytest.param("last", 0, [(-1, 100), (12, 100)], 0, id="the same work, far too late"),
        pytest.param("last", 0, [(-1, 80), (0.5, 100)], 1, id="late, and more after its penalty"),
        pytest.param("last", 0, [(-1, 95), (0.5, 100)], 0, id="late, and less after its penalty"),
        pytest.param("last", 0, [(-1, 90), (0.5, 100)], 1, id="a tie goes to the later"),
        pytest.param("last", 0, [(-2, 100), (-1, 50), (1, 60)], 2, id="against the last punctual"),
        pytest.param("last", 0, [(0.5, 100), (2.5, 100)], 0, id="both late"),
        pytest.param("last", 2, [(-1, 100), (1, 100)], 0, id="a tie spends no slip day"),
        pytest.param("last", 2, [(-1, 99), (1, 100)], 1, id="a gain spends one"),
        pytest.param("best", 0, [(-3, 60), (-2, 100), (-1, 80)], 1, id="the best"),
        pytest.param("best", 0, [(-2, 100), (-1, 100)], 1, id="the later of the best"),
        pytest.param("best", 0, [(-1, 85), (1.5, 100)], 0, id="the best after penalties"),
        pytest.param("best", 2, [(-1, 100), (1, 100)], 0, id="the best spends no slip day"),
    ],
)
def test_which_attempt_counts(route, counts, slip_days, attempts, wanted):
    handed_in, rules = [sent(*one, route) for one in attempts], late(slip_days, **TEN_A_DAY)
    for given in handed_in, handed_in[::-1]:
        row = stands(given, rules=rules, schedule=scheduled(counts=counts))
        assert (row.attempt, row.to_judge) == (handed_in[wanted][0], [])
        assert row.is_earlier == (wanted < len(attempts) - 1)


@pytest.mark.parametrize(
    ("attempts", "wanted"),
    [
        ([sent(-2, 40), sent(-1, 0, Route.INBOX, is_blank=True)], 0),
        ([sent(-2, 0, is_blank=True), sent(-1, 0, is_blank=True)], 1),
        ([sent(-1, 0, is_blank=True), sent(12, 40)], 1),
        ([sent(-2, 40), sent(-1, 90, is_passed_over=True)], 0),
        ([sent(-1, 90), sent(2, 40, Route.MENDED, replaces=["-1 90"])], 1),
        ([sent(-1, 40), sent(1, 0, review="unreadable")], 0),
        ([sent(-1, 40), sent(1, 0, Route.COLLECT, review="unreadable")], 1),
        ([sent(-1, 40), sent(12, 0, Route.COLLECT, review="unreadable")], 0),
    ],
)
def test_blank_withdrawn_mended_and_unreadable_attempts(attempts, wanted):
    assert stands(attempts).attempt == attempts[wanted][0]


@pytest.mark.parametrize("change", [None, {"tests": "older tests"}, {"retry": True}])
def test_a_grade_is_not_final_while_a_rival_has_no_current_result(change):
    first, (rival, result) = sent(-1, 80), sent(1, 10)
    row = stands([first, (rival, change and replace(result, **change))], marked(*first))
    assert (row.to_judge, row.status, row.cause) == ([rival], "needs_review", Cause.NEWER_WORK)


def test_marks_are_final_only_for_the_work_that_counts_under_todays_tests():
    first, second = sent(-2, 80), sent(-1, 60)
    assert stands([]).status == "missing"
    assert stands([first]).cause == Cause.NEWER_WORK
    assert (row := stands([first], marked(*first))).status == "graded" and row.score == 80
    assert stands([first, second], marked(*first)).cause == Cause.NEWER_WORK
    assert stands([first], marked(*first), placed=second[0]).cause == Cause.NEWER_WORK
    old = marked(first[0], replace(first[1], tests="older tests"))
    assert stands([first], old).cause == Cause.NEWER_TESTS


@pytest.mark.parametrize(
    ("at", "given", "score", "slip_days"),
    [
        (0, {}, 80, 0),
        (0.01, {}, 72, 0),
        (3, {}, 56, 0),
        (3.01, {}, 0, 0),
        (2.5, {"extensions": {"hw": timedelta(2)}}, 72, 0),
        (2.5, {"extensions": {"other": timedelta(2)}}, 56, 0),
        (2.5, {"deadlines": {"hw": day(3)}, "extensions": {"hw": timedelta(1)}}, 80, 0),
        (2.5, {"accommodation": Accommodation(timedelta(1)), "deadlines": {"hw": day(1)}}, 64, 0),
        (1.5, {"accommodation": Accommodation(slip_days=5)}, 80, 2),
        (2.5, {"accommodation": Accommodation(slip_days=1)}, 64, 1),
        (9, {"accommodation": Accommodation(slip_days=2)}, 0, 0),
        (1.5, {"accommodation": Accommodation(slip_days=5), "excused": {"hw": ""}}, 64, 0),
    ],
)
def test_penalties_and_allowances(at, given, score, slip_days):
    row = stands([one := sent(at, 80)], marked(*one), allowances=Allowances(**given))
    assert (row.score, row.slip_days, row.timestamp) == (score, slip_days, day(at))


def test_ungraded_work_spends_its_slip_days_before_later_work_is_promised_them():
    student = Student(Person("ann"), work={"hw": Work([sent(1.5, 80)[0]])})
    term = Term({"a": scheduled("a", due=7), "hw": scheduled()}, late(3))
    assert standing(student, term, day(2))["a"].window.closes == day(8)


def test_a_frozen_grade_outlasts_other_work_and_rules():
    first, frozen = sent(1, 80), replace(scheduled(), is_frozen=True)
    kept = FrozenGrade(day(1), 80, 4, 86_400, 0)
    row = stands([first, sent(2, 100)], marked(*first), schedule=frozen, frozen=kept)
    assert (row.status, row.score, row.window.is_closed) == ("graded", 76, True)
    assert "work that came since is not graded" in row.warning


@pytest.mark.parametrize(
    ("rules", "policy", "extension", "slip_days", "closes"),
    [
        ({}, {}, 0, 0, 0),
        ({}, {"grace_minutes": 720}, 0, 0, 0.5),
        ({}, {}, 2, 1, 3),
        ({}, {"percent_per_day": 25}, 0, 0, 3),
        ({}, {"zero_after_days": 5}, 1, 1, 7),
        ({}, {"penalty_method": "zero"}, 0, 0, 0),
        ({"closes": "due"}, TEN_A_DAY, 2, 1, 3),
        ({"closes": day(5)}, {}, 2, 0, 7),
        ({"closes": "never"}, {}, 0, 0, None),
        ({"due": None}, TEN_A_DAY, 0, 0, None),
        ({"published": True}, TEN_A_DAY, 0, 0, 0),
        ({"published": True}, TEN_A_DAY, 1, 3, 4),
        ({"published": True, "closes": "never"}, {}, 0, 2, 2),
    ],
)
def test_when_it_closes(rules, policy, extension, slip_days, closes):
    window = Window(scheduled(**rules), late(**policy), DUE, "ann", timedelta(extension), slip_days)
    assert window.closes == (None if closes is None else day(closes))
    last = window.closes or day(9999)
    assert not replace(window, now=last).is_closed
    assert replace(window, now=last + timedelta(seconds=1)).is_closed == (closes is not None)


@pytest.mark.parametrize(
    ("schedule", "now", "slip_days", "state"),
    [
        (Schedule("hw"), 0, 0, "draft"),
        (Schedule("hw", rules=Rules(published=True)), 0, 0, "draft"),
        (scheduled(opens=day(-5)), -6, 0, "hidden"),
        (scheduled(opens="never", published=True), 1, 0, "hidden"),
        (scheduled(opens=day(-5)), -5, 0, "open"),
        (scheduled(), 13, 0, "closed"),
        (scheduled(closes="due"), 1, 0, "closed"),
        (scheduled(published=True), -1, 0, "open"),
        (scheduled(published=True), 1, 2, "open"),
        (scheduled(published=True), 3, 2, "published"),
        (scheduled(due=None, published=True), 0, 0, "published"),
        pytest.param(
            *(scheduled(due=None, closes=day(5), published=True), 0, 0, "published"),
            id="with no due date, publishing does not wait for the closing time",
        ),
    ],
)
def test_what_is_held_back_shows_only_once_it_is_published_and_closed(
    schedule, now, slip_days, state
):
    schedule = replace(schedule, rules=replace(schedule.rules, feedback="none"))
    window = Window(schedule, late(), day(now), slip_days=slip_days)
    assert window.state == state
    assert window.has_opened == (state not in ("draft", "hidden"))
    shown = (True, "full") if state == "published" else (False, "none")
    assert (window.shows_final, window.feedback) == shown


@pytest.mark.parametrize(("now", "is_zero"), [(-1, False), (2.5, False), (3.5, True)])
def test_missing_work_is_no_zero_while_it_can_come_at_no_cost(now, is_zero):
    window = Window(scheduled(), late(**TEN_A_DAY), day(now), "ann", timedelta(1), slip_days=2)
    assert window.is_not_yet_due != is_zero


def at_once(at, merit, route=Route.SERVER, recorded=None, **facts):
    """One that was recorded when it was handed in, unless that is given."""
    return sent(at, merit, route, recorded=day(at if recorded is None else recorded), **facts)


EARLY, GOOD = at_once(-5, 60), at_once(-4, 90)


def mending(original, recorded=0.1):
    attempt = original[0]
    when = (attempt.order - DUE).days
    return at_once(when, 95, Route.MENDED, recorded, replaces=[attempt.id])


@pytest.mark.parametrize(
    ("counts", "others", "wanted"),
    [
        pytest.param("last", [], "-5 60", id="against the last"),
        pytest.param("best", [], "-5 60", id="against the best"),
        pytest.param("last", [at_once(-1, 10)], "-1 10", id="later work on time"),
        pytest.param("best", [at_once(-1, 10)], "-5 60", id="later and worse"),
        pytest.param("best", [at_once(-1, 70)], "-1 70", id="later, better than the chosen alone"),
        pytest.param("last", [at_once(0.5, 65)], "-5 60", id="late, and less after its penalty"),
        pytest.param("last", [at_once(0.5, 70)], "0.5 70", id="late, and more"),
        pytest.param("last", [mending(EARLY)], "-5 95", id="the chosen is mended"),
        pytest.param("best", [mending(GOOD)], "-5 60", id="another is mended"),
        pytest.param("last", [(new := at_once(-1, 10)), mending(new)], "-1 95", id="later, mended"),
        pytest.param(
            "last", [at_once(-9, 5, Route.COLLECT, 1)], "-5 60", id="older, collected since"
        ),
        pytest.param("last", [at_once(-1, 0, Route.INBOX, is_blank=True)], "-5 60", id="blank"),
    ],
)
def test_a_chosen_attempt_counts_and_later_work_competes_with_it(counts, others, wanted):
    choice, handed_in = Choice(EARLY[0].id, day(-3), "ann"), [EARLY, GOOD, *others]
    for given in handed_in, handed_in[::-1]:
        row = stands(given, schedule=scheduled(counts=counts), choice=choice)
        assert (row.attempt.id, row.to_judge) == (wanted, [])
        assert bool(row.warning) == any(one.is_blank for one, _ in others)


def test_a_choice_decides_the_slip_days_and_one_that_cannot_count_is_void():
    rules, tardy = late(2, **TEN_A_DAY), at_once(1.5, 90)
    for chosen, spent in (GOOD, 0), (tardy, 2):
        row = stands([GOOD, tardy], rules=rules, choice=Choice(chosen[0].id, day(1.6), "ann"))
        assert (row.attempt, row.slip_days_spent, row.is_earlier) == (chosen[0], spent, False)
    gone = at_once(-5, 60, is_passed_over=True)
    assert stands([gone, GOOD], choice=Choice(gone[0].id, day(-3), "ann")).attempt == GOOD[0]


class FivePointsAnHour:
    def late_submission_penalty(self, student, score, seconds):
        return 5 * -(-seconds // 3600)


@pytest.mark.parametrize(
    ("rules", "now", "cost", "until", "then"),
    [
        (late(**TEN_A_DAY), -1, (), 0, (True, 0, 10, 10)),
        (late(grace_minutes=360, **TEN_A_DAY), 0.1, (), 0.25, (True, 0, 10, 10)),
        (late(**TEN_A_DAY), 1.5, (True, 0, 20, 20), 2, (True, 0, 30, 30)),
        (late(**TEN_A_DAY), 2.5, (True, 0, 30, 30), None, None),
        (late(2, **TEN_A_DAY), 0.5, (True, 1), 1, (True, 2)),
        (late(2, **TEN_A_DAY), 1.5, (True, 2), 2, (True, 2, 10, 10)),
        (late(), -1, (), None, None),
        (
            LateRules(FivePointsAnHour()),
            0.1,
            (True, 0, 15, 15, False),
            0.125,
            (True, 0, 20, 20, False),
        ),
    ],
)
def test_what_a_late_hand_in_costs_now_and_next(rules, now, cost, until, then):
    window = Window(scheduled(), rules, day(now), "ann", slip_days=rules.slip_days)
    assert cost_at(window, window.now) == LateCost(*cost)
    assert next_cost(window) == (then and (day(until), LateCost(*then)))


@pytest.mark.parametrize(
    ("scores", "excused", "weak"),
    [
        ([0, 0, 90, 90, 90, None], "", ""),
        ([90, 90, 90, 49, 50, None], "", "35"),
        ([90, 90, 90, 49, 50, None], "5", ""),
        ([None, 90, 90, 90, 0, 90], "235", "04"),
        ([None], "", "0"),
    ],
)
def test_who_is_behind_goes_by_the_last_four_that_were_due(scores, excused, weak):
    """The one that is not yet due, and the one that nobody has handed in, count for nothing."""
    schedules = {str(n): scheduled(str(n), n) for n in range(len(scores))}
    schedules |= {"open": scheduled("open", 100), "unused": scheduled("unused", 50)}

    def term_of(scores, excused=""):
        marks = {name: Marks(totals={name: n}) for name, n in scores.items() if n is not None}
        work = {name: Work(marks=one) for name, one in marks.items()}
        student = Student(Person("ann"), Allowances(excused=dict.fromkeys(excused, "")), work)
        return standing(student, Term(schedules, late()), day(99))

    other = term_of(dict.fromkeys(schedules.keys() - {"unused"}, 100))
    found = falling_behind(
        {"ann": term_of(dict(zip(schedules, scores, strict=False)), excused), "bob": other}
    )
    assert {who: "".join(row.assignment for row in rows) for who, rows in found.items()} == (
        {"ann": weak} if weak else {}
    )
