"""Where a student stands. `standing` is pure, and nothing else decides any part of it.

It gives the attempt that counts, lateness, the penalty, the status, the reason, and what the
student may do and see.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import NamedTuple, Self

from mlcourse.judging.repair.folder import Folder
from mlcourse.judging.results import GRADED, MISSING, NEEDS_REVIEW
from mlcourse.records import reasons
from mlcourse.records.allowances import Allowances
from mlcourse.records.attempts import Attempt, Route, in_turn
from mlcourse.records.choices import Choice
from mlcourse.records.current import CurrentTests
from mlcourse.records.groups import Group, Groups
from mlcourse.records.late import LateRules
from mlcourse.records.people import Person
from mlcourse.records.reasons import Cause, Review
from mlcourse.records.results import Result
from mlcourse.records.schedule import Schedule, how_to_thaw
from mlcourse.records.window import Window, shared_window


class FrozenGrade(NamedTuple):
    timestamp: datetime | None
    raw_score: float
    penalty: float
    seconds_late: float
    slip_days: int


@dataclass
class Marks:
    """What nbgrader's tables hold of one submission: its notebooks' totals, and what waits.

    `unsettled` points are in the totals, but wait for a marker. Stock nbgrader leaves no `result`,
    so its copy of the work tells what has changed `since_stock`.
    It `is_superseded` if its student is in a group whose marks are under another member.
    """

    id: str = ""
    timestamp: datetime | None = None
    extension: timedelta | None = None
    totals: dict[str, float] = field(default_factory=dict)
    penalties: dict[str, float] = field(default_factory=dict)
    result: Result | None = None
    waiting: list[Review] = field(default_factory=list)
    unsettled: float = 0
    since_stock: Cause | None = None
    is_superseded: bool = False


@dataclass
class Work:
    """One student's on one assignment. In a `Standing`, it is that of their whole group.

    `listing` is that of its folder in submitted/, which holds the attempt with the id `shown`, or
    else what is `placed` there and is no attempt yet. It `has_left` if only others have a folder.
    The attempts that are `withdrawn` have just been taken back, by removing that folder.
    It `has_leftovers` if files of other attempts lie beside the one that is shown.
    """

    attempts: Sequence[Attempt] = ()
    marks: Marks | None = None
    frozen: FrozenGrade | None = None
    listing: Folder | None = None
    shown: str = ""
    placed: Attempt | None = None
    has_left: bool = False
    withdrawn: Sequence[Attempt] = ()
    has_leftovers: bool = False
    choice: Choice | None = None

    def has_time_after(self, due: datetime | None) -> bool:
        times = [one.handed_in for one in self.attempts] + [self.marks and self.marks.timestamp]
        return any(at > (due or datetime.min) for at in times if at)


@dataclass
class Student:
    person: Person
    allowances: Allowances = field(default_factory=Allowances)
    work: dict[str, Work] = field(default_factory=dict)
    is_excluded: bool = False


@dataclass(frozen=True)
class Term:
    """`practice` results go by attempt. Results are checked only against the `tests` given here.

    `record_of` gives a member of one of the `groups`.
    """

    schedules: Mapping[str, Schedule]
    late: LateRules
    practice: Mapping[str, Result] = field(default_factory=dict)
    tests: Mapping[str, CurrentTests] = field(default_factory=dict)
    groups: Groups = field(default_factory=Groups)
    record_of: Callable[[str], Student] = field(
        default=lambda who: Student(Person(who)), compare=False
    )


@dataclass
class Grade:
    """A score as a file or a page gives it. With needs_review it is not final.

    `cause` says why, and `reason` what to do. That is for the instructor, as is a `warning`,
    which holds nothing back. It `awaits_marker` if only marks by a person are lacking.
    It `is_earlier` if newer work was handed in and does not count.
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
    is_earlier: bool = False
    unsettled: float = 0

    @property
    def is_scored(self) -> bool:
        """Without work that waits for a marker, a class would look like those who wrote nothing."""
        return self.status == GRADED or self.awaits_marker

    @property
    def problem(self) -> str:
        """Its `reason` without the step, which is a command."""
        return reasons.without_step(self.reason)

    @property
    def score(self) -> float:
        return round(max(0.0, self.raw_score - self.penalty), 6)

    def so_far(self) -> Self:
        """Without the marks that must be looked at again, which feedback does not show."""
        if not self.unsettled:
            return self
        raw = round(self.raw_score - self.unsettled, 6)
        return replace(
            self, raw_score=raw, penalty=self.penalty * raw / self.raw_score, unsettled=0
        )


@dataclass(kw_only=True)
class Standing(Grade):
    """`attempt` is the one that counts, as far as is known.

    It was chosen by the results of those `compared`, and is certain once none is left `to_judge`.
    The marks are `outdated` if they are not those that today's tests give it.
    One that `is_excluded` is of a student who was dropped, or whom the settings leave out.
    """

    window: Window
    work: Work
    attempt: Attempt | None = None
    compared: Sequence[Attempt] = ()
    to_judge: Sequence[Attempt] = ()
    outdated: Review | None = None
    slip_days_spent: int = 0
    is_excluded: bool = False
    group: Group | None = None

    @property
    def members(self) -> tuple[str, ...]:
        return self.group.members if self.group else (self.student.id,)

    @property
    def sender(self) -> str:
        """The member under whose name the work that counts is in submitted/ and autograded/."""
        attempt = self.attempt or self.work.placed
        return attempt.student if attempt else self.student.id


def standing(student: Student, term: Term, now: datetime) -> dict[str, Standing]:
    """By assignment."""
    return Reckoning(term, now).of(student)


class Reckoning:
    """The standings at one moment. What a group shares is worked out once for all its members."""

    def __init__(self, term: Term, now: datetime) -> None:
        self._term, self._now = term, now
        self._students: dict[str, Student] = {}
        self._turns: dict[str, list[Schedule]] = {}
        self._rows: dict[tuple[str, str], Standing] = {}
        self._shared: dict[tuple[str, Group], tuple[Window, Work]] = {}

    def of(self, student: Student) -> dict[str, Standing]:
        """By assignment."""
        self._students[student.person.id] = student
        found, left = {}, self._slip_days_at_start(student)
        for schedule in self._in_turn(student):
            found[schedule.name] = row = self._row(student, schedule, left)
            if not schedule.is_frozen:
                left -= row.slip_days_spent
        return found

    def _members(self, student: Student, name: str) -> list[Student]:
        if not (group := self._term.groups.of(name, student.person.id)):
            return [student]
        for who in (who for who in group.members if who not in self._students):
            self._students[who] = self._term.record_of(who)
        return [self._students[who] for who in group.members]

    def _in_turn(self, student: Student) -> list[Schedule]:
        """Slip days go to assignments in the order of their due dates, a group's by its latest.

        So all members put it in the same place, and no two groups wait for each other.
        """

        def turn(schedule: Schedule) -> tuple[datetime, str]:
            if not self._term.groups.of(schedule.name, student.person.id):
                return schedule.for_section(student.person.section).due or self._now, schedule.name
            sections = (one.person.section for one in self._members(student, schedule.name))
            dates = (schedule.for_section(section).due for section in sections)
            return max(filter(None, dates), default=self._now), schedule.name

        if (who := student.person.id) not in self._turns:
            ordered = sorted(self._term.schedules.values(), key=turn)
            self._turns[who] = [one.for_section(student.person.section) for one in ordered]
        return self._turns[who]

    def _slip_days_at_start(self, student: Student) -> int:
        frozen = sum(work.frozen.slip_days for work in student.work.values() if work.frozen)
        return slip_days_given(student, self._term) - frozen

    def _slip_days_before(self, student: Student, name: str) -> int:
        """Only late work is looked into, so that a student's page does not reckon the class."""
        left = self._slip_days_at_start(student)
        for schedule in self._in_turn(student) if left > 0 else ():
            if schedule.name == name or left <= 0:
                break
            works = (one.work.get(schedule.name) for one in self._members(student, schedule.name))
            if not schedule.is_frozen and any(w.has_time_after(schedule.due) for w in works if w):
                left -= self._row(student, schedule, left).slip_days_spent
        return left

    def _window(self, student: Student, schedule: Schedule, left: int) -> Window:
        given, late, name = student.allowances, self._term.late, schedule.name
        own = given.extension(name, schedule.due), late.usable(left), name in given.excused
        return Window(schedule, late, self._now, student.person.id, *own)

    def _row(self, student: Student, schedule: Schedule, left: int) -> Standing:
        if (key := (schedule.name, student.person.id)) not in self._rows:
            self._rows[key] = self._reckon(student, schedule, left)
        return self._rows[key]

    def _reckon(self, student: Student, schedule: Schedule, left: int) -> Standing:
        name, term = schedule.name, self._term
        own = student.work.get(name) or Work()
        if not (group := term.groups.of(name, student.person.id)):
            return _on_assignment(student, self._window(student, schedule, left), own, term)
        if (name, group) not in self._shared:
            self._shared[name, group] = self._share(self._members(student, name), name)
        window, work = self._shared[name, group]
        window = replace(window, is_excused=name in student.allowances.excused)
        work = replace(work, frozen=own.frozen, listing=own.listing)
        return _on_assignment(student, window, work, term)

    def _share(self, members: Sequence[Student], name: str) -> tuple[Window, Work]:
        """Members who are excused or excluded do not limit the slip days of the others."""
        bound = (one for one in members if not (one.is_excluded or name in one.allowances.excused))
        left = min((self._slip_days_before(one, name) for one in bound), default=0)
        schedule = self._term.schedules[name]
        own = [self._window(one, schedule.for_section(one.person.section), left) for one in members]
        return shared_window(own), _joined([one.work.get(name) or Work() for one in members])


def _joined(own: Sequence[Work]) -> Work:
    """A group's work, from that of its members. It is `shown` as for the one with the marks."""
    attempts = [attempt for work in own for attempt in work.attempts]
    known = {attempt.id for attempt in attempts}
    choices = (work.choice for work in own if work.choice and work.choice.attempt in known)
    marked = next((work for work in own if work.marks and not work.marks.is_superseded), Work())
    return replace(
        marked,
        attempts=attempts,
        placed=next(reversed(in_turn([work.placed for work in own if work.placed])), None),
        choice=max(choices, key=lambda choice: choice.at, default=None),
    )


def once_each(rows: Iterable[Standing]) -> list[Standing]:
    """With one row for each group: that of the sender of its work, unless another counts more."""

    def rank(row: Standing) -> tuple[bool, bool, bool]:
        return not row.is_excluded, not row.excused, row.student.id == row.sender

    found: dict[tuple[str, Group | str], Standing] = {}
    for row in rows:
        key = row.assignment, row.group or row.student.id
        if key not in found or rank(row) > rank(found[key]):
            found[key] = row
    return list(found.values())


def slip_days_given(student: Student, term: Term) -> int:
    return term.late.slip_days + student.allowances.accommodation.slip_days


def contenders(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Those that can count, the oldest first. Work with no answers displaces none with some."""
    kept = [one for one in in_turn(attempts) if not one.is_passed_over]
    kept = [one for one in kept if not one.is_blank] or kept
    replaced = {other for one in kept for other in one.replaces}
    kept = [one for one in kept if one.id not in replaced]
    return [one for one in kept if one.folder] or kept


def _on_assignment(student: Student, window: Window, work: Work, term: Term) -> Standing:
    schedule = window.schedule
    tests = term.tests.get(schedule.name)
    row = Standing(
        *(schedule.name, schedule.due, schedule.points, student.person),
        excused=window.is_excused,
        window=window,
        work=work,
        is_excluded=student.is_excluded,
        group=term.groups.of(schedule.name, student.person.id),
    )
    if work.attempts:
        _choose(row, term.practice, tests)
    reviews = _score(row, work.marks, tests) if work.marks else []
    row.outdated = _outdated(row, tests)
    # Work spends its slip days when it is handed in, so that no later work is promised them.
    is_unmarked = row.attempt and not _is_marked(row.attempt, work.marks)
    at = row.attempt.handed_in if row.attempt and is_unmarked else row.timestamp
    row.slip_days_spent = window.lateness(at).slip_days
    if row.excused:
        row.slip_days = row.slip_days_spent = 0
    if schedule.is_frozen and (work.frozen or not work.marks):
        _keep_frozen(row)
    elif review := row.outdated or reasons.together(reviews):
        row.status, row.cause, row.reason = NEEDS_REVIEW, review.cause, review.reason
        row.awaits_marker = not row.outdated and all(
            r.cause in reasons.FOR_A_MARKER for r in reviews
        )
    return row


def _choose(row: Standing, practice: Mapping[str, Result], tests: CurrentTests | None) -> None:
    """Attempts are compared under the practice seed, so the choice tells nothing of the final's."""
    window, possible = row.window, contenders(row.work.attempts)
    if not possible:
        return
    if row.work.choice:
        possible = row.work.choice.among(possible, row.work.attempts)
    is_best = window.rules.counts == "best"

    def rank(attempt: Attempt) -> tuple[float, int]:
        result, at = practice[attempt.id], attempt.handed_in
        merit = result.merit
        if result.review:
            # A person must look at the newest work, unless its student was told that it failed.
            if attempt is not possible[-1] or attempt.route == Route.SERVER:
                return -1, 0
            merit = window.schedule.points
        return round(merit - window.penalty(at, merit), 6), -window.lateness(at).slip_days

    punctual = [n for n, one in enumerate(possible) if not window.is_late(one.handed_in)]
    start = 0 if is_best else max(punctual, default=0)
    row.attempt, *others = possible[start:]
    row.compared = possible[start:] if others else []
    judged = [one for one in row.compared if one.id in practice and not practice[one.id].retry]
    if row.attempt in judged:
        row.attempt = max(reversed(judged), key=rank)
    current = {one.id for one in judged if not tests or tests.gave(practice[one.id])}
    row.to_judge = [one for one in row.compared if one.id not in current]
    replaced = {other for one in possible for other in one.replaces}
    kept = [one for one in row.work.attempts if not (one.is_passed_over or one.id in replaced)]
    # Work that a choice has put aside is not newer work that fell short.
    since = row.work.choice.at if row.work.choice else datetime.min
    newest = in_turn([one for one in kept if one.is_blank and one.recorded > since] + possible)[-1]
    row.is_earlier = newest != row.attempt and not row.to_judge
    if row.is_earlier and newest.route != Route.SERVER:
        cause = "has no answers" if newest.is_blank else "comes to no more"
        row.warning = f"earlier work counts, since the newest {cause}; attempts/ holds both"


def _is_marked(attempt: Attempt, marks: Marks | None) -> bool:
    return bool(marks and marks.result and marks.result.work == attempt.digest)


def _score(row: Standing, marks: Marks, tests: CurrentTests | None) -> list[Review]:
    """Fill in the score from the marks, and return why it is not final."""
    window, reviews, totals = row.window, list(marks.waiting), marks.totals.values()
    result = marks.result
    graded = [one for one in row.work.attempts if result and one.id == result.attempt]
    if row.attempt and _is_marked(row.attempt, marks):
        graded = [row.attempt]
    row.timestamp = at = next((one.handed_in for one in graded), None) or marks.timestamp
    row.status, row.raw_score, row.unsettled = GRADED, round(sum(totals), 6), marks.unsettled
    row.seconds_late, row.slip_days = window.lateness(at)
    row.penalty = window.penalty(at, *totals)
    if graded and graded[0].time_problem and result and not result.review:
        reviews.insert(0, reasons.no_time(graded[0].time_problem))
    if row.work.has_left:
        row.warning = "its marks stand, but the work is no longer in submitted/"
    if zone := window.schedule.zone:
        # A score is held back only if the other reading of its due date would raise it.
        other = replace(window, schedule=replace(window.schedule, due=zone.due))
        penalty = other.penalty(at, *totals)
        is_settled = zone.is_inherited or (tests and tests.is_archived)
        if penalty < row.penalty and not is_settled:
            reviews.append(Review(Cause.DUE_DATE, f"its late penalty is in doubt: {zone.question}"))
        elif penalty != row.penalty or bool(other.lateness(at).seconds) != bool(row.seconds_late):
            row.warning = f"its lateness is in doubt: {zone.question}"
    return reviews


def _outdated(row: Standing, tests: CurrentTests | None) -> Review | None:
    """The one rule for whether a grade is current: these tests gave it to this work."""
    work, marks, attempt = row.work, row.work.marks, row.attempt
    if not tests or row.window.schedule.is_outside or (row.is_excluded and not marks):
        return None
    if not marks:
        is_newer, change = bool(attempt or work.placed), None
    elif marks.result:
        is_newer = any(not _is_marked(one, marks) for one in (work.placed, attempt) if one)
        change = tests.change_since(marks.result)
    else:
        is_newer = marks.since_stock == Cause.NEWER_WORK or bool(
            attempt and attempt.id != work.shown
        )
        change = tests.fault or (tests.other_tests if marks.since_stock else None)
    steps = []
    if tests.is_archived:
        steps.append(f"put the assignment back in source/ as {row.assignment}")
    if not (work.placed or (attempt and attempt.folder)):
        steps.append("put the work back in submitted/")
    if row.student.is_dropped:
        steps.append("take the student back into the class")
    elif row.is_excluded:
        steps.append("take the student out of c.CourseDirectory.student_id_exclude")
    if change and not is_newer:
        return reasons.to_grade(Cause.NEWER_TESTS, change[0], *steps, change[1])
    if row.to_judge:
        return reasons.to_grade(
            Cause.NEWER_WORK, "it is not yet known which attempt counts", *steps
        )
    if is_newer:
        return reasons.to_grade(Cause.NEWER_WORK, "this submission has not been graded yet", *steps)
    return None


def _keep_frozen(row: Standing) -> None:
    kept, change = row.work.frozen, ""
    if row.outdated and row.outdated.cause == Cause.NEWER_WORK:
        change = "work that came since is not graded"
    elif kept and abs(kept.raw_score - row.raw_score) > 1e-5:
        change = "a mark that was changed since does not count"
    thaw = how_to_thaw(row.assignment)
    row.warning = change and f"the assignment is frozen, so {change} unless you {thaw}"
    if kept:
        row.timestamp, row.raw_score, row.penalty, row.seconds_late, row.slip_days = kept
    row.slip_days_spent, row.unsettled = row.slip_days, 0
