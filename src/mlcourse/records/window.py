"""What one student may do and see of one assignment, at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from mlcourse.course.rules import Rules
from mlcourse.records.late import Lateness, LateRules
from mlcourse.records.schedule import Schedule


@dataclass(frozen=True)
class Window:
    """`slip_days` are those that the student can spend on it.

    A group's has the dates of the member who has longest, and the window that is `last_to_close`.
    """

    schedule: Schedule
    late: LateRules
    now: datetime
    student: str = ""
    extension: timedelta = timedelta()
    slip_days: int = 0
    is_excused: bool = False
    last_to_close: "Window | None" = None

    @property
    def rules(self) -> Rules:
        return self.schedule.rules

    @property
    def has_opened(self) -> bool:
        opens = self.rules.opens or self.now
        return self.schedule.is_set and isinstance(opens, datetime) and opens <= self.now

    @property
    def state(self) -> str:
        if not self.has_opened:
            return "hidden" if self.schedule.is_set else "draft"
        return "published" if self.shows_final else "closed" if self.is_closed else "open"

    @property
    def due(self) -> datetime | None:
        return self.schedule.due and self.schedule.due + self.extension

    @property
    def free_until(self) -> datetime | None:
        """The last moment at which work loses nothing, slip days included."""
        return self.due and self.due + self.late.grace + timedelta(days=self.slip_days)

    @cached_property
    def closes(self) -> datetime | None:
        """To publish an assignment closes it too, but for nobody who could still lose nothing."""
        if self.last_to_close:
            return self.last_to_close.closes
        closes, ends = self.rules.closes, []
        if isinstance(closes, datetime):
            ends.append(closes + self.extension)
        if self.free_until and (self.rules.published or closes == "due"):
            ends.append(self.free_until)
        elif self.due and closes is None:
            late = self.late.time_to_earn(self.student, self.schedule.points or 100)
            if late is not None:
                ends.append(self.due + timedelta(days=self.slip_days) + late)
        return min(ends, default=None)

    @cached_property
    def is_closed(self) -> bool:
        if self.schedule.is_frozen or self.schedule.is_outside:
            return True
        if self.rules.published and not self.due:
            return True
        return self.now > (self.closes or self.now)

    @property
    def is_overdue(self) -> bool:
        return self.is_late(self.now)

    @property
    def is_not_yet_due(self) -> bool:
        """Whether missing work can still come at no cost, and so is no zero yet."""
        if self.schedule.is_frozen:
            return False
        if not (self.schedule.is_set or self.schedule.is_draft_for_all):
            return True  # Only other sections have been given it.
        last = self.free_until or self.rules.opens
        return isinstance(last, datetime) and self.now < last

    @cached_property
    def shows_final(self) -> bool:
        """Whether what was held back is shown: the grade, choices, feedback and solutions."""
        return self.rules.published and self.has_opened and self.is_closed

    @property
    def feedback(self) -> str:
        return "full" if self.shows_final else self.rules.feedback

    @property
    def takes_regrades(self) -> bool:
        until = self.rules.regrades_until
        return until is None or (isinstance(until, datetime) and self.now <= until)

    def is_late(self, at: datetime | None) -> bool:
        return bool(at and self.due and at > self.due + self.late.grace)

    def lateness(self, at: datetime | None) -> Lateness:
        """Of work that is handed in then. Excused work spends no slip day, unless it is shared."""
        if not (at and self.due and at > self.due):
            return Lateness()
        slip_days = 0 if self.is_excused and not self.last_to_close else self.slip_days
        return self.late.lateness(self.student, (at - self.due).total_seconds(), slip_days)

    def penalty(self, at: datetime | None, *scores: float) -> float:
        """On the scores of an attempt's notebooks."""
        late = self.lateness(at).charged
        return round(sum(self.late.penalty(self.student, score, late) for score in scores), 6)


def shared_window(own: Sequence[Window]) -> Window:
    """A group's: the earliest opening of its members' `own`, and their latest deadlines."""
    own = [one for one in own if one.schedule.is_set] or own
    latest = max(own, key=lambda one: one.due or datetime.min)
    last_to_close = max(own, key=lambda one: one.closes or datetime.max)
    openings = (one.rules.opens for one in own if one.rules.opens != "never")
    opens = min(openings, key=lambda at: at or datetime.min, default=latest.rules.opens)
    schedule = replace(latest.schedule, rules=replace(latest.rules, opens=opens))
    return replace(latest, schedule=schedule, last_to_close=last_to_close)
