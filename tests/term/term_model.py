"""The rules of a term, written from the manual. It imports nothing of the product's.

The rules leave two things open for a while: which attempt counts before all that compete are
judged, and whether a folder in submitted/ has been taken in yet. So `Term.possible` gives each
outcome that they allow. After `grade` there is one.
"""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta

DAY, NEVER = timedelta(days=1), datetime.max
# What each answer to the coding exercise earns under the first tests, and under the second.
CODE_POINTS = {None: (0, 0), "wrong": (0, 0), "even": (4, 2), "odd": (2, 4), "right": (6, 6)}
CODE, CHOICE, ESSAY = 6, 2, 2
NEEDS_REVIEW = "needs_review", None


@dataclass(frozen=True)
class Work:
    code: str | None = None
    pick: str | None = None
    essay: str | None = None


BLANK = Work()


@dataclass(eq=False)
class Attempt:
    """`time` decides lateness, and `order` which came first."""

    work: Work
    time: datetime | None
    order: datetime
    route: str


@dataclass
class Policy:
    grace: timedelta
    percent_per_day: int
    zero_after_days: int | None
    slip_days: int
    slip_days_at_once: int | None

    def share_lost(self, late):
        if late <= self.grace:
            return 0
        if self.zero_after_days is not None and late > self.zero_after_days * DAY:
            return 1
        return min(1, math.ceil(late / DAY) * self.percent_per_day / 100)

    def cost(self, late, usable):
        """The slip days that work spends, and the share of its score that it loses."""
        choices = range(usable + 1)
        enough = [days for days in choices if late - days * DAY <= self.grace]
        days = min(enough or choices, key=lambda days: self.share_lost(late - days * DAY))
        return days, self.share_lost(late - days * DAY)

    def time_to_earn(self):
        """How late work is taken, where no slip day is left. None is for ever."""
        if not (worst := self.share_lost(999 * DAY)):
            return self.grace
        if worst < 1:
            return None
        return max(self.grace, max(n for n in range(100) if self.share_lost(n * DAY) < 1) * DAY)


@dataclass
class Assignment:
    has_questions: bool
    counts: str = "last"
    feedback: str = "full"
    opens: datetime | None = None
    due: datetime | None = None
    closes: datetime | str | None = None
    published: bool = False
    was_published: bool = False
    tests: int = 0

    @property
    def is_draft(self):
        return not (self.due or self.opens or self.was_published)

    @property
    def points(self):
        return CODE + CHOICE + ESSAY if self.has_questions else CODE


@dataclass
class Record:
    """What one student has of one assignment.

    `before` holds what `attempts` was, while a folder in submitted/ may not be taken in yet.
    Those in `judged` are sure to have a practice score under today's tests.
    `graded` holds the attempt and tests of the last `grade`, and of any since then that failed.
    `mark` is a written answer and its points.
    """

    attempts: list = field(default_factory=list)
    before: list = field(default_factory=list)
    receipts: list = field(default_factory=list)
    judged: set = field(default_factory=set)
    graded: list = field(default_factory=lambda: [(None, None)])
    mark: tuple = (None, 0)
    last_collected: datetime = datetime.min
    extension: timedelta = timedelta()
    excused: bool = False

    def add(self, attempt):
        for attempts in (self.attempts, *self.before):
            attempts.append(attempt)

    def hand_in(self, work, now):
        self.receipts.append(attempt := Attempt(work, now, now, "server"))
        self.add(attempt)
        return attempt

    def collect(self, work, date):
        """A file that states no time. One older than the last that was collected is not taken."""
        if self.attempts and date < self.last_collected:
            return None
        self.last_collected = date
        earlier = [one for one in in_turn(self.attempts) if one.order <= date]
        self.add(attempt := Attempt(work, earlier[-1].time if earlier else None, date, "collect"))
        return attempt

    def put(self, work, time, date, shown, route="inbox"):
        """Files with this `date`, and perhaps a `time`, in place of the attempt `shown`."""
        self.before.append(list(self.attempts))
        if not shown or (route == "exchange" and not shown.time):
            attempt = Attempt(work, time, time or date, route)
        elif time and shown.time and time > shown.time:
            attempt = Attempt(work, time, max(time, shown.order), route)
        else:
            order = max(time, shown.order) if time and not shown.time else shown.order
            attempt = Attempt(work, time or shown.time, order, "mended")
            if work != BLANK or shown.work == BLANK:
                self.attempts.remove(shown)
        self.attempts.append(attempt)
        return attempt

    def correct_time(self, shown, time):
        self.before.append(list(self.attempts))
        self.attempts.remove(shown)
        self.attempts.append(attempt := Attempt(shown.work, time, shown.order, "mended"))
        return attempt

    def take_back(self):
        self.before.append(self.attempts)
        self.attempts = list(self.receipts)


def in_turn(attempts):
    """Work with no answers takes part only if there is nothing else."""
    answered = [one for one in attempts if one.work != BLANK]
    return sorted(answered or attempts, key=lambda one: one.order)


@dataclass
class Outcome:
    """Where one student stands on one assignment, with `usable` slip days to spend on it."""

    policy: Policy
    assignment: Assignment
    record: Record
    extra_time: timedelta
    usable: int
    now: datetime
    counting: Attempt | None = None
    is_taken_in: bool = True
    is_compared: bool = False
    is_decided: bool = True

    @property
    def deadline(self):
        return self.assignment.due and self.assignment.due + self.extra_time

    @property
    def free_until(self):
        return self.deadline and self.deadline + self.policy.grace + self.usable * DAY

    def lateness(self, attempt):
        is_known = attempt and attempt.time and self.deadline
        return attempt.time - self.deadline if is_known else timedelta()

    def cost(self, attempt):
        return self.policy.cost(self.lateness(attempt), 0 if self.record.excused else self.usable)

    def contenders(self, attempts):
        attempts = in_turn(attempts)
        punctual = [n for n, one in enumerate(attempts) if self.lateness(one) <= self.policy.grace]
        return (
            attempts[max(punctual, default=0) :] if self.assignment.counts == "last" else attempts
        )

    def code_points(self, attempt):
        return CODE_POINTS[attempt.work.code][self.assignment.tests]

    def merit(self, attempt):
        days, lost = self.cost(attempt)
        answered = (CHOICE if attempt.work.pick else 0) + (ESSAY if attempt.work.essay else 0)
        return round((self.code_points(attempt) + answered) * (1 - lost), 6), -days

    @property
    def is_offered(self):
        return not self.assignment.is_draft and (self.assignment.opens or self.now) <= self.now

    @property
    def closing(self):
        """The last moment at which the server takes work."""
        closes, late = self.assignment.closes, self.policy.time_to_earn()
        if isinstance(closes, datetime):
            last = closes + self.extra_time
        elif closes == "due" and self.deadline:
            last = self.free_until
        elif closes is None and self.deadline and late is not None:
            last = self.deadline + self.usable * DAY + late
        else:
            last = NEVER
        return min(last, self.free_until or datetime.min) if self.assignment.published else last

    @property
    def is_closed(self):
        return self.now > self.closing

    @property
    def is_revealed(self):
        return self.assignment.published and self.is_offered and self.is_closed

    @property
    def feedback(self):
        return "full" if self.is_revealed else self.assignment.feedback

    def reply_to(self, work):
        """The status of the server's reply to a hand-in."""
        if not self.is_offered:
            return 404
        return 403 if self.is_closed else 400 if work == BLANK else 202

    def practice_score(self, attempt):
        """What its student is shown, and out of what."""
        if self.feedback == "none":
            return None
        score, most = self.code_points(attempt), CODE
        if self.assignment.has_questions and self.is_revealed:
            score, most = score + (CHOICE if attempt.work.pick == "right" else 0), most + CHOICE
        return round(score * (1 - self.cost(attempt)[1]), 6), most

    def named(self):
        """The receipt that its student is told counts. To compare would give away hidden scores."""
        if not self.is_decided or (self.feedback == "none" and self.is_compared):
            return None
        return self.counting if self.counting in self.record.receipts else None

    def exported(self):
        """Each status and score that an export may give."""
        attempt, tests = self.counting, self.assignment.tests
        if not self.is_taken_in:
            return {NEEDS_REVIEW}
        if not attempt:
            return {("missing", 0)}
        answer, mark = self.record.mark
        points = self.code_points(attempt) + (CHOICE if attempt.work.pick == "right" else 0) + mark
        final = "graded", round(points * (1 - self.cost(attempt)[1]), 6)
        found = set() if self.is_decided else {NEEDS_REVIEW}
        for graded, then in self.record.graded:
            # The grade of another attempt with the same answers may stand for this one.
            if graded and (graded.work, then, answer) == (attempt.work, tests, attempt.work.essay):
                found.add(final)
            if graded is not attempt or then != tests or answer != attempt.work.essay:
                found.add(NEEDS_REVIEW)
        return found


class Term:
    def __init__(self, policy, assignments, students, now):
        self.policy, self.assignments, self.students, self.now = policy, assignments, students, now
        self.records = {(who, name): Record() for who in students for name in assignments}
        # Each student's further days after every due date, and further slip days.
        self.accommodations = dict.fromkeys(students, (0, 0))

    def possible(self, who):
        """Each way in which this student may stand: by assignment, its outcome."""
        ways = [({}, self.slip_days(who))]
        for name in sorted(self.assignments, key=lambda n: (self.assignments[n].due or NEVER, n)):
            ways = [
                (way | {name: outcome}, left - outcome.cost(outcome.counting)[0])
                for way, left in ways
                for outcome in self._outcomes(who, name, left)
            ]
        return [way for way, _ in ways]

    def outcomes(self, who, name):
        return [way[name] for way in self.possible(who)]

    def slip_days(self, who):
        return self.policy.slip_days + self.accommodations[who][1]

    def _outcomes(self, who, name, left):
        record, most = self.records[who, name], self.policy.slip_days_at_once
        extra_time = max(record.extension, self.accommodations[who][0] * DAY)
        usable = left if most is None else min(left, most)
        facts = self.policy, self.assignments[name], record, extra_time, usable, self.now
        rules = Outcome(*facts)
        for attempts in (record.attempts, *record.before):
            rivals, is_taken_in = rules.contenders(attempts), attempts is record.attempts
            best = max(reversed(rivals), key=rules.merit, default=None)
            yield Outcome(*facts, best, is_taken_in, len(rivals) > 1)
            if len(rivals) > 1 and not record.judged.issuperset(rivals):
                yield from (Outcome(*facts, one, is_taken_in, True, False) for one in rivals)

    def take_in(self, students, names):
        for who in students:
            for name in names:
                self.records[who, name].before.clear()

    def grade(self, names, has_failed=False):
        for who in self.students:
            for name in names:
                record, outcome = self.records[who, name], self.outcomes(who, name)[0]
                graded = outcome.counting, self.assignments[name].tests
                if has_failed:
                    record.graded.append(graded)
                elif outcome.counting:
                    record.graded = [graded]
                    rivals = outcome.contenders(record.attempts)
                    record.judged.update(rivals if len(rivals) > 1 else ())
        if not has_failed:
            self.take_in(self.students, names)

    def catch_up(self):
        """The server has judged and saved all that it must. Published work may wait to be read."""
        for (who, name), record in self.records.items():
            rivals = self.outcomes(who, name)[0].contenders(record.attempts)
            if len(rivals) > 1 and not record.before:
                record.judged.update(rivals)
            if not self.assignments[name].published:
                record.judged.update(record.receipts)

    def change_tests(self, name):
        self.assignments[name].tests ^= 1
        for who in self.students:
            self.records[who, name].judged.clear()

    def final_grades(self):
        """Once all is graded: each student's status and percentage. None if it is refused."""
        begun = {name for (_, name), record in self.records.items() if record.attempts}
        if any(self.assignments[name].is_draft for name in begun):
            return None
        return {who: self._final_grade(who, begun) for who in self.students if begun}

    def _final_grade(self, who, begun):
        earned = most = 0
        for name in begun:
            outcome = self.outcomes(who, name)[0]
            last = outcome.free_until or outcome.assignment.opens
            if outcome.record.excused or (not outcome.counting and last and self.now <= last):
                continue
            ((status, score),) = outcome.exported()
            if score is None:
                return NEEDS_REVIEW
            earned, most = earned + score, most + outcome.assignment.points
        return ("graded", 100 * earned / most) if most else ("missing", None)
