"""The late policy, and the slip days that come before it."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from nbgrader.plugins import LateSubmissionPlugin
from traitlets import Float, Integer
from traitlets.utils.importstring import import_item

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course, quiet_log
from mlcourse.course.settings import configured

DAY = 86_400
LONGEST = 3650 * DAY


class LatePolicy(LateSubmissionPlugin):
    """A share of the score for each day begun. nbgrader's `penalty_method = "zero"` works too."""

    grace_minutes = Float(0, min=0).tag(config=True)
    percent_per_day = Float(0, min=0, max=100).tag(config=True)
    zero_after_days = Float(None, min=0, allow_none=True).tag(config=True)
    slip_days = Integer(0, min=0, max=365).tag(config=True)
    slip_days_at_once = Integer(None, min=0, allow_none=True).tag(config=True)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        if total_seconds_late <= 60 * self.grace_minutes:
            return None
        too_late = (
            self.zero_after_days is not None and total_seconds_late > self.zero_after_days * DAY
        )
        if too_late or self.penalty_method == "zero":
            return score
        return score * self.percent_per_day * math.ceil(total_seconds_late / DAY) / 100


def late_policy(course: Course) -> Any:
    chosen = course.config.get("AssignLatePenalties", {}).get("plugin_class", LatePolicy)
    try:
        policy = configured(
            import_item(chosen) if isinstance(chosen, str) else chosen, course.config
        )
    except ImportError as error:
        raise CourseError(f"cannot load the late policy {chosen}: {error}") from error
    policy.log = quiet_log()
    return policy


class Lateness(NamedTuple):
    """`seconds` are after any extension, and before the slip days that it uses."""

    seconds: float = 0
    slip_days: int = 0

    @property
    def charged(self) -> float:
        return max(0, self.seconds - self.slip_days * DAY)


@dataclass(frozen=True)
class LateRules:
    """`policy` is the late plugin. Slip days work with any plugin."""

    policy: Any
    slip_days: int = 0
    slip_days_at_once: int | None = None

    @property
    def grace(self) -> timedelta:
        return timedelta(minutes=getattr(self.policy, "grace_minutes", 0))

    def usable(self, slip_days: int) -> int:
        """How many of these one assignment may take."""
        most = self.slip_days_at_once
        return max(0, slip_days if most is None else min(slip_days, most))

    def penalty(self, student: str, score: float, late: float) -> float:
        """For one notebook that is `late` seconds late."""
        penalty = self.policy.late_submission_penalty(student, score, late) if late else None
        return round(max(0, min(penalty, score)), 6) if penalty else 0.0

    def lateness(self, student: str, seconds: float, slip_days: int) -> Lateness:
        """Slip days too few to make it punctual are used only as far as they lower its penalty."""
        needed = max(0, math.ceil((seconds - self.grace.total_seconds()) / DAY))
        if needed > slip_days:
            choices = range(slip_days + 1)
            needed = min(choices, key=lambda days: self.penalty(student, 100, seconds - days * DAY))
        return Lateness(seconds, needed)

    def time_to_earn(self, student: str, points: float) -> timedelta | None:
        """How late work is taken: while it can earn something, or with no policy, for the grace."""
        if not (most := self.penalty(student, points, LONGEST)):
            return self.grace
        if most < points:
            return None
        earns = bisect_left(
            range(LONGEST), True, key=lambda late: self.penalty(student, points, late) >= points
        )
        return timedelta(seconds=earns - 1)


def late_rules(course: Course) -> LateRules:
    own = configured(LatePolicy, course.config)
    return LateRules(late_policy(course), own.slip_days, own.slip_days_at_once)
