"""What one student may do and see of one assignment, at one moment."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from mlcourse.web.settings import Rules


@dataclass(frozen=True)
class Window:
    """`set_due` is the class's due date. `grace` is the late policy's.

    `slip` is the time that their slip days could add.
    """

    rules: Rules
    set_due: datetime | None
    extension: timedelta
    grace: timedelta
    now: datetime
    slip: timedelta
    is_frozen: bool
    is_excused: bool

    @property
    def has_opened(self) -> bool:
        opens = self.rules.opens
        return opens is None or (isinstance(opens, datetime) and opens <= self.now)

    @property
    def due(self) -> datetime | None:
        return self.set_due and self.set_due + self.extension

    @property
    def closes(self) -> datetime | None:
        """To publish an assignment closes it too, but for nobody before their own due date."""
        closes, ends = self.rules.closes, []
        if isinstance(closes, datetime):
            ends.append(closes + self.extension)
        if self.due and self.rules.published:
            ends.append(self.due + self.grace)
        elif self.due and closes == "due":
            ends.append(self.due + self.grace + self.slip)
        return min(ends, default=None)

    @property
    def is_closed(self) -> bool:
        return self.is_frozen or (self.now > self.closes if self.closes else self.rules.published)

    @property
    def is_overdue(self) -> bool:
        return self.due is not None and self.now > self.due + self.grace

    @property
    def feedback(self) -> str:
        """Not in full while a slip day could still buy another attempt for nothing."""
        is_past = self.due is not None and self.now > self.due + self.grace + self.slip
        return "full" if self.is_closed or is_past else self.rules.feedback

    @property
    def shows_final(self) -> bool:
        return self.rules.published and self.has_opened and self.is_closed

    @property
    def takes_regrades(self) -> bool:
        until = self.rules.regrades_until
        return until is None or (isinstance(until, datetime) and self.now <= until)
